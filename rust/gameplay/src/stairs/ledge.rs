//! Tells a ledge from a slope. A capsule feels an edge as a slope, so rays look at the faces on either side.

use impetus_geometry::{Dimension, Linear};

use super::{Contact, Legs, SAME_PLANE, Scenery};

/// How far from a contact the first ray falls, in step heights: where casts are exact, and where they are not.
const SIDESTEP: [f32; 2] = [1.0 / 64.0, 1.0 / 8.0];
/// Rays follow a steep face this many times to a step height.
const RAYS_PER_STEP: usize = 4;

/// Two floors with an edge or a steep face between them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ledge {
    /// The height of the upper one.
    pub top: f32,
    /// The height of the lower one, if that is no more than a step down.
    pub foot: Option<f32>,
}

impl<D: Dimension> Legs<D> {
    /// The ledge that a contact is on, unless its top is above `highest`.
    pub(super) fn ledge(
        &self,
        scenery: &impl Scenery<D>,
        contact: &Contact<D>,
        highest: f32,
    ) -> Option<Ledge> {
        if self.height(contact.normal) > SAME_PLANE {
            return None;
        }
        let (out, here) = (self.level(contact.normal).normalize_or_zero(), self.height(contact.point));
        let is_floor = self.is_floor(contact.normal);
        let inward = (SIDESTEP[0] * self.step_height).max(2.0 * self.margin).min(self.step_height);
        let outward = if self.is_exact { inward } else { SIDESTEP[1] * self.step_height };

        let room = 2.0 * inward + self.tolerance();
        let heights = [here - room, if is_floor { here + room + outward } else { highest + room }];
        let [top, top_normal] = self.next_floor(scenery, contact.point, -out * inward, heights)?;
        if top_normal.dot(contact.normal) > SAME_PLANE || self.height(top) > highest {
            return None;
        }
        let top = self.height(top);
        let foot = self.next_floor(scenery, contact.point, out * outward, [top - self.limit(), here + room]);
        // The crest between two floors lies in the planes of both.
        let is_crest = foot.is_some_and(|[point, normal]| {
            is_floor && (contact.point - point).dot(normal) < 0.5 * self.tolerance()
        });
        (!is_crest).then(|| Ledge { top, foot: foot.map(|[point, _]| self.height(point)) })
    }

    /// The first floor between two heights that lies a `sidestep` from a point, or past the steep face there.
    pub(super) fn next_floor(
        &self,
        scenery: &impl Scenery<D>,
        point: D::Vector,
        sidestep: D::Vector,
        [low, high]: [f32; 2],
    ) -> Option<[D::Vector; 2]> {
        let (mut from, way) = (point + self.up * (high - self.height(point)), sidestep.normalize_or_zero());
        let mut stride = sidestep.length();
        for _ in 0..RAYS_PER_STEP + 2 {
            from += way * stride;
            let hit @ [_, normal] = (high > low).then(|| scenery.ray(from, self.up * (low - high)))??;
            if self.is_floor(normal) {
                return Some(hit);
            }
            let run = self.step_height * self.height(normal) / self.level(normal).length();
            stride = (run / RAYS_PER_STEP as f32).max(SIDESTEP[0] * self.step_height);
        }
        None
    }
}
