//! Our own world, with its default settings.

use impetus_base::Executor;
use impetus_dynamics::{BodyId, Mode, Simulate};
use impetus_geometry::{D2, D3};
use impetus_scenes::Stage;

use super::Engine;
use crate::layout::{Hills, Role, Scene, Solid};

/// Each dimension has its own concave shape.
pub trait Terrain: Simulate {
    fn ground(stage: &Stage<Self>, hills: Hills) -> Self::Shape;
}

impl Terrain for D2 {
    fn ground(stage: &Stage<Self>, hills: Hills) -> Self::Shape {
        let ends = Vec::from_iter(hills.line().windows(2).flatten().map(|&end| stage.vector(end)));
        Self::Shape::concave(&ends).expect("valid segments")
    }
}

impl Terrain for D3 {
    fn ground(stage: &Stage<Self>, hills: Hills) -> Self::Shape {
        let (vertices, triangles) = hills.mesh();
        let clockwise = triangles.into_iter().flat_map(|[a, b, c]| [a, c, b]);
        let corners = Vec::from_iter(clockwise.map(|index| stage.vector(vertices[index as usize])));
        Self::Shape::triangle_mesh(&corners, false).expect("a valid mesh")
    }
}

pub struct Impetus<D: Simulate> {
    stage: Stage<D>,
    rigid: Vec<BodyId>,
    paddles: Vec<(BodyId, [f32; 3], f32)>,
    seconds: f32,
}

impl<D: Terrain> Engine for Impetus<D> {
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
                Solid::Hills(hills) => D::ground(&stage, *hills),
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
