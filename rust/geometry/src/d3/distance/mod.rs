//! The signed distance between two convex pieces, in the frame of the second.

mod direct;
mod epa;
mod gjk;
mod simplex;
mod track;
mod triangle;

use glam::Vec3;

pub use direct::nearest_on_segments;
pub use track::Memo;

use super::convex::{Convex, Core, Posed};
use crate::Reach;
use track::Part;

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

    /// In slops. A body that has slid onto the next tile may be sent back out through that tile's side only
    /// while the overlap is small enough for the engine to see that this side is buried, which is two.
    const SHALLOW: f32 = 1.8;

    pub fn exact(margin: f32) -> Self {
        Self { margin, tolerance: Self::FINEST, shallow: Self::FINEST }
    }

    /// `thickness` is the sum of the inner radii. It keeps thin pieces from leaving by the far side.
    pub fn for_contacts(reach: Reach, thickness: f32) -> Self {
        let tolerance = (0.01 * reach.slop).max(Self::FINEST);
        Self {
            margin: reach.margin,
            tolerance,
            shallow: (Self::SHALLOW * reach.slop).min(0.1 * thickness).max(tolerance),
        }
    }
}

/// `None` beyond the margin. `memo` speeds up the next call on the same two pieces.
#[inline]
pub fn gap(a: &Posed, b: &Convex, search: &Search, memo: &mut Memo) -> Option<Gap> {
    let between_cores = Search { margin: search.margin + a.radius + b.radius, ..*search };
    let cores = match direct::attempt(a, b, &between_cores) {
        Attempt::Found(gap) => gap,
        Attempt::Apart => return None,
        Attempt::Guess(guess) => searched_gap(a, b, &between_cores, guess, memo)?,
    };
    let gap = cores.swollen(a.radius, b.radius);
    (gap.separation <= search.margin).then_some(gap)
}

#[inline(never)]
fn searched_gap(a: &Posed, b: &Convex, search: &Search, guess: Vec3, memo: &mut Memo) -> Option<Gap> {
    let is_unit = (memo.axis.length_squared() - 1.0).abs() < 1e-6;
    if !is_unit {
        *memo = Memo::along(guess.normalize_or(Vec3::Y));
    } else if memo.parts[0] != Part::UNKNOWN {
        match track::attempt(a, b, search, memo) {
            Attempt::Found(gap) => return Some(gap),
            Attempt::Apart => return None,
            Attempt::Guess(_) => memo.parts = [Part::UNKNOWN; 2],
        }
    }
    let gjk::Outcome { gap, corners } = gjk::search(a, b, search, &mut memo.axis)?;
    // A proof is only as fine as single precision.
    if search.tolerance <= Search::FINEST {
        return Some(gap);
    }
    let is_cylinder = [a.local.core, b.core].map(|core| matches!(core, Core::Cylinder { .. }));
    let parts = [
        Part::new(&a.local, corners[0], a.axes.transpose_mul_vec3(gap.normal), is_cylinder[1]),
        Part::new(b, corners[1], -gap.normal, is_cylinder[0]),
    ];
    if parts.contains(&Part::UNKNOWN) {
        return Some(gap);
    }
    memo.parts = parts;
    // On a curve, the search leaves the normal a degree or two off.
    if is_cylinder != [false; 2]
        && let Attempt::Found(exact) = track::attempt(a, b, search, memo)
        && exact.separation >= gap.separation - search.tolerance
    {
        return Some(exact);
    }
    Some(gap)
}

/// What a closed formula makes of two cores.
enum Attempt {
    Found(Gap),
    Apart,
    /// A direction, of any length, from which to search.
    Guess(Vec3),
}

/// Like `gap`, but a normal that is a face's to within the search's error becomes exactly that face's.
pub fn exact_gap(a: &Posed, b: &Convex, margin: f32, memo: &mut Memo) -> Option<Gap> {
    /// The sine of the largest angle that counts as error.
    const SNAP: f32 = 1e-4;
    let gap = gap(a, b, &Search::exact(margin), memo)?;
    if matches!(a.local.core, Core::Point) && !matches!(b.core, Core::Hull(_)) {
        return Some(gap);
    }
    let agrees = |normal: &Vec3| normal.distance_squared(gap.normal) < SNAP * SNAP;
    let of_a = || Some(a.axes * a.local.face_normal(a.axes.transpose_mul_vec3(gap.normal))?).filter(agrees);
    let of_b = b.face_normal(-gap.normal).map(|normal| -normal).filter(agrees);
    Some(Gap { normal: of_b.or_else(of_a).unwrap_or(gap.normal), ..gap })
}
