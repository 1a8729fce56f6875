//! Edits of a soft body's points. Each is checked, and returns whether it has changed anything.

use std::sync::Arc;

use glam::{Mat3, Vec3};
use impetus_geometry::d3::Shape3;
use impetus_geometry::{D3, Position, Transform, WorldPoint, WorldTransform};

use super::tuning::{MAX_POINT_SPEED, MAX_VERTICES};
use super::{Rest, SoftBody, SoftMesh, SoftParams, SoftState};
use crate::core::InputError;

/// A checked impulse or force, and the points that share it.
pub(crate) struct Load {
    points: std::ops::Range<usize>,
    total: Vec3,
    add: fn(&mut SoftState, usize, Vec3),
}

impl SoftBody {
    /// Returns the shape that follows the points, unless the mesh is empty.
    pub(crate) fn set_mesh(&mut self, mesh: SoftMesh) -> Option<Shape3> {
        self.state = SoftState::at_rest(mesh.positions.clone());
        self.rest = Arc::new(Rest::new(&mesh, Mat3::IDENTITY));
        self.mesh = Arc::new(mesh);
        self.find_pinned_points();
        self.mesh.surface()
    }

    pub(crate) fn transform_by(&mut self, transform: &WorldTransform<D3>) -> Result<bool, InputError> {
        InputError::check_transform(transform)?;
        if *transform == Transform::IDENTITY || self.state.positions.is_empty() {
            return Ok(false);
        }
        let bounds = self.bounds().rounded().mapped(&transform.basis).at(transform.origin).rounded();
        InputError::check_position("a transformed point", bounds.min.abs().max(bounds.max.abs()))?;
        if transform.basis != Mat3::IDENTITY {
            self.rest = Arc::new(Rest::new(&self.mesh, transform.basis * self.rest.basis));
        }
        let state = &mut self.state;
        // What rounding takes from the origin must be carried along.
        let rounded = state.origin.rounded();
        let rest = state.origin - WorldPoint::<D3>::from_origin(rounded);
        state.origin = transform.transform_point(rounded) + transform.basis * rest;
        state.positions.iter_mut().for_each(|position| *position = transform.basis * *position);
        state.drags.fill(Vec3::ZERO);
        self.stop();
        Ok(true)
    }

    pub(crate) fn set_params(&mut self, params: SoftParams) -> Result<bool, InputError> {
        params.check()?;
        Ok(std::mem::replace(&mut self.params, params) != params)
    }

    pub(crate) fn set_pinned(&mut self, vertex: usize, pinned: bool) -> Result<bool, InputError> {
        if pinned && self.mesh.vertex_count() > 0 {
            self.mesh.point(vertex)?;
        }
        InputError::check_range("the point's index", vertex as f32, 0.0..=MAX_VERTICES as f32)?;
        match (self.pins.binary_search(&(vertex as u32)), pinned) {
            (Err(place), true) => self.pins.insert(place, vertex as u32),
            (Ok(place), false) => drop(self.pins.remove(place)),
            _ => return Ok(false),
        }
        self.find_pinned_points();
        Ok(true)
    }

    pub(crate) fn unpin_all(&mut self) {
        self.pins.clear();
        self.pinned.clear();
    }

    pub(crate) fn move_point(&mut self, vertex: usize, position: WorldPoint<D3>) -> Result<bool, InputError> {
        let point = self.mesh.point(vertex)?;
        let position = InputError::check_point("the position", position)? - self.state.origin;
        let shift = position - self.state.positions[point];
        // An attached pin is sent for every frame, moved or not, and its last bits depend on the origin.
        if shift.abs().max_element() <= 2.0 * f32::EPSILON * position.abs().max_element() {
            return Ok(false);
        }
        self.state.positions[point] = position;
        if self.is_point_pinned(point) {
            self.state.drags[point] += shift;
        }
        Ok(true)
    }

    pub(crate) fn impulse_load(&self, vertex: Option<usize>, impulse: Vec3) -> Result<Load, InputError> {
        let per_mass = InputError::check("the impulse", impulse)? / self.point_mass();
        self.load(vertex, per_mass, |state, point, share| {
            state.velocities[point] = (state.velocities[point] + share).clamp_length_max(MAX_POINT_SPEED);
        })
    }

    pub(crate) fn force_load(&self, vertex: Option<usize>, force: Vec3) -> Result<Load, InputError> {
        let force = InputError::check("the force", force)?;
        self.load(vertex, force, |state, point, share| state.forces[point] += share)
    }

    pub(crate) fn apply(&mut self, Load { points, total, add }: Load) -> bool {
        if total == Vec3::ZERO {
            return false;
        }
        let share = total / points.len() as f32;
        for point in points {
            if !self.is_point_pinned(point) {
                add(&mut self.state, point, share);
            }
        }
        true
    }

    pub(crate) fn stop(&mut self) {
        self.state.velocities.fill(Vec3::ZERO);
    }

    fn load(
        &self,
        vertex: Option<usize>,
        total: Vec3,
        add: fn(&mut SoftState, usize, Vec3),
    ) -> Result<Load, InputError> {
        let points = match vertex {
            Some(vertex) => self.mesh.point(vertex).map(|point| point..point + 1)?,
            None => 0..self.state.positions.len(),
        };
        Ok(Load { points, total, add })
    }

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
