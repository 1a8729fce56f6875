//! What only 3D shapes have.

use impetus_dynamics::InputError;
use impetus_geometry::D3;
use impetus_server::Handle;

use crate::backend::GodotDimension;
use crate::dispatch::methods;
use crate::report::{ApiError, Result};
use crate::servers::Tables;

pub fn tables() -> Tables {
    let server = methods![
        "custom_shape_create" => custom_shape_create,
        "shape_set_margin" => shape_set_margin,
        "shape_get_margin" => shape_get_margin,
    ];
    Tables { server, ..Tables::default() }
}

fn custom_shape_create() -> Result<Handle> {
    Err(ApiError::new("custom shapes are not supported"))
}

fn shape_set_margin(shape: Handle, margin: f32) -> Result {
    let margin = InputError::check("the margin", margin)?;
    Ok(D3::backend().shapes.edit_source(shape, |source| source.margin = margin)?)
}

fn shape_get_margin(shape: Handle) -> Result<f32> {
    Ok(D3::backend().shapes.source(shape, |source| source.margin)?)
}
