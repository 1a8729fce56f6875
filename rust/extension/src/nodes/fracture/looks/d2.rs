//! `Polygon2D` and `Sprite2D`. A piece of either is a `Polygon2D`.

use glam::{Vec2, Vec4};
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{
    ArrayMesh, AtlasTexture, Geometry2D, Material, MeshInstance2D, Polygon2D, Sprite2D, Texture2D,
};
use godot::prelude::*;
use impetus_gameplay::fracture::{Mesh, Vertex};
use impetus_geometry::{D2, Transform};

use super::{Looks, changed_properties};
use crate::bridge::Bridge;
use crate::report::Result;

const STYLE: &[&str] = &[
    "color",
    "antialiased",
    "texture_offset",
    "texture_scale",
    "texture_rotation",
    "modulate",
    "self_modulate",
    "material",
    "use_parent_material",
    "texture_filter",
    "texture_repeat",
    "z_index",
    "z_as_relative",
    "light_mask",
    "visibility_layer",
];

/// What a look draws, as a `Polygon2D` without an offset would.
pub struct Drawing {
    points: PackedVector2Array,
    uvs: PackedVector2Array,
    /// Empty if it has none.
    colours: PackedColorArray,
    /// Lists of points; empty if they all make one outline.
    polygons: VarArray,
}

impl Drawing {
    fn of(look: &Gd<Node>) -> Self {
        look.clone()
            .try_cast()
            .map_or_else(|sprite| Self::of_sprite(&sprite.cast()), |polygon| Self::of_polygon(&polygon))
    }

    fn of_polygon(polygon: &Gd<Polygon2D>) -> Self {
        let (all, polygons, offset) = (polygon.get_polygon(), polygon.get_polygons(), polygon.get_offset());
        let unused =
            if polygons.is_empty() { polygon.get_internal_vertex_count().max(0) as usize } else { 0 };
        let count = all.len().saturating_sub(unused);
        let points: PackedVector2Array =
            all.as_slice()[..count].iter().map(|&point| point + offset).collect();
        let uvs = Some(polygon.get_uv()).filter(|uvs| uvs.len() == count).unwrap_or_else(|| points.clone());
        let colours =
            Some(polygon.get_vertex_colors()).filter(|colours| colours.len() == count).unwrap_or_default();
        Self { points, uvs, colours, polygons }
    }

    fn of_sprite(sprite: &Gd<Sprite2D>) -> Self {
        let (mut texture, rect) = (sprite.get_texture(), sprite.get_rect());
        let sheet =
            if sprite.is_region_enabled() { sprite.get_region_rect().position } else { Vector2::ZERO };
        let mut frame = Rect2::new(sheet + sprite.get_frame_coords().to_vector2() * rect.size, rect.size);
        // An atlas draws nothing in its margin.
        let mut drawn = frame;
        while let Some(atlas) = texture.and_then(|texture| texture.try_cast::<AtlasTexture>().ok()) {
            let region = Rect2::new(atlas.get_region().position, atlas.get_size() - atlas.get_margin().size);
            let shift = region.position - atlas.get_margin().position;
            frame.position += shift;
            drawn = Rect2::new(drawn.position + shift, drawn.size).intersect(region).unwrap_or_default();
            texture = atlas.get_atlas();
        }
        let corners = [Vector2::ZERO, Vector2::RIGHT, Vector2::ONE, Vector2::DOWN];
        let uvs = corners.map(|corner| drawn.position + drawn.size * corner);
        let [x, y] = [sprite.is_flipped_h(), sprite.is_flipped_v()]
            .map(|is_flipped| if is_flipped { -1.0 } else { 1.0 });
        let points = uvs.map(|uv| rect.center() + (uv - frame.center()) * Vector2::new(x, y));
        Self {
            points: points.into(),
            uvs: uvs.into(),
            colours: PackedColorArray::new(),
            polygons: VarArray::new(),
        }
    }

    fn triangles(&self) -> Vec<[u32; 3]> {
        let mut outlines: Vec<Vec<i32>> = self
            .polygons
            .iter_shared()
            .filter_map(|list| Some(list.try_to_relaxed::<PackedInt32Array>().ok()?.to_vec()))
            .collect();
        if self.polygons.is_empty() {
            outlines.push((0..self.points.len() as i32).collect());
        }
        let mut triangles = Vec::new();
        for mut outline in outlines {
            outline.retain(|&corner| (corner as usize) < self.points.len());
            let points = outline.iter().map(|&corner| self.points[corner as usize]).collect();
            let corners = Geometry2D::singleton().triangulate_polygon(&points);
            let own = corners.as_slice().as_chunks().0.iter();
            triangles.extend(own.map(|corners| corners.map(|corner| outline[corner as usize] as u32)));
        }
        triangles
    }
}

/// A polygon cannot draw from an atlas, only from the texture beneath.
fn texture_of(look: &Gd<Node>) -> Option<Gd<Texture2D>> {
    let beneath = |texture: &Gd<Texture2D>| texture.clone().try_cast::<AtlasTexture>().ok()?.get_atlas();
    let own = look.get("texture").try_to().ok();
    if look.is_class("Sprite2D") { std::iter::successors(own, beneath).last() } else { own }
}

impl Looks for D2 {
    type Cutout = Drawing;

    fn is_look(node: &Gd<Node>) -> bool {
        node.is_class("Polygon2D") || node.is_class("Sprite2D") && texture_of(node).is_some()
    }

    fn fingerprint(look: &Gd<Node>) -> VarArray {
        let Drawing { points, uvs, colours, polygons } = Drawing::of(look);
        varray![&points, &uvs, &colours, &polygons.duplicate_deep()]
    }

    fn read(look: &Gd<Node>, transform: Transform<Self>) -> Result<Mesh> {
        let (drawing, mut mesh) = (Drawing::of(look), Mesh::default());
        let vertex = |index| Vertex {
            uvs: [Vec2::import(drawing.uvs[index]); 2],
            colour: drawing
                .colours
                .get(index)
                .map_or(Vec4::ONE, |Color { r, g, b, a }| Vec4::new(r, g, b, a)),
            ..Vertex::at(transform.transform_point(Vec2::import(drawing.points[index])).extend(0.0))
        };
        mesh.add_surface((0..drawing.points.len()).map(vertex).collect(), drawing.triangles().into_iter(), 0);
        Ok(mesh)
    }

    fn cut_out(look: &Gd<Node>, share: &Mesh, _: Option<&Gd<Material>>) -> Drawing {
        let (outline, mut polygons) = (share.outline(), VarArray::new());
        for face in share.faces.iter().filter(|_| outline.is_none()) {
            polygons.push(
                &face.corners.iter().map(|&corner| corner as i32).collect::<PackedInt32Array>().to_variant(),
            );
        }
        let vertices = outline.as_ref().unwrap_or(&share.vertices).iter();
        let is_painted = !Drawing::of(look).colours.is_empty();
        let colour =
            |&Vertex { colour, .. }: &Vertex| Color::from_rgba(colour.x, colour.y, colour.z, colour.w);
        Drawing {
            points: vertices.clone().map(|vertex| vertex.position.truncate().export()).collect(),
            uvs: vertices.clone().map(|vertex| vertex.uvs[0].export()).collect(),
            colours: vertices.filter(|_| is_painted).map(colour).collect(),
            polygons,
        }
    }

    fn imitate(look: &Gd<Node>, _: Option<&Gd<Material>>) -> impl Fn(&Drawing) -> Gd<Node> + use<> {
        let (style, texture) = (changed_properties(look, "Polygon2D", STYLE), texture_of(look));
        move |drawing| {
            let mut polygon = Polygon2D::new_alloc();
            style.iter().for_each(|(name, value)| polygon.set(name, value));
            polygon.set_texture(texture.as_ref());
            polygon.set_polygon(&drawing.points);
            polygon.set_uv(&drawing.uvs);
            polygon.set_vertex_colors(&drawing.colours);
            polygon.set_polygons(&drawing.polygons);
            polygon.upcast()
        }
    }

    fn new_lines(ends: &[[Vec2; 2]], colour: Color) -> Gd<Node> {
        let mut arrays = VarArray::new();
        arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
        arrays.set(
            0,
            &ends.as_flattened().iter().map(|end| end.export()).collect::<PackedVector2Array>().to_variant(),
        );
        let (mut mesh, mut node) = (ArrayMesh::new_gd(), MeshInstance2D::new_alloc());
        mesh.add_surface_from_arrays(PrimitiveType::LINES, &arrays);
        node.set_mesh(&mesh);
        node.set_modulate(colour);
        node.set_z_index(godot::classes::RenderingServer::CANVAS_ITEM_Z_MAX);
        node.upcast()
    }
}
