//! What a body looks like, cut along with its shapes.

use std::collections::{BTreeSet, HashMap};

use glam::{DVec3, Vec2, Vec3, Vec4};
use smallvec::SmallVec;

use super::CutError;
use super::fill::fill;
use super::solid::{Plane, Solid, Source, bounds_of, edges, fan};

/// Of one mesh.
pub const MAX_FACES: usize = 200_000;

/// The surface of the faces that a cut makes.
pub const INNER: u32 = u32::MAX;

/// Of a mesh's size. Vertices this near are one: Godot stores imported meshes with 16 bits a coordinate.
const WELD: f64 = 3e-5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub tangent: Vec4,
    pub colour: Vec4,
    pub uvs: [Vec2; 2],
}

impl Vertex {
    pub fn at(position: Vec3) -> Self {
        Self { position, normal: Vec3::ZERO, tangent: Vec4::ZERO, colour: Vec4::ONE, uvs: [Vec2::ZERO; 2] }
    }

    /// The vertex at a point in the plane of a triangle.
    fn between([a, b, c]: [&Self; 3], point: DVec3) -> Self {
        let [u, v, w] = [a, b, c].map(|vertex| vertex.position.as_dvec3() - point);
        let areas = [v.cross(w), w.cross(u), u.cross(v)];
        let whole: DVec3 = areas.iter().sum();
        let [x, y, z] = areas.map(|area| (area.dot(whole) / whole.length_squared()) as f32);
        Self {
            position: point.as_vec3(),
            normal: (a.normal * x + b.normal * y + c.normal * z).normalize_or(a.normal),
            tangent: (a.tangent * x + b.tangent * y + c.tangent * z).with_w(a.tangent.w),
            colour: a.colour * x + b.colour * y + c.colour * z,
            uvs: [0, 1].map(|set| a.uvs[set] * x + b.uvs[set] * y + c.uvs[set] * z),
        }
    }

    /// A texture repeats once in each unit of length.
    fn on_cut(normal: Vec3, position: Vec3) -> Self {
        let across = normal.any_orthonormal_vector();
        let uv = Vec2::new(position.dot(across), position.dot(across.cross(normal)));
        Self { normal, tangent: across.extend(1.0), uvs: [uv; 2], ..Self::at(position) }
    }
}

/// A convex polygon, clockwise from the front. All that its vertices carry is linear across it.
#[derive(Clone, Debug, PartialEq)]
pub struct Face {
    pub corners: SmallVec<[u32; 4]>,
    pub surface: u32,
}

impl Face {
    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        fan(&self.corners)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub faces: Vec<Face>,
}

impl Mesh {
    /// Adds the triangles of one surface. Their corners count from its first vertex; any out of range are left out.
    pub fn add_surface(
        &mut self,
        vertices: Vec<Vertex>,
        triangles: impl Iterator<Item = [u32; 3]>,
        surface: u32,
    ) {
        let first = self.vertices.len() as u32;
        let sound =
            triangles.filter(|corners| corners.iter().all(|&corner| (corner as usize) < vertices.len()));
        self.faces.extend(
            sound.map(|corners| Face {
                corners: corners.iter().map(|corner| first + corner).collect(),
                surface,
            }),
        );
        self.vertices.extend(vertices);
    }

    /// One polygon that looks the same as a flat mesh, if there is one.
    pub fn outline(&self) -> Option<Vec<Vertex>> {
        /// In units of what a vertex carries, which for a texture are its pixels.
        const TOLERANCE: f32 = 1e-2;
        let bases = self.faces.iter().filter_map(|face| self.basis_of(face));
        let basis = bases.max_by(|&a, &b| squared_area(a).total_cmp(&squared_area(b)))?;
        let is_linear = |vertex: &Vertex| {
            let guess = Vertex::between(basis, vertex.position.as_dvec3());
            guess.uvs[0].abs_diff_eq(vertex.uvs[0], TOLERANCE)
                && guess.colour.abs_diff_eq(vertex.colour, TOLERANCE)
        };
        let twins = self.twins();
        let sides = self.faces.iter().flat_map(|face| edges(&face.corners));
        let sides: BTreeSet<[u32; 2]> = sides.map(|side| side.map(|end| twins[end as usize])).collect();
        let rim: Vec<[u32; 2]> =
            sides.iter().copied().filter(|&[from, to]| !sides.contains(&[to, from])).collect();
        let first = rim.first()?[0];
        let next = |&corner: &u32| {
            let side = rim.get(rim.partition_point(|side| side[0] < corner))?;
            (side[1] != first).then_some(side[1])
        };
        let corners = std::iter::successors(Some(first), next).take(rim.len() + 1);
        let outline: Vec<Vertex> = corners.map(|corner| self.vertices[corner as usize]).collect();
        (outline.len() == rim.len() && self.vertices.iter().all(is_linear)).then_some(outline)
    }

    pub(super) fn to_solid(&self, is_flat: bool) -> Result<Solid, CutError> {
        if self.faces.len() > MAX_FACES {
            return Err(CutError::TooManyFaces(self.faces.len()));
        }
        if !self.vertices.iter().all(|vertex| vertex.position.is_finite()) {
            return Err(CutError::NotFinite);
        }
        let twins = self.twins();
        let corners = self.faces.iter().map(|face| face.corners.iter().map(|&corner| twins[corner as usize]));
        if !is_flat && !is_closed(corners.clone()) {
            return Err(CutError::Open);
        }
        let position = |corner: u32| self.vertices[corner as usize].position.as_dvec3();
        Ok(Solid::new(corners.map(|corners| corners.map(position)), is_flat))
    }

    /// For each vertex, the first that is in the same place.
    fn twins(&self) -> Vec<u32> {
        let positions: Vec<DVec3> = self.vertices.iter().map(|vertex| vertex.position.as_dvec3()).collect();
        let [min, max] = bounds_of(positions.iter().copied());
        let reach = (max - min).max_element() * WELD;
        let cell_of = |point: DVec3| ((point - min) / (16.0 * reach) + 0.5).to_array().map(|x| x as i32);
        let mut grid = HashMap::<[i32; 3], SmallVec<[u32; 4]>>::with_capacity(positions.len());
        let twin = |(index, &position): (u32, &DVec3)| {
            let (low, high) = (cell_of(position - reach), cell_of(position + reach));
            let rows = (low[0]..=high[0]).flat_map(|x| (low[1]..=high[1]).map(move |y| (x, y)));
            let cells = rows.flat_map(|(x, y)| (low[2]..=high[2]).map(move |z| [x, y, z]));
            let mut near = cells.filter_map(|cell| grid.get(&cell)).flatten().copied();
            near.find(|&other| positions[other as usize].abs_diff_eq(position, reach)).unwrap_or_else(|| {
                grid.entry(cell_of(position)).or_default().push(index);
                index
            })
        };
        (0..).zip(&positions).map(twin).collect()
    }

    /// The face's largest triangle; `None` if it has no area.
    fn basis_of(&self, face: &Face) -> Option<[&Vertex; 3]> {
        let triangles = face.triangles().map(|corners| corners.map(|corner| &self.vertices[corner as usize]));
        let largest = triangles.max_by(|&a, &b| squared_area(a).total_cmp(&squared_area(b)));
        largest.filter(|&largest| squared_area(largest) > 0.0)
    }

    /// Emits the faces of what some planes have left of this mesh, each with its surface.
    pub(super) fn dress(&self, solid: &Solid, planes: &[Plane], mut emit: impl FnMut(&[Vertex], u32)) {
        let mut vertices = Vec::new();
        for (corners, source) in solid.polygons() {
            let Source::Face(index) = source else { continue };
            let face = &self.faces[index as usize];
            let Some(basis) = self.basis_of(face) else { continue };
            vertices.clear();
            vertices.extend(corners.iter().map(|&corner| Vertex::between(basis, corner)));
            vertices.dedup_by_key(|vertex| vertex.position);
            if vertices.len() > 2 {
                emit(&vertices, face.surface);
            }
        }
        for plane in planes {
            let lids = solid.polygons().filter(|&(_, source)| source == Source::Lid(plane.id));
            fill(&lids.map(|(corners, _)| corners).collect::<Vec<_>>(), plane, |corners| {
                vertices.clear();
                vertices
                    .extend(corners.iter().map(|at| Vertex::on_cut(plane.normal.as_vec3(), at.as_vec3())));
                emit(&vertices, INNER);
            });
        }
    }

    /// `origin` becomes the origin of the face.
    pub(super) fn add_face(&mut self, vertices: &[Vertex], surface: u32, origin: Vec3) {
        let corners = (self.vertices.len() as u32..).take(vertices.len()).collect();
        self.vertices
            .extend(vertices.iter().map(|&vertex| Vertex { position: vertex.position - origin, ..vertex }));
        self.faces.push(Face { corners, surface });
    }
}

fn squared_area(triangle: [&Vertex; 3]) -> f64 {
    let [a, b, c] = triangle.map(|vertex| vertex.position.as_dvec3());
    (b - a).cross(c - a).length_squared() / 4.0
}

/// Whether each edge is walked as often one way as the other.
fn is_closed(faces: impl Iterator<Item = impl Iterator<Item = u32>>) -> bool {
    let mut ways = [Vec::new(), Vec::new()];
    for corners in faces {
        for [from, to] in edges(&corners.collect::<SmallVec<[u32; 4]>>()).filter(|[from, to]| from != to) {
            ways[usize::from(from < to)].push(u64::from(from.min(to)) << 32 | u64::from(from.max(to)));
        }
    }
    ways.iter_mut().for_each(|way| way.sort_unstable());
    ways[0] == ways[1]
}
