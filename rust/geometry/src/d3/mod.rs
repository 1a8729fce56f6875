//! Geometry in 3D.

mod contact;
mod convex;
mod distance;
mod feature;
mod hull;
mod limits;
mod mass;
mod math;
mod oval;
mod pair;
mod plane;
mod precise;
mod ray;
mod shape;
mod sweep;

pub use math::D3;
pub use shape::Shape3;
