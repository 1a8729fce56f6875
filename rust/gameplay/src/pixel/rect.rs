//! Whole pixels: axes, boxes and the rounding that leads to them.

use glam::Vec2;
use impetus_geometry::Position;

use super::Point;

/// No origin lies further out than this on either axis.
pub const WORLD_EDGE: i64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    X,
    Y,
}

impl Axis {
    pub const BOTH: [Self; 2] = [Self::X, Self::Y];

    pub fn of(self, point: Point) -> i64 {
        [point.x, point.y][self as usize]
    }

    pub fn times(self, pixels: i64) -> Point {
        [Point::new(pixels, 0), Point::new(0, pixels)][self as usize]
    }

    pub fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }

    /// As much of a move as keeps `origin` within the world.
    pub fn limit(self, origin: Point, pixels: i64) -> i64 {
        self.of(origin).saturating_add(pixels).clamp(-WORLD_EDGE, WORLD_EDGE) - self.of(origin)
    }
}

/// The pixels from `min` up to but excluding `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub min: Point,
    pub max: Point,
}

impl Rect {
    pub fn new(min: Point, size: Point) -> Self {
        Self { min, max: min + size }
    }

    pub fn size(self) -> Point {
        self.max - self.min
    }

    /// The number of pixels, or `i64::MAX` if there are more.
    pub fn area(self) -> i64 {
        self.size().x.max(0).saturating_mul(self.size().y.max(0))
    }

    pub fn is_empty(self) -> bool {
        self.min.x >= self.max.x || self.min.y >= self.max.y
    }

    pub fn shifted(self, offset: Point) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    pub fn grown(self, margin: Point) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.zip(other.min, i64::max), max: self.max.zip(other.max, i64::min) }
    }

    pub fn overlaps(self, other: Self) -> bool {
        !self.intersection(other).is_empty()
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.zip(other.min, i64::min), max: self.max.zip(other.max, i64::max) }
    }

    /// The pixels that the leading side enters during a move.
    pub(super) fn path(self, axis: Axis, pixels: i64) -> Self {
        let length = axis.of(self.size());
        let start = self.min + axis.times(if pixels > 0 { length } else { pixels });
        Self::new(start, self.size() + axis.times(pixels.abs() - length))
    }

    /// How far it can go in the direction of `pixels` before it is level with `other`.
    pub(super) fn gap_to(self, other: Self, axis: Axis, pixels: i64) -> i64 {
        axis.of(if pixels > 0 { other.min - self.max } else { self.min - other.max })
    }
}

/// Rounds halves up, so that a box keeps its distance from others on both sides of zero.
pub fn nearest_pixel(position: impl Position<Vec2>) -> Option<Point> {
    let round = |at: f64| ((at + 0.5).floor() as i64).clamp(-WORLD_EDGE, WORLD_EDGE);
    let [x, y, _] = position.coordinates();
    (x.is_finite() && y.is_finite()).then(|| Point::new(round(x), round(y)))
}

/// Adds a finite move to a remainder, and takes the whole pixels out of the sum.
///
/// Halves round to even. Any other rule would turn a remainder of one half into a move at each call.
pub fn take_whole(remainder: &mut f32, pixels: f64) -> i64 {
    let longest = 2.0 * WORLD_EDGE as f64;
    let sum = (f64::from(*remainder) + pixels).clamp(-longest, longest) as f32;
    let whole = sum.round_ties_even();
    *remainder = sum - whole;
    whole as i64
}
