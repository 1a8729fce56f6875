//! The 2D joints.

use impetus_geometry::{D2, WorldPoint};
use impetus_server::joint_types_2d::{self as types, Bodies, DAMPED_SPRING, PIN};
use impetus_server::{Blueprint, Handle, JointTuning, ServerError};

use crate::backend::GodotDimension;
use crate::dispatch::methods;
use crate::report::Result;
use crate::servers::joints::{self, flags, parameters, read_or, type_getter};
use crate::servers::{Tables, choose};

pub fn tables() -> Tables {
    let mut server = methods![
        "joint_make_pin" => |joint: Handle, anchor: WorldPoint<D2>, a: Handle, b: Handle| {
            make(joint, [a, b], true, |bodies| types::pin(bodies, anchor))
        },
        "joint_make_groove" => |joint: Handle, start: WorldPoint<D2>, end: WorldPoint<D2>, anchor: WorldPoint<D2>, a: Handle, b: Handle| {
            make(joint, [a, b], false, |bodies| types::groove(bodies, [start, end], anchor))
        },
        "joint_make_damped_spring" => |joint: Handle, on_a: WorldPoint<D2>, on_b: WorldPoint<D2>, a: Handle, b: Handle| {
            make(joint, [a, b], true, |bodies| types::damped_spring(bodies, [on_a, on_b]))
        },
        "joint_set_param" => set_parameter,
        "joint_get_param" => |joint: Handle, number: i32| {
            read_or::<D2, _>("joint_get_param", joint, -1.0, |record| Ok(*field(number)?(&mut { *record.tuning() })))
        },
    ];
    server.push(type_getter::<D2>(3));
    server.extend(
        [parameters("pin", &PIN), flags("pin", &PIN), parameters("damped_spring", &DAMPED_SPRING)]
            .into_iter()
            .flatten(),
    );
    Tables { server, ..Tables::default() }
}

fn make(
    joint: Handle,
    [a, b]: [Handle; 2],
    world_first: bool,
    design: impl FnOnce(Bodies) -> Result<Blueprint<D2>, ServerError>,
) -> Result {
    let blueprint = {
        let server = D2::server();
        design([Some(server.body(a)?), (!b.is_none()).then(|| server.body(b)).transpose()?])?
    };
    joints::make(joint, [a, b], blueprint, world_first)
}

type TuningField = fn(&mut JointTuning) -> &mut f32;

/// By Godot's `JointParam`.
fn field(number: i32) -> Result<TuningField> {
    const FIELDS: [TuningField; 3] =
        [|tuning| &mut tuning.bias, |tuning| &mut tuning.max_bias, |tuning| &mut tuning.max_force];
    choose("joint parameter", &FIELDS, number)
}

fn set_parameter(joint: Handle, number: i32, value: f32) -> Result {
    let field = field(number)?;
    Ok(D2::server_mut().tune_joint(joint, |tuning| *field(tuning) = value)?)
}
