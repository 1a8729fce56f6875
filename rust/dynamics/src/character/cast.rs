//! Finds what stops the mover.

use impetus_geometry::{CastQuery, FEATURE_TILT, Linear, Shape};

use super::MotionScratch;
use super::gather::{MoverTouch, Obstacle, TouchKind};
use super::mover::Mover;
use crate::core::Mechanics;
use crate::core::tuning::{GRAZING_RATIO, MAX_MOTION_ROUNDS};
use crate::query::Fractions;

pub(super) struct MoverStop<D: Mechanics> {
    pub fractions: Fractions,
    pub touch: MoverTouch<D>,
}

#[derive(Clone, Copy)]
struct MoverHit<D: Mechanics> {
    fraction: f32,
    touch: MoverTouch<D>,
}

impl<D: Mechanics> Mover<'_, D> {
    /// Only a true touch stops the mover, but it stops a skin short of it. Leaves the touches of that place.
    pub fn cast(&self, start: D::Vector, scratch: &mut MotionScratch<D>) -> Option<MoverStop<D>> {
        // A velocity that decays toward zero ends in a motion too short to have a direction.
        if !self.query.motion.length_squared().is_normal() || scratch.obstacles.is_empty() {
            return None;
        }
        if let Some(hit) = self.resting_hit(start, scratch) {
            return Some(self.stop(0.0, hit));
        }
        scratch.covers.clone_from(&scratch.touches);
        for round in 1.. {
            let mut hit = self.first_hit(start, scratch)?;
            let safe = self.back_off(&hit, start, scratch);
            self.find_touches_unless_there(start + self.query.motion * safe, scratch);

            // The mover may have come to a surface that hides what it hit, and must then try again.
            let MotionScratch { obstacles, touches, covers } = &mut *scratch;
            if hit.touch.kind == TouchKind::Solid {
                let levelled = self.levelled(&hit.touch, touches, obstacles).map(|(touch, _)| touch);
                let is_open = levelled.is_some_and(|touch| self.closing(touch.normal) <= self.parallel)
                    || self.is_ghost_corner(&hit.touch, touches, obstacles);
                if is_open && round < MAX_MOTION_ROUNDS {
                    covers.extend_from_slice(touches);
                    continue;
                }
                hit.touch = levelled.filter(|_| !is_open).unwrap_or(hit.touch);
            }
            return Some(self.stop(safe, hit));
        }
        None
    }

    /// A face that the mover rests on, and would go through, stops it at once. That spares the cast, and
    /// keeps each move towards a wall from sinking the mover a little further into its floor's skin.
    fn resting_hit(&self, start: D::Vector, scratch: &MotionScratch<D>) -> Option<MoverHit<D>> {
        let pressed = scratch.touches.iter().filter_map(|touch| {
            let (gap, closing) = (touch.separation_at(start).max(0.0), self.closing(touch.normal));
            let presses = touch.kind == TouchKind::Solid
                && self.parts[touch.part as usize].blocks
                && gap <= self.skin(touch.normal) + self.slack(touch.normal)
                && closing > gap.max(self.parallel);
            if !presses {
                return None;
            }
            let fraction = gap / closing;
            let slide = (self.query.motion + touch.normal * closing) * fraction;
            let reaches = || {
                let obstacle = &scratch.obstacles[touch.obstacle as usize];
                let end = self.feature(touch, obstacle).end_towards(slide.normalize_or_zero() * FEATURE_TILT);
                end.is_none_or(|end| (end - touch.point).dot(slide) >= slide.length_squared())
            };
            let touch = MoverTouch { separation: touch.separation_at(start).min(0.0), ..*touch };
            (slide.length() <= self.tolerance || reaches()).then_some(MoverHit { fraction, touch })
        });
        pressed.min_by(|a, b| a.fraction.total_cmp(&b.fraction))
    }

    fn first_hit(&self, start: D::Vector, scratch: &MotionScratch<D>) -> Option<MoverHit<D>> {
        let mut first: Option<MoverHit<D>> = None;
        for (part, _) in (0..).zip(&self.parts).filter(|(_, part)| part.blocks) {
            for obstacle in 0..scratch.obstacles.len() as u32 {
                let max_fraction = first.map_or(1.0, |hit| hit.fraction);
                self.sweep([part, obstacle], start, [max_fraction, 0.0], &scratch.obstacles, &mut |hit| {
                    let order = |hit: &MoverHit<D>| (hit.fraction, hit.touch.separation, hit.touch.pieces());
                    if let Some(hit) = self.judge(hit, start, scratch)
                        && first.is_none_or(|old| order(&hit) < order(&old))
                    {
                        first = Some(hit);
                    }
                    first.map_or(1.0, |hit| hit.fraction)
                });
            }
        }
        first
    }

    /// How much nearer the mover can come to the plane of a hit before the gap is a skin.
    fn room_before(&self, hit: &MoverHit<D>) -> f32 {
        let normal = hit.touch.normal;
        let room = hit.fraction * self.closing(normal) + hit.touch.separation - self.skin(normal);
        if room <= self.slack(normal) { 0.0 } else { room }
    }

    fn stop(&self, safe: f32, hit: MoverHit<D>) -> MoverStop<D> {
        let touching = (hit.fraction + 2.0 * self.tolerance / self.query.motion.length()).min(1.0);
        MoverStop { fractions: Fractions { safe, touching }, touch: hit.touch }
    }

    /// Casts one part against one obstacle. `visit` returns the new `max_fraction`.
    #[inline]
    fn sweep(
        &self,
        pair: [u32; 2],
        start: D::Vector,
        [max_fraction, clearance]: [f32; 2],
        obstacles: &[Obstacle<D>],
        visit: &mut impl FnMut(MoverHit<D>) -> f32,
    ) {
        let motion = self.query.motion;
        let query = CastQuery { motion, max_fraction, clearance, tolerance: self.tolerance };
        let (own, other) =
            (self.parts[pair[0] as usize].at(start), self.placed(&obstacles[pair[1] as usize]));
        D::Shape::cast(&own, &other, &query, &mut |hit| {
            let touch = MoverTouch::new(pair, &hit.closest, start + motion * hit.fraction);
            visit(MoverHit { fraction: hit.fraction, touch })
        });
    }

    /// Casts the two pieces of `touch` once more, from another start or to another clearance.
    fn recast(
        &self,
        touch: &MoverTouch<D>,
        start: D::Vector,
        clearance: f32,
        obstacles: &[Obstacle<D>],
    ) -> Option<MoverHit<D>> {
        let mut found = None;
        self.sweep([touch.part, touch.obstacle], start, [1.0, clearance], obstacles, &mut |hit| {
            if hit.touch.children == touch.children {
                found = Some(hit);
            }
            found.map_or(1.0, |hit| hit.fraction)
        });
        found
    }

    /// What a hit comes to, given one-way shapes and ghost contacts.
    fn judge(&self, hit: MoverHit<D>, start: D::Vector, scratch: &MotionScratch<D>) -> Option<MoverHit<D>> {
        let MotionScratch { obstacles, covers, .. } = scratch;
        // Two convex pieces that are not closing now never will, so an overlap need not hold the mover.
        let stops = |hit: &MoverHit<D>| {
            (hit.fraction > 0.0 || self.closing(hit.touch.normal) > self.parallel)
                && !self.passes(&hit.touch, &obstacles[hit.touch.obstacle as usize])
        };
        if !stops(&hit) || self.is_ghost_corner(&hit.touch, covers, obstacles) {
            return None;
        }
        let Some((touch, gap_to_lip)) = self.levelled(&hit.touch, covers, obstacles) else {
            return Some(hit).filter(|hit| !self.is_rim(&hit.touch, obstacles));
        };
        if self.closing(touch.normal) > self.parallel {
            return Some(MoverHit { touch, ..hit });
        }
        // Beyond its lip the piece may still rise, as a ramp does.
        let lift = touch.normal * (self.skin(touch.normal) - gap_to_lip).max(0.0);
        let beyond = self
            .recast(&touch, start + lift, 0.0, obstacles)
            .filter(|hit| stops(hit) && !self.is_rim(&hit.touch, obstacles))?;
        Some(MoverHit { touch: MoverTouch { kind: TouchKind::Levelled, ..beyond.touch }, ..beyond })
    }

    /// The fraction at which the gap is a skin.
    fn back_off(&self, hit: &MoverHit<D>, start: D::Vector, scratch: &MotionScratch<D>) -> f32 {
        let normal = hit.touch.normal;
        let (skin, closing) = (self.skin(normal), self.closing(normal).max(self.parallel));
        let grazes = closing * GRAZING_RATIO < self.query.motion.length();
        let is_flat = || {
            hit.touch.kind != TouchKind::Solid
                || scratch.covers.iter().any(|cover| cover.is_along(&hit.touch))
        };
        if grazes && !is_flat() {
            let earlier = self.recast(&hit.touch, start, skin, &scratch.obstacles);
            return earlier.map_or(hit.fraction, |earlier| earlier.fraction.min(hit.fraction));
        }
        (self.room_before(hit) / closing).min(hit.fraction)
    }
}
