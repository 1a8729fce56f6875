//! Gears, which tie the turn or the slide of one joint to that of another: their *partners*.
//!
//! Each is measured between the partner's own two bodies, so a gear acts on up to four. It has no ends of its own, and
//! borrows one from each partner. The partners then keep the other two, the *carriers*, in the same island.

use std::f64::consts::TAU;

use impetus_geometry::{Linear, Rotation};

use super::mechanism::unit;
use super::{Action, Detail, Joints, LinearMode, Mechanism, WORLD};
use crate::body::{Bodies, Mode, State};
use crate::core::{BodyId, JointId, Mechanics, Twist};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mesh<D: Mechanics> {
    pub(super) partners: [Option<JointId>; 2],
    ratio: f64,
    /// Once it has engaged: each partner's position with its whole turns, and what b + ratio × a is to be.
    pub(super) turns: Option<[f64; 3]>,
    /// The rest is made anew for each step.
    carriers: [Option<BodyId>; 2],
    /// How many places each carrier comes after the first rigid end in their island.
    pub seats: [Option<i32>; 2],
    /// Of its ends, and then of its carriers. Zero for a body that is not rigid.
    pub jacobians: [Twist<D>; 4],
    /// The speed that the bodies which are not rigid add.
    pub drift: f32,
    pub error: f32,
    /// What a unit of its impulse does to the second partner.
    pub output: Twist<D>,
}

impl<D: Mechanics> Mesh<D> {
    pub(super) fn new(ratio: f64) -> Self {
        Self { ratio, ..Self::default() }
    }

    /// The new ratio counts from where the partners now are.
    pub(super) fn set_ratio(&mut self, ratio: f64) {
        if let Some([first, _, phase]) = &mut self.turns {
            *phase += (ratio - self.ratio) * *first;
        }
        self.ratio = ratio;
    }
}

/// The one way in which a partner can move: about its frames' x, or along that.
#[derive(Clone, Copy, PartialEq)]
enum Freedom {
    Turn,
    Slide,
}

/// Where a partner is.
struct Reading<D: Mechanics> {
    freedom: Freedom,
    /// Of a turn, within half a turn of zero.
    position: f32,
    bodies: [BodyId; 2],
    jacobians: [Twist<D>; 2],
    /// A unit force or torque along it.
    axis: Twist<D>,
}

impl<D: Mechanics> Joints<D> {
    pub fn set_partners(&mut self, gear: JointId, partners: [JointId; 2]) {
        if let Some(Detail::Mesh(mesh)) = self.details.get_mut(gear.index()) {
            (mesh.partners, mesh.turns) = (partners.map(Some), None);
            partners.into_iter().for_each(|partner| self.headers[partner.index()].geared = true);
        }
    }

    /// Before a joint is removed.
    pub(super) fn leave_gears(&mut self, id: JointId) {
        if self.gear(id).is_some() {
            let place = self.gears.iter().rposition(|&gear| gear == id);
            self.gears.swap_remove(place.expect("every gear is listed"));
        }
        for gear in self.gears.iter().take_while(|_| self.headers[id.index()].geared) {
            if let Detail::Mesh(mesh) = &mut self.details[gear.index()] {
                mesh.partners = mesh.partners.map(|partner| partner.filter(|&partner| partner != id));
            }
        }
    }

    /// In no order.
    pub fn gears(&self) -> &[JointId] {
        &self.gears
    }

    /// The ends that a gear is to have now, and whether it also acts on other rigid bodies.
    pub fn ties_of_gear(&self, gear: JointId, bodies: &Bodies<D>) -> ([Option<BodyId>; 2], bool) {
        let Some(partners) = self.working_partners(gear) else { return ([None; 2], false) };
        let pairs = partners.map(|partner| self.ends(partner));
        let mode = |end: Option<BodyId>| end.map_or(Mode::Static, |id| bodies.mode(id));
        let merit = |end: Option<BodyId>, other: usize| {
            (
                mode(end).is_rigid(),
                mode(end) == Mode::Kinematic,
                end.is_some() && !pairs[other].contains(&end),
            )
        };
        let first = pairs[0].into_iter().max_by_key(|&end| merit(end, 1)).flatten();
        let second =
            pairs[1].into_iter().filter(|&end| end != first).max_by_key(|&end| merit(end, 0)).flatten();
        let is_carrier = |&end: &Option<BodyId>| mode(end).is_rigid() && end != first && end != second;
        ([first, second], pairs.as_flattened().iter().any(is_carrier))
    }

    /// Gives each awake gear its row for the step. The specs must be up to date.
    pub(super) fn mesh_gears(&mut self, bodies: &Bodies<D>, is_awake: impl Fn(BodyId) -> bool) {
        for &gear in &self.gears {
            let partners = self.working_partners(gear).filter(|_| self.is_solvable(gear, bodies));
            let ends = self.headers[gear.index()].bodies;
            let acts =
                self.ends(gear).into_iter().flatten().any(|end| bodies.mode(end).is_rigid() && is_awake(end));
            let readings = partners.filter(|_| acts).map(|ids| ids.map(|id| self.read(id, bodies)));
            let Detail::Mesh(mesh) = &mut self.details[gear.index()] else { continue };
            (mesh.carriers, mesh.seats) = Default::default();
            match readings {
                Some(readings) => mesh.engage(ends, &readings, bodies),
                None if partners.is_none() => mesh.turns = None,
                None => {}
            }
        }
    }

    /// Once the islands are in the order in which they will be solved.
    pub fn seat_carriers(&mut self, bodies: &Bodies<D>, place_in_island: impl Fn(BodyId) -> u32) {
        for &gear in &self.gears {
            let first = self.ends(gear).into_iter().flatten().find(|&end| bodies.mode(end).is_rigid());
            if let (Some(first), Detail::Mesh(mesh)) = (first, &mut self.details[gear.index()]) {
                let seat = |carrier| place_in_island(carrier) as i32 - place_in_island(first) as i32;
                mesh.seats = mesh.carriers.map(|carrier| carrier.map(seat));
            }
        }
    }

    /// After the bodies have moved. A pose does not tell how many whole turns led to it, but the speed does.
    pub fn count_turns(&mut self, bodies: &Bodies<D>, is_awake: impl Fn(BodyId) -> bool, dt: f32) {
        for &gear in self.gears.iter() {
            let is_moving = self.ends(gear).into_iter().flatten().any(&is_awake);
            let Some(partners) = self.working_partners(gear).filter(|_| is_moving) else { continue };
            let speeds = partners.map(|id| self.read(id, bodies).speed(bodies));
            if let Detail::Mesh(Mesh { turns: Some(turns), .. }) = &mut self.details[gear.index()] {
                (0..2).for_each(|side| turns[side] += f64::from(speeds[side] * dt));
            }
        }
    }

    fn gear(&self, id: JointId) -> Option<&Mesh<D>> {
        self.details.get(id.index())?.mesh()
    }

    fn working_partners(&self, gear: JointId) -> Option<[JointId; 2]> {
        let works = |&id: &JointId| !self.is_broken(id) && self.freedom(id).is_some();
        let [first, second] = self.gear(gear)?.partners;
        Some([first.filter(works)?, second.filter(works)?])
    }

    fn freedom(&self, id: JointId) -> Option<Freedom> {
        let joint = match &self.definitions[id.index()].action {
            Action::Mechanism(Mechanism::Wheel(_), _) => return Some(Freedom::Turn),
            Action::Joint(joint) => joint,
            _ => return None,
        };
        let slides = matches!(joint.tether, LinearMode::Axes) && !joint.linear[0].is_locked();
        Some(if slides { Freedom::Slide } else { Freedom::Turn })
    }

    /// It counts the second body against the first, or a lone body against the world.
    fn read(&self, partner: JointId, bodies: &Bodies<D>) -> Reading<D> {
        let (spec, ends) = (&self.specs[partner.index()], self.headers[partner.index()].bodies);
        let world = State { centre: spec.locale.world(D::Vector::ZERO), ..State::default() };
        let [a, b] = ends.map(|end| if end == WORLD { &world } else { &bodies[end].state });
        let (frame, freedom) =
            (a.rotation * spec.rotations[0], self.freedom(partner).unwrap_or(Freedom::Turn));
        let (position, axis, jacobians) = if freedom == Freedom::Turn {
            let about = (frame * D::Rotation::from_turn(unit(0)) * frame.inverse()).to_small_turn();
            let axis = Twist::new(D::Vector::ZERO, about.normalize_or_zero());
            let angle = (frame.inverse() * b.rotation * spec.rotations[1]).to_turn().components()[0];
            (angle, axis, [axis * -1.0, axis])
        } else {
            let (along, arm) = (frame.rotate(unit(0)), b.rotation.rotate(spec.arms[1]));
            let reach = a.offset_to(b) + arm;
            let jacobians = [Twist::acting_at(-along, reach), Twist::acting_at(along, arm)];
            (
                along.dot(reach - a.rotation.rotate(spec.arms[0])),
                Twist::new(along, D::Angular::ZERO),
                jacobians,
            )
        };
        let sign = if ends[1] == WORLD { -1.0 } else { 1.0 };
        let jacobians = jacobians.map(|jacobian| jacobian * sign);
        Reading { freedom, position: position * sign, bodies: ends, jacobians, axis }
    }
}

impl<D: Mechanics> Reading<D> {
    fn ends(&self) -> impl Iterator<Item = (BodyId, Twist<D>)> {
        self.bodies.into_iter().zip(self.jacobians).filter(|&(body, _)| body != WORLD)
    }

    fn speed(&self, bodies: &Bodies<D>) -> f32 {
        self.ends().map(|(body, jacobian)| jacobian.power(&bodies[body].state.velocity)).sum()
    }

    /// Its position with the whole turns that bring it nearest to `expected`.
    fn near(&self, expected: f64) -> f64 {
        let position = f64::from(self.position);
        match self.freedom {
            Freedom::Turn => position + libm::round((expected - position) / TAU) * TAU,
            Freedom::Slide => position,
        }
    }
}

impl<D: Mechanics> Mesh<D> {
    fn engage(&mut self, ends: [BodyId; 2], readings: &[Reading<D>; 2], bodies: &Bodies<D>) {
        let [a, b] = [0, 1].map(|side| readings[side].near(self.turns.map_or(0.0, |turns| turns[side])));
        let phase = self.turns.map_or(b + self.ratio * a, |[.., phase]| phase);
        (self.turns, self.error) = (Some([a, b, phase]), (b + self.ratio * a - phase) as f32);
        (self.jacobians, self.drift, self.output) = ([Twist::ZERO; 4], 0.0, readings[1].axis);
        for (reading, weight) in readings.iter().zip([self.ratio as f32, 1.0]) {
            for (body, jacobian) in reading.ends() {
                if !bodies.mode(body).is_rigid() {
                    self.drift += weight * jacobian.power(&bodies[body].state.velocity);
                    continue;
                }
                let place = ends.iter().position(|&end| end == body).unwrap_or_else(|| {
                    let side = usize::from(self.carriers[0].is_some_and(|carrier| carrier != body));
                    self.carriers[side] = Some(body);
                    2 + side
                });
                self.jacobians[place] += jacobian * weight;
            }
        }
    }
}
