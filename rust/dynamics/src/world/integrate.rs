//! Takes bodies into the solver with their forces, and moves them by its result.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicBool, Ordering};

use impetus_base::{Disjoint, Workers, prefetch, prefetch_bytes};
use impetus_geometry::{Aabb, Linear, Rotation, Vector};

use super::islands::Outline;
use crate::body::limited;
use crate::broad_phase::Partition;
use crate::contact::Jams;
use crate::core::tuning::{BOUNCE_FALL_STEPS, ISLAND_PERIOD, MAX_COORDINATE, MIN_BOUNCE_SPEED};
use crate::solver::{Drive, Inertial, SolverBody};
use crate::{Body, BodyId, Mechanics, Mode, Settings, Twist, World};

const GRAIN: usize = 32;
const BODIES_AHEAD: usize = 4;

/// What one block of moved bodies leaves for the serial work, which then need not visit them.
#[derive(Default)]
pub(crate) struct Moves<D: Mechanics> {
    /// With their new fat bounds.
    outgrown: Vec<(BodyId, Aabb<D>)>,
    reporters: Vec<BodyId>,
}

impl<D: Mechanics> World<D> {
    /// Gives each active kinematic body the velocity that takes it to its target in this step.
    pub(crate) fn aim_kinematic_bodies(&mut self, dt: f32) {
        for place in 0..self.graph.active.len() {
            let id = self.graph.active[place];
            if self.bodies.mode(id) != Mode::Kinematic {
                continue;
            }
            let state = &mut self.bodies[id].state;
            state.velocity =
                state.target.and_then(|target| target.split()).map_or(Twist::ZERO, |(target, _)| {
                    let turn = (target.rotation * state.rotation.inverse()).to_turn();
                    Twist::new(target.position - state.centre, turn) * (1.0 / dt)
                });
            state.record_entry(self.step_count);
            self.wake_in_way_of(id, dt);
        }
    }

    /// Fills the solver's slots. Returns whether any body asks for continuous collision.
    pub(crate) fn load_bodies(&mut self, dt: f32, workers: &mut Workers) -> bool {
        let any_continuous = AtomicBool::new(false);
        let (plan, solver) = (&self.scratch.plan, &mut self.scratch.solver_bodies);
        let (bodies, roles, settings) = (&self.bodies, &self.graph.roles, &self.settings);
        let substeps = settings.substeps_in(dt);
        solver.resize(plan.bodies.len());
        let (drives, inertials) = (Disjoint::new(&mut solver.drives), Disjoint::new(&mut solver.inertials));
        workers.for_each_chunk(&mut solver.states[1..], GRAIN, |first, states| {
            for (slot, state) in (first + 1..).zip(states) {
                let id = plan.bodies[slot];
                if let Some(next) = plan.bodies.get(slot + BODIES_AHEAD) {
                    prefetch_bytes(&bodies[*next], std::mem::offset_of!(Body<D>, collider));
                }
                // SAFETY: the chunks do not overlap.
                let (drive, inertial) = unsafe { (drives.get_mut(slot), inertials.get_mut(slot)) };
                (*state, *drive, *inertial) = if roles[id].mode.is_rigid() {
                    if bodies[id].params.continuous {
                        any_continuous.store(true, Ordering::Relaxed);
                    }
                    bodies[id].as_rigid(settings, dt, substeps << roles[id].tier)
                } else {
                    bodies[id].as_guest(settings.length_unit)
                };
            }
        });
        any_continuous.into_inner()
    }

    /// Moves the rigid bodies by the solver's result.
    pub(crate) fn move_rigid_bodies(&mut self, dt: f32, workers: &mut Workers) {
        let (plan, solver) = (&self.scratch.plan, &self.scratch.solver_bodies);
        let (settings, step) = (&self.settings, self.step_count);
        let bodies = Disjoint::new(self.bodies.records_mut());
        let (roles, substeps) = (&self.graph.roles, settings.substeps_in(dt));
        let jams = Jams {
            plan,
            solver,
            contacts: &self.contacts,
            joints: &self.joints,
            length_unit: settings.length_unit,
        };
        let scenery = self.broad_phase.tree(Partition::Static);
        // SAFETY: only called for static bodies, which this stage does not write.
        let static_body = |id: BodyId| unsafe { bodies.get(id.index()) };
        let judges_islands = step % ISLAND_PERIOD == 1;
        self.scratch.outlines.resize(plan.rigid_slots.end as usize, Outline::default());
        let outlines = Disjoint::new(&mut self.scratch.outlines);
        let blocks =
            workers.collect(plan.rigid_slots.len(), GRAIN, &mut self.scratch.moves, |range, moves| {
                moves.outgrown.clear();
                moves.reporters.clear();
                for slot in range.start + 1..range.end + 1 {
                    let id = plan.bodies[slot];
                    if let Some(next) = plan.bodies.get(slot + BODIES_AHEAD) {
                        prefetch(bodies.address(next.index()));
                    }
                    // SAFETY: a body has one slot.
                    let body = unsafe { bodies.get_mut(id.index()) };
                    let (mut velocity, mut delta) = solver.outcome(slot);
                    if let Some(share) = jams.restraint(slot, body, velocity, substeps << roles[id].tier) {
                        (velocity, delta) = (velocity * share, delta * share);
                    }
                    if let Some(stop) = body.sweep_through_scenery(delta, scenery, static_body) {
                        (velocity, delta) =
                            (stop.velocity(velocity, body.fall(settings, dt)), stop.cut(delta));
                    }
                    body.state.record_entry(step);
                    body.finish_step(velocity, delta, settings, dt);
                    if body.update_bounds(body.state.velocity.linear * dt) {
                        moves.outgrown.push((id, body.state.fat_bounds));
                    }
                    moves.reporters.extend((body.params.max_contacts_reported > 0).then_some(id));
                    if judges_islands {
                        // SAFETY: the ranges do not overlap.
                        *unsafe { outlines.get_mut(slot) } = Outline::of(body, settings, step);
                    }
                }
            });

        self.scratch.reporters.clear();
        for moves in blocks {
            self.broad_phase.update_all(&moves.outgrown, &self.bodies);
            self.scratch.reporters.extend(&moves.reporters);
        }
    }

    /// The step of a rigid body that nothing can touch, without the solver.
    pub(crate) fn fly(&mut self, id: BodyId, dt: f32) {
        let (body, substeps) = (&mut self.bodies[id], self.settings.substeps_in(dt));
        let (mut state, mut drive, _) = body.as_rigid(&self.settings, dt, substeps);
        for done in 1..=substeps {
            state.advance(dt / substeps as f32);
            if done < substeps {
                state.carry_over(&mut drive);
            }
        }
        body.finish_step(D::unpack(&state.velocity), D::unpack(&state.delta), &self.settings, dt);
        self.broad_phase.mark_edited(id);
    }

    /// Puts kinematic bodies at their targets. Those that stood still, and static ones, leave the active set.
    pub(crate) fn move_kinematic_bodies(&mut self, dt: f32) {
        for place in (0..self.graph.active.len()).rev() {
            let id = self.graph.active[place];
            if self.bodies.mode(id).is_rigid() {
                continue;
            }
            let body = &mut self.bodies[id];
            let target = body.state.target.take().and_then(|target| Some((target, target.split()?.0)));
            if let Some((target, pose)) = target {
                body.place(&target, pose.rotation);
                if body.update_bounds(body.state.velocity.linear * dt) {
                    self.broad_phase.update(id, body);
                }
            }
            if body.params.is_kinematic_reporter() {
                self.scratch.reporters.push(id);
            } else if target.is_none() {
                self.graph.deactivate(id);
            }
        }
    }
}

type Slot<D> = (SolverBody<D>, Drive<D>, Inertial<D>);

impl<D: Mechanics> Settings<D> {
    /// The closing speed above which a body under this gravity bounces.
    #[inline]
    pub(crate) fn bounce_threshold(&self, gravity: D::Vector, dt: f32) -> f32 {
        MIN_BOUNCE_SPEED * self.length_unit + BOUNCE_FALL_STEPS * (gravity.abs().max_element() * dt)
    }
}

impl<D: Mechanics> Body<D> {
    /// As in Godot, damping comes first and once a step. Forces are spread over the substeps.
    #[inline]
    fn as_rigid(&self, settings: &Settings<D>, dt: f32, substeps: u32) -> Slot<D> {
        let (inverse_mass, inverse_inertia) = (self.inverse_mass_by_axis(), self.inverse_inertia());
        let around = self.environment(&settings.environment);
        let (mut velocity, mut rate, mut pull) = (self.state.velocity, Twist::ZERO, around.gravity);
        if !self.params.custom_integrator {
            velocity.linear *= (1.0 - around.linear_damp * dt).max(0.0);
            velocity.angular *= (1.0 - around.angular_damp * dt).max(0.0);
            if !self.mass.is_isotropic && self.params.locks.free_angular == D::Angular::ONE {
                let inertias = [&self.mass.inertia, &self.mass.inverse_inertia];
                velocity.angular = D::tumble(velocity.angular, self.state.rotation, inertias, dt);
            }
            let force = self.state.force + self.state.constant_force;
            let acceleration = Twist::new(
                around.gravity * self.params.locks.free_linear + force.linear * inverse_mass,
                D::apply_inertia(inverse_inertia, force.angular),
            );
            pull = acceleration.linear;
            rate = limited(acceleration * dt, settings.length_unit) * (1.0 / substeps as f32);
        }
        let free_velocity = D::pack(limited(velocity, settings.length_unit) + rate);
        (
            SolverBody::new(free_velocity),
            Drive { rate: D::pack(rate), free_velocity },
            Inertial {
                inverse_mass,
                bounce_threshold: settings.bounce_threshold(pull, dt),
                inverse_inertia,
                entry: D::pack(self.state.velocity),
            },
        )
    }

    /// The velocity that gravity adds in a step.
    fn fall(&self, settings: &Settings<D>, dt: f32) -> D::Vector {
        let seconds = if self.params.custom_integrator { 0.0 } else { dt };
        self.environment(&settings.environment).gravity * self.params.locks.free_linear * seconds
    }

    fn as_guest(&self, length_unit: f32) -> Slot<D> {
        let velocity = D::pack(limited(self.velocity(), length_unit));
        (
            SolverBody::new(velocity),
            Drive { rate: D::pack(limited(self.state.velocity, length_unit)), free_velocity: velocity },
            Inertial { entry: velocity, ..bytemuck::Zeroable::zeroed() },
        )
    }

    #[inline]
    fn finish_step(&mut self, velocity: Twist<D>, delta: Twist<D>, settings: &Settings<D>, dt: f32) {
        self.state.force = Twist::ZERO;
        // A body that has turned non-finite or reached the edge of the world stops where it is.
        let reach = (self.state.centre + delta.linear).abs().max_element();
        if !(delta.is_finite() && delta.angular.length_squared().is_finite() && reach <= MAX_COORDINATE) {
            self.state.velocity = Twist::ZERO;
            return;
        }
        self.state.velocity = limited(velocity, settings.length_unit);
        self.state.shift(delta.linear);
        if delta.angular != D::Angular::ZERO {
            self.state.rotation = (D::Rotation::from_turn(delta.angular) * self.state.rotation).normalize();
        }
        self.update_transform();

        // A body that is being pushed out of an overlap moves without having a velocity.
        let thresholds = self.params.sleep_thresholds.unwrap_or(settings.sleep_thresholds);
        let is_slow = thresholds.are_met(&velocity) && thresholds.are_met(&(delta * (0.5 / dt)));
        self.state.still_time =
            if is_slow && self.params.can_sleep { self.state.still_time + dt } else { 0.0 };
    }
}
