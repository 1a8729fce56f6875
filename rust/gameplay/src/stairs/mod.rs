//! Walks a character over ledges, with the shape casts and rays of any engine.
//!
//! The walk follows the ground at its full level speed. Where something too steep is in the way, rays look for a
//! tread above it; the body is then lifted by just enough, goes on, and is set down again. Only a walk that has met
//! a ledge is used. Any other is left to the host's own slide, so that ramps and hills feel as they always did.

mod climb;
mod ledge;
mod settle;
mod walk;

use impetus_geometry::{Dimension, Linear};
use smallvec::SmallVec;

pub use walk::Route;

/// Metres by which a ledge may exceed the step height, and the most that this may be of that height.
const TOLERANCE: [f32; 2] = [0.01, 1.0 / 16.0];
/// The cosine above which two normals are those of one plane: under a degree.
const SAME_PLANE: f32 = 0.9999;
/// The sine by which a surface must lean to count as overhead, or as falling away.
const LEAN: f32 = 0.05;

/// A point on another body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Contact<D: Dimension> {
    pub point: D::Vector,
    /// Out of that body.
    pub normal: D::Vector,
    pub collider: u64,
    /// The character's own, and the collider's.
    pub shapes: [u32; 2],
}

/// How far the character would get.
#[derive(Clone, Debug, Default)]
pub struct Cast<D: Dimension> {
    /// It includes the push out of any overlap.
    pub travel: D::Vector,
    /// Below one if the first contact has stopped it.
    pub fraction: f32,
    pub contacts: SmallVec<[Contact<D>; 4]>,
}

impl<D: Dimension> Cast<D> {
    pub fn stop(&self) -> Option<Contact<D>> {
        self.contacts.first().copied().filter(|_| self.fraction < 1.0)
    }

    /// The contact that faces most nearly `up`.
    pub fn support(&self, up: D::Vector) -> Option<Contact<D>> {
        self.contacts.iter().copied().reduce(|a, b| if b.normal.dot(up) > a.normal.dot(up) { b } else { a })
    }
}

/// What is around a character.
pub trait Scenery<D: Dimension> {
    fn cast(&self, from: D::Vector, motion: D::Vector) -> Cast<D>;

    /// The point and normal of the first surface that would block the character.
    fn ray(&self, from: D::Vector, motion: D::Vector) -> Option<[D::Vector; 2]>;

    /// Whether it is a loose body that weighs less than the character.
    fn is_light(&self, collider: u64) -> bool;
}

/// How a character walks.
#[derive(Clone, Copy, Debug)]
pub struct Legs<D: Dimension> {
    pub up: D::Vector,
    pub step_height: f32,
    /// Of the steepest floor.
    pub floor_cosine: f32,
    /// Of the angle to a wall's normal within which it stops instead of sliding.
    pub head_on_cosine: f32,
    /// Anything this near touches it.
    pub margin: f32,
    pub metre: f32,
    /// Whether casts are true to a hair. Jolt rounds edges for casts alone, and Godot Physics stops short.
    pub is_exact: bool,
}

impl<D: Dimension> Legs<D> {
    pub fn height(&self, vector: D::Vector) -> f32 {
        vector.dot(self.up)
    }

    /// Without its height.
    pub fn level(&self, vector: D::Vector) -> D::Vector {
        vector - self.up * self.height(vector)
    }

    pub fn is_floor(&self, normal: D::Vector) -> bool {
        self.height(normal) >= self.floor_cosine
    }

    /// How far a plane that is not upright rises along a level motion.
    pub fn rise(&self, normal: D::Vector, motion: D::Vector) -> f32 {
        -motion.dot(normal) / self.height(normal)
    }

    /// The most that any floor does.
    fn steepest_rise(&self, motion: D::Vector) -> f32 {
        motion.length() * (1.0 / (self.floor_cosine * self.floor_cosine) - 1.0).sqrt()
    }

    fn tolerance(&self) -> f32 {
        (TOLERANCE[0] * self.metre).min(TOLERANCE[1] * self.step_height)
    }

    /// The highest ledge that counts as a step.
    fn limit(&self) -> f32 {
        self.step_height + self.tolerance()
    }
}

/// What a character stands on, seen from its origin.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ground<D: Dimension> {
    pub contact: Contact<D>,
    /// The height of the step that it is on. That is above the contact while it is on a sloping riser.
    pub tread: f32,
    /// Whether it rests on a step's edge or riser, which may be steeper than any floor.
    pub is_ledge: bool,
}

impl<D: Dimension> Ground<D> {
    pub fn plain(legs: &Legs<D>, origin: D::Vector, contact: Contact<D>) -> Self {
        let point = contact.point - origin;
        Self { contact: Contact { point, ..contact }, tread: legs.height(point), is_ledge: false }
    }

    /// The height of the body's lowest point, if it is round, and else something lower.
    fn sole(&self, legs: &Legs<D>) -> f32 {
        let Contact { point, normal, .. } = self.contact;
        let half_tangent = legs.level(normal).length() / (1.0 + legs.height(normal).max(0.0));
        legs.height(point) + point.dot(legs.level(normal).normalize_or_zero()).min(0.0) * half_tangent
    }
}
