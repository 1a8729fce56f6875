//! Queries on two shapes: puts the pair in a standard order and frame, and picks the algorithm.

use glam::Vec3;

use super::contact::{self, Patch};
use super::convex::{Convex, Core, Posed};
use super::distance::{Gap, exact_gap};
use super::plane::Plane;
use super::shape::View;
use super::{D3, sweep};
use crate::{CastHit, CastQuery, Closest, ContactPoint, Manifold, Placed, Pose, Reach, Rotation};

/// Two shapes, the simpler or smaller first. Work is done in the frame of the second, where the faces of
/// a wide floor are exact.
pub struct Pair<'a> {
    first: View<'a>,
    second: View<'a>,
    /// Of the first shape in the frame of the second.
    relative: Pose<D3>,
    frame: Pose<D3>,
    /// Whether the first shape is the caller's `b`.
    swapped: bool,
}

fn rank(view: &View) -> f32 {
    match view {
        View::Hollow => -4.0,
        View::Convex(Convex { core: Core::Point, .. }) => -2.0,
        View::Convex(Convex { core: Core::Segment { .. }, .. }) => -1.0,
        View::Convex(convex) => convex.size(),
        View::Boundary(_) => f32::INFINITY,
    }
}

impl<'a> Pair<'a> {
    #[inline(always)]
    pub fn new(a: &Placed<'a, D3>, b: &Placed<'a, D3>) -> Self {
        let swapped = rank(&a.shape.view()) > rank(&b.shape.view());
        let (first, second) = if swapped { (b, a) } else { (a, b) };
        let relative = first.pose.relative_to(&second.pose);
        Self { first: first.shape.view(), second: second.shape.view(), relative, frame: second.pose, swapped }
    }

    #[inline]
    pub fn contacts(&self, reach: Reach, axis: &mut Vec3, emit: &mut dyn FnMut(&Manifold<D3>)) {
        let mut patch = Patch::new();
        match (self.first, self.second) {
            (View::Convex(a), View::Convex(b)) => {
                contact::between_convex(&Posed::new(a, &self.relative), &b, reach, axis, &mut patch);
            }
            (View::Convex(a), View::Boundary(plane)) => {
                contact::with_boundary(&Posed::new(a, &self.relative), plane, reach, &mut patch);
            }
            _ => {}
        }
        if !patch.points.is_empty() {
            patch.trim(reach.slop);
            emit(&self.manifold(&patch, 0));
        }
    }

    pub fn closest(&self, margin: f32, emit: &mut dyn FnMut(&Closest<D3>)) {
        if let View::Convex(a) = self.first
            && let Some(gap) = self.gap(&Posed::new(a, &self.relative), margin, &mut Vec3::default())
        {
            emit(&self.to_closest(&gap, 0));
        }
    }

    fn gap(&self, a: &Posed, margin: f32, axis: &mut Vec3) -> Option<Gap> {
        match self.second {
            View::Convex(b) => exact_gap(a, &b, margin, axis),
            View::Boundary(plane) => Some(Plane::gap(plane, a)).filter(|gap| gap.separation <= margin),
            _ => None,
        }
    }

    pub fn cast(&self, query: &CastQuery<D3>, emit: &mut dyn FnMut(&CastHit<D3>) -> f32) {
        let View::Convex(a) = self.first else { return };
        let a = Posed::new(a, &self.relative);
        let motion = self.frame.rotation.unrotate(if self.swapped { -query.motion } else { query.motion });
        let mut axis = Vec3::ZERO;
        let gap_at = |offset, margin| self.gap(&a.translated(offset), margin, &mut axis);
        if let Some((fraction, gap)) = sweep::first_hit(&CastQuery { motion, ..*query }, gap_at) {
            let mut closest = self.to_closest(&gap, 0);
            if self.swapped {
                closest.points = closest.points.map(|point| point + query.motion * fraction);
            }
            emit(&CastHit { fraction, closest });
        }
    }

    fn ordered<T>(&self, first: T, second: T) -> [T; 2] {
        if self.swapped { [second, first] } else { [first, second] }
    }

    #[inline(always)]
    fn normal(&self, normal: Vec3) -> Vec3 {
        self.frame.rotation.rotate(normal) * if self.swapped { -1.0 } else { 1.0 }
    }

    fn to_closest(&self, gap: &Gap, child: u32) -> Closest<D3> {
        Closest {
            points: self.ordered(gap.point_on_a(), gap.point).map(|point| self.frame.transform_point(point)),
            normal: self.normal(gap.normal),
            separation: gap.separation,
            children: self.ordered(0, child),
        }
    }

    #[inline(always)]
    fn manifold(&self, patch: &Patch, child: u32) -> Manifold<D3> {
        let mut manifold = Manifold {
            normal: self.normal(patch.normal),
            points: Default::default(),
            children: self.ordered(0, child),
        };
        for point in &patch.points {
            manifold
                .points
                .push(ContactPoint { position: self.frame.transform_point(point.position), ..*point });
        }
        manifold
    }
}
