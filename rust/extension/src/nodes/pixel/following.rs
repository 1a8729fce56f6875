//! Solids and tile maps with `follow_position`.
//!
//! Such a follower stays at its *anchor*, whatever is done to its node, until a call or a notice has it catch up.
//! That is then a move like any other. So a script may set x and y apart, and a rollback may set both back.

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::Vec2;
use godot::prelude::*;
use impetus_gameplay::pixel::{BoxId, BoxKind, Motion, PixelBox, Point, Rect, Terrain, nearest_pixel};
use impetus_geometry::{D2, WorldPoint};

use super::carrying::{self, Outcome};
use super::registry::{Record, Registry, Scene, with_registry};
use crate::bridge::Bridge;
use crate::dispatch::class_registration::Key;
use crate::nodes::support::{in_editor, instance};

/// While there is none, no call has anything to catch up with.
static ANCHORS: AtomicUsize = AtomicUsize::new(0);

/// Where a follower was when it last caught up.
pub struct Anchor {
    pub origin: Point,
    /// The node and its ancestors, each with its global position.
    lineage: Vec<(InstanceId, WorldPoint<D2>)>,
}

impl Drop for Anchor {
    fn drop(&mut self) {
        ANCHORS.fetch_sub(1, Ordering::Relaxed);
    }
}

/// How a follower has moved, as the actors around it see that.
struct Drift {
    /// The move that they have all made with it, as children of one node.
    shared: Point,
    pixels: Point,
    distance: Vec2,
    /// Those that have come along with it, while others have not.
    passengers: Vec<BoxId>,
}

impl Anchor {
    /// `None` if the node's position is not finite.
    pub fn at(node: &Gd<Node2D>) -> Option<Self> {
        let parent = |node: &Gd<Node2D>| -> Option<Gd<Node2D>> { node.get_parent()?.try_cast().ok() };
        let place =
            |node: Gd<Node2D>| (node.instance_id(), WorldPoint::<D2>::import(node.get_global_position()));
        let lineage: Vec<_> = std::iter::successors(Some(node.clone()), parent).map(place).collect();
        let origin = nearest_pixel(lineage[0].1)?;
        ANCHORS.fetch_add(1, Ordering::Relaxed);
        Some(Self { origin, lineage })
    }

    pub fn is_behind(&self, position: Vector2) -> bool {
        self.lineage[0].1 != WorldPoint::<D2>::import(position)
    }

    fn drift_to(&self, now: &Self, near: &[(BoxId, Gd<Node>)]) -> Drift {
        let (mut shared, mut passengers) = (Vec2::ZERO, Vec::new());
        for (&(id, before), &(_, after)) in self.lineage.iter().zip(&now.lineage) {
            let Ok(node) = Gd::<Node>::try_from_instance_id(id) else { break };
            let inside = Vec::from_iter(
                near.iter().filter(|(_, actor)| node.is_ancestor_of(actor)).map(|&(id, _)| id),
            );
            if inside.len() == near.len() {
                shared = after - before;
                break;
            }
            passengers.extend(inside.into_iter().filter(|_| after != before));
        }
        let (before, whole) = (self.lineage[0].1, now.lineage[0].1 - self.lineage[0].1);
        let start =
            if shared == whole { now.origin } else { nearest_pixel(before + shared).unwrap_or(now.origin) };
        Drift {
            shared: start - self.origin,
            pixels: now.origin - start,
            distance: whole - shared,
            passengers,
        }
    }
}

impl Record {
    /// Puts a follower where its node is, which pushes and carries nobody.
    pub fn cast_anchor(&mut self) {
        let follows = self.follows && self.seat.is_some() && !in_editor();
        self.anchor = follows.then(|| Anchor::at(&self.node).map(Box::new)).flatten();
    }
}

impl Scene<'_> {
    /// The actors that a follower with these `bounds` may have met, and how they saw it move. Its passengers are
    /// taken out of the index until the next refresh.
    fn witness(&mut self, [then, now]: [&Anchor; 2], bounds: Rect) -> (Drift, Vec<BoxId>) {
        let area = bounds.union(bounds.shifted(now.origin - then.origin)).grown(Point::ONE);
        let level = &self.stage.level;
        let node_of = |id: BoxId| Some((id, instance::<Node>(level.owner(id))?));
        let near: Vec<_> = level.actors_in(area).into_iter().filter_map(node_of).collect();
        let drift = then.drift_to(now, &near);
        for &id in &drift.passengers {
            self.stage.level.set(id, PixelBox::default());
            if let Some((key, record)) =
                self.stage.key_of(id).and_then(|key| Some((key, self.records.get_mut(&key)?)))
            {
                self.stage.note_move(key, record);
            }
        }
        (drift, near.into_iter().map(|(id, _)| id).collect())
    }
}

/// After a solid's own `move()`.
pub fn forget_move(key: Key) {
    if ANCHORS.load(Ordering::Relaxed) > 0 {
        with_registry(|registry| {
            if let Some((record, stage)) = registry.seated(key) {
                record.cast_anchor();
                stage.note_move(key, record);
            }
        });
    }
}

/// Has all followers in a box's world catch up.
#[inline]
pub fn catch_up(key: Key) {
    if ANCHORS.load(Ordering::Relaxed) > 0 {
        with_registry(|registry| Some(registry.record(key).ok()?.seat.as_ref()?.world))
            .into_iter()
            .for_each(catch_up_in);
    }
}

pub fn catch_up_in(world: InstanceId) {
    if ANCHORS.load(Ordering::Relaxed) == 0 || !godot::init::is_main_thread() {
        return;
    }
    let laggards = with_registry(|registry| {
        // The scripts that this calls may make calls of their own.
        let mut scene = registry.scene(world).filter(|scene| !scene.stage.is_catching_up)?;
        scene.refresh(|kind, _| kind == BoxKind::Solid);
        let stage = scene.stage;
        let laggards = (stage.tiles.laggards(), std::mem::take(&mut stage.laggards));
        stage.is_catching_up = !laggards.0.is_empty() || !laggards.1.is_empty();
        stage.is_catching_up.then_some(laggards)
    });
    let Some((maps, solids)) = laggards else { return };
    for owner in maps {
        _ = with_registry(|registry| follow_tiles(registry, world, owner)).map(Outcome::enact);
    }
    for key in solids.into_values() {
        let Ok(Some((node, chosen))) = carrying::ask_riders(key) else { continue };
        _ = with_registry(|registry| follow_solid(registry, key, &node, chosen)).map(Outcome::enact);
    }
    with_registry(|registry| {
        registry.scene(world).into_iter().for_each(|scene| scene.stage.is_catching_up = false)
    });
}

fn follow_solid(registry: &mut Registry, key: Key, node: &Gd<Node2D>, chosen: Vec<BoxId>) -> Option<Outcome> {
    let (mut solid, now) = (registry.subject(key).ok()?, Anchor::at(node)?);
    solid.refresh(|kind, _| kind != BoxKind::Hitbox);
    solid.ask_newcomers();
    let then = solid.record().anchor.take()?;
    let (id, body) = (solid.id, solid.body);
    let (drift, _) = solid.witness([&then, &now], body.rect);
    solid.stage.level.set(id, PixelBox { rect: body.rect.shifted(drift.shared), ..body });
    solid.record().anchor = Some(Box::new(now));
    solid.stage.laggards.remove(&id);
    Some(carrying::stride(&mut solid, drift.pixels, drift.distance, chosen))
}

fn follow_tiles(registry: &mut Registry, world: InstanceId, owner: u64) -> Option<Outcome> {
    let mut scene = registry.scene(world)?;
    scene.refresh(|kind, _| kind != BoxKind::Hitbox);
    scene.ask_newcomers();
    let (then, now, bounds) = scene.stage.tiles.weigh_anchor(owner, scene.warnings)?;
    let (drift, near) = scene.witness([&then, &now], bounds);
    scene.stage.tiles.set_anchor(owner, then);
    let shoves = {
        let mut tiles = scene.stage.tiles.open(scene.warnings);
        tiles.shift(owner, drift.shared);
        let stride = carrying::stride_of(drift.pixels, drift.distance);
        Motion::new(&mut scene.stage.level, &mut tiles, carrying::tick()).move_terrain(owner, stride, &near)
    };
    scene.stage.tiles.set_anchor(owner, now);
    Some(Outcome::new(&mut scene, None, shoves, drift.distance))
}
