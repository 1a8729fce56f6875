//! What a soft body asks of a shape, about its bare points and triangles. All is in the shape's frame.

use std::ops::ControlFlow;

use glam::Vec3;

use super::contact::{self, Patch};
use super::convex::{Core, Posed};
use super::distance::{self, Memo, Search};
use super::shape::View;
use super::triangle::Triangle;
use super::{D3, Shape3};
use crate::{Aabb, Manifold, Reach};

impl Shape3 {
    /// Emits the outward normal and the signed distance of each piece within reach of a point. A point that
    /// is less than the slop behind a triangle counts as having sunk into its front.
    #[inline]
    pub fn planes_near(&self, point: Vec3, reach: Reach, mut emit: impl FnMut(Vec3, f32)) {
        match self.view() {
            View::Hollow | View::SeparationRay(_) => {}
            View::Boundary(plane) => {
                if plane.height_of(point) <= reach.margin {
                    emit(plane.normal, plane.height_of(point));
                }
            }
            View::Convex(convex) => {
                let probe = Posed::unturned(Core::Point.into(), point);
                let search = Search::for_contacts(reach, convex.inner_radius());
                if let Some(gap) = distance::gap(&probe, &convex, &search, &mut Memo::default()) {
                    emit(-gap.normal, gap.separation);
                }
            }
            View::Concave(surface) => {
                let bounds = Aabb::around(Vec3::ZERO, Vec3::splat(reach.margin));
                surface.for_each_near(point, &bounds, &mut |triangle| {
                    let height = triangle.height_of(Vec3::ZERO);
                    let is_behind = height < -reach.slop;
                    if height.abs() <= reach.margin && (surface.two_sided || !is_behind) {
                        let side = if is_behind { -1.0 } else { 1.0 };
                        match triangle.nearest_on_rim(Vec3::ZERO).map(|rim| (rim, rim.length())) {
                            Some((_, distance)) if distance > reach.margin => {}
                            Some((rim, distance)) if distance > reach.slop => emit(rim / -distance, distance),
                            _ => emit(triangle.normal * side, height * side),
                        }
                    }
                    ControlFlow::Continue(())
                });
            }
        }
    }

    /// With a normal that points at the triangle. `None` unless this shape is convex and within reach.
    pub fn contact_with_triangle(&self, corners: [Vec3; 3], reach: Reach) -> Option<Manifold<D3>> {
        let View::Convex(convex) = self.view() else { return None };
        let (triangle, mut patch) = (Triangle::new(corners, 0)?, Patch::new());
        let (own, other) = (Posed::unturned(convex, Vec3::ZERO), Core::Triangle(&triangle).into());
        contact::between_convex(&own, &other, reach, &mut Memo::default(), &mut patch);
        (!patch.points.is_empty()).then(|| {
            patch.trim(reach.slop);
            Manifold {
                normal: patch.normal,
                points: patch.points.iter().copied().collect(),
                children: [0; 2],
            }
        })
    }
}
