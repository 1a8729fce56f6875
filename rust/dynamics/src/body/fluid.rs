//! The fluid that an area may hold.

use impetus_geometry::{Dimension, Linear};

use super::Body;
use crate::core::{BodyId, InputError, Mechanics, Twist};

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

/// What a stiff fluid adds to the inertia of a body for one step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ballast<D: Dimension> {
    /// Moves with the body. As a share of its own inertia.
    pub carried: f32,
    /// These are at rest, so they also damp it. The first is along each world axis.
    pub mass: D::Vector,
    pub inertia: D::Inertia,
    /// Of the fluid's forces. On the body alone it could pass the limits of speed, so it is kept from the other forces.
    pub impulse: Twist<D>,
}

impl<D: Mechanics> Ballast<D> {
    /// A body's inverse mass along each axis with it, and its inverse inertia.
    pub fn inverses(&self, body: &Body<D>, inverse_inertia: D::Inertia) -> (D::Vector, D::Inertia) {
        let (mut inverse_mass, locks, gain) = (D::Vector::ZERO, &body.params.locks, 1.0 + self.carried);
        for axis in 0..D::AXES {
            inverse_mass[axis] = locks.free_linear[axis] / (body.params.mass * gain + self.mass[axis]);
        }
        let own = D::invert_inertia(inverse_inertia, locks.free_angular);
        let free = if body.mass.can_turn { locks.free_angular } else { D::Angular::ZERO };
        (inverse_mass, D::invert_inertia(own * gain + self.inertia, free))
    }

    /// The change of velocity in a step in which other forces would add `added` to the body alone.
    pub fn change(
        &self,
        body: &Body<D>,
        inverse_inertia: D::Inertia,
        [entry, added]: [Twist<D>; 2],
    ) -> Twist<D> {
        let own = D::invert_inertia(inverse_inertia, body.params.locks.free_angular);
        let impulse = self.impulse.linear + added.linear * body.params.mass - entry.linear * self.mass;
        let torque = self.impulse.angular + D::apply_inertia(own, added.angular)
            - D::apply_inertia(self.inertia, entry.angular);
        let (inverse_mass, inverse_inertia) = self.inverses(body, inverse_inertia);
        Twist::new(impulse * inverse_mass, D::apply_inertia(inverse_inertia, torque))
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
