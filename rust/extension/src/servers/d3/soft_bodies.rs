//! Soft bodies: their settings, points and pins.

use glam::Vec3;
use godot::builtin::Variant;
use impetus_dynamics::{BodyMut, Filter, InputError, Mode, SoftBody, SoftBodyMut, SoftParams};
use impetus_geometry::{Aabb, D3, Position, Transform, WorldAabb, WorldPoint, WorldTransform};
use impetus_server::{Handle, Kind};

use crate::backend::GodotDimension;
use crate::bridge::Bridge;
use crate::dispatch::{Method, methods};
use crate::report::{ApiError, Result};
use crate::servers::bodies::{add_exception, exceptions};
use crate::servers::body_state::{ANGULAR_VELOCITY, CAN_SLEEP, LINEAR_VELOCITY, SLEEPING, TRANSFORM};
use crate::servers::{Tables, index};

pub fn tables() -> Tables {
    let mut server = methods![
        "soft_body_create" => || Ok(D3::server_mut().create_object(Mode::Soft)),
        "soft_body_set_space" => |body: Handle, space: Handle| Ok(D3::server_mut().set_space(checked(body)?, space)?),
        "soft_body_get_space" => |body: Handle| Ok(D3::server().object(checked(body)?)?.space()),
        "soft_body_set_ray_pickable" => |body: Handle, pickable: bool| edit_body(body, |body| body.set_pickable(pickable)),
        "soft_body_set_collision_layer" => set_layer,
        "soft_body_get_collision_layer" => |body: Handle| Ok(filter(body)?.layer),
        "soft_body_set_collision_mask" => set_mask,
        "soft_body_get_collision_mask" => |body: Handle| Ok(filter(body)?.mask),
        "soft_body_add_collision_exception" => |body: Handle, other: Handle| add_exception::<D3>(checked(body)?, other),
        "soft_body_remove_collision_exception" => remove_exception,
        "soft_body_get_collision_exceptions" => |body: Handle| exceptions::<D3>(checked(body)?),
        "soft_body_set_state" => set_state,
        "soft_body_get_state" => get_state,
        "soft_body_set_transform" => set_transform,
        "soft_body_get_bounds" => get_bounds,
        "soft_body_move_point" => move_point,
        "soft_body_get_point_global_position" => get_point_global_position,
        "soft_body_pin_point" => pin_point,
        "soft_body_is_point_pinned" => is_point_pinned,
        "soft_body_remove_all_pinned_points" => remove_all_pinned_points,
    ];
    server.extend(parameter("simulation_precision", |params| &mut params.precision));
    server.extend(parameter("total_mass", |params| &mut params.mass));
    server.extend(parameter("linear_stiffness", |params| &mut params.stiffness));
    server.extend(parameter("shrinking_factor", |params| &mut params.shrinking));
    server.extend(parameter("pressure_coefficient", |params| &mut params.pressure));
    server.extend(parameter("damping_coefficient", |params| &mut params.damping));
    server.extend(parameter("drag_coefficient", |params| &mut params.drag));
    server.extend(pushes("impulse", |soft, vertex, impulse| soft.apply_impulse(vertex, impulse)));
    server.extend(pushes("force", |soft, vertex, force| soft.apply_force(vertex, force)));
    Tables { server, ..Tables::default() }
}

pub(super) fn checked(body: Handle) -> Result<Handle> {
    Ok(body.of_kind(Kind::SoftBody)?)
}

pub(super) fn read<R>(body: Handle, read: impl FnOnce(&SoftBody) -> R) -> Result<R> {
    let server = D3::server();
    Ok(read(server.get(checked(body)?)?.soft().ok_or_else(|| body.not_a(Kind::SoftBody))?))
}

pub(super) fn edit<R>(body: Handle, edit: impl FnOnce(&mut SoftBodyMut) -> R) -> Result<R> {
    let mut server = D3::server_mut();
    Ok(edit(&mut server.get_mut(checked(body)?)?.into_soft().ok_or_else(|| body.not_a(Kind::SoftBody))?))
}

fn try_edit(body: Handle, change: impl FnOnce(&mut SoftBodyMut) -> Result<(), InputError>) -> Result {
    Ok(edit(body, change)??)
}

/// Edits what a soft body has in common with any other.
fn edit_body(body: Handle, edit: impl FnOnce(&mut BodyMut<D3>)) -> Result {
    edit(&mut D3::server_mut().get_mut(checked(body)?)?);
    Ok(())
}

/// The setter and the getter of one setting.
fn parameter<T: Bridge>(name: &str, field: fn(&mut SoftParams) -> &mut T) -> [Method; 2] {
    let set = move |body: Handle, value: T| {
        try_edit(body, |soft| {
            let mut params = *soft.params();
            *field(&mut params) = value;
            soft.set_params(params)
        })
    };
    let get = move |body: Handle| read(body, |soft| *field(&mut { *soft.params() }));
    [Method::new(format!("soft_body_set_{name}"), set), Method::new(format!("soft_body_get_{name}"), get)]
}

/// A force or an impulse, on one point and on all.
fn pushes(
    name: &str,
    apply: fn(&mut SoftBodyMut, Option<usize>, Vec3) -> Result<(), InputError>,
) -> [Method; 2] {
    let at_point = move |body: Handle, point: i32, push: Vec3| {
        let vertex = index(point)?;
        try_edit(body, |soft| apply(soft, Some(vertex), push))
    };
    let central = move |body: Handle, push: Vec3| try_edit(body, |soft| apply(soft, None, push));
    [
        Method::new(format!("soft_body_apply_point_{name}"), at_point),
        Method::new(format!("soft_body_apply_central_{name}"), central),
    ]
}

fn filter(body: Handle) -> Result<Filter> {
    Ok(D3::server().get(checked(body)?)?.params().filter)
}

fn set_layer(body: Handle, layer: u32) -> Result {
    edit_body(body, |body| body.set_filter(Filter { layer, ..body.params().filter }))
}

fn set_mask(body: Handle, mask: u32) -> Result {
    edit_body(body, |body| body.set_filter(Filter { mask, ..body.params().filter }))
}

fn remove_exception(body: Handle, other: Handle) -> Result {
    edit_body(body, |body| body.remove_exception(other.0))
}

fn set_transform(body: Handle, transform: WorldTransform<D3>) -> Result {
    try_edit(body, |soft| soft.transform_by(&transform))
}

fn set_state(body: Handle, state: i32, value: &Variant) -> Result {
    let flag = || bool::import_variant(value);
    match state {
        TRANSFORM => set_transform(body, Bridge::import_variant(value)?),
        LINEAR_VELOCITY => Vec3::import_variant(value)
            .and_then(|velocity| try_edit(body, |soft| soft.set_velocity(velocity))),
        SLEEPING => flag().and_then(|sleeping| edit(body, |soft| soft.set_sleeping(sleeping))),
        CAN_SLEEP => flag().and_then(|can_sleep| edit_body(body, |body| body.set_can_sleep(can_sleep))),
        _ => Err(no_such_state(state)),
    }
}

fn get_state(body: Handle, state: i32) -> Result<Variant> {
    let server = D3::server();
    let body = server.get(checked(body)?)?;
    Ok(match state {
        // Transforms go into the points, which are in world coordinates.
        TRANSFORM => Transform::<D3>::IDENTITY.export_variant(),
        LINEAR_VELOCITY => body.soft().map_or(Vec3::ZERO, SoftBody::velocity).export_variant(),
        SLEEPING => body.is_sleeping().export_variant(),
        CAN_SLEEP => body.params().can_sleep.export_variant(),
        _ => return Err(no_such_state(state)),
    })
}

fn no_such_state(state: i32) -> ApiError {
    match state {
        ANGULAR_VELOCITY => ApiError::new("a soft body has no angular velocity"),
        _ => ApiError::unknown("body state", state),
    }
}

fn get_bounds(body: Handle) -> Result<WorldAabb<D3>> {
    let bounds = read(body, SoftBody::bounds)?;
    Ok(if bounds.is_empty() { Aabb::new(Position::ORIGIN, Position::ORIGIN) } else { bounds })
}

fn move_point(body: Handle, point: i32, position: WorldPoint<D3>) -> Result {
    let vertex = index(point)?;
    try_edit(body, |soft| soft.move_point(vertex, position))
}

/// The node asks for its pins before it has given the body a mesh, so that is the origin without an error.
fn get_point_global_position(body: Handle, point: i32) -> Result<WorldPoint<D3>> {
    let vertex = index(point)?;
    Ok(read(body, |soft| {
        if soft.mesh().vertex_count() == 0 { Ok(Position::ORIGIN) } else { soft.position(vertex) }
    })??)
}

fn pin_point(body: Handle, point: i32, pinned: bool) -> Result {
    let vertex = index(point)?;
    try_edit(body, |soft| soft.set_pinned(vertex, pinned))
}

fn is_point_pinned(body: Handle, point: i32) -> Result<bool> {
    let vertex = index(point)?;
    read(body, |soft| soft.is_pinned(vertex))
}

fn remove_all_pinned_points(body: Handle) -> Result {
    edit(body, |soft| soft.unpin_all())
}
