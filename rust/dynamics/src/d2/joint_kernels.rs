//! The joints' arithmetic in 2D. A rotation is its cosine and sine.

use bytemuck::Zeroable;
use impetus_base::{Isa, Lanes};
use impetus_geometry::D2;

use crate::core::trigonometry::{atan2, sinc_cos};
use crate::core::{Angle, Angles, JointKernels};
use crate::core::{Masses, Wide, WideLinear};

impl JointKernels for D2 {
    const TURNS: usize = 1;

    type Rotations<I: Isa> = Wide<I, 2>;

    #[inline(always)]
    fn wide_turn<I: Isa>(Wide([angle]): Wide<I, 1>) -> Wide<I, 2> {
        let (sinc, cos) = sinc_cos(angle * angle);
        Wide([cos, sinc * angle])
    }

    #[inline(always)]
    fn wide_compose<I: Isa>(outer: Wide<I, 2>, inner: Wide<I, 2>) -> Wide<I, 2> {
        Self::wide_rotate(outer, inner)
    }

    #[inline(always)]
    fn wide_rotate<I: Isa>(Wide([cos, sin]): Wide<I, 2>, vector: Wide<I, 2>) -> Wide<I, 2> {
        vector * cos + vector.perp() * sin
    }

    #[inline(always)]
    fn wide_axes<I: Isa>(rotation: Wide<I, 2>) -> [Wide<I, 2>; 3] {
        [rotation, rotation.perp(), Wide::zeroed()]
    }

    #[inline(always)]
    fn wide_angles<I: Isa>(&[a, b]: &[Wide<I, 2>; 2], _: Angles) -> [Angle<Self, I>; 3] {
        let unused = (Lanes::zero(), Wide::zeroed());
        [(atan2(a.perp().dot(b), a.dot(b)), Wide([Lanes::splat(1.0)])), unused, unused]
    }

    #[inline(always)]
    fn point_response<I: Isa>(masses: &Masses<Self, I>, arms: &[Wide<I, 2>; 2]) -> [Wide<I, 2>; 3] {
        let Wide([mut xx, mut yy]) = masses.linear[0] + masses.linear[1];
        let mut xy = Lanes::zero();
        #[allow(clippy::needless_range_loop, reason = "it unrolls into registers")]
        for side in 0..2 {
            let (Wide([x, y]), Wide([inverse_inertia])) = (arms[side], masses.angular[side]);
            xx += inverse_inertia * y * y;
            xy -= inverse_inertia * y * x;
            yy += inverse_inertia * x * x;
        }
        [Wide([xx, xy]), Wide([xy, yy]), Wide::zeroed()]
    }
}
