//! Arranges a step's constraints for solving: slots for the bodies, colours, and batches of eight.
//!
//! No two constraints of a colour share a rigid body, so lanes and threads cannot interfere and the
//! order within a colour cannot show in the result. The plan depends on the scene alone.

use std::ops::Range;

use impetus_base::LANES;

use super::Constraint;
use super::colouring::{Colouring, Palette};
use super::sorter::Sorter;
use crate::BodyId;
use crate::activity::Activity;
use crate::islands::UnionFind;
use crate::tuning::MAX_TIER;

/// Islands that run the same number of substeps.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub tier: u8,
    pub slots: Range<u32>,
    pub colours: Range<usize>,
}

/// The batches of one colour.
#[derive(Clone, Debug, Default)]
pub(crate) struct Colour {
    pub contacts: Range<usize>,
    pub joints: Range<usize>,
}

#[derive(Default)]
pub(crate) struct Plan {
    /// The contacts.
    pub constraints: Vec<Constraint>,
    pub joints: Vec<Constraint>,
    /// The body in each slot. The ground comes first, then the rigid bodies by tier, then the *guests*:
    /// moving platforms and conveyors, which constraints read but never change.
    pub bodies: Vec<BodyId>,
    pub rigid_slots: Range<u32>,
    pub groups: Vec<Group>,
    pub colours: Vec<Colour>,
    /// The contacts and the joints in the order of solving: a batch is eight of them.
    pub lanes: Vec<Constraint>,
    pub joint_lanes: Vec<Constraint>,
    /// By body id; valid only where `bodies` agrees.
    slots: Vec<u32>,
    colouring: Colouring,
    sorter: Sorter,
    islands: UnionFind,
}

impl Plan {
    pub fn arrange(&mut self, activity: &mut Activity) {
        self.slots.resize(activity.roles.0.len(), 0);
        if self.assign_slots(activity) {
            // Rare: an island has just met one of another tier.
            self.unify_tiers(activity);
            self.assign_slots(activity);
        }
        let palette = self.colour();
        self.sort(palette);
    }

    /// The ground's, for a body that takes no part.
    pub fn slot_of(&self, id: BodyId) -> usize {
        let slot = self.slots[id.index()] as usize;
        if self.bodies.get(slot) == Some(&id) { slot } else { 0 }
    }

    /// Returns whether any constraint joins two tiers.
    fn assign_slots(&mut self, activity: &Activity) -> bool {
        self.bodies.clear();
        self.bodies.push(BodyId(Constraint::GROUND));
        self.groups.clear();
        let mut waiting = 1_u32;
        for tier in 0..=MAX_TIER {
            let first = self.bodies.len() as u32;
            if waiting & 1 << tier == 0 {
                continue;
            }
            for &id in &activity.active {
                let role = activity.roles[id];
                waiting |= 1 << role.tier;
                if role.mode.is_rigid() && role.tier == tier {
                    self.slots[id.index()] = self.bodies.len() as u32;
                    self.bodies.push(id);
                }
            }
            if first < self.bodies.len() as u32 {
                self.groups.push(Group { tier, slots: first..self.bodies.len() as u32, colours: 0..0 });
            }
        }
        self.rigid_slots = 1..self.bodies.len() as u32;
        let tier = |id| activity.roles[BodyId(id)].tier;
        self.groups.len() > 1
            && Self::between_rigid([&self.joints, &self.constraints], activity)
                .any(|[a, b]| tier(a) != tier(b))
    }

    fn between_rigid(lists: [&[Constraint]; 2], activity: &Activity) -> impl Iterator<Item = [u32; 2]> {
        let is_rigid = |id| id != Constraint::GROUND && activity.roles[BodyId(id)].mode.is_rigid();
        lists
            .into_iter()
            .flatten()
            .map(|constraint| constraint.bodies)
            .filter(move |&[_, second]| is_rigid(second))
    }

    /// Raises each island to the highest tier in it.
    fn unify_tiers(&mut self, activity: &mut Activity) {
        self.islands.reset(self.bodies.len());
        for [a, b] in Self::between_rigid([&self.joints, &self.constraints], activity) {
            self.islands.join(self.slots[a as usize], self.slots[b as usize]);
        }
        for slot in self.rigid_slots.clone() {
            let tier = activity.roles[self.bodies[slot as usize]].tier;
            let root = &mut activity.roles[self.bodies[self.islands.root(slot) as usize]];
            root.tier = root.tier.max(tier);
        }
        for slot in self.rigid_slots.clone() {
            let tier = activity.roles[self.bodies[self.islands.root(slot) as usize]].tier;
            activity.roles[self.bodies[slot as usize]].tier = tier;
        }
    }

    /// Also turns ids into slots, and gives guests theirs as it meets them.
    fn colour(&mut self) -> Palette {
        let (slots, bodies) = (&mut self.slots[..], &mut self.bodies);
        self.colouring.colour(
            [&mut self.joints, &mut self.constraints],
            self.rigid_slots.end,
            |[first, second]| {
                let mut slot = slots.get(second as usize).map_or(0, |&slot| slot);
                if bodies.get(slot as usize) != Some(&BodyId(second)) {
                    slot = bodies.len() as u32;
                    slots[second as usize] = slot;
                    bodies.push(BodyId(second));
                }
                [slots[first as usize], slot]
            },
        )
    }

    /// Fills the lanes, and lists the colours that each group uses.
    fn sort(&mut self, palette: Palette) {
        self.colours.clear();
        self.colours.resize(self.groups.len() * palette.len, Colour::default());
        let (groups, colours) = (&mut self.groups, &mut self.colours);
        self.sorter.sort(&self.constraints, groups, palette, &mut self.lanes, |index, batches| {
            colours[index].contacts = batches;
        });
        self.sorter.sort(&self.joints, groups, palette, &mut self.joint_lanes, |index, batches| {
            colours[index].joints = batches;
        });

        let mut end = 0;
        for (index, group) in groups.iter_mut().enumerate() {
            let start = end;
            for colour in index * palette.len..(index + 1) * palette.len {
                if !(colours[colour].contacts.is_empty() && colours[colour].joints.is_empty()) {
                    colours.swap(end, colour);
                    end += 1;
                }
            }
            group.colours = start..end;
        }
        colours.truncate(end);
    }

    /// # Panics
    /// If a colour names a rigid body twice or one outside its group, on which the solver's safety rests.
    pub fn validate(&self) {
        for group in &self.groups {
            for Colour { contacts, joints } in &self.colours[group.colours.clone()] {
                let contacts = &self.lanes[contacts.start * LANES..contacts.end * LANES];
                let joints = &self.joint_lanes[joints.start * LANES..joints.end * LANES];
                let mut slots: Vec<u32> =
                    contacts.iter().chain(joints).flat_map(|constraint| constraint.bodies).collect();
                slots.retain(|slot| self.rigid_slots.contains(slot));
                slots.sort_unstable();
                assert!(slots.windows(2).all(|two| two[0] != two[1]), "a colour names a body twice");
                assert!(slots.iter().all(|slot| group.slots.contains(slot)), "a constraint joins two groups");
            }
        }
    }
}
