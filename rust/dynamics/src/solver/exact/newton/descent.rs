//! One step of Newton's method: the gradient, the matrix, and the search along the step.

use impetus_geometry::Linear;

use super::{Ball, Column, Line, Node, Solver, System, add_scaled, apply, dot, to_twist};
use crate::core::Mechanics;

const MAX_LINE_STEPS: usize = 24;

impl<const N: usize> Line<N> {
    /// At `share` of the Newton step, were there no bounds.
    #[inline(always)]
    fn unbounded(&self, share: f64) -> f64 {
        (self.softness * self.multiplier - (self.excess + share * self.change)) * self.weight
    }

    #[inline(always)]
    fn bounded(&self, impulse: f64) -> f64 {
        let [least, most] = self.bounds;
        let impulse = if impulse > least { impulse } else { least };
        if impulse < most { impulse } else { most }
    }
}

impl Ball {
    /// The share that it leaves of impulses with this squared length.
    #[inline(always)]
    fn leaves(&self, squared: f64) -> f64 {
        if squared < self.radius * self.radius {
            1.0
        } else {
            self.radius / squared.sqrt().max(f64::MIN_POSITIVE)
        }
    }

    /// At `share` of the Newton step: the share of the impulses that it leaves, and the work that all of them would do.
    #[inline(always)]
    fn at<const N: usize>(&self, lines: &[Line<N>], share: f64) -> [f64; 2] {
        let (mut squared, mut work) = (0.0, 0.0);
        for line in &lines[self.lines.clone()] {
            let impulse = line.unbounded(share);
            (squared, work) = (squared + impulse * impulse, work + impulse * line.change);
        }
        [self.leaves(squared), work]
    }
}

impl<const N: usize> Solver<N> {
    fn project(&mut self) {
        for line in &mut self.lines {
            let impulse = line.unbounded(0.0);
            let is_free = (line.bounds[0] < impulse) & (impulse < line.bounds[1]);
            self.is_factored &= is_free == line.is_free;
            (line.impulse, line.is_free) = (line.bounded(impulse), is_free);
        }
        for ball in self.balls.iter_mut().filter(|ball| ball.lines.len() > 1) {
            let lines = &mut self.lines[ball.lines.clone()];
            let kept = ball.leaves(lines.iter().map(|line| line.impulse * line.impulse).sum());
            lines.iter_mut().for_each(|line| line.impulse *= kept);
            self.is_factored &= kept == std::mem::replace(&mut ball.kept, kept);
        }
    }

    /// Returns the largest speed by which a body disagrees with its impulses.
    pub(super) fn find_gradient<D: Mechanics>(&mut self, system: &System<D>) -> f64 {
        self.project();
        self.gradient.clear();
        self.gradient.extend(self.nodes.iter().map(Node::own_gradient));
        for line in &self.lines {
            for side in 0..2 {
                if let Some(node) = line.nodes[side] {
                    add_scaled(&mut self.gradient[node], &line.parts[side], -line.impulse);
                }
            }
        }
        self.push_carriers();
        let error = |(node, gradient): (&Node<N>, &Column<N>)| {
            let twist = to_twist::<D, N>(&apply(&node.factor, gradient));
            twist.linear.length() + twist.angular.length() * system.bodies[node.body].data.radius
        };
        self.nodes.iter().zip(&self.gradient).map(error).fold(0.0, f32::max).into()
    }

    /// One Newton step, as far as the function falls along it.
    pub(super) fn descend(&mut self) {
        if !std::mem::replace(&mut self.is_factored, true) {
            self.assemble();
            self.matrix.factor();
        }
        self.step.clear();
        self.step.extend(self.gradient.iter().map(|gradient| gradient.map(|entry| -entry)));
        self.matrix.solve(&mut self.step);
        for line in &mut self.lines {
            let of_side =
                |side: usize| line.nodes[side].map_or(0.0, |node| dot(&line.parts[side], &self.step[node]));
            line.change = of_side(0) + of_side(1);
        }
        self.move_carriers();
        let share = self.search_line();
        self.nodes
            .iter_mut()
            .zip(&self.step)
            .for_each(|(node, step)| add_scaled(&mut node.place, step, share));
        self.lines.iter_mut().for_each(|line| line.excess += share * line.change);
    }

    fn assemble(&mut self) {
        self.matrix.reset(|node| {
            let mut block = self.nodes[node].stiffness;
            (0..N).for_each(|index| block[index][index] += 1.0);
            block
        });
        self.assemble_carriers();
        for line in self.lines.iter().filter(|line| line.is_free & !line.is_in_ball) {
            self.matrix.add(&line.seat, &line.parts, line.weight);
        }
        for ball in self.balls.iter().filter(|ball| ball.lines.len() > 1 && ball.kept > 0.0) {
            // On the surface of its ball, an impulse can only turn: the matrix is Σ w g gᵀ without the radial part.
            let (lines, mut radial, mut squared) = (&self.lines[ball.lines.clone()], [[0.0; N]; 2], 0.0);
            for line in lines.iter().filter(|_| ball.kept < 1.0) {
                (0..2).for_each(|side| add_scaled(&mut radial[side], &line.parts[side], line.impulse));
                squared += line.impulse * line.impulse;
            }
            for line in lines {
                let mut across = line.parts;
                for side in (0..2).filter(|_| ball.kept < 1.0) {
                    add_scaled(&mut across[side], &radial[side], -line.impulse / squared);
                }
                self.matrix.add(&line.seat, &across, ball.kept * line.weight);
            }
        }
    }

    /// The share of the step at which the slope is zero. The slope rises along it, so the secant method finds that.
    fn search_line(&mut self) -> f64 {
        // What is linear in the share is summed once, as its slopes at both ends.
        let (mut first, mut ends) = (0.0, [0.0; 2]);
        for ((node, step), gradient) in self.nodes.iter().zip(&self.step).zip(&self.gradient) {
            let own = dot(&node.own_gradient(), step);
            let curvature = dot(step, step) + dot(&apply(&node.stiffness, step), step);
            (first, ends) = (first + dot(gradient, step), [ends[0] + own, ends[1] + own + curvature]);
        }
        let [lines, balls] = &mut self.kinks;
        lines.clear();
        balls.clear();
        for (index, line) in self.lines.iter().enumerate().filter(|(_, line)| !line.is_in_ball) {
            let (free, last) = (line.unbounded(1.0), line.bounded(line.unbounded(1.0)));
            if (last == line.impulse) | (line.is_free & (last == free)) {
                ends = [ends[0] - line.impulse * line.change, ends[1] - last * line.change];
            } else {
                lines.push(index);
            }
        }
        for (index, ball) in self.balls.iter().enumerate() {
            if ball.lines.len() > 1 && ball.radius > 0.0 {
                match ball.at(&self.lines, 1.0) {
                    [1.0, work] if ball.kept == 1.0 => {
                        ends = [ends[0] - ball.at(&self.lines, 0.0)[1], ends[1] - work]
                    }
                    _ => balls.push(index),
                }
            }
        }
        let slope_at = |share: f64| {
            let mut slope = ends[0] + share * (ends[1] - ends[0]);
            for line in lines.iter().map(|&index| &self.lines[index]) {
                slope -= line.bounded(line.unbounded(share)) * line.change;
            }
            for [kept, work] in balls.iter().map(|&index| self.balls[index].at(&self.lines, share)) {
                slope -= kept * work;
            }
            slope
        };

        let (mut low, mut high, mut share) = ((0.0, first), (1.0, 0.0), 1.0);
        for trial in 0..MAX_LINE_STEPS {
            let slope = slope_at(share);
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
}
