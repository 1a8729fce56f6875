//! Our own world, with its default settings.

use impetus_base::Executor;
use impetus_dynamics::{BodyId, Mode, Simulate};
use impetus_scenes::Stage;

use super::Engine;
use crate::layout::{Role, Scene, Solid};

pub struct Impetus<D: Simulate> {
    stage: Stage<D>,
    rigid: Vec<BodyId>,
    paddles: Vec<(BodyId, [f32; 3], f32)>,
    seconds: f32,
}

impl<D: Simulate> Engine for Impetus<D> {
    const NAME: &str = "Impetus";

    fn new(Scene { parts, pins }: &Scene, threads: usize) -> Self {
        let mut stage = Stage::<D>::new();
        stage.executor = Executor::new(threads);
        stage.forbid_sleep();
        let (mut all, mut rigid, mut paddles) = (Vec::new(), Vec::new(), Vec::new());
        for part in parts {
            let shape = match &part.solid {
                Solid::Ball(radius) => stage.ball(*radius),
                Solid::Cuboid(size) => stage.cuboid(*size),
                Solid::Capsule { radius, height } => stage.capsule(*radius, *height),
                Solid::Hull(points) => stage.hull(points.iter().copied()),
            };
            let mode = match part.role {
                Role::Static => Mode::Static,
                Role::Rigid => Mode::Rigid,
                Role::Paddle(_) => Mode::Kinematic,
            };
            let id = stage.add_turned(mode, &shape, part.at, part.angle);
            match part.role {
                Role::Static => {}
                Role::Rigid => rigid.push(id),
                Role::Paddle(spin) => paddles.push((id, part.at, spin)),
            }
            all.push(id);
        }
        for pin in pins {
            stage.join_by_pin(Some(all[pin.parts[0]]), all[pin.parts[1]], pin.at);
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
