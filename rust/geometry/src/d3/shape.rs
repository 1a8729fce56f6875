//! The shapes of 3D.

use glam::{Mat3, Vec3};

use super::D3;
use crate::*;

#[derive(Clone, Debug)]
pub struct Shape3;

#[allow(unused_variables)]
impl Shape<D3> for Shape3 {
    type Cache = u32;
    fn hollow() -> Self { Self }
    fn ball(radius: f32) -> Result<Self, ShapeError> { todo!() }
    fn cuboid(half_extents: Vec3) -> Result<Self, ShapeError> { todo!() }
    fn capsule(radius: f32, height: f32) -> Result<Self, ShapeError> { todo!() }
    fn boundary(normal: Vec3, distance: f32) -> Result<Self, ShapeError> { todo!() }
    fn convex_hull(points: &[Vec3]) -> Result<Self, ShapeError> { todo!() }
    fn stretched(&self, stretch: &Mat3) -> Self { todo!() }
    fn kind(&self) -> ShapeKind { todo!() }
    fn bounds(&self, pose: &Pose<D3>) -> Aabb<D3> { todo!() }
    fn mass_properties(&self) -> MassProperties<D3> { todo!() }
    fn inner_radius(&self) -> f32 { todo!() }
    fn is_ball(&self) -> bool { todo!() }
    fn contacts(a: &Placed<D3>, b: &Placed<D3>, reach: Reach, cache: &mut Self::Cache, emit: &mut dyn FnMut(&Manifold<D3>)) { todo!() }
    fn closest(a: &Placed<D3>, b: &Placed<D3>, reach: Reach, emit: &mut dyn FnMut(&Closest<D3>)) { todo!() }
    fn overlaps(a: &Placed<D3>, b: &Placed<D3>, reach: Reach) -> bool { todo!() }
    fn cast(a: &Placed<D3>, b: &Placed<D3>, query: &CastQuery<D3>, emit: &mut dyn FnMut(&CastHit<D3>) -> f32) { todo!() }
    fn cast_ray(&self, ray: &Ray<D3>) -> Option<RayHit<D3>> { todo!() }
    fn contains_point(&self, point: Vec3) -> bool { todo!() }
    fn nearest_point(&self, point: Vec3, max_distance: f32) -> Option<NearestPoint<D3>> { todo!() }
}
