//! How much of its solved move a body makes at once, and what is left to a flight.

use impetus_geometry::{DynamicTree, Linear};

use super::breach::kept_from_breach;
use super::path::Sweep;
use super::sky::Leg;
use super::{Flight, Stop, first_stop};
use crate::body::{Body, Motion};
use crate::core::tuning::SWEEP_DEPTH;
use crate::core::{BodyId, Mechanics, Settings, Twist};
use crate::solver::Outcome;

/// What the moves of some bodies leave for the flights.
#[derive(Default)]
pub(crate) struct Departures<D: Mechanics> {
    pub(super) flights: Vec<Flight<D>>,
    pub(super) legs: Vec<(BodyId, Leg<D>)>,
    /// Those that have made a whole fast move.
    pub(super) fast: Vec<BodyId>,
}

/// What may hold one body back.
pub(crate) struct Obstacles<'a, D: Mechanics, BodyOf, IsJointed> {
    pub statics: &'a DynamicTree<D>,
    /// The record of a static body, if that counts.
    pub body_of: BodyOf,
    /// By the sweep among moving bodies.
    pub cut: Option<(Twist<D>, Stop<D>)>,
    pub is_jointed: IsJointed,
    /// Whether it begins deep in a static body.
    pub is_sunken: bool,
}

impl<D: Mechanics> Departures<D> {
    pub fn clear(&mut self) {
        self.flights.clear();
        self.legs.clear();
        self.fast.clear();
    }

    pub fn append(&mut self, other: &mut Self) {
        self.flights.append(&mut other.flights);
        self.legs.append(&mut other.legs);
        self.fast.append(&mut other.fast);
    }

    /// Returns the motion that the body is to make now, and whether a flight follows.
    #[inline]
    pub fn add<'a>(
        &mut self,
        (id, body): (BodyId, &Body<D>),
        outcome: Outcome<D>,
        obstacles: Obstacles<D, impl Fn(BodyId) -> Option<&'a Body<D>>, impl FnOnce() -> bool>,
        settings: &Settings<D>,
        dt: f32,
    ) -> (Motion<D>, bool) {
        let (whole, unspent) = (outcome.whole(dt), outcome.unspent);
        let until = |delta| Motion { delta, correction: D::Angular::ZERO, ..whole };
        let swerve = time_of_swerve(body, &whole, settings, dt).filter(|_| unspent == 0.0);
        // Beyond its sight no contact has looked either.
        let is_blind = obstacles.cut.is_none()
            && unspent == 0.0
            && (body.sight()..f32::INFINITY).contains(&whole.delta.linear.length());
        // The sweep that has cut a bent way took it for straight, so a flight must look again.
        if let Some(seconds) = swerve.or(is_blind.then_some(dt))
            && (obstacles.cut.is_some()
                || (is_far(body, whole.velocity.linear * seconds) && !(obstacles.is_jointed)()))
        {
            self.flights.push(Flight::swerving(id, &whole, seconds, dt));
            return (until(Twist::ZERO), true);
        }

        let (mut motion, mut stop) =
            (outcome.motion, (unspent > 0.0).then(|| Stop::after_impact(unspent * dt)));
        if let Some((delta, cut)) = obstacles.cut {
            (motion, stop) = (until(delta), Some(cut));
        }
        let path = Sweep { body, delta: motion.total() };
        let is_fast = path.is_fast();
        if is_fast
            && path.delta.is_finite()
            && let Some(first) = first_stop(&path, obstacles.statics, &obstacles.body_of)
        {
            let span = obstacles.cut.map_or(dt, |(_, cut)| dt - cut.seconds);
            let seconds = dt - span * first.fraction;
            (motion, stop) = (until(first.cut(path.delta)), Some(Stop { seconds, ..Stop::new(&first, dt) }));
        }
        if (obstacles.is_sunken || obstacles.cut.is_some())
            && let Some(delta) =
                kept_from_breach(&Sweep { body, delta: motion.total() }, obstacles.statics, obstacles.body_of)
        {
            motion = until(delta);
        }
        match stop {
            Some(stop) => self.flights.push(Flight::new(id, stop, [motion.total(), whole.total()], dt)),
            None => {
                self.legs.extend(Leg::of(body, &motion, swerve, dt).map(|leg| (id, leg)));
                self.fast.extend(is_fast.then_some(id));
            }
        }
        (motion, stop.is_some())
    }
}

/// Whether such a move could take a body through something.
#[inline]
fn is_far<D: Mechanics>(body: &Body<D>, way: D::Vector) -> bool {
    way.length() > SWEEP_DEPTH * body.extent.inner_radius
}

/// How long before the end of the step the impact came, if one has taken a fast body well off the line on which its
/// contacts were found. An impulse that comes τ before the end does that by τ Δv.
#[inline]
fn time_of_swerve<D: Mechanics>(
    body: &Body<D>,
    motion: &Motion<D>,
    settings: &Settings<D>,
    dt: f32,
) -> Option<f32> {
    let is_fast = is_far(body, motion.velocity.linear * dt) || is_far(body, motion.delta.linear);
    let expected = is_fast.then(|| body.free_move(&settings.environment, dt))?;
    let (stray, change) = (motion.delta.linear - expected, motion.velocity.linear * dt - expected);
    let share = stray.dot(change) / change.length_squared();
    (is_far(body, change) && share.is_finite() && motion.total().is_finite())
        .then(|| share.clamp(0.0, 1.0) * dt)
}
