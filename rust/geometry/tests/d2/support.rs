//! Short forms of the queries.

use glam::Vec2;
use impetus_geometry::d2::{Rot2, Shape2};
use impetus_geometry::{
    CastHit, CastQuery, Closest, D2, Manifold, Placed, Pose, Ray, Reach, Rotation, Shape,
};

pub const REACH: Reach = Reach { margin: 2.0, slop: 0.5 };
pub const TOLERANCE: f32 = 0.005;

pub fn place(shape: &Shape2, position: Vec2, angle: f32) -> Placed<'_, D2> {
    Placed { shape, pose: Pose::new(position, Rot2::from_turn(angle)) }
}

pub fn contacts(a: &Placed<D2>, b: &Placed<D2>) -> Vec<Manifold<D2>> {
    let mut all = Vec::new();
    Shape2::contacts(a, b, REACH, &mut 0, &mut |manifold| all.push(manifold.clone()));
    all
}

pub fn closest(a: &Placed<D2>, b: &Placed<D2>, margin: f32) -> Option<Closest<D2>> {
    let mut all = Vec::new();
    Shape2::closest(a, b, Reach { margin, ..REACH }, &mut |closest| all.push(*closest));
    assert_eq!(Shape2::overlaps(a, b, Reach { margin, ..REACH }), !all.is_empty());
    all.into_iter().min_by(|a, b| a.separation.total_cmp(&b.separation))
}

pub fn cast(a: &Placed<D2>, b: &Placed<D2>, motion: Vec2) -> Option<CastHit<D2>> {
    let mut first = None;
    Shape2::cast(
        a,
        b,
        &CastQuery { motion, max_fraction: 1.0, clearance: 0.0, tolerance: TOLERANCE },
        &mut |hit| {
            first = Some(*hit);
            hit.fraction
        },
    );
    first
}

pub fn ray(origin: Vec2, motion: Vec2) -> Ray<D2> {
    Ray { origin, motion, max_fraction: 1.0, hit_back_faces: false }
}

#[track_caller]
pub fn assert_near(actual: f32, expected: f32, tolerance: f32, what: &str) {
    assert!((actual - expected).abs() <= tolerance, "{what}: {actual} is not {expected}");
}
