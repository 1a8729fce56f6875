//! One shape of a body.

use bytemuck::Zeroable;
use impetus_geometry::{
    Aabb, Dimension, Linear, MassProperties, Matrix, Placed, Pose, Position, Rotation, Shape, ShapeKind,
    Transform, Vector, WorldTransform,
};

use crate::body::Surface;
use crate::core::Digest;

/// Segments and flat polygons have no volume, so a body of nothing else weighs them as thin boxes.
#[derive(Clone, Copy)]
pub(crate) enum Weighing {
    Solid,
    Thin,
}

impl Weighing {
    pub const ALL: [Self; 2] = [Self::Solid, Self::Thin];
}

/// Makes a shape stop only what moves along `direction`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OneWay<D: Dimension> {
    /// In the shape's own coordinates.
    pub direction: D::Vector,
    /// How deep a character may be and still get pushed back out.
    pub margin: f32,
}

/// One shape of a body.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct ShapeSlot<D: Dimension> {
    /// With the scale of the body and of the slot applied.
    pub(super) baked: D::Shape,
    pose: Pose<D>,
    /// In the body's frame; empty if disabled.
    pub(super) bounds: Aabb<D>,
    pub disabled: bool,
    /// Whether it only fends things off. It then has no weight and no volume.
    pub(crate) is_fender: bool,
    pub one_way: Option<OneWay<D>>,
    /// How the host knows the shape.
    pub handle: u64,
    pub transform: Transform<D>,
    pub(crate) source: D::Shape,
    pub(crate) surface: Option<Box<Surface<D>>>,
    /// What `baked` was before it got a skin, if it has one.
    sheet: Option<Box<D::Shape>>,
}

impl<D: Dimension> ShapeSlot<D> {
    pub(crate) fn new(source: D::Shape, handle: u64, transform: Transform<D>, disabled: bool) -> Self {
        let (baked, pose, bounds) = (D::Shape::hollow(), Pose::IDENTITY, Aabb::empty());
        let (is_fender, one_way, surface) = (false, None, None);
        Self {
            baked,
            pose,
            bounds,
            disabled,
            is_fender,
            one_way,
            handle,
            transform,
            source,
            surface,
            sheet: None,
        }
    }

    /// With all scale applied.
    #[inline]
    pub fn shape(&self) -> &D::Shape {
        &self.baked
    }

    /// Without its skin, which has no weight and takes no room in a fluid.
    #[inline]
    pub(crate) fn bare(&self) -> &D::Shape {
        self.sheet.as_deref().unwrap_or(&self.baked)
    }

    /// In the body's frame.
    #[inline]
    pub fn pose(&self) -> &Pose<D> {
        &self.pose
    }

    /// The shape of a body at `body_pose`.
    #[inline]
    pub fn placed(&self, body_pose: &Pose<D>) -> Placed<'_, D> {
        Placed { shape: &self.baked, pose: self.pose_on(body_pose) }
    }

    #[inline]
    pub fn pose_on<P: Position<D::Vector>>(&self, body_pose: &Pose<D, P>) -> Pose<D, P> {
        if self.pose == Pose::IDENTITY { *body_pose } else { *body_pose * self.pose }
    }

    /// The unit direction in the world along which a one-way shape stops things.
    pub fn one_way_direction(&self, body: &WorldTransform<D>) -> Option<D::Vector> {
        self.one_way
            .map(|one_way| (body.basis * self.transform.basis).apply(one_way.direction).normalize_or_zero())
    }

    /// Two scales that are each sound can still multiply to a singular one, which leaves the slot hollow.
    pub(crate) fn bake(&mut self, body_stretch: &D::Matrix, skin: f32) {
        let placement = Transform { basis: *body_stretch, origin: D::Vector::ZERO } * self.transform;
        (self.baked, self.pose) = match placement.split() {
            Some((pose, stretch)) if stretch == D::Matrix::IDENTITY => (self.source.clone(), pose),
            Some((pose, stretch)) => (self.source.stretched(&stretch), pose),
            None => (D::Shape::hollow(), Pose::IDENTITY),
        };
        let thick = (skin > 0.0).then(|| self.baked.thickened(skin)).flatten();
        self.sheet = thick.map(|thick| Box::new(std::mem::replace(&mut self.baked, thick)));
        self.bounds = if self.disabled { Aabb::empty() } else { self.baked.bounds(&self.pose) };
    }

    #[inline]
    pub(super) fn is_enabled(&self) -> bool {
        !self.bounds.is_empty()
    }

    /// `None` unless it is enabled and has an inside.
    pub(super) fn inner_radius(&self) -> Option<f32> {
        let is_solid = self.is_enabled() && !self.is_fender && self.baked.kind() == ShapeKind::Convex;
        is_solid.then(|| self.baked.inner_radius()).filter(|&radius| radius > 0.0)
    }

    /// In the body's frame.
    pub(super) fn weighed(&self, weighing: Weighing) -> Option<MassProperties<D>> {
        let has_mass = matches!(self.baked.kind(), ShapeKind::Convex | ShapeKind::Concave);
        match weighing {
            _ if !self.is_enabled() || self.is_fender => None,
            Weighing::Solid => Some(self.as_solid()),
            Weighing::Thin => has_mass.then(|| self.as_thin_box()),
        }
    }

    fn as_solid(&self) -> MassProperties<D> {
        let own = self.bare().mass_properties();
        MassProperties {
            volume: own.volume,
            centre: self.pose.transform_point(own.centre),
            inertia: D::rotate_inertia(own.inertia, self.pose.rotation),
        }
    }

    fn as_thin_box(&self) -> MassProperties<D> {
        const THICKNESS: f32 = 0.05;
        let bounds = self.bare().bounds(&Pose::IDENTITY);
        let length = bounds.half_extents().max_element();
        let half = bounds.half_extents().max(D::Vector::splat(THICKNESS * length));
        let axes = self.pose.rotation.to_matrix();
        let inertia = (0..D::AXES).fold(D::Inertia::zeroed(), |sum, axis| {
            sum + D::point_inertia(axes.column(axis) * half[axis]) * (length / 3.0)
        });
        MassProperties { volume: length, centre: self.pose.transform_point(bounds.centre()), inertia }
    }

    pub(super) fn add_to(&self, digest: &mut Digest) {
        digest.add(&[self.bounds.min, self.bounds.max]);
        digest.add(&self.pose.rotation);
        digest.add(&self.one_way.map_or(-1.0, |one_way| one_way.margin));
    }
}
