//! A drive on another engine: one change of velocity before each step.
//!
//! Each spring acts on the position a share θ of the way through the step. At θ = 0 it would keep its energy
//! but blow up when stiff, and at θ = 1 be stable but die away. So θ rises with the stiffness.

use std::f32::consts::TAU;

use godot::prelude::*;
use impetus_dynamics::{DriveSpring, ImpactBody, Twist};
use impetus_geometry::{Dimension, Linear, Position, Rotation};
use smallvec::SmallVec;

use super::link::Pull;
use crate::nodes::scene::{BodyView, SceneDimension};

/// Sweeps over the rows, which an off-centre hold couples.
const SWEEPS: usize = 8;
/// Radians of its cycle that a spring may cover in a step. A stiffer one would fight the engine's contacts
/// and overshoot when it swings a body about, so it is softened to this.
const MAX_PHASE: f32 = 1.5;

/// A spring along or about one axis.
struct SpringRow<D: Dimension> {
    /// The impulse on the body for each unit of this row's.
    axis: Twist<D>,
    /// What that does to the velocities of the body and the base.
    responses: [Twist<D>; 2],
    /// The impulse that it gives at rest, and what each unit of speed takes from that.
    bias: f32,
    gain: f32,
    compliance: f32,
    impulse: f32,
}

struct SpringSolver<D: Dimension> {
    /// The body and the base.
    bodies: [ImpactBody<D>; 2],
    dt: f32,
}

impl<D: Dimension> SpringSolver<D> {
    fn speed(axis: &Twist<D>, [own, base]: [Twist<D>; 2]) -> f32 {
        axis.linear.dot(own.linear - base.linear) + axis.angular.dot(own.angular - base.angular)
    }

    /// `error` is how far the body is beyond the target, which moves at `target_speed`.
    fn row(
        &self,
        axis: Twist<D>,
        spring: &DriveSpring,
        mass: f32,
        error: f32,
        target_speed: f32,
    ) -> SpringRow<D> {
        let responses = [self.bodies[0].response(axis), self.bodies[1].response(axis * -1.0)];
        let (compliance, dt) = (Self::speed(&axis, responses), self.dt);
        let phase = TAU * spring.frequency * dt;
        let softened = phase.min(MAX_PHASE);
        let stiffness = mass * softened * softened;
        let damping = 2.0 * spring.damping_ratio * mass * softened * (softened / phase);
        let theta = stiffness * compliance / (1.0 + stiffness * compliance);
        let gain = theta * stiffness + damping;
        SpringRow {
            axis,
            responses,
            bias: gain * target_speed - stiffness * error / dt,
            gain,
            compliance,
            impulse: 0.0,
        }
    }

    fn sweep(&mut self, rows: &mut [SpringRow<D>], most: f32) {
        for row in rows.iter_mut() {
            let speed = Self::speed(&row.axis, self.bodies.map(|body| body.velocity));
            self.apply(row, (row.bias - row.gain * speed - row.impulse) / (1.0 + row.gain * row.compliance));
        }
        let size = rows.iter().map(|row| row.impulse * row.impulse).sum::<f32>().sqrt();
        if size > most * self.dt {
            let excess = 1.0 - most * self.dt / size;
            rows.iter_mut().for_each(|row| self.apply(row, -excess * row.impulse));
        }
    }

    fn apply(&mut self, row: &mut SpringRow<D>, change: f32) {
        row.impulse += change;
        for (impact_body, response) in self.bodies.iter_mut().zip(row.responses) {
            impact_body.velocity += response * change;
        }
    }
}

fn axes<T: Linear>() -> impl Iterator<Item = T> {
    (0..T::ZERO.components().len()).map(|index| {
        let mut axis = T::ZERO;
        axis.components_mut()[index] = 1.0;
        axis
    })
}

/// Changes the velocities of a rigid body and its base, and returns the force on the body.
pub fn drive<D: SceneDimension>(pull: &Pull<D>, view: &BodyView<D>, dt: f32) -> D::Vector {
    let (Pull { drive, .. }, base) = (pull, pull.base.and_then(D::view));
    let (mass, fall) = (D::params(pull.body).mass, D::gravity(pull.body) * dt);
    let lift = fall * -drive.gravity_compensation;
    let own = ImpactBody {
        velocity: view.impact_body.velocity + Twist::new(fall + lift, D::Angular::ZERO),
        // Godot Physics does not know a body's mass before its first step.
        inverse_mass: D::Vector::ONE / mass,
        ..view.impact_body
    };
    let other = base.as_ref().map_or(ImpactBody::immovable(Twist::ZERO), |base| base.impact_body);
    let mut solver = SpringSolver { bodies: [own, other], dt };

    let frame = base.as_ref().map(BodyView::pose);
    let [from, to] =
        pull.course.map(|target| frame.map_or(target, |frame| frame * target.seen_from(Position::ORIGIN)));
    let point = view.transform.transform_point(drive.offset);
    let (arm, rotation) = (point - view.centre, view.pose().rotation);

    let mut linear = SmallVec::<[SpringRow<D>; 3]>::new();
    if drive.linear.frequency > 0.0 {
        let away = point - from.position;
        let along = |direction: D::Vector| {
            let (error, speed) =
                (away.dot(direction) - drive.rest_length, (to.position - from.position).dot(direction) / dt);
            solver.row(
                Twist::acting_at(direction, arm),
                &drive.linear,
                mass + drive.carried_mass,
                error,
                speed,
            )
        };
        if drive.rest_length > 0.0 {
            linear.push(along(away.normalize_or_zero()));
        } else {
            linear.extend(axes().map(along));
        }
    }

    let mut angular = SmallVec::<[SpringRow<D>; 3]>::new();
    if drive.angular.frequency > 0.0 {
        let [error, turn] = [rotation, to.rotation].map(|now| (now * from.rotation.inverse()).to_turn());
        let arm = if base.is_some() || !linear.is_empty() { arm } else { D::Vector::ZERO };
        for local in axes() {
            let about = (rotation * D::Rotation::from_turn(local) * rotation.inverse()).to_turn();
            let inverse_moment = D::apply_inertia(own.inverse_inertia, about).dot(about);
            if inverse_moment > 0.0 {
                let moment = 1.0 / inverse_moment
                    + mass * D::cross_angular(about, arm).length_squared()
                    + drive.carried_inertia;
                let axis = Twist::new(D::Vector::ZERO, about);
                angular.push(solver.row(
                    axis,
                    &drive.angular,
                    moment,
                    error.dot(about),
                    turn.dot(about) / dt,
                ));
            }
        }
    }

    for _ in 0..SWEEPS {
        solver.sweep(&mut angular, drive.angular.most);
        solver.sweep(&mut linear, drive.linear.most);
    }
    let [own, other] = solver.bodies.map(|body| body.velocity);
    if !(own.is_finite() && other.is_finite()) {
        return D::Vector::ZERO;
    }
    D::set_twist(pull.body, own - Twist::new(fall, D::Angular::ZERO));
    if let Some(base) = base.filter(|base| base.mode.is_rigid()) {
        D::set_twist(Rid::new(base.tag.handle), other);
    }
    linear.iter().fold(lift * mass, |sum, row| sum + row.axis.linear * row.impulse) / dt
}
