//! Where the bodies were within the step that has just moved them.
//!
//! Each is already where the step ends for it, but for what is left of its flight. A body that flies meets the others
//! where they were at its own time, which is found by going back along their last legs.

use impetus_base::FastMap;
use impetus_geometry::{DynamicTree, Linear, WorldAabb};

use super::{Departures, Flight};
use crate::body::{Bodies, Body, Motion};
use crate::core::{BodyId, Mechanics, Twist};
use crate::solver::Setting;
use crate::view::View;

/// The last part of a body's true way, which is straight and steady.
#[derive(Clone, Copy)]
pub(crate) struct Leg<D: Mechanics> {
    pub(super) way: Twist<D>,
    pub(super) seconds: f32,
    /// The velocity from the start of the step until then. Zero if that is not known.
    before: Twist<D>,
}

/// Those of one step.
#[derive(Default)]
pub(crate) struct Flights<D: Mechanics> {
    pub list: Vec<Flight<D>>,
    places: FastMap<BodyId, usize>,
    /// Of bodies that have no flight. See [`Leg::of`].
    legs: FastMap<BodyId, Leg<D>>,
    /// The last legs that reach beyond their bodies' places in the broad phase. Two fast bodies may cross far from
    /// where either ends.
    pub(super) ways: Option<DynamicTree<D>>,
}

/// What a flight reads.
#[derive(Clone, Copy)]
pub(crate) struct Sky<'a, D: Mechanics> {
    pub view: View<'a, D>,
    pub setting: Setting<'a, D>,
    pub flights: &'a Flights<D>,
    /// Those that are rigid for this step only.
    pub characters: &'a [BodyId],
}

impl<D: Mechanics> Leg<D> {
    pub(super) fn new(way: Twist<D>, seconds: f32) -> Self {
        Self { way, seconds, before: Twist::ZERO }
    }

    fn steady(velocity: Twist<D>, seconds: f32) -> Self {
        Self::new(velocity * seconds, seconds)
    }

    /// Of a whole motion with an impact so many seconds before its end.
    pub(super) fn bent(motion: &Motion<D>, seconds: f32, dt: f32) -> Self {
        let leg = Self::steady(motion.velocity, seconds);
        let before = Some((motion.total() - leg.way) * (1.0 / (dt - seconds))).filter(Twist::is_finite);
        Self { before: before.unwrap_or(Twist::ZERO), ..leg }
    }

    /// Of a body that has made its whole move, unless its velocity tells that.
    #[inline]
    pub fn of(body: &Body<D>, motion: &Motion<D>, swerve: Option<f32>, dt: f32) -> Option<Self> {
        let off = motion.delta.linear - motion.velocity.linear * dt;
        let chord = Self::new(motion.total(), dt);
        (off.length() > 0.5 * body.extent.margin && chord.way.is_finite())
            .then(|| swerve.map_or(chord, |seconds| Self::bent(motion, seconds, dt)))
    }

    /// The move in its last so many seconds.
    pub(super) fn last(&self, seconds: f32) -> Twist<D> {
        if seconds < self.seconds {
            self.way * (seconds / self.seconds)
        } else {
            self.way + self.before * (seconds - self.seconds)
        }
    }
}

impl<D: Mechanics> Flights<D> {
    /// Returns whether there are any.
    pub fn begin(
        &mut self,
        Departures { flights, legs, fast }: &mut Departures<D>,
        bodies: &Bodies<D>,
        dt: f32,
    ) -> bool {
        self.list.clear();
        self.places.clear();
        self.legs.clear();
        if flights.is_empty() {
            return false;
        }
        flights.sort_unstable_by_key(|flight| bodies.serial(flight.id));
        flights.drain(..).for_each(|flight| _ = self.add(flight));
        self.legs.extend(legs.drain(..));
        let sought = self.list.iter().fold(0, |all, flight| all | bodies[flight.id].params.filter.mask);
        let movers = fast.iter().copied().chain(self.list.iter().map(|flight| flight.id));
        self.ways = DynamicTree::of(movers.filter_map(|id| {
            let body = Some(&bodies[id]).filter(|body| body.params.filter.layer & sought != 0)?;
            let bounds = self.way_of(id, body, dt);
            (!bounds.is_empty() && !body.state.fat_bounds.contains(&bounds)).then_some((
                bounds,
                body.params.filter.layer,
                id.0,
            ))
        }));
        true
    }

    /// What the bounds of a body cover, as far back as its way is known.
    pub fn way_of(&self, id: BodyId, body: &Body<D>, dt: f32) -> WorldAabb<D> {
        let (rest, leg) = self.ending_of(id, body, dt);
        let end = body.state.bounds.translated(rest.linear);
        end.swept(-leg.way.linear).union(&end.swept(-leg.last(dt).linear))
    }

    /// A body has at most one.
    fn add(&mut self, flight: Flight<D>) -> usize {
        self.places.insert(flight.id, self.list.len());
        self.list.push(flight);
        self.list.len() - 1
    }

    /// The place of a body's flight. One that had none gets one, with nothing left of its move.
    pub fn place_of(&mut self, id: BodyId, velocity: Twist<D>, dt: f32) -> usize {
        let known = self.places.get(&id).copied();
        known.unwrap_or_else(|| self.add(Flight::landed(id, self.leg_of(id, velocity, dt))))
    }

    /// Of a body that has no flight.
    fn leg_of(&self, id: BodyId, velocity: Twist<D>, seconds: f32) -> Leg<D> {
        self.legs.get(&id).copied().unwrap_or(Leg::steady(velocity, seconds))
    }

    /// What is left of a body's move, and its last leg.
    fn ending_of(&self, id: BodyId, body: &Body<D>, seconds: f32) -> (Twist<D>, Leg<D>) {
        let flight = self.places.get(&id).map(|&place| (self.list[place].rest, self.list[place].leg));
        flight.unwrap_or_else(|| (Twist::ZERO, self.leg_of(id, body.state.velocity, seconds)))
    }

    /// The move that takes a body to where it was so many seconds before the end of the step, and its
    /// move from there to the end. Nothing is known of it before the last impact of a flight.
    pub(super) fn rewind(&self, id: BodyId, body: &Body<D>, seconds: f32) -> [Twist<D>; 2] {
        let (rest, leg) = self.ending_of(id, body, seconds);
        let way = leg.last(seconds);
        [rest - way, way]
    }
}
