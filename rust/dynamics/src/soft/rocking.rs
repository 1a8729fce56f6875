//! A face that tilts on a round shape touches it elsewhere.
//!
//! Tilted by θ on a radius r, its touch moves by r θ, so a load F turns it back with the stiffness F r. A face has
//! almost no inertia. If the touch moved only between steps, each step would answer a tilt with F r / K times the
//! opposite one, where K is the stiffness of the cloth around it, and the face would flap for ever once F r > K.

use glam::Vec3;
use impetus_geometry::d3::Triangle;

use super::contact::SurfaceContact;
use super::kernels::Slot;
use super::mesh::{corners, shares_of};

/// Slops by which a corner may be lower than a touch that is meant to be the lowest place of its face.
const LEVEL: f32 = 0.1;

/// A touch between points that follows the tilt of its face through the substeps.
#[derive(Clone, Copy)]
pub(super) struct Rocker {
    /// Its place among the touches of faces.
    index: usize,
    radius: f32,
    /// As the step began: the corners from the touch, its shares and its gap.
    corners: [Vec3; 3],
    shares: Vec3,
    gap: f32,
}

impl Rocker {
    /// `None` unless the touch is the lowest place of its face, give or take [`LEVEL`]. If not, the shape is flat there.
    pub fn new(
        index: usize,
        touch: &SurfaceContact<3>,
        starts: &[Vec3],
        radius: f32,
        slop: f32,
    ) -> Option<Self> {
        let (at, shares) = (corners(&touch.points, starts), Vec3::from_array(touch.shares));
        let position = blend(at, shares);
        let corners = at.map(|corner| corner - position);
        let is_lowest = corners.iter().all(|corner| corner.dot(touch.contact.normal) > -LEVEL * slop);
        is_lowest.then_some(Self { index, radius, corners, shares, gap: touch.contact.gap })
    }

    /// Moves the touch to where the face, after `moves`, is nearest to the centre of the curve.
    #[inline]
    pub fn follow(&self, touches: &mut [SurfaceContact<3>], moves: &[Slot]) {
        let touch = &mut touches[self.index];
        let (normal, moved) = (touch.contact.normal, touch.points.map(|point| moves[point as usize].vector));
        let common = blend(moved, self.shares);
        let now = [0, 1, 2].map(|corner| self.corners[corner] + (moved[corner] - common));
        let Some(face) = Triangle::new(now, 0) else { return };
        let nearest = face.nearest(normal * -self.radius);
        let Some(shares) = shares_of(nearest, now) else { return };
        let fall_of_curve = nearest.reject_from_normalized(normal).length_squared() / (2.0 * self.radius);
        touch.contact.gap = self.gap + blend(self.corners, shares).dot(normal) + fall_of_curve;
        touch.shares = shares.to_array();
    }
}

#[inline]
fn blend([a, b, c]: [Vec3; 3], shares: Vec3) -> Vec3 {
    a * shares.x + b * shares.y + c * shares.z
}
