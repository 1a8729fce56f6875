//! What the solver asks of eight constraints of one kind.

use bytemuck::Zeroable;
use impetus_base::{Disjoint, Isa, LANES, Lanes, Mask};

use super::bodies::{GroupBodies, Slots};
use super::exact::System;
use super::group::Lane;
use super::island::IslandState;
use crate::body::Bodies;
use crate::contact::ContactPair;
use crate::core::tuning::MAX_PUSH_SPEED;
use crate::core::{Mechanics, Settings};
use crate::joint::{Definition, Detail, JointArrays, JointHeader, JointState, Spec};

#[derive(Clone, Copy)]
pub(super) struct StepContext {
    pub dt: f32,
    pub inverse_dt: f32,
    pub length_unit: f32,
    /// Rounds of two sweeps that every island gets.
    pub rounds: u32,
}

impl StepContext {
    pub fn new<D: Mechanics>(settings: &Settings<D>, dt: f32) -> Self {
        Self {
            dt,
            inverse_dt: 1.0 / dt,
            length_unit: settings.length_unit,
            rounds: settings.substeps.div_ceil(2),
        }
    }

    #[inline(always)]
    pub fn push_speed(&self) -> f32 {
        MAX_PUSH_SPEED * self.length_unit
    }
}

/// What batches are made from, and where their results go. A plan names each manifold and joint once.
pub(super) struct Records<'a, D: Mechanics> {
    pub bodies: &'a Bodies<D>,
    /// The manifolds of a pair share its bodies, so a colour names a pair at most once.
    pub pairs: Disjoint<'a, ContactPair<D>>,
    pub headers: &'a [JointHeader],
    pub specs: &'a [Spec<D>],
    pub states: Disjoint<'a, JointState<D>>,
    pub definitions: &'a [Definition<D>],
    pub details: Disjoint<'a, Detail<D>>,
    pub context: StepContext,
}

impl<'a, D: Mechanics> Records<'a, D> {
    pub fn new(
        bodies: &'a Bodies<D>,
        pairs: Disjoint<'a, ContactPair<D>>,
        JointArrays { headers, specs, states, definitions, details }: JointArrays<'a, D>,
        context: StepContext,
    ) -> Self {
        let (states, details) = (Disjoint::new(states), Disjoint::new(details));
        Self { bodies, pairs, headers, specs, states, definitions, details, context }
    }
}

/// One Gauss-Seidel sweep.
#[derive(Clone, Copy)]
pub(super) struct Sweep {
    /// Only in the first of a round: the share of the last round's change of each impulse that is added again.
    pub momentum: Option<f32>,
    /// Whether it returns the largest error that it found.
    pub measures: bool,
}

/// An impulse, with what the rounds and the solves remember of it.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Impulse<T> {
    pub now: T,
    /// One round ago.
    pub previous: T,
}

impl<T: Copy + std::ops::Sub<Output = T> + std::ops::Add<Output = T>> Impulse<T> {
    /// λ ← λ + β (λ − λ_previous). The bodies have done the same to their velocities, which are linear in λ.
    #[inline(always)]
    pub fn extrapolate<Share>(&mut self, momentum: Share)
    where
        T: std::ops::Mul<Share, Output = T>,
    {
        (self.now, self.previous) = (self.now + (self.now - self.previous) * momentum, self.now);
    }

    #[inline(always)]
    pub fn reset(&mut self, value: T) {
        (self.now, self.previous) = (value, value);
    }
}

/// The factor that brings a vector of this squared length within `most`.
#[inline(always)]
pub(super) fn shrinkage<I: Isa>(length_squared: Lanes<I>, most: Lanes<I>) -> Lanes<I> {
    let (beyond, one) = (length_squared.above(most * most), Lanes::splat(1.0));
    if beyond.any() { beyond.select(most / length_squared.sqrt(), one) } else { one }
}

/// The share of a curvature to reflect, from its product with the speed that has come in and its square. What has not
/// really come in would add energy. The share `whole` counts as all of it.
#[inline(always)]
pub(super) fn reflected<I: Isa>(along: Lanes<I>, squared: Lanes<I>, whole: f32) -> Lanes<I> {
    (along * squared.recip_or_zero() * (1.0 / whole)).clamp(Lanes::zero(), Lanes::splat(1.0))
}

/// No lane's result may depend on another lane, or an island would feel strangers. Errors are speeds. Methods that
/// take `Lanes` or return them run inside [`Isa::vectorize`].
pub(super) trait Batch<D: Mechanics, I: Isa>: Zeroable + Copy + Send + Sync {
    fn slots(&self) -> &Slots;

    /// Requests the records that `prepare` and `store` use.
    fn prefetch_records(lanes: &[Lane; LANES], records: &Records<D>);

    /// Requests what a sweep reads. `like` is a neighbour, which most likely has the same size.
    fn prefetch(&self, like: &Self);

    /// Reads the constraints for the solve of the forces, and applies the warm start. Returns how deep contacts
    /// overlap.
    fn prepare(
        &mut self,
        lanes: &[Lane; LANES],
        records: &Records<D>,
        islands: &[IslandState],
        bodies: &GroupBodies<D>,
    ) -> Lanes<I>;

    /// Changes only the lanes that are `live`.
    fn sweep(&mut self, bodies: &GroupBodies<D>, live: Mask<I>, sweep: Sweep) -> Lanes<I>;

    /// Keeps the forces for the next warm start, and aims at a move that ends without overlap or gap. Returns
    /// the error of the present move.
    fn aim_move(&mut self, bodies: &GroupBodies<D>, context: &StepContext) -> Lanes<I>;

    /// Goes back to the forces, and aims at a velocity that obeys what the move has closed. Returns the error
    /// of the present velocity.
    fn aim_impacts(&mut self, bodies: &GroupBodies<D>) -> Lanes<I>;

    fn store(&mut self, lanes: &[Lane; LANES], records: &Records<D>);

    /// A bit for each lane that keeps its island awake.
    fn driven(&self) -> u8;

    /// Adds the rows of one lane to the last member of `system`.
    fn describe(&self, lane: usize, system: &mut System<D>);

    /// Adds to the impulse of a row that `describe` gave this `site`.
    fn add_impulse(&mut self, lane: usize, site: u8, impulse: f32);
}

/// The solved speed of what a blow stops at the end of a step, while forces part it again by `gain` in a step. That
/// speed is of the middle of the step. At zero, a pendulum would leave its stop with half a step's fall for free.
#[inline(always)]
pub(super) fn speed_of_stop<I: Isa>(gain: Lanes<I>) -> Lanes<I> {
    gain * -0.5
}
