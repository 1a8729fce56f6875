//! The passes over one batch of joints that are two frames, which most are.
//!
//! The forces act along the axes of the start of the step. The move is then corrected at the poses that the
//! bodies would reach, where the joint is placed anew, so its error there is exact however far they turn.

use bytemuck::Zeroable;
use impetus_base::{Isa, LANES, Lanes, Mask};
use impetus_geometry::Linear;

use super::batch::{Head, Kind, Strain};
use super::lever::Lever;
use super::point::Point;
use super::row::{ACTUATOR_SITES, Row, Seat};
use super::sources::{Blanks, Sources, store_states};
use super::{bearable, locked_responses};
use crate::core::{Anchors, Angles, Mechanics, Twists, WideLinear, from_quad};
use crate::joint::{FIRST_ANGULAR, Parts, ROWS};
use crate::solver::batch::{Records, StepContext, Sweep, shrinkage};
use crate::solver::bodies::GroupBodies;
use crate::solver::exact::{Bound, System};
use crate::solver::group::Lane;

/// A sweep over a plain pin uses only the fields up to the start of `point`.
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(in crate::solver) struct FrameBatch<D: Mechanics, I: Isa> {
    pub(super) head: Head,
    anchors: Anchors<D, I>,
    /// Turns an angular error into a speed.
    radius: Lanes<I>,
    point: Point<D, I>,
    /// How fast the first anchor moves over its body.
    drift: D::Vectors<I>,
    most_torque: Lanes<I>,
    /// At the start of the step. The separation leads from the first anchor to the second.
    first_arms: [D::Vectors<I>; 2],
    first_separation: D::Vectors<I>,
    first_frames: [D::Rotations<I>; 2],
    /// The size of the impulse in the solve of the forces.
    tension: Lanes<I>,
    /// The greatest impulse and angular impulse, while any lane yields.
    strengths: [Lanes<I>; 2],
    levers: [Lever<D, I>; ROWS],
    rows: [Row<I>; ROWS],
}

impl<D: Mechanics, I: Isa> Kind<D, I> for FrameBatch<D, I> {
    #[inline(always)]
    fn prepare(&mut self, lanes: &[Lane; LANES], records: &Records<D>, bodies: &GroupBodies<D>) {
        let blanks = Blanks::new();
        let sources = Sources::gather(&blanks, lanes, records);
        if self.head.yielding != 0 {
            self.strengths = self.head.strengths(lanes, records);
        }
        self.take_poses(&sources);
        self.load(&sources, bodies, &records.context);
    }

    #[inline(always)]
    fn sweep(&mut self, bodies: &GroupBodies<D>, live: Mask<I>, sweep: Sweep) -> Lanes<I> {
        let parts = self.head.parts;
        if let Some(momentum) = sweep.momentum {
            let momentum = live.keep(Lanes::splat(momentum));
            self.point.impulse.extrapolate(momentum);
            for index in parts.rows() {
                self.rows[index].extrapolate(momentum);
            }
        }
        let mut velocities = bodies.velocities(&self.head.slots);
        let (mut twist, mut change) = (self.relative(&velocities), Twists::<D, I>::zeroed());
        if parts.has(Parts::POINT) {
            change.linear = self.point.solve(twist.linear, live, parts);
        }
        if parts.rows().len() > 0 {
            twist.add_scaled(&self.anchors.response(&change), Lanes::splat(1.0));
            self.solve_rows(twist, &mut change, live);
        }
        if self.head.yielding != 0 {
            self.give_way(&mut change, live);
        }
        self.anchors.apply(&mut velocities, &change);
        bodies.set_velocities(&self.head.slots, &velocities);
        if !sweep.measures {
            return Lanes::zero();
        }
        let effect = self.anchors.response(&change);
        let turning =
            if parts.has(Parts::ANGULAR) { effect.angular.largest() * self.radius } else { Lanes::zero() };
        effect.linear.largest().max(turning)
    }

    #[inline(always)]
    fn aim_move(&mut self, bodies: &GroupBodies<D>, context: &StepContext) -> Lanes<I> {
        let (parts, velocities) = (self.head.parts, bodies.velocities(&self.head.slots));
        let (start, force) = (self.relative(&velocities), self.wrench().linear);
        (self.tension, self.point.load) = (force.dot(force).sqrt(), self.point.impulse.now);
        let (start_gap, start_speed) =
            (self.point.local(self.first_separation, parts), self.point.local(start.linear, parts));
        let mut starts = [[Lanes::zero(); 2]; ROWS];
        for index in parts.rows() {
            starts[index] = [self.rows[index].position, self.levers[index].direction.power(&start)];
        }

        let separation = self.advance(&velocities, context.dt);
        self.factor();
        let (end, mut error) = (self.relative(&velocities), Lanes::zero());
        if parts.has(Parts::POINT) {
            let gaps = [start_gap, self.point.local(separation, parts)];
            error =
                self.point.aim_move(gaps, [start_speed, self.point.local(end.linear, parts)], parts, context);
        }
        for index in parts.rows() {
            let speed = self.levers[index].direction.power(&end);
            let beyond = self.rows[index].aim_move(index, starts[index], speed, context);
            error = error.max(if index >= FIRST_ANGULAR { beyond * self.radius } else { beyond });
        }
        error
    }

    /// It gives up its curvature, which would do work under so great an impulse.
    #[inline(always)]
    fn aim_impacts(&mut self, _: &GroupBodies<D>) -> Lanes<I> {
        self.point.impulse.reset(self.point.load);
        if !self.head.parts.has(Parts::SOFT) {
            self.point.target = Zeroable::zeroed();
        }
        let mut error = Lanes::zero();
        for index in self.head.parts.rows() {
            let unseen = self.rows[index].aim_impacts();
            error = error.max(if index >= FIRST_ANGULAR { unseen * self.radius } else { unseen });
        }
        error
    }

    #[inline(always)]
    fn store(&mut self, lanes: &[Lane; LANES], records: &Records<D>) {
        let to_force = Lanes::splat(records.context.inverse_dt);
        let (points, curvatures) = ((self.point.load * to_force).to_quads(), self.point.curvature.to_quads());
        let results = (self.wrench(), self.tension, self.point.curvature.dot(self.point.curvature));
        store_states(
            (lanes, records),
            (&self.rows, self.head.parts),
            results,
            #[inline(always)]
            |lane, state| {
                (state.point_force, state.point_curvature) =
                    (from_quad(&points[lane]), from_quad(&curvatures[lane]));
            },
        );
    }

    /// It slips at the speed at which its load does work.
    #[inline(always)]
    fn strain(&self, bodies: &GroupBodies<D>) -> Strain<D, I> {
        let (load, twist) = (self.wrench(), self.relative(&bodies.velocities(&self.head.slots)));
        let turning = load.angular.dot(load.angular).sqrt() * self.radius.recip_or_zero();
        let size = load.linear.dot(load.linear).sqrt() + turning;
        Strain { load, slip: -load.power(&twist) * size.recip_or_zero() }
    }

    fn describe(&self, lane: usize, system: &mut System<D>) {
        let parts = self.head.parts;
        system.member().arms = Some([self.anchors.arms[0].lane(lane), self.anchors.arms[1].lane(lane)]);
        let (first_row, rooms) = (system.row_count(), self.rooms(lane));
        if parts.has(Parts::POINT) {
            self.point.describe(&self.anchors, (parts, lane), rooms[ROWS], system);
        }
        let seat = |index: usize| {
            let jacobians = self.anchors.jacobians(self.levers[index].direction.lane(lane), lane);
            Seat { index, lane, jacobians }
        };
        let shares = |&index: &usize| parts.shares_torque(index) && self.rows[index].mass.lane(lane) > 0.0;
        let sharing = parts.rows().filter(shares).map(|index| self.rows[index].actuator_row(seat(index)));
        system.add_block(sharing, Bound::Ball(self.most_torque.lane(lane)));
        parts.rows().for_each(|index| self.rows[index].describe(seat(index), parts, rooms[index], system));
        if parts.has(Parts::DRIVE) {
            let drift: D::Vector = self.drift.lane(lane);
            system
                .rows_from(first_row)
                .iter_mut()
                .for_each(|row| row.target += row.jacobians[1].linear.dot(drift));
        }
    }

    fn impulse_at(&mut self, site: usize) -> &mut Lanes<I> {
        match site {
            ..ACTUATOR_SITES => &mut self.point.impulse.now.components_mut()[site],
            _ => Row::at_site(&mut self.rows, site),
        }
    }
}

impl<D: Mechanics, I: Isa> FrameBatch<D, I> {
    pub const COMMON_BYTES: usize = std::mem::offset_of!(Self, point) + Point::<D, I>::COMMON_BYTES;

    #[inline(always)]
    fn take_poses(&mut self, sources: &Sources<D>) {
        let (mut centres, mut errors) = ([<D::Vectors<I>>::zeroed(); 2], [<D::Vectors<I>>::zeroed(); 2]);
        for side in 0..2 {
            let rotation;
            ([centres[side], errors[side], self.first_arms[side]], rotation) = sources.end::<I>(side);
            if self.head.parts.has(Parts::FRAMED | Parts::ANGULAR) {
                self.first_frames[side] = D::wide_compose(rotation, sources.frame::<I>(side));
            }
        }
        self.first_separation =
            (centres[1] - centres[0] - self.first_arms[0]) + self.first_arms[1] + (errors[1] - errors[0]);
    }

    #[inline(always)]
    fn load(&mut self, sources: &Sources<D>, bodies: &GroupBodies<D>, context: &StepContext) {
        let (parts, specs, data) = (self.head.parts, &sources.specs, bodies.gather(&self.head.slots));
        let records = (specs, &sources.states);
        let all = Lanes::splat(1.0).above(Lanes::zero());
        (self.anchors, self.radius) =
            (Anchors { masses: data.masses([all; 2]), arms: self.first_arms }, data.radius());
        if parts.has(Parts::DRIVE) {
            self.drift = WideLinear::gather(specs, |spec| spec.drift);
            let [most_torque, ..] = Lanes::<I>::gather(specs, |spec| [spec.most_torque; 4]);
            self.most_torque = most_torque * context.dt;
        }
        for index in parts.rows() {
            self.rows[index].load_limits(index, specs);
        }
        let (frames, entries) = (self.first_frames, data.entries());
        self.place(&frames, self.first_separation);
        let entering = self.relative(&entries);
        self.point.load(records, [self.first_separation, entering.linear], (&self.anchors, parts), context);
        self.factor();
        self.head.driven = data.moving_partners(&entries).to_bits();
        for index in parts.rows() {
            let speed = self.levers[index].direction.power(&entering);
            self.head.driven |= self.rows[index].load(index, records, speed, parts, context);
        }

        let mut velocities = bodies.velocities(&self.head.slots);
        self.anchors.apply(&mut velocities, &self.wrench());
        bodies.set_velocities(&self.head.slots, &velocities);
    }

    /// Places it where the bodies are after `dt` at these velocities. Returns the separation there.
    #[inline(always)]
    fn advance(&mut self, [a, b]: &[Twists<D, I>; 2], dt: f32) -> D::Vectors<I> {
        let (dt, first) = (Lanes::splat(dt), self.first_arms);
        let turns = [D::wide_turn(a.angular * dt), D::wide_turn(b.angular * dt)];
        let arms = [D::wide_rotate(turns[0], first[0]), D::wide_rotate(turns[1], first[1])];
        let mut separation =
            self.first_separation + (b.linear - a.linear) * dt + (arms[1] - first[1]) - (arms[0] - first[0]);
        if self.head.parts.has(Parts::DRIVE) {
            separation -= self.drift * dt;
        }
        self.anchors.arms = arms;
        // The chord that each arm will move along in the next step, less its tangent.
        let bends = [
            D::wide_rotate(turns[0], arms[0]) - arms[0] - D::wide_cross_angular(a.angular * dt, arms[0]),
            D::wide_rotate(turns[1], arms[1]) - arms[1] - D::wide_cross_angular(b.angular * dt, arms[1]),
        ];
        self.point.curvature = (bends[1] - bends[0]) * dt.recip_or_zero();
        if self.head.parts.has(Parts::FRAMED | Parts::ANGULAR) {
            let frames = self.first_frames;
            self.place(
                &[D::wide_compose(turns[0], frames[0]), D::wide_compose(turns[1], frames[1])],
                separation,
            );
        }
        separation
    }

    /// Gives the point and the rows their axes and positions.
    #[inline(always)]
    fn place(&mut self, frames: &[D::Rotations<I>; 2], separation: D::Vectors<I>) {
        let parts = self.head.parts;
        if parts.has(Parts::FRAMED) {
            let mut axes = D::wide_axes(frames[0]);
            // The first body is pushed where the second anchor has slid to.
            self.anchors.arms[0] += self.point.turn_to(&axes, separation, parts);
            if parts.has(Parts::DISTANCE) {
                axes[0] = separation * separation.dot(separation).sqrt().recip_or_zero();
            }
            for axis in 0..D::AXES {
                self.rows[axis].position = axes[axis].dot(separation);
                self.levers[axis].direction = Twists { linear: axes[axis], angular: Zeroable::zeroed() };
            }
        }
        if parts.has(Parts::ANGULAR) {
            let other = if parts.has(Parts::CONE) { Angles::Cone } else { Angles::Shortest };
            let angles = D::wide_angles(
                frames,
                if parts.has(Parts::SWING_TWIST) { Angles::SwingTwist } else { other },
            );
            for axis in 0..D::TURNS {
                self.rows[FIRST_ANGULAR + axis].place_angle(angles[axis].0);
                self.levers[FIRST_ANGULAR + axis].direction =
                    Twists { linear: Zeroable::zeroed(), angular: angles[axis].1 };
            }
        }
    }

    #[inline(always)]
    fn factor(&mut self) {
        let (parts, locked) = (self.head.parts, locked_responses(&self.anchors.masses));
        if parts.has(Parts::POINT) {
            self.point.factor(&self.anchors, locked[0], parts);
        }
        for index in parts.rows() {
            let locked = locked[usize::from(index >= FIRST_ANGULAR)];
            let response = self.levers[index].factor(&self.anchors, &self.point, locked, parts);
            self.rows[index].set_response(response);
        }
    }

    #[inline(always)]
    fn relative(&self, velocities: &[Twists<D, I>; 2]) -> Twists<D, I> {
        let mut twist = self.anchors.relative(velocities);
        if self.head.parts.has(Parts::DRIVE) {
            twist.linear -= self.drift;
        }
        twist
    }

    /// The impulse at the second anchor, and the torque about it.
    #[inline(always)]
    fn wrench(&self) -> Twists<D, I> {
        let mut sum = Twists::<D, I>::zeroed();
        if self.head.parts.has(Parts::POINT) {
            sum.linear = self.point.world(self.point.impulse.now, self.head.parts);
        }
        for index in self.head.parts.rows() {
            sum.add_scaled(&self.levers[index].direction, self.rows[index].impulse());
        }
        sum
    }

    #[inline(always)]
    fn solve_rows(&mut self, mut twist: Twists<D, I>, change: &mut Twists<D, I>, live: Mask<I>) {
        let parts = self.head.parts;
        let mut changes = [Lanes::<I>::zero(); ROWS];
        for _ in 0..parts.rows().len().min(2) {
            for index in parts.rows() {
                let added =
                    self.rows[index].solve(index, self.levers[index].direction.power(&twist), live, parts);
                twist.add_scaled(&self.levers[index].effect, added);
                changes[index] += added;
            }
        }
        if parts.has(Parts::TORQUE_LIMIT) {
            self.limit_torque(&mut changes, live);
        }

        let mut answer = <D::Vectors<I>>::zeroed();
        for index in parts.rows() {
            change.add_scaled(&self.levers[index].direction, changes[index]);
            answer += self.levers[index].answer * changes[index];
        }
        if parts.has(Parts::POINT) {
            self.point.impulse.now += answer;
            change.linear += self.point.world(answer, parts);
        }
    }

    /// A joint that yields keeps the share of its whole impulse that its strength allows.
    #[inline(always)]
    fn give_way(&mut self, change: &mut Twists<D, I>, live: Mask<I>) {
        let wrench = self.wrench();
        let share = bearable(&wrench, self.strengths, live);
        self.point.impulse.now = self.point.impulse.now * share;
        for index in self.head.parts.rows() {
            self.rows[index].scale(share);
        }
        change.add_scaled(&wrench, share - Lanes::splat(1.0));
    }

    /// What a lane's strength leaves to each row, and last to the point, beside the impulses of the others.
    fn rooms(&self, lane: usize) -> [f32; ROWS + 1] {
        if self.head.yielding >> lane & 1 == 0 {
            return [f32::INFINITY; ROWS + 1];
        }
        let mut squares = [0.0; ROWS + 1];
        for index in self.head.parts.rows() {
            let impulse = self.rows[index].actuator.now.lane(lane) + self.rows[index].limit.now.lane(lane);
            squares[index] = impulse * impulse;
        }
        if self.head.parts.has(Parts::POINT) {
            squares[ROWS] = self.point.impulse.now.lane::<D::Vector>(lane).length_squared();
        }
        let kind = |part: usize| usize::from((FIRST_ANGULAR..ROWS).contains(&part));
        std::array::from_fn(|part| {
            let others = (0..=ROWS).filter(|&other| other != part && kind(other) == kind(part));
            let strength = self.strengths[kind(part)].lane(lane);
            (strength * strength - others.map(|other| squares[other]).sum::<f32>()).max(0.0).sqrt()
        })
    }

    #[inline(always)]
    fn limit_torque(&mut self, changes: &mut [Lanes<I>; ROWS], live: Mask<I>) {
        let mut squared = Lanes::zero();
        for index in self.head.parts.rows().filter(|&index| index >= FIRST_ANGULAR) {
            squared += self.rows[index].actuator.now * self.rows[index].actuator.now;
        }
        let kept = shrinkage(live.keep(squared), self.most_torque);
        for index in self.head.parts.rows().filter(|&index| index >= FIRST_ANGULAR) {
            let impulse = &mut self.rows[index].actuator.now;
            changes[index] += *impulse * kept - *impulse;
            *impulse = *impulse * kept;
        }
    }
}
