//! The joints of one body, in the order in which they were made.

use smallvec::SmallVec;

use crate::Handle;

/// One that leaves only blanks its entry until half have, so that a hub's joints leave quickly in any order.
#[derive(Default)]
pub(super) struct Roster {
    entries: SmallVec<[(u64, Handle); 2]>,
    blanks: usize,
}

impl Roster {
    /// `number` must be higher than any before it.
    pub fn push(&mut self, number: u64, joint: Handle) {
        self.entries.push((number, joint));
    }

    /// Returns whether none is left.
    pub fn remove(&mut self, number: u64) -> bool {
        if let Ok(place) = self.entries.binary_search_by_key(&number, |&(own, _)| own) {
            (self.entries[place].1, self.blanks) = (Handle::NONE, self.blanks + 1);
        }
        if 2 * self.blanks >= self.entries.len() {
            self.entries.retain(|(_, joint)| !joint.is_none());
            self.blanks = 0;
        }
        self.entries.is_empty()
    }

    pub fn joints(&self) -> impl Iterator<Item = Handle> {
        self.entries.iter().map(|&(_, joint)| joint).filter(|joint| !joint.is_none())
    }
}
