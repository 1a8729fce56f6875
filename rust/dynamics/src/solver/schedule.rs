//! Which threads solve which group.
//!
//! A thread solves a group alone, with batches that never leave its cache. Only a group that would keep the
//! other threads waiting is shared by all, a colour at a time.
#![allow(unsafe_code)]

use impetus_base::{Disjoint, InstructionSet, Isa, LANES, WithIsa, Workers};
use smallvec::SmallVec;

use super::Plan;
use super::batch::{Records, StepContext};
use super::bodies::{GroupBodies, SharedBodies, SolverBodies};
use super::group::Group;
use super::stages::{GroupSolver, Workspace};
use crate::body::Bodies;
use crate::contact::{ContactPair, PairId};
use crate::core::{BodyId, Mechanics, Twist};
use crate::joint::JointArrays;

/// A group is shared if it is this many times one thread's part of all the work. Sharing loses about as much.
const SHARING_EXCESS: f64 = 1.3;
/// With fewer batches to a colour, threads would spend more time on meeting than they save.
const MIN_SHARED_BATCHES: usize = 4;

pub(super) struct SolveInput<'a, D: Mechanics> {
    pub plan: &'a Plan,
    pub records: &'a Bodies<D>,
    pub bodies: &'a mut SolverBodies<D>,
    pub pairs: &'a mut [ContactPair<D>],
    pub joints: JointArrays<'a, D>,
    pub context: StepContext,
    pub began: &'a mut Vec<PairId>,
}

/// The solver for one instruction set, with the memory for its batches.
pub(super) trait Solve<D: Mechanics>: Send + Sync {
    fn solve(&mut self, input: SolveInput<D>, workers: &mut Workers);

    /// See [`GroupSolver::strike`]. The ids are by slot.
    fn strike(
        &mut self,
        group: (&Group, &[BodyId]),
        records: &Records<D>,
        bodies: GroupBodies<D>,
    ) -> SmallVec<[Twist<D>; 2]>;
}

#[derive(Default)]
pub(super) struct AnySchedule<D: Mechanics>(Option<(InstructionSet, Box<dyn Solve<D>>)>);

impl<D: Mechanics> AnySchedule<D> {
    pub fn on(&mut self, instruction_set: InstructionSet) -> &mut dyn Solve<D> {
        self.0.take_if(|(built_for, _)| *built_for != instruction_set);
        &mut *self.0.get_or_insert_with(|| (instruction_set, new_schedule(instruction_set))).1
    }
}

fn new_schedule<D: Mechanics>(instruction_set: InstructionSet) -> Box<dyn Solve<D>> {
    struct New<D>(D);

    impl<D: Mechanics> WithIsa for New<D> {
        type Output = Box<dyn Solve<D>>;

        fn call<I: Isa>(self) -> Self::Output {
            Box::new(Schedule::<D, I> { by_thread: vec![Workspace::new()] })
        }
    }
    instruction_set.dispatch(New(D::default()))
}

struct Schedule<D: Mechanics, I: Isa> {
    /// The first also serves the groups that are shared.
    by_thread: Vec<Workspace<D, I>>,
}

impl<D: Mechanics, I: Isa> Solve<D> for Schedule<D, I> {
    fn solve(&mut self, input: SolveInput<D>, workers: &mut Workers) {
        let plan = input.plan;
        let records = &Records::new(input.records, Disjoint::new(input.pairs), input.joints, input.context);
        let shared = SharedBodies::new(input.bodies);
        let solve = |group: &Group, workspace: &mut Workspace<D, I>, workers: &mut Workers| {
            // SAFETY: groups share no rigid body. Within one, a single colour runs at a time, and no two of its
            // constraints that run at once share a rigid body.
            let bodies = unsafe { GroupBodies::new(&shared, group.slots()) };
            GroupSolver { group, ids: plan.bodies(), records, bodies, workspace }.run(workers);
        };

        let (groups, threads) = (plan.groups(), workers.size());
        let total: usize = groups.iter().map(|group| group.weight).sum();
        let needs_all = |group: &Group| {
            let batches = (group.contact_lanes.len() + group.joint_lanes.len()) / LANES;
            group.weight as f64 > total as f64 * SHARING_EXCESS / threads as f64
                && batches >= MIN_SHARED_BATCHES * group.colours.len().max(1)
        };
        self.by_thread.resize_with(self.by_thread.len().max(threads), Workspace::new);
        for group in groups.iter().filter(|group| needs_all(group)) {
            solve(group, &mut self.by_thread[0], workers);
        }
        workers.for_each_task(groups.len(), &mut self.by_thread, |index, workspace| {
            if !needs_all(&groups[index]) {
                solve(&groups[index], workspace, &mut Workers::alone());
            }
        });
        input.began.clear();
        self.by_thread.iter_mut().for_each(|workspace| input.began.append(&mut workspace.began));
    }

    fn strike(
        &mut self,
        (group, ids): (&Group, &[BodyId]),
        records: &Records<D>,
        bodies: GroupBodies<D>,
    ) -> SmallVec<[Twist<D>; 2]> {
        GroupSolver { group, ids, records, bodies, workspace: &mut self.by_thread[0] }.strike()
    }
}
