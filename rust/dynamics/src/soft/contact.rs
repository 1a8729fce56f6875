//! Contacts of a soft body: planes that are found once a step and ride on a neighbour.

use glam::Vec3;

use super::kernels::Slot;
use super::neighbour::Neighbour;
use crate::core::Twist;

/// Where the step has got to.
#[derive(Clone, Copy)]
pub(super) struct Substep {
    /// Seconds.
    pub length: f32,
    /// The seconds, and the share of the step, that have passed when this substep ends.
    pub elapsed: f32,
    pub passed: f32,
    pub pass: Pass,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    /// Solves a contact that needs only one pass.
    Only,
    /// Repeats the impulses of the last substep.
    WarmStart,
    /// Revises the impulses so far.
    Revise,
    /// The same, for supported neighbours alone, which stand firm.
    Braced,
}

#[derive(Clone, Copy)]
pub(super) struct ContactPlane {
    pub neighbour: u32,
    /// Out of the neighbour.
    pub normal: Vec3,
    /// From the neighbour's centre of mass to where the two touch.
    pub arm: Vec3,
    /// How far the two may close in this step. Zero if they overlap.
    pub gap: f32,
    /// How far they must part in this step, if they overlap.
    pub escape: f32,
    pub friction: f32,
    /// The impulses of this substep so far, times its length: along the normal, and of friction.
    pub load: f32,
    pub traction: Vec3,
}

/// What a contact needs to know of whatever meets the neighbour.
struct Side {
    moved: Vec3,
    /// In this substep.
    travel: Vec3,
    inverse_mass: f32,
}

impl ContactPlane {
    /// The change of the impulse on `side`, times the substep. `None` if the two are apart.
    #[inline(always)]
    fn push(&mut self, mut side: Side, neighbour: &Neighbour, substep: &Substep) -> Option<Vec3> {
        match substep.pass {
            Pass::Only => (self.load, self.traction) = (0.0, Vec3::ZERO),
            Pass::WarmStart => return (self.load > 0.0).then(|| self.normal * self.load + self.traction),
            Pass::Revise | Pass::Braced => {}
        }
        if neighbour.moves {
            side.moved -= neighbour.moved.at(self.arm);
        }
        let depth = self.escape * substep.passed - self.gap - self.normal.dot(side.moved);
        if depth <= 0.0 && self.load == 0.0 {
            return None;
        }
        if neighbour.moves {
            side.travel -= neighbour.travel(substep).at(self.arm);
        }
        let slip = side.travel - self.normal * self.normal.dot(side.travel);
        let mut inverse_masses = [side.inverse_mass; 2];
        if neighbour.yields && substep.pass != Pass::Braced {
            inverse_masses[0] += neighbour.give_along(self.normal, self.arm);
            inverse_masses[1] += neighbour.give_along(slip.normalize_or_zero(), self.arm);
        }
        if inverse_masses[0] < 1e-20 {
            return None;
        }
        let load = (self.load + depth / inverse_masses[0]).max(0.0);
        let hold = if inverse_masses[1] < 1e-20 { Vec3::ZERO } else { slip / inverse_masses[1] };
        let traction = (self.traction - hold).clamp_length_max(self.friction * load);
        let change = self.normal * (load - self.load) + (traction - self.traction);
        (self.load, self.traction) = (load, traction);
        Some(change)
    }
}

/// A neighbour against one point, or against a place between the three points of a face.
#[derive(Clone, Copy)]
pub(super) struct SurfaceContact<const POINTS: usize> {
    pub contact: ContactPlane,
    pub points: [u32; POINTS],
    /// They add up to one.
    pub shares: [f32; POINTS],
}

impl<const POINTS: usize> SurfaceContact<POINTS> {
    /// Returns the square of how far it moved the surface.
    #[inline(always)]
    pub fn solve(
        &mut self,
        moves: &mut [Slot],
        earlier: &[Slot],
        neighbours: &mut [Neighbour],
        substep: &Substep,
    ) -> f32 {
        let neighbour = &mut neighbours[self.contact.neighbour as usize];
        if substep.pass == Pass::Braced && !(neighbour.is_supported && neighbour.pushes) {
            return 0.0;
        }
        let mut side = Side { moved: Vec3::ZERO, travel: Vec3::ZERO, inverse_mass: 0.0 };
        let mut weights = [0.0; POINTS];
        for (corner, weight) in weights.iter_mut().enumerate() {
            let point = self.points[corner] as usize;
            let share = if POINTS == 1 { 1.0 } else { self.shares[corner] };
            *weight = if neighbour.pushes { moves[point].inverse_mass * share } else { 0.0 };
            side.moved += moves[point].vector * share;
            side.travel += (moves[point].vector - earlier[point].vector) * share;
            side.inverse_mass += *weight * share;
        }
        let side_give = side.inverse_mass;
        let Some(push) = self.contact.push(side, neighbour, substep) else { return 0.0 };
        for (&point, weight) in self.points.iter().zip(weights) {
            moves[point as usize].vector += push * weight;
        }
        if neighbour.is_load {
            let reaction = Twist::acting_at(-push, self.contact.arm);
            if substep.pass != Pass::Braced {
                neighbour.push(reaction, substep);
            }
            neighbour.received += reaction;
        }
        (push * side_give).length_squared()
    }
}

/// A neighbour against what it rests on, which is taken not to give way.
#[derive(Clone, Copy)]
pub(super) struct Support {
    pub contact: ContactPlane,
    pub velocity: Vec3,
}

impl Support {
    pub fn solve(&mut self, neighbours: &mut [Neighbour], substep: &Substep) {
        let neighbour = &mut neighbours[self.contact.neighbour as usize];
        let (moved, travel) = (self.velocity * substep.elapsed, self.velocity * substep.length);
        if let Some(push) = self.contact.push(Side { moved, travel, inverse_mass: 0.0 }, neighbour, substep) {
            neighbour.push(Twist::acting_at(-push, self.contact.arm), substep);
        }
    }
}
