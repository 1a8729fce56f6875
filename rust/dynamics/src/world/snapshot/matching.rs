//! Finds the bodies of a snapshot in a world.
//!
//! In the process that saved it, a body is known by its handle. Elsewhere, and in a world that was built anew, it
//! is known by its order of entry. Dormant bodies need no counterpart on either side.

use std::collections::{BTreeMap, VecDeque};

use super::Snapshot;
use super::page_cache::{Member, PAGE, PageTable};
use crate::body::SavedBody;
use crate::core::{Digest, Matching, Mismatch, Origin};
use crate::soft::HasPoints;
use crate::{BodyId, Mechanics, Mode, Simulate, World};

/// A body that is not where, or not what, its counterpart is.
#[derive(Clone, Copy)]
struct Stray {
    id: BodyId,
    member: Member,
    /// Areas and soft bodies never change their mode, so only like can stand for like.
    kind: u8,
    /// A digest of its shapes and settings, as far as the snapshot tells them.
    make: u32,
    /// A digest of a static body's transform.
    place: Option<u64>,
}

impl Stray {
    fn new<D: Mechanics>(member: Member, body: &SavedBody<D>, origin: Origin) -> Self {
        let mut place = Digest::new();
        place.add_floats(&body.state.transform.basis);
        place.add_point::<D>(body.state.transform.origin);
        Self {
            id: body.id,
            member,
            kind: if matches!(body.mode, Mode::Area | Mode::Soft) { body.mode as u8 } else { 0 },
            make: if origin == Origin::StableBytes { body.mode as u32 } else { body.signature },
            place: (body.mode == Mode::Static).then(|| place.finish()),
        }
    }
}

/// The saved strays and today's, each in their order of entry, and the pairs that were made of others.
#[derive(Clone, Default)]
struct Pairing {
    lost: Vec<Stray>,
    found: Vec<Stray>,
    pairs: Vec<[Stray; 2]>,
}

impl Pairing {
    /// Pairs those with equal keys, oldest with oldest.
    fn pair_by<K: Ord>(&mut self, key: impl Fn(&Stray) -> Option<K>) {
        if self.lost.is_empty() {
            return;
        }
        let key = |stray: &Stray| Some((stray.kind, key(stray)?));
        let mut waiting: BTreeMap<_, VecDeque<usize>> = BTreeMap::new();
        for (key, place) in self.found.iter().zip(0..).filter_map(|(now, place)| Some((key(now)?, place))) {
            waiting.entry(key).or_default().push_back(place);
        }
        let mut found = Vec::from_iter(self.found.drain(..).map(Some));
        self.lost.retain(|saved| {
            let now = key(saved).and_then(|key| found[waiting.get_mut(&key)?.pop_front()?].take());
            self.pairs.extend(now.map(|now| [*saved, now]));
            now.is_none()
        });
        self.found.extend(found.into_iter().flatten());
    }

    /// A tile map makes its bodies anew for each edit, under its own name.
    fn pair_by_identity(&mut self) {
        let owner =
            |stray: &Stray| Some((stray.member.tag.instance, stray.place?)).filter(|&(id, _)| id != 0);
        self.pair_by(|stray| Some(stray.member.tag.handle));
        self.pair_by(|stray| Some((owner(stray)?, stray.make)));
        self.pair_by(owner);
    }

    /// Pairs all or none.
    fn pair_by_order(&mut self) {
        let shift = |(saved, now): (&Stray, &Stray)| {
            (saved.kind == now.kind).then(|| now.member.serial.wrapping_sub(saved.member.serial))
        };
        let shifts = Vec::from_iter(self.lost.iter().zip(&self.found).map(shift));
        if self.lost.len() == self.found.len() && shifts.iter().all(|one| one.is_some() && *one == shifts[0])
        {
            return self.pair_by(|_| Some(()));
        }
        // The two worlds have had different pasts, so each body must also look like its counterpart.
        for with_dormant in [true, false] {
            let counts = |stray: &Stray| with_dormant || !stray.member.is_dormant;
            let mut attempt = self.clone();
            attempt.pair_by(|stray| Some((stray.make, stray.place?)).filter(|_| counts(stray)));
            attempt.pair_by(|stray| counts(stray).then_some(stray.make));
            if !attempt.lost.iter().chain(&attempt.found).any(counts) {
                *self = attempt;
                return;
            }
        }
    }

    fn finish(self, origin: Origin) -> Matching {
        let mut matching = Matching { origin, ..Matching::default() };
        for [saved, now] in self.pairs {
            let (then, member) = (saved.member, now.member);
            matching.displaced.extend((saved.id != now.id).then_some((saved.id, Some(now.id))));
            matching.serials.extend((then.serial != member.serial).then_some((now.id, then.serial)));
            matching
                .dormancy
                .extend((then.is_dormant != member.is_dormant).then_some((now.id, then.is_dormant)));
            matching.renamed.extend((then.tag != member.tag).then_some((then.tag.handle, member.tag)));
        }
        for saved in self.lost {
            matching.displaced.push((saved.id, None));
            matching.freed.extend((!saved.member.is_dormant).then_some(saved.member.tag));
        }
        for now in self.found {
            if now.member.is_dormant { &mut matching.dormant_newcomers } else { &mut matching.newcomers }
                .push(now.id);
        }
        matching.displaced.sort_unstable();
        matching.dormancy.sort_unstable();
        matching.newcomers.sort_unstable();
        matching.renamed.sort_unstable_by_key(|&(handle, _)| handle);
        matching
    }
}

impl<D: Simulate> World<D> {
    /// Finds a snapshot's bodies. With `strict`, the two must have the same bodies and joints. Drives do not
    /// count, since the host adds and removes those as it goes.
    pub fn match_snapshot(&mut self, snapshot: &Snapshot<D>, strict: bool) -> Result<Matching, Mismatch> {
        let matching = self.pair_bodies(snapshot).finish(snapshot.origin);
        if !strict {
            return Ok(matching);
        }
        let (added, freed) = (matching.newcomers.len(), matching.freed.len());
        if added + freed > 0 {
            return Err(Mismatch::Bodies { added, freed });
        }
        for (id, saved) in &snapshot.soft {
            let Some(id) = matching.body(*id) else { continue };
            let points = self.bodies[id].soft.as_deref().and_then(HasPoints::points);
            points.filter(|points| points.count() == saved.count()).ok_or(Mismatch::SoftMesh)?;
        }
        self.joints.check_saved(&snapshot.joints, &matching).map(|()| matching)
    }

    /// The handles of the joints that have been added since a save, and of those that have been freed.
    pub fn strange_joints(&self, snapshot: &Snapshot<D>, matching: &Matching) -> [Vec<u64>; 2] {
        self.joints.strangers(&snapshot.joints, matching)
    }

    /// A mark for [`Self::stand_in`].
    pub fn last_entry(&self) -> u64 {
        self.bodies.last_serial()
    }

    /// Lets the bodies that have entered since a mark stand for saved ones like them that have left.
    pub fn stand_in(&mut self, snapshot: &Snapshot<D>, mark: u64) {
        let mut pairing = Pairing { pairs: Vec::new(), ..self.pair_by_handle(snapshot) };
        pairing.found.retain(|now| now.member.serial > mark);
        pairing.pair_by(|stray| Some(stray.make).filter(|_| snapshot.origin == Origin::World));
        let mut holders = BTreeMap::from_iter(self.body_ids().map(|id| (self.bodies.serial(id), id)));
        for [saved, now] in pairing.pairs {
            let (old, new) = (self.bodies.serial(now.id), saved.member.serial);
            holders.remove(&old);
            if let Some(holder) = holders.insert(new, now.id) {
                self.renumber(holder, old);
                holders.insert(old, holder);
            }
            self.renumber(now.id, new);
            self.bodies.rewind_serials(self.bodies.last_serial().max(new));
        }
    }

    fn pair_bodies(&mut self, snapshot: &Snapshot<D>) -> Pairing {
        let mut pairing = self.pair_by_handle(snapshot);
        if pairing.lost.len() == snapshot.ids.count() {
            pairing.pair_by_order();
        }
        // A restore winds the serial numbers back, so a replay's bodies get those of the original's.
        pairing.pair_by(|stray| Some(stray.member.serial));
        pairing
    }

    fn pair_by_handle(&mut self, snapshot: &Snapshot<D>) -> Pairing {
        let (now, origin, mut pairing) = (self.page_table(), snapshot.origin, Pairing::default());
        let member = |table: &PageTable<D>, index: usize, place: usize| {
            table.pages.get(index).map(|page| page.members[place]).filter(|member| member.serial != 0)
        };
        for index in snapshot.page_table.differences(&now) {
            for place in 0..PAGE {
                let id = BodyId((index * PAGE + place) as u32);
                let (saved, now) = (member(&snapshot.page_table, index, place), member(&now, index, place));
                if origin != Origin::World || saved != now {
                    pairing.lost.extend(saved.map(|saved| Stray::new(saved, snapshot.body(id), origin)));
                    pairing.found.extend(now.map(|now| Stray::new(now, &self.save_body(id), origin)));
                }
            }
        }
        pairing.lost.sort_unstable_by_key(|stray| stray.member.serial);
        pairing.found.sort_unstable_by_key(|stray| stray.member.serial);
        if origin == Origin::World {
            pairing.pair_by_identity();
        }
        pairing
    }
}
