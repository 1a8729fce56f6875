//! Box2D, with its default settings and its own threads.
#![allow(unsafe_code)]

use boxdd_sys::ffi::*;

use super::{Engine, SUBSTEPS};
use crate::layout::{DT, GRAVITY, Part, Role, Scene, Solid};

pub struct Box2D {
    world: b2WorldId,
    rigid: Vec<b2BodyId>,
}

fn vector([x, y, _]: [f32; 3]) -> b2Vec2 {
    b2Vec2 { x, y }
}

fn add(world: b2WorldId, part: &Part) -> b2BodyId {
    // SAFETY: the world is live, and each pointer is to a value that outlives its call.
    unsafe {
        let (mut design, mut surface) = (b2DefaultBodyDef(), b2DefaultShapeDef());
        (design.type_, design.angularVelocity) = match part.role {
            Role::Static => (b2BodyType_b2_staticBody, design.angularVelocity),
            Role::Rigid => (b2BodyType_b2_dynamicBody, design.angularVelocity),
            Role::Paddle(spin) => (b2BodyType_b2_kinematicBody, spin),
        };
        let (s, c) = part.angle.sin_cos();
        (design.position, design.rotation, surface.material.friction) =
            (vector(part.at), b2Rot { c, s }, 1.0);
        let body = b2CreateBody(world, &design);
        let shape = match part.solid {
            Solid::Ball(radius) => {
                b2CreateCircleShape(body, &surface, &b2Circle { center: vector([0.0; 3]), radius })
            }
            Solid::Cuboid([x, y, _]) => b2CreatePolygonShape(body, &surface, &b2MakeBox(0.5 * x, 0.5 * y)),
            Solid::Capsule { radius, height } => {
                let [center1, center2] =
                    [-1.0, 1.0].map(|end| vector([0.0, end * (0.5 * height - radius), 0.0]));
                b2CreateCapsuleShape(body, &surface, &b2Capsule { center1, center2, radius })
            }
            Solid::Hull(ref points) => {
                let points = Vec::from_iter(points.iter().copied().map(vector));
                let hull = b2ComputeHull(points.as_ptr(), points.len() as i32);
                b2CreatePolygonShape(body, &surface, &b2MakePolygon(&hull, 0.0))
            }
            Solid::Hills(hills) => {
                let points = Vec::from_iter(hills.line().into_iter().map(vector));
                let (count, materials) = (points.len() as i32, &raw const surface.material);
                b2CreateChain(
                    body,
                    &b2ChainDef { points: points.as_ptr(), count, materials, ..b2DefaultChainDef() },
                );
                return body;
            }
        };
        if part.role == Role::Rigid {
            b2Shape_SetDensity(shape, surface.density / b2Body_GetMass(body), true);
        }
        body
    }
}

impl Engine for Box2D {
    const NAME: &str = "Box2D";

    fn new(Scene { parts, pins }: &Scene, threads: usize) -> Self {
        // SAFETY: as in `add`.
        unsafe {
            let (gravity, mut design) = (vector([0.0, -GRAVITY, 0.0]), b2DefaultWorldDef());
            (design.gravity, design.enableSleep, design.workerCount) = (gravity, false, threads as _);
            let world = b2CreateWorld(&design);
            let all = Vec::from_iter(parts.iter().map(|part| add(world, part)));
            for pin in pins {
                let mut joint = b2DefaultRevoluteJointDef();
                [joint.base.bodyIdA, joint.base.bodyIdB] = pin.parts.map(|part| all[part]);
                [joint.base.localFrameA.p, joint.base.localFrameB.p] = pin.anchors(parts).map(vector);
                b2CreateRevoluteJoint(world, &joint);
            }
            let rigid = all.into_iter().zip(parts).filter(|(_, part)| part.role == Role::Rigid);
            Self { world, rigid: rigid.map(|(body, _)| body).collect() }
        }
    }

    fn step(&mut self) {
        // SAFETY: the world lives as long as this does.
        unsafe { b2World_Step(self.world, DT, SUBSTEPS) }
    }

    fn heights(&self) -> Vec<f32> {
        // SAFETY: so do its bodies.
        self.rigid.iter().map(|&body| unsafe { b2Body_GetPosition(body) }.y).collect()
    }
}

impl Drop for Box2D {
    fn drop(&mut self) {
        // SAFETY: nothing else has its id.
        unsafe { b2DestroyWorld(self.world) }
    }
}
