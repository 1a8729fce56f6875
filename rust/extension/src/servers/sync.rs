//! Tells nodes and scripts where their bodies went.

use std::sync::Arc;

use godot::builtin::Variant;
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
            for job in jobs.drain(..) {
                job.run(space, &lent_state);
            }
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
            let host = object.host.as_ref().filter(|host| host.listens())?;
            Some((Synced::new(body, server.world_of(object), object.id()), host))
        }));
        // Counting a reference waits for all earlier reads, so it comes after them.
        jobs.extend(found.iter().map(|&(synced, host)| Self { synced, host: host.clone() }));
    }

    /// Catches up with whatever callbacks have done since `prepare`, and shows the body to this thread.
    #[inline]
    fn begin(mut self, space: Handle) -> Option<Self> {
        if !self.synced.is_current() {
            let mut renewed = SmallVec::<[Self; 1]>::new();
            Self::prepare(space, &[self.synced.body()], &mut renewed);
            self = renewed.pop()?;
        }
        D::synced().set(Some(self.synced));
        Some(self)
    }

    #[inline]
    fn run(self, space: Handle, lent_state: &OwnedObject) -> Option<()> {
        let body = self.synced.body();
        let call = |name, callback: &Callback, arguments: &[&Variant]| {
            callback.call(arguments).unwrap_or_else(|error| report_about::<D>(name, body, error));
        };

        let mut job = self.begin(space)?;
        if let Some((callback, data)) = &job.host.integrate {
            let arguments = [job.host.state::<D>(body).variant(), data];
            call("Force integration callback", callback, &arguments[..if data.is_nil() { 1 } else { 2 }]);
            job = job.begin(space)?;
        }

        let callback = job.host.sync()?;
        let state = if job.host.borrows_state::<D>(body) {
            lent_state.set_receiver(body);
            lent_state
        } else {
            job.host.state::<D>(body)
        };
        call("State sync callback", callback, &[state.variant()]);
        Some(())
    }
}
