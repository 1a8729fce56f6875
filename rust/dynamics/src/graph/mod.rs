//! The constraint graph: which bodies are awake, which form islands, and the colour of each constraint.
//!
//! All of it is kept between steps, and changes only when a contact or a joint begins or ends, or a body wakes
//! or sleeps. Colours depend on the order in which an island's own constraints began, and on nothing else.

mod awake_set;
mod constraints;
mod islands;
mod union_find;

use awake_set::AwakeSet;
pub(crate) use constraints::{Constraint, OVERFLOW_COLOUR, Partner};
use constraints::{Constraints, NONE};
use islands::Islands;
pub(crate) use islands::{Island, IslandId};

use crate::body::{Bodies, Mode};
use crate::contact::{PairId, Ties};
use crate::core::tuning::LARGE_MASS_RATIO;
use crate::core::{BodyId, JointId, Mechanics, Twist};

/// In place of a colour to keep.
pub(crate) const ANY_COLOUR: u8 = u8::MAX;

#[derive(Default)]
pub(crate) struct ConstraintGraph {
    awake: AwakeSet,
    islands: Islands,
    constraints: Constraints,
    /// By pair id: its constraint with the highest index.
    of_pairs: Vec<u32>,
    of_joints: Vec<u32>,
    /// Bodies whose island may be partly asleep.
    unsettled: Vec<BodyId>,
    revision: u64,
    stop_count: u64,
}

#[inline]
fn entry(list: &mut Vec<u32>, index: usize) -> &mut u32 {
    if list.len() <= index {
        list.resize((index + 1).next_power_of_two(), NONE);
    }
    &mut list[index]
}

/// What a step reads.
impl ConstraintGraph {
    /// Awake rigid bodies, kinematic ones that move or report, and static ones that were just moved. Their
    /// order is arbitrary.
    #[inline]
    pub fn awake_bodies(&self) -> &[BodyId] {
        self.awake.bodies()
    }

    /// The kinematic and static ones among [`Self::awake_bodies`].
    pub fn awake_unsolved_bodies(&self) -> &[BodyId] {
        self.awake.unsolved()
    }

    /// They are not among [`Self::awake_bodies`].
    pub fn awake_soft_bodies(&self) -> &[BodyId] {
        self.awake.soft()
    }

    /// Whether it is among [`Self::awake_bodies`].
    #[inline]
    pub fn is_awake(&self, id: BodyId) -> bool {
        self.awake.contains(id)
    }

    /// The rigid and kinematic bodies that took part in the last step, oldest first.
    pub fn stepped(&self) -> &[BodyId] {
        self.awake.stepped()
    }

    pub fn awake_islands(&self) -> &[IslandId] {
        self.islands.awake()
    }

    #[inline]
    pub fn island(&self, id: IslandId) -> &Island {
        &self.islands[id]
    }

    #[inline]
    pub fn constraints_of(&self, id: IslandId) -> impl Iterator<Item = &Constraint> {
        self.islands[id].constraints().iter().map(|&id| &self.constraints[id])
    }

    /// Of a rigid body, among its island's bodies.
    #[inline]
    pub fn place_in_island(&self, id: BodyId) -> u32 {
        self.islands.place_of(id)
    }

    /// The bodies that are the [`Partner::Kinematic`] of some constraint, in the order of their ids.
    pub fn kinematic_partners(&self) -> impl Iterator<Item = BodyId> {
        self.constraints.kinematic_partners().iter().map(|&(id, _)| id)
    }

    /// It stays the same for as long as the awake islands and their constraints do.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Of a pair's constraints, from the highest index down.
    pub fn colours_of_pair(&self, pair: PairId) -> impl Iterator<Item = u8> {
        let known = |id: u32| (id != NONE).then_some(id);
        let last = self.of_pairs.get(pair.0 as usize).copied().and_then(known);
        std::iter::successors(last, move |&id| known(self.constraints[id].earlier))
            .map(|id| self.constraints[id].colour)
    }

    pub fn colour_of_joint(&self, joint: JointId) -> u8 {
        let id = self.of_joints.get(joint.index()).filter(|&&id| id != NONE);
        id.map_or(ANY_COLOUR, |&id| self.constraints[id].colour)
    }
}

/// Bodies.
impl ConstraintGraph {
    /// Makes room for a new id.
    pub fn admit(&mut self, id: BodyId) {
        self.awake.admit(id);
        self.islands.admit(id);
        self.constraints.admit(id);
    }

    /// The body begins asleep.
    pub fn attach(&mut self, id: BodyId, mode: Mode) {
        if mode.is_rigid() {
            self.islands.add_body(id);
        }
    }

    /// Its constraints must have been unlinked.
    pub fn detach(&mut self, id: BodyId) {
        self.deactivate(id);
        self.islands.remove_body(id);
        self.revision += 1;
    }

    /// Wakes a body with its island, and restarts its wait for sleep.
    pub fn wake<D: Mechanics>(&mut self, id: BodyId, bodies: &mut Bodies<D>) {
        let mode = bodies.mode(id);
        if matches!(mode, Mode::Static | Mode::Area) {
            return;
        }
        bodies[id].state.restart_wait();
        match self.islands.of(id) {
            Some(_) => self.wake_island_of(id, bodies),
            // A body that is changing its mode has no island yet.
            None if mode.is_rigid() => {}
            None => self.activate(id, bodies),
        }
    }

    /// Puts one body into the awake set, and leaves its island and its wait for sleep as they are.
    pub fn activate<D: Mechanics>(&mut self, id: BodyId, bodies: &mut Bodies<D>) {
        if bodies[id].is_dormant() {
            return;
        }
        let mode = bodies.mode(id);
        if mode != Mode::Static {
            bodies[id].state.asleep = false;
        }
        if self.awake.insert(id, mode) && mode.is_rigid() {
            self.islands.count_awake(id, 1);
            self.revision += 1;
        }
    }

    pub fn deactivate(&mut self, id: BodyId) {
        if self.awake.remove(id) && self.islands.of(id).is_some() {
            self.islands.count_awake(id, -1);
            self.revision += 1;
        }
    }

    /// The next step wakes it again, unless the rest of its island sleeps by then.
    pub fn sleep<D: Mechanics>(&mut self, id: BodyId, bodies: &mut Bodies<D>) {
        self.stop(id, bodies);
        self.unsettled.push(id);
    }

    pub fn sleep_island<D: Mechanics>(&mut self, island: IslandId, bodies: &mut Bodies<D>) {
        for place in 0..self.islands[island].bodies().len() {
            self.stop(self.islands[island].bodies()[place], bodies);
        }
    }

    /// Splits the islands that have fallen apart.
    pub fn split_islands(&mut self) {
        self.islands.split_all(&mut self.constraints, &self.awake);
    }

    /// Wakes the islands that are partly awake.
    pub fn wake_mixed_islands<D: Mechanics>(&mut self, bodies: &mut Bodies<D>) {
        while let Some(id) = self.unsettled.pop() {
            if self.whole_island_of(id).is_some_and(|island| self.islands[island].is_awake()) {
                self.wake_island_of(id, bodies);
            }
        }
    }

    pub fn record_stepped<D: Mechanics>(&mut self, bodies: &Bodies<D>) {
        self.awake.record_stepped(bodies);
    }

    pub fn set_stepped(&mut self, ids: impl Iterator<Item = BodyId>) {
        self.awake.set_stepped(ids);
    }

    /// Orders all that is awake by position, for the sake of the caches.
    pub fn sort<D: Mechanics>(&mut self, bodies: &Bodies<D>, slabs: usize) {
        self.awake.sort(bodies, slabs);
        self.islands.sort(&mut self.constraints, &self.awake);
        self.revision += 1;
    }

    /// Leaves every body asleep and without constraints. `movers` holds all rigid ones. They share one island until
    /// the next split, so linking them again merges nothing.
    pub fn reset<D: Mechanics>(&mut self, movers: &[BodyId], bodies: &Bodies<D>) {
        self.awake.clear();
        self.islands.clear();
        self.constraints.clear(movers.iter().copied());
        self.of_pairs.clear();
        self.of_joints.clear();
        self.unsettled.clear();
        self.revision += 1;
        self.stop_count += 1;
        self.islands.add_together(movers.iter().copied().filter(|&id| bodies.mode(id).is_rigid()));
    }

    fn stop<D: Mechanics>(&mut self, id: BodyId, bodies: &mut Bodies<D>) {
        let state = &mut bodies[id].state;
        (state.asleep, state.velocity, state.force) = (true, Twist::ZERO, Twist::ZERO);
        self.stop_count += 1;
        self.deactivate(id);
    }

    /// It grows whenever a body may have fallen asleep.
    pub fn stop_count(&self) -> u64 {
        self.stop_count
    }

    /// A body's island, if any of that sleeps. It is split first, since only what is still connected must wake.
    fn whole_island_of(&mut self, id: BodyId) -> Option<IslandId> {
        let island = self.islands.of(id).filter(|&island| self.islands[island].has_sleepers())?;
        self.islands.split(island, &mut self.constraints, &self.awake);
        self.islands.of(id)
    }

    fn wake_island_of<D: Mechanics>(&mut self, id: BodyId, bodies: &mut Bodies<D>) {
        let Some(island) = self.whole_island_of(id) else { return };
        for place in 0..self.islands[island].bodies().len() {
            let member = self.islands[island].bodies()[place];
            if !self.awake.contains(member) {
                bodies[member].state.restart_wait();
                self.activate(member, bodies);
            }
        }
    }
}

/// Constraints.
impl ConstraintGraph {
    /// Gives a pair as many constraints as `ties` asks for. New ones keep the `colours` that are free.
    pub fn link_pair<D: Mechanics>(
        &mut self,
        pair: PairId,
        (bodies, ties): ([BodyId; 2], Ties),
        colours: &[u8],
        all: &Bodies<D>,
    ) {
        let partner = self.partner(bodies[1], ties.is_carried);
        let mut last = *entry(&mut self.of_pairs, pair.0 as usize);
        let count = |graph: &Self, last| if last == NONE { 0 } else { graph.constraints[last].index + 1 };
        while count(self, last) > ties.count {
            last = self.unlink(last).earlier;
        }
        let mut kept = last;
        while kept != NONE {
            self.constraints.set_partner(kept, partner);
            let constraint = &mut self.constraints[kept];
            constraint.point_count = ties.point_count(constraint.index);
            kept = constraint.earlier;
        }
        for index in count(self, last)..ties.count {
            let constraint = Constraint {
                bodies,
                partner,
                is_joint: false,
                colour: colours.get(index as usize).copied().unwrap_or(ANY_COLOUR),
                point_count: ties.point_count(index),
                source: pair.0,
                index,
                place: 0,
                earlier: last,
            };
            last = self.link(constraint, || {
                let [a, b] = bodies.map(|id| all[id].params.mass);
                a.max(b) > LARGE_MASS_RATIO * a.min(b)
            });
        }
        self.of_pairs[pair.0 as usize] = last;
        self.revision += 1;
    }

    pub fn unlink_pair(&mut self, pair: PairId) {
        let mut last = std::mem::replace(entry(&mut self.of_pairs, pair.0 as usize), NONE);
        while last != NONE {
            last = self.unlink(last).earlier;
        }
    }

    /// It does nothing for a joint that has no rigid end. `None` is the world.
    pub fn link_joint<D: Mechanics>(
        &mut self,
        joint: JointId,
        ends: [Option<BodyId>; 2],
        colour: u8,
        bodies: &Bodies<D>,
    ) {
        self.unlink_joint(joint);
        let is_rigid = |&side: &usize| ends[side].is_some_and(|id| self.islands.of(id).is_some());
        let Some((index, first)) = (0..2).find(is_rigid).and_then(|side| Some((side, ends[side]?))) else {
            return;
        };
        let partner =
            ends[1 - index].map_or(Partner::Fixed, |id| self.partner(id, bodies.mode(id) == Mode::Kinematic));
        let constraint = Constraint {
            bodies: [first, ends[1 - index].unwrap_or(first)],
            partner,
            is_joint: true,
            colour,
            point_count: 0,
            source: joint.0,
            index: index as u32,
            place: 0,
            earlier: NONE,
        };
        self.of_joints[joint.index()] = self.link(constraint, || false);
    }

    pub fn unlink_joint(&mut self, joint: JointId) {
        let id = std::mem::replace(entry(&mut self.of_joints, joint.index()), NONE);
        if id != NONE {
            self.unlink(id);
        }
    }

    /// After a change to what decides which joints can share a batch, or the order of the overflow colour.
    pub fn regroup(&mut self) {
        self.revision += 1;
    }

    /// # Panics
    /// If the islands, the constraints and the awake set disagree.
    pub fn validate(&self) {
        self.islands.validate(&self.constraints, &self.awake);
    }

    fn partner(&self, id: BodyId, moves: bool) -> Partner {
        match self.islands.of(id) {
            Some(_) => Partner::Rigid,
            None if moves => Partner::Kinematic,
            None => Partner::Fixed,
        }
    }

    #[inline(always)]
    fn link(&mut self, constraint: Constraint, is_lopsided: impl FnOnce() -> bool) -> u32 {
        let (id, [a, b]) = (self.constraints.insert(constraint, is_lopsided), constraint.bodies);
        self.islands.link(id, &mut self.constraints);
        if constraint.partner == Partner::Rigid && self.awake.contains(a) != self.awake.contains(b) {
            self.unsettled.extend([a, b]);
        }
        self.revision += 1;
        id
    }

    fn unlink(&mut self, id: u32) -> Constraint {
        self.islands.unlink(id, self.constraints[id].earlier == NONE, &mut self.constraints);
        self.revision += 1;
        self.constraints.remove(id)
    }
}
