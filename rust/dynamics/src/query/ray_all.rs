//! Rays that go on through what they hit.

use impetus_geometry::{Aabb, Ray, WorldPoint};

use super::{Queries, QueryFilter, RayResult};
use crate::core::{InputError, Mechanics};

impl<D: Mechanics> Queries<'_, D> {
    /// The first hit on each body, nearest first.
    pub fn cast_ray_through(
        self,
        ray: &Ray<D, WorldPoint<D>>,
        hit_from_inside: bool,
        filter: &QueryFilter<D>,
    ) -> Result<Vec<RayResult<D>>, InputError> {
        InputError::check_point("the ray's start", ray.origin)?;
        InputError::check_point("the ray's end", ray.origin + ray.motion)?;
        let (start, mut hits) = (Aabb::new(ray.origin, ray.origin), Vec::new());
        for tree in self.trees(filter) {
            tree.cast(&start, ray.motion, ray.max_fraction, Some(filter.mask), |item| {
                let hit = self.body_of_item(item).and_then(|id| self.cast_ray_at(id, ray, hit_from_inside));
                hits.extend(hit.filter(|hit| (filter.accept)(self.body(hit.target.body))));
                ray.max_fraction
            });
        }
        hits.sort_unstable_by(|a, b| self.compare_hits((a.fraction, a.target), (b.fraction, b.target)));
        Ok(hits)
    }
}
