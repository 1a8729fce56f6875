//! Geometry in 3D.

mod batch;
mod concave;
mod contact;
mod convex;
mod distance;
mod feature;
mod hull;
mod immersion;
mod mass;
mod math;
mod outline;
mod oval;
mod pair;
mod plane;
mod precise;
mod probe;
mod ray;
mod separation_ray;
mod shape;
mod sweep;
mod triangle;
mod wheel;

pub use hull::hull_faces;
pub use math::D3;
pub use shape::Shape3;
pub use triangle::Triangle;
pub use wheel::{Footprint, WheelCast};
