//! Merges the patches of neighbouring segments, so that a box on a finely cut floor has one manifold.

use arrayvec::ArrayVec;

use super::D2;
use super::manifold::{HYSTERESIS, Patch};
use crate::{ContactPoint, Reach};

/// Patches beyond this many different ones go out unmerged.
const CAPACITY: usize = 16;

pub(super) struct Clusters {
    /// Each with the segment of its deepest point.
    patches: ArrayVec<(Patch, u32), CAPACITY>,
    /// Normals within this sine are merged.
    max_sine: f32,
    reach: Reach,
}

impl Clusters {
    #[inline]
    pub fn new(max_sine: f32, reach: Reach) -> Self {
        Self { patches: ArrayVec::new(), max_sine, reach }
    }

    /// Hands the patch back if there is no room for it.
    #[inline]
    pub fn add(&mut self, patch: Patch, child: u32) -> Option<Patch> {
        for held in &mut self.patches {
            let normal = held.0.normal;
            if normal.perp_dot(patch.normal).abs() <= self.max_sine && normal.dot(patch.normal) > 0.0 {
                let is_deeper = patch.deepest.separation < held.0.deepest.separation;
                let (deeper, other) = if is_deeper { ((patch, child), held.0) } else { (*held, patch) };
                if let Some(merged) = merge(&deeper.0, &other, self.reach) {
                    *held = (merged, deeper.1);
                    return None;
                }
            }
        }
        self.patches.try_push((patch, child)).err().map(|_| patch)
    }

    #[inline]
    pub fn patches(&self) -> &[(Patch, u32)] {
        &self.patches
    }
}

/// The two outermost points. `None` if a point between them is clearly deeper than they tell.
fn merge(deeper: &Patch, other: &Patch, reach: Reach) -> Option<Patch> {
    let points = || deeper.points().chain(other.points());
    let across = |point: &ContactPoint<D2>| deeper.normal.perp_dot(point.position);
    let (mut first, mut last) = (deeper.deepest, deeper.deepest);
    for point in points() {
        if across(&point) < across(&first) {
            first = point;
        } else if across(&point) > across(&last) {
            last = point;
        }
    }
    let (span, rise) = (across(&last) - across(&first), last.separation - first.separation);
    let is_covered = points().all(|point| {
        let spare = point.separation - first.separation + HYSTERESIS * reach.slop;
        spare * span >= rise * (across(&point) - across(&first))
    });
    Patch::new(deeper.normal, [first, last], reach).filter(|_| is_covered)
}
