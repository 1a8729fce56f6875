//! A watertight test of a ray against triangles, after Woop, Benthin and Wald.
//!
//! Corners are sheared so that the ray runs along an axis. Two triangles then compute the same number for
//! the edge that they share, with opposite signs, and no ray slips between them.

use glam::Vec3;

use super::mesh::Pack;
use crate::d3::convex::largest_axis;
use crate::tree::lanes::Lanes;

/// A ray, and the nearest triangle that it has pierced so far.
pub struct Piercer {
    /// The last is the one along which the ray mostly runs.
    axes: [usize; 3],
    /// In the order of `axes`.
    origin: [f32; 3],
    shear: [f32; 3],
    hits_backs: bool,
    pub max_fraction: f32,
    pub pierced: Option<([Vec3; 3], u32)>,
}

impl Piercer {
    /// `None` for a ray without length.
    #[inline]
    pub fn new(origin: Vec3, motion: Vec3, max_fraction: f32, hits_backs: bool) -> Option<Self> {
        let main = largest_axis(motion.abs());
        let (next, last) = ((main + 1) % 3, (main + 2) % 3);
        let axes = if motion[main] > 0.0 { [last, next, main] } else { [next, last, main] };
        let scale = 1.0 / motion[main];
        scale.is_finite().then(|| Self {
            axes,
            origin: axes.map(|axis| origin[axis]),
            shear: [motion[axes[0]] * scale, motion[axes[1]] * scale, scale],
            hits_backs,
            max_fraction,
            pierced: None,
        })
    }

    /// The fraction at which the ray meets a triangle, whose coordinates are in the order of `axes`.
    /// Negative or NaN if it does not.
    #[inline(always)]
    fn fraction(&self, [a, b, c]: [[f32; 3]; 3]) -> f32 {
        let sheared = |[x, y, z]: [f32; 3]| {
            let depth = z - self.origin[2];
            Vec3::new(
                x - self.origin[0] - self.shear[0] * depth,
                y - self.origin[1] - self.shear[1] * depth,
                depth,
            )
        };
        let (a, b, c) = (sheared(a), sheared(b), sheared(c));
        let (u, v, w) = (b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x);
        let front = (u >= 0.0) & (v >= 0.0) & (w >= 0.0);
        let back = (u <= 0.0) & (v <= 0.0) & (w <= 0.0) & self.hits_backs;
        // From a corner, which is exact for a triangle that is square to the main axis.
        let fraction = (a.z + (v * (b.z - a.z) + w * (c.z - a.z)) / (u + v + w)) * self.shear[2];
        if front | back { fraction } else { -1.0 }
    }

    /// Returns the new `max_fraction`.
    #[inline(always)]
    pub fn try_one(&mut self, corners: [Vec3; 3], index: u32) -> f32 {
        let [x, y, z] = self.axes;
        let ordered = |corner: usize| [corners[corner][x], corners[corner][y], corners[corner][z]];
        let fraction = self.fraction([ordered(0), ordered(1), ordered(2)]);
        if fraction >= 0.0 && fraction <= self.max_fraction {
            (self.max_fraction, self.pierced) = (fraction.abs(), Some((corners, index)));
        }
        self.max_fraction
    }

    /// Returns the new `max_fraction`.
    #[inline(always)]
    pub fn try_pack(&mut self, pack: &Pack) -> f32 {
        let [x, y, z] = self.axes;
        let (x, y, z) = (&pack.coordinates[x], &pack.coordinates[y], &pack.coordinates[z]);
        let corner = |corner: usize, lane: usize| [x[corner][lane], y[corner][lane], z[corner][lane]];
        // A closure this large is not inlined into `from_fn`, and then nothing is vectorised.
        let mut fractions = Lanes::default();
        for (lane, fraction) in fractions.iter_mut().enumerate() {
            *fraction = self.fraction([corner(0, lane), corner(1, lane), corner(2, lane)]);
        }
        for (lane, fraction) in fractions.into_iter().enumerate() {
            if (fraction >= 0.0) & (fraction <= self.max_fraction) {
                (self.max_fraction, self.pierced) =
                    (fraction.abs(), Some((pack.corners(lane), pack.faces[lane])));
            }
        }
        self.max_fraction
    }
}
