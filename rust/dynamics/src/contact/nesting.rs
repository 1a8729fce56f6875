//! Keeps contacts between the parts of one jointed thing from fighting its joints.
//!
//! A ragdoll's thighs overlap at the hips, and its joints forbid them to part. Pushing them out would fight the
//! joints for ever, and the ragdoll would crawl. So that overlap counts as touching: it is not undone, and it cannot
//! grow.
//!
//! Two capsules that meet tip to tip at a knee overlap as soon as it bends. That contact pushes almost through the
//! pivot, where no force is enough to part them. So such points are left out.

use impetus_geometry::Linear;

use super::{ContactManifold, ContactPair};
use crate::{Body, Mechanics};

/// The least lever that a contact needs about a pivot, in inner radii of the thinner body. A box's corners have more.
const MIN_LEVER: f32 = 0.9;

impl<D: Mechanics> ContactPair<D> {
    /// After the pair's first collision, if joints tie its bodies closely.
    pub(super) fn nest(&mut self) {
        self.nested_depth =
            self.contacts.iter().map(|contact| -contact.least_separation()).fold(0.0, f32::max);
        self.contacts.iter_mut().for_each(|contact| contact.allow_overlap(self.nested_depth));
    }
}

impl<D: Mechanics> ContactManifold<D> {
    /// Leaves out the points that have no lever about `pivot`. Returns whether any are left.
    pub(super) fn spare_knuckle(&mut self, pivot: D::Vector, [a, b]: [&Body<D>; 2]) -> bool {
        let (least, mut kept) = (MIN_LEVER * a.extent.inner_radius.min(b.extent.inner_radius), 0);
        for point in self.points() {
            let (anchor, separation) =
                (std::mem::take(&mut self.anchors[point]), std::mem::take(&mut self.separations[point]));
            let first = std::mem::take(&mut self.first_separations[point]);
            if D::cross(anchor - pivot, self.normal).length() >= least {
                (self.anchors[kept], self.separations[kept], self.first_separations[kept]) =
                    (anchor, separation, first);
                kept += 1;
            }
        }
        self.point_count = kept as u8;
        kept > 0
    }

    pub(super) fn allow_overlap(&mut self, depth: f32) {
        for point in self.points() {
            self.separations[point] += depth;
            self.first_separations[point] += depth;
        }
    }
}
