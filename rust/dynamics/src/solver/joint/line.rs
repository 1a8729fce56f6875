//! A row with a Jacobian of its own for each body, whose impulses need not be opposite.

use bytemuck::Zeroable;
use impetus_base::{Isa, Lanes};

use crate::core::{Masses, Mechanics, Twist, Twists, WideLinear};

/// It spans two bodies. A row with four has two of these.
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(super) struct Line<D: Mechanics, I: Isa> {
    pub jacobians: [Twists<D, I>; 2],
    /// What a unit of its impulse does to each body's velocity.
    effects: [Twists<D, I>; 2],
    /// And to its own speed.
    pub response: Lanes<I>,
}

impl<D: Mechanics, I: Isa> Line<D, I> {
    #[inline(always)]
    pub fn new(jacobians: [Twists<D, I>; 2], masses: &Masses<D, I>) -> Self {
        let mut effects = jacobians;
        for side in 0..2 {
            effects[side].linear = masses.linear[side] * jacobians[side].linear;
            effects[side].angular = D::wide_inertia(&masses.angular[side], jacobians[side].angular);
        }
        Self {
            jacobians,
            effects,
            response: jacobians[0].power(&effects[0]) + jacobians[1].power(&effects[1]),
        }
    }

    /// One that pushes each body at its arm.
    #[inline(always)]
    pub fn pushing(forces: [D::Vectors<I>; 2], arms: &[D::Vectors<I>; 2], masses: &Masses<D, I>) -> Self {
        let first = Twists { linear: forces[0], angular: D::wide_cross(arms[0], forces[0]) };
        Self::new([first, Twists { linear: forces[1], angular: D::wide_cross(arms[1], forces[1]) }], masses)
    }

    #[inline(always)]
    pub fn speed(&self, velocities: &[Twists<D, I>; 2]) -> Lanes<I> {
        self.jacobians[0].power(&velocities[0]) + self.jacobians[1].power(&velocities[1])
    }

    #[inline(always)]
    pub fn apply(&self, velocities: &mut [Twists<D, I>; 2], impulse: Lanes<I>) {
        velocities[0].add_scaled(&self.effects[0], impulse);
        velocities[1].add_scaled(&self.effects[1], impulse);
    }

    pub fn lane(&self, lane: usize) -> [Twist<D>; 2] {
        [self.jacobians[0].lane(lane), self.jacobians[1].lane(lane)]
    }
}

/// Takes one twist from each lane's record.
#[inline(always)]
pub(super) fn gather_twists<D: Mechanics, I: Isa, T>(
    records: &[&T; impetus_base::LANES],
    field: impl Fn(&T) -> Twist<D>,
) -> Twists<D, I> {
    Twists {
        linear: WideLinear::gather(records, |record| field(record).linear),
        angular: WideLinear::gather(records, |record| field(record).angular),
    }
}
