//! The world: its bodies, and how they enter and leave.

mod areas;
mod attractors;
mod edit;
mod hash;
mod impacts;
mod integrate;
mod islands;
mod lead;
mod predict;
mod queries;
mod simulate;
mod snapshot;
mod soft_bodies;
mod stats;
mod step;
mod validate;
mod view;

use impetus_geometry::Aabb;

pub use self::edit::{BodyMut, SoftBodyMut};
pub use self::predict::Throw;
pub use self::simulate::Simulate;
use self::snapshot::StaticPageCache;
pub use self::snapshot::{EntryPoints, FormatError, Snapshot, UserData, axes_of_snapshot};
pub use self::stats::{Phase, Stats};
use self::step::Scratch;
use crate::area::Areas;
use crate::attractor::Attractors;
use crate::body::Bodies;
use crate::broad_phase::BroadPhase;
use crate::contact::Contacts;
use crate::graph::ConstraintGraph;
use crate::impact::Impacts;
use crate::joint::Joints;
use crate::soft::SoftBodies;
use crate::{Body, BodyId, InputError, Mechanics, Mode, ReportedContact, Settings, Twist};

pub struct World<D: Mechanics> {
    pub(crate) settings: Settings<D>,
    pub(crate) bodies: Bodies<D>,
    pub(crate) graph: ConstraintGraph,
    pub(crate) broad_phase: BroadPhase<D>,
    pub(crate) contacts: Contacts<D>,
    pub(crate) joints: Joints<D>,
    impacts: Impacts<D>,
    pub(crate) areas: Areas<D>,
    attractors: Attractors<D>,
    soft_bodies: SoftBodies,
    /// The bodies that a feature wants woken. Empty between uses.
    wakes: Vec<BodyId>,
    /// The number of the running or the last step, from one.
    pub(crate) step_count: u64,
    /// The last step that the host has shown to its nodes.
    pub(crate) synced_step: u64,
    pub(crate) last_dt: f32,
    pub(crate) page_cache: StaticPageCache<D>,
    /// The motion of bodies up to this serial number cannot be edited. See [`Self::hold_motion`].
    pub(crate) held_serials: u64,
    pub(crate) stats: Stats,
    pub(crate) scratch: Scratch<D>,
}

impl<D: Mechanics> World<D> {
    /// # Panics
    /// If the settings fail their `check`.
    pub fn new(settings: Settings<D>) -> Self {
        settings.check().expect("the host checks the settings");
        Self {
            settings,
            bodies: Bodies::default(),
            graph: ConstraintGraph::default(),
            broad_phase: BroadPhase::default(),
            contacts: Contacts::default(),
            joints: Joints::default(),
            impacts: Impacts::default(),
            areas: Areas::default(),
            attractors: Attractors::default(),
            soft_bodies: SoftBodies::default(),
            wakes: Vec::new(),
            step_count: 0,
            synced_step: 0,
            last_dt: 0.0,
            page_cache: StaticPageCache::default(),
            held_serials: 0,
            stats: Stats::default(),
            scratch: Scratch::default(),
        }
    }

    pub fn settings(&self) -> &Settings<D> {
        &self.settings
    }

    /// As in Godot, sleeping bodies sleep on through a change of gravity.
    pub fn set_settings(&mut self, settings: Settings<D>) -> Result<(), InputError> {
        settings.check()?;
        self.settings = settings;
        Ok(())
    }

    pub fn insert(&mut self, mut body: Body<D>) -> BodyId {
        body.state.first_step = self.step_count + 1;
        body.state.entries = Default::default();
        body.surroundings = None;
        let id = self.bodies.insert(body);
        let body = &self.bodies[id];
        self.impacts.enrol(id, &body.sensors);
        self.areas.admit(id, body);
        self.attractors.link(body.tag.handle, Some(id));
        self.contacts.admit(id);
        self.graph.admit(id);
        self.broad_phase.admit(id);
        self.attach(id);
        id
    }

    /// Takes a body out with all its state, and wakes what rested on it.
    pub fn remove(&mut self, id: BodyId) -> Body<D> {
        self.remove_joints_of(id);
        self.detach(id);
        self.areas.remove(&self.bodies, id);
        self.attractors.link(self.bodies[id].tag.handle, None);
        self.impacts.enrol(id, &[]);
        self.graph.set_mode(id, Mode::Static);
        let mut body = self.bodies.remove(id);
        if let Some((target, (pose, _))) =
            body.state.target.take().and_then(|target| Some((target, target.split()?)))
        {
            body.place(&target, pose.rotation);
        }
        body
    }

    /// Joins a body to the broad phase and the awake set, as its mode asks.
    pub(crate) fn attach(&mut self, id: BodyId) {
        self.page_cache.outdate(id);
        let body = &self.bodies[id];
        self.graph.set_mode(id, body.mode());
        self.broad_phase.mark_edited(id);
        if !body.state.asleep {
            self.wake(id);
        }
    }

    pub(crate) fn detach(&mut self, id: BodyId) {
        self.contacts.rules = None;
        self.page_cache.outdate(id);
        self.wake_neighbours(id);
        while let Some(edge) = self.contacts.edges(id).last() {
            self.remove_pair(edge.pair());
        }
        self.contacts.limit_reported(id, 0);
        self.graph.deactivate(id);
        self.broad_phase.remove(id);
        self.bodies[id].state.fat_bounds = Aabb::empty();
    }

    /// Whether an id names a body now. It may be another body than the one it was given to.
    #[inline]
    pub fn contains(&self, id: BodyId) -> bool {
        self.bodies.contains(id)
    }

    pub fn body_count(&self) -> usize {
        self.bodies.count()
    }

    /// In the order of their ids.
    pub fn body_ids(&self) -> impl Iterator<Item = BodyId> {
        self.bodies.ids()
    }

    #[inline]
    pub fn body(&self, id: BodyId) -> &Body<D> {
        debug_assert!(self.contains(id));
        &self.bodies[id]
    }

    #[inline]
    pub fn body_mut(&mut self, id: BodyId) -> BodyMut<'_, D> {
        debug_assert!(self.contains(id));
        self.outdate_scenery(id);
        BodyMut { world: self, id }
    }

    /// The rigid and kinematic bodies that took part in the last step, in the order of their ids: those
    /// whose nodes need a sync. Some may have left since.
    pub fn stepped(&self) -> &[BodyId] {
        &self.graph.stepped
    }

    /// Tells the world that the host is about to show the last step to its nodes.
    pub fn begin_sync(&mut self) {
        self.synced_step = self.step_count;
        self.impacts.publish(&mut self.bodies, self.step_count);
    }

    /// The velocity that a body carried into the last synced step, before gravity, forces and contacts.
    pub fn previous_velocity(&self, id: BodyId) -> Twist<D> {
        let body = self.body(id);
        if body.state.first_step <= self.synced_step {
            body.state.entry_velocity(self.synced_step)
        } else {
            body.state.recorded_entry(body.state.first_step).unwrap_or_else(|| body.velocity())
        }
    }

    /// The body's contacts in the last step that it was awake for.
    #[inline]
    pub fn contacts(&self, id: BodyId) -> &[ReportedContact<D>] {
        self.contacts.reported(id)
    }

    /// Seconds that the last step took in the simulation.
    pub fn last_dt(&self) -> f32 {
        self.last_dt
    }

    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Works off the wake list that a feature has filled.
    fn drain_wakes(&mut self, wake: impl Fn(&mut Self, BodyId)) {
        for index in 0..self.wakes.len() {
            wake(self, self.wakes[index]);
        }
        self.wakes.clear();
    }

    /// Whether a step has run since the body entered.
    #[inline]
    pub(crate) fn has_stepped(&self, id: BodyId) -> bool {
        self.bodies[id].state.first_step <= self.step_count
    }

    /// After an edit of a body's pose, shapes or material: its contacts must be made anew.
    pub(crate) fn disturb(&mut self, id: BodyId) {
        self.broad_phase.mark_edited(id);
        self.contacts.invalidate(id);
        self.wake_neighbours(id);
        // A node that starts asleep sends its shapes and transform after saying so.
        if self.has_stepped(id) {
            self.wake(id);
        }
    }
}
