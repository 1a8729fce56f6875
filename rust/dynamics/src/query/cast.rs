//! How far a shape can move.

use impetus_geometry::{CastHit, CastQuery, Linear, PARALLEL_SINE, Placed, Shape};

use super::{Queries, QueryFilter, QueryShape, RestInfo, ShapeRef};
use crate::core::Mechanics;
use crate::core::tuning::GRAZING_RATIO;

/// Two shares of a motion, on either side of a hit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fractions {
    /// The shape is still clear here.
    pub safe: f32,
    /// It touches here.
    pub touching: f32,
}

impl Fractions {
    pub const MISS: Self = Self { safe: 1.0, touching: 1.0 };
}

impl<D: Mechanics> Queries<'_, D> {
    /// The first hit along the query's motion. Shapes that it overlaps at the start do not count.
    pub fn cast_shape(
        self,
        query: &QueryShape<D>,
        filter: &QueryFilter<D>,
    ) -> Option<(Fractions, RestInfo<D>)> {
        let mut first: Option<(CastHit<D>, ShapeRef)> = None;
        let blur = self.tolerance() + query.rounding();
        self.shapes_near(query, filter, |target, body, other| {
            let reach = first.map_or(1.0, |(hit, _)| hit.fraction);
            let Some((hit, deepest)) = self.sweep(query, other, reach) else { return reach };
            let is_first = first.is_none_or(|(old, old_target)| {
                self.compare_hits((hit.fraction, target), (old.fraction, old_target)).is_lt()
            });
            if deepest < query.margin.max(0.0) - blur || !is_first || !(filter.accept)(body) {
                return reach;
            }
            first = Some((hit, target));
            hit.fraction
        });

        let (CastHit { fraction, closest }, target) = first?;
        let closing = query.motion.dot(closest.normal).max(query.motion.length() / GRAZING_RATIO);
        let room = closest.separation - query.margin.max(0.0);
        let safe = (fraction - (2.0 * query.rounding() - room).max(0.0) / closing).max(0.0);
        // The ShapeCast nodes take an unsafe fraction of one for a miss.
        let touching = (fraction + (room + blur).max(0.0) / closing).min(1.0_f32.next_down());
        Some((Fractions { safe: safe.min(touching), touching }, RestInfo::new(query, target, &closest)))
    }

    /// Where the query's shape, moving up to `max_fraction`, first closes on `other`.
    #[inline]
    pub(super) fn first_touch(
        self,
        query: &QueryShape<D>,
        other: &Placed<D>,
        max_fraction: f32,
    ) -> Option<CastHit<D>> {
        self.sweep(query, other, max_fraction).map(|(hit, _)| hit)
    }

    /// The first touch, and the least separation of any piece that was met.
    fn sweep(self, query: &QueryShape<D>, other: &Placed<D>, max_fraction: f32) -> Option<(CastHit<D>, f32)> {
        let (motion, clearance) = (query.motion, query.margin.max(0.0));
        if !motion.length_squared().is_normal() {
            return None;
        }
        let parallel = PARALLEL_SINE * motion.length();
        let mut first: Option<CastHit<D>> = None;
        let mut deepest = f32::INFINITY;
        let cast = CastQuery { motion, max_fraction, clearance, tolerance: self.tolerance() };
        D::Shape::cast(&query.centred(), other, &cast, &mut |hit| {
            deepest = deepest.min(hit.closest.separation);
            let order = |hit: &CastHit<D>| (hit.fraction, hit.closest.separation, hit.closest.children);
            let closes = hit.fraction > 0.0 || motion.dot(hit.closest.normal) > parallel;
            if closes && first.is_none_or(|old| order(hit) < order(&old)) {
                first = Some(*hit);
            }
            first.map_or(max_fraction, |hit| hit.fraction)
        });
        first.map(|hit| (hit, deepest))
    }
}
