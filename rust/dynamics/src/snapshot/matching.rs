//! Which body of a world stands for which of a snapshot.

use super::ledger::{Edition, Member, PAGE};
use super::{Origin, Snapshot};
use crate::d3::HasPoints;
use crate::{BodyId, Mechanics, Tag, World};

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
#[derive(Debug)]
pub struct Matching {
    pub(crate) origin: Origin,
    /// By saved id, in order: the bodies that have another id now, or have left.
    displaced: Vec<(BodyId, Option<BodyId>)>,
    /// The bodies that the snapshot does not know, in order.
    pub(crate) newcomers: Vec<BodyId>,
    /// By saved handle, in order: the bodies that have another one now.
    renamed: Vec<(u64, Tag)>,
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

    pub(crate) fn is_newcomer(&self, id: BodyId) -> bool {
        self.newcomers.binary_search(&id).is_ok()
    }

    /// Whether the world has the same bodies, with the same ids.
    pub(crate) fn is_plain(&self) -> bool {
        self.displaced.is_empty() && self.newcomers.is_empty()
    }
}

impl<D: Mechanics> World<D> {
    /// Finds a snapshot's bodies. With `strict`, the two must have the same bodies and joints. Drives do not
    /// count, since the host adds and removes those as it goes.
    pub fn match_snapshot(&mut self, snapshot: &Snapshot<D>, strict: bool) -> Result<Matching, Mismatch> {
        let now = self.edition();
        let matching = self.match_bodies(snapshot, &now);
        if !strict {
            return Ok(matching);
        }
        let freed = matching.displaced.iter().filter(|(_, now)| now.is_none()).count();
        if freed > 0 || !matching.newcomers.is_empty() {
            return Err(Mismatch::Bodies { added: matching.newcomers.len(), freed });
        }
        for (id, saved) in &snapshot.soft {
            let points = matching.body(*id).and_then(|id| self.bodies[id].soft.as_deref()?.points());
            points.filter(|points| points.count() == saved.count()).ok_or(Mismatch::SoftMesh)?;
        }
        self.check_joints(&snapshot.joints, &matching).map(|()| matching)
    }

    fn match_bodies(&self, snapshot: &Snapshot<D>, now: &Edition<D>) -> Matching {
        let (mut lost, mut found, mut renamed) = (Vec::new(), Vec::new(), Vec::new());
        let mut identify = |saved: &Member, now: &Member, id: BodyId| {
            if saved.handle != now.handle || snapshot.origin != Origin::World {
                renamed.push((saved.handle, self.bodies[id].tag));
            }
        };
        for index in snapshot.edition.differences(now) {
            let pages = [snapshot.edition.pages.get(index), now.pages.get(index)];
            for place in 0..PAGE {
                let id = BodyId((index * PAGE + place) as u32);
                let [saved, now] = pages.map(|page| page.map(|page| page.members[place]).unwrap_or_default());
                if !saved.is(&now) {
                    lost.extend((saved.serial != 0).then_some((id, saved)));
                    found.extend((now.serial != 0).then_some((Some(id), now)));
                } else if saved.serial != 0 {
                    identify(&saved, &now, id);
                }
            }
        }

        found.sort_unstable_by_key(|(_, member)| member.serial);
        let look_up = |(id, saved): (BodyId, Member)| {
            let place = found.binary_search_by_key(&saved.serial, |(_, member)| member.serial).ok();
            let taken = place
                .filter(|&place| saved.is(&found[place].1))
                .and_then(|place| found[place].0.take().inspect(|&id| identify(&saved, &found[place].1, id)));
            (id, taken)
        };
        let displaced = lost.into_iter().map(look_up).collect();
        let mut newcomers: Vec<BodyId> = found.into_iter().filter_map(|(id, _)| id).collect();
        newcomers.sort_unstable();
        renamed.sort_unstable_by_key(|&(handle, _)| handle);
        Matching { origin: snapshot.origin, displaced, newcomers, renamed }
    }
}
