//! A joint boiled down to the parts that the solver has: one point, and a row for each other axis.

use std::f32::consts::{PI, TAU};
use std::ops::{BitOr, BitOrAssign};

use impetus_geometry::{Linear, Locale, Matrix, Position, Rotation, WorldPoint};

use super::{Actuator, Angles, Axis, FIRST_ANGULAR, ForceLimit, Joint, LinearMode, ROWS};
use crate::core::tuning::MAX_MAGNITUDE;
use crate::{Body, Mechanics};

/// In place of a limit: out of reach, yet finite when divided by a step.
pub(crate) const NO_LIMIT: f32 = 1e15;
/// A limit this near a full turn can never be met, since angles wrap.
const FULL_TURN: f32 = TAU - 1e-4;

/// What a joint needs of the solver. Only joints with the same parts share a batch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Parts(u32);

impl Parts {
    pub const POINT: Self = Self(1 << 15);
    /// Something acts along the first frame's axes, or along the line between the anchors.
    pub const FRAMED: Self = Self(1 << 16);
    pub const SOFT: Self = Self(1 << 17);
    pub const GRIP_LIMIT: Self = Self(1 << 18);
    pub const DISTANCE: Self = Self(1 << 19);
    pub const SWING_TWIST: Self = Self(1 << 20);
    pub const CONE: Self = Self(1 << 21);
    pub const SHORTEST: Self = Self(1 << 22);
    pub const DRIVE: Self = Self(1 << 23);
    pub const TORQUE_LIMIT: Self = Self(1 << 24);
    /// The soft point is given as Godot gives it, by what happens in one step.
    pub const PER_STEP: Self = Self(1 << 25);
    /// These are not two frames. A pulley is also a rope.
    pub const ROPE: Self = Self(1 << 26);
    pub const PULLEY: Self = Self(1 << 27);
    pub const GEAR: Self = Self(1 << 28);
    /// A vehicle counts as a tyre that has no rows.
    pub const TYRE: Self = Self(1 << 29);
    pub const VEHICLE: Self = Self(1 << 30);
    pub const ANGULAR: Self = Self(Self::SWING_TWIST.0 | Self::CONE.0 | Self::SHORTEST.0);

    #[inline(always)]
    pub const fn limited(row: usize) -> Self {
        Self(1 << row)
    }

    #[inline(always)]
    pub const fn actuated(row: usize) -> Self {
        Self(1 << (ROWS + row))
    }

    /// The point holds along this axis.
    #[inline(always)]
    pub const fn held(axis: usize) -> Self {
        Self(1 << (2 * ROWS + axis))
    }

    /// Whether it has any of `other`.
    #[inline(always)]
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether it limits every one of so many turns, as a weld does.
    #[inline]
    pub fn limits_all(self, turns: usize) -> bool {
        (FIRST_ANGULAR..FIRST_ANGULAR + turns).all(|row| self.has(Self::limited(row)))
    }

    /// Whether a row's actuator has one bound with the other angular ones.
    pub fn shares_torque(self, row: usize) -> bool {
        self.has(Self::TORQUE_LIMIT) && self.has(Self::actuated(row)) && row >= FIRST_ANGULAR
    }

    #[inline(always)]
    pub fn rows(self) -> Rows {
        Rows((self.0 | self.0 >> ROWS) & ((1 << ROWS) - 1))
    }
}

impl BitOr for Parts {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Parts {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// The indices of the rows in use.
#[derive(Clone, Copy)]
pub(crate) struct Rows(u32);

impl Rows {
    #[inline(always)]
    pub fn len(self) -> u32 {
        self.0.count_ones()
    }
}

impl Iterator for Rows {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let row = self.0.trailing_zeros() as usize;
        self.0 &= self.0.wrapping_sub(1);
        (row < ROWS).then_some(row)
    }
}

/// The greatest force, and the greatest impulse in a step.
type Efforts = [f32; 2];

/// A motor is a spring with no stiffness and infinite damping. So is a damper, which has its give as the stiffness and
/// its share as the rest.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct RowSpec {
    pub stiffness: f32,
    pub damping: f32,
    pub rest: f32,
    pub speed: f32,
    pub limits: [f32; 2],
    pub effort: Efforts,
}

/// A plain pin reads only the first cache line.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(crate) struct Spec<D: Mechanics> {
    pub parts: Parts,
    /// From each centre of mass to its anchor, in the body's axes.
    pub arms: [D::Vector; 2],
    pub rotations: [D::Rotation; 2],
    /// The stiffness and damping of a soft point, or its softness and bias.
    pub spring: [f32; 2],
    pub grip: Efforts,
    /// How fast the first anchor moves over its body, in world axes.
    pub drift: D::Vector,
    /// Of the angular actuators together.
    pub most_torque: f32,
    pub rows: [RowSpec; ROWS],
    /// An end that is the world has its centre at the origin of this.
    pub locale: Locale<D>,
}

/// From the centre of mass to a point in the body's own coordinates, in its axes.
pub(super) fn arm_of<D: Mechanics>(body: &Body<D>, point: D::Vector) -> D::Vector {
    body.collider.stretch().apply(point) - body.mass.centre
}

fn efforts(effort: ForceLimit) -> Efforts {
    match effort {
        ForceLimit::Force(force) => [force, f32::INFINITY],
        ForceLimit::ImpulsePerStep(impulse) => [f32::INFINITY, impulse],
    }
}

impl<D: Mechanics> Spec<D> {
    /// One that does nothing, as for the empty lanes of a batch.
    pub fn idle() -> Self {
        let (limits, effort) = ([-NO_LIMIT, NO_LIMIT], [f32::INFINITY; 2]);
        Self {
            parts: Parts::default(),
            arms: [D::Vector::ZERO; 2],
            rotations: [D::Rotation::IDENTITY; 2],
            spring: [0.0; 2],
            grip: effort,
            drift: D::Vector::ZERO,
            most_torque: f32::INFINITY,
            rows: [RowSpec { stiffness: 0.0, damping: 0.0, rest: 0.0, speed: 0.0, limits, effort }; ROWS],
            locale: Locale::default(),
        }
    }

    /// An idle one with those anchors.
    pub(super) fn between(bodies: [Option<&Body<D>>; 2], anchors: [WorldPoint<D>; 2]) -> Self {
        let spec = Self { locale: Locale::near(anchors[usize::from(bodies[0].is_some())]), ..Self::idle() };
        Self { arms: [0, 1].map(|side| spec.arm_to(bodies[side], anchors[side])), ..spec }
    }

    /// The anchor is in the body's own coordinates, or in the world's.
    pub(super) fn arm_to(&self, body: Option<&Body<D>>, anchor: WorldPoint<D>) -> D::Vector {
        body.map_or(self.locale.local(anchor), |body| arm_of(body, anchor.rounded()))
    }

    /// `None` stands for the world.
    pub fn new(joint: &Joint<D>, bodies: [Option<&Body<D>>; 2]) -> Self {
        let mut spec = Self {
            rotations: joint.frames.map(|frame| frame.rotation),
            grip: efforts(joint.grip),
            ..Self::between(bodies, joint.frames.map(|frame| frame.position))
        };
        if spec.grip.iter().any(|&most| most < MAX_MAGNITUDE) {
            spec.parts |= Parts::GRIP_LIMIT;
        }
        spec.add_tether(joint);

        for (index, axis) in joint.angular[..D::TURNS].iter().enumerate() {
            if spec.add_row(FIRST_ANGULAR + index, &within_a_turn(axis), FULL_TURN) {
                spec.parts |= match joint.angles {
                    Angles::SwingTwist => Parts::SWING_TWIST,
                    Angles::Cone => Parts::CONE,
                    Angles::Shortest => Parts::SHORTEST,
                };
            }
        }
        spec
    }

    fn add_tether(&mut self, joint: &Joint<D>) {
        match joint.tether {
            LinearMode::Distance => {
                if self.add_row(0, &joint.linear[0], f32::INFINITY) {
                    self.parts |= Parts::FRAMED | Parts::DISTANCE;
                }
            }
            LinearMode::Spring { stiffness, damping } if stiffness + damping > 0.0 => {
                self.spring = [stiffness, damping];
                (0..D::AXES).for_each(|axis| self.parts |= Parts::POINT | Parts::SOFT | Parts::held(axis));
            }
            LinearMode::Spring { .. } => {}
            LinearMode::Soft { softness, bias } => {
                self.add_tether(&Joint {
                    tether: LinearMode::Spring { stiffness: softness, damping: bias },
                    ..*joint
                });
                self.parts |= Parts::PER_STEP;
            }
            LinearMode::Axes => {
                let (axes, mut shift) = (&joint.linear[..D::AXES], D::Vector::ZERO);
                for (index, axis) in axes.iter().enumerate() {
                    if let Some([position, _]) = axis.range(f32::INFINITY).filter(|_| axis.is_locked()) {
                        shift[index] = position.clamp(-NO_LIMIT, NO_LIMIT);
                        self.parts |= Parts::POINT | Parts::held(index);
                    } else {
                        self.add_row(index, axis, f32::INFINITY);
                    }
                }
                self.arms[0] += self.rotations[0].rotate(shift);
                let is_pin = (0..D::AXES).all(|axis| self.parts.has(Parts::held(axis)));
                if !is_pin && (self.parts.has(Parts::POINT) || self.parts.rows().len() > 0) {
                    self.parts |= Parts::FRAMED;
                }
            }
        }
    }

    /// Returns whether the axis needs one.
    fn add_row(&mut self, index: usize, axis: &Axis, widest: f32) -> bool {
        let (row, before) = (&mut self.rows[index], self.parts);
        let reachable = Axis {
            limits: axis.limits.map(|limits| limits.map(|limit| limit.clamp(-NO_LIMIT, NO_LIMIT))),
            ..*axis
        };
        if let Some(limits) = reachable.range(widest) {
            row.limits = limits;
            self.parts |= Parts::limited(index);
        }
        match axis.actuator.filter(|_| !axis.is_locked()) {
            Some(Actuator::Motor { speed, effort }) if !efforts(effort).contains(&0.0) => {
                *row = RowSpec { damping: f32::INFINITY, speed, effort: efforts(effort), ..*row };
                self.parts |= Parts::actuated(index);
            }
            Some(Actuator::Damper { speed, give, share }) => {
                *row = RowSpec { stiffness: give, damping: f32::INFINITY, rest: share, speed, ..*row };
                self.parts |= Parts::actuated(index);
            }
            Some(Actuator::Spring { stiffness, damping, rest }) if stiffness + damping > 0.0 => {
                *row = RowSpec { stiffness, damping, rest, ..*row };
                self.parts |= Parts::actuated(index);
            }
            _ => {}
        }
        self.parts != before
    }
}

/// The same axis, with the middle of its range and its spring's rest within half a turn of zero.
fn within_a_turn(axis: &Axis) -> Axis {
    let whole_turns = |angle: f32| if angle.abs() > PI { libm::roundf(angle / TAU) * TAU } else { 0.0 };
    let mut axis = *axis;
    axis.limits = axis.range(FULL_TURN).map(|[lower, upper]| {
        let excess = whole_turns(0.5 * (lower + upper));
        [lower - excess, upper - excess]
    });
    if let Some(Actuator::Spring { rest, .. }) = &mut axis.actuator {
        *rest -= whole_turns(*rest);
    }
    axis
}
