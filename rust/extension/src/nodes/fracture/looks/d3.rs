//! `MeshInstance3D`.

use glam::{Vec2, Vec3, Vec4};
use godot::classes::base_material_3d::{Flags, ShadingMode, Transparency};
use godot::classes::mesh::{ArrayFormat, ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, Material, MeshInstance3D, StandardMaterial3D};
use godot::meta::PackedElement;
use godot::prelude::*;
use impetus_gameplay::fracture::{Face, INNER, Mesh, Vertex};
use impetus_geometry::{D3, Transform};

use super::{Looks, changed_properties};
use crate::bridge::Bridge;
use crate::nodes::support::require;
use crate::report::Result;

const STYLE: &[&str] = &[
    "layers",
    "cast_shadow",
    "gi_mode",
    "transparency",
    "material_overlay",
    "visibility_range_end",
    "sorting_offset",
];

/// How much of a line shows through the body.
const HIDDEN_ALPHA: f32 = 0.2;

pub struct Cutout {
    mesh: Gd<ArrayMesh>,
    /// For each of its surfaces, that of the whole mesh, or `INNER`.
    surfaces: Vec<u32>,
}

/// The arrays of a surface.
struct Arrays(VarArray);

impl Arrays {
    fn new() -> Self {
        let mut arrays = VarArray::new();
        arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
        Self(arrays)
    }

    /// Empty if the surface has none.
    fn get<T: PackedElement>(&self, kind: ArrayType) -> PackedArray<T> {
        self.0.get(kind.ord() as usize).and_then(|array| array.try_to().ok()).unwrap_or_default()
    }

    fn set<T: PackedElement>(&mut self, kind: ArrayType, values: &[T]) {
        self.0.set(kind.ord() as usize, &PackedArray::from(values).to_variant());
    }

    /// With what a format has.
    fn of(vertices: &[&Vertex], format: ArrayFormat) -> Self {
        fn each<T>(vertices: &[&Vertex], value: impl Fn(&Vertex) -> T) -> Vec<T> {
            vertices.iter().map(|vertex| value(vertex)).collect()
        }
        let mut arrays = Self::new();
        arrays.set(ArrayType::VERTEX, &each(vertices, |vertex| vertex.position.export()));
        if format.is_set(ArrayFormat::NORMAL) {
            arrays.set(ArrayType::NORMAL, &each(vertices, |vertex| vertex.normal.export()));
            arrays.set(ArrayType::TANGENT, each(vertices, |vertex| vertex.tangent.to_array()).as_flattened());
        }
        if format.is_set(ArrayFormat::COLOR) {
            let colour =
                |&Vertex { colour, .. }: &Vertex| Color::from_rgba(colour.x, colour.y, colour.z, colour.w);
            arrays.set(ArrayType::COLOR, &each(vertices, colour));
        }
        arrays.set(ArrayType::TEX_UV, &each(vertices, |vertex| vertex.uvs[0].export()));
        if format.is_set(ArrayFormat::TEX_UV2) {
            arrays.set(ArrayType::TEX_UV2, &each(vertices, |vertex| vertex.uvs[1].export()));
        }
        arrays
    }

    fn vertices(&self, Transform { basis, origin }: Transform<D3>) -> Vec<Vertex> {
        let [positions, normals] =
            [ArrayType::VERTEX, ArrayType::NORMAL].map(|kind| self.get::<Vector3>(kind));
        let uvs = [ArrayType::TEX_UV, ArrayType::TEX_UV2].map(|kind| self.get::<Vector2>(kind));
        let (tangents, colours) = (self.get::<f32>(ArrayType::TANGENT), self.get::<Color>(ArrayType::COLOR));
        let (normals, tangents, colours) =
            (normals.as_slice(), tangents.as_slice().as_chunks().0, colours.as_slice());
        let uvs = [uvs[0].as_slice(), uvs[1].as_slice()];
        let (to_normal, handedness) = (basis.inverse().transpose(), basis.determinant().signum());
        let vertex = |(index, &position): (usize, &Vector3)| {
            let normal = normals
                .get(index)
                .map_or(Vec3::ZERO, |&normal| (to_normal * Vec3::import(normal)).normalize_or_zero());
            let [x, y, z, w] = tangents.get(index).copied().unwrap_or([1.0, 0.0, 0.0, 1.0]);
            Vertex {
                position: basis * Vec3::import(position) + origin,
                normal,
                tangent: (basis * Vec3::new(x, y, z)).normalize_or(Vec3::X).extend(w * handedness),
                colour: colours.get(index).map_or(Vec4::ONE, |&Color { r, g, b, a }| Vec4::new(r, g, b, a)),
                uvs: uvs.map(|set| set.get(index).map_or(Vec2::ZERO, |&uv| Vec2::import(uv))),
            }
        };
        positions.as_slice().iter().enumerate().map(vertex).collect()
    }
}

fn mesh_of(look: &Gd<Node>) -> Option<Gd<godot::classes::Mesh>> {
    look.clone().try_cast::<MeshInstance3D>().ok()?.get_mesh().filter(|mesh| mesh.get_surface_count() > 0)
}

impl Looks for D3 {
    type Cutout = Cutout;

    fn is_look(node: &Gd<Node>) -> bool {
        mesh_of(node).is_some()
    }

    fn fingerprint(look: &Gd<Node>) -> VarArray {
        let Some(mesh) = mesh_of(look) else { return VarArray::new() };
        let materials =
            (0..mesh.get_surface_count()).map(|surface| mesh.surface_get_material(surface).to_variant());
        materials.chain([mesh.to_variant(), mesh.get_aabb().to_variant()]).collect()
    }

    fn read(look: &Gd<Node>, transform: Transform<Self>) -> Result<Mesh> {
        let (Some(source), mut mesh) = (mesh_of(look), Mesh::default()) else { return Ok(Mesh::default()) };
        let is_mirrored = transform.basis.determinant() < 0.0;
        for surface in 0..source.get_surface_count() {
            let primitive =
                source.clone().try_cast::<ArrayMesh>().map(|mesh| mesh.surface_get_primitive_type(surface));
            require(
                primitive.unwrap_or(PrimitiveType::TRIANGLES) == PrimitiveType::TRIANGLES,
                "it is not made of triangles",
            )?;
            let arrays = Arrays(source.surface_get_arrays(surface));
            let (vertices, mut indices) =
                (arrays.vertices(transform), arrays.get::<i32>(ArrayType::INDEX).to_vec());
            if indices.is_empty() {
                indices.extend(0..vertices.len() as i32);
            }
            let turned = |&[a, b, c]: &[i32; 3]| {
                if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|corner| corner as u32)
            };
            mesh.add_surface(vertices, indices.as_chunks().0.iter().map(turned), surface as u32);
        }
        Ok(mesh)
    }

    fn cut_out(look: &Gd<Node>, share: &Mesh, inner: Option<&Gd<Material>>) -> Cutout {
        let mut cutout = Cutout { mesh: ArrayMesh::new_gd(), surfaces: Vec::new() };
        let mut faces: Vec<&Face> = share.faces.iter().collect();
        faces.sort_by_key(|face| face.surface);
        for faces in faces.chunk_by(|a, b| a.surface == b.surface) {
            let (mut vertices, mut indices) = (Vec::<&Vertex>::new(), Vec::new());
            for face in faces {
                let first = vertices.len() as i32;
                indices.extend(
                    (2..face.corners.len() as i32).flat_map(|last| [first, first + last - 1, first + last]),
                );
                vertices.extend(face.corners.iter().map(|&corner| &share.vertices[corner as usize]));
            }
            let has = |format, is_used: fn(&Vertex) -> bool| {
                if vertices.iter().any(|vertex| is_used(vertex)) { format } else { ArrayFormat::VERTEX }
            };
            let format = has(ArrayFormat::NORMAL, |vertex| vertex.normal != Vec3::ZERO)
                | has(ArrayFormat::COLOR, |vertex| !vertex.colour.abs_diff_eq(Vec4::ONE, 1e-3))
                | has(ArrayFormat::TEX_UV2, |vertex| vertex.uvs[1] != Vec2::ZERO);
            let mut arrays = Arrays::of(&vertices, format);
            arrays.set(ArrayType::INDEX, &indices);
            cutout.mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays.0);

            let surface = faces[0].surface;
            let own =
                || mesh_of(look)?.surface_get_material(if surface == INNER { 0 } else { surface as i32 });
            let material = inner.filter(|_| surface == INNER).cloned().or_else(own);
            cutout.mesh.surface_set_material(cutout.surfaces.len() as i32, material.as_ref());
            cutout.surfaces.push(surface);
        }
        cutout
    }

    fn imitate(look: &Gd<Node>, inner: Option<&Gd<Material>>) -> impl Fn(&Cutout) -> Gd<Node> + use<> {
        let (style, look) =
            (changed_properties(look, "MeshInstance3D", STYLE), look.clone().cast::<MeshInstance3D>());
        // One material for the whole node would hide the inner one.
        let (all, inner) = (look.get_material_override(), inner.cloned());
        let own = |surface| all.clone().or_else(|| look.get_surface_override_material(surface));
        let overrides: Vec<_> = (0..look.get_surface_override_material_count()).map(own).collect();
        move |cutout| {
            let mut node = MeshInstance3D::new_alloc();
            style.iter().for_each(|(name, value)| node.set(name, value));
            node.set_mesh(&cutout.mesh);
            if all.is_some() && inner.is_none() {
                node.set_material_override(all.as_ref());
                return node.upcast();
            }
            for (index, &surface) in
                (0..).zip(&cutout.surfaces).filter(|&(_, &surface)| surface != INNER || inner.is_none())
            {
                if let Some(Some(material)) =
                    overrides.get(if surface == INNER { 0 } else { surface as usize })
                {
                    node.set_surface_override_material(index, material);
                }
            }
            node.upcast()
        }
    }

    fn new_lines(ends: &[[Vec3; 2]], colour: Color) -> Gd<Node> {
        let paint = |colour| {
            let mut paint = StandardMaterial3D::new_gd();
            paint.set_shading_mode(ShadingMode::UNSHADED);
            paint.set_transparency(Transparency::ALPHA);
            paint.set_albedo(colour);
            paint
        };
        let (mut shown, mut hidden) = (paint(colour), paint(colour.with_alpha(HIDDEN_ALPHA)));
        hidden.set_flag(Flags::DISABLE_DEPTH_TEST, true);
        shown.set_next_pass(&hidden);
        let (mut arrays, mut mesh, mut node) =
            (Arrays::new(), ArrayMesh::new_gd(), MeshInstance3D::new_alloc());
        arrays
            .set(ArrayType::VERTEX, &ends.as_flattened().iter().map(|end| end.export()).collect::<Vec<_>>());
        mesh.add_surface_from_arrays(PrimitiveType::LINES, &arrays.0);
        mesh.surface_set_material(0, &shown);
        node.set_mesh(&mesh);
        node.upcast()
    }
}
