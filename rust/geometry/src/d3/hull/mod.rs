//! Convex polyhedra, and the polygons and segments that flat clouds give.

mod build;
mod extreme;
mod faces;
mod outline;
mod quickhull;

pub use faces::hull_faces;
use glam::{Mat3, Vec3};
use impetus_base::prefetch_bytes;

use super::D3;
use super::mass::Moments;
use super::plane::Plane;
use super::precise::Precise;
use crate::Aabb;
use crate::tree::lanes::{Lanes, WIDTH, greater, lesser};
use crate::tree::simd::Four;

/// The most corners by which a face is clipped. A rounder face keeps those that cover most of it.
pub const MAX_FACE_CORNERS: usize = 16;

/// Above this many vertices, climbing along edges beats looking at them all.
const MAX_SCANNED: usize = 64;

#[derive(Debug)]
pub struct Hull {
    vertices: Vec<Vec3>,
    /// The first `MAX_SCANNED` vertices, which are spread over the whole hull, laid out for SIMD.
    blocks: Vec<Block>,
    /// One for each face. A polygon has a face on each side and one on each edge; a segment has none.
    planes: Vec<Plane>,
    /// Planes just off the sharp rim or tips of a thin hull. There the faces meet at so fine an angle that
    /// rounding moves their meeting far out.
    bevels: Vec<Plane>,
    /// Of each face, anticlockwise from outside.
    corners: Lists<Vec3>,
    /// Around each vertex.
    faces: Lists<u32>,
    neighbours: Lists<u32>,
    pub moments: Moments,
    pub inner_radius: f32,
    pub outer_radius: f32,
    pub is_curved: bool,
}

#[derive(Clone, Copy, Debug)]
#[repr(align(16))]
struct Block {
    x: Lanes,
    y: Lanes,
    z: Lanes,
}

impl Block {
    #[inline(always)]
    fn heights(&self, direction: Vec3) -> Four {
        let [x, y, z] = [Four::splat(direction.x), Four::splat(direction.y), Four::splat(direction.z)];
        Four(self.x) * x + Four(self.y) * y + Four(self.z) * z
    }
}

/// Many short lists in one allocation.
#[derive(Debug)]
struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Lists<T> {
    fn new(lists: impl IntoIterator<Item = Vec<T>>) -> Self {
        let (mut starts, mut items) = (vec![0], Vec::new());
        for list in lists {
            items.extend(list);
            starts.push(items.len() as u32);
        }
        Self { starts, items }
    }

    #[inline(always)]
    fn get(&self, index: usize) -> &[T] {
        &self.items[self.starts[index] as usize..self.starts[index + 1] as usize]
    }
}

impl Hull {
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    pub fn planes(&self) -> &[Plane] {
        &self.planes
    }

    /// The corners of each face, anticlockwise from outside.
    pub fn outlines(&self) -> impl Iterator<Item = &[Vec3]> {
        (0..self.planes.len()).map(|face| self.corners.get(face))
    }

    /// The hull is what lies behind all of these.
    pub fn walls(&self) -> impl Iterator<Item = &Plane> {
        self.planes.iter().chain(&self.bevels)
    }

    /// Requests what a manifold reads of a small hull. It would otherwise wait for one list after another.
    #[inline]
    pub fn prefetch(&self) {
        const MOST_VERTICES: usize = 24;
        fn request<T>(items: &[T]) {
            prefetch_bytes(items.as_ptr(), size_of_val(items));
        }
        if self.vertices.len() <= MOST_VERTICES {
            request(&self.blocks);
            request(&self.vertices);
            request(&self.faces.starts);
            request(&self.faces.items);
            request(&self.planes);
            request(&self.corners.starts);
        }
    }

    pub fn contains(&self, point: Vec3) -> bool {
        !self.planes.is_empty() && self.walls().all(|plane| plane.height_of(point) <= 0.0)
    }

    #[inline(always)]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        self.vertices[self.furthest(direction)]
    }

    #[inline(never)]
    pub fn furthest(&self, direction: Vec3) -> usize {
        let mut heights = [f32::NEG_INFINITY; WIDTH];
        let mut indices = [0_u32; WIDTH];
        let mut current: [u32; WIDTH] = std::array::from_fn(|lane| lane as u32);
        for block in &self.blocks {
            let Four(new) = block.heights(direction);
            for lane in 0..WIDTH {
                let higher = u32::from(new[lane] > heights[lane]).wrapping_neg();
                indices[lane] = (current[lane] & higher) | (indices[lane] & !higher);
                heights[lane] = greater(heights[lane], new[lane]);
                current[lane] += WIDTH as u32;
            }
        }
        let top = greater(greater(heights[3], heights[2]), greater(heights[1], heights[0]));
        let at_top = |lane: usize| indices[lane] & u32::from(heights[lane] == top).wrapping_neg();
        let best = at_top(0).max(at_top(1)).max(at_top(2).max(at_top(3))) as usize;
        if self.vertices.len() > MAX_SCANNED {
            return self.climb(best, direction);
        }
        // The last block is padded with the last vertex.
        best.min(self.vertices.len() - 1)
    }

    #[inline(never)]
    fn climb(&self, mut best: usize, direction: Vec3) -> usize {
        // In single precision, near neighbours would tie and stop the climb short.
        let height = |index: usize| Precise::from(self.vertices[index]).dot(direction.into());
        let mut top = height(best);
        loop {
            let from = best;
            for &next in self.neighbours.get(from) {
                let next_height = height(next as usize);
                if next_height > top {
                    (best, top) = (next as usize, next_height);
                }
            }
            if best == from {
                return best;
            }
        }
    }

    /// The face that best faces `direction`, of those at the furthest vertex. A segment has none.
    #[inline]
    pub fn face_index(&self, direction: Vec3) -> Option<usize> {
        let (mut best, mut alignment) = (usize::MAX, f32::NEG_INFINITY);
        for &face in self.faces.get(self.furthest(direction)) {
            let own = self.planes[face as usize].normal.dot(direction);
            best = std::hint::select_unpredictable(own > alignment, face as usize, best);
            alignment = greater(alignment, own);
        }
        (best != usize::MAX).then_some(best)
    }

    /// The normal and corners of that face.
    #[inline]
    pub fn face_towards(&self, direction: Vec3) -> (Vec3, &[Vec3]) {
        match self.face_index(direction) {
            Some(face) => (self.planes[face].normal, self.corners.get(face)),
            None => (Vec3::ZERO, &self.vertices[..2]),
        }
    }

    /// No more than how far inside the edges of `face` a point is, and negative if it is outside one.
    #[inline]
    pub fn room_on_face(&self, face: usize, point: Vec3) -> f32 {
        let (normal, corners) = (self.planes[face].normal, self.corners.get(face));
        let (mut from, mut excess) = (corners[corners.len() - 1], f32::NEG_INFINITY);
        for &to in corners {
            let side = (to - from).cross(normal);
            excess = greater(excess, side.dot(point - to) / side.abs().element_sum());
            from = to;
        }
        if corners.len() > 2 { -excess } else { -1.0 }
    }

    /// After the rotation whose rows are the columns of `rows`.
    pub fn bounds(&self, rows: &Mat3) -> Aabb<D3> {
        let axes = [rows.x_axis, rows.y_axis, rows.z_axis];
        if self.vertices.len() > MAX_SCANNED {
            let reach = |sign: f32| Vec3::from(axes.map(|axis| self.support(axis * sign).dot(axis)));
            return Aabb::new(reach(-1.0), reach(1.0));
        }
        let (mut lows, mut highs) = ([Four::splat(f32::INFINITY); 3], [Four::splat(f32::NEG_INFINITY); 3]);
        for block in &self.blocks {
            for (index, axis) in axes.into_iter().enumerate() {
                let heights = block.heights(axis);
                (lows[index], highs[index]) = (lows[index].lesser(heights), highs[index].greater(heights));
            }
        }
        let least = |Four([a, b, c, d])| lesser(lesser(d, b), lesser(c, a));
        let most = |Four([a, b, c, d])| greater(greater(d, b), greater(c, a));
        Aabb::new(lows.map(least).into(), highs.map(most).into())
    }
}
