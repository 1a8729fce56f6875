//! Which bodies a step visits, and how they wake and fall asleep.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use impetus_geometry::{Aabb, Linear};

mod union_find;

pub(crate) use union_find::UnionFind;

use crate::broad_phase::Partition;
use crate::core::PerBody;
use crate::{BodyId, Mechanics, Mode, Twist, World};

/// What the step's serial loops need to know of a body, packed so that they never touch the body itself.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AwakeEntry {
    place: u32,
    pub mode: Mode,
    /// Its island runs `2^tier` times the world's substeps.
    pub tier: u8,
}

const SLABS: usize = 8;
const INACTIVE: u32 = u32::MAX;

impl AwakeEntry {
    #[inline]
    pub fn is_active(self) -> bool {
        self.place != INACTIVE
    }

    /// Whether the solver moves it in this step.
    #[inline]
    pub fn is_solved(self) -> bool {
        self.is_active() & self.mode.is_rigid()
    }

    /// In the active list.
    #[inline]
    pub fn place(self) -> u32 {
        self.place
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ConstraintGraph {
    /// Awake rigid bodies, kinematic ones that move or report, and static ones that were just moved.
    /// Its order decides the order of solving.
    pub active: Vec<BodyId>,
    pub roles: PerBody<AwakeEntry>,
    pub stepped: Vec<BodyId>,
    /// The awake soft bodies, in order. They are never in `active`.
    pub soft: Vec<BodyId>,
    /// Those that are neither static nor rigid.
    pub steered: BTreeSet<BodyId>,
}

impl ConstraintGraph {
    /// Awake rigid bodies, kinematic ones that move or report, and static ones that were just moved.
    #[inline]
    pub fn awake_bodies(&self) -> &[BodyId] {
        &self.active
    }

    /// They are not among [`Self::awake_bodies`].
    pub fn awake_soft_bodies(&self) -> &[BodyId] {
        &self.soft
    }

    /// Whether it is among [`Self::awake_bodies`].
    #[inline]
    pub fn is_awake(&self, id: BodyId) -> bool {
        self.roles[id].is_active()
    }

    /// The rigid and kinematic bodies that took part in the last step, in the order of their ids.
    pub fn stepped(&self) -> &[BodyId] {
        &self.stepped
    }

    pub fn admit(&mut self, id: BodyId) {
        self.roles.put(id, AwakeEntry { place: INACTIVE, mode: Mode::Static, tier: 0 });
    }

    pub fn set_mode(&mut self, id: BodyId, mode: Mode) {
        let is_steered = |mode: Mode| mode != Mode::Static && !mode.is_rigid();
        if is_steered(std::mem::replace(&mut self.roles[id].mode, mode)) {
            self.steered.remove(&id);
        }
        if is_steered(mode) {
            self.steered.insert(id);
        }
    }

    pub fn activate(&mut self, id: BodyId) {
        if !self.roles[id].is_active() {
            self.roles[id].place = self.active.len() as u32;
            self.active.push(id);
        }
    }

    pub fn deactivate(&mut self, id: BodyId) {
        if let Ok(place) = self.soft.binary_search(&id) {
            self.soft.remove(place);
        }
        let place = std::mem::replace(&mut self.roles[id].place, INACTIVE);
        if place != INACTIVE {
            self.active.swap_remove(place as usize);
            if let Some(&moved) = self.active.get(place as usize) {
                self.roles[moved].place = place;
            }
        }
    }

    pub fn clear(&mut self) {
        self.active.drain(..).for_each(|id| self.roles[id].place = INACTIVE);
        self.soft.clear();
    }

    /// Notes which bodies' nodes need a sync after this step. `marks` is scratch, and all zero.
    pub fn record_stepped(&mut self, marks: &mut Vec<u64>) {
        self.stepped.clear();
        let moving = self.active.iter().filter(|&&id| self.roles[id].mode != Mode::Static);
        let words = self.roles.0.len().div_ceil(64);
        if words > 4 * self.active.len() {
            self.stepped.extend(moving);
            return self.stepped.sort_unstable();
        }
        // Unless nearly everything sleeps, a bit for each id sorts them several times as fast.
        marks.resize(words, 0);
        moving.for_each(|id| marks[id.index() / 64] |= 1 << (id.0 % 64));
        for (first, word) in (0..).step_by(64).zip(marks) {
            while *word != 0 {
                self.stepped.push(BodyId(first + word.trailing_zeros()));
                *word &= *word - 1;
            }
        }
    }
}

impl<D: Mechanics> World<D> {
    /// Wakes a body with everything that sleeps against it, and restarts its wait for sleep.
    pub(crate) fn wake(&mut self, id: BodyId) {
        match self.bodies.mode(id) {
            Mode::Static | Mode::Area => {}
            Mode::Kinematic => self.graph.activate(id),
            Mode::Rigid | Mode::RigidLinear => self.wake_island(id),
            Mode::Soft => {
                self.bodies[id].state.still_time = 0.0;
                self.rouse_soft_body(id);
            }
        }
    }

    /// Wakes a soft body, but does not restart its wait for sleep.
    pub(crate) fn rouse_soft_body(&mut self, id: BodyId) {
        self.bodies[id].state.asleep = false;
        if let Err(place) = self.graph.soft.binary_search(&id) {
            self.graph.soft.insert(place, id);
        }
    }

    /// Soft bodies have no pairs, so bounds tell which of them a change to a body or a wind may affect, and
    /// which bodies may rest on one.
    pub(crate) fn wake_soft_neighbours(&mut self, id: BodyId) {
        let body = &self.bodies[id];
        if self.broad_phase.tree(Partition::Soft).is_empty()
            || body.area_params().is_some_and(|params| params.wind.magnitude <= 0.0)
        {
            return;
        }
        let partition = if body.mode() == Mode::Soft { Partition::Movable } else { Partition::Soft };
        let mut sleepers = Vec::new();
        self.broad_phase.tree(partition).query(&body.state.fat_bounds, None, |item| {
            sleepers.extend(Some(BodyId(item)).filter(|&near| self.bodies[near].state.asleep));
            ControlFlow::Continue(())
        });
        sleepers.sort_unstable();
        sleepers.into_iter().for_each(|near| self.wake(near));
    }

    fn wake_island(&mut self, id: BodyId) {
        self.bodies[id].state.still_time = 0.0;
        // The tail of the active list is the queue of the search.
        let mut next = self.graph.active.len();
        self.graph.activate(id);
        while let Some(&woken) = self.graph.active.get(next) {
            next += 1;
            let state = &mut self.bodies[woken].state;
            (state.asleep, state.still_time) = (false, 0.0);
            for edge in self.contacts.edges(woken) {
                if self.bodies.mode(edge.other).is_rigid() && self.contacts[edge.pair()].is_solved() {
                    self.graph.activate(edge.other);
                }
            }
            for other in self.joints.neighbours(woken) {
                if self.bodies.mode(other).is_rigid() {
                    self.graph.activate(other);
                }
            }
        }
    }

    /// Wakes the bodies that may rest or hang on this one.
    pub(crate) fn wake_neighbours(&mut self, id: BodyId) {
        self.wake_soft_neighbours(id);
        self.disturb_joints(id);
        for index in 0..self.contacts.edges(id).len() {
            let edge = self.contacts.edges(id)[index];
            if self.bodies[edge.other].state.asleep && self.contacts[edge.pair()].may_support() {
                self.wake(edge.other);
            }
        }
    }

    pub(crate) fn put_to_sleep(&mut self, id: BodyId) {
        let state = &mut self.bodies[id].state;
        (state.asleep, state.velocity, state.force) = (true, Twist::ZERO, Twist::ZERO);
        self.graph.deactivate(id);
    }

    /// Orders the active bodies along the direction in which they spread most. A thread's share of every
    /// stage is then one slab of the scene, whose bodies stay in that thread's cache.
    pub(crate) fn sort_active(&mut self) {
        let active = &mut self.graph.active;
        let spread =
            Aabb::<D>::of_points(active.iter().map(|&id| self.bodies[id].state.centre)).half_extents();
        let widths = spread.components();
        let axis =
            (0..D::AXES).fold(0, |widest, axis| if widths[axis] > widths[widest] { axis } else { widest });

        let keys = &mut self.scratch.sort_keys;
        keys.clear();
        keys.extend(active.iter().map(|&id| (self.bodies[id].state.centre[axis], id)));
        keys.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        // Within a slab, the order of memory is the quickest.
        let per_slab = keys.len().div_ceil(SLABS);
        keys.chunks_mut(per_slab).for_each(|slab| slab.sort_unstable_by_key(|&(_, id)| id));
        for (place, &(_, id)) in keys.iter().enumerate() {
            active[place] = id;
            self.graph.roles[id].place = place as u32;
        }
    }
}
