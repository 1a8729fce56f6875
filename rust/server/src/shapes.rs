//! Shapes that many objects share.

use std::collections::hash_map::Entry;

use impetus_base::FastMap;
use impetus_geometry::{Dimension, Shape};
use parking_lot::RwLock;

use crate::{Handle, Kind, ServerError, Table};

struct SharedShape<D: Dimension, Source> {
    geometry: D::Shape,
    source: Source,
    /// How many times each object holds the shape.
    users: FastMap<Handle, u32>,
}

/// Every shape of one dimension, each with the `Source` that the host built it from.
///
/// It has its own lock, so a thread that loads resources never waits for a step: only a change to a
/// shape in use needs the [`Server`](crate::Server).
pub struct Shapes<D: Dimension, Source> {
    table: RwLock<Table<SharedShape<D, Source>>>,
}

impl<D: Dimension, Source> Default for Shapes<D, Source> {
    fn default() -> Self {
        Self { table: RwLock::new(Table::new::<D>()) }
    }
}

impl<D: Dimension, Source> Shapes<D, Source> {
    /// A shape that is hollow until it is given geometry.
    pub fn create(&self, source: Source) -> Handle {
        let shape = SharedShape { geometry: D::Shape::hollow(), source, users: FastMap::default() };
        self.table.write().insert(Kind::Shape, |_| shape)
    }

    pub fn geometry(&self, shape: Handle) -> Result<D::Shape, ServerError> {
        self.read(shape, |shared| shared.geometry.clone())
    }

    /// `read` runs with the table locked.
    pub fn source<R>(&self, shape: Handle, read: impl FnOnce(&Source) -> R) -> Result<R, ServerError> {
        self.read(shape, |shared| read(&shared.source))
    }

    /// `edit` runs with the table locked.
    pub fn edit_source<R>(
        &self,
        shape: Handle,
        edit: impl FnOnce(&mut Source) -> R,
    ) -> Result<R, ServerError> {
        self.edit(shape, |shared| edit(&mut shared.source))
    }

    /// Returns whether the shape is in use, in which case `Server::refresh_shape` has to follow.
    pub fn set_geometry(&self, shape: Handle, geometry: D::Shape) -> Result<bool, ServerError> {
        // A large mesh takes a while to drop, so that happens outside the lock.
        let replace = |shared: &mut SharedShape<D, Source>| {
            (std::mem::replace(&mut shared.geometry, geometry), !shared.users.is_empty())
        };
        self.edit(shape, replace).map(|(_, in_use)| in_use)
    }

    /// Frees a shape that nothing uses. `None` if it is in use, which takes `Server::free_shape`.
    pub fn free_unused(&self, shape: Handle) -> Result<Option<Source>, ServerError> {
        let mut table = self.table.write();
        let unused = table.get(shape).ok_or_else(|| shape.not_a(Kind::Shape))?.users.is_empty();
        let freed = if unused { table.remove(shape) } else { None };
        drop(table);
        Ok(freed.map(|shared| shared.source))
    }

    /// Frees every shape.
    pub fn clear(&self) {
        let shapes = std::mem::replace(&mut *self.table.write(), Table::new::<D>());
        drop(shapes);
    }

    pub(crate) fn free(&self, shape: Handle) -> Result<Source, ServerError> {
        let freed = self.table.write().remove(shape);
        freed.map(|shared| shared.source).ok_or_else(|| shape.not_a(Kind::Shape))
    }

    pub(crate) fn acquire(&self, shape: Handle, user: Handle) -> Result<D::Shape, ServerError> {
        self.edit(shape, |shared| {
            *shared.users.entry(user).or_default() += 1;
            shared.geometry.clone()
        })
    }

    pub(crate) fn release(&self, shape: Handle, user: Handle) {
        if let Some(shared) = self.table.write().get_mut(shape)
            && let Entry::Occupied(mut uses) = shared.users.entry(user)
        {
            *uses.get_mut() -= 1;
            if *uses.get() == 0 {
                uses.remove();
            }
        }
    }

    /// In no set order.
    pub(crate) fn users(&self, shape: Handle) -> Result<Vec<Handle>, ServerError> {
        self.read(shape, |shared| shared.users.keys().copied().collect())
    }

    fn read<R>(
        &self,
        shape: Handle,
        read: impl FnOnce(&SharedShape<D, Source>) -> R,
    ) -> Result<R, ServerError> {
        self.table.read().get(shape).map(read).ok_or_else(|| shape.not_a(Kind::Shape))
    }

    fn edit<R>(
        &self,
        shape: Handle,
        edit: impl FnOnce(&mut SharedShape<D, Source>) -> R,
    ) -> Result<R, ServerError> {
        self.table.write().get_mut(shape).map(edit).ok_or_else(|| shape.not_a(Kind::Shape))
    }
}
