//! Eight joints with the same parts, solved together.
//!
//! Ropes, pulleys, gears and tyres are rows with a Jacobian for each body, in `line.rs`. The rest are two frames.
//!
//! All parts of such a joint act on one twist: the velocity of the second anchor and the spin of the second
//! body, both relative to the first. So they are solved against each other in that small space, and the
//! bodies are touched once with the sum. A row's impulse comes with the one that keeps the point in place,
//! so a limit or a motor at the end of a long lever feels the true inertia, and needs no iterations.
//!
//! Every part obeys J v + R λ = target, with the compliance R zero unless it is a spring.
//!
//! A body that whirls on a joint moves along a chord of its circle, and so enters the next step parting from its
//! anchor at the speed J_end v − (C_end − C_start) / dt: the *curvature*. Stopping that would drain the whirl in
//! every step. It is reflected instead, which keeps the energy and leads along the next chord.

mod batch;
mod frames;
mod gear;
mod lever;
mod line;
mod overloads;
mod point;
mod rope;
mod row;
mod sources;
mod sway;
mod tyre;

pub(super) use batch::JointBatch;
use impetus_base::{Isa, Lanes, Mask};
pub(super) use overloads::{Overloads, strains};

use super::batch::{StepContext, shrinkage};
use crate::core::tuning::{LOCKED_FREEDOM, MAX_JOINT_SPEED, MAX_JOINT_SPIN};
use crate::core::{Kernels, Masses, Twists, WideLinear};

/// The least that a spring's drag counts against its mass, which keeps its compliance finite.
const MIN_SPRING_GAIN: f32 = 1e-9;
/// Values of (ω dt)² between which a spring goes from keeping its energy to coming to rest at once. A step cannot
/// show a faster swing.
const RESOLVED_SPRING: [f32; 2] = [0.5, 2.0];

/// The share of a curvature that counts as all of it. Two chords in a row are not quite each other's mirror image.
const WHOLE_CURVATURE: f32 = 0.95;

/// A spring as a row: J v + compliance · λ = −per_stretch · x − per_speed · v₀.
#[derive(Clone, Copy)]
struct Spring<I: Isa> {
    compliance: Lanes<I>,
    per_stretch: Lanes<I>,
    per_speed: Lanes<I>,
}

impl<I: Isa> Spring<I> {
    /// With the speeds v₀ before the step and v after it, and the stretch x between them:
    ///
    /// ```text
    /// λ = −k dt (x + dt (β v − γ v₀)) − c dt ((1 − w) v + w v₀)
    /// ```
    ///
    /// β = γ = ¼ is Newmark's rule, which is stable and loses no energy, and β = 1, γ = 0 is implicit Euler. The
    /// weight w makes a damper's decay follow the exponential. `response` is J M⁻¹ Jᵀ.
    #[inline(always)]
    fn new([stiffness, damping]: [Lanes<I>; 2], response: Lanes<I>, dt: f32) -> Self {
        let (one, [low, high]) = (Lanes::splat(1.0), RESOLVED_SPRING);
        let (stiffness, damping) = (stiffness * (dt * dt), damping * dt);
        let unresolved =
            ((stiffness * response - Lanes::splat(low)) * (1.0 / (high - low))).clamp(Lanes::zero(), one);
        let gamma = (one - unresolved) * 0.25;
        let weight = one / (Lanes::splat(2.0) + damping * response);
        let drag = stiffness * (gamma + unresolved) + damping * (one - weight);
        let compliance = drag.max(response.recip_or_zero() * MIN_SPRING_GAIN).recip_or_zero();
        Self {
            compliance,
            per_stretch: stiffness * compliance * (1.0 / dt),
            per_speed: (damping * weight - stiffness * gamma) * compliance,
        }
    }
}

/// The fastest that an error is closed.
#[inline(always)]
fn max_speed(is_angular: bool, context: &StepContext) -> f32 {
    if is_angular { MAX_JOINT_SPIN } else { MAX_JOINT_SPEED * context.length_unit }
}

/// The greatest impulse in the step.
#[inline(always)]
fn most<I: Isa>(force: Lanes<I>, impulse: Lanes<I>, context: &StepContext) -> Lanes<I> {
    (force * context.dt).min(impulse)
}

/// The share of a load that the greatest impulse and angular impulse allow. One unless the lane is live.
#[inline(always)]
fn bearable<D: Kernels, I: Isa>(
    load: &Twists<D, I>,
    [force, torque]: [Lanes<I>; 2],
    live: Mask<I>,
) -> Lanes<I> {
    shrinkage(live.keep(load.linear.dot(load.linear)), force)
        .min(shrinkage(live.keep(load.angular.dot(load.angular)), torque))
}

/// The responses along a line and about an axis below which a row has nothing left to move but rounding. They
/// are zero unless some axis of the world is locked.
#[inline(always)]
fn locked_responses<D: Kernels, I: Isa>(masses: &Masses<D, I>) -> [Lanes<I>; 2] {
    let (linear, zero) = (masses.linear[0] + masses.linear[1], Lanes::zero());
    let angular = D::wide_diagonal(&masses.angular[0]) + D::wide_diagonal(&masses.angular[1]);
    let (mut floors, mut any_lock) = ([Lanes::splat(f32::INFINITY); 2], zero.above(zero));
    for (kind, components) in [linear.components(), angular.components()].into_iter().enumerate() {
        for &component in components {
            floors[kind] = component.above(zero).select(floors[kind].min(component), floors[kind]);
            any_lock = any_lock | !component.above(zero);
        }
    }
    for floor in &mut floors {
        *floor = (any_lock & floor.below(Lanes::splat(f32::INFINITY))).keep(*floor * LOCKED_FREEDOM);
    }
    floors
}
