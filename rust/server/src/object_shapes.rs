//! Keeps objects and the shared shapes that they hold in step.

use impetus_dynamics::{BodyMut, InputError, Simulate};
use impetus_geometry::Transform;

use crate::{Handle, Host, Server, ServerError};

impl<D: Simulate, H: Host> Server<D, H> {
    pub fn add_shape(
        &mut self,
        object: Handle,
        shape: Handle,
        transform: Transform<D>,
        disabled: bool,
    ) -> Result<(), ServerError> {
        self.attach(object, shape, |mut body, geometry| {
            body.add_shape(geometry, shape.0, transform, disabled)
        })
    }

    pub fn set_shape(&mut self, object: Handle, index: usize, shape: Handle) -> Result<(), ServerError> {
        let old = Handle(self.get(object)?.slot(index)?.handle);
        self.attach(object, shape, |mut body, geometry| body.set_shape(index, geometry, shape.0))?;
        self.shapes.release(old, object);
        Ok(())
    }

    pub fn remove_shape(&mut self, object: Handle, index: usize) -> Result<(), ServerError> {
        let mut body = self.get_mut(object)?;
        let shape = Handle(body.slot(index)?.handle);
        body.remove_shape(index)?;
        self.shapes.release(shape, object);
        Ok(())
    }

    pub fn clear_shapes(&mut self, object: Handle) -> Result<(), ServerError> {
        for slot in self.get(object)?.collider().slots().iter() {
            self.shapes.release(Handle(slot.handle), object);
        }
        self.get_mut(object)?.clear_shapes();
        Ok(())
    }

    /// Gives a shape's current geometry to everything that holds it.
    pub fn refresh_shape(&mut self, shape: Handle) -> Result<(), ServerError> {
        let geometry = self.shapes.geometry(shape)?;
        self.edit_users(shape, |mut body| body.replace_shape(shape.0, &geometry))
    }

    /// Takes the shape away from everything that holds it.
    pub fn free_shape(&mut self, shape: Handle) -> Result<H::Shape, ServerError> {
        self.edit_users(shape, |mut body| body.remove_shapes_of(shape.0))?;
        self.shapes.free(shape)
    }

    fn attach(
        &mut self,
        object: Handle,
        shape: Handle,
        edit: impl FnOnce(BodyMut<D>, D::Shape) -> Result<(), InputError>,
    ) -> Result<(), ServerError> {
        self.object(object)?;
        let geometry = self.shapes.acquire(shape, object)?;
        Ok(edit(self.get_mut(object)?, geometry).inspect_err(|_| self.shapes.release(shape, object))?)
    }

    /// In the order of ids within each world, since edits wake bodies and that order must repeat.
    fn edit_users(&mut self, shape: Handle, mut edit: impl FnMut(BodyMut<D>)) -> Result<(), ServerError> {
        let mut users = self.shapes.users(shape)?;
        users.sort_by_cached_key(|&user| self.object(user).ok().map(|object| object.id()));
        users.into_iter().try_for_each(|user| self.get_mut(user).map(&mut edit))
    }
}
