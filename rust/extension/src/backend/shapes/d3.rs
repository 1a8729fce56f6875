//! Reads the data of 3D shapes.

use glam::Vec3;
use godot::builtin::RealConv;
use godot::builtin::{Plane, Variant, VariantType};
use godot::classes::Image;
use godot::classes::image::Format;
use godot::obj::Gd;
use impetus_geometry::d3::Shape3;
use impetus_geometry::{D3, Shape};

use super::{ShapeFields, ShapeType, ball, cuboid};
use crate::backend::GodotDimension;
use crate::bridge::{Bridge, import_floats};
use crate::report::{ApiError, Result};

pub const TYPES: &[ShapeType<D3>] = &[
    ShapeType { name: "world_boundary", ordinal: 0, build: boundary },
    ShapeType { name: "separation_ray", ordinal: 1, build: separation_ray },
    ShapeType { name: "sphere", ordinal: 2, build: ball::<D3> },
    ShapeType { name: "box", ordinal: 3, build: cuboid::<D3> },
    ShapeType { name: "capsule", ordinal: 4, build: capsule },
    ShapeType { name: "cylinder", ordinal: 5, build: cylinder },
    ShapeType { name: "convex_polygon", ordinal: 6, build: convex_hull },
    ShapeType { name: "concave_polygon", ordinal: 7, build: triangle_mesh },
    ShapeType { name: "heightmap", ordinal: 8, build: height_map },
];

fn boundary(data: &Variant) -> Result<Shape3> {
    let plane: Plane = data.try_to().map_err(|_| ApiError::wrong_type(VariantType::PLANE, data))?;
    Ok(Shape3::boundary(Vec3::import(plane.normal), plane.d.as_f32())?)
}

fn capsule(data: &Variant) -> Result<Shape3> {
    let fields = ShapeFields::of(data)?;
    Ok(Shape3::capsule(fields.get("radius")?, fields.get("height")?)?)
}

fn convex_hull(points: &Variant) -> Result<Shape3> {
    Ok(Shape3::convex_hull(&D3::import_points(points)?)?)
}

fn cylinder(data: &Variant) -> Result<Shape3> {
    let fields = ShapeFields::of(data)?;
    Ok(Shape3::cylinder(fields.get("radius")?, fields.get("height")?)?)
}

fn separation_ray(data: &Variant) -> Result<Shape3> {
    let fields = ShapeFields::of(data)?;
    Ok(Shape3::separation_ray(fields.get("length")?, fields.flag("slide_on_slope")?)?)
}

fn triangle_mesh(data: &Variant) -> Result<Shape3> {
    let fields = ShapeFields::of(data)?;
    let corners = D3::import_points(&fields.variant("faces")?)?;
    Ok(Shape3::triangle_mesh(&corners, fields.flag("backface_collision")?)?)
}

/// Ignores the least and greatest height that may come with the data: the heights themselves tell.
fn height_map(data: &Variant) -> Result<Shape3> {
    let fields = ShapeFields::of(data)?;
    let side = |key| {
        usize::try_from(fields.get::<i32>(key)?)
            .map_err(|_| ApiError::new(format_args!("the {key} is negative")))
    };
    let (width, depth, heights) = (side("width")?, side("depth")?, fields.variant("heights")?);
    let heights = match heights.try_to::<Gd<Image>>() {
        Ok(image) if image.get_format() == Format::RF => {
            // Mipmaps, if there are any, follow the pixels.
            let bytes = image.get_width() as usize * image.get_height() as usize * size_of::<f32>();
            image.get_data().subarray(..bytes).to_float32_array().to_vec()
        }
        Ok(_) => return Err(ApiError::new("the image of heights is not in FORMAT_RF")),
        Err(_) => import_floats(&heights)?,
    };
    Ok(Shape3::height_map(width, depth, &heights)?)
}
