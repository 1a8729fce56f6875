//! What a world's owner can set.

use impetus_geometry::{Dimension, Linear, Vector};

use crate::InputError;
use crate::core::tuning::{MAX_BODIES, MAX_PAIRS, MAX_SUBSTEPS};

/// The gravity and damping that act on a body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Environment<D: Dimension> {
    pub gravity: D::Vector,
    /// Per second.
    pub linear_damp: f32,
    pub angular_damp: f32,
}

/// A body below both speeds is ready to sleep.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SleepThresholds {
    pub linear: f32,
    /// Radians a second.
    pub angular: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings<D: Dimension> {
    /// World units in a metre. It scales the tolerances, never the coordinates.
    pub length_unit: f32,
    /// The sweeps that the solver makes over every island. One that has not converged gets more.
    pub substeps: u32,
    pub environment: Environment<D>,
    pub sleep_thresholds: SleepThresholds,
    /// Seconds that a whole island must be slow before it sleeps.
    pub time_before_sleep: f32,
    /// These start at their highest. Lower ones can be reached without gigabytes of memory.
    pub max_bodies: usize,
    pub max_pairs: usize,
}

impl<D: Dimension> Settings<D> {
    /// Earth's gravity and no damping.
    pub fn new(length_unit: f32) -> Self {
        Self {
            length_unit,
            substeps: 4,
            environment: Environment {
                gravity: D::Vector::UP * (-9.8 * length_unit),
                ..Environment::default()
            },
            sleep_thresholds: SleepThresholds { linear: 0.1 * length_unit, angular: 8.0_f32.to_radians() },
            time_before_sleep: 0.5,
            max_bodies: MAX_BODIES,
            max_pairs: MAX_PAIRS,
        }
    }

    pub fn check(&self) -> Result<(), InputError> {
        InputError::check_range("the length unit", self.length_unit, 1e-3..=1e5)?;
        InputError::check_range("the substep count", self.substeps as f32, 1.0..=MAX_SUBSTEPS as f32)?;
        InputError::check_range("the body limit", self.max_bodies as f32, 0.0..=MAX_BODIES as f32)?;
        InputError::check_range("the pair limit", self.max_pairs as f32, 0.0..=MAX_PAIRS as f32)?;
        InputError::check("the gravity", self.environment.gravity)?;
        InputError::check("the linear damping", self.environment.linear_damp)?;
        InputError::check("the angular damping", self.environment.angular_damp)?;
        InputError::check("the linear sleep threshold", self.sleep_thresholds.linear)?;
        InputError::check("the angular sleep threshold", self.sleep_thresholds.angular)?;
        InputError::check("the time before sleep", self.time_before_sleep).map(drop)
    }
}

impl SleepThresholds {
    /// A negative threshold is never met, which is how Godot projects switch sleep off.
    #[inline]
    pub(crate) fn are_met<D: Dimension>(&self, velocity: &crate::Twist<D>) -> bool {
        velocity.linear.length_squared() < self.linear * self.linear.abs()
            && velocity.angular.length_squared() < self.angular * self.angular.abs()
    }
}
