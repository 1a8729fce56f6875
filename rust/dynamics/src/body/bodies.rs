//! The bodies of one world.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

use impetus_base::IdPool;

use super::{Body, Mode};
use crate::core::{BodyId, Mechanics, PerBody, Tag};

/// Owns the ids and the records. Modes and serial numbers lie apart from the records, so that serial loops
/// never touch those.
#[derive(Default)]
pub(crate) struct Bodies<D: Mechanics> {
    ids: IdPool,
    records: PerBody<Body<D>>,
    modes: PerBody<Mode>,
    serials: PerBody<u64>,
    last_serial: u64,
    /// Those that are neither static nor rigid.
    steered: BTreeSet<BodyId>,
}

impl<D: Mechanics> Bodies<D> {
    pub fn insert(&mut self, body: Body<D>) -> BodyId {
        let id = BodyId(self.ids.allocate());
        self.last_serial += 1;
        let mode = body.mode();
        self.modes.put(id, Mode::Static);
        self.serials.put(id, self.last_serial);
        self.records.put(id, body);
        self.note_mode(id, mode);
        id
    }

    pub fn remove(&mut self, id: BodyId) -> Body<D> {
        self.note_mode(id, Mode::Static);
        self.serials[id] = 0;
        self.ids.free(id.0);
        std::mem::replace(&mut self.records[id], Body::new(Mode::Static, Tag::default()))
    }

    #[inline]
    pub fn contains(&self, id: BodyId) -> bool {
        self.serials.0.get(id.index()).is_some_and(|&serial| serial != 0)
    }

    pub fn count(&self) -> usize {
        self.ids.count()
    }

    /// One more than the highest id that was ever used.
    #[inline]
    pub fn id_count(&self) -> usize {
        self.records.0.len()
    }

    /// In the order of their ids.
    pub fn ids(&self) -> impl Iterator<Item = BodyId> {
        (0..self.id_count() as u32).map(BodyId).filter(|&id| self.contains(id))
    }

    #[inline]
    pub fn mode(&self, id: BodyId) -> Mode {
        self.modes[id]
    }

    pub fn set_mode(&mut self, id: BodyId, mode: Mode) {
        self.records[id].params.mode = mode;
        self.note_mode(id, mode);
    }

    /// The areas, kinematic and soft bodies, in the order of their ids.
    pub fn steered(&self) -> impl Iterator<Item = BodyId> {
        self.steered.iter().copied()
    }

    fn note_mode(&mut self, id: BodyId, mode: Mode) {
        let is_steered = |mode: Mode| mode != Mode::Static && !mode.is_rigid();
        if is_steered(std::mem::replace(&mut self.modes[id], mode)) {
            self.steered.remove(&id);
        }
        if is_steered(mode) {
            self.steered.insert(id);
        }
    }

    /// Counts entries into the world, from one; zero for a free id. Whatever must have an order goes by this,
    /// since an id depends on what was freed before.
    #[inline]
    pub fn serial(&self, id: BodyId) -> u64 {
        self.serials[id]
    }

    /// Puts ids in the order in which their bodies entered.
    #[inline]
    pub fn sort_by_serial(&self, ids: &mut [BodyId]) {
        ids.sort_unstable_by_key(|&id| self.serials[id]);
    }

    pub fn last_serial(&self) -> u64 {
        self.last_serial
    }

    /// For a restore. No body may have a higher one.
    pub fn rewind_serials(&mut self, last: u64) {
        self.last_serial = last;
    }

    /// For a restore, after which no two may be equal.
    pub fn set_serial(&mut self, id: BodyId, serial: u64) {
        self.serials[id] = serial;
    }

    pub fn id_pool(&self) -> &IdPool {
        &self.ids
    }

    /// For a restore. The same ids must be in use.
    pub fn restore_id_pool(&mut self, ids: &IdPool) {
        self.ids.clone_from(ids);
    }

    /// By id, free ones included.
    #[inline]
    pub fn records(&self) -> &[Body<D>] {
        &self.records.0
    }

    #[inline]
    pub fn records_mut(&mut self) -> &mut [Body<D>] {
        &mut self.records.0
    }
}

impl<D: Mechanics> Index<BodyId> for Bodies<D> {
    type Output = Body<D>;

    #[inline(always)]
    fn index(&self, id: BodyId) -> &Body<D> {
        &self.records[id]
    }
}

impl<D: Mechanics> IndexMut<BodyId> for Bodies<D> {
    #[inline(always)]
    fn index_mut(&mut self, id: BodyId) -> &mut Body<D> {
        &mut self.records[id]
    }
}
