//! The host's edits. Each is checked, and tells every owner that it affects.

mod area;
mod exceptions;
mod joints;
mod mechanisms;
mod motion;
mod params;
mod sensors;
mod shapes;
mod soft;
mod surfaces;

pub use soft::SoftBodyMut;

use super::World;
use crate::{Body, BodyId, Mechanics};

/// A body in its world, for edits. Each edit is checked, and wakes whatever it affects.
pub struct BodyMut<'a, D: Mechanics> {
    pub(super) world: &'a mut World<D>,
    pub(super) id: BodyId,
}

impl<D: Mechanics> std::ops::Deref for BodyMut<'_, D> {
    type Target = Body<D>;

    #[inline]
    fn deref(&self) -> &Body<D> {
        self.world.body(self.id)
    }
}

impl<D: Mechanics> BodyMut<'_, D> {
    #[inline]
    fn body(&mut self) -> &mut Body<D> {
        &mut self.world.bodies[self.id]
    }
}
