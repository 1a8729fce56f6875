//! What stops an actor.

use super::{Axis, BoxKind, Figure, Level, PixelBox, Point, Rect};

/// A long move looks this far ahead first, since it usually ends at a wall nearby.
const FIRST_LOOK: i64 = 64;
const LOOK_GROWTH: i64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocker {
    pub owner: u64,
    /// Present for a tile.
    pub cell: Option<Point>,
}

#[derive(Clone, Debug)]
pub struct Obstacle {
    pub figure: Figure,
    pub one_way: bool,
    pub collider: Blocker,
}

impl Obstacle {
    /// Whether it stops a straight move that begins outside it.
    pub(super) fn stops(&self, axis: Axis, pixels: i64) -> bool {
        !self.one_way || (axis == Axis::Y && pixels > 0)
    }
}

/// Solids that the level does not store, such as tiles.
pub trait Terrain {
    /// Visits at least those that overlap `area` and are on a layer of `mask`, and none on other layers.
    fn query(&mut self, area: Rect, mask: u32, visit: &mut dyn FnMut(&Obstacle));

    /// Moves all those of one owner.
    fn shift(&mut self, owner: u64, offset: Point);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AxisMove {
    /// With the sign of the move.
    pub travel: i64,
    pub blocker: Option<Blocker>,
}

impl Level {
    /// How far an actor gets in a straight line. Of several blockers, the one that it meets along most of its side
    /// is named.
    pub fn sweep(&self, terrain: &mut impl Terrain, actor: PixelBox, axis: Axis, pixels: i64) -> AxisMove {
        let stop = self.first_in_way(terrain, actor, axis, pixels, |it, _, _| it.stops(axis, pixels));
        stop.map_or(AxisMove { travel: pixels, blocker: None }, |(gap, obstacle)| AxisMove {
            travel: pixels.signum() * gap,
            blocker: Some(obstacle.collider),
        })
    }

    /// The nearest obstacle that `counts`, with the gap to it. That is also given its box if it has one, and the gap.
    pub(super) fn first_in_way(
        &self,
        terrain: &mut impl Terrain,
        actor: PixelBox,
        axis: Axis,
        pixels: i64,
        counts: impl Fn(&Obstacle, Option<&PixelBox>, i64) -> bool,
    ) -> Option<(i64, Obstacle)> {
        let (sign, across) = (pixels.signum(), axis.other());
        let (mut clear, mut look) = (0, FIRST_LOOK);
        while clear < pixels.abs() && !actor.rect.is_empty() {
            let reach = look.min(pixels.abs() - clear);
            let path = actor.rect.shifted(axis.times(sign * clear)).path(axis, sign * reach);
            let (mut best, mut nearest) = (None, None);
            self.obstacles(terrain, path, actor.mask, |obstacle, body, serial| {
                let gap = obstacle.figure.gap(actor.rect, axis, pixels).filter(|&gap| gap < clear + reach);
                let Some(gap) = gap else { return };
                let contact = actor.rect.intersection(obstacle.figure.rect);
                let rank = (gap, -across.of(contact.size()), across.of(contact.min), serial);
                if best.is_none_or(|best| rank < best) && counts(obstacle, body, gap) {
                    (best, nearest) = (Some(rank), Some((gap, obstacle.clone())));
                }
            });
            if nearest.is_some() {
                return nearest;
            }
            (clear, look) = (clear + reach, look.saturating_mul(LOOK_GROWTH));
        }
        None
    }

    /// The solid that an actor would be in if it were `offset` away: of several, the widest there.
    pub fn collider_at(
        &self,
        terrain: &mut impl Terrain,
        own: u64,
        actor: PixelBox,
        offset: Point,
    ) -> Option<Blocker> {
        let (there, mut best) = (actor.rect.shifted(offset), None);
        self.obstacles(terrain, there, actor.mask, |obstacle, _, serial| {
            let above = actor.rect.shifted(Axis::X.times(offset.x));
            let lands = || offset.y > 0 && obstacle.figure.gap(above, Axis::Y, 1).is_some();
            if obstacle.collider.owner != own
                && obstacle.figure.overlaps(there)
                && (!obstacle.one_way || lands())
            {
                let contact = there.intersection(obstacle.figure.rect);
                let rank = (obstacle.figure.overlaps(actor.rect), -contact.size().x, contact.min.x, serial);
                best = best.filter(|&(best, _)| best <= rank).or(Some((rank, obstacle.collider)));
            }
        });
        best.map(|(_, collider)| collider)
    }

    /// Whether an actor is on a floor, and all of that floor is one-way.
    pub fn can_drop(&self, terrain: &mut impl Terrain, actor: PixelBox) -> bool {
        let (mut on_ledge, mut on_solid) = (false, false);
        self.obstacles(terrain, actor.rect.path(Axis::Y, 1), actor.mask, |obstacle, _, _| {
            let underfoot = if obstacle.one_way { &mut on_ledge } else { &mut on_solid };
            *underfoot |= obstacle.figure.bears(actor.rect);
        });
        on_ledge && !on_solid
    }

    /// Visits each obstacle whose bounds are in an area, with a number that breaks ties. The terrain comes last.
    fn obstacles(
        &self,
        terrain: &mut impl Terrain,
        area: Rect,
        mask: u32,
        mut visit: impl FnMut(&Obstacle, Option<&PixelBox>, u64),
    ) {
        for kind in [BoxKind::Solid, BoxKind::Crate] {
            self.query(kind, area, |slot| {
                if slot.body.layer & mask != 0 {
                    let collider = Blocker { owner: slot.owner, cell: None };
                    let obstacle =
                        Obstacle { figure: slot.body.figure(), one_way: slot.body.one_way, collider };
                    visit(&obstacle, Some(&slot.body), slot.id.serial);
                }
            });
        }
        terrain.query(area, mask, &mut |obstacle| {
            if obstacle.figure.rect.overlaps(area) {
                visit(obstacle, None, u64::MAX);
            }
        });
    }
}
