//! Puts constraints in the order of solving.

use std::ops::Range;

use impetus_base::LANES;

use super::colouring::Palette;
use super::constraint::{Constraint, KEPT_COLOURS, KINDS};
use super::plan::Group;

/// A colour is cut into regions of about this many, so that a thread's share stays among its own bodies.
const CONSTRAINTS_PER_REGION: usize = 512;
const MAX_REGIONS: usize = 8;

/// A counting sort by group, colour, region and kind.
#[derive(Default)]
pub(super) struct Sorter {
    /// By slot: the first bucket of its group and region.
    homes: Vec<u32>,
    buckets: Vec<u32>,
    /// By constraint: its bucket, and its place in that.
    places: Vec<[u32; 2]>,
}

impl Sorter {
    /// Tells `found` the batches of each colour of each group, counting through both.
    pub fn sort(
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
        let homes = &self.homes[..];
        let bucket = |constraint: &Constraint| {
            let beyond = || kept.count_ones() + constraint.colour - KEPT_COLOURS;
            let rank = ranks.get(constraint.colour as usize).copied().unwrap_or_else(beyond);
            homes[constraint.bodies[0] as usize] as usize
                + rank as usize * per_colour
                + usize::from(constraint.kind)
        };

        self.buckets.clear();
        self.buckets.resize(groups.len() * colour_count * per_colour, 0);
        self.places.clear();
        let buckets = &mut self.buckets[..];
        self.places.extend(constraints.iter().map(bucket).map(|bucket| {
            buckets[bucket] += 1;
            [bucket as u32, buckets[bucket] - 1]
        }));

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
        let (lanes, starts) = (&mut lanes[..], &self.buckets[..]);
        for (constraint, &[bucket, place]) in constraints.iter().zip(&self.places) {
            lanes[(starts[bucket as usize] + place) as usize] = *constraint;
        }
    }
}
