//! Islands: the sets of rigid bodies that constraints connect.
//!
//! Two merge as soon as a constraint joins them. One that has lost a constraint is split before it is next
//! solved or woken. So an island is always exactly a connected set, and has no history of its own.

use std::ops::Index;

use impetus_base::IdPool;
use smallvec::SmallVec;

use super::awake_set::AwakeSet;
use super::constraints::{Constraints, NONE, Partner};
use super::union_find::UnionFind;
use crate::core::{BodyId, PerBody};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct IslandId(u32);

#[derive(Default)]
pub(crate) struct Island {
    bodies: SmallVec<[BodyId; 4]>,
    constraints: SmallVec<[u32; 4]>,
    awake_count: u32,
    /// In the list of awake islands, if any of its bodies is awake.
    place: u32,
    may_split: bool,
}

impl Island {
    #[inline]
    pub fn bodies(&self) -> &[BodyId] {
        &self.bodies
    }

    #[inline]
    pub fn constraint_count(&self) -> usize {
        self.constraints.len()
    }

    pub(super) fn constraints(&self) -> &[u32] {
        &self.constraints
    }

    pub(super) fn has_sleepers(&self) -> bool {
        (self.awake_count as usize) < self.bodies.len()
    }

    pub(super) fn is_awake(&self) -> bool {
        self.awake_count > 0
    }
}

#[derive(Clone, Copy)]
struct Member {
    island: u32,
    place: u32,
}

#[derive(Default)]
pub(super) struct Islands {
    ids: IdPool,
    /// A free one is empty, and keeps its memory.
    records: Vec<Island>,
    members: PerBody<Member>,
    awake: Vec<IslandId>,
    /// Those that may have fallen apart. Some may have been split or freed since.
    unsure: Vec<IslandId>,
    sets: UnionFind,
    /// Scratch, by part of a split island: its size, and then its id.
    parts: Vec<u32>,
}

impl Islands {
    pub fn admit(&mut self, id: BodyId) {
        self.members.put(id, Member { island: NONE, place: 0 });
    }

    /// `None` unless the body is rigid.
    #[inline]
    pub fn of(&self, id: BodyId) -> Option<IslandId> {
        Some(self.members[id].island).filter(|&island| island != NONE).map(IslandId)
    }

    /// In its island's list.
    #[inline]
    pub fn place_of(&self, id: BodyId) -> u32 {
        self.members[id].place
    }

    pub fn awake(&self) -> &[IslandId] {
        &self.awake
    }

    /// Gives a sleeping body an island of its own.
    pub fn add_body(&mut self, id: BodyId) {
        let island = self.create();
        self.push_body(island, id);
    }

    /// Gives sleeping bodies one island, which the next split takes apart.
    pub fn add_together(&mut self, ids: impl Iterator<Item = BodyId>) {
        let mut shared = None;
        for id in ids {
            let island = *shared.get_or_insert_with(|| self.create());
            self.push_body(island, id);
        }
        shared.into_iter().for_each(|island| self.doubt(island));
    }

    /// It must sleep, and have no constraints left.
    pub fn remove_body(&mut self, id: BodyId) {
        let Member { island, place } =
            std::mem::replace(&mut self.members[id], Member { island: NONE, place: 0 });
        let Some(record) = self.records.get_mut(island as usize) else { return };
        record.bodies.swap_remove(place as usize);
        match record.bodies.get(place as usize) {
            Some(&moved) => self.members[moved].place = place,
            None if record.bodies.is_empty() => self.free(island),
            None => {}
        }
    }

    /// After a body has woken or fallen asleep.
    pub fn count_awake(&mut self, id: BodyId, change: i32) {
        if let Some(IslandId(island)) = self.of(id) {
            self.add_awake(island, change);
        }
    }

    /// Adds a new constraint, and merges the islands that it joins.
    #[inline]
    pub fn link(&mut self, id: u32, constraints: &mut Constraints) {
        let (bodies, partner) = (constraints[id].bodies, constraints[id].partner);
        let mut island = self.members[bodies[0]].island;
        if partner == Partner::Rigid && self.members[bodies[1]].island != island {
            let size = |island: u32| self.records[island as usize].constraints.len();
            let mut smaller = self.members[bodies[1]].island;
            if size(smaller) > size(island) {
                std::mem::swap(&mut smaller, &mut island);
            }
            self.merge(smaller, island, constraints);
        }
        self.push_constraint(island, id, constraints);
    }

    /// Before a constraint is removed. `is_last` says that its two bodies may have no other.
    pub fn unlink(&mut self, id: u32, is_last: bool, constraints: &mut Constraints) {
        let constraint = constraints[id];
        let island = self.members[constraint.bodies[0]].island;
        let list = &mut self.records[island as usize].constraints;
        list.swap_remove(constraint.place as usize);
        if let Some(&moved) = list.get(constraint.place as usize) {
            constraints[moved].place = constraint.place;
        }
        if is_last && constraint.partner == Partner::Rigid {
            self.doubt(island);
        }
    }

    pub fn split_all(&mut self, constraints: &mut Constraints, awake: &AwakeSet) {
        while let Some(island) = self.unsure.pop() {
            self.split(island, constraints, awake);
        }
    }

    /// The largest part keeps the id.
    pub fn split(&mut self, IslandId(island): IslandId, constraints: &mut Constraints, awake: &AwakeSet) {
        let record = &mut self.records[island as usize];
        if !std::mem::take(&mut record.may_split) {
            return;
        }
        self.sets.reset(record.bodies.len());
        for constraint in record.constraints.iter().map(|&id| &constraints[id]) {
            let [a, b] = constraint.bodies;
            let b = std::hint::select_unpredictable(constraint.partner == Partner::Rigid, b, a);
            self.sets.join(self.members[a].place, self.members[b].place);
        }
        self.parts.clear();
        for &label in self.sets.label() {
            self.parts.resize(self.parts.len().max(label as usize + 1), 0);
            self.parts[label as usize] += 1;
        }
        if self.parts.len() < 2 {
            return;
        }

        let largest = (0..self.parts.len()).max_by_key(|&part| self.parts[part]);
        for part in 0..self.parts.len() {
            self.parts[part] = if Some(part) == largest { island } else { self.create() };
        }
        // Going down, whatever fills a gap has been seen, and stays.
        for place in (0..self.records[island as usize].bodies.len()).rev() {
            let home = self.parts[self.sets.labels()[place] as usize];
            if home != island {
                let id = self.records[island as usize].bodies[place];
                let is_awake = i32::from(awake.contains(id));
                self.add_awake(island, -is_awake);
                self.remove_body(id);
                self.push_body(home, id);
                self.add_awake(home, is_awake);
            }
        }
        for place in (0..self.records[island as usize].constraints.len()).rev() {
            let list = &mut self.records[island as usize].constraints;
            let (id, home) = (list[place], self.members[constraints[list[place]].bodies[0]].island);
            if home != island {
                list.swap_remove(place);
                list.get(place).into_iter().for_each(|&moved| constraints[moved].place = place as u32);
                self.push_constraint(home, id, constraints);
            }
        }
    }

    /// Puts the lists of the awake islands, and those islands, in the order of the awake set.
    pub fn sort(&mut self, constraints: &mut Constraints, awake: &AwakeSet) {
        for &IslandId(island) in &self.awake {
            let Island { bodies, constraints: list, .. } = &mut self.records[island as usize];
            bodies.sort_unstable_by_key(|&id| awake.place(id));
            (0..).zip(&*bodies).for_each(|(place, &id)| self.members[id].place = place);
            list.iter().for_each(|&id| constraints[id].place = awake.place(constraints[id].bodies[0]));
            list.sort_unstable_by_key(|&id| constraints[id].place);
            (0..).zip(&*list).for_each(|(place, &id)| constraints[id].place = place);
        }
        self.awake.sort_unstable_by_key(|island| awake.place(self.records[island.0 as usize].bodies[0]));
        (0..).zip(&self.awake).for_each(|(place, island)| self.records[island.0 as usize].place = place);
    }

    /// Leaves no body with an island.
    pub fn clear(&mut self) {
        for record in &mut self.records {
            record.bodies.drain(..).for_each(|id| self.members[id].island = NONE);
            record.constraints.clear();
            (record.awake_count, record.may_split) = (0, false);
        }
        self.ids = IdPool::default();
        self.awake.clear();
        self.unsure.clear();
    }

    fn create(&mut self) -> u32 {
        let island = self.ids.allocate();
        if island as usize == self.records.len() {
            self.records.push(Island::default());
        }
        island
    }

    fn free(&mut self, island: u32) {
        self.records[island as usize].may_split = false;
        self.ids.free(island);
    }

    fn doubt(&mut self, island: u32) {
        if !std::mem::replace(&mut self.records[island as usize].may_split, true) {
            self.unsure.push(IslandId(island));
        }
    }

    fn merge(&mut self, from: u32, into: u32, constraints: &mut Constraints) {
        let Island { awake_count, may_split, .. } = self.records[from as usize];
        self.add_awake(from, -(awake_count as i32));
        self.add_awake(into, awake_count as i32);
        while let Some(id) = self.records[from as usize].bodies.pop() {
            self.push_body(into, id);
        }
        while let Some(id) = self.records[from as usize].constraints.pop() {
            self.push_constraint(into, id, constraints);
        }
        if may_split {
            self.doubt(into);
        }
        self.free(from);
    }

    #[inline]
    fn push_body(&mut self, island: u32, id: BodyId) {
        let bodies = &mut self.records[island as usize].bodies;
        self.members[id] = Member { island, place: bodies.len() as u32 };
        bodies.push(id);
    }

    #[inline]
    fn push_constraint(&mut self, island: u32, id: u32, constraints: &mut Constraints) {
        let list = &mut self.records[island as usize].constraints;
        constraints[id].place = list.len() as u32;
        list.push(id);
    }

    fn add_awake(&mut self, island: u32, change: i32) {
        let record = &mut self.records[island as usize];
        let was_awake = record.is_awake();
        record.awake_count = record.awake_count.wrapping_add_signed(change);
        match (was_awake, record.is_awake()) {
            (false, true) => {
                record.place = self.awake.len() as u32;
                self.awake.push(IslandId(island));
            }
            (true, false) => {
                let place = record.place;
                self.awake.swap_remove(place as usize);
                if let Some(moved) = self.awake.get(place as usize) {
                    self.records[moved.0 as usize].place = place;
                }
            }
            _ => {}
        }
    }

    /// # Panics
    /// If an island is not a connected set, or disagrees with its bodies or its constraints.
    pub fn validate(&self, constraints: &Constraints, awake: &AwakeSet) {
        let (mut sets, mut listed) = (UnionFind::default(), 0);
        for (island, record) in (0..).zip(&self.records).filter(|(_, record)| !record.bodies.is_empty()) {
            for (place, &id) in (0..).zip(&record.bodies) {
                assert_eq!((self.members[id].island, self.members[id].place), (island, place), "{id:?}");
            }
            let awake_count = record.bodies.iter().filter(|&&id| awake.contains(id)).count();
            assert_eq!(awake_count, record.awake_count as usize, "an island counts its awake bodies");
            assert!(
                awake_count == 0 || self.awake[record.place as usize].0 == island,
                "it is listed as awake"
            );
            sets.reset(record.bodies.len());
            for (place, constraint) in (0..).zip(record.constraints.iter().map(|&id| &constraints[id])) {
                let ends = [0, usize::from(constraint.partner == Partner::Rigid)];
                let [a, b] = ends.map(|end| self.members[constraint.bodies[end]]);
                assert_eq!((constraint.place, a.island, b.island), (place, island, island), "{constraint:?}");
                sets.join(a.place, b.place);
            }
            assert!(record.may_split || sets.label().iter().all(|&label| label == 0), "it is connected");
            listed += record.constraints.len();
        }
        assert_eq!(listed, constraints.count(), "each constraint is in one island");
    }
}

impl Index<IslandId> for Islands {
    type Output = Island;

    #[inline]
    fn index(&self, id: IslandId) -> &Island {
        &self.records[id.0 as usize]
    }
}
