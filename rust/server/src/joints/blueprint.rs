//! A joint in Godot's terms: a type, two frames, and numbered parameters and flags.

use std::ops::RangeInclusive;

use impetus_dynamics::{InputError, Joint, MAX_COORDINATE, MAX_MAGNITUDE};
use impetus_geometry::{Dimension, WorldPoint, WorldPose};

use super::d2::RACING_SPEED;
use super::godot_solver::{GodotSolver, WeakMotor};
use crate::ServerError;

/// One of Godot's joint parameters.
pub(super) struct JointParameter {
    default: f32,
    range: RangeInclusive<f32>,
}

impl JointParameter {
    /// A speed or a position.
    pub const fn signed(default: f32) -> Self {
        Self { default, range: -MAX_COORDINATE..=MAX_COORDINATE }
    }

    /// It tunes Godot's own solver, and is only kept to be read back.
    pub const fn kept(default: f32) -> Self {
        Self { default, range: f32::MIN..=f32::MAX }
    }

    pub const fn limit(default: f32) -> Self {
        Self { default, range: f32::NEG_INFINITY..=f32::INFINITY }
    }

    pub const fn length(default: f32) -> Self {
        Self { default, range: 0.0..=MAX_COORDINATE }
    }

    pub const fn amount(default: f32) -> Self {
        Self { default, range: 0.0..=MAX_MAGNITUDE }
    }

    pub const fn maximum(default: f32) -> Self {
        Self { default, range: 0.0..=f32::INFINITY }
    }
}

pub struct JointType<D: Dimension> {
    pub(super) name: &'static str,
    /// In Godot's `JointType`.
    pub ordinal: i32,
    /// How many sets of the parameters and flags it has.
    pub(super) axes: usize,
    pub(super) parameters: &'static [JointParameter],
    pub(super) flags: &'static [bool],
    pub(super) build: fn(&Blueprint<D>, &JointTuning) -> Joint<D>,
}

/// What any joint has, and keeps when it is cleared.
#[derive(Clone, Copy, Debug)]
pub struct JointTuning {
    pub collides: bool,
    /// Whether `collides` was ever set. Until then Godot reports the opposite of what the bodies do.
    pub is_switched: bool,
    pub priority: i32,
    /// These three are set only in 2D.
    pub bias: f32,
    pub max_bias: f32,
    pub max_force: f32,
}

impl Default for JointTuning {
    fn default() -> Self {
        Self {
            collides: true,
            is_switched: false,
            priority: 1,
            bias: 0.0,
            max_bias: Self::NO_LIMIT,
            max_force: Self::NO_LIMIT,
        }
    }
}

impl JointTuning {
    /// As Godot writes it.
    pub(super) const NO_LIMIT: f32 = 3.40282e38;

    pub(super) fn check(&self) -> Result<(), InputError> {
        InputError::check("the bias", self.bias)?;
        InputError::check_range("the greatest bias", self.max_bias, 0.0..=f32::INFINITY)?;
        InputError::check_range("the greatest force", self.max_force, 0.0..=f32::INFINITY).map(drop)
    }
}

pub struct Blueprint<D: Dimension> {
    kind: &'static JointType<D>,
    /// Of Godot's A and B, each in its body's own coordinates.
    pub(super) frames: [WorldPose<D>; 2],
    /// Whether the first end is Godot's B, as when the world stands in for a missing body.
    swapped: bool,
    values: Vec<f32>,
    flags: u32,
    /// Of a groove.
    pub(super) length: f32,
    pub(super) solver: GodotSolver,
    /// Of a 2D pin.
    pub(super) weak_motor: WeakMotor,
}

impl<D: Dimension> Blueprint<D> {
    /// With the type's defaults.
    pub fn new(kind: &'static JointType<D>, frames: [WorldPose<D>; 2]) -> Self {
        let values =
            (0..kind.axes).flat_map(|_| kind.parameters).map(|parameter| parameter.default).collect();
        let flags =
            (0..kind.axes).flat_map(|_| kind.flags).enumerate().map(|(bit, &on)| u32::from(on) << bit).sum();
        Self {
            kind,
            frames,
            swapped: false,
            values,
            flags,
            length: 0.0,
            solver: GodotSolver::new(None, None),
            weak_motor: WeakMotor::default(),
        }
    }

    /// For bodies that are given to the server as B and A.
    pub fn swapped(self) -> Self {
        Self { swapped: true, ..self }
    }

    pub fn fitted_to(self, solver: GodotSolver) -> Self {
        Self { solver, ..self }
    }

    pub fn kind(&self) -> &'static JointType<D> {
        self.kind
    }

    pub(super) fn is(&self, kind: &JointType<D>) -> bool {
        self.kind.ordinal == kind.ordinal
    }

    pub fn anchor(&self, side: usize) -> WorldPoint<D> {
        self.frames[side].position
    }

    pub fn set_anchor(&mut self, side: usize, anchor: WorldPoint<D>) -> Result<(), ServerError> {
        self.frames[side].position = InputError::check_point("the anchor", anchor)?;
        Ok(())
    }

    pub fn parameter(&self, axis: i32, number: i32) -> Result<f32, ServerError> {
        Ok(self.values[self.place("joint parameter", axis, number, self.kind.parameters.len())?])
    }

    pub fn set_parameter(&mut self, axis: i32, number: i32, value: f32) -> Result<(), ServerError> {
        let place = self.place("joint parameter", axis, number, self.kind.parameters.len())?;
        let range = self.kind.parameters[number as usize].range.clone();
        self.values[place] = InputError::check_range("the value", value, range)?;
        self.note_racing();
        Ok(())
    }

    pub fn flag(&self, axis: i32, number: i32) -> Result<bool, ServerError> {
        Ok(self.flags & 1 << self.place("joint flag", axis, number, self.kind.flags.len())? != 0)
    }

    pub fn set_flag(&mut self, axis: i32, number: i32, on: bool) -> Result<(), ServerError> {
        let bit = self.place("joint flag", axis, number, self.kind.flags.len())?;
        self.flags = self.flags & !(1 << bit) | u32::from(on) << bit;
        self.note_racing();
        Ok(())
    }

    fn note_racing(&mut self) {
        if self.weak_motor.share > 0.0 {
            let ([.., speed], [_, motorised]) = (self.values::<4>(0), self.flags(0));
            self.weak_motor.has_raced |= motorised && speed.abs() > RACING_SPEED;
        }
    }

    fn place(&self, what: &'static str, axis: i32, number: i32, count: usize) -> Result<usize, ServerError> {
        let within = |what, value: i32, count| {
            usize::try_from(value)
                .ok()
                .filter(|&index| index < count)
                .ok_or(ServerError::Unknown { what, value })
        };
        Ok(within("axis", axis, self.kind.axes)? * count + within(what, number, count)?)
    }

    /// All the parameters of one axis.
    pub(super) fn values<const N: usize>(&self, axis: usize) -> [f32; N] {
        debug_assert_eq!(N, self.kind.parameters.len());
        std::array::from_fn(|number| self.values[axis * N + number])
    }

    pub(super) fn flags<const N: usize>(&self, axis: usize) -> [bool; N] {
        debug_assert_eq!(N, self.kind.flags.len());
        std::array::from_fn(|number| self.flags & 1 << (axis * N + number) != 0)
    }

    /// The frames of the first and the second end.
    pub(super) fn ends(&self) -> [WorldPose<D>; 2] {
        let [a, b] = self.frames;
        if self.swapped { [b, a] } else { [a, b] }
    }

    pub(super) fn build(&self, tuning: &JointTuning) -> Joint<D> {
        Joint { collides: tuning.collides, ..(self.kind.build)(self, tuning) }
    }
}
