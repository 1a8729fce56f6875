//! The moves of actors and solids.

use godot::classes::Engine;
use godot::prelude::*;
use impetus_gameplay::pixel::{Axis, AxisMove, Blocker, BoxId, BoxKind, Point, Stride, take_whole};
use smallvec::SmallVec;

use super::hitbox::read;
use super::placement::point;
use super::registry::{Record, Registry, Subject, with_registry};
use super::stage::IS_RIDING;
use crate::bridge::Bridge;
use crate::dispatch::Callback;
use crate::dispatch::class_registration::Key;
use crate::nodes::support::{instance, require};
use crate::report::{Result, report};

#[derive(Clone, Copy)]
pub enum Distance {
    /// Goes through the remainder.
    Fractional(f64),
    Exact(i64),
}

impl Record {
    fn note_block(&mut self, axis: Axis, collider: Blocker) {
        self.remainder[axis as usize] = 0.0;
        self.last_collider = Some(collider);
    }
}

/// Returns whether the actor was blocked.
pub fn move_actor(key: Key, axis: Axis, distance: Distance, on_collide: &Callable) -> Result<bool> {
    let (placement, blocked) = with_registry(|registry| -> Result<_> {
        let mut actor = registry.subject(key)?;
        let mut remainder = actor.record().remainder;
        let pixels = match distance {
            Distance::Exact(pixels) => pixels,
            Distance::Fractional(pixels) => {
                require(pixels.is_finite(), "the distance is not finite")?;
                take_whole(&mut remainder[axis as usize], pixels)
            }
        };
        let (body, pixels) = (actor.body, axis.limit(actor.origin, pixels));
        let sweep = if pixels == 0 {
            AxisMove { travel: 0, blocker: None }
        } else {
            let (level, mut tiles) = actor.obstacles();
            level.sweep(&mut tiles, body, axis, pixels)
        };
        let (goal, record) = (actor.origin + axis.times(sweep.travel), actor.record());
        let position = (sweep.travel != 0).then(|| record.position_for(goal)).transpose()?;
        record.remainder = remainder;
        sweep.blocker.into_iter().for_each(|collider| record.note_block(axis, collider));
        Ok((position.map(|position| (record.node.0.clone(), position)), sweep.blocker.is_some()))
    })?;
    if let Some((mut node, position)) = placement {
        node.set_position(position);
    }
    if blocked && let Some(callback) = Callback::new(on_collide) {
        // The move has happened, so its result stands even if the callback does not fit.
        callback.call(&[]).unwrap_or_else(|error| report("PixelActor2D's on_collide", 0, error));
    }
    Ok(blocked)
}

pub fn collides_at(key: Key, offset: Vector2i) -> Result<bool> {
    with_registry(|registry| {
        let mut actor = registry.subject(key)?;
        let (body, (level, mut tiles)) = (actor.body, actor.obstacles());
        Ok(level.collides_at(&mut tiles, body, point(offset)))
    })
}

pub fn drop_through(key: Key) -> Result<bool> {
    let goal = with_registry(|registry| -> Result<_> {
        let mut actor = registry.subject(key)?;
        let (origin, body, (level, mut tiles)) = (actor.origin, actor.body, actor.obstacles());
        Ok(level.can_drop(&mut tiles, body).then_some(origin + Point::DOWN))
    })?;
    goal.map_or(Ok(false), |goal| place(key, goal).map(|()| true))
}

pub fn is_standing_on(key: Key, solid: Key) -> Result<bool> {
    with_registry(|registry| Ok(registry.global_rect(key)?.stands_on(registry.global_rect(solid)?)))
}

pub fn set_remainder(key: Key, remainder: Vector2) -> Result {
    require(remainder.is_finite(), "the value is not finite")?;
    with_registry(|registry| {
        // A rollback sets it, and what carried the actor in the abandoned ticks must not matter.
        if let Some((record, stage)) = registry.seated(key) {
            stage.level.forget_carriers(record.seat()?.id);
        }
        registry.record(key).map(|record| record.remainder = Bridge::import(remainder))
    })
}

pub fn zero_remainder(key: Key, axis: Axis) -> Result {
    with_registry(|registry| registry.record(key).map(|record| record.remainder[axis as usize] = 0.0))
}

fn place(key: Key, goal: Point) -> Result {
    let (mut node, position) = read(key, |record| (record.node.0.clone(), record.position_for(goal)))?;
    node.set_position(position?);
    Ok(())
}

pub fn move_solid(key: Key, pixels: Vector2) -> Result {
    require(pixels.is_finite(), "the distance is not finite")?;
    let (mut solid, choosers) = with_registry(|registry| choosers(registry, key))?;
    let is_present = |node: &Gd<Node2D>| node.is_instance_valid() && node.is_inside_tree();

    let mut chosen = Vec::new();
    for (id, mut actor) in choosers {
        if is_present(&solid)
            && is_present(&actor)
            && actor.try_call(IS_RIDING, &[solid.to_variant()])?.booleanize()
        {
            chosen.push(id);
        }
    }
    if !is_present(&solid) {
        return Ok(());
    }

    let (position, shoved) = with_registry(|registry| stride(registry, key, pixels, chosen))?;
    position.into_iter().for_each(|position| solid.set_position(position));
    // Goals are global and parents come first, so an actor that is a child of the solid moves only once.
    let placed = shoved.iter().filter(|shoved| is_present(&shoved.actor));
    let result = placed.map(|shoved| place(Key::of(&shoved.actor), shoved.goal)).fold(Ok(()), Result::and);
    for Shoved { mut actor, squished, .. } in shoved {
        if squished && actor.is_instance_valid() && solid.is_instance_valid() {
            actor.emit_signal("squished", &[solid.to_variant()]);
        }
    }
    result
}

type Chooser = (BoxId, Gd<Node2D>);

/// A solid's node, and the actors whose scripts must be asked whether they ride it.
fn choosers(registry: &mut Registry, key: Key) -> Result<(Gd<Node2D>, Vec<Chooser>)> {
    let mut solid = registry.subject(key)?;
    if !solid.stage.choosers.is_empty() {
        solid.refresh(|role, _| role == BoxKind::Actor);
    }
    let level = &solid.stage.level;
    let ids = solid.stage.choosers.iter().filter(|&&id| level.body(id).mask & solid.body.layer != 0);
    let choosers = ids.filter_map(|&id| Some((id, instance(level.owner(id))?))).collect();
    Ok((solid.record().node.0.clone(), choosers))
}

struct Shoved {
    actor: Gd<Node2D>,
    goal: Point,
    squished: bool,
}

/// Works out a solid's move. Returns its new position, if it has one, and the actors to place.
fn stride(
    registry: &mut Registry,
    key: Key,
    distance: Vector2,
    mut riders: Vec<BoxId>,
) -> Result<(Option<Vector2>, SmallVec<[Shoved; 2]>)> {
    let mut solid = registry.subject(key)?;
    let (origin, record) = (solid.origin, solid.record());
    let mut remainder = record.remainder;
    let pixels = Point::new(
        Axis::X.limit(origin, take_whole(&mut remainder.x, distance.x.into())),
        Axis::Y.limit(origin, take_whole(&mut remainder.y, distance.y.into())),
    );
    let position = (pixels != Point::ZERO).then(|| record.position_for(origin + pixels)).transpose()?;
    record.remainder = remainder;

    solid.refresh(|role, _| role != BoxKind::Hitbox);
    let Subject { id, stage, records, warnings, body, .. } = solid;
    // A script may have removed or changed an actor after it had answered.
    riders.retain(|&rider| stage.level.body(rider).mask & body.layer != 0);
    riders.extend(stage.level.standing_on(id).into_iter().filter(|rider| !stage.choosers.contains(rider)));
    let engine = Engine::singleton();
    let tick = engine.get_physics_frames() + engine.get_process_frames();
    let stride = Stride { pixels, moving: [distance.x != 0.0, distance.y != 0.0], tick };

    let mut shoved = SmallVec::new();
    let shoves = stage.level.move_solid(&mut stage.tiles.open(warnings), id, stride, &riders);
    for shove in shoves {
        let Some(actor) = instance::<Node2D>(stage.level.owner(shove.actor)) else { continue };
        let Some(record) = records.get_mut(&Key::of(&actor)) else { continue };
        for (axis, blocker) in Axis::BOTH.into_iter().zip(shove.blockers) {
            blocker.into_iter().for_each(|collider| record.note_block(axis, collider));
        }
        // The index now has it at its goal, and must be put right if the node never gets there.
        stage.note_move(Key::of(&actor), record);
        if position.is_some() {
            let goal = stage.level.body(shove.actor).rect.min - point(record.rect.position);
            shoved.push(Shoved { actor, goal, squished: shove.squished });
        }
    }
    Ok((position, shoved))
}
