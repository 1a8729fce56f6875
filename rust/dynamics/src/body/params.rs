//! The settings of a body, which no step changes.

use impetus_geometry::{Dimension, Linear};
use smallvec::SmallVec;

use crate::SleepThresholds;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Static,
    /// Moves to where it is told, and pushes rigid bodies aside.
    Kinematic,
    Rigid,
    /// Rigid, but it never turns.
    RigidLinear,
    /// Cloth or an inflated shell, whose one shape follows its points.
    Soft,
    /// Touches nothing, and detects overlaps.
    Area,
}

impl Mode {
    #[inline]
    pub fn is_rigid(self) -> bool {
        matches!(self, Self::Rigid | Self::RigidLinear)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    pub layer: u32,
    pub mask: u32,
}

impl Filter {
    /// A body is pushed only by layers that its own mask scans.
    #[inline]
    pub fn scans(self, other: Self) -> bool {
        self.mask & other.layer != 0
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DampMode {
    #[default]
    Combine,
    Replace,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Damping {
    /// Per second.
    pub rate: f32,
    pub mode: DampMode,
}

impl Damping {
    #[inline]
    pub(crate) fn total(self, around: f32) -> f32 {
        match self.mode {
            DampMode::Combine => around + self.rate,
            DampMode::Replace => self.rate,
        }
    }
}

/// For each world axis, 1 if the body may move along or turn about it and 0 if not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Locks<D: Dimension> {
    pub free_linear: D::Vector,
    pub free_angular: D::Angular,
}

#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Params<D: Dimension> {
    pub mode: Mode,
    pub can_sleep: bool,
    /// No gravity, damping or forces; impulses and contacts still act.
    pub custom_integrator: bool,
    /// Whether it is also swept against moving bodies.
    pub continuous: bool,
    pub pickable: bool,
    pub locks: Locks<D>,
    pub gravity_scale: f32,
    pub linear_damping: Damping,
    pub angular_damping: Damping,
    /// Overrides the world's.
    pub sleep_thresholds: Option<SleepThresholds>,
    pub max_contacts_reported: u32,
    /// Negative if rough.
    pub friction: f32,
    /// Negative if absorbent.
    pub bounce: f32,
    pub filter: Filter,
    pub mass: f32,
    /// The moment about each local axis; zero or less is automatic.
    pub inertia: D::Angular,
    /// In the body's own coordinates; `None` is automatic.
    pub centre_of_mass: Option<D::Vector>,
    /// How strongly it pushes characters out of itself.
    pub collision_priority: f32,
    /// The canvas layer that a 2D point query must name.
    pub canvas: u64,
    /// The handles of bodies that it passes through, in order.
    pub exceptions: SmallVec<[u64; 2]>,
}

impl<D: Dimension> Params<D> {
    pub(crate) fn new(mode: Mode) -> Self {
        Self {
            mode,
            can_sleep: true,
            custom_integrator: false,
            continuous: false,
            pickable: true,
            locks: Locks { free_linear: D::Vector::ONE, free_angular: D::Angular::ONE },
            gravity_scale: 1.0,
            linear_damping: Damping::default(),
            angular_damping: Damping::default(),
            sleep_thresholds: None,
            max_contacts_reported: 0,
            friction: 1.0,
            bounce: 0.0,
            filter: Filter { layer: 1, mask: 1 },
            mass: 1.0,
            inertia: D::Angular::ZERO,
            centre_of_mass: None,
            collision_priority: 1.0,
            canvas: 0,
            exceptions: SmallVec::new(),
        }
    }

    /// A kinematic body that reports contacts looks for them on every step, even against scenery.
    #[inline]
    pub(crate) fn is_kinematic_reporter(&self) -> bool {
        self.mode == Mode::Kinematic && self.max_contacts_reported > 0
    }
}
