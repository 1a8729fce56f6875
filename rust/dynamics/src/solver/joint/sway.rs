//! The mass that a taut rope adds across itself.
//!
//! A pull T along a length L resists a move across it with the stiffness T / L. A light body between ropes that carry
//! a heavy one would swing faster than a step can follow, and that swing would grow. So the rope's ends count as
//! having the mass T dt² / L across it, where their own is less. What is added follows only the smooth part of their
//! motion, and what a new pull adds begins at rest. So it brings no energy of its own.

use bytemuck::Zeroable;
use impetus_base::{Isa, Lanes, Mask};

use super::line::Line;
use crate::core::{Masses, Mechanics, Twists, WideLinear};
use crate::solver::batch::{Impulse, shrinkage};
use crate::solver::exact::{self, Bound, System};

/// In place of no mass, whose compliance would be infinite.
const MIN_ADDED: f32 = 1e-20;

/// Along each line across the rope, λ = carried − added · (J v − target).
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
pub(super) struct Sway<D: Mechanics, I: Isa> {
    added: Lanes<I>,
    per_pull: Lanes<I>,
    own_mass: Lanes<I>,
    pub impulses: [Impulse<Lanes<I>>; 2],
    carried: [Lanes<I>; 2],
    targets: [Lanes<I>; 2],
    tangents: [D::Vectors<I>; 2],
    lines: [Line<D, I>; 2],
}

impl<D: Mechanics, I: Isa> Sway<D, I> {
    const ACROSS: usize = D::AXES - 1;

    /// `weights` say how each anchor's move counts. `per_pull` is dt / L.
    #[inline(always)]
    pub fn place(
        &mut self,
        (direction, weights): (D::Vectors<I>, [f32; 2]),
        (arms, masses): (&[D::Vectors<I>; 2], &Masses<D, I>),
        per_pull: Lanes<I>,
    ) {
        let mut response = Lanes::zero();
        self.tangents = D::wide_tangents(direction);
        for axis in 0..Self::ACROSS {
            let tangent = self.tangents[axis];
            let forces = [tangent * Lanes::splat(weights[0]), tangent * Lanes::splat(weights[1])];
            self.lines[axis] = Line::pushing(forces, arms, masses);
            response = response.max(self.lines[axis].response);
        }
        (self.per_pull, self.own_mass) =
            (response.above(Lanes::zero()).keep(per_pull), response.recip_or_zero());
    }

    /// Aims at the solve of the forces, from the last step's pull and the velocities that entered this step and that.
    #[inline(always)]
    pub fn load(&mut self, pull: Lanes<I>, [entering, earlier]: [D::Vectors<I>; 2]) {
        self.added = (pull * self.per_pull - self.own_mass).max(Lanes::zero());
        let (mean, mut squares) = ((entering + earlier) * Lanes::splat(0.5), [Lanes::zero(); 2]);
        for axis in 0..Self::ACROSS {
            let (smooth, own) = (mean.dot(self.tangents[axis]), entering.dot(self.tangents[axis]));
            squares = [squares[0] + smooth * smooth, squares[1] + own * own];
            (self.carried[axis], self.targets[axis]) = (smooth, Lanes::zero());
            self.impulses[axis].reset(Lanes::zero());
        }
        let mass = self.added * shrinkage(squares[0], squares[1].sqrt());
        for axis in 0..Self::ACROSS {
            self.carried[axis] = self.carried[axis] * mass;
        }
    }

    /// The move is corrected along the lines that the ropes have at its end. That pulls a knot out of a kink by the
    /// angle α / k, where k is the mass across them in units of T dt² / L, and stretches them by α² / 2k². Below k = 1
    /// the knot ends on the other side, where the forces speed it up for ever. Two ropes each count on a knot's own
    /// mass, so it takes k = 2 to be sure of 1.
    #[inline(always)]
    pub fn aim_move(&mut self, velocities: &[Twists<D, I>; 2]) {
        self.per_pull = self.per_pull * 2.0;
        self.hold(velocities);
    }

    /// In the later solves it only resists a change from these velocities.
    #[inline(always)]
    pub fn hold(&mut self, velocities: &[Twists<D, I>; 2]) {
        for axis in 0..Self::ACROSS {
            (self.carried[axis], self.targets[axis]) = (Lanes::zero(), self.lines[axis].speed(velocities));
            self.impulses[axis].reset(Lanes::zero());
        }
    }

    #[inline(always)]
    pub fn extrapolate(&mut self, momentum: Lanes<I>) {
        for axis in 0..Self::ACROSS {
            self.impulses[axis].extrapolate(momentum);
        }
    }

    /// Returns the largest change of speed.
    #[inline(always)]
    pub fn solve(&mut self, velocities: &mut [Twists<D, I>; 2], pull: Lanes<I>, live: Mask<I>) -> Lanes<I> {
        self.added = self.added.max(live.keep(pull * self.per_pull - self.own_mass));
        let (acts, mut error) = (live & self.added.above(Lanes::zero()), Lanes::zero());
        if !acts.any() {
            return error;
        }
        for axis in 0..Self::ACROSS {
            let line = &self.lines[axis];
            let wanted = self.carried[axis] - self.added * (line.speed(velocities) - self.targets[axis]);
            let change =
                (wanted - self.impulses[axis].now) / (Lanes::splat(1.0) + self.added * line.response);
            let change = acts.keep(change);
            self.impulses[axis].now += change;
            line.apply(velocities, change);
            error = error.max(change.abs() * line.response);
        }
        error
    }

    /// `pulling` are the rows of the pull, of which this rope has the share `weight`.
    pub fn describe(
        &self,
        (lane, first_site): (usize, usize),
        (pulling, weight): (std::ops::Range<usize>, f32),
        system: &mut System<D>,
    ) {
        let first = system.row_count();
        let rows = (0..Self::ACROSS).map(|axis| exact::Row {
            jacobians: self.lines[axis].lane(lane),
            target: self.targets[axis].lane(lane),
            compliance: 1.0 / self.added.lane(lane).max(MIN_ADDED),
            impulse: self.impulses[axis].now.lane(lane) - self.carried[axis].lane(lane),
            bias: None,
            site: (first_site + axis) as u8,
        });
        system.add_block(rows, Bound::Ball(f32::INFINITY));
        let (per_pull, own_mass) = (self.per_pull.lane(lane) * weight, self.own_mass.lane(lane));
        system.add_sway(exact::Sway { rows: first..system.row_count(), pulling, per_pull, own_mass });
    }
}
