//! Pairs, their manifolds and the reported contacts in a snapshot.

use std::sync::Arc;

use impetus_base::{Workers, prefetch, prefetch_bytes};
use impetus_geometry::{Linear, Position, Shape};

use super::saved_manifolds::SavedManifolds;
use super::{ContactManifold, ContactPair, Contacts, Edge, PairId, ReportedContact, Ties};
use crate::core::tuning::BODIES_PER_THREAD;
use crate::core::{Archive, are_distinct};
use crate::{BodyId, Mechanics, Tag};

/// A [`ContactPair`] without room for a manifold, which many pairs do not have.
#[derive(Clone, Copy, Debug)]
pub(super) struct SavedPair<D: Mechanics> {
    pub(super) bodies: [BodyId; 2],
    pub(super) edge_places: [u32; 2],
    /// Bytes leave it out: the bodies' filters tell.
    pub(super) pushed: [bool; 2],
    recyclable: bool,
    known: bool,
    nested_depth: f32,
    offset: D::Vector,
    rotations: [D::Rotation; 2],
    friction: f32,
    bounce: f32,
    strength: f32,
    has_surfaces: bool,
    can_roll: bool,
    gave_way: bool,
    cache: <D::Shape as Shape<D>>::Cache,
    pub(super) contact_count: u32,
    /// Bytes keep only the count, and leave out whether it is idle. The next step finds those anew, at some cost.
    pub(super) ties: Ties,
    is_idle: bool,
}

/// The contacts of a run of bodies, which one thread saves.
#[derive(Clone, Debug, Default)]
pub(super) struct Part<D: Mechanics> {
    pub(super) pairs: Vec<SavedPair<D>>,
    /// Those of the first pair, then those of the next.
    pub(super) contacts: SavedManifolds<D>,
    /// Of the constraints of the first pair, then of those of the next.
    pub(super) colours: Vec<u8>,
    pub(super) reported: Vec<(BodyId, ReportedContact<D>)>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SavedContacts<D: Mechanics> {
    /// Where one ends and the next begins means nothing.
    pub(super) parts: Vec<Part<D>>,
    /// While the world still has this one, the pairs need no checks.
    pub(super) rules: Option<Arc<()>>,
}

impl<D: Mechanics> SavedPair<D> {
    #[inline]
    fn of(pair: &ContactPair<D>) -> Self {
        let ContactPair {
            bodies,
            edge_places,
            pushed,
            recyclable,
            known,
            nested_depth,
            offset,
            rotations,
            friction,
            bounce,
            strength,
            has_surfaces,
            can_roll,
            gave_way,
            cache,
            ref contacts,
            ties,
            is_idle,
            // Each step finds these anew.
            drift: _,
            anchor_move: _,
            waits: _,
            jostles: _,
            overload: _,
        } = *pair;
        let contact_count = contacts.len() as u32;
        Self {
            bodies,
            edge_places,
            pushed,
            recyclable,
            known,
            nested_depth,
            offset,
            rotations,
            friction,
            bounce,
            strength,
            has_surfaces,
            can_roll,
            gave_way,
            cache,
            contact_count,
            ties,
            is_idle,
        }
    }

    #[inline]
    pub(super) fn restore(&self, pair: &mut ContactPair<D>) {
        (pair.edge_places, pair.cache, pair.is_idle) = (self.edge_places, self.cache, self.is_idle);
        (pair.recyclable, pair.known, pair.nested_depth) = (self.recyclable, self.known, self.nested_depth);
        (pair.offset, pair.rotations) = (self.offset, self.rotations);
        (pair.friction, pair.bounce) = (self.friction, self.bounce);
        (pair.strength, pair.overload, pair.jostles) = (self.strength, 0.0, false);
        (pair.has_surfaces, pair.can_roll, pair.gave_way) = (self.has_surfaces, self.can_roll, self.gave_way);
    }

    fn describe(&mut self, archive: &mut Archive) {
        self.bodies.iter_mut().for_each(|id| archive.body(id));
        archive.check(self.bodies[0] != self.bodies[1], "a body is paired with itself");
        archive.bits(&mut self.edge_places);
        archive.flag(&mut self.recyclable);
        archive.flag(&mut self.known);
        archive.position(&mut self.nested_depth);
        archive.position(&mut self.offset);
        self.rotations.iter_mut().for_each(|rotation| archive.unit(rotation));
        archive.floats(&mut self.friction);
        archive.floats_within(&mut self.bounce, 1.0);
        archive.check(self.friction >= 0.0 && self.bounce >= 0.0, "a friction or a bounce is negative");
        archive.bits(&mut self.strength);
        archive.check(self.strength >= 0.0, "a strength is negative");
        [&mut self.has_surfaces, &mut self.can_roll, &mut self.gave_way]
            .into_iter()
            .for_each(|flag| archive.flag(flag));
        // A direction, or a small integer whose bits are also those of a small float.
        archive.floats(&mut self.cache);
        archive.word(&mut self.contact_count);
        archive.word(&mut self.ties.count);
        archive.check(self.ties.count <= self.contact_count, "a pair has more constraints than manifolds");
    }
}

impl<D: Mechanics> ReportedContact<D> {
    fn blank() -> Self {
        let (zero, collider) = (D::Vector::ZERO, Tag::default());
        let (positions, velocities) = ([Position::ORIGIN; 2], [zero; 2]);
        Self { collider, shapes: [0; 2], positions, normal: zero, impulse: zero, velocities, is_new: false }
    }

    fn describe(&mut self, archive: &mut Archive) {
        let Self { collider, shapes, positions, normal, impulse, velocities, is_new } = self;
        archive.tag(collider);
        archive.bits(shapes);
        positions.iter_mut().for_each(|position| archive.point::<D>(position));
        velocities.iter_mut().chain([normal, impulse]).for_each(|vector| archive.floats(vector));
        archive.flag(is_new);
    }
}

impl<D: Mechanics> SavedContacts<D> {
    pub fn packable_bytes(&self) -> usize {
        self.parts.iter().map(|part| size_of_val(&part.pairs[..]) + part.contacts.bytes()).sum()
    }

    /// Moves each pair with its manifolds into a verbatim archive, as one record.
    pub fn pack(&mut self, archive: &mut Archive, mut end_record: impl FnMut(&Archive), dt: f32) {
        for part in &mut self.parts {
            let all = std::mem::take(&mut part.contacts);
            let mut contacts = all.iter();
            for mut pair in std::mem::take(&mut part.pairs) {
                pair.describe(archive);
                pair.pushed.iter_mut().for_each(|pushed| archive.flag(pushed));
                contacts
                    .by_ref()
                    .take(pair.contact_count as usize)
                    .for_each(|mut contact| contact.describe_briefly(archive, dt));
                end_record(archive);
            }
        }
    }

    pub fn unpack(&mut self, archive: &mut Archive, dt: f32) {
        let whole = self.merge();
        while !archive.is_at_end() {
            let mut pair = SavedPair::of(&ContactPair::empty());
            pair.describe(archive);
            pair.pushed.iter_mut().for_each(|pushed| archive.flag(pushed));
            for mut contact in std::iter::repeat_n(ContactManifold::empty(), pair.contact_count as usize) {
                contact.describe_briefly(archive, dt);
                whole.contacts.push(&contact);
            }
            whole.pairs.push(pair);
        }
    }

    pub fn describe(&mut self, archive: &mut Archive) {
        self.merge().describe(archive);
    }

    fn merge(&mut self) -> &mut Part<D> {
        let mut whole = Part::default();
        for part in self.parts.drain(..) {
            whole.pairs.extend(part.pairs);
            part.contacts.iter().for_each(|contact| whole.contacts.push(&contact));
            whole.colours.extend(part.colours);
            whole.reported.extend(part.reported);
        }
        self.parts.push(whole);
        &mut self.parts[0]
    }
}

impl<D: Mechanics> Part<D> {
    fn describe(&mut self, archive: &mut Archive) {
        archive.list(&mut self.pairs, SavedPair::of(&ContactPair::empty()), |archive, pair| {
            pair.describe(archive)
        });
        let ends = self.pairs.iter().map(|&SavedPair { bodies: [a, b], .. }| (a.min(b), a.max(b)));
        archive.check(are_distinct(ends), "two bodies have two pairs");
        let count = self.contacts.describe(archive);
        let claimed: u64 = self.pairs.iter().map(|pair| u64::from(pair.contact_count)).sum();
        archive.check(claimed == count as u64, "its pairs and their manifolds differ");
        archive.list(&mut self.colours, 0, |archive, colour| archive.at_most(colour, u8::MAX));
        let tied: u64 = self.pairs.iter().map(|pair| u64::from(pair.ties.count)).sum();
        archive.check(tied == self.colours.len() as u64, "its pairs and their colours differ");
        archive.list(
            &mut self.reported,
            (BodyId::default(), ReportedContact::blank()),
            |archive, (id, contact)| {
                archive.body(id);
                contact.describe(archive);
            },
        );
    }
}

impl<D: Mechanics> Contacts<D> {
    /// The first body of every pair is among `movers`.
    pub fn save<Colours: Iterator<Item = u8>>(
        &mut self,
        movers: &[BodyId],
        colours_of: impl Fn(PairId) -> Colours + Sync,
        workers: &mut Workers,
    ) -> SavedContacts<D> {
        let mut parts = Vec::new();
        workers.collect(movers.len(), BODIES_PER_THREAD, &mut parts, |range, part| {
            *part = self.save_part(&movers[range], &colours_of);
        });
        SavedContacts { parts, rules: Some(self.rules.get_or_insert_default().clone()) }
    }

    fn save_part<Colours: Iterator<Item = u8>>(
        &self,
        movers: &[BodyId],
        colours_of: &impl Fn(PairId) -> Colours,
    ) -> Part<D> {
        const AHEAD: usize = 8;
        let count = movers.iter().map(|&id| self.edges[id].len()).sum();
        let (mut ids, mut taken, mut reported) = (vec![PairId::default(); count], 0, Vec::new());
        for (index, &id) in movers.iter().enumerate() {
            if let Some(&next) = movers.get(index + AHEAD) {
                prefetch_bytes(self.edges[next].as_ptr(), AHEAD * size_of::<Edge>());
            }
            // Writing each and counting only the first sides avoids a branch that would be a coin toss.
            for edge in &self.edges[id] {
                ids[taken] = edge.pair();
                taken += 1 - edge.side();
            }
            reported.extend(self.reported[id].iter().map(|&contact| (id, contact)));
        }
        ids.truncate(taken);
        let mut pairs = Vec::with_capacity(taken);
        let mut manifolds = 0;
        for (index, &id) in ids.iter().enumerate() {
            if let Some(&next) = ids.get(index + AHEAD) {
                prefetch(&self[next]);
            }
            pairs.push(SavedPair::of(&self[id]));
            manifolds += self[id].contacts.len();
        }
        let (mut contacts, mut colours) =
            (SavedManifolds::with_capacity(manifolds), Vec::with_capacity(manifolds));
        // Likewise for those that have manifolds.
        taken = 0;
        for (index, pair) in pairs.iter().enumerate() {
            ids[taken] = ids[index];
            taken += usize::from(pair.contact_count + pair.ties.count > 0);
        }
        for &id in &ids[..taken] {
            self[id].contacts.iter().for_each(|contact| contacts.push(contact));
            let first = colours.len();
            colours.extend(colours_of(id));
            colours[first..].reverse();
        }
        Part { pairs, contacts, colours, reported }
    }
}
