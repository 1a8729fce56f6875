//! Rules out the triangles that a convex piece cannot reach.
//!
//! The first axis tried is each triangle's normal. If the piece's lowest point is off to one side, axes
//! that lean towards that side follow: a few steps of GJK in the plane of the two directions.

use glam::Vec3;
use impetus_base::{Isa, LANES, Lanes, WithIsa};

use super::wide::{Triangles, Vectors};
use super::{Batch, Columns, INSTRUCTIONS, in_lane};
use crate::d3::convex::{Core, Posed};
use crate::d3::triangle::Triangle;

/// Leaning axes to try. More would rule out too few triangles to pay.
const LEANS: usize = 4;

/// What the sieve learnt. Heights and separations are those of the piece's core.
pub struct Sifted {
    /// The lanes that are not ruled out.
    pub reached: u8,
    /// The lanes whose triangle is straight below the lowest point.
    pub spanned: u8,
    /// The lanes whose triangle has its back to the piece's centre.
    pub behind: u8,
    /// Towards the piece.
    normals: Columns,
    lowest: Columns,
    /// Of the lowest point.
    pub heights: [f32; LANES],
    /// The best axis, pointing at the piece, and the separation along it.
    axes: Columns,
    pub separations: [f32; LANES],
}

impl Sifted {
    /// Turned to face the piece.
    #[inline(always)]
    pub fn triangle(&self, batch: &Batch, lane: usize) -> Triangle {
        let turned = usize::from(self.is_behind(lane));
        let corner = |index: usize| in_lane(&batch.corners[index], lane);
        let corners = [corner(0), corner(1 + turned), corner(2 - turned)];
        Triangle { corners, normal: in_lane(&self.normals, lane), index: batch.indices[lane] }
    }

    #[inline(always)]
    pub fn is_behind(&self, lane: usize) -> bool {
        self.behind >> lane & 1 != 0
    }

    #[inline(always)]
    pub fn lowest(&self, lane: usize) -> Vec3 {
        in_lane(&self.lowest, lane)
    }

    #[inline(always)]
    pub fn axis(&self, lane: usize) -> Vec3 {
        in_lane(&self.axes, lane)
    }
}

struct Sieve<'a> {
    batch: &'a Batch,
    piece: &'a Posed<'a>,
    motion: Vec3,
    margin: f32,
}

impl Batch {
    /// Keeps at least the triangles that `piece` comes within `margin` of, on its way along `motion`.
    #[inline]
    pub fn sift(&self, piece: &Posed, motion: Vec3, margin: f32) -> Sifted {
        INSTRUCTIONS.dispatch(Sieve { batch: self, piece, motion, margin })
    }
}

impl WithIsa for Sieve<'_> {
    type Output = Sifted;

    fn call<I: Isa>(self) -> Sifted {
        I::vectorize(
            #[inline(always)]
            || self.run::<I>(),
        )
    }
}

impl Sieve<'_> {
    #[inline(always)]
    fn lowest<I: Isa>(&self, up: Vectors<I>) -> Vectors<I> {
        let (start, motion) = ((-up).support_of(self.piece), Vectors::splat(self.motion));
        Vectors::select(up.dot(motion).below(Lanes::zero()), start + motion, start)
    }

    #[inline(always)]
    fn run<I: Isa>(&self) -> Sifted {
        let (zero, one) = (Lanes::<I>::zero(), Lanes::splat(1.0));
        let limit = Lanes::splat(self.margin + self.piece.radius);
        let triangles = Triangles::<I>::load(self.batch);
        let behind =
            triangles.normal.dot(Vectors::splat(self.piece.centre()) - triangles.corners[0]).below(zero);
        let up = Vectors::select(behind, -triangles.normal, triangles.normal);
        let lowest = self.lowest(up);
        let height = up.dot(lowest - triangles.corners[0]);
        let (pivot, spanned) = triangles.nearest(lowest);

        // About the pivot, with x pointing aside and y up, the whole triangle has x <= 0 and y = 0.
        let aside = lowest - pivot - up * height;
        let distance = aside.dot(aside).sqrt();
        // Too short an offset is mostly the rounding of the corners, and its direction proves nothing.
        let span = triangles.corners[0] - lowest;
        let leans = !spanned & (distance * distance).above((span.dot(span) + lowest.dot(lowest)) * 1e-7);
        let aside = aside * leans.keep(one / distance);
        // The last lowest points of an axis that leant too little, and of one that leant too much.
        let (mut steep, mut shallow) = ([distance, height], [distance, height]);
        let (mut axis, mut best, mut separation) = ([one, zero], [zero, one], height);
        let is_point = matches!(self.piece.local.core, Core::Point) && self.motion == Vec3::ZERO;
        for step in 0..if is_point { 1 } else { LEANS } {
            if !(triangles.present & leans & !separation.above(limit)).any() {
                break;
            }
            if step > 0 || is_point {
                axis = facing_chord(steep, shallow);
            }
            let offset = self.lowest(aside * axis[0] + up * axis[1]) - pivot;
            let [x, y] = [offset.dot(aside), offset.dot(up)];
            let along = axis[0] * x + axis[1] * y;
            let better = leans & along.above(separation);
            best = [better.select(axis[0], best[0]), better.select(axis[1], best[1])];
            separation = better.select(along, separation);
            let too_little = (x * axis[1]).above(y * axis[0]) & Lanes::splat(step as f32).above(zero);
            steep = [too_little.select(x, steep[0]), too_little.select(y, steep[1])];
            shallow = [too_little.select(shallow[0], x), too_little.select(shallow[1], y)];
        }
        Sifted {
            reached: (triangles.present & !separation.above(limit)).to_bits(),
            spanned: spanned.to_bits(),
            behind: behind.to_bits(),
            normals: up.store(),
            lowest: lowest.store(),
            heights: height.to_array(),
            axes: (aside * best[0] + up * best[1]).store(),
            separations: separation.to_array(),
        }
    }
}

/// The unit axis, with x not negative, along which the chord between two points is furthest from the origin.
#[inline(always)]
fn facing_chord<I: Isa>(steep: [Lanes<I>; 2], shallow: [Lanes<I>; 2]) -> [Lanes<I>; 2] {
    let (zero, chord) = (Lanes::zero(), [shallow[0] - steep[0], shallow[1] - steep[1]]);
    let at_steep = !(steep[0] * chord[0] + steep[1] * chord[1]).below(zero);
    let at_shallow = (shallow[0] * chord[0] + shallow[1] * chord[1]).below(zero);
    let x = at_steep.select(steep[0], at_shallow.select(shallow[0], chord[1])).max(zero);
    let y = at_steep.select(steep[1], at_shallow.select(shallow[1], -chord[0]));
    let scale = (x * x + y * y).recip_or_zero().sqrt();
    let has_length = scale.above(zero);
    [x * scale, has_length.select(y * scale, Lanes::splat(1.0))]
}
