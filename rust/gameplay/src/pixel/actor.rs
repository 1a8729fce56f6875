//! What stops an actor.

use super::{Axis, BoxId, BoxKind, Level, PixelBox, Point, Rect};

/// A long move looks this far ahead first, since it usually ends at a wall nearby.
const FIRST_LOOK: i64 = 64;
const LOOK_GROWTH: i64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocker {
    pub owner: u64,
    /// Present for a tile.
    pub cell: Option<Point>,
}

#[derive(Clone, Copy, Debug)]
pub struct SolidRect {
    pub rect: Rect,
    pub one_way: bool,
    pub collider: Blocker,
}

impl SolidRect {
    fn stops(&self, start: Rect, downward: bool) -> bool {
        !self.one_way || (downward && start.max.y <= self.rect.min.y)
    }
}

/// Solid boxes that the level does not store, such as tiles.
pub trait Terrain {
    /// Visits at least those that overlap `area` and are on a layer of `mask`, and none on other layers.
    fn query(&mut self, area: Rect, mask: u32, visit: &mut dyn FnMut(SolidRect));
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AxisMove {
    /// With the sign of the move.
    pub travel: i64,
    pub blocker: Option<Blocker>,
}

impl Level {
    /// How far an actor gets. Of several blockers, the one that it meets along most of its side is named.
    pub fn sweep(&self, terrain: &mut impl Terrain, actor: PixelBox, axis: Axis, pixels: i64) -> AxisMove {
        self.sweep_past(None, terrain, actor, axis, pixels)
    }

    pub(super) fn sweep_past(
        &self,
        ignored: Option<BoxId>,
        terrain: &mut impl Terrain,
        actor: PixelBox,
        axis: Axis,
        pixels: i64,
    ) -> AxisMove {
        let (sign, downward, across) = (pixels.signum(), axis == Axis::Y && pixels > 0, axis.other());
        let (mut clear, mut look) = (0, FIRST_LOOK);
        while clear < pixels.abs() && !actor.rect.is_empty() {
            let reach = look.min(pixels.abs() - clear);
            let path = actor.rect.shifted(axis.times(sign * clear)).path(axis, sign * reach);
            let mut nearest = None;
            self.obstacles(ignored, terrain, path, actor.mask, |obstacle, serial| {
                let gap = actor.rect.gap_to(obstacle.rect, axis, pixels);
                let contact = actor.rect.intersection(obstacle.rect);
                let rank = (gap, -across.of(contact.size()), across.of(contact.min), serial);
                let is_nearer = nearest.is_none_or(|(best, _)| rank < best);
                // A negative gap is an overlap at the start.
                if gap >= 0 && is_nearer && obstacle.stops(actor.rect, downward) {
                    nearest = Some((rank, obstacle.collider));
                }
            });
            if let Some(((gap, ..), collider)) = nearest {
                return AxisMove { travel: sign * gap, blocker: Some(collider) };
            }
            (clear, look) = (clear + reach, look.saturating_mul(LOOK_GROWTH));
        }
        AxisMove { travel: pixels, blocker: None }
    }

    /// Whether an actor would be in a solid if it were `offset` away.
    pub fn collides_at(&self, terrain: &mut impl Terrain, actor: PixelBox, offset: Point) -> bool {
        let mut collides = false;
        self.obstacles(None, terrain, actor.rect.shifted(offset), actor.mask, |obstacle, _| {
            collides |= obstacle.stops(actor.rect, offset.y > 0);
        });
        collides
    }

    /// Whether an actor is on a floor, and all of that floor is one-way.
    pub fn can_drop(&self, terrain: &mut impl Terrain, actor: PixelBox) -> bool {
        let (mut on_ledge, mut on_solid) = (false, false);
        self.obstacles(None, terrain, actor.rect.path(Axis::Y, 1), actor.mask, |obstacle, _| {
            let underfoot = if obstacle.one_way { &mut on_ledge } else { &mut on_solid };
            *underfoot |= actor.rect.stands_on(obstacle.rect);
        });
        on_ledge && !on_solid
    }

    /// Visits each obstacle in an area with a number that breaks ties. The terrain comes last.
    fn obstacles(
        &self,
        ignored: Option<BoxId>,
        terrain: &mut impl Terrain,
        area: Rect,
        mask: u32,
        mut visit: impl FnMut(SolidRect, u64),
    ) {
        self.query(BoxKind::Solid, area, |slot| {
            let PixelBox { rect, one_way, layer, .. } = slot.body;
            if layer & mask != 0 && Some(slot.id) != ignored {
                let collider = Blocker { owner: slot.owner, cell: None };
                visit(SolidRect { rect, one_way, collider }, slot.id.serial);
            }
        });
        terrain.query(area, mask, &mut |obstacle| {
            if obstacle.rect.overlaps(area) {
                visit(obstacle, u64::MAX);
            }
        });
    }
}
