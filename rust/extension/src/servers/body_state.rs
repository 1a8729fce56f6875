//! Where a body is and how it moves, through the server and through its direct state.

use godot::builtin::Variant;
use impetus_dynamics::Environment;
use impetus_geometry::{Linear, WorldTransform};
use impetus_server::Handle;

use super::Tables;
use super::bodies::{edit, try_edit};
use super::spaces::space_get_direct_state;
use crate::backend::{GodotDimension, Synced};
use crate::bridge::Bridge;
use crate::dispatch::{ObjectPointer, methods};
use crate::report::{ApiError, Result};

// Godot's `BodyState`.
pub(super) const TRANSFORM: i32 = 0;
pub(super) const LINEAR_VELOCITY: i32 = 1;
pub(super) const ANGULAR_VELOCITY: i32 = 2;
pub(super) const SLEEPING: i32 = 3;
pub(super) const CAN_SLEEP: i32 = 4;

pub fn tables<D: GodotDimension>() -> Tables {
    let server = methods![D: body_set_state, body_get_state, body_set_axis_velocity];
    let body_state = methods![D:
        set_transform, set_linear_velocity, set_angular_velocity, set_sleep_state,
        get_velocity_at_local_position, get_inverse_inertia, get_step, integrate_forces, get_space_state;
        "get_transform" => |body: Handle| Synced::<D>::read(body, |synced| synced.transform),
        "get_linear_velocity" => |body: Handle| Synced::<D>::read(body, |synced| synced.linear_velocity),
        "get_angular_velocity" => |body: Handle| Synced::<D>::read(body, |synced| synced.angular_velocity),
        "is_sleeping" => |body: Handle| Synced::<D>::read(body, |synced| synced.sleeping),
        "get_total_gravity" => |body: Handle| Ok(environment::<D>(body)?.gravity),
        "get_total_linear_damp" => |body: Handle| Ok(environment::<D>(body)?.linear_damp),
        "get_total_angular_damp" => |body: Handle| Ok(environment::<D>(body)?.angular_damp),
        "get_center_of_mass" => |body: Handle| Ok(D::server().body(body)?.centre_offset()),
        "get_center_of_mass_local" => |body: Handle| Ok(D::server().body(body)?.local_centre_of_mass()),
        "get_inverse_mass" => |body: Handle| Ok(D::server().body(body)?.inverse_mass()),
    ];
    Tables { server, body_state, ..Tables::default() }
}

fn body_set_state<D: GodotDimension>(body: Handle, state: i32, value: &Variant) -> Result {
    match state {
        TRANSFORM => set_transform::<D>(body, Bridge::import_variant(value)?),
        LINEAR_VELOCITY => set_linear_velocity::<D>(body, Bridge::import_variant(value)?),
        ANGULAR_VELOCITY => set_angular_velocity::<D>(body, Bridge::import_variant(value)?),
        SLEEPING => set_sleep_state::<D>(body, Bridge::import_variant(value)?),
        CAN_SLEEP => {
            bool::import_variant(value).and_then(|can| edit::<D, _>(body, |body| body.set_can_sleep(can)))
        }
        _ => Err(ApiError::unknown("body state", state)),
    }
}

fn body_get_state<D: GodotDimension>(body: Handle, state: i32) -> Result<Variant> {
    let server = D::server();
    let body = server.body(body)?;
    Ok(match state {
        TRANSFORM => body.transform().export_variant(),
        LINEAR_VELOCITY => body.velocity().linear.export_variant(),
        ANGULAR_VELOCITY => body.velocity().angular.export_variant(),
        SLEEPING => body.is_sleeping().export_variant(),
        CAN_SLEEP => body.params().can_sleep.export_variant(),
        _ => return Err(ApiError::unknown("body state", state)),
    })
}

fn body_set_axis_velocity<D: GodotDimension>(body: Handle, velocity: D::Vector) -> Result {
    try_edit::<D>(body, |body| body.set_axis_velocity(velocity))
}

fn set_transform<D: GodotDimension>(body: Handle, transform: WorldTransform<D>) -> Result {
    try_edit::<D>(body, |body| body.set_transform(&transform))
}

fn set_linear_velocity<D: GodotDimension>(body: Handle, velocity: D::Vector) -> Result {
    try_edit::<D>(body, |body| body.set_linear_velocity(velocity))
}

fn set_angular_velocity<D: GodotDimension>(body: Handle, velocity: D::Angular) -> Result {
    try_edit::<D>(body, |body| body.set_angular_velocity(velocity))
}

fn set_sleep_state<D: GodotDimension>(body: Handle, sleeping: bool) -> Result {
    edit::<D, _>(body, |body| body.set_sleeping(sleeping))
}

/// `offset` is from the body's origin, in world axes.
fn get_velocity_at_local_position<D: GodotDimension>(body: Handle, offset: D::Vector) -> Result<D::Vector> {
    let server = D::server();
    let body = server.body(body)?;
    Ok(body.velocity().at(offset - body.centre_offset())
        + body.belt_velocity_near(body.transform().origin + offset))
}

/// About the principal axes. Zero for a body that cannot turn.
fn get_inverse_inertia<D: GodotDimension>(body: Handle) -> Result<D::Angular> {
    let server = D::server();
    let body = server.body(body)?;
    if body.mode() != impetus_dynamics::Mode::Rigid {
        return Ok(D::Angular::ZERO);
    }
    let (mut moments, _) = body.principal_inertia();
    for moment in moments.components_mut().iter_mut().filter(|moment| **moment > 0.0) {
        *moment = moment.recip();
    }
    Ok(moments)
}

fn environment<D: GodotDimension>(body: Handle) -> Result<Environment<D>> {
    let server = D::server();
    let object = server.object(body)?;
    let Ok(space) = server.space(object.space()) else { return Ok(Environment::default()) };
    Ok(space.world().body(object.id()).environment(&space.world().settings().environment))
}

fn get_step<D: GodotDimension>(body: Handle) -> Result<f32> {
    Ok(D::server().locate(body)?.0.last_dt())
}

fn integrate_forces<D: GodotDimension>(body: Handle) -> Result {
    let mut server = D::server_mut();
    let (world, id) = server.locate_mut(body)?;
    let dt = world.last_dt();
    world.body_mut(id).integrate_forces(dt);
    Ok(())
}

fn get_space_state<D: GodotDimension>(body: Handle) -> Result<ObjectPointer> {
    let space = D::server().object(body)?.space();
    if space.is_none() {
        Err(ApiError::new("the body is in no space"))
    } else {
        space_get_direct_state::<D>(space)
    }
}
