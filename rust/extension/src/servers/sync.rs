//! Tells nodes and scripts where their bodies went.

use std::borrow::Cow;
use std::sync::Arc;

use godot::builtin::Variant;
use impetus_base::prefetch;
use impetus_geometry::Dimension;
use impetus_server::Handle;
use smallvec::SmallVec;

use super::report_about;
use crate::backend::{GodotDimension, ObjectData, Synced};
use crate::dispatch::{Callback, OwnedObject};

/// Bodies are read this many at a time, which lets their cache misses overlap.
const BATCH: usize = 32;

/// One body's turn in a flush.
struct SyncJob<D: Dimension> {
    synced: Synced<D>,
    host: Arc<ObjectData>,
}

/// Runs the callbacks of each body that the last step moved.
pub fn sync_bodies<D: GodotDimension>(space: Handle) {
    let Ok(due) = D::server_mut().space_mut(space).map(|space| space.begin_sync()) else { return };
    run_callbacks::<D>(space, &due);
    if let Ok(space) = D::server_mut().space_mut(space) {
        space.end_sync(due);
    }
}

/// Runs the callbacks of those of the bodies that have any.
pub(super) fn run_callbacks<D: GodotDimension>(space: Handle, due: &[Handle]) {
    if !due.is_empty() {
        let backend = D::backend();
        let make = || Arc::new(backend.classes().body_state.instantiate(Handle::NONE));
        let lent_state = backend.lent_state.lock().get_or_insert_with(make).clone();
        let mut jobs = SmallVec::<[SyncJob<D>; BATCH]>::new();
        for bodies in due.chunks(BATCH) {
            SyncJob::prepare(space, bodies, &mut jobs);
            for (index, job) in jobs.iter().enumerate() {
                jobs.get(index + 1).into_iter().for_each(|next| next.host.prefetch_node());
                job.run(space, &lent_state);
            }
            jobs.clear();
        }
    }
}

impl<D: GodotDimension> SyncJob<D> {
    /// Leaves out bodies that have been freed or taken out of the space.
    fn prepare(space: Handle, bodies: &[Handle], jobs: &mut impl Extend<Self>) {
        let server = D::server();
        let mut found = SmallVec::<[_; BATCH]>::new();
        found.extend(bodies.iter().filter_map(|&body| {
            let object = server.object(body).ok().filter(|object| object.space() == space)?;
            let host = object.host.as_ref().inspect(|host| prefetch(Arc::as_ptr(host)))?;
            Some((body, object, host))
        }));
        let listening = found.into_iter().filter(|(.., host)| host.listens());
        let copies = SmallVec::<[_; BATCH]>::from_iter(
            listening
                .map(|(body, object, host)| (Synced::new(body, server.world_of(object), object.id()), host)),
        );
        // Counting a reference waits for all earlier reads, so it comes after them.
        jobs.extend(copies.iter().map(|&(synced, host)| Self { synced, host: host.clone() }));
    }

    /// Shows the body to this thread, with whatever callbacks have done to it since `prepare`. Returns its host.
    #[inline]
    fn begin(&self, space: Handle) -> Option<Cow<'_, Arc<ObjectData>>> {
        if self.synced.is_current() {
            D::synced().set(Some(self.synced));
            return Some(Cow::Borrowed(&self.host));
        }
        let (server, body) = (D::server(), self.synced.body());
        let object = server.object(body).ok().filter(|object| object.space() == space)?;
        let host = object.host.as_ref()?;
        D::synced().set(Some(Synced::new(body, server.world_of(object), object.id())));
        Some(if Arc::ptr_eq(host, &self.host) { Cow::Borrowed(&self.host) } else { Cow::Owned(host.clone()) })
    }

    #[inline]
    fn run(&self, space: Handle, lent_state: &OwnedObject) -> Option<()> {
        let body = self.synced.body();
        let call = |name, callback: &Callback, arguments: &[&Variant]| {
            callback.call(arguments).unwrap_or_else(|error| report_about::<D>(name, body, error));
        };

        let mut host = self.begin(space)?;
        if let Some((callback, data)) = &host.integrate {
            let arguments = [host.state::<D>(body).variant(), data];
            call("Force integration callback", callback, &arguments[..if data.is_nil() { 1 } else { 2 }]);
            host = self.begin(space)?;
        }

        let callback = host.sync()?;
        let state = if host.borrows_state::<D>(body) {
            lent_state.set_receiver(body);
            lent_state
        } else {
            host.state::<D>(body)
        };
        call("State sync callback", callback, &[state.variant()]);
        Some(())
    }
}
