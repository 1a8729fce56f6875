//! Ray casts.

use impetus_geometry::{Aabb, Linear, Placed, Ray, Rotation, Shape, WorldPoint, WorldPose};

use super::{Queries, QueryFilter, ShapeRef};
use crate::body::{Collider, ShapeSlot};
use crate::core::{BodyId, InputError, Mechanics};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayResult<D: Mechanics> {
    pub target: ShapeRef,
    pub fraction: f32,
    pub position: WorldPoint<D>,
    /// Zero if the ray starts inside.
    pub normal: D::Vector,
    pub face: Option<u32>,
}

impl<D: Mechanics> Queries<'_, D> {
    /// The nearest hit. A shape that holds the ray's origin is skipped, unless `hit_from_inside`.
    pub fn cast_ray(
        self,
        ray: &Ray<D, WorldPoint<D>>,
        hit_from_inside: bool,
        filter: &QueryFilter<D>,
    ) -> Result<Option<RayResult<D>>, InputError> {
        InputError::check_point("the ray's start", ray.origin)?;
        InputError::check_point("the ray's end", ray.origin + ray.motion)?;
        let mut nearest: Option<RayResult<D>> = None;
        let mut reach = ray.max_fraction;
        for tree in self.trees(filter) {
            tree.cast(&Aabb::new(ray.origin, ray.origin), ray.motion, reach, Some(filter.mask), |item| {
                let Some(id) = self.body_of_item(item) else { return reach };
                let hit = self.cast_ray_at(id, &Ray { max_fraction: reach, ..*ray }, hit_from_inside);
                if let Some(hit) = hit
                    && nearest.is_none_or(|old| {
                        self.compare_hits((hit.fraction, hit.target), (old.fraction, old.target)).is_lt()
                    })
                    && (filter.accept)(&self.bodies[id])
                {
                    (nearest, reach) = (Some(hit), hit.fraction);
                }
                reach
            });
        }
        Ok(nearest)
    }

    /// The nearest hit on one body.
    #[inline]
    pub fn cast_ray_at(
        self,
        id: BodyId,
        ray: &Ray<D, WorldPoint<D>>,
        hit_from_inside: bool,
    ) -> Option<RayResult<D>> {
        let body = &self.bodies[id];
        body.prefetch_for_query();
        body.collider.cast_ray((id, &self.pose_of(id)), ray, hit_from_inside)
    }
}

impl<D: Mechanics> Collider<D> {
    /// The nearest hit on the shapes of the body `id`, were it at `frame`.
    #[inline]
    pub(crate) fn cast_ray(
        &self,
        (id, frame): (BodyId, &WorldPose<D>),
        ray: &Ray<D, WorldPoint<D>>,
        hit_from_inside: bool,
    ) -> Option<RayResult<D>> {
        let at_shape = |shape: u32, slot: &ShapeSlot<D>, max_fraction: f32| {
            let Placed { shape: solid, pose } = slot.placed(&frame.seen_from(ray.origin));
            let (origin, motion) =
                (pose.rotation.unrotate(-pose.position), pose.rotation.unrotate(ray.motion));
            let hit =
                solid.cast_ray(&Ray { origin, motion, max_fraction, hit_back_faces: ray.hit_back_faces })?;
            (hit_from_inside || hit.normal != D::Vector::ZERO).then(|| RayResult {
                target: ShapeRef { body: id, shape },
                fraction: hit.fraction,
                position: ray.origin + ray.motion * hit.fraction,
                normal: pose.rotation.rotate(hit.normal),
                face: hit.face,
            })
        };
        if let Some(only) = self.slots().single() {
            return if only.disabled { None } else { at_shape(0, only, ray.max_fraction) };
        }
        let (origin, motion) = (frame.untransform_point(ray.origin), frame.rotation.unrotate(ray.motion));
        let mut nearest: Option<RayResult<D>> = None;
        let mut reach = ray.max_fraction;
        self.cast(&Aabb::new(origin, origin), motion, reach, |shape, slot| {
            if let Some(hit) = at_shape(shape, slot, reach)
                && nearest.is_none_or(|old| (hit.fraction, shape) < (old.fraction, old.target.shape))
            {
                (nearest, reach) = (Some(hit), hit.fraction);
            }
            reach
        });
        nearest
    }
}
