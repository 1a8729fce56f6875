//! Takes a character along a route over ledges.
//!
//! Its floor, walls, platform and real velocity have no setters: only `move_and_slide` gives them values. So that is
//! called even so, in a way that makes it come to the same end.

use std::f32::consts::FRAC_PI_2;

use impetus_gameplay::stairs::{Contact, Ground, Route};
use impetus_geometry::{Linear, Position};
use impetus_server::Handle;

use super::character::MoverDimension;
use super::stride::Stride;
use crate::servers::puppet::{Answer, with_answers};
use crate::servers::{Collision, MotionCall};

/// Margins by which the character clears the steps on another engine.
const HOVER: f32 = 4.0;

impl<D: MoverDimension> Stride<'_, D> {
    /// Returns what `move_and_slide` does. `start` is where its platform takes it.
    pub fn enact(&mut self, route: &Route<D>, velocity: D::Vector, start: D::Vector) -> bool {
        let end = start + (route.end - start) * D::free_axes(&self.character);
        D::set_velocity(&mut self.character, velocity);
        let collided =
            if D::is_selected() { self.dictate(route, velocity, end) } else { self.hover(route, start, end) };
        self.state.ground = route.ground;
        if self.character.is_instance_valid() {
            self.set_origin(end);
            if route.ground.is_some() {
                let left = if route.walls.is_empty() { velocity } else { route.heading / self.dt };
                D::set_velocity(&mut self.character, left);
            }
        }
        collided
    }

    /// On Impetus, the character's motion tests are given the route for an answer.
    fn dictate(&mut self, route: &Route<D>, velocity: D::Vector, end: D::Vector) -> bool {
        let floor = route.ground.and_then(|ground| {
            let normal = if ground.is_ledge { self.legs.up } else { ground.contact.normal };
            self.collision(&Contact { point: end + ground.contact.point, normal, ..ground.contact })
        });
        let mut met = Answer::default();
        met.collisions.extend(route.walls.iter().filter_map(|wall| self.collision(wall)));
        if met.collisions.is_empty() {
            met.collisions.extend(floor);
        } else {
            met.remainder = Position::from_origin(
                velocity * self.dt - self.legs.level(end - self.posture.transform.origin),
            );
        }

        let (body, walk, mut has_walked) = (self.posture.body.to_u64(), velocity * self.dt, false);
        let end = self.posture.locale.world(end);
        let script = move |call: &MotionCall<D>| {
            (call.body.0 == body).then(|| {
                if call.rays_block {
                    Answer { collisions: floor.into_iter().collect(), ..Answer::default() }
                } else if (call.motion - walk).length() <= 1e-5 * walk.length() {
                    has_walked = true;
                    Answer { travel: Position::from_origin(end - call.from.origin), ..met.clone() }
                } else {
                    // It follows its platform first, and slides along a wall afterwards.
                    Answer {
                        travel: Position::from_origin(if has_walked { D::Vector::ZERO } else { call.motion }),
                        ..Answer::default()
                    }
                }
            })
        };
        with_answers(script, || D::move_and_slide(&mut self.character))
    }

    fn collision(&self, contact: &Contact<D>) -> Option<Collision<D>> {
        let Contact { point, normal, collider, shapes: [own_shape, shape] } = *contact;
        let (point, server) = (self.posture.locale.world(point), D::server());
        let other = server.get(Handle(collider)).ok()?;
        let (velocity, spin, collider_id) =
            (other.velocity_at(point), other.velocity().angular, other.tag().instance);
        Some(Collision {
            point,
            normal,
            velocity,
            spin,
            depth: self.legs.margin,
            own_shape,
            collider_id,
            collider,
            shape,
        })
    }

    /// On another engine, it slides along above the steps, and is then snapped to the one at the end.
    fn hover(&mut self, route: &Route<D>, start: D::Vector, end: D::Vector) -> bool {
        // Its body would go straight through the step's corner, and fling a loose one.
        let is_loose =
            |ground: Ground<D>| self.senses.neighbour(ground.contact.collider).is_some_and(|it| it.is_rigid);
        if [self.state.ground, route.ground].into_iter().flatten().any(is_loose) {
            D::teleport(self.posture.body, self.posture.at(end));
        }
        let (legs, character) = (self.legs, &mut self.character);
        let lift = legs.up * (route.highest - legs.height(start) + HOVER * legs.margin);
        D::set_origin(character, self.posture.locale.world(self.posture.transform.origin + lift));
        let snap_length = D::replace_snap_length(character, 0.0);
        let collided = D::move_and_slide(character);
        if character.is_instance_valid() {
            D::replace_snap_length(character, snap_length);
            if route.ground.is_some() {
                D::set_origin(character, self.posture.locale.world(end));
                // The second is for an edge, and does nothing if the first has found a floor.
                for angle in [self.posture.floor_max_angle, FRAC_PI_2] {
                    D::snap(character, angle, legs.step_height);
                }
            }
        }
        collided
    }
}
