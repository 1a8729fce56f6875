//! The patch in which a face meets a ball that is larger than its body, such as a crate on a planet.
//!
//! The nearest point runs across the face by R·θ as it tips by θ. On a large ball it crosses the whole face within
//! one step, so one point cannot hold the face. But within √(2Rε) of that point, the ball is level to within ε. All
//! of the face that lies there touches.

use impetus_geometry::{Linear, Placed, Pose, Shape, ShapeKind};

use super::ContactManifold;
use super::look_ahead::ShapePair;
use crate::core::Mechanics;

/// ε, in slops.
const LEVEL: f32 = 0.1;

impl<D: Mechanics> ShapePair<'_, D> {
    /// Widens the one point of a manifold, if the shape on the side `ball` is one.
    pub fn widen_on_ball(&self, ball: usize, contact: &mut ContactManifold<D>) {
        let (round, flat) = (self.placed[ball], self.placed[1 - ball]);
        let is_present = contact.point_count == 1 && contact.offset == self.offset;
        if !(is_present && round.shape.is_ball() && flat.shape.kind() == ShapeKind::Convex) {
            return;
        }
        let (nearest, gap, up) =
            (contact.anchors[0], contact.separations[0], [contact.normal, -contact.normal][ball]);
        let Ok(plane) = D::Shape::boundary(up, up.dot(nearest) - 0.5 * gap) else { return };
        let ground = Placed { shape: &plane, pose: Pose::IDENTITY };
        let [one, other] = [[&ground, flat], [flat, &ground]][ball];
        let width = (2.0 * round.shape.inner_radius() * LEVEL * contact.slop).sqrt();
        D::Shape::contacts(one, other, self.reach, &mut Default::default(), &mut |manifold| {
            let mut patch = ContactManifold::new(manifold, self.indices, contact.slop, self.offset);
            patch.shorten(nearest, width);
            for point in patch.points() {
                let away = patch.anchors[point] - nearest;
                let share = (width / away.length()).min(1.0);
                patch.anchors[point] = nearest + away * share;
                patch.separations[point] = gap + (patch.separations[point] - gap) * share;
            }
            if patch.point_count > 1 {
                *contact = ContactManifold { first_separations: patch.separations, ..patch };
            }
        });
    }
}

impl<D: Mechanics> ContactManifold<D> {
    /// Cuts an oblong patch off at `reach` from `middle` along its length, so that shrinking it keeps its breadth.
    fn shorten(&mut self, middle: D::Vector, reach: f32) {
        if self.point_count < 4 {
            return;
        }
        let (side, mut others) = (|point: usize| self.anchors[point] - self.anchors[0], [1, 2, 3]);
        others.sort_by(|&a, &b| side(a).length().total_cmp(&side(b).length()));
        let (along, length) = (side(others[1]).normalize_or_zero(), side(others[1]).length());
        let slope = (self.separations[others[1]] - self.separations[0]) / length.max(f32::MIN_POSITIVE);
        for point in self.points() {
            let place = (self.anchors[point] - middle).dot(along);
            let excess = place - place.clamp(-reach, reach);
            self.anchors[point] -= along * excess;
            self.separations[point] -= slope * excess;
        }
    }
}
