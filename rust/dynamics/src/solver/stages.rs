//! The order of the solver's work, and how it is shared between threads.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::Zeroable;
use impetus_base::{Crew, Disjoint, InstructionSet, Isa, LANES, Team, WithIsa};
use impetus_geometry::Linear;

use super::bodies::ColourBodies;
use super::contact_batch::{ContactBatch, ContactSettings};
use super::passes::{Colour, Pass};
use super::plan::Group;
use super::{Plan, SolverBodies, SolverBody};
use crate::Mechanics;
use crate::contacts::Pair;
use crate::joints::{JointBatch, JointRecords, JointSettings};
use crate::tuning::SIMPLE_TURN;

/// The least work for one thread. Even so little is shared, because its bodies then stay in that thread's cache.
const BATCH_GRAIN: usize = 2;
const BODY_GRAIN: usize = 32;

pub(crate) struct SolveInput<'a, D: Mechanics> {
    pub plan: &'a Plan,
    pub bodies: &'a mut SolverBodies<D>,
    pub pairs: &'a mut [Pair<D>],
    pub joints: JointRecords<'a, D>,
    pub dt: f32,
    /// The share of last step's impulses to start from: less than one if this step is shorter.
    pub warm_start: f32,
    pub substeps: u32,
    pub length_unit: f32,
}

/// A solver for one instruction set, with the memory for its batches.
pub(crate) trait Solve<D: Mechanics>: Send + Sync {
    fn solve(&mut self, input: SolveInput<D>, team: &mut Team);
}

pub(crate) fn new_solver<D: Mechanics>(instruction_set: InstructionSet) -> Box<dyn Solve<D>> {
    struct New<D>(D);

    impl<D: Mechanics> WithIsa for New<D> {
        type Output = Box<dyn Solve<D>>;

        fn call<I: Isa>(self) -> Self::Output {
            Box::new(Solver::<D, I> { contacts: Vec::new(), joints: Vec::new() })
        }
    }
    instruction_set.dispatch(New(D::default()))
}

struct Solver<D: Mechanics, I: Isa> {
    contacts: Vec<ContactBatch<D, I>>,
    joints: Vec<JointBatch<D, I>>,
}

impl<D: Mechanics, I: Isa> Solve<D> for Solver<D, I> {
    fn solve(&mut self, input: SolveInput<D>, team: &mut Team) {
        let plan = input.plan;
        let batches = plan.lanes.len() / LANES;
        if self.contacts.len() < batches {
            self.contacts.resize(batches, Zeroable::zeroed());
        }
        let batches = plan.joint_lanes.len() / LANES;
        if self.joints.len() < batches {
            self.joints.resize(batches, Zeroable::zeroed());
        }
        for group in &plan.groups {
            let substeps = input.substeps << group.tier;
            let substep = input.dt / substeps as f32;
            let warm_start = input.warm_start / substeps as f32;
            let contact_settings = ContactSettings::new(substep, substeps, warm_start, input.length_unit);
            // SAFETY: one colour runs at a time, and no two of its constraints share a rigid body.
            let bodies = unsafe { ColourBodies::new(input.bodies, group.slots.clone()) };
            let (pairs, bouncy) = (Disjoint::new(input.pairs), AtomicBool::new(false));
            let stages = Stages {
                plan,
                group,
                colour: Colour {
                    bodies,
                    pairs,
                    settings: &contact_settings,
                    bouncy,
                    is_shared: team.size() > 1,
                },
                contacts: Disjoint::new(&mut self.contacts),
                joints: Disjoint::new(&mut self.joints),
                joint_records: &input.joints,
                joint_settings: JointSettings::new(substep, substeps, warm_start, input.length_unit),
            };
            team.in_lockstep(|crew| stages.run(substep, substeps, crew));
        }
    }
}

/// The work on one group of islands.
struct Stages<'a, D: Mechanics, I: Isa> {
    plan: &'a Plan,
    group: &'a Group,
    colour: Colour<'a, D>,
    contacts: Disjoint<'a, ContactBatch<D, I>>,
    joints: Disjoint<'a, JointBatch<D, I>>,
    joint_records: &'a JointRecords<'a, D>,
    joint_settings: JointSettings,
}

impl<D: Mechanics, I: Isa> Stages<'_, D, I> {
    fn run(&self, substep: f32, substeps: u32, crew: &mut Crew) {
        self.pass(Pass::Prepare, crew);
        let bouncy = self.colour.bouncy.load(Ordering::Relaxed);
        for done in 1..=substeps {
            self.pass(Pass::Push, crew);
            self.advance(substep, done, crew);
            self.pass(Pass::Relax { store: done == substeps && !bouncy }, crew);
            if done < substeps {
                self.carry_over(crew);
            }
        }
        if bouncy {
            self.pass(Pass::Rebound, crew);
        }
    }

    /// Runs over the group's colours in order.
    fn pass(&self, pass: Pass, crew: &mut Crew) {
        let (contact_lanes, _) = self.plan.lanes.as_chunks::<LANES>();
        let (joint_lanes, _) = self.plan.joint_lanes.as_chunks::<LANES>();
        for batches in &self.plan.colours[self.group.colours.clone()] {
            // A thread takes the same share of both lists, which lie in the same order of regions.
            let total = batches.contacts.len() + batches.joints.len();
            crew.share(total, BATCH_GRAIN, |block| {
                let own = share(&batches.joints, &block, total);
                if !own.is_empty() {
                    // SAFETY: the threads' shares do not overlap.
                    let batches = unsafe { self.joints.slice_mut(own.clone()) };
                    self.colour.run_joints(
                        pass,
                        batches,
                        &joint_lanes[own],
                        self.joint_records,
                        &self.joint_settings,
                    );
                }
                let own = share(&batches.contacts, &block, total);
                if !own.is_empty() {
                    // SAFETY: as above.
                    let batches = unsafe { self.contacts.slice_mut(own.clone()) };
                    self.colour.run(pass, batches, &contact_lanes[own]);
                }
            });
        }
    }

    /// Moves the group's bodies, and the guests, to the end of substep number `done`.
    fn advance(&self, substep: f32, done: u32, crew: &mut Crew) {
        let jointed = D::TURNS > 1 && !self.plan.joints.is_empty();
        crew.share(self.group.slots.len(), BODY_GRAIN, |part| {
            if part.start == 0 {
                let guests = self.plan.rigid_slots.end as usize..self.plan.bodies.len();
                // SAFETY: only one part starts at zero, and guests are in no group.
                let (guests, drives) = unsafe { self.colour.bodies.whole(guests) };
                guests
                    .iter_mut()
                    .zip(drives)
                    .for_each(|(guest, drive)| guest.drift(drive, substep * done as f32));
            }
            // SAFETY: the parts do not overlap.
            let (states, _) = unsafe { self.colour.bodies.whole(self.slots(part)) };
            I::vectorize(
                #[inline(always)]
                || {
                    for state in states {
                        if jointed {
                            compound_turn(state, substep);
                        }
                        state.advance(substep);
                    }
                },
            );
        });
    }

    fn carry_over(&self, crew: &mut Crew) {
        crew.share(self.group.slots.len(), BODY_GRAIN, |part| {
            // SAFETY: the parts do not overlap.
            let (states, drives) = unsafe { self.colour.bodies.whole(self.slots(part)) };
            I::vectorize(
                #[inline(always)]
                || states.iter_mut().zip(drives).for_each(|(state, drive)| state.carry_over(drive)),
            );
        });
    }

    fn slots(&self, part: Range<usize>) -> Range<usize> {
        let first = self.group.slots.start as usize;
        first + part.start..first + part.end
    }
}

/// The part of `batches` that `block` is of `0..total`.
#[inline]
fn share(batches: &Range<usize>, block: &Range<usize>, total: usize) -> Range<usize> {
    let bound = |index: usize| batches.start + batches.len() * index / total;
    bound(block.start)..bound(block.end)
}

/// Turns in space do not simply add. The difference is nothing to a contact, but would set the axle of a fast
/// wheel wobbling, so this adds the next terms of the Baker-Campbell-Hausdorff series.
#[inline(always)]
fn compound_turn<D: Mechanics>(state: &mut SolverBody<D>, substep: f32) {
    let mut delta = D::unpack(&state.delta);
    if delta.angular.length_squared() > SIMPLE_TURN * SIMPLE_TURN {
        let turn = D::unpack(&state.velocity).angular * substep;
        let bracket = D::commutator(turn, delta.angular);
        delta.angular += bracket * 0.5 + D::commutator(turn - delta.angular, bracket) * (1.0 / 12.0);
        state.delta = D::pack(delta);
    }
}
