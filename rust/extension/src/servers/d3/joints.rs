//! The 3D joints.

use glam::Vec3;
use impetus_dynamics::InputError;
use impetus_geometry::{D3, Pose, WorldPoint, WorldPose, WorldTransform};
use impetus_server::joint_types_3d::{CONE_TWIST, HINGE, PIN, SIX_DOF, SLIDER, hinge_frames};
use impetus_server::{Blueprint, Handle, JointType};

use crate::backend::GodotDimension;
use crate::dispatch::{Method, methods};
use crate::report::Result;
use crate::servers::Tables;
use crate::servers::joints::{self, flags, parameters, type_getter};
use crate::settings;

/// Jolt's choice of which end the world is, if a joint has one body: 0 for A and 1 for B.
const WORLD_NODE: &str = "physics/jolt_physics_3d/joints/world_node";

pub fn tables() -> Tables {
    let mut server = methods![
        "joint_make_pin" => |joint: Handle, a: Handle, on_a: WorldPoint<D3>, b: Handle, on_b: WorldPoint<D3>| {
            make(joint, &PIN, [a, b], [on_a, on_b].map(Pose::at))
        },
        "joint_make_hinge_simple" => make_simple_hinge,
        "pin_joint_set_local_a" => set_anchor::<0>,
        "pin_joint_set_local_b" => set_anchor::<1>,
        "pin_joint_get_local_a" => get_anchor::<0>,
        "pin_joint_get_local_b" => get_anchor::<1>,
        "generic_6dof_joint_set_param" => |joint: Handle, axis: i32, number: i32, value: f32| {
            Ok(D3::server_mut().edit_joint(joint, &SIX_DOF, |blueprint| blueprint.set_parameter(axis, number, value))?)
        },
        "generic_6dof_joint_get_param" => |joint: Handle, axis: i32, number: i32| {
            Ok(D3::server().joint(joint)?.blueprint_of(&SIX_DOF)?.parameter(axis, number)?)
        },
        "generic_6dof_joint_set_flag" => |joint: Handle, axis: i32, number: i32, on: bool| {
            Ok(D3::server_mut().edit_joint(joint, &SIX_DOF, |blueprint| blueprint.set_flag(axis, number, on))?)
        },
        "generic_6dof_joint_get_flag" => |joint: Handle, axis: i32, number: i32| {
            Ok(D3::server().joint(joint)?.blueprint_of(&SIX_DOF)?.flag(axis, number)?)
        },
        "joint_set_solver_priority" => |joint: Handle, priority: i32| {
            Ok(D3::server_mut().tune_joint(joint, |tuning| tuning.priority = priority)?)
        },
        "joint_get_solver_priority" => |joint: Handle| Ok(D3::server().joint(joint)?.tuning().priority),
    ];
    server.extend([type_getter::<D3>(5), maker("generic_6dof", &SIX_DOF)]);
    server.extend(parameters("pin", &PIN).into_iter().chain(flags("hinge", &HINGE)));
    for (stem, kind) in [("hinge", &HINGE), ("slider", &SLIDER), ("cone_twist", &CONE_TWIST)] {
        server.push(maker(stem, kind));
        server.extend(parameters(stem, kind));
    }
    Tables { server, ..Tables::default() }
}

fn make(
    joint: Handle,
    kind: &'static JointType<D3>,
    bodies: [Handle; 2],
    frames: [WorldPose<D3>; 2],
) -> Result {
    let world_first = bodies[1].is_none() && settings::read::<i32>(WORLD_NODE) != Some(1);
    joints::make(joint, bodies, Blueprint::new(kind, frames), world_first)
}

fn maker(stem: &str, kind: &'static JointType<D3>) -> Method {
    let handler =
        move |joint: Handle, a: Handle, on_a: WorldTransform<D3>, b: Handle, on_b: WorldTransform<D3>| {
            make(
                joint,
                kind,
                [a, b],
                [InputError::check_transform(&on_a)?.0, InputError::check_transform(&on_b)?.0],
            )
        };
    Method::new(format!("joint_make_{stem}"), handler)
}

fn make_simple_hinge(
    joint: Handle,
    a: Handle,
    pivot_a: WorldPoint<D3>,
    axis_a: Vec3,
    b: Handle,
    pivot_b: WorldPoint<D3>,
    axis_b: Vec3,
) -> Result {
    make(joint, &HINGE, [a, b], hinge_frames([pivot_a, pivot_b], [axis_a, axis_b])?)
}

fn set_anchor<const SIDE: usize>(joint: Handle, anchor: WorldPoint<D3>) -> Result {
    Ok(D3::server_mut().edit_joint(joint, &PIN, |blueprint| blueprint.set_anchor(SIDE, anchor))?)
}

fn get_anchor<const SIDE: usize>(joint: Handle) -> Result<WorldPoint<D3>> {
    Ok(D3::server().joint(joint)?.blueprint_of(&PIN)?.anchor(SIDE))
}
