//! Lets a flat face come to rest on a large ball, such as a crate on a planet.
//!
//! The one true contact point runs across the face as it rocks, but is found only once a step. That lag
//! feeds the rocking. So the ball gets a small flat spot, as a real one does, which takes out more. A ball
//! that is so large that the point would leap from corner to corner is taken as level under the whole shape.

use arrayvec::ArrayVec;
use impetus_geometry::{Linear, Placed, Pose, Reach, Rotation, Shape, ShapeKind};

use super::ContactManifold;
use crate::core::tuning::{FLAT_SPOT, LEVEL_BALL};
use crate::{Body, Mechanics};

impl<D: Mechanics> ContactManifold<D> {
    #[inline]
    pub(super) fn flatten_on_ball(&mut self, bodies: [&Body<D>; 2], shapes: [&Placed<D>; 2], reach: Reach) {
        if self.point_count != 1 || shapes[0].shape.is_ball() == shapes[1].shape.is_ball() {
            return;
        }
        let ball = usize::from(shapes[1].shape.is_ball());
        let (resting, radius) = (bodies[1 - ball], shapes[ball].shape.inner_radius());
        // A ball that does the rolling must roll freely.
        let is_ground = radius > resting.extent.outer_radius || !bodies[ball].mode().is_rigid();
        if !(is_ground && resting.mode().is_rigid()) {
            return;
        }
        if radius > LEVEL_BALL * resting.extent.outer_radius
            && shapes[1 - ball].shape.kind() == ShapeKind::Convex
        {
            self.level_out(shapes, ball, reach);
        } else {
            let width = (FLAT_SPOT * radius).min(0.4 * resting.extent.outer_radius);
            self.spread_over(shapes[1 - ball], if ball == 1 { -0.5 } else { 0.5 }, width);
        }
    }

    /// Replaces the point by the manifold with the ball's tangent plane below the other shape, lowered to the true gap.
    fn level_out(&mut self, shapes: [&Placed<D>; 2], ball: usize, reach: Reach) {
        let (resting, gap) = (shapes[1 - ball], self.separations[0]);
        let up =
            (resting.shape.bounds(&resting.pose).centre() - shapes[ball].pose.position).normalize_or_zero();
        let Some(lowest) = resting.shape.support(0, resting.pose.rotation.unrotate(-up)) else { return };
        let Ok(plane) = D::Shape::boundary(up, up.dot(resting.pose.transform_point(lowest)) - gap) else {
            return;
        };
        let ground = Placed { shape: &plane, pose: Pose::IDENTITY };
        let [one, other] = if ball == 0 { [&ground, resting] } else { [resting, &ground] };
        D::Shape::contacts(one, other, reach, &mut Default::default(), &mut |manifold| {
            *self = Self::new(manifold, self.shapes, self.slop);
        });
    }

    /// Replaces the point by a segment or a triangle around it, as far as that lies on a face of `flat`,
    /// which is `side` times the separation along the normal.
    fn spread_over(&mut self, flat: &Placed<D>, side: f32, width: f32) {
        let (middle, separation) = (self.anchors[0], self.separations[0]);
        let on_face = |offset: &D::Vector| {
            let point = flat.pose.untransform_point(middle + self.normal * (side * separation) + *offset);
            flat.shape.nearest_point(point, 0.01 * offset.length()).is_some()
        };
        let reach = |direction: D::Vector| {
            [1.0, 0.3].map(|share| direction * (share * width)).into_iter().find(on_face)
        };
        let mut offsets: ArrayVec<_, 3> =
            directions_across::<D>(self.normal).into_iter().filter_map(reach).collect();
        if offsets.len() < D::AXES {
            offsets.push(D::Vector::ZERO);
        }
        for (point, &offset) in offsets.iter().enumerate() {
            (self.anchors[point], self.separations[point]) = (middle + offset, separation);
        }
        (self.point_count, self.first_separations) = (offsets.len() as u8, self.separations);
    }
}

/// Unit vectors that surround `normal`: two in 2D, three in 3D.
fn directions_across<D: Mechanics>(normal: D::Vector) -> ArrayVec<D::Vector, 3> {
    let along =
        (0..D::AXES).fold(0, |most, axis| if normal[axis].abs() > normal[most].abs() { axis } else { most });
    let mut directions = ArrayVec::<D::Vector, 3>::new();
    for axis in (0..D::AXES).filter(|&axis| axis != along) {
        let mut direction = normal * -normal[axis];
        direction[axis] += 1.0;
        directions.push(direction.normalize_or_zero());
    }
    let opposite = directions.iter().fold(D::Vector::ZERO, |sum, &direction| sum - direction);
    directions.push(opposite.normalize_or_zero());
    directions
}
