//! The impact of a body that a sweep has stopped: who takes part, when it comes, and what it breaks.

use std::borrow::Cow;
use std::ops::ControlFlow;

use impetus_geometry::Linear;
use smallvec::SmallVec;

use super::{Flight, Sky};
use crate::body::{Body, Mode};
use crate::broad_phase::Partition;
use crate::contact::{Blow, ContactManifold, ContactPair, Touch};
use crate::core::tuning::SWEEP_BITE;
use crate::core::{BodyId, JointId, Mechanics, Twist};
use crate::joint::Parts;
use crate::solver::{Party, StrikeSolver, impact_threshold};

/// Those beyond feel the impact in the next step.
const MAX_FREE_BODIES: usize = 12;

/// How far the striker has got.
#[derive(Clone, Copy)]
pub(super) struct Moment<D: Mechanics> {
    /// Before the end of the step, as the sweep has it.
    pub seconds: f32,
    /// At its last impact.
    pub most: f32,
    /// What is left of its move.
    pub rest: Twist<D>,
    /// How far it stands from where it truly is. The other moving bodies are put as far from their places.
    pub ahead: D::Vector,
    /// `None` for a static one. Of several alike, which of those a sweep finds depends on the order of the tree.
    pub obstacle: Option<BodyId>,
}

/// The first party is the *striker*.
pub(crate) struct Strike<'a, D: Mechanics> {
    moment: Moment<D>,
    /// What has been taken off the separations of its first contact.
    gap: f32,
    parties: Vec<Party<'a, D>>,
    pairs: Vec<ContactPair<D>>,
    joints: Vec<JointId>,
}

/// What an impact does to a body.
pub(crate) struct Change<D: Mechanics> {
    pub id: BodyId,
    pub velocity: Twist<D>,
    /// What is added to its move, where that would go deeper than its velocity takes it.
    pub slide: D::Vector,
}

pub(crate) struct Outcome<D: Mechanics> {
    /// Before the end of the step, by the depth that the moves would reach.
    pub seconds: f32,
    /// Likewise by the sweep, which has put the parties where they met. Along a chord the two differ.
    pub swept: f32,
    /// Of each free body, the striker first.
    pub changes: SmallVec<[Change<D>; 2]>,
    /// What is added to the mean load of each joint. It is too much for those that are to break.
    pub loads: Vec<(JointId, Twist<D>)>,
}

/// Of the striker's points that the moves would take too deep, the one that closes fastest.
struct Approach<D: Mechanics> {
    speed: f32,
    /// How deep it would be at the end of the step.
    depth: f32,
    /// Toward the other body.
    normal: D::Vector,
    other: BodyId,
    bounces: bool,
}

fn touches<D: Mechanics>(contact: &ContactManifold<D>) -> bool {
    contact.least_separation() <= contact.slop
}

/// How much of a point's gap these moves or velocities take.
fn closing<D: Mechanics>(contact: &ContactManifold<D>, point: usize, [a, b]: [Twist<D>; 2]) -> f32 {
    let arm = contact.anchors[point];
    (a.at(arm) - b.at(arm - contact.offset)).dot(contact.normal)
}

/// Whether the moves take a point well past touching.
fn bites<D: Mechanics>(contact: &ContactManifold<D>, point: usize, rests: [Twist<D>; 2]) -> bool {
    closing(contact, point, rests) - contact.separations[point].max(0.0) > SWEEP_BITE * contact.slop
}

impl<'a, D: Mechanics> Strike<'a, D> {
    /// `None` if it would change anything but the striker, which is as `body` is.
    pub fn alone(sky: Sky<'a, D>, flight: &Flight<D>, body: &'a Body<D>) -> Option<Self> {
        let mut strike = Self::of(sky, flight, body);
        let is_alone = sky.setting.joints.edges(flight.id).is_empty()
            && strike.add_contacts(sky, 0, 1)
            && strike.pairs.iter().all(|pair| pair.strength == f32::INFINITY);
        is_alone.then_some(strike)
    }

    /// With the nearest bodies that contacts and joints lead to.
    pub fn shared(sky: Sky<'a, D>, flight: &Flight<D>) -> Self {
        let (mut strike, mut next) = (Self::of(sky, flight, &sky.view.bodies[flight.id]), 0);
        while strike.parties.get(next).is_some_and(|party| party.is_free) {
            strike.add_contacts(sky, next, MAX_FREE_BODIES);
            strike.add_joints(sky, next);
            next += 1;
        }
        strike
    }

    fn of(sky: Sky<D>, flight: &Flight<D>, body: &'a Body<D>) -> Self {
        let (moment, mut parties) = (flight.moment(sky), Vec::with_capacity(2));
        let (id, velocity, rest) = (flight.id, body.velocity(), moment.rest);
        parties.push(Party { id, body: Cow::Borrowed(body), is_free: true, velocity, rest });
        Self { moment, gap: 0.0, parties, pairs: Vec::new(), joints: Vec::new() }
    }

    /// A body as the striker finds it.
    fn meet(&self, sky: Sky<'a, D>, id: BodyId) -> Party<'a, D> {
        let (mut body, mut rest) = (Cow::Borrowed(&sky.view.bodies[id]), Twist::ZERO);
        if body.mode() != Mode::Static {
            let [shift, way] = sky.flights.rewind(id, &body, self.moment.seconds);
            let ahead = Twist::new(self.moment.ahead, D::Angular::ZERO);
            rest = way - ahead;
            if shift + ahead != Twist::ZERO {
                let body = body.to_mut();
                body.displace(shift.linear + ahead.linear, [shift.angular]);
                body.state.bounds = body.collider.bounds(&body.pose());
            }
        }
        Party { id, velocity: body.velocity(), body, is_free: false, rest }
    }

    fn place_of(&self, id: BodyId) -> Option<usize> {
        self.parties.iter().position(|party| party.id == id)
    }

    fn party(&self, id: BodyId) -> &Party<'a, D> {
        &self.parties[self.place_of(id).expect("the bodies of its pairs take part")]
    }

    /// The free ones stay in front, in the order in which they came. Returns false if there is no room.
    fn admit(&mut self, party: Party<'a, D>, room: usize) -> bool {
        let (free, known) = (self.parties.partition_point(|party| party.is_free), self.place_of(party.id));
        if known.is_some_and(|place| place < free || !party.is_free) {
            return true;
        }
        if party.is_free && free >= room {
            return false;
        }
        known.map(|place| self.parties.remove(place));
        self.parties.insert(free, party);
        true
    }

    /// Those near a free party, but for the ones before it. Oldest first.
    fn neighbours(&self, sky: Sky<'a, D>, place: usize) -> Vec<Party<'a, D>> {
        let (view, Party { id, body, .. }) = (sky.view, &self.parties[place]);
        let reach = body.state.bounds.grown(body.extent.margin);
        // The trees have the bodies where they stand, not where they are met.
        let wide = reach.union(&view.bodies[*id].state.bounds.grown(body.extent.margin));
        let mut near = SmallVec::<[BodyId; 4]>::from_iter(self.moment.obstacle.filter(|_| place == 0));
        for (partition, bounds, mask) in [
            (Partition::Static, reach, Some(body.params.filter.mask)),
            (Partition::Movable, if place == 0 { reach } else { wide }, view.broad_phase.mask_for(body)),
        ] {
            view.broad_phase.tree(partition).query(&bounds, mask, |item| {
                near.push(BodyId(item));
                ControlFlow::Continue(())
            });
        }
        near.retain(|other| self.place_of(*other).is_none_or(|known| known > place));
        view.bodies.sort_by_serial(&mut near);
        near.dedup();
        let met = near.into_iter().map(|other| self.meet(sky, other));
        met.filter(|other| other.body.state.bounds.overlaps(&reach)).collect()
    }

    /// Those of a free party with all but the ones before it. Returns whether there was `room` for all that they push.
    fn add_contacts(&mut self, sky: Sky<'a, D>, place: usize, room: usize) -> bool {
        let (own, mut near, mut has_room) = (&self.parties[place], self.neighbours(sky, place), true);
        let (id, ids) = (own.id, SmallVec::<[BodyId; 4]>::from_iter(near.iter().map(|party| party.id)));
        let body_of = |id| &*near.iter().find(|party| party.id == id).unwrap_or(own).body;
        let all = (sky.view.bodies, sky.setting.joints);
        let mut pairs = sky.view.contacts.try_out((id, &ids), body_of, all, sky.setting.dt);
        if place == 0 {
            self.gap = self.close_first_gap(&mut pairs, &near);
        }
        for mut pair in pairs {
            let side = usize::from(pair.bodies[0] == id);
            // Only its host knows what may push a character.
            pair.pushed[side] = pair.pushed[side] && !sky.characters.contains(&pair.bodies[side]);
            if pair.pushed == [false; 2] || !pair.enabled().any(touches) {
                continue;
            }
            let Some(other) = near.iter().position(|party| party.id == pair.bodies[side]) else { continue };
            let is_admitted =
                self.admit(Party { is_free: pair.pushed[side], ..near.swap_remove(other) }, room);
            has_room &= is_admitted;
            // A contact that has not lasted since an earlier step begins anew with each blow.
            for contact in
                pair.contacts.iter_mut().filter(|contact| place == 0 || contact.touch == Touch::Began)
            {
                contact.touch = Touch::Apart;
            }
            self.pairs.extend(is_admitted.then_some(pair));
        }
        has_room
    }

    /// A sweep may stop a little short of its obstacle. So the manifold that would close first is made to touch.
    /// Returns the gap that it had.
    fn close_first_gap(&self, pairs: &mut [ContactPair<D>], near: &[Party<D>]) -> f32 {
        let (striker, mut first) = (&self.parties[0], None::<(f32, f32, &mut ContactManifold<D>)>);
        for pair in pairs {
            let parties = pair.bodies.map(|id| near.iter().find(|party| party.id == id).unwrap_or(striker));
            let (other, rests) =
                (parties[usize::from(pair.bodies[0] == striker.id)], parties.map(|it| it.rest));
            let counts = self.moment.obstacle.map_or(other.body.mode() == Mode::Static, |id| id == other.id);
            for contact in pair.contacts.iter_mut().filter(|contact| counts && contact.is_enabled()) {
                let points = contact.points().filter(|&point| bites(contact, point, rests));
                let gaps = points.map(|point| (contact.separations[point], closing(contact, point, rests)));
                let soonest = gaps.map(|(gap, way)| (gap / way, gap)).min_by(|a, b| a.0.total_cmp(&b.0));
                if let Some((share, gap)) =
                    soonest.filter(|it| first.as_ref().is_none_or(|first| it.0 < first.0))
                {
                    first = Some((share, gap, contact));
                }
            }
        }
        let is_short = |(_, gap, contact): &(_, f32, &mut ContactManifold<D>)| {
            (contact.slop..=striker.body.extent.margin).contains(gap)
        };
        first.filter(is_short).map_or(0.0, |(_, gap, contact)| {
            contact.points().for_each(|point| contact.separations[point] -= gap);
            gap
        })
    }

    /// Springs have no time to act. Gears pass a blow on in the next step.
    fn add_joints(&mut self, sky: Sky<'a, D>, place: usize) {
        let joints = sky.setting.joints;
        for edge in joints.edges(self.parties[place].id) {
            let is_free = |other| sky.view.bodies.mode(other).is_rigid() && !sky.characters.contains(&other);
            if !joints.header(edge.joint).parts.has(Parts::GEAR | Parts::TYRE | Parts::DRIVE)
                && !joints.is_overloaded(edge.joint)
                && !self.joints.contains(&edge.joint)
                && edge.other().is_none_or(|other| {
                    self.admit(Party { is_free: is_free(other), ..self.meet(sky, other) }, MAX_FREE_BODIES)
                })
            {
                self.joints.push(edge.joint);
            }
        }
    }

    fn approach(&self, sky: Sky<D>) -> Option<Approach<D>> {
        let (striker, mut fastest) = (&self.parties[0], None::<Approach<D>>);
        for pair in self.pairs.iter().filter(|pair| pair.bodies.contains(&striker.id)) {
            let (parties, side) =
                (pair.bodies.map(|id| self.party(id)), usize::from(pair.bodies[0] == striker.id));
            let rests = parties.map(|party| party.rest);
            for contact in pair.enabled() {
                for point in contact.points().filter(|&point| contact.separations[point] <= contact.slop) {
                    let speed = closing(contact, point, parties.map(|party| party.velocity));
                    if fastest.as_ref().is_none_or(|known| speed > known.speed)
                        && bites(contact, point, rests)
                    {
                        let fall =
                            striker.body.free_fall(sky.view.settings).dot(contact.normal) * sky.setting.dt;
                        fastest = Some(Approach {
                            speed,
                            depth: closing(contact, point, rests) - contact.separations[point] - self.gap,
                            normal: if side == 1 { contact.normal } else { -contact.normal },
                            other: pair.bodies[side],
                            bounces: speed > impact_threshold(contact.slop, fall)
                                && pair.finish(contact, parties.map(|party| &*party.body)).bounce > 0.0,
                        });
                    }
                }
            }
        }
        fastest
    }

    /// `None` if nothing is closing.
    pub fn solve(
        mut self,
        sky: Sky<D>,
        solver: &mut StrikeSolver<D>,
        blows: &mut Vec<Blow<D>>,
    ) -> Option<Outcome<D>> {
        let Approach { speed, depth, normal, other, bounces } = self.approach(sky)?;
        // Moves may close where velocities do not, and then no speed tells the time.
        let is_late = speed <= 0.0 || depth > speed * self.moment.most;
        let seconds = if is_late { self.moment.seconds } else { (depth / speed).max(0.0) };
        if bounces {
            // Velocities are those of the middle of the step, and a bounce must reflect those of its own time.
            let is_in_air = self.pairs.iter().filter(|pair| pair.bodies.contains(&other)).count() == 1
                && sky.setting.joints.edges(other).is_empty()
                && sky.view.graph.is_awake(other);
            let [own, theirs] =
                [&self.parties[0], self.party(other)].map(|it| it.body.free_fall(sky.view.settings));
            let fall = if is_in_air { own - theirs } else { own };
            self.parties[0].velocity.linear += normal * (fall.dot(normal) * (0.5 * sky.setting.dt - seconds));
        }
        for contact in self.pairs.iter_mut().flat_map(|pair| &mut pair.contacts) {
            let slop = contact.slop;
            contact
                .separations
                .as_mut()
                .iter_mut()
                .filter(|gap| **gap <= slop)
                .for_each(|gap| *gap = gap.min(0.0));
        }

        let mut outcome = self.solve_until_joints_hold(sky, solver, seconds);
        if !outcome.changes.iter().all(|change| change.velocity.is_finite()) {
            return None;
        }
        // The others were struck as they lay then, and have turned since.
        for (change, party) in outcome.changes.iter_mut().zip(&self.parties).skip(1) {
            let (body, rotation) = (&sky.view.bodies[party.id], party.body.state.rotation);
            if rotation != body.state.rotation && !body.mass.is_isotropic && change.velocity != Twist::ZERO {
                let spin = body.spin_from(rotation, party.velocity.angular + change.velocity.angular);
                change.velocity.angular = spin - body.state.velocity.angular;
            }
        }
        let [own, theirs] = [&self.parties[0], self.party(other)];
        let holds = self.pairs.iter().all(|pair| pair.overload == 0.0);
        if is_late && holds && (!theirs.is_free || theirs.body.params.mass >= own.body.params.mass) {
            let slide = normal * (speed.max(0.0) * seconds - depth).min(0.0);
            outcome.changes[0].slide = slide * own.body.params.locks.free_linear;
        }
        for mut pair in std::mem::take(&mut self.pairs) {
            for contact in pair.contacts.iter_mut().filter(|contact| !contact.pushed()) {
                contact.touch = Touch::Apart;
            }
            if pair.overload > 0.0 || pair.contacts.iter().any(ContactManifold::pushed) {
                let [a, b] = pair.bodies.map(|id| self.party(id));
                blows.push(Blow { pair, centre: a.body.state.centre, velocities: [a.velocity, b.velocity] });
            }
        }
        Some(outcome)
    }

    /// A joint that breaks holds for the share of the impact that its strength allows, and the rest is solved without
    /// it. Energy is convex in the velocities, so such a blend adds none.
    fn solve_until_joints_hold(
        &mut self,
        sky: Sky<D>,
        solver: &mut StrikeSolver<D>,
        seconds: f32,
    ) -> Outcome<D> {
        let free = self.parties.iter().filter(|party| party.is_free);
        let unchanged =
            |party: &Party<D>| Change { id: party.id, velocity: Twist::ZERO, slide: D::Vector::ZERO };
        let mut changes = SmallVec::<[_; 2]>::from_iter(free.map(unchanged));
        let mut loads = Vec::from_iter(self.joints.iter().map(|&id| (id, Twist::ZERO)));
        let (mut left, mut earlier) = (1.0, Vec::new());
        loop {
            let untouched = if self.joints.is_empty() { Vec::new() } else { self.pairs.clone() };
            let [own, asked] = solver.solve(sky.setting, &self.parties, (&mut self.pairs, &self.joints));
            let rooms = asked.iter().zip(&loads).enumerate().filter_map(|(place, (&asked, &(id, taken)))| {
                Some((sky.setting.joints.room_for(id, [taken, asked * left])?.min(1.0), place))
            });
            let weakest = rooms.min_by(|a, b| a.0.total_cmp(&b.0));
            let share = left * weakest.map_or(1.0, |(room, _)| room);
            changes.iter_mut().zip(own).for_each(|(sum, change)| sum.velocity += change * share);
            for (place, ((_, sum), asked)) in loads.iter_mut().zip(asked).enumerate() {
                *sum += asked * if weakest.is_some_and(|weakest| weakest.1 == place) { left } else { share };
            }
            if share < 1.0 {
                self.pairs
                    .iter_mut()
                    .enumerate()
                    .for_each(|(place, pair)| pair.blend(share, earlier.get(place)));
            }
            let Some((_, place)) = weakest else {
                return Outcome { seconds, swept: self.moment.seconds, changes, loads };
            };
            // Those that hold stay in front, beside their loads.
            self.joints.remove(place);
            loads[place..].rotate_left(1);
            (left, earlier) = (left - share, std::mem::replace(&mut self.pairs, untouched));
        }
    }
}
