//! A rigid body's own part in a step. As in Godot, forces change the velocity first, and the body then moves at
//! the new velocity for the whole step:
//!
//! ```text
//! v ← v (1 − damping · dt) + a · dt        x ← x + v · dt
//! ```
//!
//! The solver works between the two.

use std::ops::Add;

use impetus_geometry::{Linear, Position, Rotation, Vector};

use super::{Body, Mode, limited};
use crate::core::tuning::{FAINT_PULL, MAX_COORDINATE, MAX_LOOKAHEAD, MAX_RESOLVED_TURN, MAX_TREMBLE};
use crate::core::{Environment, Mechanics, Settings, Twist};

/// Radians of a turn that change a body's inertia too little to count.
const SLIGHT_TURN: f32 = 0.005;
/// Radians in a step from which a body does not tumble. A flat one wobbles twice in each turn, so this is under π.
const MAX_TUMBLING_TURN: f32 = 3.0;

/// How a step ends for a rigid body.
#[derive(Clone, Copy)]
pub(crate) struct Motion<D: Mechanics> {
    pub velocity: Twist<D>,
    /// The move and the turn in the step.
    pub delta: Twist<D>,
    /// A further turn, after that.
    pub correction: D::Angular,
    /// The spin that loads have added.
    pub kick: D::Angular,
}

impl<D: Mechanics> Motion<D> {
    pub fn steady(velocity: Twist<D>, dt: f32) -> Self {
        Self { velocity, delta: velocity * dt, correction: D::Angular::ZERO, kick: D::Angular::ZERO }
    }

    /// The whole move, as far as turns add.
    #[inline]
    pub fn total(&self) -> Twist<D> {
        Twist::new(self.delta.linear, self.delta.angular + self.correction)
    }
}

impl<D: Mechanics> Body<D> {
    /// The velocity after damping, which is the one that forces do their work on, and what they add to it.
    #[inline]
    pub(crate) fn accelerate(
        &self,
        settings: &Settings<D>,
        inverse_inertia: D::Inertia,
        dt: f32,
    ) -> [Twist<D>; 2] {
        if self.params.custom_integrator {
            return [self.state.velocity, Twist::ZERO];
        }
        let around = self.environment(&settings.environment);
        let torque = self.state.force.angular + self.state.constant_force.angular;
        let acceleration = Twist::new(self.acceleration(&around), D::apply_inertia(inverse_inertia, torque));
        [self.damped(&around, dt), limited(acceleration * dt, settings.length_unit)]
    }

    /// Likewise after half a step of tumbling.
    #[inline]
    pub(crate) fn integrate_velocity(
        &self,
        settings: &Settings<D>,
        inverse_inertia: D::Inertia,
        dt: f32,
    ) -> [Twist<D>; 2] {
        let [mut velocity, added] = self.accelerate(settings, inverse_inertia, dt);
        if self.tumbles() {
            // Torques act on the spin that it has at this pose. Were they added to the tumbled one, they would act askew, and
            // a gyroscope would sink. The solver has yet to find those of the loads, so the last step's stand in.
            let kick = added.angular + self.state.last_kick;
            velocity.angular = self.tumbled(velocity.angular + kick, dt) - kick;
        }
        [limited(velocity, settings.length_unit), added]
    }

    /// The inverse inertia of a body whose joints resist its turning with the stiffness K, given as K dt² in its own
    /// axes. Where that is more than the inertia, the body would swing faster than a step can follow, and the swing
    /// would grow. So it counts as having that much inertia. `None` if its own is enough.
    #[inline]
    pub(crate) fn inverse_inertia_under(&self, stiffness: D::Inertia) -> Option<D::Inertia> {
        let excess = 1.0 - 1.0 / D::relative_size(stiffness, self.mass.inverse_inertia);
        (excess > 0.0 && self.mass.can_turn).then(|| {
            let inertia = D::rotate_inertia(self.mass.inertia + stiffness * excess, self.state.rotation);
            D::invert_inertia(inertia, self.params.locks.free_angular)
        })
    }

    /// The spin that a body and its added inertia have together. What is added follows only the part of the spin that
    /// is smooth and slow enough for a step, and so damps the fast swing. What goes beyond the `lasting` stiffness begins
    /// at rest, since it would bring energy of its own to the crack of a whip.
    #[inline]
    pub(crate) fn spin_under(
        &self,
        spin: D::Angular,
        [stiffness, lasting]: [D::Inertia; 2],
        inverse_inertia: D::Inertia,
        dt: f32,
    ) -> D::Angular {
        let added = |stiffness| (D::relative_size(stiffness, self.mass.inverse_inertia) - 1.0).max(0.0);
        let smooth = spin + (self.state.last_spin - self.state.velocity.angular) * 0.5;
        let slow =
            smooth.clamp_length_max(MAX_RESOLVED_TURN / dt) * (added(lasting) / added(stiffness)).min(1.0);
        let own = D::apply_inertia(self.inertia(), spin - slow);
        (slow + D::apply_inertia(inverse_inertia, own)) * self.params.locks.free_angular
    }

    /// The acceleration that gravity gives it.
    pub(crate) fn free_fall(&self, settings: &Settings<D>) -> D::Vector {
        let falls = self.mode().is_rigid() && !self.params.custom_integrator;
        let gravity = self.environment(&settings.environment).gravity;
        if falls { gravity * self.params.locks.free_linear } else { D::Vector::ZERO }
    }

    /// Of an awake rigid body in the step, if it meets nothing.
    #[inline]
    pub(crate) fn free_move(&self, world: &Environment<D>, dt: f32) -> D::Vector {
        let mut velocity = self.state.velocity.linear;
        if !self.params.custom_integrator {
            velocity += self.acceleration(&self.environment(world)) * dt;
        }
        velocity * dt
    }

    /// The furthest that its contacts look ahead.
    #[inline]
    pub(crate) fn sight(&self) -> f32 {
        MAX_LOOKAHEAD * self.extent.outer_radius
    }

    /// How far it is expected to move in the step, as far as collision looks ahead.
    #[inline]
    pub(crate) fn travel(&self, world: &Environment<D>, dt: f32) -> D::Vector {
        match self.mode() {
            Mode::Rigid | Mode::RigidLinear if !self.state.asleep => {
                self.free_move(world, dt).clamp_length_max(self.sight())
            }
            Mode::Kinematic if !self.leaps(self.state.velocity.linear * dt) => {
                self.state.velocity.linear * dt
            }
            _ => D::Vector::ZERO,
        }
    }

    /// How far it is expected to move against another body. The larger one's spin counts where the smaller is.
    #[inline]
    pub(crate) fn travel_against(&self, other: &Self, dt: f32) -> D::Vector {
        let large = if self.extent.outer_radius > other.extent.outer_radius { self } else { other };
        let travel = self.outlook - other.outlook;
        // A turn is no straight move once it is large.
        let turn = large.state.velocity.angular * dt;
        if large.extent.is_ball || turn.length_squared() > 0.25 {
            return travel;
        }
        travel + D::cross_angular(turn, self.state.offset_to(&other.state))
    }

    /// The most that its spin moves a point of its outline in a step.
    #[inline]
    pub(crate) fn swing(&self, dt: f32) -> f32 {
        let spin = if self.extent.is_ball { 0.0 } else { self.state.velocity.angular.length() };
        if spin > 0.0 { spin * dt * self.extent.outer_radius } else { 0.0 }
    }

    #[inline]
    pub(crate) fn make_move(&mut self, motion: Motion<D>, settings: &Settings<D>, dt: f32) {
        let (delta, velocity) = (motion.total(), motion.velocity);
        (self.state.force, self.ballast, self.outlook) = (Twist::ZERO, None, D::Vector::ZERO);
        // A body that has turned non-finite or reached the edge of the world stops where it is.
        let reach = (self.state.centre + delta.linear).rounded().abs().max_element();
        if !(delta.is_finite() && delta.angular.length_squared().is_finite() && reach <= MAX_COORDINATE) {
            self.state.velocity = Twist::ZERO;
            return;
        }
        self.count_still_time(velocity, delta, settings, dt);
        self.state.last_spin = self.state.velocity.angular;
        let is_gyroscope = self.tumbles() && delta.angular.length_squared() > SLIGHT_TURN * SLIGHT_TURN;
        self.state.last_kick = if is_gyroscope { motion.kick } else { D::Angular::ZERO };
        self.state.velocity = velocity;
        self.displace(delta.linear, [motion.delta.angular, motion.correction]);
    }

    /// The spin that has the energy ω · I ω now which `spin` had at another rotation. A turn about the spin itself changes
    /// nothing, but one that is broken by an impact is about another axis.
    #[inline]
    pub(crate) fn spin_from(&self, rotation: D::Rotation, spin: D::Angular) -> D::Angular {
        let [then, now] = [rotation, self.state.rotation]
            .map(|rotation| spin.dot(D::apply_inertia(D::rotate_inertia(self.mass.inertia, rotation), spin)));
        if (then / now).is_normal() { spin * (then / now).sqrt() } else { spin }
    }

    /// Once it has made its whole move, since the inertia turns with it.
    #[inline]
    pub(crate) fn finish_step(&mut self, settings: &Settings<D>, dt: f32) {
        let mut velocity = self.state.velocity;
        if self.tumbles() {
            velocity.angular = self.tumbled(velocity.angular, dt);
        }
        self.state.velocity = limited(velocity, settings.length_unit);
    }

    /// Moves it, and turns it about its centre of mass by one turn after the other.
    #[inline]
    pub(crate) fn displace<const N: usize>(&mut self, shift: D::Vector, turns: [D::Angular; N]) {
        self.state.shift(shift);
        let mut rotation = self.state.rotation;
        for turn in turns.into_iter().filter(|&turn| turn != D::Angular::ZERO) {
            rotation = D::Rotation::from_turn(turn) * rotation;
        }
        if rotation != self.state.rotation {
            let before = std::mem::replace(&mut self.state.rotation, rotation.normalize());
            let (turn, spin) =
                (turns.into_iter().fold(D::Angular::ZERO, Add::add), self.state.velocity.angular);
            let (along, aside) = (turn.dot(spin), turn.length_squared() - SLIGHT_TURN * SLIGHT_TURN);
            if !self.mass.is_isotropic && aside * spin.length_squared() > along * along {
                self.state.velocity.angular = self.spin_from(before, spin);
            }
        }
        self.update_transform();
    }

    /// Before the velocity is replaced.
    #[inline]
    fn count_still_time(&mut self, velocity: Twist<D>, delta: Twist<D>, settings: &Settings<D>, dt: f32) {
        let thresholds = self.params.sleep_thresholds.unwrap_or(settings.sleep_thresholds);
        let (is_waiting, wait) = (self.state.still_time > 0.0, settings.time_before_sleep.max(dt));
        let drift = if is_waiting { self.state.still_drift + delta } else { delta };
        // What counts is the mean speed, as in Jolt. So a body that trembles in one place sleeps, and one that is
        // pushed out of an overlap, which gives it no velocity, does not.
        let is_slow = thresholds.are_met(&(drift * (1.0 / wait)))
            && thresholds.are_met(&(velocity * (1.0 / MAX_TREMBLE)))
            && (is_waiting || thresholds.are_met(&velocity));
        // A weak force takes longer to speed a body up than that takes to fall asleep. So the wait begins only in
        // a step in which the forces on it balance, or brake it.
        let is_unbalanced = || {
            let before = self.damped(&self.environment(&settings.environment), dt);
            let gain = |now: f32, before: f32| (now - before).max(0.0);
            let turning = gain(velocity.angular.length(), before.angular.length());
            let radius = self.extent.outer_radius.min(settings.length_unit);
            gain(velocity.linear.length(), before.linear.length()) + turning * radius
                > FAINT_PULL * settings.length_unit * dt
        };
        let waits = is_slow && self.params.can_sleep && (is_waiting || !is_unbalanced());
        self.state.still_drift = if waits { drift } else { Twist::ZERO };
        self.state.still_time = if waits { self.state.still_time + dt } else { 0.0 };
        let stays =
            self.params.can_sleep && thresholds.are_met(&Twist { angular: D::Angular::ZERO, ..velocity });
        self.state.slow_time = if waits || stays { self.state.slow_time + dt } else { 0.0 };
    }

    #[inline]
    fn damped(&self, around: &Environment<D>, dt: f32) -> Twist<D> {
        let Twist { linear, angular } = self.state.velocity;
        let kept =
            |damping: f32| if self.params.custom_integrator { 1.0 } else { (1.0 - damping * dt).max(0.0) };
        Twist::new(linear * kept(around.linear_damp), angular * kept(around.angular_damp))
    }

    #[inline]
    fn acceleration(&self, around: &Environment<D>) -> D::Vector {
        let force = self.state.force.linear + self.state.constant_force.linear;
        (around.gravity + force * self.mass.inverse) * self.params.locks.free_linear
    }

    #[inline]
    fn tumbles(&self) -> bool {
        !(self.mass.is_isotropic || self.params.custom_integrator)
            && self.params.locks.free_angular == D::Angular::ONE
    }

    /// Half a step of tumbling. The other half comes after the move, so the body turns at the spin of the middle of the step.
    #[inline]
    fn tumbled(&self, spin: D::Angular, dt: f32) -> D::Angular {
        // A wobble that took one step would resonate with the steps. So a very fast spin just keeps its axis.
        let share = (MAX_TUMBLING_TURN - spin.length() * dt).clamp(0.0, 1.0);
        D::tumble(
            spin,
            self.state.rotation,
            [&self.mass.inertia, &self.mass.inverse_inertia],
            0.5 * dt * share,
        )
    }
}
