//! Tells the true edges and corners of a surface from the seams between its triangles.
//!
//! A normal is true at a point if no triangle through that point rises along it. If one does, that triangle
//! is nearer to the body, and the normal belongs to an edge that the body cannot reach.

use glam::Vec3;

use crate::d3::triangle::Triangle;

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

    /// Takes in any triangle, near or not.
    #[inline]
    pub fn consider(&mut self, triangle: &Triangle) {
        let (weld, probe) = (WELD * self.slop, PROBE * self.slop);
        if triangle.height_of(self.point).abs() > weld {
            return;
        }
        let foot = triangle.nearest(self.point);
        if foot.distance_squared(self.point) <= weld * weld {
            let way = (triangle.nearest(foot + self.up * probe) - foot) / probe;
            if way.length_squared() > self.steepest.length_squared() {
                self.steepest = way;
            }
        }
    }
}
