//! Making shapes and setting their data.

use godot::builtin::{Variant, VariantType};
use godot::meta::ToGodot;
use impetus_dynamics::InputError;
use impetus_server::Handle;

use super::Tables;
use crate::backend::{GodotDimension, ShapeSource, ShapeType};
use crate::dispatch::{Held, Method, methods};
use crate::report::Result;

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
    let source = ShapeSource { kind, data: Held::default(), margin: 0.0, solver_bias: 0.0 };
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
