//! Eight manifolds, solved together.
//!
//! Normals and anchors stay fixed through a step. A point at the arms r_a and r_b then parts at the speed
//!
//! ```text
//! J v = n · (v_b − v_a) + (r_b × n) · ω_b − (r_a × n) · ω_a
//! ```
//!
//! and its separation at the end of the step is s + J v dt. Its row is J v ≥ target, λ ≥ 0, with one of the two
//! an equality. The points of a manifold are solved against each other through a small matrix, and the bodies are
//! touched once with the sum.

mod batch;
mod friction;
mod normals;
mod prepare;
mod rolling;

pub(super) use batch::ContactBatch;

/// The target of a point that takes no part in a solve.
pub(super) const OFF: f32 = -1e18;

/// Calls a method that is generic over the number of points, so that its loops unroll into registers.
macro_rules! for_point_count {
    ($batch:ident.$method:ident($($argument:expr),*)) => {
        match $batch.point_count {
            1 => $batch.$method::<1>($($argument),*),
            3.. if D::MAX_POINTS > 2 => $batch.$method::<4>($($argument),*),
            _ => $batch.$method::<2>($($argument),*),
        }
    };
}
use for_point_count;
