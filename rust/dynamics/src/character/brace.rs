//! What a character with a mass brings to a step, and what the step does to it.

use impetus_geometry::{Dimension, Linear};
use smallvec::SmallVec;

use crate::core::{BodyId, Tag};

/// The friction of its soles. Carried along by a crate, 70 kg brake with about 400 N.
const GRIP: f32 = 0.6;
/// The friction that it may add to hold on to a tilted body.
const MAX_EXTRA_GRIP: f32 = 4.0;
/// Metres a second. A squeeze crushes if its impulse would give the character this speed,
const CRUSHING_BLOW: f32 = 1.0;
/// or if it lasts, and its force would give it this acceleration: two and a half times its weight.
const CRUSHING_LOAD: f32 = 25.0;
/// The cosine below which two contacts squeeze what is between them.
pub(super) const OPPOSED: f32 = -0.5;

/// Makes a kinematic body take part in the next step as a body of finite mass.
#[derive(Clone, Copy, Debug)]
pub struct Brace<D: Dimension> {
    pub mass: f32,
    /// If not, only its floor and scenery move it.
    pub is_pushable: bool,
    /// What pushes have given it, against its floor.
    pub velocity: D::Vector,
    /// Its own, beyond that. The host has made this step's part of it already.
    pub walk: D::Vector,
    pub up: D::Vector,
    /// The margin of its motion tests.
    pub margin: f32,
    pub foothold: Option<Foothold<D>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Foothold<D: Dimension> {
    pub body: BodyId,
    /// From the character's origin.
    pub point: D::Vector,
    pub normal: D::Vector,
}

/// What a step did to a braced body.
#[derive(Clone, Debug, Default)]
pub struct Jostle<D: Dimension> {
    /// For its next [`Brace`].
    pub velocity: D::Vector,
    /// Whether it ended elsewhere than at its target.
    pub is_displaced: bool,
    /// The impulse from each rigid body but its floor.
    pub pushes: SmallVec<[(Tag, D::Vector); 2]>,
    pub crusher: Option<Tag>,
}

/// One manifold of a braced body in a step.
pub(crate) struct Press<D: Dimension> {
    /// Into the braced body.
    pub normal: D::Vector,
    pub impulse: f32,
    /// The force that lasts.
    pub load: f32,
    /// `None` if it stands still.
    pub pusher: Option<Tag>,
}

impl<D: Dimension> Brace<D> {
    /// Its weight, and its friction. Only a floor that can give way needs to feel the weight upright.
    pub(crate) fn stance(&self, gravity: D::Vector, is_floor_rigid: bool) -> (D::Vector, f32) {
        let Some(Foothold { normal, .. }) = self.foothold else { return (D::Vector::ZERO, GRIP) };
        let weight = self.mass * (-gravity.dot(self.up)).max(0.0);
        if !is_floor_rigid {
            return (normal * -weight, GRIP);
        }
        let cosine = normal.dot(self.up);
        let tangent = (normal - self.up * cosine).length() / cosine.max(f32::EPSILON);
        (self.up * -weight, GRIP + tangent.min(MAX_EXTRA_GRIP))
    }

    /// The body that squeezes it hardest against something else, if that is hard enough.
    pub(crate) fn crusher(&self, presses: &[Press<D>], dt: f32, metre: f32) -> Option<Tag> {
        let severity = |press: &Press<D>| {
            let opposed = presses.iter().filter(|other| other.normal.dot(press.normal) < OPPOSED);
            let resisted: f32 = opposed.map(|other| -other.impulse * other.normal.dot(press.normal)).sum();
            let blow = press.impulse.min(resisted) / CRUSHING_BLOW;
            blow.max(press.load.min(resisted / dt) / CRUSHING_LOAD) / (self.mass * metre)
        };
        let squeezes = presses.iter().filter_map(|press| Some((severity(press), press.pusher?)));
        squeezes
            .filter(|&(severity, _)| severity > 1.0)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, tag)| tag)
    }
}
