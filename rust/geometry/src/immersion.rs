//! The part of a shape that lies under a fluid's surface.

use std::ops::{Add, Sub};

use crate::{Dimension, Linear, Matrix};

/// A flat surface. The fluid is where `normal · point < height`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waterline<D: Dimension> {
    pub normal: D::Vector,
    pub height: f32,
}

impl<D: Dimension> Waterline<D> {
    /// With the fluid on the other side.
    pub fn flipped(&self) -> Self {
        Self { normal: -self.normal, height: -self.height }
    }

    #[inline]
    pub fn height_of(&self, point: D::Vector) -> f32 {
        self.normal.dot(point) - self.height
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Immersion<D: Dimension> {
    /// The area in 2D.
    pub volume: f32,
    /// That times its centroid.
    pub moment: D::Vector,
}

impl<D: Dimension> Immersion<D> {
    #[inline]
    pub fn at(centroid: D::Vector, volume: f32) -> Self {
        Self { volume, moment: centroid * volume }
    }
}

impl<D: Dimension> Add for Immersion<D> {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { volume: self.volume + other.volume, moment: self.moment + other.moment }
    }
}

impl<D: Dimension> Sub for Immersion<D> {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { volume: self.volume - other.volume, moment: self.moment - other.moment }
    }
}

/// A wet piece of a shape's surface that leads through the fluid.
#[derive(Clone, Copy, Debug)]
pub struct Facet<D: Dimension> {
    /// Where its pressure acts.
    pub centre: D::Vector,
    /// Its outward normal times its area.
    pub face: D::Vector,
}

/// The area that a facet turns toward each direction.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Exposure<D: Dimension> {
    /// Its outward normal times its area.
    Flat(D::Vector),
    /// The matrix Q for which its outline across the direction d has the area √(dᵀ Q d).
    Round(D::Matrix),
}

impl<D: Dimension> Exposure<D> {
    /// The normal times the area of the side that leads when it moves in `direction`, which may have any length.
    #[inline(always)]
    pub fn leading(&self, direction: D::Vector) -> Option<D::Vector> {
        match self {
            Self::Flat(area) => (area.dot(direction) > 0.0).then_some(*area),
            Self::Round(matrix) => {
                let mapped = matrix.apply(direction);
                let squared = mapped.dot(direction);
                (squared > 0.0).then(|| mapped / squared.sqrt())
            }
        }
    }
}

/// Takes the facets of an immersion.
pub struct FacetSink<'a, D: Dimension> {
    /// Through the fluid: the velocity at the origin, and the spin.
    pub motion: (D::Vector, D::Angular),
    /// Whether flat faces come in pieces, so that a spin about their middle meets resistance.
    pub splits: bool,
    pub emit: &'a mut dyn FnMut(&Facet<D>),
}

impl<D: Dimension> FacetSink<'_, D> {
    /// Emits a facet unless it trails.
    #[inline]
    pub(crate) fn offer(&mut self, centre: D::Vector, exposure: Exposure<D>) {
        if let Some(face) = exposure.leading(self.motion.0 + D::cross_angular(self.motion.1, centre)) {
            (self.emit)(&Facet { centre, face });
        }
    }
}

/// The part of a disc about the origin that has x < `limit`: its area, and that times the x of its centroid.
pub(crate) fn disc_below(radius: f32, limit: f32) -> (f32, f32) {
    if limit <= -radius {
        return (0.0, 0.0);
    } else if limit >= radius {
        return (std::f32::consts::PI * radius * radius, 0.0);
    }
    let half_chord = ((radius - limit) * (radius + limit)).sqrt();
    let area = radius * radius * libm::atan2f(half_chord, -limit) + limit * half_chord;
    (area.max(0.0), half_chord * half_chord * half_chord * (-2.0 / 3.0))
}
