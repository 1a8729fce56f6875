//! Where a shape touches the world.

use impetus_geometry::{Closest, Position, Shape, WorldPoint};

use super::{Queries, QueryFilter, QueryShape, ShapeRef};
use crate::core::Mechanics;

/// One contact of a query's shape, in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RestInfo<D: Mechanics> {
    pub target: ShapeRef,
    /// On the target.
    pub point: WorldPoint<D>,
    /// Out of the target.
    pub normal: D::Vector,
    /// Of the query's shape grown by its margin.
    pub depth: f32,
}

impl<D: Mechanics> RestInfo<D> {
    pub(super) fn new(query: &QueryShape<D>, target: ShapeRef, closest: &Closest<D>) -> Self {
        let (point, depth) = (query.pose.position + closest.points[1], query.margin - closest.separation);
        Self { target, point, normal: -closest.normal, depth }
    }

    /// On the query's shape grown by its margin.
    pub fn own_point(&self) -> WorldPoint<D> {
        self.point - self.normal * self.depth
    }
}

/// The fraction and the separation, and then the rank and the pieces, which settle a tie.
type Order = (f32, f32, (u64, u32), [u32; 2]);

impl<D: Mechanics> Queries<'_, D> {
    /// The deepest contact or, if there is none, the first along the query's motion.
    pub fn rest_info(self, query: &QueryShape<D>, filter: &QueryFilter<D>) -> Option<RestInfo<D>> {
        // A shape that a cast has stopped must find what stopped it, wherever rounding has put it.
        let reach = self.reach(query.margin + self.tolerance() + 2.0 * query.rounding());
        let mut best: Option<(Order, ShapeRef, Closest<D>)> = None;
        self.shapes_near(query, filter, |target, body, other| {
            let (mut found, mut touches) = (best, false);
            let mut offer = |fraction: f32, closest: &Closest<D>| {
                let order = (fraction, closest.separation, self.rank(target), closest.children);
                if found.is_none_or(|(old, ..)| order < old) {
                    found = Some((order, target, *closest));
                }
            };
            D::Shape::closest(&query.centred(), other, reach, &mut |closest| {
                touches = true;
                offer(0.0, closest);
            });
            if !touches && let Some(hit) = self.first_touch(query, other, 1.0) {
                offer(hit.fraction, &hit.closest);
            }
            if found.is_some_and(|(_, found, _)| found == target) && (filter.accept)(body) {
                best = found;
            }
            1.0
        });
        best.map(|(_, target, closest)| RestInfo::new(query, target, &closest))
    }

    /// Replaces `found` with every point of contact, deepest first. A shape that is only met along the
    /// query's motion gives the point of that meeting.
    pub fn collide_shape(self, query: &QueryShape<D>, filter: &QueryFilter<D>, found: &mut Vec<RestInfo<D>>) {
        found.clear();
        let reach = self.reach(query.margin);
        self.shapes_near(query, filter, |target, body, other| {
            let first = found.len();
            D::Shape::contacts(&query.centred(), other, reach, &mut Default::default(), &mut |manifold| {
                let within = manifold.points.iter().filter(|point| point.separation <= query.margin);
                found.extend(within.map(|point| RestInfo {
                    target,
                    point: query.pose.position
                        + (point.position + manifold.normal * (0.5 * point.separation)),
                    normal: -manifold.normal,
                    depth: query.margin - point.separation,
                }));
            });
            if found.len() == first
                && let Some(hit) = self.first_touch(query, other, 1.0)
            {
                found.push(RestInfo::new(query, target, &hit.closest));
            }
            if found.len() > first && !(filter.accept)(body) {
                found.truncate(first);
            }
            1.0
        });
        found.sort_unstable_by(|a, b| {
            let by_place = || {
                a.point.coordinates().partial_cmp(&b.point.coordinates()).unwrap_or(std::cmp::Ordering::Equal)
            };
            b.depth
                .total_cmp(&a.depth)
                .then_with(|| self.rank(a.target).cmp(&self.rank(b.target)))
                .then_with(by_place)
        });
    }
}
