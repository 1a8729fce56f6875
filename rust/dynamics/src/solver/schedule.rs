//! Which threads solve which group.
//!
//! A thread solves a group alone, with batches that never leave its cache. Only a group that would keep the
//! other threads waiting is shared by all, in lockstep.
#![allow(unsafe_code)]

use std::sync::atomic::AtomicBool;

use bytemuck::Zeroable;
use impetus_base::{Disjoint, InstructionSet, Isa, LANES, StageWorker, WithIsa, Workers};

use super::bodies::{ColourBodies, SharedBodies};
use super::contact_batch::{ContactBatch, ContactSettings};
use super::joint::{JointBatch, JointRecords, JointSettings};
use super::passes::Colour;
use super::stages::Stages;
use super::{Group, Plan, SolverBodies};
use crate::Mechanics;
use crate::contact::ContactPair;

/// A group is shared if it is this many times one thread's part of all the work. Lockstep loses about as much.
const LOCKSTEP_EXCESS: f64 = 1.3;
/// With fewer batches to a colour, threads would spend more time on meeting than they save.
const MIN_LOCKSTEP_BATCHES: usize = 4;

/// Batches beyond this, which no core's own cache holds, are requested ahead of their turn.
const CACHE_BYTES: usize = 2 << 20;

pub(crate) struct SolveInput<'a, D: Mechanics> {
    pub plan: &'a Plan,
    pub bodies: &'a mut SolverBodies<D>,
    pub pairs: &'a mut [ContactPair<D>],
    pub joints: JointRecords<'a, D>,
    pub context: StepContext,
}

#[derive(Clone, Copy)]
pub(crate) struct StepContext {
    pub dt: f32,
    /// The share of last step's impulses to start from: less than one if this step is shorter.
    pub warm_start: f32,
    pub substeps: u32,
    pub length_unit: f32,
}

/// A solver for one instruction set, with the memory for its batches.
pub(crate) trait Solve<D: Mechanics>: Send + Sync {
    fn solve(&mut self, input: SolveInput<D>, workers: &mut Workers);
}

pub(crate) fn new_solver<D: Mechanics>(instruction_set: InstructionSet) -> Box<dyn Solve<D>> {
    struct New<D>(D);

    impl<D: Mechanics> WithIsa for New<D> {
        type Output = Box<dyn Solve<D>>;

        fn call<I: Isa>(self) -> Self::Output {
            Box::new(Solver::<D, I> { by_thread: Vec::new() })
        }
    }
    instruction_set.dispatch(New(D::default()))
}

struct Solver<D: Mechanics, I: Isa> {
    /// The first also serves the groups that are shared.
    by_thread: Vec<Batches<D, I>>,
}

struct Batches<D: Mechanics, I: Isa> {
    contacts: Vec<ContactBatch<D, I>>,
    joints: Vec<JointBatch<D, I>>,
}

impl<D: Mechanics, I: Isa> Batches<D, I> {
    fn make_room_for(&mut self, group: &Group) {
        self.contacts.resize(self.contacts.len().max(group.contact_lanes.len() / LANES), Zeroable::zeroed());
        self.joints.resize(self.joints.len().max(group.joint_lanes.len() / LANES), Zeroable::zeroed());
    }
}

/// What the groups of one step share. Each uses only its own part.
struct Shared<'a, D: Mechanics> {
    bodies: SharedBodies<'a, D>,
    pairs: Disjoint<'a, ContactPair<D>>,
    joints: JointRecords<'a, D>,
    context: StepContext,
}

impl<D: Mechanics, I: Isa> Solve<D> for Solver<D, I> {
    fn solve(
        &mut self,
        SolveInput { plan, bodies, pairs, joints, context }: SolveInput<D>,
        workers: &mut Workers,
    ) {
        let shared =
            Shared { bodies: SharedBodies::new(bodies), pairs: Disjoint::new(pairs), joints, context };
        let (groups, threads) = (plan.groups(), workers.size());
        let most_alone =
            groups.iter().map(Group::cost).sum::<u64>() as f64 * LOCKSTEP_EXCESS / threads as f64;
        let needs_all = |group: &Group| {
            let batches = (group.contact_lanes.len() + group.joint_lanes.len()) / LANES;
            group.cost() as f64 > most_alone && batches >= MIN_LOCKSTEP_BATCHES * group.colours.len().max(1)
        };
        let blank = || Batches { contacts: Vec::new(), joints: Vec::new() };
        self.by_thread.resize_with(self.by_thread.len().max(threads), blank);

        for group in groups.iter().filter(|group| needs_all(group)) {
            shared.with_stages(group, &mut self.by_thread[0], true, |stages| {
                workers.run_stages(|worker| stages.run(worker))
            });
        }
        workers.for_each_task(groups.len(), &mut self.by_thread, |index, batches| {
            if !needs_all(&groups[index]) {
                shared.with_stages(&groups[index], batches, false, |stages| {
                    stages.run(&mut StageWorker::alone())
                });
            }
        });
    }
}

impl<D: Mechanics> Shared<'_, D> {
    fn with_stages<I: Isa>(
        &self,
        group: &Group,
        batches: &mut Batches<D, I>,
        is_shared: bool,
        run: impl FnOnce(&Stages<D, I>),
    ) {
        let StepContext { dt, warm_start, substeps, length_unit } = self.context;
        let substeps = substeps << group.tier;
        let (substep, warm_start) = (dt / substeps as f32, warm_start / substeps as f32);
        batches.make_room_for(group);
        run(&Stages {
            group,
            substep,
            substeps,
            colour: Colour {
                // SAFETY: groups share no slot but the ground's. Within one, a single colour runs at a time, and
                // no two of its constraints share a rigid body.
                bodies: unsafe { ColourBodies::new(&self.bodies, group.slots.clone()) },
                pairs: &self.pairs,
                settings: &ContactSettings::new(
                    substep,
                    substeps,
                    warm_start,
                    length_unit,
                    group.slots.len(),
                ),
                bouncy: AtomicBool::new(false),
                is_shared,
                is_large: group.contact_lanes.len() / LANES * size_of::<ContactBatch<D, I>>() > CACHE_BYTES,
            },
            contacts: Disjoint::new(&mut batches.contacts),
            joints: Disjoint::new(&mut batches.joints),
            joint_records: &self.joints,
            joint_settings: JointSettings::new(substep, substeps, warm_start, length_unit),
        });
    }
}
