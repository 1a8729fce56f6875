//! The body under test, and the lengths that its margin sets.

use std::borrow::Cow;

use impetus_geometry::{
    Aabb, Linear, Matrix, PARALLEL_SINE, Placed, Pose, Shape, ShapeKind, Transform, Vector, highest_lip,
};
use smallvec::SmallVec;

use super::MotionQuery;
use crate::body::Body;
use crate::core::tuning::{
    MARGIN_PER_RADIUS, MIN_MOTION_MARGIN, REST_GAP, SKIN_SHARE, SKIN_TOLERANCE, SLOP, SLOP_PER_MARGIN,
};
use crate::core::{InputError, Mechanics};
use crate::query::{Queries, rounding_along};

/// One enabled shape of the mover.
pub(super) struct Part<'a, D: Mechanics> {
    pub index: u32,
    shape: Cow<'a, D::Shape>,
    pose: Pose<D>,
    pub bounds: Aabb<D>,
    pub is_ray: bool,
    /// Whether it is cast, or only pushes the body back.
    pub blocks: bool,
}

impl<D: Mechanics> Part<'_, D> {
    #[inline]
    pub fn at(&self, offset: D::Vector) -> Placed<'_, D> {
        Placed { shape: &self.shape, pose: self.pose.translated(offset) }
    }
}

pub(super) struct Mover<'a, D: Mechanics> {
    pub queries: Queries<'a, D>,
    pub query: &'a MotionQuery<'a, D>,
    pub body: &'a Body<D>,
    pub parts: SmallVec<[Part<'a, D>; 4]>,
    pub margin: f32,
    /// The error allowed in a gap.
    pub tolerance: f32,
    /// How far the host's rounding can move the body along each axis.
    rounding: D::Vector,
    /// The height of the highest ledge that gives only a ghost contact.
    pub lip: f32,
    /// A contact that is no wider than this has no width.
    pub width: f32,
    /// How far touches are looked for.
    pub reach: f32,
    /// A motion that closes on a surface by less than this runs along it.
    pub parallel: f32,
    /// Whether it starts where it was during the last step.
    pub has_stood: bool,
}

impl<'a, D: Mechanics> Mover<'a, D> {
    #[inline]
    pub fn new(queries: Queries<'a, D>, query: &'a MotionQuery<'a, D>) -> Result<Self, InputError> {
        let (pose, stretch) = InputError::check_transform(&query.from)?;
        let motion = InputError::check_position("the motion", query.motion)?;
        let unit = queries.length_unit();
        let margin = InputError::check_position("the margin", query.margin)?.max(MIN_MOTION_MARGIN * unit);
        let body = queries.body(query.body);
        let rounding = rounding_along::<D>(pose.position, motion);
        let slop = (SLOP * unit).min(SLOP_PER_MARGIN * MARGIN_PER_RADIUS * body.extent.inner_radius);
        let lip = highest_lip(slop) + 2.0 * rounding.length();
        let mut mover = Self {
            queries,
            query,
            body,
            parts: SmallVec::new(),
            margin,
            tolerance: SKIN_TOLERANCE * margin,
            rounding,
            lip,
            width: REST_GAP * slop + rounding.length(),
            reach: margin + lip + 2.0 * rounding.length(),
            parallel: PARALLEL_SINE * motion.length(),
            has_stood: pose.position == body.transform().origin && queries.has_stepped(body),
        };
        mover.place_parts(Pose::new(D::Vector::ZERO, pose.rotation), &stretch);
        Ok(mover)
    }

    #[inline]
    fn place_parts(&mut self, pose: Pose<D>, stretch: &D::Matrix) {
        let collider = &self.body.collider;
        // A node that has just been flipped or scaled tests its motion before it tells the server.
        let restretch = (!collider.stretch().same_stretch(stretch)).then(|| {
            Transform::from(pose)
                * Transform { basis: *stretch * collider.stretch().inverse(), ..Transform::IDENTITY }
        });
        for (index, slot) in (0..).zip(collider.slots().iter()).filter(|(_, slot)| !slot.disabled) {
            let (shape, pose) = match restretch.map(|outer| (outer * Transform::from(*slot.pose())).split()) {
                None => (Cow::Borrowed(slot.shape()), slot.placed(&pose).pose),
                Some(Some((pose, stretch))) => (Cow::Owned(slot.shape().stretched(&stretch)), pose),
                Some(None) => continue,
            };
            let (is_ray, blocks) = match shape.kind() {
                ShapeKind::Hollow => continue,
                ShapeKind::SeparationRay { slide_on_slope } => {
                    (true, slide_on_slope || self.query.rays_block)
                }
                _ => (false, true),
            };
            self.parts.push(Part { index, bounds: shape.bounds(&pose), shape, pose, is_ray, blocks });
        }
    }

    /// How far rounding can change a gap with this normal.
    #[inline]
    pub fn blur(&self, normal: D::Vector) -> f32 {
        self.rounding.dot(normal.abs())
    }

    /// The gap to leave. Far from the origin it grows, so that rounding never closes it.
    #[inline]
    pub fn skin(&self, normal: D::Vector) -> f32 {
        (SKIN_SHARE * self.margin).max(2.0 * self.blur(normal))
    }

    /// How far a gap may be from the skin and still be left alone.
    #[inline]
    pub fn slack(&self, normal: D::Vector) -> f32 {
        self.tolerance + self.blur(normal)
    }

    /// Whether a gap is small enough to be a contact.
    #[inline]
    pub fn is_contact(&self, normal: D::Vector, separation: f32) -> bool {
        separation <= self.margin || separation <= self.skin(normal) + 2.0 * self.slack(normal)
    }

    /// How much nearer the whole motion would bring the body to a plane with this normal.
    #[inline]
    pub fn closing(&self, normal: D::Vector) -> f32 {
        -self.query.motion.dot(normal)
    }
}
