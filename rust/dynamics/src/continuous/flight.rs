//! Takes a body through the rest of its step, after a sweep has stopped it or a blow has reached it.
//!
//! An impulse that comes τ before the end of the step moves a body by τ Δv, so that is added to what is left of its
//! move.

use std::ops::ControlFlow;

use impetus_geometry::{DynamicTree, Linear, Rotation};
use smallvec::SmallVec;

use super::breach::kept_from_breach;
use super::path::{Sweep, TimeOfImpact};
use super::sky::{Leg, Sky};
use super::strike::{Moment, Outcome};
use super::{Stop, Strike, first_stop};
use crate::body::{Body, Mode, Motion, State, interaction, limited};
use crate::broad_phase::Partition;
use crate::contact::Blow;
use crate::core::tuning::MAX_RICOCHETS;
use crate::core::{BodyId, Mechanics, Twist};
use crate::solver::{Setting, StrikeSolver};
use crate::view::View;

/// Stops in a row at which nothing is struck, or the body only slides. After more, it is wedged.
const MAX_MISSES: usize = 6;

#[derive(Clone)]
pub(crate) struct Flight<D: Mechanics> {
    pub id: BodyId,
    /// `None` once its step is over.
    stop: Option<Stop<D>>,
    /// What is left of its move.
    pub(super) rest: Twist<D>,
    /// The part of that which leads up to an impact that the solver has had.
    lead_in: Twist<D>,
    /// How far it stands from where it truly is. A body that is struck has already made its move.
    ahead: D::Vector,
    /// The seconds that were left at its last impact.
    left: f32,
    pub(super) leg: Leg<D>,
    /// Whether it was held back from some of its solved move.
    pub was_held: bool,
    stops: usize,
    misses: usize,
    /// Each time that its way changed: the share of the step, and how far that moved the end.
    pub bends: SmallVec<[(f32, Twist<D>); 2]>,
}

impl<D: Mechanics> Flight<D> {
    /// Of a body that has `made` some of its `whole` move.
    pub fn new(id: BodyId, stop: Stop<D>, [made, whole]: [Twist<D>; 2], dt: f32) -> Self {
        let rest = Some(whole - made).filter(Twist::is_finite).unwrap_or(Twist::ZERO);
        let (way, seconds) = if stop.obstacle.is_some() { (made + rest, dt) } else { (rest, stop.seconds) };
        Self { stop: Some(stop), rest, was_held: true, ..Self::landed(id, Leg::new(way, seconds)) }
    }

    /// Of a body that has its whole motion before it, with an impact so many seconds before the end.
    pub fn swerving(id: BodyId, motion: &Motion<D>, seconds: f32, dt: f32) -> Self {
        let (stop, rest) = (Some(Stop::after_impact(seconds)), motion.total());
        let leg = Leg::bent(motion, seconds, dt);
        Self { stop, rest, lead_in: rest - leg.way, was_held: true, ..Self::landed(id, leg) }
    }

    /// Of one that has made its move.
    pub(super) fn landed(id: BodyId, leg: Leg<D>) -> Self {
        let (rest, lead_in, ahead, bends) = (Twist::ZERO, Twist::ZERO, D::Vector::ZERO, SmallVec::new());
        let left = leg.seconds;
        Self { id, stop: None, rest, lead_in, ahead, left, leg, was_held: false, stops: 0, misses: 0, bends }
    }

    /// `None` once its step is over.
    pub fn seconds_left(&self) -> Option<f32> {
        self.stop.map(|stop| stop.seconds)
    }

    pub fn is_blocked(&self) -> bool {
        self.stop.is_some_and(|stop| stop.obstacle.is_some())
    }

    /// Takes it on until its step is over, or its next impact concerns another body. Returns its state there.
    pub fn fly(&mut self, sky: Sky<D>, solver: &mut StrikeSolver<D>, blows: &mut Vec<Blow<D>>) -> State<D> {
        // A copy, since other threads read the body itself.
        let mut body = sky.view.bodies[self.id].clone();
        // No contact has looked along its way.
        body.params.continuous |= self.was_held || !self.bends.is_empty();
        if self.lead_in != Twist::ZERO {
            self.lead_in(sky, &mut body);
        }
        while let Some(stop) = self.stop {
            if !self.is_blocked() {
                self.go_on(sky, &mut body, stop.seconds);
                continue;
            }
            let Some(strike) = Strike::alone(sky, self, &body) else { break };
            match strike.solve(sky, solver, blows) {
                Some(outcome) => self.turn(sky.setting, &mut body.state, &outcome, 0),
                None => self.miss(),
            }
        }
        body.state
    }

    /// Of one that is blocked.
    pub(super) fn moment(&self, sky: Sky<D>) -> Moment<D> {
        let &Self { rest, ahead, left, .. } = self;
        let obstacle = self.stop.and_then(|stop| stop.obstacle).map(|(id, _)| id);
        let obstacle = obstacle.filter(|&id| sky.view.bodies.mode(id) != Mode::Static);
        Moment { seconds: self.seconds_left().unwrap_or(0.0), most: left, rest, ahead, obstacle }
    }

    /// Takes the change of a party to an impact.
    pub fn turn(&mut self, setting: Setting<D>, state: &mut State<D>, outcome: &Outcome<D>, party: usize) {
        let (change, &Outcome { seconds, swept, .. }) = (&outcome.changes[party], outcome);
        if party > 0 {
            self.ahead = (self.leg.last(swept) - self.rest).linear;
        }
        state.velocity = limited(state.velocity + change.velocity, setting.settings.length_unit);
        let bend = change.velocity * seconds + Twist::new(change.slide, D::Angular::ZERO);
        self.rest += bend;
        self.bends.push((1.0 - seconds / setting.dt, bend));
        self.leg = Leg::new(self.rest + Twist::new(self.ahead, D::Angular::ZERO), swept);
        (self.stop, self.left) = (Some(Stop::after_impact(swept)), seconds.max(swept));
        // One that is pinched slides off each side in turn, and would be worked through whatever else it touches.
        let is_struck = change.slide == D::Vector::ZERO && change.velocity != Twist::ZERO;
        self.misses = if is_struck { 0 } else { self.misses + 1 };
    }

    /// It was stopped at a seam, or at a body that has moved on. The next sweep takes it further.
    pub fn miss(&mut self) {
        self.misses += 1;
        self.stop = self.stop.map(|stop| Stop::after_impact(stop.seconds));
    }

    /// It keeps its velocity, and the next step solves the impact. Till then it stays where it is, unless a kinematic
    /// body takes it along.
    fn give_up(&mut self, sky: Sky<D>, body: &mut Body<D>) {
        let Some(Stop { obstacle: Some((id, normal)), seconds }) = self.stop.take() else { return };
        // Gravity did not act on the rest of the way. If it counted, each bounce would be higher than the last.
        let fall = body.free_fall(sky.setting.settings).dot(normal) * seconds;
        body.state.velocity.linear -= normal * fall;
        let (still, mut carried) = (Sweep { body: &*body, delta: Twist::ZERO }, Twist::ZERO);
        let is_kinematic = |other: &Body<D>| other.mode() == Mode::Kinematic;
        let passing = || self.first_moving(sky, &still, [seconds, 0.0], is_kinematic).map(|hit| hit.obstacle);
        let carrier = is_kinematic(&sky.view.bodies[id]).then_some(id).or_else(passing);
        if let Some(other) = carrier.map(|id| &sky.view.bodies[id]) {
            let way = other.state.velocity * seconds;
            let arm = other.state.offset_to(&body.state) + way.linear - self.ahead;
            let end = D::Rotation::from_turn(way.angular).rotate(arm) - other.state.offset_to(&body.state);
            carried.linear = end * body.params.locks.free_linear;
            let wall = self.first_static(sky, &Sweep { body: &*body, delta: carried });
            carried = self.short_of_breach(sky, body, wall.map_or(carried, |wall| wall.cut(carried)));
            body.displace(carried.linear, []);
        }
        (self.ahead, self.leg) = (D::Vector::ZERO, Leg::new(carried, seconds));
        self.bends.push((1.0 - seconds / sky.setting.dt, carried - std::mem::take(&mut self.rest)));
    }

    /// The solver has kept it from the rigid bodies on this part of its way.
    fn lead_in(&mut self, sky: Sky<D>, body: &mut Body<D>) {
        let (delta, span) = (std::mem::take(&mut self.lead_in), [sky.setting.dt, self.left]);
        if let Some(hit) = self.advance(sky, body, delta, span, |other| !other.mode().is_rigid()) {
            let seconds = span[1] + (span[0] - span[1]) * (1.0 - hit.fraction);
            self.stop = Some(Stop { seconds, ..Stop::new(&hit, 0.0) });
            (self.left, self.leg) = (span[0], Leg::new(self.rest, seconds));
        }
    }

    /// Makes as much of a move as it can, between two times. Of the bodies that move, it meets those that `count`.
    fn advance(
        &mut self,
        sky: Sky<D>,
        body: &mut Body<D>,
        delta: Twist<D>,
        span: [f32; 2],
        counts: impl Fn(&Body<D>) -> bool,
    ) -> Option<TimeOfImpact<D>> {
        let path = Sweep { body: &*body, delta };
        let first =
            TimeOfImpact::earlier(self.first_static(sky, &path), self.first_moving(sky, &path, span, counts));
        // No sweep guards a lift. One that is pinched sinks into what can give way, rather than into the wall.
        let is_pinched =
            |hit: &TimeOfImpact<D>| self.misses > 0 && sky.view.bodies.mode(hit.obstacle).is_rigid();
        let first =
            first.map(|hit| TimeOfImpact { lift: if is_pinched(&hit) { 0.0 } else { hit.lift }, ..hit });
        let made = self.short_of_breach(sky, body, first.map_or(delta, |hit| hit.cut(delta)));
        body.displace(made.linear, [made.angular]);
        body.state.bounds = body.collider.bounds(&body.pose());
        (self.rest, self.ahead) =
            (self.rest - made, self.ahead * first.map_or(0.0, |hit| 1.0 - hit.fraction));
        first
    }

    /// Makes the rest of its move, as far as it can.
    fn go_on(&mut self, sky: Sky<D>, body: &mut Body<D>, seconds: f32) {
        // Lighter bodies must not use up its stops. They still stop at it.
        let ploughs = 2 * self.stops >= MAX_RICOCHETS || 2 * self.misses >= MAX_MISSES;
        let least = if ploughs { body.params.mass } else { 0.0 };
        let counts = |other: &Body<D>| !other.mode().is_rigid() || other.params.mass >= least;
        let first = self.advance(sky, body, self.rest, [seconds, 0.0], counts);
        self.stop = first.map(|hit| Stop::new(&hit, seconds));
        self.stops += 1;
        if self.stops >= MAX_RICOCHETS || self.misses >= MAX_MISSES {
            self.give_up(sky, body);
        }
    }

    /// The tree of the static bodies, and the record of each that counts.
    fn walls<'a>(&self, sky: Sky<'a, D>) -> (&'a DynamicTree<D>, impl Fn(BodyId) -> Option<&'a Body<D>>) {
        let (View { bodies, broad_phase, contacts, .. }, id) = (sky.view, self.id);
        (broad_phase.tree(Partition::Static), move |other| {
            (!contacts.gave_way(id, other)).then(|| &bodies[other])
        })
    }

    fn first_static(&self, sky: Sky<D>, path: &Sweep<D>) -> Option<TimeOfImpact<D>> {
        let (statics, body_of) = self.walls(sky);
        path.is_fast().then(|| first_stop(path, statics, body_of))?
    }

    fn short_of_breach(&self, sky: Sky<D>, body: &Body<D>, delta: Twist<D>) -> Twist<D> {
        let (statics, body_of) = self.walls(sky);
        kept_from_breach(&Sweep { body, delta }, statics, body_of).unwrap_or(delta)
    }

    /// The two are swept from where they truly are, and meet only if they are in one place at one time.
    fn first_moving(
        &self,
        sky: Sky<D>,
        path: &Sweep<D>,
        span: [f32; 2],
        counts: impl Fn(&Body<D>) -> bool,
    ) -> Option<TimeOfImpact<D>> {
        let (View { bodies, broad_phase, contacts, .. }, body) = (sky.view, path.body);
        let bounds = path.bounds().union(&body.state.bounds.translated(-self.ahead));
        let (ahead, mut first) = (Twist::new(self.ahead, D::Angular::ZERO), None);
        let mut meet = |item| {
            let (id, other) = (BodyId(item), &bodies[BodyId(item)]);
            if id != self.id && counts(other) {
                let [[shift, way], [_, after]] = span.map(|seconds| sky.flights.rewind(id, other, seconds));
                let theirs = Sweep { body: other, delta: way - after - ahead };
                if path.outruns(&theirs)
                    && interaction(body, other).is_some_and(|[pushed, _]| pushed)
                    && !contacts.gave_way(self.id, id)
                {
                    let hits = first.into_iter().chain(path.meets_from(shift + ahead, &theirs, id));
                    first = hits.min_by_key(|hit| (hit.order(), bodies.serial(hit.obstacle)));
                }
            }
            ControlFlow::Continue(())
        };
        for tree in [broad_phase.tree(Partition::Movable)].into_iter().chain(&sky.flights.ways) {
            tree.query(&bounds, Some(body.params.filter.mask), &mut meet);
        }
        first
    }
}
