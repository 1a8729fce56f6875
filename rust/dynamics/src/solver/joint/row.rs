//! The part that limits, locks or drives one coordinate: an angle, a slide, or the length of a rope.

use bytemuck::Zeroable;
use impetus_base::{Isa, LANES, Lanes, Mask, Quad};

use super::{Spring, WHOLE_CURVATURE, max_speed, most};
use crate::core::trigonometry::wrap;
use crate::core::tuning::MAX_MOTOR_GAIN;
use crate::core::{Mechanics, Twist};
use crate::joint::{FIRST_ANGULAR, JointState, Parts, ROWS, Spec};
use crate::solver::batch::{Impulse, StepContext, reflected, speed_of_stop};
use crate::solver::exact::{self, Bound, System};

/// In units a second. A motor that is asked for less has arrived.
const MIN_RUNNING_SPEED: f32 = 1e-3;

/// The error of a position, as a share of it.
const ROUNDING: f32 = 4.0 * f32::EPSILON;

/// The sites of the rows' actuators begin here, after a point's. Those of their limits follow, and then any others.
pub(super) const ACTUATOR_SITES: usize = 3;
const LIMIT_SITES: usize = ACTUATOR_SITES + ROWS;
pub(super) const FURTHER_SITES: usize = LIMIT_SITES + ROWS;

/// One lane of one of a joint's rows.
#[derive(Clone, Copy)]
pub(super) struct Seat<D: Mechanics> {
    pub index: usize,
    pub lane: usize,
    pub jacobians: [Twist<D>; 2],
}

#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(super) struct Row<I: Isa> {
    response: Lanes<I>,
    pub mass: Lanes<I>,
    /// The least and the greatest speed that its limits allow.
    speeds: [Lanes<I>; 2],
    pub limit: Impulse<Lanes<I>>,
    pub actuator: Impulse<Lanes<I>>,
    target: Lanes<I>,
    compliance: Lanes<I>,
    most: Lanes<I>,
    pub position: Lanes<I>,
    pub limits: [Lanes<I>; 2],
    /// The impulses of the actuator and the limit in the solve of the forces.
    pub loads: [Lanes<I>; 2],
    pub curvature: Lanes<I>,
    /// Its speed at the start of the step. From the move on, what forces have added to that.
    gain: Lanes<I>,
}

impl<I: Isa> Row<I> {
    /// Before it is placed.
    #[inline(always)]
    pub fn load_limits<D: Mechanics>(&mut self, index: usize, specs: &[&Spec<D>; LANES]) {
        let [lower, upper, ..] =
            Lanes::gather(specs, |spec| bytemuck::cast([spec.rows[index].limits, [0.0; 2]]));
        self.limits = [lower, upper];
    }

    /// Aims at the solve of the forces, once it is factored. Returns the lanes whose motor is under way.
    #[inline(always)]
    pub fn load<D: Mechanics>(
        &mut self,
        index: usize,
        (specs, states): (&[&Spec<D>; LANES], &[&JointState<D>; LANES]),
        entering: Lanes<I>,
        parts: Parts,
        context: &StepContext,
    ) -> u8 {
        let [actuator, limit, curvature, _] = Lanes::<I>::gather(states, |state| {
            let [actuator, limit, curvature] = state.rows[index];
            [actuator, limit, curvature, 0.0]
        });
        let is_free = self.mass.above(Lanes::zero());
        self.actuator.reset(is_free.keep(actuator * context.dt));
        self.limit.reset(is_free.keep(limit * context.dt));
        self.gain = entering;
        // A gap to a limit may close, but no more.
        let [lower, upper] = self.gaps(context);
        // One that is only the rounding of a long rope's length would take the load off it for a step.
        let least = self.position.abs() * (ROUNDING * context.inverse_dt);
        let mut room = [-lower.above(least).keep(lower), upper.above(least).keep(upper)];
        if parts.has(Parts::limited(index)) {
            let (is_open, bias) = (
                self.is_open(),
                curvature * reflected(entering * curvature, curvature * curvature, WHOLE_CURVATURE),
            );
            room = [is_open.keep(room[0]), is_open.keep(room[1])];
            self.speeds = [room[0] - bias, room[1] - bias];
        }
        if !parts.has(Parts::actuated(index)) {
            return 0;
        }

        let [stiffness, damping, rest, speed] = Lanes::<I>::gather(specs, |spec| {
            let row = &spec.rows[index];
            [row.stiffness, row.damping, row.rest, row.speed]
        });
        let [force, impulse, ..] =
            Lanes::gather(specs, |spec| bytemuck::cast([spec.rows[index].effort, [0.0; 2]]));
        // A motor slows down in time for a limit, since the two would otherwise fight without end.
        let (wanted, is_angular) = (speed.clamp(room[0], room[1]), index >= FIRST_ANGULAR);
        let is_spring = damping.below(Lanes::splat(f32::INFINITY));
        let spring = Spring::new([stiffness, is_spring.keep(damping)], self.response, context.dt);
        let stretch = if is_angular { wrap(self.position - rest) } else { self.position - rest };
        let fastest = (Lanes::splat(1.0) + spring.compliance * self.mass) * max_speed(is_angular, context);
        let pull =
            (stretch * spring.per_stretch).clamp(-fastest, fastest) + (entering - wanted) * spring.per_speed;
        self.target = wanted - is_spring.keep(pull);
        self.compliance = is_spring.select(spring.compliance, stiffness + rest * self.response);
        let unit_speed = Lanes::splat(if is_angular { 1.0 } else { context.length_unit });
        let strongest = self.mass * (wanted.abs() + unit_speed) * MAX_MOTOR_GAIN;
        self.most =
            most(force, impulse, context).min(is_spring.select(Lanes::splat(f32::INFINITY), strongest));
        wanted.abs().above(Lanes::splat(MIN_RUNNING_SPEED)).to_bits()
    }

    /// The angle is taken within half a turn of the middle of its range.
    #[inline(always)]
    pub fn place_angle(&mut self, angle: Lanes<I>) {
        let middle = (self.limits[0] + self.limits[1]) * 0.5;
        self.position = middle + wrap(angle - middle);
    }

    /// The speed that a unit of its impulse causes. Zero if it cannot move.
    #[inline(always)]
    pub fn set_response(&mut self, response: Lanes<I>) {
        (self.response, self.mass) = (response, response.recip_or_zero());
    }

    #[inline(always)]
    pub fn impulse(&self) -> Lanes<I> {
        self.actuator.now + self.limit.now
    }

    #[inline(always)]
    pub fn extrapolate(&mut self, momentum: Lanes<I>) {
        self.actuator.extrapolate(momentum);
        self.limit.extrapolate(momentum);
    }

    /// Keeps a share of its impulse. Returns the change.
    #[inline(always)]
    pub fn scale(&mut self, share: Lanes<I>) -> Lanes<I> {
        let before = self.impulse();
        (self.actuator.now, self.limit.now) = (self.actuator.now * share, self.limit.now * share);
        self.impulse() - before
    }

    /// What [`JointState::rows`] keeps of each lane, and a size that is finite if all of that is.
    #[inline(always)]
    pub fn results(&self, to_force: Lanes<I>) -> ([Quad; LANES], Lanes<I>) {
        let Self { loads: [actuator, limit], curvature, .. } = *self;
        let size = (actuator.abs() + limit.abs()) * to_force + curvature.abs();
        (Lanes::to_quads([actuator * to_force, limit * to_force, curvature, curvature]), size)
    }

    /// Limits come after actuators, and so have the last word. Returns the change of its impulse.
    #[inline(always)]
    pub fn solve(&mut self, index: usize, mut speed: Lanes<I>, live: Mask<I>, parts: Parts) -> Lanes<I> {
        let mut added = Lanes::zero();
        let live = live & self.mass.above(Lanes::zero());
        if parts.has(Parts::actuated(index)) {
            let before = self.actuator.now;
            let excess = speed - self.target + self.compliance * before;
            let impulse = (before - excess / (self.response + self.compliance)).clamp(-self.most, self.most);
            self.actuator.now = live.select(impulse, before);
            added = self.actuator.now - before;
            speed += added * self.response;
        }
        if parts.has(Parts::limited(index)) {
            let (before, zero) = (self.limit.now, Lanes::zero());
            let from_below = (before - self.mass * (speed - self.speeds[0])).max(zero);
            let from_above = (before - self.mass * (speed - self.speeds[1])).min(zero);
            self.limit.now = live.select(from_below + from_above, before);
            added += self.limit.now - before;
        }
        added
    }

    /// Once it is placed at the end of the step. `start` is its position and its speed at the start. Returns the
    /// error.
    #[inline(always)]
    pub fn aim_move(
        &mut self,
        index: usize,
        [position, speed]: [Lanes<I>; 2],
        end_speed: Lanes<I>,
        context: &StepContext,
    ) -> Lanes<I> {
        let is_angular = index >= FIRST_ANGULAR;
        let moved = if is_angular { wrap(self.position - position) } else { self.position - position };
        self.loads = [self.actuator.now, self.limit.now];
        self.curvature = end_speed - moved * context.inverse_dt;
        (self.target, self.gain) = (self.target + (end_speed - speed), speed - self.gain);
        let ([lower, upper], fastest) = (self.gaps(context), Lanes::splat(max_speed(is_angular, context)));
        let least = end_speed - self.is_open().select(lower, lower.min(fastest)).max(-fastest);
        self.speeds = [least, self.is_open().select(end_speed + upper.max(-fastest), least)];
        self.mass.above(Lanes::zero()).keep(-lower.min(upper))
    }

    /// A limit that the move has reached stops. Returns the speed that one took from the move without bearing a load. Its
    /// bodies would otherwise keep that speed, and go on gaining more, while they stand still.
    #[inline(always)]
    pub fn aim_impacts(&mut self) -> Lanes<I> {
        let (zero, is_open) = (Lanes::zero(), self.is_open());
        let is_idle = is_open & !self.loads[1].abs().above(zero);
        let (unseen, stop) =
            (is_idle.keep(self.limit.now.abs() * self.response), is_idle.keep(speed_of_stop(self.gain)));
        self.speeds = [
            is_open.keep(self.limit.now.above(zero).select(stop, self.speeds[0]).min(zero)),
            is_open.keep(self.limit.now.below(zero).select(stop, self.speeds[1]).max(zero)),
        ];
        self.actuator.reset(self.loads[0]);
        self.limit.reset(self.loads[1]);
        unseen
    }

    /// Adds its blocks, unless it has nothing to move. Its whole impulse is to stay within `room`.
    pub fn describe<D: Mechanics>(&self, seat: Seat<D>, parts: Parts, room: f32, system: &mut System<D>) {
        let Seat { index, lane, jacobians } = seat;
        if self.mass.lane(lane) <= 0.0 {
            return;
        }
        let (mut driving, impulse) = (0.0, self.limit.now.lane(lane));
        if parts.has(Parts::actuated(index)) && !parts.shares_torque(index) {
            let (row, most) = (self.actuator_row(seat), self.most.lane(lane).min(room));
            system.add_block(std::iter::once(row), Bound::Interval([-most, most]));
            driving = row.impulse.max(-most).min(most);
        }
        let mut add = |side: usize, impulse: f32, [least, most]: [f32; 2]| {
            let (target, site) = (self.speeds[side].lane(lane), (LIMIT_SITES + index) as u8);
            let row = exact::Row { jacobians, target, compliance: 0.0, impulse, bias: Some(target), site };
            system.add_block(std::iter::once(row), Bound::Interval([least, most]));
        };
        let [least, most] = [-room - driving, room - driving];
        match (parts.has(Parts::limited(index)), self.limits[0].lane(lane) < self.limits[1].lane(lane)) {
            (false, _) => {}
            (true, false) => add(0, impulse, [least, most]),
            (true, true) => {
                add(0, impulse.max(0.0), [0.0, most]);
                add(1, impulse.min(0.0), [least, 0.0]);
            }
        }
    }

    pub fn actuator_row<D: Mechanics>(&self, Seat { index, lane, jacobians }: Seat<D>) -> exact::Row<D> {
        exact::Row {
            jacobians,
            target: self.target.lane(lane),
            compliance: self.compliance.lane(lane),
            impulse: self.actuator.now.lane(lane),
            bias: None,
            site: (ACTUATOR_SITES + index) as u8,
        }
    }

    /// The impulse that one of the sites of some rows stands for.
    pub fn at_site(rows: &mut [Self], site: usize) -> &mut Lanes<I> {
        match site.checked_sub(LIMIT_SITES) {
            Some(index) => &mut rows[index].limit.now,
            None => &mut rows[site - ACTUATOR_SITES].actuator.now,
        }
    }

    /// Whether its limits leave it any room.
    #[inline(always)]
    fn is_open(&self) -> Mask<I> {
        self.limits[0].below(self.limits[1])
    }

    /// The speeds at which it reaches each limit in one step. Negative beyond that limit.
    #[inline(always)]
    fn gaps(&self, context: &StepContext) -> [Lanes<I>; 2] {
        [
            (self.position - self.limits[0]) * context.inverse_dt,
            (self.limits[1] - self.position) * context.inverse_dt,
        ]
    }
}
