//! What the world as a whole needs of a dimension.

use impetus_base::{Executor, InstructionSet, Workers};

use super::{EntryPoints, World};
use crate::core::Mechanics;
use crate::soft::HasPoints;

/// Implemented by `D2` and `D3`, whose worlds can be stepped, saved and restored.
pub trait Simulate: Mechanics<SoftBody: HasPoints> {
    /// Moves the soft bodies, and gives rigid bodies the forces that those exert in this step.
    #[doc(hidden)]
    fn step_soft_bodies(_: &mut World<Self>, _dt: f32, _: InstructionSet, _: &mut Workers) {}

    /// After the rigid bodies have had their turn to sleep.
    #[doc(hidden)]
    fn sleep_soft_bodies(_: &mut World<Self>, _dt: f32) {}

    /// In 3D, also finds what each tyre stands on.
    #[doc(hidden)]
    fn update_contacts(world: &mut World<Self>, dt: f32, workers: &mut Workers) {
        world.update_contacts(dt, workers);
    }

    /// Not generic, so that the step is compiled once, in this crate.
    #[doc(hidden)]
    fn step(world: &mut World<Self>, dt: f32, executor: &Executor);

    #[doc(hidden)]
    fn entry_points() -> EntryPoints<Self>;
}
