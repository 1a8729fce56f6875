//! Keeps the index of one world in step with its nodes.
//!
//! Godot tells a node at once when its own transform changes, but only at the end of the tick when a parent's
//! does. So a call compares the transform of each distinct parent with the one that it last saw. Boxes are
//! grouped by role and layer, and a call looks only at the groups that it can meet.

use std::collections::{BTreeMap, BTreeSet};

use godot::classes::CanvasItem;
use godot::prelude::*;
use impetus_gameplay::pixel::{BoxId, BoxKind, Level, PixelBox};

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
    children: BTreeSet<Key>,
}

impl Stage {
    /// Adds a seated box to its group.
    pub fn file(&mut self, key: Key, record: &Record) {
        let group = self.groups.entry((record.role, record.layer)).or_default();
        group.stale.insert(key);
        if let Some(parent) = record.seat.as_ref().and_then(|seat| seat.parent.as_ref()) {
            let new = || Family { parent: parent.clone(), seen: None, children: BTreeSet::new() };
            group.families.entry(Key::of(parent)).or_insert_with(new).children.insert(key);
        }
    }

    /// Takes a box from its group. It meets nothing until it has been filed and refreshed again.
    pub fn unfile(&mut self, key: Key, record: &Record) {
        let name = (record.role, record.layer);
        let Some(seat) = &record.seat else { return };
        self.level.set(seat.id, PixelBox::default());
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

    pub fn note_move(&mut self, key: Key, record: &Record) {
        self.groups.entry((record.role, record.layer)).or_default().stale.insert(key);
    }

    pub fn note_script(&mut self, record: &Record) {
        match &record.seat {
            Some(seat) if record.role != BoxKind::Actor || !record.node.has_method(IS_RIDING) => {
                self.choosers.remove(&seat.id);
            }
            seat => self.choosers.extend(seat.as_ref().map(|seat| seat.id)),
        }
    }

    pub fn refresh(
        &mut self,
        records: &mut Records,
        warnings: &mut Warnings,
        wanted: impl Fn(BoxKind, u32) -> bool,
    ) {
        for (_, group) in self.groups.iter_mut().filter(|((role, layer), _)| wanted(*role, *layer)) {
            let mut mirror = |key: Key| {
                let record = records.get_mut(&key).expect("a box leaves its group before it is freed");
                let body = record.origin(warnings).map(|origin| record.body_at(origin)).unwrap_or_default();
                self.level.set(record.seat.as_ref().expect("a box in a group is seated").id, body);
            };
            for family in group.families.values_mut() {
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
