//! Solids that move, and push or carry actors.

use smallvec::SmallVec;

use super::{Axis, Blocker, BoxId, BoxKind, Level, PixelBox, Point, Terrain};

/// One move of a solid.
#[derive(Clone, Copy, Debug)]
pub struct Stride {
    pub pixels: Point,
    /// For each axis, whether the solid is under way, if only by a part of a pixel.
    pub moving: [bool; 2],
    /// Differs between ticks.
    pub tick: u64,
}

/// What a solid's move did to one actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shove {
    pub actor: BoxId,
    pub offset: Point,
    /// What stopped it on each axis.
    pub blockers: [Option<Blocker>; 2],
    pub squished: bool,
}

/// The first solid to carry an actor in a tick keeps it, so that the actor is not carried twice.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    carrier: BoxId,
    stride: Stride,
    /// Solids that have yielded since. One that asks again has begun a new tick, as in a rollback's replay.
    yielded: [Option<BoxId>; 3],
}

type Actors = SmallVec<[BoxId; 4]>;

impl Level {
    /// The actors that stand on a solid and scan its layer, in order.
    pub fn standing_on(&self, solid: BoxId) -> Actors {
        let solid = self.body(solid);
        let mut riders = self.actors_ahead(solid, Axis::Y, -1);
        riders.retain(|rider| self.body(*rider).rect.stands_on(solid.rect));
        riders
    }

    /// Moves a solid along x and then y, and returns the actors that this affected, in order.
    pub fn move_solid(
        &mut self,
        terrain: &mut impl Terrain,
        id: BoxId,
        stride: Stride,
        riders: &[BoxId],
    ) -> SmallVec<[Shove; 2]> {
        let mut shoves = SmallVec::<[Shove; 2]>::new();
        for axis in Axis::BOTH.into_iter().filter(|&axis| stride.moving[axis as usize]) {
            let (solid, pixels) = (self.body(id), axis.of(stride.pixels));
            let pushes = !solid.one_way || (axis == Axis::Y && pixels < 0);
            let pushed = if pushes { self.actors_ahead(solid, axis, pixels) } else { Actors::new() };
            let mut carried = Actors::from_slice(riders);
            carried.retain(|rider| !pushed.contains(rider) && self.claim(*rider, id, axis, stride));

            let pushed = pushed.iter().map(|&actor| (actor, true));
            for (actor, is_pushed) in pushed.chain(carried.iter().map(|&actor| (actor, false))) {
                let body = self.body(actor);
                let slack = if is_pushed { solid.rect.gap_to(body.rect, axis, pixels) } else { 0 };
                let sweep = self.sweep_past(Some(id), terrain, body, axis, pixels - slack * pixels.signum());
                self.set(actor, PixelBox { rect: body.rect.shifted(axis.times(sweep.travel)), ..body });
                if sweep.blocker.is_some() && sweep.travel == 0 && !is_pushed {
                    // Its other floor may be in the way, and about to sink too.
                    self.slot_mut(actor).claims[axis as usize] = None;
                }

                let index =
                    shoves.binary_search_by_key(&actor, |shove| shove.actor).unwrap_or_else(|index| {
                        let shove =
                            Shove { actor, offset: Point::ZERO, blockers: [None; 2], squished: false };
                        shoves.insert(index, shove);
                        index
                    });
                shoves[index].offset += axis.times(sweep.travel);
                shoves[index].blockers[axis as usize] = sweep.blocker;
                shoves[index].squished |= is_pushed && sweep.blocker.is_some() && !solid.one_way;
            }
            self.set(id, PixelBox { rect: solid.rect.shifted(axis.times(pixels)), ..solid });
        }
        shoves
    }

    /// Lets any solid carry an actor, whichever has done so in this tick.
    pub fn forget_carriers(&mut self, actor: BoxId) {
        self.slot_mut(actor).claims = [None; 2];
    }

    /// The actors that a solid's move would reach, in order, without those that are already in it.
    fn actors_ahead(&self, solid: PixelBox, axis: Axis, pixels: i64) -> Actors {
        let mut actors = Actors::new();
        if !solid.rect.is_empty() {
            self.query(BoxKind::Actor, solid.rect.path(axis, pixels), |actor| {
                if actor.body.mask & solid.layer != 0 && !actor.body.rect.overlaps(solid.rect) {
                    actors.push(actor.id);
                }
            });
        }
        actors.sort_unstable();
        actors
    }

    /// Whether a solid may carry its rider along an axis. If so, others may not for the rest of the tick.
    fn claim(&mut self, rider: BoxId, solid: BoxId, axis: Axis, stride: Stride) -> bool {
        if let Some(mut claim) = self.slot_mut(rider).claims[axis as usize]
            && claim.stride.tick == stride.tick
            && claim.carrier != solid
            && !claim.yielded.contains(&Some(solid))
            && self
                .body(rider)
                .rect
                .grown(claim.stride.pixels.map(|pixels| pixels.abs() + 1))
                .overlaps(self.body(claim.carrier).rect)
        {
            claim.yielded.rotate_right(1);
            claim.yielded[0] = Some(solid);
            self.slot_mut(rider).claims[axis as usize] = Some(claim);
            return false;
        }
        self.slot_mut(rider).claims[axis as usize] =
            Some(Claim { carrier: solid, stride, yielded: [None; 3] });
        true
    }
}
