//! The solver's arithmetic in 2D.

use bytemuck::Zeroable;
use glam::Vec2;
use impetus_base::{Isa, LANES, Lanes, Quad};
use impetus_geometry::D2;

use crate::core::{Friction, Kernels, Masses, Twist, Twists, Wide, WideLinear};

#[derive(Clone, Copy, Zeroable)]
#[repr(align(32))]
pub struct Aligned;

impl Kernels for D2 {
    type Vectors<I: Isa> = Wide<I, 2>;
    type Angulars<I: Isa> = Wide<I, 1>;
    type Inertias<I: Isa> = Wide<I, 1>;
    type Friction<I: Isa> = LineFriction<I>;
    type Points<T: Copy + Zeroable + Send + Sync> = [T; 2];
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

/// Both points of a manifold lie on its tangent, so one row does the work of two.
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
pub struct LineFriction<I: Isa> {
    mass: Lanes<I>,
    impulse: Lanes<I>,
}

impl<I: Isa> Friction<D2, I> for LineFriction<I> {
    #[inline(always)]
    fn new(normal: Wide<I, 2>, arms: &[Wide<I, 2>; 2], masses: &Masses<D2, I>, guess: Twists<D2, I>) -> Self {
        let tangent = normal.perp();
        Self {
            mass: masses.coupling(arms, tangent, tangent).recip_or_zero(),
            impulse: guess.linear.dot(tangent),
        }
    }

    #[inline(always)]
    fn impulse(&self, normal: Wide<I, 2>) -> Twists<D2, I> {
        Twists { linear: normal.perp() * self.impulse, angular: Wide::zeroed() }
    }

    #[inline(always)]
    fn solve(&mut self, normal: Wide<I, 2>, slip: Twists<D2, I>, [limit, _]: [Lanes<I>; 2]) -> Twists<D2, I> {
        let (tangent, before) = (normal.perp(), self.impulse);
        self.impulse = (before - self.mass * slip.linear.dot(tangent)).clamp(-limit, limit);
        Twists { linear: tangent * (self.impulse - before), angular: Wide::zeroed() }
    }
}
