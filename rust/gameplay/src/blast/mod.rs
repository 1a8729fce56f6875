//! An explosion: how hard it pushes a body, which way, and what counts as cover. Positions are in any one frame.

mod shadow;

use impetus_geometry::{Dimension, Linear, NearestPoint, Placed, Vector};
use smallvec::SmallVec;

/// Metres. Nearer than this to a surface, rounding decides the direction to it.
const TOUCHING: f32 = 1e-3;
/// Metres that rays keep from the surface at either end, so that rounding cannot block them.
const CLEARANCE: f32 = 0.01;
/// Metres that an origin may lie inside cover and still count as on its surface, as a spent rocket does.
const MAX_DEPTH: f32 = 0.1;
/// The cosine below which two normals are those of the opposite faces of one wall.
const OPPOSITE: f32 = -0.9;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Falloff {
    #[default]
    Constant,
    Linear,
    Quadratic,
}

impl Falloff {
    /// From 1 at the origin, given the distance as a share of the radius.
    #[inline]
    pub fn strength(self, share: f32) -> f32 {
        let left = (1.0 - share).clamp(0.0, 1.0);
        match self {
            Self::Constant => 1.0,
            Self::Linear => left,
            Self::Quadratic => left * left,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Blast<D: Dimension> {
    pub origin: D::Vector,
    pub radius: f32,
    /// An impulse, or with `ignore_mass` a change of velocity. Negative pulls.
    pub force: f32,
    pub falloff: Falloff,
    /// Where the impulse acts: 0 at the centre of mass, 1 at the nearest point.
    pub spin: f32,
    pub ignore_mass: bool,
    /// Makes `force` count for each unit of area that a body turns toward the origin.
    pub by_area: bool,
    /// The most that a body's velocity changes.
    pub max_speed: f32,
    /// How far below the origin the push seems to come from.
    pub upward_bias: f32,
    /// World units in a metre.
    pub length_unit: f32,
}

/// A body within a blast's radius.
#[derive(Clone, Copy, Debug)]
pub struct Target<D: Dimension> {
    pub nearest: NearestPoint<D>,
    pub centre: D::Vector,
    pub mass: f32,
    /// What `force` is multiplied by: the area that it shows, or else one.
    pub exposure: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BlastImpulse<D: Dimension> {
    pub impulse: D::Vector,
    /// Where it acts, from the centre of mass.
    pub arm: D::Vector,
    pub strength: f32,
}

/// Where a ray first enters cover from outside, and the normal there.
pub type CoverHit<D> = Option<[<D as Dimension>::Vector; 2]>;

impl<D: Dimension> Blast<D> {
    #[inline]
    pub fn target<'a>(
        &self,
        nearest: NearestPoint<D>,
        (centre, mass): (D::Vector, f32),
        shapes: impl Iterator<Item = Placed<'a, D>>,
    ) -> Target<D> {
        let mut target = Target { nearest, centre, mass, exposure: 1.0 };
        if self.by_area {
            target.exposure = shadow::shadow_area(shapes, self.direction(self.origin, &target));
        }
        target
    }

    #[inline]
    pub fn push(&self, target: &Target<D>) -> BlastImpulse<D> {
        let NearestPoint { position, distance, .. } = target.nearest;
        let direction = self.direction(self.origin - D::Vector::UP * self.upward_bias, target);
        let arm = if self.touches(target) { D::Vector::ZERO } else { (position - target.centre) * self.spin };
        let strength = if distance > 0.0 { self.falloff.strength(distance / self.radius) } else { 1.0 };
        let size = self.force * strength * target.exposure * if self.ignore_mass { target.mass } else { 1.0 };
        let most = self.max_speed * target.mass;
        BlastImpulse { impulse: direction * size.min(most).max(-most), arm, strength }
    }

    #[inline]
    fn touches(&self, target: &Target<D>) -> bool {
        target.nearest.distance <= TOUCHING * self.length_unit
    }

    #[inline]
    fn direction(&self, from: D::Vector, target: &Target<D>) -> D::Vector {
        let away = if self.touches(target) { target.centre } else { target.nearest.position } - from;
        let length = away.length();
        if length > 0.5 * TOUCHING * self.length_unit { away / length } else { D::Vector::UP }
    }

    /// Where rays that test for cover start: the origin, lifted off any surface that it lies on.
    pub fn viewpoint(&self, mut cast: impl FnMut(D::Vector, D::Vector) -> CoverHit<D>) -> D::Vector {
        let mut surfaces = SmallVec::<[[D::Vector; 2]; 6]>::new();
        for axis in 0..D::AXES {
            let mut reach = D::Vector::ZERO;
            reach[axis] = MAX_DEPTH * self.length_unit;
            surfaces.extend(
                [reach, -reach].into_iter().filter_map(|by| cast(self.origin + by, self.origin - by)),
            );
        }
        // Both faces of a thin wall are found, and the origin belongs to the one that it is further out of.
        let height = |from: D::Vector, [point, normal]: [D::Vector; 2]| (from - point).dot(normal);
        surfaces.sort_by(|&a, &b| height(self.origin, b).total_cmp(&height(self.origin, a)));
        let mut viewpoint = self.origin;
        for (index, &surface) in surfaces.iter().enumerate() {
            if surfaces[..index].iter().all(|nearer| nearer[1].dot(surface[1]) > OPPOSITE) {
                viewpoint +=
                    surface[1] * (CLEARANCE * self.length_unit - height(viewpoint, surface)).max(0.0);
            }
        }
        viewpoint
    }

    /// Whether the rays to a target's nearest point and to its centre are both blocked.
    pub fn is_covered(
        &self,
        viewpoint: D::Vector,
        target: &Target<D>,
        mut cast: impl FnMut(D::Vector, D::Vector) -> CoverHit<D>,
    ) -> bool {
        // A body that leans on a wall has its nearest point on the wall's far face, or a little inside.
        let inward = (target.centre - target.nearest.position).clamp_length_max(CLEARANCE * self.length_unit);
        let ends = [target.nearest.position + inward, target.centre];
        target.nearest.distance > 0.0 && ends.into_iter().all(|end| cast(viewpoint, end).is_some())
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec2, Vec3};
    use impetus_geometry::{D2, D3};

    use super::*;

    fn blast<D: Dimension>(origin: D::Vector) -> Blast<D> {
        let falloff = Falloff::Quadratic;
        Blast {
            origin,
            radius: 4.0,
            force: 8.0,
            falloff,
            spin: 0.5,
            ignore_mass: false,
            by_area: false,
            max_speed: f32::INFINITY,
            upward_bias: 0.0,
            length_unit: 1.0,
        }
    }

    #[test]
    fn the_push_goes_to_the_nearest_point() {
        let nearest = NearestPoint { position: Vec3::X * 2.0, distance: 2.0, child: 0 };
        let push = blast::<D3>(Vec3::ZERO).push(&Target {
            nearest,
            centre: Vec3::new(2.0, 6.0, 0.0),
            mass: 3.0,
            exposure: 1.0,
        });
        assert_eq!(push, BlastImpulse { impulse: Vec3::X * 2.0, arm: Vec3::Y * -3.0, strength: 0.25 });
    }

    #[test]
    fn from_the_very_centre_it_pushes_up() {
        let nearest = NearestPoint { position: Vec2::ONE, distance: 0.0, child: 0 };
        let push =
            blast::<D2>(Vec2::ONE).push(&Target { nearest, centre: Vec2::ONE, mass: 1.0, exposure: 1.0 });
        assert_eq!(push.impulse, Vec2::NEG_Y * 8.0);
    }

    #[test]
    fn an_origin_in_a_thin_wall_leaves_by_the_nearer_face() {
        const HALF: f32 = 0.02;
        let wall = |from: Vec2, to: Vec2| {
            let side = from.x.signum();
            let enters = from.x.abs() > HALF && to.x * side <= HALF;
            enters.then(|| [Vec2::new(side * HALF, from.y), Vec2::X * side])
        };
        for x in [-0.021, -0.02, -0.005, 0.005, 0.02, 0.021_f32] {
            let viewpoint = blast::<D2>(Vec2::X * x).viewpoint(wall);
            assert!(viewpoint.abs_diff_eq(Vec2::X * x.signum() * (HALF + CLEARANCE), 1e-6), "from {x}");
        }
    }
}
