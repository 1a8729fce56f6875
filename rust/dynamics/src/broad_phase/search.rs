//! Bodies that have left their boxes look for new pairs.

use std::ops::ControlFlow;

use impetus_base::{Workers, prefetch};

use super::crowd::{Ticket, most_neighbours};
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
    pub fn between<D: Mechanics>(mut ids: [BodyId; 2], bodies: &Bodies<D>) -> Option<Self> {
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
    /// Bodies that turned out to be crowded, and gave up.
    crowded: Vec<BodyId>,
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
        self.crowd.drain(..).for_each(|ticket| self.proxies[ticket.id].crowded = false);
        while self.search_all(bodies, &known, room, workers) {
            self.alert_bystanders(bodies);
        }
        self.draw_pairs(bodies, known);
        // If some did not fit, all search again in the next step. The crowded ones always do.
        let overflows = self.new_pairs.len() > room;
        if !overflows {
            self.moved.iter().for_each(|&id| self.proxies[id].moved = self.proxies[id].crowded);
            self.moved.retain(|&id| self.proxies[id].moved);
        }
        self.new_pairs.truncate(room);
        (&self.new_pairs, overflows)
    }

    /// Returns whether the crowd has grown, in which case the pairs are not all there.
    fn search_all<Known: Iterator<Item = BodyId>>(
        &mut self,
        bodies: &Bodies<D>,
        known: &(impl Fn(BodyId) -> Known + Sync),
        room: usize,
        workers: &mut Workers,
    ) -> bool {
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
                let id = self.moved[index];
                // A block stops only beyond all the room, so the pairs that fit do not depend on the blocks.
                if found.pairs.len() <= room {
                    self.search(id, bodies, known, found);
                } else if !self.is_in_crowd(id) && self.is_crowded(id, bodies) {
                    found.crowded.push(id);
                }
            }
        });
        let crowd_size = self.crowd.len();
        self.new_pairs.clear();
        for found in blocks {
            self.new_pairs.extend_from_slice(&found.pairs);
            for id in found.crowded.drain(..) {
                self.proxies[id].crowded = true;
                self.crowd.push(Ticket::draw(id, bodies));
            }
        }
        self.outputs = outputs;
        self.crowd.len() > crowd_size
    }

    fn search<Known: Iterator<Item = BodyId>>(
        &self,
        id: BodyId,
        bodies: &Bodies<D>,
        known: impl Fn(BodyId) -> Known,
        found: &mut SearchOutput,
    ) {
        let Some((partition @ (Partition::Static | Partition::Movable), _)) = self.proxies[id].proxy else {
            return;
        };
        let (body, serial) = (&bodies[id], bodies.serial(id));
        let bit = |other: BodyId| (other.index() / 64, 1 << (other.index() % 64));
        known(id).map(bit).for_each(|(word, bit)| found.known[word] |= bit);
        let mut visit = |other: BodyId| {
            let (word, bit) = bit(other);
            // When both have moved, the older one reports the pair. A crowded one sees only static bodies.
            let is_theirs = || {
                let theirs = &self.proxies[other];
                theirs.moved
                    && bodies.serial(other) <= serial
                    && !(theirs.crowded && partition == Partition::Movable)
            };
            if found.known[word] & bit == 0 && !is_theirs() {
                bodies[other].prefetch_filter();
                found.candidates.push(other);
            }
        };
        let (bounds, mut neighbours, mut gives_up) = (&body.state.fat_bounds, 0, false);
        if !self.is_in_crowd(id) {
            self.tree(Partition::Movable).query(bounds, self.mask_for(body), |item| {
                visit(BodyId(item));
                neighbours += 1;
                gives_up = neighbours == most_neighbours::<D>() && self.is_crowded(id, bodies);
                if gives_up { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
        }
        if body.mode().is_rigid() || body.params.is_kinematic_reporter() {
            let mask = body.mode().is_rigid().then_some(body.params.filter.mask);
            self.tree(Partition::Static).query(bounds, mask, |item| {
                visit(BodyId(item));
                ControlFlow::Continue(())
            });
        }
        if gives_up {
            found.candidates.clear();
            found.crowded.push(id);
        }
        found.candidates.sort_unstable_by_key(|&other| bodies.serial(other));
        found
            .pairs
            .extend(found.candidates.drain(..).filter_map(|other| NewPair::between([id, other], bodies)));
        known(id).map(bit).for_each(|(word, _)| found.known[word] = 0);
    }
}
