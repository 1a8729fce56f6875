//! What the world needs of a dimension beyond its geometry.

use std::fmt::Debug;
use std::ops::{Index, IndexMut};

use bytemuck::Pod;
use impetus_base::{Executor, InstructionSet, Workers};

use super::JointKernels;
use crate::soft::HasPoints;
use crate::world::EntryPoints;
use crate::{Body, World};

/// Implemented by `D2` and `D3`.
pub trait Mechanics: JointKernels {
    /// Godot's 3D rigid bodies keep their scale; its 2D ones lose it.
    const RIGID_BODIES_KEEP_SCALE: bool;
    /// Per kilogram, of a body with no shape.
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
    type SoftBody: HasPoints + Clone + Debug + Default + Send + Sync;
    type SoftScratch: Default + Send + Sync;

    /// Replaces the moment about each axis for which `moments` is above zero.
    fn override_inertia(inertia: Self::Inertia, moments: Self::Angular) -> Self::Inertia;

    /// The inverse for a body that turns only about the axes where `free` is 1. Zero if there is none.
    fn invert_inertia(inertia: Self::Inertia, free: Self::Angular) -> Self::Inertia;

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

    /// Moves the soft bodies, and gives rigid bodies the forces that those exert in this step.
    #[doc(hidden)]
    fn step_soft_bodies(_world: &mut World<Self>, _dt: f32, _: InstructionSet, _team: &mut Workers) {}

    /// Brings a soft body's shape and transform in line with its points.
    #[doc(hidden)]
    fn reshape_soft_body(_body: &mut Body<Self>) {}

    #[doc(hidden)]
    fn soft_body_digest(_soft: &Self::SoftBody) -> u64 {
        0
    }

    /// Not generic, so that the step is compiled once, in this crate.
    #[doc(hidden)]
    fn step(world: &mut World<Self>, dt: f32, executor: &Executor);

    #[doc(hidden)]
    fn time() -> EntryPoints<Self>;
}
