//! The wet part of every convex shape and of groups of shapes, against a count of points on a grid.

use fastrand::Rng;
use glam::{Mat2, Mat3, Vec2, Vec3};
use impetus_geometry::d2::Shape2;
use impetus_geometry::d3::Shape3;
use impetus_geometry::{
    Aabb, D2, D3, Dimension, Envelope, Facet, FacetSink, Linear, Placed, Pose, Ray, Rotation, Shape, Vector,
    Waterline,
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

/// `solids` fill the same room as `shapes`, and are convex.
fn envelope_agrees_with_a_count<D: Dimension>(rng: &mut Rng, shapes: &[Placed<D>], solids: &[Placed<D>]) {
    let Some(envelope) = Envelope::of(shapes) else { return };
    let bounds = solids.iter().fold(Aabb::empty(), |all, own| all.union(&own.shape.bounds(&own.pose)));
    let mut points = grid::<D>(rng, bounds.min, bounds.max);
    let cell = (bounds.max - bounds.min).components().iter().product::<f32>() / points.len() as f32;
    points.retain(|&at| solids.iter().any(|own| own.shape.contains_point(own.pose.untransform_point(at))));
    let tolerance = 0.02 * cell * points.len() as f32;
    assert!((envelope.volume() - cell * points.len() as f32).abs() < tolerance, "of {shapes:?}");

    let pose = Pose::<D>::new(random(rng, -0.5, 0.5), D::Rotation::from_turn(random(rng, -3.0, 3.0)));
    let line = Waterline { normal: D::Vector::UP, height: random(rng, -1.0, 1.5) };
    let facets = &mut FacetSink { motion: Default::default(), splits: false, emit: &mut |_| {} };
    let wet = envelope.immerse(&pose, &line, facets);
    let under = points.iter().map(|&at| pose.transform_point(at)).filter(|&at| line.height_of(at) < 0.0);
    let (volume, moment) = under.fold((0.0, D::Vector::ZERO), |sum, at| (sum.0 + cell, sum.1 + at * cell));
    assert!((wet.volume - volume).abs() < tolerance, "{} for {volume} of {shapes:?}", wet.volume);
    assert!((wet.moment - moment).length() < 2.0 * tolerance, "{:?} for {moment:?}", wet.moment);
}

/// Boxes on a grid share faces, edges and whole sides. `mesh_of` makes one concave shape of some boxes.
fn check_groups<D: Dimension>(mesh_of: impl Fn(&mut Rng, &[Aabb<D>]) -> D::Shape) {
    for rng in &mut (0..60).map(Rng::with_seed).collect::<Vec<_>>() {
        let on_grid = |rng: &mut Rng, low: f32| {
            let mut point: D::Vector = random(rng, low, low + 1.0);
            point.components_mut().iter_mut().for_each(|part| *part = (*part * 3.0).floor() / 3.0);
            point
        };
        let boxes = Vec::from_iter(
            (0..rng.usize(1..6)).map(|_| Aabb::around(on_grid(rng, -0.5), on_grid(rng, 0.34))),
        );
        let cuboids = Vec::from_iter(boxes.iter().map(|own| D::Shape::cuboid(own.half_extents()).unwrap()));
        let (others, mesh) = (common_shapes::<D>(rng), mesh_of(rng, &boxes));
        let tilt = Pose::<D>::new(D::Vector::ZERO, D::Rotation::from_turn(random(rng, -3.0, 3.0)));
        let tilt = if rng.bool() { tilt } else { Pose::IDENTITY };
        let mut solids = Vec::from_iter(
            cuboids
                .iter()
                .zip(&boxes)
                .map(|(shape, own)| Placed { shape, pose: tilt * Pose::at(own.centre()) }),
        );
        let mut shapes = vec![Placed { shape: &mesh, pose: tilt }];
        for shape in &others[rng.usize(..=others.len())..] {
            let pose = Pose::new(random(rng, -1.0, 1.0), D::Rotation::from_turn(random(rng, -3.0, 3.0)));
            [&mut solids, &mut shapes].into_iter().for_each(|list| list.push(Placed { shape, pose }));
        }
        envelope_agrees_with_a_count(rng, &solids, &solids);
        envelope_agrees_with_a_count(rng, &shapes, &solids);
    }
}

/// The segments come in any order and direction, and a lone box may be open.
#[test]
fn groups_in_2d() {
    check_groups::<D2>(|rng, boxes| {
        let mut segments = Vec::new();
        for &Aabb { min, max, .. } in boxes {
            let corners = [min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)];
            segments.extend((0..4).map(|side| [corners[side], corners[(side + 1) % 4]]));
        }
        if boxes.len() == 1 {
            rng.shuffle(&mut segments);
            segments[0].reverse();
            segments.truncate(rng.usize(3..=4));
        }
        Shape2::concave(segments.as_flattened()).unwrap()
    });
}

/// The mesh may be inside out, and a lone box may be a tube.
#[test]
fn groups_in_3d() {
    check_groups::<D3>(|rng, boxes| {
        const SIDES: [[u8; 4]; 6] =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let (mut corners, open) = (Vec::new(), if boxes.len() == 1 { rng.usize(..3) } else { 0 });
        for Aabb { min, max, .. } in boxes {
            let corner =
                |bits: u8| Vec3::from([0, 1, 2].map(|axis| [min, max][usize::from(bits >> axis & 1)][axis]));
            corners.extend(SIDES[open..].iter().flat_map(|&[a, b, c, d]| [a, b, c, a, c, d].map(corner)));
        }
        if rng.bool() {
            corners.reverse();
        }
        Shape3::triangle_mesh(&corners, true).unwrap()
    });
}

#[test]
fn boxes_side_by_side_show_the_flow_one_face() {
    let shape = &Shape3::cuboid(Vec3::ONE).unwrap();
    let row =
        Vec::from_iter((0..5).map(|place| Placed { shape, pose: Pose::at(Vec3::X * 2.0 * place as f32) }));
    let (line, mut area) = (Waterline { normal: Vec3::Y, height: 9.0 }, 0.0);
    let emit = &mut |facet: &Facet<D3>| area += facet.face.x;
    let facets = &mut FacetSink { motion: (Vec3::X, Vec3::ZERO), splits: false, emit };
    Envelope::of(&row).unwrap().immerse(&Pose::IDENTITY, &line, facets);
    assert!((area - 4.0).abs() < 1e-4, "it shows {area}");
}

/// They are too many to be cut against each other.
#[test]
fn shapes_that_all_cross_each_other_displace_their_union() {
    for rng in &mut (0..3).map(Rng::with_seed).collect::<Vec<_>>() {
        let mut rod = || {
            let mut half: Vec3 = random(rng, 0.05, 0.15);
            half[0] = 1.0;
            Shape3::cuboid(half).unwrap()
        };
        let rods = Vec::from_iter((0..300).map(|_| rod()));
        let mut pose = || Pose::new(random(rng, -0.1, 0.1), glam::Quat::from_turn(random(rng, -3.0, 3.0)));
        let solids = Vec::from_iter(rods.iter().map(|shape| Placed::<D3> { shape, pose: pose() }));
        envelope_agrees_with_a_count(rng, &solids, &solids);
    }
}

/// Cutting them against each other would take hours.
#[test]
fn triangles_that_all_cross_each_other_displace_nothing() {
    let rng = &mut Rng::with_seed(1);
    let corners = Vec::from_iter((0..9000).map(|_| random::<Vec3>(rng, -1.0, 1.0)));
    let (soup, cube) = (Shape3::triangle_mesh(&corners, false).unwrap(), Shape3::cuboid(Vec3::ONE).unwrap());
    let shapes = [&soup, &cube].map(|shape| Placed::<D3> { shape, pose: Pose::IDENTITY });
    assert!((Envelope::of(&shapes).unwrap().volume() - 8.0).abs() < 1e-3);
}
