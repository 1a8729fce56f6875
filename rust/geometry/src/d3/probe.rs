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

    /// Emits the contact of each piece within reach of a triangle, with a normal that points at the triangle. The
    /// back of a one-sided mesh has none, and nor has a boundary. `counts` may rule out pieces of a mesh, by their corners.
    pub fn contacts_with_triangle(
        &self,
        corners: [Vec3; 3],
        reach: Reach,
        counts: impl Fn([Vec3; 3]) -> bool,
        mut emit: impl FnMut(&Manifold<D3>),
    ) {
        match self.view() {
            View::Hollow | View::SeparationRay(_) | View::Boundary(_) => {}
            View::Convex(convex) => {
                let own = Posed::unturned(convex, Vec3::ZERO);
                if let Some(manifold) =
                    Triangle::new(corners, 0).and_then(|other| between(&own, &other, reach))
                {
                    emit(&manifold);
                }
            }
            View::Concave(surface) => {
                let (origin, corners) = (corners[0], corners.map(|corner| corner - corners[0]));
                let Some(other) = Triangle::new(corners, 0) else { return };
                surface.for_each_near(origin, &Aabb::of_points(corners).grown(reach.margin), &mut |piece| {
                    if !counts(piece.corners.map(|corner| corner + origin)) {
                        return ControlFlow::Continue(());
                    }
                    let faces = |manifold: &Manifold<D3>| {
                        surface.two_sided || manifold.normal.dot(piece.normal) > 0.0
                    };
                    let own = Posed::unturned(Core::Triangle(piece).into(), Vec3::ZERO);
                    if let Some(mut manifold) = between(&own, &other, reach).filter(faces) {
                        manifold.points.iter_mut().for_each(|point| point.position += origin);
                        manifold.children[0] = piece.index;
                        emit(&manifold);
                    }
                    ControlFlow::Continue(())
                });
            }
        }
    }
}

fn between(own: &Posed, triangle: &Triangle, reach: Reach) -> Option<Manifold<D3>> {
    let mut patch = Patch::new();
    contact::between_convex(own, &Core::Triangle(triangle).into(), reach, &mut Memo::default(), &mut patch);
    (!patch.points.is_empty()).then(|| {
        patch.trim(reach.slop);
        Manifold { normal: patch.normal, points: patch.points.iter().copied().collect(), children: [0; 2] }
    })
}
