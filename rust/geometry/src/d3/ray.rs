//! Rays against convex shapes.

use glam::Vec3;

use super::D3;
use super::convex::{Convex, Core, largest_axis};
use super::plane::Plane;
use crate::{Ray, RayHit};

/// A squared length of motion below which dividing by it could overflow.
const STILL: f32 = 1e-30;

/// The fractions between which the line of a ray is inside a convex shape.
#[derive(Clone, Copy)]
pub struct Span {
    enter: f32,
    exit: f32,
    /// Of the surface at `enter`, at any length.
    normal: Vec3,
}

impl Span {
    const ALL: Self = Self { enter: f32::NEG_INFINITY, exit: f32::INFINITY, normal: Vec3::ZERO };
    const NONE: Self = Self { enter: f32::INFINITY, exit: f32::NEG_INFINITY, normal: Vec3::ZERO };

    pub fn behind(plane: &Plane, ray: &Ray<D3>) -> Self {
        let (height, climb) = (plane.height_of(ray.origin), plane.normal.dot(ray.motion));
        if climb < 0.0 {
            Self { enter: -height / climb, normal: plane.normal, ..Self::ALL }
        } else if climb > 0.0 {
            Self { exit: -height / climb, ..Self::ALL }
        } else if height > 0.0 {
            Self::NONE
        } else {
            Self::ALL
        }
    }

    fn in_slab(axis: Vec3, distance: f32, ray: &Ray<D3>) -> Self {
        let side = |normal| Self::behind(&Plane { normal, distance }, ray);
        side(axis).intersection(side(-axis))
    }

    /// The three slabs at once, without a branch on which way the ray runs.
    fn in_cuboid(half: Vec3, ray: &Ray<D3>) -> Self {
        if ray.motion.abs().min_element() == 0.0 {
            return Self::in_slab(Vec3::X, half.x, ray)
                .intersection(Self::in_slab(Vec3::Y, half.y, ray))
                .intersection(Self::in_slab(Vec3::Z, half.z, ray));
        }
        let far = half.copysign(ray.motion);
        let (enters, exits) = ((-far - ray.origin) / ray.motion, (far - ray.origin) / ray.motion);
        let axis = largest_axis(enters);
        let normal = Vec3::AXES[axis] * -1.0_f32.copysign(ray.motion[axis]);
        Self { enter: enters[axis], exit: exits.min_element(), normal }
    }

    /// Measured from the line's nearest approach, which keeps precision for a distant origin.
    fn in_ball(origin: Vec3, motion: Vec3, radius: f32) -> Self {
        let speed_squared = motion.length_squared();
        if speed_squared < STILL {
            return if origin.length_squared() <= radius * radius { Self::ALL } else { Self::NONE };
        }
        let middle = -origin.dot(motion) / speed_squared;
        let nearest = origin + motion * middle;
        let room = radius * radius - nearest.length_squared();
        if room <= 0.0 {
            return Self::NONE;
        }
        let half = (room / speed_squared).sqrt();
        Self { enter: middle - half, exit: middle + half, normal: nearest - motion * half }
    }

    fn in_cylinder(half_height: f32, radius: f32, ray: &Ray<D3>) -> Self {
        let tube = Self::in_ball(ray.origin.with_y(0.0), ray.motion.with_y(0.0), radius);
        tube.intersection(Self::in_slab(Vec3::Y, half_height, ray))
    }

    pub fn inside(convex: &Convex, ray: &Ray<D3>) -> Self {
        let ball = |y: f32| Self::in_ball(ray.origin - Vec3::Y * y, ray.motion, convex.radius);
        match convex.core {
            Core::Point => ball(0.0),
            Core::Segment { half_height } => {
                let caps = ball(half_height).union(ball(-half_height));
                caps.union(Self::in_cylinder(half_height, convex.radius, ray))
            }
            Core::Cuboid(half) => Self::in_cuboid(half, ray),
            Core::Cylinder { half_height, radius } => Self::in_cylinder(half_height, radius, ray),
            Core::Hull(hull) => {
                let spans = hull.walls().map(|plane| Self::behind(plane, ray));
                spans.reduce(Self::intersection).unwrap_or(Self::NONE)
            }
            Core::Triangle(_) => Self::NONE,
            Core::Oval(oval) => {
                let ray =
                    Ray { origin: oval.inverse * ray.origin, motion: oval.inverse * ray.motion, ..*ray };
                let span = Self::inside(&oval.base, &ray);
                Self { normal: oval.stretch_normal(span.normal), ..span }
            }
        }
    }

    fn intersection(self, other: Self) -> Self {
        let later = if other.enter > self.enter { other } else { self };
        Self { exit: self.exit.min(other.exit), ..later }
    }

    /// Of two parts of one convex shape.
    fn union(self, other: Self) -> Self {
        if other.enter > other.exit {
            return self;
        }
        let earlier = if other.enter < self.enter { other } else { self };
        Self { exit: self.exit.max(other.exit), ..earlier }
    }

    /// A ray that starts on the surface hits if it heads in, and misses if it heads out.
    pub fn first_hit(self, ray: &Ray<D3>) -> Option<RayHit<D3>> {
        if self.enter < 0.0 {
            return (self.exit > 0.0).then_some(RayHit { fraction: 0.0, normal: Vec3::ZERO, face: None });
        }
        (self.enter <= self.exit && self.enter <= ray.max_fraction).then(|| {
            let normal = self.normal.try_normalize().unwrap_or_else(|| -ray.motion.normalize_or_zero());
            RayHit { fraction: self.enter.abs(), normal, face: None }
        })
    }
}
