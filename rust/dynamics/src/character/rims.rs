//! Lets the mover through a gap that it fits exactly, whose rim it touches but would never sink into.

use impetus_geometry::{CastQuery, FEATURE_TILT, Linear, PARALLEL_SINE, Shape};

use super::gather::{MoverTouch, Obstacle, TouchKind};
use super::mover::Mover;
use crate::core::Mechanics;
use crate::core::tuning::{GRAZING_RATIO, OPPOSITE_NORMAL};

impl<D: Mechanics> Mover<'_, D> {
    /// Whether the mover would slip past a touch, given its `motion` against the obstacle.
    #[inline]
    pub fn has_no_width(&self, touch: &MoverTouch<D>, obstacle: &Obstacle<D>, motion: D::Vector) -> bool {
        let part = &self.parts[touch.part as usize];
        let (body, centre) = (part.at(touch.offset), part.bounds.centre() + touch.offset);
        // A flat body meets every seam over no width.
        body.shape.inner_radius() > 0.0
            && self.feature(touch, obstacle).has_no_width(
                (&body, centre),
                touch.separation,
                motion,
                self.width,
            )
    }

    /// Lets the mover past those of the touches of one place that have no width.
    #[inline]
    pub fn open_rims(&self, touches: &mut [MoverTouch<D>], obstacles: &[Obstacle<D>]) {
        let mut held: Option<MoverTouch<D>> = None;
        for touch in touches.iter_mut().filter(|touch| touch.kind == TouchKind::Solid) {
            // Beside a touch that holds the mover, another in its plane makes no difference.
            if !self.is_felt(touch) || held.is_some_and(|held| held.is_along(touch)) {
                continue;
            }
            if self.has_no_width(touch, &obstacles[touch.obstacle as usize], D::Vector::ZERO) {
                touch.kind = TouchKind::Passing;
            } else {
                held = Some(*touch);
            }
        }
    }

    /// Whether a hit has no width, or is a mere tangent to the motion, as where a round body passes an edge.
    #[inline]
    pub fn is_rim(&self, touch: &MoverTouch<D>, obstacles: &[Obstacle<D>]) -> bool {
        let (motion, obstacle) = (self.query.motion, &obstacles[touch.obstacle as usize]);
        let grazes = self.closing(touch.normal) * GRAZING_RATIO < motion.length();
        (grazes && self.slips_past(touch, obstacle, motion.normalize_or_zero()))
            || self.has_no_width(touch, obstacle, motion)
    }

    /// A round body in the mouth of a gap has two touches that lean a little. Together they would bear it, so they
    /// go if the way in is open. Two that lean only by rounding are made exactly opposite, for the same reason.
    pub fn open_mouths(&self, touches: &mut [MoverTouch<D>], obstacles: &[Obstacle<D>]) {
        for second in 1..touches.len() {
            for first in 0..second {
                let [a, b] = [&touches[first], &touches[second]];
                if a.normal.dot(b.normal) > OPPOSITE_NORMAL || !self.is_felt(a) || !self.is_felt(b) {
                    continue;
                }
                let lean = a.normal + b.normal;
                let slips = |touch: &MoverTouch<D>| {
                    self.slips_past(touch, &obstacles[touch.obstacle as usize], -lean.normalize_or_zero())
                };
                if lean.length() <= PARALLEL_SINE {
                    touches[second].normal = -touches[first].normal;
                } else if slips(a) && slips(b) {
                    (touches[first].kind, touches[second].kind) = (TouchKind::Passing, TouchKind::Passing);
                }
            }
        }
    }

    /// Whether the mover can go on along the unit `way`, and never be deeper in the piece than a width of none.
    fn slips_past(&self, touch: &MoverTouch<D>, obstacle: &Obstacle<D>, way: D::Vector) -> bool {
        let (part, feature) = (&self.parts[touch.part as usize], self.feature(touch, obstacle));
        let sine = -way.dot(touch.normal);
        let across = touch.normal + way * sine;
        let Some(end) = feature.end_towards((way + touch.normal * sine) * FEATURE_TILT) else { return false };
        // A face that goes on across the way spares the cast.
        let crosses = (end - touch.point).dot(across) > touch.separation + self.width + self.tolerance;
        if part.is_ray || touch.separation < -self.width || crosses {
            return false;
        }
        let aside = across * (self.width + self.tolerance);
        // A round body is past the edge once it has gone its radius times the sine.
        let motion = way * (2.0 * part.bounds.half_extents().length() * sine.max(0.0) + self.lip);
        let query = CastQuery { motion, max_fraction: 1.0, clearance: 0.0, tolerance: self.tolerance };
        let mut is_open = true;
        D::Shape::cast(&part.at(touch.offset + aside), &feature.placed, &query, &mut |hit| {
            is_open &= hit.closest.children != touch.children;
            1.0
        });
        is_open
    }
}
