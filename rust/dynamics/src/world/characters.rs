//! Characters with a mass. One that a rigid body may reach is itself rigid for the length of a step.
//!
//! Its own walk has already been tested against the world, so it begins the step at its target, and the solver adds
//! only what others do to it. In a blow, though, its surface has the speed of that walk. Between steps it is an ordinary
//! kinematic body, and snapshots need know nothing of this.

use impetus_base::{FastMap, Workers};
use impetus_geometry::{Linear, Transform, WorldPoint, WorldTransform};
use smallvec::SmallVec;

use super::World;
use crate::body::{DampMode, Damping, Mass, Mode, Params, State, interaction};
use crate::character::{Brace, Jostle, Press};
use crate::contact::Edge;
use crate::core::tuning::{MIN_MASS, REST_GAP, SKIN_SHARE, SLOP};
use crate::core::{BodyId, Mechanics, Tag, Twist};

/// Metres a second. A character that is left with less has come to rest.
const REST_SPEED: f32 = 0.005;

#[derive(Default)]
pub(super) struct Characters<D: Mechanics> {
    /// For the next step.
    braced: Vec<(BodyId, Tag, Brace<D>)>,
    /// Empty between steps.
    engaged: Vec<Engaged<D>>,
    /// Of those.
    pub ids: Vec<BodyId>,
    /// Of the last step, by handle.
    jostles: FastMap<u64, Jostle<D>>,
}

/// A character while it is rigid.
struct Engaged<D: Mechanics> {
    id: BodyId,
    brace: Brace<D>,
    weight: D::Vector,
    target: WorldTransform<D>,
    /// Its target, less the gap to its floor.
    start: WorldPoint<D>,
    /// As a kinematic body.
    params: Params<D>,
    state: State<D>,
}

impl<D: Mechanics> World<D> {
    /// For the next step only, and at most once.
    pub fn brace(&mut self, id: BodyId, brace: Brace<D>) {
        self.characters.braced.push((id, self.bodies[id].tag, brace));
    }

    /// `None` if nothing came near the body in the last step.
    pub fn jostle(&self, id: BodyId) -> Option<&Jostle<D>> {
        self.characters.jostles.get(&self.bodies[id].tag.handle)
    }

    pub fn take_jostle(&mut self, id: BodyId) -> Option<Jostle<D>> {
        self.characters.jostles.remove(&self.bodies[id].tag.handle)
    }

    /// Once the pairs are known: makes rigid the characters that need it.
    pub(super) fn engage_characters(&mut self, dt: f32, workers: &mut Workers) {
        self.characters.jostles.clear();
        let mut braced = std::mem::take(&mut self.characters.braced);
        braced.retain(|&(id, tag, _)| self.contains(id) && self.bodies[id].tag == tag);
        braced.sort_unstable_by_key(|&(id, ..)| self.bodies.serial(id));
        // One that is rigid may reach the next.
        loop {
            let count = self.characters.engaged.len();
            for &(id, _, brace) in &braced {
                if self.needs_mass(id, &brace) {
                    self.engage(id, brace);
                }
            }
            if self.characters.engaged.len() == count {
                break;
            }
            self.find_new_pairs(dt, workers);
        }
        // One that could not be engaged must not keep its velocity for later.
        let drifting = braced.drain(..).filter(|(.., brace)| brace.velocity != D::Vector::ZERO);
        self.characters.jostles.extend(drifting.map(|(_, tag, _)| (tag.handle, Jostle::default())));
        self.characters.braced = braced;

        for Engaged { id, brace, .. } in &self.characters.engaged {
            for index in 0..self.contacts.edges(*id).len() {
                let edge = self.contacts.edges(*id)[index];
                let is_pushed = self.bodies[*id].params.filter.scans(self.bodies[edge.other].params.filter)
                    && (may_push(brace, edge.other) || !self.bodies.mode(edge.other).is_rigid());
                self.contacts[edge.pair()].pushed[edge.side()] = is_pushed;
            }
        }
    }

    /// Once the contacts are known, and after the attractors and fluids, which leave characters alone.
    pub(super) fn weigh_characters(&mut self) {
        for engaged in &self.characters.engaged {
            let body = &mut self.bodies[engaged.id];
            (body.params.custom_integrator, body.state.force.linear) = (false, engaged.weight);
            // What pushes it must not also grip it, or that would wedge it against its floor.
            for index in 0..self.contacts.edges(engaged.id).len() {
                let edge = self.contacts.edges(engaged.id)[index];
                let is_floor = engaged.brace.foothold.is_some_and(|foothold| foothold.body == edge.other);
                if !is_floor && self.bodies.mode(edge.other) != Mode::Static {
                    let pair = &mut self.contacts[edge.pair()];
                    (pair.friction, pair.has_surfaces, pair.jostles) = (0.0, true, true);
                }
            }
        }
    }

    /// At the end of the step: makes them kinematic again.
    pub(super) fn release_characters(&mut self, dt: f32) {
        let mut all = std::mem::take(&mut self.characters.engaged);
        self.characters.ids.clear();
        let outcomes: Vec<_> = all.iter().map(|engaged| self.outcome(engaged, dt)).collect();
        all.iter().for_each(|engaged| self.bodies.set_mode(engaged.id, Mode::Kinematic));
        for (Engaged { id, target, params, state, .. }, (shift, jostle)) in all.drain(..).zip(outcomes) {
            self.untie(id);
            // A tyre may have come to stand on it.
            self.unlink_joints_of(id);
            self.graph.detach(id);
            self.link_joints_of(id);
            self.joints.outdate_those_of(id);
            let body = &mut self.bodies[id];
            let (rotation, fat_bounds) = (body.state.rotation, body.state.fat_bounds);
            (body.params, body.mass) = (params, Mass::immovable());
            body.state = State { target: None, fat_bounds, ..state };
            body.state.velocity.linear += shift / dt;
            body.place(&Transform { origin: target.origin + shift, ..target }, rotation);
            self.characters.jostles.insert(body.tag.handle, jostle);
            self.renew_pairs(id);
            self.activate(id);
            self.areas.touch(id);
        }
        self.characters.engaged = all;
    }

    fn needs_mass(&self, id: BodyId, brace: &Brace<D>) -> bool {
        let body = &self.bodies[id];
        let is_reached = |edge: &Edge| {
            self.bodies.mode(edge.other).is_rigid()
                && (self.graph.is_awake(edge.other) || body.state.velocity != Twist::ZERO)
                && body.params.filter.scans(self.bodies[edge.other].params.filter)
                && may_push(brace, edge.other)
        };
        self.bodies.mode(id) == Mode::Kinematic
            && (brace.velocity != D::Vector::ZERO || self.contacts.edges(id).iter().any(is_reached))
            && self.joints.edges(id).is_empty()
    }

    fn engage(&mut self, id: BodyId, mut brace: Brace<D>) {
        brace.foothold.take_if(|foothold| !self.contains(foothold.body));
        let target = *self.bodies[id].destination();
        let Some((pose, _)) = target.split() else { return };
        let gravity = self.bodies[id].environment(&self.settings.environment).gravity;
        let is_floor_rigid =
            brace.foothold.is_some_and(|foothold| self.bodies.mode(foothold.body).is_rigid());
        let (weight, friction) = brace.stance(gravity, is_floor_rigid);
        let gap = brace.foothold.map_or(D::Vector::ZERO, |it| it.normal * (SKIN_SHARE * brace.margin));
        let (start, velocity) =
            (target.origin - gap, brace.velocity + self.floor_velocity(&brace, target.origin));

        self.untie(id);
        self.graph.detach(id);
        let body = &mut self.bodies[id];
        let (params, state) = (body.params.clone(), body.state);
        if state.target.is_some() {
            self.areas.note_move(id, body, &pose);
        }
        let undamped = Damping { rate: 0.0, mode: DampMode::Replace };
        body.params = Params {
            mass: brace.mass.max(MIN_MASS),
            // Rough, so that it counts whatever the other surface has.
            friction: -friction,
            bounce: 0.0,
            gravity_scale: 0.0,
            linear_damping: undamped,
            custom_integrator: true,
            ..params.clone()
        };
        body.mass.inverse = 1.0 / body.params.mass;
        body.place(&Transform { origin: start, ..target }, pose.rotation);
        let surface_velocity = Twist::new(brace.walk, D::Angular::ZERO);
        body.state = State { target: None, surface_velocity, constant_force: Twist::ZERO, ..body.state };
        body.state.velocity =
            body.permitted(Twist::new(velocity, D::Angular::ZERO), self.settings.length_unit);
        // Unless it walks, it keeps nothing awake.
        let walk = Twist::<D>::new(state.velocity.linear, D::Angular::ZERO);
        let waited =
            if self.settings.sleep_thresholds.are_met(&walk) { self.settings.time_before_sleep } else { 0.0 };
        (body.state.still_time, body.state.still_drift) = (waited, Twist::ZERO);

        self.bodies.set_mode(id, Mode::RigidLinear);
        self.graph.attach(id, Mode::RigidLinear);
        self.activate(id);
        self.renew_pairs(id);
        self.characters.ids.push(id);
        self.characters.engaged.push(Engaged { id, brace, weight, target, start, params, state });
    }

    /// Ends a body's constraints. Only the pairs that suit both of its modes stay, with their loads.
    fn untie(&mut self, id: BodyId) {
        for edge in self.edges_in_order(id) {
            let is_character = || self.characters.ids.contains(&edge.other);
            if edge.side() == 1 && self.bodies.mode(edge.other).is_rigid() && !is_character() {
                self.graph.unlink_pair(edge.pair());
                self.contacts[edge.pair()].untie();
            } else {
                self.remove_pair(edge.pair());
            }
        }
    }

    /// After a body has changed its place and its mode.
    fn renew_pairs(&mut self, id: BodyId) {
        for edge in self.edges_in_order(id) {
            match interaction(&self.bodies[edge.other], &self.bodies[id]) {
                Some(pushed) => self.contacts[edge.pair()].pushed = pushed,
                None => self.remove_pair(edge.pair()),
            }
        }
        self.contacts.invalidate(id);
        let body = &mut self.bodies[id];
        if body.update_bounds(D::Vector::ZERO) {
            self.broad_phase.update(id, body);
        }
        self.broad_phase.refilter(id, body);
    }

    fn edges_in_order(&self, id: BodyId) -> SmallVec<[Edge; 8]> {
        let mut edges = SmallVec::<[Edge; 8]>::from_slice(self.contacts.edges(id));
        edges.sort_unstable_by_key(|edge| self.bodies.serial(edge.other));
        edges
    }

    fn floor_velocity(&self, brace: &Brace<D>, origin: WorldPoint<D>) -> D::Vector {
        brace.foothold.map_or(D::Vector::ZERO, |it| self.bodies[it.body].velocity_at(origin + it.point))
    }

    /// How far the step has moved a character against its floor, which the host's next move follows by itself.
    fn outcome(&self, engaged: &Engaged<D>, dt: f32) -> (D::Vector, Jostle<D>) {
        let (Engaged { id, brace, start, .. }, metre) = (engaged, self.settings.length_unit);
        let state = &self.bodies[*id].state;
        let carried = self.floor_velocity(brace, state.centre);
        let mut shift = (state.centre - *start) + state.centre_error - carried * dt;
        if let Some(normal) =
            brace.foothold.map(|it| it.normal).filter(|&it| shift.dot(it).abs() < 2.0 * brace.margin)
        {
            shift -= normal * shift.dot(normal);
        }
        let beyond = |vector: D::Vector, least: f32| {
            if vector.length() > least * metre { vector } else { D::Vector::ZERO }
        };
        let (mut pushes, mut presses) =
            (SmallVec::<[(Tag, D::Vector); 2]>::new(), SmallVec::<[Press<D>; 4]>::new());
        for edge in self.edges_in_order(*id) {
            let (pair, other) = (&self.contacts[edge.pair()], &self.bodies[edge.other]);
            let (sign, mut total) = (if edge.side() == 1 { 1.0 } else { -1.0 }, D::Vector::ZERO);
            let pusher =
                (other.mode().is_rigid() || other.state.velocity != Twist::ZERO).then_some(other.tag);
            for contact in pair.enabled().filter(|_| pair.pushed[edge.side()]) {
                let [impulse, load] =
                    [&contact.impulses, &contact.loads].map(|each| each.as_ref().iter().sum());
                presses.push(Press { normal: contact.normal * sign, impulse, load, pusher });
                total += (contact.normal * impulse + contact.friction_impulse) * sign;
            }
            let is_floor = brace.foothold.is_some_and(|foothold| foothold.body == edge.other);
            pushes.extend(
                (other.mode().is_rigid() && !is_floor && total != D::Vector::ZERO)
                    .then_some((other.tag, total)),
            );
        }
        // A blow from ahead first takes the speed of its walk, and only the rest knocks it back.
        let (way, pace) = (brace.walk.normalize_or_zero(), brace.walk.length());
        let check =
            pushes.iter().map(|(_, impulse)| -impulse.dot(way)).sum::<f32>() / brace.mass.max(MIN_MASS);
        let velocity = state.velocity.linear - carried;
        let velocity = velocity + way * check.min(pace).min(-velocity.dot(way)).max(0.0);
        let (shift, velocity) = (beyond(shift, REST_GAP * SLOP), beyond(velocity, REST_SPEED));
        let crusher = brace.crusher(&presses, dt, metre);
        (shift, Jostle { velocity, is_displaced: shift != D::Vector::ZERO, pushes, crusher })
    }
}

fn may_push<D: Mechanics>(brace: &Brace<D>, other: BodyId) -> bool {
    brace.is_pushable || brace.foothold.is_some_and(|foothold| foothold.body == other)
}
