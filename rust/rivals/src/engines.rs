//! The same few operations on each engine. Nothing sleeps, and every friction and mass is one.

use impetus_base::Executor;
use impetus_dynamics::{BodyId, Mode, Simulate};
use impetus_scenes::Stage;

use crate::layout::{Part, Role, Solid};

pub trait Engine: Send {
    fn new(parts: &[Part], threads: usize) -> Self;
    fn step(&mut self);
    /// Of the rigid bodies, to show that both engines did the same work.
    fn heights(&self) -> Vec<f32>;
}

pub struct Impetus<D: Simulate> {
    stage: Stage<D>,
    rigid: Vec<BodyId>,
    paddles: Vec<(BodyId, [f32; 3], f32)>,
    seconds: f32,
}

impl<D: Simulate> Engine for Impetus<D> {
    fn new(parts: &[Part], threads: usize) -> Self {
        let mut stage = Stage::<D>::new();
        stage.executor = Executor::new(threads);
        stage.forbid_sleep();
        let (mut rigid, mut paddles) = (Vec::new(), Vec::new());
        for part in parts {
            let shape = match &part.solid {
                Solid::Ball(radius) => stage.ball(*radius),
                Solid::Cuboid(size) => stage.cuboid(*size),
                Solid::Capsule { radius, height } => stage.capsule(*radius, *height),
                Solid::Hull(points) => stage.hull(points.iter().copied()),
            };
            let mut add = |mode| stage.add_turned(mode, &shape, part.at, part.angle);
            match part.role {
                Role::Static => _ = add(Mode::Static),
                Role::Rigid => rigid.push(add(Mode::Rigid)),
                Role::Paddle(spin) => paddles.push((add(Mode::Kinematic), part.at, spin)),
            }
        }
        Self { stage, rigid, paddles, seconds: 0.0 }
    }

    fn step(&mut self) {
        self.seconds += self.stage.dt;
        for &(id, at, spin) in &self.paddles {
            let transform = self.stage.transform(at, spin * self.seconds);
            self.stage.body(id).set_transform(&transform).expect("a valid transform");
        }
        self.stage.run(1);
    }

    fn heights(&self) -> Vec<f32> {
        self.rigid.iter().map(|&id| self.stage.position(id).y).collect()
    }
}

/// The two crates have the same names for different types, so no generic function can serve both.
macro_rules! rapier_engine {
    ($name:ident, $rapier:ident, $about_z:expr, $cuboid:expr) => {
        pub struct $name($rapier::pipeline::PhysicsWorld);

        impl Engine for $name {
            /// It uses the rayon pool that it is called from.
            fn new(parts: &[Part], _threads: usize) -> Self {
                use $rapier::prelude::*;
                let vector = |components: &[f32; 3]| Vector::from_slice(components);
                let mut world = PhysicsWorld::new();
                for part in parts {
                    let collider = match &part.solid {
                        Solid::Ball(radius) => ColliderBuilder::ball(*radius),
                        Solid::Cuboid(size) => $cuboid(size.map(|side| 0.5 * side)),
                        Solid::Capsule { radius, height } => {
                            ColliderBuilder::capsule_y(0.5 * height - radius, *radius)
                        }
                        Solid::Hull(points) => {
                            ColliderBuilder::convex_hull(&Vec::from_iter(points.iter().map(vector)))
                                .expect("a solid hull")
                        }
                    };
                    let body = match part.role {
                        Role::Static => RigidBodyBuilder::fixed(),
                        Role::Rigid => RigidBodyBuilder::dynamic().can_sleep(false),
                        Role::Paddle(spin) => {
                            RigidBodyBuilder::kinematic_velocity_based().angvel($about_z(spin))
                        }
                    };
                    let body = body.translation(vector(&part.at)).rotation($about_z(part.angle));
                    world.insert(body, collider.friction(1.0).mass(1.0));
                }
                Self(world)
            }

            fn step(&mut self) {
                self.0.step();
            }

            fn heights(&self) -> Vec<f32> {
                let rigid = self.0.bodies.iter().filter(|(_, body)| body.is_dynamic());
                rigid.map(|(_, body)| body.translation().y).collect()
            }
        }
    };
}

rapier_engine!(Rapier2, rapier2d, std::convert::identity, |[x, y, _]: [f32; 3]| ColliderBuilder::cuboid(
    x, y
));
rapier_engine!(Rapier3, rapier3d, |turn: f32| Vector::Z * turn, |[x, y, z]: [f32; 3]| {
    ColliderBuilder::cuboid(x, y, z)
});
