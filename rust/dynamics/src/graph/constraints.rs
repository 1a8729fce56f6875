//! The graph's edges, and their colours.
//!
//! No two constraints of a rigid body have the same colour, so lanes and threads can solve a colour in any
//! order. A constraint keeps its colour for as long as it lasts.

use std::ops::{Index, IndexMut};

use impetus_base::IdPool;

use crate::core::{BodyId, PerBody};

/// The colour of all constraints that found no other. They are solved one after another.
pub(crate) const OVERFLOW_COLOUR: u8 = u32::BITS as u8;
const UPPER_COLOURS: u32 = u32::MAX << 16;
pub(super) const NONE: u32 = u32::MAX;

/// What a constraint's second body is to the solver. The first is always rigid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Partner {
    Rigid,
    /// A platform or a conveyor, whose velocity is read but never changed.
    Kinematic,
    Fixed,
}

/// A manifold or a joint.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Constraint {
    pub bodies: [BodyId; 2],
    pub partner: Partner,
    pub is_joint: bool,
    pub colour: u8,
    /// Of a manifold. It only helps to fill batches with like ones.
    pub point_count: u8,
    /// The id of the pair or the joint.
    pub source: u32,
    /// Which of the pair's enabled manifolds, or which of the joint's ends comes first here.
    pub index: u32,
    /// In its island's list.
    pub(super) place: u32,
    /// The pair's constraint with the next lower index.
    pub(super) earlier: u32,
}

#[derive(Default)]
pub(super) struct Constraints {
    ids: IdPool,
    records: Vec<Constraint>,
    /// The colours that each rigid body's constraints have.
    taken: PerBody<u32>,
    /// The kinematic partners, in order, each with the number of its constraints.
    kinematic: Vec<(BodyId, u32)>,
}

impl Constraints {
    pub fn admit(&mut self, id: BodyId) {
        self.taken.put(id, 0);
    }

    pub fn count(&self) -> usize {
        self.ids.count()
    }

    pub fn kinematic_partners(&self) -> &[(BodyId, u32)] {
        &self.kinematic
    }

    /// It keeps the colour that it comes with, if that is free. A contact `is_lopsided` if one body is far the heavier.
    #[inline(always)]
    pub fn insert(&mut self, mut constraint: Constraint, is_lopsided: impl FnOnce() -> bool) -> u32 {
        let [a, b] = claimants(&constraint);
        let free = !(self.taken[a] | self.taken[b]);
        if constraint.colour != OVERFLOW_COLOUR && bit(constraint.colour) & free == 0 {
            // Constraints with the ground fill from the top: they are solved last, and have the last word.
            // A barge is ground to its load, so their contacts come after those within the load.
            let colour = match (a == b, a != b && is_lopsided()) {
                (true, _) => free.checked_ilog2().unwrap_or(u32::BITS),
                (false, true) => (free & UPPER_COLOURS).trailing_zeros(),
                (false, false) => free.trailing_zeros(),
            };
            constraint.colour = colour as u8;
        }
        self.taken[a] |= bit(constraint.colour);
        self.taken[b] |= bit(constraint.colour);
        self.count_partner(&constraint, 1);
        let id = self.ids.allocate();
        match self.records.get_mut(id as usize) {
            Some(record) => *record = constraint,
            None => self.records.push(constraint),
        }
        id
    }

    pub fn remove(&mut self, id: u32) -> Constraint {
        let constraint = self[id];
        claimants(&constraint).into_iter().for_each(|body| self.taken[body] &= !bit(constraint.colour));
        self.count_partner(&constraint, -1);
        self.ids.free(id);
        constraint
    }

    /// Between kinematic and fixed.
    pub fn set_partner(&mut self, id: u32, partner: Partner) {
        let old = self[id];
        if old.partner != partner {
            self.count_partner(&old, -1);
            self[id].partner = partner;
            self.count_partner(&Constraint { partner, ..old }, 1);
        }
    }

    pub fn clear(&mut self, rigid: impl Iterator<Item = BodyId>) {
        rigid.for_each(|id| self.taken[id] = 0);
        self.ids = IdPool::default();
        self.records.clear();
        self.kinematic.clear();
    }

    #[inline]
    fn count_partner(&mut self, constraint: &Constraint, change: i32) {
        if constraint.partner != Partner::Kinematic {
            return;
        }
        let partner = constraint.bodies[1];
        let place = self.kinematic.binary_search_by_key(&partner, |&(id, _)| id).unwrap_or_else(|place| {
            self.kinematic.insert(place, (partner, 0));
            place
        });
        self.kinematic[place].1 = self.kinematic[place].1.wrapping_add_signed(change);
        if self.kinematic[place].1 == 0 {
            self.kinematic.remove(place);
        }
    }
}

/// Zero for the overflow colour, and for any beyond it.
#[inline]
fn bit(colour: u8) -> u32 {
    1_u32.checked_shl(colour.into()).unwrap_or(0)
}

/// Only rigid bodies claim colours. The first body stands in for a second that is not.
#[inline]
fn claimants(constraint: &Constraint) -> [BodyId; 2] {
    [constraint.bodies[0], constraint.bodies[usize::from(constraint.partner == Partner::Rigid)]]
}

impl Index<u32> for Constraints {
    type Output = Constraint;

    #[inline]
    fn index(&self, id: u32) -> &Constraint {
        &self.records[id as usize]
    }
}

impl IndexMut<u32> for Constraints {
    #[inline]
    fn index_mut(&mut self, id: u32) -> &mut Constraint {
        &mut self.records[id as usize]
    }
}
