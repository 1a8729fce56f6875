//! Which bodies lie near a point, and where each comes nearest to it.

use std::ops::ControlFlow;

use impetus_geometry::{Aabb, NearestPoint, Shape, Vector, WorldPoint};

use super::{Queries, QueryFilter};
use crate::body::Body;
use crate::core::{BodyId, Mechanics};

impl<D: Mechanics> Queries<'_, D> {
    /// Replaces `found` with the bodies whose boxes in the broad phase come within `radius` of `point`,
    /// in their order of entry. A `mask` of `None` also finds bodies that are on no layer.
    pub fn bodies_around(
        self,
        point: WorldPoint<D>,
        radius: f32,
        mask: Option<u32>,
        found: &mut Vec<BodyId>,
    ) {
        found.clear();
        let bounds = Aabb::around(point, D::Vector::splat(radius));
        for tree in self.as_stepped().trees(&QueryFilter::bodies_in(u32::MAX)) {
            tree.query(&bounds, mask, |item| {
                found.push(BodyId(item));
                ControlFlow::Continue(())
            });
        }
        self.bodies.sort_by_serial(found);
    }
}

impl<D: Mechanics> Body<D> {
    /// Over all its shapes, with its distance. `None` if further than `max_distance`.
    #[inline]
    pub fn nearest_point(&self, point: WorldPoint<D>, max_distance: f32) -> Option<(WorldPoint<D>, f32)> {
        let pose = self.pose();
        let local = pose.untransform_point(point);
        let mut nearest: Option<NearestPoint<D>> = None;
        self.collider.query(&Aabb::around(local, D::Vector::splat(max_distance)), |_, slot| {
            let reach = nearest.map_or(max_distance, |nearest| nearest.distance);
            if let Some(found) = slot.shape().nearest_point(slot.pose().untransform_point(local), reach) {
                nearest =
                    Some(NearestPoint { position: slot.pose().transform_point(found.position), ..found });
            }
            ControlFlow::Continue(())
        });
        nearest.map(|nearest| (pose.transform_point(nearest.position), nearest.distance))
    }
}
