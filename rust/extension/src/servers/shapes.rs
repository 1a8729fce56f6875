//! Making shapes and setting their data.

use godot::builtin::{VarDictionary, Variant, VariantType};
use godot::meta::ToGodot;
use impetus_dynamics::InputError;
use impetus_geometry::{Dimension, Shape};
use impetus_server::Handle;

use super::Tables;
use crate::bridge::Bridge;
use crate::dimension::GodotDimension;
use crate::dispatch::{Held, Method, methods};
use crate::report::{ApiError, Result};

/// One of Godot's kinds of shape.
pub struct ShapeType<D: Dimension> {
    /// As in `sphere_shape_create`.
    pub name: &'static str,
    /// Its value in Godot's `ShapeType`.
    pub ordinal: i32,
    pub build: fn(data: &Variant) -> Result<D::Shape>,
}

/// What Godot said about a shape.
pub struct ShapeSource<D: Dimension> {
    kind: &'static ShapeType<D>,
    data: Held<Variant>,
    /// This and the bias are only kept to be read back: shapes are exact, and the solver needs no tuning.
    pub margin: f32,
    solver_bias: f32,
}

/// That of Godot's `Shape3D`.
const DEFAULT_MARGIN: f32 = 0.04;

pub fn tables<D: GodotDimension>() -> Tables {
    let mut server = methods![D:
        shape_set_data, shape_get_data, shape_get_type, shape_set_custom_solver_bias, shape_get_custom_solver_bias,
    ];
    let creator = |kind: &'static ShapeType<D>| {
        Method::new(format!("{}_shape_create", kind.name), move || create(kind))
    };
    server.extend(D::SHAPE_TYPES.iter().map(creator));
    Tables { server, ..Tables::default() }
}

fn create<D: GodotDimension>(kind: &'static ShapeType<D>) -> Result<Handle> {
    let source = ShapeSource { kind, data: Held::default(), margin: DEFAULT_MARGIN, solver_bias: 0.0 };
    Ok(D::backend().shapes.create(source))
}

fn shape_set_data<D: GodotDimension>(shape: Handle, data: &Variant) -> Result {
    let shapes = &D::backend().shapes;
    let build = shapes.source(shape, |source| source.kind.build)?;
    let in_use = shapes.set_geometry(shape, build(data)?)?;
    let mut data = Held(unshared(data));
    shapes.edit_source(shape, |source| std::mem::swap(&mut source.data, &mut data))?;
    if in_use {
        D::server_mut().refresh_shape(shape)?;
    }
    Ok(())
}

fn shape_get_data<D: GodotDimension>(shape: Handle) -> Result<Variant> {
    Ok(unshared(&D::backend().shapes.source(shape, |source| source.data.0.clone())?))
}

/// Scripts share containers by reference, and must not change the one that a shape keeps.
fn unshared(data: &Variant) -> Variant {
    match data.get_type() {
        VariantType::DICTIONARY | VariantType::ARRAY => data.call("duplicate", &[true.to_variant()]),
        kind if kind.ord >= VariantType::PACKED_BYTE_ARRAY.ord => data.call("duplicate", &[]),
        _ => data.clone(),
    }
}

fn shape_get_type<D: GodotDimension>(shape: Handle) -> Result<i32> {
    Ok(D::backend().shapes.source(shape, |source| source.kind.ordinal)?)
}

fn shape_set_custom_solver_bias<D: GodotDimension>(shape: Handle, bias: f32) -> Result {
    let bias = InputError::check("the bias", bias)?;
    Ok(D::backend().shapes.edit_source(shape, |source| source.solver_bias = bias)?)
}

fn shape_get_custom_solver_bias<D: GodotDimension>(shape: Handle) -> Result<f32> {
    Ok(D::backend().shapes.source(shape, |source| source.solver_bias)?)
}

pub fn ball<D: GodotDimension>(radius: &Variant) -> Result<D::Shape> {
    Ok(D::Shape::ball(f32::import_variant(radius)?)?)
}

pub fn cuboid<D: GodotDimension>(half_extents: &Variant) -> Result<D::Shape> {
    Ok(D::Shape::cuboid(Bridge::import_variant(half_extents)?)?)
}

/// Shape data that comes as a dictionary.
pub struct ShapeFields(VarDictionary);

impl ShapeFields {
    pub fn of(data: &Variant) -> Result<Self> {
        data.try_to().map(Self).map_err(|_| ApiError::wrong_type(VariantType::DICTIONARY, data))
    }

    pub fn variant(&self, key: &str) -> Result<Variant> {
        self.0.get(key).ok_or_else(|| ApiError::new(format_args!("the data has no \"{key}\"")))
    }

    pub fn get<T: Bridge>(&self, key: &str) -> Result<T> {
        T::import_variant(&self.variant(key)?)
    }

    /// False if the key is missing.
    pub fn flag(&self, key: &str) -> Result<bool> {
        self.0.get(key).map_or(Ok(false), |flag| bool::import_variant(&flag))
    }
}
