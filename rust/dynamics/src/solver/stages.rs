//! The order of the solver's work, and how it is shared between threads.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::Zeroable;
use impetus_base::{Disjoint, InstructionSet, Isa, LANES, Team, WithIsa, prefetch};
use impetus_geometry::Linear;

use super::bodies::{ColourBodies, Slots};
use super::contact_batch::{ContactBatch, ContactSettings};
use super::plan::Group;
use super::{Constraint, Plan, SolverBodies, SolverBody};
use crate::Mechanics;
use crate::contacts::{Contact, Pair};
use crate::joints::{JointBatch, JointRecords, JointSettings};
use crate::tuning::SIMPLE_TURN;

/// The least work worth handing to another thread: about a microsecond.
const BATCH_GRAIN: usize = 6;
const BODY_GRAIN: usize = 128;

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

/// What is the same for all constraints of one group of islands.
struct GroupSettings {
    contacts: ContactSettings,
    joints: JointSettings,
}

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Prepare,
    Push,
    /// The last one also stores the results, unless something may bounce.
    Relax {
        store: bool,
    },
    /// Bounces, and stores the results.
    Rebound,
}

impl<D: Mechanics, I: Isa> Solve<D> for Solver<D, I> {
    fn solve(&mut self, mut input: SolveInput<D>, team: &mut Team) {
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
            let settings = GroupSettings {
                contacts: ContactSettings::new(substep, substeps, warm_start, input.length_unit),
                joints: JointSettings::new(substep, substeps, warm_start, input.length_unit),
            };

            let bouncy = self.pass(Pass::Prepare, group, &settings, &mut input, team);
            for done in 1..=substeps {
                self.pass(Pass::Push, group, &settings, &mut input, team);
                advance::<D, I>(input.bodies, plan, group, substep, done, team);
                self.pass(
                    Pass::Relax { store: done == substeps && !bouncy },
                    group,
                    &settings,
                    &mut input,
                    team,
                );
                if done < substeps {
                    carry_over::<D, I>(input.bodies, group, team);
                }
            }
            if bouncy {
                self.pass(Pass::Rebound, group, &settings, &mut input, team);
            }
        }
    }
}

impl<D: Mechanics, I: Isa> Solver<D, I> {
    /// Runs over the group's colours in order. Returns whether preparing found anything bouncy.
    fn pass(
        &mut self,
        pass: Pass,
        group: &Group,
        settings: &GroupSettings,
        input: &mut SolveInput<D>,
        team: &mut Team,
    ) -> bool {
        // SAFETY: one colour runs at a time, and no two of its constraints share a rigid body.
        let bodies = unsafe { ColourBodies::new(input.bodies, group.slots.clone()) };
        let (pairs, bouncy) = (Disjoint::new(input.pairs), AtomicBool::new(false));
        let colour = Colour { bodies, pairs, settings: &settings.contacts, bouncy };
        let (contacts, joints) = (Disjoint::new(&mut self.contacts), Disjoint::new(&mut self.joints));
        let (contact_lanes, _) = input.plan.lanes.as_chunks::<LANES>();
        let (joint_lanes, _) = input.plan.joint_lanes.as_chunks::<LANES>();
        for batches in &input.plan.colours[group.colours.clone()] {
            // A block takes the same share of both lists, which lie in the same order of regions.
            let total = batches.contacts.len() + batches.joints.len();
            team.for_each_range(total, BATCH_GRAIN, |block| {
                let (own_contacts, own_joints) =
                    (share(&batches.contacts, &block, total), share(&batches.joints, &block, total));
                if !own_joints.is_empty() {
                    // SAFETY: the blocks' shares do not overlap.
                    let batches = unsafe { joints.slice_mut(own_joints.clone()) };
                    colour.run_joints(
                        pass,
                        batches,
                        &joint_lanes[own_joints],
                        &input.joints,
                        &settings.joints,
                    );
                }
                if !own_contacts.is_empty() {
                    // SAFETY: as above.
                    colour.run(
                        pass,
                        unsafe { contacts.slice_mut(own_contacts.clone()) },
                        &contact_lanes[own_contacts],
                    );
                }
            });
        }
        colour.bouncy.into_inner()
    }
}

/// The part of `batches` that `block` is of `0..total`.
#[inline]
fn share(batches: &Range<usize>, block: &Range<usize>, total: usize) -> Range<usize> {
    let bound = |index: usize| batches.start + batches.len() * index / total;
    bound(block.start)..bound(block.end)
}

/// What the batches of one colour share.
struct Colour<'a, D: Mechanics> {
    bodies: ColourBodies<'a, D>,
    /// The manifolds of a pair share its bodies, so a colour names a pair at most once.
    pairs: Disjoint<'a, Pair<D>>,
    settings: &'a ContactSettings,
    bouncy: AtomicBool,
}

impl<D: Mechanics> Colour<'_, D> {
    fn run_joints<I: Isa>(
        &self,
        pass: Pass,
        batches: &mut [JointBatch<D, I>],
        lanes: &[[Constraint; LANES]],
        records: &JointRecords<D>,
        settings: &JointSettings,
    ) {
        match pass {
            Pass::Prepare => records.prepare(batches, lanes, &self.bodies, settings),
            Pass::Push => JointBatch::push_all(batches, &self.bodies, settings),
            Pass::Relax { .. } => JointBatch::relax_all(batches, &self.bodies, settings),
            Pass::Rebound => {}
        }
        if matches!(pass, Pass::Relax { store: true } | Pass::Rebound) {
            records.store(batches, lanes, settings);
        }
    }

    fn run<I: Isa>(&self, pass: Pass, batches: &mut [ContactBatch<D, I>], lanes: &[[Constraint; LANES]]) {
        match pass {
            Pass::Prepare => self.prepare(batches, lanes),
            Pass::Push => I::vectorize(
                #[inline(always)]
                || {
                    for batch in batches {
                        batch.push(&self.bodies, self.settings);
                    }
                },
            ),
            Pass::Relax { store } => {
                I::vectorize(
                    #[inline(always)]
                    || {
                        for batch in batches.iter_mut() {
                            batch.relax(&self.bodies, self.settings);
                        }
                    },
                );
                if store {
                    self.store(batches, lanes);
                }
            }
            Pass::Rebound => {
                I::vectorize(
                    #[inline(always)]
                    || {
                        for batch in batches.iter_mut().filter(|batch| batch.bouncy) {
                            batch.rebound(&self.bodies);
                        }
                    },
                );
                self.store(batches, lanes);
            }
        }
    }

    #[inline(always)]
    fn prefetch_pairs(&self, lanes: &[[Constraint; LANES]], batch: usize) {
        for constraint in lanes.get(batch).into_iter().flatten().filter(|lane| !lane.is_empty()) {
            prefetch(self.pairs.address(constraint.source as usize));
        }
    }

    fn prepare<I: Isa>(&self, batches: &mut [ContactBatch<D, I>], lanes: &[[Constraint; LANES]]) {
        let empty = (Pair::empty(), Contact::empty());
        I::vectorize(
            #[inline(always)]
            || {
                self.prefetch_pairs(lanes, 0);
                for (index, batch) in batches.iter_mut().enumerate() {
                    self.prefetch_pairs(lanes, index + 1);
                    let lanes = &lanes[index];
                    let (mut pairs, mut contacts) = ([&empty.0; LANES], [&empty.1; LANES]);
                    let mut slots: Slots = [[0; LANES]; 2];
                    for (lane, constraint) in lanes.iter().enumerate().filter(|(_, lane)| !lane.is_empty()) {
                        // SAFETY: no pair is written in this pass.
                        pairs[lane] = unsafe { self.pairs.get(constraint.source as usize) };
                        contacts[lane] = &pairs[lane].contacts[constraint.index as usize];
                        [slots[0][lane], slots[1][lane]] = constraint.bodies;
                    }
                    batch.prepare(&slots, (&pairs, &contacts), &self.bodies, self.settings);
                }
            },
        );
        if batches.iter().any(|batch| batch.bouncy) {
            self.bouncy.store(true, Ordering::Relaxed);
        }
    }

    fn store<I: Isa>(&self, batches: &[ContactBatch<D, I>], lanes: &[[Constraint; LANES]]) {
        I::vectorize(
            #[inline(always)]
            || {
                self.prefetch_pairs(lanes, 0);
                for (index, batch) in batches.iter().enumerate() {
                    self.prefetch_pairs(lanes, index + 1);
                    let lanes = &lanes[index];
                    let results = batch.results(self.settings);
                    for (lane, constraint) in lanes.iter().enumerate().filter(|(_, lane)| !lane.is_empty()) {
                        // SAFETY: no other lane of this colour names the pair.
                        let pair = unsafe { self.pairs.get_mut(constraint.source as usize) };
                        let contact = &mut pair.contacts[constraint.index as usize];
                        contact.colour = constraint.kept_colour();
                        results.store(lane, contact);
                    }
                }
            },
        );
    }
}

/// Moves the group's bodies, and the guests, to the end of substep number `done`.
fn advance<D: Mechanics, I: Isa>(
    bodies: &mut SolverBodies<D>,
    plan: &Plan,
    group: &Group,
    substep: f32,
    done: u32,
    team: &mut Team,
) {
    let guests = plan.rigid_slots.end as usize..;
    for (guest, drive) in bodies.states[guests.clone()].iter_mut().zip(&bodies.drives[guests]) {
        guest.drift(drive, substep * done as f32);
    }
    let own = group.slots.start as usize..group.slots.end as usize;
    let jointed = D::TURNS > 1 && !plan.joints.is_empty();
    team.for_each_chunk(&mut bodies.states[own], BODY_GRAIN, |_, states| {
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

fn carry_over<D: Mechanics, I: Isa>(bodies: &mut SolverBodies<D>, group: &Group, team: &mut Team) {
    let own = group.slots.start as usize..group.slots.end as usize;
    let drives = Disjoint::new(&mut bodies.drives[own.clone()]);
    team.for_each_chunk(&mut bodies.states[own], BODY_GRAIN, |first, states| {
        // SAFETY: the chunks do not overlap.
        let drives = unsafe { drives.slice_mut(first..first + states.len()) };
        I::vectorize(
            #[inline(always)]
            || states.iter_mut().zip(drives).for_each(|(state, drive)| state.carry_over(drive)),
        );
    });
}
