//! Finds the bodies of a snapshot in a world.

use super::Snapshot;
use super::page_cache::{Member, PAGE, PageTable};
use crate::core::{Matching, Mismatch, Origin};
use crate::soft::HasPoints;
use crate::{BodyId, Simulate, World};

impl<D: Simulate> World<D> {
    /// Finds a snapshot's bodies. With `strict`, the two must have the same bodies and joints. Drives do not
    /// count, since the host adds and removes those as it goes.
    pub fn match_snapshot(&mut self, snapshot: &Snapshot<D>, strict: bool) -> Result<Matching, Mismatch> {
        let now = self.page_table();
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
        self.joints.check_saved(&snapshot.joints, &matching).map(|()| matching)
    }

    fn match_bodies(&self, snapshot: &Snapshot<D>, now: &PageTable<D>) -> Matching {
        let (mut lost, mut found, mut renamed) = (Vec::new(), Vec::new(), Vec::new());
        let mut identify = |saved: &Member, now: &Member, id: BodyId| {
            if saved.handle != now.handle || snapshot.origin != Origin::World {
                renamed.push((saved.handle, self.bodies[id].tag));
            }
        };
        for index in snapshot.page_table.differences(now) {
            let pages = [snapshot.page_table.pages.get(index), now.pages.get(index)];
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
