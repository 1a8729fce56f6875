//! The impact of one body on others that cannot give way.
//!
//! As in the solver, it follows Poisson's rule: the impulse λ that stops the closing is followed by at least e λ, with
//! friction in both.

use impetus_geometry::Linear;
use smallvec::SmallVec;

use crate::body::{Bodies, Body};
use crate::contact::{ContactPair, Touch};
use crate::core::{Mechanics, Twist};
use crate::solver::impact_threshold;

const MAX_SWEEPS: usize = 32;
/// The error that may be left, as a share of the closing speed.
const PRECISION: f32 = 1e-4;

struct Point<D: Mechanics> {
    /// Its pair, its manifold and its number there.
    place: [usize; 3],
    arm: D::Vector,
    /// Out of the obstacle.
    normal: D::Vector,
    separation: f32,
    /// The velocity of the obstacle's surface.
    surface: D::Vector,
    friction: f32,
    bounce: f32,
    least: f32,
    impulse: f32,
    drag: D::Vector,
}

pub(super) struct Strike<'a, D: Mechanics> {
    body: &'a Body<D>,
    points: SmallVec<[Point<D>; 4]>,
}

impl<'a, D: Mechanics> Strike<'a, D> {
    /// At the points that touch. `fall` is what gravity adds to the velocity in a step.
    pub fn new(body: &'a Body<D>, pairs: &[ContactPair<D>], bodies: &Bodies<D>, fall: D::Vector) -> Self {
        let mut points = SmallVec::new();
        for (number, pair) in pairs.iter().enumerate() {
            let other = &bodies[pair.bodies[1]];
            for (index, contact) in
                pair.contacts.iter().enumerate().filter(|(_, contact)| contact.is_enabled())
            {
                let (finish, normal) = (pair.finish(contact, [body, other]), -contact.normal);
                for point in contact.points().filter(|&point| contact.separations[point] <= contact.slop) {
                    let arm = contact.anchors[point] + normal * (0.5 * contact.separations[point]);
                    let surface = other.velocity().at(arm - contact.offset) - finish.belt;
                    let closing = (surface - body.state.velocity.at(arm)).dot(normal);
                    let bounces = closing > impact_threshold(contact.slop, fall.dot(normal));
                    points.push(Point {
                        place: [number, index, point],
                        arm,
                        normal,
                        separation: contact.separations[point],
                        surface,
                        friction: finish.friction,
                        bounce: if bounces { finish.bounce } else { 0.0 },
                        least: 0.0,
                        impulse: 0.0,
                        drag: D::Vector::ZERO,
                    });
                }
            }
        }
        Self { body, points }
    }

    pub fn bounces(&self) -> bool {
        self.points.iter().any(|point| point.bounce > 0.0)
    }

    /// The seconds in which its fastest point would go as deep as `rest` takes it. `None` if none is closing.
    pub fn time_for(&self, rest: Twist<D>) -> Option<f32> {
        let speeds = self.points.iter().map(|point| (point.speed(self.body.state.velocity), point));
        let (speed, point) = speeds.filter(|&(speed, _)| speed < 0.0).min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((point.separation + rest.at(point.arm).dot(point.normal)) / speed)
    }

    /// Returns the velocity afterwards, and leaves the impulses in the pairs.
    pub fn solve(mut self, mut velocity: Twist<D>, pairs: &mut [ContactPair<D>]) -> Twist<D> {
        let tolerance =
            PRECISION * self.points.iter().fold(0.0_f32, |most, point| most.max(-point.speed(velocity)));
        for _ in 0..1 + usize::from(self.bounces()) {
            for point in &mut self.points {
                (point.least, point.drag) = (point.bounce * point.impulse, D::Vector::ZERO);
                point.impulse = point.least;
                velocity += self.body.response(Twist::acting_at(point.normal * point.least, point.arm));
            }
            for _ in 0..MAX_SWEEPS {
                let errors = self.points.iter_mut().map(|point| point.solve(self.body, &mut velocity));
                if errors.fold(0.0, f32::max) <= tolerance {
                    break;
                }
            }
            for &Point { place: [number, index, point], impulse, drag, .. } in &self.points {
                let contact = &mut pairs[number].contacts[index];
                contact.impulses[point] += impulse;
                contact.friction_impulse -= drag;
            }
        }
        for contact in pairs.iter_mut().flat_map(|pair| &mut pair.contacts) {
            let has_pushed = contact.impulses.as_ref().iter().any(|&impulse| impulse > 0.0);
            contact.touch = if has_pushed { Touch::Began } else { Touch::Apart };
        }
        velocity
    }
}

impl<D: Mechanics> Point<D> {
    fn speed(&self, velocity: Twist<D>) -> f32 {
        (velocity.at(self.arm) - self.surface).dot(self.normal)
    }

    /// Returns the change of its speed.
    fn solve(&mut self, body: &Body<D>, velocity: &mut Twist<D>) -> f32 {
        let before = velocity.at(self.arm);
        let effect = |impulse: D::Vector| body.response(Twist::acting_at(impulse, self.arm));
        let mass =
            |unit: D::Vector| Some(1.0 / effect(unit).at(self.arm).dot(unit)).filter(|mass| mass.is_finite());

        let impulse =
            (self.impulse - self.speed(*velocity) * mass(self.normal).unwrap_or(0.0)).max(self.least);
        *velocity += effect(self.normal * (impulse - std::mem::replace(&mut self.impulse, impulse)));

        let slip = velocity.at(self.arm) - self.surface - self.normal * self.speed(*velocity);
        let stopping = slip * mass(slip.normalize_or_zero()).unwrap_or(0.0);
        let drag = (self.drag - stopping).clamp_length_max(self.friction * impulse);
        *velocity += effect(drag - std::mem::replace(&mut self.drag, drag));
        (velocity.at(self.arm) - before).length()
    }
}
