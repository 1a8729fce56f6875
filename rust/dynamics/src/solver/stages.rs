//! The solver's work on one group, from top to bottom. There are three solves, of which rest needs only the first.
//!
//! 1. **Forces.** Joints, and contacts that touch, hold against gravity and all other forces. Only these impulses
//!    warm start the next step, so no blow is struck twice. Bounces follow, each at its own time within the step.
//! 2. **The move.** Gaps may close but not be passed, and overlaps and the errors of joints shrink. The result
//!    says where the bodies go. It is then dropped, so it adds no energy.
//! 3. **Impacts.** From the forces again, the contacts that the move has closed stop closing.
#![allow(unsafe_code)]

use std::ops::Range;

use impetus_base::{Isa, LANES, StageWorker, Workers};
use smallvec::SmallVec;

use super::batch::{Batch, Records, Sweep};
use super::bodies::{GroupBodies, Progress, Velocity};
use super::contact::ContactBatch;
use super::exact::{Exact, Table};
use super::group::{Group, Lane};
use super::island::{Goal, IslandState};
use super::joint::{JointBatch, Overloads, strains};
use super::passes::{Batches, Pass, Shared};
use crate::contact::PairId;
use crate::core::{BodyId, Mechanics, Twist};

/// The least work for one thread. Even so little is shared, because its bodies then stay in that thread's cache.
const BATCH_GRAIN: usize = 2;
const BODY_GRAIN: usize = 32;
/// Rounds between two looks at the errors.
const ROUNDS_PER_CHECK: u32 = 2;
/// Multiples of the least rounds, after which a direct solve is the cheaper way to converge.
const PATIENCE: u32 = 4;

/// The memory that one thread solves groups in.
pub(super) struct Workspace<D: Mechanics, I: Isa> {
    contacts: Batches<D, I, ContactBatch<D, I>>,
    joints: Batches<D, I, JointBatch<D, I>>,
    islands: Vec<IslandState>,
    /// By slot within the group: whether the body's island is live.
    live_bodies: Vec<bool>,
    exact: Exact<D>,
    overloads: Overloads<D>,
    /// The pairs with a contact that has begun, in all groups of this step.
    pub began: Vec<PairId>,
}

impl<D: Mechanics, I: Isa> Workspace<D, I> {
    pub fn new() -> Self {
        let (contacts, joints) = (Batches::new(), Batches::new());
        Self {
            contacts,
            joints,
            islands: Vec::new(),
            live_bodies: Vec::new(),
            exact: Exact::default(),
            overloads: Overloads::default(),
            began: Vec::new(),
        }
    }
}

pub(super) struct GroupSolver<'a, D: Mechanics, I: Isa> {
    pub group: &'a Group,
    /// By slot.
    pub ids: &'a [BodyId],
    pub records: &'a Records<'a, D>,
    pub bodies: GroupBodies<'a, D>,
    pub workspace: &'a mut Workspace<D, I>,
}

/// A stage of the work that all threads share.
#[derive(Clone, Copy)]
enum Stage {
    Constraints(Pass),
    /// v ← v + β (v − v_previous) for the bodies of live islands.
    Extrapolate(f32),
    /// Keeps the velocity as both the one to end with and the move.
    Park,
    /// Swaps the velocity that the sweeps work on with the parked one.
    Swap,
}

impl<D: Mechanics, I: Isa> GroupSolver<'_, D, I> {
    pub fn run(&mut self, workers: &mut Workers) {
        if self.group.colours.is_empty() {
            return self.stages([Stage::Park].into_iter(), workers);
        }
        self.workspace.overloads.begin(self.group, &mut self.bodies);
        self.solve(workers);
        let Workspace { joints, overloads, .. } = self.workspace;
        if overloads.weigh(&mut joints.batches, self.group, self.records, &mut self.bodies) {
            self.solve(workers);
        }
        self.stages([Stage::Constraints(Pass::Store)].into_iter(), workers);
        let Workspace { joints, overloads, .. } = self.workspace;
        overloads.judge(&mut joints.batches, self.group, self.records, &self.bodies);
        self.finish();
    }

    /// Solves the impact of a group that is seated in a row, and nothing else. Returns what that adds to the mean
    /// load of each joint.
    pub fn strike(&mut self) -> SmallVec<[Twist<D>; 2]> {
        let workers = &mut Workers::alone();
        self.begin();
        self.stages([Stage::Constraints(Pass::Prepare)].into_iter(), workers);
        // The step's forces have had their effect already.
        for slot in self.group.slots() {
            *self.bodies.body_mut(slot as u32).0 = self.bodies.mass_data()[slot].entry;
        }
        let loads = |solver: &Self| {
            let batches = &solver.workspace.joints.batches[..solver.group.joint_lanes.len() / LANES];
            let load = |batch| strains(batch, &solver.bodies, solver.records)[0].0;
            SmallVec::<[_; 2]>::from_iter(batches.iter().map(load))
        };
        let before = loads(self);
        self.with_table(|exact, table, islands| exact.strike(table, islands));
        self.stages([Stage::Constraints(Pass::Store)].into_iter(), workers);
        loads(self).into_iter().zip(before).map(|(after, before)| after - before).collect()
    }

    /// It changes nothing but the batches and the solver's bodies, so it can be repeated.
    fn solve(&mut self, workers: &mut Workers) {
        self.begin();
        self.stages([Stage::Constraints(Pass::Prepare)].into_iter(), workers);
        let Workspace { contacts, islands, .. } = self.workspace;
        contacts.gather_errors(&self.group.contact_lanes, islands);
        islands.iter_mut().for_each(IslandState::note_overlap);
        self.converge(Goal::Forces, workers);
        self.stages([Stage::Park].into_iter(), workers);
        self.bounce();

        self.enliven(|_| true);
        self.stages([Stage::Constraints(Pass::AimMove)].into_iter(), workers);
        if self.judge(Goal::Move, 0.0) {
            for island in &mut self.workspace.islands {
                (island.is_corrected, island.first_error) = (island.is_live, island.error);
            }
            self.converge(Goal::Move, workers);
        }
        self.stages([Stage::Swap].into_iter(), workers);

        if self.enliven(|island| island.is_corrected) {
            self.stages([Stage::Constraints(Pass::AimImpacts)].into_iter(), workers);
            if self.judge(Goal::Impacts, 0.0) {
                self.converge(Goal::Impacts, workers);
            }
        }
        self.with_table(|exact, table, _| exact.report_bounces(table));
    }

    fn begin(&mut self) {
        let Workspace { contacts, joints, islands, .. } = self.workspace;
        contacts.make_room_for(&self.group.contact_lanes);
        joints.make_room_for(&self.group.joint_lanes);
        islands.clear();
        islands.extend(self.group.islands.iter().map(|island| {
            let bodies = &self.bodies.mass_data()[island.slots.clone()];
            IslandState::of(bodies, island, &self.records.context)
        }));
        self.enliven(|_| true);
    }

    /// Iterates each live island until more rounds are not worth their time.
    fn converge(&mut self, goal: Goal, workers: &mut Workers) {
        let least = self.records.context.rounds;
        let first = if goal == Goal::Forces { least } else { least.div_ceil(2) };
        let (mut done, mut end) = (0, first);
        loop {
            let sweep = |momentum, measures| Stage::Constraints(Pass::Sweep(Sweep { momentum, measures }));
            let stages = (done..end).flat_map(|round| {
                // Nesterov's schedule. It makes a slow error fall with the square of the rounds.
                let momentum = round as f32 / (round + 2) as f32;
                [Stage::Extrapolate(momentum), sweep(Some(momentum), false), sweep(None, round + 1 == end)]
            });
            self.stages(stages, workers);
            if goal == Goal::Forces && done == 0 {
                self.measure_heaps();
            }
            if !self.judge(goal, end as f32 / first as f32) {
                return;
            }
            if (done + 1..=end).contains(&(PATIENCE * least)) {
                self.with_table(|exact, table, islands| exact.solve(table, islands, goal));
                if !self.retire(|_| true) {
                    return;
                }
            }
            (done, end) = (end, end + end.min(ROUNDS_PER_CHECK));
        }
    }

    fn measure_heaps(&mut self) {
        let islands = self.workspace.islands.iter_mut().zip(&self.group.islands);
        for (island, planned) in islands.filter(|(island, _)| !island.is_sparse) {
            let bodies = &self.bodies.mass_data()[planned.slots.clone()];
            island.measure_heap(
                bodies,
                planned.slots.clone().map(|slot| self.bodies.velocity(slot as u32).linear),
            );
            let ids = self.ids[planned.slots.clone()].iter();
            island.measure_depth(bodies, ids.map(|&id| self.records.bodies[id].state.centre));
        }
    }

    /// Leaves live the islands whose error in the last pass was too large. Returns whether there are any.
    fn judge(&mut self, goal: Goal, effort: f32) -> bool {
        let Workspace { contacts, joints, islands, .. } = self.workspace;
        islands.iter_mut().for_each(|island| island.error = 0.0);
        contacts.gather_errors(&self.group.contact_lanes, islands);
        joints.gather_errors(&self.group.joint_lanes, islands);
        for (island, planned) in islands.iter_mut().zip(&self.group.islands).filter(|_| goal == Goal::Forces)
        {
            let is_eased = || island.error > island.tolerance(goal) && !island.is_unsettled(goal, effort);
            if island.is_live && island.is_sparse && planned.joints > 0 && planned.loops > 0 && is_eased() {
                let bodies = &self.bodies.mass_data()[planned.slots.clone()];
                island.measure_gain(
                    bodies,
                    planned.slots.clone().map(|slot| self.bodies.velocity(slot as u32)),
                );
            }
        }
        self.retire(|island| island.is_unsettled(goal, effort))
    }

    /// Returns whether any island is live.
    fn enliven(&mut self, is_live: impl Fn(&IslandState) -> bool) -> bool {
        let Workspace { contacts, joints, islands, live_bodies, .. } = self.workspace;
        islands.iter_mut().for_each(|island| island.is_live = is_live(island));
        if !islands.iter().any(|island| island.is_live) {
            return false;
        }
        contacts.enliven(&self.group.contact_lanes, islands);
        joints.enliven(&self.group.joint_lanes, islands);
        live_bodies.clear();
        for (island, planned) in islands.iter().zip(&self.group.islands) {
            live_bodies.extend(std::iter::repeat_n(island.is_live, planned.slots.len()));
        }
        true
    }

    /// Like `enliven`, for those of the live islands that stay so.
    fn retire(&mut self, stays: impl Fn(&IslandState) -> bool) -> bool {
        let Workspace { contacts, joints, islands, live_bodies, .. } = self.workspace;
        let (first, mut any_live) = (self.group.slots().start, false);
        for (island, planned) in islands.iter_mut().zip(&self.group.islands) {
            island.is_live = island.is_live && stays(island);
            any_live |= island.is_live;
            let own = &mut live_bodies[planned.slots.start - first..planned.slots.end - first];
            if !island.is_live && own[0] {
                own.fill(false);
            }
        }
        if any_live && islands.len() > 1 {
            contacts.retire(&self.group.contact_lanes, islands);
            joints.retire(&self.group.joint_lanes, islands);
        }
        any_live
    }

    /// Runs the bounces of the islands that have an impact, and are shots or have a contact that bounces or may break.
    fn bounce(&mut self) {
        let Workspace { contacts, islands, .. } = self.workspace;
        let batches = || contacts.batches.iter().zip(self.group.contact_lanes.chunks(LANES));
        if batches().all(|(batch, _)| batch.bouncy | batch.fragile == 0)
            && !islands.iter().any(|island| island.is_shot)
        {
            return;
        }
        islands.iter_mut().for_each(|island| (island.is_bouncy, island.is_live) = (island.is_shot, false));
        for (batch, lanes) in batches() {
            let impacts = I::vectorize(
                #[inline(always)]
                || batch.impacts(&self.bodies),
            );
            for (bit, lane) in lanes.iter().enumerate().filter(|(_, lane)| !lane.is_empty()) {
                let island = &mut islands[lane.island as usize];
                island.is_bouncy |= batch.bouncy >> bit & 1 != 0;
                island.is_live |= impacts >> bit & 1 != 0;
                // In a heap, only a blow on the contact itself is worth that work.
                if batch.fragile >> bit & 1 != 0 && (island.is_sparse || impacts >> bit & 1 != 0) {
                    island.is_bouncy |= 2.0 * island.mass * island.speed > batch.least_blow(bit);
                }
            }
        }
        if self.enliven(|island| island.is_live && island.is_bouncy) {
            self.with_table(|exact, table, islands| exact.bounce(table, islands));
        }
    }

    fn with_table(&mut self, work: impl FnOnce(&mut Exact<D>, &mut Table<D, I>, &mut [IslandState])) {
        let Workspace { contacts, joints, islands, exact, .. } = self.workspace;
        let serial = &|slot: u32| self.records.bodies.serial(self.ids[slot as usize]);
        let (group, bodies, context) = (self.group, &mut self.bodies, &self.records.context);
        work(exact, &mut Table { group, bodies, contacts, joints, serial, context }, islands);
    }

    /// Notes the islands that must stay awake, and the contacts that have begun.
    fn finish(&mut self) {
        let Workspace { contacts, joints, began, .. } = self.workspace;
        let (contacts, joints, group) = (contacts.batches.iter(), joints.batches.iter(), self.group);
        let carried = flagged(contacts.clone().map(Batch::driven), &group.contact_lanes);
        for lane in carried.chain(flagged(joints.map(Batch::driven), &group.joint_lanes)) {
            self.bodies.body_mut(lane.slots[0]).1.is_driven = true;
        }
        began.extend(
            flagged(contacts.map(|batch| batch.began), &group.contact_lanes).map(|lane| PairId(lane.source)),
        );
    }

    fn stages(&mut self, stages: impl Iterator<Item = Stage> + Clone + Sync, workers: &mut Workers) {
        let (group, bodies) = (self.group, &self.bodies);
        let Workspace { contacts, joints, islands, live_bodies, .. } = self.workspace;
        let shared = &Shared { records: self.records, bodies, islands, is_parallel: workers.size() > 1 };
        let (contacts, joints) = (contacts.start(&group.contact_lanes), joints.start(&group.joint_lanes));
        let over_constraints = |pass: Pass, worker: &mut StageWorker| {
            for colour in &group.colours {
                // A thread takes the same share of both lists, which lie in the same order of regions.
                let total = colour.contacts.len() + colour.joints.len();
                worker.share(total, if colour.is_overflow { total } else { BATCH_GRAIN }, |block| {
                    // SAFETY: the threads' shares do not overlap.
                    unsafe {
                        joints.run::<D, I>(pass, share(&colour.joints, &block, total), shared);
                        contacts.run::<D, I>(pass, share(&colour.contacts, &block, total), shared);
                    }
                });
            }
        };
        let slots = group.slots();
        workers.run_stages(|worker| {
            for stage in stages.clone() {
                if let Stage::Constraints(pass) = stage {
                    over_constraints(pass, worker);
                    continue;
                }
                worker.share(slots.len(), BODY_GRAIN, |part| {
                    // SAFETY: the parts do not overlap.
                    let own = unsafe { bodies.part(slots.start + part.start..slots.start + part.end) };
                    I::vectorize(
                        #[inline(always)]
                        || over_bodies(stage, own, live_bodies.get(part.clone()).unwrap_or_default()),
                    );
                });
            }
        });
    }
}

#[inline(always)]
fn over_bodies<D: Mechanics>(
    stage: Stage,
    (velocities, progress): (&mut [Velocity<D>], &mut [Progress<D>]),
    live: &[bool],
) {
    let bodies = velocities.iter_mut().map(|velocity| &mut velocity.packed).zip(progress);
    match stage {
        Stage::Extrapolate(momentum) => {
            for ((velocity, progress), _) in bodies.zip(live).filter(|(_, live)| **live) {
                let previous = std::mem::replace(&mut progress.previous, *velocity);
                if momentum > 0.0 {
                    let floats: &mut [f32] = bytemuck::cast_slice_mut(std::slice::from_mut(velocity));
                    let earlier: &[f32] = bytemuck::cast_slice(std::slice::from_ref(&previous));
                    floats
                        .iter_mut()
                        .zip(earlier)
                        .for_each(|(now, before)| *now += (*now - before) * momentum);
                }
            }
        }
        Stage::Park => {
            for (velocity, progress) in bodies {
                progress.parked = *velocity;
                progress.note_move(D::unpack(velocity));
                progress.forced[1] = progress.spin;
            }
        }
        Stage::Swap => bodies.for_each(|(velocity, progress)| std::mem::swap(velocity, &mut progress.parked)),
        Stage::Constraints(_) => {}
    }
}

/// The lanes whose bit is set in their batch's flags.
fn flagged(flags: impl Iterator<Item = u8>, lanes: &[Lane]) -> impl Iterator<Item = &Lane> {
    flags.zip(lanes.chunks(LANES)).filter(|&(bits, _)| bits != 0).flat_map(|(bits, lanes)| {
        (0..)
            .zip(lanes)
            .filter(move |(bit, lane)| bits >> bit & 1 != 0 && !lane.is_empty())
            .map(|(_, lane)| lane)
    })
}

/// The part of `batches` that `block` is of `0..total`.
#[inline]
fn share(batches: &Range<usize>, block: &Range<usize>, total: usize) -> Range<usize> {
    let bound = |index: usize| batches.start + batches.len() * index / total;
    bound(block.start)..bound(block.end)
}
