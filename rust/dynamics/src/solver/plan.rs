//! Arranges a step's constraints for solving: slots for the bodies, colours, and batches of eight.
//!
//! No two constraints of a colour share a rigid body, so lanes and threads cannot interfere and the
//! order within a colour cannot show in the result. The plan depends on the scene alone.

use std::ops::Range;

use impetus_base::LANES;

use crate::activity::Activity;
use crate::contacts::{Contact, PairId};
use crate::islands::UnionFind;
use crate::joints::Head;
use crate::tuning::MAX_TIER;
use crate::{BodyId, JointId, Mechanics};

/// Colours that constraints keep from step to step: one bit each in a body's mask. A body with more
/// constraints than that gets further colours, which are chosen anew in each step.
const KEPT_COLOURS: u32 = u64::BITS;
/// Within a colour, contacts are grouped by number of points, so that balls don't pay for four, and
/// joints by their parts.
const KINDS: usize = 3;
/// But first by region of about this many, so that a thread's share stays among its own bodies.
const CONSTRAINTS_PER_REGION: usize = 512;
const MAX_REGIONS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Constraint {
    /// Body ids at first, and slots once planned. The first is rigid.
    pub bodies: [u32; 2],
    /// The pair, and the contact within it. Or the joint, and which of its ends comes first here.
    pub source: u32,
    pub index: u32,
    pub colour: u32,
    pub kind: u8,
}

impl Constraint {
    /// In place of the id of a body that is not rigid and stands still.
    pub const GROUND: u32 = u32::MAX;
    const NO_COLOUR: u32 = u32::MAX;
    /// Fills the last batch of a colour.
    pub const EMPTY: Self = Self { bodies: [0; 2], source: u32::MAX, index: 0, colour: 0, kind: 0 };

    #[inline]
    pub fn contact<D: Mechanics>(pair: PairId, index: usize, contact: &Contact<D>, bodies: [u32; 2]) -> Self {
        Self {
            bodies,
            source: pair.0,
            index: index as u32,
            colour: Self::from_kept(contact.colour),
            kind: contact.point_count.clamp(1, 3) - 1,
        }
    }

    #[inline]
    pub fn joint(id: JointId, head: &Head, bodies: [u32; 2]) -> Self {
        let index = u32::from(head.bodies[1].0 == bodies[0]);
        Self { bodies, source: id.0, index, colour: Self::from_kept(head.colour), kind: head.parts.kind() }
    }

    #[inline]
    fn from_kept(colour: u8) -> u32 {
        if u32::from(colour) < KEPT_COLOURS { colour.into() } else { Self::NO_COLOUR }
    }

    /// The colour to keep for the next step.
    #[inline]
    pub fn kept_colour(&self) -> u8 {
        self.colour.min(u32::from(u8::MAX)) as u8
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.source == Self::EMPTY.source
    }
}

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
    /// By slot: the colours taken, and the next one beyond those.
    taken: Vec<u64>,
    overflow: Vec<u32>,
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
        let (kept, overflow) = self.colour();
        self.sort(kept, overflow);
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

    /// Turns ids into slots and gives each constraint a colour. Returns the kept colours in use, and the
    /// number of further ones.
    fn colour(&mut self) -> (u64, u32) {
        let rigid_end = self.rigid_slots.end;
        self.taken.clear();
        self.taken.resize(rigid_end as usize, 0);
        // Slot zero stands for every body that claims no colour, and is cleared before each use.
        let claimant = |slot: u32| if slot < rigid_end { slot as usize } else { 0 };
        let mut used = 0;

        self.joints.iter_mut().chain(&mut self.constraints).for_each(|constraint| {
            let [first, second] = constraint.bodies;
            let mut slot = self.slots.get(second as usize).map_or(0, |&slot| slot);
            if self.bodies.get(slot as usize) != Some(&BodyId(second)) {
                slot = self.bodies.len() as u32;
                self.slots[second as usize] = slot;
                self.bodies.push(BodyId(second));
            }
            constraint.bodies = [self.slots[first as usize], slot];

            let [a, b] = constraint.bodies.map(claimant);
            self.taken[0] = 0;
            // Two bodies that slept apart may wake with the same colour on different constraints.
            let bit = 1_u64.checked_shl(constraint.colour).unwrap_or(0) & !(self.taken[a] | self.taken[b]);
            self.taken[a] |= bit;
            self.taken[b] |= bit;
            used |= bit;
            if bit == 0 {
                constraint.colour = Constraint::NO_COLOUR;
            }
        });

        self.overflow.clear();
        let mut overflow_count = 0;
        let all = self.joints.iter_mut().chain(&mut self.constraints);
        for constraint in all.filter(|constraint| constraint.colour == Constraint::NO_COLOUR) {
            let [a, b] = constraint.bodies.map(claimant);
            self.taken[0] = 0;
            let free = !(self.taken[a] | self.taken[b]);
            if free == 0 {
                self.overflow.resize(rigid_end as usize, 0);
                self.overflow[0] = 0;
                let level = self.overflow[a].max(self.overflow[b]);
                (self.overflow[a], self.overflow[b]) = (level + 1, level + 1);
                constraint.colour = KEPT_COLOURS + level;
                overflow_count = overflow_count.max(level + 1);
                continue;
            }
            // Contacts with the ground fill from the top: they are solved last, and have the last word.
            constraint.colour = if b == 0 { free.ilog2() } else { free.trailing_zeros() };
            self.taken[a] |= 1 << constraint.colour;
            self.taken[b] |= 1 << constraint.colour;
            used |= 1 << constraint.colour;
        }
        (used, overflow_count)
    }

    /// Fills the lanes, and lists the colours that each group uses.
    fn sort(&mut self, kept: u64, overflow_count: u32) {
        let palette = Palette { kept, len: (kept.count_ones() + overflow_count) as usize };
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

/// The colours in use: a bit for each kept one, and the number of all.
#[derive(Clone, Copy)]
struct Palette {
    kept: u64,
    len: usize,
}

/// A counting sort by group, colour, region and kind.
#[derive(Default)]
struct Sorter {
    /// By slot: the first bucket of its group and region.
    homes: Vec<u32>,
    buckets: Vec<u32>,
}

impl Sorter {
    /// Tells `found` the batches of each colour of each group, counting through both.
    fn sort(
        &mut self,
        constraints: &[Constraint],
        groups: &[Group],
        Palette { kept, len: colour_count }: Palette,
        lanes: &mut Vec<Constraint>,
        mut found: impl FnMut(usize, Range<usize>),
    ) {
        if constraints.is_empty() {
            return lanes.clear();
        }
        let regions = (constraints.len() / CONSTRAINTS_PER_REGION).next_power_of_two().min(MAX_REGIONS);
        let per_colour = regions * KINDS;
        self.homes.clear();
        self.homes.push(0);
        for (index, group) in groups.iter().enumerate() {
            let (first, len) = (index * colour_count * per_colour, group.slots.len());
            for region in 0..regions {
                let end = group.slots.start as usize + len * (region + 1) / regions;
                self.homes.resize(end, (first + region * KINDS) as u32);
            }
        }
        let ranks: [u32; KEPT_COLOURS as usize] =
            std::array::from_fn(|colour| (kept & ((1 << colour) - 1)).count_ones());
        let bucket = |constraint: &Constraint| {
            let beyond = || kept.count_ones() + constraint.colour - KEPT_COLOURS;
            let rank = ranks.get(constraint.colour as usize).copied().unwrap_or_else(beyond);
            self.homes[constraint.bodies[0] as usize] as usize
                + rank as usize * per_colour
                + usize::from(constraint.kind)
        };

        self.buckets.clear();
        self.buckets.resize(groups.len() * colour_count * per_colour, 0);
        constraints.iter().for_each(|constraint| self.buckets[bucket(constraint)] += 1);

        let mut end = 0;
        for (index, buckets) in self.buckets.chunks_mut(per_colour).enumerate() {
            let start = end;
            buckets.iter_mut().for_each(|bucket| end += std::mem::replace(bucket, end as u32) as usize);
            let filled = end;
            end = end.next_multiple_of(LANES);
            if lanes.len() < end {
                lanes.resize(end, Constraint::EMPTY);
            }
            lanes[filled..end].fill(Constraint::EMPTY);
            found(index, start / LANES..end / LANES);
        }
        lanes.truncate(end);
        for constraint in constraints {
            let next = &mut self.buckets[bucket(constraint)];
            lanes[*next as usize] = *constraint;
            *next += 1;
        }
    }
}
