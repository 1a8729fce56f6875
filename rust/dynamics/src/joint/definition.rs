//! What a joint allows. Angles turn the second frame anticlockwise about the first one's axes.

use impetus_geometry::{Dimension, Linear, WorldPose};

use crate::core::{Angles, InputError, Twist};

/// Two frames, and what each axis between them may do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint<D: Dimension> {
    /// Each in its body's own coordinates, or in the world's.
    pub frames: [WorldPose<D>; 2],
    pub tether: LinearMode,
    /// Along the first frame's axes. 2D has two.
    pub linear: [Axis; 3],
    /// 2D has one.
    pub angular: [Axis; 3],
    pub angles: Angles,
    /// The most that the locked linear axes may do together. Beyond it they slip.
    pub grip: ForceLimit,
    /// Whether its two bodies collide with each other.
    pub collides: bool,
}

/// How the frames' origins are tied.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LinearMode {
    /// Axis by axis.
    Axes,
    /// Only the first linear axis counts, and it measures the distance.
    Distance,
    /// By a spring of no length, in place of the linear axes.
    Spring { stiffness: f32, damping: f32 },
    /// As Godot's soft pin: each step closes the share `bias` of the gap, less `softness` times its impulse as a
    /// speed. So it is stiffer at a higher tick rate.
    Soft { softness: f32, bias: f32 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    /// The lowest and highest position. Equal ones lock the axis; reversed ones leave it free.
    pub limits: Option<[f32; 2]>,
    pub actuator: Option<Actuator>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Actuator {
    Motor {
        speed: f32,
        effort: ForceLimit,
    },
    Spring {
        stiffness: f32,
        damping: f32,
        rest: f32,
    },
    /// Draws the axis toward a speed, anew in each step: an impulse λ leaves it short by λ (give + share × response).
    Damper {
        speed: f32,
        give: f32,
        share: f32,
    },
}

/// The most that something may push or turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ForceLimit {
    Force(f32),
    ImpulsePerStep(f32),
}

/// The mean loads of one step above which a joint breaks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Strength {
    pub force: f32,
    pub torque: f32,
}

impl<D: Dimension> Joint<D> {
    /// Holds the frames' origins together, and lets them turn freely.
    pub fn pin(frames: [WorldPose<D>; 2]) -> Self {
        Self {
            frames,
            tether: LinearMode::Axes,
            linear: [Axis::LOCKED; 3],
            angular: [Axis::FREE; 3],
            angles: Angles::SwingTwist,
            grip: ForceLimit::UNLIMITED,
            collides: false,
        }
    }

    /// Lets the frames turn about x alone, as far as `axis` allows.
    pub fn hinge(frames: [WorldPose<D>; 2], axis: Axis) -> Self {
        Self { angular: [axis, Axis::LOCKED, Axis::LOCKED], ..Self::pin(frames) }
    }

    pub fn check(&self) -> Result<(), InputError> {
        for frame in &self.frames {
            InputError::check_point("the anchor", frame.position)?;
            check_rotation(frame)?;
        }
        if let LinearMode::Spring { stiffness, damping }
        | LinearMode::Soft { softness: stiffness, bias: damping } = self.tether
        {
            check_spring(stiffness, damping)?;
        }
        self.grip.check()?;
        self.linear.iter().chain(&self.angular).try_for_each(Axis::check)
    }
}

impl Axis {
    pub const FREE: Self = Self { limits: None, actuator: None };
    pub const LOCKED: Self = Self::between(0.0, 0.0);

    pub const fn between(lower: f32, upper: f32) -> Self {
        Self { limits: Some([lower, upper]), actuator: None }
    }

    pub const fn with(self, actuator: Actuator) -> Self {
        Self { actuator: Some(actuator), ..self }
    }

    pub fn is_locked(&self) -> bool {
        self.limits.is_some_and(|[lower, upper]| lower == upper)
    }

    /// The limits, unless they are reversed or `widest` or more apart.
    pub fn range(&self, widest: f32) -> Option<[f32; 2]> {
        self.limits.filter(|&[lower, upper]| lower <= upper && upper - lower < widest)
    }

    fn check(&self) -> Result<(), InputError> {
        if self.limits.is_some_and(|limits| limits.iter().any(|limit| limit.is_nan())) {
            return Err(InputError::NotFinite("the limit"));
        }
        match self.actuator {
            None => Ok(()),
            Some(Actuator::Motor { speed, effort }) => {
                InputError::check_position("the motor's speed", speed).and(effort.check())
            }
            Some(Actuator::Damper { speed, give, share }) => {
                InputError::check_position("the motor's speed", speed).and(check_spring(give, share))
            }
            Some(Actuator::Spring { stiffness, damping, rest }) => {
                InputError::check_position("the spring's rest", rest).and(check_spring(stiffness, damping))
            }
        }
    }
}

impl ForceLimit {
    pub const UNLIMITED: Self = Self::Force(f32::INFINITY);

    fn check(self) -> Result<(), InputError> {
        let (Self::Force(most) | Self::ImpulsePerStep(most)) = self;
        check_maximum("the force limit", most)
    }
}

impl Strength {
    pub const UNBREAKABLE: Self = Self { force: f32::INFINITY, torque: f32::INFINITY };

    pub fn check(&self) -> Result<(), InputError> {
        check_maximum("the breaking force", self.force).and(check_maximum("the breaking torque", self.torque))
    }

    pub(crate) fn is_passed_by<D: Dimension>(&self, load: &Twist<D>) -> bool {
        load.linear.length() > self.force || load.angular.length() > self.torque
    }

    /// One, if a strength of zero bears no load.
    pub(crate) fn share_used_by<D: Dimension>(&self, load: &Twist<D>) -> f32 {
        let share = |load: f32, most: f32| if load == most { 1.0 } else { load / most };
        share(load.linear.length(), self.force).max(share(load.angular.length(), self.torque))
    }

    /// As much of a load as does not pass it, even after rounding.
    pub(crate) fn borne_of<D: Dimension>(&self, load: Twist<D>) -> Twist<D> {
        if self.is_passed_by(&load) { load * (0.999_99 / self.share_used_by(&load)) } else { load }
    }
}

fn check_spring(stiffness: f32, damping: f32) -> Result<(), InputError> {
    InputError::check_not_negative("the stiffness", stiffness)?;
    InputError::check_not_negative("the damping", damping).map(drop)
}

/// Infinity is allowed.
pub(super) fn check_maximum(what: &'static str, most: f32) -> Result<(), InputError> {
    InputError::check_range(what, most, 0.0..=f32::INFINITY).map(drop)
}

pub(super) fn check_rotation<D: Dimension>(pose: &WorldPose<D>) -> Result<(), InputError> {
    let parts: &[f32] = bytemuck::cast_slice(std::slice::from_ref(&pose.rotation));
    let length_squared: f32 = parts.iter().map(|part| part * part).sum();
    InputError::check_range("the length of the rotation", length_squared, 0.99..=1.01).map(drop)
}
