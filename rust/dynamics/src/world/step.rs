//! One step of the simulation, from top to bottom.

use impetus_base::{Executor, Workers};

use super::view::view;
use super::{Phase, Simulate, World};
use crate::core::tuning::{
    BODIES_PER_THREAD, MAX_STEP, MIN_STEP, SOFT_BODIES_PER_THREAD, SORT_PERIOD, threads_for,
};

impl<D: Simulate> World<D> {
    /// Advances the world by `dt` seconds. A `dt` of zero moves nothing.
    #[inline]
    pub fn step(&mut self, dt: f32, executor: &Executor) {
        D::step(self, dt, executor);
    }

    pub(crate) fn run_step(&mut self, dt: f32, executor: &Executor) {
        if dt.is_nan() || dt < MIN_STEP {
            self.graph.set_stepped(std::iter::empty());
            self.commit_edits();
            self.areas.end_passes(&self.bodies);
            return self.update_areas(0.0, &mut Workers::alone());
        }
        let (dt, instruction_set) = (dt.min(MAX_STEP), executor.instruction_set());
        let threads = threads_for(self.graph.awake_bodies().len() + self.areas.workload());
        let workers =
            &mut executor.workers(threads + self.graph.awake_soft_bodies().len() / SOFT_BODIES_PER_THREAD);
        let clock = &mut self.stats.start_clock();

        self.commit_edits();
        self.stats.lap(Phase::BroadPhase, clock);

        self.apply_areas(workers);
        self.place_attractors();
        self.stats.lap(Phase::Areas, clock);

        self.tie_gears();
        self.aim_kinematic_bodies(dt);
        self.find_new_pairs(dt, workers);
        self.engage_characters(dt, workers);
        self.step_count += 1;
        self.stats.lap(Phase::BroadPhase, clock);

        D::step_soft_bodies(self, dt, instruction_set, workers);
        self.stats.lap(Phase::SoftBodies, clock);

        D::update_contacts(self, dt, workers);
        self.stats.lap(Phase::NarrowPhase, clock);

        self.apply_attractors(dt);
        self.apply_fluids(dt, workers);
        self.weigh_characters();
        self.stats.lap(Phase::Areas, clock);

        self.graph.split_islands();
        self.stats.lap(Phase::Islands, clock);

        self.plan(dt, workers);
        self.stats.lap(Phase::Plan, clock);

        let constraints = (&mut self.contacts, &mut self.joints);
        self.solver.solve((&self.bodies, &self.settings), constraints, dt, instruction_set, workers);
        self.stats.lap(Phase::Solve, clock);

        self.continuous.sweep(view!(self), &self.solver, dt, workers);
        self.move_rigid_bodies(dt, workers);
        self.move_kinematic_bodies(dt);
        self.ricochet(dt, instruction_set, workers);
        self.joints.count_turns(&self.bodies, |id| self.graph.is_awake(id), dt);
        self.stats.lap(Phase::Move, clock);

        let blows = &self.ricochets.blows;
        self.contacts.report(&self.moves.reporters, blows, (&self.bodies, self.step_count), workers);
        self.impacts.capture(view!(self), (&self.solver, blows), dt, workers);
        self.stats.lap(Phase::Events, clock);

        self.update_areas(dt, workers);
        self.stats.lap(Phase::Areas, clock);

        self.count();
        self.sleep_islands();
        self.release_characters(dt);
        D::sleep_soft_bodies(self, dt);
        self.break_overloaded_joints();
        self.stats.lap(Phase::Islands, clock);
        (self.stats.sharing, self.last_dt) = (workers.sharing(), dt);
    }

    fn plan(&mut self, dt: f32, workers: &mut Workers) {
        let graph = &self.graph;
        let is_awake = |id| graph.is_awake(id);
        if self.joints.begin_step(&mut self.bodies, is_awake, &self.settings.environment, dt) {
            self.graph.regroup();
        }
        // No result depends on this order, so it may go by the world's size and age.
        if self.step_count % SORT_PERIOD == 1 && self.graph.awake_bodies().len() >= 2 * BODIES_PER_THREAD {
            self.graph.sort(&self.bodies, workers.regions());
        }
        self.joints.seat_carriers(&self.bodies, |id| self.graph.place_in_island(id));
        self.graph.record_stepped(&self.bodies);
        self.solver.arrange(&self.graph, &self.bodies, &self.joints, workers);
    }

    /// An island sleeps once all its bodies are ready to.
    fn sleep_islands(&mut self) {
        for island in
            self.moves.sleepy.iter().flat_map(|slots| self.solver.plan().islands_within(slots.clone()))
        {
            // A ricochet may have struck one since.
            if self.graph.island(island).bodies().iter().all(|&id| self.bodies[id].state.still_time > 0.0) {
                self.graph.sleep_island(island, &mut self.bodies);
            }
        }
    }

    fn break_overloaded_joints(&mut self) {
        let loaded = self.solver.plan().breakable_joints().chain(self.ricochets.joints.iter().copied());
        for id in self.joints.overloaded(loaded) {
            self.joints.note_overload(id);
            self.set_joint_broken(id, true);
        }
    }

    fn count(&mut self) {
        let (plan, stats) = (self.solver.plan(), &mut self.stats);
        (stats.bodies, stats.awake_bodies) = (self.bodies.count(), plan.rigid_slots().len());
        (stats.pairs, stats.manifolds) = (self.contacts.pair_count(), plan.manifold_count());
        (stats.islands, stats.colours) = (self.graph.awake_islands().len(), plan.colour_count());
    }
}
