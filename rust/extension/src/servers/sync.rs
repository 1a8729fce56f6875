//! Tells nodes and scripts where their bodies went.

use std::sync::Arc;

use godot::builtin::Variant;
use impetus_dynamics::{BodyId, World};
use impetus_geometry::{Dimension, Transform};
use impetus_server::Handle;

use super::{Wiring, report_about};
use crate::dimension::GodotDimension;
use crate::dispatch::{Callback, OwnedObject};
use crate::report::Outcome;

/// What a node reads in every sync, copied out under one lock instead of one lock for each value.
#[derive(Clone, Copy)]
pub struct Synced<D: Dimension> {
    body: Handle,
    edits: u64,
    pub transform: Transform<D>,
    pub linear_velocity: D::Vector,
    pub angular_velocity: D::Angular,
    pub inverse_inertia: D::Inertia,
    pub contact_count: i32,
    pub sleeping: bool,
}

impl<D: GodotDimension> Synced<D> {
    #[inline]
    fn new(handle: Handle, world: &World<D>, id: BodyId) -> Self {
        let body = world.body(id);
        Self {
            body: handle,
            edits: D::backend().edits(),
            transform: *body.transform(),
            linear_velocity: body.velocity().linear,
            angular_velocity: body.velocity().angular,
            inverse_inertia: body.inverse_inertia(),
            contact_count: world.contacts(id).len() as i32,
            sleeping: body.is_sleeping(),
        }
    }

    /// Reads from this thread's copy, which is first renewed if it is of another body or out of date.
    #[inline]
    pub fn read<R>(body: Handle, read: impl FnOnce(&Self) -> R) -> Outcome<R> {
        match D::synced().get() {
            Some(synced) if synced.body == body && synced.edits == D::backend().edits() => Ok(read(&synced)),
            _ => Ok(read(&Self::renew(body)?)),
        }
    }

    #[inline(never)]
    fn renew(body: Handle) -> Outcome<Self> {
        let server = D::server();
        let (world, id) = server.locate(body)?;
        let synced = Self::new(body, world, id);
        D::synced().set(Some(synced));
        Ok(synced)
    }
}

/// Runs the callbacks of each body that the last step moved.
pub fn sync_bodies<D: GodotDimension>(space: Handle) {
    let Ok(due) = D::server_mut().space_mut(space).map(|space| space.begin_sync()) else { return };
    if !due.is_empty() {
        let backend = D::backend();
        let make = || Arc::new(backend.classes.body_state.instantiate(Handle::NONE));
        let lent_state = backend.lent_state.lock().get_or_insert_with(make).clone();
        for &body in &due {
            sync_body::<D>(space, body, &lent_state);
        }
    }
    if let Ok(space) = D::server_mut().space_mut(space) {
        space.end_sync(due);
    }
}

/// `None` if an earlier callback has freed the body or taken it out of the space.
fn sync_body<D: GodotDimension>(space: Handle, body: Handle, lent_state: &OwnedObject) -> Option<()> {
    let call = |name, callback: &Callback, arguments: &[&Variant]| {
        callback.call(arguments).unwrap_or_else(|refusal| report_about::<D>(name, body, refusal));
    };

    let mut wiring = prepare::<D>(space, body)?;
    if let Some((callback, data)) = &wiring.integrate {
        let arguments = [wiring.state::<D>(body).variant(), data];
        call("Force integration callback", callback, &arguments[..if data.is_nil() { 1 } else { 2 }]);
        wiring = prepare::<D>(space, body)?;
    }

    let callback = wiring.sync.as_ref()?;
    let state = if wiring.borrows_state::<D>(body) {
        lent_state.set_receiver(body);
        lent_state
    } else {
        wiring.state::<D>(body)
    };
    call("State sync callback", callback, &[state.variant()]);
    Some(())
}

#[inline]
fn prepare<D: GodotDimension>(space: Handle, body: Handle) -> Option<Arc<Wiring>> {
    let server = D::server();
    let object = server.object(body).ok().filter(|object| object.space() == space)?;
    D::synced().set(Some(Synced::new(body, server.world_of(object), object.id())));
    object.host.clone()
}
