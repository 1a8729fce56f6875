//! Welds, ropes, wheels, pulleys and gears. Their springs are given by a frequency, so they follow the masses.

use std::f32::consts::FRAC_PI_2;

use impetus_geometry::{Dimension, Linear, Pose, Position, Rotation, WorldPoint, WorldPose};

use super::definition::check_maximum;
use super::spec::{RowSpec, arm_of};
use super::{
    Actuator, Angles, Axis, Cord, Detail, DriveSpring, Engine, ForceLimit, Joint, LinearMode, Parts, Spec,
    Tyre, Vehicle, WINCH,
};
use crate::{Body, InputError, Mechanics};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mechanism<D: Dimension> {
    Weld(Weld<D>),
    Rope(Rope<D>),
    Wheel(Wheel<D>),
    Pulley(Pulley<D>),
    /// Its second partner moves −`ratio` times as far as its first. Single precision would show within an hour.
    Gear {
        ratio: f64,
    },
    /// These two belong to the second body, and the first is the world.
    Tyre(Tyre),
    Vehicle(Vehicle),
}

/// Holds two frames together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weld<D: Dimension> {
    pub frames: [WorldPose<D>; 2],
    /// In hertz, of its slowest swing. Zero is rigid.
    pub frequency: f32,
    pub damping_ratio: f32,
}

/// Keeps the distance between two anchors within limits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rope<D: Dimension> {
    /// Each in its body's own coordinates, or in the world's.
    pub anchors: [WorldPoint<D>; 2],
    pub min_length: f32,
    /// Reeling changes it. One below `min_length` counts as that.
    pub max_length: f32,
    pub rest_length: f32,
    /// In hertz, of a spring within the limits. Zero is none.
    pub frequency: f32,
    pub damping_ratio: f32,
    pub reel_speed: f32,
    /// Reeling in stalls under a larger load.
    pub max_reel_force: f32,
}

/// The second body is a wheel of the first. It travels along the frames' y, and turns about their z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wheel<D: Dimension> {
    pub frames: [WorldPose<D>; 2],
    /// In hertz, of the wheel's share of the chassis. Zero is no spring.
    pub frequency: f32,
    pub damping_ratio: f32,
    /// Either way.
    pub travel: f32,
    pub motor_speed: f32,
    pub max_motor_torque: f32,
    /// About the first frame's y. 2D has no such turn.
    pub steering: f32,
}

/// The first anchor's distance from its pivot, plus `ratio` times the second's, is at most `length`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pulley<D: Dimension> {
    pub anchors: [WorldPoint<D>; 2],
    /// In the world.
    pub pivots: [WorldPoint<D>; 2],
    pub ratio: f32,
    pub length: f32,
}

/// Zero for an axis that the dimension lacks.
pub(super) fn unit<V: Linear>(axis: usize) -> V {
    let mut vector = V::ZERO;
    vector.components_mut().get_mut(axis).into_iter().for_each(|component| *component = 1.0);
    vector
}

/// Of masses or moments in series. Zero if there are none.
fn reduced(parts: impl Iterator<Item = f32>) -> f32 {
    let inverse: f32 = parts.map(f32::recip).sum();
    if inverse > 0.0 { inverse.recip() } else { 0.0 }
}

fn rigid<D: Mechanics>(body: Option<&Body<D>>) -> Option<&Body<D>> {
    body.filter(|body| body.mode().is_rigid())
}

fn spring(frequency: f32, damping_ratio: f32, mass: f32, rest: f32) -> Option<Actuator> {
    let (stiffness, damping) = DriveSpring::new(frequency, damping_ratio).coefficients(mass)?;
    Some(Actuator::Spring { stiffness, damping, rest })
}

impl<D: Mechanics> Mechanism<D> {
    /// Of a gear, and of a pulley, whose inverse must be within it too.
    pub const MAX_RATIO: f32 = 1e6;

    pub fn check(&self) -> Result<(), InputError> {
        let length = |length| InputError::check_not_negative("the length", length).map(drop);
        let point = |point| InputError::check_point("the anchor", point).map(drop);
        match *self {
            Self::Weld(Weld { frames, frequency, damping_ratio }) => {
                Joint::pin(frames).check().and(DriveSpring::new(frequency, damping_ratio).check())
            }
            Self::Rope(rope) => {
                rope.anchors.into_iter().try_for_each(point)?;
                [rope.min_length, rope.max_length, rope.rest_length].into_iter().try_for_each(length)?;
                InputError::check_position("the reel's speed", rope.reel_speed)?;
                check_maximum("the reel's force", rope.max_reel_force)?;
                DriveSpring::new(rope.frequency, rope.damping_ratio).check()
            }
            Self::Wheel(wheel) => {
                Joint::pin(wheel.frames).check().and(length(wheel.travel))?;
                InputError::check_position("the motor's speed", wheel.motor_speed)?;
                InputError::check_position("the steering", wheel.steering)?;
                check_maximum("the motor's torque", wheel.max_motor_torque)?;
                DriveSpring::new(wheel.frequency, wheel.damping_ratio).check()
            }
            Self::Pulley(pulley) => {
                pulley.anchors.into_iter().chain(pulley.pivots).try_for_each(point)?;
                InputError::check_range("the ratio", pulley.ratio, 1.0 / Self::MAX_RATIO..=Self::MAX_RATIO)?;
                length(pulley.length)
            }
            Self::Tyre(tyre) => tyre.check(),
            Self::Vehicle(vehicle) => vehicle.check(),
            Self::Gear { ratio } => {
                InputError::check_range("the ratio", ratio as f32, -Self::MAX_RATIO..=Self::MAX_RATIO)
                    .map(drop)
            }
        }
    }

    /// `wheels` counts the wheels of the first body.
    pub(super) fn spec(&self, bodies: [Option<&Body<D>>; 2], wheels: impl FnOnce() -> usize) -> Spec<D> {
        let anchored = |anchors: [WorldPoint<D>; 2], parts| Spec {
            parts: parts | Parts::limited(0),
            ..Spec::between(bodies, anchors)
        };
        match self {
            Self::Weld(weld) => Spec::new(&weld.as_joint(bodies), bodies),
            Self::Wheel(wheel) => Spec::new(&wheel.as_joint(bodies, wheels), bodies),
            Self::Rope(rope) => rope.equip(anchored(rope.anchors, Parts::ROPE), bodies),
            Self::Pulley(pulley) => {
                anchored(pulley.anchors, Parts::ROPE | Parts::PULLEY | Parts::limited(1) | Parts::limited(2))
            }
            Self::Tyre(_) => Spec { parts: Parts::TYRE, ..Spec::idle() },
            Self::Vehicle(_) => Spec { parts: Parts::TYRE | Parts::VEHICLE, ..Spec::idle() },
            Self::Gear { .. } => Spec { parts: Parts::GEAR | Parts::limited(0), ..Spec::idle() },
        }
    }

    /// Brings a joint's detail in line with it.
    pub(super) fn furnish(&self, detail: &mut Detail<D>) {
        match (*self, &mut *detail) {
            (Self::Rope(Rope { min_length, max_length, reel_speed, max_reel_force, .. }), _) => {
                let max_length = max_length.max(min_length);
                *detail = Detail::Cord(Cord {
                    min_length,
                    max_length,
                    reel_speed,
                    max_reel_force,
                    ..Cord::default()
                });
            }
            (Self::Pulley(Pulley { pivots, ratio, length, .. }), _) => {
                *detail = Detail::Cord(Cord { max_length: length, pivots, ratio, ..Cord::default() });
            }
            (Self::Gear { ratio }, Detail::Mesh(mesh)) => mesh.set_ratio(ratio),
            (Self::Gear { ratio }, _) => *detail = Detail::Mesh(super::Mesh::new(ratio)),
            (Self::Tyre(_), Detail::None) => *detail = Detail::Tread(Default::default()),
            (Self::Vehicle(vehicle), Detail::Engine(engine)) => engine.controls = vehicle.controls,
            (Self::Vehicle(Vehicle { controls, .. }), _) => {
                *detail = Detail::Engine(Engine { controls, ..Engine::default() })
            }
            (Self::Weld(_) | Self::Wheel(_) | Self::Tyre(_), _) => {}
        }
    }

    /// Takes over what steps have changed in its detail.
    pub(super) fn catch_up(&mut self, detail: &Detail<D>) {
        match (self, detail) {
            (Self::Rope(rope), Detail::Cord(cord)) => rope.max_length = cord.max_length,
            (Self::Pulley(pulley), Detail::Cord(cord)) => pulley.length = cord.max_length,
            (Self::Vehicle(vehicle), Detail::Engine(engine)) => vehicle.controls = engine.controls,
            _ => {}
        }
    }

    /// Whether it is a tyre or a vehicle.
    pub fn is_of_chassis(&self) -> bool {
        matches!(self, Self::Tyre(_) | Self::Vehicle(_))
    }
}

impl<D: Mechanics> Weld<D> {
    /// A body whose centre is off the anchor swings on both springs at once, and so more slowly than on either. With
    /// the share κ² of its inertia coming from that offset, the slower swing has ω² / (1 + κ), which is made up for.
    fn as_joint(&self, bodies: [Option<&Body<D>>; 2]) -> Joint<D> {
        let mut joint = Joint::hinge(self.frames, Axis::LOCKED);
        let ends = || (0..2).filter_map(|side| Some((rigid(bodies[side])?, self.frames[side])));
        let mass = reduced(ends().map(|(body, _)| body.params.mass));
        if self.frequency == 0.0 || mass == 0.0 {
            return joint;
        }
        // About one axis of the frame: the moment that comes from the offset, and the whole.
        let moments = |(body, frame): (&Body<D>, WorldPose<D>), axis: usize| {
            let offset = D::point_inertia(arm_of(body, frame.position.rounded())) * body.params.mass;
            [offset, offset + body.mass.inertia].map(|inertia| {
                D::apply_inertia(D::rotate_inertia(inertia, frame.rotation.inverse()), unit(axis))
                    .dot(unit(axis))
            })
        };
        let coupling = |end: (&Body<D>, WorldPose<D>)| {
            let shares = (0..D::TURNS).map(|axis| moments(end, axis)).map(|[offset, whole]| offset / whole);
            shares.fold(0.0, f32::max).sqrt() * mass / end.0.params.mass
        };
        let gain = 1.0 + ends().map(coupling).sum::<f32>();
        let spring = |mass: f32| spring(self.frequency, self.damping_ratio, mass * gain, 0.0);
        if let Some(Actuator::Spring { stiffness, damping, .. }) = spring(mass) {
            (joint.tether, joint.angles) = (LinearMode::Spring { stiffness, damping }, Angles::Shortest);
        }
        for (index, axis) in joint.angular[..D::TURNS].iter_mut().enumerate() {
            *axis =
                Axis { limits: None, actuator: spring(reduced(ends().map(|end| moments(end, index)[1]))) };
        }
        joint
    }
}

impl<D: Mechanics> Rope<D> {
    /// With no spring and no winch.
    pub fn new(anchors: [WorldPoint<D>; 2], max_length: f32) -> Self {
        let (min_length, rest_length, frequency, reel_speed) = Default::default();
        let (damping_ratio, max_reel_force) = (1.0, f32::INFINITY);
        Self {
            anchors,
            min_length,
            max_length,
            rest_length,
            frequency,
            damping_ratio,
            reel_speed,
            max_reel_force,
        }
    }

    fn equip(&self, mut spec: Spec<D>, bodies: [Option<&Body<D>>; 2]) -> Spec<D> {
        let mass = reduced(bodies.into_iter().filter_map(rigid).map(|body| body.params.mass));
        if let Some(Actuator::Spring { stiffness, damping, rest }) =
            spring(self.frequency, self.damping_ratio, mass, self.rest_length).filter(|_| mass > 0.0)
        {
            // Its row is measured from the limit, which moves while it pays out.
            spec.rows[0] =
                RowSpec { stiffness, damping, rest, speed: -self.reel_speed.max(0.0), ..spec.rows[0] };
            spec.parts |= Parts::actuated(0);
        }
        if self.reel_speed < 0.0 {
            spec.parts |= Parts::limited(WINCH);
        }
        spec
    }
}

impl<D: Mechanics> Wheel<D> {
    /// With no travel, spring or motor.
    pub fn free(frames: [WorldPose<D>; 2]) -> Self {
        let (frequency, damping_ratio, travel, motor_speed, max_motor_torque, steering) = Default::default();
        Self { frames, frequency, damping_ratio, travel, motor_speed, max_motor_torque, steering }
    }

    fn as_joint(&self, [chassis, wheel]: [Option<&Body<D>>; 2], wheels: impl FnOnce() -> usize) -> Joint<D> {
        let mass = match (rigid(chassis), rigid(wheel)) {
            (Some(chassis), _) => chassis.params.mass / wheels().max(1) as f32,
            (None, wheel) => wheel.map_or(0.0, |wheel| wheel.params.mass),
        };
        // A joint turns about its frames' x, which a quarter turn about y lays along the axle.
        let about_y = D::cross(unit(2), unit(0));
        let turned = |frame: WorldPose<D>, angle: f32| {
            Pose::new(frame.position, frame.rotation * D::Rotation::from_turn(about_y * (angle - FRAC_PI_2)))
        };
        let motor =
            Actuator::Motor { speed: self.motor_speed, effort: ForceLimit::Force(self.max_motor_torque) };
        let frames = [turned(self.frames[0], self.steering), turned(self.frames[1], 0.0)];
        let mut joint = Joint::hinge(frames, Axis::FREE.with(motor));
        let actuator = spring(self.frequency, self.damping_ratio, mass, 0.0);
        joint.linear[1] = Axis { actuator, ..Axis::between(-self.travel, self.travel) };
        joint
    }
}
