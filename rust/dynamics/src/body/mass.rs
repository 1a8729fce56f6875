//! Mass properties, derived from a body's shapes and parameters.

use bytemuck::Zeroable;
use impetus_geometry::{Linear, MassProperties, Matrix, Pose, Rotation, Shape, ShapeKind, Vector};

use super::{Body, Collider, Mode};
use crate::Mechanics;

/// In the body's axes, with its scale applied.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mass<D: Mechanics> {
    pub inverse: f32,
    pub centre: D::Vector,
    pub inverse_inertia: D::Inertia,
    pub inertia: D::Inertia,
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

    fn rigid_mass(&self) -> Mass<D> {
        let params = &self.params;
        let shapes = combine(solids(&self.collider)).or_else(|| combine(thin_shapes(&self.collider)));
        let centre = match params.centre_of_mass {
            Some(custom) => self.collider.stretch().apply(custom),
            None => shapes.map_or(D::Vector::ZERO, |shapes| shapes.centre),
        };
        let per_kilogram = shapes
            .map_or(D::SHAPELESS_INERTIA, |shapes| shapes.inertia + D::point_inertia(shapes.centre - centre));
        let inertia = D::override_inertia(per_kilogram * params.mass, params.inertia);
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
            can_turn,
            is_isotropic: D::is_isotropic(&inertia),
        }
    }
}

fn solids<D: Mechanics>(collider: &Collider<D>) -> impl Iterator<Item = MassProperties<D>> + Clone {
    collider.enabled().map(|slot| {
        let own = slot.shape().mass_properties();
        MassProperties {
            volume: own.volume,
            centre: slot.pose().transform_point(own.centre),
            inertia: D::rotate_inertia(own.inertia, slot.pose().rotation),
        }
    })
}

/// Segments and flat polygons have no volume, so a body of nothing else weighs them as thin boxes.
fn thin_shapes<D: Mechanics>(collider: &Collider<D>) -> impl Iterator<Item = MassProperties<D>> + Clone {
    const THICKNESS: f32 = 0.05;
    let has_mass = |kind| matches!(kind, ShapeKind::Convex | ShapeKind::Concave);
    collider.enabled().filter(move |slot| has_mass(slot.shape().kind())).map(|slot| {
        let bounds = slot.shape().bounds(&Pose::IDENTITY);
        let length = bounds.half_extents().max_element();
        let half = bounds.half_extents().max(D::Vector::splat(THICKNESS * length));
        let axes = slot.pose().rotation.to_matrix();
        let inertia = (0..D::AXES).fold(D::Inertia::zeroed(), |sum, axis| {
            sum + D::point_inertia(axes.column(axis) * half[axis]) * (length / 3.0)
        });
        MassProperties { volume: length, centre: slot.pose().transform_point(bounds.centre()), inertia }
    })
}

/// The parts as one solid of 1 kg; `None` if they have no volume.
fn combine<D: Mechanics>(
    parts: impl Iterator<Item = MassProperties<D>> + Clone,
) -> Option<MassProperties<D>> {
    let (volume, moment) = parts.clone().fold((0.0, D::Vector::ZERO), |(volume, moment), part| {
        (volume + part.volume, moment + part.centre * part.volume)
    });
    let centre = moment / volume;
    (volume.is_normal() && centre.is_finite()).then(|| {
        let inertia = parts.fold(D::Inertia::zeroed(), |sum, part| {
            sum + part.inertia * (1.0 / volume)
                + D::point_inertia(part.centre - centre) * (part.volume / volume)
        });
        MassProperties { volume, centre, inertia }
    })
}
