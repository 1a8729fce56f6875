//! Arranges a step's work: finds the islands, bundles them into groups, and gives each body a slot.
//!
//! Groups share nothing that the solver writes, so one thread can take a group through all its substeps while
//! it stays in that thread's cache. The plan depends on the scene alone, never on the number of threads.

use std::hint::select_unpredictable;
use std::ops::Range;

use impetus_base::Workers;

use super::{Constraint, Group};
use crate::BodyId;
use crate::core::tuning::MAX_TIER;
use crate::graph::ConstraintGraph;
use crate::graph::UnionFind;

const TIERS: usize = MAX_TIER as usize + 1;
/// Bodies that weigh as much as one constraint.
const CONSTRAINT_WEIGHT: u32 = 4;
/// Each group leaves some lanes of each colour empty, so less than this is not split.
const MIN_SPLIT_WEIGHT: u32 = 256 * CONSTRAINT_WEIGHT;
/// The batches of such a group take about half a megabyte in 3D, which fits a core's own cache.
const GROUP_WEIGHT: u32 = 1024 * CONSTRAINT_WEIGHT;

#[derive(Clone, Copy, Default)]
struct Island {
    bodies: u32,
    weight: u32,
    tier: u32,
    group: u32,
}

#[derive(Default)]
pub(crate) struct Plan {
    /// What the step has to solve, with body ids.
    pub contacts: Vec<Constraint>,
    pub joints: Vec<Constraint>,
    /// The body in each slot. The ground comes first, then the rigid bodies by group, then the *guests*:
    /// moving platforms and conveyors, which constraints read but never change. Each group has its own guests.
    pub bodies: Vec<BodyId>,
    pub rigid_slots: Range<u32>,
    /// By rigid slot: the number of its island.
    pub islands: Vec<u32>,
    pub island_count: usize,
    /// Those beyond `group_count` only keep their memory.
    groups: Vec<Group>,
    group_count: usize,
    /// By body id; valid only where `bodies` agrees.
    slots: Vec<u32>,
    /// By slot: its group.
    homes: Vec<u32>,
    sets: UnionFind,
    /// By place in the active list: the weight of a body and of the constraints in which it comes first.
    weights: Vec<u32>,
    census: Vec<Island>,
}

impl Plan {
    pub fn arrange(&mut self, activity: &mut ConstraintGraph, workers: &mut Workers) {
        self.join_islands(activity);
        let mut sets = std::mem::take(&mut self.sets);
        let labels = sets.label();
        self.take_census(labels, activity);
        self.form_groups();
        self.assign_slots(labels, activity);
        self.sets = sets;
        self.deal_constraints();
        workers.for_each_chunk(&mut self.groups[..self.group_count], 1, |_, groups| {
            groups.iter_mut().for_each(Group::fill_batches);
        });
    }

    pub fn groups(&self) -> &[Group] {
        &self.groups[..self.group_count]
    }

    /// The ground's, for a body that takes no part.
    pub fn slot_of(&self, id: BodyId) -> usize {
        let slot = self.slots[id.index()] as usize;
        if self.bodies.get(slot) == Some(&id) { slot } else { 0 }
    }

    fn join_islands(&mut self, activity: &ConstraintGraph) {
        self.sets.reset(activity.active.len());
        self.weights.clear();
        self.weights.resize(activity.active.len(), 1);
        let (roles, weights) = (&activity.roles.0[..], &mut self.weights[..]);
        for list in [&self.joints, &self.contacts] {
            for &Constraint { bodies: [first, second], .. } in list {
                let own = &roles[first as usize];
                let other = roles.get(second as usize).unwrap_or(own);
                weights[own.place() as usize] += CONSTRAINT_WEIGHT;
                self.sets
                    .join(own.place(), select_unpredictable(other.is_solved(), other.place(), own.place()));
            }
        }
    }

    /// A body that is not rigid is left as an island of no weight.
    fn take_census(&mut self, labels: &[u32], activity: &ConstraintGraph) {
        self.census.clear();
        for ((&id, &label), weight) in activity.active.iter().zip(labels).zip(&self.weights) {
            if label as usize == self.census.len() {
                self.census.push(Island::default());
            }
            let (island, role) = (&mut self.census[label as usize], activity.roles[id]);
            if role.is_solved() {
                island.bodies += 1;
                island.weight += weight;
                island.tier = island.tier.max(role.tier.into());
            }
        }
        self.island_count = self.census.len();
    }

    /// A large island is a group by itself. Those come first, so that no thread begins one last.
    fn form_groups(&mut self) {
        let mut totals = [0; TIERS];
        self.census.iter().for_each(|island| totals[island.tier as usize] += island.weight);
        let targets = totals.map(|total| {
            let count =
                if total < MIN_SPLIT_WEIGHT { 1 } else { total.div_ceil(GROUP_WEIGHT).next_multiple_of(2) };
            total.div_ceil(count)
        });
        self.group_count = 0;
        for large in [true, false] {
            let mut open = [None; TIERS];
            for island in self.census.iter_mut().filter(|island| island.bodies > 0) {
                let tier = island.tier as usize;
                if (island.weight >= targets[tier]) != large {
                    continue;
                }
                island.group = *open[tier].get_or_insert_with(|| {
                    if self.groups.len() == self.group_count {
                        self.groups.push(Group::default());
                    }
                    self.groups[self.group_count].reset(tier as u8);
                    self.group_count += 1;
                    self.group_count as u32 - 1
                });
                let group = &mut self.groups[island.group as usize];
                group.weight += island.weight;
                group.slots.end += island.bodies;
                open[tier].take_if(|_| group.weight >= targets[tier]);
            }
        }
    }

    /// Within a group, bodies keep the order of the active list. All of an island take its highest tier.
    fn assign_slots(&mut self, labels: &[u32], activity: &mut ConstraintGraph) {
        let mut end = 1;
        self.homes.clear();
        self.homes.push(u32::MAX);
        for (index, group) in (0..).zip(&mut self.groups[..self.group_count]) {
            let count = std::mem::replace(&mut group.slots, end..end).end;
            end += count;
            self.homes.resize(end as usize, index);
        }
        self.rigid_slots = 1..end;
        self.bodies.resize(end as usize, BodyId(Constraint::GROUND));
        self.islands.resize(end as usize, 0);
        self.slots.resize(activity.roles.0.len(), 0);
        for (&id, &label) in activity.active.iter().zip(labels) {
            let (island, role) = (&self.census[label as usize], &mut activity.roles[id]);
            if role.is_solved() {
                let slots = &mut self.groups[island.group as usize].slots;
                (self.bodies[slots.end as usize], self.islands[slots.end as usize]) = (id, label);
                (self.slots[id.index()], role.tier) = (slots.end, island.tier as u8);
                slots.end += 1;
            }
        }
    }

    /// Copies each constraint to its group, with slots for ids. Guests get theirs as they turn up.
    fn deal_constraints(&mut self) {
        let (slots, groups) = (&mut self.slots[..], &mut self.groups[..]);
        for (kind, list) in [&self.joints, &self.contacts].into_iter().enumerate() {
            for constraint in list {
                let [first, second] = constraint.bodies;
                let (own, mut other) =
                    (slots[first as usize], slots.get(second as usize).map_or(0, |&slot| slot));
                let home = self.homes[own as usize];
                let is_seated = self.bodies.get(other as usize) == Some(&BodyId(second))
                    && ((other == 0) | (self.homes[other as usize] == home));
                if !is_seated {
                    other = self.bodies.len() as u32;
                    slots[second as usize] = other;
                    self.bodies.push(BodyId(second));
                    self.homes.push(home);
                    groups[home as usize].guests.push(other);
                }
                groups[home as usize].constraints[kind]
                    .push(Constraint { bodies: [own, other], ..*constraint });
            }
        }
    }

    /// # Panics
    /// If groups share a slot, or a constraint joins two islands. The solver's safety rests on the first.
    pub fn validate(&self) {
        let mut next = 1;
        for (index, group) in (0..).zip(self.groups()) {
            assert_eq!(std::mem::replace(&mut next, group.slots.end), group.slots.start, "groups abut");
            assert!(
                group.guests.iter().all(|&slot| self.homes[slot as usize] == index),
                "a guest has one group"
            );
            for &Constraint { bodies: [a, b], .. } in group.constraints.iter().flatten() {
                let is_inside =
                    self.rigid_slots.contains(&b) && self.islands[a as usize] == self.islands[b as usize];
                assert!(is_inside || b == 0 || group.guests.contains(&b), "a constraint leaves its island");
            }
            group.validate();
        }
        let mut homes = vec![None; self.island_count];
        for slot in self.rigid_slots.clone().map(|slot| slot as usize) {
            let home = homes[self.islands[slot] as usize].get_or_insert(self.homes[slot]);
            assert_eq!(*home, self.homes[slot], "an island lies in one group");
            assert_eq!(self.slot_of(self.bodies[slot]), slot, "a body has one slot");
        }
        let dealt: usize = self.groups().iter().flat_map(|group| &group.constraints).map(Vec::len).sum();
        assert_eq!(dealt, self.contacts.len() + self.joints.len(), "each constraint is in one group");
    }
}
