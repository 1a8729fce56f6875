//! Finds what stops the mover.

use impetus_geometry::{CastQuery, Linear, Shape};

use super::Scratch;
use super::mover::Mover;
use super::survey::{Obstacle, Role, Touch};
use crate::tuning::{GRAZING_RATIO, MAX_MOTION_ROUNDS};
use crate::{Fractions, Mechanics};

pub(super) struct Stop<D: Mechanics> {
    pub fractions: Fractions,
    pub touch: Touch<D>,
}

#[derive(Clone, Copy)]
struct Hit<D: Mechanics> {
    fraction: f32,
    touch: Touch<D>,
}

impl<D: Mechanics> Mover<'_, D> {
    /// Only a true touch stops the mover, but it stops a skin short of it. Leaves a survey of that place.
    pub fn cast(&self, start: D::Vector, scratch: &mut Scratch<D>) -> Option<Stop<D>> {
        if self.query.motion == D::Vector::ZERO || scratch.obstacles.is_empty() {
            return None;
        }
        scratch.covers.clone_from(&scratch.touches);
        for round in 1.. {
            let mut hit = self.first_hit(start, scratch)?;
            let safe = self.back_off(&hit, start, scratch);
            self.survey_unless_there(start + self.query.motion * safe, scratch);

            // The mover may have come to a surface that hides what it hit, and must then try again.
            let Scratch { obstacles, touches, covers } = &mut *scratch;
            if hit.touch.role == Role::Solid {
                let levelled = self.levelled(&hit.touch, touches, obstacles).map(|(touch, _)| touch);
                let is_open = levelled.is_some_and(|touch| self.closing(touch.normal) <= self.parallel)
                    || self.is_buried_corner(&hit.touch, touches, obstacles);
                if is_open && round < MAX_MOTION_ROUNDS {
                    covers.extend_from_slice(touches);
                    continue;
                }
                hit.touch = levelled.filter(|_| !is_open).unwrap_or(hit.touch);
            }
            let beyond = 2.0 * self.tolerance / self.query.motion.length();
            let touching = (hit.fraction + beyond).min(1.0);
            return Some(Stop { fractions: Fractions { safe, touching }, touch: hit.touch });
        }
        None
    }

    /// A surface that the mover already rests on stops it at once, however late they would touch. Otherwise
    /// each move towards a wall would sink the mover a little further into its floor's skin.
    fn first_hit(&self, start: D::Vector, scratch: &Scratch<D>) -> Option<Hit<D>> {
        let pressed = || scratch.covers.iter().filter(|cover| self.presses_on(cover, start));
        let is_pressing = pressed().next().is_some();
        let mut first: Option<(_, Hit<D>)> = None;
        let mut max_fraction = 1.0;
        for (part, _) in (0..).zip(&self.parts).filter(|(_, part)| part.blocks) {
            for obstacle in 0..scratch.obstacles.len() as u32 {
                self.sweep([part, obstacle], start, [max_fraction, 0.0], &scratch.obstacles, &mut |hit| {
                    let Some(hit) = self.judge(hit, start, scratch) else { return max_fraction };
                    let rests =
                        pressed().any(|cover| cover.is_along(&hit.touch)) && self.room_before(&hit) == 0.0;
                    let order = (!rests, hit.fraction, hit.touch.separation, hit.touch.pieces());
                    if first.is_none_or(|(old, _)| order < old) {
                        first = Some((order, hit));
                        if rests || !is_pressing {
                            max_fraction = hit.fraction;
                        }
                    }
                    max_fraction
                });
            }
        }
        first.map(|(_, hit)| hit)
    }

    /// Whether the mover starts within the skin of a surface, and the motion would take it through.
    fn presses_on(&self, cover: &Touch<D>, start: D::Vector) -> bool {
        let (gap, normal) = (cover.separation_at(start), cover.normal);
        cover.role != Role::Passing
            && gap <= self.skin(normal) + self.slack(normal)
            && self.closing(normal) > gap.max(self.parallel)
    }

    /// How much nearer the mover can come to the plane of a hit before the gap is a skin.
    fn room_before(&self, hit: &Hit<D>) -> f32 {
        let normal = hit.touch.normal;
        let room = hit.fraction * self.closing(normal) + hit.touch.separation - self.skin(normal);
        if room <= self.slack(normal) { 0.0 } else { room }
    }

    /// Casts one part against one obstacle. `visit` returns the new `max_fraction`.
    #[inline]
    fn sweep(
        &self,
        pair: [u32; 2],
        start: D::Vector,
        [max_fraction, clearance]: [f32; 2],
        obstacles: &[Obstacle<D>],
        visit: &mut impl FnMut(Hit<D>) -> f32,
    ) {
        let motion = self.query.motion;
        let query = CastQuery { motion, max_fraction, clearance, tolerance: self.tolerance };
        let (own, other) =
            (self.parts[pair[0] as usize].at(start), self.placed(&obstacles[pair[1] as usize]));
        D::Shape::cast(&own, &other, &query, &mut |hit| {
            let touch = Touch::new(pair, &hit.closest, start + motion * hit.fraction);
            visit(Hit { fraction: hit.fraction, touch })
        });
    }

    /// Casts the two pieces of `touch` once more, from another start or to another clearance.
    fn recast(
        &self,
        touch: &Touch<D>,
        start: D::Vector,
        clearance: f32,
        obstacles: &[Obstacle<D>],
    ) -> Option<Hit<D>> {
        let mut found = None;
        self.sweep([touch.part, touch.obstacle], start, [1.0, clearance], obstacles, &mut |hit| {
            if hit.touch.children == touch.children {
                found = Some(hit);
            }
            found.map_or(1.0, |hit| hit.fraction)
        });
        found
    }

    /// What a hit comes to, given one-way shapes and seams.
    fn judge(&self, hit: Hit<D>, start: D::Vector, scratch: &Scratch<D>) -> Option<Hit<D>> {
        let Scratch { obstacles, covers, .. } = scratch;
        // Two convex pieces that are not closing now never will, so an overlap need not hold the mover.
        let stops = |hit: &Hit<D>| {
            (hit.fraction > 0.0 || self.closing(hit.touch.normal) > self.parallel)
                && !self.passes(&hit.touch, &obstacles[hit.touch.obstacle as usize])
        };
        if !stops(&hit) || self.is_buried_corner(&hit.touch, covers, obstacles) {
            return None;
        }
        let Some((touch, gap_to_lip)) = self.levelled(&hit.touch, covers, obstacles) else {
            return Some(hit);
        };
        if self.closing(touch.normal) > self.parallel {
            return Some(Hit { touch, ..hit });
        }
        // Beyond its lip the piece may still rise, as a ramp does.
        let lift = touch.normal * (self.skin(touch.normal) - gap_to_lip).max(0.0);
        let beyond = self.recast(&touch, start + lift, 0.0, obstacles).filter(stops)?;
        Some(Hit { touch: Touch { role: Role::Levelled, ..beyond.touch }, ..beyond })
    }

    /// The fraction at which the gap is a skin.
    fn back_off(&self, hit: &Hit<D>, start: D::Vector, scratch: &Scratch<D>) -> f32 {
        let normal = hit.touch.normal;
        let (skin, closing) = (self.skin(normal), self.closing(normal).max(self.parallel));
        let grazes = closing * GRAZING_RATIO < self.query.motion.length();
        let is_flat =
            || hit.touch.role != Role::Solid || scratch.covers.iter().any(|cover| cover.is_along(&hit.touch));
        if grazes && !is_flat() {
            let earlier = self.recast(&hit.touch, start, skin, &scratch.obstacles);
            return earlier.map_or(hit.fraction, |earlier| earlier.fraction.min(hit.fraction));
        }
        (self.room_before(hit) / closing).min(hit.fraction)
    }
}
