//! Makes and ends pairs. One thread does it while the others wait, so it asks for its memory well ahead.

use impetus_base::{prefetch, prefetch_bytes};

use super::{ContactPair, Contacts, Edge, PairId};
use crate::Mechanics;
use crate::broad_phase::NewPair;

/// How many pairs ahead memory is requested, per step of indirection.
const AHEAD: usize = 3;
/// The ground may have thousands of edges, of which a removal reads two.
const MOST_EDGE_BYTES: usize = 192;

impl<D: Mechanics> Contacts<D> {
    pub fn add_pairs(&mut self, pairs: &[NewPair]) {
        for (index, &pair) in pairs.iter().enumerate() {
            if let Some(later) = pairs.get(index + 2 * AHEAD) {
                later.bodies.iter().for_each(|&body| prefetch(&self.edges[body]));
            }
            if let Some(next) = pairs.get(index + AHEAD) {
                next.bodies.iter().for_each(|&body| prefetch(self.edges[body].as_ptr_range().end));
                prefetch(self.slots.as_ptr().wrapping_add(self.ids.upcoming(AHEAD) as usize));
            }
            self.add_pair(pair);
        }
    }

    #[inline]
    pub(super) fn add_pair(&mut self, NewPair { bodies: [a, b], pushed }: NewPair) -> PairId {
        let id = self.ids.allocate();
        let edge_places = [(a, b, 0), (b, a, 1)].map(|(own, other, side)| {
            let edges = &mut self.edges[own];
            // Such a body is in a pile, where each further axis will soon double its neighbours.
            if edges.len() == edges.inline_size() {
                edges.reserve_exact((edges.len() << (D::AXES - 1)) - edges.len());
            }
            edges.push(Edge::new(PairId(id), side, other));
            edges.len() as u32 - 1
        });
        let mut pair = ContactPair::new([a, b], pushed, edge_places);
        match self.slots.get_mut(id as usize) {
            Some(slot) => {
                // Keeps the memory of a pair that had many manifolds.
                if slot.contacts.spilled() {
                    pair.contacts = std::mem::take(&mut slot.contacts);
                }
                *slot = pair;
            }
            None => self.slots.push(pair),
        }
        PairId(id)
    }

    pub fn remove_pairs(&mut self, ids: &[PairId]) {
        for (index, &id) in ids.iter().enumerate() {
            let ahead = |steps: usize| ids.get(index + steps * AHEAD).map(|&id| &self[id]);
            let edges_ahead =
                |steps| ahead(steps).into_iter().flat_map(|pair| pair.bodies.map(|id| &self.edges[id]));
            ahead(4).into_iter().for_each(|pair| prefetch(pair));
            edges_ahead(3).for_each(|edges| prefetch(edges));
            edges_ahead(2).for_each(|edges| {
                prefetch_bytes(edges.as_ptr(), size_of_val(&edges[..]).min(MOST_EDGE_BYTES))
            });
            // A body's last edge fills the gap, and its pair must be told.
            edges_ahead(1)
                .filter_map(|edges| edges.last())
                .for_each(|last| prefetch(&self[last.pair()].edge_places));
            self.remove_pair(id);
        }
    }

    #[inline]
    pub fn remove_pair(&mut self, id: PairId) {
        let pair = &mut self[id];
        pair.contacts.clear();
        for (body, place) in pair.bodies.into_iter().zip(pair.edge_places) {
            let edges = &mut self.edges[body];
            edges.swap_remove(place as usize);
            if let Some(moved) = edges.get(place as usize) {
                self.slots[moved.pair().0 as usize].edge_places[moved.side()] = place;
            }
        }
        self.ids.free(id.0);
    }
}
