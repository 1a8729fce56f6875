//! Lets rigid bodies through one-way shapes from every side but one.

use impetus_geometry::Linear;

use super::ContactManifold;
use crate::{Body, Mechanics};

/// The cosine that a normal must have with the direction. Above zero, so that rounding cannot make a side solid.
const MIN_FACING: f32 = 0.01;

/// What a one-way shape asks of a contact between two shapes.
#[derive(Clone, Copy)]
pub(crate) struct OneWayRule<D: Mechanics> {
    /// The first body is stopped when it moves this way against the second.
    direction: D::Vector,
    margin: f32,
}

impl<D: Mechanics> OneWayRule<D> {
    /// None, one or two.
    #[inline]
    pub fn between(bodies: [&Body<D>; 2], shapes: [u32; 2]) -> impl Iterator<Item = Self> {
        [(0, -1.0), (1, 1.0)].into_iter().filter_map(move |(side, sign)| {
            let slot = &bodies[side].collider.slots()[shapes[side] as usize];
            let direction = slot.one_way_direction(bodies[side].transform())? * sign;
            Some(Self { direction, margin: slot.one_way?.margin })
        })
    }

    /// `normal` points from the first body to the second.
    #[inline]
    pub fn faces(self, normal: D::Vector) -> bool {
        normal.dot(self.direction) > MIN_FACING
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
            let (depth, is_leaving) = (-self.least_separation(), velocity.dot(gate.direction) < 0.0);
            let is_emerging = depth > 0.0 && is_leaving && !was_solid;
            let is_inside = was_passing && depth > gate.margin.max(self.slop);
            !gate.faces(self.normal) || is_emerging || is_inside
        })
    }
}
