//! Which of today's joints a saved one is.
//!
//! It has the same bodies, and is a drive if that was. Among several such, it is the one with the same handle if the
//! snapshot has handles, and else they pair off from the oldest.

use super::{SavedJoint, SavedJoints};
use crate::core::{BodyId, JointId, Matching, Mechanics, Mismatch, Origin};
use crate::joint::{Joints, WORLD};

/// For each saved joint, today's if there is one; and today's joints that were not saved.
pub(crate) struct JointMatching {
    pub(super) found: Vec<Option<JointId>>,
    pub(super) added: Vec<JointId>,
}

impl JointMatching {
    /// Each of today's joints that was saved, with whether it was broken and its colour.
    pub fn found<D: Mechanics>(&self, saved: &SavedJoints<D>) -> impl Iterator<Item = (JointId, bool, u8)> {
        self.found.iter().zip(&saved.joints).filter_map(|(&id, then)| Some((id?, then.broken, then.colour)))
    }

    pub fn added(&self) -> &[JointId] {
        &self.added
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    bodies: [BodyId; 2],
    is_drive: bool,
    handle: u64,
    serial: u64,
}

impl<D: Mechanics> Joints<D> {
    pub fn match_saved(&self, saved: &SavedJoints<D>, matching: &Matching) -> JointMatching {
        let has_handles = u64::from(matching.origin == Origin::World);
        let key_now = |id: JointId| {
            let own = &self.definitions[id.index()];
            Key {
                bodies: own.bodies,
                is_drive: self.is_drive(id),
                handle: own.handle * has_handles,
                serial: own.serial,
            }
        };
        let key_then = |then: &SavedJoint<D>| {
            let (handle, serial) = (then.handle * has_handles, then.serial);
            Some(Key { bodies: matching.both(then.bodies)?, is_drive: then.drive.is_some(), handle, serial })
        };
        if saved.joints.iter().map(key_then).eq(self.ids().map(|id| Some(key_now(id)))) {
            return JointMatching { found: self.ids().map(Some).collect(), added: Vec::new() };
        }

        let mut now = Vec::from_iter(self.ids().map(|id| (key_now(id), id)));
        let mut then = Vec::from_iter(
            saved.joints.iter().map(key_then).zip(0..).filter_map(|(key, place)| Some((key?, place))),
        );
        let mut found = vec![None; saved.joints.len()];
        for _with_handles_and_then_without in 0..2 {
            now.sort_unstable();
            then.sort_unstable();
            let (identity, mut waiting) = (|key: Key| Key { serial: 0, ..key }, then.iter().peekable());
            now.retain(|&(key, id)| {
                while waiting.next_if(|&&(old, _)| identity(old) < identity(key)).is_some() {}
                let twin = waiting.next_if(|&&(old, _): &&(_, usize)| identity(old) == identity(key));
                twin.inspect(|&&(_, place)| found[place] = Some(id)).is_none()
            });
            then.retain(|&(_, place)| found[place].is_none());
            now.iter_mut()
                .map(|(key, _)| key)
                .chain(then.iter_mut().map(|(key, _)| key))
                .for_each(|key| key.handle = 0);
        }
        let mut added = Vec::from_iter(now.into_iter().map(|(_, id)| id));
        added.sort_unstable_by_key(|&id| self.order(id));
        JointMatching { found, added }
    }

    /// The handles of the joints that have been added since a save, and of those that have been freed. Drives come
    /// and go as the host likes, and do not count. Nor do joints that come and go with a dormant body.
    pub fn strangers(&self, saved: &SavedJoints<D>, matching: &Matching) -> [Vec<u64>; 2] {
        let JointMatching { found, added } = self.match_saved(saved, matching);
        let turns_dormant = |ends: [BodyId; 2]| ends.into_iter().any(|end| matching.changes_dormancy(end));
        let is_new = |&id: &JointId| !self.is_drive(id) && !turns_dormant(self.headers[id.index()].bodies);
        let is_gone = |then: &SavedJoint<D>| {
            let ends = then.ties.map_or(then.bodies, |ties| ties.map(|end| end.unwrap_or(WORLD)));
            then.drive.is_none() && !matching.both(ends).is_some_and(turns_dormant)
        };
        let added = added.into_iter().filter(is_new).map(|id| self.definitions[id.index()].handle);
        let freed = saved.joints.iter().zip(found).filter(|(then, now)| now.is_none() && is_gone(then));
        [added.collect(), freed.map(|(then, _)| then.handle).collect()]
    }

    pub fn check_saved(&self, saved: &SavedJoints<D>, matching: &Matching) -> Result<(), Mismatch> {
        let [added, freed] = self.strangers(saved, matching).map(|handles| handles.len());
        if added + freed == 0 { Ok(()) } else { Err(Mismatch::Joints { added, freed }) }
    }
}
