//! Asks a script for the heights of its waves.

use godot::prelude::*;
use impetus_dynamics::InputError;
use impetus_geometry::WorldPoint;

use crate::backend::GodotDimension;
use crate::bridge::{Bridge, import_floats};
use crate::report::{ApiError, Result};

pub const METHOD: &str = "_get_heights";

/// No lock may be held.
pub fn ask<D: GodotDimension>(node: &Gd<Node>, points: &[WorldPoint<D>]) -> Result<Vec<f32>> {
    if points.is_empty() {
        return Ok(Vec::new());
    }
    let positions: PackedArray<D::GodotVector> = points.iter().map(|point| point.export()).collect();
    let answer = node.clone().try_call(METHOD, vslice![positions]);
    let heights = import_floats(&answer.map_err(|_| ApiError::new("it must take the positions"))?)?;
    if heights.len() != points.len() {
        let (given, asked) = (heights.len(), points.len());
        return Err(ApiError::new(format_args!("it returned {given} heights for {asked} positions")));
    }
    heights.iter().map(|&height| Ok(InputError::check_position("a height", height)?)).collect()
}
