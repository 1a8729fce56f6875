//! Geometry in 2D.

mod cast;
mod cluster;
mod concave;
mod concave_pair;
mod convex;
mod distance;
mod edge_contact;
mod hull;
mod immersion;
mod manifold;
mod mass;
mod math;
mod outline;
mod pair;
mod polygon;
mod ray;
mod separation_ray;
mod shape;
mod stretch;

pub use math::{D2, Rot2};
pub use shape::Shape2;
