//! Concave polygons: loose two-sided segments in a tree, each of which knows what it joins.

use std::ops::ControlFlow;
use std::sync::Arc;

use glam::{Mat2, Vec2};

use super::D2;
use super::convex::{Capsule, direction};
use super::ray::hit_face;
use crate::{Aabb, MassProperties, NearestPoint, Pose, Ray, RayHit, StaticTree};

/// An end joins a segment within this share of its own segment's length, plus the rounding of its coordinates.
const WELD: f32 = 1e-4;

/// Segments looked at around one end, so that a pile of them at one point still builds in linear time.
const MAX_JOINED: usize = 64;

/// Of the largest coordinate: room for the rounding of a few operations on it.
const ROUNDING: f32 = 4.0 * f32::EPSILON;

const HUGE: Vec2 = Vec2::splat(Aabb::<D2>::HUGE);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Edge {
    pub ends: [Vec2; 2],
    /// The unit vector from the first end to the second; zero if they coincide.
    pub axis: Vec2,
    /// From each end to the far end of the next segment round it, either way. Zero at a free end.
    pub neighbours: [[Vec2; 2]; 2],
}

impl Edge {
    fn new(ends: [Vec2; 2]) -> Self {
        Self { ends, axis: direction(ends[1] - ends[0]).unwrap_or_default(), ..Self::default() }
    }

    #[inline]
    pub fn length(&self) -> f32 {
        self.axis.dot(self.ends[1] - self.ends[0])
    }

    #[inline]
    pub fn capsule(&self) -> Capsule {
        Capsule { ends: self.ends, axis: self.axis, radius: 0.0 }
    }

    fn bounds(&self) -> Aabb<D2> {
        if self.axis == Vec2::ZERO { Aabb::empty() } else { Aabb::of_points(self.ends) }
    }

    fn nearest_to(&self, point: Vec2) -> Vec2 {
        self.ends[0] + self.axis * self.axis.dot(point - self.ends[0]).min(self.length()).max(0.0)
    }
}

#[derive(Debug)]
struct Soup {
    /// In the order of the data. Those without length are not in the tree.
    edges: Box<[Edge]>,
    tree: StaticTree<D2>,
    bounds: Aabb<D2>,
}

impl Soup {
    /// Finds them by position, so an end that meets the middle of another segment is joined too.
    fn neighbours_of(&self, index: usize, end: usize) -> [Vec2; 2] {
        let edge = &self.edges[index];
        let (vertex, inward) = (edge.ends[end], if end == 0 { edge.axis } else { -edge.axis });
        let weld = WELD * edge.length() + ROUNDING * vertex.abs().max_element();
        let mut nearest = [(f32::INFINITY, Vec2::ZERO); 2];
        let mut joined = 0;
        self.tree.query(&Aabb::around(vertex, Vec2::splat(weld)), |other| {
            let other_edge = &self.edges[other as usize];
            if other as usize == index || other_edge.nearest_to(vertex).distance_squared(vertex) > weld * weld
            {
                return ControlFlow::Continue(());
            }
            for offset in other_edge.ends.map(|far| far - vertex) {
                let (cos, sin) = (inward.dot(offset), inward.perp_dot(offset));
                // An offset along this very segment is an overlap, not a neighbour.
                if cos >= -weld && sin.abs() <= weld {
                    continue;
                }
                // It grows with the angle, from -2 to 2.
                let turn = (1.0 - cos / (cos.abs() + sin.abs())).copysign(sin);
                for (best, turn) in nearest.iter_mut().zip([turn, -turn]) {
                    let turn = if turn < 0.0 { turn + 4.0 } else { turn };
                    if turn < best.0 {
                        *best = (turn, offset);
                    }
                }
            }
            joined += 1;
            if joined < MAX_JOINED { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        nearest.map(|(_, offset)| offset)
    }
}

/// Segments that any number of scaled copies share. A copy stretches those that a query meets.
#[derive(Clone, Debug)]
pub(super) struct Concave {
    soup: Arc<Soup>,
    stretch: Mat2,
}

impl Concave {
    /// `None` if no segment has a length.
    pub fn new(segments: &[[Vec2; 2]]) -> Option<Self> {
        let edges: Box<[Edge]> = segments.iter().copied().map(Edge::new).collect();
        let boxes: Vec<_> = edges.iter().map(Edge::bounds).collect();
        let bounds = boxes.iter().fold(Aabb::empty(), |all, one| all.union(one));
        let mut soup = Soup { edges, tree: StaticTree::new(&boxes), bounds };
        for index in (0..boxes.len()).filter(|&index| !boxes[index].is_empty()) {
            soup.edges[index].neighbours = [0, 1].map(|end| soup.neighbours_of(index, end));
        }
        (!bounds.is_empty()).then(|| Self { soup: soup.into(), stretch: Mat2::IDENTITY })
    }

    pub fn stretched(&self, stretch: &Mat2) -> Self {
        Self { soup: self.soup.clone(), stretch: *stretch * self.stretch }
    }

    #[inline]
    pub fn bounds(&self, pose: &Pose<D2>) -> Aabb<D2> {
        self.soup.bounds.mapped(&self.stretch).placed(pose)
    }

    pub fn segment_count(&self) -> usize {
        self.soup.edges.len()
    }

    pub fn segments(&self) -> impl Iterator<Item = [Vec2; 2]> {
        self.soup.edges.iter().map(|edge| edge.ends.map(|end| self.stretch * end))
    }

    pub fn mass_properties(&self) -> MassProperties<D2> {
        let bounds = self.bounds(&Pose::IDENTITY);
        let half = bounds.half_extents();
        let volume = 4.0 * half.x * half.y;
        let inertia = (volume * half.length_squared() / 3.0).min(f32::MAX);
        MassProperties { volume, centre: bounds.centre(), inertia }
    }

    /// The map back to the frame of the data; `None` if that is this frame.
    #[inline]
    fn unstretch(&self) -> Option<Mat2> {
        (self.stretch != Mat2::IDENTITY).then(|| self.stretch.inverse())
    }

    /// Stretched, and measured from `origin`. `None` if the stretch leaves it no length.
    #[inline(always)]
    fn edge(&self, child: u32, origin: Vec2, is_stretched: bool) -> Option<Edge> {
        let mut edge = self.soup.edges[child as usize];
        if is_stretched {
            edge.ends = edge.ends.map(|end| self.stretch * end);
            edge.axis = direction(self.stretch * edge.axis)?;
            edge.neighbours = edge.neighbours.map(|both| both.map(|offset| self.stretch * offset));
        }
        edge.ends = edge.ends.map(|end| end - origin);
        Some(edge)
    }

    pub fn support(&self, child: u32, direction: Vec2) -> Option<Vec2> {
        let [start, end] = self.soup.edges.get(child as usize)?.ends.map(|end| self.stretch * end);
        Some(if (end - start).dot(direction) > 0.0 { end } else { start })
    }

    /// Visits the segments near `bounds`, measured from `origin`. Both are in the shape's frame.
    #[inline]
    pub fn query(
        &self,
        bounds: &Aabb<D2>,
        origin: Vec2,
        mut visit: impl FnMut(u32, &Edge) -> ControlFlow<()>,
    ) {
        let unstretch = self.unstretch();
        // An infinite box has no centre to map.
        let finite = || Aabb::new(bounds.min.max(-HUGE), bounds.max.min(HUGE));
        let bounds = unstretch.map_or(*bounds, |map| finite().mapped(&map));
        self.soup.tree.query(&bounds, |child| {
            let edge = self.edge(child, origin, unstretch.is_some());
            edge.map_or(ControlFlow::Continue(()), |edge| visit(child, &edge))
        });
    }

    /// Like `query`, for the segments that `bounds` meets along `motion`. `visit` returns the new `max_fraction`.
    #[inline]
    pub fn sweep(
        &self,
        (bounds, motion): (&Aabb<D2>, Vec2),
        mut max_fraction: f32,
        origin: Vec2,
        mut visit: impl FnMut(u32, &Edge, f32) -> f32,
    ) {
        let unstretch = self.unstretch();
        let (bounds, motion) = unstretch.map_or((*bounds, motion), |map| {
            let rounding = ROUNDING * (bounds.centre().abs() + motion.abs()).max_element();
            (bounds.grown(rounding).mapped(&map), map * motion)
        });
        self.soup.tree.cast(&bounds, motion, max_fraction, |child| {
            if let Some(edge) = self.edge(child, origin, unstretch.is_some()) {
                max_fraction = visit(child, &edge, max_fraction);
            }
            max_fraction
        });
    }

    /// The nearest hit on either side of a segment, and which segment that is.
    pub fn cast_ray(&self, ray: &Ray<D2>) -> Option<(RayHit<D2>, u32)> {
        let mut nearest = None;
        let start = Aabb::new(ray.origin, ray.origin);
        self.sweep((&start, ray.motion), ray.max_fraction, Vec2::ZERO, |child, edge, max_fraction| {
            let normal = edge.axis.perp() * 1f32.copysign(ray.motion.perp_dot(edge.axis));
            let hit = hit_face(edge.ends, normal, &Ray { max_fraction, ..*ray }, 0.0);
            hit.map_or(max_fraction, |hit| nearest.insert((hit, child)).0.fraction)
        });
        nearest
    }

    /// Looks in ever larger boxes, so that the cost follows the distance found and not the distance allowed.
    pub fn nearest_point(&self, point: Vec2, max_distance: f32) -> Option<NearestPoint<D2>> {
        let bounds = self.bounds(&Pose::IDENTITY);
        let spacing = bounds.half_extents().length() / self.soup.edges.len() as f32;
        let mut radius =
            (point.distance(point.max(bounds.min).min(bounds.max)) + spacing).max(f32::MIN_POSITIVE);
        loop {
            let (mut nearest, mut limit) = (None, radius.min(max_distance));
            self.query(&Aabb::around(point, Vec2::splat(limit)), point, |child, edge| {
                let offset = edge.nearest_to(Vec2::ZERO);
                if offset.length() <= limit {
                    limit = offset.length();
                    nearest = Some(NearestPoint { position: point + offset, distance: limit, child });
                }
                ControlFlow::Continue(())
            });
            if nearest.is_some() || radius >= max_distance.min(HUGE.x) {
                return nearest;
            }
            radius *= 4.0;
        }
    }
}
