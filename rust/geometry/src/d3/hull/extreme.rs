//! The points of a cloud that stand out most.

use glam::Vec3;

use crate::d3::precise::Precise;

/// The first of the points with the highest score, and that score.
pub fn highest(points: &[Vec3], score: impl Fn(Precise) -> f64) -> (Vec3, f64) {
    let scored = points.iter().map(|&point| (point, score(point.into())));
    scored.fold((Vec3::ZERO, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best })
}

/// The first of the points furthest from `from`, and its squared distance.
pub fn furthest(points: &[Vec3], from: Vec3) -> (Vec3, f64) {
    highest(points, |point| (point - from.into()).length_squared())
}
