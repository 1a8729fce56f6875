//! Continuous collision: keeps fast bodies from passing through things.
//!
//! After the solver, a fast body's move is cut short where it first meets something. It keeps its velocity,
//! so the next step sees an ordinary contact at the true speed, with its bounce, signals and impact.
//! Widening contact margins by speed would save that step, but lets bodies hit corners that they would miss.

mod among_bodies;
mod path;

use std::ops::ControlFlow;

use impetus_geometry::{DynamicTree, Linear};

pub(crate) use among_bodies::Movers;
use path::{Sweep, TimeOfImpact};

use crate::contact::interaction;
use crate::{Body, BodyId, Mechanics, Twist};

impl<D: Mechanics> Body<D> {
    /// Where the move `delta` meets static scenery, if it would go deep into it.
    #[inline]
    pub(crate) fn sweep_through_scenery<'a>(
        &self,
        delta: Twist<D>,
        scenery: &DynamicTree<D>,
        body_of: impl Fn(BodyId) -> &'a Self,
    ) -> Option<TimeOfImpact<D>> {
        let path = Sweep { body: self, delta };
        if path.is_fast() && delta.is_finite() { first_stop(&path, scenery, body_of) } else { None }
    }
}

#[inline(never)]
fn first_stop<'a, D: Mechanics>(
    path: &Sweep<D>,
    scenery: &DynamicTree<D>,
    body_of: impl Fn(BodyId) -> &'a Body<D>,
) -> Option<TimeOfImpact<D>> {
    let mut first = None;
    scenery.query(&path.bounds(), Some(path.body.params.filter.mask), |item| {
        let body = body_of(BodyId(item));
        if interaction(path.body, body).is_some_and(|[pushed, _]| pushed) {
            first =
                TimeOfImpact::earlier(first, path.meets(&Sweep { body, delta: Twist::ZERO }, BodyId(item)));
        }
        ControlFlow::Continue(())
    });
    first
}

impl<D: Mechanics> TimeOfImpact<D> {
    /// The velocity without what gravity would have added on the rest of the way, or each bounce would be
    /// higher than the last.
    #[inline]
    pub(crate) fn velocity(&self, solved: Twist<D>, fall: D::Vector) -> Twist<D> {
        let unearned = self.normal * (fall.dot(self.normal) * (1.0 - self.fraction));
        Twist::new(solved.linear - unearned, solved.angular)
    }
}
