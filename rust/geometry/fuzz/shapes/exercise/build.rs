//! Builds shapes, and checks each against its data. `None` if the data is refused.

use glam::{Vec2, Vec3};
use impetus_geometry::d2::Shape2;
use impetus_geometry::d3::Shape3;
use impetus_geometry::{Aabb, D2, D3, Dimension, Ray, Shape, ShapeKind, Vector};

/// Pieces smaller than this, or than this share of their coordinates, may be lost to rounding.
const DISTINCT: f32 = 1e-4;

fn magnitude<V: Vector>(points: &[V]) -> f32 {
    points.iter().fold(0.0, |most, point| point.abs().max_element().max(most))
}

/// Whether a ray from `target + offset` to `target - offset` hits.
fn is_hit<D: Dimension>(shape: &D::Shape, target: D::Vector, offset: D::Vector) -> bool {
    let ray = Ray { origin: target + offset, motion: -offset, max_fraction: 2.0, hit_back_faces: false };
    shape.cast_ray(&ray).is_some()
}

/// A hull reaches all its points, and does not go on beyond them.
fn hull<D: Dimension>(points: &[D::Vector]) -> Option<D::Shape> {
    let hull = D::Shape::convex_hull(points).ok()?;
    let cloud = Aabb::<D>::of_points(points.iter().copied());
    let room = DISTINCT * (magnitude(points) + 1.0);
    if hull.kind() == ShapeKind::Hollow {
        assert!(cloud.half_extents().max_element() <= room, "a hull of {cloud:?} is hollow");
        return Some(hull);
    }
    for &point in points {
        assert!(hull.nearest_point(point, room).is_some(), "{point:?} is outside the hull");
        let beyond = point + (point - points[0]) * 0.25;
        let is_in_cloud = cloud.grown(10.0 * room).contains(&Aabb::new(beyond, beyond));
        assert!(is_in_cloud || !hull.contains_point(beyond), "{beyond:?} is inside the hull");
    }
    Some(hull)
}

pub fn hull_3d(points: &[Vec3]) -> Option<Shape3> {
    hull::<D3>(points).inspect(|hull| check_faces(hull, points, magnitude(points)))
}

pub fn hull_2d(points: &[Vec2]) -> Option<Shape2> {
    hull::<D2>(points).inspect(|hull| check_segments(hull, points, magnitude(points)))
}

pub fn mesh(corners: &[Vec3], two_sided: bool) -> Option<Shape3> {
    Shape3::triangle_mesh(corners, two_sided).ok().inspect(|mesh| check_faces(mesh, corners, 0.0))
}

pub fn segments(ends: &[Vec2]) -> Option<Shape2> {
    Shape2::concave(ends).ok().inspect(|concave| check_segments(concave, ends, 0.0))
}

/// A ray through the front of each three corners hits, unless they are indistinct at their own or `scale`'s
/// magnitude.
fn check_faces(shape: &Shape3, corners: &[Vec3], scale: f32) {
    for face @ &[a, b, c] in corners.as_chunks().0 {
        let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
        let front = (c - a).cross(b - a) / longest;
        if front.length() > DISTINCT * (magnitude(face).max(scale) + 1.0) {
            assert!(is_hit::<D3>(shape, (a + b + c) / 3.0, front), "a ray misses {face:?}");
        }
    }
}

/// The same for each two ends.
fn check_segments(shape: &Shape2, ends: &[Vec2], scale: f32) {
    for segment @ &[a, b] in ends.as_chunks().0 {
        if a.distance(b) > DISTINCT * (magnitude(segment).max(scale) + 1.0) {
            assert!(is_hit::<D2>(shape, a.midpoint(b), (b - a).perp()), "a ray misses {segment:?}");
        }
    }
}

/// A ray from above finds each triangle, unless one of its corners is a hole.
pub fn height_map(width: usize, depth: usize, heights: &[f32]) -> Option<Shape3> {
    let map = Shape3::height_map(width, depth, heights).ok()?;
    let corner = Vec3::new(1.0 - width as f32, 0.0, 1.0 - depth as f32) * 0.5;
    for (x, z) in (1..depth).flat_map(|z| (1..width).map(move |x| (x - 1, z - 1))) {
        for apex in [(x, z), (x + 1, z + 1)] {
            let face = [apex, (x + 1, z), (x, z + 1)]
                .map(|(x, z)| corner + Vec3::new(x as f32, heights[z * width + x], z as f32));
            let is_solid = face.iter().all(|corner| corner.y < f32::MAX);
            let middle = (face.iter().sum::<Vec3>() / 3.0).with_y(0.0);
            assert_eq!(is_hit::<D3>(&map, middle, Vec3::Y * 2e9), is_solid, "a ray at {face:?}");
        }
    }
    Some(map)
}
