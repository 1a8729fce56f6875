//! The order of the solver's work, and how it is shared between threads.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::Zeroable;
use impetus_base::{Disjoint, InstructionSet, Isa, LANES, Team, WithIsa, prefetch};

use super::bodies::{ColourBodies, Slots};
use super::contact_batch::{ContactBatch, ContactSettings};
use super::plan::Group;
use super::{Constraint, Plan, SolverBodies};
use crate::Mechanics;
use crate::contacts::{Contact, Pair};

/// The least work worth handing to another thread: about a microsecond.
const BATCH_GRAIN: usize = 6;
const BODY_GRAIN: usize = 128;

pub(crate) struct SolveInput<'a, D: Mechanics> {
    pub plan: &'a Plan,
    pub bodies: &'a mut SolverBodies<D>,
    pub pairs: &'a mut [Pair<D>],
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
            Box::new(Solver::<D, I> { contacts: Vec::new() })
        }
    }
    instruction_set.dispatch(New(D::default()))
}

struct Solver<D: Mechanics, I: Isa> {
    contacts: Vec<ContactBatch<D, I>>,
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
        for group in &plan.groups {
            let substeps = input.substeps << group.tier;
            let substep = input.dt / substeps as f32;
            let warm_start = input.warm_start / substeps as f32;
            let settings = ContactSettings::new(substep, substeps, warm_start, input.length_unit);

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
        settings: &ContactSettings,
        input: &mut SolveInput<D>,
        team: &mut Team,
    ) -> bool {
        // SAFETY: one colour runs at a time, and no two of its constraints share a rigid body.
        let bodies = unsafe { ColourBodies::new(input.bodies, group.slots.clone()) };
        let colour =
            Colour { bodies, pairs: Disjoint::new(input.pairs), settings, bouncy: AtomicBool::new(false) };
        let (lanes, _) = input.plan.lanes.as_chunks::<LANES>();
        for batches in &input.plan.colours[group.colours.clone()] {
            let lanes = &lanes[batches.clone()];
            team.for_each_chunk(&mut self.contacts[batches.clone()], BATCH_GRAIN, |first, batches| {
                colour.run(pass, batches, &lanes[first..][..batches.len()]);
            });
        }
        colour.bouncy.into_inner()
    }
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
    team.for_each_chunk(&mut bodies.states[own], BODY_GRAIN, |_, states| {
        I::vectorize(
            #[inline(always)]
            || states.iter_mut().for_each(|state| state.advance(substep)),
        );
    });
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
