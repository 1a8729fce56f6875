//! The solver's arithmetic in 3D.

use bytemuck::Zeroable;
use glam::{Mat3, Vec3};
use impetus_base::{Isa, LANES, Lanes, Quad};
use impetus_geometry::D3;

use crate::Twist;
use crate::core::{Kernels, Twists, Wide, WideLinear};

#[derive(Clone, Copy, Zeroable)]
#[repr(align(32))]
pub struct Aligned;

impl Kernels for D3 {
    type Vectors<I: Isa> = Wide<I, 3>;
    type Angulars<I: Isa> = Wide<I, 3>;
    /// A symmetric matrix as xx, xy, xz, yy, yz, zz.
    type Inertias<I: Isa> = Wide<I, 6>;
    type Tangential<I: Isa> = Wide<I, 2>;
    type Points<T: Copy + Zeroable + Send + Sync> = [T; 4];
    type Couplings<T: Copy + Zeroable + Send + Sync> = [T; 6];
    type Tangents<T: Copy + Zeroable + Send + Sync> = [T; 2];
    type Packed = [Quad; 2];
    type BodyAlignment = Aligned;

    #[inline(always)]
    fn pack(twist: Twist<Self>) -> [Quad; 2] {
        [twist.linear.extend(0.0).into(), twist.angular.extend(0.0).into()]
    }

    #[inline(always)]
    fn unpack([linear, angular]: &[Quad; 2]) -> Twist<Self> {
        Twist::new(Vec3::from_slice(linear), Vec3::from_slice(angular))
    }

    #[inline(always)]
    fn gather_twists<I: Isa, T>(records: &[&T; LANES], field: impl Fn(&T) -> &[Quad; 2]) -> Twists<Self, I> {
        Twists {
            linear: Wide::from_columns(Lanes::gather(records, |record| field(record)[0])),
            angular: Wide::from_columns(Lanes::gather(records, |record| field(record)[1])),
        }
    }

    #[inline(always)]
    fn pack_twists<I: Isa>(twists: &Twists<Self, I>) -> [[Quad; 2]; LANES] {
        let (linear, angular) = (twists.linear.to_quads(), twists.angular.to_quads());
        let mut packed = [[[0.0; 4]; 2]; LANES];
        for lane in 0..LANES {
            packed[lane] = [linear[lane], angular[lane]];
        }
        packed
    }

    #[inline(always)]
    fn gather_inertias<I: Isa, T>(records: &[&T; LANES], field: impl Fn(&T) -> &Mat3) -> Wide<I, 6> {
        let [xx, xy, xz, _] = Lanes::gather(records, |record| quad_from(field(record), 0));
        let [yy, yz, _, _] = Lanes::gather(records, |record| quad_from(field(record), 4));
        let [_, _, _, zz] = Lanes::gather(records, |record| quad_from(field(record), 5));
        Wide([xx, xy, xz, yy, yz, zz])
    }

    #[inline(always)]
    fn wide_tangents<I: Isa>(normal: Wide<I, 3>) -> [Wide<I, 3>; 2] {
        normal.tangents()
    }

    #[inline(always)]
    fn wide_spin_about<I: Isa>(normal: Wide<I, 3>) -> Wide<I, 3> {
        normal
    }

    #[inline(always)]
    fn wide_diagonal<I: Isa>(inertia: &Wide<I, 6>) -> Wide<I, 3> {
        Wide([inertia.0[0], inertia.0[3], inertia.0[5]])
    }

    #[inline(always)]
    fn wide_cross<I: Isa>(a: Wide<I, 3>, b: Wide<I, 3>) -> Wide<I, 3> {
        a.cross(b)
    }

    #[inline(always)]
    fn wide_cross_angular<I: Isa>(spin: Wide<I, 3>, arm: Wide<I, 3>) -> Wide<I, 3> {
        spin.cross(arm)
    }

    #[inline(always)]
    fn wide_inertia<I: Isa>(
        &Wide([xx, xy, xz, yy, yz, zz]): &Wide<I, 6>,
        Wide([x, y, z]): Wide<I, 3>,
    ) -> Wide<I, 3> {
        Wide([xx * x + xy * y + xz * z, xy * x + yy * y + yz * z, xz * x + yz * y + zz * z])
    }
}

#[inline(always)]
fn quad_from(matrix: &Mat3, first: usize) -> Quad {
    let entries: &[f32; 9] = matrix.as_ref();
    [entries[first], entries[first + 1], entries[first + 2], entries[first + 3]]
}

impl<I: Isa> Wide<I, 3> {
    #[inline(always)]
    pub fn cross(self, Self([bx, by, bz]): Self) -> Self {
        let [ax, ay, az] = self.0;
        Self([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
    }

    /// Two unit vectors at right angles to this unit vector and each other (Duff and others, 2017).
    #[inline(always)]
    pub fn tangents(self) -> [Self; 2] {
        let ([x, y, z], one) = (self.0, Lanes::splat(1.0));
        let sign = one.copysign(z);
        let scale = -one / (sign + z);
        let shared = x * y * scale;
        [
            Self([one + sign * x * x * scale, sign * shared, -sign * x]),
            Self([shared, sign + y * y * scale, -y]),
        ]
    }
}
