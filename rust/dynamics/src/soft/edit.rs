//! Edits of a soft body.

use std::sync::Arc;

use glam::{Mat3, Vec3};
use impetus_geometry::{D3, Transform};

use super::tuning::{MAX_POINT_SPEED, MAX_VERTICES};
use super::{Rest, SoftBody, SoftMesh, SoftParams, SoftState};
use crate::{BodyId, BodyMut, InputError, World};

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
        let surface = mesh.surface();
        let soft = self.soft();
        soft.state = SoftState::at_rest(mesh.positions.clone());
        soft.rest = Arc::new(Rest::new(&mesh, Mat3::IDENTITY));
        soft.mesh = Arc::new(mesh);
        soft.find_pinned_points();
        let mut body = self.world.body_mut(self.id);
        body.retain_shapes(|_| false);
        if let Some(surface) = surface {
            body.add_shape(surface, 0, Transform::IDENTITY, false).expect("the identity is sound");
        }
        self.reshaped();
    }

    /// Moves the points from where they are now, and stops them. Any scale changes the size at rest too.
    pub fn transform_by(&mut self, transform: &Transform<D3>) -> Result<(), InputError> {
        InputError::check_transform(transform)?;
        if *transform == Transform::IDENTITY || self.state.positions.is_empty() {
            return Ok(());
        }
        let bounds = self.bounds().mapped(&transform.basis).translated(transform.origin);
        InputError::check_position("a transformed point", bounds.min.abs().max(bounds.max.abs()))?;
        self.world.wake_neighbours(self.id);
        let soft = self.soft();
        if transform.basis != Mat3::IDENTITY {
            soft.rest = Arc::new(Rest::new(&soft.mesh, transform.basis * soft.rest.basis));
        }
        let state = &mut soft.state;
        state.origin = transform.transform_point(state.origin);
        state.positions.iter_mut().for_each(|position| *position = transform.basis * *position);
        state.velocities.fill(Vec3::ZERO);
        state.drags.fill(Vec3::ZERO);
        self.reshaped();
        Ok(())
    }

    pub fn set_params(&mut self, params: SoftParams) -> Result<(), InputError> {
        params.check()?;
        if params != self.params {
            self.soft().params = params;
            self.wake();
        }
        Ok(())
    }

    /// A pinned point has no mass to move: it stays where it is put.
    pub fn set_pinned(&mut self, vertex: usize, pinned: bool) -> Result<(), InputError> {
        if pinned && self.mesh.vertex_count() > 0 {
            self.mesh.point(vertex)?;
        }
        InputError::check_range("the point's index", vertex as f32, 0.0..=MAX_VERTICES as f32)?;
        let soft = self.soft();
        match (soft.pins.binary_search(&(vertex as u32)), pinned) {
            (Err(place), true) => soft.pins.insert(place, vertex as u32),
            (Ok(place), false) => drop(soft.pins.remove(place)),
            _ => return Ok(()),
        }
        soft.find_pinned_points();
        self.wake();
        Ok(())
    }

    pub fn unpin_all(&mut self) {
        self.soft().pins.clear();
        self.soft().find_pinned_points();
        self.wake();
    }

    /// The point is there at once. If it is pinned, the next step pulls the rest along as if it had travelled.
    pub fn move_point(&mut self, vertex: usize, position: Vec3) -> Result<(), InputError> {
        let point = self.mesh.point(vertex)?;
        let position = InputError::check_position("the position", position)? - self.state.origin;
        let shift = position - self.state.positions[point];
        // An attached pin is sent for every frame, moved or not, and its last bits depend on the origin.
        if shift.abs().max_element() <= 2.0 * f32::EPSILON * position.abs().max_element() {
            return Ok(());
        }
        let is_pinned = self.is_point_pinned(point);
        let state = &mut self.soft().state;
        state.positions[point] = position;
        if is_pinned {
            state.drags[point] += shift;
        }
        self.reshaped();
        Ok(())
    }

    /// On one vertex, or spread over all points.
    pub fn apply_impulse(&mut self, vertex: Option<usize>, impulse: Vec3) -> Result<(), InputError> {
        let per_mass = InputError::check("the impulse", impulse)? / self.point_mass();
        self.spread(vertex, per_mass, |state, point, share| {
            state.velocities[point] = (state.velocities[point] + share).clamp_length_max(MAX_POINT_SPEED);
        })
    }

    /// On one vertex, or spread over all points, throughout the next step.
    pub fn apply_force(&mut self, vertex: Option<usize>, force: Vec3) -> Result<(), InputError> {
        let force = InputError::check("the force", force)?;
        self.spread(vertex, force, |state, point, share| state.forces[point] += share)
    }

    /// Gives all free points the same change of velocity, which makes this that of their centre of mass.
    pub fn set_velocity(&mut self, velocity: Vec3) -> Result<(), InputError> {
        let change = InputError::check("the velocity", velocity)? - self.velocity();
        self.apply_impulse(None, change * self.params.mass)
    }

    pub fn set_sleeping(&mut self, sleeping: bool) {
        if sleeping {
            self.soft().state.velocities.fill(Vec3::ZERO);
            self.world.put_to_sleep(self.id);
        } else {
            self.wake();
        }
    }

    fn spread(
        &mut self,
        vertex: Option<usize>,
        total: Vec3,
        add: impl Fn(&mut SoftState, usize, Vec3),
    ) -> Result<(), InputError> {
        let points = match vertex {
            Some(vertex) => self.mesh.point(vertex).map(|point| point..point + 1)?,
            None => 0..self.state.positions.len(),
        };
        if total != Vec3::ZERO && !self.world.body_mut(self.id).is_held() {
            let (share, soft) = (total / points.len() as f32, self.soft());
            for point in points {
                if !soft.is_point_pinned(point) {
                    add(&mut soft.state, point, share);
                }
            }
            self.wake();
        }
        Ok(())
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

impl SoftBody {
    fn is_point_pinned(&self, point: usize) -> bool {
        self.pinned.binary_search(&(point as u32)).is_ok()
    }

    /// A pin that the mesh has no vertex for waits for another mesh.
    fn find_pinned_points(&mut self) {
        self.pinned.clear();
        let points = self.pins.iter().filter_map(|&vertex| self.mesh.point(vertex as usize).ok());
        self.pinned.extend(points.map(|point| point as u32));
        self.pinned.sort_unstable();
        self.pinned.dedup();
    }
}
