//! Degenerate and absurd data must give an error or finite answers.

use fastrand::Rng;
use glam::{Mat2, Vec2, vec2};
use impetus_geometry::d2::Shape2;
use impetus_geometry::{D2, Matrix, Placed, Shape, ShapeError, ShapeKind};

use crate::support::*;

fn size(rng: &mut Rng) -> f32 {
    const SIZES: [f32; 12] = [0.0, 0.0, 1e-40, 1e-20, 1e-8, 1e-3, 1.0, 1.0, 1.0000001, 2.0, 1e4, 1e9];
    if rng.u8(..4) == 0 { rng.f32() * 3.0 } else { SIZES[rng.usize(..SIZES.len())] }
}

fn signed(rng: &mut Rng) -> f32 {
    size(rng) * if rng.bool() { 1.0 } else { -1.0 }
}

fn point(rng: &mut Rng) -> Vec2 {
    vec2(signed(rng), signed(rng))
}

fn shape(rng: &mut Rng) -> Shape2 {
    let points: Vec<_> = (0..2 * rng.usize(..5)).map(|_| point(rng)).collect();
    let built = match rng.u8(..10) {
        0 => Shape2::ball(size(rng)),
        1 => Shape2::cuboid(point(rng).abs()),
        2 => Shape2::capsule(size(rng), size(rng)),
        3 => Shape2::boundary(point(rng), signed(rng)),
        4 | 5 => Shape2::concave(&points),
        6 => Shape2::separation_ray(size(rng), rng.bool()),
        7 => Shape2::segment(point(rng), point(rng)),
        _ => Shape2::convex_hull(&points),
    };
    let shape = built.unwrap_or_else(|_| Shape2::hollow());
    match Mat2::from_cols(point(rng), point(rng)).split() {
        Some((_, stretch)) if rng.bool() => shape.stretched(&stretch),
        _ => shape,
    }
}

fn somewhere<'a>(rng: &mut Rng, shape: &'a Shape2) -> Placed<'a, D2> {
    place(shape, if rng.bool() { Vec2::ZERO } else { point(rng) }, signed(rng) % 7.0)
}

#[test]
fn no_query_on_degenerate_shapes_gives_a_bad_number() {
    for seed in 0..20_000 {
        let rng = &mut Rng::with_seed(seed);
        let shapes = [shape(rng), shape(rng)];
        let (a, b) = (somewhere(rng, &shapes[0]), somewhere(rng, &shapes[1]));
        let check = |is_sound: bool, what: &str| assert!(is_sound, "{what}, seed {seed}: {a:?} {b:?}");
        let is_unit = |normal: Vec2| (normal.length() - 1.0).abs() < 1e-3;
        for manifold in contacts(&a, &b) {
            check(is_unit(manifold.normal), "contact normal");
            check(
                manifold.points.iter().all(|point| (point.position * point.separation.signum()).is_finite()),
                "contact",
            );
        }
        let hit = cast(&a, &b, point(rng));
        check(hit.is_none_or(|hit| (0.0..=1.0).contains(&hit.fraction)), "fraction");
        for found in closest(&a, &b, size(rng)).into_iter().chain(hit.map(|hit| hit.closest)) {
            check(is_unit(found.normal) && found.points.iter().all(|point| point.is_finite()), "closest");
        }
        if let Some(hit) = a.shape.cast_ray(&ray(point(rng), point(rng))) {
            check(
                (0.0..=1.0).contains(&hit.fraction) && (hit.normal == Vec2::ZERO || is_unit(hit.normal)),
                "ray",
            );
        }
        check(
            a.shape.nearest_point(point(rng), f32::INFINITY).is_none_or(|near| near.position.is_finite()),
            "point",
        );
        let mass = a.shape.mass_properties();
        let amounts = [mass.volume, mass.inertia, a.shape.inner_radius()];
        check(
            mass.centre.is_finite() && amounts.iter().all(|amount| (0.0..=f32::MAX).contains(amount)),
            "mass",
        );
        check(a.shape.bounds(&a.pose).is_empty() == (a.shape.kind() == ShapeKind::Hollow), "bounds");
    }
}

#[test]
fn bad_numbers_are_errors() {
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 2e9] {
        assert!(Shape2::ball(bad).is_err());
        assert!(Shape2::cuboid(vec2(1.0, bad)).is_err());
        assert!(Shape2::capsule(bad, 1.0).is_err() && Shape2::capsule(1.0, bad).is_err());
        assert!(Shape2::boundary(vec2(bad, 1.0), 0.0).is_err() && Shape2::boundary(Vec2::Y, bad).is_err());
        assert!(Shape2::convex_hull(&[Vec2::ZERO, vec2(0.0, bad)]).is_err());
    }
    assert!(matches!(Shape2::ball(-1.0), Err(ShapeError::Negative(_))));
    assert!(matches!(Shape2::concave(&[Vec2::ONE; 3]), Err(ShapeError::Malformed(_))));
}

#[test]
fn nothing_is_hollow_and_a_line_is_a_segment() {
    let nothing = [
        Shape2::ball(0.0),
        Shape2::cuboid(Vec2::ZERO),
        Shape2::capsule(0.0, 0.0),
        Shape2::boundary(Vec2::ZERO, 1.0),
        Shape2::convex_hull(&[]),
        Shape2::concave(&[]),
        Shape2::concave(&[Vec2::ONE; 4]),
        Shape2::segment(Vec2::ONE, Vec2::ONE),
        Shape2::separation_ray(0.0, false),
        Shape2::convex_hull(&[Vec2::ONE; 5]),
    ];
    assert!(nothing.into_iter().all(|shape| shape.unwrap().kind() == ShapeKind::Hollow));
    let line: Vec<_> = [3.0, -7.0, 0.1, 7.0, 3.0].map(|x| vec2(x, 0.3 * x)).into();
    for shape in [Shape2::cuboid(Vec2::X), Shape2::convex_hull(&line)] {
        assert_near(
            shape.unwrap().cast_ray(&ray(Vec2::Y, Vec2::Y * -2.0)).unwrap().fraction,
            0.5,
            1e-5,
            "ray",
        );
    }
}

#[test]
fn a_polygon_of_very_many_vertices_is_as_round_as_it_was_drawn() {
    let points: Vec<_> =
        (0..100_000).map(|index| crate::samples::heading(index as f32 * 6.3e-5) * 100.0).collect();
    let disc = Shape2::convex_hull(&points).unwrap();
    let ball = Shape2::ball(100.0).unwrap();
    for step in 0..20 {
        let offset = crate::samples::heading(step as f32) * 201.0;
        for other in [&disc, &ball] {
            let manifold = &contacts(&place(&disc, Vec2::ZERO, 0.0), &place(other, offset, 1.0))[0];
            assert_near(manifold.points[0].separation, 1.0, 0.06, "gap");
        }
    }
}
