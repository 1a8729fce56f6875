//! The constraints of one island as plain rows, in an order that depends on that island alone.

use std::ops::Range;

use impetus_geometry::Linear;

use crate::core::{Mechanics, Twist};
use crate::solver::bodies::MassData;

pub(super) struct SystemBody<D: Mechanics> {
    pub slot: u32,
    pub is_rigid: bool,
    pub velocity: Twist<D>,
    /// The spin that the pull of its joints holds it to.
    pub held_spin: D::Angular,
    pub data: MassData<D>,
}

/// J v + compliance · λ = target, while λ is within its block's bound.
#[derive(Clone, Copy, Default)]
pub(in crate::solver) struct Row<D: Mechanics> {
    pub jacobians: [Twist<D>; 2],
    pub target: f32,
    pub compliance: f32,
    pub impulse: f32,
    /// How its batch knows it.
    pub site: u8,
}

/// What the impulses of a block must stay within.
#[derive(Clone, Copy)]
pub(in crate::solver) enum Bound {
    /// Of a single row.
    Interval([f32; 2]),
    /// Their greatest length.
    Ball(f32),
    /// A ball of this many times the impulse of another row.
    Friction { normal_row: u32, coefficient: f32 },
}

/// Of a contact point.
#[derive(Clone, Copy)]
pub(in crate::solver) struct Gap {
    pub separation: f32,
    /// A separation that counts as none.
    pub tolerance: f32,
    /// Whether it took part in the solve of the forces.
    pub is_held: bool,
}

#[derive(Clone)]
pub(super) struct Block {
    pub rows: Range<usize>,
    pub bound: Bound,
    pub gap: Option<Gap>,
    /// At least J M⁻¹ Jᵀ in any direction, once a sweep has needed it.
    response: Option<f32>,
}

/// A manifold or a joint.
pub(in crate::solver) struct Member<D: Mechanics> {
    pub(super) bodies: [usize; 2],
    pub(super) blocks: Range<usize>,
    pub pushed: [bool; 2],
    pub restitution: f32,
    pub impact_threshold: f32,
    /// Of a joint: from each centre of mass to its anchor.
    pub arms: Option<[D::Vector; 2]>,
}

#[derive(Default)]
pub(in crate::solver) struct System<D: Mechanics> {
    pub(super) bodies: Vec<SystemBody<D>>,
    pub(super) members: Vec<Member<D>>,
    pub(super) blocks: Vec<Block>,
    pub(super) rows: Vec<Row<D>>,
}

impl<D: Mechanics> System<D> {
    pub(super) fn clear(&mut self) {
        self.bodies.clear();
        self.members.clear();
        self.blocks.clear();
        self.rows.clear();
    }

    pub(super) fn add_member(&mut self, bodies: [usize; 2]) {
        let (blocks, pushed) =
            (self.blocks.len()..self.blocks.len(), bodies.map(|body| self.bodies[body].is_rigid));
        self.members.push(Member {
            bodies,
            blocks,
            pushed,
            restitution: 0.0,
            impact_threshold: 0.0,
            arms: None,
        });
    }

    /// The last one.
    pub fn member(&mut self) -> &mut Member<D> {
        self.members.last_mut().expect("a member is added before it is described")
    }

    /// Nothing, if there are no rows.
    pub fn add_block(&mut self, rows: impl Iterator<Item = Row<D>>, bound: Bound) {
        let first = self.rows.len();
        self.rows.extend(rows);
        if self.rows.len() > first {
            self.blocks.push(Block { rows: first..self.rows.len(), bound, gap: None, response: None });
            self.member().blocks.end += 1;
        }
    }

    /// Adds the normal row of a contact point, and returns its number.
    pub fn add_point(&mut self, row: Row<D>, bound: Bound, gap: Gap) -> u32 {
        self.add_block(std::iter::once(row), bound);
        self.blocks.last_mut().into_iter().for_each(|block| block.gap = Some(gap));
        self.rows.len() as u32 - 1
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    pub fn rows_from(&mut self, first: usize) -> &mut [Row<D>] {
        &mut self.rows[first..]
    }

    pub(super) fn rows_of(&self, member: usize) -> Range<usize> {
        match &self.blocks[self.members[member].blocks.clone()] {
            [] => 0..0,
            [first, .., last] => first.rows.start..last.rows.end,
            [only] => only.rows.clone(),
        }
    }

    /// J v, for any twist that each body has.
    #[inline]
    pub(super) fn along(&self, member: usize, row: usize, twist_of: impl Fn(usize) -> Twist<D>) -> f32 {
        let ([a, b], [first, second]) = (self.members[member].bodies, &self.rows[row].jacobians);
        first.power(&twist_of(a)) + second.power(&twist_of(b))
    }

    #[inline]
    pub(super) fn speed(&self, member: usize, row: usize) -> f32 {
        self.along(member, row, |body| self.bodies[body].velocity)
    }

    /// Gives a row a new impulse, and its bodies the difference.
    #[inline]
    pub(super) fn set_impulse(&mut self, member: usize, row: usize, impulse: f32) {
        let (member, row) = (&self.members[member], &mut self.rows[row]);
        let change = impulse - std::mem::replace(&mut row.impulse, impulse);
        for side in (0..2).filter(|&side| member.pushed[side] && change != 0.0) {
            let body = &mut self.bodies[member.bodies[side]];
            body.velocity += body.data.response(row.jacobians[side] * change);
        }
    }

    /// One Gauss-Seidel sweep over some members. Returns the largest error that it found.
    pub(super) fn sweep(&mut self, members: &[usize]) -> f32 {
        let mut error = 0.0_f32;
        for &member in members {
            for block in self.members[member].blocks.clone() {
                error = error.max(self.solve_block(member, block));
            }
        }
        error
    }

    fn solve_block(&mut self, member: usize, block: usize) -> f32 {
        let Block { rows, bound, response, .. } = self.blocks[block].clone();
        let most = match bound {
            Bound::Interval([least, most]) => least.abs().max(most.abs()),
            Bound::Ball(most) => most,
            Bound::Friction { normal_row, coefficient } => {
                coefficient * self.rows[normal_row as usize].impulse
            }
        };
        if most == 0.0 && self.rows[rows.clone()].iter().all(|row| row.impulse == 0.0) {
            return 0.0;
        }
        // Gershgorin's bound on the response in any direction.
        let sum_of = |row| rows.clone().map(|other| self.response(member, [row, other]).abs()).sum::<f32>();
        let response = response.unwrap_or_else(|| rows.clone().map(sum_of).fold(0.0, f32::max));
        self.blocks[block].response = Some(response);
        if response <= 0.0 {
            return 0.0;
        }
        let mut impulses = [0.0; 3];
        for (impulse, row) in impulses.iter_mut().zip(rows.clone()) {
            let Row { target, compliance, impulse: before, .. } = self.rows[row];
            *impulse =
                before - (self.speed(member, row) - target + compliance * before) / (response + compliance);
        }
        let impulses = match bound {
            Bound::Interval([least, most]) => [impulses[0].max(least).min(most), 0.0, 0.0],
            _ => glam::Vec3::from(impulses).clamp_length_max(most).into(),
        };
        let mut error = 0.0_f32;
        for (impulse, row) in impulses.into_iter().zip(rows) {
            error = error.max((impulse - self.rows[row].impulse).abs() * response * self.lever(member, row));
            self.set_impulse(member, row, impulse);
        }
        error
    }

    /// The length that turns a row's speed into that of a point.
    pub(super) fn lever(&self, member: usize, row: usize) -> f32 {
        let radii = self.members[member].bodies.map(|body| self.bodies[body].data.radius);
        if self.rows[row].jacobians[1].linear == D::Vector::ZERO { radii[0].max(radii[1]) } else { 1.0 }
    }

    /// The speed along one row that a unit impulse along another causes.
    #[inline]
    fn response(&self, member: usize, [one, other]: [usize; 2]) -> f32 {
        let member = &self.members[member];
        let of_side = |side: usize| {
            let effect = self.bodies[member.bodies[side]].data.response(self.rows[other].jacobians[side]);
            if member.pushed[side] { self.rows[one].jacobians[side].power(&effect) } else { 0.0 }
        };
        of_side(0) + of_side(1)
    }
}
