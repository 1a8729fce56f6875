//! The wet part of every convex shape, against a count of points on a grid.

use fastrand::Rng;
use glam::{Mat2, Mat3, Vec2, Vec3};
use impetus_geometry::d2::Shape2;
use impetus_geometry::d3::Shape3;
use impetus_geometry::{
    D2, D3, Dimension, Facet, FacetSink, Linear, Pose, Ray, Rotation, Shape, Vector, Waterline,
};

fn random<T: Linear>(rng: &mut Rng, low: f32, high: f32) -> T {
    let mut value = T::ZERO;
    value.components_mut().iter_mut().for_each(|part| *part = low + (high - low) * rng.f32());
    value
}

fn common_shapes<D: Dimension>(rng: &mut Rng) -> Vec<D::Shape> {
    let cloud = Vec::from_iter((0..20).map(|_| random(rng, -0.5, 1.0)));
    let shapes = [
        D::Shape::ball(random(rng, 0.3, 1.0)),
        D::Shape::cuboid(random(rng, 0.3, 1.0)),
        D::Shape::capsule(random(rng, 0.3, 0.6), random(rng, 1.3, 2.5)),
        D::Shape::convex_hull(&cloud),
    ];
    shapes.into_iter().map(Result::unwrap).collect()
}

/// The middle of each of about 30,000 cells of a box, shaken so that no flat face lines up with them.
fn grid<D: Dimension>(rng: &mut Rng, low: D::Vector, high: D::Vector) -> Vec<D::Vector> {
    let side = if D::AXES == 2 { 170_usize } else { 31 };
    let point = |index: usize| {
        let mut cell: D::Vector = random(rng, 0.0, 1.0);
        (0..D::AXES).for_each(|axis| cell[axis] += (index / side.pow(axis as u32) % side) as f32);
        low + (high - low) * cell / side as f32
    };
    (0..side.pow(D::AXES as u32)).map(point).collect()
}

fn agrees_with_a_count<D: Dimension>(rng: &mut Rng, shape: &D::Shape) {
    let turn = if rng.bool() { random(rng, -3.0, 3.0) } else { D::Angular::ZERO };
    let pose = Pose::<D>::new(random(rng, -2.0, 2.0), D::Rotation::from_turn(turn));
    let normal =
        if rng.bool() { random::<D::Vector>(rng, -1.0, 1.0).normalize_or_zero() } else { D::Vector::UP };
    let line = Waterline { normal, height: normal.dot(pose.position) + random::<f32>(rng, -1.0, 1.5) };
    let wet = shape.immerse(
        &pose,
        &line,
        &mut FacetSink { motion: Default::default(), splits: rng.bool(), emit: &mut |_| {} },
    );

    let bounds = shape.bounds(&Pose::IDENTITY);
    let points = grid::<D>(rng, bounds.min, bounds.max);
    let cell = (bounds.max - bounds.min).components().iter().product::<f32>() / points.len() as f32;
    let inside = points.into_iter().filter(|&point| shape.contains_point(point));
    let under = inside.filter(|&point| line.height_of(pose.transform_point(point)) < 0.0);
    let (volume, moment) =
        under.fold((0.0, D::Vector::ZERO), |sum, point| (sum.0 + cell, sum.1 + point * cell));
    let tolerance = 0.01 * shape.mass_properties().volume;
    assert!((wet.volume - volume).abs() < tolerance, "{} for {volume} of {shape:?}", wet.volume);
    let error = wet.moment - pose.position * wet.volume - pose.rotation.rotate(moment);
    assert!(error.length() < tolerance, "the moment is off by {error:?} for {shape:?}");
}

/// Under water, the leading facets show the area of the shape's outline.
fn shows_its_outline<D: Dimension>(rng: &mut Rng, shape: &D::Shape) {
    let pose = Pose::<D>::new(D::Vector::ZERO, D::Rotation::from_turn(random(rng, -3.0, 3.0)));
    let (line, heading, mut area) = (Waterline { normal: D::Vector::UP, height: 9.0 }, D::Vector::UP, 0.0);
    let mut facets = FacetSink {
        motion: (heading, D::Angular::ZERO),
        splits: rng.bool(),
        emit: &mut |facet: &Facet<D>| area += facet.face.dot(heading),
    };
    shape.immerse(&pose, &line, &mut facets);

    let bounds = shape.bounds(&pose);
    let points = grid::<D>(rng, bounds.min, bounds.max);
    let is_hit = |point: &&D::Vector| {
        let (origin, motion) =
            (pose.untransform_point(**point - heading * 9.0), pose.rotation.unrotate(heading * 18.0));
        shape.cast_ray(&Ray { origin, motion, max_fraction: 1.0, hit_back_faces: true }).is_some()
    };
    let size = bounds.max - bounds.min;
    let share = points.iter().filter(is_hit).count() as f32 / points.len() as f32;
    let outline = share * size.components().iter().product::<f32>() / size[1];
    assert!((area - outline).abs() < 0.02 * outline, "{area} for {outline} of {shape:?}");
}

fn check_all<D: Dimension>(shapes_of: impl Fn(&mut Rng) -> Vec<D::Shape>) {
    for rng in &mut (0..12).map(Rng::with_seed).collect::<Vec<_>>() {
        for shape in shapes_of(rng) {
            agrees_with_a_count::<D>(rng, &shape);
            shows_its_outline::<D>(rng, &shape);
        }
    }
}

#[test]
fn in_2d() {
    check_all::<D2>(|rng| {
        let stretch =
            if rng.bool() { Mat2::from_diagonal(random::<Vec2>(rng, 0.6, 1.5)) } else { Mat2::IDENTITY };
        common_shapes::<D2>(rng).iter().map(|shape: &Shape2| shape.stretched(&stretch)).collect()
    });
}

#[test]
fn in_3d() {
    check_all::<D3>(|rng| {
        let stretch =
            if rng.bool() { Mat3::from_diagonal(random::<Vec3>(rng, 0.6, 1.5)) } else { Mat3::IDENTITY };
        let cylinder = Shape3::cylinder(random(rng, 0.3, 1.0), random(rng, 0.3, 2.0)).unwrap();
        common_shapes::<D3>(rng).iter().chain([&cylinder]).map(|shape| shape.stretched(&stretch)).collect()
    });
}
