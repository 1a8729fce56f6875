//! Reads the data of 2D shapes.

use glam::Vec2;
use godot::builtin::{AnyArray, Rect2, Variant, VariantType};
use impetus_geometry::d2::Shape2;
use impetus_geometry::{D2, Shape};

use super::{ShapeFields, ShapeType, ball, cuboid};
use crate::backend::GodotDimension;
use crate::bridge::{Bridge, import_floats};
use crate::report::{ApiError, Result};

pub const TYPES: &[ShapeType<D2>] = &[
    ShapeType { name: "world_boundary", ordinal: 0, build: boundary },
    ShapeType { name: "separation_ray", ordinal: 1, build: separation_ray },
    ShapeType { name: "segment", ordinal: 2, build: segment },
    ShapeType { name: "circle", ordinal: 3, build: ball::<D2> },
    ShapeType { name: "rectangle", ordinal: 4, build: cuboid::<D2> },
    ShapeType { name: "capsule", ordinal: 5, build: capsule },
    ShapeType { name: "convex_polygon", ordinal: 6, build: convex_hull },
    ShapeType { name: "concave_polygon", ordinal: 7, build: concave },
];

fn pair<First: Bridge, Second: Bridge>(data: &Variant) -> Result<(First, Second)> {
    let array: AnyArray = data.try_to().map_err(|_| ApiError::wrong_type(VariantType::ARRAY, data))?;
    if array.len() != 2 {
        return Err(ApiError::new(format_args!("expected 2 values, but got {}", array.len())));
    }
    Ok((First::import_variant(&array.at(0))?, Second::import_variant(&array.at(1))?))
}

fn boundary(data: &Variant) -> Result<Shape2> {
    let (normal, distance) = pair(data)?;
    Ok(Shape2::boundary(normal, distance)?)
}

/// Godot takes `Vector2(radius, height)`, and also `[height, radius]`.
fn capsule(data: &Variant) -> Result<Shape2> {
    let (height, radius) = match data.get_type() {
        VariantType::ARRAY => pair(data)?,
        _ => Vec2::import_variant(data).map(|size| (size.y, size.x))?,
    };
    Ok(Shape2::capsule(radius, height)?)
}

/// Godot takes points, and also floats that give each point and then its normal.
fn convex_hull(data: &Variant) -> Result<Shape2> {
    if ![VariantType::PACKED_FLOAT32_ARRAY, VariantType::PACKED_FLOAT64_ARRAY].contains(&data.get_type()) {
        return Ok(Shape2::convex_hull(&D2::import_points(data)?)?);
    }
    let floats = import_floats(data)?;
    let (corners, []) = floats.as_chunks::<4>() else {
        return Err(ApiError::new("expected 4 floats for each point"));
    };
    Ok(Shape2::convex_hull(&corners.iter().map(|&[x, y, ..]| Vec2::new(x, y)).collect::<Vec<_>>())?)
}

fn separation_ray(data: &Variant) -> Result<Shape2> {
    let fields = ShapeFields::of(data)?;
    Ok(Shape2::separation_ray(fields.get("length")?, fields.flag("slide_on_slope")?)?)
}

/// The `size` of the rectangle is the second end, not an offset.
fn segment(data: &Variant) -> Result<Shape2> {
    let ends: Rect2 = data.try_to().map_err(|_| ApiError::wrong_type(VariantType::RECT2, data))?;
    Ok(Shape2::segment(Bridge::import(ends.position), Bridge::import(ends.size))?)
}

fn concave(data: &Variant) -> Result<Shape2> {
    Ok(Shape2::concave(&D2::import_points(data)?)?)
}
