//! The shapes of 2D.

use glam::{Mat2, Vec2};

use super::D2;
use crate::*;

#[derive(Clone, Debug)]
pub struct Shape2;

#[allow(unused_variables)]
impl Shape<D2> for Shape2 {
    type Cache = u32;
    fn hollow() -> Self { Self }
    fn ball(radius: f32) -> Result<Self, ShapeError> { todo!() }
    fn cuboid(half_extents: Vec2) -> Result<Self, ShapeError> { todo!() }
    fn capsule(radius: f32, height: f32) -> Result<Self, ShapeError> { todo!() }
    fn boundary(normal: Vec2, distance: f32) -> Result<Self, ShapeError> { todo!() }
    fn convex_hull(points: &[Vec2]) -> Result<Self, ShapeError> { todo!() }
    fn stretched(&self, stretch: &Mat2) -> Self { todo!() }
    fn kind(&self) -> ShapeKind { todo!() }
    fn bounds(&self, pose: &Pose<D2>) -> Aabb<D2> { todo!() }
    fn mass_properties(&self) -> MassProperties<D2> { todo!() }
    fn inner_radius(&self) -> f32 { todo!() }
    fn is_ball(&self) -> bool { todo!() }
    fn contacts(a: &Placed<D2>, b: &Placed<D2>, reach: Reach, cache: &mut Self::Cache, emit: &mut dyn FnMut(&Manifold<D2>)) { todo!() }
    fn closest(a: &Placed<D2>, b: &Placed<D2>, reach: Reach, emit: &mut dyn FnMut(&Closest<D2>)) { todo!() }
    fn overlaps(a: &Placed<D2>, b: &Placed<D2>, reach: Reach) -> bool { todo!() }
    fn cast(a: &Placed<D2>, b: &Placed<D2>, query: &CastQuery<D2>, emit: &mut dyn FnMut(&CastHit<D2>) -> f32) { todo!() }
    fn cast_ray(&self, ray: &Ray<D2>) -> Option<RayHit<D2>> { todo!() }
    fn contains_point(&self, point: Vec2) -> bool { todo!() }
    fn nearest_point(&self, point: Vec2, max_distance: f32) -> Option<NearestPoint<D2>> { todo!() }
}
