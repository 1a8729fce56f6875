//! Islands that are solved together, with their constraints in colours and batches of eight.
//!
//! No two constraints of a colour share a rigid body, so lanes and threads cannot interfere and the
//! order within a colour cannot show in the result.

use std::ops::Range;

use impetus_base::LANES;

use super::Constraint;
use super::colouring::Colouring;
use super::sorter::Sorter;

/// The batches of one colour.
#[derive(Clone, Debug, Default)]
pub(super) struct Colour {
    pub contacts: Range<usize>,
    pub joints: Range<usize>,
}

#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Group {
    /// It runs `2^tier` times the world's substeps.
    pub(super) tier: u8,
    /// In proportion to the work of one substep.
    pub(super) weight: u32,
    /// Of its rigid bodies, and of its guests.
    pub(super) slots: Range<u32>,
    pub(super) guests: Vec<u32>,
    /// The joints and the contacts, with slots for bodies.
    pub(super) constraints: [Vec<Constraint>; 2],
    /// The same in the order of solving: a batch is eight of them.
    pub(super) joint_lanes: Vec<Constraint>,
    pub(super) contact_lanes: Vec<Constraint>,
    pub(super) colours: Vec<Colour>,
    colouring: Colouring,
    sorter: Sorter,
}

impl Group {
    pub(super) fn reset(&mut self, tier: u8) {
        (self.tier, self.weight, self.slots) = (tier, 0, 0..0);
        self.guests.clear();
        self.constraints.iter_mut().for_each(Vec::clear);
    }

    pub fn joints(&self) -> &[Constraint] {
        &self.constraints[0]
    }

    pub fn contacts(&self) -> &[Constraint] {
        &self.constraints[1]
    }

    pub fn colour_count(&self) -> usize {
        self.colours.len()
    }

    /// In proportion to the work of a step.
    pub(super) fn cost(&self) -> u64 {
        u64::from(self.weight) << self.tier
    }

    pub(super) fn fill_batches(&mut self) {
        let Self { slots, constraints, colours, sorter, .. } = self;
        let palette = self.colouring.colour(constraints, slots);
        colours.clear();
        colours.resize(palette.len, Colour::default());
        let [joints, contacts] = constraints;
        sorter.sort(joints, slots, palette, &mut self.joint_lanes, |rank, own| colours[rank].joints = own);
        sorter.sort(contacts, slots, palette, &mut self.contact_lanes, |rank, own| {
            colours[rank].contacts = own
        });
    }

    /// # Panics
    /// If a colour names a rigid body twice, on which the solver's safety rests.
    pub(super) fn validate(&self) {
        for Colour { contacts, joints } in &self.colours {
            let contacts = &self.contact_lanes[contacts.start * LANES..contacts.end * LANES];
            let joints = &self.joint_lanes[joints.start * LANES..joints.end * LANES];
            let mut slots: Vec<u32> =
                contacts.iter().chain(joints).flat_map(|constraint| constraint.bodies).collect();
            slots.retain(|slot| self.slots.contains(slot));
            slots.sort_unstable();
            assert!(slots.is_sorted_by(|a, b| a < b), "a colour names a body twice");
        }
        for (lanes, constraints) in
            [&self.joint_lanes, &self.contact_lanes].into_iter().zip(&self.constraints)
        {
            let filled = lanes.iter().filter(|lane| !lane.is_empty()).count();
            assert_eq!(filled, constraints.len(), "each constraint has one lane");
        }
    }
}
