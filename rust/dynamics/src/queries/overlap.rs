//! Which shapes overlap a shape.

use std::ops::ControlFlow;

use impetus_geometry::{Reach, Shape};

use super::{Queries, QueryFilter, QueryShape, ShapeRef};
use crate::tuning::SLOP;
use crate::{BodyId, Mechanics};

impl<D: Mechanics> Queries<'_, D> {
    /// Replaces `found` with every shape within the query's margin, in the order of their ids.
    pub fn intersect_shape(self, query: &QueryShape<D>, filter: &QueryFilter<D>, found: &mut Vec<ShapeRef>) {
        found.clear();
        let bounds = query.shape.bounds(&query.pose).grown(query.margin.max(0.0));
        if bounds.is_empty() {
            return;
        }
        let reach = Reach { margin: query.margin, slop: SLOP * self.world.settings.length_unit };
        for tree in self.trees(filter) {
            tree.query(&bounds, Some(filter.mask), |item| {
                let body = &self.world.bodies[BodyId(item)];
                if body.state.bounds.overlaps(&bounds) {
                    let pose = body.pose().translated(-query.pose.position);
                    let first = found.len();
                    body.collider.query(&bounds.relative_to(&body.pose()), |shape, slot| {
                        if D::Shape::overlaps(&query.centred(), &slot.placed(&pose), reach) {
                            found.push(ShapeRef { body: BodyId(item), shape });
                        }
                        ControlFlow::Continue(())
                    });
                    if found.len() > first && !(filter.accept)(body) {
                        found.truncate(first);
                    }
                }
                ControlFlow::Continue(())
            });
        }
        found.sort_unstable();
    }
}
