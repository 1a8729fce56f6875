//! The signals `entered` and `exited`. Only a box that has a connection to one of them keeps track of overlaps.
//!
//! A move reports what it crosses at once. Any other change is found at the start of the next tick.

use std::collections::BTreeMap;

use godot::prelude::*;
use impetus_base::FastMap;
use impetus_gameplay::pixel::{BoxId, Figure, PixelBox, Point, Terrain};
use smallvec::SmallVec;

use super::registry::{Scene, with_registry};
use crate::dispatch::class_registration::Key;
use crate::nodes::support::instance;

/// Godot gives no notice of a connection, so boxes are asked. Walls rarely have one: so many are asked in a tick.
const SOLIDS_PER_POLL: usize = 64;

pub type Overlaps = BTreeMap<BoxId, SmallVec<[u64; 2]>>;

/// Who is in whom, in one world.
#[derive(Default)]
pub struct Watch {
    /// For each box that listens, the owners of what it is in, in the order of entering.
    overlaps: Overlaps,
    /// The same, the other way round.
    watchers: FastMap<u64, SmallVec<[BoxId; 2]>>,
    /// Boxes that are to be asked before the next move.
    unasked: Vec<BoxId>,
    last_asked_solid: Option<BoxId>,
}

/// The way that a box has just come.
pub struct Passage {
    pub key: Key,
    pub legs: SmallVec<[Point; 2]>,
}

/// A signal to emit, between two owners.
pub struct Event {
    /// How far along a move it came.
    time: i64,
    watcher: u64,
    other: u64,
    enters: bool,
}

impl Watch {
    pub fn is_active(&self) -> bool {
        !self.overlaps.is_empty()
    }

    pub fn admit(&mut self, id: BoxId) {
        self.unasked.push(id);
    }

    pub fn overlaps(&self) -> &Overlaps {
        &self.overlaps
    }

    /// For a rollback.
    pub fn replace(&mut self, id: BoxId, others: &[u64]) {
        self.overlaps
            .get(&id)
            .cloned()
            .into_iter()
            .flatten()
            .for_each(|other| _ = self.set(id, other, false));
        others.iter().for_each(|&other| _ = self.set(id, other, true));
    }

    /// Returns whether that is news.
    fn set(&mut self, id: BoxId, other: u64, is_inside: bool) -> bool {
        let Some(others) = self.overlaps.get_mut(&id).filter(|it| it.contains(&other) != is_inside) else {
            return false;
        };
        let watchers = self.watchers.entry(other).or_default();
        if is_inside {
            others.push(other);
            watchers.push(id);
        } else {
            others.retain(|known| *known != other);
            watchers.retain(|known| *known != id);
            if watchers.is_empty() {
                self.watchers.remove(&other);
            }
        }
        true
    }

    fn forget(&mut self, id: BoxId) {
        self.replace(id, &[]);
        self.overlaps.remove(&id);
    }
}

impl Scene<'_> {
    /// Before a move.
    #[inline]
    pub fn ask_newcomers(&mut self) {
        if !self.stage.watch.unasked.is_empty() {
            let ids = std::mem::take(&mut self.stage.watch.unasked);
            self.ask(ids);
        }
    }

    fn ask(&mut self, ids: Vec<BoxId>) {
        let signals = ["entered", "exited"].map(StringName::from);
        for id in ids {
            let Some(record) = self.stage.key_of(id).and_then(|key| self.records.get(&key)) else { continue };
            if signals.iter().any(|signal| record.node.has_connections(signal)) {
                self.stage.watch.overlaps.entry(id).or_default();
            } else if self.stage.watch.overlaps.contains_key(&id) {
                self.stage.watch.forget(id);
            }
        }
    }

    /// Once a tick: finds who listens, and every overlap that has begun or ended without a move.
    pub fn survey(&mut self) -> Vec<Event> {
        let stage = &mut *self.stage;
        let [others, solids] = &stage.members;
        let (mut ids, last) = (std::mem::take(&mut stage.watch.unasked), stage.watch.last_asked_solid);
        let next = last.map_or(solids.range(..), |last| solids.range(last..)).chain(solids);
        let turn = Vec::from_iter(next.take(SOLIDS_PER_POLL.min(solids.len())).map(|(&id, _)| id));
        stage.watch.last_asked_solid = turn.last().copied();
        ids.extend(others.keys().chain(&turn));
        // A script may still connect before it makes this tick's first move.
        if others.len() + solids.len() <= SOLIDS_PER_POLL {
            stage.watch.unasked.extend(others.keys().chain(solids.keys()));
        }
        self.ask(ids);

        let mut events = Vec::new();
        if self.stage.watch.is_active() {
            self.refresh(|_, _| true);
        }
        let stage = &mut *self.stage;
        let ids = Vec::from_iter(stage.watch.overlaps.keys().copied());
        let Some(mut tiles) = (!ids.is_empty()).then(|| stage.tiles.open(self.warnings)) else {
            return events;
        };
        for id in ids {
            let (level, watch) = (&stage.level, &mut stage.watch);
            let (body, watcher) = (level.body(id), level.owner(id));
            let boxes = level.overlapping(body.rect, body.mask).into_iter();
            let boxes = boxes.filter(|&other| other != id && body.figure().overlaps(level.body(other).rect));
            let mut now = SmallVec::<[u64; 4]>::from_iter(boxes.map(|other| level.owner(other)));
            tiles.query(body.rect, body.mask, &mut |it| {
                now.extend(it.figure.overlaps(body.rect).then_some(it.collider.owner))
            });
            let left = watch.overlaps[&id].clone().into_iter().filter(|other| !now.contains(other));
            for (other, enters) in
                left.map(|other| (other, false)).chain(now.iter().map(|&other| (other, true)))
            {
                events.extend(watch.set(id, other, enters).then_some(Event {
                    time: 0,
                    watcher,
                    other,
                    enters,
                }));
            }
        }
        events
    }

    /// For a box or a tile map that leaves its world.
    pub fn part(&mut self, owner: u64, id: Option<BoxId>) -> Vec<Event> {
        let (level, watch) = (&self.stage.level, &mut self.stage.watch);
        let own =
            id.and_then(|id| watch.overlaps.get(&id)).into_iter().flatten().map(|&other| (owner, other));
        let mut pairs: Vec<_> = own.collect();
        id.into_iter().for_each(|id| watch.forget(id));
        for watcher in watch.watchers.get(&owner).cloned().into_iter().flatten() {
            watch.set(watcher, owner, false);
            pairs.push((level.owner(watcher), owner));
        }
        pairs.into_iter().map(|(watcher, other)| Event { time: 0, watcher, other, enters: false }).collect()
    }

    /// Once the nodes have been placed.
    fn trace(&mut self, mut passages: Vec<Passage>) -> Vec<Event> {
        let mut index = 0;
        while let Some(Passage { key, legs }) = passages.get(index) {
            let is_new = |key: &&Key| passages.iter().all(|known| known.key != **key);
            let children = self.stage.passengers_of(*key).filter(is_new);
            let more = Vec::from_iter(children.map(|&key| Passage { key, legs: legs.clone() }));
            passages.extend(more);
            index += 1;
        }
        let mut moved = SmallVec::<[BoxId; 4]>::new();
        for passage in &passages {
            let Some(record) = self.records.get_mut(&passage.key) else { return Vec::new() };
            let Some(id) = record.seat.as_ref().filter(|seat| seat.world == self.world).map(|seat| seat.id)
            else {
                return Vec::new();
            };
            self.stage.note_move(passage.key, record);
            moved.push(id);
        }
        self.stage.refresh(self.records, self.warnings, false, |_, _| true);

        let mut events = Vec::new();
        for (passage, &id) in passages.iter().zip(&moved) {
            self.trace_one(id, &passage.legs, &moved, &mut events);
        }
        events.sort_by_key(|event| event.time);
        events
    }

    fn trace_one(&mut self, id: BoxId, legs: &[Point], moved: &[BoxId], events: &mut Vec<Event>) {
        let stage = &mut *self.stage;
        let (level, watch, body) = (&stage.level, &mut stage.watch, stage.level.body(id));
        let (start, area) = legs.iter().rev().fold((body.rect, body.rect), |(at, area), &leg| {
            let at = at.shifted(Point::ZERO - leg);
            (at, area.union(at))
        });
        let listens = watch.overlaps.contains_key(&id);
        let mut note = |watcher: BoxId, other: u64, crossing: Option<(i64, Option<i64>)>| {
            let changes = crossing.map_or([None, Some(0)], |(entry, exit)| [Some(entry), exit]);
            for (time, enters) in changes.into_iter().zip([true, false]) {
                let time = time.filter(|_| watch.set(watcher, other, enters));
                events.extend(time.map(|time| Event { time, watcher: level.owner(watcher), other, enters }));
            }
        };

        let scans = |a: &PixelBox, b: &PixelBox| a.mask & b.layer != 0;
        let near = level.find(area, |other| scans(other, &body) || (listens && scans(&body, other)));
        for other_id in near.into_iter().filter(|&other| other != id) {
            let other = level.body(other_id);
            let crossing = if moved.contains(&other_id) {
                (other.figure().overlaps(body.rect) && body.figure().overlaps(other.rect))
                    .then_some((i64::MAX, None))
            } else if body.figure().is_box() {
                other.figure().crossing(start, legs.iter().copied())
            } else {
                Figure::new(start, body.slope).crossing(other.rect, legs.iter().map(|&leg| Point::ZERO - leg))
            };
            if scans(&body, &other) {
                note(id, level.owner(other_id), crossing);
            }
            if scans(&other, &body) {
                note(other_id, level.owner(id), crossing);
            }
        }

        // All the tiles of a map are one thing.
        let mut maps = SmallVec::<[(u64, i64, i64); 2]>::new();
        if listens {
            stage.tiles.open(self.warnings).query(area, body.mask, &mut |tile| {
                let Some((entry, exit)) = tile.figure.crossing(start, legs.iter().copied()) else { return };
                let (owner, exit) = (tile.collider.owner, exit.unwrap_or(i64::MAX));
                match maps.iter_mut().find(|map| map.0 == owner) {
                    Some(map) => *map = (owner, map.1.min(entry), map.2.max(exit)),
                    None => maps.push((owner, entry, exit)),
                }
            });
        }
        for (owner, entry, exit) in maps {
            note(id, owner, Some((entry, (exit < i64::MAX).then_some(exit))));
        }
    }
}

pub fn announce_passages(world: InstanceId, passages: Vec<Passage>) {
    if !passages.is_empty() {
        announce(
            with_registry(|registry| registry.scene(world).map(|mut scene| scene.trace(passages)))
                .unwrap_or_default(),
        );
    }
}

/// A handler may free any node, whose remaining signals are then dropped.
pub fn announce(events: Vec<Event>) {
    for Event { watcher, other, enters, .. } in events {
        if let Some((mut watcher, other)) = instance::<Object>(watcher).zip(instance::<Object>(other)) {
            watcher.emit_signal(if enters { "entered" } else { "exited" }, &[other.to_variant()]);
        }
    }
}
