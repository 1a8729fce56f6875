//! The callbacks and direct states of bodies.

use std::sync::Arc;

use godot::builtin::{Callable, Variant};
use impetus_server::{Handle, Kind};

use super::Tables;
use crate::backend::{GodotDimension, ObjectData, Remarks};
use crate::dispatch::{Callback, Held, ObjectPointer, methods};
use crate::report::Result;

pub(super) fn remarks<D: GodotDimension>(body: Handle) -> Result<Remarks> {
    Ok(D::server()
        .object(body.of_kind(Kind::Body)?)?
        .host
        .as_ref()
        .map(|host| host.remarks)
        .unwrap_or_default())
}

/// Changes what Godot has attached to an object. `edit` returns whatever it replaces, to be dropped outside the lock.
pub fn edit_data<D: GodotDimension, Old>(
    object: Handle,
    edit: impl FnOnce(&mut ObjectData) -> Old,
) -> Result {
    let mut server = D::server_mut();
    let host = Arc::make_mut(server.object_mut(object)?.host.get_or_insert_default());
    let old = edit(host);
    let listens = host.listens();
    let result = server.set_listening(object, listens);
    drop(server);
    drop(old);
    Ok(result?)
}

pub fn tables<D: GodotDimension>() -> Tables {
    let server =
        methods![D: body_set_state_sync_callback, body_set_force_integration_callback, body_get_direct_state];
    Tables { server, ..Tables::default() }
}

fn body_set_state_sync_callback<D: GodotDimension>(body: Handle, callable: &Callable) -> Result {
    let callback = Callback::new(callable);
    edit_data::<D, _>(body.of_kind(Kind::Body)?, |host| host.replace_sync(callback))
}

fn body_set_force_integration_callback<D: GodotDimension>(
    body: Handle,
    callable: &Callable,
    data: &Variant,
) -> Result {
    let callback = Callback::new(callable).map(|callback| (callback, Held(data.clone())));
    edit_data::<D, _>(body.of_kind(Kind::Body)?, |host| std::mem::replace(&mut host.integrate, callback))
}

/// Characters ask for the state of a floor that may be gone, so that is null without an error.
fn body_get_direct_state<D: GodotDimension>(body: Handle) -> Result<ObjectPointer> {
    if D::AXES == 2 && super::d2::platforms::is_taken_for_floor(body) {
        return Ok(ObjectPointer::NULL);
    }
    let is_met = |space: Handle| !space.is_none() || super::puppet::meets_past_colliders();
    let host = match D::server().object(body) {
        Ok(object) if body.kind() == Some(Kind::Body) && is_met(object.space()) => object.host.clone(),
        _ => return Ok(ObjectPointer::NULL),
    };
    let host = match host {
        Some(host) => host,
        None => D::server_mut().object_mut(body)?.host.get_or_insert_default().clone(),
    };
    Ok(host.state::<D>(body).pointer())
}
