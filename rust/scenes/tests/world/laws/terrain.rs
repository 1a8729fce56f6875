//! Flat props on rough ground.

use glam::{Mat3, Vec3};
use impetus_dynamics::Mode;
use impetus_geometry::d3::Shape3;
use impetus_geometry::{D3, Rotation, Transform};

use super::rest::damped;
use super::{Dice, assert_law_and_for, ensure};

/// Of the ground's grid, whose cells are a metre wide.
const HALF: i32 = 8;
/// The slop.
const DEEPEST: f32 = 0.005;

struct Ground(Vec<[Vec3; 3]>);

impl Ground {
    /// A bowl with bumps.
    fn random(dice: &mut Dice) -> Self {
        let (bumps, side) = (dice.pick(&[0.03, 0.1, 0.25, 0.5]), 2 * HALF + 1);
        let points = Vec::from_iter((0..side * side).map(|index| {
            let [x, z] = [index % side, index / side].map(|place| (place - HALF) as f32);
            Vec3::new(x, 0.02 * (x * x + z * z) + dice.between(0.0, bumps), z)
        }));
        let corners = (0..side - 1).flat_map(|z| (0..side - 1).map(move |x| z * side + x));
        let faces = corners.flat_map(|at| [[at, at + 1, at + side], [at + 1, at + side + 1, at + side]]);
        Self(faces.map(|face| face.map(|corner| points[corner as usize])).collect())
    }

    /// How deep any of a fine grid of its points is, by the distance that `inside` gives.
    fn depth(&self, frame: &Transform<D3>, reach: f32, inside: impl Fn(Vec3) -> f32) -> f32 {
        const STEPS: usize = 48;
        let near = self.0.iter().filter(|[corner, ..]| corner.distance(frame.origin) < reach + 1.6);
        let shares = || {
            (0..=STEPS).flat_map(|u| (0..=STEPS - u).map(move |v| [u, v].map(|n| n as f32 / STEPS as f32)))
        };
        let points = near.flat_map(|&[a, b, c]| shares().map(move |[u, v]| a + (b - a) * u + (c - a) * v));
        points.map(|point| inside(frame.basis.transpose() * (point - frame.origin))).fold(0.0, f32::max)
    }
}

#[test]
fn a_flat_prop_falls_asleep_on_rough_ground_and_not_in_it() {
    // The rare ones lie across a ridge, reach a facet that is behind the plane of another, tip onto a bump, or
    // wobble on a rim.
    assert_law_and_for(100, &[254, 281, 770, 1017, 1655, 4188, 4594, 5547, 6715, 7048], |dice, _| {
        let ground = Ground::random(dice);
        let mut stage = damped::<D3>(dice.time_step()).stage;
        stage.add(Mode::Static, &Shape3::triangle_mesh(ground.0.as_flattened(), false).unwrap(), [0.0; 3]);
        let half = Vec3::new(dice.between(0.3, 1.3), dice.between(0.05, 0.25), dice.between(0.3, 0.6));
        let form = dice.count(0, 2);
        let shape = match form {
            0 => stage.cuboid((half * 2.0).into()),
            1 => stage
                .hull((0..8).map(|bits| [0, 1, 2].map(|axis| half[axis] * [-1.0, 1.0][bits >> axis & 1]))),
            _ => Shape3::cylinder(half.z, 2.0 * half.y).unwrap(),
        };
        let prop = stage.add(Mode::Rigid, &shape, [0.0; 3]);
        let basis: Mat3 = glam::Quat::from_turn(dice.vector(0.3).with_y(dice.between(0.0, 6.0))).to_matrix();
        stage.body(prop).set_transform(&Transform { basis, origin: dice.vector(2.0).with_y(1.5) }).unwrap();
        let steps = (1.0 / stage.dt) as usize;
        let rests = (0..20).any(|_| stage.run(steps).stats().awake_bodies == 0);
        let depth = ground.depth(stage.world.body(prop).transform(), half.length(), |point| match form {
            2 => (half.z - point.with_y(0.0).length()).min(half.y - point.y.abs()),
            _ => (half - point.abs()).min_element(),
        });
        let about = format!("form {form}, {half}, step {}", stage.dt);
        let rolls = form == 2 && stage.world.body(prop).transform().basis.y_axis.y.abs() < 0.5;
        ensure(rests || rolls, || {
            format!("it stays awake at {:?}, {about}", stage.world.body(prop).velocity())
        })?;
        ensure(depth <= DEEPEST, || format!("it is {depth} deep, {about}"))
    });
}
