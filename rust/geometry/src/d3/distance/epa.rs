//! The expanding polytope algorithm: the shortest way out of a deep overlap.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::gjk::{Axis, Outcome};
use super::simplex::{Simplex, Vertex};
use crate::d3::convex::{Convex, Posed};
use crate::d3::precise::Precise;

/// Only nearly concentric round shapes use them all, and for those any axis is about as good.
const MAX_VERTICES: usize = 96;
const MAX_FACES: usize = 2 * MAX_VERTICES;

#[derive(Clone, Copy)]
struct Face {
    corners: [u8; 3],
    normal: Precise,
    distance: f64,
}

struct Polytope {
    vertices: ArrayVec<Vertex, MAX_VERTICES>,
    faces: ArrayVec<Face, MAX_FACES>,
}

/// `simplex` holds the origin, to within rounding. `best` is any axis.
#[inline(never)]
pub fn expand(a: &Posed, b: &Convex, mut simplex: Simplex, mut best: Axis, tolerance: f64) -> Outcome {
    let probe = |normal: Precise, best: &mut Axis| {
        let vertex = Vertex::support(a, b, normal.rounded());
        let depth = vertex.point.dot(normal);
        if depth < best.depth {
            *best = Axis { normal, depth };
        }
        (vertex, depth)
    };
    let touching = simplex;
    while simplex.count < 4 {
        let (vertex, depth) = probe(direction_out_of(&simplex), &mut best);
        if depth <= tolerance {
            return best.outcome(&touching, Precise::ZERO);
        }
        simplex.push(vertex);
    }

    let mut polytope = Polytope { vertices: ArrayVec::new(), faces: ArrayVec::new() };
    polytope.start(&simplex);
    while let Some(&face) = polytope.faces.iter().reduce(|a, b| if b.distance < a.distance { b } else { a }) {
        let (vertex, depth) = probe(face.normal, &mut best);
        if depth - face.distance <= tolerance || best.depth <= face.distance || polytope.add(vertex).is_none()
        {
            break;
        }
    }
    let target = best.normal * best.depth;
    best.outcome(&polytope.nearest_to(target).unwrap_or(Simplex::new(simplex.vertices[0])), target)
}

/// A unit vector square to a point, a segment or a triangle.
fn direction_out_of(simplex: &Simplex) -> Precise {
    let edge = |index: usize| simplex.vertices[index].point - simplex.vertices[0].point;
    let across_first = || Some(edge(1).try_normalize()?.rounded().any_orthonormal_vector().into());
    let direction = match simplex.count {
        1 => None,
        2 => across_first(),
        _ => edge(1).cross(edge(2)).try_normalize().or_else(across_first),
    };
    direction.unwrap_or(Vec3::NEG_Y.into())
}

impl Polytope {
    fn start(&mut self, simplex: &Simplex) {
        self.vertices.extend(simplex.vertices);
        let edge = |index: usize| simplex.vertices[index].point - simplex.vertices[0].point;
        if edge(1).cross(edge(2)).dot(edge(3)) > 0.0 {
            self.vertices.swap(0, 1);
        }
        for corners in [[0, 1, 2], [1, 0, 3], [2, 1, 3], [0, 2, 3]] {
            self.faces.extend(self.face(corners));
        }
    }

    fn face(&self, corners: [u8; 3]) -> Option<Face> {
        let point = |corner: usize| self.vertices[usize::from(corners[corner])].point;
        let normal = (point(1) - point(0)).cross(point(2) - point(0)).try_normalize()?;
        Some(Face { corners, normal, distance: normal.dot(point(0)) })
    }

    /// `None` if it can grow no further.
    fn add(&mut self, vertex: Vertex) -> Option<()> {
        let apex = self.vertices.len() as u8;
        self.vertices.try_push(vertex).ok()?;
        // Faces that the vertex lies in must all stay, whatever the rounding.
        let rounding = 1e-12 * (vertex.point.x.abs() + vertex.point.y.abs() + vertex.point.z.abs());
        let mut horizon = ArrayVec::<[u8; 2], MAX_FACES>::new();
        for index in (0..self.faces.len()).rev() {
            let face = &self.faces[index];
            if face.normal.dot(vertex.point) - face.distance > rounding {
                let [a, b, c] = self.faces.swap_remove(index).corners;
                for [from, to] in [[a, b], [b, c], [c, a]] {
                    match horizon.iter().position(|&edge| edge == [to, from]) {
                        Some(shared) => _ = horizon.swap_remove(shared),
                        None => horizon.try_push([from, to]).ok()?,
                    }
                }
            }
        }
        for &[from, to] in &horizon {
            self.faces.try_push(self.face([from, to, apex])?).ok()?;
        }
        Some(())
    }

    /// Several faces may share the nearest plane, so this looks for the one that the axis passes through.
    fn nearest_to(&self, target: Precise) -> Option<Simplex> {
        let mut nearest: Option<(f64, Simplex)> = None;
        for face in &self.faces {
            let height = face.normal.dot(target) - face.distance;
            let to_beat = nearest.as_ref().map_or(f64::INFINITY, |nearest| nearest.0);
            if height * height < to_beat {
                let mut simplex =
                    Simplex::triangle(face.corners.map(|index| self.vertices[usize::from(index)]));
                let distance_squared = simplex.shrink_towards(target)?.length_squared();
                if distance_squared < to_beat {
                    nearest = Some((distance_squared, simplex));
                }
            }
        }
        Some(nearest?.1)
    }
}
