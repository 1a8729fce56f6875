//! Surfaces of triangles: meshes and height maps, under any stretch.
//!
//! Neither kind stores which triangles are neighbours. Contacts find that out where they touch (see
//! `batch::seams`), which also joins T-junctions and vertices that do not quite coincide.

mod height_map;
mod mesh;
mod pierce;
mod skin;

use std::ops::ControlFlow;
use std::sync::Arc;

use glam::{Mat3, Vec3};

pub use height_map::HeightMap;
pub use mesh::Mesh;

use super::D3;
use super::batch::Batch;
use super::precise::Precise;
use super::triangle::Triangle;
use crate::{Aabb, NearestPoint, Ray, RayHit};
use pierce::Piercer;
use skin::Skin;

/// Of the largest coordinate: room for the rounding of a box that is carried between frames.
const ROUNDING: f32 = 4.0 * f32::EPSILON;

/// A move of a box, which may be a point.
#[derive(Clone, Copy)]
struct Sweep {
    bounds: Aabb<D3>,
    motion: Vec3,
    max_fraction: f32,
}

#[derive(Clone, Debug)]
enum Source {
    Mesh(Arc<Mesh>),
    HeightMap(Arc<HeightMap>),
    Skin(Box<Skin>),
}

#[derive(Clone, Copy, Debug)]
struct Stretch {
    matrix: Mat3,
    inverse: Mat3,
    mirrors: bool,
}

#[derive(Clone, Debug)]
pub struct Concave {
    source: Source,
    stretch: Option<Stretch>,
    /// Before the stretch.
    source_bounds: Aabb<D3>,
    pub two_sided: bool,
}

impl Concave {
    /// `None` if it has no triangles.
    pub fn of_mesh(mesh: Mesh, two_sided: bool) -> Option<Self> {
        Self::new(mesh.bounds, Source::Mesh(Arc::new(mesh)), two_sided)
    }

    /// `None` if it has no triangles.
    pub fn of_height_map(map: HeightMap) -> Option<Self> {
        Self::new(map.bounds, Source::HeightMap(Arc::new(map)), true)
    }

    /// `None` if it has no triangles.
    pub fn of_skin(points: &[Vec3], faces: Arc<[[u32; 3]]>) -> Option<Self> {
        let mut skin = Skin::new(faces);
        Self::new(skin.deform(points.iter().copied()), Source::Skin(Box::new(skin)), true)
    }

    pub fn deform(&mut self, points: impl Iterator<Item = Vec3>) {
        let Source::Skin(skin) = &mut self.source else { panic!("only a skin deforms") };
        self.source_bounds = skin.deform(points);
    }

    fn new(source_bounds: Aabb<D3>, source: Source, two_sided: bool) -> Option<Self> {
        (!source_bounds.is_empty()).then_some(Self { source, stretch: None, source_bounds, two_sided })
    }

    pub fn stretched(&self, stretch: &Mat3) -> Self {
        let matrix = self.stretch.map_or(*stretch, |inner| *stretch * inner.matrix);
        let stretch = Stretch { matrix, inverse: matrix.inverse(), mirrors: matrix.determinant() < 0.0 };
        Self { stretch: Some(stretch), ..self.clone() }
    }

    pub fn bounds(&self) -> Aabb<D3> {
        self.stretch.map_or(self.source_bounds, |stretch| self.source_bounds.mapped(&stretch.matrix))
    }

    pub fn is_mesh(&self) -> bool {
        matches!(self.source, Source::Mesh(_))
    }

    pub fn face_count(&self) -> usize {
        match &self.source {
            Source::Mesh(mesh) => mesh.face_count(),
            Source::HeightMap(map) => map.cell_count(),
            Source::Skin(_) => 0,
        }
    }

    /// A cell of a height map has two triangles.
    pub fn face_of(&self, child: u32) -> u32 {
        if let Source::HeightMap(_) = self.source { child / 2 } else { child }
    }

    /// Whether a contact along `normal`, which points at the triangle, is on a side that collides.
    #[inline(always)]
    pub fn faces(&self, triangle: &Triangle, is_flipped: bool, normal: Vec3) -> bool {
        /// Room for the rounding of a normal that meets an edge square on.
        const EDGE_ON: f32 = 1e-3;
        self.two_sided || normal.dot(triangle.normal) * if is_flipped { -1.0 } else { 1.0 } <= EDGE_ON
    }

    /// A box about `origin`, in the frame of the source.
    #[inline(always)]
    fn unstretched(&self, origin: Vec3, bounds: &Aabb<D3>) -> Aabb<D3> {
        let placed = bounds.translated(origin);
        let own = self.stretch.as_ref().map_or(placed, |stretch| placed.mapped(&stretch.inverse));
        own.grown(ROUNDING * own.min.abs().max(own.max.abs()).max_element())
    }

    #[inline(always)]
    fn unstretch(&self, vector: Vec3) -> Vec3 {
        self.stretch.as_ref().map_or(vector, |stretch| stretch.inverse * vector)
    }

    #[inline(always)]
    fn stretch(&self, [a, b, c]: [Vec3; 3]) -> [Vec3; 3] {
        match &self.stretch {
            None => [a, b, c],
            Some(Stretch { matrix, mirrors: false, .. }) => [*matrix * a, *matrix * b, *matrix * c],
            Some(Stretch { matrix, .. }) => [*matrix * a, *matrix * c, *matrix * b],
        }
    }

    /// Corners of the source, stretched and measured from `origin`.
    #[inline(always)]
    fn seen_from(&self, origin: Vec3, corners: [Vec3; 3]) -> [Vec3; 3] {
        let [a, b, c] = self.stretch(corners);
        [a - origin, b - origin, c - origin]
    }

    /// `None` if there is no such triangle, or it has no area.
    pub fn piece(&self, index: u32) -> Option<Triangle> {
        let corners = match &self.source {
            Source::Mesh(mesh) => mesh.corners(index),
            Source::HeightMap(map) => map.corners(index),
            Source::Skin(skin) => skin.corners(index),
        };
        Triangle::new(self.stretch(corners?), index)
    }

    #[inline(always)]
    fn query(
        &self,
        origin: Vec3,
        bounds: &Aabb<D3>,
        mut visit: impl FnMut([Vec3; 3], u32) -> ControlFlow<()>,
    ) {
        let bounds = self.unstretched(origin, bounds);
        let visit = |corners, index| visit(self.seen_from(origin, corners), index);
        match &self.source {
            Source::Mesh(mesh) => mesh.query(&bounds, visit),
            Source::HeightMap(map) => map.query(&bounds, visit),
            Source::Skin(skin) => skin.query(&bounds, visit),
        }
    }

    /// Visits at least the triangles that meet `bounds`. Both are measured from `origin`.
    pub fn for_each_near(
        &self,
        origin: Vec3,
        bounds: &Aabb<D3>,
        visit: &mut dyn FnMut(&Triangle) -> ControlFlow<()>,
    ) {
        self.query(origin, bounds, |corners, index| {
            Triangle::new(corners, index).map_or(ControlFlow::Continue(()), |triangle| visit(&triangle))
        });
    }

    /// Like `for_each_near`, in batches. `visit` is also told whether its batch is the only one.
    pub fn for_each_batch_near(
        &self,
        origin: Vec3,
        bounds: &Aabb<D3>,
        visit: &mut dyn FnMut(&Batch, bool) -> ControlFlow<()>,
    ) {
        let (mut batch, mut is_only) = (Batch::default(), true);
        self.query(
            origin,
            bounds,
            #[inline(always)]
            |corners, index| {
                if batch.is_full() {
                    is_only = false;
                    let flow = visit(&batch, false);
                    batch.clear();
                    flow?;
                }
                batch.push(corners, index);
                ControlFlow::Continue(())
            },
        );
        if !batch.is_empty() {
            _ = visit(&batch, is_only);
        }
    }

    /// The same for a moving box, roughly nearest first. `visit` returns the new `max_fraction`.
    pub fn for_each_batch_along(
        &self,
        origin: Vec3,
        bounds: &Aabb<D3>,
        motion: Vec3,
        mut max_fraction: f32,
        visit: &mut dyn FnMut(&Batch) -> f32,
    ) {
        let sweep =
            Sweep { bounds: self.unstretched(origin, bounds), motion: self.unstretch(motion), max_fraction };
        let mut batch = Batch::default();
        let gather = |corners, index| {
            batch.push(self.seen_from(origin, corners), index);
            if batch.is_full() {
                max_fraction = visit(&batch);
                batch.clear();
            }
            max_fraction
        };
        match &self.source {
            Source::Mesh(mesh) => mesh.sweep(&sweep, gather),
            Source::HeightMap(map) => map.sweep(&sweep, gather),
            Source::Skin(skin) => skin.sweep(&sweep, gather),
        }
        if !batch.is_empty() {
            visit(&batch);
        }
    }

    pub fn cast_ray(&self, ray: &Ray<D3>) -> Option<RayHit<D3>> {
        let (origin, motion) = (self.unstretch(ray.origin), self.unstretch(ray.motion));
        let mut piercer =
            Piercer::new(origin, motion, ray.max_fraction, self.two_sided && ray.hit_back_faces)?;
        // The piercer rounds each corner's offset from the origin, so it may pick a triangle that is just missed.
        let span = (self.source_bounds.min - origin).abs().max((self.source_bounds.max - origin).abs());
        let rounding = ROUNDING * span.max(origin.abs()).max_element();
        let bounds = Aabb::around(origin, Vec3::splat(rounding));
        let sweep = Sweep { bounds, motion, max_fraction: ray.max_fraction };
        match &self.source {
            Source::Mesh(mesh) => mesh.pierce(&sweep, &mut piercer),
            Source::HeightMap(map) => map.sweep(&sweep, |corners, index| piercer.try_one(corners, index)),
            Source::Skin(skin) => skin.sweep(&sweep, |corners, index| piercer.try_one(corners, index)),
        }
        let (corners, index) = piercer.pierced?;
        let [a, b, c] =
            corners.map(|corner| Precise::from(self.stretch.map_or(corner, |s| s.matrix * corner)));
        let normal =
            (b - a).cross(c - a).try_normalize().map_or(-ray.motion.normalize_or_zero(), Precise::rounded);
        Some(RayHit {
            fraction: piercer.max_fraction,
            normal: if normal.dot(ray.motion) > 0.0 { -normal } else { normal },
            face: (!matches!(self.source, Source::HeightMap(_))).then_some(index),
        })
    }

    /// Looks in ever larger boxes, so that a near answer never costs the whole surface.
    pub fn nearest_point(&self, point: Vec3, max_distance: f32) -> Option<NearestPoint<D3>> {
        /// Of the size of the surface: a few triangles of a level, and few rounds from all of it.
        const FIRST_LOOK: f32 = 1.0 / 256.0;
        let bounds = self.bounds();
        let outside = point.distance(point.max(bounds.min).min(bounds.max));
        let size = bounds.half_extents().length();
        let mut depth = FIRST_LOOK * size;
        let mut nearest = NearestPoint { position: point, distance: f32::INFINITY, child: 0 };
        loop {
            let radius = (outside + depth).min(max_distance).min(nearest.distance);
            self.for_each_near(point, &Aabb::around(Vec3::ZERO, Vec3::splat(radius)), &mut |triangle| {
                let offset = triangle.nearest(Vec3::ZERO);
                if offset.length() < nearest.distance {
                    nearest = NearestPoint {
                        position: point + offset,
                        distance: offset.length(),
                        child: triangle.index,
                    };
                }
                ControlFlow::Continue(())
            });
            if nearest.distance > radius && radius < max_distance && depth < 2.0 * size {
                depth *= 4.0;
            } else {
                return (nearest.distance <= max_distance && nearest.distance.is_finite()).then_some(nearest);
            }
        }
    }
}
