//! What the direct solve does for rows with more than two bodies, and for ropes that go taut within it.

use super::{Cell, Column, Newton, SETTLED, System, add_scaled, apply_transposed, dot, to_column};
use crate::core::Mechanics;
use crate::solver::exact::Sway;

/// A further body of a cell that has one line.
struct Carrier {
    cell: usize,
    node: usize,
    part: Column,
}

#[derive(Default)]
pub(super) struct Couplings {
    /// Those of one cell are together.
    carriers: Vec<Carrier>,
    /// With the numbers of lines in place of rows.
    sways: Vec<Sway>,
}

impl Couplings {
    pub fn clear(&mut self) {
        self.carriers.clear();
        self.sways.clear();
    }

    /// The pairs of nodes that the carriers tie together.
    pub fn edges(&self, cells: &[Cell]) -> impl Iterator<Item = [usize; 2]> {
        self.carriers.chunk_by(|a, b| a.cell == b.cell).flat_map(move |together| {
            together.iter().enumerate().flat_map(move |(place, carrier)| {
                let earlier = together[..place].iter().map(|other| other.node);
                let ends = cells[carrier.cell].nodes.into_iter().flatten();
                ends.chain(earlier).map(move |other| [carrier.node, other])
            })
        })
    }
}

impl Newton {
    /// For the member whose cells were added last.
    pub(super) fn gather_couplings<D: Mechanics, const N: usize>(
        &mut self,
        system: &System<D>,
        member: usize,
        first_line: usize,
    ) {
        if system.members[member].arms.is_none() {
            return;
        }
        for cell in self.cells.len() - system.members[member].blocks.len()..self.cells.len() {
            for &(body, jacobian) in system.carriers_of(member) {
                let node = self.node::<D, N>(system, body);
                let part = apply_transposed::<N>(&self.nodes[node].factor, &to_column(jacobian));
                add_scaled::<N>(
                    &mut self.nodes[node].start,
                    &part,
                    self.lines[self.cells[cell].lines.start].impulse,
                );
                self.couplings.carriers.push(Carrier { cell, node, part });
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
    pub(super) fn push_carriers<const N: usize>(&mut self) {
        for Carrier { cell, node, part } in &self.couplings.carriers {
            let impulse = self.lines[self.cells[*cell].lines.start].impulse;
            add_scaled::<N>(&mut self.gradient[*node], part, -impulse);
        }
    }

    /// Adds what the carriers' share of the step changes in their lines.
    pub(super) fn move_carriers<const N: usize>(&mut self) {
        for Carrier { cell, node, part } in &self.couplings.carriers {
            self.lines[self.cells[*cell].lines.start].change += dot::<N>(part, &self.step[*node]);
        }
    }

    /// Adds the terms of w g gᵀ that have a carrier in them.
    pub(super) fn assemble_carriers<const N: usize>(&mut self) {
        for together in self.couplings.carriers.chunk_by(|a, b| a.cell == b.cell) {
            let cell = &self.cells[together[0].cell];
            let line = &self.lines[cell.lines.start];
            let weight = cell.kept / (line.compliance + line.softness);
            for (place, &Carrier { node, part, .. }) in together.iter().enumerate() {
                self.matrix.add::<N>([Some(node), None], &[part; 2], weight);
                let earlier = together[..place].iter().map(|other| (Some(other.node), other.part));
                for (other, other_part) in cell.nodes.into_iter().zip(line.parts).chain(earlier) {
                    // Only the two's product is wanted, so their squares are taken out again.
                    self.matrix.add::<N>([Some(node), other], &[part, other_part], weight);
                    self.matrix.add::<N>([Some(node), None], &[part; 2], -weight);
                    self.matrix.add::<N>([other, None], &[other_part; 2], -weight);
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
