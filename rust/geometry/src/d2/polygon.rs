//! Convex polygons, laid out for queries.

use glam::Vec2;
use smallvec::SmallVec;

use super::convex::{Convex, Planes, direction};
use super::mass::mass_properties;
use crate::tree::lanes::WIDTH;
use crate::{CURVE_COSINE, Pose};

/// The sine below which a corner gets a face without length, like the end of a segment. Its own two faces
/// meet at so fine an angle that rounding moves their meeting far out.
const SHARP: f32 = 1e-3;

/// Up to this many faces lie within the polygon itself, which saves a query a wait for memory.
const FEW: usize = 8;

#[derive(Debug)]
pub(super) struct Polygon {
    vertices: SmallVec<[Vec2; FEW]>,
    normals: SmallVec<[Vec2; FEW]>,
    planes: SmallVec<[Planes; FEW / WIDTH]>,
    radius: f32,
    pub centre: Vec2,
    pub inner_radius: f32,
    pub is_curved: bool,
}

impl Polygon {
    /// From the output of [`hull`](super::hull::hull). `None` if it has no area.
    pub fn new(vertices: &[Vec2], radius: f32) -> Option<Self> {
        if vertices.len() < 3 {
            return None;
        }
        let (vertices, normals) = faces(vertices)?;
        let blocks = vertices.chunks(WIDTH).zip(normals.chunks(WIDTH));
        let planes = blocks.map(|(vertices, normals)| Planes::new(vertices, normals)).collect();
        let mut corners = normals.iter().zip(normals.iter().cycle().skip(1));
        let mut polygon = Self {
            is_curved: corners.any(|(one, next)| one.dot(*next) > CURVE_COSINE),
            vertices: vertices.into(),
            normals: normals.into(),
            planes,
            radius,
            centre: Vec2::ZERO,
            inner_radius: 0.0,
        };
        polygon.centre = mass_properties(&polygon.convex()).centre;
        let (_, height) = polygon.convex().best_face(&[Vec2::ZERO], &Pose::at(polygon.centre));
        polygon.inner_radius = (radius - height).max(0.0);
        Some(polygon)
    }

    #[inline]
    pub fn convex(&self) -> Convex<'_> {
        Convex { vertices: &self.vertices, normals: &self.normals, planes: &self.planes, radius: self.radius }
    }
}

/// The first vertex and the normal of each face. `None` if an edge has no length.
fn faces(corners: &[Vec2]) -> Option<(Vec<Vec2>, Vec<Vec2>)> {
    let along = |edge: usize| direction(corners[(edge + 1) % corners.len()] - corners[edge]);
    let mut faces = (Vec::with_capacity(corners.len()), Vec::with_capacity(corners.len()));
    let mut before = along(corners.len() - 1)?;
    for (edge, &corner) in corners.iter().enumerate() {
        let after = along(edge)?;
        if before.dot(after) < 0.0 && before.perp_dot(after) < SHARP {
            faces.extend([(corner, direction(before - after)?)]);
        }
        faces.extend([(corner, -after.perp())]);
        before = after;
    }
    Some(faces)
}
