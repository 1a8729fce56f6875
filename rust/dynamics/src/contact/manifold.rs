//! A manifold with what the solver remembers of it.

use bytemuck::Zeroable;
use impetus_geometry::{Linear, Manifold};

use crate::core::Mechanics;
use crate::core::tuning::REST_GAP;

/// Whether two surfaces really meet. A manifold also exists while they are merely near.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Touch {
    #[default]
    Apart,
    /// They met in the last step.
    Began,
    Held,
}

/// A *load* is the force of the last step without its impacts: the next step's warm start. Values of unused
/// points are zero.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct ContactManifold<D: Mechanics> {
    /// From the pair's first body to its second.
    pub normal: D::Vector,
    pub point_count: u8,
    pub touch: Touch,
    /// Whether a one-way shape lets this pair through until the two part.
    pub passing: bool,
    /// A gap too small to see between these two bodies.
    pub slop: f32,
    /// From the first centre of mass to the second, at the poses for which it was made. Those of an impact
    /// lie ahead, at the time of impact.
    pub offset: D::Vector,
    /// From the first body's centre of mass, in world axes, at those poses.
    pub anchors: D::PerPoint<D::Vector>,
    /// At the start of this step.
    pub separations: D::PerPoint<f32>,
    /// At those poses.
    pub first_separations: D::PerPoint<f32>,
    pub loads: D::PerPoint<f32>,
    /// The normal impulses of the whole last step.
    pub impulses: D::PerPoint<f32>,
    /// On the second body.
    pub friction_loads: D::PerPoint<D::Vector>,
    pub friction_impulse: D::Vector,
    /// Whether it lies in a seam between two surfaces.
    pub ghost: bool,
    pub shapes: [u32; 2],
    pub children: [u32; 2],
    /// The torque on the second body that resists rolling.
    pub rolling_load: D::Angular,
}

impl<D: Mechanics> ContactManifold<D> {
    /// The manifold must be in a frame with world axes and its origin at the first centre of mass.
    #[inline]
    pub fn new(manifold: &Manifold<D>, shapes: [u32; 2], slop: f32, offset: D::Vector) -> Self {
        let mut contact = Self {
            normal: manifold.normal,
            slop,
            offset,
            shapes,
            children: manifold.children,
            ..Self::empty()
        };
        for (index, point) in manifold.points.iter().take(D::MAX_POINTS).enumerate() {
            contact.anchors[index] = point.position;
            contact.separations[index] = point.separation;
            contact.point_count += 1;
        }
        contact.first_separations = contact.separations;
        contact
    }

    #[inline]
    pub fn empty() -> Self {
        Self {
            normal: D::Vector::ZERO,
            point_count: 0,
            offset: D::Vector::ZERO,
            touch: Touch::Apart,
            passing: false,
            slop: 0.0,
            anchors: Zeroable::zeroed(),
            separations: Zeroable::zeroed(),
            first_separations: Zeroable::zeroed(),
            loads: Zeroable::zeroed(),
            impulses: Zeroable::zeroed(),
            friction_loads: Zeroable::zeroed(),
            friction_impulse: D::Vector::ZERO,
            ghost: false,
            shapes: [0; 2],
            children: [0; 2],
            rolling_load: D::Angular::ZERO,
        }
    }

    #[inline]
    pub fn points(&self) -> std::ops::Range<usize> {
        0..usize::from(self.point_count).min(D::MAX_POINTS)
    }

    #[inline]
    pub fn is_finite(&self) -> bool {
        let along = |point| self.normal.dot(self.anchors[point]) + self.separations[point];
        self.points().map(along).sum::<f32>().is_finite()
    }

    /// Where a point lay on the second body's surface when the manifold was made.
    #[inline]
    pub fn on_second(&self, point: usize) -> D::Vector {
        self.anchors[point] + self.normal * (0.5 * self.first_separations[point])
    }

    #[inline]
    pub fn is_enabled(&self) -> bool {
        !self.ghost && !self.passing
    }

    #[inline]
    pub fn least_separation(&self) -> f32 {
        self.points().map(|point| self.separations[point]).fold(f32::INFINITY, f32::min)
    }

    pub fn total_impulse(&self) -> f32 {
        self.impulses.as_ref().iter().sum()
    }

    pub fn pushed(&self) -> bool {
        self.is_enabled() && self.total_impulse() > 0.0
    }

    /// The gap or overlap that counts as none.
    #[inline]
    pub fn rest_gap(&self) -> f32 {
        REST_GAP * self.slop
    }

    /// It takes a push or no gap to begin, and a gap of one slop to end, so resting contacts don't flicker.
    #[inline]
    pub fn update_touch(&mut self, pushed: bool) {
        self.touch = match self.touch {
            Touch::Apart if pushed || self.least_separation() <= 0.0 => Touch::Began,
            Touch::Began | Touch::Held if pushed || self.least_separation() <= self.slop => Touch::Held,
            _ => Touch::Apart,
        };
    }

    /// Drops what the solver remembers, for a contact that it skips.
    pub fn unload(&mut self) {
        (self.loads, self.impulses) = (Zeroable::zeroed(), Zeroable::zeroed());
        (self.friction_loads, self.friction_impulse) = (Zeroable::zeroed(), D::Vector::ZERO);
        self.rolling_load = D::Angular::ZERO;
    }

    /// Carries on from `old`. Each old load goes to the nearest new point, so their sum is kept even
    /// when the points change in number.
    #[inline]
    pub fn inherit(&mut self, old: &Self) {
        (self.touch, self.rolling_load) = (old.touch, old.rolling_load);
        for from in old.points().filter(|&from| old.loads[from] > 0.0) {
            let mut nearest = (f32::INFINITY, 0);
            for to in self.points() {
                let distance = (self.anchors[to] - old.anchors[from]).length_squared();
                if distance < nearest.0 {
                    nearest = (distance, to);
                }
            }
            self.loads[nearest.1] += old.loads[from];
            self.friction_loads[nearest.1] += old.friction_loads[from];
        }
    }
}
