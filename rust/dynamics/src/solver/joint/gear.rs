//! The passes over one batch of gears: a single locked row, on the two wheels and on what carries them.
//!
//! A colour keeps only a joint's two ends apart. So a gear with rigid carriers is in the overflow colour, where it has
//! a batch to itself and no other runs beside it.

use bytemuck::Zeroable;
use impetus_base::{Isa, LANES, Lanes, Mask};

use super::batch::{Head, Kind, Strain};
use super::bearable;
use super::line::{Line, gather_twists};
use super::row::{Row, Seat};
use super::sources::{Blanks, Sources, gather_details, store_states};
use crate::core::tuning::{MIN_TOLERANCE, SLOP, TOLERANCE};
use crate::core::{Mechanics, Twist, Twists, WideLinear};
use crate::joint::{Detail, Mesh};
use crate::solver::batch::{Records, StepContext, Sweep};
use crate::solver::bodies::{GroupBodies, Slots};
use crate::solver::exact::System;
use crate::solver::group::Lane;
use crate::solver::island::{Goal, IslandState};

/// How many times an error of phase counts. A ratio multiplies it on the other wheel, and the next gear does again.
const PHASE_WEIGHT: f32 = 16.0;

#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(in crate::solver) struct GearBatch<D: Mechanics, I: Isa> {
    pub(super) head: Head,
    /// Zero where there is none.
    carrier_slots: Slots,
    row: [Row<I>; 1],
    /// The speed that bodies which are not rigid give the row.
    drift: Lanes<I>,
    /// Turns the row's speed into that of a point.
    lever: Lanes<I>,
    /// How many times an error of that speed counts.
    weight: Lanes<I>,
    /// Of the ends, and of the carriers.
    lines: [Line<D, I>; 2],
    /// The load of a unit impulse.
    output: Twists<D, I>,
    strengths: [Lanes<I>; 2],
}

impl<D: Mechanics, I: Isa> Kind<D, I> for GearBatch<D, I> {
    #[inline(always)]
    fn prepare(&mut self, lanes: &[Lane; LANES], records: &Records<D>, bodies: &GroupBodies<D>) {
        let (blanks, blank, zero) = (Blanks::new(), Mesh::default(), Lanes::zero());
        let sources = Sources::gather(&blanks, lanes, records);
        let meshes = gather_details((lanes, records), &blank, Detail::mesh);
        for (index, (lane, mesh)) in lanes.iter().zip(meshes).enumerate() {
            for side in 0..2 {
                let slot = mesh.seats[side].map(|seat| lane.slots[0].wrapping_add_signed(seat));
                self.carrier_slots[side][index] = slot.unwrap_or(0);
            }
        }
        let data = [bodies.gather(&self.head.slots), bodies.gather(&self.carrier_slots)];
        for pair in 0..2 {
            let first = gather_twists(&meshes, |mesh| mesh.jacobians[2 * pair]);
            let jacobians = [first, gather_twists(&meshes, |mesh| mesh.jacobians[2 * pair + 1])];
            self.lines[pair] = Line::new(jacobians, &data[pair].masses([Lanes::splat(1.0).above(zero); 2]));
        }
        let [error, drift, ..] = Lanes::<I>::gather(&meshes, |mesh| [mesh.error, mesh.drift, 0.0, 0.0]);
        (self.drift, self.output) = (drift, gather_twists(&meshes, |mesh| mesh.output));
        self.lever = self.output.angular.largest().above(zero).select(data[0].radius(), Lanes::splat(1.0));
        self.head.driven = drift.abs().above(zero).to_bits();
        if self.head.yielding != 0 {
            self.strengths = self.head.strengths(lanes, records);
        }

        let [row] = &mut self.row;
        (row.position, row.limits) = (error, [zero; 2]);
        row.set_response(self.lines[0].response + self.lines[1].response);
        row.load(0, (&sources.specs, &sources.states), zero, self.head.parts, &records.context);
        self.apply(bodies, self.velocities(bodies), self.row[0].impulse());
    }

    #[inline(always)]
    fn sweep(&mut self, bodies: &GroupBodies<D>, live: Mask<I>, sweep: Sweep) -> Lanes<I> {
        if let Some(momentum) = sweep.momentum {
            self.row[0].extrapolate(live.keep(Lanes::splat(momentum)));
        }
        let velocities = self.velocities(bodies);
        let speed = self.speed(&velocities);
        let mut added = self.row[0].solve(0, speed, live, self.head.parts);
        if self.head.yielding != 0 {
            let share = bearable(&self.load(), self.strengths, live);
            added += self.row[0].scale(share);
        }
        self.apply(bodies, velocities, added);
        added.abs() * (self.lines[0].response + self.lines[1].response) * self.lever * self.weight
    }

    #[inline(always)]
    fn aim_move(&mut self, bodies: &GroupBodies<D>, context: &StepContext) -> Lanes<I> {
        let speed = self.speed(&self.velocities(bodies));
        let [row] = &mut self.row;
        let start = [row.position, speed];
        row.position += speed * context.dt;
        row.aim_move(0, start, speed, context) * self.lever * PHASE_WEIGHT
    }

    #[inline(always)]
    fn aim_impacts(&mut self, _: &GroupBodies<D>) -> Lanes<I> {
        self.row[0].aim_impacts()
    }

    #[inline(always)]
    fn store(&mut self, lanes: &[Lane; LANES], records: &Records<D>) {
        let results = (self.load(), Lanes::zero(), Lanes::zero());
        store_states((lanes, records), (&self.row, self.head.parts), results, |_, _| {});
    }

    #[inline(always)]
    fn strain(&self, bodies: &GroupBodies<D>) -> Strain<D, I> {
        Strain { load: self.load(), slip: self.speed(&self.velocities(bodies)).abs() * self.lever }
    }

    fn describe(&self, lane: usize, system: &mut System<D>) {
        let (first, mut room) = (system.row_count(), f32::INFINITY);
        if self.head.yielding >> lane & 1 != 0 {
            room = self.strengths[usize::from(self.output.angular.largest().lane(lane) > 0.0)].lane(lane);
        }
        system.member().arms = Some(Default::default());
        let seat = Seat { index: 0, lane, jacobians: self.lines[0].lane(lane) };
        self.row[0].describe(seat, self.head.parts, room, system);
        system.rows_from(first).iter_mut().for_each(|row| row.target -= self.drift.lane(lane));
    }

    fn impulse_at(&mut self, site: usize) -> &mut Lanes<I> {
        Row::at_site(&mut self.row, site)
    }
}

impl<D: Mechanics, I: Isa> GearBatch<D, I> {
    /// A later gear may speed a slow wheel up again, error and all. So an error counts against the speed of the
    /// gear's own wheels, and not that of the island's fastest.
    #[inline(always)]
    pub(super) fn weigh_errors(
        &mut self,
        (lanes, islands): (&[Lane; LANES], &[IslandState]),
        bodies: &GroupBodies<D>,
        context: &StepContext,
    ) {
        let ([a, b], [of_a, of_b]) = (bodies.gather(&self.head.slots).entries(), &self.lines[0].jacobians);
        let speed = of_a.power(&a).abs().max(of_b.power(&b).abs()) * self.lever;
        let own = (speed * TOLERANCE).max(Lanes::splat(MIN_TOLERANCE * SLOP * context.length_unit));
        let usual = lanes.each_ref().map(|lane| islands[lane.island as usize].tolerance(Goal::Forces));
        self.weight = (Lanes::from_array(usual) / own).max(Lanes::splat(1.0));
    }

    pub(super) fn carriers(&self, lane: usize) -> impl Iterator<Item = (u32, Twist<D>)> {
        let slots = self.carrier_slots.map(|side| side[lane]);
        slots.into_iter().zip(self.lines[1].lane(lane)).filter(|&(slot, _)| slot != 0)
    }

    #[inline(always)]
    fn velocities(&self, bodies: &GroupBodies<D>) -> [[Twists<D, I>; 2]; 2] {
        [bodies.velocities(&self.head.slots), bodies.velocities(&self.carrier_slots)]
    }

    #[inline(always)]
    fn speed(&self, [ends, carriers]: &[[Twists<D, I>; 2]; 2]) -> Lanes<I> {
        self.lines[0].speed(ends) + self.lines[1].speed(carriers) + self.drift
    }

    #[inline(always)]
    fn apply(
        &self,
        bodies: &GroupBodies<D>,
        [mut ends, mut carriers]: [[Twists<D, I>; 2]; 2],
        impulse: Lanes<I>,
    ) {
        self.lines[0].apply(&mut ends, impulse);
        self.lines[1].apply(&mut carriers, impulse);
        bodies.set_velocities(&self.head.slots, &ends);
        bodies.set_velocities(&self.carrier_slots, &carriers);
    }

    #[inline(always)]
    fn load(&self) -> Twists<D, I> {
        let impulse = self.row[0].impulse();
        Twists { linear: self.output.linear * impulse, angular: self.output.angular * impulse }
    }
}
