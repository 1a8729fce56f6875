//! How the two surfaces of a manifold act on each other.

use impetus_geometry::{Dimension, Linear, Placed, Shape};

use super::{ContactManifold, ContactPair};
use crate::body::{Body, Material};
use crate::core::Mechanics;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Finish<D: Dimension> {
    pub friction: f32,
    pub bounce: f32,
    pub rolling_resistance: f32,
    /// Of the body that rolls; zero if neither can.
    pub radius: f32,
    /// The velocity of the second body against the first at which their belts do not slip.
    pub belt: D::Vector,
    /// The speed at which the walk of a character closes them, beyond the velocities that the solver has.
    pub walk: f32,
}

impl<D: Mechanics> ContactPair<D> {
    pub fn finish(&self, contact: &ContactManifold<D>, bodies: [&Body<D>; 2]) -> Finish<D> {
        let [one, other] = contact.materials(bodies);
        let radius_of = |side: usize| {
            let slot = bodies[side].collider.slots().get(contact.shapes[side] as usize)?;
            Some(slot.shape().rolling_radius()).filter(|&radius| radius > 0.0 && self.pushed[side])
        };
        let [first, second] = bodies.map(|body| body.state.surface_velocity.linear);
        let is_walked = self.jostles && bodies.iter().all(|body| body.mode().is_rigid());
        Finish {
            walk: if is_walked { (first - second).dot(contact.normal) } else { 0.0 },
            friction: if self.jostles { 0.0 } else { one.friction_with(&other) },
            bounce: one.bounce_with(&other),
            rolling_resistance: one.rolling_resistance.max(other.rolling_resistance),
            // By the larger one, a pebble would stick to a planet.
            radius: (0..2).filter_map(radius_of).reduce(f32::min).unwrap_or(0.0),
            belt: bodies[0].belt_velocity(contact.shapes[0]) - bodies[1].belt_velocity(contact.shapes[1]),
        }
    }
}

impl<D: Mechanics> ContactManifold<D> {
    pub fn materials(&self, bodies: [&Body<D>; 2]) -> [Material; 2] {
        [0, 1].map(|side| bodies[side].material_of_piece(self.shapes[side], self.children[side]))
    }

    /// The manifold with some of its points.
    fn with_points(&self, is_kept: impl Fn(usize) -> bool) -> Self {
        let mut part = Self { point_count: 0, ..*self };
        for (to, from) in self.points().filter(|&point| is_kept(point)).enumerate() {
            (part.anchors[to], part.separations[to]) = (self.anchors[from], self.separations[from]);
            part.first_separations[to] = self.first_separations[from];
            part.point_count += 1;
        }
        part
    }
}

/// Parts the manifolds from `first` on wherever their points lie on different materials of one concave shape.
/// That is the shape on `side`, placed in the frame for which `offset` leads from one body to the other.
pub(super) fn split_by_material<D: Mechanics>(
    (side, body): (usize, &Body<D>),
    (placed, offset): (&Placed<D>, D::Vector),
    first: usize,
    found: &mut Vec<ContactManifold<D>>,
) {
    for index in first..found.len() {
        let whole = found[index];
        if whole.point_count == 1 {
            continue;
        }
        // The manifold of an impact was made with the second body nearer.
        let pose = if side == 1 { placed.pose.translated(whole.offset - offset) } else { placed.pose };
        let children = [0, 1, 2, 3].map(|point| {
            let point = point.min(whole.points().end - 1);
            let reach = whole.first_separations[point].abs() + whole.slop;
            let nearest = placed.shape.nearest_point(pose.untransform_point(whole.anchors[point]), reach);
            nearest.map_or(whole.children[side], |nearest| nearest.child)
        });
        let materials = children.map(|child| body.material_of_piece(whole.shapes[side], child));
        for point in whole.points().filter(|&point| !materials[..point].contains(&materials[point])) {
            let mut part = whole.with_points(|other| materials[other] == materials[point]);
            part.children[side] = children[point];
            if point == 0 { found[index] = part } else { found.push(part) }
        }
    }
}
