//! Edits of a body's shapes.

use impetus_geometry::{Linear, Shape, Transform};

use super::{Body, BodyMut, Extent, OneWay, ShapeSlot};
use crate::tuning::{CONTACT_MARGIN, MARGIN_PER_RADIUS, MIN_MARGIN_SHARE};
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
        slot.bake(&self.collider.stretch());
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

    /// Later shapes move down by one.
    pub fn remove_shape(&mut self, index: usize) -> Result<(), InputError> {
        self.slot(index)?;
        self.body().collider.slots.remove(index);
        self.shapes_changed();
        Ok(())
    }

    /// Keeps the shapes that `keep` accepts, in their order.
    pub fn retain_shapes(&mut self, mut keep: impl FnMut(&ShapeSlot<D>) -> bool) {
        self.body().collider.slots.retain(|slot| keep(slot));
        self.shapes_changed();
    }

    /// Gives every slot that uses `handle` the shape's new data.
    pub fn replace_shape(&mut self, handle: u64, shape: &D::Shape) {
        let stretch = self.collider.stretch();
        for slot in self.body().collider.slots.iter_mut().filter(|slot| slot.handle == handle) {
            slot.source = shape.clone();
            slot.bake(&stretch);
        }
        self.shapes_changed();
    }

    fn edit_slot(&mut self, index: usize, edit: impl FnOnce(&mut ShapeSlot<D>)) -> Result<(), InputError> {
        self.slot(index)?;
        let stretch = self.collider.stretch();
        let slot = &mut self.body().collider.slots[index];
        edit(slot);
        slot.bake(&stretch);
        self.shapes_changed();
        Ok(())
    }

    pub(super) fn shapes_changed(&mut self) {
        self.world.pairs.rules = None;
        self.body().collider.invalidate();
        self.body().update_mass();
        self.world.disturb(self.id);
    }
}

impl<D: Mechanics> Body<D> {
    pub fn slot(&self, index: usize) -> Result<&ShapeSlot<D>, InputError> {
        let slots = self.collider.slots();
        slots.get(index).ok_or(InputError::ShapeIndex { index, count: slots.len() })
    }

    /// Catches up with any edit of the shapes or the centre of mass. Returns whether there was one.
    pub(crate) fn summarize_shapes(&mut self, length_unit: f32) -> bool {
        if !self.collider.stale {
            return false;
        }
        self.collider.summarize();
        let inner_radius = self.collider.inner_radius();
        let usual = CONTACT_MARGIN * length_unit;
        let by_size = if self.params.mode.is_rigid() { MARGIN_PER_RADIUS * inner_radius } else { usual };
        let centred =
            |slot: &ShapeSlot<D>| (slot.pose().position - self.mass.centre).length() < 1e-4 * inner_radius;
        self.extent = Extent {
            margin: by_size.clamp(MIN_MARGIN_SHARE * usual, usual),
            outer_radius: self.collider.outer_radius(self.mass.centre),
            inner_radius,
            is_ball: matches!(self.collider.slots(), [only] if only.shape().is_ball() && centred(only)),
        };
        true
    }
}
