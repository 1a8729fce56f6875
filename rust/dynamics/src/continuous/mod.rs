//! Sweeps: the last guard against passing through things.
//!
//! Contacts look ahead along a body's expected move, so the solver meets most impacts at their time. But it may
//! then send a body where nobody looked. So a fast body's solved move is cut short where it would go deep into
//! something. There it strikes that, and both go on.

mod among_bodies;
mod breach;
mod departure;
mod flight;
mod path;
mod sky;
mod strike;

use std::ops::ControlFlow;

pub(crate) use among_bodies::{Continuous, list_sleepers_in_way};
pub(crate) use departure::{Departures, Obstacles};
pub(crate) use flight::Flight;
use impetus_geometry::DynamicTree;
use path::{Sweep, TimeOfImpact};
pub(crate) use sky::{Flights, Sky};
pub(crate) use strike::Strike;

use crate::body::{Body, interaction};
use crate::core::{BodyId, Mechanics, Twist};

/// Why a move was cut short.
#[derive(Clone, Copy)]
pub(crate) struct Stop<D: Mechanics> {
    /// What is in the way, and the normal toward it. `None` if nothing is, as after an impact.
    obstacle: Option<(BodyId, D::Vector)>,
    /// About the time that the rest of the move takes.
    seconds: f32,
}

impl<D: Mechanics> Stop<D> {
    pub fn after_impact(seconds: f32) -> Self {
        Self { obstacle: None, seconds }
    }

    /// Of a move that takes so many seconds in all.
    fn new(impact: &TimeOfImpact<D>, seconds: f32) -> Self {
        Self { obstacle: Some((impact.obstacle, impact.normal)), seconds: seconds * (1.0 - impact.fraction) }
    }
}

#[inline(never)]
fn first_stop<'a, D: Mechanics>(
    path: &Sweep<D>,
    statics: &DynamicTree<D>,
    body_of: impl Fn(BodyId) -> Option<&'a Body<D>>,
) -> Option<TimeOfImpact<D>> {
    let mut first = None;
    for_each_wall(path, statics, body_of, |id, body| {
        first = TimeOfImpact::earlier(first, path.meets(&Sweep { body, delta: Twist::ZERO }, id));
    });
    first
}

/// Visits the static bodies near a path that push its body.
#[inline]
fn for_each_wall<'a, D: Mechanics>(
    path: &Sweep<D>,
    statics: &DynamicTree<D>,
    body_of: impl Fn(BodyId) -> Option<&'a Body<D>>,
    mut visit: impl FnMut(BodyId, &Body<D>),
) {
    statics.query(&path.bounds(), Some(path.body.params.filter.mask), |item| {
        if let Some(body) = body_of(BodyId(item))
            && interaction(path.body, body).is_some_and(|[pushed, _]| pushed)
        {
            visit(BodyId(item), body);
        }
        ControlFlow::Continue(())
    });
}
