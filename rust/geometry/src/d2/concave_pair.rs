//! Queries between a concave polygon and a convex shape or a boundary.

use std::ops::ControlFlow;

use glam::Vec2;

use super::cluster::Clusters;
use super::concave::{Concave, Edge};
use super::convex::Quad;
use super::edge_contact::{self, EdgeContact, FLAT};
use super::manifold::{self, Patch};
use super::shape::Form;
use super::{D2, Shape2};
use crate::{Aabb, CastQuery, Placed, Pose, Reach, Rotation, Shape};

/// Segments within this sine, about a degree, share a manifold.
const SAME_SLOPE: f32 = 0.02;

/// A concave polygon as the other shape of a pair sees it.
///
/// Its segments come in the *near frame*, which has the polygon's axes and the other shape's origin.
pub(super) struct Surroundings<'a> {
    concave: &'a Concave,
    other: &'a Shape2,
    /// The other shape in the polygon's frame.
    local: Pose<D2>,
    /// The near frame in the common one.
    frame: Pose<D2>,
}

impl<'a> Surroundings<'a> {
    /// `None` unless `own` is concave and `other` is convex or a boundary.
    #[inline]
    pub fn new(own: &Placed<'a, D2>, other: &Placed<'a, D2>) -> Option<Self> {
        match (&own.shape.0, &other.shape.0) {
            (_, Form::Hollow | Form::Concave(_) | Form::SeparationRay(_)) => None,
            (Form::Concave(concave), _) => Some(Self {
                concave,
                other: other.shape,
                local: other.pose.relative_to(&own.pose),
                frame: Pose::new(other.pose.position, own.pose.rotation),
            }),
            _ => None,
        }
    }

    #[inline]
    fn bounds(&self, margin: f32) -> Aabb<D2> {
        self.other.bounds(&self.local).grown(margin)
    }

    #[inline]
    fn each_edge(&self, margin: f32, mut visit: impl FnMut(u32, &Edge)) {
        self.concave.query(&self.bounds(margin), self.local.position, |child, edge| {
            visit(child, edge);
            ControlFlow::Continue(())
        });
    }

    /// Visits each segment within about `margin`, as a shape of its own in the common frame.
    #[inline]
    pub fn each_segment(&self, margin: f32, mut visit: impl FnMut(u32, &Placed<D2>) -> ControlFlow<()>) {
        self.concave.query(&self.bounds(margin), self.local.position, |child, edge| {
            visit(child, &Placed { shape: &Shape2(Form::Capsule(edge.capsule())), pose: self.frame })
        });
    }

    /// Like `each_segment`, as the other shape moves. `visit` gets `max_fraction` and returns the new one.
    #[inline]
    pub fn each_segment_along(
        &self,
        query: &CastQuery<D2>,
        mut visit: impl FnMut(u32, &Placed<D2>, f32) -> f32,
    ) {
        let sweep =
            (&self.bounds(query.clearance + query.tolerance), self.frame.rotation.unrotate(query.motion));
        self.concave.sweep(sweep, query.max_fraction, self.local.position, |child, edge, max_fraction| {
            let segment = Shape2(Form::Capsule(edge.capsule()));
            visit(child, &Placed { shape: &segment, pose: self.frame }, max_fraction)
        });
    }

    /// Emits merged patches in the common frame, with normals out of the polygon, and the segment of each.
    pub fn contacts(&self, reach: Reach, emit: &mut dyn FnMut(Patch, u32)) {
        // Two points under a circle would brake its rolling.
        let mut clusters = Clusters::new(if self.other.is_ball() { FLAT } else { SAME_SLOPE }, reach);
        let mut add = |patch: Patch, child| {
            if let Some(patch) = clusters.add(patch, child) {
                emit(patch.placed(&self.frame), child);
            }
        };
        let pose = Pose::new(Vec2::ZERO, self.local.rotation);
        match &self.other.0 {
            Form::Circle { radius } => self.each_edge(reach.margin, |child, edge| {
                if let Some(patch) = edge_contact::circle(edge, *radius, reach.margin) {
                    add(patch, child);
                }
            }),
            Form::Boundary(plane) => self.each_edge(reach.margin, |child, edge| {
                let quad = Quad::capsule(&edge.capsule());
                let segment = quad.convex().at(&Pose::IDENTITY);
                if let Some(patch) = manifold::half_plane(&plane.placed(&pose), &segment, reach) {
                    add(patch.reversed_if(true), child);
                }
            }),
            _ => self.polygon_contacts(&pose, reach, &mut add),
        }
        for (patch, child) in clusters.patches() {
            emit(patch.placed(&self.frame), *child);
        }
    }

    #[inline]
    fn polygon_contacts(&self, pose: &Pose<D2>, reach: Reach, add: &mut impl FnMut(Patch, u32)) {
        let mut room = None;
        let Some(convex) = self.other.convex(&mut room) else { return };
        let (piece, centre) = (convex.at(pose), pose.rotation.rotate(self.other.centre()));
        let mut least_sure = f32::INFINITY;
        let mut last_resort: Option<(f32, Patch, u32)> = None;
        self.each_edge(reach.margin, |child, edge| {
            match edge_contact::polygon(edge, &piece, centre, reach) {
                Some(EdgeContact::Sure(patch)) => {
                    least_sure = least_sure.min(patch.deepest.separation);
                    add(patch, child);
                }
                Some(EdgeContact::LastResort { patch, separation })
                    if separation < last_resort.map_or(0.0, |held| held.0) =>
                {
                    last_resort = Some((separation, patch, child));
                }
                _ => {}
            }
        });
        if let Some((_, patch, child)) = last_resort.filter(|held| held.0 < least_sure - reach.slop) {
            add(patch, child);
        }
    }
}
