//! Convex polygons, laid out for queries.

use glam::Vec2;

use super::convex::{Convex, Planes, direction};
use super::mass::mass_properties;
use crate::Pose;
use crate::tree::lanes::WIDTH;

#[derive(Debug)]
pub(super) struct Polygon {
    vertices: Box<[Vec2]>,
    normals: Box<[Vec2]>,
    planes: Box<[Planes]>,
    radius: f32,
    pub centre: Vec2,
    pub inner_radius: f32,
}

impl Polygon {
    /// From the output of [`hull`](super::hull::hull). `None` if it has no area.
    pub fn new(vertices: &[Vec2], radius: f32) -> Option<Self> {
        if vertices.len() < 3 {
            return None;
        }
        let normal =
            |index: usize| Some(-direction(vertices[(index + 1) % vertices.len()] - vertices[index])?.perp());
        let normals: Box<[Vec2]> = (0..vertices.len()).map(normal).collect::<Option<_>>()?;
        let blocks = vertices.chunks(WIDTH).zip(normals.chunks(WIDTH));
        let planes = blocks.map(|(vertices, normals)| Planes::new(vertices, normals)).collect();
        let mut polygon = Self {
            vertices: vertices.into(),
            normals,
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
