//! The parts of the world that exist only in 3D.

mod joint_kernels;
mod kernels;

use std::fmt::Debug;

use bytemuck::Pod;
use glam::{Mat3, Quat, Vec3};
use impetus_base::{Executor, InstructionSet, Workers};
use impetus_geometry::{D3, Rotation};

use crate::core::Mechanics;
use crate::core::tuning::MAX_MAGNITUDE;
use crate::soft::SoftBody;
use crate::world::{EntryPoints, Simulate, World};

impl Mechanics for D3 {
    const RIGID_BODIES_KEEP_SCALE: bool = true;
    const SHAPELESS_INERTIA: Mat3 = Mat3::IDENTITY;
    const MAX_POINTS: usize = 4;

    type PerPoint<T: Pod + Debug + Send + Sync> = [T; 4];
    type SoftBody = SoftBody;

    fn override_inertia(inertia: Mat3, moments: Vec3) -> Mat3 {
        let automatic = Vec3::select(moments.cmpgt(Vec3::ZERO), Vec3::ZERO, Vec3::ONE);
        keep_axes(inertia, automatic) + Mat3::from_diagonal(moments.max(Vec3::ZERO))
    }

    fn invert_inertia(inertia: Mat3, free: Vec3) -> Mat3 {
        // Scaled to about one, so that the determinant of a very light or heavy body stays in range.
        let size = inertia.diagonal().max_element();
        let padded = keep_axes(inertia * (1.0 / size), free) + Mat3::from_diagonal(Vec3::ONE - free);
        let inverse = keep_axes(padded.inverse_or_zero(), free) * (1.0 / size);
        let sound = inverse.is_finite() && inverse.diagonal().max_element() < MAX_MAGNITUDE;
        if sound && inverse.diagonal().min_element() >= 0.0 { inverse } else { Mat3::ZERO }
    }

    #[inline]
    fn relative_size(inertia: Mat3, inverse: Mat3) -> f32 {
        0.5 * (0..3).map(|axis| inertia.col(axis).dot(inverse.col(axis))).sum::<f32>()
    }

    fn is_isotropic(inertia: &Mat3) -> bool {
        let moment = inertia.x_axis.x;
        inertia.abs_diff_eq(Mat3::IDENTITY * moment, 4.0 * f32::EPSILON * moment)
    }

    /// Jacobi's method: each turn clears one product of inertia.
    fn principal_inertia(mut inertia: Mat3) -> (Vec3, Quat) {
        const SWEEPS: usize = 6;
        let mut axes = Quat::IDENTITY;
        for about in (0..3).cycle().take(3 * SWEEPS) {
            let (p, q) = ((about + 1) % 3, (about + 2) % 3);
            let (moments, product) = (inertia.diagonal(), inertia.col(p)[q]);
            if product.abs() > 1e-6 * (moments[p] + moments[q]) {
                let angle = 0.5 * libm::atanf(2.0 * product / (moments[p] - moments[q]));
                let turn = Quat::from_turn(Vec3::AXES[about] * angle);
                inertia = Mat3::from_quat(turn).transpose() * inertia * Mat3::from_quat(turn);
                axes *= turn;
            }
        }
        (inertia.diagonal(), axes.normalize())
    }

    /// Euler's equations, I ω' = Iω × ω, by one Newton step of the midpoint rule. That is Kahan's method, under which
    /// a wobble neither grows nor fades. The result is scaled to the energy it had, so no step length can add any.
    #[inline]
    fn tumble(spin: Vec3, rotation: Quat, [inertia, inverse]: [&Mat3; 2], dt: f32) -> Vec3 {
        let local = rotation.unrotate(spin);
        let momentum = *inertia * local;
        let torque = momentum.cross(local);
        let energy = momentum.dot(local);
        // A spin about a principal axis.
        if torque.length_squared() <= 1e-10 * energy * energy {
            return spin;
        }
        // The torque's derivative by the spin is [Iω]× − [ω]× I. Over I, no size or mass can overflow the determinant.
        let column =
            |axis: Vec3, own: Vec3| axis - *inverse * (momentum.cross(axis) + own.cross(local)) * (0.5 * dt);
        let [x, y, z] = [(Vec3::X, inertia.x_axis), (Vec3::Y, inertia.y_axis), (Vec3::Z, inertia.z_axis)]
            .map(|(axis, own)| column(axis, own));
        let next = local + Mat3::from_cols(x, y, z).inverse() * (*inverse * torque) * dt;
        let scale = (energy / next.dot(*inertia * next)).sqrt();
        if scale.is_finite() { rotation.rotate(next * scale) } else { spin }
    }
}

impl Simulate for D3 {
    fn step_soft_bodies(
        world: &mut World<Self>,
        dt: f32,
        instruction_set: InstructionSet,
        workers: &mut Workers,
    ) {
        world.step_soft_bodies(dt, instruction_set, workers);
    }

    fn sleep_soft_bodies(world: &mut World<Self>, dt: f32) {
        world.sleep_soft_bodies(dt);
    }

    fn update_contacts(world: &mut World<Self>, dt: f32, workers: &mut Workers) {
        world.update_contacts_and_tyres(dt, workers);
    }

    #[inline(never)]
    fn step(world: &mut World<Self>, dt: f32, executor: &Executor) {
        world.run_step(dt, executor);
    }

    #[inline(never)]
    fn entry_points() -> EntryPoints<Self> {
        EntryPoints::instantiate()
    }
}

/// Zeroes the rows and columns of the axes where `kept` is 0.
fn keep_axes(matrix: Mat3, kept: Vec3) -> Mat3 {
    Mat3::from_cols(
        matrix.x_axis * kept * kept.x,
        matrix.y_axis * kept * kept.y,
        matrix.z_axis * kept * kept.z,
    )
}
