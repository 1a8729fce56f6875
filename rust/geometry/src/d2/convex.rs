//! The one form that every convex piece takes in a query: a polygon grown by a radius.

use std::array::from_fn;

use glam::Vec2;

use super::D2;
use crate::tree::lanes::WIDTH;
use crate::tree::simd::Four;
use crate::{Aabb, Pose, Rotation};

/// Four faces side by side. A point is outside a face if `normal · point > offset`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Planes {
    pub normal_x: Four,
    pub normal_y: Four,
    pub offset: Four,
}

impl Planes {
    #[inline(always)]
    fn along(&self, vector: Vec2) -> Four {
        self.normal_x * Four::splat(vector.x) + self.normal_y * Four::splat(vector.y)
    }

    /// Of up to four faces. Spare lanes repeat the last.
    #[inline]
    pub fn new(vertices: &[Vec2], normals: &[Vec2]) -> Self {
        let face = |lane: usize| lane.min(normals.len() - 1);
        Self {
            normal_x: Four(from_fn(|lane| normals[face(lane)].x)),
            normal_y: Four(from_fn(|lane| normals[face(lane)].y)),
            offset: Four(from_fn(|lane| normals[face(lane)].dot(vertices[face(lane)]))),
        }
    }
}

/// The points within `radius` of a convex *core*.
///
/// Face `i` runs from vertex `i` to the next, in the direction `normals[i].perp()`. A face may have no
/// length: a segment has a face at each end, so that no two normals in a row are opposite. A circle has
/// one vertex and no faces.
#[derive(Clone, Copy, Debug)]
pub(super) struct Convex<'a> {
    pub vertices: &'a [Vec2],
    pub normals: &'a [Vec2],
    pub planes: &'a [Planes],
    pub radius: f32,
}

impl<'a> Convex<'a> {
    #[inline]
    pub fn circle(radius: f32) -> Self {
        Self { vertices: &[Vec2::ZERO], normals: &[], planes: &[], radius }
    }

    #[inline]
    pub fn at(self, pose: &Pose<D2>) -> Piece<'a> {
        Piece { convex: self, pose: *pose }
    }

    #[inline]
    pub fn is_circle(&self) -> bool {
        self.normals.is_empty()
    }

    #[inline]
    pub fn next(&self, index: usize) -> usize {
        if index + 1 == self.vertices.len() { 0 } else { index + 1 }
    }

    #[inline]
    pub fn previous(&self, index: usize) -> usize {
        if index == 0 { self.vertices.len() - 1 } else { index - 1 }
    }

    /// The first of the faces that look most along `direction`; zero for a circle.
    #[inline]
    pub fn face_toward(&self, direction: Vec2) -> usize {
        self.greatest(|planes| planes.along(direction)).0
    }

    /// The first face with the greatest `measure`, and that measure.
    #[inline(always)]
    fn greatest(&self, measure: impl Fn(&Planes) -> Four) -> (usize, f32) {
        let mut best = (0, f32::NEG_INFINITY);
        for (block, planes) in self.planes.iter().enumerate() {
            let (lane, value) = measure(planes).greatest();
            best = std::hint::select_unpredictable(value > best.1, (block * WIDTH + lane, value), best);
        }
        best
    }

    /// The face that the vertices of `other`, placed in this frame, are furthest outside, and how far.
    #[inline]
    pub fn best_face(&self, other: &[Vec2], pose: &Pose<D2>) -> (usize, f32) {
        let [cos, sin] = [pose.rotation.cos, pose.rotation.sin].map(Four::splat);
        self.greatest(|planes| {
            let &Planes { normal_x: x, normal_y: y, offset } = planes;
            let turned = Planes { normal_x: x * cos + y * sin, normal_y: y * cos - x * sin, offset };
            let least = other
                .iter()
                .fold(Four::splat(f32::INFINITY), |least, &vertex| least.lesser(turned.along(vertex)));
            planes.along(pose.position) - offset + least
        })
    }
}

/// The index of the first of the vectors that reach furthest along `direction`.
#[inline]
pub(super) fn furthest(vectors: &[Vec2], direction: Vec2) -> usize {
    let mut best = (0, f32::NEG_INFINITY);
    for (index, vector) in vectors.iter().enumerate() {
        let reach = vector.dot(direction);
        best = std::hint::select_unpredictable(reach > best.1, (index, reach), best);
    }
    best.0
}

/// A face of a core, running along `normal.perp()`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Face {
    pub ends: [Vec2; 2],
    pub normal: Vec2,
}

/// A convex piece at a pose. Its methods take and give vectors in the common frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece<'a> {
    pub convex: Convex<'a>,
    pub pose: Pose<D2>,
}

impl Piece<'_> {
    #[inline]
    pub fn vertex(&self, index: usize) -> Vec2 {
        self.pose.transform_point(self.convex.vertices[index])
    }

    #[inline]
    pub fn normal(&self, index: usize) -> Vec2 {
        self.pose.rotation.rotate(self.convex.normals[index])
    }

    #[inline]
    pub fn face(&self, index: usize) -> Face {
        Face { ends: [self.vertex(index), self.vertex(self.convex.next(index))], normal: self.normal(index) }
    }

    #[inline]
    pub fn support_index(&self, direction: Vec2) -> usize {
        furthest(self.convex.vertices, self.pose.rotation.unrotate(direction))
    }

    /// The vertex of the core that is furthest along `direction`.
    #[inline]
    pub fn support(&self, direction: Vec2) -> Vec2 {
        self.vertex(self.support_index(direction))
    }

    /// The ends of the face that looks most along `direction`, or the centre of a circle twice.
    #[inline]
    pub fn support_face(&self, direction: Vec2) -> [Vec2; 2] {
        let index = self.convex.face_toward(self.pose.rotation.unrotate(direction));
        [self.vertex(index), self.vertex(self.convex.next(index))]
    }

    #[inline]
    pub fn bounds(&self) -> Aabb<D2> {
        let turned = self.convex.vertices.iter().map(|&vertex| self.pose.rotation.rotate(vertex));
        Aabb::of_points(turned).grown(self.convex.radius).translated(self.pose.position)
    }
}

/// A segment grown by a radius, which may be zero.
#[derive(Clone, Copy, Debug)]
pub(super) struct Capsule {
    pub ends: [Vec2; 2],
    /// The unit vector from the first end to the second.
    pub axis: Vec2,
    pub radius: f32,
}

impl Capsule {
    /// `None` if the ends coincide.
    #[inline]
    pub fn new(ends: [Vec2; 2], radius: f32) -> Option<Self> {
        Some(Self { ends, axis: direction(ends[1] - ends[0])?, radius })
    }

    #[inline]
    pub fn placed(&self, pose: &Pose<D2>) -> Self {
        let ends = self.ends.map(|end| pose.transform_point(end));
        Self { ends, axis: pose.rotation.rotate(self.axis), radius: self.radius }
    }
}

/// The unit vector along `vector`, exact along an axis. `None` if its square is not a normal number.
#[inline]
pub(super) fn direction(vector: Vec2) -> Option<Vec2> {
    let squared = vector.length_squared();
    squared.is_normal().then(|| vector / squared.sqrt())
}

/// Room on the stack for the core of a rectangle or a capsule.
#[derive(Clone, Copy, Debug)]
pub(super) struct Quad {
    vertices: [Vec2; 4],
    normals: [Vec2; 4],
    planes: [Planes; 1],
    radius: f32,
}

impl Quad {
    #[inline]
    pub fn rectangle(half: Vec2) -> Self {
        Self::new([-half, Vec2::new(half.x, -half.y), half, Vec2::new(-half.x, half.y)], Vec2::X, 0.0)
    }

    /// Faces 0 and 2 are its sides.
    #[inline]
    pub fn capsule(&Capsule { ends: [start, end], axis, radius }: &Capsule) -> Self {
        Self::new([start, end, end, start], axis, radius)
    }

    #[inline]
    fn new(vertices: [Vec2; 4], axis: Vec2, radius: f32) -> Self {
        let normals = [-axis.perp(), axis, axis.perp(), -axis];
        Self { vertices, normals, planes: [Planes::new(&vertices, &normals)], radius }
    }

    #[inline]
    pub fn convex(&self) -> Convex<'_> {
        Convex { vertices: &self.vertices, normals: &self.normals, planes: &self.planes, radius: self.radius }
    }
}

/// The points with `normal · point <= distance`.
#[derive(Clone, Copy, Debug)]
pub(super) struct HalfPlane {
    pub normal: Vec2,
    pub distance: f32,
}

impl HalfPlane {
    #[inline]
    pub fn placed(&self, pose: &Pose<D2>) -> Self {
        let normal = pose.rotation.rotate(self.normal);
        Self { normal, distance: self.distance + normal.dot(pose.position) }
    }

    #[inline]
    pub fn height(&self, point: Vec2) -> f32 {
        self.normal.dot(point) - self.distance
    }
}
