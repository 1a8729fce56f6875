//! Lets bodies through one-way shapes from every side but one.

use impetus_geometry::Linear;

use super::ContactManifold;
use crate::core::tuning::MIN_ONE_WAY_FACING;
use crate::{Body, Mechanics};

/// What a one-way shape asks of a contact between two shapes.
#[derive(Clone, Copy)]
pub(crate) struct OneWayRule<D: Mechanics> {
    /// The first body is stopped when it moves this way against the second.
    pub direction: D::Vector,
    pub margin: f32,
}

impl<D: Mechanics> OneWayRule<D> {
    /// For whatever meets this shape as the first body.
    #[inline]
    pub fn of(body: &Body<D>, shape: u32) -> Option<Self> {
        let slot = &body.collider.slots()[shape as usize];
        Some(Self { direction: slot.one_way_direction(body.transform())?, margin: slot.one_way?.margin })
    }

    /// None, one or two.
    #[inline]
    pub fn between(bodies: [&Body<D>; 2], shapes: [u32; 2]) -> impl Iterator<Item = Self> {
        [(0, -1.0), (1, 1.0)].into_iter().filter_map(move |(side, sign)| {
            Self::of(bodies[side], shapes[side]).map(|rule| Self { direction: rule.direction * sign, ..rule })
        })
    }

    /// `normal` points from the first body to the second.
    #[inline]
    pub fn faces(self, normal: D::Vector) -> bool {
        normal.dot(self.direction) > MIN_ONE_WAY_FACING
    }

    /// A contact holds if it is on the solid side and no deeper than `allowed`.
    #[inline]
    pub fn holds(self, normal: D::Vector, depth: f32, allowed: f32) -> bool {
        self.faces(normal) && depth <= allowed
    }
}

impl<D: Mechanics> ContactManifold<D> {
    /// A body that came in from an open side keeps passing until it is all but clear of the solid one.
    pub(super) fn passes(&self, before: &[Self], bodies: [&Body<D>; 2]) -> bool {
        let mut earlier = before.iter().filter(|old| old.shapes == self.shapes);
        let was_passing = earlier.clone().any(|old| old.passing && old.children == self.children);
        let was_solid = earlier.any(|old| !old.passing && old.normal.dot(self.normal) > 0.5);
        let velocity = bodies[0].velocity().linear - bodies[1].velocity().linear;
        OneWayRule::between(bodies, self.shapes).any(|gate| {
            let is_emerging = velocity.dot(gate.direction) < 0.0 && !was_solid;
            let allowed = match (is_emerging, was_passing) {
                (true, _) => 0.0,
                (false, true) => gate.margin.max(self.slop),
                (false, false) => f32::INFINITY,
            };
            !gate.holds(self.normal, -self.least_separation(), allowed)
        })
    }
}
