//! Mixed shapes that never come to rest, which is the narrow phase's hardest work.

use glam::{Quat, Vec3};
use impetus_dynamics::{BodyId, Mode};
use impetus_geometry::d3::Shape3;
use impetus_geometry::{D2, D3, Pose, Transform};

use crate::Stage;

/// Call it before each step, with that step's number, to keep a scene moving.
pub type Driver<D> = Box<dyn FnMut(&mut Stage<D>, usize)>;

/// A ball, a cube, a capsule, a rock and a cylinder, each under 1.25 m across.
fn mixed(stage: &Stage<D3>) -> [Shape3; 5] {
    let on_sphere = |index: i32| {
        let (y, (sin, cos)) = (1.0 - (index as f32 + 0.5) / 8.0, (index as f32 * 2.4).sin_cos());
        [0.5 * cos * (1.0 - y * y).sqrt(), 0.5 * y, 0.5 * sin * (1.0 - y * y).sqrt()]
    };
    let cylinder = Shape3::cylinder(0.35, 0.7).expect("a valid size");
    [
        stage.ball(0.4),
        stage.cuboid([0.7; 3]),
        stage.capsule(0.35, 1.1),
        stage.hull((0..16).map(on_sphere)),
        cylinder,
    ]
}

fn tumbled(position: Vec3, random: &mut fastrand::Rng) -> Transform<D3> {
    Pose::new(position, Quat::from_array([(); 4].map(|()| random.f32() - 0.5)).normalize()).into()
}

fn scatter(stage: &mut Stage<D3>, places: impl Iterator<Item = Vec3>) -> Vec<BodyId> {
    let (shapes, mut random) = (mixed(stage), fastrand::Rng::with_seed(1));
    let add = |place: Vec3| {
        let id = stage.add(Mode::Rigid, &shapes[random.usize(..shapes.len())], place.to_array());
        stage.body(id).set_transform(&tumbled(place, &mut random)).expect("a valid transform");
        id
    };
    places.map(add).collect()
}

/// A drum with paddles, 14 m across, that turns with 52 shapes in each of its `slices`.
pub fn drum(stage: &mut Stage<D3>, slices: usize) -> Driver<D3> {
    let length = slices as f32 * 1.25;
    let drum = stage.add(Mode::Kinematic, &stage.cuboid([16.0, 16.0, 1.0]), [0.0; 3]);
    let end = |side: f32| Transform::at(Vec3::Z * side * (length + 1.0) / 2.0);
    let mut parts = vec![(stage.cuboid([16.0, 16.0, 1.0]), end(1.0))];
    for index in 0..16 {
        let around = |radius| {
            stage.transform([0.0; 3], index as f32 * std::f32::consts::FRAC_PI_8)
                * Transform::at(Vec3::Y * radius)
        };
        parts.push((stage.cuboid([3.3, 1.0, length]), around(7.5)));
        if index % 4 == 0 {
            parts.push((stage.cuboid([0.5, 1.2, length]), around(6.5)));
        }
    }
    stage.body(drum).set_shape_transform(0, end(-1.0)).expect("a valid transform");
    for (shape, transform) in parts {
        stage.body(drum).add_shape(shape, 0, transform, false).expect("a valid transform");
    }
    let middle = Vec3::new(3.5, 3.5, (slices - 1) as f32 / 2.0);
    let place = |index: usize| {
        (Vec3::new((index % 8) as f32, (index / 8 % 8) as f32, (index / 64) as f32) - middle) * 1.25
    };
    scatter(stage, (0..64 * slices).map(place).filter(|place| place.truncate().length() < 5.8));
    Box::new(move |stage, step| {
        let transform = stage.transform([0.0; 3], 0.6 * stage.dt * step as f32);
        stage.body(drum).set_transform(&transform).expect("a valid transform");
    })
}

/// A 2D drum with paddles, a little over half full, that is `side` shapes across.
pub fn wheel(stage: &mut Stage<D2>, side: usize) -> Driver<D2> {
    const STAVES: usize = 32;
    const PITCH: f32 = 0.4;
    const RIM_SPEED: f32 = 3.5;
    let (radius, wheel) = (side as f32 * PITCH / 2.0, stage.add_shapeless(Mode::Kinematic));
    for index in 0..STAVES {
        let turn = stage.transform([0.0; 3], index as f32 * std::f32::consts::TAU / STAVES as f32);
        let paddle = (index % 4 == 0).then_some(([0.5, 1.2, 1.0], radius - 0.3));
        for (size, out) in paddle.into_iter().chain([([0.2 * (radius + 1.0), 1.0, 1.0], radius + 0.5)]) {
            let (shape, place) = (stage.cuboid(size), turn * stage.transform([0.0, out, 0.0], 0.0));
            stage.body(wheel).add_shape(shape, 0, place, false).expect("a valid transform");
        }
    }
    let shapes = [stage.ball(0.14), stage.cuboid([0.25; 3]), stage.capsule(0.1, 0.36)];
    for index in 0..side * side {
        let [x, y] = [index % side, index / side].map(|cell| cell as f32 * PITCH - radius);
        if x.hypot(y) < radius - 1.2 && y < 0.3 * radius {
            stage.add_turned(Mode::Rigid, &shapes[index % shapes.len()], [x, y, 0.0], index as f32);
        }
    }
    Box::new(move |stage, step| {
        let transform = stage.transform([0.0; 3], RIM_SPEED / radius * stage.dt * step as f32);
        stage.body(wheel).set_transform(&transform).expect("a valid transform");
    })
}

/// Three layers of shapes, `side` square, that fall on a height map in a bowl and are lifted to fall again.
pub fn rain(stage: &mut Stage<D3>, side: usize) -> Driver<D3> {
    const PERIOD: usize = 240;
    let hills = move |x: f32, z: f32| {
        let rim = (x.abs().max(z.abs()) - side as f32 - 1.0).max(0.0);
        0.9 * (x * 0.31).sin() * (z * 0.27).cos() + 0.2 * (x * 0.7 + z * 0.6).sin() + 3.0 * rim
    };
    let width = 2 * side + 9;
    let centred = |index: usize| index as f32 - (width / 2) as f32;
    let heights: Vec<f32> =
        (0..width * width).map(|index| hills(centred(index % width), centred(index / width))).collect();
    stage.add(Mode::Static, &Shape3::height_map(width, width, &heights).expect("valid heights"), [0.0; 3]);
    let above = move |index: usize, height: f32| {
        let [x, z] = [index, index / side].map(|cell| 2.0 * (cell % side) as f32 + 1.0 - side as f32);
        Vec3::new(x, hills(x, z) + height, z)
    };
    let layer = |index: usize| (index / (side * side)) as f32;
    let bodies = scatter(stage, (0..3 * side * side).map(|index| above(index, 1.0 + 1.25 * layer(index))));
    let mut random = fastrand::Rng::with_seed(2);
    Box::new(move |stage, step| {
        for turn in step * bodies.len() / PERIOD..(step + 1) * bodies.len() / PERIOD {
            // A large prime spreads the drops over the ground.
            let index = turn * 7919 % bodies.len();
            stage
                .body(bodies[index])
                .set_transform(&tumbled(above(index, 5.5), &mut random))
                .expect("a valid transform");
            stage.launch(bodies[index], [0.0, -1.0, 0.0]);
        }
    })
}
