//! The shapes of 2D, and the queries on one shape.

use std::sync::Arc;

use glam::{Mat2, Vec2};

use super::concave::Concave;
use super::convex::{Capsule, Convex, HalfPlane, Quad, direction};
use super::hull::hull;
use super::immersion::{immerse, immerse_faces};
use super::mass::mass_properties;
use super::polygon::Polygon;
use super::ray::{hit_convex, hit_half_plane};
use super::separation_ray::SeparationRay;
use super::stretch::stretch_core;
use super::{D2, distance, outline, pair};
use crate::limits::{
    MAX_POLYGON_POINTS, MIN_SIZE_2D, check_coordinate, check_count, check_points, checked_length,
};
use crate::{
    Aabb, CastHit, CastQuery, Closest, Face, FacetSink, Immersion, Manifold, MassProperties, NearestPoint,
    Outline, Placed, Pose, Ray, RayHit, Reach, Shape, ShapeError, ShapeKind, Waterline,
};

/// Any 2D collision shape.
#[derive(Clone, Debug)]
pub struct Shape2(pub(super) Form);

#[derive(Clone, Debug)]
pub(super) enum Form {
    Hollow,
    Circle {
        radius: f32,
    },
    Rectangle {
        half: Vec2,
    },
    /// Also a segment.
    Capsule(Capsule),
    Polygon(Arc<Polygon>),
    Boundary(HalfPlane),
    Concave(Concave),
    SeparationRay(SeparationRay),
}

fn check_polygon(points: &[Vec2]) -> Result<(), ShapeError> {
    check_count("the number of points", points.len(), MAX_POLYGON_POINTS)?;
    check_points("a point", points)
}

impl Shape2 {
    pub fn segment(start: Vec2, end: Vec2) -> Result<Self, ShapeError> {
        check_points("a point", &[start, end])?;
        Ok(Self::around_segment([start, end], 0.0))
    }

    /// Each two points are a segment that collides on both sides. Its index among them is its `child`.
    pub fn concave(points: &[Vec2]) -> Result<Self, ShapeError> {
        check_polygon(points)?;
        let (segments, []) = points.as_chunks() else {
            return Err(ShapeError::Malformed("the number of points is odd, but each segment takes two"));
        };
        Ok(Self(Concave::new(segments).map_or(Form::Hollow, Form::Concave)))
    }

    /// From the origin along +y.
    pub fn separation_ray(length: f32, slide_on_slope: bool) -> Result<Self, ShapeError> {
        Ok(Self::ray_to(Vec2::Y * checked_length("the length", length, MIN_SIZE_2D)?, slide_on_slope))
    }

    fn ray_to(tip: Vec2, slide_on_slope: bool) -> Self {
        let ray = |direction: Vec2| SeparationRay { direction, length: direction.dot(tip), slide_on_slope };
        Self(direction(tip).map(ray).map_or(Form::Hollow, Form::SeparationRay))
    }

    fn circle(radius: f32) -> Self {
        Self(if radius >= MIN_SIZE_2D { Form::Circle { radius } } else { Form::Hollow })
    }

    /// Everything within `radius` of a segment. Ends that coincide are taken to be at the origin.
    fn around_segment(ends: [Vec2; 2], radius: f32) -> Self {
        Capsule::new(ends, radius).map_or(Self::circle(radius), |capsule| Self(Form::Capsule(capsule)))
    }

    /// Everything within `radius` of the hull of `points`.
    fn around_hull(points: Vec<Vec2>, radius: f32) -> Self {
        match hull(points)[..] {
            [] | [_] => Self::circle(radius),
            [start, end] => Self::around_segment([start, end], radius),
            ref corners => Polygon::new(corners, radius)
                .map_or(Self::circle(radius), |polygon| Self(Form::Polygon(polygon.into()))),
        }
    }

    /// The centroid of a convex shape.
    #[inline]
    pub(super) fn centre(&self) -> Vec2 {
        match &self.0 {
            Form::Capsule(Capsule { ends: [start, end], .. }) => (*start + *end) * 0.5,
            Form::Polygon(polygon) => polygon.centre,
            _ => Vec2::ZERO,
        }
    }

    /// `None` unless the shape is convex and bounded. `room` holds vertices that the shape does not store.
    #[inline]
    pub(super) fn convex<'a>(&'a self, room: &'a mut Option<Quad>) -> Option<Convex<'a>> {
        match &self.0 {
            Form::Circle { radius } => Some(Convex::circle(*radius)),
            Form::Rectangle { half } => Some(room.insert(Quad::rectangle(*half)).convex()),
            Form::Capsule(capsule) => Some(room.insert(Quad::capsule(capsule)).convex()),
            Form::Polygon(polygon) => Some(polygon.convex()),
            _ => None,
        }
    }
}

impl Shape<D2> for Shape2 {
    /// Which of the two shapes gave the reference face.
    type Cache = u32;

    fn hollow() -> Self {
        Self(Form::Hollow)
    }

    fn ball(radius: f32) -> Result<Self, ShapeError> {
        checked_length("the radius", radius, MIN_SIZE_2D).map(Self::circle)
    }

    fn cuboid(half_extents: Vec2) -> Result<Self, ShapeError> {
        let half = Vec2::new(
            checked_length("the width", half_extents.x, MIN_SIZE_2D)?,
            checked_length("the height", half_extents.y, MIN_SIZE_2D)?,
        );
        Ok(if half.min_element() > 0.0 {
            Self(Form::Rectangle { half })
        } else {
            Self::around_segment([-half, half], 0.0)
        })
    }

    fn capsule(radius: f32, height: f32) -> Result<Self, ShapeError> {
        let radius = checked_length("the radius", radius, MIN_SIZE_2D)?;
        let height = checked_length("the height", height, MIN_SIZE_2D)?;
        let end = Vec2::new(0.0, (0.5 * height - radius).max(0.0));
        Ok(Self::around_segment([-end, end], radius))
    }

    fn boundary(normal: Vec2, distance: f32) -> Result<Self, ShapeError> {
        check_points("the normal", &[normal])?;
        check_coordinate("the distance", distance)?;
        let length = normal.length();
        if length < MIN_SIZE_2D {
            return Ok(Self::hollow());
        }
        let distance = distance / length;
        check_coordinate("the distance", distance)?;
        Ok(Self(Form::Boundary(HalfPlane { normal: normal / length, distance })))
    }

    fn convex_hull(points: &[Vec2]) -> Result<Self, ShapeError> {
        check_polygon(points)?;
        Ok(Self::around_hull(points.to_vec(), 0.0))
    }

    fn stretched(&self, stretch: &Mat2) -> Self {
        if *stretch == Mat2::IDENTITY {
            return self.clone();
        }
        match &self.0 {
            Form::Rectangle { half } if stretch.x_axis.y == 0.0 && stretch.y_axis.x == 0.0 => {
                Self(Form::Rectangle { half: (*stretch * *half).abs() })
            }
            Form::Boundary(plane) => {
                let normal = stretch.inverse().transpose() * plane.normal;
                let length = normal.length();
                Self(Form::Boundary(HalfPlane { normal: normal / length, distance: plane.distance / length }))
            }
            Form::Concave(concave) => Self(Form::Concave(concave.stretched(stretch))),
            Form::SeparationRay(ray) => Self::ray_to(*stretch * ray.tip(), ray.slide_on_slope),
            _ => self.convex(&mut None).map_or(Self::hollow(), |convex| {
                let (points, radius) = stretch_core(&convex, stretch);
                Self::around_hull(points, radius)
            }),
        }
    }

    fn thickened(&self, skin: f32) -> Option<Self> {
        match self.0 {
            Form::Capsule(Capsule { ends, radius: 0.0, .. }) => Some(Self::around_segment(ends, skin)),
            _ => None,
        }
    }

    #[inline]
    fn kind(&self) -> ShapeKind {
        match self.0 {
            Form::Hollow => ShapeKind::Hollow,
            Form::Circle { .. } | Form::Rectangle { .. } | Form::Capsule(_) | Form::Polygon(_) => {
                ShapeKind::Convex
            }
            Form::Boundary(_) => ShapeKind::Boundary,
            Form::Concave(_) => ShapeKind::Concave,
            Form::SeparationRay(SeparationRay { slide_on_slope, .. }) => {
                ShapeKind::SeparationRay { slide_on_slope }
            }
        }
    }

    #[inline]
    fn bounds(&self, pose: &Pose<D2>) -> Aabb<D2> {
        match &self.0 {
            Form::Hollow => Aabb::empty(),
            Form::Circle { radius } => Aabb::around(pose.position, Vec2::splat(*radius)),
            Form::Rectangle { half } => {
                let reach =
                    *half * pose.rotation.cos.abs() + Vec2::new(half.y, half.x) * pose.rotation.sin.abs();
                Aabb::around(pose.position, reach)
            }
            Form::Capsule(capsule) => {
                let [start, end] = capsule.placed(pose).ends;
                Aabb::new(start.min(end), start.max(end)).grown(capsule.radius)
            }
            Form::Polygon(polygon) => polygon.convex().at(pose).bounds(),
            Form::Boundary(_) => Aabb::everything(),
            Form::Concave(concave) => concave.bounds(pose),
            Form::SeparationRay(ray) => Aabb::of_points([pose.position, pose.transform_point(ray.tip())]),
        }
    }

    fn mass_properties(&self) -> MassProperties<D2> {
        if let Form::Concave(concave) = &self.0 {
            return concave.mass_properties();
        }
        let weightless = MassProperties { volume: 0.0, centre: Vec2::ZERO, inertia: 0.0 };
        self.convex(&mut None).map_or(weightless, |convex| mass_properties(&convex))
    }

    fn inner_radius(&self) -> f32 {
        match &self.0 {
            Form::Circle { radius } | Form::Capsule(Capsule { radius, .. }) => *radius,
            Form::Rectangle { half } => half.min_element(),
            Form::Polygon(polygon) => polygon.inner_radius,
            _ => 0.0,
        }
    }

    fn rolling_radius(&self) -> f32 {
        if let Form::Rectangle { .. } = self.0 { 0.0 } else { self.inner_radius() }
    }

    #[inline]
    fn has_rim(&self) -> bool {
        matches!(&self.0, Form::Polygon(polygon) if polygon.is_curved)
    }

    fn face_count(&self) -> usize {
        if let Form::Concave(concave) = &self.0 { concave.segment_count() } else { 0 }
    }

    fn face_of(&self, child: u32) -> u32 {
        child
    }

    fn immerse(&self, pose: &Pose<D2>, line: &Waterline<D2>, facets: &mut FacetSink<D2>) -> Immersion<D2> {
        self.convex(&mut None).map(|convex| immerse(&convex.at(pose), line, facets)).unwrap_or_default()
    }

    fn immerse_faces(
        surface: (&[Face<D2>], &Aabb<D2>),
        pose: &Pose<D2>,
        line: &Waterline<D2>,
        facets: &mut FacetSink<D2>,
    ) -> Immersion<D2> {
        immerse_faces(surface, pose, line, facets)
    }

    fn outline(&self) -> Outline<D2> {
        if let Form::Concave(concave) = &self.0 {
            return outline::of_segments(&Vec::from_iter(concave.segments()));
        }
        let faces = self.convex(&mut None).map(|convex| outline::of_convex(&convex));
        Outline { faces: faces.unwrap_or_default(), lids: Vec::new() }
    }

    #[inline]
    fn is_ball(&self) -> bool {
        matches!(self.0, Form::Circle { .. })
    }

    fn is_round(&self) -> bool {
        matches!(self.0, Form::Circle { .. } | Form::Capsule(_))
    }

    #[inline]
    fn contacts(
        a: &Placed<D2>,
        b: &Placed<D2>,
        reach: Reach,
        cache: &mut u32,
        emit: &mut dyn FnMut(&Manifold<D2>),
    ) {
        pair::contacts(a, b, reach, cache, emit);
    }

    #[inline]
    fn closest(a: &Placed<D2>, b: &Placed<D2>, reach: Reach, emit: &mut dyn FnMut(&Closest<D2>)) {
        pair::gaps(a, b, reach.margin, &mut |gap, children| {
            emit(&gap.closest(children));
            std::ops::ControlFlow::Continue(())
        });
    }

    fn overlaps(a: &Placed<D2>, b: &Placed<D2>, reach: Reach) -> bool {
        pair::overlaps(a, b, reach.margin)
    }

    #[inline]
    fn cast(
        a: &Placed<D2>,
        b: &Placed<D2>,
        query: &CastQuery<D2>,
        emit: &mut dyn FnMut(&CastHit<D2>) -> f32,
    ) {
        pair::cast(a, b, query, emit);
    }

    fn cast_ray(&self, ray: &Ray<D2>) -> Option<RayHit<D2>> {
        match &self.0 {
            Form::Boundary(plane) => hit_half_plane(plane, ray),
            Form::Concave(concave) => concave.cast_ray(ray).map(|(hit, _)| hit),
            _ => hit_convex(&self.convex(&mut None)?, ray),
        }
    }

    fn contains_point(&self, point: Vec2) -> bool {
        matches!(self.kind(), ShapeKind::Convex | ShapeKind::Boundary)
            && self.nearest_point(point, 0.0).is_some()
    }

    fn nearest_point(&self, point: Vec2, max_distance: f32) -> Option<NearestPoint<D2>> {
        let probe = Convex::circle(0.0).at(&Pose::at(point));
        let gap = match &self.0 {
            Form::Concave(concave) => return concave.nearest_point(point, max_distance),
            Form::SeparationRay(ray) => {
                return Self::around_segment([Vec2::ZERO, ray.tip()], 0.0).nearest_point(point, max_distance);
            }
            Form::Boundary(plane) => distance::half_plane(plane, &probe, max_distance),
            _ => distance::between(&self.convex(&mut None)?.at(&Pose::IDENTITY), &probe, max_distance),
        }?;
        let (position, distance) =
            if gap.separation > 0.0 { (gap.point, gap.separation) } else { (point, 0.0) };
        Some(NearestPoint { position, distance, child: 0 })
    }

    fn support(&self, child: u32, direction: Vec2) -> Option<Vec2> {
        if let Form::Concave(concave) = &self.0 {
            return concave.support(child, direction);
        }
        self.convex(&mut None)
            .map(|convex| convex.at(&Pose::IDENTITY).support(direction) + direction * convex.radius)
    }
}
