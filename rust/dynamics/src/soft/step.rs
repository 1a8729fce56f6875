//! The soft bodies' part of a world's step: waking, stepping in parallel, pushing back, and sleep.

use std::sync::Mutex;

use impetus_base::{InstructionSet, Workers};
use impetus_geometry::{Aabb, D3};

use super::SoftBody;
use super::neighbour::{response, visit_near};
use super::solve::{Context, Solver};
use super::tuning::{DAMPING_RATE, LOAD_ACCELERATION, MARGIN, SLEEP_SHARE, THICKNESS};
use crate::broad_phase::Partition;
use crate::{Body, BodyId, Twist, World};

/// Memory that steps reuse.
#[derive(Default)]
pub struct SoftScratch {
    /// Taken out of their bodies while they step, so that all threads can read the world.
    jobs: Vec<Mutex<Job>>,
    workers: Vec<Worker>,
    fast: Vec<(BodyId, Aabb<D3>)>,
    ids: Vec<BodyId>,
}

struct Job {
    id: BodyId,
    soft: Box<SoftBody>,
    is_slow: bool,
    /// A body in a wind stays awake, so that it notices when that drops.
    is_blown: bool,
}

#[derive(Default)]
struct Worker {
    solver: Solver,
    reactions: Vec<Reaction>,
    /// Rigid bodies next to a moving surface, which may have held them up.
    stirred: Vec<BodyId>,
}

impl Worker {
    fn run(&mut self, context: &Context, job: &mut Job) {
        let furthest = self.solver.step(context, job.id, &mut job.soft);
        let is_slow = furthest < SLEEP_SHARE * context.world.settings.sleep_thresholds.linear * context.dt;
        job.is_slow = is_slow;
        job.is_blown = !self.solver.air.winds.is_empty();

        let per_substep = job.soft.state.substeps as f32 / context.dt;
        for neighbour in self.solver.contacts.neighbours.iter().filter(|neighbour| neighbour.is_load) {
            let mut received = neighbour.received;
            if !neighbour.yields {
                // It stood firm in its sleep. If it must wake, it is owed its support but no more.
                let weight = context.world.bodies[neighbour.id].params.mass * LOAD_ACCELERATION * context.dt;
                received = received * (weight / (received.linear.length() * per_substep)).min(1.0);
            }
            if (neighbour.yields || !is_slow) && received != Twist::ZERO && received.is_finite() {
                let earliness = neighbour.received_early.dot(received.linear)
                    / received.linear.length_squared().max(1e-30);
                self.reactions.push(Reaction {
                    id: neighbour.id,
                    impulse: received * per_substep,
                    earliness,
                    damping: job.soft.params.damping * DAMPING_RATE,
                });
            }
            if !is_slow {
                self.stirred.push(neighbour.id);
            }
        }
    }
}

/// What a soft body gave a rigid one over a step.
struct Reaction {
    id: BodyId,
    impulse: Twist<D3>,
    /// The share of the step that was left when it came, on average.
    earliness: f32,
    /// Per second.
    damping: f32,
}

impl World<D3> {
    pub(crate) fn step_soft_bodies(
        &mut self,
        dt: f32,
        instruction_set: InstructionSet,
        workers: &mut Workers,
    ) {
        if self.broad_phase.tree(Partition::Soft).is_empty() {
            return;
        }
        let mut scratch = std::mem::take(&mut self.scratch.soft);
        self.find_arrivals(dt, &mut scratch);
        for &id in self.graph.awake_soft_bodies() {
            let soft = self.bodies[id].soft.take_if(|soft| !soft.state.positions.is_empty());
            scratch
                .jobs
                .extend(soft.map(|soft| Mutex::new(Job { id, soft, is_slow: false, is_blown: false })));
        }

        let context = Context { world: self, fast: &scratch.fast, dt, instruction_set };
        let workers = workers.collect(scratch.jobs.len(), 1, &mut scratch.workers, |range, worker| {
            worker.reactions.clear();
            worker.stirred.clear();
            for job in &scratch.jobs[range] {
                worker.run(&context, &mut job.lock().expect("a job has one worker"));
            }
        });

        workers.iter().flat_map(|worker| &worker.reactions).for_each(|reaction| self.push_back(reaction, dt));
        workers.iter().flat_map(|worker| &worker.stirred).for_each(|&id| self.wake(id));
        for job in scratch.jobs.drain(..) {
            self.finish_soft_step(job.into_inner().expect("a job has one worker"), dt);
        }
        self.commit_edits();
        self.scratch.soft = scratch;
    }

    /// Wakes the soft bodies that a moving body comes near, and lists the bodies that outrun their boxes.
    fn find_arrivals(&mut self, dt: f32, SoftScratch { fast, ids, .. }: &mut SoftScratch) {
        fast.clear();
        ids.clear();
        for &id in self.graph.awake_bodies() {
            let body = &self.bodies[id];
            let path = self.path_of(body, dt);
            let mut arrives = false;
            visit_near(self, Partition::Soft, &path, |near| {
                let soft = &self.bodies[near];
                arrives = true;
                if soft.state.asleep && soft.state.bounds.overlaps(&path) && response(soft, body).is_some() {
                    ids.push(near);
                }
            });
            if arrives
                && !body
                    .state
                    .fat_bounds
                    .contains(&body.state.bounds.translated(body.state.velocity.linear * dt))
            {
                fast.push((id, path));
            }
        }
        // Their wait for sleep goes on, so that they leave what sleeps on them in peace until they move.
        ids.iter().for_each(|&id| self.rouse_soft_body(id));
    }

    /// Where a body may touch a soft body in this step.
    fn path_of(&self, body: &Body<D3>, dt: f32) -> Aabb<D3> {
        body.state
            .bounds
            .swept(body.state.velocity.linear * dt)
            .grown((THICKNESS + MARGIN) * self.settings.length_unit)
    }

    fn finish_soft_step(&mut self, Job { id, soft, is_slow, is_blown }: Job, dt: f32) {
        let body = &mut self.bodies[id];
        body.state.still_time = if is_slow { body.state.still_time + dt } else { 0.0 };
        let is_sleepy =
            body.params.can_sleep && body.state.still_time > self.settings.time_before_sleep.max(0.0);
        body.soft = Some(soft);
        self.broad_phase.mark_edited(id);

        if is_sleepy && !is_blown && !self.has_active_neighbour(id, dt) {
            self.body_mut(id).into_soft().expect("it has just stepped").set_sleeping(true);
        }
    }

    fn has_active_neighbour(&self, id: BodyId, dt: f32) -> bool {
        let (soft, mut found) = (&self.bodies[id], false);
        visit_near(self, Partition::Movable, &soft.state.fat_bounds, |near| {
            let body = &self.bodies[near];
            found |= self.graph.is_awake(near)
                && self.path_of(body, dt).overlaps(&soft.state.bounds)
                && response(soft, body).is_some();
        });
        found
    }

    /// A steady load becomes a force, which balances gravity in each of the rigid solver's substeps. A blow
    /// early in the step changes the velocity at once, or the body would run on through the surface.
    fn push_back(&mut self, &Reaction { id, impulse, earliness, damping }: &Reaction, dt: f32) {
        let of_force = 0.5 + 0.5 / self.settings.substeps_in(dt) as f32;
        let body = &mut self.bodies[id];
        // The points are too light to damp a load that bounces on them, so what is carried shares their damping.
        let carried = (impulse.linear.length() * body.inverse_mass() / (LOAD_ACCELERATION * dt)).min(1.0);
        let kept = body.state.velocity * (1.0 / (1.0 + carried * damping * dt));
        let at_once = if body.params.custom_integrator {
            1.0
        } else {
            ((earliness - of_force) / (1.0 - of_force).max(0.1)).clamp(0.0, 1.0)
        };
        body.state.velocity =
            body.permitted(kept + body.response(impulse * at_once), self.settings.length_unit);
        body.state.force += impulse * ((1.0 - at_once) / dt);
        if body.state.asleep {
            self.wake(id);
        }
    }
}
