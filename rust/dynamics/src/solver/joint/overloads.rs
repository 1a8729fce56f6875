//! Joints that are asked for more than they can bear.
//!
//! A group is first solved as if no joint could break, which tells what is asked of each. If that is too much for any,
//! it is solved again, and the joints of that island *yield*: none passes more than its strength. So what breaks does
//! not stop what broke it, and shields the joints behind it.
//!
//! Those that are then torn apart break. Of those that only creep, just the most overloaded one does, since that may
//! relieve the others. They are weighed again in the next step.
#![allow(unsafe_code)]

use std::cmp::Reverse;

use impetus_base::{Isa, LANES};
use impetus_geometry::Linear;

use super::JointBatch;
use crate::core::tuning::IMPACT_FALL_STEPS;
use crate::core::{Mechanics, Twist};
use crate::joint::JointState;
use crate::solver::batch::Records;
use crate::solver::bodies::GroupBodies;
use crate::solver::group::{Group, Lane};

/// The share of its strength from which a joint counts as yielding.
const SPENT: f32 = 0.9;

/// A joint of which too much is asked.
#[derive(Clone, Copy)]
struct Overload<D: Mechanics> {
    /// Among the group's lanes.
    place: usize,
    asked: Twist<D>,
    is_spent: bool,
    is_torn: bool,
}

#[derive(Default)]
pub(in crate::solver) struct Overloads<D: Mechanics> {
    /// Of the group's bodies before the solve, if it has a joint that can break.
    velocities: Vec<Twist<D>>,
    found: Vec<Overload<D>>,
    /// By island.
    yields: Vec<bool>,
}

impl<D: Mechanics> Overloads<D> {
    pub fn begin(&mut self, group: &Group, bodies: &mut GroupBodies<D>) {
        self.found.clear();
        self.velocities.clear();
        if !group.breakable_joints.is_empty() {
            self.velocities.extend(group.slots().map(|slot| bodies.velocity(slot as u32)));
        }
    }

    /// After the first solve. Returns whether there is to be another, for which all is then ready.
    pub fn weigh<I: Isa>(
        &mut self,
        batches: &mut [JointBatch<D, I>],
        group: &Group,
        records: &Records<D>,
        bodies: &mut GroupBodies<D>,
    ) -> bool {
        if group.breakable_joints.is_empty() {
            return false;
        }
        let breakable = |lane: &Lane| !lane.is_empty() && records.headers[lane.source as usize].breakable;
        for (number, (batch, lanes)) in batches.iter().zip(group.joint_lanes.chunks(LANES)).enumerate() {
            if !lanes.iter().any(breakable) {
                continue;
            }
            let strains = strains(batch, bodies, records);
            for (index, lane) in lanes.iter().enumerate().filter(|(_, lane)| breakable(lane)) {
                let (place, asked) = (number * LANES + index, strains[index].0);
                if records.definitions[lane.source as usize].strength.is_passed_by(&asked) {
                    self.found.push(Overload { place, asked, is_spent: false, is_torn: false });
                }
            }
        }
        if self.found.is_empty() {
            return false;
        }

        self.yields.clear();
        self.yields.resize(group.islands.len(), false);
        self.found
            .iter()
            .for_each(|found| self.yields[group.joint_lanes[found.place].island as usize] = true);
        for (batch, lanes) in batches.iter_mut().zip(group.joint_lanes.chunks(LANES)) {
            let bit = |(index, lane): (usize, &Lane)| {
                u8::from(breakable(lane) && self.yields[lane.island as usize]) << index
            };
            batch.head_mut().yielding = lanes.iter().enumerate().map(bit).sum();
        }
        for (slot, &velocity) in group.slots().zip(&self.velocities) {
            *bodies.body_mut(slot as u32).0 = D::pack(velocity);
        }
        true
    }

    /// After the results are stored. It leaves a load beyond their strength in just the joints that are to break.
    pub fn judge<I: Isa>(
        &mut self,
        batches: &mut [JointBatch<D, I>],
        group: &Group,
        records: &Records<D>,
        bodies: &GroupBodies<D>,
    ) {
        if self.found.is_empty() {
            return;
        }
        let definition = |lane: &Lane| &records.definitions[lane.source as usize];
        // SAFETY: the joints are this group's, no batch is running, and each reference ends with its statement.
        let state_of = |lane: &Lane| unsafe { records.states.get_mut(lane.source as usize) };
        for together in self.found.chunk_by_mut(|a, b| a.place / LANES == b.place / LANES) {
            let strains = strains(&batches[together[0].place / LANES], bodies, records);
            for found in together {
                let (lane, (load, slip)) = (&group.joint_lanes[found.place], strains[found.place % LANES]);
                let body = &bodies.mass_data()[lane.slots[0] as usize];
                let creep =
                    (body.slop * records.context.inverse_dt).max(IMPACT_FALL_STEPS * body.fall.length());
                found.is_spent = definition(lane).strength.share_used_by(&load) >= SPENT;
                found.is_torn = found.is_spent && slip > creep;
            }
        }
        for (batch, lanes) in batches.iter_mut().zip(group.joint_lanes.chunks(LANES)) {
            let yielding = std::mem::take(&mut batch.head_mut().yielding);
            for (_, lane) in lanes.iter().enumerate().filter(|(index, _)| yielding >> index & 1 != 0) {
                // Loops of joints would keep any stress that the blow has left in them, as their warm start.
                let JointState { load, tension, .. } = *state_of(lane);
                let load = definition(lane).strength.borne_of(load);
                *state_of(lane) = JointState { load, tension, ..JointState::default() };
            }
        }

        self.found.sort_unstable_by_key(|found| {
            let (lane, definition) =
                (&group.joint_lanes[found.place], definition(&group.joint_lanes[found.place]));
            let share = definition.strength.share_used_by(&found.asked).to_bits();
            (lane.island, Reverse((found.is_torn, found.is_spent, share)), definition.order())
        });
        let island_of = |found: &Overload<D>| group.joint_lanes[found.place].island;
        for together in self.found.chunk_by(|a, b| island_of(a) == island_of(b)) {
            for found in together[..1].iter().chain(together[1..].iter().filter(|found| found.is_torn)) {
                state_of(&group.joint_lanes[found.place]).load = found.asked;
            }
        }
    }
}

/// The mean load of each lane, and the speed at which it slips.
pub(in crate::solver) fn strains<D: Mechanics, I: Isa>(
    batch: &JointBatch<D, I>,
    bodies: &GroupBodies<D>,
    records: &Records<D>,
) -> [(Twist<D>, f32); LANES] {
    let strain = I::vectorize(
        #[inline(always)]
        || batch.strain(bodies),
    );
    std::array::from_fn(|lane| (strain.load.lane(lane) * records.context.inverse_dt, strain.slip.lane(lane)))
}
