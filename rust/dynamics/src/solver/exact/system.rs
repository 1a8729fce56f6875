//! The constraints of one island as plain rows, in an order that depends on that island alone.

use std::ops::Range;

use impetus_geometry::Linear;

use crate::core::tuning::SLOP_PER_MARGIN;
use crate::core::{Mechanics, Twist};
use crate::solver::bodies::MassData;
use crate::solver::contact::OFF;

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
    /// Of a rigid joint: the part of the target that only leads along a chord. Under a blow it would do work.
    pub bias: Option<f32>,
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
    /// A closing speed that the bodies do not show, and by which the separation is a step ahead.
    pub walk: f32,
}

#[derive(Clone)]
pub(super) struct Block {
    pub rows: Range<usize>,
    pub bound: Bound,
    pub gap: Option<Gap>,
    /// At least J M⁻¹ Jᵀ in any direction, once a sweep has needed it.
    response: Option<f32>,
}

/// Dampers across a taut rope, which stand for the mass that its pull adds there.
#[derive(Clone)]
pub(in crate::solver) struct Sway {
    pub rows: Range<usize>,
    /// The rows whose impulses add up to the pull, which is negative.
    pub pulling: Range<usize>,
    /// The mass that each unit of the pull adds, beyond what the ends have.
    pub per_pull: f32,
    pub own_mass: f32,
}

/// What the manifolds of a pair may exchange in the blows of a step.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(in crate::solver) struct Limit {
    pub pair: u32,
    pub strength: f32,
    /// What was asked of them, once they have given way.
    pub overload: f32,
}

/// A manifold or a joint.
pub(in crate::solver) struct Member<D: Mechanics> {
    pub(super) bodies: [usize; 2],
    pub(super) blocks: Range<usize>,
    pub pushed: [bool; 2],
    pub restitution: f32,
    pub impact_threshold: f32,
    pub limit: Option<Limit>,
    /// Of a joint: from each centre of mass to its anchor.
    pub arms: Option<[D::Vector; 2]>,
    carriers: Range<u32>,
    sways: Range<u32>,
}

impl<D: Mechanics> Member<D> {
    /// What was asked of it, if it has given way.
    pub(super) fn overload(&self) -> Option<f32> {
        self.limit.map(|limit| limit.overload).filter(|&overload| overload > 0.0)
    }
}

#[derive(Default)]
pub(in crate::solver) struct System<D: Mechanics> {
    pub(super) bodies: Vec<SystemBody<D>>,
    pub(super) members: Vec<Member<D>>,
    pub(super) blocks: Vec<Block>,
    pub(super) rows: Vec<Row<D>>,
    carriers: Vec<(usize, Twist<D>)>,
    sways: Vec<Sway>,
}

impl<D: Mechanics> System<D> {
    pub(super) fn clear(&mut self) {
        self.bodies.clear();
        self.members.clear();
        self.blocks.clear();
        self.rows.clear();
        self.carriers.clear();
        self.sways.clear();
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
            limit: None,
            arms: None,
            carriers: self.carriers.len() as u32..self.carriers.len() as u32,
            sways: self.sways.len() as u32..self.sways.len() as u32,
        });
    }

    /// Gives the last member a further rigid body, with the Jacobian that all its rows have for that.
    pub(super) fn add_carrier(&mut self, body: usize, jacobian: Twist<D>) {
        self.carriers.push((body, jacobian));
        self.member().carriers.end += 1;
    }

    #[inline]
    pub(super) fn carriers_of(&self, member: usize) -> &[(usize, Twist<D>)] {
        let Range { start, end } = self.members[member].carriers;
        &self.carriers[start as usize..end as usize]
    }

    pub fn add_sway(&mut self, sway: Sway) {
        self.sways.push(sway);
        self.member().sways.end += 1;
    }

    pub(super) fn sways_of(&self, member: usize) -> &[Sway] {
        let Range { start, end } = self.members[member].sways;
        &self.sways[start as usize..end as usize]
    }

    /// The bodies that a member's impulses act on.
    pub(super) fn pushed_by(&self, index: usize) -> impl Iterator<Item = usize> {
        let member = &self.members[index];
        let ends = (0..2).filter(|&side| member.pushed[side]).map(|side| member.bodies[side]);
        ends.chain(self.carriers_of(index).iter().map(|&(body, _)| body))
    }

    /// A sweep lets a body go in by its own margin. A contact that is deeper did not come from a move.
    pub(super) fn deepest_move(&self, member: usize) -> f32 {
        self.pushed_by(member).map(|body| self.bodies[body].data.slop).fold(0.0, f32::max) / SLOP_PER_MARGIN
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

    /// A limit keeps the room that it has.
    pub(super) fn drop_biases(&mut self) {
        for block in &self.blocks {
            for row in &mut self.rows[block.rows.clone()] {
                let Some(bias) = &mut row.bias else { continue };
                let room = match block.bound {
                    Bound::Interval([0.0, _]) => bias.min(0.0),
                    Bound::Interval([_, 0.0]) => bias.max(0.0),
                    _ => 0.0,
                };
                row.target += room - std::mem::replace(bias, room);
            }
        }
    }

    /// Of the normal row of a contact point. One without an impulse has no friction either.
    pub(super) fn may_act(&self, block: &Block) -> bool {
        let row = &self.rows[block.rows.start];
        row.impulse != 0.0 || (row.target > OFF && !matches!(block.bound, Bound::Interval([_, 0.0])))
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
        let ends = first.power(&twist_of(a)) + second.power(&twist_of(b));
        self.carriers_of(member)
            .iter()
            .fold(ends, |sum, (body, jacobian)| sum + jacobian.power(&twist_of(*body)))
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
        for &(body, jacobian) in &self.carriers[member.carriers.start as usize..member.carriers.end as usize]
        {
            let body = &mut self.bodies[body];
            body.velocity += body.data.response(jacobian * change);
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
        let of_carrier = |&(body, jacobian): &(usize, Twist<D>)| {
            jacobian.power(&self.bodies[body].data.response(jacobian))
        };
        let (carriers, member) = (self.carriers_of(member), &self.members[member]);
        let of_side = |side: usize| {
            let effect = self.bodies[member.bodies[side]].data.response(self.rows[other].jacobians[side]);
            if member.pushed[side] { self.rows[one].jacobians[side].power(&effect) } else { 0.0 }
        };
        carriers.iter().map(of_carrier).fold(of_side(0) + of_side(1), |sum, part| sum + part)
    }
}
