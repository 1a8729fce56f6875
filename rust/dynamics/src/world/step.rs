//! One step of the simulation, from top to bottom.

use impetus_base::{Executor, InstructionSet, Workers};

use super::integrate::Moves;
use super::islands::{Islands, Outline};
use super::view::view;
use crate::broad_phase::NewPairs;
use crate::contact::{Crowds, NarrowPhaseOutput};
use crate::continuous::Movers;
use crate::core::tuning::{BODIES_PER_THREAD, MAX_STEP, MIN_STEP, SOFT_BODIES_PER_THREAD, SORT_PERIOD};
use crate::solver::JointRecords;
use crate::solver::{Group, Plan, Solve, SolveInput, SolverBodies, StepContext, new_solver};
use crate::{BodyId, Mechanics, Phase, Simulate, World};

/// Memory that steps reuse. No step depends on what an earlier one left here.
#[derive(Default)]
pub(crate) struct Scratch<D: Mechanics> {
    pub new_pairs: Vec<NewPairs>,
    pub sort_keys: Vec<(f32, BodyId)>,
    pub output: Vec<NarrowPhaseOutput<D>>,
    pub crowds: Crowds,
    pub marks: Vec<u64>,
    pub plan: Plan,
    pub solver_bodies: SolverBodies<D>,
    pub movers: Movers<D>,
    pub moves: Vec<Moves<D>>,
    pub outlines: Vec<Outline<D>>,
    pub reporters: Vec<BodyId>,
    pub islands: Islands<D>,
    solver: Option<(InstructionSet, Box<dyn Solve<D>>)>,
}

impl<D: Simulate> World<D> {
    /// Advances the world by `dt` seconds. A `dt` of zero moves nothing.
    #[inline]
    pub fn step(&mut self, dt: f32, executor: &Executor) {
        D::step(self, dt, executor);
    }

    pub(crate) fn run_step(&mut self, dt: f32, executor: &Executor) {
        if dt.is_nan() || dt < MIN_STEP {
            self.graph.stepped.clear();
            self.commit_edits();
            return self.update_areas(&mut Workers::alone());
        }
        let dt = dt.min(MAX_STEP);
        let threads = (self.graph.active.len() + self.areas.workload()) / BODIES_PER_THREAD;
        let workers = &mut executor.workers(threads + self.graph.soft.len() / SOFT_BODIES_PER_THREAD);
        let clock = &mut self.stats.start_clock();

        self.commit_edits();
        self.stats.lap(Phase::BroadPhase, clock);

        self.apply_areas(dt, workers);
        self.place_attractors(dt);
        self.stats.lap(Phase::Areas, clock);

        self.find_new_pairs(workers);
        self.step_count += 1;
        if self.step_count % SORT_PERIOD == 1 && self.graph.active.len() >= 2 * BODIES_PER_THREAD {
            self.sort_active();
        }
        self.stats.lap(Phase::BroadPhase, clock);

        self.aim_kinematic_bodies(dt);
        D::step_soft_bodies(self, dt, executor.instruction_set(), workers);
        self.stats.lap(Phase::SoftBodies, clock);

        self.wake_through_joints();
        self.update_contacts(dt, workers);
        self.stats.lap(Phase::NarrowPhase, clock);

        self.apply_attractors(dt);
        self.stats.lap(Phase::Areas, clock);

        self.list_joints(dt);
        self.scratch.plan.arrange(&mut self.graph, workers);
        self.graph.record_stepped(&mut self.scratch.marks);
        self.stats.lap(Phase::Plan, clock);

        let any_continuous = self.load_bodies(dt, workers);
        self.solve(dt, executor.instruction_set(), workers);
        self.calm_crowds(dt, workers);
        self.stats.lap(Phase::Solve, clock);

        if any_continuous {
            self.sweep_continuous_bodies(dt, workers);
        }
        self.move_rigid_bodies(dt, workers);
        self.move_kinematic_bodies(dt);
        self.stats.lap(Phase::Move, clock);

        self.report_contacts(workers);
        self.impacts.capture(view!(self), &self.scratch.plan.contacts, dt, workers);
        self.stats.lap(Phase::Events, clock);

        self.update_areas(workers);
        self.stats.lap(Phase::Areas, clock);

        self.update_islands(dt);
        self.review_joints();
        self.stats.lap(Phase::Islands, clock);

        self.last_dt = dt;
        self.count();
    }

    fn solve(&mut self, dt: f32, instruction_set: InstructionSet, workers: &mut Workers) {
        let Scratch { plan, solver_bodies, solver, .. } = &mut self.scratch;
        solver.take_if(|(built_for, _)| *built_for != instruction_set);
        let (_, solver) = solver.get_or_insert_with(|| (instruction_set, new_solver(instruction_set)));
        let input = SolveInput {
            plan,
            bodies: solver_bodies,
            pairs: &mut self.contacts.slots,
            joints: JointRecords::new(&mut self.joints, self.bodies.records()),
            context: StepContext {
                dt,
                warm_start: (dt / self.last_dt).min(1.0),
                substeps: self.settings.substeps_in(dt),
                length_unit: self.settings.length_unit,
            },
        };
        solver.solve(input, workers);
    }

    fn count(&mut self) {
        let plan = &self.scratch.plan;
        self.stats.bodies = self.bodies.count();
        self.stats.awake_bodies = plan.rigid_slots.len();
        self.stats.pairs = self.contacts.ids.count();
        self.stats.manifolds = plan.contacts.len();
        self.stats.colours = plan.groups().iter().map(Group::colour_count).max().unwrap_or(0);
    }
}
