//! Eight joints, solved together.
//!
//! All parts of a joint act on one twist: the velocity of the second anchor and the spin of the second
//! body, both relative to the first. So they are solved against each other in that small space, and the
//! bodies are touched once with the sum. A row's impulse comes with the one that keeps the point in place,
//! so a limit or a motor at the end of a long lever feels the true inertia, and needs no iterations.
// Kernels index several small arrays by one constant, which unrolls into registers.
#![allow(clippy::needless_range_loop)]

mod batch;
mod point;
mod records;
mod row;

pub(crate) use batch::JointBatch;
use impetus_base::{Isa, LANES, Lanes, Mask};
pub(crate) use records::JointRecords;

use super::Softness;
use crate::Mechanics;
use crate::core::tuning::{
    JOINT_CYCLES, JOINT_DAMPING_RATIO, MAX_JOINT_SPEED, MAX_JOINT_SPIN, MAX_SPRING_GAIN, MAX_SPRING_LOOKAHEAD,
};
use crate::core::{AngleLanes, Kernels, Masses, Twists, WideLinear};
use crate::joint::{Parts, Spec};

/// What is the same for all joints of one group of islands.
#[derive(Clone, Copy)]
pub(crate) struct JointSettings {
    substep: f32,
    inverse_substep: f32,
    substeps: f32,
    /// From a stored impulse to the first guess for a substep.
    warm_start: f32,
    softness: Softness,
    /// The fastest that a linear and an angular error is closed.
    max_speeds: [f32; 2],
}

impl JointSettings {
    pub fn new(substep: f32, substeps: u32, warm_start: f32, length_unit: f32) -> Self {
        Self {
            substep,
            inverse_substep: 1.0 / substep,
            substeps: substeps as f32,
            warm_start,
            softness: Softness::spring(JOINT_CYCLES, JOINT_DAMPING_RATIO, substep),
            max_speeds: [MAX_JOINT_SPEED * length_unit, MAX_JOINT_SPIN],
        }
    }

    /// The greatest impulse in a substep.
    #[inline(always)]
    fn most<I: Isa>(&self, force: Lanes<I>, impulse_per_step: Lanes<I>) -> Lanes<I> {
        (force * self.substep).min(impulse_per_step * (1.0 / self.substeps))
    }

    /// A spring's impulse in a substep for a unit of stretch, and for a unit of speed. `response` is the
    /// inverse of `mass`.
    ///
    /// Implicit Euler takes the stretch a whole substep ahead, which is stable but drains a soft spring.
    /// Taking it as it is keeps the energy, but blows up a stiff one. So the stiffer, the further ahead.
    #[inline(always)]
    fn spring<I: Isa>(
        &self,
        [stiffness, damping]: [Lanes<I>; 2],
        mass: Lanes<I>,
        response: Lanes<I>,
    ) -> [Lanes<I>; 2] {
        let most = mass * MAX_SPRING_GAIN;
        let stiffness = (stiffness * (self.substep * self.substep)).min(most * (1.0 / MAX_SPRING_LOOKAHEAD));
        let lookahead = (stiffness * response).min(Lanes::splat(1.0)) * MAX_SPRING_LOOKAHEAD;
        [stiffness * self.inverse_substep, (damping * self.substep).min(most) + stiffness * lookahead]
    }
}

/// One for the lanes that have a part, and zero for the others.
#[inline(always)]
fn share<D: Mechanics, I: Isa>(specs: &[&Spec<D>; LANES], part: Parts) -> Lanes<I> {
    let mut values = [0.0; LANES];
    for lane in 0..LANES {
        values[lane] = f32::from(specs[lane].parts.has(part));
    }
    Lanes::from_array(values)
}

#[inline(always)]
fn is_set<I: Isa>(share: Lanes<I>) -> Mask<I> {
    share.above(Lanes::zero())
}

/// The factor that brings a vector of this squared length within `most`.
#[inline(always)]
fn shrinkage<I: Isa>(length_squared: Lanes<I>, most: Lanes<I>) -> Lanes<I> {
    let (beyond, one) = (length_squared.above(most * most), Lanes::splat(1.0));
    if beyond.any() { beyond.select(most / length_squared.sqrt(), one) } else { one }
}

#[inline(always)]
fn power<D: Kernels, I: Isa>(wrench: &Twists<D, I>, twist: &Twists<D, I>) -> Lanes<I> {
    wrench.linear.dot(twist.linear) + wrench.angular.dot(twist.angular)
}

#[inline(always)]
fn add_scaled<D: Kernels, I: Isa>(sum: &mut Twists<D, I>, twist: &Twists<D, I>, factor: Lanes<I>) {
    sum.linear += twist.linear * factor;
    sum.angular += twist.angular * factor;
}

/// The two bodies, as the parts of their joint feel them.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[zeroable(bound = "")]
struct Levers<D: Kernels, I: Isa> {
    masses: Masses<D, I>,
    arms: [D::Vectors<I>; 2],
}

impl<D: Kernels, I: Isa> Levers<D, I> {
    /// About each centre of mass, of an impulse at the anchors and a torque.
    #[inline(always)]
    fn torques(&self, wrench: &Twists<D, I>) -> [D::Angulars<I>; 2] {
        [
            D::wide_cross(self.arms[0], wrench.linear) + wrench.angular,
            D::wide_cross(self.arms[1], wrench.linear) + wrench.angular,
        ]
    }

    #[inline(always)]
    fn relative(&self, [a, b]: &[Twists<D, I>; 2]) -> Twists<D, I> {
        Twists { linear: b.at(self.arms[1]) - a.at(self.arms[0]), angular: b.angular - a.angular }
    }

    /// The change of the relative twist that a wrench causes.
    #[inline(always)]
    fn response(&self, wrench: &Twists<D, I>) -> Twists<D, I> {
        let torques = self.torques(wrench);
        let first = D::wide_inertia(&self.masses.angular[0], torques[0]);
        let second = D::wide_inertia(&self.masses.angular[1], torques[1]);
        let linear = (self.masses.linear[0] + self.masses.linear[1]) * wrench.linear
            + D::wide_cross_angular(first, self.arms[0])
            + D::wide_cross_angular(second, self.arms[1]);
        Twists { linear, angular: first + second }
    }
}
