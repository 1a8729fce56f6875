//! Runs one pass over the batches of one kind.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Zeroable;
use impetus_base::{Disjoint, Isa, LANES, Lanes};

use super::batch::{Batch, Records, Sweep};
use super::bodies::GroupBodies;
use super::group::Lane;
use super::island::IslandState;
use crate::core::Mechanics;

/// Batches beyond this, which no core's own cache holds, are requested ahead of their turn.
const CACHE_BYTES: usize = 2 << 20;
const AHEAD: usize = 3;

/// The methods of [`Batch`].
#[derive(Clone, Copy)]
pub(super) enum Pass {
    Prepare,
    Sweep(Sweep),
    AimMove,
    AimImpacts,
    Store,
}

/// What the leading thread and a batch tell each other. It lies apart from the batch, which can then stay in the
/// cache of the thread that solves it.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(32))]
struct Status {
    /// One for the lanes whose island is live.
    live: [f32; LANES],
    errors: [f32; LANES],
    any_live: bool,
}

impl Status {
    #[inline]
    fn follow(&mut self, lanes: &[Lane; LANES], islands: &[IslandState]) {
        self.any_live = false;
        for (live, lane) in self.live.iter_mut().zip(lanes) {
            let is_live = !lane.is_empty() & islands[lane.island as usize].is_live;
            (*live, self.any_live) = (f32::from(is_live), self.any_live | is_live);
        }
    }
}

/// The batches of one kind.
pub(super) struct Batches<D, I, B> {
    pub batches: Vec<B>,
    statuses: Vec<Status>,
    kernels: PhantomData<fn() -> (D, I)>,
}

/// What the batches of one group share.
pub(super) struct Shared<'a, D: Mechanics> {
    pub records: &'a Records<'a, D>,
    pub bodies: &'a GroupBodies<'a, D>,
    pub islands: &'a [IslandState],
    /// Whether more than one thread is at work.
    pub is_parallel: bool,
}

/// Batches while threads work on them.
pub(super) struct Running<'a, B> {
    batches: Disjoint<'a, B>,
    statuses: Disjoint<'a, Status>,
    lanes: &'a [[Lane; LANES]],
}

impl<D: Mechanics, I: Isa, B: Batch<D, I>> Batches<D, I, B> {
    pub fn new() -> Self {
        Self { batches: Vec::new(), statuses: Vec::new(), kernels: PhantomData }
    }

    pub fn make_room_for(&mut self, lanes: &[Lane]) {
        self.batches.resize(self.batches.len().max(lanes.len() / LANES), Zeroable::zeroed());
        self.statuses.resize(lanes.len() / LANES, Zeroable::zeroed());
    }

    /// Tells each lane whether its island is live.
    pub fn enliven(&mut self, lanes: &[Lane], islands: &[IslandState]) {
        if islands.iter().all(|island| island.is_live) {
            return self.statuses.fill(Status { live: [1.0; LANES], errors: [0.0; LANES], any_live: true });
        }
        for (status, lanes) in self.statuses.iter_mut().zip(lanes.as_chunks::<LANES>().0) {
            status.follow(lanes, islands);
        }
    }

    /// Likewise, if no island has come to life.
    pub fn retire(&mut self, lanes: &[Lane], islands: &[IslandState]) {
        let batches = self.statuses.iter_mut().zip(lanes.as_chunks::<LANES>().0);
        batches
            .filter(|(status, _)| status.any_live)
            .for_each(|(status, lanes)| status.follow(lanes, islands));
    }

    /// Raises each island's error to that of its lanes in the last pass.
    pub fn gather_errors(&self, lanes: &[Lane], islands: &mut [IslandState]) {
        let greater = |most: f32, error: f32| if error > most { error } else { most };
        if let [island] = islands {
            let mut most = [island.error; LANES];
            for status in &self.statuses {
                (0..LANES).for_each(|lane| most[lane] = greater(most[lane], status.errors[lane]));
            }
            return island.error = most.into_iter().fold(0.0, greater);
        }
        let batches = self.statuses.iter().zip(lanes.as_chunks::<LANES>().0);
        for (status, lanes) in batches.filter(|(status, _)| status.any_live) {
            for (&error, lane) in status.errors.iter().zip(lanes) {
                let island = &mut islands[lane.island as usize];
                island.error = greater(island.error, error);
            }
        }
    }

    /// The batch and the lane of each constraint of a live island.
    pub fn live_lanes<'a>(&'a self, lanes: &'a [Lane]) -> impl Iterator<Item = (usize, usize)> {
        let batches = self.statuses.iter().enumerate().filter(|(_, status)| status.any_live);
        batches.flat_map(move |(batch, status)| {
            let is_live =
                move |&lane: &usize| status.live[lane] > 0.0 && !lanes[batch * LANES + lane].is_empty();
            (0..LANES).filter(is_live).map(move |lane| (batch, lane))
        })
    }

    pub fn start<'a>(&'a mut self, lanes: &'a [Lane]) -> Running<'a, B> {
        let (batches, statuses) = (Disjoint::new(&mut self.batches), Disjoint::new(&mut self.statuses));
        Running { batches, statuses, lanes: lanes.as_chunks().0 }
    }
}

impl<B> Running<'_, B> {
    /// # Safety
    /// No other thread may be running any of these batches.
    pub unsafe fn run<D: Mechanics, I: Isa>(&self, pass: Pass, range: Range<usize>, shared: &Shared<D>)
    where
        B: Batch<D, I>,
    {
        if range.is_empty() {
            return;
        }
        // SAFETY: by the caller's promise.
        let (batches, statuses) =
            unsafe { (self.batches.slice_mut(range.clone()), self.statuses.slice_mut(range.clone())) };
        let (lanes, &Shared { records, bodies, islands, .. }) = (&self.lanes[range], shared);
        let is_large = self.lanes.len() * size_of::<B>() > CACHE_BYTES;
        let prefetches = [is_large, shared.is_parallel || bodies.bytes() > CACHE_BYTES / 4];
        match pass {
            Pass::Prepare => with_records::<D, I, B>(
                (batches, statuses, lanes),
                records,
                #[inline(always)]
                |batch, lanes| batch.prepare(lanes, records, islands, bodies),
            ),
            Pass::Sweep(sweep) => with_live::<D, I, B>(
                (batches, statuses, bodies, prefetches),
                #[inline(always)]
                |batch, live| batch.sweep(bodies, live.above(Lanes::zero()), sweep),
            ),
            Pass::AimMove => with_live::<D, I, B>(
                (batches, statuses, bodies, [false; 2]),
                #[inline(always)]
                |batch, _| batch.aim_move(bodies, &records.context),
            ),
            Pass::AimImpacts => with_live::<D, I, B>(
                (batches, statuses, bodies, [false; 2]),
                #[inline(always)]
                |batch, _| batch.aim_impacts(bodies),
            ),
            Pass::Store => with_records::<D, I, B>(
                (batches, statuses, lanes),
                records,
                #[inline(always)]
                |batch, lanes| {
                    batch.store(lanes, records);
                    Lanes::zero()
                },
            ),
        }
    }
}

#[inline(never)]
fn with_records<D: Mechanics, I: Isa, B: Batch<D, I>>(
    (batches, statuses, lanes): (&mut [B], &mut [Status], &[[Lane; LANES]]),
    records: &Records<D>,
    work: impl Fn(&mut B, &[Lane; LANES]) -> Lanes<I>,
) {
    I::vectorize(
        #[inline(always)]
        || {
            B::prefetch_records(&lanes[0], records);
            for (index, batch) in batches.iter_mut().enumerate() {
                if let Some(next) = lanes.get(index + 1) {
                    B::prefetch_records(next, records);
                }
                statuses[index].errors = work(batch, &lanes[index]).to_array();
            }
        },
    );
}

/// `prefetches` says whether to request the batches ahead, and their bodies.
#[inline(never)]
fn with_live<D: Mechanics, I: Isa, B: Batch<D, I>>(
    (batches, statuses, bodies, prefetches): (&mut [B], &mut [Status], &GroupBodies<D>, [bool; 2]),
    work: impl Fn(&mut B, Lanes<I>) -> Lanes<I>,
) {
    I::vectorize(
        #[inline(always)]
        || {
            for (index, status) in statuses.iter_mut().enumerate().filter(|(_, status)| status.any_live) {
                if let Some(later) = batches.get(index + AHEAD + 1).filter(|_| prefetches[0]) {
                    later.prefetch(&batches[index]);
                }
                if prefetches[1] {
                    let first = if index == 0 { 1 } else { index + AHEAD };
                    for next in batches.get(first..batches.len().min(index + AHEAD + 1)).unwrap_or_default() {
                        bodies.prefetch(next.slots());
                    }
                }
                let live = Lanes::<I>::from_array(status.live);
                status.errors = live.above(Lanes::zero()).keep(work(&mut batches[index], live)).to_array();
            }
        },
    );
}
