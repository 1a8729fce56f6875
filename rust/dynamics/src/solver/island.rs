//! What the solver measures of an island, and decides from that.

use super::batch::StepContext;
use super::bodies::MassData;
use crate::core::Mechanics;
use crate::core::tuning::{MAX_TOLERANCE, MIN_TOLERANCE, REST_GAP, TOLERANCE};

/// All of it comes from least and greatest values, which no order of the bodies can change.
#[derive(Clone, Copy, Debug)]
pub(super) struct IslandState {
    /// At least its whole mass.
    pub mass: f32,
    /// Of its fastest point.
    pub speed: f32,
    /// The error that may be left in a velocity, and in the move.
    pub tolerances: [f32; 2],
    /// The greatest error in the last pass that measured.
    pub error: f32,
    /// Whether the passes still work on it.
    pub is_live: bool,
    /// Whether its move needed a solve of its own.
    pub is_corrected: bool,
    /// Whether any of its contacts has some restitution.
    pub is_bouncy: bool,
}

impl IslandState {
    #[inline]
    pub fn of<D: Mechanics>(bodies: &[MassData<D>], context: &StepContext) -> Self {
        let (mut mass, mut speed, mut slop) = (0.0_f32, 0.0_f32, f32::INFINITY);
        for body in bodies {
            (mass, speed, slop) = (mass.max(body.mass), speed.max(body.speed), slop.min(body.slop));
        }
        let tolerance =
            (TOLERANCE * speed).max(MIN_TOLERANCE * slop).min(MAX_TOLERANCE * slop * context.inverse_dt);
        Self {
            mass: mass * bodies.len() as f32,
            speed,
            tolerances: [tolerance, tolerance.max(0.5 * REST_GAP * slop * context.inverse_dt)],
            error: 0.0,
            is_live: true,
            is_corrected: false,
            is_bouncy: false,
        }
    }
}
