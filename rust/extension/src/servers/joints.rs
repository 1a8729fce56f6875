//! What the joints of both dimensions share.

use impetus_server::joint_types_2d::RACING_SPEED;
use impetus_server::{Blueprint, Handle, JointRecord, JointType, ServerError};

use super::spaces::godot_solver;
use super::{Tables, report_about};
use crate::backend::GodotDimension;
use crate::dispatch::{Method, methods};
use crate::report::{Result, warn};

pub fn tables<D: GodotDimension>() -> Tables {
    let server = methods![
        "joint_create" => || Ok(D::server_mut().create_joint()),
        "joint_clear" => |joint: Handle| Ok(D::server_mut().clear_joint(joint)?),
        "joint_disable_collisions_between_bodies" => |joint: Handle, disabled: bool| {
            Ok(D::server_mut().tune_joint(joint, |tuning| (tuning.collides, tuning.is_switched) = (!disabled, true))?)
        },
        "joint_is_disabled_collisions_between_bodies" => |joint: Handle| {
            let is_disabled = |record: &JointRecord<D>| Ok(!record.tuning().collides || !record.tuning().is_switched);
            read_or::<D, _>("joint_is_disabled_collisions_between_bodies", joint, true, is_disabled)
        },
    ];
    Tables { server, ..Tables::default() }
}

/// For a getter that Godot answers with something other than zero, after it has logged an error.
pub(super) fn read_or<D: GodotDimension, T>(
    getter: &str,
    joint: Handle,
    fallback: T,
    read: impl FnOnce(&JointRecord<D>) -> Result<T>,
) -> Result<T> {
    let answer = D::server().joint(joint).map_err(Into::into).and_then(read);
    Ok(answer.unwrap_or_else(|error| {
        report_about::<D>(&format!("PhysicsServer{}.{getter}", D::SUFFIX), joint, error);
        fallback
    }))
}

/// `none` is Godot's `JOINT_TYPE_MAX`.
pub(super) fn type_getter<D: GodotDimension>(none: i32) -> Method {
    Method::new("joint_get_type", move |joint: Handle| {
        read_or::<D, _>("joint_get_type", joint, none, |record| {
            Ok(record.blueprint().map_or(none, |blueprint| blueprint.kind().ordinal))
        })
    })
}

/// Makes a joint between Godot's A and B. With `world_first`, a lone body takes the part of B.
pub(super) fn make<D: GodotDimension>(
    joint: Handle,
    [a, b]: [Handle; 2],
    blueprint: Blueprint<D>,
    world_first: bool,
) -> Result {
    let mut server = D::server_mut();
    server.body(a)?;
    let space = server.space(server.object(a)?.space()).ok();
    let blueprint = blueprint.fitted_to(godot_solver(space.map(|space| &space.host)));
    let (bodies, blueprint) =
        if b.is_none() && world_first { ([b, a], blueprint.swapped()) } else { ([a, b], blueprint) };
    Ok(server.make_joint(joint, bodies, blueprint)?)
}

fn edit<D: GodotDimension>(
    joint: Handle,
    kind: &JointType<D>,
    edit: impl FnOnce(&mut Blueprint<D>) -> Result<(), ServerError>,
) -> Result {
    let mut server = D::server_mut();
    server.edit_joint(joint, kind, edit)?;
    if let Some([space, _]) = server.weak_motor(joint) {
        server.space_mut(space)?.host.racing_motor = Some(joint);
    }
    Ok(())
}

/// It waits for a step, since a script may give the motor a torque after its speed. No server may be locked.
pub(super) fn warn_of_racing_motor<D: GodotDimension>(space: Handle) -> Result {
    let mut server = D::server_mut();
    let motor = server.space_mut(space)?.host.racing_motor.take();
    if let Some([_, body]) = motor.and_then(|joint| server.weak_motor(joint))
        && !std::mem::replace(&mut server.space_mut(space)?.host.has_warned_of_motor, true)
    {
        let owner = server.get(body)?.tag().instance;
        drop(server);
        let cause = format!(
            "a motor_target_velocity of over {RACING_SPEED} rad/s is taken as tuned to the weak motor of Godot Physics, \
             so that motor is now as weak. For a full-strength one, set motor_target_velocity to the speed that it \
             should reach, or set its torque with PhysicsServer2D.joint_set_param and JOINT_PARAM_MAX_FORCE"
        );
        warn(if owner == 0 { "A PinJoint2D" } else { "The PinJoint2D that turns" }, owner, &cause);
    }
    Ok(())
}

/// The setter and the getter of a type's parameters, whose names start with `stem`.
pub(super) fn parameters<D: GodotDimension>(stem: &str, kind: &'static JointType<D>) -> [Method; 2] {
    [
        Method::new(format!("{stem}_joint_set_param"), move |joint: Handle, number: i32, value: f32| {
            edit(joint, kind, |blueprint| blueprint.set_parameter(0, number, value))
        }),
        Method::new(format!("{stem}_joint_get_param"), move |joint: Handle, number: i32| {
            Ok(D::server().joint(joint)?.blueprint_of(kind)?.parameter(0, number)?)
        }),
    ]
}

/// Likewise for its flags.
pub(super) fn flags<D: GodotDimension>(stem: &str, kind: &'static JointType<D>) -> [Method; 2] {
    [
        Method::new(format!("{stem}_joint_set_flag"), move |joint: Handle, number: i32, on: bool| {
            edit(joint, kind, |blueprint| blueprint.set_flag(0, number, on))
        }),
        Method::new(format!("{stem}_joint_get_flag"), move |joint: Handle, number: i32| {
            Ok(D::server().joint(joint)?.blueprint_of(kind)?.flag(0, number)?)
        }),
    ]
}
