//! The part that limits, locks or drives one axis of a joint.

use bytemuck::Zeroable;
use impetus_base::{Isa, LANES, Lanes, Mask};

use super::point::Point;
use super::{Spring, max_speed, most, reflected};
use crate::core::trigonometry::wrap;
use crate::core::tuning::MAX_MOTOR_GAIN;
use crate::core::{Anchors, Mechanics, Twists};
use crate::joint::{FIRST_ANGULAR, JointState, Parts, Spec};
use crate::solver::batch::{Impulse, StepContext};
use crate::solver::exact::{self, Bound, System};

/// A row that the point leaves less than this share of its response cannot move at all.
const MIN_FREEDOM: f32 = 1e-6;
/// In units a second. A motor that is asked for less has arrived.
const MIN_RUNNING_SPEED: f32 = 1e-3;

#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(super) struct Row<D: Mechanics, I: Isa> {
    /// Its speed is the power of this on the relative twist.
    pub direction: Twists<D, I>,
    /// What a unit of its impulse does to the relative twist, with the point's answer.
    pub effect: Twists<D, I>,
    pub answer: D::Vectors<I>,
    response: Lanes<I>,
    mass: Lanes<I>,
    /// The least and the greatest speed that its limits allow.
    speeds: [Lanes<I>; 2],
    pub limit: Impulse<Lanes<I>>,
    pub actuator: Impulse<Lanes<I>>,
    target: Lanes<I>,
    compliance: Lanes<I>,
    most: Lanes<I>,
    pub position: Lanes<I>,
    limits: [Lanes<I>; 2],
    /// The impulses of the actuator and the limit in the solve of the forces.
    pub loads: [Lanes<I>; 2],
    pub curvature: Lanes<I>,
}

impl<D: Mechanics, I: Isa> Row<D, I> {
    /// Before it is placed.
    #[inline(always)]
    pub fn load_limits(&mut self, index: usize, specs: &[&Spec<D>; LANES]) {
        let [lower, upper, ..] =
            Lanes::gather(specs, |spec| bytemuck::cast([spec.rows[index].limits, [0.0; 2]]));
        self.limits = [lower, upper];
    }

    /// Aims at the solve of the forces, once it is factored. Returns the lanes whose motor is under way.
    #[inline(always)]
    pub fn load(
        &mut self,
        index: usize,
        (specs, states): (&[&Spec<D>; LANES], &[&JointState<D>; LANES]),
        entering: &Twists<D, I>,
        parts: Parts,
        context: &StepContext,
    ) -> u8 {
        let [actuator, limit, curvature, _] = Lanes::<I>::gather(states, |state| {
            let [actuator, limit, curvature] = state.rows[index];
            [actuator, limit, curvature, 0.0]
        });
        let (zero, entering, is_free) =
            (Lanes::zero(), self.direction.power(entering), self.mass.above(Lanes::zero()));
        self.actuator.reset(is_free.keep(actuator * context.dt));
        self.limit.reset(is_free.keep(limit * context.dt));
        // A gap to a limit may close, but no more.
        let [lower, upper] = self.gaps(context);
        let mut room = [-lower.max(zero), upper.max(zero)];
        if parts.has(Parts::limited(index)) {
            let (is_open, bias) =
                (self.is_open(), curvature * reflected(entering * curvature, curvature * curvature));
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
        (self.target, self.compliance) = (wanted - is_spring.keep(pull), is_spring.keep(spring.compliance));
        let unit_speed = Lanes::splat(if is_angular { 1.0 } else { context.length_unit });
        let strongest = self.mass * (wanted.abs() + unit_speed) * MAX_MOTOR_GAIN;
        self.most =
            most(force, impulse, context).min(is_spring.select(Lanes::splat(f32::INFINITY), strongest));
        wanted.abs().above(Lanes::splat(MIN_RUNNING_SPEED)).to_bits()
    }

    #[inline(always)]
    pub fn place_linear(&mut self, position: Lanes<I>, direction: D::Vectors<I>) {
        (self.position, self.direction) =
            (position, Twists { linear: direction, angular: Zeroable::zeroed() });
    }

    /// The angle is taken within half a turn of the middle of its range.
    #[inline(always)]
    pub fn place_angular(&mut self, angle: Lanes<I>, direction: D::Angulars<I>) {
        let middle = (self.limits[0] + self.limits[1]) * 0.5;
        self.position = middle + wrap(angle - middle);
        self.direction = Twists { linear: Zeroable::zeroed(), angular: direction };
    }

    /// Finds its mass, once it is placed and the point is factored. It has none if its response is below `locked`.
    #[inline(always)]
    pub fn factor(&mut self, anchors: &Anchors<D, I>, point: &Point<D, I>, locked: Lanes<I>, parts: Parts) {
        self.effect = anchors.response(&self.direction);
        self.response = self.direction.power(&self.effect);
        self.response = self.response.above(locked).keep(self.response);
        if parts.has(Parts::POINT) {
            let (answer, give) = point.answer(self.effect.linear, parts);
            let wrench =
                Twists { linear: self.direction.linear + point.world(answer, parts), ..self.direction };
            (self.answer, self.effect) = (answer, anchors.response(&wrench));
            let response = wrench.power(&self.effect) + give;
            let is_free = self.response.above(Lanes::zero()) & response.above(self.response * MIN_FREEDOM);
            self.response = is_free.keep(response);
        }
        self.mass = self.response.recip_or_zero();
    }

    /// Limits come after actuators, and so have the last word. Returns the change of its impulse.
    #[inline(always)]
    pub fn solve(&mut self, index: usize, twist: &Twists<D, I>, live: Mask<I>, parts: Parts) -> Lanes<I> {
        let (mut speed, mut added) = (self.direction.power(twist), Lanes::zero());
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
        twist: &Twists<D, I>,
        context: &StepContext,
    ) -> Lanes<I> {
        let (is_angular, end_speed) = (index >= FIRST_ANGULAR, self.direction.power(twist));
        let moved = if is_angular { wrap(self.position - position) } else { self.position - position };
        self.curvature = end_speed - moved * context.inverse_dt;
        self.target += end_speed - speed;
        let ([lower, upper], fastest) = (self.gaps(context), Lanes::splat(max_speed(is_angular, context)));
        let least = end_speed - self.is_open().select(lower, lower.min(fastest)).max(-fastest);
        self.speeds = [least, self.is_open().select(end_speed + upper.max(-fastest), least)];
        self.mass.above(Lanes::zero()).keep(-lower.min(upper))
    }

    /// A limit that the move has reached stops.
    #[inline(always)]
    pub fn aim_impacts(&mut self) {
        let (zero, is_open) = (Lanes::zero(), self.is_open());
        self.speeds = [
            (is_open & !self.limit.now.above(zero)).keep(self.speeds[0].min(zero)),
            (is_open & !self.limit.now.below(zero)).keep(self.speeds[1].max(zero)),
        ];
        self.actuator.reset(self.loads[0]);
        self.limit.reset(self.loads[1]);
    }

    /// Its actuator, or `None` if it has nothing to move.
    pub fn describe_actuator(
        &self,
        anchors: &Anchors<D, I>,
        lane: usize,
        site: u8,
    ) -> Option<(exact::Row<D>, f32)> {
        let row = exact::Row {
            jacobians: anchors.jacobians(self.direction.lane(lane), lane),
            target: self.target.lane(lane),
            compliance: self.compliance.lane(lane),
            impulse: self.actuator.now.lane(lane),
            site,
        };
        (self.mass.lane(lane) > 0.0).then_some((row, self.most.lane(lane)))
    }

    pub fn describe_limit(&self, anchors: &Anchors<D, I>, lane: usize, site: u8, system: &mut System<D>) {
        let (jacobians, impulse) =
            (anchors.jacobians(self.direction.lane(lane), lane), self.limit.now.lane(lane));
        let mut add = |side: usize, [least, most]: [f32; 2]| {
            let (target, impulse) = (self.speeds[side].lane(lane), impulse.max(least).min(most));
            let row = exact::Row { jacobians, target, compliance: 0.0, impulse, site };
            system.add_block(std::iter::once(row), Bound::Interval([least, most]));
        };
        match (self.mass.lane(lane) > 0.0, self.limits[0].lane(lane) < self.limits[1].lane(lane)) {
            (false, _) => {}
            (true, false) => add(0, [f32::NEG_INFINITY, f32::INFINITY]),
            (true, true) => {
                add(0, [0.0, f32::INFINITY]);
                add(1, [f32::NEG_INFINITY, 0.0]);
            }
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
