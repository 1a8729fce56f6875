//! Mass properties, derived from a body's shapes and parameters.

use bytemuck::Zeroable;
use impetus_geometry::{Linear, Matrix};

use super::collider::Weighing;
use super::{Body, Mode};
use crate::Mechanics;

/// In the body's axes, with its scale applied.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mass<D: Mechanics> {
    pub inverse: f32,
    pub centre: D::Vector,
    pub inverse_inertia: D::Inertia,
    pub inertia: D::Inertia,
    /// Of its solid shapes.
    pub volume: f32,
    pub can_turn: bool,
    /// Whether the inertia is the same about every axis, as for a ball or a cube, so that turning cannot change it.
    pub is_isotropic: bool,
}

impl<D: Mechanics> Mass<D> {
    pub fn immovable() -> Self {
        Self {
            inverse: 0.0,
            centre: D::Vector::ZERO,
            inverse_inertia: Zeroable::zeroed(),
            inertia: Zeroable::zeroed(),
            volume: 0.0,
            can_turn: false,
            is_isotropic: true,
        }
    }
}

impl<D: Mechanics> Body<D> {
    /// The origin stays where it is, and the centre of mass moves.
    pub(crate) fn update_mass(&mut self) {
        self.mass = if self.params.mode.is_rigid() { self.rigid_mass() } else { Mass::immovable() };
        let transform = self.state.transform;
        self.place(&transform, self.state.rotation);
    }

    /// A custom centre of mass is mirrored with its body, but not scaled.
    fn unscaled(&self, mut centre: D::Vector) -> D::Vector {
        let stretch = self.collider.stretch();
        (0..D::AXES).for_each(|axis| centre[axis] *= stretch.column(axis)[axis].signum());
        centre
    }

    fn rigid_mass(&mut self) -> Mass<D> {
        let solids = self.collider.slots.weighed(Weighing::Solid);
        let shapes = solids.or_else(|| self.collider.slots.weighed(Weighing::Thin));
        let params = &self.params;
        let centre = match params.centre_of_mass {
            Some(custom) => self.unscaled(custom),
            None => shapes.map_or(D::Vector::ZERO, |shapes| shapes.centre),
        };
        let automatic = shapes.map_or(D::SHAPELESS_INERTIA, |shapes| {
            (shapes.inertia + D::point_inertia(shapes.centre - centre)) * params.mass
        });
        let inertia = D::override_inertia(automatic, params.inertia);
        let inverse_inertia = match params.mode {
            Mode::Rigid => D::invert_inertia(inertia, D::Angular::ONE),
            _ => D::Inertia::zeroed(),
        };
        let can_turn = params.mode == Mode::Rigid;
        Mass {
            inverse: 1.0 / params.mass,
            centre,
            inverse_inertia,
            inertia,
            volume: solids.map_or(0.0, |solids| solids.volume),
            can_turn,
            is_isotropic: D::is_isotropic(&inertia),
        }
    }
}
