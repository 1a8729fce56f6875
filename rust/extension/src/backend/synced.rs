//! A thread's copy of the body that it is showing to a node.

use impetus_dynamics::{BodyId, World};
use impetus_geometry::{Dimension, WorldTransform};
use impetus_server::Handle;

use super::GodotDimension;
use crate::report::Result;

/// What a node reads in every sync, copied out under one lock instead of one lock for each value.
#[derive(Clone, Copy)]
pub struct Synced<D: Dimension> {
    body: Handle,
    edits: u64,
    pub transform: WorldTransform<D>,
    pub linear_velocity: D::Vector,
    pub angular_velocity: D::Angular,
    pub inverse_inertia: D::Inertia,
    pub contact_count: i32,
    pub sleeping: bool,
}

impl<D: GodotDimension> Synced<D> {
    #[inline]
    pub fn new(handle: Handle, world: &World<D>, id: BodyId) -> Self {
        let body = world.body(id);
        Self {
            body: handle,
            edits: D::backend().edits(),
            transform: *body.transform(),
            linear_velocity: body.velocity().linear,
            angular_velocity: body.velocity().angular,
            inverse_inertia: body.inverse_inertia(),
            contact_count: world.contacts(id).len() as i32,
            sleeping: body.is_sleeping(),
        }
    }

    #[inline]
    pub fn body(&self) -> Handle {
        self.body
    }

    /// Whether nothing has been edited since the copy was made.
    #[inline]
    pub fn is_current(&self) -> bool {
        self.edits == D::backend().edits()
    }

    /// Reads from this thread's copy, which is first renewed if it is of another body or out of date.
    #[inline]
    pub fn read<R>(body: Handle, read: impl FnOnce(&Self) -> R) -> Result<R> {
        match D::synced().get() {
            Some(synced) if synced.body == body && synced.is_current() => Ok(read(&synced)),
            _ => Ok(read(&Self::renew(body)?)),
        }
    }

    #[inline(never)]
    fn renew(body: Handle) -> Result<Self> {
        let server = D::server();
        let (world, id) = server.locate(body)?;
        let synced = Self::new(body, world, id);
        D::synced().set(Some(synced));
        Ok(synced)
    }
}
