//! The solver: finds the impulses λ for which the velocities v = v* + M⁻¹ Jᵀ λ obey every contact and joint.
//!
//! Constraints are rigid. Projected Gauss-Seidel sweeps over them eight at a time, colour by colour, with
//! Nesterov's momentum between sweeps. Each island is iterated until its own measured error is small. One that
//! iteration cannot bring there, such as a heavy body on a light one, is solved directly.
//!
//! `stages.rs` tells the order of the work.
// Kernels index several small arrays by one constant, which unrolls into registers.
#![allow(clippy::needless_range_loop)]

mod batch;
mod bodies;
mod contact;
mod exact;
mod group;
mod island;
mod joint;
mod passes;
mod plan;
mod schedule;
mod stages;
mod strike;

use impetus_base::{InstructionSet, Workers};

use self::batch::StepContext;
use self::bodies::SolverBodies;
pub(crate) use self::bodies::{Outcome, impact_threshold};
pub(crate) use self::plan::Plan;
use self::schedule::{AnySchedule, SolveInput};
pub(crate) use self::strike::{Party, Setting, StrikeSolver};
use crate::body::Bodies;
use crate::contact::{Contacts, PairId};
use crate::core::{Mechanics, Settings};
use crate::graph::ConstraintGraph;
use crate::joint::Joints;

/// Owns the solver's memory. No result depends on what an earlier step left here.
#[derive(Default)]
pub(crate) struct Solver<D: Mechanics> {
    plan: Plan,
    bodies: SolverBodies<D>,
    began: Vec<PairId>,
    schedule: AnySchedule<D>,
}

impl<D: Mechanics> Solver<D> {
    /// Every awake island must be whole, and wholly awake.
    pub fn arrange(
        &mut self,
        graph: &ConstraintGraph,
        bodies: &Bodies<D>,
        joints: &Joints<D>,
        workers: &mut Workers,
    ) {
        self.plan.arrange(graph, bodies, joints, workers);
        if cfg!(debug_assertions) {
            self.plan.validate();
        }
    }

    /// Stores the impulses with the contacts and the joints. The bodies are left for the caller to move.
    pub fn solve(
        &mut self,
        (bodies, settings): (&Bodies<D>, &Settings<D>),
        (contacts, joints): (&mut Contacts<D>, &mut Joints<D>),
        dt: f32,
        instruction_set: InstructionSet,
        workers: &mut Workers,
    ) {
        self.bodies.load(&self.plan, bodies, joints, settings, dt, workers);
        let input = SolveInput {
            plan: &self.plan,
            records: bodies,
            bodies: &mut self.bodies,
            pairs: contacts.pairs_mut(),
            joints: joints.arrays(),
            context: StepContext::new(settings, dt),
            began: &mut self.began,
        };
        self.schedule.on(instruction_set).solve(input, workers);
    }

    pub fn has_continuous_body(&self) -> bool {
        self.bodies.any_continuous.load(std::sync::atomic::Ordering::Relaxed)
    }

    /// The pairs with a contact that began in the last solve, in no order. Some may be listed several times.
    pub fn began(&self) -> &[PairId] {
        &self.began
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    #[inline]
    pub fn outcome(&self, slot: usize, dt: f32) -> Outcome<D> {
        self.bodies.outcome(slot, dt)
    }
}
