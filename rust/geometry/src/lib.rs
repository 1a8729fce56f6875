//! Shapes, mass properties, contact manifolds, casts and bounding-volume trees.
//!
//! Code that serves both dimensions is generic over [`Dimension`]; the shapes and their algorithms
//! are written once in [`d2`] and once in [`d3`], behind the [`Shape`] trait.

pub mod d2;
pub mod d3;

mod aabb;
mod dimension;
mod envelope;
mod ghost;
mod immersion;
mod limits;
mod point;
mod pose;
mod shape;
mod tree;

pub use aabb::Aabb;
pub use d2::D2;
pub use d3::D3;
pub use dimension::{Dimension, Linear, Matrix, Rotation, Vector};
pub use envelope::{Envelope, Face, Outline};
pub use ghost::{FEATURE_TILT, Feature, Lip, PARALLEL_SINE, highest_lip};
pub use immersion::{Facet, FacetSink, Immersion, Waterline};
pub use point::{
    DoublePoint, HAS_DOUBLES, Locale, Position, WorldAabb, WorldPoint, WorldPose, WorldTransform,
};
pub use pose::{Pose, Transform};
pub use shape::{
    CURVE_COSINE, CastHit, CastQuery, Closest, ContactPoint, MAX_MANIFOLD_POINTS, Manifold, MassProperties,
    NearestPoint, Placed, Ray, RayHit, Reach, Shape, ShapeError, ShapeKind,
};
pub use tree::{DynamicTree, Proxy, StaticTree};
