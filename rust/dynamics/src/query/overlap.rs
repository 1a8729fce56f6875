//! Which shapes hold a point, or overlap a shape.

use impetus_geometry::{Aabb, Linear, Placed, Shape, WorldPoint};

use super::{Queries, QueryFilter, QueryShape, ShapeRef, rounding_along};
use crate::core::{InputError, Mechanics};

impl<D: Mechanics> Queries<'_, D> {
    /// Replaces `found` with every shape that holds `point`, in their order of entry.
    pub fn intersect_point(
        self,
        point: WorldPoint<D>,
        filter: &QueryFilter<D>,
        found: &mut Vec<ShapeRef>,
    ) -> Result<(), InputError> {
        InputError::check_point("the point", point)?;
        found.clear();
        let bounds = Aabb::around(point, rounding_along::<D>(point, D::Vector::ZERO) * 2.0);
        self.shapes_along(
            &bounds,
            D::Vector::ZERO,
            filter,
            |_| D::Vector::ZERO,
            |target, body| {
                let other = self.shape_from(target, point);
                if other.shape.contains_point(other.pose.untransform_point(D::Vector::ZERO))
                    && (filter.accept)(body)
                {
                    found.push(target);
                }
                1.0
            },
        );
        found.sort_unstable_by_key(|&target| self.rank(target));
        Ok(())
    }

    /// `other` is in the query's centred frame.
    #[inline]
    pub(crate) fn meets(self, query: &QueryShape<D>, other: &Placed<D>) -> bool {
        D::Shape::overlaps(&query.centred(), other, self.reach(query.margin))
            || self.first_touch(query, other, 1.0).is_some()
    }

    /// Replaces `found` with every shape that comes within the query's margin, in their order of entry.
    pub fn intersect_shape(self, query: &QueryShape<D>, filter: &QueryFilter<D>, found: &mut Vec<ShapeRef>) {
        found.clear();
        self.shapes_near(query, filter, |target, body, other| {
            if self.meets(query, other) && (filter.accept)(body) {
                found.push(target);
            }
            1.0
        });
        found.sort_unstable_by_key(|&target| self.rank(target));
    }
}
