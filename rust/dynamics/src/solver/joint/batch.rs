//! A batch of joints, which is of the kind that their parts ask for.

use bytemuck::Zeroable;
use impetus_base::{Isa, LANES, Lanes, Mask, prefetch_bytes};

use super::frames::FrameBatch;
use super::gear::GearBatch;
use super::rope::RopeBatch;
use super::tyre::TyreBatch;
use crate::core::{Mechanics, Twist, Twists};
use crate::joint::{JointState, Parts, Spec, Strength};
use crate::solver::batch::{Batch, Records, StepContext, Sweep};
use crate::solver::bodies::{GroupBodies, Slots};
use crate::solver::exact::System;
use crate::solver::group::Lane;
use crate::solver::island::IslandState;

/// What every kind of batch begins with.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub(super) struct Head {
    /// In the order of the joints' ends.
    pub slots: Slots,
    pub parts: Parts,
    /// A bit for each lane that keeps its island awake.
    pub driven: u8,
    /// A bit for each lane that passes no more than its strength. None is set between steps.
    pub yielding: u8,
}

impl Head {
    /// The greatest impulse and angular impulse of each lane.
    #[inline(always)]
    pub fn strengths<D: Mechanics, I: Isa>(
        &self,
        lanes: &[Lane; LANES],
        records: &Records<D>,
    ) -> [Lanes<I>; 2] {
        let mut strengths = [&Strength::UNBREAKABLE; LANES];
        for (index, lane) in lanes.iter().enumerate() {
            if self.yielding >> index & 1 != 0 && !lane.is_empty() {
                strengths[index] = &records.definitions[lane.source as usize].strength;
            }
        }
        let [force, torque, ..] = Lanes::<I>::gather(&strengths, |most| [most.force, most.torque, 0.0, 0.0]);
        [force * records.context.dt, torque * records.context.dt]
    }
}

/// What eight joints have borne in a step.
pub(super) struct Strain<D: Mechanics, I: Isa> {
    /// The impulse on the second body, and the angular impulse about its anchor.
    pub load: Twists<D, I>,
    /// The speed at which it gives way to that.
    pub slip: Lanes<I>,
}

/// The passes of [`Batch`], for joints of one kind.
pub(super) trait Kind<D: Mechanics, I: Isa> {
    /// Its head is ready.
    fn prepare(&mut self, lanes: &[Lane; LANES], records: &Records<D>, bodies: &GroupBodies<D>);

    fn sweep(&mut self, bodies: &GroupBodies<D>, live: Mask<I>, sweep: Sweep) -> Lanes<I>;

    fn aim_move(&mut self, bodies: &GroupBodies<D>, context: &StepContext) -> Lanes<I>;

    fn aim_impacts(&mut self, bodies: &GroupBodies<D>) -> Lanes<I>;

    fn store(&mut self, lanes: &[Lane; LANES], records: &Records<D>);

    /// After the last solve.
    fn strain(&self, bodies: &GroupBodies<D>) -> Strain<D, I>;

    fn describe(&self, lane: usize, system: &mut System<D>);

    /// The impulses of the row that `describe` gave this site.
    fn impulse_at(&mut self, site: usize) -> &mut Lanes<I>;
}

#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(u8)]
pub(in crate::solver) enum JointBatch<D: Mechanics, I: Isa> {
    Frames(FrameBatch<D, I>) = 0,
    Ropes(RopeBatch<D, I>),
    Gears(GearBatch<D, I>),
    Tyres(TyreBatch<D, I>),
}

macro_rules! of_any_kind {
    ($any:expr, $batch:ident => $work:expr) => {
        match $any {
            JointBatch::Frames($batch) => $work,
            JointBatch::Ropes($batch) => $work,
            JointBatch::Gears($batch) => $work,
            JointBatch::Tyres($batch) => $work,
        }
    };
}

impl<D: Mechanics, I: Isa> JointBatch<D, I> {
    #[inline(always)]
    pub(super) fn head_mut(&mut self) -> &mut Head {
        of_any_kind!(self, batch => &mut batch.head)
    }

    #[inline(always)]
    pub(super) fn strain(&self, bodies: &GroupBodies<D>) -> Strain<D, I> {
        of_any_kind!(self, batch => batch.strain(bodies))
    }

    /// The slots of a lane's rigid bodies beyond its two ends, with their Jacobians.
    pub fn carriers(&self, lane: usize) -> impl Iterator<Item = (u32, Twist<D>)> {
        let gears = if let Self::Gears(gears) = self { Some(gears) } else { None };
        gears.into_iter().flat_map(move |gears| gears.carriers(lane))
    }

    #[inline(always)]
    fn suit(&mut self, parts: Parts) {
        let suits = match self {
            Self::Frames(_) => !parts.has(Parts::ROPE | Parts::GEAR | Parts::TYRE),
            Self::Ropes(_) => parts.has(Parts::ROPE),
            Self::Gears(_) => parts.has(Parts::GEAR),
            Self::Tyres(_) => parts.has(Parts::TYRE),
        };
        if !suits {
            self.change_kind(parts);
        }
    }

    #[inline(never)]
    fn change_kind(&mut self, parts: Parts) {
        *self = if parts.has(Parts::ROPE) {
            Self::Ropes(Zeroable::zeroed())
        } else if parts.has(Parts::GEAR) {
            Self::Gears(Zeroable::zeroed())
        } else if parts.has(Parts::TYRE) {
            Self::Tyres(Zeroable::zeroed())
        } else {
            Self::Frames(Zeroable::zeroed())
        };
    }
}

impl<D: Mechanics, I: Isa> Batch<D, I> for JointBatch<D, I> {
    #[inline(always)]
    fn slots(&self) -> &Slots {
        of_any_kind!(self, batch => &batch.head.slots)
    }

    #[inline(always)]
    fn prefetch_records(lanes: &[Lane; LANES], records: &Records<D>) {
        let is_plain = records.headers[lanes[0].source as usize].parts.rows().len() == 0;
        for id in lanes.iter().filter(|lane| !lane.is_empty()).map(|lane| lane.source as usize) {
            prefetch_bytes(records.states.address(id), if is_plain { 1 } else { size_of::<JointState<D>>() });
            prefetch_bytes(&records.specs[id], if is_plain { 1 } else { size_of::<Spec<D>>() });
        }
    }

    #[inline(always)]
    fn prefetch(&self, _: &Self) {
        prefetch_bytes(self, align_of::<Self>() + FrameBatch::<D, I>::COMMON_BYTES);
    }

    #[inline(always)]
    fn prepare(
        &mut self,
        lanes: &[Lane; LANES],
        records: &Records<D>,
        islands: &[IslandState],
        bodies: &GroupBodies<D>,
    ) -> Lanes<I> {
        let parts = records.headers[lanes[0].source as usize].parts;
        self.suit(parts);
        let head = self.head_mut();
        head.parts = parts;
        for (index, lane) in lanes.iter().enumerate() {
            for side in 0..2 {
                head.slots[side][index] = lane.slots[(side ^ lane.index as usize) & 1];
            }
        }
        of_any_kind!(self, batch => batch.prepare(lanes, records, bodies));
        if let Self::Gears(gears) = self {
            gears.weigh_errors((lanes, islands), bodies, &records.context);
        }
        Lanes::zero()
    }

    #[inline(always)]
    fn sweep(&mut self, bodies: &GroupBodies<D>, live: Mask<I>, sweep: Sweep) -> Lanes<I> {
        of_any_kind!(self, batch => batch.sweep(bodies, live, sweep))
    }

    #[inline(always)]
    fn aim_move(&mut self, bodies: &GroupBodies<D>, context: &StepContext) -> Lanes<I> {
        of_any_kind!(self, batch => batch.aim_move(bodies, context))
    }

    #[inline(always)]
    fn aim_impacts(&mut self, bodies: &GroupBodies<D>) -> Lanes<I> {
        of_any_kind!(self, batch => batch.aim_impacts(bodies))
    }

    #[inline(always)]
    fn store(&mut self, lanes: &[Lane; LANES], records: &Records<D>) {
        of_any_kind!(self, batch => batch.store(lanes, records));
    }

    fn driven(&self) -> u8 {
        of_any_kind!(self, batch => batch.head.driven)
    }

    fn describe(&self, lane: usize, system: &mut System<D>) {
        of_any_kind!(self, batch => batch.describe(lane, system));
    }

    fn add_impulse(&mut self, lane: usize, site: u8, impulse: f32) {
        of_any_kind!(self, batch => batch.impulse_at(site.into())).add_to_lane(lane, impulse);
    }
}
