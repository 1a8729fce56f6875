//! How much room a body takes.

use impetus_geometry::{Linear, Shape, ShapeKind, Vector};

use super::{Body, Mode, ShapeSlot};
use crate::Mechanics;
use crate::core::tuning::{
    CONTACT_MARGIN, FAT_LOOKAHEAD, FAT_MARGINS, MARGIN_PER_RADIUS, MIN_MARGIN_SHARE, SKIN,
};

/// A body's size, as the step needs it. Derived from its shapes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extent {
    /// How near another body must be to get a contact.
    pub margin: f32,
    /// From the centre of mass to the furthest point.
    pub outer_radius: f32,
    /// Of its thinnest solid shape; infinite if it has none.
    pub inner_radius: f32,
    /// Whether it is one ball about its centre of mass, so that turning changes no contact.
    pub is_ball: bool,
    /// Whether it is one convex shape without a rim, whose manifolds have all the corners that it may tip onto.
    pub is_plain: bool,
    /// Whether it is rigid, and has a round shape.
    pub can_roll: bool,
}

impl<D: Mechanics> Body<D> {
    /// Catches up with any edit of the shapes or the centre of mass. Returns whether there was one.
    pub(crate) fn summarize_shapes(&mut self, length_unit: f32) -> bool {
        if !self.collider.stale {
            return false;
        }
        self.adopt_skin(length_unit);
        self.collider.summarize();
        let inner_radius = self.collider.inner_radius();
        let centred =
            |slot: &ShapeSlot<D>| (slot.pose().position - self.mass.centre).length() < 1e-4 * inner_radius;
        self.extent = Extent {
            margin: self.margin_for(inner_radius, length_unit),
            outer_radius: self.collider.outer_radius(self.mass.centre),
            inner_radius,
            is_ball: self
                .collider
                .slots()
                .single()
                .is_some_and(|only| only.shape().is_ball() && centred(only)),
            is_plain: self
                .collider
                .slots()
                .single()
                .is_some_and(|only| only.shape().kind() != ShapeKind::Concave && !only.shape().has_rim()),
            can_roll: self.mode().is_rigid() && self.collider.enabled().any(|slot| slot.shape().is_round()),
        };
        true
    }

    /// As it enters a world, whose unit may differ from that of the last.
    pub(crate) fn adopt_unit(&mut self, length_unit: f32) {
        self.extent.margin = self.margin_for(self.extent.inner_radius, length_unit);
        self.adopt_skin(length_unit);
    }

    fn adopt_skin(&mut self, length_unit: f32) {
        let skin = if self.params.mode.is_rigid() { SKIN * length_unit } else { 0.0 };
        if skin != self.collider.skin {
            self.collider.set_skin(skin);
        }
    }

    fn margin_for(&self, inner_radius: f32, length_unit: f32) -> f32 {
        let usual = CONTACT_MARGIN * length_unit;
        let by_size = if self.params.mode.is_rigid() { MARGIN_PER_RADIUS * inner_radius } else { usual };
        by_size.clamp(MIN_MARGIN_SHARE * usual, usual)
    }

    /// A kinematic body that goes further in a step than it is long was put there, and passed nothing on its way.
    #[inline]
    pub(crate) fn leaps(&self, motion: D::Vector) -> bool {
        motion.length() >= 2.0 * self.extent.outer_radius
    }

    /// Whether its bounds come within the margin of another's, as it moves against that by `travel`.
    #[inline]
    pub(crate) fn may_reach(&self, other: &Self, travel: D::Vector) -> bool {
        let margin = self.extent.margin.min(other.extent.margin);
        self.state.bounds.grown(margin).swept(travel).overlaps(&other.state.bounds)
    }

    /// Takes the bounds at the present pose. Returns whether they needed new fat bounds.
    #[inline]
    pub(crate) fn update_bounds(&mut self, travel: D::Vector) -> bool {
        self.state.bounds = self.collider.bounds(&self.pose());
        self.make_room(travel)
    }

    /// Makes the fat bounds hold `travel`, the expected motion of one step. Returns whether it had to change them.
    #[inline]
    pub(crate) fn make_room(&mut self, travel: D::Vector) -> bool {
        let bounds = self.state.bounds;
        // Both bodies of a pair bring half of the margin.
        if !bounds.is_empty()
            && self.state.fat_bounds.contains(&bounds.grown(0.5 * self.extent.margin).swept(travel))
        {
            return false;
        }
        let margins = if self.mode() == Mode::Static { 1.0 } else { FAT_MARGINS };
        // Room for later steps saves edits of the tree, but a fast body would pair with half the world.
        let ahead = travel
            + (travel * FAT_LOOKAHEAD).clamp_length_max(bounds.half_extents().min_element().max(0.0) * 2.0);
        self.state.fat_bounds = bounds.grown(margins * self.extent.margin).swept(ahead);
        true
    }
}
