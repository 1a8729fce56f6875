//! Up to four points of the Minkowski difference `a - b`, in double precision: a small piece near a wide
//! floor gives slender simplices whose normals single precision cannot resolve.

use glam::Vec3;

use crate::d3::convex::{Convex, Posed};
use crate::d3::precise::Precise;

#[derive(Clone, Copy, Debug, Default)]
pub struct Vertex {
    pub point: Precise,
    pub on_b: Vec3,
    /// Of the two corners.
    pub numbers: [u16; 2],
}

impl Vertex {
    /// The point of the difference that lies furthest along `direction`.
    #[inline(always)]
    pub fn support(a: &Posed, b: &Convex, direction: Vec3) -> Self {
        let (on_a, number_a) = a.local.numbered_support(a.axes.transpose_mul_vec3(direction));
        let (on_b, number_b) = b.numbered_support(-direction);
        Self { point: Precise::from(a.place(on_a)) - on_b.into(), on_b, numbers: [number_a, number_b] }
    }
}

/// The point of a simplex that is nearest to a target.
#[derive(Clone, Copy)]
pub struct Nearest {
    /// From the target.
    pub offset: Precise,
    /// A bit for each vertex of the smallest face that holds the point.
    face: u8,
}

#[derive(Clone, Copy, Debug)]
pub struct Simplex {
    pub vertices: [Vertex; 4],
    pub count: usize,
}

impl Simplex {
    pub fn new(first: Vertex) -> Self {
        Self { vertices: [first; 4], count: 1 }
    }

    pub fn triangle([a, b, c]: [Vertex; 3]) -> Self {
        Self { vertices: [a, b, c, c], count: 3 }
    }

    #[inline(always)]
    pub fn push(&mut self, vertex: Vertex) {
        self.vertices[self.count] = vertex;
        self.count += 1;
    }

    /// Keeps only the face nearest to `target`, and returns the offset from the target to it.
    /// `None`, with nothing dropped, if the target is inside.
    #[inline(always)]
    pub fn shrink_towards(&mut self, target: Precise) -> Option<Precise> {
        let point = |index: usize| self.vertices[index].point - target;
        let nearest = match self.count {
            1 => return Some(point(0)),
            2 => on_segment(point(0), point(1), [1, 2]),
            3 => on_triangle(point(0), point(1), point(2), [1, 2, 4]),
            _ => on_tetrahedron(point(0), point(1), point(2), point(3))?,
        };
        self.count = 0;
        for index in 0..4 {
            self.vertices[self.count & 3] = self.vertices[index];
            self.count += usize::from(nearest.face >> index & 1);
        }
        Some(nearest.offset)
    }

    /// The numbers of the corners of `a` (0) or `b` (1), with the last repeated to make three.
    pub fn numbers(&self, side: usize) -> [u16; 3] {
        [0, 1, 2].map(|index: usize| self.vertices[index.min(self.count - 1)].numbers[side])
    }

    /// The point of `b` that goes with the projection of `target` on this point, segment or triangle.
    pub fn witness(&self, target: Precise) -> Vec3 {
        let [first, second, third, _] = &self.vertices;
        let (u, v, offset) = (second.point - first.point, third.point - first.point, target - first.point);
        let weights = match self.count {
            1 => return first.on_b,
            2 => [offset.dot(u) / u.length_squared(), 0.0],
            _ => {
                let normal = u.cross(v);
                let scale = 1.0 / normal.length_squared();
                [offset.cross(v).dot(normal) * scale, u.cross(offset).dot(normal) * scale]
            }
        };
        let base = Precise::from(first.on_b);
        let towards = |vertex: &Vertex| Precise::from(vertex.on_b) - base;
        let point = (base + towards(second) * weights[0] + towards(third) * weights[1]).rounded();
        if point.is_finite() { point } else { first.on_b }
    }
}

#[inline(always)]
fn on_segment(a: Precise, b: Precise, bits: [u8; 2]) -> Nearest {
    let edge = b - a;
    let (along, length_squared) = (-a.dot(edge), edge.length_squared());
    if along <= 0.0 {
        Nearest { offset: a, face: bits[0] }
    } else if along >= length_squared {
        Nearest { offset: b, face: bits[1] }
    } else {
        Nearest { offset: a + edge * (along / length_squared), face: bits[0] | bits[1] }
    }
}

#[inline(always)]
fn on_triangle(a: Precise, b: Precise, c: Precise, bits: [u8; 3]) -> Nearest {
    let (ab, ac) = (b - a, c - a);
    let normal = ab.cross(ac);
    let total = normal.length_squared();
    // The barycentric weights of the target's projection, times `total`.
    let across = normal.cross(a);
    let (weight_b, weight_c) = (-across.dot(ac), across.dot(ab));
    let weight_a = total - weight_b - weight_c;
    let is_sliver = total <= 1e-20 * ab.length_squared() * ac.length_squared();
    if weight_a >= 0.0 && weight_b >= 0.0 && weight_c >= 0.0 && !is_sliver {
        return Nearest { offset: normal * (normal.dot(a) / total), face: bits[0] | bits[1] | bits[2] };
    }
    let mut best = Best::new();
    if weight_a < 0.0 || is_sliver {
        best.offer(on_segment(b, c, [bits[1], bits[2]]));
    }
    if weight_b < 0.0 || is_sliver {
        best.offer(on_segment(a, c, [bits[0], bits[2]]));
    }
    if weight_c < 0.0 || is_sliver {
        best.offer(on_segment(a, b, [bits[0], bits[1]]));
    }
    best.nearest
}

fn on_tetrahedron(a: Precise, b: Precise, c: Precise, d: Precise) -> Option<Nearest> {
    // The barycentric weights of the target, times `total`.
    let (ab, cd) = (a.cross(b), c.cross(d));
    let weights = [b.dot(cd), -a.dot(cd), d.dot(ab), -c.dot(ab)];
    let total = weights[0] + weights[1] + weights[2] + weights[3];
    let is_flat = total * total <= 1e-26 * ab.length_squared() * (c.length_squared() + d.length_squared());
    let mut outside = 0_u8;
    for (index, weight) in weights.into_iter().enumerate() {
        outside |= u8::from(weight * total < 0.0 || is_flat) << index;
    }
    if outside == 0 {
        return None;
    }
    let points = [a, b, c, d];
    let mut best = Best::new();
    while outside != 0 {
        let opposite = outside.trailing_zeros() as usize;
        outside &= outside - 1;
        let (i, j, k) = ((opposite + 1) & 3, (opposite + 2) & 3, (opposite + 3) & 3);
        best.offer(on_triangle(points[i], points[j], points[k], [1 << i, 1 << j, 1 << k]));
    }
    Some(best.nearest)
}

struct Best {
    nearest: Nearest,
    distance_squared: f64,
}

impl Best {
    #[inline(always)]
    fn new() -> Self {
        Self { nearest: Nearest { offset: Precise::ZERO, face: 1 }, distance_squared: f64::INFINITY }
    }

    #[inline(always)]
    fn offer(&mut self, nearest: Nearest) {
        let distance_squared = nearest.offset.length_squared();
        if distance_squared < self.distance_squared {
            *self = Self { nearest, distance_squared };
        }
    }
}
