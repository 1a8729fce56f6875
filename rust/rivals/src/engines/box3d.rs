//! Box3D, with its default settings and its own threads.
#![allow(unsafe_code)]

use boxddd_sys::ffi::*;

use super::{Engine, SUBSTEPS};
use crate::layout::{DT, GRAVITY, Part, Role, Scene, Solid};

pub struct Box3D {
    world: b3WorldId,
    rigid: Vec<b3BodyId>,
}

fn vector([x, y, z]: [f32; 3]) -> b3Vec3 {
    b3Vec3 { x, y, z }
}

fn add(world: b3WorldId, part: &Part) -> b3BodyId {
    // SAFETY: the world is live, and each pointer is to a value that outlives its call.
    unsafe {
        let (mut design, mut surface) = (b3DefaultBodyDef(), b3DefaultShapeDef());
        (design.type_, design.angularVelocity) = match part.role {
            Role::Static => (b3BodyType_b3_staticBody, design.angularVelocity),
            Role::Rigid => (b3BodyType_b3_dynamicBody, design.angularVelocity),
            Role::Paddle(spin) => (b3BodyType_b3_kinematicBody, vector([0.0, 0.0, spin])),
        };
        let (sin, s) = (0.5 * part.angle).sin_cos();
        (design.position, design.rotation) = (vector(part.at), b3Quat { v: vector([0.0, 0.0, sin]), s });
        surface.baseMaterial.friction = 1.0;
        let body = b3CreateBody(world, &design);
        let shape = match part.solid {
            Solid::Ball(radius) => {
                b3CreateSphereShape(body, &surface, &b3Sphere { center: vector([0.0; 3]), radius })
            }
            Solid::Cuboid([x, y, z]) => {
                let cuboid = b3MakeBoxHull(0.5 * x, 0.5 * y, 0.5 * z);
                b3CreateHullShape(body, &surface, (&raw const cuboid).cast())
            }
            Solid::Capsule { radius, height } => {
                let [center1, center2] =
                    [-1.0, 1.0].map(|end| vector([0.0, end * (0.5 * height - radius), 0.0]));
                b3CreateCapsuleShape(body, &surface, &b3Capsule { center1, center2, radius })
            }
            Solid::Hull(ref points) => {
                let points = Vec::from_iter(points.iter().copied().map(vector));
                let hull = b3CreateHull(points.as_ptr(), points.len() as i32, points.len() as i32);
                let shape = b3CreateHullShape(body, &surface, hull);
                b3DestroyHull(hull);
                shape
            }
            Solid::Hills(hills) => {
                let (vertices, mut triangles) = hills.mesh();
                let mut vertices = Vec::from_iter(vertices.into_iter().map(vector));
                let design = b3MeshDef {
                    vertices: vertices.as_mut_ptr(),
                    vertexCount: vertices.len() as i32,
                    indices: triangles.as_mut_ptr().cast(),
                    triangleCount: triangles.len() as i32,
                    identifyEdges: true,
                    ..std::mem::zeroed()
                };
                // The shape only borrows it. It is small, and lasts as long as the program.
                let mesh = b3CreateMesh(&design, std::ptr::null_mut(), 0);
                b3CreateMeshShape(body, &surface, mesh, vector([1.0; 3]))
            }
        };
        if part.role == Role::Rigid {
            b3Shape_SetDensity(shape, surface.density / b3Body_GetMass(body), true);
        }
        body
    }
}

impl Engine for Box3D {
    const NAME: &str = "Box3D";

    fn new(Scene { parts, pins }: &Scene, threads: usize) -> Self {
        // SAFETY: as in `add`.
        unsafe {
            let (gravity, mut design) = (vector([0.0, -GRAVITY, 0.0]), b3DefaultWorldDef());
            (design.gravity, design.enableSleep, design.workerCount) = (gravity, false, threads as _);
            let world = b3CreateWorld(&design);
            let all = Vec::from_iter(parts.iter().map(|part| add(world, part)));
            for pin in pins {
                let mut joint = b3DefaultSphericalJointDef();
                [joint.base.bodyIdA, joint.base.bodyIdB] = pin.parts.map(|part| all[part]);
                [joint.base.localFrameA.p, joint.base.localFrameB.p] = pin.anchors(parts).map(vector);
                b3CreateSphericalJoint(world, &joint);
            }
            let rigid = all.into_iter().zip(parts).filter(|(_, part)| part.role == Role::Rigid);
            Self { world, rigid: rigid.map(|(body, _)| body).collect() }
        }
    }

    fn step(&mut self) {
        // SAFETY: the world lives as long as this does.
        unsafe { b3World_Step(self.world, DT, SUBSTEPS) }
    }

    fn heights(&self) -> Vec<f32> {
        // SAFETY: so do its bodies.
        self.rigid.iter().map(|&body| unsafe { b3Body_GetPosition(body) }.y).collect()
    }
}

impl Drop for Box3D {
    fn drop(&mut self) {
        // SAFETY: nothing else has its id.
        unsafe { b3DestroyWorld(self.world) }
    }
}
