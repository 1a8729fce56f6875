//! Geometry in 2D.

mod cast;
mod convex;
mod distance;
mod manifold;
mod math;
mod pair;
mod polygon;
mod shape;

pub use math::{D2, Rot2};
pub use shape::Shape2;
