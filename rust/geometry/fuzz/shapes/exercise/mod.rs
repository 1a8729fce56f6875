//! Builds a shape from any bytes and queries it. A fault is a panic.

mod build;
mod input;
mod query;

use glam::{Mat2, Mat3, Vec2, Vec3};
use impetus_geometry::d2::Shape2;
use impetus_geometry::d3::Shape3;
use impetus_geometry::{D2, D3, Dimension, Shape};

use input::Input;
use query::Trial;

const SCALES: &[f32] = &[1.0, 1.0, 1.0, 1.0, 1.0, -2.0, 1e-5, 1e5];

/// Enough cells for several blocks of a height map, and the tree over them.
const MAX_SIDE: u8 = 20;

pub fn exercise(bytes: &[u8]) {
    let input = &mut Input::new(bytes);
    match input.byte() % 5 {
        0 => in_3d(input, |input| build::hull_3d(&input.points())),
        1 => in_3d(input, |input| {
            let two_sided = input.pick(&[false, true]);
            build::mesh(&input.points(), two_sided)
        }),
        2 => in_3d(input, |input| {
            let [width, depth] = [(); 2].map(|()| usize::from(input.byte() % MAX_SIDE));
            let count = width * depth + usize::from(input.byte() == u8::MAX);
            build::height_map(width, depth, &(0..count).map(|_| input.number()).collect::<Vec<_>>())
        }),
        3 => in_2d(input, |input| build::hull_2d(&input.points())),
        _ => in_2d(input, |input| build::segments(&input.points())),
    }
}

fn probes_3d() -> [Shape3; 4] {
    [Shape3::ball(0.5), Shape3::capsule(0.25, 2.0), Shape3::cuboid(Vec3::ONE), Shape3::cylinder(0.5, 1.0)]
        .map(Result::unwrap)
}

fn probes_2d() -> [Shape2; 4] {
    [Shape2::ball(0.5), Shape2::capsule(0.25, 2.0), Shape2::cuboid(Vec2::ONE), Shape2::boundary(Vec2::Y, 0.0)]
        .map(Result::unwrap)
}

fn in_3d(input: &mut Input, build: fn(&mut Input) -> Option<Shape3>) {
    let trial = trial::<D3>(Mat3::from_diagonal(input.pick_each(SCALES)), input);
    if let Some(shape) = build(input) {
        trial.run(&shape, &probes_3d());
    }
}

fn in_2d(input: &mut Input, build: fn(&mut Input) -> Option<Shape2>) {
    let trial = trial::<D2>(Mat2::from_diagonal(input.pick_each(SCALES)), input);
    if let Some(shape) = build(input) {
        trial.run(&shape, &probes_2d());
    }
}

fn trial<D: Dimension>(stretch: D::Matrix, input: &mut Input) -> Trial<D> {
    Trial {
        stretch,
        turn: input.pick_each(&[0.0, 0.0, std::f32::consts::FRAC_PI_2, 1e-3, 0.7, -2.0]),
        place: input.pick_each(&[0.0, -1.0, -0.75, -0.5, -0.25, 0.25, 0.5, 0.75, 1.0]),
    }
}
