//! Packs snapshots.

use std::sync::Arc;

use super::delta::Records;
use crate::body::SavedBody;
use crate::core::Archive;
use crate::{Mechanics, Simulate, Snapshot};

/// Begins the record of a body. That of a pair begins with a body's id.
const BODY: u32 = u32::MAX;

pub(super) struct Packed<D: Mechanics> {
    /// Without its movers and pairs.
    pub rest: Snapshot<D>,
    pub mover_count: usize,
    /// Makes the one before it from this.
    pub delta: Box<[u8]>,
}

/// Some snapshots that are now packed, and the records of the last.
pub(super) type Batch<D> = (Vec<Packed<D>>, Records);

/// `records` are those of the snapshot before the first. `give_way` is called after each record.
pub(super) fn pack<D: Simulate>(
    snapshots: Vec<Arc<Snapshot<D>>>,
    mut records: Records,
    give_way: &dyn Fn(),
) -> Batch<D> {
    let pack_one = |snapshot| {
        let mut rest: Snapshot<D> = Arc::unwrap_or_clone(snapshot);
        let mover_count = rest.movers.len();
        let own = (D::entry_points().pack)(&mut rest, records.words.len(), give_way);
        let delta = std::mem::replace(&mut records, own).relative_to(&records, give_way);
        Packed { rest, mover_count, delta }
    };
    (snapshots.into_iter().map(pack_one).collect(), records)
}

impl<D: Mechanics> Snapshot<D> {
    pub(super) fn packable_bytes(&self) -> usize {
        size_of_val(&self.movers[..]) + self.contacts.packable_bytes()
    }

    /// Takes its movers and pairs out, as about so many words.
    pub(in crate::world::snapshot) fn pack(&mut self, words: usize, give_way: &dyn Fn()) -> Records {
        let (mut archive, mut ends) = (Archive::verbatim_writer(words + words / 16), Vec::new());
        let mut end_record = |archive: &Archive| {
            ends.push(archive.length());
            give_way();
        };
        for mut body in std::mem::take(&mut self.movers) {
            archive.bits(&mut [BODY, body.id.0]);
            body.describe_briefly(self.clock.step_count, &mut archive);
            end_record(&archive);
        }
        self.contacts.pack(&mut archive, end_record, self.clock.last_dt);
        let [words, _] = archive.into_words();
        Records { words, ends }
    }

    pub(in crate::world::snapshot) fn unpack(&mut self, mover_count: usize, words: Vec<u32>) {
        let archive = &mut Archive::verbatim_reader(words);
        self.movers = vec![SavedBody::blank(); mover_count];
        for body in &mut self.movers {
            archive.bits(&mut [0_u32; 2]);
            body.describe_briefly(self.clock.step_count, archive);
        }
        self.contacts.unpack(archive, self.clock.last_dt);
    }
}
