//! Where attractors and point gravity measure a body.

use crate::core::{BodyId, Mechanics};
use crate::view::View;

/// How far ahead of a body to measure a force that depends on position.
///
/// A force is held for a step and spread over its substeps, so the body moves as if it had got the whole
/// impulse this far along. Measuring there makes the step symplectic. Measured at the start, an orbit
/// gains some per cent of its radius on each turn.
#[inline]
pub(super) fn lead<D: Mechanics>(view: View<D>, id: BodyId, dt: f32) -> D::Vector {
    let substeps = (view.settings.substeps_in(dt) << view.graph.roles[id].tier) as f32;
    view.bodies[id].state.velocity.linear * (dt * (substeps - 1.0) / (2.0 * substeps))
}
