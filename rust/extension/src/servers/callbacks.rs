//! The callbacks and direct states of bodies.

use std::sync::{Arc, OnceLock};

use godot::builtin::{Callable, Variant};
use godot::classes::Object;
use godot::obj::{Gd, InstanceId};
use impetus_server::{Handle, Kind};

use super::Tables;
use crate::dimension::GodotDimension;
use crate::dispatch::{Callback, Held, ObjectPointer, OwnedObject, methods};
use crate::report::Result;

/// What ties a body or an area to Godot. A flush shares it, so edits replace it rather than change it.
#[derive(Clone, Default)]
pub struct ObjectData {
    pub(super) sync: Option<Callback>,
    /// With its user data, which is left out of the call when nil.
    pub(super) integrate: Option<(Callback, Held<Variant>)>,
    /// An area's, for bodies and for areas.
    pub(super) monitors: [Option<Callback>; 2],
    /// A node sets its sync callback once, as it is made. Any later one may be a script's.
    sync_changes: u8,
    state: OnceLock<Arc<OwnedObject>>,
    borrows_state: OnceLock<bool>,
    pub(super) remarks: Remarks,
    /// A soft body's.
    pub(super) drawn: super::d3::Drawn,
}

/// Values that change nothing, in Godot's own engines either, and are only kept to be read back.
#[derive(Clone, Copy, Default)]
pub(super) struct Remarks {
    pub user_flags: u32,
    pub depth_threshold: f32,
    /// Whether continuous collision was asked for by ray. The whole shape is swept regardless.
    pub sweeps_a_ray: bool,
}

pub(super) fn remarks<D: GodotDimension>(body: Handle) -> Result<Remarks> {
    Ok(D::server()
        .object(body.of_kind(Kind::Body)?)?
        .host
        .as_ref()
        .map(|host| host.remarks)
        .unwrap_or_default())
}

impl ObjectData {
    #[inline]
    pub(super) fn listens(&self) -> bool {
        self.sync.is_some() || self.integrate.is_some()
    }

    /// For an object that was never freed. Godot stops its script languages before its physics, and dropping
    /// a lambda after that corrupts the heap.
    pub fn abandon_callbacks(&self) {
        std::mem::forget((self.sync.clone(), self.integrate.clone(), self.monitors.clone()));
    }

    pub(super) fn state<D: GodotDimension>(&self, body: Handle) -> &OwnedObject {
        self.state.get_or_init(|| Arc::new(D::backend().classes.body_state.instantiate(body)))
    }

    /// Whether the sync callback is a rigid body node's, and no script will see the state that it gets.
    ///
    /// One state can then be lent to all such nodes. A state of its own costs a body some microseconds to
    /// make, and several cache misses in every tick.
    pub(super) fn borrows_state<D: GodotDimension>(&self, body: Handle) -> bool {
        *self.borrows_state.get_or_init(|| {
            let owner = D::server()
                .get(body)
                .ok()
                .and_then(|body| InstanceId::try_from_i64(body.tag().instance as i64));
            let node = owner.and_then(|id| Gd::<Object>::try_from_instance_id(id).ok());
            self.sync_changes == 1
                && self.sync.as_ref().is_some_and(|sync| sync.callable().object_id() == owner)
                && node.is_some_and(|node| {
                    node.get_class().to_string().strip_prefix("RigidBody") == Some(D::SUFFIX)
                        && !node.has_method("_integrate_forces")
                })
        })
    }
}

/// Changes an object's host. `edit` returns whatever it replaces, to be dropped outside the lock.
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
    edit_data::<D, _>(body.of_kind(Kind::Body)?, |host| {
        host.sync_changes = host.sync_changes.saturating_add(1);
        host.borrows_state.take();
        std::mem::replace(&mut host.sync, callback)
    })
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
    let host = match D::server().object(body) {
        Ok(object) if body.kind() == Some(Kind::Body) && !object.space().is_none() => object.host.clone(),
        _ => return Ok(ObjectPointer::NULL),
    };
    let host = match host {
        Some(host) => host,
        None => D::server_mut().object_mut(body)?.host.get_or_insert_default().clone(),
    };
    Ok(host.state::<D>(body).pointer())
}
