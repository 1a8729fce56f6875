//! Edits of what a body is made of.

use super::BodyMut;
use crate::body::{Material, Surface, Surfaces};
use crate::{InputError, Mechanics};

impl<D: Mechanics> BodyMut<'_, D> {
    /// Names the body's own friction and bounce, and gives it a rolling resistance.
    pub fn set_own_material(&mut self, material: Material) -> Result<(), InputError> {
        material.check()?;
        if material != self.own_material() {
            self.surfaces_mut().own = material;
            (self.body().params.friction, self.body().params.bounce) = (material.friction, material.bounce);
            self.world.disturb(self.id);
        }
        Ok(())
    }

    /// That of one shape, or with `None` that of all. It stays with its shape until that is removed.
    pub fn set_surface(&mut self, shape: Option<usize>, surface: Surface<D>) -> Result<(), InputError> {
        surface.check()?;
        shape.map(|shape| self.slot(shape)).transpose()?;
        if surface == *self.surface(shape).unwrap_or(&Surface::default()) {
            return Ok(());
        }
        let surfaces = self.surfaces_mut();
        match shape {
            Some(shape) => self.body().collider.slots.set_surface(shape, Box::new(surface)),
            None => surfaces.all = surface,
        }
        self.world.disturb(self.id);
        Ok(())
    }

    /// Gives every use of a material's id its new values.
    pub fn replace_material(&mut self, new: Material) -> Result<(), InputError> {
        if self.own_material().id == new.id {
            self.set_own_material(new)?;
        }
        for shape in (0..self.collider.slots().len()).map(Some).chain([None]) {
            let Some(mut surface) = self.surface(shape).cloned() else { continue };
            surface.materials_mut().filter(|old| old.id == new.id).for_each(|old| *old = new);
            self.set_surface(shape, surface)?;
        }
        Ok(())
    }

    fn surfaces_mut(&mut self) -> &mut Surfaces<D> {
        self.body().surfaces.get_or_insert_default()
    }
}
