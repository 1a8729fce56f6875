//! The moves of solids, and what becomes of the actors that any move has affected.

use glam::Vec2;
use godot::classes::Engine;
use godot::prelude::*;
use impetus_gameplay::pixel::{Axis, BoxId, BoxKind, Motion, Point, Shove, Stride, take_whole};
use smallvec::{SmallVec, smallvec};

use super::following::{self, catch_up};
use super::hitbox::read;
use super::overlaps::{self, Passage};
use super::placement::point;
use super::registry::{Registry, Scene, Subject, with_registry};
use super::stage::IS_RIDING;
use crate::bridge::Bridge;
use crate::dispatch::class_registration::Key;
use crate::nodes::support::{instance, require};
use crate::report::Result;

/// Seconds for which a lift still counts, so that a jump that comes a little late gets it too.
const LIFT_GRACE: f32 = 0.1;

/// How an actor was last carried.
#[derive(Clone, Copy, Default)]
pub struct Lift {
    pub velocity: Vec2,
    pub frame: u64,
    /// The actor's own moves along y since. They count the ticks of a replay, in which no frame passes.
    pub falls: u32,
}

pub fn lift_velocity(key: Key) -> Result<Vector2> {
    let (lift, engine) = (read(key, |record| record.lift)?, Engine::singleton());
    let age = engine.get_physics_frames().saturating_sub(lift.frame).max(lift.falls.into());
    let lasts = age as f32 <= LIFT_GRACE * engine.get_physics_ticks_per_second() as f32;
    Ok(if lasts { lift.velocity.export() } else { Vector2::ZERO })
}

/// Differs between ticks.
pub fn tick() -> u64 {
    let engine = Engine::singleton();
    engine.get_physics_frames() + engine.get_process_frames()
}

struct Shoved {
    actor: Gd<Node2D>,
    goal: Option<Point>,
    squished_by: Option<u64>,
}

/// A move that the index has made, and the nodes have not.
pub struct Outcome {
    world: InstanceId,
    /// Parents must come before their children.
    shoved: SmallVec<[Shoved; 2]>,
    /// Empty if nobody listens for overlaps.
    passages: Vec<Passage>,
}

impl Outcome {
    /// `distance` is what the `mover` was asked to move by. A tile map is no box.
    pub fn new(
        scene: &mut Scene,
        mover: Option<BoxId>,
        shoves: SmallVec<[Shove; 2]>,
        distance: Vec2,
    ) -> Self {
        let mut outcome = Self { world: scene.world, shoved: SmallVec::new(), passages: Vec::new() };
        let (stage, mut lift) = (&mut *scene.stage, None);
        for Shove { actor: id, offset, legs, blockers, squished_by } in shoves {
            let Some(key) = stage.key_of(id) else { continue };
            let Some(record) = scene.records.get_mut(&key) else { continue };
            for (axis, blocker) in Axis::BOTH.into_iter().zip(blockers) {
                blocker.into_iter().for_each(|collider| record.note_block(axis, collider));
            }
            if Some(id) != mover {
                let new: Lift = *lift.get_or_insert_with(|| lift_of(&record.node, distance));
                let is_current = record.lift.frame == new.frame && record.lift.falls == 0;
                let mut velocity = if is_current { record.lift.velocity } else { Vec2::ZERO };
                for axis in (0..2).filter(|&axis| distance[axis] != 0.0) {
                    velocity[axis] = if blockers[axis].is_some() { 0.0 } else { new.velocity[axis] };
                }
                record.lift = Lift { velocity, ..new };
            }
            // The index now has it at its goal, and must be put right if the node never gets there.
            stage.note_move(key, record);
            let goal = stage.level.body(id).rect.min - point(record.rect.position);
            let goal = (offset != Point::ZERO || Some(id) != mover).then_some(goal);
            outcome.shoved.push(Shoved { actor: record.node.0.clone(), goal, squished_by });
            outcome
                .passages
                .extend((stage.watch.is_active() && !legs.is_empty()).then_some(Passage { key, legs }));
        }
        outcome
    }

    pub fn enact(self) -> Result {
        // Goals are global and parents come first, so an actor that is a child of its carrier moves only once.
        let place = |shoved: &Shoved| -> Result {
            let Some(goal) = shoved.goal.filter(|_| is_present(&shoved.actor)) else { return Ok(()) };
            let position = read(Key::of(&shoved.actor), |record| record.position_for(goal))??;
            if shoved.actor.get_position() != position {
                shoved.actor.clone().set_position(position);
            }
            Ok(())
        };
        let result = self.shoved.iter().map(place).fold(Ok(()), Result::and);
        overlaps::announce_passages(self.world, self.passages);
        for Shoved { mut actor, squished_by, .. } in self.shoved {
            if let Some(solid) =
                squished_by.and_then(instance::<Node2D>).filter(|_| actor.is_instance_valid())
            {
                actor.emit_signal("squished", &[solid.to_variant()]);
            }
        }
        result
    }
}

fn lift_of(node: &Node2D, distance: Vec2) -> Lift {
    let engine = Engine::singleton();
    let in_tick = engine.is_in_physics_frame();
    let delta = if in_tick { node.get_physics_process_delta_time() } else { node.get_process_delta_time() };
    let velocity = Some(distance / delta as f32).filter(|velocity| velocity.is_finite()).unwrap_or_default();
    Lift { velocity, frame: engine.get_physics_frames(), falls: 0 }
}

fn is_present(node: &Gd<Node2D>) -> bool {
    node.is_instance_valid() && node.is_inside_tree()
}

pub fn move_solid(key: Key, distance: Vector2) -> Result {
    require(distance.is_finite(), "the distance is not finite")?;
    catch_up(key);
    let Some((mut solid, chosen)) = ask_riders(key)? else { return Ok(()) };
    let (position, outcome) = with_registry(|registry| -> Result<_> {
        let mut solid = registry.subject(key)?;
        let (origin, record) = (solid.origin, solid.record());
        let mut remainder = record.remainder;
        let pixels = Point::new(
            Axis::X.limit(origin, take_whole(&mut remainder.x, distance.x.into())),
            Axis::Y.limit(origin, take_whole(&mut remainder.y, distance.y.into())),
        );
        let position = (pixels != Point::ZERO).then(|| record.position_for(origin + pixels)).transpose()?;
        record.remainder = remainder;
        solid.refresh(|kind, _| kind != BoxKind::Hitbox);
        solid.ask_newcomers();
        Ok((position, stride(&mut solid, pixels, Bridge::import(distance), chosen)))
    })?;
    if let Some(position) = position {
        solid.set_position(position);
        following::forget_move(key);
    }
    outcome.enact()
}

/// A solid's node, and the actors whose scripts say that they ride it. `None` if one of those has removed it.
pub fn ask_riders(key: Key) -> Result<Option<(Gd<Node2D>, Vec<BoxId>)>> {
    let (solid, choosers) = with_registry(|registry| choosers(registry, key))?;
    let mut chosen = Vec::new();
    for (id, mut actor) in choosers {
        if is_present(&solid)
            && is_present(&actor)
            && actor.try_call(IS_RIDING, &[solid.to_variant()])?.booleanize()
        {
            chosen.push(id);
        }
    }
    Ok(is_present(&solid).then_some((solid, chosen)))
}

type Chooser = (BoxId, Gd<Node2D>);

/// A solid's node, and the actors whose scripts must be asked whether they ride it.
fn choosers(registry: &mut Registry, key: Key) -> Result<(Gd<Node2D>, Vec<Chooser>)> {
    let mut solid = registry.subject(key)?;
    if !solid.stage.choosers.is_empty() {
        solid.refresh(|kind, _| matches!(kind, BoxKind::Actor | BoxKind::Crate));
    }
    let level = &solid.stage.level;
    let ids = solid.stage.choosers.iter().filter(|&&id| level.body(id).mask & solid.body.layer != 0);
    let choosers = ids.filter_map(|&id| Some((id, instance(level.owner(id))?))).collect();
    Ok((solid.record().node.0.clone(), choosers))
}

/// Makes a solid's move in the index, which must be up to date. `riders` are those that have chosen it.
pub fn stride(solid: &mut Subject, pixels: Point, distance: Vec2, mut riders: Vec<BoxId>) -> Outcome {
    let (id, layer, scene) = (solid.id, solid.body.layer, &mut solid.scene);
    let stage = &mut *scene.stage;
    // A script may have removed or changed an actor after it had answered.
    riders.retain(|&rider| stage.level.body(rider).mask & layer != 0);
    riders.extend(stage.level.standing_on(id).into_iter().filter(|rider| !stage.choosers.contains(rider)));
    let shoves = Motion::new(&mut stage.level, &mut stage.tiles.open(scene.warnings), tick()).move_solid(
        id,
        stride_of(pixels, distance),
        &riders,
    );
    let mut outcome = Outcome::new(solid, Some(id), shoves, distance);
    if solid.stage.watch.is_active() {
        let legs = smallvec![Axis::X.times(pixels.x), Axis::Y.times(pixels.y)];
        outcome.passages.insert(0, Passage { key: solid.key, legs });
    }
    outcome
}

pub fn stride_of(pixels: Point, distance: Vec2) -> Stride {
    Stride { pixels, moving: [pixels.x != 0 || distance.x != 0.0, pixels.y != 0 || distance.y != 0.0] }
}
