//! Queries on two shapes: puts the pair in a standard order and frame, and picks the algorithm.

use std::ops::ControlFlow;

use glam::Vec3;

use super::batch::lanes_of;
use super::concave::Concave;
use super::contact::{self, Clusters, Patch};
use super::convex::{Convex, Core, Posed};
use super::distance::{Gap, Memo, exact_gap};
use super::shape::View;
use super::{D3, Shape3, sweep};
use crate::{CastHit, CastQuery, Closest, ContactPoint, Manifold, Placed, Pose, Reach, Rotation};

/// Two shapes, the simpler or smaller first. Work is done in the frame of the second, where the faces of
/// a wide floor are exact.
pub struct Pair<'a> {
    first: View<'a>,
    second: &'a Shape3,
    /// Of the first shape in the frame of the second.
    relative: Pose<D3>,
    /// The point of that frame from which everything is measured. On a concave shape, which may be
    /// kilometres wide, it is the origin of the first shape.
    origin: Vec3,
    /// Takes such measures back to the caller's frame.
    frame: Pose<D3>,
    /// Whether the first shape is the caller's `b`.
    swapped: bool,
}

fn rank(view: &View) -> f32 {
    match view {
        View::Hollow => -4.0,
        View::SeparationRay(_) => -3.0,
        View::Convex(Convex { core: Core::Point, .. }) => -2.0,
        View::Convex(Convex { core: Core::Segment { .. }, .. }) => -1.0,
        View::Convex(convex) => convex.size(),
        View::Concave(_) => f32::MAX,
        View::Boundary(_) => f32::INFINITY,
    }
}

impl<'a> Pair<'a> {
    #[inline(always)]
    pub fn new(a: &Placed<'a, D3>, b: &Placed<'a, D3>) -> Self {
        let swapped = rank(&a.shape.view()) > rank(&b.shape.view());
        let (first, second) = if swapped { (b, a) } else { (a, b) };
        let relative = first.pose.relative_to(&second.pose);
        let mut pair = Self {
            first: first.shape.view(),
            second: second.shape,
            relative,
            origin: Vec3::ZERO,
            frame: second.pose,
            swapped,
        };
        if let View::Concave(_) = second.shape.view() {
            pair.origin = std::mem::take(&mut pair.relative.position);
            pair.frame.position = first.pose.position;
        }
        pair
    }

    #[inline]
    pub fn contacts(&self, reach: Reach, memo: &mut Memo, emit: &mut dyn FnMut(&Manifold<D3>)) {
        let (mut patch, mut child) = (Patch::new(), 0);
        match (self.first, self.second.view()) {
            (View::Convex(a), View::Convex(b)) => {
                contact::between_convex(&Posed::new(a, &self.relative), &b, reach, memo, &mut patch);
            }
            (View::Convex(a), View::Concave(surface)) => {
                return self.surface_contacts(a, surface, reach, emit);
            }
            (View::Convex(a), View::Boundary(plane)) => {
                contact::with_boundary(&Posed::new(a, &self.relative), plane, reach, &mut patch);
            }
            _ => {
                let Some((gap, piece)) = self.ray_gap(reach.margin) else { return };
                (patch.normal, child) = (gap.normal, piece);
                patch.add_on_b(gap.point, gap.separation);
            }
        }
        if !patch.points.is_empty() {
            patch.trim(reach.slop);
            emit(&self.manifold(&patch, child));
        }
    }

    #[inline(never)]
    fn surface_contacts(
        &self,
        a: Convex,
        surface: &Concave,
        reach: Reach,
        emit: &mut dyn FnMut(&Manifold<D3>),
    ) {
        let mut clusters = Clusters::new(reach.slop);
        contact::with_surface(&Posed::new(a, &self.relative), surface, self.origin, reach, &mut clusters);
        for cluster in &mut clusters.all {
            cluster.patch.trim_on_surface(reach.slop);
            emit(&self.manifold(&cluster.patch, cluster.child));
        }
    }

    /// `None` unless the first shape is a separation ray that reaches the second.
    #[inline(never)]
    fn ray_gap(&self, margin: f32) -> Option<(Gap, u32)> {
        let View::SeparationRay(ray) = self.first else { return None };
        let (gap, child) = ray.gap(&self.relative.translated(self.origin), self.second, margin)?;
        Some((Gap { point: gap.point - self.origin, ..gap }, child))
    }

    pub fn closest(&self, margin: f32, emit: &mut dyn FnMut(&Closest<D3>) -> ControlFlow<()>) {
        let View::Convex(a) = self.first else {
            if let Some((gap, child)) = self.ray_gap(margin) {
                _ = emit(&self.to_closest(&gap, child));
            }
            return;
        };
        let a = Posed::new(a, &self.relative);
        let View::Concave(surface) = self.second.view() else {
            if let Some(gap) = self.gap(&a, margin, &mut Memo::default()) {
                _ = emit(&self.to_closest(&gap, 0));
            }
            return;
        };
        surface.for_each_batch_near(self.origin, &a.bounds().grown(margin), &mut |batch, _| {
            let sifted = batch.sift(&a, Vec3::ZERO, margin);
            lanes_of(sifted.reached).try_for_each(|lane| {
                let (triangle, mut memo) = (sifted.triangle(batch, lane), Memo::along(-sifted.axis(lane)));
                match exact_gap(&a, &Core::Triangle(&triangle).into(), margin, &mut memo) {
                    Some(gap) if surface.faces(&triangle, sifted.is_behind(lane), gap.normal) => {
                        emit(&self.to_closest(&gap, triangle.index))
                    }
                    _ => ControlFlow::Continue(()),
                }
            })
        });
    }

    pub fn overlaps(&self, margin: f32) -> bool {
        // The depth of what is well inside would take the longest to find.
        if let (View::Convex(a), View::Convex(b)) = (self.first, self.second.view()) {
            let centre = self.relative.transform_point(a.centre());
            let holds_nearest =
                |half: Vec3| a.contains(self.relative.untransform_point(centre.clamp(-half, half)));
            if b.contains(centre) || matches!(b.core, Core::Cuboid(half) if holds_nearest(half)) {
                return true;
            }
        }
        let mut found = false;
        self.closest(margin, &mut |_| {
            found = true;
            ControlFlow::Break(())
        });
        found
    }

    /// Asks only the sieve, and only about a concave shape.
    pub fn may_meet(&self, motion: Vec3, margin: f32) -> bool {
        let (View::Convex(a), View::Concave(surface)) = (self.first, self.second.view()) else { return true };
        let (a, motion, mut meets) = (Posed::new(a, &self.relative), self.motion(motion), false);
        let bounds = a.bounds().grown(margin);
        // The box around a long move holds far more than the move passes.
        if motion.abs().max_element() > bounds.half_extents().max_element() {
            return true;
        }
        surface.for_each_batch_near(self.origin, &bounds.swept(motion), &mut |batch, _| {
            meets |= batch.sift(&a, motion, margin).reached != 0;
            if meets { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        meets
    }

    /// Of the first shape in the second's frame, if the caller's `a` has this one.
    fn motion(&self, of_a: Vec3) -> Vec3 {
        self.frame.rotation.unrotate(if self.swapped { -of_a } else { of_a })
    }

    /// To a second shape that is in one piece.
    fn gap(&self, a: &Posed, margin: f32, memo: &mut Memo) -> Option<Gap> {
        match self.second.view() {
            View::Convex(b) => exact_gap(a, &b, margin, memo),
            View::Boundary(plane) => Some(plane.gap(a)).filter(|gap| gap.separation <= margin),
            _ => None,
        }
    }

    /// A separation ray that is clear at the start is stopped by its tip.
    pub fn cast(&self, query: &CastQuery<D3>, emit: &mut dyn FnMut(&CastHit<D3>) -> f32) {
        let mut report = |fraction: f32, gap: &Gap, child: u32| {
            let mut closest = self.to_closest(gap, child);
            if self.swapped {
                closest.points = closest.points.map(|point| point + query.motion * fraction);
            }
            emit(&CastHit { fraction, closest })
        };
        let a = match self.first {
            View::Convex(a) => Posed::new(a, &self.relative),
            View::SeparationRay(ray) => match self.ray_gap(query.clearance) {
                Some((gap, child)) => {
                    report(0.0, &gap, child);
                    return;
                }
                None => ray.segment(&self.relative),
            },
            _ => return,
        };
        let motion = self.motion(query.motion);
        let mut query = CastQuery { motion, ..*query };
        let counted = |(fraction, gap): (f32, Gap)| match self.first {
            View::SeparationRay(ray) => Some((fraction, ray.landing(&self.relative, motion, &gap)?)),
            _ => Some((fraction, gap)),
        };
        let View::Concave(surface) = self.second.view() else {
            let mut memo = Memo::default();
            let gap_at = |offset, margin| self.gap(&a.translated(offset), margin, &mut memo);
            if let Some((fraction, gap)) = sweep::first_hit(&query, gap_at).and_then(counted) {
                report(fraction, &gap, 0);
            }
            return;
        };
        let bounds = a.bounds().grown(query.clearance + query.tolerance);
        surface.for_each_batch_along(self.origin, &bounds, motion, query.max_fraction, &mut |batch| {
            let sifted = batch.sift(&a, motion * query.max_fraction, query.clearance);
            for lane in lanes_of(sifted.reached) {
                let (triangle, mut memo) = (sifted.triangle(batch, lane), Memo::default());
                let piece = Core::Triangle(&triangle).into();
                let gap_at = |offset, margin| exact_gap(&a.translated(offset), &piece, margin, &mut memo);
                if let Some((fraction, gap)) = sweep::first_hit(&query, gap_at).and_then(counted)
                    && surface.faces(&triangle, sifted.is_behind(lane), gap.normal)
                {
                    query.max_fraction = report(fraction, &gap, triangle.index);
                }
            }
            query.max_fraction
        });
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
