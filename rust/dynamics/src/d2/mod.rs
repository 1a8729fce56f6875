//! The parts of the world that exist only in 2D.

mod joint_kernels;
mod kernels;

use std::fmt::Debug;

use bytemuck::Pod;
use impetus_base::Executor;
use impetus_geometry::d2::Rot2;
use impetus_geometry::{D2, Rotation};

use crate::core::Mechanics;
use crate::core::tuning::MAX_MAGNITUDE;
use crate::world::{EntryPoints, Simulate, World};

impl Mechanics for D2 {
    const RIGID_BODIES_KEEP_SCALE: bool = false;
    const SHAPELESS_INERTIA: f32 = 0.0;
    const MAX_POINTS: usize = 2;

    type PerPoint<T: Pod + Debug + Send + Sync> = [T; 2];
    type SoftBody = ();

    fn override_inertia(inertia: f32, moment: f32) -> f32 {
        if moment > 0.0 { moment } else { inertia }
    }

    #[inline]
    fn invert_inertia(inertia: f32, free: f32) -> f32 {
        if inertia * MAX_MAGNITUDE > 1.0 { free / inertia } else { 0.0 }
    }

    #[inline]
    fn relative_size(inertia: f32, inverse: f32) -> f32 {
        inertia * inverse
    }

    fn is_isotropic(_: &f32) -> bool {
        true
    }

    fn principal_inertia(inertia: f32) -> (f32, Rot2) {
        (inertia, Rot2::IDENTITY)
    }

    #[inline]
    fn tumble(spin: f32, _: Rot2, _: [&f32; 2], _: f32) -> f32 {
        spin
    }
}

impl Simulate for D2 {
    #[inline(never)]
    fn step(world: &mut World<Self>, dt: f32, executor: &Executor) {
        world.run_step(dt, executor);
    }

    #[inline(never)]
    fn entry_points() -> EntryPoints<Self> {
        EntryPoints::instantiate()
    }
}
