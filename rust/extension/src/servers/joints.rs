//! What the joints of both dimensions share.

use impetus_server::{Blueprint, Handle, JointType};

use super::Tables;
use crate::backend::GodotDimension;
use crate::dispatch::{Method, methods};
use crate::report::Result;

pub fn tables<D: GodotDimension>() -> Tables {
    let server = methods![
        "joint_create" => || Ok(D::server_mut().create_joint()),
        "joint_clear" => |joint: Handle| Ok(D::server_mut().clear_joint(joint)?),
        "joint_disable_collisions_between_bodies" => |joint: Handle, disabled: bool| {
            Ok(D::server_mut().tune_joint(joint, |tuning| tuning.collides = !disabled)?)
        },
        "joint_is_disabled_collisions_between_bodies" => |joint: Handle| Ok(!D::server().joint(joint)?.tuning().collides),
    ];
    Tables { server, ..Tables::default() }
}

/// `none` is Godot's `JOINT_TYPE_MAX`.
pub(super) fn type_getter<D: GodotDimension>(none: i32) -> Method {
    Method::new("joint_get_type", move |joint: Handle| {
        Ok(D::server().joint(joint)?.blueprint().map_or(none, |blueprint| blueprint.kind().ordinal))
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
    let (bodies, blueprint) =
        if b.is_none() && world_first { ([b, a], blueprint.swapped()) } else { ([a, b], blueprint) };
    Ok(server.make_joint(joint, bodies, blueprint)?)
}

/// The setter and the getter of a type's parameters, whose names start with `stem`.
pub(super) fn parameters<D: GodotDimension>(stem: &str, kind: &'static JointType<D>) -> [Method; 2] {
    [
        Method::new(format!("{stem}_joint_set_param"), move |joint: Handle, number: i32, value: f32| {
            Ok(D::server_mut()
                .edit_joint(joint, kind, |blueprint| blueprint.set_parameter(0, number, value))?)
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
            Ok(D::server_mut().edit_joint(joint, kind, |blueprint| blueprint.set_flag(0, number, on))?)
        }),
        Method::new(format!("{stem}_joint_get_flag"), move |joint: Handle, number: i32| {
            Ok(D::server().joint(joint)?.blueprint_of(kind)?.flag(0, number)?)
        }),
    ]
}
