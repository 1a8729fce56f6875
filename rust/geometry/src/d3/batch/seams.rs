//! Tells the true edges and corners of a surface from the seams between its triangles.
//!
//! A normal is true at a point if no triangle through that point rises along it. If one does, that triangle
//! is nearer to the body, and the normal belongs to an edge that the body cannot reach.

use glam::Vec3;
use impetus_base::{Isa, Lanes, WithIsa};

use super::wide::{Triangles, Vectors};
use super::{Batch, INSTRUCTIONS, in_lane, lanes_of};

/// In slops: triangles this near each other are joined.
pub const WELD: f32 = 0.2;

/// In slops: how far along the normal a rise is measured. Less would drown in the rounding of wide triangles.
const PROBE: f32 = 10.0;

/// The steepest way up from a point of a surface, with a contact's normal as up.
pub struct Ascent {
    point: Vec3,
    up: Vec3,
    slop: f32,
    /// Along the surface. Its length is the sine of the slope.
    pub steepest: Vec3,
}

impl Ascent {
    pub fn new(point: Vec3, up: Vec3, slop: f32) -> Self {
        Self { point, up, slop, steepest: Vec3::ZERO }
    }

    /// Takes in any triangles, near or not.
    pub fn consider(&mut self, batch: &Batch) {
        INSTRUCTIONS.dispatch(Climb(self, batch));
    }

    #[inline(always)]
    fn run<I: Isa>(&mut self, batch: &Batch) {
        let (weld, probe) = (WELD * self.slop, PROBE * self.slop);
        let (triangles, point) = (Triangles::<I>::load(batch), Vectors::splat(self.point));
        let foot = triangles.nearest(point).0;
        let joined = triangles.present & (foot - point).dot(foot - point).below(Lanes::splat(weld * weld));
        let ways = ((triangles.nearest(foot + Vectors::splat(self.up * probe)).0 - foot)
            * Lanes::splat(1.0 / probe))
        .store();
        for lane in lanes_of(joined.to_bits()) {
            let way = in_lane(&ways, lane);
            if way.length_squared() > self.steepest.length_squared() {
                self.steepest = way;
            }
        }
    }
}

struct Climb<'a>(&'a mut Ascent, &'a Batch);

impl WithIsa for Climb<'_> {
    type Output = ();

    fn call<I: Isa>(self) {
        I::vectorize(
            #[inline(always)]
            || self.0.run::<I>(self.1),
        );
    }
}
