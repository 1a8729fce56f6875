//! The soft bodies' part of a step: waking, stepping in parallel, reactions, and sleep.

use std::sync::Mutex;

use impetus_base::{InstructionSet, Workers};
use impetus_geometry::{D3, WorldAabb};

use super::SoftBody;
use super::neighbour::{response, visit_near};
use super::solve::{Context, SoftSolver};
use super::tuning::{LOAD_ACCELERATION, MARGIN, SLEEP_SHARE, THICKNESS};
use crate::area::Areas;
use crate::body::{Bodies, Body};
use crate::broad_phase::Partition;
use crate::core::{BodyId, Twist};
use crate::view::View;

/// Steps the soft bodies of a world. No step depends on what an earlier one left here.
#[derive(Default)]
pub(crate) struct SoftBodies {
    /// Taken out of their bodies while they step, so that all threads can read the world.
    jobs: Vec<Mutex<Job>>,
    blocks: Vec<Block>,
    fast: Vec<(BodyId, WorldAabb<D3>)>,
    /// Those that were slow in this step, and in no wind.
    pub calm: Vec<BodyId>,
}

struct Job {
    id: BodyId,
    soft: Box<SoftBody>,
    is_slow: bool,
    /// A body in a wind stays awake, so that it notices when that drops.
    is_blown: bool,
}

#[derive(Default)]
struct Block {
    solver: SoftSolver,
    effects: Effects,
}

impl Block {
    fn run(&mut self, context: &Context, job: &mut Job) {
        let furthest = self.solver.step(context, job.id, &mut job.soft);
        let is_slow = furthest < SLEEP_SHARE * context.view.settings.sleep_thresholds.linear * context.dt;
        job.is_slow = is_slow;
        job.is_blown = !self.solver.air.winds.is_empty();

        let per_substep = job.soft.state.substeps as f32 / context.dt;
        for neighbour in self.solver.contacts.neighbours.iter().filter(|neighbour| neighbour.is_load) {
            let mut received = neighbour.received;
            if !neighbour.yields {
                // It stood firm in its sleep. If it must wake, it is owed its support but no more.
                let weight = context.view.bodies[neighbour.id].params.mass * LOAD_ACCELERATION * context.dt;
                received = received * (weight / (received.linear.length() * per_substep)).min(1.0);
            }
            if (neighbour.yields || !is_slow) && received != Twist::ZERO && received.is_finite() {
                self.effects.reactions.push(Reaction {
                    id: neighbour.id,
                    impulse: received * per_substep,
                    damped: neighbour.damped,
                });
            }
            if !is_slow {
                self.effects.stirred.push(neighbour.id);
            }
        }
    }
}

/// What some soft bodies did to the rigid ones in a step.
#[derive(Default)]
pub(crate) struct Effects {
    pub reactions: Vec<Reaction>,
    /// Rigid bodies next to a moving surface, which may have held them up.
    pub stirred: Vec<BodyId>,
}

/// What a soft body gave a rigid one over a step.
pub(crate) struct Reaction {
    pub id: BodyId,
    pub impulse: Twist<D3>,
    /// The velocity that its damping took.
    pub damped: Twist<D3>,
}

impl SoftBodies {
    /// Lists the sleeping soft bodies that a moving body comes near, and notes the bodies that outrun their
    /// boxes.
    pub fn find_arrivals(&mut self, view: View<D3>, dt: f32, wakes: &mut Vec<BodyId>) {
        self.fast.clear();
        for &id in view.graph.awake_bodies() {
            let body = &view.bodies[id];
            let path = path_of(view, body, dt);
            let mut arrives = false;
            visit_near(view, Partition::Soft, &path, |near| {
                let soft = &view.bodies[near];
                arrives = true;
                if soft.state.asleep && soft.state.bounds.overlaps(&path) && response(soft, body).is_some() {
                    wakes.push(near);
                }
            });
            if arrives
                && !body
                    .state
                    .fat_bounds
                    .contains(&body.state.bounds.translated(body.state.velocity.linear * dt))
            {
                self.fast.push((id, path));
            }
        }
    }

    /// Takes the points out of the awake soft bodies, until [`Self::finish_next`] returns them.
    pub fn begin(&mut self, bodies: &mut Bodies<D3>, awake: &[BodyId]) {
        for &id in awake {
            let soft = bodies[id].soft.take_if(|soft| !soft.state.positions.is_empty());
            self.jobs.extend(soft.map(|soft| Mutex::new(Job { id, soft, is_slow: false, is_blown: false })));
        }
        // Their reactions are applied in this order.
        self.jobs.sort_unstable_by_key(|job| bodies.serial(job.lock().expect("no worker has it yet").id));
    }

    /// Steps the soft bodies in parallel, and returns what they did to the rigid ones.
    pub fn solve(
        &mut self,
        view: View<D3>,
        areas: &Areas<D3>,
        dt: f32,
        instruction_set: InstructionSet,
        workers: &mut Workers,
    ) -> impl Iterator<Item = &Effects> + Clone + use<'_> {
        let context = Context { view, areas, fast: &self.fast, dt, instruction_set };
        let blocks = workers.collect(self.jobs.len(), 1, &mut self.blocks, |range, block| {
            block.effects.reactions.clear();
            block.effects.stirred.clear();
            for job in &self.jobs[range] {
                block.run(&context, &mut job.lock().expect("a job has one worker"));
            }
        });
        blocks.iter().map(|block| &block.effects)
    }

    /// Returns the points to one of the bodies that have stepped.
    pub fn finish_next(&mut self, bodies: &mut Bodies<D3>, dt: f32) -> Option<BodyId> {
        let Job { id, soft, is_slow, is_blown } =
            self.jobs.pop()?.into_inner().expect("a job has one worker");
        let body = &mut bodies[id];
        body.state.still_time = if is_slow { body.state.still_time + dt } else { 0.0 };
        body.soft = Some(soft);
        self.calm.extend((is_slow && !is_blown).then_some(id));
        Some(id)
    }
}

/// Whether a calm soft body has waited long enough, and no awake body may touch it in the next step.
pub(crate) fn may_sleep(view: View<D3>, id: BodyId, dt: f32) -> bool {
    let Body { params, state, .. } = &view.bodies[id];
    // What it last stirred has counted that step too, and must not fall asleep first.
    params.can_sleep
        && state.still_time + dt > view.settings.time_before_sleep
        && !has_awake_neighbour(view, id, dt)
}

fn has_awake_neighbour(view: View<D3>, id: BodyId, dt: f32) -> bool {
    let (soft, mut found) = (&view.bodies[id], false);
    visit_near(view, Partition::Movable, &soft.state.fat_bounds, |near| {
        let body = &view.bodies[near];
        found |= view.graph.is_awake(near)
            && path_of(view, body, dt).overlaps(&soft.state.bounds)
            && response(soft, body).is_some();
    });
    found
}

/// Where a body may touch a soft body in this step.
fn path_of(view: View<D3>, body: &Body<D3>, dt: f32) -> WorldAabb<D3> {
    body.state
        .bounds
        .swept(body.state.velocity.linear * dt)
        .grown((THICKNESS + MARGIN) * view.settings.length_unit)
}
