//! The world: its bodies, and how they enter and leave.

use std::ops::{Index, IndexMut};

use impetus_base::IdPool;
use impetus_geometry::Aabb;
use smallvec::SmallVec;

use crate::activity::Activity;
use crate::areas::Areas;
use crate::broad_phase::BroadPhase;
use crate::contacts::{Edge, Pairs};
use crate::fields::Fields;
use crate::impacts::Impacts;
use crate::joints::Joints;
use crate::snapshot::Ledger;
use crate::step::Scratch;
use crate::{Body, BodyMut, InputError, Mechanics, Mode, ReportedContact, Settings, Stats, Tag, Twist};

/// A body's place in one world. It is reused after the body leaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId(pub(crate) u32);

impl BodyId {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One value for each body id, live or free.
#[derive(Clone, Debug)]
pub(crate) struct PerBody<T>(pub Vec<T>);

impl<T> Default for PerBody<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> PerBody<T> {
    /// Sets the value of an id, which is either in use or the next new one.
    pub fn put(&mut self, id: BodyId, value: T) {
        match self.0.get_mut(id.index()) {
            Some(slot) => *slot = value,
            None => self.0.push(value),
        }
    }
}

impl<T> Index<BodyId> for PerBody<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: BodyId) -> &T {
        &self.0[id.index()]
    }
}

impl<T> IndexMut<BodyId> for PerBody<T> {
    #[inline(always)]
    fn index_mut(&mut self, id: BodyId) -> &mut T {
        &mut self.0[id.index()]
    }
}

/// What ties a body to the others in its world.
#[derive(Clone, Debug, Default)]
pub(crate) struct Links<D: Mechanics> {
    /// Counts entries into the world, from one. Zero marks a free id.
    pub serial: u64,
    pub edges: SmallVec<[Edge; 4]>,
    pub reported: Vec<ReportedContact<D>>,
}

pub struct World<D: Mechanics> {
    pub(crate) settings: Settings<D>,
    pub(crate) ids: IdPool,
    pub(crate) bodies: PerBody<Body<D>>,
    pub(crate) links: PerBody<Links<D>>,
    pub(crate) activity: Activity,
    pub(crate) broad_phase: BroadPhase<D>,
    pub(crate) pairs: Pairs<D>,
    pub(crate) joints: Joints<D>,
    pub(crate) impacts: Impacts<D>,
    pub(crate) areas: Areas<D>,
    pub(crate) fields: Fields<D>,
    pub(crate) last_serial: u64,
    /// The number of the running or the last step, from one.
    pub(crate) step_count: u64,
    /// The last step that the host has shown to its nodes.
    pub(crate) synced_step: u64,
    pub(crate) last_dt: f32,
    pub(crate) ledger: Ledger<D>,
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
            ids: IdPool::default(),
            bodies: PerBody::default(),
            links: PerBody::default(),
            activity: Activity::default(),
            broad_phase: BroadPhase::default(),
            pairs: Pairs::default(),
            joints: Joints::default(),
            impacts: Impacts::default(),
            areas: Areas::default(),
            fields: Fields::default(),
            last_serial: 0,
            step_count: 0,
            synced_step: 0,
            last_dt: 0.0,
            ledger: Ledger::default(),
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
        let id = BodyId(self.ids.allocate());
        body.state.first_step = self.step_count + 1;
        body.state.entries = Default::default();
        body.surroundings = None;
        self.last_serial += 1;
        self.impacts.enrol(id, &body.sensors);
        self.areas.admit(id, &body);
        self.fields.link(body.tag.handle, Some(id));
        self.bodies.put(id, body);
        self.links.put(id, Links { serial: self.last_serial, ..Links::default() });
        self.activity.admit(id);
        self.broad_phase.admit(id);
        self.attach(id);
        id
    }

    /// Takes a body out with all its state, and wakes what rested on it.
    pub fn remove(&mut self, id: BodyId) -> Body<D> {
        self.remove_joints_of(id);
        self.detach(id);
        self.leave_areas(id);
        self.fields.link(self.bodies[id].tag.handle, None);
        self.links[id] = Links::default();
        self.impacts.enrol(id, &[]);
        self.activity.set_mode(id, Mode::Static);
        self.ids.free(id.0);
        let mut body = std::mem::replace(&mut self.bodies[id], Body::new(Mode::Static, Tag::default()));
        if let Some((target, (pose, _))) =
            body.state.target.take().and_then(|target| Some((target, target.split()?)))
        {
            body.place(&target, pose.rotation);
        }
        body
    }

    /// Joins a body to the broad phase and the awake set, as its mode asks.
    pub(crate) fn attach(&mut self, id: BodyId) {
        self.ledger.outdate(id);
        let body = &self.bodies[id];
        self.activity.set_mode(id, body.mode());
        self.broad_phase.mark_edited(id);
        if !body.state.asleep {
            self.wake(id);
        }
    }

    pub(crate) fn detach(&mut self, id: BodyId) {
        self.pairs.rules = None;
        self.ledger.outdate(id);
        self.wake_neighbours(id);
        while let Some(edge) = self.links[id].edges.last() {
            self.remove_pair(edge.pair());
        }
        self.links[id].reported.clear();
        self.activity.deactivate(id);
        self.broad_phase.remove(id);
        self.bodies[id].state.fat_bounds = Aabb::empty();
    }

    /// Whether an id names a body now. It may be another body than the one it was given to.
    #[inline]
    pub fn contains(&self, id: BodyId) -> bool {
        self.links.0.get(id.index()).is_some_and(|links| links.serial != 0)
    }

    pub fn body_count(&self) -> usize {
        self.ids.count()
    }

    /// In the order of their ids.
    pub fn body_ids(&self) -> impl Iterator<Item = BodyId> {
        (0..self.links.0.len() as u32).map(BodyId).filter(|&id| self.contains(id))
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
        &self.activity.stepped
    }

    /// Tells the world that the host is about to show the last step to its nodes.
    pub fn begin_sync(&mut self) {
        self.synced_step = self.step_count;
        self.publish_impacts();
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
        &self.links[id].reported
    }

    /// Seconds that the last step took in the simulation.
    pub fn last_dt(&self) -> f32 {
        self.last_dt
    }

    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Whether a step has run since the body entered.
    #[inline]
    pub(crate) fn has_stepped(&self, id: BodyId) -> bool {
        self.bodies[id].state.first_step <= self.step_count
    }

    /// After an edit of a body's pose, shapes or material: its contacts must be made anew.
    pub(crate) fn disturb(&mut self, id: BodyId) {
        self.broad_phase.mark_edited(id);
        self.pairs.invalidate(&self.links[id].edges);
        self.wake_neighbours(id);
        // A node that starts asleep sends its shapes and transform after saying so.
        if self.has_stepped(id) {
            self.wake(id);
        }
    }
}
