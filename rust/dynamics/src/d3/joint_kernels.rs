//! The joints' arithmetic in 3D. A rotation is a quaternion, with its scalar last.

use bytemuck::Zeroable;
use impetus_base::{Isa, Lanes};
use impetus_geometry::D3;

use crate::core::trigonometry::{atan2, sinc_cos};
use crate::core::{Angle, Angles, JointKernels};
use crate::core::{Masses, Wide, WideLinear};

/// Twist and swing change ever faster as the swing nears half a turn, where they have no meaning.
const MAX_ANGLE_RATE: f32 = 4.0;

#[inline(always)]
fn split<I: Isa>(Wide([x, y, z, w]): Wide<I, 4>) -> (Wide<I, 3>, Lanes<I>) {
    (Wide([x, y, z]), w)
}

#[inline(always)]
fn join<I: Isa>(Wide([x, y, z]): Wide<I, 3>, w: Lanes<I>) -> Wide<I, 4> {
    Wide([x, y, z, w])
}

/// `vector / divisor`, cut to the greatest rate.
#[inline(always)]
fn rate<I: Isa>(vector: Wide<I, 3>, divisor: Lanes<I>) -> Wide<I, 3> {
    vector * divisor.max(vector.dot(vector).sqrt() * (1.0 / MAX_ANGLE_RATE)).recip_or_zero()
}

/// The swing of `tip` from `pole` toward `side`, as seen from the far pole. Unlike Euler angles, the two
/// such swings treat their axes alike.
#[inline(always)]
fn swing<I: Isa>(tip: Wide<I, 3>, pole: Wide<I, 3>, side: Wide<I, 3>) -> Angle<D3, I> {
    let (along, across) = ((Lanes::splat(1.0) + tip.dot(pole)).max(Lanes::splat(1e-6)), tip.dot(side));
    let turning = tip.cross(side * along - pole * across);
    (atan2(across, along) * 2.0, rate(turning, (along * along + across * across) * 0.5))
}

impl JointKernels for D3 {
    const TURNS: usize = 3;

    type Rotations<I: Isa> = Wide<I, 4>;

    #[inline(always)]
    fn wide_turn<I: Isa>(turn: Wide<I, 3>) -> Wide<I, 4> {
        let (sinc, cos) = sinc_cos(turn.dot(turn) * 0.25);
        join(turn * (sinc * 0.5), cos)
    }

    #[inline(always)]
    fn wide_compose<I: Isa>(outer: Wide<I, 4>, inner: Wide<I, 4>) -> Wide<I, 4> {
        let ((u, s), (v, t)) = (split(outer), split(inner));
        join(v * s + u * t + u.cross(v), s * t - u.dot(v))
    }

    #[inline(always)]
    fn wide_rotate<I: Isa>(rotation: Wide<I, 4>, vector: Wide<I, 3>) -> Wide<I, 3> {
        let (axis, w) = split(rotation);
        let twice = axis.cross(vector + vector);
        vector + twice * w + axis.cross(twice)
    }

    #[inline(always)]
    fn wide_axes<I: Isa>(Wide([x, y, z, w]): Wide<I, 4>) -> [Wide<I, 3>; 3] {
        let (x2, y2, z2, one) = (x + x, y + y, z + z, Lanes::splat(1.0));
        [
            Wide([one - y * y2 - z * z2, x * y2 + w * z2, x * z2 - w * y2]),
            Wide([x * y2 - w * z2, one - x * x2 - z * z2, y * z2 + w * x2]),
            Wide([x * z2 + w * y2, y * z2 - w * x2, one - x * x2 - y * y2]),
        ]
    }

    #[inline(always)]
    fn wide_angles<I: Isa>(&[a, b]: &[Wide<I, 4>; 2], form: Angles) -> [Angle<Self, I>; 3] {
        let (axis, w) = split(a);
        let relative = Self::wide_compose(join(-axis, w), b);
        let (axis, w) = split(relative * Lanes::splat(1.0).copysign(relative.0[3]));
        let ([x, y, z], second_axes) = (Self::wide_axes(a), Self::wide_axes(b));
        let tip = second_axes[0];

        let twist = (atan2(axis.0[0], w) * 2.0, rate(x + tip, Lanes::splat(1.0) + x.dot(tip)));
        match form {
            Angles::SwingTwist => [twist, swing(tip, x, -z), swing(tip, x, y)],
            Angles::Cone => {
                let normal = x.cross(tip);
                let sin = normal.dot(normal).sqrt();
                [
                    twist,
                    (atan2(sin, x.dot(tip)), normal * sin.recip_or_zero()),
                    (Lanes::zero(), Wide::zeroed()),
                ]
            }
            Angles::Shortest => {
                let sin = axis.dot(axis).sqrt();
                let Wide([x, y, z]) = axis * (atan2(sin, w) * 2.0 * sin.recip_or_zero());
                [(x, second_axes[0]), (y, second_axes[1]), (z, second_axes[2])]
            }
        }
    }

    #[inline(always)]
    fn point_response<I: Isa>(masses: &Masses<Self, I>, arms: &[Wide<I, 3>; 2]) -> [Wide<I, 3>; 3] {
        let Wide([mut xx, mut yy, mut zz]) = masses.linear[0] + masses.linear[1];
        let (mut xy, mut xz, mut yz) = (Lanes::zero(), Lanes::zero(), Lanes::zero());
        #[allow(clippy::needless_range_loop, reason = "it unrolls into registers")]
        for side in 0..2 {
            let (Wide([x, y, z]), Wide([ixx, ixy, ixz, iyy, iyz, izz])) = (arms[side], masses.angular[side]);
            let columns = [Wide([ixx, ixy, ixz]), Wide([ixy, iyy, iyz]), Wide([ixz, iyz, izz])];
            // The spins that an impulse along x, y and z causes.
            let (Wide(u), Wide(v), Wide(w)) = (
                columns[1] * z - columns[2] * y,
                columns[2] * x - columns[0] * z,
                columns[0] * y - columns[1] * x,
            );
            xx += u[1] * z - u[2] * y;
            xy += v[1] * z - v[2] * y;
            xz += w[1] * z - w[2] * y;
            yy += v[2] * x - v[0] * z;
            yz += w[2] * x - w[0] * z;
            zz += w[0] * y - w[1] * x;
        }
        [Wide([xx, xy, xz]), Wide([xy, yy, yz]), Wide([xz, yz, zz])]
    }
}
