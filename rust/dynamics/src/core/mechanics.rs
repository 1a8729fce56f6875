//! What bodies and constraints need of a dimension beyond its geometry.

use std::fmt::Debug;
use std::ops::{Index, IndexMut};

use bytemuck::Pod;
use impetus_geometry::{Dimension, Position, WorldPoint};

use super::JointKernels;

/// Implemented by `D2` and `D3`.
pub trait Mechanics: JointKernels {
    /// Godot's 3D rigid bodies keep their scale; its 2D ones lose it.
    const RIGID_BODIES_KEEP_SCALE: bool;
    /// Of a body with no shape, whatever its mass, as in Godot Physics.
    const SHAPELESS_INERTIA: Self::Inertia;
    const MAX_POINTS: usize;

    /// One value for each point of a manifold.
    type PerPoint<T: Pod + Debug + Send + Sync>: Pod
        + Debug
        + Send
        + Sync
        + Index<usize, Output = T>
        + IndexMut<usize>
        + AsRef<[T]>
        + AsMut<[T]>;

    /// The points and settings of a body in [`Mode::Soft`](crate::Mode), which only 3D has.
    type SoftBody: Deformable<Self>;

    /// Replaces the moment about each axis for which `moments` is above zero.
    fn override_inertia(inertia: Self::Inertia, moments: Self::Angular) -> Self::Inertia;

    /// The inverse for a body that turns only about the axes where `free` is 1. Zero if there is none.
    fn invert_inertia(inertia: Self::Inertia, free: Self::Angular) -> Self::Inertia;

    /// How many times the inertia with this `inverse` that of a point mass is, across its arm.
    fn relative_size(inertia: Self::Inertia, inverse: Self::Inertia) -> f32;

    fn is_isotropic(inertia: &Self::Inertia) -> bool;

    /// The principal moments, and the rotation from their axes to the body's.
    fn principal_inertia(inertia: Self::Inertia) -> (Self::Angular, Self::Rotation);

    /// The spin after `dt` of free tumbling. Both inertias are in the body's axes.
    fn tumble(
        spin: Self::Angular,
        rotation: Self::Rotation,
        inertias: [&Self::Inertia; 2],
        dt: f32,
    ) -> Self::Angular;
}

/// What a body's record needs of the soft body that it holds.
pub trait Deformable<D: Dimension>: Clone + Debug + Default + Send + Sync {
    /// In the world.
    fn centre(&self) -> WorldPoint<D>;

    /// Moves the vertices of `shape` to the points, as seen from `centre`.
    fn deform(&self, shape: &mut D::Shape, centre: WorldPoint<D>);

    /// Of the positions and velocities of the points.
    fn digest(&self) -> u64;
}

/// For a dimension without soft bodies.
impl<D: Dimension> Deformable<D> for () {
    fn centre(&self) -> WorldPoint<D> {
        Position::ORIGIN
    }

    fn deform(&self, _: &mut D::Shape, _: WorldPoint<D>) {}

    fn digest(&self) -> u64 {
        0
    }
}
