//! Sweeps: the last guard against passing through things.
//!
//! Contacts look ahead along a body's expected move, so the solver meets most impacts at their time. But it may
//! then send a body where nobody looked. So a fast body's solved move is cut short where it would go deep into
//! something. If that cannot give way, the body ricochets. Otherwise the next step sees an ordinary contact.

mod among_bodies;
mod path;
mod ricochet;
mod strike;

use std::ops::ControlFlow;

pub(crate) use among_bodies::{Continuous, list_sleepers_in_way};
use impetus_geometry::{DynamicTree, Linear};
use path::{Sweep, TimeOfImpact};
pub(crate) use ricochet::Ricochet;

use crate::body::{Body, Motion, interaction};
use crate::core::{BodyId, Mechanics, Twist};

/// Where a move was cut short.
#[derive(Clone, Copy)]
pub(crate) struct Stop<D: Mechanics> {
    /// `None` if the solver has left off here, after an impact that it has met itself.
    obstacle: Option<BodyId>,
    /// Toward that.
    normal: D::Vector,
    /// What is left of the move, and about the time that it would have taken.
    pub rest: Twist<D>,
    seconds: f32,
}

impl<D: Mechanics> Stop<D> {
    /// The body goes on at `velocity` for so many seconds.
    pub fn after_bounce(velocity: Twist<D>, seconds: f32) -> Self {
        Self { obstacle: None, normal: D::Vector::ZERO, rest: velocity * seconds, seconds }
    }

    /// Whether the body has really come here. A sweep follows the chord of the `whole` move, which impacts may have bent.
    pub fn is_on_course(&self, body: &Body<D>, whole: &Motion<D>, dt: f32) -> bool {
        self.obstacle.is_none()
            || (whole.delta.linear - whole.velocity.linear * dt).length() <= body.extent.outer_radius
    }

    /// Of a move that takes so many seconds in all.
    fn new(impact: &TimeOfImpact<D>, rest: Twist<D>, seconds: f32) -> Self {
        Self {
            obstacle: Some(impact.obstacle),
            normal: impact.normal,
            rest,
            seconds: seconds * (1.0 - impact.fraction),
        }
    }
}

impl<D: Mechanics> Body<D> {
    /// Cuts a motion short, if it would go deep into a static body for which `body_of` has a record.
    #[inline]
    pub(crate) fn sweep_through_statics<'a>(
        &self,
        (motion, dt): (&mut Motion<D>, f32),
        statics: &DynamicTree<D>,
        body_of: impl Fn(BodyId) -> Option<&'a Self>,
    ) -> Option<Stop<D>> {
        let path = Sweep { body: self, delta: motion.total() };
        let first =
            (path.is_fast() && path.delta.is_finite()).then(|| first_stop(&path, statics, body_of))??;
        (motion.delta, motion.correction) = (first.cut(path.delta), D::Angular::ZERO);
        Some(Stop::new(&first, path.delta - motion.delta, dt))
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
