//! The order of the solver's work on one group.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::atomic::Ordering;

use impetus_base::{Disjoint, Isa, LANES, StageWorker};
use impetus_geometry::Linear;

use super::contact_batch::ContactBatch;
use super::joint::{JointBatch, JointRecords, JointSettings};
use super::passes::{Colour, Pass};
use super::{Group, SolverBody};
use crate::Mechanics;
use crate::core::tuning::SIMPLE_TURN;

/// The least work for one thread. Even so little is shared, because its bodies then stay in that thread's cache.
const BATCH_GRAIN: usize = 2;
const BODY_GRAIN: usize = 32;

pub(super) struct Stages<'a, D: Mechanics, I: Isa> {
    pub group: &'a Group,
    /// In seconds.
    pub substep: f32,
    pub substeps: u32,
    pub colour: Colour<'a, D>,
    pub contacts: Disjoint<'a, ContactBatch<D, I>>,
    pub joints: Disjoint<'a, JointBatch<D, I>>,
    pub joint_records: &'a JointRecords<'a, D>,
    pub joint_settings: JointSettings,
}

impl<D: Mechanics, I: Isa> Stages<'_, D, I> {
    pub fn run(&self, worker: &mut StageWorker) {
        let Self { substep, substeps, .. } = *self;
        self.pass(Pass::Prepare, worker);
        let bouncy = self.colour.bouncy.load(Ordering::Relaxed);
        for done in 1..=substeps {
            self.pass(Pass::Push, worker);
            self.advance(substep, done, worker);
            self.pass(Pass::Relax { store: done == substeps && !bouncy }, worker);
            if done < substeps {
                self.carry_over(worker);
            }
        }
        if bouncy {
            self.pass(Pass::Rebound, worker);
        }
    }

    /// Runs over the group's colours in order.
    fn pass(&self, pass: Pass, worker: &mut StageWorker) {
        let (contact_lanes, _) = self.group.contact_lanes.as_chunks::<LANES>();
        let (joint_lanes, _) = self.group.joint_lanes.as_chunks::<LANES>();
        for batches in &self.group.colours {
            // A thread takes the same share of both lists, which lie in the same order of regions.
            let total = batches.contacts.len() + batches.joints.len();
            worker.share(total, BATCH_GRAIN, |block| {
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
    fn advance(&self, substep: f32, done: u32, worker: &mut StageWorker) {
        let jointed = D::TURNS > 1 && !self.group.joints().is_empty();
        worker.share(self.group.slots.len(), BODY_GRAIN, |part| {
            if part.start == 0 {
                for slot in self.group.guests.iter().map(|&slot| slot as usize) {
                    // SAFETY: only one part starts at zero, and no other group has this guest.
                    let (guest, drive) = unsafe { self.colour.bodies.whole(slot..slot + 1) };
                    guest[0].drift(&drive[0], substep * done as f32);
                }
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

    fn carry_over(&self, worker: &mut StageWorker) {
        worker.share(self.group.slots.len(), BODY_GRAIN, |part| {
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
