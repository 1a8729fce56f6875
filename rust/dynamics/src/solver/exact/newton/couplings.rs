//! What the direct solve does for rows with more than two bodies, and for ropes that go taut within it.

use super::{Column, Line, SETTLED, Solver, System, add_scaled, apply_transposed, dot, to_column};
use crate::core::Mechanics;
use crate::solver::exact::Sway;

/// A further body of a line.
struct Carrier<const N: usize> {
    line: usize,
    node: usize,
    part: Column<N>,
}

#[derive(Default)]
pub(super) struct Couplings<const N: usize> {
    /// Those of one line are together.
    carriers: Vec<Carrier<N>>,
    /// With the numbers of lines in place of rows.
    sways: Vec<Sway>,
}

impl<const N: usize> Couplings<N> {
    pub fn clear(&mut self) {
        self.carriers.clear();
        self.sways.clear();
    }

    /// The pairs of nodes that the carriers tie together.
    pub fn edges(&self, lines: &[Line<N>]) -> impl Iterator<Item = [usize; 2]> {
        self.carriers.chunk_by(|a, b| a.line == b.line).flat_map(move |together| {
            together.iter().enumerate().flat_map(move |(place, carrier)| {
                let earlier = together[..place].iter().map(|other| other.node);
                let ends = lines[carrier.line].nodes.into_iter().flatten();
                ends.chain(earlier).map(move |other| [carrier.node, other])
            })
        })
    }
}

impl<const N: usize> Solver<N> {
    /// For the joint whose lines were added last.
    pub(super) fn gather_couplings<D: Mechanics>(
        &mut self,
        system: &System<D>,
        member: usize,
        first_line: usize,
    ) {
        for line in first_line..self.lines.len() {
            for &(body, jacobian) in system.carriers_of(member) {
                let node = self.node(system, body);
                let part = apply_transposed(&self.nodes[node].factor, &to_column(jacobian));
                add_scaled(&mut self.nodes[node].start, &part, self.lines[line].impulse);
                self.couplings.carriers.push(Carrier { line, node, part });
            }
        }
        let line_of = |row: usize| first_line + row - system.rows_of(member).start;
        self.couplings.sways.extend(system.sways_of(member).iter().map(|sway| Sway {
            rows: line_of(sway.rows.start)..line_of(sway.rows.end),
            pulling: line_of(sway.pulling.start)..line_of(sway.pulling.end),
            ..*sway
        }));
    }

    /// Adds the carriers' share of the gradient.
    pub(super) fn push_carriers(&mut self) {
        for Carrier { line, node, part } in &self.couplings.carriers {
            add_scaled(&mut self.gradient[*node], part, -self.lines[*line].impulse);
        }
    }

    /// Adds what the carriers' share of the step changes in their lines.
    pub(super) fn move_carriers(&mut self) {
        for Carrier { line, node, part } in &self.couplings.carriers {
            self.lines[*line].change += dot(part, &self.step[*node]);
        }
    }

    /// Adds the terms of w g gᵀ that have a carrier in them.
    pub(super) fn assemble_carriers(&mut self) {
        let mut add = |nodes, parts, weight| self.matrix.add(&self.matrix.seat(nodes), &parts, weight);
        for together in self.couplings.carriers.chunk_by(|a, b| a.line == b.line) {
            let line = &self.lines[together[0].line];
            let weight = if line.is_free { line.weight } else { 0.0 };
            for (place, &Carrier { node, part, .. }) in together.iter().enumerate() {
                add([Some(node), None], [part; 2], weight);
                let earlier = together[..place].iter().map(|other| (Some(other.node), other.part));
                for (other, other_part) in line.nodes.into_iter().zip(line.parts).chain(earlier) {
                    // Only the two's product is wanted, so their squares are taken out again.
                    add([Some(node), other], [part, other_part], weight);
                    add([Some(node), None], [part; 2], -weight);
                    add([other, None], [other_part; 2], -weight);
                }
            }
        }
    }

    /// Gives ropes the mass across them that their present pull asks for. Returns whether any has gained some.
    pub(super) fn tauten(&mut self) -> bool {
        let mut has_changed = false;
        for sway in &self.couplings.sways {
            let pull: f64 = self.lines[sway.pulling.clone()].iter().map(|line| -line.multiplier).sum();
            let added = pull * f64::from(sway.per_pull) - f64::from(sway.own_mass);
            for line in &mut self.lines[sway.rows.clone()] {
                if added * line.compliance > 1.0 + 10.0 * SETTLED {
                    (line.compliance, has_changed) = (1.0 / added, true);
                }
            }
        }
        has_changed
    }
}
