//! Sweeps: the last guard against passing through things.
//!
//! Contacts look ahead along a body's expected move, so the solver meets most impacts at their time. But it may
//! then send a body where nobody looked. So a fast body's solved move is cut short where it would go deep into
//! something. It keeps its velocity, and the next step sees an ordinary contact.

mod among_bodies;
mod path;

use std::ops::ControlFlow;

pub(crate) use among_bodies::{Continuous, list_sleepers_in_way};
use impetus_geometry::{DynamicTree, Linear};
use path::{Sweep, TimeOfImpact};

use crate::body::{Body, Motion, interaction};
use crate::core::{BodyId, Environment, Mechanics, Twist};

impl<D: Mechanics> Body<D> {
    /// What is left of a motion, if it would go deep into a static body for which `body_of` has a record.
    #[inline]
    pub(crate) fn sweep_through_statics<'a>(
        &self,
        motion: Motion<D>,
        (world, dt): (&Environment<D>, f32),
        statics: &DynamicTree<D>,
        body_of: impl Fn(BodyId) -> Option<&'a Self>,
    ) -> Motion<D> {
        let path = Sweep { body: self, delta: motion.total() };
        let is_swept = path.is_fast() && path.delta.is_finite();
        let Some(stop) = is_swept.then(|| first_stop(&path, statics, body_of)).flatten() else {
            return motion;
        };
        // Gravity did not act on the rest of the way. If it counted, each bounce would be higher than the last.
        let seconds = if self.params.custom_integrator { 0.0 } else { dt * (1.0 - stop.fraction) };
        let fall = self.environment(world).gravity * self.params.locks.free_linear * seconds;
        let linear = motion.velocity.linear - stop.normal * fall.dot(stop.normal);
        Motion {
            velocity: Twist { linear, ..motion.velocity },
            delta: stop.cut(path.delta),
            correction: D::Angular::ZERO,
        }
    }
}

#[inline(never)]
fn first_stop<'a, D: Mechanics>(
    path: &Sweep<D>,
    statics: &DynamicTree<D>,
    body_of: impl Fn(BodyId) -> Option<&'a Body<D>>,
) -> Option<TimeOfImpact<D>> {
    let mut first = None;
    statics.query(&path.bounds(), Some(path.body.params.filter.mask), |item| {
        if let Some(body) = body_of(BodyId(item))
            && interaction(path.body, body).is_some_and(|[pushed, _]| pushed)
        {
            first =
                TimeOfImpact::earlier(first, path.meets(&Sweep { body, delta: Twist::ZERO }, BodyId(item)));
        }
        ControlFlow::Continue(())
    });
    first
}
