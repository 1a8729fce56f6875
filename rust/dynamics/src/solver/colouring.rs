//! Gives each constraint a colour that no other constraint of its rigid bodies has.

use std::ops::Range;

use super::constraint::{Constraint, KEPT_COLOURS};

/// The colours in use: a bit for each kept one, and the number of all.
#[derive(Clone, Copy)]
pub(super) struct Palette {
    pub kept: u64,
    pub len: usize,
}

#[derive(Default)]
pub(super) struct Colouring {
    /// By rigid body: the colours taken, and the next one beyond those.
    taken: Vec<u64>,
    overflow: Vec<u32>,
    /// The constraints that need a new colour, by list and index.
    waiting: Vec<[u32; 2]>,
}

impl Colouring {
    /// Only the bodies in the `rigid` slots claim colours.
    pub fn colour(&mut self, lists: &mut [Vec<Constraint>; 2], rigid: &Range<u32>) -> Palette {
        self.taken.clear();
        self.taken.resize(rigid.len(), 0);
        self.waiting.clear();
        let taken = &mut self.taken[..];
        let mut kept = 0;
        for (list, constraints) in (0..).zip(&*lists) {
            for (index, constraint) in (0..).zip(constraints) {
                let [a, b] = claimants(constraint, rigid);
                // Two bodies that slept apart may wake with the same colour on different constraints.
                let bit = 1_u64.checked_shl(constraint.colour).unwrap_or(0) & !(taken[a] | taken[b]);
                taken[a] |= bit;
                taken[b] |= bit;
                kept |= bit;
                if bit == 0 {
                    self.waiting.push([list, index]);
                }
            }
        }

        self.overflow.clear();
        let mut overflow_count = 0;
        for &[list, index] in &self.waiting {
            let constraint = &mut lists[list as usize][index as usize];
            let [a, b] = claimants(constraint, rigid);
            let free = !(taken[a] | taken[b]);
            if free == 0 {
                self.overflow.resize(rigid.len(), 0);
                let level = self.overflow[a].max(self.overflow[b]);
                (self.overflow[a], self.overflow[b]) = (level + 1, level + 1);
                constraint.colour = KEPT_COLOURS + level;
                overflow_count = overflow_count.max(level + 1);
                continue;
            }
            // Contacts with the ground fill from the top: they are solved last, and have the last word.
            constraint.colour = if a == b { free.ilog2() } else { free.trailing_zeros() };
            taken[a] |= 1 << constraint.colour;
            taken[b] |= 1 << constraint.colour;
            kept |= 1 << constraint.colour;
        }
        Palette { kept, len: (kept.count_ones() + overflow_count) as usize }
    }
}

/// The first body stands in for a second that is not rigid, which spares the loops a branch.
#[inline(always)]
fn claimants(constraint: &Constraint, rigid: &Range<u32>) -> [usize; 2] {
    let [a, b] = constraint.bodies.map(|slot| slot.wrapping_sub(rigid.start) as usize);
    [a, std::hint::select_unpredictable(b < rigid.len(), b, a)]
}
