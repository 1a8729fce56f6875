//! The snapshots of a history. Where they are large, those that no rewind is likely to reach are packed: each keeps
//! only how its bodies and contacts differ from those of the next. Another thread does that between the steps.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use impetus_base::Executor;

use super::delta::Records;
use super::packer::{Batch, Packed, pack};
use crate::{Mechanics, Simulate, Snapshot};

/// Packing takes time, so snapshots of up to this many bytes in all are left as they are.
const LOOSE_BYTES: usize = 2 << 20;
/// A deeper rewind is rare, and its replay takes far longer than unpacking does.
const MOST_LOOSE: usize = 16;
/// Until rewinds tell otherwise, so that a game's first has nothing to unpack.
const USUAL_REACH: usize = 8;
/// In one tick, so that a backlog causes no hitch.
const MOST_PACKED_AT_ONCE: usize = 2;

/// Oldest first: those that are packed, those that are being packed, and the loose ones.
pub struct Shelf<D: Mechanics> {
    packed: VecDeque<Packed<D>>,
    /// Of the newest that is packed, unless the next are being packed.
    records: Records,
    /// How many those are, and their result.
    packing: Option<(usize, Receiver<Batch<D>>)>,
    loose: VecDeque<Arc<Snapshot<D>>>,
    /// Those that a rewind has undone. Freed together, their memory would go back to the system, and the replay
    /// would fault it in again. So one is freed for each that is made.
    undone: Vec<Arc<Snapshot<D>>>,
    /// How many stay loose: as many as rewinds have lately needed.
    reach: usize,
    /// Ticks for which none has needed that many.
    unused_for: usize,
}

impl<D: Mechanics> Default for Shelf<D> {
    fn default() -> Self {
        let (packed, records, loose, undone) = Default::default();
        Self { packed, records, packing: None, loose, undone, reach: USUAL_REACH, unused_for: 0 }
    }
}

impl<D: Simulate> Shelf<D> {
    pub fn push(&mut self, snapshot: Snapshot<D>) {
        self.loose.push_back(Arc::new(snapshot));
        self.undone.pop();
        self.unused_for += 1;
        if self.unused_for > MOST_LOOSE * (self.first_loose() + self.loose.len()) {
            (self.reach, self.unused_for) = (self.reach / 2, 0);
        }
    }

    pub fn pack_surplus(&mut self, executor: &Executor) {
        let bytes = self.loose.back().map_or(0, |newest| newest.packable_bytes());
        let staying = self.reach.max(LOOSE_BYTES / bytes.max(1)).max(1);
        let count = self.loose.len().saturating_sub(staying).min(MOST_PACKED_AT_ONCE);
        if count > 0 {
            self.wait();
            let (snapshots, records) =
                (self.loose.drain(..count).collect(), std::mem::take(&mut self.records));
            self.packing =
                Some((count, executor.between_steps(|give_way| pack(snapshots, records, give_way))));
        }
    }

    fn wait(&mut self) {
        if let Some((_, batch)) = self.packing.take() {
            let (packed, records) = batch.recv().expect("packing cannot fail");
            self.packed.extend(packed);
            self.records = records;
        }
    }

    fn first_loose(&self) -> usize {
        self.packed.len() + self.packing.as_ref().map_or(0, |&(count, _)| count)
    }

    pub fn pop_front(&mut self) {
        if self.packed.is_empty() {
            self.wait();
        }
        if self.packed.pop_front().is_none() {
            self.loose.pop_front();
        }
    }

    pub fn truncate(&mut self, count: usize) {
        let depth = (self.first_loose() + self.loose.len() + 1).saturating_sub(count).min(MOST_LOOSE);
        if depth >= self.reach {
            (self.reach, self.unused_for) = (depth, 0);
        }
        let staying = count.saturating_sub(self.first_loose()).min(self.loose.len());
        self.undone.extend(self.loose.drain(staying..).rev());
        if count < self.first_loose() {
            self.wait();
            self.records =
                count.checked_sub(1).map(|last| self.records_of(last).into_owned()).unwrap_or_default();
            self.packed.truncate(count);
        }
    }

    pub fn get(&mut self, index: usize) -> Option<Arc<Snapshot<D>>> {
        if let Some(place) = index.checked_sub(self.first_loose()) {
            return self.loose.get(place).cloned();
        }
        self.wait();
        let Packed { rest, mover_count, .. } = &self.packed[index];
        let mut snapshot = rest.clone();
        (D::entry_points().unpack)(&mut snapshot, *mover_count, self.records_of(index).into_owned().words);
        Some(Arc::new(snapshot))
    }

    fn records_of(&self, index: usize) -> Cow<'_, Records> {
        let later = self.packed.range(index + 1..).rev();
        later.fold(Cow::Borrowed(&self.records), |records, packed| Cow::Owned(records.apply(&packed.delta)))
    }

    /// What its bodies and contacts take, which is nearly all.
    pub fn bytes(&mut self) -> usize {
        self.wait();
        let loose = self.loose.iter().map(|snapshot| snapshot.packable_bytes());
        loose.chain(self.packed.iter().map(|packed| packed.delta.len())).sum::<usize>()
            + size_of_val(&self.records.words[..])
    }
}
