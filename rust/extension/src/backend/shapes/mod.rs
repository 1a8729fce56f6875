//! Godot's kinds of shape, and how the data of each becomes geometry.

pub(super) mod d2;
pub(super) mod d3;

use godot::builtin::{VarDictionary, Variant, VariantType};
use impetus_geometry::{Dimension, Shape};

use super::GodotDimension;
use crate::bridge::Bridge;
use crate::dispatch::Held;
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
    pub kind: &'static ShapeType<D>,
    pub data: Held<Variant>,
    /// This and the bias are only kept to be read back: shapes are exact, and the solver needs no tuning.
    pub margin: f32,
    pub solver_bias: f32,
}

fn ball<D: GodotDimension>(radius: &Variant) -> Result<D::Shape> {
    Ok(D::Shape::ball(f32::import_variant(radius)?)?)
}

fn cuboid<D: GodotDimension>(half_extents: &Variant) -> Result<D::Shape> {
    Ok(D::Shape::cuboid(Bridge::import_variant(half_extents)?)?)
}

/// Shape data that comes as a dictionary.
struct ShapeFields(VarDictionary);

impl ShapeFields {
    fn of(data: &Variant) -> Result<Self> {
        data.try_to().map(Self).map_err(|_| ApiError::wrong_type(VariantType::DICTIONARY, data))
    }

    fn variant(&self, key: &str) -> Result<Variant> {
        self.0.get(key).ok_or_else(|| ApiError::new(format_args!("the data has no \"{key}\"")))
    }

    fn get<T: Bridge>(&self, key: &str) -> Result<T> {
        T::import_variant(&self.variant(key)?)
    }

    /// False if the key is missing.
    fn flag(&self, key: &str) -> Result<bool> {
        self.0.get(key).map_or(Ok(false), |flag| bool::import_variant(&flag))
    }
}
