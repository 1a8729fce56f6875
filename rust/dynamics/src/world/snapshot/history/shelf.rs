//! The snapshots of a history. Where they are large, those that no rewind is likely to reach are packed: each keeps
//! only how its bodies and contacts differ from those of the next.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;

use super::delta::Records;
use crate::body::SavedBody;
use crate::core::Archive;
use crate::{Mechanics, Simulate, Snapshot};

/// Packing takes time, so snapshots of up to this many bytes in all are left as they are.
const LOOSE_BYTES: usize = 4 << 20;
/// A deeper rewind is rare, and its replay takes far longer than unpacking does.
const MOST_LOOSE: usize = 16;
/// In one tick, so that a backlog causes no hitch.
const MOST_PACKED_AT_ONCE: usize = 2;
/// Begins the record of a body. That of a pair begins with a body's id.
const BODY: u32 = u32::MAX;

struct Packed<D: Mechanics> {
    /// Without its movers and pairs.
    rest: Snapshot<D>,
    mover_count: usize,
    /// Relative to the next one's. Empty for the newest.
    delta: Box<[u8]>,
}

/// Oldest first.
#[derive(Default)]
pub struct Shelf<D: Mechanics> {
    packed: VecDeque<Packed<D>>,
    /// Of the newest that is packed.
    records: Records,
    loose: VecDeque<Arc<Snapshot<D>>>,
    /// How many stay loose: as many as rewinds have lately needed.
    reach: usize,
    /// Ticks for which none has needed that many.
    unused_for: usize,
}

impl<D: Simulate> Shelf<D> {
    pub fn push(&mut self, snapshot: Snapshot<D>) {
        self.loose.push_back(Arc::new(snapshot));
        self.unused_for += 1;
        if self.unused_for > MOST_LOOSE * (self.packed.len() + self.loose.len()) {
            (self.reach, self.unused_for) = (self.reach / 2, 0);
        }
        for _ in 0..MOST_PACKED_AT_ONCE {
            let may_pack = self.loose.len() > self.reach.max(1);
            let is_large = self.loose.len() * self.loose[0].packable_bytes() > LOOSE_BYTES;
            let Some(oldest) = self.loose.pop_front_if(|_| may_pack && is_large) else { break };
            let mut rest = Arc::unwrap_or_clone(oldest);
            let mover_count = rest.movers.len();
            let records = (D::entry_points().pack)(&mut rest, self.records.words.len());
            if let Some(last) = self.packed.back_mut() {
                last.delta = self.records.relative_to(&records);
            }
            self.records = records;
            self.packed.push_back(Packed { rest, mover_count, delta: Box::default() });
        }
    }

    pub fn pop_front(&mut self) {
        if self.packed.pop_front().is_none() {
            self.loose.pop_front();
        }
    }

    pub fn truncate(&mut self, count: usize) {
        let depth = (self.packed.len() + self.loose.len() + 1).saturating_sub(count).min(MOST_LOOSE);
        if depth >= self.reach {
            (self.reach, self.unused_for) = (depth, 0);
        }
        self.loose.truncate(count.saturating_sub(self.packed.len()));
        if count < self.packed.len() {
            self.records =
                count.checked_sub(1).map(|last| self.records_of(last).into_owned()).unwrap_or_default();
            self.packed.truncate(count);
        }
    }

    pub fn get(&self, index: usize) -> Option<Arc<Snapshot<D>>> {
        let Some(Packed { rest, mover_count, .. }) = self.packed.get(index) else {
            return self.loose.get(index - self.packed.len()).cloned();
        };
        let mut snapshot = rest.clone();
        (D::entry_points().unpack)(&mut snapshot, *mover_count, self.records_of(index).into_owned().words);
        Some(Arc::new(snapshot))
    }

    fn records_of(&self, index: usize) -> Cow<'_, Records> {
        let between = self.packed.range(index..self.packed.len() - 1).rev();
        between.fold(Cow::Borrowed(&self.records), |later, packed| Cow::Owned(later.apply(&packed.delta)))
    }

    /// What its bodies and contacts take, which is nearly all.
    pub fn bytes(&self) -> usize {
        let loose = self.loose.iter().map(|snapshot| snapshot.packable_bytes());
        loose.chain(self.packed.iter().map(|packed| packed.delta.len())).sum::<usize>()
            + size_of_val(&self.records.words[..])
    }
}

impl<D: Mechanics> Snapshot<D> {
    fn packable_bytes(&self) -> usize {
        size_of_val(&self.movers[..]) + self.contacts.packable_bytes()
    }

    /// Takes its movers and pairs out, as about so many words.
    pub(in crate::world::snapshot) fn pack(&mut self, words: usize) -> Records {
        let (mut archive, mut ends) = (Archive::verbatim_writer(words + words / 16), Vec::new());
        for mut body in std::mem::take(&mut self.movers) {
            archive.bits(&mut [BODY, body.id.0]);
            body.describe_briefly(&mut archive);
            ends.push(archive.length());
        }
        self.contacts.pack(&mut archive, &mut ends);
        let [words, _] = archive.into_words();
        Records { words, ends }
    }

    pub(in crate::world::snapshot) fn unpack(&mut self, mover_count: usize, words: Vec<u32>) {
        let archive = &mut Archive::verbatim_reader(words);
        self.movers = vec![SavedBody::blank(); mover_count];
        for body in &mut self.movers {
            archive.bits(&mut [0_u32; 2]);
            body.describe_briefly(archive);
        }
        self.contacts.unpack(archive);
    }
}
