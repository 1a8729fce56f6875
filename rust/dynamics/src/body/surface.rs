//! What a body's shapes are made of, where that is more than one friction and one bounce.

use std::sync::Arc;

use impetus_geometry::{Dimension, Linear, Locale, Matrix, Shape, WorldPoint};

use super::{Body, ShapeSlot};
use crate::core::{InputError, Mechanics};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Material {
    /// Negative if rough.
    pub friction: f32,
    /// Negative if absorbent.
    pub bounce: f32,
    /// The most torque against rolling, for each unit of load and of the rolling radius.
    pub rolling_resistance: f32,
    /// How the host knows it, or zero.
    pub id: u64,
}

impl Material {
    /// The lower friction counts, unless a surface is rough: the sign makes that one win.
    #[inline]
    pub fn friction_with(&self, other: &Self) -> f32 {
        self.friction.min(other.friction).abs()
    }

    #[inline]
    pub fn bounce_with(&self, other: &Self) -> f32 {
        (self.bounce + other.bounce).clamp(0.0, 1.0)
    }

    pub fn check(&self) -> Result<(), InputError> {
        InputError::check("the friction", self.friction)?;
        InputError::check("the bounce", self.bounce)?;
        InputError::check_not_negative("the rolling resistance", self.rolling_resistance).map(drop)
    }
}

/// The surface of one shape, or of all that a body has. What it leaves out comes from the body.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Surface<D: Dimension> {
    /// The host's id of whatever has set it, or zero.
    pub owner: u64,
    pub material: Option<Material>,
    pub face_materials: Vec<Option<Material>>,
    /// Into those, for each face. They count only for a shape with as many faces.
    pub face_indices: Arc<[u8]>,
    /// Of a belt, in the shape's axes.
    pub velocity: D::Vector,
}

impl<D: Dimension> Surface<D> {
    pub fn check(&self) -> Result<(), InputError> {
        InputError::check("the belt's velocity", self.velocity)?;
        self.face_materials.iter().chain([&self.material]).flatten().try_for_each(Material::check)
    }

    pub(crate) fn materials_mut(&mut self) -> impl Iterator<Item = &mut Material> {
        self.face_materials.iter_mut().chain([&mut self.material]).flatten()
    }

    fn has_faces_of(&self, shape: &D::Shape) -> bool {
        !self.face_indices.is_empty() && self.face_indices.len() == shape.face_count()
    }

    fn material(&self, shape: &D::Shape, face: Option<u32>) -> Option<Material> {
        let index =
            face.filter(|_| self.has_faces_of(shape)).and_then(|face| self.face_indices.get(face as usize));
        index.and_then(|&index| *self.face_materials.get(usize::from(index))?).or(self.material)
    }
}

/// A body has these once it, or any of its shapes, has had a surface or a named material.
#[derive(Clone, Debug, Default)]
pub(crate) struct Surfaces<D: Dimension> {
    /// Names the body's own friction and bounce, and adds to them.
    pub own: Material,
    pub all: Surface<D>,
}

impl<D: Mechanics> Body<D> {
    #[inline]
    pub fn has_surfaces(&self) -> bool {
        self.surfaces.is_some()
    }

    /// That of one shape, or with `None` that of all.
    pub fn surface(&self, shape: Option<usize>) -> Option<&Surface<D>> {
        match shape {
            Some(shape) => self.collider.slots().get(shape)?.surface.as_deref(),
            None => self.surfaces.as_ref().map(|surfaces| &surfaces.all),
        }
    }

    /// What holds where no surface has a material.
    #[inline]
    pub fn own_material(&self) -> Material {
        let own = self.surfaces.as_ref().map_or_else(Material::default, |surfaces| surfaces.own);
        Material { friction: self.params.friction, bounce: self.params.bounce, ..own }
    }

    /// Of a shape, or of one triangle, cell or segment of it.
    pub fn material(&self, shape: u32, face: Option<u32>) -> Material {
        let slot = self.collider.slots().get(shape as usize);
        let of_slot =
            |slot: &ShapeSlot<D>| self.surfaces_of(slot).find_map(|own| own.material(slot.shape(), face));
        slot.and_then(of_slot).unwrap_or_else(|| self.own_material())
    }

    /// Of the piece that a manifold or a cast calls `child`.
    pub fn material_of_piece(&self, shape: u32, child: u32) -> Material {
        self.material(
            shape,
            self.collider.slots().get(shape as usize).map(|slot| slot.shape().face_of(child)),
        )
    }

    /// Of the face of a shape that is nearest to a position in the world.
    pub fn material_at(&self, shape: u32, position: WorldPoint<D>) -> Material {
        let slot = self.collider.slots().get(shape as usize).filter(|_| self.has_face_materials(shape));
        let child = slot.and_then(|slot| {
            let locale = Locale::near(position);
            let (placed, position) = (slot.placed(&locale.local_pose(&self.pose())), locale.local(position));
            Some(placed.shape.nearest_point(placed.pose.untransform_point(position), f32::MAX)?.child)
        });
        child.map_or_else(|| self.material(shape, None), |child| self.material_of_piece(shape, child))
    }

    pub(crate) fn has_face_materials(&self, shape: u32) -> bool {
        let slot = &self.collider.slots()[shape as usize];
        self.surfaces_of(slot).any(|surface| surface.has_faces_of(slot.shape()))
    }

    /// In the world.
    pub fn belt_velocity(&self, shape: u32) -> D::Vector {
        let Some(slot) = self.collider.slots().get(shape as usize) else { return D::Vector::ZERO };
        let mut velocities = self.surfaces_of(slot).map(|surface| surface.velocity);
        velocities.find(|&velocity| velocity != D::Vector::ZERO).map_or(D::Vector::ZERO, |velocity| {
            let axes = self.state.transform.basis * slot.transform.basis;
            axes.apply(velocity).normalize_or_zero() * velocity.length()
        })
    }

    /// What carries a character at a position in the world: the belt of the nearest shape. Scripts that ask a rigid
    /// body for its velocity mean that of the body.
    pub fn belt_velocity_near(&self, position: WorldPoint<D>) -> D::Vector {
        if !self.has_surfaces() || self.mode().is_rigid() {
            return D::Vector::ZERO;
        }
        let (local, mut nearest) = (self.pose().untransform_point(position), (f32::MAX, D::Vector::ZERO));
        let belts = (0..self.collider.slots().len() as u32).map(|shape| self.belt_velocity(shape));
        if belts.clone().any(|belt| belt != D::Vector::ZERO) {
            for (slot, belt) in self.collider.slots().iter().zip(belts).filter(|(slot, _)| !slot.disabled) {
                if let Some(point) =
                    slot.shape().nearest_point(slot.pose().untransform_point(local), nearest.0)
                {
                    nearest = (point.distance, belt);
                }
            }
        }
        nearest.1
    }

    /// The one that wins comes first.
    fn surfaces_of<'a>(&'a self, slot: &'a ShapeSlot<D>) -> impl Iterator<Item = &'a Surface<D>> {
        slot.surface.as_deref().into_iter().chain(self.surface(None))
    }
}
