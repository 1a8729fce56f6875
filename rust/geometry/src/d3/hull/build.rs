//! From a raw cloud of points to a hull with merged faces.

use glam::Vec3;

use super::extreme::{furthest, highest};
use super::outline::outline;
use super::quickhull::{self, Facet};
use super::{Block, Hull, Lists, MAX_FACE_CORNERS, MAX_SCANNED};
use crate::CURVE_COSINE;
use crate::d3::mass::Moments;
use crate::d3::plane::Plane;
use crate::d3::precise::Precise;
use crate::limits::MIN_SIZE_3D;
use crate::tree::lanes::WIDTH;

/// Of the cloud's width. Points this near a plane lie in it.
const FLATNESS: f64 = 2e-6;

/// Of the cloud's width. It keeps a small cloud far from the origin from rounding to a line.
const MAX_TOLERANCE: f64 = 0.01;

/// In roundings of a coordinate. The planes of a thicker hull overshoot it by about 1/10,000 of its width
/// at most.
const THIN: f32 = 1e4;

/// In tolerances. A bevel stands clear of the hull, so that a ray which meets a face gets that face's normal.
const BEVEL_GAP: f64 = 4.0;

/// A hull while it is built.
struct Draft {
    vertices: Vec<Vec3>,
    planes: Vec<Plane>,
    bevels: Vec<Plane>,
    corners: Vec<Vec<Vec3>>,
    faces: Vec<Vec<u32>>,
    neighbours: Vec<Vec<u32>>,
}

impl Hull {
    /// `None` if the points, which must be finite, are all in one place.
    pub fn new(points: &[Vec3]) -> Option<Self> {
        let a = furthest(points, *points.first()?).0;
        let (b, width_squared) = furthest(points, a);
        let width = width_squared.sqrt();
        if width < f64::from(MIN_SIZE_3D) {
            return None;
        }
        let rounding = f32::EPSILON * a.abs().max(b.abs()).max_element();
        let tolerance = (FLATNESS * width + f64::from(rounding)).min(MAX_TOLERANCE * width);

        let along = (Precise::from(b) - a.into()) * (1.0 / width);
        let (c, breadth_squared) = highest(points, |point| along.cross(point - a.into()).length_squared());
        // With room to spare, so that the outline of a polygon has three corners or more.
        if breadth_squared.sqrt() <= 4.0 * tolerance {
            return Some(Draft::segment(a, b).finish(Moments::without_volume(a.midpoint(b))));
        }
        let normal = along.cross(Precise::from(c) - a.into()).try_normalize()?;
        let (d, thickness) = highest(points, |point| normal.dot(point - a.into()).abs());
        let is_thin = |size: f64| size < f64::from(THIN * rounding);
        let (mut draft, moments) = if thickness <= tolerance {
            let draft = Draft::polygon(points, normal.rounded(), tolerance);
            let centre = draft.vertices.iter().sum::<Vec3>() / draft.vertices.len() as f32;
            (draft, Moments::without_volume(centre))
        } else {
            let seed =
                if normal.dot(Precise::from(d) - a.into()) < 0.0 { [a, b, c, d] } else { [b, a, c, d] };
            let seed = seed.map(|corner| points.iter().position(|&point| point == corner).unwrap_or(0));
            // Past the sharp rim of a thin hull, a point can be near every plane and yet far outside.
            let (facets, order) = quickhull::wrap(points, seed, tolerance * thickness / width);
            let mut draft = Draft::polyhedron(points, &facets, &order, tolerance);
            if is_thin(thickness) {
                draft.bevel_rim(normal.rounded(), tolerance);
            }
            let living = facets.iter().filter(|facet| facet.alive);
            (draft, Moments::of_surface(a, living.map(|facet| facet.corners.map(|index| points[index]))))
        };
        if is_thin(breadth_squared.sqrt()) {
            draft.add_bevel(along, tolerance);
            draft.add_bevel(-along, tolerance);
        }
        Some(draft.finish(moments))
    }
}

impl Draft {
    fn new(vertices: Vec<Vec3>) -> Self {
        let lists = vec![Vec::new(); vertices.len()];
        Self {
            vertices,
            planes: Vec::new(),
            bevels: Vec::new(),
            corners: Vec::new(),
            faces: lists.clone(),
            neighbours: lists,
        }
    }

    fn segment(a: Vec3, b: Vec3) -> Self {
        Self::new(vec![a, b])
    }

    fn polygon(points: &[Vec3], normal: Vec3, tolerance: f64) -> Self {
        let mut draft = Self::new(outline(points, normal, tolerance, usize::MAX));
        let count = draft.vertices.len();
        let all: Vec<usize> = (0..count).collect();
        draft.add_face(normal, &all, tolerance);
        draft.add_face(-normal, &all, tolerance);
        for from in 0..count {
            let to = (from + 1) % count;
            let outward = out_of_edge(draft.vertices[from], draft.vertices[to], normal);
            draft.add_face(outward.rounded(), &[from, to], tolerance);
            draft.neighbours[from].push(to as u32);
            draft.neighbours[to].push(from as u32);
        }
        draft
    }

    fn polyhedron(points: &[Vec3], facets: &[Facet], order: &[usize], tolerance: f64) -> Self {
        let mut living: Vec<usize> = (0..facets.len()).filter(|&index| facets[index].alive).collect();
        let mut used = vec![false; points.len()];
        for corner in living.iter().flat_map(|&index| facets[index].corners) {
            used[corner] = true;
        }
        let mut vertex_of = vec![0; points.len()];
        let mut vertices = Vec::new();
        for &point in order.iter().filter(|&&point| used[point]) {
            vertex_of[point] = vertices.len();
            vertices.push(points[point]);
        }
        let mut draft = Self::new(vertices);

        // Large facets have the truest planes, so they gather the small ones.
        let area = |index: usize| facets[index].normal().length_squared();
        living.sort_by(|&a, &b| area(b).total_cmp(&area(a)));
        let mut merged = vec![false; facets.len()];
        for &seed in &living {
            let corners = facets[seed].corners.map(|point| vertex_of[point]);
            for edge in 0..3 {
                draft.neighbours[corners[edge]].push(corners[(edge + 1) % 3] as u32);
            }
            if !merged[seed] {
                let normal = facets[seed].normal().try_normalize().unwrap_or_default();
                let group = gather_coplanar(points, facets, seed, normal, tolerance, &mut merged);
                let mut members: Vec<usize> = group
                    .iter()
                    .flat_map(|&index| facets[index].corners)
                    .map(|point| vertex_of[point])
                    .collect();
                members.sort_unstable();
                members.dedup();
                draft.add_face(normal.rounded(), &members, tolerance);
            }
        }
        draft
    }

    fn add_face(&mut self, normal: Vec3, members: &[usize], tolerance: f64) {
        let points: Vec<Vec3> = members.iter().map(|&vertex| self.vertices[vertex]).collect();
        for &vertex in members {
            self.faces[vertex].push(self.planes.len() as u32);
        }
        let distance = points.iter().map(|&point| normal.dot(point)).fold(f32::NEG_INFINITY, f32::max);
        self.planes.push(Plane { normal, distance });
        self.corners.push(outline(&points, normal, tolerance, MAX_FACE_CORNERS));
    }

    fn bevel_rim(&mut self, normal: Vec3, tolerance: f64) {
        let rim = outline(&self.vertices, normal, tolerance, usize::MAX);
        for (&from, &to) in rim.iter().zip(rim.iter().cycle().skip(1)) {
            self.add_bevel(out_of_edge(from, to, normal), tolerance);
        }
    }

    fn add_bevel(&mut self, outward: Precise, tolerance: f64) {
        let distance = highest(&self.vertices, |vertex| outward.dot(vertex)).1 + BEVEL_GAP * tolerance;
        self.bevels.push(Plane { normal: outward.rounded(), distance: distance as f32 });
    }

    fn finish(self, moments: Moments) -> Hull {
        let Self { vertices, planes, bevels, corners, faces, neighbours } = self;
        let to_block = |chunk: &[Vec3]| {
            let lanes: [Vec3; WIDTH] = std::array::from_fn(|lane| chunk[lane.min(chunk.len() - 1)]);
            Block { x: lanes.map(|v| v.x), y: lanes.map(|v| v.y), z: lanes.map(|v| v.z) }
        };
        let room = planes.iter().map(|plane| -plane.height_of(moments.centre)).fold(f32::INFINITY, f32::min);
        let is_curved = |around: &Vec<u32>| {
            let normal = |index: usize| planes[around[index] as usize].normal;
            let is_like_earlier = |one| (0..one).any(|other| normal(one).dot(normal(other)) > CURVE_COSINE);
            around.len() > MAX_FACE_CORNERS || (0..around.len()).any(is_like_earlier)
        };
        Hull {
            is_curved: faces.iter().any(is_curved),
            blocks: vertices.chunks(WIDTH).take(MAX_SCANNED / WIDTH).map(to_block).collect(),
            inner_radius: if moments.volume > 0.0 { room.max(0.0) } else { 0.0 },
            outer_radius: vertices.iter().map(|vertex| vertex.distance(moments.centre)).fold(0.0, f32::max),
            corners: Lists::new(corners),
            faces: Lists::new(faces),
            neighbours: Lists::new(neighbours),
            vertices,
            planes,
            bevels,
            moments,
        }
    }
}

/// The unit vector out of an edge of a polygon that is anticlockwise about `normal`.
fn out_of_edge(from: Vec3, to: Vec3, normal: Vec3) -> Precise {
    (Precise::from(to) - from.into()).cross(normal.into()).try_normalize().unwrap_or_default()
}

/// Marks and returns the unmerged facets that join `seed` and lie in its plane.
fn gather_coplanar(
    points: &[Vec3],
    facets: &[Facet],
    seed: usize,
    normal: Precise,
    tolerance: f64,
    merged: &mut [bool],
) -> Vec<usize> {
    let anchor = Precise::from(points[facets[seed].corners[0]]);
    let in_plane = |&point: &usize| normal.dot(anchor - points[point].into()).abs() <= tolerance;
    let mut group = vec![seed];
    merged[seed] = true;
    let mut visited = 0;
    while let Some(&from) = group.get(visited) {
        visited += 1;
        for next in facets[from].neighbours {
            let facet = &facets[next];
            if !merged[next] && facet.normal().dot(normal) > 0.0 && facet.corners.iter().all(in_plane) {
                merged[next] = true;
                group.push(next);
            }
        }
    }
    group
}
