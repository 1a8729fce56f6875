//! A hull as whole polygons, for cutting it.

use glam::Vec3;

use super::Hull;
use super::outline::outline;

/// The faces of the convex hull of finite points, anticlockwise from outside. A flat cloud has one on each side.
pub fn hull_faces(points: &[Vec3]) -> Vec<Vec<Vec3>> {
    let Some(hull) = Hull::new(points) else { return Vec::new() };
    let mut members = vec![Vec::new(); hull.planes.len()];
    for (index, &vertex) in hull.vertices.iter().enumerate() {
        hull.faces.get(index).iter().for_each(|&face| members[face as usize].push(vertex));
    }
    let tolerance = f64::from(f32::EPSILON * hull.outer_radius);
    let faces = members.iter().zip(&hull.planes).filter(|(members, _)| members.len() > 2);
    faces.map(|(members, plane)| outline(members, plane.normal, tolerance, usize::MAX)).collect()
}
