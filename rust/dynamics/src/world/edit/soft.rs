//! Edits of a soft body.

use glam::Vec3;
use impetus_geometry::{D3, Transform, WorldPoint, WorldTransform};

use super::BodyMut;
use crate::core::{BodyId, InputError};
use crate::soft::{Load, SoftBody, SoftMesh, SoftParams};
use crate::world::World;

/// A soft body in its world, for edits. Each edit is checked, and wakes it if that changes anything.
pub struct SoftBodyMut<'a> {
    world: &'a mut World<D3>,
    id: BodyId,
}

impl<'a> BodyMut<'a, D3> {
    /// `None` unless this is a soft body.
    pub fn into_soft(self) -> Option<SoftBodyMut<'a>> {
        self.soft.is_some().then_some(SoftBodyMut { world: self.world, id: self.id })
    }
}

impl std::ops::Deref for SoftBodyMut<'_> {
    type Target = SoftBody;

    fn deref(&self) -> &SoftBody {
        self.world.bodies[self.id].soft().expect("only made for a soft body")
    }
}

impl SoftBodyMut<'_> {
    /// Starts anew, at rest and where the mesh is. Pins and settings stay. The default mesh is empty.
    pub fn set_mesh(&mut self, mesh: SoftMesh) {
        self.world.wake_neighbours(self.id);
        let surface = self.soft().set_mesh(mesh);
        let mut body = self.world.body_mut(self.id);
        body.clear_shapes();
        if let Some(surface) = surface {
            body.add_shape(surface, 0, Transform::IDENTITY, false).expect("the identity is sound");
        }
        self.reshaped();
    }

    /// Moves the points from where they are now, and stops them. Any scale changes the size at rest too.
    pub fn transform_by(&mut self, transform: &WorldTransform<D3>) -> Result<(), InputError> {
        if self.soft().transform_by(transform)? {
            self.world.wake_neighbours(self.id);
            self.reshaped();
        }
        Ok(())
    }

    pub fn set_params(&mut self, params: SoftParams) -> Result<(), InputError> {
        if self.soft().set_params(params)? {
            self.wake();
        }
        Ok(())
    }

    /// A pinned point has no mass to move: it stays where it is put.
    pub fn set_pinned(&mut self, vertex: usize, pinned: bool) -> Result<(), InputError> {
        if self.soft().set_pinned(vertex, pinned)? {
            self.wake();
        }
        Ok(())
    }

    pub fn unpin_all(&mut self) {
        self.soft().unpin_all();
        self.wake();
    }

    /// The point is there at once. If it is pinned, the next step pulls the rest along as if it had travelled.
    pub fn move_point(&mut self, vertex: usize, position: WorldPoint<D3>) -> Result<(), InputError> {
        if self.soft().move_point(vertex, position)? {
            self.reshaped();
        }
        Ok(())
    }

    /// On one vertex, or spread over all points.
    pub fn apply_impulse(&mut self, vertex: Option<usize>, impulse: Vec3) -> Result<(), InputError> {
        self.impulse_load(vertex, impulse).map(|load| self.apply_load(load))
    }

    /// On one vertex, or spread over all points, throughout the next step.
    pub fn apply_force(&mut self, vertex: Option<usize>, force: Vec3) -> Result<(), InputError> {
        self.force_load(vertex, force).map(|load| self.apply_load(load))
    }

    /// Gives all free points the same change of velocity, which makes this that of their centre of mass.
    pub fn set_velocity(&mut self, velocity: Vec3) -> Result<(), InputError> {
        let change = InputError::check("the velocity", velocity)? - self.velocity();
        self.apply_impulse(None, change * self.params().mass)
    }

    pub fn set_sleeping(&mut self, sleeping: bool) {
        if sleeping {
            self.soft().stop();
            self.world.put_to_sleep(self.id);
        } else {
            self.wake();
        }
    }

    fn apply_load(&mut self, load: Load) {
        if !self.world.body_mut(self.id).is_held() && self.soft().apply(load) {
            self.wake();
        }
    }

    fn soft(&mut self) -> &mut SoftBody {
        self.world.bodies[self.id].soft.as_deref_mut().expect("only made for a soft body")
    }

    fn wake(&mut self) {
        self.world.wake(self.id);
    }

    /// The shape catches up before the next step or query, so moving many points costs one update.
    fn reshaped(&mut self) {
        self.world.broad_phase.mark_edited(self.id);
        self.wake();
    }
}
