//! The moves of actors, and what they stand on.

use godot::prelude::*;
use impetus_gameplay::pixel::{Axis, AxisMove, Blocker, BoxKind, Motion, Point, take_whole};

use super::carrying::{self, Outcome};
use super::following::catch_up;
use super::placement::point;
use super::registry::{Record, Subject, with_registry};
use crate::bridge::Bridge;
use crate::dispatch::Callback;
use crate::dispatch::class_registration::Key;
use crate::nodes::support::require;
use crate::report::{Result, report};

#[derive(Clone, Copy)]
pub enum Distance {
    /// Goes through the remainder.
    Fractional(f64),
    Exact(i64),
}

impl Record {
    pub fn note_block(&mut self, axis: Axis, collider: Blocker) {
        self.remainder[axis as usize] = 0.0;
        self.last_collider = Some(collider);
    }
}

/// What is left to do once a move has been worked out.
enum Sequel {
    /// Most moves are straight, and concern nobody else.
    Place(Option<(Gd<Node2D>, Vector2)>),
    Enact(Box<Outcome>),
}

/// Returns whether the actor was blocked.
pub fn move_actor(key: Key, axis: Axis, distance: Distance, on_collide: &Callable) -> Result<bool> {
    catch_up(key);
    let (sequel, blocked) = with_registry(|registry| plan(registry.subject(key)?, axis, distance))?;
    match sequel {
        Sequel::Place(placement) => placement.into_iter().for_each(|(mut node, at)| node.set_position(at)),
        Sequel::Enact(outcome) => outcome.enact()?,
    }
    if blocked && let Some(callback) = Callback::new(on_collide) {
        // The move has happened, so its result stands even if the callback does not fit.
        callback.call(&[]).unwrap_or_else(|error| report("PixelActor2D's on_collide", 0, error));
    }
    Ok(blocked)
}

fn plan(mut actor: Subject, axis: Axis, distance: Distance) -> Result<(Sequel, bool)> {
    let (origin, body, record) = (actor.origin, actor.body, actor.record());
    let mut remainder = record.remainder;
    let (pixels, asked) = match distance {
        Distance::Exact(pixels) => (pixels, pixels as f32),
        Distance::Fractional(pixels) => {
            require(pixels.is_finite(), "the distance is not finite")?;
            (take_whole(&mut remainder[axis as usize], pixels), pixels as f32)
        }
    };
    let pixels = axis.limit(origin, pixels);
    record.lift.falls = record.lift.falls.saturating_add(u32::from(axis == Axis::Y));
    if pixels == 0 {
        record.remainder = remainder;
        return Ok((Sequel::Place(None), false));
    }
    let leeway =
        if axis == Axis::Y && pixels > 0 { 0 } else { axis.other().of(point(record.corner_correction)) };

    actor.ask_newcomers();
    if !actor.stage.watch.is_active() && !body.is_crate && (body.climb == 0 || axis == Axis::Y) {
        let AxisMove { travel, blocker } = {
            let (level, mut tiles) = actor.obstacles();
            level.sweep(&mut tiles, body, axis, pixels)
        };
        if blocker.is_none() || (leeway == 0 && !actor.stage.has_crates()) {
            let record = actor.record();
            let position =
                (travel != 0).then(|| record.position_for(origin + axis.times(travel))).transpose()?;
            record.remainder = remainder;
            blocker.into_iter().for_each(|collider| record.note_block(axis, collider));
            return Ok((Sequel::Place(position.map(|at| (record.node.0.clone(), at))), blocker.is_some()));
        }
    }

    let has_crates = actor.stage.has_crates();
    let record = actor.record();
    record.position_for(origin)?;
    record.remainder = remainder;
    actor.refresh(|kind, _| kind != BoxKind::Hitbox && (has_crates || kind != BoxKind::Actor));
    let (id, scene) = (actor.id, &mut actor.scene);
    let stage = &mut *scene.stage;
    stage.level.set(id, body);
    let tick = if has_crates { carrying::tick() } else { 0 };
    let shoves = Motion::new(&mut stage.level, &mut stage.tiles.open(scene.warnings), tick)
        .move_actor(id, axis, pixels, leeway);
    let blocked = shoves.iter().any(|shove| shove.actor == id && shove.blockers[axis as usize].is_some());
    let distance = axis.times(1).as_vec2() * asked;
    Ok((Sequel::Enact(Box::new(Outcome::new(scene, Some(id), shoves, distance))), blocked))
}

pub fn collider_at(key: Key, offset: Vector2i) -> Result<Option<Blocker>> {
    catch_up(key);
    with_registry(|registry| {
        let mut actor = registry.subject(key)?;
        let (own, body, (level, mut tiles)) =
            (actor.stage.level.owner(actor.id), actor.body, actor.obstacles());
        Ok(level.collider_at(&mut tiles, own, body, point(offset)))
    })
}

pub fn drop_through(key: Key) -> Result<bool> {
    catch_up(key);
    let placement = with_registry(|registry| -> Result<_> {
        let mut actor = registry.subject(key)?;
        let can_drop = {
            let (body, (level, mut tiles)) = (actor.body, actor.obstacles());
            level.can_drop(&mut tiles, body)
        };
        let (goal, record) = (actor.origin + Point::DOWN, actor.record());
        can_drop.then(|| Ok((record.node.0.clone(), record.position_for(goal)?))).transpose()
    })?;
    Ok(placement.map(|(mut node, position): (Gd<Node2D>, _)| node.set_position(position)).is_some())
}

pub fn is_standing_on(key: Key, solid: Key) -> Result<bool> {
    catch_up(key);
    with_registry(|registry| Ok(registry.figure(solid)?.bears(registry.figure(key)?.rect)))
}

pub fn set_remainder(key: Key, remainder: Vector2) -> Result {
    require(remainder.is_finite(), "the value is not finite")?;
    with_registry(|registry| {
        // A rollback sets it, and what moved the box or was moved by it in the abandoned ticks must not matter.
        if let Some((record, stage)) = registry.seated(key) {
            stage.level.forget_carriers(record.seat()?.id);
            if record.anchor.is_some() {
                record.cast_anchor();
                stage.note_move(key, record);
            }
        }
        registry.record(key).map(|record| record.remainder = Bridge::import(remainder))
    })
}

pub fn zero_remainder(key: Key, axis: Axis) -> Result {
    with_registry(|registry| registry.record(key).map(|record| record.remainder[axis as usize] = 0.0))
}
