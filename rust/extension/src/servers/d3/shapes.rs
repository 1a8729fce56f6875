//! Reads the data of 3D shapes.

use glam::Vec3;
use godot::builtin::{Plane, Variant, VariantType};
use impetus_dynamics::InputError;
use impetus_geometry::d3::Shape3;
use impetus_geometry::{D3, Shape};
use impetus_server::Handle;

use crate::bridge::Bridge;
use crate::dimension::GodotDimension;
use crate::dispatch::methods;
use crate::report::{Outcome, Refusal};
use crate::servers::Tables;
use crate::servers::shapes::{Fields, ShapeType, ball, cuboid};

pub const TYPES: &[ShapeType<D3>] = &[
    ShapeType { name: "world_boundary", ordinal: 0, build: boundary },
    ShapeType {
        name: "separation_ray",
        ordinal: 1,
        build: |_| Err(Refusal::new("this shape is not supported yet")),
    },
    ShapeType { name: "sphere", ordinal: 2, build: ball::<D3> },
    ShapeType { name: "box", ordinal: 3, build: cuboid::<D3> },
    ShapeType { name: "capsule", ordinal: 4, build: capsule },
    ShapeType {
        name: "cylinder",
        ordinal: 5,
        build: |_| Err(Refusal::new("this shape is not supported yet")),
    },
    ShapeType { name: "convex_polygon", ordinal: 6, build: convex_hull },
    ShapeType {
        name: "concave_polygon",
        ordinal: 7,
        build: |_| Err(Refusal::new("this shape is not supported yet")),
    },
    ShapeType {
        name: "heightmap",
        ordinal: 8,
        build: |_| Err(Refusal::new("this shape is not supported yet")),
    },
];

pub fn tables() -> Tables {
    let server = methods![
        "custom_shape_create" => custom_shape_create,
        "shape_set_margin" => shape_set_margin,
        "shape_get_margin" => shape_get_margin,
    ];
    Tables { server, ..Tables::default() }
}

fn custom_shape_create() -> Outcome<Handle> {
    Err(Refusal::new("custom shapes are not supported"))
}

fn shape_set_margin(shape: Handle, margin: f32) -> Outcome {
    let margin = InputError::check("the margin", margin)?;
    Ok(D3::backend().shapes.edit_source(shape, |source| source.margin = margin)?)
}

fn shape_get_margin(shape: Handle) -> Outcome<f32> {
    Ok(D3::backend().shapes.source(shape, |source| source.margin)?)
}

fn boundary(data: &Variant) -> Outcome<Shape3> {
    let plane: Plane = data.try_to().map_err(|_| Refusal::wrong_type(VariantType::PLANE, data))?;
    Ok(Shape3::boundary(Vec3::import(plane.normal), plane.d)?)
}

fn capsule(data: &Variant) -> Outcome<Shape3> {
    let fields = Fields::of(data)?;
    Ok(Shape3::capsule(fields.get("radius")?, fields.get("height")?)?)
}

fn convex_hull(points: &Variant) -> Outcome<Shape3> {
    Ok(Shape3::convex_hull(&D3::import_points(points)?)?)
}
