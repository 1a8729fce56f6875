//! Godot's 2D joints. They are given in the world, and measure their angles from the pose that they are made in.

use glam::Vec2;
use impetus_dynamics::{Actuator, Axis, Body, ForceLimit, InputError, Joint, LinearMode};
use impetus_geometry::d2::Rot2;
use impetus_geometry::{D2, Pose, Position, Rotation, WorldPoint, WorldPose};

use super::blueprint::JointParameter;
use super::godot_solver::WeakMotor;
use super::{Blueprint, JointTuning, JointType};
use crate::ServerError;

/// Radians a second: 16 turns, which no wheel on a screen needs. A game that asks a pin's motor for more is making up
/// for the weakness of Godot's.
pub const RACING_SPEED: f32 = 100.0;

pub static PIN: JointType<D2> = JointType {
    name: "pin joint",
    ordinal: 0,
    axes: 1,
    parameters: &[
        JointParameter::amount(0.0),
        JointParameter::limit(0.0),
        JointParameter::limit(0.0),
        JointParameter::signed(0.0),
    ],
    flags: &[false; 2],
    build: build_pin,
};

pub static GROOVE: JointType<D2> =
    JointType { name: "groove joint", ordinal: 1, axes: 1, parameters: &[], flags: &[], build: build_groove };

pub static DAMPED_SPRING: JointType<D2> = JointType {
    name: "damped spring joint",
    ordinal: 2,
    axes: 1,
    parameters: &[JointParameter::length(0.0), JointParameter::amount(20.0), JointParameter::amount(1.5)],
    flags: &[],
    build: build_damped_spring,
};

/// Godot's A and B. `None` is the world.
pub type Bodies<'a> = [Option<&'a Body<D2>>; 2];

/// A pose in the world, in a body's own coordinates.
fn frame_on(
    body: Option<&Body<D2>>,
    position: WorldPoint<D2>,
    rotation: Rot2,
) -> Result<WorldPose<D2>, InputError> {
    let position = InputError::check_point("the anchor", position)?;
    Ok(body.map_or(Pose::new(position, rotation), |body| {
        let transform = body.transform();
        Pose::new(
            Position::from_origin(transform.basis.inverse() * (position - transform.origin)),
            body.pose().rotation.inverse() * rotation,
        )
    }))
}

fn frames_on(
    [a, b]: Bodies,
    anchors: [WorldPoint<D2>; 2],
    rotation: Rot2,
) -> Result<[WorldPose<D2>; 2], InputError> {
    Ok([frame_on(a, anchors[0], rotation)?, frame_on(b, anchors[1], rotation)?])
}

pub fn pin(bodies: Bodies, anchor: WorldPoint<D2>) -> Result<Blueprint<D2>, ServerError> {
    let mut blueprint = Blueprint::new(&PIN, frames_on(bodies, [anchor; 2], Rot2::IDENTITY)?);
    blueprint.weak_motor = WeakMotor::between(bodies.map(|body| body.map_or(0.0, Body::inverse_inertia)));
    Ok(blueprint)
}

/// The groove is on A, and the anchor on B.
pub fn groove(
    bodies: Bodies,
    [start, end]: [WorldPoint<D2>; 2],
    anchor: WorldPoint<D2>,
) -> Result<Blueprint<D2>, ServerError> {
    let (Vec2 { x: cos, y: sin }, length) =
        (InputError::check_point("the groove", end)? - start).normalize_and_length();
    let mut blueprint = Blueprint::new(&GROOVE, frames_on(bodies, [start, anchor], Rot2 { cos, sin })?);
    blueprint.length = length;
    Ok(blueprint)
}

/// It starts at rest.
pub fn damped_spring(bodies: Bodies, anchors: [WorldPoint<D2>; 2]) -> Result<Blueprint<D2>, ServerError> {
    let mut blueprint = Blueprint::new(&DAMPED_SPRING, frames_on(bodies, anchors, Rot2::IDENTITY)?);
    blueprint.set_parameter(0, 0, (anchors[0] - anchors[1]).length())?;
    Ok(blueprint)
}

fn build_pin(blueprint: &Blueprint<D2>, tuning: &JointTuning) -> Joint<D2> {
    const RIGID: f32 = 1e-9;
    let ([softness, upper, lower, speed], [limited, motorised]) = (blueprint.values(0), blueprint.flags(0));
    let strong = Actuator::Motor { speed, effort: ForceLimit::Force(tuning.max_force) };
    let motor = blueprint.weak_motor.actuator(speed, tuning, blueprint.solver).unwrap_or(strong);
    let axis = Axis { limits: limited.then_some([lower, upper]), actuator: motorised.then_some(motor) };
    let bias = if tuning.bias > 0.0 { tuning.bias } else { blueprint.solver.bias }.min(1.0);
    let tether = if softness < RIGID { LinearMode::Axes } else { LinearMode::Soft { softness, bias } };
    Joint { tether, ..Joint::hinge(blueprint.ends(), axis) }
}

fn build_groove(blueprint: &Blueprint<D2>, tuning: &JointTuning) -> Joint<D2> {
    Joint {
        linear: [Axis::between(0.0, blueprint.length), Axis::LOCKED, Axis::LOCKED],
        grip: ForceLimit::Force(tuning.max_force),
        ..Joint::pin(blueprint.ends())
    }
}

fn build_damped_spring(blueprint: &Blueprint<D2>, _: &JointTuning) -> Joint<D2> {
    let [rest, stiffness, damping] = blueprint.values(0);
    let damping = blueprint.solver.spring_damping(damping);
    // With no length, the line between the anchors has no lasting direction.
    let tether = if rest > 0.0 { LinearMode::Distance } else { LinearMode::Spring { stiffness, damping } };
    let axis = Axis::FREE.with(Actuator::Spring { stiffness, damping, rest });
    Joint { tether, linear: [axis; 3], ..Joint::pin(blueprint.ends()) }
}
