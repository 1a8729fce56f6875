//! The law of an attractor's pull, which needs no world.

use impetus_geometry::Linear;

use crate::core::InputError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldFalloff {
    Constant,
    /// To zero at the radius.
    Linear,
    /// From full strength at the core's radius.
    InverseSquare,
}

/// How an attractor pulls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attraction {
    pub radius: f32,
    /// An acceleration if `ignore_mass`, or else a force. Negative repels.
    pub strength: f32,
    pub ignore_mass: bool,
    pub falloff: FieldFalloff,
    /// Inside it the pull fades linearly to zero.
    pub core_radius: f32,
    /// Extra linear damping, per second.
    pub drag: f32,
    pub mask: u32,
    /// Whether a rigid carrier feels the opposite force.
    pub reacts: bool,
}

impl Attraction {
    /// In the unit of `strength`, at a point from which the centre lies at `offset`. `None` out of reach.
    #[inline]
    pub fn strength_at<V: Linear>(&self, offset: V) -> Option<V> {
        let distance = offset.length();
        (distance <= self.radius).then(|| {
            let outside = distance.max(self.core_radius);
            let share = match self.falloff {
                FieldFalloff::Constant => 1.0,
                FieldFalloff::Linear => (1.0 - outside / self.radius).max(0.0),
                FieldFalloff::InverseSquare => (self.core_radius / outside) * (self.core_radius / outside),
            };
            let strength = offset / outside * (self.strength * share);
            if strength.is_finite() { strength } else { V::ZERO }
        })
    }

    /// The force on a body of this mass, drag aside.
    #[inline]
    pub fn pull<V: Linear>(&self, offset: V, mass: f32) -> Option<V> {
        self.strength_at(offset).map(|strength| if self.ignore_mass { strength * mass } else { strength })
    }

    pub(super) fn check(&self) -> Result<(), InputError> {
        InputError::check_not_negative("the radius", self.radius)?;
        InputError::check("the strength", self.strength)?;
        InputError::check_not_negative("the core's radius", self.core_radius)?;
        InputError::check_not_negative("the drag", self.drag).map(drop)
    }
}

/// The force with which a drag of `rate` slows a body as damping does, and never reverses it.
#[inline]
pub fn drag_force<V: Linear>(rate: f32, velocity: V, mass: f32, dt: f32) -> V {
    velocity * (-mass * rate.min(1.0 / dt))
}
