//! The fluid that an area may hold.

use impetus_geometry::Dimension;

use crate::core::{BodyId, InputError};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Density {
    /// So many times that of each body.
    Relative(f32),
    /// Kilograms in a unit of volume, or in 2D of area.
    Absolute(f32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fluid<D: Dimension> {
    pub density: Density,
    /// The C of ½ ρ C A v².
    pub drag: f32,
    /// Per second, for a body that is all under.
    pub viscous_drag: f32,
    /// The coefficient of lift of a plate at 45°.
    pub lift: f32,
    pub flow: D::Vector,
    /// Whether the host gives the height of its surface at each body.
    pub has_waves: bool,
}

impl<D: Dimension> Fluid<D> {
    pub(crate) fn check(&self) -> Result<(), InputError> {
        let (Density::Relative(density) | Density::Absolute(density)) = self.density;
        InputError::check_not_negative("the density", density)?;
        InputError::check_not_negative("the drag", self.drag)?;
        InputError::check_not_negative("the viscous drag", self.viscous_drag)?;
        InputError::check_not_negative("the lift", self.lift)?;
        InputError::check("the flow", self.flow).map(drop)
    }
}

/// The surface at one body, against the still one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Wave<D: Dimension> {
    pub height: f32,
    /// The rise for each unit along a level direction.
    pub slope: D::Vector,
}

#[derive(Clone, Debug)]
pub(crate) struct Filling<D: Dimension> {
    /// How the host knows it.
    pub owner: u64,
    pub fluid: Fluid<D>,
    /// By body.
    pub waves: Vec<(BodyId, Wave<D>)>,
}
