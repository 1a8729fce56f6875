//! The part that limits, locks or drives one axis of a joint.

use bytemuck::Zeroable;
use impetus_base::{Isa, LANES, Lanes, Mask};

use super::point::Point;
use super::{JointSettings, Levers, is_set, power};
use crate::Mechanics;
use crate::core::Twists;
use crate::core::trigonometry::wrap;
use crate::joint::{FIRST_ANGULAR, JointState, Parts, Spec};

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
    position: Lanes<I>,
    limits: [Lanes<I>; 2],
    pub limit_impulse: Lanes<I>,
    pub actuator_impulse: Lanes<I>,
    spring: [Lanes<I>; 2],
    rest: Lanes<I>,
    speed: Lanes<I>,
    most: Lanes<I>,
    /// The spring's impulse for its stretch at the start of the substep, and for a unit of speed.
    pull: Lanes<I>,
    drag: Lanes<I>,
}

impl<D: Mechanics, I: Isa> Row<D, I> {
    #[inline(always)]
    pub fn load(
        &mut self,
        index: usize,
        (specs, states): (&[&Spec<D>; LANES], &[&JointState<D>; LANES]),
        parts: Parts,
        settings: &JointSettings,
    ) {
        let [lower, upper, force, impulse] =
            Lanes::gather(specs, |spec| bytemuck::cast([spec.rows[index].limits, spec.rows[index].effort]));
        let [actuator, limit, ..] =
            Lanes::<I>::gather(states, |state| bytemuck::cast([state.row_impulses[index], [0.0; 2]]));
        self.limits = [lower, upper];
        (self.actuator_impulse, self.limit_impulse) =
            (actuator * settings.warm_start, limit * settings.warm_start);
        if parts.has(Parts::actuated(index)) {
            let [stiffness, damping, rest, speed] = Lanes::gather(specs, |spec| {
                let row = &spec.rows[index];
                [row.stiffness, row.damping, row.rest, row.speed]
            });
            (self.spring, self.rest, self.speed) = ([stiffness, damping], rest, speed);
            self.most = settings.most(force, impulse);
        }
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

    /// Finds its mass, once it is placed and the point is refreshed.
    #[inline(always)]
    pub fn refresh(&mut self, levers: &Levers<D, I>, point: &Point<D, I>, parts: Parts) {
        self.effect = levers.response(&self.direction);
        self.response = power(&self.direction, &self.effect);
        if parts.has(Parts::POINT) {
            let (answer, give) = point.answer(self.effect.linear, parts);
            let wrench =
                Twists { linear: self.direction.linear + point.world(answer, parts), ..self.direction };
            (self.answer, self.effect) = (answer, levers.response(&wrench));
            let response = power(&wrench, &self.effect) + give;
            self.response = response.above(self.response * MIN_FREEDOM).keep(response);
        }
        self.mass = self.response.recip_or_zero();
    }

    /// Sets the spring's pull for a substep that starts `elapsed` seconds into the step.
    #[inline(always)]
    pub fn aim(&mut self, index: usize, elapsed: f32, settings: &JointSettings) {
        let angular = index >= FIRST_ANGULAR;
        let stretch = self.position - (self.rest + self.speed * elapsed);
        let [stiffness, drag] = settings.spring(self.spring, self.mass, self.response);
        let most = (drag + self.mass) * settings.max_speeds[usize::from(angular)];
        let pull = stiffness * if angular { wrap(stretch) } else { stretch };
        (self.pull, self.drag) = (pull.clamp(-most, most), drag);
    }

    /// A motor slows down in time for a limit, since the two would otherwise fight without end.
    #[inline(always)]
    fn wanted_speed(&self, settings: &JointSettings) -> Lanes<I> {
        let least = ((self.limits[0] - self.position) * settings.inverse_substep).min(Lanes::zero());
        let most = ((self.limits[1] - self.position) * settings.inverse_substep).max(Lanes::zero());
        self.speed.clamp(least, most)
    }

    #[inline(always)]
    pub fn is_running(&self, settings: &JointSettings) -> Mask<I> {
        self.wanted_speed(settings).abs().above(Lanes::splat(MIN_RUNNING_SPEED))
    }

    /// Returns the change of the impulse.
    #[inline(always)]
    pub fn actuate(&mut self, speed: Lanes<I>, settings: &JointSettings) -> Lanes<I> {
        let before = self.actuator_impulse;
        let excess = before + self.pull + self.drag * (speed - self.wanted_speed(settings));
        let impulse = before - excess / (Lanes::splat(1.0) + self.drag * self.response);
        self.actuator_impulse = is_set(self.mass).keep(impulse.clamp(-self.most, self.most));
        self.actuator_impulse - before
    }

    /// Lets the gap to each limit close but no more. If it `pushes`, it also springs back from beyond them.
    /// Returns the change of the impulse.
    #[inline(always)]
    pub fn limit(
        &mut self,
        index: usize,
        speed: Lanes<I>,
        pushes: bool,
        settings: &JointSettings,
    ) -> Lanes<I> {
        let (before, zero, one) = (self.limit_impulse, Lanes::zero(), Lanes::splat(1.0));
        let (bias_rate, mass_scale) =
            if pushes { (settings.softness.bias_rate, settings.softness.mass_scale) } else { (0.0, 1.0) };
        let fastest = Lanes::splat(settings.max_speeds[usize::from(index >= FIRST_ANGULAR)]);
        let unlocked = self.limits[0].below(self.limits[1]);
        let stopping = before - self.mass * speed;
        let mut impulses = [stopping, -stopping];
        let gaps = [self.position - self.limits[0], self.limits[1] - self.position];
        for side in 0..2 {
            let open = unlocked & gaps[side].above(zero);
            let spring = (gaps[side] * bias_rate).clamp(-fastest, fastest);
            let bias = open.select(gaps[side] * settings.inverse_substep, spring);
            let scale = open.select(one, Lanes::splat(mass_scale));
            impulses[side] = (scale * (impulses[side] - self.mass * bias)).max(zero);
        }
        self.limit_impulse = is_set(self.mass).keep(impulses[0] - impulses[1]);
        self.limit_impulse - before
    }

    #[inline(always)]
    pub fn speed(&self, twist: &Twists<D, I>) -> Lanes<I> {
        power(&self.direction, twist)
    }

    #[inline(always)]
    pub fn response(&self) -> Lanes<I> {
        self.response
    }
}
