//! The settings that only an area has.

use impetus_geometry::{Dimension, Linear, Transform};

use crate::{Body, BodyMut, InputError, Mechanics};

/// What an area can monitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visitor {
    Body,
    Area,
}

impl Visitor {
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
    pub vector: D::Vector,
    pub is_point: bool,
    /// Where point gravity has its `strength`. At zero or less it has that everywhere.
    pub unit_distance: f32,
}

impl<D: Dimension> Gravity<D> {
    pub(super) fn at(&self, area: &Transform<D>, position: D::Vector) -> D::Vector {
        if !self.is_point {
            return self.vector * self.strength;
        }
        let offset = area.transform_point(self.vector) - position;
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
    pub source: D::Vector,
    pub direction: D::Vector,
    /// The power of the distance downwind by which it weakens.
    pub attenuation: f32,
}

impl<D: Dimension> Wind<D> {
    /// Along the direction, for each unit of surface that faces it. An attenuated wind starts at its source.
    pub fn pressure_at(&self, position: D::Vector) -> D::Vector {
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
pub struct Zone<D: Dimension> {
    pub gravity: Override<Gravity<D>>,
    /// Per second.
    pub linear_damp: Override<f32>,
    pub angular_damp: Override<f32>,
    /// Higher ones come first.
    pub priority: i32,
    pub wind: Wind<D>,
    /// Whether other areas can find it.
    pub monitorable: bool,
    /// By [`Visitor`].
    pub(super) monitors: [bool; 2],
}

impl<D: Dimension> Zone<D> {
    pub(super) fn overrides(&self) -> bool {
        [self.gravity.mode, self.linear_damp.mode, self.angular_damp.mode] != [OverrideMode::Disabled; 3]
    }

    fn check(&self) -> Result<(), InputError> {
        let (gravity, wind) = (&self.gravity.value, &self.wind);
        InputError::check("the gravity", gravity.strength)?;
        InputError::check("the gravity vector", gravity.vector)?;
        InputError::check("the unit distance", gravity.unit_distance)?;
        InputError::check("the linear damping", self.linear_damp.value)?;
        InputError::check("the angular damping", self.angular_damp.value)?;
        InputError::check("the wind's force", wind.magnitude)?;
        InputError::check_position("the wind's source", wind.source)?;
        InputError::check("the wind's direction", wind.direction)?;
        InputError::check("the wind's attenuation", wind.attenuation).map(drop)
    }
}

impl<D: Mechanics> Body<D> {
    /// `None` unless it is an area.
    #[inline]
    pub fn zone(&self) -> Option<&Zone<D>> {
        self.zone.as_deref()
    }
}

impl<D: Mechanics> BodyMut<'_, D> {
    /// Changes an area's settings. Sleeping bodies wake if that changes their gravity or damping.
    pub fn edit_zone(&mut self, edit: impl FnOnce(&mut Zone<D>)) -> Result<(), InputError> {
        let old = *self.zone_mut();
        let mut zone = old;
        edit(&mut zone);
        zone.check()?;
        zone.monitors = old.monitors;
        if zone != old {
            *self.zone_mut() = zone;
            self.world.wake_soft_neighbours(self.id);
            if old.overrides() {
                self.world.areas.unsettle_visitors(self.id);
            }
            self.world.areas.refilter(self.id, &self.world.bodies[self.id]);
        }
        Ok(())
    }

    /// Starts or stops an area's events, for a new listener: the old one gets no more, not even exits, and
    /// whatever is inside enters anew.
    pub fn monitor(&mut self, visitor: Visitor, monitors: bool) {
        self.world.forget_overlaps(self.id, visitor);
        self.zone_mut().monitors[visitor as usize] = monitors;
        self.world.areas.refilter(self.id, &self.world.bodies[self.id]);
    }

    fn zone_mut(&mut self) -> &mut Zone<D> {
        self.world.bodies[self.id].zone.as_deref_mut().expect("the host checks that it is an area")
    }
}
