//! Solids, tile maps and crates that move, and push or carry actors.

use smallvec::SmallVec;

use super::walk::Gait;
use super::{Axis, BoxId, BoxKind, Level, Motion, Obstacle, PixelBox, Point, Rect, Shove, Slope, Terrain};

/// One move of a solid.
#[derive(Clone, Copy, Debug)]
pub struct Stride {
    pub pixels: Point,
    /// For each axis, whether the solid is under way, if only by a part of a pixel.
    pub moving: [bool; 2],
}

/// What moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carrier {
    Solid(BoxId),
    /// The part of the terrain that has this owner.
    Terrain(u64),
}

/// The first solid to carry an actor in a tick keeps it, so that the actor is not carried twice.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    carrier: Carrier,
    pixels: Point,
    tick: u64,
    /// Solids that have yielded since. One that asks again has begun a new tick, as in a rollback's replay.
    yielded: [Option<Carrier>; 3],
}

/// An actor that a carrier reaches.
#[derive(Clone, Copy)]
struct Reached {
    actor: BoxId,
    gap: i64,
    one_way: bool,
}

type Actors = SmallVec<[BoxId; 4]>;

impl Level {
    /// The actors whose bounds are in an area, in order.
    pub fn actors_in(&self, area: Rect) -> Actors {
        let mut actors = Actors::new();
        for kind in [BoxKind::Actor, BoxKind::Crate] {
            self.query(kind, area, |actor| actors.push(actor.id));
        }
        actors.sort_unstable();
        actors
    }

    /// The actors that stand on a solid and scan its layer, in order.
    pub fn standing_on(&self, solid: BoxId) -> Actors {
        self.reached_by(self.body(solid), Axis::Y, -1).into_iter().map(|it| it.actor).collect()
    }

    /// Lets any solid carry an actor, whichever has done so in this tick.
    pub fn forget_carriers(&mut self, actor: BoxId) {
        self.slot_mut(actor).claims = [None; 2];
    }

    /// The actors that a solid's move would reach, in order, without those that are already in it.
    fn reached_by(&self, solid: PixelBox, axis: Axis, pixels: i64) -> SmallVec<[Reached; 4]> {
        let (path, figure) = (solid.rect.path(axis, pixels), solid.figure());
        let area = if solid.slope == Slope::None { path } else { path.union(solid.rect) };
        let reached = |actor: BoxId| {
            let body = Some(self.body(actor)).filter(|body| body.mask & solid.layer != 0)?;
            let gap = figure.gap(body.rect, axis, -pixels).filter(|&gap| gap < pixels.abs())?;
            Some(Reached { actor, gap, one_way: solid.one_way })
        };
        self.actors_in(area).into_iter().filter_map(reached).collect()
    }
}

impl<T: Terrain> Motion<'_, T> {
    /// Moves a solid along x and then y, and returns the actors that this affected, in order.
    pub fn move_solid(mut self, id: BoxId, stride: Stride, riders: &[BoxId]) -> SmallVec<[Shove; 2]> {
        for axis in Axis::BOTH.into_iter().filter(|&axis| stride.moving[axis as usize]) {
            self.move_box(id, axis, stride.pixels, riders);
        }
        self.shoves
    }

    /// Likewise for the terrain of one owner. It can reach only the actors that are `near`.
    pub fn move_terrain(mut self, owner: u64, stride: Stride, near: &[BoxId]) -> SmallVec<[Shove; 2]> {
        let riders: Actors =
            self.reached_by_terrain(owner, near, Axis::Y, -1).iter().map(|it| it.actor).collect();
        for axis in Axis::BOTH.into_iter().filter(|&axis| stride.moving[axis as usize]) {
            let pixels = axis.of(stride.pixels);
            let reached = self.reached_by_terrain(owner, near, axis, pixels);
            self.terrain.shift(owner, axis.times(pixels));
            self.displace(Carrier::Terrain(owner), axis, stride.pixels, &reached, &riders);
        }
        self.shoves
    }

    pub(super) fn move_crate(&mut self, id: BoxId, axis: Axis, pixels: i64) {
        let riders = self.level.standing_on(id);
        self.move_box(id, axis, axis.times(pixels), &riders);
    }

    fn move_box(&mut self, id: BoxId, axis: Axis, stride: Point, riders: &[BoxId]) {
        let (solid, pixels) = (self.level.body(id), axis.of(stride));
        let pushes = !solid.one_way || (axis == Axis::Y && pixels < 0);
        let reached = if pushes { self.level.reached_by(solid, axis, pixels) } else { SmallVec::new() };
        self.level.set(id, PixelBox { rect: solid.rect.shifted(axis.times(pixels)), ..solid });
        self.displace(Carrier::Solid(id), axis, stride, &reached, riders);
    }

    fn reached_by_terrain(
        &mut self,
        owner: u64,
        near: &[BoxId],
        axis: Axis,
        pixels: i64,
    ) -> SmallVec<[Reached; 4]> {
        let counts = |it: &Obstacle, _: Option<&PixelBox>, _: i64| {
            it.collider.owner == owner && it.stops(axis, -pixels)
        };
        let reached = |&actor: &BoxId| {
            let (gap, tile) =
                self.level.first_in_way(self.terrain, self.level.body(actor), axis, -pixels, counts)?;
            Some(Reached { actor, gap, one_way: tile.one_way })
        };
        near.iter().filter_map(reached).collect()
    }

    /// Once a carrier has made its move along an axis: pushes the actors that it has reached, and carries the others.
    fn displace(
        &mut self,
        carrier: Carrier,
        axis: Axis,
        stride: Point,
        reached: &[Reached],
        riders: &[BoxId],
    ) {
        let (pixels, sign) = (axis.of(stride), axis.of(stride).signum());
        let (owner, is_box) = match carrier {
            Carrier::Solid(id) => (self.level.owner(id), self.level.body(id).slope == Slope::None),
            Carrier::Terrain(owner) => (owner, false),
        };
        let push_of = |actor: BoxId| reached.iter().copied().find(|it| it.actor == actor);
        let place = |level: &Level, actor: BoxId| axis.of(level.body(actor).rect.min);
        // One of them may move another, so each has a goal rather than a distance.
        let mut goals = SmallVec::<[(BoxId, i64, bool); 4]>::new();
        for actor in reached
            .iter()
            .map(|it| it.actor)
            .chain(riders.iter().copied().filter(|&it| push_of(it).is_none()))
        {
            let push = push_of(actor);
            let is_borne = (push.is_none() || (!is_box && riders.contains(&actor)))
                && !self.busy.contains(&actor)
                && self.claim(actor, carrier, axis, stride);
            goals.extend(
                (is_borne || push.is_some()).then(|| (actor, place(self.level, actor) + pixels, is_borne)),
            );
        }
        for (actor, carried_to, is_borne) in goals {
            let (push, before) = (push_of(actor), place(self.level, actor));
            let clear_at = carried_to - sign * push.map_or(0, |push| push.gap);
            let distance = (sign * (if is_borne { carried_to } else { clear_at } - before)).max(0);
            let travel =
                self.walk(actor, axis, sign * distance, Gait { past: Some(owner), leeway: 0, is_borne });
            if push.is_some_and(|push| !push.one_way && sign * (clear_at - before - travel) > 0) {
                self.shove(actor).squished_by = Some(owner);
            } else if push.is_none() && travel == 0 && distance > 0 {
                // Its other floor may be in the way, and about to sink too.
                self.level.slot_mut(actor).claims[axis as usize] = None;
            }
        }
    }

    /// Whether a carrier may carry its rider along an axis. If so, others may not for the rest of the tick.
    fn claim(&mut self, rider: BoxId, carrier: Carrier, axis: Axis, pixels: Point) -> bool {
        let level = &mut *self.level;
        let is_held = |claim: &Claim, level: &Level| match claim.carrier {
            Carrier::Solid(id) => level
                .body(rider)
                .rect
                .grown(claim.pixels.map(|pixels| pixels.abs() + 1))
                .overlaps(level.body(id).rect),
            Carrier::Terrain(_) => true,
        };
        if let Some(mut claim) = level.slot_mut(rider).claims[axis as usize]
            && claim.tick == self.tick
            && claim.carrier != carrier
            && !claim.yielded.contains(&Some(carrier))
            && is_held(&claim, level)
        {
            claim.yielded.rotate_right(1);
            claim.yielded[0] = Some(carrier);
            level.slot_mut(rider).claims[axis as usize] = Some(claim);
            return false;
        }
        level.slot_mut(rider).claims[axis as usize] =
            Some(Claim { carrier, pixels, tick: self.tick, yielded: [None; 3] });
        true
    }
}
