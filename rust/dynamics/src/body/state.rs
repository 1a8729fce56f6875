//! The part of a body that a step changes.

use impetus_geometry::{
    Aabb, Dimension, Linear, Position, Rotation, Transform, WorldAabb, WorldPoint, WorldTransform,
};

use crate::Twist;
use crate::core::tuning::{MAX_SPEED, MAX_SPIN};

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub(crate) struct State<D: Dimension> {
    /// The centre of mass in the world.
    pub centre: WorldPoint<D>,
    /// What rounding took from `centre`. With it, slow bodies still move far from the origin.
    pub centre_error: D::Vector,
    pub rotation: D::Rotation,
    pub bounds: WorldAabb<D>,
    /// The box in the broad phase. It holds the bounds and the contact margin, with room to move.
    pub fat_bounds: WorldAabb<D>,
    /// Of a kinematic body: its last move over the step's length.
    pub velocity: Twist<D>,
    /// Of a static or kinematic body: felt in contacts, though it moves nothing.
    pub surface_velocity: Twist<D>,
    /// Lasts one step.
    pub force: Twist<D>,
    pub constant_force: Twist<D>,
    pub transform: WorldTransform<D>,
    /// Seconds for which it has been slow.
    pub still_time: f32,
    /// How far it has moved and turned meanwhile.
    pub still_drift: Twist<D>,
    /// Seconds for which its centre has been slow, however it turns.
    pub slow_time: f32,
    /// The spin with which it entered the last step.
    pub last_spin: D::Angular,
    /// The spin that the loads of its contacts and joints added then, if it was tumbling.
    pub last_kick: D::Angular,
    /// The mass of the fluid that it displaced in that step.
    pub displacement: f32,
    /// The inertia of fluid that moved with it in the last step, as a share of its own.
    pub carried: f32,
    pub asleep: bool,
    /// Whether a new transform teleports a kinematic body, as its first does, or becomes its target.
    pub teleports: bool,
    /// Counts its teleports, across which its past is not interpolated.
    pub jumps: u8,
    /// The velocities with which it entered its last two steps, indexed by the step's parity. The host
    /// shows one step while the next has already run.
    pub entries: [EntryVelocity<D>; 2],
    /// The first step that it could take part in since it entered the world.
    pub first_step: u64,
    /// Where a kinematic body goes in the next step.
    pub target: Option<WorldTransform<D>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct EntryVelocity<D: Dimension> {
    /// Steps count from one.
    pub step: u64,
    pub velocity: Twist<D>,
}

impl<D: Dimension> Default for State<D> {
    fn default() -> Self {
        Self {
            centre: Position::ORIGIN,
            centre_error: D::Vector::ZERO,
            rotation: D::Rotation::IDENTITY,
            bounds: Aabb::empty(),
            fat_bounds: Aabb::empty(),
            velocity: Twist::ZERO,
            surface_velocity: Twist::ZERO,
            force: Twist::ZERO,
            constant_force: Twist::ZERO,
            transform: Transform::IDENTITY,
            still_time: 0.0,
            slow_time: 0.0,
            still_drift: Twist::ZERO,
            last_spin: D::Angular::ZERO,
            last_kick: D::Angular::ZERO,
            displacement: 0.0,
            carried: 0.0,
            asleep: false,
            teleports: true,
            jumps: 0,
            entries: [EntryVelocity::default(); 2],
            first_step: 0,
            target: None,
        }
    }
}

impl<D: Dimension> State<D> {
    /// Its wait for sleep.
    pub fn restart_wait(&mut self) {
        (self.still_time, self.slow_time) = (0.0, 0.0);
    }

    /// From this centre of mass to the other's.
    #[inline]
    pub fn offset_to(&self, other: &Self) -> D::Vector {
        (other.centre - self.centre) + (other.centre_error - self.centre_error)
    }

    /// Moves the centre of mass by compensated summation.
    #[inline]
    pub fn shift(&mut self, motion: D::Vector) {
        let (before, motion) = (self.centre, motion + self.centre_error);
        self.centre += motion;
        self.centre_error = motion - (self.centre - before);
    }

    #[inline]
    pub fn record_entry(&mut self, step: u64) {
        self.entries[(step % 2) as usize] =
            EntryVelocity { step, velocity: self.velocity + self.surface_velocity };
    }

    /// The velocity that it carried into `step`, if it took part and that is one of the last two.
    #[inline]
    pub fn recorded_entry(&self, step: u64) -> Option<Twist<D>> {
        let entry = &self.entries[(step % 2) as usize];
        (entry.step == step).then_some(entry.velocity)
    }

    /// The velocity that it carried into `step`, which must be one of the last two.
    #[inline]
    pub fn entry_velocity(&self, step: u64) -> Twist<D> {
        self.recorded_entry(step).unwrap_or(self.surface_velocity)
    }
}

/// Within the speed limits. A velocity too large to measure, or too small to matter, becomes zero: the
/// first would poison its neighbours, and the second would decay into slow denormal numbers.
#[inline]
pub(crate) fn limited<D: Dimension>(velocity: Twist<D>, length_unit: f32) -> Twist<D> {
    #[inline]
    fn limit<T: Linear>(value: T, most: f32) -> T {
        if (1e-24..f32::INFINITY).contains(&value.length_squared()) {
            value.clamp_length_max(most)
        } else {
            T::ZERO
        }
    }
    Twist::new(limit(velocity.linear, MAX_SPEED * length_unit), limit(velocity.angular, MAX_SPIN))
}
