//! Which body of a world stands for which of a snapshot.

use super::{BodyId, Tag};

/// How far a snapshot can be relied on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Origin {
    #[default]
    World,
    /// Its values are in range, but need not suit each other or the world.
    Bytes,
    /// Bytes of another engine version, of which only the stable part was read.
    StableBytes,
}

/// Why a strict restore was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Mismatch {
    #[error("since the save, bodies or areas have entered the space ({added}) or left it ({freed})")]
    Bodies { added: usize, freed: usize },
    #[error("since the save, joints have been added ({added}) or freed ({freed})")]
    Joints { added: usize, freed: usize },
    #[error("a soft body has another number of points than at the save")]
    SoftMesh,
}

/// It lists only exceptions, so it is empty for a world that has the bodies it had.
#[derive(Debug, Default)]
pub struct Matching {
    pub(crate) origin: Origin,
    /// By saved id, in order: the bodies that have another id now, or have left.
    pub(crate) displaced: Vec<(BodyId, Option<BodyId>)>,
    /// The bodies that the snapshot does not know, in order, but for the dormant ones.
    pub(crate) newcomers: Vec<BodyId>,
    pub(crate) dormant_newcomers: Vec<BodyId>,
    /// The bodies that have left, and were not dormant.
    pub(crate) freed: Vec<Tag>,
    /// By today's id: the bodies that had another serial number, with that.
    pub(crate) serials: Vec<(BodyId, u64)>,
    /// By today's id, in order: the bodies that have become dormant or ceased to be, with what they were.
    pub(crate) dormancy: Vec<(BodyId, bool)>,
    /// By saved handle, in order: the bodies that have another one now.
    pub(crate) renamed: Vec<(u64, Tag)>,
}

impl Matching {
    /// Today's id of a saved body; `None` if it has left.
    #[inline]
    pub fn body(&self, saved: BodyId) -> Option<BodyId> {
        let found = self.displaced.binary_search_by_key(&saved, |&(saved, _)| saved);
        found.map_or(Some(saved), |place| self.displaced[place].1)
    }

    #[inline]
    pub(crate) fn both(&self, [a, b]: [BodyId; 2]) -> Option<[BodyId; 2]> {
        Some([self.body(a)?, self.body(b)?])
    }

    pub(crate) fn all(&self, saved: &[BodyId]) -> impl Iterator<Item = BodyId> {
        saved.iter().filter_map(|&id| self.body(id))
    }

    pub(crate) fn tag(&self, saved: Tag) -> Tag {
        let found = self.renamed.binary_search_by_key(&saved.handle, |&(handle, _)| handle);
        found.map_or(saved, |place| self.renamed[place].1)
    }

    /// The bodies that the snapshot does not know. Dormant ones do not count.
    pub fn newcomers(&self) -> &[BodyId] {
        &self.newcomers
    }

    /// The saved bodies that have left. Dormant ones do not count.
    pub fn freed(&self) -> &[Tag] {
        &self.freed
    }

    /// The bodies that a restore makes dormant or brings back, each with whether it was dormant.
    pub fn dormancy(&self) -> &[(BodyId, bool)] {
        &self.dormancy
    }

    pub fn changes_dormancy(&self, id: BodyId) -> bool {
        self.dormancy.binary_search_by_key(&id, |&(id, _)| id).is_ok()
    }

    pub(crate) fn is_newcomer(&self, id: BodyId) -> bool {
        self.newcomers.binary_search(&id).is_ok()
    }

    /// Whether the world has the same bodies, with the same ids.
    pub(crate) fn is_plain(&self) -> bool {
        self.displaced.is_empty() && self.newcomers.is_empty() && self.dormant_newcomers.is_empty()
    }
}
