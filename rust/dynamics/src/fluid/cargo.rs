//! What a floater carries, where another engine solves the contacts.
//!
//! A stiff fluid's force is that which suits the body's inertia. Taken for the floater's own, it would be too weak to hold up
//! a load. So the bodies above it count as a point mass that rides on it, as far as they pressed it down in the last step.

use std::ops::ControlFlow;

use impetus_geometry::Linear;

use super::Swimmer;
use crate::broad_phase::Partition;
use crate::core::{BodyId, Mechanics, Twist};
use crate::view::View;

/// A floater's last step.
#[derive(Clone, Copy, Debug)]
pub struct LastStep<D: Mechanics> {
    /// As that began.
    pub velocity: D::Vector,
    /// Of the fluids.
    pub force: D::Vector,
}

#[derive(Clone, Copy)]
pub(crate) struct Cargo<D: Mechanics> {
    pub mass: f32,
    /// A unit force down, where it presses.
    pub line: Twist<D>,
}

impl<D: Mechanics> Cargo<D> {
    pub fn of(view: View<D>, swimmer: &Swimmer<D>, last: &LastStep<D>, dt: f32) -> Option<Self> {
        let (body, gravity) = (swimmer.body, swimmer.body.environment(&swimmer.settings.environment).gravity);
        let gain = (body.state.velocity.linear - last.velocity) / dt - gravity;
        let borne = (gain * body.params.mass - last.force).dot(gravity) / gravity.length_squared();
        let down = Some(gravity.normalize_or_zero()).filter(|_| borne > 0.0)?;
        let reach = body.state.bounds.swept(down * (-2.0 * body.extent.outer_radius));
        let (mut mass, mut moment) = (0.0, D::Vector::ZERO);
        view.broad_phase.tree(Partition::Movable).query(&reach, None, |item| {
            let other = &view.bodies[BodyId(item)];
            let arm = body.state.offset_to(&other.state);
            if other.mode().is_rigid() && arm.dot(down) < 0.0 && other.state.bounds.overlaps(&reach) {
                (mass, moment) = (mass + other.params.mass, moment + arm * other.params.mass);
            }
            ControlFlow::Continue(())
        });
        (mass > 0.0).then(|| Self { mass: borne.min(mass), line: Twist::acting_at(down, moment / mass) })
    }
}
