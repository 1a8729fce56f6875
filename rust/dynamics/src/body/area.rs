//! The settings that only an area has.

use impetus_geometry::{Dimension, Linear, Position, WorldPoint, WorldTransform};

use super::Body;
use crate::core::{Digest, InputError, Mechanics};

/// What an area can monitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OverlapKind {
    Body,
    Area,
}

impl OverlapKind {
    pub const ALL: [Self; 2] = [Self::Body, Self::Area];
}

/// How an area's value joins those of areas with a higher priority, and whether lower ones count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OverrideMode {
    #[default]
    Disabled,
    /// Adds, and goes on.
    Combine,
    /// Adds, and stops.
    CombineReplace,
    /// Overwrites, and stops.
    Replace,
    /// Overwrites, and goes on.
    ReplaceCombine,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Override<T> {
    pub mode: OverrideMode,
    pub value: T,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gravity<D: Dimension> {
    pub strength: f32,
    /// The direction, which is neither normalised nor turned; or the centre in the area's coordinates.
    pub vector: WorldPoint<D>,
    pub is_point: bool,
    /// Where point gravity has its `strength`. At zero or less it has that everywhere.
    pub unit_distance: f32,
}

impl<D: Dimension> Gravity<D> {
    pub(crate) fn check(&self) -> Result<(), InputError> {
        InputError::check("the gravity", self.strength)?;
        InputError::check("the gravity vector", self.vector.rounded())?;
        InputError::check("the unit distance", self.unit_distance).map(drop)
    }

    /// `None` is the whole space.
    pub(crate) fn at(&self, area: Option<&WorldTransform<D>>, position: WorldPoint<D>) -> D::Vector {
        if !self.is_point {
            return self.vector.rounded() * self.strength;
        }
        let offset = area.map_or(self.vector, |area| area.transform_point(self.vector.rounded())) - position;
        let falloff = if self.unit_distance > 0.0 {
            self.unit_distance * self.unit_distance / offset.length_squared()
        } else {
            1.0
        };
        let pull = offset.normalize_or_zero() * (self.strength * falloff);
        if pull.is_finite() { pull } else { D::Vector::ZERO }
    }
}

/// It blows on soft bodies only.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wind<D: Dimension> {
    /// Force for each unit of surface that faces it.
    pub magnitude: f32,
    /// In the world.
    pub source: WorldPoint<D>,
    pub direction: D::Vector,
    /// The power of the distance downwind by which it weakens.
    pub attenuation: f32,
}

impl<D: Dimension> Wind<D> {
    /// Along the direction, for each unit of surface that faces it. An attenuated wind starts at its source.
    pub fn pressure_at(&self, position: WorldPoint<D>) -> D::Vector {
        // The power grows without bound toward the source.
        const NEAREST: f32 = 0.01;
        let downwind = (position - self.source).dot(self.direction);
        let share = match self.attenuation {
            0.0 => 1.0,
            _ if downwind <= 0.0 => 0.0,
            attenuation => libm::powf(downwind.max(NEAREST), -attenuation),
        };
        let pressure = self.direction * (self.magnitude * share);
        if pressure.is_finite() { pressure } else { D::Vector::ZERO }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AreaParams<D: Dimension> {
    pub gravity: Override<Gravity<D>>,
    /// Per second.
    pub linear_damp: Override<f32>,
    pub angular_damp: Override<f32>,
    /// Higher ones come first.
    pub priority: i32,
    pub wind: Wind<D>,
    /// Whether other areas can find it.
    pub monitorable: bool,
    /// By [`OverlapKind`].
    pub(crate) monitors: [bool; 2],
}

impl<D: Dimension> AreaParams<D> {
    pub(crate) fn overrides(&self) -> bool {
        [self.gravity.mode, self.linear_damp.mode, self.angular_damp.mode] != [OverrideMode::Disabled; 3]
    }

    pub fn check(&self) -> Result<(), InputError> {
        let wind = &self.wind;
        self.gravity.value.check()?;
        InputError::check("the linear damping", self.linear_damp.value)?;
        InputError::check("the angular damping", self.angular_damp.value)?;
        InputError::check("the wind's force", wind.magnitude)?;
        InputError::check_point("the wind's source", wind.source)?;
        InputError::check("the wind's direction", wind.direction)?;
        InputError::check("the wind's attenuation", wind.attenuation).map(drop)
    }

    /// Adds all that decides what the area finds, and what it does to that.
    pub(super) fn add_to(&self, digest: &mut Digest) {
        let Self { gravity, linear_damp, angular_damp, priority, wind, monitorable, monitors } = self;
        digest.add(&[gravity.mode, linear_damp.mode, angular_damp.mode].map(|mode| mode as u32));
        digest.add(&[gravity.value.is_point, *monitorable, monitors[0], monitors[1]].map(u32::from));
        digest.add(&[
            gravity.value.strength,
            gravity.value.unit_distance,
            linear_damp.value,
            angular_damp.value,
        ]);
        digest.add(&gravity.value.vector);
        digest.add(&wind.magnitude);
        digest.add(priority);
    }
}

impl<D: Mechanics> Body<D> {
    /// `None` unless it is an area.
    #[inline]
    pub fn area_params(&self) -> Option<&AreaParams<D>> {
        self.area_params.as_deref()
    }
}
