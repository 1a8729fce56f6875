//! What one thread does to its batches of one colour in each pass.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicBool, Ordering};

use impetus_base::{Disjoint, Isa, LANES, prefetch};

use super::Constraint;
use super::bodies::{ColourBodies, Slots};
use super::contact_batch::{ContactBatch, ContactSettings};
use super::joint::{JointBatch, JointRecords, JointSettings};
use crate::Mechanics;
use crate::contact::{ContactManifold, ContactPair};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    Prepare,
    Push,
    /// The last one also stores the results, unless something may bounce.
    Relax {
        store: bool,
    },
    /// Bounces, and stores the results.
    Rebound,
}

/// What the batches of one colour share.
pub(super) struct Colour<'a, D: Mechanics> {
    pub bodies: ColourBodies<'a, D>,
    /// The manifolds of a pair share its bodies, so a colour names a pair at most once.
    pub pairs: &'a Disjoint<'a, ContactPair<D>>,
    pub settings: &'a ContactSettings,
    pub bouncy: AtomicBool,
    /// Whether more than one thread is at work.
    pub is_shared: bool,
    /// Whether the batches are too many for a core's own cache.
    pub is_large: bool,
}

impl<D: Mechanics> Colour<'_, D> {
    pub fn run_joints<I: Isa>(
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

    pub fn run<I: Isa>(&self, pass: Pass, batches: &mut [ContactBatch<D, I>], lanes: &[[Constraint; LANES]]) {
        match pass {
            Pass::Prepare => self.prepare(batches, lanes),
            Pass::Push => I::vectorize(
                #[inline(always)]
                || {
                    for index in 0..batches.len() {
                        self.prefetch_ahead(batches, index, false);
                        batches[index].push(&self.bodies, self.settings);
                    }
                },
            ),
            Pass::Relax { store } => {
                I::vectorize(
                    #[inline(always)]
                    || {
                        for index in 0..batches.len() {
                            self.prefetch_ahead(batches, index, true);
                            batches[index].relax(&self.bodies, self.settings);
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
    fn prefetch_ahead<I: Isa>(&self, batches: &[ContactBatch<D, I>], index: usize, relaxes: bool) {
        const AHEAD: usize = 3;
        if self.is_large
            && let Some(batch) = batches.get(index + AHEAD + 1)
        {
            batch.prefetch(&batches[index], relaxes);
        }
        if self.is_shared || self.is_large {
            let first = if index == 0 { 1 } else { index + AHEAD };
            for batch in batches.iter().take(index + AHEAD + 1).skip(first) {
                self.bodies.prefetch(&batch.slots);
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
        let empty = (ContactPair::empty(), ContactManifold::empty());
        I::vectorize(
            #[inline(always)]
            || {
                self.prefetch_pairs(lanes, 0);
                for (index, batch) in batches.iter_mut().enumerate() {
                    self.prefetch_pairs(lanes, index + 1);
                    let lanes = &lanes[index];
                    if self.is_large {
                        prefetch(std::ptr::from_ref(batch).wrapping_add(1));
                    }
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
