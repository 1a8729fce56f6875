//! The shapes of 3D.

use std::ops::ControlFlow;
use std::sync::Arc;

use glam::{Mat3, Vec3};

use super::D3;
use super::concave::{Concave, HeightMap, Mesh};
use super::convex::{Convex, Core, Posed};
use super::distance::{Memo, exact_gap};
use super::hull::Hull;
use super::immersion::{immerse, immerse_faces};
use super::mass::Moments;
use super::outline;
use super::oval::Oval;
use super::pair::Pair;
use super::plane::Plane;
use super::ray::Span;
use super::separation_ray::SeparationRay;
use crate::limits::{
    MAX_HULL_POINTS, MIN_SIZE_3D, check_coordinate, check_count, check_points, checked_length,
};
use crate::{
    Aabb, CastHit, CastQuery, Closest, Face, FacetSink, Immersion, Manifold, MassProperties, Matrix,
    NearestPoint, Outline, Placed, Pose, Ray, RayHit, Reach, Shape, ShapeError, ShapeKind, Waterline,
};

/// Any 3D shape. Lengths may be up to 1e9, and those below 1e-6 count as zero.
#[derive(Clone, Debug)]
pub struct Shape3(Form);

#[derive(Clone, Debug)]
enum Form {
    Hollow,
    /// A sphere, a capsule, a box or a cylinder.
    Primitive(Convex<'static>),
    Hull(Arc<Hull>),
    Oval(Arc<Oval>),
    Concave(Arc<Concave>),
    Boundary(Plane),
    SeparationRay(SeparationRay),
}

/// A shape, by the family of algorithms that serves it.
#[derive(Clone, Copy)]
pub(super) enum View<'a> {
    Hollow,
    Convex(Convex<'a>),
    Concave(&'a Concave),
    Boundary(&'a Plane),
    SeparationRay(&'a SeparationRay),
}

impl Shape3 {
    /// Along y.
    pub fn cylinder(radius: f32, height: f32) -> Result<Self, ShapeError> {
        let radius = checked_length("the radius", radius, MIN_SIZE_3D)?;
        let height = checked_length("the height", height, MIN_SIZE_3D)?;
        if radius == 0.0 {
            return Self::capsule(0.0, height);
        }
        Ok(Self(Form::Primitive(Core::Cylinder { half_height: 0.5 * height, radius }.into())))
    }

    /// Three corners a face, clockwise from the front. Only a `two_sided` mesh collides from behind.
    pub fn triangle_mesh(corners: &[Vec3], two_sided: bool) -> Result<Self, ShapeError> {
        Ok(Self(Form::concave(Concave::of_mesh(Mesh::new(corners)?, two_sided))))
    }

    /// `depth` rows along z of `width` heights each, one unit apart and centred on the origin. A height of
    /// NaN or `f32::MAX` is a hole.
    pub fn height_map(width: usize, depth: usize, heights: &[f32]) -> Result<Self, ShapeError> {
        Ok(Self(Form::concave(Concave::of_height_map(HeightMap::new(width, depth, heights)?))))
    }

    /// A two-sided mesh for [`Self::deform`]. Faces are indices of finite points, clockwise from the front.
    pub fn deformable(points: &[Vec3], faces: Arc<[[u32; 3]]>) -> Self {
        Self(Form::concave(Concave::of_skin(points, faces)))
    }

    /// Moves all points of a [`Self::deformable`] mesh. It allocates only if the shape has been cloned.
    pub fn deform(&mut self, points: impl Iterator<Item = Vec3>) {
        let Form::Concave(concave) = &mut self.0 else { panic!("only a skin deforms") };
        Arc::make_mut(concave).deform(points);
    }

    /// From the origin along +z.
    pub fn separation_ray(length: f32, slide_on_slope: bool) -> Result<Self, ShapeError> {
        Ok(Self(Form::separation_ray(
            Vec3::Z * checked_length("the length", length, MIN_SIZE_3D)?,
            slide_on_slope,
        )))
    }

    #[inline(always)]
    pub(super) fn view(&self) -> View<'_> {
        match &self.0 {
            Form::Hollow => View::Hollow,
            Form::Primitive(convex) => View::Convex(*convex),
            Form::Hull(hull) => View::Convex(Core::Hull(hull).into()),
            Form::Oval(oval) => View::Convex(Core::Oval(oval).into()),
            Form::Boundary(plane) => View::Boundary(plane),
            Form::Concave(concave) => View::Concave(concave),
            Form::SeparationRay(ray) => View::SeparationRay(ray),
        }
    }
}

impl Form {
    fn hull(points: &[Vec3]) -> Self {
        Hull::new(points).map_or(Self::Hollow, |hull| Self::Hull(Arc::new(hull)))
    }

    fn concave(concave: Option<Concave>) -> Self {
        concave.map_or(Self::Hollow, |concave| Self::Concave(Arc::new(concave)))
    }

    fn separation_ray(tip: Vec3, slide_on_slope: bool) -> Self {
        SeparationRay::new(tip, slide_on_slope).map_or(Self::Hollow, Self::SeparationRay)
    }

    fn cuboid_hull(half: Vec3, stretch: &Mat3) -> Self {
        let sign = |corner: usize, bit: usize| if corner & bit == 0 { -1.0 } else { 1.0 };
        let corner = |index| *stretch * (half * Vec3::new(sign(index, 1), sign(index, 2), sign(index, 4)));
        Self::hull(&std::array::from_fn::<_, 8, _>(corner))
    }

    fn thickened(&self, skin: f32) -> Self {
        let primitive = |base: &Convex<'static>, skin: f32| match base.core {
            Core::Cuboid(half) => Core::Cuboid(half.max(Vec3::splat(skin))).into(),
            Core::Cylinder { half_height, radius } => {
                Core::Cylinder { half_height: half_height.max(skin), radius: radius.max(skin) }.into()
            }
            core => Convex { core, radius: skin },
        };
        match self {
            Self::Primitive(base) => Self::Primitive(primitive(base, skin)),
            Self::Oval(oval) => Self::stretched_primitive(
                primitive(&oval.base, skin / oval.matrix.y_axis.length()),
                &oval.matrix,
            ),
            Self::Hull(hull) => {
                // A polygon's sides are the planes nearest to its centre. A segment has none.
                let height = |plane: &Plane| plane.height_of(hull.moments.centre);
                let across = match hull.planes().iter().max_by(|a, b| height(a).total_cmp(&height(b))) {
                    Some(side) => vec![side.normal],
                    None => Vec3::AXES.to_vec(),
                };
                let around = |&corner: &Vec3| {
                    across.iter().flat_map(move |&way| [corner - way * skin, corner + way * skin])
                };
                Self::hull(&Vec::from_iter(hull.vertices().iter().flat_map(around)))
            }
            other => other.clone(),
        }
    }

    /// Stays a primitive if the stretch keeps its symmetry.
    fn stretched_primitive(base: Convex<'static>, stretch: &Mat3) -> Self {
        let keeps = |scale: Vec3| stretch.abs().same_stretch(&Mat3::from_diagonal(scale));
        let scale = stretch.diagonal().abs();
        let is_uniform = keeps(Vec3::splat(scale.x));
        let core = match base.core {
            Core::Point if is_uniform => Core::Point,
            Core::Segment { half_height } if is_uniform => {
                Core::Segment { half_height: half_height * scale.y }
            }
            Core::Cuboid(half) if keeps(scale) => Core::Cuboid(half * scale),
            Core::Cuboid(half) => return Self::cuboid_hull(half, stretch),
            Core::Cylinder { half_height, radius } if keeps(scale.with_z(scale.x)) => {
                Core::Cylinder { half_height: half_height * scale.y, radius: radius * scale.x }
            }
            _ => return Self::Oval(Arc::new(Oval::new(base, *stretch))),
        };
        Self::Primitive(Convex { core, radius: base.radius * scale.x })
    }
}

impl Shape<D3> for Shape3 {
    type Cache = Memo;

    fn hollow() -> Self {
        Self(Form::Hollow)
    }

    fn ball(radius: f32) -> Result<Self, ShapeError> {
        Self::capsule(radius, 0.0)
    }

    fn cuboid(half_extents: Vec3) -> Result<Self, ShapeError> {
        let [x, y, z] =
            half_extents.to_array().map(|half| checked_length("a half extent", half, MIN_SIZE_3D));
        let half = Vec3::new(x?, y?, z?);
        if half.min_element() == 0.0 {
            return Ok(Self(Form::cuboid_hull(half, &Mat3::IDENTITY)));
        }
        Ok(Self(Form::Primitive(Core::Cuboid(half).into())))
    }

    fn capsule(radius: f32, height: f32) -> Result<Self, ShapeError> {
        let radius = checked_length("the radius", radius, MIN_SIZE_3D)?;
        let height = checked_length("the height", height, MIN_SIZE_3D)?;
        let half_height = 0.5 * height - radius;
        Ok(Self(if half_height > 0.0 {
            Form::Primitive(Convex { core: Core::Segment { half_height }, radius })
        } else if radius > 0.0 {
            Form::Primitive(Convex { core: Core::Point, radius })
        } else {
            Form::Hollow
        }))
    }

    fn boundary(normal: Vec3, distance: f32) -> Result<Self, ShapeError> {
        check_points("the normal", &[normal])?;
        check_coordinate("the distance", distance)?;
        let Some(plane) = Plane::normalized(normal, distance) else { return Ok(Self::hollow()) };
        check_coordinate("the distance", plane.distance)?;
        Ok(Self(Form::Boundary(plane)))
    }

    fn convex_hull(points: &[Vec3]) -> Result<Self, ShapeError> {
        check_count("the number of points", points.len(), MAX_HULL_POINTS)?;
        check_points("a point", points)?;
        Ok(Self(Form::hull(points)))
    }

    fn stretched(&self, stretch: &Mat3) -> Self {
        if *stretch == Mat3::IDENTITY {
            return self.clone();
        }
        Self(match &self.0 {
            Form::Hollow => Form::Hollow,
            Form::Primitive(base) => Form::stretched_primitive(*base, stretch),
            Form::Hull(hull) => {
                Form::hull(&hull.vertices().iter().map(|&v| *stretch * v).collect::<Vec<_>>())
            }
            Form::Oval(oval) => Form::stretched_primitive(oval.base, &(*stretch * oval.matrix)),
            Form::Boundary(plane) => plane.stretched(stretch).map_or(Form::Hollow, Form::Boundary),
            Form::Concave(concave) => Form::concave(Some(concave.stretched(stretch))),
            Form::SeparationRay(ray) => Form::separation_ray(*stretch * ray.tip, ray.slide_on_slope),
        })
    }

    fn thickened(&self, skin: f32) -> Option<Self> {
        /// Of its size: the thickness that rounding gives a flat cloud of points.
        const FLAT: f32 = 1e-5;
        let View::Convex(convex) = self.view() else { return None };
        (convex.inner_radius() <= skin.min(FLAT * convex.size())).then(|| Self(self.0.thickened(skin)))
    }

    #[inline]
    fn kind(&self) -> ShapeKind {
        match self.view() {
            View::Hollow => ShapeKind::Hollow,
            View::Convex(_) => ShapeKind::Convex,
            View::Boundary(_) => ShapeKind::Boundary,
            View::Concave(_) => ShapeKind::Concave,
            View::SeparationRay(ray) => ShapeKind::SeparationRay { slide_on_slope: ray.slide_on_slope },
        }
    }

    fn bounds(&self, pose: &Pose<D3>) -> Aabb<D3> {
        match self.view() {
            View::Hollow => Aabb::empty(),
            View::Convex(Convex { core: Core::Point, radius }) => {
                Aabb::around(pose.position, Vec3::splat(radius))
            }
            View::Convex(convex) => Posed::new(convex, pose).bounds(),
            View::Boundary(_) => Aabb::everything(),
            View::Concave(concave) => concave.bounds().placed(pose),
            View::SeparationRay(ray) => Aabb::of_points([pose.position, pose.transform_point(ray.tip)]),
        }
    }

    fn mass_properties(&self) -> MassProperties<D3> {
        match self.view() {
            View::Convex(convex) => Moments::of(&convex),
            View::Concave(concave) => {
                let bounds = concave.bounds();
                Moments {
                    centre: bounds.centre(),
                    ..Moments::of(&Core::Cuboid(bounds.half_extents()).into())
                }
            }
            _ => Moments::without_volume(Vec3::ZERO),
        }
        .into()
    }

    fn inner_radius(&self) -> f32 {
        if let View::Convex(convex) = self.view() { convex.inner_radius() } else { 0.0 }
    }

    fn rolling_radius(&self) -> f32 {
        match self.view() {
            View::Convex(Convex { core: Core::Cylinder { radius, .. }, .. }) => radius,
            View::Convex(Convex { core: Core::Cuboid(_), .. }) => 0.0,
            _ => self.inner_radius(),
        }
    }

    fn face_count(&self) -> usize {
        if let View::Concave(concave) = self.view() { concave.face_count() } else { 0 }
    }

    fn face_of(&self, child: u32) -> u32 {
        if let View::Concave(concave) = self.view() { concave.face_of(child) } else { 0 }
    }

    fn immerse(&self, pose: &Pose<D3>, line: &Waterline<D3>, facets: &mut FacetSink<D3>) -> Immersion<D3> {
        match self.view() {
            View::Convex(convex) => immerse(&convex, pose, line, facets),
            _ => Immersion::default(),
        }
    }

    fn immerse_faces(
        surface: (&[Face<D3>], &Aabb<D3>),
        pose: &Pose<D3>,
        line: &Waterline<D3>,
        facets: &mut FacetSink<D3>,
    ) -> Immersion<D3> {
        immerse_faces(surface, pose, line, facets)
    }

    fn outline(&self) -> Outline<D3> {
        match self.view() {
            View::Convex(convex) => Outline { faces: outline::of_convex(&convex), lids: Vec::new() },
            View::Concave(concave) if concave.is_mesh() => outline::of_mesh(concave),
            _ => Outline::default(),
        }
    }

    #[inline]
    fn is_ball(&self) -> bool {
        matches!(self.0, Form::Primitive(Convex { core: Core::Point, .. }))
    }

    fn is_round(&self) -> bool {
        match &self.0 {
            Form::Primitive(convex) => !matches!(convex.core, Core::Cuboid(_)),
            form => matches!(form, Form::Oval(_)),
        }
    }

    #[inline]
    fn has_rim(&self) -> bool {
        match &self.0 {
            Form::Primitive(convex) => matches!(convex.core, Core::Cylinder { .. }),
            Form::Oval(oval) => matches!(oval.base.core, Core::Cylinder { .. }),
            Form::Hull(hull) => hull.is_curved,
            _ => false,
        }
    }

    fn contacts(
        a: &Placed<D3>,
        b: &Placed<D3>,
        reach: Reach,
        cache: &mut Memo,
        emit: &mut dyn FnMut(&Manifold<D3>),
    ) {
        Pair::new(a, b).contacts(reach, cache, emit);
    }

    fn closest(a: &Placed<D3>, b: &Placed<D3>, reach: Reach, emit: &mut dyn FnMut(&Closest<D3>)) {
        Pair::new(a, b).closest(reach.margin, &mut |closest| {
            emit(closest);
            ControlFlow::Continue(())
        });
    }

    fn overlaps(a: &Placed<D3>, b: &Placed<D3>, reach: Reach) -> bool {
        Pair::new(a, b).overlaps(reach.margin)
    }

    #[inline]
    fn may_meet(a: &Placed<D3>, b: &Placed<D3>, motion: Vec3, margin: f32) -> bool {
        !matches!(b.shape.0, Form::Concave(_)) || Pair::new(a, b).may_meet(motion, margin)
    }

    fn cast(
        a: &Placed<D3>,
        b: &Placed<D3>,
        query: &CastQuery<D3>,
        emit: &mut dyn FnMut(&CastHit<D3>) -> f32,
    ) {
        Pair::new(a, b).cast(query, emit);
    }

    fn cast_ray(&self, ray: &Ray<D3>) -> Option<RayHit<D3>> {
        match self.view() {
            View::Hollow | View::SeparationRay(_) => None,
            View::Concave(concave) => concave.cast_ray(ray),
            View::Convex(convex) => Span::inside(&convex, ray).first_hit(ray),
            View::Boundary(plane) => Span::behind(plane, ray).first_hit(ray),
        }
    }

    fn contains_point(&self, point: Vec3) -> bool {
        match self.view() {
            View::Hollow | View::Concave(_) | View::SeparationRay(_) => false,
            View::Convex(convex) => convex.contains(point),
            View::Boundary(plane) => plane.height_of(point) <= 0.0,
        }
    }

    fn nearest_point(&self, point: Vec3, max_distance: f32) -> Option<NearestPoint<D3>> {
        let inside = NearestPoint { position: point, distance: 0.0, child: 0 };
        if self.contains_point(point) {
            return Some(inside);
        }
        let probe = Posed::unturned(Core::Point.into(), point);
        let gap = match self.view() {
            View::Hollow => return None,
            View::Convex(convex) => exact_gap(&probe, &convex, max_distance, &mut Memo::default())?,
            View::Boundary(plane) => plane.gap(&probe),
            View::Concave(concave) => return concave.nearest_point(point, max_distance),
            View::SeparationRay(ray) => ray.gap_from(point),
        };
        let outside = NearestPoint { position: gap.point, distance: gap.separation, child: 0 };
        (gap.separation <= max_distance).then_some(if gap.separation > 0.0 { outside } else { inside })
    }

    fn support(&self, child: u32, direction: Vec3) -> Option<Vec3> {
        match self.view() {
            View::Convex(convex) => Some(convex.support(direction) + direction * convex.radius),
            View::Concave(surface) => Some(surface.piece(child)?.support(direction)),
            View::Hollow | View::Boundary(_) | View::SeparationRay(_) => None,
        }
    }
}
