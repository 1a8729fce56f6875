//! The bodies as the solver sees them: small records, by slot.
#![allow(unsafe_code)]

use std::ops::Range;

use bytemuck::Zeroable;
use impetus_base::{Disjoint, Isa, LANES, Lanes, Mask, prefetch_for_writing};

use crate::Twist;
use crate::core::{Kernels, Masses, Twists, WideLinear};

/// What the passes read and write.
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(crate) struct SolverBody<D: Kernels> {
    pub velocity: D::Packed,
    /// The move and the summed turn since the step began. Starting from zero keeps precision far from
    /// the origin, and lets one record stand for all still scenery.
    pub delta: D::Packed,
    alignment: D::BodyAlignment,
}

/// What only the stages between the passes need.
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
pub(crate) struct Drive<D: Kernels> {
    /// Of a rigid body, the velocity that forces add in a substep. Of a guest, how fast it really moves.
    pub rate: D::Packed,
    /// The velocity before any constraint acted in this substep.
    pub free_velocity: D::Packed,
}

/// What only preparing a constraint needs.
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(crate) struct Inertial<D: Kernels> {
    pub inverse_mass: D::Vector,
    /// The closing speed from which it bounces.
    pub bounce_threshold: f32,
    pub inverse_inertia: D::Inertia,
    /// The velocity with which it entered the step.
    pub entry: D::Packed,
}

#[derive(Default)]
pub(crate) struct SolverBodies<D: Kernels> {
    pub states: Vec<SolverBody<D>>,
    pub drives: Vec<Drive<D>>,
    pub inertials: Vec<Inertial<D>>,
}

impl<D: Kernels> SolverBodies<D> {
    /// Slot zero, the ground, is never written and so stays zero.
    pub fn resize(&mut self, slots: usize) {
        self.states.resize(slots, Zeroable::zeroed());
        self.drives.resize(slots, Zeroable::zeroed());
        self.inertials.resize(slots, Zeroable::zeroed());
    }

    /// The velocity at the end of the step, and the move over it.
    #[inline]
    pub fn outcome(&self, slot: usize) -> (Twist<D>, Twist<D>) {
        (D::unpack(&self.states[slot].velocity), D::unpack(&self.states[slot].delta))
    }
}

#[inline(always)]
fn floats<T: bytemuck::Pod>(packed: &T) -> &[f32] {
    bytemuck::cast_slice(std::slice::from_ref(packed))
}

/// Sets each float of `packed` from its index and its old value.
#[inline(always)]
fn update<T: bytemuck::Pod>(packed: &mut T, value: impl Fn(usize, f32) -> f32) {
    let floats: &mut [f32] = bytemuck::cast_slice_mut(std::slice::from_mut(packed));
    for (index, float) in floats.iter_mut().enumerate() {
        *float = value(index, *float);
    }
}

impl<D: Kernels> SolverBody<D> {
    #[inline(always)]
    pub fn new(velocity: D::Packed) -> Self {
        Self { velocity, ..Zeroable::zeroed() }
    }

    #[inline(always)]
    pub fn advance(&mut self, substep: f32) {
        let velocity = self.velocity;
        update(&mut self.delta, |index, delta| delta + floats(&velocity)[index] * substep);
    }

    #[inline(always)]
    pub fn drift(&mut self, drive: &Drive<D>, elapsed: f32) {
        update(&mut self.delta, |index, _| floats(&drive.rate)[index] * elapsed);
    }

    /// Starts a later substep. Its warm start would apply the last one's impulses again, so it adds the
    /// change of velocity that they caused, and no pass over the constraints is needed.
    #[inline(always)]
    pub fn carry_over(&mut self, drive: &mut Drive<D>) {
        let (solved, Drive { rate, free_velocity: before }) = (self.velocity, *drive);
        update(&mut drive.free_velocity, |index, _| floats(&solved)[index] + floats(&rate)[index]);
        let free = drive.free_velocity;
        update(&mut self.velocity, |index, solved| floats(&free)[index] + (solved - floats(&before)[index]));
    }
}

/// The slots of the first and of the second body of eight constraints.
pub(crate) type Slots = [[u32; LANES]; 2];

/// The solver's bodies, while the groups work on them.
pub(super) struct SharedBodies<'a, D: Kernels> {
    states: Disjoint<'a, SolverBody<D>>,
    drives: Disjoint<'a, Drive<D>>,
    inertials: &'a [Inertial<D>],
}

impl<'a, D: Kernels> SharedBodies<'a, D> {
    pub fn new(SolverBodies { states, drives, inertials }: &'a mut SolverBodies<D>) -> Self {
        Self { states: Disjoint::new(states), drives: Disjoint::new(drives), inertials }
    }
}

/// The solver's bodies, as the batches of one colour may use them.
pub(crate) struct ColourBodies<'a, D: Kernels> {
    states: Disjoint<'a, SolverBody<D>>,
    drives: Disjoint<'a, Drive<D>>,
    inertials: &'a [Inertial<D>],
    /// The slots of the group's rigid bodies. The others are shared between constraints, and only read.
    writable: Range<u32>,
}

impl<'a, D: Kernels> ColourBodies<'a, D> {
    /// # Safety
    /// While a batch uses this, no other may name one of its writable slots.
    pub(super) unsafe fn new(bodies: &SharedBodies<'a, D>, writable: Range<u32>) -> Self {
        Self {
            states: bodies.states.clone(),
            drives: bodies.drives.clone(),
            inertials: bodies.inertials,
            writable,
        }
    }

    /// # Safety
    /// For the stages between the passes: nothing else may use these slots meanwhile.
    #[inline(always)]
    pub unsafe fn whole(&self, slots: Range<usize>) -> (&'a mut [SolverBody<D>], &'a mut [Drive<D>]) {
        // SAFETY: by the caller's promise.
        unsafe { (self.states.slice_mut(slots.clone()), self.drives.slice_mut(slots)) }
    }

    /// Requests the bodies of a batch that is soon due. Another thread may have written them last, and between
    /// cores that share no cache, waiting for that costs more than the thread gains.
    #[inline(always)]
    pub fn prefetch(&self, [firsts, seconds]: &Slots) {
        for (&first, &second) in firsts.iter().zip(seconds) {
            // Every thread reads the ground and the guests, so none may take them.
            for slot in [first, second] {
                let slot = std::hint::select_unpredictable(self.writable.contains(&slot), slot, firsts[0]);
                prefetch_for_writing(self.states.address(slot as usize));
            }
        }
    }

    #[inline(always)]
    pub fn velocities<I: Isa>(&self, slots: &Slots) -> [Twists<D, I>; 2] {
        [
            D::gather_twists(&self.states(&slots[0]), |body| &body.velocity),
            D::gather_twists(&self.states(&slots[1]), |body| &body.velocity),
        ]
    }

    #[inline(always)]
    pub fn deltas<I: Isa>(&self, slots: &Slots) -> [Twists<D, I>; 2] {
        [
            D::gather_twists(&self.states(&slots[0]), |body| &body.delta),
            D::gather_twists(&self.states(&slots[1]), |body| &body.delta),
        ]
    }

    #[inline(always)]
    pub fn set_velocities<I: Isa>(&self, slots: &Slots, velocities: &[Twists<D, I>; 2]) {
        for side in 0..2 {
            let packed = D::pack_twists(&velocities[side]);
            for lane in 0..LANES {
                if self.writable.contains(&slots[side][lane]) {
                    // SAFETY: no other batch has this slot, by the promise made to `new`.
                    unsafe { self.states.get_mut(slots[side][lane] as usize) }.velocity = packed[lane];
                }
            }
        }
    }

    #[inline(always)]
    pub fn inertials(&self, slots: &[u32; LANES]) -> [&Inertial<D>; LANES] {
        let mut records = [&self.inertials[0]; LANES];
        for lane in 0..LANES {
            records[lane] = &self.inertials[slots[lane] as usize];
        }
        records
    }

    /// A body that is not `pushed` acts as if it were infinitely heavy.
    #[inline(always)]
    pub fn masses<I: Isa>(&self, slots: &Slots, pushed: [Mask<I>; 2]) -> Masses<D, I> {
        let mut masses = Masses::<D, I>::zeroed();
        for side in 0..2 {
            let (records, scale) = (self.inertials(&slots[side]), pushed[side].keep(Lanes::splat(1.0)));
            masses.linear[side] = <D::Vectors<I>>::gather(&records, |body| body.inverse_mass) * scale;
            masses.angular[side] = D::gather_inertias::<I, _>(&records, |body| &body.inverse_inertia) * scale;
        }
        masses
    }

    #[inline(always)]
    fn states(&self, slots: &[u32; LANES]) -> [&SolverBody<D>; LANES] {
        // SAFETY: the ground is never written.
        let mut records = [unsafe { self.states.get(0) }; LANES];
        for lane in 0..LANES {
            // SAFETY: only this batch writes its slots, and it does so after these references are gone.
            records[lane] = unsafe { self.states.get(slots[lane] as usize) };
        }
        records
    }
}
