//! Puts the pairs of a snapshot back.
//!
//! The ids of pairs order nothing, so they are numbered anew, as they were saved. The order of each body's edges does.

use std::sync::Arc;

use impetus_base::{IdPool, Workers};

use super::saved::Part;
use super::{ContactManifold, ContactPair, Contacts, Edge, PairId, ReportedContact, SavedContacts, Ties};
use crate::body::{Bodies, interaction};
use crate::core::Matching;
use crate::{BodyId, Mechanics, Mode};

/// Holds an edge's place until its pair fills it.
const VACANT: BodyId = BodyId(u32::MAX);

/// What the edges and the graph need of a restored pair. The pair itself can then stay in its thread's cache.
struct Link<'a> {
    pair: PairId,
    bodies: [BodyId; 2],
    edge_places: [u32; 2],
    ties: Ties,
    /// One for each of its constraints.
    colours: &'a [u8],
}

/// The pairs that are back in their slots, but not yet in the edges or the graph.
pub(crate) struct Links<'a>(Vec<Vec<Link<'a>>>);

impl Links<'_> {
    /// Those that had constraints, with the colours of those.
    pub fn tied(&self) -> impl Iterator<Item = (PairId, ([BodyId; 2], Ties), &[u8])> {
        let tied = self.0.iter().flatten().filter(|link| link.ties.count > 0);
        tied.map(|link| (link.pair, (link.bodies, link.ties), link.colours))
    }
}

/// One thread's work: a part of the snapshot, and the slots that it goes to.
struct Refill<'a, 'b, D: Mechanics> {
    part: &'a Part<D>,
    first: u32,
    slots: &'b mut [ContactPair<D>],
    links: Vec<Link<'a>>,
    /// The pairs that can no longer be, each with its saved bodies.
    lost: Vec<(PairId, [BodyId; 2])>,
}

impl<D: Mechanics> Refill<'_, '_, D> {
    /// Without bodies `to_vet`, any two that are still there can have their pair.
    fn run(&mut self, matching: &Matching, to_vet: Option<&Bodies<D>>) {
        let (mut manifolds, mut all_colours) = (self.part.contacts.iter(), &self.part.colours[..]);
        let mut links = Vec::with_capacity(self.slots.len());
        for ((id, saved), pair) in (self.first..).map(PairId).zip(&self.part.pairs).zip(&mut *self.slots) {
            let colours = all_colours.split_off(..saved.ties.count as usize).expect("each tie has a colour");
            pair.contacts.clear();
            manifolds
                .by_ref()
                .take(saved.contact_count as usize)
                .for_each(|contact| pair.contacts.push(contact));
            let vetted = matching.both(saved.bodies).and_then(|ids| {
                Some((
                    ids,
                    to_vet.map_or(Some(saved.pushed), |bodies| vet_pair(bodies, ids, &pair.contacts))?,
                ))
            });
            let Some((bodies, pushed)) = vetted else {
                pair.contacts.clear();
                self.lost.push((id, saved.bodies));
                continue;
            };
            let ties = if pushed == [false; 2] { Ties::default() } else { saved.ties };
            (pair.bodies, pair.pushed, pair.ties) = (bodies, pushed, ties);
            saved.restore(pair);
            links.push(Link { pair: id, bodies, edge_places: saved.edge_places, ties, colours });
        }
        self.links = links;
    }
}

impl<D: Mechanics> Contacts<D> {
    /// Replaces all pairs. The bodies of one that can no longer be are added to `disturbed`. [`Self::relink`] must follow.
    pub fn refill<'a>(
        &mut self,
        (saved, matching): (&'a SavedContacts<D>, &Matching),
        bodies: &Bodies<D>,
        disturbed: &mut Vec<BodyId>,
        workers: &mut Workers,
    ) -> Links<'a> {
        let is_proven = saved.rules.as_ref().zip(self.rules.as_ref()).is_some_and(|(a, b)| Arc::ptr_eq(a, b));
        let count = saved.parts.iter().map(|part| part.pairs.len()).sum();
        self.slots.resize_with(count, ContactPair::empty);
        self.ids = IdPool::filled(count);
        let mut rest = &mut self.slots[..];
        let mut refills = Vec::from_iter(saved.parts.iter().map(|part| {
            let first = (count - rest.len()) as u32;
            let slots = rest.split_off_mut(..part.pairs.len()).expect("there is a slot for each");
            Refill { part, first, slots, links: Vec::new(), lost: Vec::new() }
        }));
        workers.for_each_chunk(&mut refills, 1, |_, refills| {
            refills.iter_mut().for_each(|refill| refill.run(matching, (!is_proven).then_some(bodies)));
        });
        for (pair, ends) in refills.iter().flat_map(|refill| &refill.lost) {
            self.ids.free(pair.0);
            disturbed.extend(matching.all(ends));
        }
        Links(refills.into_iter().map(|refill| refill.links).collect())
    }

    /// Gives the bodies their edges and their reported contacts again.
    pub fn relink(
        &mut self,
        (saved, matching): (&SavedContacts<D>, &Matching),
        (bodies, movers): (&Bodies<D>, &[BodyId]),
        links: &Links,
    ) {
        self.forget(bodies, movers, matching);
        self.restore_edges(links.0.iter().flatten());
        for &(id, contact) in saved.parts.iter().flat_map(|part| &part.reported) {
            let Some(id) = matching.body(id) else { continue };
            if self.reported[id].len() < bodies[id].params.max_contacts_reported as usize {
                self.reported[id]
                    .push(ReportedContact { collider: matching.tag(contact.collider), ..contact });
            }
        }
    }

    fn forget(&mut self, bodies: &Bodies<D>, movers: &[BodyId], matching: &Matching) {
        for &id in movers {
            for index in 0..self.edges[id].len() {
                let other = self.edges[id][index].other;
                if bodies.mode(other) == Mode::Static {
                    self.edges[other].clear();
                }
            }
            self.edges[id].clear();
            if !matching.is_newcomer(id) {
                self.reported[id].clear();
            }
        }
    }

    /// Puts each edge in its saved place. Where pairs were left out, the last edges fill the gaps.
    fn restore_edges<'a>(&mut self, links: impl Iterator<Item = &'a Link<'a>> + Clone) {
        links.clone().for_each(|link| {
            link.bodies.into_iter().for_each(|body| self.edges[body].push(Edge::new(link.pair, 0, VACANT)));
        });
        let mut homeless = Vec::new();
        links.for_each(|link| {
            for side in 0..2 {
                let (own, edge) = (link.bodies[side], Edge::new(link.pair, side, link.bodies[1 - side]));
                match self.edges[own].get_mut(link.edge_places[side] as usize) {
                    Some(place) if place.other == VACANT => *place = edge,
                    _ => homeless.push((own, edge)),
                }
            }
        });
        homeless.sort_by_key(|&(own, _)| own);
        for of_one_body in homeless.chunk_by(|a, b| a.0 == b.0) {
            let gaps = (0..).zip(&mut self.edges[of_one_body[0].0]).filter(|(_, gap)| gap.other == VACANT);
            for ((place, gap), &(_, edge)) in gaps.zip(of_one_body) {
                *gap = edge;
                self.slots[edge.pair().0 as usize].edge_places[edge.side()] = place;
            }
        }
    }
}

/// Who would be pushed in such a pair.
fn vet_pair<D: Mechanics>(
    bodies: &Bodies<D>,
    ids: [BodyId; 2],
    contacts: &[ContactManifold<D>],
) -> Option<[bool; 2]> {
    let bodies = ids.map(|id| &bodies[id]);
    let is_in_order = match bodies.map(|body| body.mode()) {
        [_, Mode::Soft | Mode::Area] => false,
        [Mode::Kinematic, second] => !second.is_rigid(),
        [first, _] => first.is_rigid(),
    };
    let has_shapes = |contact: &ContactManifold<D>| {
        (0..2).all(|side| (contact.shapes[side] as usize) < bodies[side].collider.slots().len())
    };
    let is_present = !bodies.iter().any(|body| body.is_dormant());
    interaction(bodies[0], bodies[1]).filter(|_| is_in_order && is_present && contacts.iter().all(has_shapes))
}
