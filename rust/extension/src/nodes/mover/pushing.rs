//! What a mover does to rigid bodies: it pushes those in its way, and weighs on its floor.

use godot::prelude::*;
use impetus_dynamics::Twist;
use impetus_gameplay::stairs::{Contact, Scenery};
use impetus_geometry::Linear;
use smallvec::SmallVec;

use super::character::MoverDimension;
use super::senses::Neighbour;
use super::state::Event;
use super::stride::Stride;

/// How far from a wall `CharacterBody3D` may stop: in margins, and at most in metres.
const STANDOFF: [f32; 2] = [21.0, 0.1];
/// The share of the gap to a pushed body that the walker makes up in a tick.
const CATCH_UP: f32 = 0.25;
/// Metres a second squared of friction that a push makes up for. A body that is jammed and then comes free is this
/// much too fast, for one tick.
const MAX_DRAG: f32 = 20.0;
/// How many times its weight a mover bears down with, where no solver carries it.
const MAX_WEIGHT: f32 = 2.0;

/// The push that would bring one body to the walker's speed.
struct Push<D: MoverDimension> {
    body: Rid,
    /// A unit impulse, about the body's centre of mass.
    line: Twist<D>,
    speed: f32,
    /// The speed that a unit impulse adds.
    response: f32,
    impulse: f32,
    /// Whether the body bounces off. That is the work of the walker's momentum, and takes no force.
    is_kick: bool,
}

impl<D: MoverDimension> Stride<'_, D> {
    /// After the move. `velocity` is the level one that was asked for, and `carry` that of the platform.
    pub fn push(&mut self, velocity: D::Vector, carry: D::Vector) {
        let (legs, before) = (self.legs, std::mem::take(&mut self.state.pushing));
        let (way, is_blocked) = (velocity.normalize_or_zero(), D::touches(&self.character)[1]);
        if way == D::Vector::ZERO || (before.is_empty() && !is_blocked) {
            return;
        }
        let floor = self.state.ground.map(|ground| ground.contact.normal).filter(|&it| legs.is_floor(it));
        let ahead = way + legs.up * floor.map_or(0.0, |normal| legs.rise(normal, way));
        let standoff = (STANDOFF[0] * legs.margin).min(STANDOFF[1] * legs.metre);
        let (mut origin, stride) = (self.origin(), velocity.length() * self.dt);
        let cast =
            self.senses.cast(origin, ahead * (standoff + if before.is_empty() { 0.0 } else { stride }));

        let mut met = SmallVec::<[(Contact<D>, Neighbour<D>); 2]>::new();
        for contact in cast.contacts.iter().filter(|it| legs.height(it.normal).abs() < legs.floor_cosine) {
            let is_new = met.iter().all(|(known, _)| known.collider != contact.collider);
            let other = self.senses.neighbour(contact.collider).filter(|other| other.is_rigid && is_new);
            met.extend(other.map(|other| (*contact, other)));
        }
        let mut gap = cast.travel.dot(way).max(0.0);
        if is_blocked && !met.is_empty() {
            // Or it would follow a slow body in jerks.
            let made = legs.level(origin - self.posture.transform.origin - carry * self.dt).length();
            let more = gap.min(stride - made).max(0.0);
            (origin, gap) = (origin + ahead * more, gap - more);
            self.set_origin(origin);
        }

        let carry = carry + legs.level(self.state.drift);
        let wanted = velocity + carry - way * (CATCH_UP * gap / self.dt);
        let plan = |(contact, other): &(_, _)| self.plan_push(contact, other, origin, wanted, &before);
        let pushes: SmallVec<[_; 2]> =
            met.iter().filter_map(plan).filter(|it| way.dot(it.line.linear) > 0.0).collect();
        let total: f32 = pushes.iter().filter(|push| !push.is_kick).map(|push| push.impulse).sum();
        let share = (self.settings.max_push_force * self.dt / total).min(1.0);
        let mut left = D::velocity(&self.character);
        for Push { body, line, speed, response, impulse, is_kick } in pushes {
            let (impulse, along) = (if is_kick { impulse } else { impulse * share }, line.linear);
            self.state.pushing.push((body, speed + impulse * response));
            // What gives way is no wall: a controller that gathers speed must keep it.
            let kept = (speed + impulse * response - carry.dot(along)).min(velocity.dot(along));
            left += along * (kept - left.dot(along)).max(0.0);
            if impulse > 0.0 {
                D::apply_force(body, line * (impulse / self.dt));
                self.state.events.push(Event::Pushed(body, along * impulse));
            }
        }
        D::set_velocity(&mut self.character, left);
    }

    /// It pushes level with the body's centre of mass, as someone would who does not want to topple it.
    fn plan_push(
        &self,
        contact: &Contact<D>,
        other: &Neighbour<D>,
        origin: D::Vector,
        wanted: D::Vector,
        before: &[(Rid, f32)],
    ) -> Option<Push<D>> {
        let along = -self.legs.level(contact.normal).normalize_or_zero();
        let aside = |point: D::Vector| {
            let arm = self.legs.level(point - other.centre);
            arm - along * arm.dot(along)
        };
        // Two flat faces meet at any corner, so the push is as near the middle as their overlap surely reaches.
        let [own, met] = [aside(origin), aside(contact.point)];
        let nearer = if own.length() < met.length() { own } else { met };
        let line = Twist::<D>::acting_at(along, if own.dot(met) > 0.0 { nearer } else { D::Vector::ZERO });
        let (speed, response) = (line.power(&other.body.velocity), line.power(&other.body.response(line)));

        let body = Rid::new(contact.collider);
        let lost = before.iter().find(|(known, _)| *known == body).map(|(_, expected)| expected - speed);
        let rebound =
            if lost.is_some() { 0.0 } else { self.rebound(other, wanted.dot(along) - speed, response) };
        let drag = lost.unwrap_or(0.0).clamp(0.0, MAX_DRAG * self.legs.metre * self.dt);
        let goal = wanted.dot(along) + drag + rebound;
        (response > 0.0).then(|| Push {
            body,
            line,
            speed,
            response,
            impulse: (goal - speed).max(0.0) / response,
            is_kick: rebound > 0.0,
        })
    }

    /// By how much a body that it runs into at the speed `closing` then outruns its walk, as if a body of its mass had hit that.
    fn rebound(&self, other: &Neighbour<D>, closing: f32, response: f32) -> f32 {
        let share = response / (response + 1.0 / self.settings.mass);
        ((1.0 + other.bounce.min(1.0)) * share - 1.0).max(0.0) * closing.max(0.0)
    }

    /// After the move, which began at `velocity` in the world.
    pub fn weigh(&mut self, velocity: D::Vector) {
        let sinking = std::mem::take(&mut self.state.sinking);
        let Some(Contact { point, normal, collider, .. }) = self.state.ground.map(|it| it.contact) else {
            return;
        };
        let Some(floor) = self.senses.neighbour(collider).filter(|floor| floor.is_rigid) else { return };
        let (point, down) = (self.origin() + point, -self.legs.up);
        if D::is_selected() && floor.filter.scans(D::params(self.posture.body).filter) {
            if !self.posture.is_on_floor {
                self.state.drift += normal * (velocity - floor.velocity_at(point)).dot(normal).min(0.0);
            }
            return;
        }
        // A bare force would fling a light body. So the two meet without a bounce, tick after tick.
        let (mass, line) = (self.settings.mass, Twist::<D>::acting_at(down, point - floor.centre));
        let fall = (D::gravity(self.posture.body).dot(down) * self.dt).max(0.0);
        let speed = line.power(&floor.body.velocity);
        let sinking = if self.posture.is_on_floor { sinking } else { speed } + fall;
        let impulse = (sinking - speed) / (1.0 / mass + line.power(&floor.body.response(line)));
        let impulse = impulse.max(0.0).min(MAX_WEIGHT * mass * fall);
        self.state.sinking = sinking - impulse / mass;
        D::apply_force(Rid::new(collider), line * (impulse / self.dt));
    }
}
