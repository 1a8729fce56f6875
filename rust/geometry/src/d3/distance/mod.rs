//! The signed distance between two convex pieces, in the frame of the second.

mod direct;
mod epa;
mod gjk;
mod simplex;
mod triangle;

use glam::Vec3;

pub use direct::nearest_on_segments;

use super::convex::{Convex, Core, Posed};
use crate::Reach;

#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// From `a` to `b`.
    pub normal: Vec3,
    pub separation: f32,
    /// On the surface of `b`.
    pub point: Vec3,
}

impl Gap {
    /// The gap between two cores, made into that between the surfaces around them.
    fn swollen(self, radius_a: f32, radius_b: f32) -> Self {
        let separation = self.separation - radius_a - radius_b;
        Self { separation, point: self.point - self.normal * radius_b, ..self }
    }

    pub fn point_on_a(&self) -> Vec3 {
        self.point - self.normal * self.separation
    }
}

/// How far and how finely to look.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    pub margin: f32,
    /// The error allowed on curved surfaces.
    pub tolerance: f32,
    /// For an overlap up to this deep, a way out that is shortest among its neighbours will do.
    pub shallow: f32,
}

impl Search {
    /// About the rounding of a coordinate of a few metres.
    const FINEST: f32 = 5e-7;

    pub fn exact(margin: f32) -> Self {
        Self { margin, tolerance: Self::FINEST, shallow: Self::FINEST }
    }

    /// `thickness` is the sum of the inner radii. It keeps thin pieces from leaving by the far side.
    pub fn for_contacts(reach: Reach, thickness: f32) -> Self {
        let tolerance = (0.01 * reach.slop).max(Self::FINEST);
        Self {
            margin: reach.margin,
            tolerance,
            shallow: (3.0 * reach.slop).min(0.1 * thickness).max(tolerance),
        }
    }
}

/// `None` beyond the margin. `axis` holds a guess at the normal, or anything but a unit vector for no
/// guess; an iterative search leaves its own best there.
#[inline]
pub fn gap(a: &Posed, b: &Convex, search: &Search, axis: &mut Vec3) -> Option<Gap> {
    let between_cores = Search { margin: search.margin + a.radius + b.radius, ..*search };
    let cores = match direct::attempt(a, b, &between_cores) {
        Attempt::Found(gap) => gap,
        Attempt::Apart => return None,
        Attempt::Guess(guess) => {
            let is_unit = (axis.length_squared() - 1.0).abs() < 1e-6;
            if !is_unit {
                *axis = guess.normalize_or(Vec3::Y);
            }
            gjk::search(a, b, &between_cores, axis)?
        }
    };
    let gap = cores.swollen(a.radius, b.radius);
    (gap.separation <= search.margin).then_some(gap)
}

/// What a closed formula makes of two cores.
enum Attempt {
    Found(Gap),
    Apart,
    /// A direction, of any length, from which to search.
    Guess(Vec3),
}

/// Like `gap`, but a normal that is a face's to within the search's error becomes exactly that face's.
pub fn exact_gap(a: &Posed, b: &Convex, margin: f32, axis: &mut Vec3) -> Option<Gap> {
    /// The sine of the largest angle that counts as error.
    const SNAP: f32 = 1e-4;
    let gap = gap(a, b, &Search::exact(margin), axis)?;
    if matches!(a.local.core, Core::Point) && !matches!(b.core, Core::Hull(_)) {
        return Some(gap);
    }
    let agrees = |normal: &Vec3| normal.distance_squared(gap.normal) < SNAP * SNAP;
    let of_a = || Some(a.axes * a.local.face_normal(a.axes.transpose_mul_vec3(gap.normal))?).filter(agrees);
    let of_b = b.face_normal(-gap.normal).map(|normal| -normal).filter(agrees);
    Some(Gap { normal: of_b.or_else(of_a).unwrap_or(gap.normal), ..gap })
}
