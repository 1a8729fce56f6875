//! Boxes and slopes. A slope is a convex polygon with its corners on whole pixels.

use smallvec::SmallVec;

use super::{Axis, Point, Rect};

/// Which lower triangle of a box is solid, if not all of it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Slope {
    #[default]
    None,
    RisesRight,
    RisesLeft,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Figure {
    /// Its bounds.
    pub rect: Rect,
    /// In either order. A box has none.
    pub corners: SmallVec<[Point; 4]>,
}

impl Figure {
    #[inline]
    pub fn new(rect: Rect, slope: Slope) -> Self {
        let mut corners = SmallVec::new();
        if slope != Slope::None {
            let peak = if slope == Slope::RisesRight { rect.max.x } else { rect.min.x };
            corners.extend([Point::new(rect.min.x, rect.max.y), rect.max, Point::new(peak, rect.min.y)]);
        }
        Self { rect, corners }
    }

    pub fn polygon(corners: SmallVec<[Point; 4]>) -> Self {
        let bound = |pick: fn(i64, i64) -> i64| corners.iter().copied().reduce(|a, b| a.zip(b, pick));
        let rect =
            Rect { min: bound(i64::min).unwrap_or_default(), max: bound(i64::max).unwrap_or_default() };
        Self { rect, corners }
    }

    #[inline]
    pub fn is_box(&self) -> bool {
        self.corners.is_empty()
    }

    #[inline]
    pub fn overlaps(&self, other: Rect) -> bool {
        self.rect.overlaps(other)
            && (self.is_box()
                || self.span(other, Axis::X, 1).is_some_and(|[first, last]| first <= 0 && last >= 0))
    }

    /// How far a box can go in the direction of `pixels`. `None` if it never meets this, or is already in it.
    #[inline]
    pub fn gap(&self, mover: Rect, axis: Axis, pixels: i64) -> Option<i64> {
        self.span(mover, axis, pixels).map(|[first, _]| first - 1).filter(|&gap| gap >= 0)
    }

    pub fn bears(&self, actor: Rect) -> bool {
        self.gap(actor, Axis::Y, 1) == Some(0)
    }

    /// The least and the greatest move in the direction of `pixels` after which a box would overlap this.
    #[inline]
    pub(super) fn span(&self, mover: Rect, axis: Axis, pixels: i64) -> Option<[i64; 2]> {
        if mover.is_empty()
            || self.rect.is_empty()
            || axis.other().of(mover.intersection(self.rect).size()) <= 0
        {
            return None;
        }
        let span = [mover.gap_to(self.rect, axis, pixels) + 1, -mover.gap_to(self.rect, axis, -pixels) - 1];
        if self.is_box() { Some(span) } else { self.clip(span, mover, axis.times(pixels.signum())) }
    }

    /// Keeps the moves that leave some of the box behind every edge.
    fn clip(&self, span: [i64; 2], mover: Rect, way: Point) -> Option<[i64; 2]> {
        let cross =
            |a: Point, b: Point| i128::from(a.x) * i128::from(b.y) - i128::from(a.y) * i128::from(b.x);
        let edges = || {
            self.corners.iter().zip(self.corners.iter().cycle().skip(1)).map(|(&from, &to)| (from, to - from))
        };
        let inward = edges().map(|(from, edge)| cross(from, edge)).sum::<i128>().signum();
        let [mut first, mut last] = span.map(i128::from);
        for (from, edge) in edges().filter(|&(_, edge)| edge != Point::ZERO) {
            let Rect { min, max } = mover;
            let corners = [min, max, Point::new(min.x, max.y), Point::new(max.x, min.y)];
            let depth = corners.into_iter().map(|corner| inward * cross(edge, corner - from)).max()?;
            // depth + rate × move must be above zero.
            match inward * cross(edge, way) {
                0 if depth <= 0 => return None,
                0 => {}
                rate if rate > 0 => first = first.max((-depth).div_euclid(rate) + 1),
                rate => last = last.min((depth - 1).div_euclid(-rate)),
            }
        }
        (first <= last).then_some([first as i64, last as i64])
    }

    /// How far along some straight `legs` a box first overlaps this, and how far it has come when it last leaves.
    /// That is `None` if it ends inside.
    pub fn crossing(
        &self,
        mut mover: Rect,
        legs: impl IntoIterator<Item = Point>,
    ) -> Option<(i64, Option<i64>)> {
        let (mut found, mut done) = (self.overlaps(mover).then_some((0, None)), 0);
        for leg in legs.into_iter().filter(|&leg| leg != Point::ZERO) {
            let axis = if leg.x == 0 { Axis::Y } else { Axis::X };
            let length = axis.of(leg).abs();
            let span =
                self.span(mover, axis, axis.of(leg)).filter(|&[first, last]| first <= length && last >= 0);
            if let Some([first, last]) = span {
                let entry = found.map_or(done + first.max(0), |(entry, _)| entry);
                found = Some((entry, (last < length).then_some(done + last + 1)));
            }
            (mover, done) = (mover.shifted(leg), done + length);
        }
        found
    }
}
