//! The direct solve: Newton's method on an augmented Lagrangian, in double precision.
//!
//! With M⁻¹ = L Lᵀ, the velocities are v = v_free + L u, and a row's speed is linear in u through g = Lᵀ Jᵀ. Each
//! row is replaced by a stiff damper about its last impulse λ̂:
//!
//! ```text
//! λ(u) = project((ε λ̂ − (J v − target)) / (R + ε))
//! ```
//!
//! Newton's method then solves u = Σ g λ(u), which is the minimum of a convex function. Its cost does not depend
//! on the ratios of the masses. Setting λ̂ to λ and repeating makes the rows rigid, and brings friction in line
//! with the normal impulses.

mod couplings;
mod descent;

use std::ops::Range;

use bytemuck::Zeroable;
use impetus_geometry::Linear;

use self::couplings::Couplings;
use super::cholesky::{Cholesky, Column, Seat, Square, add_scaled, dot, factor_square};
use super::system::{Bound, System};
use crate::core::{Mechanics, Twist};
use crate::solver::island::Goal;

/// 1 / ε in each round, in masses of the island. The soft first round finds most of the rows that act.
const STIFFNESSES: [f64; 3] = [16.0, 256.0, 4096.0];
/// Of any row, in momenta of the island.
const MAX_IMPULSE: f32 = 4096.0;
const MAX_ROUNDS: usize = 12;
/// Of all rounds together.
const MAX_FACTORINGS: usize = 64;
/// The share of the island's tolerance that a direct solve aims at.
const PRECISION: f64 = 0.1;
/// The relative change below which a bound of friction, or a body's stiffness, has settled.
const SETTLED: f64 = 0.02;
/// The share of the kinetic energy that the curvature of joints may add before they count as jammed.
const JAMMED: f64 = 0.02;

/// The size of a problem.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub mass: f32,
    pub speed: f32,
    pub tolerance: f32,
    pub dt: f32,
    pub goal: Goal,
}

struct Node<const N: usize> {
    body: usize,
    /// L.
    factor: Square<N>,
    /// u now, and where it began.
    place: Column<N>,
    start: Column<N>,
    /// The pull of its joints adds `stiffness · (u − start) + strain` to the gradient.
    stiffness: Square<N>,
    strain: Column<N>,
    /// How many times its inertia that stiffness is.
    relative_stiffness: f32,
}

struct Line<const N: usize> {
    row: usize,
    nodes: [Option<usize>; 2],
    seat: Seat,
    parts: [Column<N>; 2],
    /// J v − target now, and its change over the whole Newton step.
    excess: f64,
    change: f64,
    compliance: f64,
    /// Turns its speed into that of a point.
    lever: f64,
    softness: f64,
    /// 1 / (compliance + softness).
    weight: f64,
    multiplier: f64,
    impulse: f64,
    /// In a ball they are infinite.
    bounds: [f64; 2],
    /// Whether no bound holds its impulse.
    is_free: bool,
    is_in_ball: bool,
}

/// Lines whose impulses together have a greatest length. A single one has that in its own bounds.
struct Ball {
    lines: Range<usize>,
    radius: f64,
    /// Of friction: the line of its normal, and its coefficient.
    friction: Option<(usize, f64)>,
    /// The share of the unbounded impulse that the radius leaves.
    kept: f64,
}

/// For bodies with N freedoms.
#[derive(Default)]
struct Solver<const N: usize> {
    nodes: Vec<Node<N>>,
    /// By body of the system.
    node_of: Vec<Option<usize>>,
    lines: Vec<Line<N>>,
    balls: Vec<Ball>,
    /// The joints among the members, with their lines.
    joints: Vec<(usize, Range<usize>)>,
    couplings: Couplings<N>,
    gradient: Vec<Column<N>>,
    step: Vec<Column<N>>,
    matrix: Cholesky<N>,
    /// Whether the matrix is still that of the lines and the nodes.
    is_factored: bool,
    /// The lines and the balls that meet a bound within the Newton step.
    kinks: [Vec<usize>; 2],
}

#[derive(Default)]
pub(super) struct Newton {
    plane: Solver<3>,
    space: Solver<6>,
}

fn to_column<D: Mechanics, const N: usize>(twist: Twist<D>) -> Column<N> {
    let (linear, angular) = (twist.linear.components(), twist.angular.components());
    std::array::from_fn(|row| if row < D::AXES { linear[row] } else { angular[row - D::AXES] }.into())
}

fn to_twist<D: Mechanics, const N: usize>(column: &Column<N>) -> Twist<D> {
    let mut twist = Twist::<D>::ZERO;
    (0..D::AXES).for_each(|axis| twist.linear.components_mut()[axis] = column[axis] as f32);
    (0..D::TURNS).for_each(|axis| twist.angular.components_mut()[axis] = column[D::AXES + axis] as f32);
    twist
}

fn unit<const N: usize>(index: usize) -> Column<N> {
    std::array::from_fn(|row| f64::from(row == index))
}

#[inline(always)]
fn apply<const N: usize>(matrix: &Square<N>, column: &Column<N>) -> Column<N> {
    let mut product = [0.0; N];
    (0..N).for_each(|row| product[row] = dot(&matrix[row], column));
    product
}

#[inline(always)]
fn apply_transposed<const N: usize>(matrix: &Square<N>, column: &Column<N>) -> Column<N> {
    let mut product = [0.0; N];
    (0..N).for_each(|row| add_scaled(&mut product, &matrix[row], column[row]));
    product
}

impl Newton {
    /// Brings the impulses of some members, and the velocities of their bodies, to the solution. It changes nothing
    /// if the numbers do not stay finite.
    pub fn solve<D: Mechanics>(&mut self, system: &mut System<D>, members: &[usize], scale: Scale) {
        if const { D::AXES + D::TURNS == 3 } {
            self.plane.run(system, members, scale)
        } else {
            self.space.run(system, members, scale)
        }
    }
}

impl<const N: usize> Solver<N> {
    fn run<D: Mechanics>(&mut self, system: &mut System<D>, members: &[usize], scale: Scale) {
        self.gather(system, members, scale);
        let reach: f64 = self.nodes.iter().map(|node| f64::from(system.bodies[node.body].data.radius)).sum();
        let (precision, mut factorings) = (PRECISION * f64::from(scale.tolerance), 0);
        let mut has_stiffened = self.stiffen(system, scale.dt);
        for round in 0..MAX_ROUNDS {
            if round < STIFFNESSES.len() || has_stiffened {
                let softness = 1.0 / (STIFFNESSES[round.min(STIFFNESSES.len() - 1)] * f64::from(scale.mass));
                for line in &mut self.lines {
                    let is_angular = system.rows[line.row].jacobians[1].linear == D::Vector::ZERO;
                    line.softness = if is_angular { softness / (reach * reach) } else { softness };
                    line.weight = 1.0 / (line.compliance + line.softness);
                }
                self.is_factored = false;
            }
            while self.find_gradient(system) > precision && factorings < MAX_FACTORINGS {
                self.descend();
                factorings += 1;
            }
            if factorings == MAX_FACTORINGS {
                break;
            }
            let error = |line: &Line<N>| line.softness * (line.impulse - line.multiplier).abs() * line.lever;
            let is_rigid = self.lines.iter().all(|line| error(line) <= precision);
            self.lines.iter_mut().for_each(|line| line.multiplier = line.impulse);
            let has_slid = self.bound_friction(round);
            has_stiffened = self.stiffen(system, scale.dt) | self.tauten();
            if is_rigid && !has_slid && !has_stiffened {
                break;
            }
        }
        if scale.goal == Goal::Forces {
            if self.is_jammed(system) {
                system.drop_biases();
                return self.run(system, members, scale);
            }
            self.trim_friction();
        }
        self.scatter(system);
    }

    /// The biases add the energy Σ λ · bias − ½ u², which is none if they merely reflect. But in a loop that is all but
    /// locked, no small motion can follow them, and the impulses grow until a large one does.
    fn is_jammed<D: Mechanics>(&self, system: &System<D>) -> bool {
        let work = |line: &Line<N>| line.multiplier * f64::from(system.rows[line.row].bias.unwrap_or(0.0));
        let allowed = |node: &Node<N>| {
            let data = &system.bodies[node.body].data;
            0.5 * (dot(&node.place, &node.place) + JAMMED * f64::from(data.mass * data.speed * data.speed))
        };
        self.lines.iter().map(work).sum::<f64>() > self.nodes.iter().map(allowed).sum()
    }

    fn gather<D: Mechanics>(&mut self, system: &System<D>, members: &[usize], scale: Scale) {
        self.nodes.drain(..).for_each(|node| self.node_of[node.body] = None);
        self.node_of.resize(self.node_of.len().max(system.bodies.len()), None);
        self.lines.clear();
        self.balls.clear();
        self.joints.clear();
        self.couplings.clear();
        members.iter().for_each(|&member| self.gather_member(system, member));
        self.nodes.iter_mut().for_each(|node| node.place = node.start);

        // Rows that contradict each other would otherwise push ever harder, until rounding drowned all else.
        let loaded = self.lines.iter().filter(|line| line.impulse != 0.0 && line.compliance == 0.0);
        let speed = loaded.map(|line| line.excess.abs() * line.lever).fold(scale.speed.into(), f64::max);
        let most = f64::from(MAX_IMPULSE * scale.mass) * speed;
        for line in self.lines.iter_mut().filter(|line| line.compliance == 0.0 && !line.is_in_ball) {
            line.bounds = line.bounds.map(|bound| bound.max(-most * line.lever).min(most * line.lever));
        }
        self.bound_friction(0);
        let edges = self.lines.chunk_by(|a, b| a.nodes == b.nodes).map(|together| together[0].nodes);
        let edges = edges.filter_map(|[a, b]| Some([a?, b?]));
        self.matrix.analyse(self.nodes.len(), edges.chain(self.couplings.edges(&self.lines)));
        for together in self.lines.chunk_by_mut(|a, b| a.nodes == b.nodes) {
            let seat = self.matrix.seat(together[0].nodes);
            together.iter_mut().for_each(|line| line.seat = seat);
        }
    }

    /// It leaves out the contact points that cannot act.
    fn gather_member<D: Mechanics>(&mut self, system: &System<D>, index: usize) {
        let (member, first_line) = (&system.members[index], self.lines.len());
        let (mut skipped, mut is_idle) = (system.rows_of(index).start, false);
        for block in &system.blocks[member.blocks.clone()] {
            is_idle = if block.gap.is_some() { !system.may_act(block) } else { is_idle };
            if is_idle {
                skipped += block.rows.len();
                continue;
            }
            let ([least, most], friction) = match block.bound {
                Bound::Interval(bounds) => (bounds.map(f64::from), None),
                Bound::Ball(most) => ([-most, most].map(f64::from), None),
                Bound::Friction { normal_row, coefficient } => {
                    ([0.0; 2], Some((first_line + normal_row as usize - skipped, coefficient.into())))
                }
            };
            let lines = self.lines.len()..self.lines.len() + block.rows.len();
            let is_in_ball = lines.len() > 1 && most.is_finite();
            let bounds = if is_in_ball { [-f64::INFINITY, f64::INFINITY] } else { [least, most] };
            block.rows.clone().for_each(|row| self.add_line(system, (index, row), bounds, is_in_ball));
            if is_in_ball || friction.is_some() {
                self.balls.push(Ball { lines, radius: most, friction, kept: 1.0 });
            }
        }
        if member.arms.is_some() {
            self.joints.push((index, first_line..self.lines.len()));
            self.gather_couplings(system, index, first_line);
        }
    }

    fn add_line<D: Mechanics>(
        &mut self,
        system: &System<D>,
        (index, row): (usize, usize),
        bounds: [f64; 2],
        is_in_ball: bool,
    ) {
        let (member, source) = (&system.members[index], &system.rows[row]);
        let (mut nodes, mut parts, impulse) = ([None; 2], [[0.0; N]; 2], f64::from(source.impulse));
        for side in (0..2).filter(|&side| member.pushed[side]) {
            let node = *nodes[side].insert(self.node(system, member.bodies[side]));
            parts[side] = apply_transposed(&self.nodes[node].factor, &to_column(source.jacobians[side]));
            add_scaled(&mut self.nodes[node].start, &parts[side], impulse);
        }
        self.lines.push(Line {
            row,
            nodes,
            seat: Seat::default(),
            parts,
            excess: f64::from(system.speed(index, row)) - f64::from(source.target),
            change: 0.0,
            compliance: source.compliance.into(),
            lever: system.lever(index, row).into(),
            softness: 0.0,
            weight: 0.0,
            multiplier: impulse,
            impulse,
            bounds,
            is_free: true,
            is_in_ball,
        });
    }

    #[inline]
    fn node<D: Mechanics>(&mut self, system: &System<D>, body: usize) -> usize {
        *self.node_of[body].get_or_insert_with(|| {
            let response = |index| to_column(system.bodies[body].data.response(to_twist(&unit::<N>(index))));
            let (factor, _) = factor_square(&std::array::from_fn(response), 0.0);
            let ([place, start, strain], stiffness) = ([[0.0; N]; 3], [[0.0; N]; N]);
            self.nodes.push(Node { body, factor, place, start, stiffness, strain, relative_stiffness: 1.0 });
            self.nodes.len() - 1
        })
    }

    /// Returns whether a bound that matters has changed.
    fn bound_friction(&mut self, round: usize) -> bool {
        // Friction changes the normal impulses in turn. Later rounds go half the way, so that the two settle.
        let (share, mut has_changed) = (if round < STIFFNESSES.len() { 1.0 } else { 0.5 }, false);
        for ball in &mut self.balls {
            let Some((normal, coefficient)) = ball.friction else { continue };
            let (old, new) = (ball.radius, coefficient * self.lines[normal].multiplier);
            let lines = &mut self.lines[ball.lines.clone()];
            let squared: f64 = lines.iter().map(|line| line.impulse * line.impulse).sum();
            let matters = ball.kept < 1.0 || !lines[0].is_free || squared > new * new;
            has_changed |= matters && (new - old).abs() > SETTLED * new.max(old);
            ball.radius += (new - old) * share;
            if let [only] = lines {
                only.bounds = [-ball.radius, ball.radius];
            }
        }
        has_changed
    }

    /// If the rounds ran out, some friction may be beyond its bound. Told of that, a later solve would take the excess
    /// back as a kick.
    fn trim_friction(&mut self) {
        for ball in &self.balls {
            let Some((normal, coefficient)) = ball.friction else { continue };
            let (most, lines) =
                (coefficient * self.lines[normal].multiplier, &mut self.lines[ball.lines.clone()]);
            let size = lines.iter().map(|line| line.multiplier * line.multiplier).sum::<f64>().sqrt();
            if size > most * (1.0 + 2.0 * SETTLED) {
                lines.iter_mut().for_each(|line| line.multiplier *= most / size);
            }
        }
    }

    /// Joints under load resist the turning of their bodies, as [`crate::joint::Joints::geometric_stiffness`] says.
    /// A chain that snaps taut has no such load yet, and its links would spin instead of stopping what it
    /// carries. Returns whether any body has become stiffer.
    fn stiffen<D: Mechanics>(&mut self, system: &System<D>, dt: f32) -> bool {
        let mut sums = smallvec::SmallVec::<[D::Inertia; 32]>::new();
        sums.resize(if self.joints.is_empty() { 0 } else { self.nodes.len() }, Zeroable::zeroed());
        for (member, lines) in &self.joints {
            let along = |line: &Line<N>| system.rows[line.row].jacobians[1].linear * line.multiplier as f32;
            let pull = self.lines[lines.clone()].iter().fold(D::Vector::ZERO, |sum, line| sum + along(line));
            let member = &system.members[*member];
            for (body, arm) in member.bodies.into_iter().zip(member.arms.into_iter().flatten()) {
                if let Some(node) = self.node_of[body].filter(|_| arm.length_squared() > 0.0) {
                    // A force across the arm pulls along it only as far as the body turns within the step.
                    let turn =
                        (system.bodies[body].velocity + self.nodes[node].change()).angular.length() * dt;
                    let along = pull.dot(arm).abs() / arm.length() + pull.length() * turn;
                    let per_square = along.min(pull.length()) * dt / arm.length();
                    sums[node] = sums[node] + D::point_inertia(arm) * per_square;
                }
            }
        }
        let mut has_changed = false;
        for (node, sum) in self.nodes.iter_mut().zip(sums) {
            let body = &system.bodies[node.body];
            let relative = D::relative_size(sum, body.data.inverse_inertia);
            if !(relative > node.relative_stiffness * (1.0 + 10.0 * SETTLED as f32) && relative.is_finite()) {
                continue;
            }
            let resisted = |spin| {
                let torque = D::apply_inertia(sum * (1.0 - 1.0 / relative), spin);
                apply_transposed(&node.factor, &to_column(Twist::<D>::new(D::Vector::ZERO, torque)))
            };
            let spin_of = |index| to_twist::<D, N>(&apply(&node.factor, &unit(index))).angular;
            let stiffness = std::array::from_fn(|index| resisted(spin_of(index)));
            (node.stiffness, node.strain) = (stiffness, resisted(body.velocity.angular - body.held_spin));
            (node.relative_stiffness, has_changed) = (relative, true);
        }
        has_changed
    }

    fn scatter<D: Mechanics>(&self, system: &mut System<D>) {
        let is_sound = self.nodes.iter().all(|node| node.change::<D>().is_finite());
        if is_sound && self.lines.iter().all(|line| (line.multiplier as f32).is_finite()) {
            self.nodes.iter().for_each(|node| system.bodies[node.body].velocity += node.change());
            self.lines.iter().for_each(|line| system.rows[line.row].impulse = line.multiplier as f32);
        }
    }
}

impl<const N: usize> Node<N> {
    fn moved(&self) -> Column<N> {
        let mut moved = self.place;
        add_scaled(&mut moved, &self.start, -1.0);
        moved
    }

    /// Of its body's velocity.
    fn change<D: Mechanics>(&self) -> Twist<D> {
        to_twist(&apply(&self.factor, &self.moved()))
    }

    /// The part of the gradient that is not from rows.
    fn own_gradient(&self) -> Column<N> {
        let mut gradient = self.place;
        if self.relative_stiffness > 1.0 {
            add_scaled(&mut gradient, &self.strain, 1.0);
            add_scaled(&mut gradient, &apply(&self.stiffness, &self.moved()), 1.0);
        }
        gradient
    }
}
