//! The settings of a soft body.

use super::tuning::{FOLDS_FREELY, FULL_STIFFNESS, MAX_PRECISION};
use crate::core::InputError;
use crate::core::tuning::{MAX_MAGNITUDE, MIN_MASS};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SoftParams {
    /// The least number of substeps.
    pub precision: i32,
    /// Kilograms, of all points together.
    pub mass: f32,
    /// From 0 to 1.
    pub stiffness: f32,
    /// The share by which edges are shorter at rest than in the mesh.
    pub shrinking: f32,
    /// Pressure times volume, in joules.
    pub pressure: f32,
    /// The share of its velocity that a point loses in a sixtieth of a second.
    pub damping: f32,
    /// The drag coefficient of the surface, in air.
    pub drag: f32,
}

impl Default for SoftParams {
    /// Godot's.
    fn default() -> Self {
        Self {
            precision: 5,
            mass: 1.0,
            stiffness: 0.5,
            shrinking: 0.0,
            pressure: 0.0,
            damping: 0.01,
            drag: 0.0,
        }
    }
}

impl SoftParams {
    pub(super) fn check(&self) -> Result<(), InputError> {
        InputError::check_range("the precision", self.precision as f32, 1.0..=MAX_PRECISION as f32)?;
        InputError::check_range("the mass", self.mass, MIN_MASS..=MAX_MAGNITUDE)?;
        InputError::check_range("the stiffness", self.stiffness, 0.0..=1.0)?;
        InputError::check_range("the shrinking factor", self.shrinking, -1000.0..=1.0)?;
        InputError::check_not_negative("the pressure", self.pressure)?;
        InputError::check_not_negative("the damping", self.damping)?;
        InputError::check_not_negative("the drag", self.drag).map(drop)
    }

    /// Newtons a metre.
    pub(super) fn edge_stiffness(&self) -> f32 {
        spring(self.stiffness)
    }

    /// Newtons a metre, of the springs across edges.
    pub(super) fn fold_stiffness(&self) -> f32 {
        spring((self.stiffness - FOLDS_FREELY).max(0.0) / (1.0 - FOLDS_FREELY))
    }
}

fn spring(stiffness: f32) -> f32 {
    FULL_STIFFNESS * stiffness * stiffness * stiffness
}
