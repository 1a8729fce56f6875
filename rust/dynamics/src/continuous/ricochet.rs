//! Takes a body through the rest of its step, after a sweep has stopped it at something that cannot give way.
//!
//! It strikes that, and goes on to the next. An impulse that comes τ before the end of the step moves the body by
//! τ Δv, so that is added to what was left of its move. The other bodies are where the step ends for them.

use std::ops::ControlFlow;

use impetus_geometry::Linear;
use smallvec::SmallVec;

use super::path::{Sweep, TimeOfImpact};
use super::strike::Strike;
use super::{Stop, first_stop};
use crate::body::{Body, State, interaction, limited};
use crate::broad_phase::Partition;
use crate::contact::{Blow, ContactPair};
use crate::core::tuning::MAX_RICOCHETS;
use crate::core::{BodyId, Mechanics, Twist};
use crate::view::View;

/// Stops in a row at which nothing is struck. After more, the body is wedged.
const MAX_MISSES: usize = 6;
const OBSTACLES: [Partition; 2] = [Partition::Static, Partition::Movable];

/// How the step ends for a body that was stopped.
pub(crate) struct Ricochet<D: Mechanics> {
    pub state: State<D>,
    /// Each time that its way changed: the seconds that were left, and how far that moved the end.
    pub bends: SmallVec<[(f32, Twist<D>); 2]>,
}

struct Flight<'a, D: Mechanics> {
    view: View<'a, D>,
    id: BodyId,
    /// A copy, since other threads read the body itself.
    body: Body<D>,
    gravity: D::Vector,
    dt: f32,
    misses: usize,
}

impl<D: Mechanics> Ricochet<D> {
    /// A body that may not go on stays where it was stopped, and so does one that meets a rigid body or
    /// something that may break. It keeps its velocity, and the next step solves that impact.
    pub fn of(
        view: View<D>,
        (id, may_go_on): (BodyId, bool),
        mut stop: Stop<D>,
        dt: f32,
        blows: &mut Vec<Blow<D>>,
    ) -> Self {
        let mut body = view.bodies[id].clone();
        // No contact has looked where it now goes.
        body.params.continuous = true;
        let gravity = body.environment(&view.settings.environment).gravity * body.params.locks.free_linear;
        let gravity = if body.params.custom_integrator { D::Vector::ZERO } else { gravity };
        let (mut flight, mut bends, mut left) =
            (Flight { view, id, body, gravity, dt, misses: 0 }, SmallVec::new(), dt);
        for _ in 0..if may_go_on { MAX_RICOCHETS } else { 0 } {
            let Some((seconds, change)) = flight.strike(&stop, left, blows) else { break };
            bends.push((seconds, change * seconds));
            left = seconds;
            match flight.go_on(stop.rest + change * seconds, seconds) {
                Some(next) => stop = next,
                None => return Self { state: flight.body.state, bends },
            }
        }
        // Gravity did not act on the rest of the way. If it counted, each bounce would be higher than the last.
        let mut state = flight.body.state;
        state.velocity.linear -= stop.normal * (gravity.dot(stop.normal) * stop.seconds);
        bends.push((stop.seconds, stop.rest * -1.0));
        Self { state, bends }
    }
}

impl<D: Mechanics> Flight<'_, D> {
    /// Returns the seconds that are left of the step, at most `left`, and the change of the velocity.
    fn strike(&mut self, stop: &Stop<D>, left: f32, blows: &mut Vec<Blow<D>>) -> Option<(f32, Twist<D>)> {
        let Some(obstacle) = stop.obstacle else { return Some((stop.seconds, Twist::ZERO)) };
        let mut pairs = self.touched(obstacle)?;
        let strike = Strike::new(&self.body, &pairs, self.view.bodies, self.gravity * self.dt);
        let Some(seconds) = strike.time_for(stop.rest).map(|seconds| seconds.clamp(0.0, left)) else {
            // It was stopped at a seam, and the next sweeps take it on to the face beyond.
            self.misses += 1;
            return (self.misses <= MAX_MISSES).then_some((stop.seconds, Twist::ZERO));
        };
        self.misses = 0;
        // The velocity is that of the middle of the step, and a bounce must reflect that of its own time.
        let early = if strike.bounces() { 0.5 * self.dt - seconds } else { 0.0 };
        let State { centre, mut velocity, .. } = self.body.state;
        velocity.linear += stop.normal * (self.gravity.dot(stop.normal) * early);
        let change = Some(strike.solve(velocity, &mut pairs) - velocity).filter(Twist::is_finite)?;
        self.body.state.velocity = limited(self.body.state.velocity + change, self.view.settings.length_unit);
        blows.extend(pairs.into_iter().map(|pair| Blow { pair, centre, velocity }));
        Some((seconds, change))
    }

    /// Its pairs with all that is near and cannot give way. `None` unless the `obstacle` is such a body.
    fn touched(&self, obstacle: BodyId) -> Option<Vec<ContactPair<D>>> {
        let View { bodies, broad_phase, contacts, .. } = self.view;
        let (reach, mut near) =
            (self.body.state.bounds.grown(self.body.extent.margin), SmallVec::<[BodyId; 4]>::new());
        for partition in OBSTACLES {
            broad_phase.tree(partition).query(&reach, Some(self.body.params.filter.mask), |item| {
                let other = &bodies[BodyId(item)];
                let is_fixed =
                    !other.mode().is_rigid() && interaction(&self.body, other) == Some([true, false]);
                near.extend((is_fixed && other.state.bounds.overlaps(&reach)).then_some(BodyId(item)));
                ControlFlow::Continue(())
            });
        }
        bodies.sort_by_serial(&mut near);
        let pairs = near
            .contains(&obstacle)
            .then(|| contacts.try_out((self.id, &self.body), &near, bodies, self.dt))?;
        pairs.iter().all(|pair| pair.contacts.is_empty() || pair.strength == f32::INFINITY).then_some(pairs)
    }

    /// Makes a move that takes so many seconds, as far as it can.
    fn go_on(&mut self, delta: Twist<D>, seconds: f32) -> Option<Stop<D>> {
        let (View { bodies, broad_phase, contacts, .. }, path) =
            (self.view, Sweep { body: &self.body, delta });
        let body_of =
            |other| (other != self.id && !contacts.gave_way(self.id, other)).then(|| &bodies[other]);
        let stops = OBSTACLES
            .into_iter()
            .filter(|_| path.is_fast())
            .map(|partition| first_stop(&path, broad_phase.tree(partition), body_of));
        let first = stops.fold(None, TimeOfImpact::earlier);
        let made = first.map_or(delta, |first| first.cut(delta));
        self.body.displace(made.linear, [made.angular]);
        self.body.state.bounds = self.body.collider.bounds(&self.body.pose());
        first.map(|first| Stop::new(&first, delta - made, seconds))
    }
}
