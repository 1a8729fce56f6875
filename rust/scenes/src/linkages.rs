//! Jointed scenes.

use std::f32::consts::FRAC_PI_2;

use impetus_dynamics::{Angles, Axis, BodyId, Joint, JointId, Mode, Simulate};
use impetus_geometry::{Pose, Rotation};

use crate::Stage;

impl<D: Simulate> Stage<D> {
    /// Joins `second` to `first` or the world, at a pivot whose x axis is turned by `angle` about z.
    pub fn join(
        &mut self,
        (first, second): (Option<BodyId>, BodyId),
        (at, angle): ([f32; 3], f32),
        design: impl FnOnce([Pose<D>; 2]) -> Joint<D>,
    ) -> JointId {
        let pivot = Pose::new(self.vector(at), D::Rotation::from_turn(self.about_z(angle)));
        let bodies = [first, Some(second)];
        let frames =
            bodies.map(|body| body.map_or(pivot, |id| pivot.relative_to(&self.world.body(id).pose())));
        self.world.add_joint(bodies, design(frames), 0).expect("a valid joint")
    }

    pub fn join_by_pin(&mut self, first: Option<BodyId>, second: BodyId, at: [f32; 3]) -> JointId {
        self.join((first, second), (at, 0.0), Joint::pin)
    }
}

/// Half-metre links that hang from `top`, `lean` radians from straight down.
pub fn chain<D: Simulate>(stage: &mut Stage<D>, top: [f32; 3], links: usize, lean: f32) -> Vec<BodyId> {
    let link = stage.capsule(0.12, 0.5);
    let down = D::Rotation::from_turn(stage.about_z(lean)).rotate(stage.vector([0.0, -0.5, 0.0]));
    let down = stage.describe(down);
    let along = |links: f32| (glam::Vec3::from(top) + down * links).to_array();
    let mut bodies = Vec::new();
    for index in 0..links {
        let body = stage.add_turned(Mode::Rigid, &link, along(index as f32 + 0.5), lean);
        stage.join_by_pin(bodies.last().copied(), body, along(index as f32));
        bodies.push(body);
    }
    bodies
}

/// A curtain of swinging chains.
pub fn chains<D: Simulate>(stage: &mut Stage<D>, count: usize) -> Vec<BodyId> {
    let lean = |index: usize| 0.6 + 0.01 * (index % 5) as f32;
    (0..count).flat_map(|index| chain(stage, [0.9 * index as f32, 0.0, 0.0], 16, lean(index))).collect()
}

/// Eleven bodies that stand with their hips at `[x, y, z]`, with limits on every joint.
pub fn ragdoll<D: Simulate>(stage: &mut Stage<D>, [x, y, z]: [f32; 3]) -> Vec<BodyId> {
    let at = |right: f32, up: f32| [x + right, y + up, z];
    let socket = |frames| Joint {
        angular: [Axis::between(-0.5, 0.5), Axis::between(-0.8, 0.8), Axis::FREE],
        angles: Angles::Cone,
        ..Joint::pin(frames)
    };
    let knee = |frames| Joint::hinge(frames, Axis::between(-1.0, 1.0));
    let (trunk, bone) = (stage.cuboid([0.44, 0.4, 0.26]), stage.capsule(0.11, 0.5));
    let [hips, chest] = [0.0, 0.44].map(|up| stage.add(Mode::Rigid, &trunk, at(0.0, up)));
    let head = stage.add(Mode::Rigid, &stage.ball(0.16), at(0.0, 0.84));
    stage.join((Some(hips), chest), (at(0.0, 0.22), FRAC_PI_2), socket);
    stage.join((Some(chest), head), (at(0.0, 0.66), FRAC_PI_2), socket);

    let mut bodies = vec![hips, chest, head];
    for (parent, right, up) in
        [(chest, -0.36, 0.6), (chest, 0.36, 0.6), (hips, -0.12, -0.22), (hips, 0.12, -0.22)]
    {
        let [upper, lower] = [0.25, 0.75].map(|down| stage.add(Mode::Rigid, &bone, at(right, up - down)));
        stage.join((Some(parent), upper), (at(right, up), -FRAC_PI_2), socket);
        stage.join((Some(upper), lower), (at(right, up - 0.5), 0.0), knee);
        bodies.extend([upper, lower]);
    }
    bodies
}

/// Rows of ragdolls that fall on each other.
pub fn ragdolls<D: Simulate>(stage: &mut Stage<D>, columns: usize, rows: usize) -> Vec<BodyId> {
    stage.add_ground(2.0 * columns as f32 + 40.0);
    let mut bodies = Vec::new();
    for index in 0..columns * rows {
        let (column, row) = ((index % columns) as f32, (index / columns) as f32);
        let doll = ragdoll(stage, [1.6 * (column - 0.5 * columns as f32) + 0.3 * row, 1.4 + 2.5 * row, 0.0]);
        let shove = [(index % 3) as f32 - 1.0, 0.0, (index % 4) as f32 - 1.5];
        stage.launch(doll[1], shove);
        bodies.extend(doll);
    }
    bodies
}
