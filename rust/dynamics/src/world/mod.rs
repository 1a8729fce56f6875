//! The world: its bodies, and how they enter and leave.

mod areas;
mod attractors;
mod characters;
mod collision;
mod edit;
mod fluids;
mod hash;
mod impacts;
mod moving;
mod predict;
mod queries;
mod ricochets;
mod simulate;
mod snapshot;
mod soft_bodies;
mod stats;
mod step;
mod validate;
mod vehicles;
mod view;
mod waking;

use std::collections::BTreeSet;

use impetus_base::FastMap;
use impetus_geometry::{Aabb, WorldAabb};

use self::characters::Characters;
pub use self::edit::{BodyMut, SoftBodyMut};
use self::moving::Moves;
pub use self::predict::Throw;
use self::ricochets::Ricochets;
pub use self::simulate::Simulate;
use self::snapshot::StaticPageCache;
pub use self::snapshot::{EntryPoints, FormatError, Snapshot, UserData, axes_of_snapshot, history};
pub use self::stats::{Phase, Stats};
pub use self::vehicles::TyreReading;
use crate::area::Areas;
use crate::attractor::Attractors;
use crate::body::Bodies;
use crate::broad_phase::BroadPhase;
use crate::contact::Contacts;
use crate::continuous::Continuous;
use crate::fluid::Fluids;
use crate::graph::{ANY_COLOUR, ConstraintGraph};
use crate::impact::Impacts;
use crate::joint::Joints;
use crate::query::Targets;
use crate::soft::SoftBodies;
use crate::solver::Solver;
use crate::{Body, BodyId, InputError, Mechanics, ReportedContact, Settings, Tag, Twist};

pub struct World<D: Mechanics> {
    settings: Settings<D>,
    bodies: Bodies<D>,
    graph: ConstraintGraph,
    broad_phase: BroadPhase<D>,
    contacts: Contacts<D>,
    joints: Joints<D>,
    solver: Solver<D>,
    continuous: Continuous<D>,
    ricochets: Ricochets<D>,
    impacts: Impacts<D>,
    areas: Areas<D>,
    attractors: Attractors<D>,
    fluids: Fluids<D>,
    characters: Characters<D>,
    soft_bodies: SoftBodies,
    targets: Targets<D>,
    /// The bodies that a feature wants woken. Empty between uses.
    wakes: Vec<BodyId>,
    /// See [`Self::take_resurfaced`].
    resurfaced: BTreeSet<BodyId>,
    /// When bodies with many pairs were last disturbed, in steps and stops, and whether in their shapes. Until
    /// either count moves on, their pairs stay void and their neighbours awake.
    disturbed: FastMap<BodyId, [u64; 3]>,
    /// The number of the running or the last step, from one.
    step_count: u64,
    /// The last step that the host has shown to its nodes.
    synced_step: u64,
    last_dt: f32,
    page_cache: StaticPageCache<D>,
    /// The motion of bodies up to this serial number cannot be edited. See [`Self::hold_motion`].
    held_serials: u64,
    stats: Stats,
    /// What the bodies' move left, in each block and in all.
    move_blocks: Vec<Moves<D>>,
    moves: Moves<D>,
    /// Scratch, by block: the bodies that need new fat bounds.
    outgrown: Vec<Vec<(BodyId, WorldAabb<D>)>>,
    /// Within a step: how many of the awake bodies have their outlook.
    foreseen: usize,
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
            solver: Solver::default(),
            continuous: Continuous::default(),
            ricochets: Ricochets::default(),
            impacts: Impacts::default(),
            areas: Areas::default(),
            attractors: Attractors::default(),
            fluids: Fluids::default(),
            characters: Characters::default(),
            soft_bodies: SoftBodies::default(),
            targets: Targets::default(),
            wakes: Vec::new(),
            resurfaced: BTreeSet::new(),
            disturbed: FastMap::default(),
            step_count: 0,
            synced_step: 0,
            last_dt: 0.0,
            page_cache: StaticPageCache::default(),
            held_serials: 0,
            stats: Stats::default(),
            move_blocks: Vec::new(),
            moves: Moves::default(),
            outgrown: Vec::new(),
            foreseen: 0,
        }
    }

    pub fn settings(&self) -> &Settings<D> {
        &self.settings
    }

    /// A change of gravity wakes the bodies that feel it.
    pub fn set_settings(&mut self, settings: Settings<D>) -> Result<(), InputError> {
        settings.check()?;
        let old = std::mem::replace(&mut self.settings, settings);
        if old.environment.gravity != settings.environment.gravity {
            self.wake_those_that_fall();
        }
        Ok(())
    }

    pub fn insert(&mut self, mut body: Body<D>) -> BodyId {
        body.state.first_step = self.step_count + 1;
        (body.state.entries, body.state.last_kick, body.state.slow_time) = Default::default();
        body.surroundings = None;
        body.adopt_unit(self.settings.length_unit);
        let is_resurfaced = std::mem::take(&mut body.is_resurfaced);
        let id = self.bodies.insert(body);
        self.resurfaced.extend(is_resurfaced.then_some(id));
        let body = &self.bodies[id];
        self.impacts.enrol(id, &body.sensors);
        self.areas.admit(id, body);
        self.fluids.enrol(id, body.filling.as_deref());
        self.attractors.link(body.tag.handle, Some(id));
        self.contacts.admit(id);
        self.graph.admit(id);
        self.broad_phase.admit(id);
        self.targets.admit(id);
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
        self.fluids.enrol(id, None);
        let mut body = self.bodies.remove(id);
        body.is_resurfaced = self.resurfaced.remove(&id);
        if let Some((target, (pose, _))) =
            body.state.target.take().and_then(|target| Some((target, target.split()?)))
        {
            body.place(&target, pose.rotation);
        }
        body
    }

    /// Joins a body to the broad phase and the graph, as its mode asks.
    fn attach(&mut self, id: BodyId) {
        self.page_cache.outdate(id);
        self.graph.attach(id, self.bodies.mode(id));
        self.link_joints_of(id);
        self.broad_phase.mark_edited(id);
        if !self.bodies[id].state.asleep {
            self.wake(id);
        }
    }

    fn detach(&mut self, id: BodyId) {
        self.contacts.outdate_rules();
        self.page_cache.outdate(id);
        self.wake_neighbours(id);
        while let Some(edge) = self.contacts.edges(id).last() {
            self.remove_pair(edge.pair());
        }
        self.contacts.limit_reported(id, 0);
        self.unlink_joints_of(id);
        self.graph.detach(id);
        self.broad_phase.remove(id);
        self.targets.note_edit(id);
        self.bodies[id].state.fat_bounds = Aabb::empty();
    }

    fn link_joints_of(&mut self, id: BodyId) {
        for edge in self.joints.edges(id) {
            self.graph.link_joint(edge.joint, self.joints.ends(edge.joint), ANY_COLOUR, &self.bodies);
        }
    }

    fn unlink_joints_of(&mut self, id: BodyId) {
        self.joints.edges(id).iter().for_each(|edge| self.graph.unlink_joint(edge.joint));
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

    /// The rigid and kinematic bodies that took part in the last step, in the order of their entry: those
    /// whose nodes need a sync. Some may have left since.
    pub fn stepped(&self) -> &[BodyId] {
        self.graph.stepped()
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

    /// The bodies whose friction has been set since the last call, or that have surfaces and new shapes. A host
    /// that knows more of their materials looks at them again.
    pub fn take_resurfaced(&mut self) -> impl Iterator<Item = Tag> {
        std::mem::take(&mut self.resurfaced).into_iter().map(|id| self.bodies[id].tag)
    }

    /// Seconds that the last step took in the simulation.
    pub fn last_dt(&self) -> f32 {
        self.last_dt
    }

    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Whether a step has run since the body entered, or was last dormant.
    #[inline]
    fn has_stepped(&self, id: BodyId) -> bool {
        self.bodies[id].state.first_step <= self.step_count && !self.bodies[id].is_dormant()
    }
}
