//! Contact points that share a normal, and their reduction to a manifold.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::FACE_BIAS;
use crate::d3::D3;
use crate::d3::distance::Gap;
use crate::d3::hull::MAX_FACE_CORNERS;
use crate::tree::lanes::greater;
use crate::{ContactPoint, MAX_MANIFOLD_POINTS, Reach};

/// In slops: a point that widens the patch by less than this adds nothing.
const MIN_SPACING: f32 = 0.2;

/// In slops: a gap that halves the worth of a point.
const EVENNESS: f32 = 0.2;

/// A later point must beat an earlier one by this factor, so that rounding does not settle ties.
const INCUMBENCY: f32 = 1.02;

type Points<const N: usize> = ArrayVec<ContactPoint<D3>, N>;

pub struct Patch {
    /// From `a` to `b`.
    pub normal: Vec3,
    /// Room for a clipped polygon and the nearest point.
    pub points: Points<{ 2 * MAX_FACE_CORNERS + 1 }>,
}

impl Patch {
    #[inline(always)]
    pub fn new() -> Self {
        Self { normal: Vec3::ZERO, points: Points::new() }
    }

    #[inline(always)]
    pub fn add_on_b(&mut self, point: Vec3, separation: f32) {
        self.points.push(ContactPoint { position: point - self.normal * (0.5 * separation), separation });
    }

    /// Infinite for an empty patch.
    pub fn least_separation(&self) -> f32 {
        self.points
            .iter()
            .fold(f32::INFINITY, |least, p| if p.separation < least { p.separation } else { least })
    }

    /// Adds the nearest point if clipping missed it, as it can on a rim or between sharp corners.
    #[inline]
    pub fn include(&mut self, gap: &Gap, reach: Reach) {
        if self.least_separation() > gap.separation + FACE_BIAS * reach.slop {
            self.add_on_b(gap.point, gap.separation);
        }
    }

    /// Leaves at most four points, no two in one place, of a patch between two flat features.
    #[inline]
    pub fn trim(&mut self, slop: f32) {
        self.trim_as(slop, true);
    }

    /// Likewise over many triangles. Unless they are one plane, the outermost points may be in the air while others
    /// bear the body.
    #[inline]
    pub fn trim_on_surface(&mut self, slop: f32) {
        let height = |point: &ContactPoint<D3>| self.normal.dot(point.position) + 0.5 * point.separation;
        let is_level = |point| (height(point) - height(&self.points[0])).abs() <= EVENNESS * slop;
        self.trim_as(slop, self.points.iter().all(is_level));
    }

    #[inline(always)]
    fn trim_as(&mut self, slop: f32, is_flat: bool) {
        let spacing = MIN_SPACING * slop;
        let crowded = |(index, point): (usize, &ContactPoint<D3>)| {
            self.points[..index]
                .iter()
                .any(|other| other.position.distance_squared(point.position) <= spacing * spacing)
        };
        if self.points.len() > MAX_MANIFOLD_POINTS || self.points.iter().enumerate().any(crowded) {
            self.reduce(slop, is_flat);
        }
    }

    /// Makes room in a full patch. It keeps the deepest point and the furthest in eight directions, which
    /// include every corner that is square or sharper.
    #[inline(never)]
    pub fn thin_out(&mut self) {
        let (u, v) = self.normal.any_orthonormal_pair();
        let (u, v) = (u * 0.96 + v * 0.28, v * 0.96 - u * 0.28);
        let mut best = [(f32::NEG_INFINITY, 0); 9];
        for (index, point) in self.points.iter().enumerate() {
            let (x, y) = (u.dot(point.position), v.dot(point.position));
            for (best, score) in
                best.iter_mut().zip([-point.separation, x, y, -x, -y, x + y, x - y, y - x, -x - y])
            {
                if score > best.0 {
                    *best = (score, index);
                }
            }
        }
        let mut kept = best.iter().fold(0_u64, |kept, (_, index)| kept | 2 << index);
        self.points.retain(|_| {
            kept >>= 1;
            kept & 1 != 0
        });
    }

    /// Keeps a deepest point and up to three more that span the most area. The patch must not be empty.
    fn reduce(&mut self, slop: f32, is_flat: bool) {
        let kept = self.widest(slop, is_flat);
        self.points.clear();
        for point in kept {
            self.points.push(point);
        }
    }

    #[inline(always)]
    fn widest(&self, slop: f32, is_flat: bool) -> Points<MAX_MANIFOLD_POINTS> {
        /// Square to no edge that a level is likely to have.
        const SKEW: Vec3 = Vec3::new(0.811, 0.473, 0.344);
        let spacing = MIN_SPACING * slop;
        // A linear score picks a corner of the patch. Place counts for as much as a trace of depth does.
        let across = |point: &ContactPoint<D3>| SKEW.dot(point.position - self.points[0].position);
        let width = self.points.iter().fold(spacing, |width, point| greater(width, across(point).abs()));
        let weight = 0.25 * FACE_BIAS * slop / width;
        let mut first = (self.points[0], f32::NEG_INFINITY);
        for point in &self.points {
            let score = across(point) * weight - point.separation;
            if score > first.1 {
                first = (*point, score);
            }
        }
        let mut kept = Points::new();
        kept.push(first.0);
        let origin = first.0.position;
        let flatten = |offset: Vec3| offset - self.normal * self.normal.dot(offset);
        // As a body tilts, it first meets the point with the most lever for its gap. If that were left out it would
        // sink in, and lifting it again would rock the body for ever.
        let (floor, evenness) = (self.least_separation().max(0.0), EVENNESS * slop);
        let worth = |point: &ContactPoint<D3>| evenness / (evenness + greater(0.0, point.separation - floor));

        // A face that falls flat lands with its far end.
        let Some(second) = self.best(
            spacing * spacing,
            |p| flatten(p - origin).length_squared(),
            |point| if is_flat { 1.0 } else { worth(point) * worth(point) },
        ) else {
            return kept;
        };
        kept.push(second);
        let edge = flatten(second.position - origin);
        let (side, scale) = (self.normal.cross(edge), 1.0 / edge.length());
        // The deepest point may be in the middle of a row, so length behind it counts as well as width.
        let off_edge = |p: Vec3| side.dot(p - origin).abs().max(-edge.dot(p - origin)) * scale;
        let Some(third) = self.best(spacing, off_edge, worth) else { return kept };
        kept.push(third);

        let turn = self.normal * 1.0_f32.copysign(side.dot(third.position - origin));
        let (b, c) = (second.position, third.position);
        let outward = [(b - origin).cross(turn), (c - b).cross(turn), (origin - c).cross(turn)];
        let added =
            |p: Vec3| outward[0].dot(p - origin).max(outward[1].dot(p - b)).max(outward[2].dot(p - c));
        kept.extend(self.best(spacing / scale, added, worth));
        kept
    }

    /// Of the points with a score above `least`, the one whose score is worth most.
    #[inline(always)]
    fn best(
        &self,
        least: f32,
        score: impl Fn(Vec3) -> f32,
        worth: impl Fn(&ContactPoint<D3>) -> f32,
    ) -> Option<ContactPoint<D3>> {
        let (mut best, mut to_beat) = (usize::MAX, 0.0);
        for (index, point) in self.points.iter().enumerate() {
            let own = score(point.position);
            if own > least && own * worth(point) > to_beat {
                (best, to_beat) = (index, own * worth(point) * INCUMBENCY);
            }
        }
        self.points.get(best).copied()
    }
}
