//! Geometry in 2D.

mod math;
mod shape;

pub use math::{D2, Rot2};
pub use shape::Shape2;
