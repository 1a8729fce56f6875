//! Makes the manifolds of shapes that are about to meet, at their time of impact.
//!
//! A manifold is a plane, which reaches beyond its shapes. Made across a gap, it would stop bodies that pass each
//! other, and would give those that do meet the wrong normal. So a cast decides whether and where they meet.

use impetus_geometry::{CastQuery, Feature, Linear, Placed, Pose, Reach, Shape, ShapeKind};

use super::{ContactManifold, Touch};
use crate::core::Mechanics;
use crate::core::tuning::{REST_GAP, SAME_NORMAL};

/// The share by which a move may be longer than expected, through rounding and the solver's tolerances.
const SAFETY: f32 = 0.01;

/// Slops to the side within which a manifold's plane is as good as the shapes.
const SURE_HIT: f32 = 0.1;

/// Two shapes in world axes about the first centre of mass, where floats are finest.
pub(super) struct ShapePair<'a, D: Mechanics> {
    pub indices: [u32; 2],
    pub placed: [&'a Placed<'a, D>; 2],
    /// From the first centre of mass to the second.
    pub offset: D::Vector,
    pub reach: Reach,
}

impl<D: Mechanics> ContactManifold<D> {
    /// Whether it has a gap that `travel` of the first body would close.
    #[inline]
    pub(super) fn closes(&self, travel: D::Vector) -> bool {
        let gap = self.least_separation();
        gap > self.rest_gap() && gap < self.normal.dot(travel) * (1.0 + SAFETY)
    }

    /// Whether it closes so far to the side that the shapes may miss each other.
    #[inline]
    fn may_miss(&self, travel: D::Vector) -> bool {
        let closing = self.normal.dot(travel);
        let sideways = (travel - self.normal * closing).length();
        self.closes(travel) && sideways * self.least_separation() > SURE_HIT * self.slop * closing
    }
}

impl<D: Mechanics> ShapePair<'_, D> {
    /// Adds the manifolds that the shapes have once the first has moved by `shift`. Their separations count from
    /// where it is now.
    #[inline]
    pub fn collide(
        &self,
        shift: D::Vector,
        cache: &mut <D::Shape as Shape<D>>::Cache,
        found: &mut Vec<ContactManifold<D>>,
    ) {
        let [one, other] = self.placed;
        let other =
            Placed { shape: other.shape, pose: Pose::new(other.pose.position - shift, other.pose.rotation) };
        D::Shape::contacts(one, &other, self.reach, cache, &mut |manifold| {
            let mut contact =
                ContactManifold::new(manifold, self.indices, self.reach.slop, self.offset - shift);
            contact.points().for_each(|point| contact.separations[point] += manifold.normal.dot(shift));
            // One NaN would spread through the solver and freeze the whole island.
            debug_assert!(contact.is_finite(), "{manifold:?} between {one:?} and {other:?}");
            found.extend(contact.is_finite().then_some(contact));
        });
    }

    /// Replaces the manifolds from `first` on that `travel` would close by those of the impact, if there is one.
    /// Returns whether it has changed any.
    pub fn look_ahead(&self, travel: D::Vector, first: usize, found: &mut Vec<ContactManifold<D>>) -> bool {
        let kinds = self.placed.map(|placed| placed.shape.kind());
        let (near, distance) = (&found[first..], travel.length());
        // Pieces of a concave shape that have no manifold yet may lie in the way, unless the move is short.
        let outruns = match near {
            [] => distance > self.reach.margin,
            _ => kinds.contains(&ShapeKind::Concave) && distance > self.inner_radius(),
        };
        let is_ray = |kind: &ShapeKind| matches!(kind, ShapeKind::SeparationRay { .. });
        if !(outruns || near.iter().any(|contact| contact.may_miss(travel))) || kinds.iter().any(is_ray) {
            return false;
        }

        let (before, (impact, grazes)) = (found.len(), self.time_of_impact(travel));
        if grazes && !kinds.contains(&ShapeKind::Concave) {
            return false;
        }
        for index in (first..before).rev() {
            if found[index].may_miss(travel) {
                found.remove(index);
            }
        }
        let kept = found.len();
        if let Some(fraction) = impact {
            self.collide(travel * fraction, &mut Default::default(), found);
            for index in (kept..found.len()).rev() {
                let normal = found[index].normal;
                if found[first..kept].iter().any(|old| old.normal.dot(normal) > SAME_NORMAL) {
                    found.remove(index);
                }
            }
        }
        kept < before || found.len() > kept
    }

    /// Removes the manifolds from `first` on that would begin to hold a body over no width. `before` are those of
    /// the last step. Returns whether there were any.
    pub fn drop_rims(
        &self,
        travel: D::Vector,
        before: &[ContactManifold<D>],
        first: usize,
        found: &mut Vec<ContactManifold<D>>,
    ) -> bool {
        if before.iter().any(|old| old.shapes == self.indices && old.touch != Touch::Apart) {
            return false;
        }
        let [one, other] = self.placed;
        let is_rim = |contact: &ContactManifold<D>| {
            let pose = other.pose.translated(contact.offset - self.offset);
            let (placed, point) = (Placed { shape: other.shape, pose }, contact.on_second(0));
            let feature = Feature { placed, child: contact.children[1], point, normal: -contact.normal };
            let body = (one, one.shape.bounds(&one.pose).centre());
            feature.has_no_width(body, contact.first_separations[0], travel, contact.rest_gap())
        };
        let count = found.len();
        for index in (first..count).rev() {
            let contact = &found[index];
            if contact.least_separation() <= contact.normal.dot(travel).max(contact.rest_gap())
                && self.placed.iter().all(|placed| !placed.shape.is_ball())
                && one.shape.inner_radius() > 0.0
                && is_rim(contact)
            {
                found.remove(index);
            }
        }
        found.len() < count
    }

    fn inner_radius(&self) -> f32 {
        self.placed[0].shape.inner_radius().max(self.placed[1].shape.inner_radius())
    }

    /// Of the first two pieces to meet that do not touch already. Also whether any only graze.
    fn time_of_impact(&self, travel: D::Vector) -> (Option<f32>, bool) {
        let tolerance = REST_GAP * self.reach.slop;
        let query = CastQuery { motion: travel, max_fraction: 1.0, clearance: 0.0, tolerance };
        let (mut first, mut grazes) = (None::<f32>, false);
        D::Shape::cast(self.placed[0], self.placed[1], &query, &mut |hit| {
            // A piece that the move only grazes, such as the next of a level floor, is no obstacle.
            if hit.fraction > 0.0 && hit.closest.normal.dot(travel) * (1.0 - hit.fraction) > tolerance {
                first = Some(first.map_or(hit.fraction, |first| first.min(hit.fraction)));
            } else {
                grazes = true;
            }
            first.unwrap_or(1.0)
        });
        (first, grazes)
    }
}
