//! The passes over one batch of ropes, or of pulleys.
//!
//! A rope has one *leg*, between its anchors. A pulley has two, each from a pivot to an anchor. The first row acts on
//! the whole length. A winch is a second row, whose limit moves in and whose impulse is bounded. A pulley's further
//! rows stop each anchor at its pivot.

use bytemuck::Zeroable;
use impetus_base::{Isa, LANES, Lanes, Mask};

use super::batch::{Head, Kind, Strain};
use super::line::Line;
use super::locked_responses;
use super::row::{FURTHER_SITES, Row, Seat};
use super::sources::{Blanks, Sources, gather_details, store_details, store_states};
use super::sway::Sway;
use crate::core::tuning::{MAX_MOTOR_GAIN, SLOP};
use crate::core::{Anchors, Mechanics, Twists, WideLinear, from_quad};
use crate::joint::{Cord, Detail, NO_LIMIT, Parts, WINCH};
use crate::solver::batch::{Records, StepContext, Sweep, shrinkage};
use crate::solver::bodies::GroupBodies;
use crate::solver::exact::System;
use crate::solver::group::Lane;

const ROWS: usize = 3;
/// The share of its greatest impulse at which a winch counts as stalled.
const STALLED: f32 = 0.999;

#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(in crate::solver) struct RopeBatch<D: Mechanics, I: Isa> {
    pub(super) head: Head,
    lines: [Line<D, I>; ROWS],
    rows: [Row<I>; ROWS],
    /// The speed that each row has with its bodies at rest, because its limit moves.
    drifts: [Lanes<I>; ROWS],
    /// How many times each leg counts.
    weights: [Lanes<I>; 2],
    sways: [Sway<D, I>; 2],
    most_reeling: Lanes<I>,
    /// Of the first row, while any lane yields.
    strength: Lanes<I>,
    /// At the start of the step.
    anchors: Anchors<D, I>,
    spans: [D::Vectors<I>; 2],
    entering: [D::Vectors<I>; 2],
    /// The pull in the solve of the forces.
    tension: Lanes<I>,
}

impl<D: Mechanics, I: Isa> Kind<D, I> for RopeBatch<D, I> {
    #[inline(always)]
    fn prepare(&mut self, lanes: &[Lane; LANES], records: &Records<D>, bodies: &GroupBodies<D>) {
        let (blanks, blank, parts, context) =
            (Blanks::new(), Cord::default(), self.head.parts, &records.context);
        let (sources, data) = (Sources::gather(&blanks, lanes, records), bodies.gather(&self.head.slots));
        let cords = gather_details((lanes, records), &blank, Detail::cord);
        self.take_poses(&sources, &cords);
        self.anchors.masses = data.masses([Lanes::splat(1.0).above(Lanes::zero()); 2]);
        let entries = data.entries();
        self.head.driven = data.moving_partners(&entries).to_bits() | self.take_lengths(&cords, context);
        self.place(self.anchors.arms, self.spans, context);

        let mut velocities = bodies.velocities(&self.head.slots);
        for index in parts.rows() {
            let entering = self.speed(index, &entries);
            self.rows[index].load(index, (&sources.specs, &sources.states), entering, parts, context);
            self.lines[self.line_of(index)].apply(&mut velocities, self.rows[index].impulse());
        }
        bodies.set_velocities(&self.head.slots, &velocities);

        let (pull, speeds) =
            (self.pull(), [entries[0].at(self.anchors.arms[0]), entries[1].at(self.anchors.arms[1])]);
        for leg in 0..self.legs() {
            self.entering[leg] = self.of_leg(leg, speeds);
            let earlier =
                WideLinear::gather(&sources.states, |state| [state.point_force, state.point_curvature][leg]);
            self.sways[leg].load(pull * self.weights[leg], [self.entering[leg], earlier]);
        }
        if self.has_winch() {
            let [force, ..] = Lanes::<I>::gather(&cords, |cord| [cord.max_reel_force; 4]);
            let speed = self.drifts[WINCH] + Lanes::splat(context.length_unit);
            self.most_reeling = (force * context.dt).min(self.rows[WINCH].mass * speed * MAX_MOTOR_GAIN);
        }
        if self.head.yielding != 0 {
            self.strength = self.head.strengths::<D, I>(lanes, records)[0] / self.weights[self.legs() - 1];
        }
    }

    #[inline(always)]
    fn sweep(&mut self, bodies: &GroupBodies<D>, live: Mask<I>, sweep: Sweep) -> Lanes<I> {
        let parts = self.head.parts;
        if let Some(momentum) = sweep.momentum {
            let momentum = live.keep(Lanes::splat(momentum));
            for index in parts.rows() {
                self.rows[index].extrapolate(momentum);
            }
            for leg in 0..self.legs() {
                self.sways[leg].extrapolate(momentum);
            }
        }
        let (mut velocities, mut error) = (bodies.velocities(&self.head.slots), Lanes::zero());
        for index in parts.rows() {
            let speed = self.speed(index, &velocities);
            let mut added = self.rows[index].solve(index, speed, live, parts);
            if index == WINCH && self.has_winch() {
                let impulse = live.keep(self.rows[index].impulse());
                added += self.rows[index].scale(shrinkage(impulse * impulse, self.most_reeling));
            }
            if self.head.yielding != 0 && self.line_of(index) == 0 {
                let impulse = self.rows[index].impulse();
                let room = (self.strength - (self.pull() + impulse).abs()).max(Lanes::zero());
                added += self.rows[index].scale(shrinkage(live.keep(impulse * impulse), room));
            }
            let line = &self.lines[self.line_of(index)];
            line.apply(&mut velocities, added);
            error = error.max(added.abs() * line.response);
        }
        for leg in 0..self.legs() {
            let pull = self.pull() * self.weights[leg];
            error = error.max(self.sways[leg].solve(&mut velocities, pull, live));
        }
        bodies.set_velocities(&self.head.slots, &velocities);
        error
    }

    #[inline(always)]
    fn aim_move(&mut self, bodies: &GroupBodies<D>, context: &StepContext) -> Lanes<I> {
        let (parts, velocities) = (self.head.parts, bodies.velocities(&self.head.slots));
        let (dt, mut starts) = (Lanes::splat(context.dt), [[Lanes::zero(); 2]; ROWS]);
        for index in parts.rows() {
            starts[index] = [self.rows[index].position, self.speed(index, &velocities)];
        }
        self.tension = self.pull().abs();
        let (mut arms, mut moves, mut spans) = (self.anchors.arms, self.anchors.arms, self.spans);
        for side in 0..2 {
            arms[side] = D::wide_rotate(D::wide_turn(velocities[side].angular * dt), arms[side]);
            moves[side] = velocities[side].linear * dt + (arms[side] - self.anchors.arms[side]);
        }
        for leg in 0..self.legs() {
            spans[leg] += self.of_leg(leg, moves);
        }
        self.place(arms, spans, context);
        for leg in 0..self.legs() {
            self.sways[leg].aim_move(&velocities);
        }
        let mut error = Lanes::zero();
        for index in parts.rows() {
            self.rows[index].position += self.drifts[index] * dt;
            let speed = self.speed(index, &velocities);
            error = error.max(self.rows[index].aim_move(index, starts[index], speed, context));
        }
        error
    }

    #[inline(always)]
    fn aim_impacts(&mut self, bodies: &GroupBodies<D>) -> Lanes<I> {
        let mut error = Lanes::zero();
        for index in self.head.parts.rows() {
            error = error.max(self.rows[index].aim_impacts());
        }
        let velocities = bodies.velocities(&self.head.slots);
        for leg in 0..self.legs() {
            self.sways[leg].hold(&velocities);
        }
        error
    }

    #[inline(always)]
    fn store(&mut self, lanes: &[Lane; LANES], records: &Records<D>) {
        let (last, has_winch) = (self.legs() - 1, self.has_winch());
        let entering = [self.entering[0].to_quads(), self.entering[last].to_quads()];
        let size = self.entering[0].largest() + self.entering[last].largest();
        let results = (self.load(), self.tension * self.weights[last].max(self.weights[0]), size);
        store_states(
            (lanes, records),
            (&self.rows, self.head.parts),
            results,
            #[inline(always)]
            |lane, state| {
                (state.point_force, state.point_curvature) =
                    (from_quad(&entering[0][lane]), from_quad(&entering[1][lane]));
            },
        );

        let (dt, longest) = (records.context.dt, self.rows[0].limits[1]);
        let mut length = longest - self.drifts[0] * dt;
        if has_winch {
            let shortest = longest - self.drifts[WINCH] * dt;
            let is_stalled = !self.rows[WINCH].loads[1].above(-self.most_reeling * STALLED);
            length = is_stalled.select(self.rows[0].position.clamp(shortest, longest), shortest);
        }
        if has_winch || self.drifts[0].below(Lanes::zero()).any() {
            store_details((lanes, records), |lane, detail| detail.reel_to(length.lane(lane)));
        }
    }

    #[inline(always)]
    fn strain(&self, bodies: &GroupBodies<D>) -> Strain<D, I> {
        let speed = self.lines[0].speed(&bodies.velocities(&self.head.slots));
        Strain { load: self.load(), slip: speed * Lanes::splat(1.0).copysign(self.pull()) }
    }

    fn describe(&self, lane: usize, system: &mut System<D>) {
        system.member().arms = Some([self.anchors.arms[0].lane(lane), self.anchors.arms[1].lane(lane)]);
        let (parts, mut pulling) = (self.head.parts, system.row_count()..system.row_count());
        for index in parts.rows() {
            let (first, line, mut room) = (system.row_count(), self.line_of(index), f32::INFINITY);
            if index == WINCH && self.has_winch() {
                room = self.most_reeling.lane(lane);
            }
            if self.head.yielding >> lane & 1 != 0 && line == 0 {
                let others = (self.pull() + self.rows[index].impulse()).lane(lane).abs();
                room = room.min((self.strength.lane(lane) - others).max(0.0));
            }
            let seat = Seat { index, lane, jacobians: self.lines[line].lane(lane) };
            self.rows[index].describe(seat, parts, room, system);
            system.rows_from(first).iter_mut().for_each(|row| row.target -= self.drifts[index].lane(lane));
            if line == 0 {
                pulling.end = system.row_count();
            }
        }
        for leg in 0..self.legs() {
            let pull = (pulling.clone(), self.weights[leg].lane(lane));
            self.sways[leg].describe((lane, FURTHER_SITES + 2 * leg), pull, system);
        }
    }

    fn impulse_at(&mut self, site: usize) -> &mut Lanes<I> {
        match site.checked_sub(FURTHER_SITES) {
            Some(across) => &mut self.sways[across / 2].impulses[across % 2].now,
            None => Row::at_site(&mut self.rows, site),
        }
    }
}

impl<D: Mechanics, I: Isa> RopeBatch<D, I> {
    #[inline(always)]
    fn legs(&self) -> usize {
        1 + usize::from(self.head.parts.has(Parts::PULLEY))
    }

    #[inline(always)]
    fn has_winch(&self) -> bool {
        self.legs() == 1 && self.head.parts.has(Parts::limited(WINCH))
    }

    #[inline(always)]
    fn line_of(&self, row: usize) -> usize {
        if self.legs() == 1 { 0 } else { row }
    }

    /// How each anchor's move counts toward the far end of a leg.
    #[inline(always)]
    fn signs(&self, leg: usize) -> [f32; 2] {
        if self.legs() == 1 { [-1.0, 1.0] } else { [[1.0, 0.0], [0.0, 1.0]][leg] }
    }

    /// What the moves or velocities of the anchors do to a leg.
    #[inline(always)]
    fn of_leg(&self, leg: usize, anchors: [D::Vectors<I>; 2]) -> D::Vectors<I> {
        if self.legs() == 1 { anchors[1] - anchors[0] } else { anchors[leg] }
    }

    #[inline(always)]
    fn speed(&self, row: usize, velocities: &[Twists<D, I>; 2]) -> Lanes<I> {
        self.lines[self.line_of(row)].speed(velocities) + self.drifts[row]
    }

    /// The impulse that shortens it.
    #[inline(always)]
    fn pull(&self) -> Lanes<I> {
        if self.has_winch() {
            -self.rows[0].impulse() - self.rows[WINCH].impulse()
        } else {
            -self.rows[0].impulse()
        }
    }

    #[inline(always)]
    fn load(&self) -> Twists<D, I> {
        Twists { linear: self.lines[0].jacobians[1].linear * -self.pull(), angular: Zeroable::zeroed() }
    }

    #[inline(always)]
    fn take_poses(&mut self, sources: &Sources<D>, cords: &[&Cord<D>; LANES]) {
        let ends = [sources.end::<I>(0).0, sources.end::<I>(1).0];
        self.anchors.arms = [ends[0][2], ends[1][2]];
        if self.legs() == 1 {
            self.spans[0] = (ends[1][0] - ends[0][0] - ends[0][2]) + ends[1][2] + (ends[1][1] - ends[0][1]);
            return;
        }
        for leg in 0..2 {
            let [centre, error, arm] = ends[leg];
            self.spans[leg] = (centre - sources.locals::<I>(|lane| cords[lane].pivots[leg])) + arm + error;
        }
    }

    /// Returns the lanes that are being reeled.
    #[inline(always)]
    fn take_lengths(&mut self, cords: &[&Cord<D>; LANES], context: &StepContext) -> u8 {
        let [least, most, reel, ratio] =
            Lanes::<I>::gather(cords, |cord| [cord.min_length, cord.max_length, cord.reel_speed, cord.ratio]);
        let (zero, none) = (Lanes::zero(), Lanes::splat(NO_LIMIT));
        let (out, inward) = (reel.max(zero), (-reel).min((most - least) * context.inverse_dt).max(zero));
        // Without a least length, its anchors may pass through each other.
        self.rows[0].limits = [least.above(zero).select(least - out * context.dt, -none), most];
        (self.weights, self.drifts) = ([Lanes::splat(1.0), ratio], [-out, inward, zero]);
        if self.legs() == 1 {
            self.rows[WINCH].limits = [-none, most];
        } else {
            let limits = [Lanes::splat(SLOP * context.length_unit), none];
            (self.rows[1].limits, self.rows[2].limits) = (limits, limits);
        }
        (out + inward).above(zero).to_bits()
    }

    /// Gives the rows their lines and positions.
    #[inline(always)]
    fn place(&mut self, arms: [D::Vectors<I>; 2], spans: [D::Vectors<I>; 2], context: &StepContext) {
        let (masses, least) = (self.anchors.masses, Lanes::splat(SLOP * context.length_unit));
        let (mut forces, mut whole) = ([<D::Vectors<I>>::zeroed(); 2], Lanes::zero());
        for leg in 0..self.legs() {
            let (length, signs) = (spans[leg].dot(spans[leg]).sqrt(), self.signs(leg));
            let mut direction = spans[leg] * length.recip_or_zero();
            // A leg of no length may point anywhere.
            direction.components_mut()[0] += (!length.above(Lanes::zero())).keep(Lanes::splat(1.0));
            let own = [direction * Lanes::splat(signs[0]), direction * Lanes::splat(signs[1])];
            forces = [forces[0] + own[0] * self.weights[leg], forces[1] + own[1] * self.weights[leg]];
            whole += length * self.weights[leg];
            self.sways[leg].place(
                (direction, signs),
                (&arms, &masses),
                Lanes::splat(context.dt) / length.max(least),
            );
            self.rows[1 + leg].position = length;
            if self.legs() == 2 {
                self.lines[1 + leg] = Line::pushing(own, &arms, &masses);
            }
        }
        (self.lines[0], self.rows[0].position) = (Line::pushing(forces, &arms, &masses), whole);
        let [locked, _] = locked_responses(&masses);
        for index in self.head.parts.rows() {
            let response = self.lines[self.line_of(index)].response;
            self.rows[index].set_response(response.above(locked).keep(response));
        }
    }
}
