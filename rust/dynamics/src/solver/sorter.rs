//! Puts constraints in the order of solving.

use std::ops::Range;

use impetus_base::LANES;

use super::colouring::Palette;
use super::constraint::{Constraint, KEPT_COLOURS, KINDS};

/// A colour is cut into regions of about this many, so that a thread's share stays among its own bodies.
const CONSTRAINTS_PER_REGION: usize = 512;
const MAX_REGIONS: usize = 8;

/// A counting sort by colour, region and kind.
#[derive(Default)]
pub(super) struct Sorter {
    buckets: Vec<u32>,
    /// By constraint: its bucket, and its place in that.
    places: Vec<[u32; 2]>,
}

impl Sorter {
    /// Tells `found` the batches of each colour, by its rank in the palette.
    pub fn sort(
        &mut self,
        constraints: &[Constraint],
        slots: &Range<u32>,
        Palette { kept, len: colour_count }: Palette,
        lanes: &mut Vec<Constraint>,
        mut found: impl FnMut(usize, Range<usize>),
    ) {
        if constraints.is_empty() {
            return lanes.clear();
        }
        let regions = (constraints.len() / CONSTRAINTS_PER_REGION).next_power_of_two().min(MAX_REGIONS);
        let per_colour = regions * KINDS;
        let regions_per_slot = ((regions as u64) << 32) / slots.len() as u64;
        let ranks: [u32; KEPT_COLOURS as usize] =
            std::array::from_fn(|colour| (kept & ((1 << colour) - 1)).count_ones());

        let bucket = |constraint: &Constraint| {
            let beyond = || kept.count_ones() + constraint.colour - KEPT_COLOURS;
            let rank = ranks.get(constraint.colour as usize).copied().unwrap_or_else(beyond);
            let region = (u64::from(constraint.bodies[0] - slots.start) * regions_per_slot) >> 32;
            rank as usize * per_colour + region as usize * KINDS + usize::from(constraint.kind)
        };

        self.buckets.clear();
        self.buckets.resize(colour_count * per_colour, 0);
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
