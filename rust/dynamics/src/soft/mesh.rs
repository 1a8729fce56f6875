//! The points, triangles and springs that a mesh is made into.

use std::sync::Arc;

use glam::{Mat3, Vec3};
use impetus_base::LANES;
use impetus_geometry::d3::Shape3;
use impetus_geometry::{Aabb, D3};

use super::mean;
use super::tuning::{MAX_VERTICES, MIN_VOLUME_SHARE, WELD_SHARE};
use crate::core::InputError;

const UNUSED: u32 = u32::MAX;

/// The points of eight springs or triangles, corner by corner. Spare lanes name the point after the last.
pub(super) type Batch<const CORNERS: usize> = [[u32; LANES]; CORNERS];

#[derive(Clone, Debug, Default)]
pub struct SoftMesh {
    /// The point of each vertex.
    points: Vec<u32>,
    /// Of the points, as given.
    pub(super) positions: Vec<Vec3>,
    /// As given, but by point: clockwise from the front, and some may have collapsed.
    pub(super) triangles: Arc<[[u32; 3]]>,
    /// The triangles that have three points, anticlockwise from the front.
    pub(super) faces: Vec<[u32; 3]>,
    pub(super) face_batches: Vec<Batch<3>>,
    /// No point is twice in a batch. First come the edges and the missing diagonals of quads, then the
    /// springs across edges that resist folding.
    pub(super) springs: Vec<Batch<2>>,
    pub(super) first_fold: usize,
}

impl SoftMesh {
    /// Triangles are three indices each, clockwise from the front. Without indices, they are three vertices.
    pub fn new(vertices: &[Vec3], indices: Option<&[i32]>) -> Result<Self, InputError> {
        InputError::check_range("the number of vertices", vertices.len() as f32, 3.0..=MAX_VERTICES as f32)?;
        for &vertex in vertices {
            InputError::check_position("a vertex", vertex)?;
        }
        let corners: Vec<usize> = match indices {
            Some(indices) => indices.iter().map(|&index| index as usize).collect(),
            None => (0..vertices.len()).collect(),
        };
        if !corners.len().is_multiple_of(3) {
            return Err(InputError::Mesh("does not consist of whole triangles"));
        }
        if corners.iter().any(|&corner| corner >= vertices.len()) {
            return Err(InputError::Mesh("has an index that names no vertex"));
        }

        let (points, positions) = weld(vertices, &corners);
        let triangles: Arc<[[u32; 3]]> =
            corners.as_chunks::<3>().0.iter().map(|corners| corners.map(|corner| points[corner])).collect();
        let is_whole = |&&[a, b, c]: &&[u32; 3]| a != b && b != c && c != a;
        let faces: Vec<_> = triangles.iter().filter(is_whole).map(|&[a, b, c]| [a, c, b]).collect();
        if faces.is_empty() {
            return Err(InputError::Mesh("has no triangle with three distinct corners"));
        }

        let [edges, folds] = find_springs(&faces, &positions);
        let mut springs = coloured(&edges, positions.len());
        let first_fold = springs.len();
        springs.extend(coloured(&folds, positions.len()));
        let face_batches = batches(&faces, positions.len()).collect();
        Ok(Self { points, positions, triangles, faces, face_batches, springs, first_fold })
    }

    pub fn vertex_count(&self) -> usize {
        self.points.len()
    }

    /// The shape that queries and areas see. `None` if the mesh is empty.
    pub(super) fn surface(&self) -> Option<Shape3> {
        (!self.faces.is_empty()).then(|| Shape3::deformable(&self.positions, self.triangles.clone()))
    }

    pub(super) fn point(&self, vertex: usize) -> Result<usize, InputError> {
        match self.points.get(vertex) {
            None => Err(InputError::PointIndex { index: vertex, count: self.points.len() }),
            Some(&UNUSED) => Err(InputError::Mesh("has no triangle with that point")),
            Some(&point) => Ok(point as usize),
        }
    }

    pub(super) fn points_of_vertices(&self) -> impl Iterator<Item = Option<usize>> {
        self.points.iter().map(|&point| (point != UNUSED).then_some(point as usize))
    }

    /// Gives each point a third of the area of each of its faces, along that face's normal.
    pub(super) fn area_normals(&self, positions: &[Vec3], normals: &mut Vec<Vec3>) {
        normals.clear();
        normals.resize(positions.len(), Vec3::ZERO);
        for face in &self.faces {
            let share = area_normal(corners(face, positions)) * (1.0 / 3.0);
            face.iter().for_each(|&point| normals[point as usize] += share);
        }
    }

    /// Negative if the mesh is inside out.
    pub(super) fn volume(&self, positions: &[Vec3]) -> f32 {
        let centre = mean(positions);
        let cone = |corners: [Vec3; 3]| (corners[0] - centre).dot(area_normal(corners)) / 3.0;
        self.faces.iter().map(|face| cone(corners(face, positions))).sum()
    }
}

#[inline]
pub(super) fn corners(face: &[u32; 3], positions: &[Vec3]) -> [Vec3; 3] {
    [positions[face[0] as usize], positions[face[1] as usize], positions[face[2] as usize]]
}

#[inline]
pub(super) fn area_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a) * 0.5
}

/// The measures of a mesh at rest, after every transform that it has been given.
#[derive(Clone, Debug, Default)]
pub(super) struct Rest {
    pub basis: Mat3,
    /// By batch of springs.
    pub lengths: Vec<[f32; LANES]>,
    pub mean_edge: f32,
    pub area: f32,
    /// 1, or -1 if the mesh is inside out.
    pub outward: f32,
    pub least_volume: f32,
}

impl Rest {
    pub fn new(mesh: &SoftMesh, basis: Mat3) -> Self {
        let positions: Vec<Vec3> = mesh.positions.iter().map(|&position| basis * position).collect();
        let at = |point: u32| positions.get(point as usize).copied().unwrap_or_default();
        let measure = |[a, b]: &Batch<2>| std::array::from_fn(|lane| at(a[lane]).distance(at(b[lane])));
        let lengths: Vec<[f32; LANES]> = mesh.springs.iter().map(measure).collect();
        let edges = || lengths[..mesh.first_fold].iter().flatten().copied().filter(|&length| length > 0.0);
        let area: f32 = mesh.faces.iter().map(|face| area_normal(corners(face, &positions)).length()).sum();
        let least_volume = MIN_VOLUME_SHARE * area / 3.0 * (area / (4.0 * std::f32::consts::PI)).sqrt();
        Self {
            basis,
            mean_edge: edges().sum::<f32>() / edges().count().max(1) as f32,
            area,
            outward: if mesh.volume(&positions) < -least_volume { -1.0 } else { 1.0 },
            least_volume: least_volume.max(1e-20),
            lengths,
        }
    }
}

/// The point of each vertex, and the position of each point. Points keep the order of their first vertices.
fn weld(vertices: &[Vec3], corners: &[usize]) -> (Vec<u32>, Vec<Vec3>) {
    let size = Aabb::<D3>::of_points(vertices.iter().copied()).half_extents().max_element();
    let per_cell = 1.0 / (WELD_SHARE * size).max(1e-20);
    let cell = |&vertex: &usize| (vertices[vertex] * per_cell).round().to_array().map(|place| place as i64);
    let mut order: Vec<usize> = (0..vertices.len()).collect();
    order.sort_by_cached_key(cell);
    let mut firsts = vec![0; vertices.len()];
    for alike in order.chunk_by(|a, b| cell(a) == cell(b)) {
        alike.iter().for_each(|&vertex| firsts[vertex] = alike[0]);
    }

    let mut used = vec![false; vertices.len()];
    corners.iter().for_each(|&corner| used[firsts[corner]] = true);
    let (mut points, mut positions) = (vec![UNUSED; vertices.len()], Vec::new());
    for (vertex, &first) in firsts.iter().enumerate() {
        if used[vertex] {
            points[vertex] = positions.len() as u32;
            positions.push(vertices[vertex]);
        } else {
            points[vertex] = points[first];
        }
    }
    (points, positions)
}

/// The springs that resist stretching and shearing, and those that resist folding.
fn find_springs(faces: &[[u32; 3]], positions: &[Vec3]) -> [Vec<[u32; 2]>; 2] {
    let ordered = |a: u32, b: u32| [a.min(b), a.max(b)];
    let mut sides: Vec<([u32; 2], u32)> = faces
        .iter()
        .flat_map(|&[a, b, c]| [(ordered(a, b), c), (ordered(b, c), a), (ordered(c, a), b)])
        .collect();
    sides.sort_unstable();
    sides.dedup();

    let (mut edges, mut folds) = (Vec::new(), Vec::new());
    for around in sides.chunk_by(|a, b| a.0 == b.0) {
        let edge = around[0].0;
        edges.push(edge);
        if let &[(_, one), (_, other)] = around {
            let [a, b, c, d] = [edge[0], edge[1], one, other].map(|point| positions[point as usize]);
            // The diagonal of a quad faces a right angle on both sides. This allows 75 to 105 degrees.
            let is_square = |apex: Vec3| (a - apex).normalize().dot((b - apex).normalize()).abs() < 0.26;
            if is_square(c) && is_square(d) { &mut edges } else { &mut folds }.push(ordered(one, other));
        }
    }
    for springs in [&mut edges, &mut folds] {
        springs.sort_unstable();
        springs.dedup();
    }
    folds.retain(|fold| edges.binary_search(fold).is_err());
    [edges, folds]
}

/// Batches springs colour by colour, where no two of one colour share a point.
fn coloured(springs: &[[u32; 2]], point_count: usize) -> Vec<Batch<2>> {
    // The pole of a sphere can need more colours than a mask has bits. Those are handed out in order.
    let mut taken = vec![(0_u64, u64::BITS); point_count];
    let mut colours: Vec<Vec<[u32; 2]>> = Vec::new();
    for &spring in springs {
        let [a, b] = spring.map(|point| taken[point as usize]);
        let free = (a.0 | b.0).trailing_ones();
        let colour = if free < u64::BITS { free } else { a.1.max(b.1) };
        for point in spring {
            let (mask, next) = &mut taken[point as usize];
            (*mask, *next) = (*mask | 1_u64.unbounded_shl(colour), (*next).max(colour + 1));
        }
        colours.resize(colours.len().max(colour as usize + 1), Vec::new());
        colours[colour as usize].push(spring);
    }
    colours.iter().flat_map(|springs| batches(springs, point_count)).collect()
}

fn batches<const CORNERS: usize>(
    items: &[[u32; CORNERS]],
    point_count: usize,
) -> impl Iterator<Item = Batch<CORNERS>> {
    items.chunks(LANES).map(move |items| {
        std::array::from_fn(|corner| {
            std::array::from_fn(|lane| items.get(lane).map_or(point_count as u32, |item| item[corner]))
        })
    })
}

/// The barycentric coordinates of a position on a triangle. `None` if that has no area.
pub(super) fn shares_of(position: Vec3, [a, b, c]: [Vec3; 3]) -> Option<Vec3> {
    let normal = area_normal([a, b, c]);
    let facing = |from: Vec3, to: Vec3| area_normal([position, from, to]).dot(normal).max(0.0);
    let areas = Vec3::new(facing(b, c), facing(c, a), facing(a, b));
    Some(areas / areas.element_sum()).filter(|shares| shares.is_finite())
}
