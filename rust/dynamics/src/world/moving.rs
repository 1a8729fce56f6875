//! Moves the bodies: kinematic ones to their targets, and rigid ones by the solver's result.
#![allow(unsafe_code)]

use std::ops::Range;

use impetus_base::{Disjoint, Workers, prefetch};
use impetus_geometry::{Linear, Rotation, WorldAabb};

use super::World;
use super::view::view;
use crate::area::Path;
use crate::body::{Mode, Motion, limited};
use crate::broad_phase::Partition;
use crate::continuous::{Departures, Obstacles, list_sleepers_in_way};
use crate::core::{BodyId, Mechanics, Twist};

const GRAIN: usize = 32;
const BODIES_AHEAD: usize = 4;

/// What moving some bodies leaves for the serial work, which then need not visit them.
#[derive(Default)]
pub(super) struct Moves<D: Mechanics> {
    /// With their new fat bounds.
    outgrown: Vec<(BodyId, WorldAabb<D>)>,
    /// Of the fast ones, if an area may need them.
    paths: Vec<(BodyId, Path<D>)>,
    pub departures: Departures<D>,
    pub reporters: Vec<BodyId>,
    /// What the narrow phase has found of the bodies that are yet to move.
    pub sunken: Vec<BodyId>,
    /// The runs of slots whose bodies are ready to sleep.
    pub sleepy: Vec<Range<usize>>,
}

impl<D: Mechanics> Moves<D> {
    fn clear(&mut self) {
        self.outgrown.clear();
        self.departures.clear();
        self.reporters.clear();
        self.sunken.clear();
        self.sleepy.clear();
    }

    #[inline]
    fn add_sleepy(&mut self, slots: Range<usize>) {
        match self.sleepy.last_mut() {
            Some(last) if last.end == slots.start => last.end = slots.end,
            _ => self.sleepy.push(slots),
        }
    }
}

impl<D: Mechanics> World<D> {
    /// Gives each awake kinematic body the velocity that takes it to its target in this step, and wakes what it
    /// drags along or is about to strike.
    pub(super) fn aim_kinematic_bodies(&mut self, dt: f32) {
        for &id in self.graph.awake_unsolved_bodies() {
            if self.bodies.mode(id) != Mode::Kinematic {
                continue;
            }
            let state = &mut self.bodies[id].state;
            state.velocity =
                state.target.and_then(|target| target.split()).map_or(Twist::ZERO, |(target, _)| {
                    let turn = (target.rotation * state.rotation.inverse()).to_turn();
                    Twist::new(target.position - state.centre, turn) * (1.0 / dt)
                });
            state.record_entry(self.step_count + 1);
            if state.velocity != Twist::ZERO {
                self.wakes
                    .extend(self.joints.neighbours(id).filter(|&other| self.bodies.mode(other).is_rigid()));
                list_sleepers_in_way(view!(self), id, dt, &mut self.wakes);
            }
        }
        self.drain_wakes(Self::wake);
    }

    /// Moves the rigid bodies by the solver's result.
    pub(super) fn move_rigid_bodies(&mut self, dt: f32, workers: &mut Workers) {
        let (solver, continuous, settings, step) =
            (&self.solver, &self.continuous, &self.settings, self.step_count);
        let (ids, slots) = (solver.plan().bodies(), solver.plan().rigid_slots());
        let (bodies, statics) =
            (Disjoint::new(self.bodies.records_mut()), self.broad_phase.tree(Partition::Static));
        // SAFETY: only called for static bodies, which this stage does not write.
        let static_body = |id: BodyId| unsafe { bodies.get(id.index()) };
        let (contacts, joints, needs_paths) = (&self.contacts, &self.joints, self.areas.any_seekers());
        self.moves.sunken.sort_unstable();
        let sunken = &self.moves.sunken;
        let blocks = workers.collect(slots.len(), GRAIN, &mut self.move_blocks, |range, moves| {
            moves.clear();
            for slot in slots.start + range.start..slots.start + range.end {
                if let Some(next) = ids.get(slot + BODIES_AHEAD) {
                    prefetch(bodies.address(next.index()));
                }
                // SAFETY: a body has one slot.
                let (id, body) = (ids[slot], unsafe { bodies.get_mut(ids[slot].index()) });
                let outcome = solver.outcome(slot, dt);
                let (whole, is_driven) = (outcome.whole(dt), outcome.is_driven);
                let obstacles = Obstacles {
                    statics,
                    body_of: |other| (!contacts.gave_way(id, other)).then(|| static_body(other)),
                    cut: continuous.cut(id),
                    is_jointed: || !joints.edges(id).is_empty(),
                    is_sunken: sunken.binary_search(&id).is_ok(),
                };
                let (motion, flies) = moves.departures.add((id, body), outcome, obstacles, settings, dt);
                let path = needs_paths.then(|| Path::of_flight(body, &whole, settings, dt)).flatten();
                moves.paths.extend(path.map(|path| (id, path)));
                body.state.record_entry(step);
                body.make_move(motion, settings, dt);
                if flies {
                    body.state.velocity = limited(body.state.velocity, settings.length_unit);
                } else {
                    body.finish_step(settings, dt);
                }
                if body.update_bounds(body.travel(&settings.environment, dt)) {
                    moves.outgrown.push((id, body.state.fat_bounds));
                }
                moves.reporters.extend((body.params.max_contacts_reported > 0).then_some(id));
                if !is_driven && body.state.still_time > settings.time_before_sleep.max(0.0) {
                    moves.add_sleepy(slot..slot + 1);
                }
            }
        });

        self.moves.clear();
        for moves in blocks {
            self.broad_phase.update_all(&moves.outgrown, &self.bodies);
            moves.paths.drain(..).for_each(|(id, path)| self.areas.note_flight(id, path));
            self.moves.departures.append(&mut moves.departures);
            self.moves.reporters.extend(&moves.reporters);
            moves.sleepy.iter().for_each(|slots| self.moves.add_sleepy(slots.clone()));
        }
    }

    /// The step of a rigid body that nothing can touch, without the solver.
    pub(super) fn fly(&mut self, id: BodyId, dt: f32) {
        let body = &mut self.bodies[id];
        let [velocity, added] = body.integrate_velocity(&self.settings, body.inverse_inertia(), dt);
        body.make_move(Motion::steady(velocity + added, dt), &self.settings, dt);
        body.finish_step(&self.settings, dt);
        self.broad_phase.mark_edited(id);
    }

    /// Puts kinematic bodies at their targets. Those that stood still, and static ones, leave the awake set.
    pub(super) fn move_kinematic_bodies(&mut self, dt: f32) {
        self.targets.clear();
        for place in (0..self.graph.awake_unsolved_bodies().len()).rev() {
            let id = self.graph.awake_unsolved_bodies()[place];
            let body = &mut self.bodies[id];
            body.outlook = D::Vector::ZERO;
            let target = body.state.target.take().and_then(|target| Some((target, target.split()?.0)));
            if let Some((target, pose)) = target {
                self.areas.note_move(id, body, &pose);
                let before = body.state.bounds;
                body.place(&target, pose.rotation);
                if body.update_bounds(body.travel(&self.settings.environment, dt)) {
                    // A character that it has passed must still find it.
                    if !body.leaps(body.state.velocity.linear * dt) && !body.state.bounds.is_empty() {
                        body.state.fat_bounds = body.state.fat_bounds.union(&before);
                    }
                    self.broad_phase.update(id, body);
                }
            }
            if body.params.is_kinematic_reporter() {
                self.moves.reporters.push(id);
            } else if target.is_none() {
                self.graph.deactivate(id);
            }
        }
    }
}
