//! A world, and the bookkeeping that its host needs around each step.

use std::collections::HashSet;

use impetus_base::Executor;
use impetus_dynamics::{BodyId, InputError, Mismatch, Queries, Settings, Simulate, Snapshot, World};

use crate::{Handle, Host};

/// Seconds. A longer step could move a body out of the range of coordinates at once.
pub const LONGEST_STEP: f32 = 1e4;

pub struct Space<D: Simulate, H: Host> {
    world: World<D>,
    /// Whether the world's trees have caught up with every edit.
    settled: bool,
    /// By body id, the handle of each body that wants callbacks. It spares a step's end a visit to the bodies.
    listeners: Vec<Handle>,
    /// The listeners that have been stepped since the last sync.
    due: Vec<Handle>,
    pub host: H::Space,
}

impl<D: Simulate, H: Host> Space<D, H> {
    pub(crate) fn new(settings: Settings<D>, host: H::Space) -> Self {
        Self { world: World::new(settings), settled: false, listeners: Vec::new(), due: Vec::new(), host }
    }

    #[inline]
    pub fn world(&self) -> &World<D> {
        &self.world
    }

    /// Bodies enter and leave through the [`Server`](crate::Server), never through this.
    #[inline]
    pub fn world_mut(&mut self) -> &mut World<D> {
        self.settled = false;
        &mut self.world
    }

    /// `None` if there has been an edit since [`Self::settle`].
    #[inline]
    pub fn queries(&self) -> Option<Queries<'_, D>> {
        self.settled.then(|| self.world.committed_queries())
    }

    /// Catches up with all edits, after which many threads can query at once.
    pub fn settle(&mut self) {
        self.world.queries();
        self.settled = true;
    }

    /// A crowded world is stepped in spite of the error.
    pub fn step(&mut self, dt: f32, executor: &Executor) -> Result<(), InputError> {
        InputError::check_range("the time step", dt, 0.0..=LONGEST_STEP)?;
        self.world_mut().step(dt, executor);

        self.note_stepped();
        let limit = self.world.settings().max_pairs;
        if self.world.stats().crowded { Err(InputError::Crowded(limit)) } else { Ok(()) }
    }

    /// Skips the bodies and joints that have left since the save. Returns the objects to show anew.
    pub fn restore(&mut self, snapshot: &Snapshot<D>, executor: &Executor) -> Result<Vec<Handle>, Mismatch> {
        let changed = self.world_mut().restore_on(snapshot, false, executor)?;
        let mut handles: Vec<_> =
            changed.into_iter().map(|id| Handle(self.world.body(id).tag().handle)).collect();
        // The nodes of these are a step behind, whether or not the restore has changed their bodies.
        if !self.due.is_empty() {
            let seen: HashSet<_> = handles.iter().copied().collect();
            handles.extend(self.due.drain(..).filter(|handle| !seen.contains(handle)));
        }
        // A save between a step and its sync leaves that sync to come.
        self.note_stepped();
        Ok(handles)
    }

    fn note_stepped(&mut self) {
        let missed_a_sync = !self.due.is_empty();
        let listeners = self.world.stepped().iter().filter_map(|id| self.listeners.get(id.index()));
        self.due.extend(listeners.filter(|handle| !handle.is_none()));
        if missed_a_sync {
            let mut seen = HashSet::new();
            self.due.retain(|&handle| seen.insert(handle));
        }
    }

    /// The bodies whose callbacks are due. Some may have been freed or moved since the step.
    pub fn begin_sync(&mut self) -> Vec<Handle> {
        self.world.begin_sync();
        std::mem::take(&mut self.due)
    }

    /// Takes back the list from [`Self::begin_sync`], so that steps need not allocate.
    pub fn end_sync(&mut self, mut list: Vec<Handle>) {
        if self.due.is_empty() {
            list.clear();
            self.due = list;
        }
    }

    /// [`Handle::NONE`] for a body that wants no callbacks.
    pub(crate) fn set_listener(&mut self, id: BodyId, listener: Handle) {
        if self.listeners.len() <= id.index() {
            self.listeners.resize(id.index() + 1, Handle::NONE);
        }
        self.listeners[id.index()] = listener;
        self.world.set_followed(id, !listener.is_none());
    }
}
