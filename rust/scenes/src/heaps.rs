//! Stacks and piles on a static ground. Each builder returns its rigid bodies, the highest last.

use impetus_dynamics::{BodyId, Mode, Simulate};

use crate::Stage;

/// The places of a row in 2D, or of a square in 3D, centred on the origin.
pub fn layer(axes: usize, side: usize, pitch: f32) -> impl Iterator<Item = (f32, f32)> {
    let depth = side.pow(axes as u32 - 2);
    let centred = move |index: usize, count: usize| (index as f32 - (count - 1) as f32 / 2.0) * pitch;
    (0..side * depth).map(move |index| (centred(index % side, side), centred(index / side, depth)))
}

/// One-metre shapes exactly on top of each other.
pub fn column<D: Simulate>(stage: &mut Stage<D>, shape: &D::Shape, height: usize) -> Vec<BodyId> {
    stage.add_ground(100.0);
    (0..height).map(|level| stage.add(Mode::Rigid, shape, [0.0, level as f32 + 0.5, 0.0])).collect()
}

/// One-metre cubes, each resting on two others in 2D and on four in 3D.
pub fn pyramid<D: Simulate>(stage: &mut Stage<D>, layers: usize) -> Vec<BodyId> {
    stage.add_ground(4.0 * layers as f32);
    let cube = stage.cuboid([1.0; 3]);
    let places = (0..layers)
        .flat_map(|level| layer(D::AXES, layers - level, 1.05).map(move |(x, z)| [x, level as f32 + 0.5, z]));
    places.map(|place| stage.add(Mode::Rigid, &cube, place)).collect()
}

/// Mixed shapes that drop into a pit, `side` wide and `layers` high, over a conveyor that stirs them.
pub fn pile<D: Simulate>(stage: &mut Stage<D>, side: usize, layers: usize) -> Vec<BodyId> {
    const PITCH: f32 = 1.25;
    let (width, height) = (side as f32 * PITCH, layers as f32 * PITCH + 4.0);
    let ground = stage.add_ground(width + 4.0);
    stage.launch(ground, [1.5, 0.0, 0.5]);
    for axis in (0..D::AXES).filter(|&axis| axis != 1) {
        for end in [-1.0, 1.0] {
            let (mut size, mut at) = ([width + 4.0, height, width + 4.0], [0.0, height / 2.0, 0.0]);
            (size[axis], at[axis]) = (2.0, end * (width / 2.0 + 1.0));
            stage.add(Mode::Static, &stage.cuboid(size), at);
        }
    }
    let mut random = fastrand::Rng::with_seed(1);
    let on_sphere =
        |_| (glam::Vec3::from_array([(); 3].map(|()| random.f32() - 0.5)).normalize() * 0.5).to_array();
    let rock = stage.hull((0..16).map(on_sphere));
    let shapes = [stage.ball(0.4), stage.cuboid([0.7; 3]), stage.capsule(0.35, 1.1), rock];
    let places = (0..layers)
        .flat_map(|level| layer(D::AXES, side, PITCH).map(move |(x, z)| [x, (level + 1) as f32 * PITCH, z]));
    places
        .map(|place| stage.add_turned(Mode::Rigid, &shapes[random.usize(..4)], place, 6.0 * random.f32()))
        .collect()
}
