//! Godot's 3D joints. The angles of its hinge and its 6DOF joint turn B clockwise.
//!
//! The defaults are those of Godot Physics's server. The nodes have others, and send them.

use std::f32::consts::{FRAC_PI_4, PI, TAU};

use glam::{Quat, Vec3};
use impetus_dynamics::{Actuator, Angles, Axis, ForceLimit, InputError, Joint};
use impetus_geometry::{D3, Pose, Rotation, WorldPoint, WorldPose};

use super::blueprint::JointParameter as P;
use super::{Blueprint, JointTuning, JointType};
use crate::ServerError;

pub static PIN: JointType<D3> = JointType {
    name: "pin joint",
    ordinal: 0,
    axes: 1,
    parameters: &[P::kept(0.3), P::kept(1.0), P::maximum(0.0)],
    flags: &[],
    build: build_pin,
};

#[rustfmt::skip]
pub static HINGE: JointType<D3> = JointType {
    name: "hinge joint",
    ordinal: 1,
    axes: 1,
    parameters: &[
        P::kept(0.3),
        P::limit(-PI), P::limit(PI), P::kept(0.3), P::kept(0.9), P::kept(1.0),
        P::signed(0.0), P::maximum(0.0),
    ],
    flags: &[false; 2],
    build: build_hinge,
};

#[rustfmt::skip]
pub static SLIDER: JointType<D3> = JointType {
    name: "slider joint",
    ordinal: 2,
    axes: 1,
    parameters: &[
        P::limit(-1.0), P::limit(1.0),
        P::kept(1.0), P::kept(0.7), P::kept(1.0), P::kept(1.0), P::kept(0.7), P::kept(0.0),
        P::kept(1.0), P::kept(0.7), P::kept(1.0),
        P::limit(0.0), P::limit(0.0),
        P::kept(1.0), P::kept(0.7), P::kept(1.0), P::kept(1.0), P::kept(0.7), P::kept(0.0),
        P::kept(1.0), P::kept(0.7), P::kept(1.0),
    ],
    flags: &[],
    build: build_slider,
};

pub static CONE_TWIST: JointType<D3> = JointType {
    name: "cone twist joint",
    ordinal: 3,
    axes: 1,
    parameters: &[P::limit(FRAC_PI_4), P::limit(0.0), P::kept(0.3), P::kept(0.0), P::kept(1.0)],
    flags: &[],
    build: build_cone_twist,
};

#[rustfmt::skip]
pub static SIX_DOF: JointType<D3> = JointType {
    name: "6DOF joint",
    ordinal: 4,
    axes: 3,
    parameters: &[
        P::limit(0.0), P::limit(0.0), P::kept(0.7), P::kept(0.5), P::kept(1.0),
        P::signed(0.0), P::maximum(0.0), P::amount(0.0), P::amount(0.0), P::signed(0.0),
        P::limit(-1e30), P::limit(1e30), P::kept(0.5), P::kept(1.0), P::kept(0.0), P::kept(300.0), P::kept(0.5),
        P::signed(0.0), P::maximum(0.1), P::amount(0.0), P::amount(0.0), P::signed(0.0),
    ],
    flags: &[true, false, false, false, false, false],
    build: build_six_dof,
};

/// The frames of a hinge that is given by a pivot and an axis on each body.
pub fn hinge_frames(pivots: [WorldPoint<D3>; 2], axes: [Vec3; 2]) -> Result<[WorldPose<D3>; 2], ServerError> {
    let unit = |axis: Vec3| InputError::check("the axis", axis)?.try_normalize().ok_or(ServerError::ZeroAxis);
    let (a, b) = (unit(axes[0])?, unit(axes[1])?);
    let first = Quat::from_rotation_arc(Vec3::Z, a);
    Ok([
        Pose::new(pivots[0], first),
        Pose::new(pivots[1], (Quat::from_rotation_arc(a, b) * first).normalize()),
    ])
}

/// The same frames with their axes renamed in a cycle, so that axis number `first` becomes x.
fn starting_with(first: usize, frames: [WorldPose<D3>; 2]) -> [WorldPose<D3>; 2] {
    const CYCLES: [Quat; 3] =
        [Quat::IDENTITY, Quat::from_xyzw(0.5, 0.5, 0.5, 0.5), Quat::from_xyzw(-0.5, -0.5, -0.5, 0.5)];
    frames.map(|frame| Pose::new(frame.position, frame.rotation * CYCLES[first]))
}

fn clockwise(axis: Axis) -> Axis {
    Axis {
        limits: axis.limits.map(|[lower, upper]| [-upper, -lower]),
        actuator: axis.actuator.map(|actuator| match actuator {
            Actuator::Motor { speed, effort } => Actuator::Motor { speed: -speed, effort },
            Actuator::Spring { stiffness, damping, rest } => {
                Actuator::Spring { stiffness, damping, rest: -rest }
            }
            Actuator::Damper { speed, give, share } => Actuator::Damper { speed: -speed, give, share },
        }),
    }
}

fn build_pin(blueprint: &Blueprint<D3>, _: &JointTuning) -> Joint<D3> {
    let [_, _, clamp] = blueprint.values(0);
    let grip = if clamp > 0.0 { blueprint.solver.impulse_limit(clamp) } else { ForceLimit::UNLIMITED };
    Joint { grip, ..Joint::pin(blueprint.ends()) }
}

fn build_hinge(blueprint: &Blueprint<D3>, _: &JointTuning) -> Joint<D3> {
    let ([_, upper, lower, _, _, _, speed, impulse], [limited, motorised]) =
        (blueprint.values(0), blueprint.flags(0));
    let axis = Axis {
        limits: limited.then_some([lower, upper]),
        actuator: motorised
            .then_some(Actuator::Motor { speed, effort: blueprint.solver.impulse_limit(impulse) }),
    };
    Joint::hinge(starting_with(2, blueprint.ends()), clockwise(axis))
}

fn build_slider(blueprint: &Blueprint<D3>, _: &JointTuning) -> Joint<D3> {
    let values = blueprint.values::<22>(0);
    let [linear, angular] = [&values[..11], &values[11..]].map(|half| {
        let (upper, lower, softness, damping) = (half[0], half[1], half[5], half[7]);
        Axis { actuator: blueprint.solver.damper(softness * damping), ..Axis::between(lower, upper) }
    });
    Joint { linear: [linear, Axis::LOCKED, Axis::LOCKED], ..Joint::hinge(blueprint.ends(), angular) }
}

fn build_cone_twist(blueprint: &Blueprint<D3>, _: &JointTuning) -> Joint<D3> {
    /// Radians. The rim of a narrower cone turns too fast to follow, so it is held as a square.
    const NARROWEST: f32 = 0.03;
    let [swing, twist, ..] = blueprint.values::<5>(0);
    let (angular, narrow) = ([twist, swing, swing].map(|span| Axis::between(-span, span)), swing < NARROWEST);
    let pin = Joint::pin(blueprint.ends());
    if narrow {
        Joint { angular, ..pin }
    } else {
        Joint { angular: [angular[0], angular[1], Axis::FREE], angles: Angles::Cone, ..pin }
    }
}

/// The linear and the angular axis with one number. A motor takes the place of a spring.
fn six_dof_axes(blueprint: &Blueprint<D3>, number: usize) -> (Axis, Axis) {
    // Where the limits and the motor of each half begin, in Godot's order of parameters. A spring follows its motor.
    const LINEAR: [usize; 2] = [0, 5];
    const ANGULAR: [usize; 2] = [10, 17];
    let values: [f32; 22] = blueprint.values(number);
    let [linear_limit, angular_limit, angular_spring, linear_spring, angular_motor, linear_motor] =
        blueprint.flags(number);
    let axis = |[limits, motor]: [usize; 2], [limited, motorised, sprung]: [bool; 3]| {
        let [speed, force, stiffness, damping, rest] = std::array::from_fn(|index| values[motor + index]);
        let motor = motorised.then_some(Actuator::Motor { speed, effort: ForceLimit::Force(force) });
        Axis {
            limits: limited.then_some([values[limits], values[limits + 1]]),
            actuator: motor.or(sprung.then_some(Actuator::Spring { stiffness, damping, rest })),
        }
    };
    (
        axis(LINEAR, [linear_limit, linear_motor, linear_spring]),
        clockwise(axis(ANGULAR, [angular_limit, angular_motor, angular_spring])),
    )
}

fn build_six_dof(blueprint: &Blueprint<D3>, _: &JointTuning) -> Joint<D3> {
    let axes = [0, 1, 2].map(|number| six_dof_axes(blueprint, number));
    let mut joint = Joint {
        linear: axes.map(|axes| axes.0),
        angular: axes.map(|axes| axes.1),
        ..Joint::pin(blueprint.ends())
    };
    let rests = joint.angular.map(|mut axis| rest_of(&mut axis).copied());
    // The springs' rests are Euler angles, with x turned first.
    let [x, y, z] = [0, 1, 2].map(|index| Quat::from_turn(Vec3::AXES[index] * rests[index].unwrap_or(0.0)));
    let target = (z * y * x).normalize();

    let unlimited = joint.angular.iter().all(|axis| axis.range(TAU).is_none());
    if unlimited && matches!(rests.iter().flatten().count(), 0 | 3) {
        joint.angles = Angles::Shortest;
        joint.frames[1].rotation *= target.inverse();
        set_rests(&mut joint, [0.0; 3]);
        return joint;
    }

    let first = twist_axis(&joint.angular);
    joint.frames = starting_with(first, joint.frames);
    joint.linear.rotate_left(first);
    joint.angular.rotate_left(first);
    if rests.iter().flatten().filter(|&&rest| rest != 0.0).count() > 1 {
        let mut parts = target.to_array();
        parts[..3].rotate_left(first);
        set_rests(&mut joint, twist_and_swings(Quat::from_array(parts)));
    }
    joint
}

fn rest_of(axis: &mut Axis) -> Option<&mut f32> {
    if let Some(Actuator::Spring { rest, .. }) = &mut axis.actuator { Some(rest) } else { None }
}

fn set_rests(joint: &mut Joint<D3>, angles: [f32; 3]) {
    for (axis, angle) in joint.angular.iter_mut().zip(angles) {
        rest_of(axis).into_iter().for_each(|rest| *rest = angle);
    }
}

/// Only the twist can pass half a turn, so an axis that may go further than the others is made that.
fn twist_axis(axes: &[Axis; 3]) -> usize {
    let reaches = axes.map(|mut axis| match axis.range(TAU) {
        Some([lower, upper]) => upper - lower,
        None if rest_of(&mut axis).is_some() => TAU,
        None => f32::INFINITY,
    });
    let stands_out = |&index: &usize| {
        let others = reaches[(index + 1) % 3].max(reaches[(index + 2) % 3]);
        reaches[index] > others && (others == 0.0 || reaches[index] > PI)
    };
    (1..3).find(stands_out).unwrap_or(0)
}

/// As [`Angles::SwingTwist`] measures them.
fn twist_and_swings(rotation: Quat) -> [f32; 3] {
    let tip = rotation.rotate(Vec3::X);
    [(rotation.x, rotation.w), (-tip.z, 1.0 + tip.x), (tip.y, 1.0 + tip.x)]
        .map(|(y, x)| 2.0 * libm::atan2f(y, x))
}
