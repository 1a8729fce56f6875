//! The Rapier crates, with their default settings.

use super::Engine;
use crate::layout::{Hills, Role, Scene, Solid};

/// The two crates have the same names for different types, so no generic function can serve both.
macro_rules! rapier_engine {
    ($name:ident, $rapier:ident, $about_z:expr, $cuboid:expr, $ground:expr) => {
        pub struct $name($rapier::pipeline::PhysicsWorld);

        impl Engine for $name {
            const NAME: &str = "Rapier";

            /// It uses the rayon pool that it is called from.
            fn new(Scene { parts, pins }: &Scene, _threads: usize) -> Self {
                use $rapier::prelude::*;
                let vector = |components: &[f32; 3]| Vector::from_slice(components);
                let (mut world, mut all) = (PhysicsWorld::new(), Vec::new());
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
                        Solid::Hills(hills) => $ground(*hills),
                    };
                    let body = match part.role {
                        Role::Static => RigidBodyBuilder::fixed(),
                        Role::Rigid => RigidBodyBuilder::dynamic().can_sleep(false),
                        Role::Paddle(spin) => {
                            RigidBodyBuilder::kinematic_velocity_based().angvel($about_z(spin))
                        }
                    };
                    let body = body.translation(vector(&part.at)).rotation($about_z(part.angle));
                    // A paddle is to turn about its origin, which is its centre of mass only if it has no mass.
                    let mass = if part.role == Role::Rigid { 1.0 } else { 0.0 };
                    all.push(world.insert(body, collider.friction(1.0).mass(mass)).0);
                }
                for pin in pins {
                    let [a, b] = pin.anchors(parts).map(|anchor| vector(&anchor));
                    let joint = GenericJointBuilder::new(JointAxesMask::LIN_AXES).contacts_enabled(false);
                    let joint = joint.local_anchor1(a).local_anchor2(b);
                    world.insert_impulse_joint(all[pin.parts[0]], all[pin.parts[1]], joint);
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

rapier_engine!(
    Rapier2,
    rapier2d,
    std::convert::identity,
    |[x, y, _]: [f32; 3]| ColliderBuilder::cuboid(x, y),
    |hills: Hills| ColliderBuilder::polyline(
        hills.line().iter().map(|end| Vector::from_slice(end)).collect(),
        None
    )
);
rapier_engine!(
    Rapier3,
    rapier3d,
    |turn: f32| Vector::Z * turn,
    |[x, y, z]: [f32; 3]| ColliderBuilder::cuboid(x, y, z),
    |hills: Hills| {
        let (vertices, triangles) = hills.mesh();
        let vertices = vertices.into_iter().map(Vector::from).collect();
        ColliderBuilder::trimesh_with_flags(vertices, triangles, TriMeshFlags::FIX_INTERNAL_EDGES)
            .expect("a valid mesh")
    }
);
