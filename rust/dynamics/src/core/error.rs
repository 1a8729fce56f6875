//! Why an edit or a query was refused. A refused call changes nothing.

use std::ops::RangeInclusive;

use impetus_geometry::{Dimension, Linear, Matrix, Pose, Position, Transform};

use crate::core::tuning::{MAX_COORDINATE, MAX_MAGNITUDE};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum InputError {
    #[error("{0} is not finite")]
    NotFinite(&'static str),
    #[error("{what} is {value:?}, outside {min:?} to {max:?}")]
    OutOfRange { what: &'static str, value: f32, min: f32, max: f32 },
    #[error("the transform is singular, or scales an axis by over a million")]
    Singular,
    #[error("there is no shape {index}: the object has {count}")]
    ShapeIndex { index: usize, count: usize },
    #[error("there is no point {index}: the mesh has {count}")]
    PointIndex { index: usize, count: usize },
    #[error("the mesh {0}")]
    Mesh(&'static str),
    #[error("over {0} pairs of bodies are near each other, and the rest do not collide until some part")]
    Crowded(usize),
}

impl InputError {
    /// Passes on a value whose components are all finite and within `range`.
    #[inline]
    pub fn check_range<T: Linear>(
        what: &'static str,
        value: T,
        range: RangeInclusive<f32>,
    ) -> Result<T, Self> {
        match value.components().iter().find(|component| !range.contains(component)) {
            None => Ok(value),
            Some(bad) if !bad.is_finite() => Err(Self::NotFinite(what)),
            Some(&value) => Err(Self::OutOfRange { what, value, min: *range.start(), max: *range.end() }),
        }
    }

    /// Passes on a value that is safe to compute with.
    #[inline]
    pub fn check<T: Linear>(what: &'static str, value: T) -> Result<T, Self> {
        Self::check_range(what, value, -MAX_MAGNITUDE..=MAX_MAGNITUDE)
    }

    #[inline]
    pub fn check_not_negative<T: Linear>(what: &'static str, value: T) -> Result<T, Self> {
        Self::check_range(what, value, 0.0..=MAX_MAGNITUDE)
    }

    /// Passes on an offset or a motion.
    #[inline]
    pub fn check_position<T: Linear>(what: &'static str, value: T) -> Result<T, Self> {
        Self::check_range(what, value, -MAX_COORDINATE..=MAX_COORDINATE)
    }

    #[inline]
    pub fn check_point<V: Linear, P: Position<V>>(what: &'static str, point: P) -> Result<P, Self> {
        Self::check_position(what, point.rounded()).and(Ok(point))
    }

    /// Splits a sound transform into its pose and its stretch.
    #[inline]
    pub fn check_transform<D: Dimension, P: Position<D::Vector>>(
        transform: &Transform<D, P>,
    ) -> Result<(Pose<D, P>, D::Matrix), Self> {
        Self::check_point("the transform's origin", transform.origin)?;
        transform.split().filter(|(_, stretch)| stretch.is_lasting_stretch()).ok_or_else(|| {
            let basis: &[f32] = bytemuck::cast_slice(std::slice::from_ref(&transform.basis));
            if basis.iter().all(|entry| entry.is_finite()) {
                Self::Singular
            } else {
                Self::NotFinite("the transform")
            }
        })
    }
}
