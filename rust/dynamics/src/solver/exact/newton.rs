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

use std::ops::Range;

use bytemuck::Zeroable;
use impetus_geometry::Linear;

use self::couplings::Couplings;
use super::cholesky::{Cholesky, Column, Square, dot, factor_square};
use super::system::{Bound, System};
use crate::core::{Mechanics, Twist};

/// 1 / ε in each round, in masses of the island. The soft first round finds most of the rows that act.
const STIFFNESSES: [f64; 3] = [16.0, 256.0, 4096.0];
/// Of any row, in momenta of the island.
const MAX_IMPULSE: f32 = 4096.0;
const MAX_ROUNDS: usize = 12;
/// Of all rounds together.
const MAX_FACTORINGS: usize = 64;
const MAX_LINE_STEPS: usize = 24;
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
    /// Whether the biases of the rows only give back what stopping a whirl would take.
    pub reflects: bool,
}

struct Node {
    body: usize,
    /// L.
    factor: Square,
    /// u now, and where it began.
    place: Column,
    start: Column,
    /// The pull of its joints adds `stiffness · (u − start) + strain` to the gradient.
    stiffness: Square,
    strain: Column,
    /// How many times its inertia that stiffness is.
    relative_stiffness: f32,
}

struct Line {
    row: usize,
    parts: [Column; 2],
    /// J v − target now, and its change over the whole Newton step.
    excess: f64,
    change: f64,
    compliance: f64,
    /// Turns its speed into that of a point.
    lever: f64,
    softness: f64,
    multiplier: f64,
    impulse: f64,
}

struct Cell {
    nodes: [Option<usize>; 2],
    lines: Range<usize>,
    /// Of a single line; or else the second is the radius of a ball.
    bounds: [f64; 2],
    is_ball: bool,
    /// Of friction: the line of its normal, and its coefficient.
    friction: Option<(usize, f64)>,
    /// The share of the unbounded impulse that the bound leaves.
    kept: f64,
}

#[derive(Default)]
pub(super) struct Newton {
    nodes: Vec<Node>,
    /// By body of the system.
    node_of: Vec<Option<usize>>,
    lines: Vec<Line>,
    cells: Vec<Cell>,
    /// The joints among the members, with their lines.
    joints: Vec<(usize, Range<usize>)>,
    couplings: Couplings,
    gradient: Vec<Column>,
    step: Vec<Column>,
    matrix: Cholesky,
}

fn to_column<D: Mechanics>(twist: Twist<D>) -> Column {
    let mut column = Column::default();
    let components = twist.linear.components().iter().chain(twist.angular.components());
    column.iter_mut().zip(components).for_each(|(entry, &component)| *entry = component.into());
    column
}

fn to_twist<D: Mechanics>(column: &Column) -> Twist<D> {
    let mut twist = Twist::<D>::ZERO;
    let components = twist.linear.components_mut().iter_mut().chain(twist.angular.components_mut());
    components.zip(column).for_each(|(component, &entry)| *component = entry as f32);
    twist
}

fn unit(index: usize) -> Column {
    std::array::from_fn(|row| f64::from(row == index))
}

fn apply<const N: usize>(matrix: &Square, column: &Column) -> Column {
    std::array::from_fn(|row| if row < N { dot::<N>(&matrix[row], column) } else { 0.0 })
}

fn apply_transposed<const N: usize>(matrix: &Square, column: &Column) -> Column {
    std::array::from_fn(|entry| (0..N).fold(0.0, |sum, row| sum + matrix[row][entry] * column[row]))
}

fn add_scaled<const N: usize>(sum: &mut Column, column: &Column, factor: f64) {
    (0..N).for_each(|row| sum[row] += column[row] * factor);
}

impl Newton {
    /// Brings the impulses of some members, and the velocities of their bodies, to the solution. It changes nothing
    /// if the numbers do not stay finite.
    pub fn solve<D: Mechanics>(&mut self, system: &mut System<D>, members: &[usize], scale: Scale) {
        if D::AXES + D::TURNS == 3 {
            self.run::<D, 3>(system, members, scale)
        } else {
            self.run::<D, 6>(system, members, scale)
        }
    }

    fn run<D: Mechanics, const N: usize>(&mut self, system: &mut System<D>, members: &[usize], scale: Scale) {
        self.gather::<D, N>(system, members, scale);
        let reach: f64 = self.nodes.iter().map(|node| f64::from(system.bodies[node.body].data.radius)).sum();
        let (precision, mut factorings) = (PRECISION * f64::from(scale.tolerance), 0);
        self.stiffen::<D, N>(system, scale.dt);
        for round in 0..MAX_ROUNDS {
            let softness = 1.0 / (STIFFNESSES[round.min(STIFFNESSES.len() - 1)] * f64::from(scale.mass));
            for line in &mut self.lines {
                let is_angular = system.rows[line.row].jacobians[1].linear == D::Vector::ZERO;
                line.softness = if is_angular { softness / (reach * reach) } else { softness };
            }
            while self.find_gradient::<D, N>(system) > precision && factorings < MAX_FACTORINGS {
                self.descend::<N>();
                factorings += 1;
            }
            if factorings == MAX_FACTORINGS {
                break;
            }
            let error = |line: &Line| line.softness * (line.impulse - line.multiplier).abs() * line.lever;
            let is_rigid = self.lines.iter().all(|line| error(line) <= precision);
            self.lines.iter_mut().for_each(|line| line.multiplier = line.impulse);
            let (has_slid, has_stiffened) =
                (self.bound_friction(round), self.stiffen::<D, N>(system, scale.dt) | self.tauten());
            if is_rigid && !has_slid && !has_stiffened {
                break;
            }
        }
        if scale.reflects && self.is_jammed::<D, N>(system) {
            system.drop_biases();
            return self.run::<D, N>(system, members, Scale { reflects: false, ..scale });
        }
        self.scatter::<D, N>(system);
    }

    /// The biases add the energy Σ λ · bias − ½ u², which is none if they merely reflect. But in a loop that is all but
    /// locked, no small motion can follow them, and the impulses grow until a large one does.
    fn is_jammed<D: Mechanics, const N: usize>(&self, system: &System<D>) -> bool {
        let work = |line: &Line| line.multiplier * f64::from(system.rows[line.row].bias.unwrap_or(0.0));
        let allowed = |node: &Node| {
            let data = &system.bodies[node.body].data;
            0.5 * (dot::<N>(&node.place, &node.place)
                + JAMMED * f64::from(data.mass * data.speed * data.speed))
        };
        self.lines.iter().map(work).sum::<f64>() > self.nodes.iter().map(allowed).sum()
    }

    fn gather<D: Mechanics, const N: usize>(&mut self, system: &System<D>, members: &[usize], scale: Scale) {
        self.nodes.drain(..).for_each(|node| self.node_of[node.body] = None);
        self.node_of.resize(self.node_of.len().max(system.bodies.len()), None);
        self.lines.clear();
        self.cells.clear();
        self.joints.clear();
        self.couplings.clear();
        let mut speed = scale.speed;
        for &index in members {
            let (member, first_line) = (&system.members[index], self.lines.len());
            let nodes = [0, 1]
                .map(|side| member.pushed[side].then(|| self.node::<D, N>(system, member.bodies[side])));
            let first_row = system.rows_of(index).start;
            for row in system.rows_of(index) {
                let (source, lever) = (&system.rows[row], system.lever(index, row));
                let excess = f64::from(system.speed(index, row)) - f64::from(source.target);
                let (mut parts, impulse) = ([Column::default(); 2], f64::from(source.impulse));
                for (side, node) in (0..2).filter_map(|side| Some((side, nodes[side]?))) {
                    let node = &mut self.nodes[node];
                    parts[side] = apply_transposed::<N>(&node.factor, &to_column(source.jacobians[side]));
                    add_scaled::<N>(&mut node.start, &parts[side], impulse);
                }
                if impulse != 0.0 && source.compliance == 0.0 {
                    speed = speed.max(excess.abs() as f32 * lever);
                }
                let (compliance, lever) = (source.compliance.into(), lever.into());
                let (change, softness, multiplier) = (0.0, 0.0, impulse);
                self.lines.push(Line {
                    row,
                    parts,
                    excess,
                    change,
                    compliance,
                    lever,
                    softness,
                    multiplier,
                    impulse,
                });
            }
            for block in &system.blocks[member.blocks.clone()] {
                let line_of = |row: usize| first_line + row - first_row;
                let (bounds, friction) = match block.bound {
                    Bound::Interval(bounds) => (bounds.map(f64::from), None),
                    Bound::Ball(most) => ([0.0, most.into()], None),
                    Bound::Friction { normal_row, coefficient } => {
                        ([0.0; 2], Some((line_of(normal_row as usize), coefficient.into())))
                    }
                };
                let (lines, is_ball) = (
                    line_of(block.rows.start)..line_of(block.rows.end),
                    !matches!(block.bound, Bound::Interval(_)),
                );
                self.cells.push(Cell { nodes, lines, bounds, is_ball, friction, kept: 1.0 });
            }
            self.joints.extend(member.arms.map(|_| (index, first_line..self.lines.len())));
            self.gather_couplings::<D, N>(system, index, first_line);
        }
        self.nodes.iter_mut().for_each(|node| node.place = node.start);

        // Rows that contradict each other would otherwise push ever harder, until rounding drowned all else.
        let most = f64::from(MAX_IMPULSE * scale.mass) * f64::from(speed);
        for cell in &mut self.cells {
            let line = &self.lines[cell.lines.start];
            let most = if line.compliance > 0.0 { f64::INFINITY } else { most * line.lever };
            cell.bounds = cell.bounds.map(|bound| bound.max(-most).min(most));
        }
        self.bound_friction(0);
        let edges = self.cells.iter().filter_map(|cell| Some([cell.nodes[0]?, cell.nodes[1]?]));
        self.matrix.analyse(self.nodes.len(), edges.chain(self.couplings.edges(&self.cells)));
    }

    fn node<D: Mechanics, const N: usize>(&mut self, system: &System<D>, body: usize) -> usize {
        *self.node_of[body].get_or_insert_with(|| {
            let response = |index| to_column(system.bodies[body].data.response(to_twist(&unit(index))));
            let factor = factor_square::<N>(&std::array::from_fn(response), 0.0);
            let (place, start, stiffness, strain) = Default::default();
            self.nodes.push(Node { body, factor, place, start, stiffness, strain, relative_stiffness: 1.0 });
            self.nodes.len() - 1
        })
    }

    /// Returns whether a bound that matters has changed.
    fn bound_friction(&mut self, round: usize) -> bool {
        // Friction changes the normal impulses in turn. Later rounds go half the way, so that the two settle.
        let (share, mut has_changed) = (if round < STIFFNESSES.len() { 1.0 } else { 0.5 }, false);
        for cell in &mut self.cells {
            let Some((normal, coefficient)) = cell.friction else { continue };
            let (old, new) = (cell.bounds[1], coefficient * self.lines[normal].multiplier);
            let squared: f64 =
                self.lines[cell.lines.clone()].iter().map(|line| line.impulse * line.impulse).sum();
            let matters = cell.kept < 1.0 || squared > new * new;
            has_changed |= matters && (new - old).abs() > SETTLED * new.max(old);
            cell.bounds[1] += (new - old) * share;
        }
        has_changed
    }

    /// Joints under load resist the turning of their bodies, as [`crate::joint::Joints::geometric_stiffness`] says.
    /// A chain that snaps taut has no such load yet, and its links would spin instead of stopping what it
    /// carries. Returns whether any body has become stiffer.
    fn stiffen<D: Mechanics, const N: usize>(&mut self, system: &System<D>, dt: f32) -> bool {
        let mut sums = smallvec::SmallVec::<[D::Inertia; 32]>::new();
        sums.resize(if self.joints.is_empty() { 0 } else { self.nodes.len() }, Zeroable::zeroed());
        for (member, lines) in &self.joints {
            let along = |line: &Line| system.rows[line.row].jacobians[1].linear * line.multiplier as f32;
            let pull = self.lines[lines.clone()]
                .iter()
                .fold(D::Vector::ZERO, |sum, line| sum + along(line))
                .length();
            let member = &system.members[*member];
            for (body, arm) in member.bodies.into_iter().zip(member.arms.into_iter().flatten()) {
                if let Some(node) = self.node_of[body].filter(|_| arm.length() > 0.0) {
                    sums[node] = sums[node] + D::point_inertia(arm) * (pull * dt / arm.length());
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
                apply_transposed::<N>(&node.factor, &to_column(Twist::<D>::new(D::Vector::ZERO, torque)))
            };
            let spin_of = |index| to_twist::<D>(&apply::<N>(&node.factor, &unit(index))).angular;
            let stiffness = std::array::from_fn(|index| resisted(spin_of(index)));
            (node.stiffness, node.strain) = (stiffness, resisted(body.velocity.angular - body.held_spin));
            (node.relative_stiffness, has_changed) = (relative, true);
        }
        has_changed
    }

    /// Sets the impulses to those at `share` of the Newton step. Returns the work that they do along it.
    fn project(&mut self, share: f64) -> f64 {
        let mut work = 0.0;
        for cell in &mut self.cells {
            let (lines, mut squared) = (&mut self.lines[cell.lines.clone()], 0.0);
            for line in lines.iter_mut() {
                let excess = line.excess + share * line.change;
                line.impulse = (line.softness * line.multiplier - excess) / (line.compliance + line.softness);
                squared += line.impulse * line.impulse;
            }
            let [least, most] = cell.bounds;
            if cell.is_ball {
                cell.kept =
                    if squared < most * most { 1.0 } else { most / squared.sqrt().max(f64::MIN_POSITIVE) };
                lines.iter_mut().for_each(|line| line.impulse *= cell.kept);
            } else {
                cell.kept = f64::from(least < lines[0].impulse && lines[0].impulse < most);
                lines[0].impulse = lines[0].impulse.max(least).min(most);
            }
            work += lines.iter().map(|line| line.impulse * line.change).sum::<f64>();
        }
        work
    }

    /// Returns the largest speed by which a body disagrees with its impulses.
    fn find_gradient<D: Mechanics, const N: usize>(&mut self, system: &System<D>) -> f64 {
        self.project(0.0);
        self.gradient.clear();
        self.gradient.extend(self.nodes.iter().map(Node::own_gradient::<N>));
        for cell in &self.cells {
            for line in self.lines[cell.lines.clone()].iter().filter(|line| line.impulse != 0.0) {
                for (node, part) in cell.nodes.iter().zip(&line.parts) {
                    node.iter()
                        .for_each(|&node| add_scaled::<N>(&mut self.gradient[node], part, -line.impulse));
                }
            }
        }
        self.push_carriers::<N>();
        let error = |(node, gradient): (&Node, &Column)| {
            let twist = to_twist::<D>(&apply::<N>(&node.factor, gradient));
            twist.linear.length() + twist.angular.length() * system.bodies[node.body].data.radius
        };
        self.nodes.iter().zip(&self.gradient).map(error).fold(0.0, f32::max).into()
    }

    /// One Newton step, as far as the function falls along it.
    fn descend<const N: usize>(&mut self) {
        self.assemble::<N>();
        self.matrix.factor::<N>();
        self.step.clear();
        self.step.extend(self.gradient.iter().map(|gradient| gradient.map(|entry| -entry)));
        self.matrix.solve::<N>(&mut self.step);
        for cell in &self.cells {
            for line in &mut self.lines[cell.lines.clone()] {
                let of_side = |side: usize| {
                    cell.nodes[side].map_or(0.0, |node| dot::<N>(&line.parts[side], &self.step[node]))
                };
                line.change = of_side(0) + of_side(1);
            }
        }
        self.move_carriers::<N>();
        let share = self.search_line::<N>();
        self.nodes
            .iter_mut()
            .zip(&self.step)
            .for_each(|(node, step)| add_scaled::<N>(&mut node.place, step, share));
        self.lines.iter_mut().for_each(|line| line.excess += share * line.change);
    }

    fn assemble<const N: usize>(&mut self) {
        self.matrix.reset(|node| {
            let mut block = self.nodes[node].stiffness;
            (0..N).for_each(|index| block[index][index] += 1.0);
            block
        });
        self.assemble_carriers::<N>();
        for cell in self.cells.iter().filter(|cell| cell.kept > 0.0) {
            let lines = &self.lines[cell.lines.clone()];
            let weight = |line: &Line| cell.kept / (line.compliance + line.softness);
            if cell.kept == 1.0 {
                lines.iter().for_each(|line| self.matrix.add::<N>(cell.nodes, &line.parts, weight(line)));
                continue;
            }
            // On the surface of its ball, an impulse can only turn: the matrix is Σ w g gᵀ without the radial part.
            let (mut radial, mut squared) = ([Column::default(); 2], 0.0);
            for line in lines {
                (0..2).for_each(|side| add_scaled::<N>(&mut radial[side], &line.parts[side], line.impulse));
                squared += line.impulse * line.impulse;
            }
            for line in lines.iter().filter(|_| lines.len() > 1) {
                let mut across = line.parts;
                (0..2).for_each(|side| {
                    add_scaled::<N>(&mut across[side], &radial[side], -line.impulse / squared)
                });
                self.matrix.add::<N>(cell.nodes, &across, weight(line));
            }
        }
    }

    /// The share of the step at which the slope is zero. The slope rises along it, so the secant method finds that.
    fn search_line<const N: usize>(&mut self) -> f64 {
        let (mut first, mut own, mut curvature) = (0.0, 0.0, 0.0);
        for ((node, step), gradient) in self.nodes.iter().zip(&self.step).zip(&self.gradient) {
            first += dot::<N>(gradient, step);
            own += dot::<N>(&node.own_gradient::<N>(), step);
            curvature += dot::<N>(step, step) + dot::<N>(&apply::<N>(&node.stiffness, step), step);
        }
        let (mut low, mut high, mut share) = ((0.0, first), (1.0, 0.0), 1.0);
        for trial in 0..MAX_LINE_STEPS {
            let slope = own + share * curvature - self.project(share);
            if slope.abs() <= -0.01 * first || (trial == 0 && slope < 0.0) {
                return share;
            }
            // Halving the other end's slope keeps the search from creeping toward a kink.
            if slope < 0.0 {
                (low, high.1) = ((share, slope), 0.5 * high.1);
            } else {
                (high, low.1) = ((share, slope), 0.5 * low.1);
            }
            let secant = low.0 + (high.0 - low.0) * low.1 / (low.1 - high.1);
            share = if trial % 2 == 0 { secant } else { 0.5 * (secant + 0.5 * (low.0 + high.0)) };
        }
        high.0
    }

    fn scatter<D: Mechanics, const N: usize>(&self, system: &mut System<D>) {
        let change = |node: &Node| to_twist::<D>(&apply::<N>(&node.factor, &node.moved::<N>()));
        let is_sound = self.nodes.iter().all(|node| change(node).is_finite());
        if is_sound && self.lines.iter().all(|line| (line.multiplier as f32).is_finite()) {
            self.nodes.iter().for_each(|node| system.bodies[node.body].velocity += change(node));
            self.lines.iter().for_each(|line| system.rows[line.row].impulse = line.multiplier as f32);
        }
    }
}

impl Node {
    fn moved<const N: usize>(&self) -> Column {
        let mut moved = self.place;
        add_scaled::<N>(&mut moved, &self.start, -1.0);
        moved
    }

    /// The part of the gradient that is not from rows.
    fn own_gradient<const N: usize>(&self) -> Column {
        let mut gradient = self.place;
        if self.relative_stiffness > 1.0 {
            add_scaled::<N>(&mut gradient, &self.strain, 1.0);
            add_scaled::<N>(&mut gradient, &apply::<N>(&self.stiffness, &self.moved::<N>()), 1.0);
        }
        gradient
    }
}
