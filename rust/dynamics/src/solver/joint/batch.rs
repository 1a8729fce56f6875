//! The passes over one batch of joints.
//!
//! The forces act along the axes of the start of the step. The move is then corrected at the poses that the
//! bodies would reach, where the joint is placed anew, so its error there is exact however far they turn.
#![allow(unsafe_code)]

use bytemuck::Zeroable;
use impetus_base::{Isa, LANES, Lanes, Mask, prefetch_bytes};
use impetus_geometry::Linear;

use super::locked_responses;
use super::point::Point;
use super::row::Row;
use crate::body::State;
use crate::core::{Anchors, Angles, Mechanics, Twist, Twists, WideLinear, from_quad, to_quad};
use crate::joint::{FIRST_ANGULAR, JointState, Parts, ROWS, Spec};
use crate::solver::batch::{Batch, Records, StepContext, Sweep, shrinkage};
use crate::solver::bodies::{GroupBodies, Slots};
use crate::solver::exact::{Bound, System};
use crate::solver::group::Lane;
use crate::solver::island::IslandState;

/// The sites of the rows' actuators begin here, after the point's. Those of their limits follow.
const ACTUATOR_SITES: usize = 3;
const LIMIT_SITES: usize = ACTUATOR_SITES + ROWS;

/// A sweep over a plain pin uses only the fields up to the start of `point`.
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(in crate::solver) struct JointBatch<D: Mechanics, I: Isa> {
    slots: Slots,
    parts: Parts,
    /// A bit for each lane that keeps its island awake.
    driven: u8,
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
    rows: [Row<D, I>; ROWS],
}

#[inline(always)]
fn gather_rotations<D: Mechanics, I: Isa, T>(
    records: &[&T; LANES],
    field: impl Fn(&T) -> &D::Rotation,
) -> D::Rotations<I> {
    let quad = |record: &T| to_quad(bytemuck::cast_slice(std::slice::from_ref(field(record))));
    WideLinear::from_columns(Lanes::gather(records, quad))
}

impl<D: Mechanics, I: Isa> Batch<D, I> for JointBatch<D, I> {
    #[inline(always)]
    fn slots(&self) -> &Slots {
        &self.slots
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
        prefetch_bytes(self, std::mem::offset_of!(Self, point) + Point::<D, I>::COMMON_BYTES);
    }

    #[inline(always)]
    fn prepare(
        &mut self,
        lanes: &[Lane; LANES],
        records: &Records<D>,
        _: &[IslandState],
        bodies: &GroupBodies<D>,
    ) {
        let (idle, unloaded, world) = (Spec::idle(), JointState::default(), State::default());
        let (mut specs, mut states, mut ends) = ([&idle; LANES], [&unloaded; LANES], [[&world; LANES]; 2]);
        for (index, lane) in lanes.iter().enumerate() {
            let id = lane.source as usize;
            for side in 0..2 {
                self.slots[side][index] = lane.slots[(side ^ lane.index as usize) & 1];
            }
            if !lane.is_empty() {
                // SAFETY: no state is written in this pass.
                (specs[index], states[index]) = (&records.specs[id], unsafe { records.states.get(id) });
                for side in 0..2 {
                    if let Some(body) = records.bodies.records().get(records.headers[id].bodies[side].index())
                    {
                        ends[side][index] = &body.state;
                    }
                }
            }
        }
        self.parts = specs[0].parts;
        self.take_poses(&specs, &ends);
        self.load((&specs, &states), bodies, &records.context);
    }

    #[inline(always)]
    fn sweep(&mut self, bodies: &GroupBodies<D>, live: Mask<I>, sweep: Sweep) -> Lanes<I> {
        let parts = self.parts;
        if let Some(momentum) = sweep.momentum {
            let momentum = live.keep(Lanes::splat(momentum));
            self.point.impulse.extrapolate(momentum);
            for index in parts.rows() {
                self.rows[index].actuator.extrapolate(momentum);
                self.rows[index].limit.extrapolate(momentum);
            }
        }
        let mut velocities = bodies.velocities(&self.slots);
        let (mut twist, mut change) = (self.relative(&velocities), Twists::<D, I>::zeroed());
        if parts.has(Parts::POINT) {
            change.linear = self.point.solve(twist.linear, live, parts);
        }
        if parts.rows().len() > 0 {
            twist.add_scaled(&self.anchors.response(&change), Lanes::splat(1.0));
            self.solve_rows(twist, &mut change, live);
        }
        self.anchors.apply(&mut velocities, &change);
        bodies.set_velocities(&self.slots, &velocities);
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
        let (parts, velocities) = (self.parts, bodies.velocities(&self.slots));
        let (start, force) = (self.relative(&velocities), self.wrench().linear);
        (self.tension, self.point.load) = (force.dot(force).sqrt(), self.point.impulse.now);
        let (start_gap, start_speed) =
            (self.point.local(self.first_separation, parts), self.point.local(start.linear, parts));
        let mut starts = [[Lanes::zero(); 2]; ROWS];
        for index in parts.rows() {
            let row = &mut self.rows[index];
            (starts[index], row.loads) =
                ([row.position, row.direction.power(&start)], [row.actuator.now, row.limit.now]);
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
            let beyond = self.rows[index].aim_move(index, starts[index], &end, context);
            error = error.max(if index >= FIRST_ANGULAR { beyond * self.radius } else { beyond });
        }
        error
    }

    /// A joint has no impacts of its own. It passes on those of contacts, and then gives up its curvature, which
    /// would do work under so great an impulse.
    #[inline(always)]
    fn aim_impacts(&mut self, _: &GroupBodies<D>) -> Lanes<I> {
        self.point.impulse.reset(self.point.load);
        if !self.parts.has(Parts::SOFT) {
            self.point.target = Zeroable::zeroed();
        }
        for index in self.parts.rows() {
            self.rows[index].aim_impacts();
        }
        Lanes::zero()
    }

    #[inline(always)]
    fn store(&mut self, lanes: &[Lane; LANES], records: &Records<D>) {
        let (to_force, wrench) = (Lanes::splat(records.context.inverse_dt), self.wrench());
        let (forces, torques) =
            ((wrench.linear * to_force).to_quads(), (wrench.angular * to_force).to_quads());
        let (points, curvatures) = ((self.point.load * to_force).to_quads(), self.point.curvature.to_quads());
        let (tension, mut total) = (self.tension * to_force, self.point.curvature.dot(self.point.curvature));
        let mut rows = [[[0.0; 4]; LANES]; ROWS];
        for index in self.parts.rows() {
            let Row { loads: [actuator, limit], curvature, .. } = self.rows[index];
            rows[index] = Lanes::to_quads([actuator * to_force, limit * to_force, curvature, curvature]);
            total += (actuator.abs() + limit.abs()) * to_force + curvature.abs();
        }
        for (index, lane) in lanes.iter().enumerate().filter(|(_, lane)| !lane.is_empty()) {
            // SAFETY: no other lane names the joint.
            let state = unsafe { records.states.get_mut(lane.source as usize) };
            state.load = Twist::new(from_quad(&forces[index]), from_quad(&torques[index]));
            (state.point_force, state.point_curvature) =
                (from_quad(&points[index]), from_quad(&curvatures[index]));
            state.tension = tension.lane(index);
            for row in self.parts.rows() {
                state.rows[row] = from_quad(&rows[row][index]);
            }
            // A NaN must not outlive its step.
            let size = state.load.linear.length_squared() + state.load.angular.length_squared();
            if !(size + state.tension + total.lane(index)).is_finite() {
                *state = JointState::default();
            }
        }
    }

    fn driven(&self) -> u8 {
        self.driven
    }

    fn describe(&self, lane: usize, system: &mut System<D>) {
        let parts = self.parts;
        system.member().arms = Some([self.anchors.arms[0].lane(lane), self.anchors.arms[1].lane(lane)]);
        let first_row = system.row_count();
        if parts.has(Parts::POINT) {
            self.point.describe(&self.anchors, parts, lane, system);
        }
        let actuator = |index: usize| {
            let site = (ACTUATOR_SITES + index) as u8;
            self.rows[index]
                .describe_actuator(&self.anchors, lane, site)
                .filter(|_| parts.has(Parts::actuated(index)))
        };
        let shares_limit = |index: &usize| parts.has(Parts::TORQUE_LIMIT) && *index >= FIRST_ANGULAR;
        for (row, most) in parts.rows().filter(|index| !shares_limit(index)).filter_map(actuator) {
            system.add_block(std::iter::once(row), Bound::Interval([-most, most]));
        }
        let sharing = parts.rows().filter(shares_limit).filter_map(actuator);
        system.add_block(sharing.map(|(row, _)| row), Bound::Ball(self.most_torque.lane(lane)));
        for index in parts.rows().filter(|&index| parts.has(Parts::limited(index))) {
            self.rows[index].describe_limit(&self.anchors, lane, (LIMIT_SITES + index) as u8, system);
        }
        if parts.has(Parts::DRIVE) {
            let drift: D::Vector = self.drift.lane(lane);
            system
                .rows_from(first_row)
                .iter_mut()
                .for_each(|row| row.target += row.jacobians[1].linear.dot(drift));
        }
    }

    fn add_impulse(&mut self, lane: usize, site: u8, impulse: f32) {
        let lanes = match usize::from(site) {
            site @ ..ACTUATOR_SITES => &mut self.point.impulse.now.components_mut()[site],
            site @ ..LIMIT_SITES => &mut self.rows[site - ACTUATOR_SITES].actuator.now,
            site => &mut self.rows[site - LIMIT_SITES].limit.now,
        };
        lanes.add_to_lane(lane, impulse);
    }
}

impl<D: Mechanics, I: Isa> JointBatch<D, I> {
    #[inline(always)]
    fn take_poses(&mut self, specs: &[&Spec<D>; LANES], ends: &[[&State<D>; LANES]; 2]) {
        let (mut centres, mut errors) = ([<D::Vectors<I>>::zeroed(); 2], [<D::Vectors<I>>::zeroed(); 2]);
        for side in 0..2 {
            centres[side] = WideLinear::gather(&ends[side], |body| body.centre);
            errors[side] = WideLinear::gather(&ends[side], |body| body.centre_error);
            let rotation = gather_rotations::<D, I, _>(&ends[side], |body| &body.rotation);
            self.first_arms[side] =
                D::wide_rotate(rotation, WideLinear::gather(specs, |spec| spec.arms[side]));
            if self.parts.has(Parts::FRAMED | Parts::ANGULAR) {
                let frame = gather_rotations::<D, I, _>(specs, |spec| &spec.rotations[side]);
                self.first_frames[side] = D::wide_compose(rotation, frame);
            }
        }
        self.first_separation =
            (centres[1] - centres[0] - self.first_arms[0]) + self.first_arms[1] + (errors[1] - errors[0]);
    }

    #[inline(always)]
    fn load(
        &mut self,
        records: (&[&Spec<D>; LANES], &[&JointState<D>; LANES]),
        bodies: &GroupBodies<D>,
        context: &StepContext,
    ) {
        let (parts, specs, data) = (self.parts, records.0, bodies.gather(&self.slots));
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
        self.driven = data.moving_partners(&entries).to_bits();
        for index in parts.rows() {
            self.driven |= self.rows[index].load(index, records, &entering, parts, context);
        }

        let mut velocities = bodies.velocities(&self.slots);
        self.anchors.apply(&mut velocities, &self.wrench());
        bodies.set_velocities(&self.slots, &velocities);
    }

    /// Places it where the bodies are after `dt` at these velocities. Returns the separation there.
    #[inline(always)]
    fn advance(&mut self, [a, b]: &[Twists<D, I>; 2], dt: f32) -> D::Vectors<I> {
        let (dt, first) = (Lanes::splat(dt), self.first_arms);
        let turns = [D::wide_turn(a.angular * dt), D::wide_turn(b.angular * dt)];
        let arms = [D::wide_rotate(turns[0], first[0]), D::wide_rotate(turns[1], first[1])];
        let mut separation =
            self.first_separation + (b.linear - a.linear) * dt + (arms[1] - first[1]) - (arms[0] - first[0]);
        if self.parts.has(Parts::DRIVE) {
            separation -= self.drift * dt;
        }
        self.anchors.arms = arms;
        // The chord that each arm will move along in the next step, less its tangent.
        let bends = [
            D::wide_rotate(turns[0], arms[0]) - arms[0] - D::wide_cross_angular(a.angular * dt, arms[0]),
            D::wide_rotate(turns[1], arms[1]) - arms[1] - D::wide_cross_angular(b.angular * dt, arms[1]),
        ];
        self.point.curvature = (bends[1] - bends[0]) * dt.recip_or_zero();
        if self.parts.has(Parts::FRAMED | Parts::ANGULAR) {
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
        let parts = self.parts;
        if parts.has(Parts::FRAMED) {
            let mut axes = D::wide_axes(frames[0]);
            // The first body is pushed where the second anchor has slid to.
            self.anchors.arms[0] += self.point.turn_to(&axes, separation, parts);
            if parts.has(Parts::DISTANCE) {
                axes[0] = separation * separation.dot(separation).sqrt().recip_or_zero();
            }
            for axis in 0..D::AXES {
                self.rows[axis].place_linear(axes[axis].dot(separation), axes[axis]);
            }
        }
        if parts.has(Parts::ANGULAR) {
            let other = if parts.has(Parts::CONE) { Angles::Cone } else { Angles::Shortest };
            let angles = D::wide_angles(
                frames,
                if parts.has(Parts::SWING_TWIST) { Angles::SwingTwist } else { other },
            );
            for axis in 0..D::TURNS {
                self.rows[FIRST_ANGULAR + axis].place_angular(angles[axis].0, angles[axis].1);
            }
        }
    }

    #[inline(always)]
    fn factor(&mut self) {
        let (parts, locked) = (self.parts, locked_responses(&self.anchors.masses));
        if parts.has(Parts::POINT) {
            self.point.factor(&self.anchors, locked[0], parts);
        }
        for index in parts.rows() {
            self.rows[index].factor(
                &self.anchors,
                &self.point,
                locked[usize::from(index >= FIRST_ANGULAR)],
                parts,
            );
        }
    }

    #[inline(always)]
    fn relative(&self, velocities: &[Twists<D, I>; 2]) -> Twists<D, I> {
        let mut twist = self.anchors.relative(velocities);
        if self.parts.has(Parts::DRIVE) {
            twist.linear -= self.drift;
        }
        twist
    }

    /// The impulse at the second anchor, and the torque about it.
    #[inline(always)]
    fn wrench(&self) -> Twists<D, I> {
        let mut sum = Twists::<D, I>::zeroed();
        if self.parts.has(Parts::POINT) {
            sum.linear = self.point.world(self.point.impulse.now, self.parts);
        }
        for index in self.parts.rows() {
            let row = &self.rows[index];
            sum.add_scaled(&row.direction, row.actuator.now + row.limit.now);
        }
        sum
    }

    #[inline(always)]
    fn solve_rows(&mut self, mut twist: Twists<D, I>, change: &mut Twists<D, I>, live: Mask<I>) {
        let parts = self.parts;
        let mut changes = [Lanes::<I>::zero(); ROWS];
        for _ in 0..parts.rows().len().min(2) {
            for index in parts.rows() {
                let added = self.rows[index].solve(index, &twist, live, parts);
                twist.add_scaled(&self.rows[index].effect, added);
                changes[index] += added;
            }
        }
        if parts.has(Parts::TORQUE_LIMIT) {
            self.limit_torque(&mut changes, live);
        }

        let mut answer = <D::Vectors<I>>::zeroed();
        for index in parts.rows() {
            change.add_scaled(&self.rows[index].direction, changes[index]);
            answer += self.rows[index].answer * changes[index];
        }
        if parts.has(Parts::POINT) {
            self.point.impulse.now += answer;
            change.linear += self.point.world(answer, parts);
        }
    }

    #[inline(always)]
    fn limit_torque(&mut self, changes: &mut [Lanes<I>; ROWS], live: Mask<I>) {
        let mut squared = Lanes::zero();
        for index in self.parts.rows().filter(|&index| index >= FIRST_ANGULAR) {
            squared += self.rows[index].actuator.now * self.rows[index].actuator.now;
        }
        let kept = shrinkage(live.keep(squared), self.most_torque);
        for index in self.parts.rows().filter(|&index| index >= FIRST_ANGULAR) {
            let impulse = &mut self.rows[index].actuator.now;
            changes[index] += *impulse * kept - *impulse;
            *impulse = *impulse * kept;
        }
    }
}
