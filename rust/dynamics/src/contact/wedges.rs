//! Picks the least preload for a body that friction could wedge between things that cannot move.
//!
//! Two contacts whose friction cones face each other can balance any preload, so rigid bodies leave it open. A warm
//! start would keep whatever it once was, and a grippy ball would stay glued in a corner. Real contacts unload. So
//! these start from less than their last load, and the solver adds back only what is needed.

use impetus_geometry::Linear;

use super::{ContactManifold, ContactPair};
use crate::core::Mechanics;
use crate::core::tuning::{SAME_NORMAL, WEDGE_RELIEF};

/// The normal and the friction of a loaded manifold.
pub(super) type Cone<D> = (<D as impetus_geometry::Dimension>::Vector, f32);

/// Whether one line can lie within both. The angle between the normals is then over π − atan μ₁ − atan μ₂.
fn face_each_other<D: Mechanics>((normal, friction): Cone<D>, (other, other_friction): Cone<D>) -> bool {
    let (cosine, product) = (normal.dot(other), friction * other_friction);
    let lengths = ((1.0 + friction * friction) * (1.0 + other_friction * other_friction)).sqrt();
    cosine < SAME_NORMAL && cosine * lengths < product - 1.0
}

impl<D: Mechanics> ContactPair<D> {
    pub(super) fn cones(&self) -> impl Iterator<Item = Cone<D>> {
        let is_loaded = |contact: &&ContactManifold<D>| contact.loads.as_ref().iter().any(|&load| load > 0.0);
        self.enabled().filter(is_loaded).map(|contact| (contact.normal, self.friction))
    }

    /// `cones` are all those of the first body with things that cannot move.
    pub(super) fn relieve_wedges(&mut self, cones: &[Cone<D>]) {
        for contact in &mut self.contacts {
            if cones.iter().any(|&cone| face_each_other::<D>((contact.normal, self.friction), cone)) {
                for point in contact.points() {
                    contact.loads[point] *= WEDGE_RELIEF;
                    contact.friction_loads[point] *= WEDGE_RELIEF;
                }
            }
        }
    }
}
