//! Soft bodies: cloth and inflated shells, as points joined by springs.
//!
//! A soft body is a [`Body`] in [`Mode::Soft`](crate::Mode), whose one shape follows its points. That gives
//! it layers, exceptions, queries and areas like any other body. It has no pairs: it finds its own contacts.
//!
//! It is stepped before the rigid bodies, by XPBD with one symmetric iteration in each of many substeps (Macklin and
//! others, "Small Steps in Physics Simulation"). The rigid bodies around it take part as stand-ins with
//! their true mass, and what those receive is then handed to the rigid solver.

mod air;
mod collide;
mod contact;
mod edit;
mod faces;
mod kernels;
mod mesh;
mod neighbour;
mod params;
mod rocking;
mod saved;
mod solve;
mod step;
mod tuning;
mod turning;

use std::sync::Arc;

pub(crate) use edit::Load;
use glam::Vec3;
use impetus_geometry::d3::Shape3;
use impetus_geometry::{Aabb, D3, WorldAabb, WorldPoint};
use mesh::Rest;
pub use mesh::SoftMesh;
pub use params::SoftParams;
pub use saved::HasPoints;
pub(crate) use step::{Reaction, SoftBodies, may_sleep};
use tuning::ORIGIN_GRID;

use crate::body::Body;
use crate::core::{Deformable, Digest, InputError};

/// A *vertex* is an index into the mesh as it was given. Vertices at one position share a *point*.
#[derive(Clone, Debug, Default)]
pub struct SoftBody {
    params: SoftParams,
    /// Vertices, in order. They may precede the mesh.
    pins: Vec<u32>,
    /// The points of those vertices, in order.
    pinned: Vec<u32>,
    mesh: Arc<SoftMesh>,
    rest: Arc<Rest>,
    state: SoftState,
}

/// The part of a soft body that a step changes. The lists have one value for each point.
#[derive(Clone, Debug, Default)]
pub struct SoftState {
    /// What `positions` are measured from. It follows the body, which keeps them precise.
    origin: WorldPoint<D3>,
    positions: Vec<Vec3>,
    velocities: Vec<Vec3>,
    /// They last one step.
    forces: Vec<Vec3>,
    /// How far a pinned point has been moved since the last step, which the next one makes gradual.
    drags: Vec<Vec3>,
    /// How much further than its velocity suggests a point has lately moved in a step.
    surprise: f32,
    substeps: u32,
}

impl Body<D3> {
    /// `None` unless this is a soft body.
    #[inline]
    pub fn soft(&self) -> Option<&SoftBody> {
        self.soft.as_deref()
    }
}

impl SoftBody {
    pub fn params(&self) -> &SoftParams {
        &self.params
    }

    /// Empty until one is set.
    pub fn mesh(&self) -> &SoftMesh {
        &self.mesh
    }

    pub fn is_pinned(&self, vertex: usize) -> bool {
        u32::try_from(vertex).is_ok_and(|vertex| self.pins.binary_search(&vertex).is_ok())
    }

    /// In the world.
    pub fn position(&self, vertex: usize) -> Result<WorldPoint<D3>, InputError> {
        Ok(self.state.origin + self.state.positions[self.mesh.point(vertex)?])
    }

    /// The position in the world and the velocity of each point.
    pub fn point_motions(&self) -> impl Iterator<Item = (WorldPoint<D3>, Vec3)> {
        let SoftState { origin, positions, velocities, .. } = &self.state;
        positions.iter().zip(velocities).map(move |(&position, &velocity)| (*origin + position, velocity))
    }

    /// Of the centre of mass.
    pub fn velocity(&self) -> Vec3 {
        mean(&self.state.velocities)
    }

    /// In the world.
    pub fn centre_of_mass(&self) -> WorldPoint<D3> {
        self.state.origin + mean(&self.state.positions)
    }

    /// Around the points, in the world. Empty without a mesh.
    pub fn bounds(&self) -> WorldAabb<D3> {
        self.state.local_bounds().at(self.state.origin)
    }

    /// What a closed mesh encloses.
    pub fn volume(&self) -> f32 {
        self.mesh.volume(&self.state.positions).abs()
    }

    /// The position in the world and the unit normal of each vertex.
    pub fn surface(&self) -> impl Iterator<Item = (WorldPoint<D3>, Vec3)> {
        let mut normals = Vec::new();
        self.mesh.area_normals(&self.state.positions, &mut normals);
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
        self.mesh.points_of_vertices().map(move |point| {
            // Nothing draws a vertex that is in no triangle, so any point will do for it.
            let point = point.unwrap_or(0);
            (self.state.origin + self.state.positions[point], normals[point])
        })
    }

    /// As in Godot, all points weigh the same.
    fn point_mass(&self) -> f32 {
        self.params.mass / self.state.positions.len().max(1) as f32
    }
}

impl Deformable<D3> for SoftBody {
    fn centre(&self) -> WorldPoint<D3> {
        self.centre_of_mass()
    }

    fn deform(&self, shape: &mut Shape3, centre: WorldPoint<D3>) {
        let shift = self.state.origin - centre;
        shape.deform(self.state.positions.iter().map(|&position| position + shift));
    }

    fn digest(&self) -> u64 {
        let mut digest = Digest::new();
        digest.add(&self.state.origin);
        self.state.positions.iter().chain(&self.state.velocities).for_each(|value| digest.add(value));
        digest.finish()
    }
}

impl SoftState {
    fn at_rest(positions: Vec<Vec3>) -> Self {
        let zeros = || vec![Vec3::ZERO; positions.len()];
        Self { velocities: zeros(), forces: zeros(), drags: zeros(), positions, ..Self::default() }
    }

    fn recentre(&mut self) {
        let Some(&first) = self.positions.first() else { return };
        if first.abs().max_element() > ORIGIN_GRID {
            let shift = (first / ORIGIN_GRID).round() * ORIGIN_GRID;
            self.origin += shift;
            self.positions.iter_mut().for_each(|position| *position -= shift);
        }
    }

    fn local_bounds(&self) -> Aabb<D3> {
        Aabb::of_points(self.positions.iter().copied())
    }
}

fn mean(values: &[Vec3]) -> Vec3 {
    values.iter().sum::<Vec3>() / values.len().max(1) as f32
}
