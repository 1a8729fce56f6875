//! Drives: springs that pull a body toward a moving target.

use std::f32::consts::TAU;

use impetus_geometry::{Dimension, Linear, Pose, Position, Rotation, WorldPose};

use super::definition::{check_maximum, check_rotation};
use super::spec::arm_of;
use super::{Actuator, Angles, Axis, DriveTarget, FIRST_ANGULAR, ForceLimit, Joint, LinearMode, Parts, Spec};
use crate::core::tuning::{MAX_DRIVE_FREQUENCY, MAX_MAGNITUDE};
use crate::{Body, InputError, Mechanics};

/// Pulls a point of a body to a target's position, and turns the body to the target's rotation. The target
/// lies in the world, or in the own coordinates of a *base* body, which then feels the reaction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drive<D: Dimension> {
    /// The point, in the body's own coordinates.
    pub offset: D::Vector,
    pub linear: DriveSpring,
    pub angular: DriveSpring,
    /// The distance from the target at which the point is left alone.
    pub rest_length: f32,
    /// The share of the body's weight that is lifted, at its centre of mass and beyond `linear.most`.
    pub gravity_compensation: f32,
    /// What hangs on the body, such as the rest of a limb. The springs are made stiff enough to move this
    /// too at their frequency.
    pub carried_mass: f32,
    /// Likewise, about the point.
    pub carried_inertia: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DriveSpring {
    /// In hertz, of the body alone against a target that holds still. Zero switches the spring off.
    pub frequency: f32,
    pub damping_ratio: f32,
    /// The greatest force or torque.
    pub most: f32,
}

impl DriveSpring {
    pub const OFF: Self = Self::new(0.0, 1.0);

    pub const fn new(frequency: f32, damping_ratio: f32) -> Self {
        Self { frequency, damping_ratio, most: f32::INFINITY }
    }

    /// The stiffness and damping for a mass or a moment of inertia.
    pub(super) fn coefficients(&self, mass: f32) -> Option<(f32, f32)> {
        let omega = TAU * self.frequency.min(MAX_DRIVE_FREQUENCY);
        let (stiffness, damping) = (mass * omega * omega, 2.0 * self.damping_ratio * mass * omega);
        (omega > 0.0).then_some((stiffness.min(MAX_MAGNITUDE), damping.min(MAX_MAGNITUDE)))
    }

    pub(super) fn check(&self) -> Result<(), InputError> {
        InputError::check_not_negative("the frequency", self.frequency)?;
        InputError::check_not_negative("the damping ratio", self.damping_ratio)?;
        check_maximum("the greatest force or torque", self.most)
    }
}

impl<D: Dimension> Default for Drive<D> {
    /// One that does nothing.
    fn default() -> Self {
        Self {
            offset: D::Vector::ZERO,
            linear: DriveSpring::OFF,
            angular: DriveSpring::OFF,
            rest_length: 0.0,
            gravity_compensation: 0.0,
            carried_mass: 0.0,
            carried_inertia: 0.0,
        }
    }
}

impl<D: Mechanics> Drive<D> {
    pub fn check(&self) -> Result<(), InputError> {
        InputError::check_position("the offset", self.offset)?;
        InputError::check_not_negative("the rest length", self.rest_length)?;
        InputError::check_range("the gravity compensation", self.gravity_compensation, 0.0..=1.0)?;
        InputError::check_not_negative("the carried mass", self.carried_mass)?;
        InputError::check_not_negative("the carried inertia", self.carried_inertia)?;
        self.linear.check().and(self.angular.check())
    }

    pub fn check_target(target: &WorldPose<D>) -> Result<(), InputError> {
        InputError::check_point("the target", target.position).and(check_rotation(target))
    }

    /// For the step that takes the target along `course`.
    pub(super) fn spec(
        &self,
        base: Option<&Body<D>>,
        body: &Body<D>,
        course: &DriveTarget<D>,
        dt: f32,
    ) -> Spec<D> {
        let [from, to] = course;
        let mut spec = Spec::new(&self.as_joint(body, *from, base.is_some()), [base, Some(body)]);
        spec.parts |= Parts::DRIVE;
        spec.rows[0].effort = [self.linear.most, f32::INFINITY];
        if self.angular.most.is_finite() {
            spec.parts |= Parts::TORQUE_LIMIT;
            spec.most_torque = self.angular.most;
        }

        let base_rotation = base.map_or(D::Rotation::IDENTITY, |base| base.state.rotation);
        spec.drift =
            base_rotation.rotate(spec.arm_to(base, to.position) - spec.arm_to(base, from.position)) / dt;
        if from.rotation != to.rotation {
            let to_body = body.state.rotation.inverse() * base_rotation;
            let turn = (to_body * to.rotation * from.rotation.inverse() * to_body.inverse()).to_turn();
            for (row, turn) in spec.rows[FIRST_ANGULAR..].iter_mut().zip(turn.components()) {
                row.speed = turn / dt;
            }
        }
        spec
    }

    fn as_joint(&self, body: &Body<D>, target: WorldPose<D>, has_base: bool) -> Joint<D> {
        let mut joint = Joint {
            linear: [Axis::FREE; 3],
            angles: Angles::Shortest,
            ..Joint::pin([target, Pose::at(Position::from_origin(self.offset))])
        };
        let linear = self.linear.coefficients(body.params.mass + self.carried_mass);
        match linear {
            Some((stiffness, damping)) if self.rest_length > 0.0 => {
                joint.tether = LinearMode::Distance;
                joint.linear[0].actuator =
                    Some(Actuator::Spring { stiffness, damping, rest: self.rest_length });
            }
            Some((stiffness, damping)) => {
                joint.tether = LinearMode::Spring { stiffness, damping };
                joint.grip = ForceLimit::Force(self.linear.most);
            }
            None => {}
        }

        // A body that is held at the point turns about that, and any other about its centre of mass.
        let held = has_base || linear.is_some();
        let arm = if held { arm_of(body, self.offset) } else { D::Vector::ZERO };
        let inertia = body.mass.inertia + D::point_inertia(arm) * body.params.mass;
        for (index, axis) in joint.angular[..D::TURNS].iter_mut().enumerate() {
            let mut about = D::Angular::ZERO;
            about.components_mut()[index] = 1.0;
            let moment = D::apply_inertia(inertia, about).dot(about) + self.carried_inertia;
            let spring = |(stiffness, damping)| Actuator::Spring { stiffness, damping, rest: 0.0 };
            axis.actuator = self.angular.coefficients(moment).map(spring);
        }
        joint
    }
}
