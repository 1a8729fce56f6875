//! Where a body would go if all else held still.
//!
//! A copy of the body is stepped in a world of its own, by the same code as in the real one. That world gets
//! a static copy of each shape just before the body can reach it.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use impetus_base::Executor;
use impetus_geometry::{Aabb, Linear, Vector, WorldAabb, WorldPoint, WorldTransform};

use super::view::view;
use crate::body::interaction;
use crate::broad_phase::Partition;
use crate::core::tuning::{CONTACT_MARGIN, MAX_STEP, MIN_STEP};
use crate::fluid::Swimmer;
use crate::{Body, BodyId, InputError, Mechanics, Mode, Settings, Simulate, Twist, World, drag_force};

/// Steps of travel for which shapes are fetched at once.
const FETCH_AHEAD: f32 = 4.0;

/// How a prediction begins.
#[derive(Clone, Copy, Debug)]
pub struct Throw<D: Mechanics> {
    pub from: WorldTransform<D>,
    pub velocity: D::Vector,
    pub steps: usize,
    /// Seconds.
    pub dt: f32,
}

struct Prediction<'a, D: Mechanics> {
    real: &'a World<D>,
    original: BodyId,
    world: World<D>,
    copy: BodyId,
    /// The shapes that have been copied, by body and index.
    fetched: BTreeSet<(BodyId, u32)>,
    /// All shapes in here have been.
    covered: WorldAabb<D>,
}

impl<D: Simulate> World<D> {
    /// The origin of a rigid copy of a body after each step. The copy keeps its spin. It sees the edits up
    /// to the last step or call to [`Self::queries`].
    pub fn predict_path(
        &self,
        id: BodyId,
        throw: &Throw<D>,
        executor: &Executor,
    ) -> Result<Vec<WorldPoint<D>>, InputError> {
        (D::entry_points().predict)(self, id, throw, executor)
    }

    pub(crate) fn run_prediction(
        &self,
        id: BodyId,
        throw: &Throw<D>,
        executor: &Executor,
    ) -> Result<Vec<WorldPoint<D>>, InputError> {
        InputError::check_range("the time step", throw.dt, MIN_STEP..=MAX_STEP)?;
        let mut prediction = Prediction::new(self, id, throw)?;
        Ok((0..throw.steps).map(|_| prediction.advance(throw.dt, executor)).collect())
    }
}

impl<'a, D: Simulate> Prediction<'a, D> {
    fn new(real: &'a World<D>, original: BodyId, throw: &Throw<D>) -> Result<Self, InputError> {
        let mut body = real.body(original).clone();
        body.collider.dormant = false;
        body.sensors.clear();
        body.params.max_contacts_reported = 0;
        (body.state.asleep, body.state.still_time, body.state.fat_bounds) = (false, 0.0, Aabb::empty());
        let was_rigid = body.mode().is_rigid();

        let mut world = World::new(real.settings);
        let copy = world.insert(body);
        let mut body = world.body_mut(copy);
        if !was_rigid {
            body.set_mode(Mode::Rigid);
            body.set_angular_velocity(D::Angular::ZERO)?;
        }
        body.teleport(&throw.from)?;
        body.set_linear_velocity(throw.velocity)?;
        world.commit_edits();
        Ok(Self { real, original, world, copy, fetched: BTreeSet::new(), covered: Aabb::empty() })
    }

    /// Returns the origin after the step.
    fn advance(&mut self, dt: f32, executor: &Executor) -> WorldPoint<D> {
        if !self.world.bodies[self.copy].state.asleep {
            self.feel_surroundings(dt);
            self.fetch_shapes(dt);
            if self.is_alone(dt) {
                self.world.fly(self.copy, dt);
            } else {
                self.world.step(dt, executor);
            }
        }
        self.world.bodies[self.copy].transform().origin
    }

    /// Gives the copy the gravity, damping, pull and buoyancy of where it is in the real world.
    fn feel_surroundings(&mut self, dt: f32) {
        let touches = self.touches();
        let body = &mut self.world.bodies[self.copy];
        self.world.settings = Settings {
            environment: self.real.areas.environment_around(view!(self.real), body),
            ..self.real.settings
        };
        let (pull, drag) = self.real.attraction_at(self.original, body.state.centre);
        if (pull != D::Vector::ZERO || drag > 0.0) && !body.params.custom_integrator {
            let mass = body.params.mass;
            body.state.force.linear += pull * mass + drag_force(drag, body.state.velocity.linear, mass, dt);
            // As in the real world, a weak pull must not let it fall asleep in the open.
            if !touches {
                body.state.still_time = 0.0;
            }
        }
        body.state.bounds = body.collider.bounds(&body.pose());
        let swimmer = Swimmer { is_held: touches, ..Swimmer::free(body, None, &self.world.settings) };
        if let Some(effect) = self.real.fluids.effect(view!(self.real), &swimmer, dt) {
            effect.apply(body);
        }
    }

    /// Where the copy may be during the next `seconds`, if it bounces off nothing.
    fn reach(&self, seconds: f32) -> WorldAabb<D> {
        let (body, settings) = (&self.world.bodies[self.copy], &self.world.settings);
        let force = body.state.force + body.state.constant_force;
        let acceleration =
            body.environment(&settings.environment).gravity + force.linear * body.inverse_mass();
        let radius = body.extent.outer_radius + CONTACT_MARGIN * settings.length_unit;
        let ball = Aabb::around(body.state.centre, D::Vector::splat(radius.min(Aabb::<D>::HUGE)));
        ball.swept(body.state.velocity.linear * seconds).swept(acceleration * (seconds * seconds))
    }

    /// Whether the last step left it with a manifold.
    fn touches(&self) -> bool {
        self.world
            .contacts
            .edges(self.copy)
            .iter()
            .any(|edge| !self.world.contacts[edge.pair()].contacts.is_empty())
    }

    /// Whether the next step can neither begin nor end near a shape.
    fn is_alone(&self, dt: f32) -> bool {
        let mut is_alone = !self.touches();
        if is_alone {
            self.world.broad_phase.tree(Partition::Static).query(&self.reach(dt), None, |_| {
                is_alone = false;
                ControlFlow::Break(())
            });
        }
        is_alone
    }

    fn fetch_shapes(&mut self, dt: f32) {
        let Twist { linear, angular } = self.world.bodies[self.copy].state.velocity;
        // A bounce may send it any way, a spin may add to its speed, and a conveyor may carry it off.
        let spin = angular.length() * self.world.bodies[self.copy].extent.outer_radius;
        let swerve =
            if self.world.contacts.edges(self.copy).is_empty() { 0.0 } else { (linear.length() + spin) * dt };
        if self.covered.contains(&self.reach(dt).grown(swerve)) {
            return;
        }
        self.covered = self.reach(FETCH_AHEAD * dt).grown(FETCH_AHEAD * swerve);

        let (copy, mut found) = (&self.world.bodies[self.copy], Vec::new());
        for partition in [Partition::Static, Partition::Movable, Partition::Soft] {
            self.real.broad_phase.tree(partition).query(
                &self.covered,
                Some(copy.params.filter.mask),
                |item| {
                    let (id, other) = (BodyId(item), &self.real.bodies[BodyId(item)]);
                    if id != self.original && interaction(copy, other).is_some_and(|[pushed, _]| pushed) {
                        other.collider.query(&self.covered.relative_to(&other.pose()), |index, _| {
                            found.extend(self.fetched.insert((id, index)).then_some((id, index)));
                            ControlFlow::Continue(())
                        });
                    }
                    ControlFlow::Continue(())
                },
            );
        }
        found.sort_unstable_by_key(|&(id, index)| (self.real.bodies.serial(id), index));
        for (id, index) in found {
            self.world.insert(self.real.bodies[id].still_copy_of_shape(index as usize));
        }
        self.world.commit_edits();
    }
}

impl<D: Mechanics> Body<D> {
    /// A static body with one of the shapes of this one. A conveyor goes on running.
    fn still_copy_of_shape(&self, index: usize) -> Self {
        let mut copy = Self::new(Mode::Static, self.tag);
        (copy.params.friction, copy.params.bounce) = (self.params.friction, self.params.bounce);
        (copy.params.filter, copy.surfaces) = (self.params.filter, self.surfaces.clone());
        copy.collider = self.collider.only(index);
        copy.state.surface_velocity = self.state.surface_velocity;
        copy.place(&self.state.transform, self.state.rotation);
        copy
    }
}
