//! Making bodies, their modes, exceptions and switches.

use godot::builtin::{Array, Rid};
use impetus_dynamics::{BodyMut, InputError, Mode};
use impetus_server::{Handle, Kind};

use super::callbacks::remarks;
use super::{Tables, choose, edit_data, ordinal_of};
use crate::backend::GodotDimension;
use crate::bridge::Bridge;
use crate::dispatch::methods;
use crate::report::Result;

/// In the order of Godot's `BodyMode`.
pub const BODY_MODES: [Mode; 4] = [Mode::Static, Mode::Kinematic, Mode::Rigid, Mode::RigidLinear];

pub fn tables<D: GodotDimension>() -> Tables {
    let server = methods![D:
        body_create, body_set_mode, body_get_mode, body_set_collision_priority, body_get_collision_priority,
        body_add_collision_exception, body_remove_collision_exception, body_get_collision_exceptions,
        body_set_max_contacts_reported, body_get_max_contacts_reported,
        body_set_contacts_reported_depth_threshold, body_get_contacts_reported_depth_threshold,
        body_set_omit_force_integration, body_is_omitting_force_integration,
    ];
    Tables { server, ..Tables::default() }
}

/// Runs one edit, or several that depend on the body's state, under one lock.
#[inline]
pub fn edit<D: GodotDimension, R>(body: Handle, edit: impl FnOnce(&mut BodyMut<D>) -> R) -> Result<R> {
    Ok(edit(&mut D::server_mut().body_mut(body)?))
}

/// Like [`edit`], for an edit that can be refused.
#[inline]
pub fn try_edit<D: GodotDimension>(
    body: Handle,
    change: impl FnOnce(&mut BodyMut<D>) -> Result<(), InputError>,
) -> Result {
    Ok(edit(body, change)??)
}

fn body_create<D: GodotDimension>() -> Result<Handle> {
    Ok(D::server_mut().create_object(Mode::Rigid))
}

fn body_set_mode<D: GodotDimension>(body: Handle, mode: i32) -> Result {
    let mode = choose("body mode", &BODY_MODES, mode)?;
    edit::<D, _>(body, |body| body.set_mode(mode))
}

fn body_get_mode<D: GodotDimension>(body: Handle) -> Result<i32> {
    Ok(ordinal_of(&BODY_MODES, D::server().body(body)?.mode()))
}

fn body_set_collision_priority<D: GodotDimension>(body: Handle, priority: f32) -> Result {
    try_edit::<D>(body, |body| body.set_collision_priority(priority))
}

fn body_get_collision_priority<D: GodotDimension>(body: Handle) -> Result<f32> {
    Ok(D::server().body(body)?.params().collision_priority)
}

fn body_add_collision_exception<D: GodotDimension>(body: Handle, other: Handle) -> Result {
    add_exception::<D>(body.of_kind(Kind::Body)?, other)
}

/// Nodes let the other object be an area, which has no effect.
pub fn add_exception<D: GodotDimension>(body: Handle, other: Handle) -> Result {
    let mut server = D::server_mut();
    server.object(other)?;
    Ok(server.set_exception(body, other, true)?)
}

/// The other body may be gone by now.
fn body_remove_collision_exception<D: GodotDimension>(body: Handle, other: Handle) -> Result {
    Ok(D::server_mut().set_exception(body.of_kind(Kind::Body)?, other, false)?)
}

fn body_get_collision_exceptions<D: GodotDimension>(body: Handle) -> Result<Array<Rid>> {
    exceptions::<D>(body.of_kind(Kind::Body)?)
}

pub fn exceptions<D: GodotDimension>(body: Handle) -> Result<Array<Rid>> {
    let server = D::server();
    let others = server.get(body)?.params().exceptions.iter().map(|&other| Handle(other));
    Ok(others.filter(|&other| server.object(other).is_ok()).map(Bridge::export).collect())
}

fn body_set_max_contacts_reported<D: GodotDimension>(body: Handle, count: i32) -> Result {
    try_edit::<D>(body, |body| body.set_max_contacts_reported(count.into()))
}

fn body_get_max_contacts_reported<D: GodotDimension>(body: Handle) -> Result<u32> {
    Ok(D::server().body(body)?.params().max_contacts_reported)
}

fn body_set_contacts_reported_depth_threshold<D: GodotDimension>(body: Handle, threshold: f32) -> Result {
    let threshold = InputError::check("the threshold", threshold)?;
    edit_data::<D, _>(body.of_kind(Kind::Body)?, |host| host.remarks.depth_threshold = threshold)
}

fn body_get_contacts_reported_depth_threshold<D: GodotDimension>(body: Handle) -> Result<f32> {
    Ok(remarks::<D>(body)?.depth_threshold)
}

fn body_set_omit_force_integration<D: GodotDimension>(body: Handle, omit: bool) -> Result {
    edit::<D, _>(body, |body| body.set_custom_integrator(omit))
}

fn body_is_omitting_force_integration<D: GodotDimension>(body: Handle) -> Result<bool> {
    Ok(D::server().body(body)?.params().custom_integrator)
}
