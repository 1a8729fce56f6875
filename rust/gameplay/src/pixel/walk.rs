//! Moves that are no straight line: over slopes, round corners, and behind crates.

use smallvec::SmallVec;

use super::{Axis, AxisMove, Blocker, BoxId, BoxKind, Level, Obstacle, PixelBox, Point, Terrain};

/// So many actors can be moved by one another in a row. Any further one stays.
const MAX_CHAIN: usize = 64;
/// Several crates are pushed a pixel at a time, until this many times as far has been covered.
const PUSH_RESOLUTION: i64 = 256;

/// What a move did to one actor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shove {
    pub actor: BoxId,
    pub offset: Point,
    /// The straight parts of its way.
    pub legs: SmallVec<[Point; 2]>,
    /// What stopped it on each axis.
    pub blockers: [Option<Blocker>; 2],
    /// The owner of what pushed it against something.
    pub squished_by: Option<u64>,
}

/// How an actor makes one move.
#[derive(Clone, Copy, Default)]
pub(super) struct Gait {
    /// The owner of what moves it, which is not in its way.
    pub past: Option<u64>,
    /// Pixels that it may slide aside.
    pub leeway: i64,
    /// Whether it is carried, and so keeps to no floor.
    pub is_borne: bool,
}

/// One move, with all that it sets off. It changes the level as it goes.
pub struct Motion<'a, T> {
    pub(super) level: &'a mut Level,
    pub(super) terrain: &'a mut T,
    /// Differs between ticks.
    pub(super) tick: u64,
    /// In order.
    pub(super) shoves: SmallVec<[Shove; 2]>,
    /// The actors whose moves are under way.
    pub(super) busy: SmallVec<[BoxId; 4]>,
}

impl<'a, T: Terrain> Motion<'a, T> {
    pub fn new(level: &'a mut Level, terrain: &'a mut T, tick: u64) -> Self {
        Self { level, terrain, tick, shoves: SmallVec::new(), busy: SmallVec::new() }
    }

    /// Returns all the actors that this affected, in order. It slides up to `leeway` aside to miss a corner.
    pub fn move_actor(mut self, id: BoxId, axis: Axis, pixels: i64, leeway: i64) -> SmallVec<[Shove; 2]> {
        self.walk(id, axis, pixels, Gait { leeway, ..Gait::default() });
        self.shoves
    }

    pub(super) fn shove(&mut self, actor: BoxId) -> &mut Shove {
        let index = self.shoves.binary_search_by_key(&actor, |shove| shove.actor).unwrap_or_else(|index| {
            let (legs, blockers) = Default::default();
            self.shoves
                .insert(index, Shove { actor, offset: Point::ZERO, legs, blockers, squished_by: None });
            index
        });
        &mut self.shoves[index]
    }

    /// Returns how far it got along the axis.
    pub(super) fn walk(&mut self, id: BoxId, axis: Axis, pixels: i64, gait: Gait) -> i64 {
        if self.busy.len() >= MAX_CHAIN || self.busy.contains(&id) {
            return 0;
        }
        self.busy.push(id);
        let climb = if axis == Axis::X { self.level.body(id).climb.into() } else { 0 };
        let (sign, mut left, mut stopped_by) = (pixels.signum(), pixels.abs(), None);
        while left > 0 && stopped_by.is_none() {
            let (run, has_floor) = if climb > 0 && !gait.is_borne {
                self.level_run(id, sign * left, gait)
            } else {
                (left, false)
            };
            let AxisMove { travel, blocker } = self.advance(id, axis, sign * run, gait);
            left -= travel.abs();
            if blocker.is_none() && has_floor {
                let drop = self.clearance(self.level.body(id), Axis::Y, climb + 1, gait);
                self.commit(id, Axis::Y, if drop <= climb { drop } else { 0 });
            } else if blocker.is_some()
                && self.dodge(id, axis, sign, [climb.max(gait.leeway), gait.leeway], gait)
            {
                left -= 1;
            } else {
                stopped_by = blocker;
            }
        }
        self.busy.pop();
        self.shove(id).blockers[axis as usize] = stopped_by;
        pixels - sign * left
    }

    /// How much of a move along x needs no look at the floor but at its end, and whether it begins on one.
    fn level_run(&mut self, id: BoxId, pixels: i64, gait: Gait) -> (i64, bool) {
        let body = self.level.body(id);
        let counts = |it: &Obstacle, _: Option<&PixelBox>, _: i64| Some(it.collider.owner) != gait.past;
        let floor = self.level.first_in_way(self.terrain, body, Axis::Y, 1, counts);
        let run = match &floor {
            Some((_, floor)) if floor.figure.is_box() => {
                -body.rect.gap_to(floor.figure.rect, Axis::X, -pixels)
            }
            Some(_) => 1,
            None => {
                let soles = PixelBox { rect: body.rect.path(Axis::Y, 1), ..body };
                self.level
                    .first_in_way(self.terrain, soles, Axis::X, pixels, counts)
                    .map_or(i64::MAX, |(gap, _)| gap + 1)
            }
        };
        (run.min(pixels.abs()), floor.is_some())
    }

    /// How many of some pixels are free, without pushing anything.
    fn clearance(&mut self, body: PixelBox, axis: Axis, pixels: i64, gait: Gait) -> i64 {
        let counts = |it: &Obstacle, _: Option<&PixelBox>, gap| blocks(it, body, axis, pixels, gap, gait);
        self.level.first_in_way(self.terrain, body, axis, pixels, counts).map_or(pixels.abs(), |(gap, _)| gap)
    }

    /// Gets one pixel further by the least sidestep within `reach`, which is up or left, and then down or right.
    fn dodge(&mut self, id: BoxId, axis: Axis, sign: i64, reach: [i64; 2], gait: Gait) -> bool {
        let (body, across) = (self.level.body(id), axis.other());
        let free = [-reach[0], reach[1]].map(|pixels| self.clearance(body, across, pixels, gait));
        let sidesteps = (1..=free[0].max(free[1])).flat_map(|size| [(-size, free[0]), (size, free[1])]);
        for (aside, _) in sidesteps.filter(|&(aside, free)| aside.abs() <= free) {
            let there = PixelBox { rect: body.rect.shifted(across.times(aside)), ..body };
            if self.firm_obstacle(there, axis, sign, gait).is_none() {
                self.commit(id, across, aside);
                if self.advance(id, axis, sign, gait).blocker.is_none() {
                    return true;
                }
                self.commit(id, across, -aside);
            }
        }
        false
    }

    /// The first thing in the way that cannot be pushed.
    fn firm_obstacle(
        &mut self,
        body: PixelBox,
        axis: Axis,
        pixels: i64,
        gait: Gait,
    ) -> Option<(i64, Obstacle)> {
        self.level.first_in_way(self.terrain, body, axis, pixels, |it, other, gap| {
            blocks(it, body, axis, pixels, gap, gait)
                && !other.is_some_and(|other| yields(other, body, axis, pixels))
        })
    }

    /// A straight move, which pushes the crates that give way.
    fn advance(&mut self, id: BoxId, axis: Axis, pixels: i64, gait: Gait) -> AxisMove {
        let (sign, firm) = (pixels.signum(), self.firm_obstacle(self.level.body(id), axis, pixels, gait));
        let (limit, mut done) = (firm.as_ref().map_or(pixels.abs(), |&(gap, _)| gap), 0);
        while done < limit {
            let body = self.level.body(id);
            let mut crates = SmallVec::<[(i64, BoxId); 4]>::new();
            self.level.query(BoxKind::Crate, body.rect.path(axis, sign * (limit - done)), |slot| {
                let counts = slot.body.layer & body.mask != 0 && Some(slot.owner) != gait.past;
                crates.extend(
                    (counts && yields(&slot.body, body, axis, pixels))
                        .then_some((-slot.body.rect.max.y, slot.id)),
                );
            });
            // The lowest first, since it carries those on it.
            crates.sort_unstable();
            let length =
                if crates.len() > 1 { (done / PUSH_RESOLUTION).max(1) } else { i64::MAX }.min(limit - done);
            for &(_, other) in &crates {
                let gap =
                    self.level.body(other).figure().gap(body.rect, axis, pixels).filter(|&gap| gap < length);
                let pushed = Gait { past: Some(self.level.owner(id)), ..Gait::default() };
                if let Some(gap) = gap {
                    self.walk(other, axis, sign * (length - gap), pushed);
                }
            }
            let counts = |it: &Obstacle, _: Option<&PixelBox>, gap| blocks(it, body, axis, pixels, gap, gait);
            let ahead = if crates.is_empty() { 0 } else { sign * length };
            let stop = self.level.first_in_way(self.terrain, body, axis, ahead, counts);
            let travel = stop.as_ref().map_or(length, |&(gap, _)| gap);
            self.commit(id, axis, sign * travel);
            done += travel;
            if let Some((_, obstacle)) = stop {
                return AxisMove { travel: sign * done, blocker: Some(obstacle.collider) };
            }
        }
        AxisMove { travel: sign * limit, blocker: firm.map(|(_, obstacle)| obstacle.collider) }
    }

    /// Makes a straight move that is known to be free.
    fn commit(&mut self, id: BoxId, axis: Axis, pixels: i64) {
        if pixels == 0 {
            return;
        }
        let (body, leg, shove) = (self.level.body(id), axis.times(pixels), self.shove(id));
        shove.offset += leg;
        match shove.legs.last_mut() {
            Some(last) if axis.of(*last).signum() == pixels.signum() => *last += leg,
            _ => shove.legs.push(leg),
        }
        if body.is_crate {
            self.move_crate(id, axis, pixels);
        } else {
            self.level.set(id, PixelBox { rect: body.rect.shifted(leg), ..body });
        }
    }
}

/// A one-way slope is also in the way of an actor that can walk up onto it.
fn blocks(obstacle: &Obstacle, actor: PixelBox, axis: Axis, pixels: i64, gap: i64, gait: Gait) -> bool {
    let is_ramp = || {
        let above = actor.rect.shifted(Point::new(pixels.signum() * (gap + 1), -i64::from(actor.climb)));
        axis == Axis::X && !obstacle.figure.is_box() && obstacle.figure.gap(above, Axis::Y, 1).is_some()
    };
    Some(obstacle.collider.owner) != gait.past && (obstacle.stops(axis, pixels) || is_ramp())
}

/// A crate gives way along x if it is pushable, and upward to another that lifts it.
fn yields(other: &PixelBox, actor: PixelBox, axis: Axis, pixels: i64) -> bool {
    other.is_crate && if axis == Axis::X { other.pushable } else { actor.is_crate && pixels < 0 }
}
