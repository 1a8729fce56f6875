//! Geometry in 3D.

mod math;
mod shape;

pub use math::{D3};
pub use shape::Shape3;
