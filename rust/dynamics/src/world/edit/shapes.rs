//! Edits of a body's shapes.

use impetus_geometry::Transform;

use super::BodyMut;
use crate::body::{OneWay, ShapeSlot};
use crate::{InputError, Mechanics};

impl<D: Mechanics> BodyMut<'_, D> {
    /// `handle` is how the host knows the shape.
    pub fn add_shape(
        &mut self,
        shape: D::Shape,
        handle: u64,
        transform: Transform<D>,
        disabled: bool,
    ) -> Result<(), InputError> {
        InputError::check_transform(&transform)?;
        let mut slot = ShapeSlot::new(shape, handle, transform, disabled);
        slot.bake(&self.collider.stretch(), self.collider.skin);
        self.body().collider.slots.push(slot);
        self.shapes_changed();
        Ok(())
    }

    pub fn set_shape(&mut self, index: usize, shape: D::Shape, handle: u64) -> Result<(), InputError> {
        self.edit_slot(index, |slot| (slot.source, slot.handle) = (shape, handle))
    }

    pub fn set_shape_transform(&mut self, index: usize, transform: Transform<D>) -> Result<(), InputError> {
        InputError::check_transform(&transform)?;
        if self.slot(index)?.transform == transform {
            return Ok(());
        }
        self.edit_slot(index, |slot| slot.transform = transform)
    }

    pub fn set_shape_disabled(&mut self, index: usize, disabled: bool) -> Result<(), InputError> {
        if self.slot(index)?.disabled == disabled {
            return Ok(());
        }
        self.edit_slot(index, |slot| slot.disabled = disabled)
    }

    pub fn set_shape_one_way(&mut self, index: usize, one_way: Option<OneWay<D>>) -> Result<(), InputError> {
        if let Some(OneWay { direction, margin }) = one_way {
            InputError::check("the one-way direction", direction)?;
            InputError::check("the one-way margin", margin)?;
        }
        if self.slot(index)?.one_way == one_way {
            return Ok(());
        }
        self.edit_slot(index, |slot| slot.one_way = one_way)
    }

    /// Leaves a shape no weight and no volume, so that it only fends things off.
    pub fn make_fender(&mut self, index: usize) -> Result<(), InputError> {
        self.edit_slot(index, |slot| slot.is_fender = true)
    }

    /// Later shapes move down by one.
    pub fn remove_shape(&mut self, index: usize) -> Result<(), InputError> {
        self.slot(index)?;
        self.body().collider.slots.remove(index);
        self.shapes_changed();
        Ok(())
    }

    pub fn clear_shapes(&mut self) {
        self.body().collider.slots = Default::default();
        self.shapes_changed();
    }

    /// Removes every slot that uses `handle`.
    pub fn remove_shapes_of(&mut self, handle: u64) {
        let slots = &mut self.body().collider.slots;
        slots.indices_of(handle).into_iter().rev().for_each(|index| slots.remove(index));
        self.shapes_changed();
    }

    /// Gives every slot that uses `handle` the shape's new data.
    pub fn replace_shape(&mut self, handle: u64, shape: &D::Shape) {
        for index in self.collider.slots.indices_of(handle) {
            self.rebake(index, |slot| slot.source = shape.clone());
        }
        self.shapes_changed();
    }

    fn edit_slot(&mut self, index: usize, edit: impl FnOnce(&mut ShapeSlot<D>)) -> Result<(), InputError> {
        self.slot(index)?;
        self.rebake(index, edit);
        self.shapes_changed();
        Ok(())
    }

    fn rebake(&mut self, index: usize, edit: impl FnOnce(&mut ShapeSlot<D>)) {
        let (stretch, skin) = (self.collider.stretch(), self.collider.skin);
        self.body().collider.slots.edit(index, |slot| {
            edit(slot);
            slot.bake(&stretch, skin);
        });
    }

    pub(super) fn shapes_changed(&mut self) {
        self.world.contacts.outdate_rules();
        self.body().collider.invalidate();
        self.body().update_mass();
        self.world.disturb(self.id);
    }
}
