//! Solves a sparse, symmetric system of one small block for each body, and for each two that are joined.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// The freedoms of one body. 2D uses three.
pub(super) type Column = [f64; 6];
pub(super) type Square = [Column; 6];

#[inline(always)]
pub(super) fn dot<const N: usize>(a: &Column, b: &Column) -> f64 {
    (0..N).fold(0.0, |sum, index| sum + a[index] * b[index])
}

/// Bodies are eliminated by least degree, so a tree gains no blocks, and costs in proportion to its size.
#[derive(Default)]
pub(super) struct Cholesky {
    /// By body: when it is eliminated.
    ranks: Vec<usize>,
    /// By rank.
    order: Vec<usize>,
    columns: Vec<Range<usize>>,
    diagonal: Vec<Square>,
    /// The blocks below the diagonal, column by column, each with the rank of its row.
    rows: Vec<usize>,
    blocks: Vec<Square>,
    neighbours: Vec<Vec<usize>>,
    queue: BinaryHeap<Reverse<(usize, usize)>>,
}

impl Cholesky {
    /// Chooses the order, and makes room for the blocks that it fills in.
    pub fn analyse(&mut self, count: usize, edges: impl Iterator<Item = [usize; 2]>) {
        self.neighbours.resize_with(self.neighbours.len().max(count), Vec::new);
        self.neighbours[..count].iter_mut().for_each(Vec::clear);
        edges.for_each(|[a, b]| self.join(a, b));
        self.queue.extend((0..count).map(|body| Reverse((self.neighbours[body].len(), body))));
        self.ranks.clear();
        self.ranks.resize(count, usize::MAX);
        self.order.clear();
        self.columns.clear();
        self.rows.clear();
        while let Some(Reverse((degree, body))) = self.queue.pop() {
            if self.ranks[body] != usize::MAX || degree != self.neighbours[body].len() {
                continue;
            }
            self.ranks[body] = self.order.len();
            self.order.push(body);
            let column = self.rows.len()..self.rows.len() + degree;
            self.rows.extend_from_slice(&self.neighbours[body]);
            for entry in column.clone() {
                let neighbour = self.rows[entry];
                self.neighbours[neighbour].retain(|&other| other != body);
                (column.start..entry).for_each(|earlier| self.join(neighbour, self.rows[earlier]));
            }
            let changed = self.rows[column.clone()].iter();
            self.queue.extend(changed.map(|&other| Reverse((self.neighbours[other].len(), other))));
            self.columns.push(column);
        }
        self.rows.iter_mut().for_each(|row| *row = self.ranks[*row]);
        self.columns.iter().for_each(|column| self.rows[column.clone()].sort_unstable());
        self.diagonal.resize(count, Square::default());
        self.blocks.resize(self.rows.len(), Square::default());
    }

    fn join(&mut self, a: usize, b: usize) {
        for (own, other) in [(a, b), (b, a)] {
            if let Err(place) = self.neighbours[own].binary_search(&other) {
                self.neighbours[own].insert(place, other);
            }
        }
    }

    /// Starts from these blocks on the diagonal, and zeros elsewhere.
    pub fn reset(&mut self, diagonal: impl Fn(usize) -> Square) {
        self.blocks.fill(Square::default());
        self.diagonal.iter_mut().zip(&self.order).for_each(|(block, &body)| *block = diagonal(body));
    }

    /// Adds weight · g gᵀ, for a g that is not zero only at one body or two.
    #[inline]
    pub fn add<const N: usize>(&mut self, bodies: [Option<usize>; 2], parts: &[Column; 2], weight: f64) {
        let add_product = |block: &mut Square, left: &Column, right: &Column| {
            for row in 0..N {
                let factor = weight * left[row];
                (0..N).for_each(|column| block[row][column] += factor * right[column]);
            }
        };
        let ranks = bodies.map(|body| body.map(|body| self.ranks[body]));
        for side in 0..2 {
            if let Some(rank) = ranks[side] {
                add_product(&mut self.diagonal[rank], &parts[side], &parts[side]);
            }
        }
        if let [Some(a), Some(b)] = ranks {
            let (entry, later) = (self.entry(a.max(b), a.min(b)), usize::from(b > a));
            add_product(&mut self.blocks[entry], &parts[later], &parts[1 - later]);
        }
    }

    #[inline]
    fn entry(&self, row: usize, column: usize) -> usize {
        let entries = &self.columns[column];
        entries.start + self.rows[entries.clone()].partition_point(|&other| other < row)
    }

    /// Replaces the matrix by L, where it was L Lᵀ. It must be at least the identity.
    pub fn factor<const N: usize>(&mut self) {
        for rank in 0..self.order.len() {
            let pivot = factor_square::<N>(&self.diagonal[rank], 1.0);
            self.diagonal[rank] = pivot;
            let entries = self.columns[rank].clone();
            for entry in entries.clone() {
                self.blocks[entry][..N].iter_mut().for_each(|row| forward::<N>(&pivot, row));
                let (row, block) = (self.rows[entry], self.blocks[entry]);
                subtract_product::<N>(&mut self.diagonal[row], &block, &block);
                for earlier in entries.start..entry {
                    let (target, other) = (self.entry(row, self.rows[earlier]), self.blocks[earlier]);
                    subtract_product::<N>(&mut self.blocks[target], &block, &other);
                }
            }
        }
    }

    /// Replaces the right-hand side, which is by body, by the solution.
    pub fn solve<const N: usize>(&self, values: &mut [Column]) {
        for (rank, &body) in self.order.iter().enumerate() {
            forward::<N>(&self.diagonal[rank], &mut values[body]);
            let solved = values[body];
            for entry in self.columns[rank].clone() {
                let later = &mut values[self.order[self.rows[entry]]];
                (0..N).for_each(|row| later[row] -= dot::<N>(&self.blocks[entry][row], &solved));
            }
        }
        for (rank, &body) in self.order.iter().enumerate().rev() {
            let (mut value, pivot) = (values[body], &self.diagonal[rank]);
            for entry in self.columns[rank].clone() {
                let (block, later) = (&self.blocks[entry], &values[self.order[self.rows[entry]]]);
                (0..N).for_each(|row| {
                    (0..N).for_each(|column| value[column] -= block[row][column] * later[row])
                });
            }
            for row in (0..N).rev() {
                value[row] /= pivot[row][row];
                (0..row).for_each(|column| value[column] -= pivot[row][column] * value[row]);
            }
            values[body] = value;
        }
    }
}

/// The lower triangle L for which `matrix` is L Lᵀ. No pivot is less than `least`, and one of zero leaves its
/// column zero.
pub(super) fn factor_square<const N: usize>(matrix: &Square, least: f64) -> Square {
    let mut lower = Square::default();
    for column in 0..N {
        let pivot = (matrix[column][column] - dot::<N>(&lower[column], &lower[column])).max(least).sqrt();
        for row in (column + 1..N).filter(|_| pivot > 0.0) {
            lower[row][column] = (matrix[row][column] - dot::<N>(&lower[row], &lower[column])) / pivot;
        }
        lower[column][column] = pivot;
    }
    lower
}

#[inline(always)]
fn forward<const N: usize>(lower: &Square, value: &mut Column) {
    for row in 0..N {
        value[row] = (0..row).fold(value[row], |rest, column| rest - lower[row][column] * value[column])
            / lower[row][row];
    }
}

/// target −= left · rightᵀ.
#[inline(always)]
fn subtract_product<const N: usize>(target: &mut Square, left: &Square, right: &Square) {
    for row in 0..N {
        (0..N).for_each(|column| target[row][column] -= dot::<N>(&left[row], &right[column]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_solution_of_a_random_graph_gives_back_its_right_hand_side() {
        let (mut random, mut matrix) = (fastrand::Rng::with_seed(1), Cholesky::default());
        for count in 2..20 {
            let ends = Vec::from_iter((0..2 * count).map(|_| {
                let first = random.usize(..count);
                [first, (first + random.usize(1..count)) % count]
            }));
            let mut column = || -> Column { std::array::from_fn(|_| random.f64() - 0.5) };
            let parts = Vec::from_iter(ends.iter().map(|_| [column(), column()]));
            let wanted = Vec::from_iter((0..count).map(|_| column()));
            matrix.analyse(count, ends.iter().copied());
            matrix
                .reset(|_| std::array::from_fn(|row| std::array::from_fn(|column| f64::from(row == column))));
            ends.iter().zip(&parts).for_each(|(ends, parts)| matrix.add::<6>(ends.map(Some), parts, 1e4));
            matrix.factor::<6>();
            let mut solution = wanted.clone();
            matrix.solve::<6>(&mut solution);

            let mut product = solution.clone();
            for (ends, parts) in ends.iter().zip(&parts) {
                let along =
                    1e4 * (0..2).map(|side| dot::<6>(&parts[side], &solution[ends[side]])).sum::<f64>();
                (0..2).for_each(|side| {
                    (0..6).for_each(|row| product[ends[side]][row] += along * parts[side][row])
                });
            }
            let errors = product.as_flattened().iter().zip(wanted.as_flattened()).map(|(a, b)| (a - b).abs());
            assert!(errors.fold(0.0, f64::max) < 1e-9, "with {count} bodies");
        }
    }
}
