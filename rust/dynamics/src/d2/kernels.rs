//! The solver's arithmetic in 2D.

use bytemuck::Zeroable;
use glam::Vec2;
use impetus_base::{Isa, LANES, Lanes, Quad};
use impetus_geometry::D2;

use crate::Twist;
use crate::core::{Kernels, Twists, Wide, WideLinear};

#[derive(Clone, Copy, Zeroable)]
#[repr(align(16))]
pub struct Aligned;

impl Kernels for D2 {
    type Vectors<I: Isa> = Wide<I, 2>;
    type Angulars<I: Isa> = Wide<I, 1>;
    type Inertias<I: Isa> = Wide<I, 1>;
    type Tangential<I: Isa> = Wide<I, 1>;
    type Points<T: Copy + Zeroable + Send + Sync> = [T; 2];
    type Couplings<T: Copy + Zeroable + Send + Sync> = [T; 1];
    type Tangents<T: Copy + Zeroable + Send + Sync> = [T; 1];
    type Packed = Quad;
    type BodyAlignment = Aligned;

    #[inline(always)]
    fn pack(twist: Twist<Self>) -> Quad {
        [twist.linear.x, twist.linear.y, twist.angular, 0.0]
    }

    #[inline(always)]
    fn unpack(&[x, y, angular, _]: &Quad) -> Twist<Self> {
        Twist::new(Vec2::new(x, y), angular)
    }

    #[inline(always)]
    fn gather_twists<I: Isa, T>(records: &[&T; LANES], field: impl Fn(&T) -> &Quad) -> Twists<Self, I> {
        let [x, y, angular, _] = Lanes::gather(records, |record| *field(record));
        Twists { linear: Wide([x, y]), angular: Wide([angular]) }
    }

    #[inline(always)]
    fn pack_twists<I: Isa>(twists: &Twists<Self, I>) -> [Quad; LANES] {
        Lanes::to_quads([twists.linear.0[0], twists.linear.0[1], twists.angular.0[0], Lanes::zero()])
    }

    #[inline(always)]
    fn gather_inertias<I: Isa, T>(records: &[&T; LANES], field: impl Fn(&T) -> &f32) -> Wide<I, 1> {
        Wide::gather(records, |record| *field(record))
    }

    #[inline(always)]
    fn wide_tangents<I: Isa>(normal: Wide<I, 2>) -> [Wide<I, 2>; 2] {
        [normal.perp(), Wide::zeroed()]
    }

    #[inline(always)]
    fn wide_spin_about<I: Isa>(_: Wide<I, 2>) -> Wide<I, 1> {
        Wide::zeroed()
    }

    #[inline(always)]
    fn wide_diagonal<I: Isa>(inertia: &Wide<I, 1>) -> Wide<I, 1> {
        *inertia
    }

    #[inline(always)]
    fn wide_cross<I: Isa>(Wide([ax, ay]): Wide<I, 2>, Wide([bx, by]): Wide<I, 2>) -> Wide<I, 1> {
        Wide([ax * by - ay * bx])
    }

    #[inline(always)]
    fn wide_cross_angular<I: Isa>(Wide([spin]): Wide<I, 1>, arm: Wide<I, 2>) -> Wide<I, 2> {
        arm.perp() * spin
    }

    #[inline(always)]
    fn wide_inertia<I: Isa>(inertia: &Wide<I, 1>, torque: Wide<I, 1>) -> Wide<I, 1> {
        *inertia * torque
    }
}

impl<I: Isa> Wide<I, 2> {
    /// Turned a quarter from +x toward +y.
    #[inline(always)]
    pub fn perp(self) -> Self {
        Self([-self.0[1], self.0[0]])
    }
}
