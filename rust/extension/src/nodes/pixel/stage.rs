//! Keeps the index of one world in step with its nodes.
//!
//! Godot tells a node at once when its own transform changes, but only at the end of the tick when a parent's
//! does. So a call compares the transform of each distinct parent with the one that it last saw. Boxes are
//! grouped by kind and layer, and a call looks only at the groups that it can meet.

use std::collections::{BTreeMap, BTreeSet};

use godot::classes::CanvasItem;
use godot::prelude::*;
use impetus_gameplay::pixel::{BoxId, BoxKind, Level, PixelBox};

use super::overlaps::Watch;
use super::registry::{Record, Records, Warnings};
use super::tiles::TileMaps;
use crate::dispatch::Held;
use crate::dispatch::class_registration::Key;

pub const IS_RIDING: &str = "_is_riding";

#[derive(Default)]
pub struct Stage {
    pub level: Level,
    pub tiles: TileMaps,
    /// The actors whose scripts choose what they ride.
    pub choosers: BTreeSet<BoxId>,
    /// The boxes that are not solids, and those that are.
    pub members: [BTreeMap<BoxId, Key>; 2],
    /// The followers whose nodes have been seen to move.
    pub laggards: BTreeMap<BoxId, Key>,
    pub is_catching_up: bool,
    pub watch: Watch,
    /// Each box that has another among its ancestors, after the nearest of those.
    passengers: BTreeMap<Key, BTreeMap<BoxId, Key>>,
    crates: usize,
    groups: BTreeMap<(BoxKind, u32), LayerGroup>,
}

#[derive(Default)]
struct LayerGroup {
    /// By the parent.
    families: BTreeMap<Key, Family>,
    stale: BTreeSet<Key>,
}

struct Family {
    parent: Held<Gd<CanvasItem>>,
    seen: Option<Transform2D>,
    /// Whether the parent is a box, or moves with one.
    is_borne: bool,
    children: BTreeSet<Key>,
}

impl Stage {
    /// For a box that has just been seated.
    pub fn admit(&mut self, key: Key, record: &mut Record) {
        let Some(seat) = &record.seat else { return };
        self.members[usize::from(record.role == BoxKind::Solid)].insert(seat.id, key);
        if let Some(bearer) = seat.bearer {
            self.passengers.entry(bearer).or_default().insert(seat.id, key);
        }
        self.watch.admit(seat.id);
        self.file(key, record);
        self.note_script(record);
    }

    /// Lets any solid carry any actor, as at the start of a tick.
    pub fn forget_carriers(&mut self) {
        self.members[0].keys().for_each(|&id| self.level.forget_carriers(id));
    }

    /// For a box that is about to lose its seat.
    pub fn dismiss(&mut self, key: Key, record: &Record) {
        self.unfile(key, record);
        let Some(seat) = &record.seat else { return };
        self.level.remove(seat.id);
        self.choosers.remove(&seat.id);
        self.laggards.remove(&seat.id);
        self.members[usize::from(record.role == BoxKind::Solid)].remove(&seat.id);
        if let Some(bearer) = seat.bearer
            && let Some(passengers) = self.passengers.get_mut(&bearer)
            && passengers.remove(&seat.id).is_some()
            && passengers.is_empty()
        {
            self.passengers.remove(&bearer);
        }
    }

    pub fn key_of(&self, id: BoxId) -> Option<Key> {
        self.members.iter().find_map(|members| members.get(&id).copied())
    }

    pub fn passengers_of(&self, key: Key) -> impl Iterator<Item = &Key> {
        self.passengers.get(&key).into_iter().flat_map(BTreeMap::values)
    }

    pub fn has_crates(&self) -> bool {
        self.crates > 0
    }

    /// Adds a seated box to its group.
    pub fn file(&mut self, key: Key, record: &mut Record) {
        let group = self.groups.entry((record.kind(), record.layer)).or_default();
        group.stale.insert(key);
        record.is_stale = true;
        self.crates += usize::from(record.is_crate);
        if let Some(seat) = &record.seat
            && let Some(parent) = &seat.parent
        {
            let is_borne = seat.bearer.is_some();
            let new = || Family { parent: parent.clone(), seen: None, is_borne, children: BTreeSet::new() };
            group.families.entry(Key::of(parent)).or_insert_with(new).children.insert(key);
        }
    }

    /// Takes a box from its group. It meets nothing until it has been filed and refreshed again.
    pub fn unfile(&mut self, key: Key, record: &Record) {
        let name = (record.kind(), record.layer);
        let Some(seat) = &record.seat else { return };
        self.level.set(seat.id, PixelBox::default());
        self.crates -= usize::from(record.is_crate);
        let Some(group) = self.groups.get_mut(&name) else { return };
        group.stale.remove(&key);
        if let Some(parent) = seat.parent.as_deref().map(Key::of)
            && let Some(family) = group.families.get_mut(&parent)
            && family.children.remove(&key)
            && family.children.is_empty()
        {
            group.families.remove(&parent);
        }
        if group.families.is_empty() && group.stale.is_empty() {
            self.groups.remove(&name);
        }
    }

    pub fn note_move(&mut self, key: Key, record: &mut Record) {
        if !std::mem::replace(&mut record.is_stale, true) {
            self.groups.entry((record.kind(), record.layer)).or_default().stale.insert(key);
        }
    }

    pub fn note_script(&mut self, record: &Record) {
        match &record.seat {
            Some(seat) if record.role != BoxKind::Actor || !record.node.has_method(IS_RIDING) => {
                self.choosers.remove(&seat.id);
            }
            seat => self.choosers.extend(seat.as_ref().map(|seat| seat.id)),
        }
    }

    /// Unless it is `thorough`, it leaves out the boxes that only move with other boxes, which may be very many.
    pub fn refresh(
        &mut self,
        records: &mut Records,
        warnings: &mut Warnings,
        thorough: bool,
        wanted: impl Fn(BoxKind, u32) -> bool,
    ) {
        for (_, group) in self.groups.iter_mut().filter(|((role, layer), _)| wanted(*role, *layer)) {
            let mut mirror = |key: Key| {
                let record = records.get_mut(&key).expect("a box leaves its group before it is freed");
                let body = record.origin(warnings).map(|origin| record.body_at(origin)).unwrap_or_default();
                let id = record.seat.as_ref().expect("a box in a group is seated").id;
                record.is_stale = false;
                self.level.set(id, body);
                if record
                    .anchor
                    .as_ref()
                    .is_some_and(|anchor| anchor.is_behind(record.node.get_global_position()))
                {
                    self.laggards.insert(id, key);
                }
            };
            for family in group.families.values_mut().filter(|family| thorough || !family.is_borne) {
                let now = Some(family.parent.get_global_transform());
                if std::mem::replace(&mut family.seen, now) != now {
                    family.children.iter().copied().for_each(&mut mirror);
                }
            }
            while let Some(key) = group.stale.pop_first() {
                mirror(key);
            }
        }
    }
}
