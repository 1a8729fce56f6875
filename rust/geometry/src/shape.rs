//! What the engine asks of a shape, in either dimension.
//!
//! A shape is made of convex *pieces*: one for a box, one per triangle or segment for a concave
//! shape. A piece's index is its `child`. Calls on two shapes take their poses in any common frame
//! and answer in that frame; callers pick one whose origin is near the contact, which keeps precision
//! far from the world's origin. Normals point from `a` to `b`. No query allocates.

use std::fmt::Debug;

use arrayvec::ArrayVec;

use crate::{
    Aabb, Dimension, Face, FacetSink, Immersion, Locale, Outline, Pose, Waterline, WorldAabb, WorldPose,
};

/// The cosine above which neighbouring faces are parts of one curve: 0.06 rad, as in a polygon of 105 sides.
pub const CURVE_COSINE: f32 = 0.9982;

/// Four in 3D. A 2D manifold has at most two.
pub const MAX_MANIFOLD_POINTS: usize = 4;

/// Why a shape could not be built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ShapeError {
    #[error("{0} is not finite")]
    NotFinite(&'static str),
    #[error("{0} is negative")]
    Negative(&'static str),
    #[error("{what} is {value}, above the limit of {limit}")]
    TooLarge { what: &'static str, value: f64, limit: f64 },
    #[error("{0}")]
    Malformed(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShapeKind {
    /// Empty or degenerate: it has empty bounds and touches nothing.
    Hollow,
    Convex,
    /// A mesh, a height map or a set of segments. It has no inside.
    Concave,
    /// A half-space, with the bounds [`Aabb::everything`].
    Boundary,
    SeparationRay {
        slide_on_slope: bool,
    },
}

/// A shape at a pose.
#[derive(Clone, Copy, Debug)]
pub struct Placed<'a, D: Dimension> {
    pub shape: &'a D::Shape,
    pub pose: Pose<D>,
}

/// Of a shape of unit density.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MassProperties<D: Dimension> {
    /// The area in 2D.
    pub volume: f32,
    pub centre: D::Vector,
    /// About the centre, in the shape's axes.
    pub inertia: D::Inertia,
}

/// How far a query on two shapes looks, and how finely.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    /// Features further apart than this are not reported.
    pub margin: f32,
    /// A length too small to matter in play, such as 5 mm. It sets the hysteresis between features.
    pub slop: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContactPoint<D: Dimension> {
    /// Midway between the two surfaces.
    pub position: D::Vector,
    /// Along the normal; negative in overlap.
    pub separation: f32,
}

/// The points at which two shapes meet along one normal. It is never empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Manifold<D: Dimension> {
    pub normal: D::Vector,
    pub points: ArrayVec<ContactPoint<D>, MAX_MANIFOLD_POINTS>,
    /// The pieces of `a` and `b`. Where several pieces were merged, those of the deepest point.
    pub children: [u32; 2],
}

/// The nearest points of two pieces or, in overlap, the ends of the shortest move that parts them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Closest<D: Dimension> {
    /// On the surfaces of `a` and `b`.
    pub points: [D::Vector; 2],
    pub normal: D::Vector,
    /// Negative in overlap.
    pub separation: f32,
    pub children: [u32; 2],
}

/// A straight move of `a` against `b`.
#[derive(Clone, Copy, Debug)]
pub struct CastQuery<D: Dimension> {
    pub motion: D::Vector,
    pub max_fraction: f32,
    /// The separation that counts as a hit. Never negative.
    pub clearance: f32,
    /// A hit is reported at a separation between `clearance` and `clearance + tolerance`.
    pub tolerance: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CastHit<D: Dimension> {
    pub fraction: f32,
    /// With `a` moved by that fraction.
    pub closest: Closest<D>,
}

/// The segment from `origin` to `origin + motion * max_fraction`.
#[derive(Clone, Copy, Debug)]
pub struct Ray<D: Dimension, P = <D as Dimension>::Vector> {
    pub origin: P,
    pub motion: D::Vector,
    pub max_fraction: f32,
    /// Whether to hit the back of a mesh that has back-face collision on.
    pub hit_back_faces: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit<D: Dimension> {
    pub fraction: f32,
    /// Out of the surface, against the ray. Zero, with a zero fraction, if the ray starts inside.
    pub normal: D::Vector,
    /// The index of the triangle in the data of a triangle mesh; `None` for any other shape.
    pub face: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NearestPoint<D: Dimension> {
    /// On the surface, or the query point itself if that is inside.
    pub position: D::Vector,
    /// Zero inside.
    pub distance: f32,
    /// The piece that it is on.
    pub child: u32,
}

/// An immutable collision shape. Clones share any bulk data.
pub trait Shape<D: Dimension>: Clone + Debug + Send + Sync + 'static {
    /// What a pair remembers to make its next `contacts` call faster. Any value is valid for any pair.
    type Cache: bytemuck::Pod + Debug + Default + Send + Sync;

    fn hollow() -> Self;

    /// A sphere or a circle.
    fn ball(radius: f32) -> Result<Self, ShapeError>;

    /// A box or a rectangle.
    fn cuboid(half_extents: D::Vector) -> Result<Self, ShapeError>;

    /// Along y. `height` includes the caps.
    fn capsule(radius: f32, height: f32) -> Result<Self, ShapeError>;

    /// The half-space of the points with `normal · point <= distance`.
    fn boundary(normal: D::Vector, distance: f32) -> Result<Self, ShapeError>;

    /// The convex hull of any cloud of points.
    fn convex_hull(points: &[D::Vector]) -> Result<Self, ShapeError>;

    /// This shape after any invertible linear map. The cost does not depend on the size of a mesh.
    fn stretched(&self, stretch: &D::Matrix) -> Self;

    /// A convex shape without thickness, grown by about `skin` to each side. `None` for any other.
    fn thickened(&self, skin: f32) -> Option<Self>;

    fn kind(&self) -> ShapeKind;

    fn bounds(&self, pose: &Pose<D>) -> Aabb<D>;

    #[inline]
    fn world_bounds(&self, pose: &WorldPose<D>) -> WorldAabb<D> {
        let locale = Locale::near(pose.position);
        locale.world_bounds(&self.bounds(&locale.local_pose(pose)))
    }

    /// Zero volume for a shape without one. A concave shape weighs as its bounding box.
    fn mass_properties(&self) -> MassProperties<D>;

    /// The radius of the largest ball about the centre of mass that fits inside; zero if it has no inside.
    fn inner_radius(&self) -> f32;

    /// The radius on which it rolls: that of a round shape, the inner one of a hull, and zero for a box.
    fn rolling_radius(&self) -> f32;

    /// How many triangles, cells or segments the data of a concave shape has. Zero for any other shape.
    fn face_count(&self) -> usize;

    /// Which of those holds the piece `child`.
    fn face_of(&self, child: u32) -> u32;

    /// What lies under a waterline, in the frame of that and of `pose`. A concave shape needs an `Envelope`.
    fn immerse(&self, pose: &Pose<D>, line: &Waterline<D>, facets: &mut FacetSink<D>) -> Immersion<D>;

    /// The same for a closed surface within some bounds.
    fn immerse_faces(
        surface: (&[Face<D>], &Aabb<D>),
        pose: &Pose<D>,
        line: &Waterline<D>,
        facets: &mut FacetSink<D>,
    ) -> Immersion<D>;

    /// In the shape's frame. Empty for a shape that has no inside and encloses none, such as a height map.
    fn outline(&self) -> Outline<D>;

    /// Whether turning about its own origin leaves the shape unchanged.
    fn is_ball(&self) -> bool;

    /// Whether it rolls, where others pivot on a corner.
    fn is_round(&self) -> bool;

    /// Whether a flat side of it has a round edge, on which it can roll while that side is nearly down. Faces that make
    /// a curve are such an edge.
    #[inline]
    fn has_rim(&self) -> bool {
        false
    }

    /// Manifolds for the solver. Against a concave shape, normals of inner edges are removed and pieces
    /// with like normals are merged.
    fn contacts(
        a: &Placed<D>,
        b: &Placed<D>,
        reach: Reach,
        cache: &mut Self::Cache,
        emit: &mut dyn FnMut(&Manifold<D>),
    );

    /// The exact signed distance of each two pieces within reach, with no merging.
    fn closest(a: &Placed<D>, b: &Placed<D>, reach: Reach, emit: &mut dyn FnMut(&Closest<D>));

    /// Whether `closest` would emit anything.
    fn overlaps(a: &Placed<D>, b: &Placed<D>, reach: Reach) -> bool;

    /// Emits the first hit of each two pieces, in no set order. `emit` returns the new `max_fraction`.
    ///
    /// Pieces that start nearer than `clearance` hit at fraction zero whichever way the motion points,
    /// with their true separation. Any other hit is one that the motion closes on.
    fn cast(a: &Placed<D>, b: &Placed<D>, query: &CastQuery<D>, emit: &mut dyn FnMut(&CastHit<D>) -> f32);

    /// False only if `a` stays further than `margin` from `b` all along `motion`. It looks only where that is much
    /// quicker than `contacts` and `cast` together.
    #[inline]
    fn may_meet(_a: &Placed<D>, _b: &Placed<D>, _motion: D::Vector, _margin: f32) -> bool {
        true
    }

    /// The nearest hit, in the shape's frame.
    fn cast_ray(&self, ray: &Ray<D>) -> Option<RayHit<D>>;

    /// In the shape's frame.
    fn contains_point(&self, point: D::Vector) -> bool;

    /// In the shape's frame, over all pieces. `None` if further than `max_distance`.
    fn nearest_point(&self, point: D::Vector, max_distance: f32) -> Option<NearestPoint<D>>;

    /// In the shape's frame, a point of the piece `child` that lies furthest along the unit `direction`.
    /// `None` for a shape that is hollow, unbounded or a ray.
    fn support(&self, child: u32, direction: D::Vector) -> Option<D::Vector>;
}
