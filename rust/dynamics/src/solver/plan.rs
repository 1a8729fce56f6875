//! Bundles the awake islands into groups, and gives each body a slot. It lasts until the graph changes.
//!
//! Groups share nothing that the solver writes, so one thread can take a group through a whole step while it
//! stays in that thread's cache. Which islands share a group does not show in any result.
#![allow(unsafe_code)]

use std::ops::Range;

use impetus_base::{Disjoint, Workers};

use super::group::Group;
use crate::body::Bodies;
use crate::contact::PairId;
use crate::core::{BodyId, JointId, Mechanics};
use crate::graph::{ConstraintGraph, IslandId};
use crate::joint::Joints;

/// Bodies that weigh as much as one constraint.
const CONSTRAINT_WEIGHT: usize = 4;
/// Each group leaves some lanes of each colour empty, so less than this is not split.
const MIN_SPLIT_WEIGHT: usize = 256 * CONSTRAINT_WEIGHT;
/// The batches of such a group take about half a megabyte in 3D, which fits a core's own cache.
const GROUP_WEIGHT: usize = 1024 * CONSTRAINT_WEIGHT;

#[derive(Default)]
pub(crate) struct Plan {
    /// The body in each slot. The ground comes first, then the rigid bodies island by island, and then the
    /// kinematic partners in the order of their ids.
    bodies: Vec<BodyId>,
    rigid_slots: Range<u32>,
    /// Those beyond `group_count` only keep their memory.
    groups: Vec<Group>,
    group_count: usize,
    revision: Option<u64>,
}

impl Plan {
    pub(super) fn arrange<D: Mechanics>(
        &mut self,
        graph: &ConstraintGraph,
        bodies: &Bodies<D>,
        joints: &Joints<D>,
        workers: &mut Workers,
    ) {
        if self.revision.replace(graph.revision()) == Some(graph.revision()) {
            return;
        }
        self.form_groups(graph);
        let first_kinematic = self.rigid_slots.end;
        self.bodies.resize(first_kinematic as usize, BodyId::default());
        self.bodies.extend(graph.kinematic_partners());

        let (rigid, kinematic) = self.bodies.split_at_mut(first_kinematic as usize);
        let (rigid, regions) = (Disjoint::new(rigid), workers.regions());
        let kinematic_slot = |id| first_kinematic + kinematic.partition_point(|&other| other < id) as u32;
        workers.for_each_chunk(&mut self.groups[..self.group_count], 1, |_, groups| {
            for group in groups {
                // SAFETY: the groups' slots do not overlap.
                group.list_bodies(graph, unsafe { rigid.slice_mut(group.slots()) });
                group.fill_batches(graph, (bodies, joints), kinematic_slot, regions);
            }
        });
    }

    /// By slot.
    #[inline]
    pub fn bodies(&self) -> &[BodyId] {
        &self.bodies
    }

    #[inline]
    pub fn rigid_slots(&self) -> Range<usize> {
        self.rigid_slots.start as usize..self.rigid_slots.end as usize
    }

    /// The islands that lie wholly within some slots.
    pub fn islands_within(&self, slots: Range<usize>) -> impl Iterator<Item = IslandId> {
        let groups = self.groups();
        let first = groups.partition_point(|group| group.slots().end <= slots.start);
        let islands = groups[first..].iter().flat_map(move |group| {
            &group.islands[group.islands.partition_point(|island| island.slots.start < slots.start)..]
        });
        islands.take_while(move |island| island.slots.end <= slots.end).map(|island| island.id)
    }

    /// The pairs that are solved, each once.
    pub fn pairs(&self) -> impl Iterator<Item = PairId> {
        let lanes = self.groups().iter().flat_map(|group| &group.contact_lanes);
        lanes.filter(|lane| !lane.is_empty() && lane.index == 0).map(|lane| PairId(lane.source))
    }

    pub fn breakable_joints(&self) -> impl Iterator<Item = JointId> {
        self.groups().iter().flat_map(|group| group.breakable_joints.iter().copied())
    }

    pub fn manifold_count(&self) -> usize {
        self.groups().iter().map(|group| group.manifold_count).sum()
    }

    pub fn colour_count(&self) -> usize {
        self.groups().iter().map(|group| group.colours.len()).max().unwrap_or(0)
    }

    pub(super) fn groups(&self) -> &[Group] {
        &self.groups[..self.group_count]
    }

    /// A large island is a group by itself. Those come first, so that no thread begins one last.
    fn form_groups(&mut self, graph: &ConstraintGraph) {
        let weight = |&id: &IslandId| {
            graph.island(id).bodies().len() + CONSTRAINT_WEIGHT * graph.island(id).constraint_count()
        };
        let total: usize = graph.awake_islands().iter().map(weight).sum();
        let count =
            if total < MIN_SPLIT_WEIGHT { 1 } else { total.div_ceil(GROUP_WEIGHT).next_multiple_of(2) };
        let (target, mut end) = (total.div_ceil(count), 1);
        self.group_count = 0;
        for large in [true, false] {
            let mut is_open = false;
            for id in graph.awake_islands().iter().filter(|id| (weight(id) >= target) == large) {
                if !is_open {
                    self.group_count += 1;
                    self.groups.resize_with(self.groups.len().max(self.group_count), Group::default);
                    self.groups[self.group_count - 1].reset();
                }
                let (group, start) = (&mut self.groups[self.group_count - 1], end);
                end += graph.island(*id).bodies().len();
                group.add_island(*id, start..end, weight(id));
                is_open = group.weight < target;
            }
        }
        self.rigid_slots = 1..end as u32;
    }

    /// # Panics
    /// If groups share a slot, or a colour names a rigid body twice. The solver's safety rests on both.
    pub(super) fn validate(&self) {
        let mut next = self.rigid_slots().start;
        for group in self.groups() {
            assert_eq!(std::mem::replace(&mut next, group.slots().end), group.slots().start, "groups abut");
            group.validate(self.rigid_slots());
        }
    }
}
