//! Snapshots: all that decides a world's future, but none of its shapes and parameters.
//!
//! A restore never copies the world's links. It finds its bodies again and then builds
//! pairs, lists and trees again in their saved order, so the world stays consistent whatever has happened to
//! it since, and whatever a snapshot holds. Each subject saves and restores itself in its own `saved` module.

mod bytes;
mod dormancy;
pub mod history;
mod matching;
mod page_cache;
mod restore;

use std::sync::Arc;

use crate::core::tuning::{BODIES_PER_THREAD, threads_for};
use crate::core::{Archive, Matching, Mismatch, Origin, are_distinct};

pub use bytes::{FormatError, axes_of_snapshot};
use impetus_base::{Executor, IdPool, Workers};
use impetus_geometry::WorldPoint;

use page_cache::PAGE;
pub(super) use page_cache::{PageTable, StaticPageCache, is_scenery};

use crate::area::SavedAreas;
use crate::body::SavedBody;

use crate::attractor::SavedAttractor;
use crate::contact::SavedContacts;
use crate::impact::SavedImpacts;
use crate::joint::SavedJoints;
use crate::soft::HasPoints;
use crate::soft::SoftState;
use crate::{BodyId, InputError, Mechanics, Mode, Simulate, Throw, World};

/// A moment of a world. Its body ids are those of that moment: a [`Matching`] gives today's.
#[derive(Clone, Debug, Default)]
pub struct Snapshot<D: Mechanics> {
    clock: Clock,
    origin: Origin,
    ids: IdPool,
    /// One more than the highest id that the world had ever used.
    id_count: u32,
    page_table: Arc<PageTable<D>>,
    /// All that is not scenery, in the order of ids.
    movers: Vec<SavedBody<D>>,
    soft: Vec<(BodyId, SoftState)>,
    /// The awake bodies that are kinematic or static.
    active: Vec<BodyId>,
    /// The bodies of the last step, if the host had yet to show it.
    unsynced: Vec<BodyId>,
    /// The bodies that had yet to look for new pairs.
    searching: Vec<BodyId>,
    contacts: SavedContacts<D>,
    joints: SavedJoints<D>,
    areas: SavedAreas<D>,
    impacts: SavedImpacts<D>,
    attractors: Vec<SavedAttractor<D>>,
    pub user_data: Vec<UserData>,
}

/// What a host keeps in a snapshot for one of its own objects.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UserData {
    /// How the host tells its kinds of data apart.
    pub subject: u32,
    /// How the host knows the object. Bytes leave it out, and it is then zero.
    pub owner: u64,
    pub bodies: Vec<Option<BodyId>>,
    /// Without doubles, bytes keep them as floats.
    pub numbers: Vec<f64>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Clock {
    last_serial: u64,
    step_count: u64,
    synced_step: u64,
    last_dt: f32,
}

impl<D: Mechanics> Snapshot<D> {
    /// Whether it has the caches that a bit-exact replay needs. Bytes of another engine version do not.
    pub fn is_exact(&self) -> bool {
        self.origin != Origin::StableBytes
    }

    /// The id must be of one of its bodies.
    fn body(&self, id: BodyId) -> &SavedBody<D> {
        let lists = [&self.movers, &self.page_table.pages[id.index() / PAGE].scenery];
        let found = lists
            .into_iter()
            .find_map(|list| Some(&list[list.binary_search_by_key(&id, |body| body.id).ok()?]));
        found.expect("every member is saved")
    }
}

type Restore<D> = fn(&mut World<D>, &Snapshot<D>, bool, &mut Workers) -> Result<Vec<BodyId>, Mismatch>;
type Pack<D> = fn(&mut Snapshot<D>, usize, &dyn Fn()) -> history::Records;
type Predict<D> = fn(&World<D>, BodyId, &Throw<D>, &Executor) -> Result<Vec<WorldPoint<D>>, InputError>;

/// The entry points of one dimension. Calls through these are compiled once, in this crate.
pub struct EntryPoints<D: Mechanics> {
    save: fn(&mut World<D>, &mut Workers) -> Snapshot<D>,
    restore: Restore<D>,
    write: fn(&Snapshot<D>) -> Vec<u8>,
    read: fn(&[u8]) -> Result<Snapshot<D>, FormatError>,
    pack: Pack<D>,
    unpack: fn(&mut Snapshot<D>, usize, Vec<u32>),
    pub(crate) predict: Predict<D>,
}

impl<D: Simulate> EntryPoints<D> {
    pub(crate) fn instantiate() -> Self {
        Self {
            save: World::make_snapshot,
            restore: World::apply_snapshot,
            write: Snapshot::write,
            read: Snapshot::read,
            pack: Snapshot::pack,
            unpack: Snapshot::unpack,
            predict: World::run_prediction,
        }
    }
}

impl<D: Simulate> World<D> {
    /// Like a query, it first catches up with all edits.
    pub fn save(&mut self) -> Snapshot<D> {
        (D::entry_points().save)(self, &mut Workers::alone())
    }

    /// The same on the threads that step it, each of which has its own bodies in its cache.
    pub fn save_on(&mut self, executor: &Executor) -> Snapshot<D> {
        (D::entry_points().save)(self, &mut self.copyists(executor))
    }

    fn make_snapshot(&mut self, workers: &mut Workers) -> Snapshot<D> {
        let page_table = self.page_table();
        let ids = &page_table.movers;
        let contacts = self.contacts.save(ids, |pair| self.graph.colours_of_pair(pair), workers);
        let areas = self.areas.save(&self.bodies);
        let points = |&id: &BodyId| Some((id, self.bodies[id].soft.as_deref()?.points()?.clone()));
        let Self { step_count, synced_step, last_dt, .. } = *self;
        Snapshot {
            clock: Clock { last_serial: self.bodies.last_serial(), step_count, synced_step, last_dt },
            origin: Origin::World,
            ids: self.bodies.id_pool().clone(),
            id_count: self.bodies.id_count() as u32,
            page_table: page_table.clone(),
            movers: workers.map(ids, BODIES_PER_THREAD, |&id| self.save_body(id)),
            soft: ids.iter().filter(|&&id| self.bodies.mode(id) == Mode::Soft).filter_map(points).collect(),
            active: self.graph.awake_unsolved_bodies().to_vec(),
            unsynced: if self.is_synced() { Vec::new() } else { self.living(self.graph.stepped()) },
            searching: self.living(self.broad_phase.searching()),
            contacts,
            joints: self.joints.save(|joint| self.graph.colour_of_joint(joint)),
            areas,
            impacts: self.impacts.save(&self.bodies),
            attractors: self.attractors.save(),
            user_data: Vec::new(),
        }
    }
}

impl<D: Mechanics> World<D> {
    /// The threads for a visit to each body. That is far less work than a step.
    pub(super) fn copyists<'a>(&self, executor: &'a Executor) -> Workers<'a> {
        executor.workers(threads_for(self.graph.awake_bodies().len() / 4))
    }

    #[inline]
    fn save_body(&self, id: BodyId) -> SavedBody<D> {
        SavedBody::of(id, &self.bodies[id], self.areas.is_in_point_gravity(id))
    }

    /// Whether the host has shown the last step to its nodes.
    pub fn is_synced(&self) -> bool {
        self.synced_step == self.step_count
    }

    /// The areas, kinematic and soft bodies that have a shape, in the order of their ids.
    pub fn steered_bodies(&mut self) -> Vec<BodyId> {
        self.commit_edits();
        self.bodies.steered().filter(|&id| !self.bodies[id].state.fat_bounds.is_empty()).collect()
    }

    /// Oldest first, and without the ids of bodies that have left.
    fn living(&self, ids: &[BodyId]) -> Vec<BodyId> {
        let mut living = Vec::from_iter(ids.iter().copied().filter(|&id| self.contains(id)));
        living.sort_unstable_by_key(|&id| self.bodies.serial(id));
        living
    }
}
