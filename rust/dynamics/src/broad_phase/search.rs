//! Bodies that have left their boxes look for new pairs.

use std::ops::ControlFlow;

use impetus_base::{Workers, prefetch};

use super::{AHEAD, BroadPhase, Partition};
use crate::body::{Bodies, Mode, interaction};
use crate::core::{BodyId, Mechanics};

/// Two bodies that are near each other and interact.
#[derive(Clone, Copy)]
pub(crate) struct NewPair {
    /// Rigid before kinematic before static, and else the older first.
    pub bodies: [BodyId; 2],
    pub pushed: [bool; 2],
}

impl NewPair {
    #[inline]
    fn between<D: Mechanics>(mut ids: [BodyId; 2], bodies: &Bodies<D>) -> Option<Self> {
        let rank = |id| match bodies.mode(id) {
            Mode::Rigid | Mode::RigidLinear => (0, bodies.serial(id)),
            Mode::Kinematic => (1, bodies.serial(id)),
            Mode::Static | Mode::Soft | Mode::Area => (2, bodies.serial(id)),
        };
        if rank(ids[1]) < rank(ids[0]) {
            ids.reverse();
        }
        interaction(&bodies[ids[0]], &bodies[ids[1]]).map(|pushed| Self { bodies: ids, pushed })
    }
}

/// What one block of the search found.
#[derive(Default)]
pub(super) struct SearchOutput {
    pairs: Vec<NewPair>,
    /// Of one body: those near it that it has no pair with.
    candidates: Vec<BodyId>,
    /// A bit for each body that the searching one knows already.
    known: Vec<u64>,
}

impl<D: Mechanics> BroadPhase<D> {
    /// Returns up to `room` pairs, in an order that depends on serial numbers alone, and whether there were more.
    /// `known` lists the bodies that need no new pair with a body.
    pub fn find_pairs<Known: Iterator<Item = BodyId>>(
        &mut self,
        bodies: &Bodies<D>,
        known: impl Fn(BodyId) -> Known + Sync,
        room: usize,
        workers: &mut Workers,
    ) -> (&[NewPair], bool) {
        self.moved.sort_unstable_by_key(|&id| bodies.serial(id));
        let mut outputs = std::mem::take(&mut self.outputs);
        let blocks = workers.collect(self.moved.len(), 16, &mut outputs, |range, found| {
            found.pairs.clear();
            found.known.resize(bodies.id_count().div_ceil(64), 0);
            for index in range {
                if let Some(&later) = self.moved.get(index + AHEAD) {
                    prefetch(&bodies[later].state.fat_bounds);
                    bodies[later].prefetch_filter();
                }
                // A block stops only beyond all the room, so the pairs that fit do not depend on the blocks.
                if found.pairs.len() <= room {
                    self.search(self.moved[index], bodies, &known, found);
                }
            }
        });
        self.new_pairs.clear();
        blocks.iter().for_each(|found| self.new_pairs.extend_from_slice(&found.pairs));
        self.outputs = outputs;
        // If some did not fit, all search again in the next step.
        let overflows = self.new_pairs.len() > room;
        if !overflows {
            self.set_searching(std::iter::empty());
        }
        self.new_pairs.truncate(room);
        (&self.new_pairs, overflows)
    }

    fn search<Known: Iterator<Item = BodyId>>(
        &self,
        id: BodyId,
        bodies: &Bodies<D>,
        known: impl Fn(BodyId) -> Known,
        found: &mut SearchOutput,
    ) {
        let Some((Partition::Static | Partition::Movable, _)) = self.proxies[id].proxy else {
            return;
        };
        let (body, serial) = (&bodies[id], bodies.serial(id));
        let bit = |other: BodyId| (other.index() / 64, 1 << (other.index() % 64));
        known(id).map(bit).for_each(|(word, bit)| found.known[word] |= bit);
        let mut visit = |item| {
            let other = BodyId(item);
            let (word, bit) = bit(other);
            // When both have moved, the older one reports the pair.
            let is_theirs = || self.proxies[other].moved && bodies.serial(other) <= serial;
            if found.known[word] & bit == 0 && !is_theirs() {
                bodies[other].prefetch_filter();
                found.candidates.push(other);
            }
            ControlFlow::Continue(())
        };
        self.tree(Partition::Movable).query(&body.state.fat_bounds, None, &mut visit);
        if body.mode().is_rigid() || body.params.is_kinematic_reporter() {
            self.tree(Partition::Static).query(&body.state.fat_bounds, None, &mut visit);
        }
        found.candidates.sort_unstable_by_key(|&other| bodies.serial(other));
        found
            .pairs
            .extend(found.candidates.drain(..).filter_map(|other| NewPair::between([id, other], bodies)));
        known(id).map(bit).for_each(|(word, _)| found.known[word] = 0);
    }
}
