//! Solves a sparse, symmetric system of one small block for each body, and for each two that are joined.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// The freedoms of one body.
pub(super) type Column<const N: usize> = [f64; N];
pub(super) type Square<const N: usize> = [Column<N>; N];

#[inline(always)]
pub(super) fn dot<const N: usize>(a: &Column<N>, b: &Column<N>) -> f64 {
    let mut sum = a[0] * b[0];
    for index in 1..N {
        sum += a[index] * b[index];
    }
    sum
}

#[inline(always)]
pub(super) fn add_scaled<const N: usize>(sum: &mut Column<N>, column: &Column<N>, factor: f64) {
    for row in 0..N {
        sum[row] += column[row] * factor;
    }
}

/// Where the terms of one body or two go.
#[derive(Clone, Copy, Default)]
pub(super) struct Seat {
    ranks: [Option<u32>; 2],
    /// The block between two.
    entry: u32,
}

/// Bodies are eliminated by least degree, so a tree gains no blocks, and costs in proportion to its size.
#[derive(Default)]
pub(super) struct Cholesky<const N: usize> {
    /// By body: when it is eliminated.
    ranks: Vec<usize>,
    /// By rank.
    order: Vec<usize>,
    columns: Vec<Range<usize>>,
    /// Once it is factored, with the reciprocals of the pivots in their place.
    diagonal: Vec<Square<N>>,
    /// The blocks below the diagonal, column by column, each with the rank of its row.
    rows: Vec<usize>,
    blocks: Vec<Square<N>>,
    neighbours: Vec<Vec<usize>>,
    queue: BinaryHeap<Reverse<(usize, usize)>>,
}

impl<const N: usize> Cholesky<N> {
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
        self.diagonal.resize(count, [[0.0; N]; N]);
        self.blocks.resize(self.rows.len(), [[0.0; N]; N]);
    }

    fn join(&mut self, a: usize, b: usize) {
        for (own, other) in [(a, b), (b, a)] {
            if let Err(place) = self.neighbours[own].binary_search(&other) {
                self.neighbours[own].insert(place, other);
            }
        }
    }

    /// Starts from these blocks on the diagonal, and zeros elsewhere.
    pub fn reset(&mut self, diagonal: impl Fn(usize) -> Square<N>) {
        self.blocks.fill([[0.0; N]; N]);
        self.diagonal.iter_mut().zip(&self.order).for_each(|(block, &body)| *block = diagonal(body));
    }

    /// Once it is analysed.
    pub fn seat(&self, bodies: [Option<usize>; 2]) -> Seat {
        let ranks = bodies.map(|body| body.map(|body| self.ranks[body]));
        let entry = if let [Some(a), Some(b)] = ranks { self.entry(a.max(b), a.min(b)) } else { 0 };
        Seat { ranks: ranks.map(|rank| rank.map(|rank| rank as u32)), entry: entry as u32 }
    }

    /// Adds weight · g gᵀ, for a g that is not zero only at one body or two.
    #[inline(always)]
    pub fn add(&mut self, seat: &Seat, parts: &[Column<N>; 2], weight: f64) {
        for side in 0..2 {
            if let Some(rank) = seat.ranks[side] {
                add_product(&mut self.diagonal[rank as usize], [&parts[side]; 2], weight);
            }
        }
        if let [Some(a), Some(b)] = seat.ranks {
            let later = usize::from(b > a);
            add_product(&mut self.blocks[seat.entry as usize], [&parts[later], &parts[1 - later]], weight);
        }
    }

    #[inline]
    fn entry(&self, row: usize, column: usize) -> usize {
        let entries = &self.columns[column];
        entries.start + self.rows[entries.clone()].partition_point(|&other| other < row)
    }

    /// Replaces the matrix by L, where it was L Lᵀ. It must be at least the identity.
    pub fn factor(&mut self) {
        for rank in 0..self.order.len() {
            let (mut pivot, reciprocals) = factor_square(&self.diagonal[rank], 1.0);
            (0..N).for_each(|index| pivot[index][index] = reciprocals[index]);
            self.diagonal[rank] = pivot;
            let entries = self.columns[rank].clone();
            for entry in entries.clone() {
                self.blocks[entry].iter_mut().for_each(|row| forward(&pivot, row));
                let (row, block) = (self.rows[entry], self.blocks[entry]);
                subtract_product(&mut self.diagonal[row], &block, &block);
                for earlier in entries.start..entry {
                    let (target, other) = (self.entry(row, self.rows[earlier]), self.blocks[earlier]);
                    subtract_product(&mut self.blocks[target], &block, &other);
                }
            }
        }
    }

    /// Replaces the right-hand side, which is by body, by the solution.
    pub fn solve(&self, values: &mut [Column<N>]) {
        for (rank, &body) in self.order.iter().enumerate() {
            forward(&self.diagonal[rank], &mut values[body]);
            let solved = values[body];
            for entry in self.columns[rank].clone() {
                let later = &mut values[self.order[self.rows[entry]]];
                (0..N).for_each(|row| later[row] -= dot(&self.blocks[entry][row], &solved));
            }
        }
        for (rank, &body) in self.order.iter().enumerate().rev() {
            let (mut value, pivot) = (values[body], &self.diagonal[rank]);
            for entry in self.columns[rank].clone() {
                let (block, later) = (&self.blocks[entry], &values[self.order[self.rows[entry]]]);
                (0..N).for_each(|row| add_scaled(&mut value, &block[row], -later[row]));
            }
            for row in (0..N).rev() {
                value[row] *= pivot[row][row];
                (0..row).for_each(|column| value[column] -= pivot[row][column] * value[row]);
            }
            values[body] = value;
        }
    }
}

/// The lower triangle L for which `matrix` is L Lᵀ, and the reciprocals of its diagonal. No pivot is less than `least`,
/// and one of zero leaves its column zero.
#[inline(always)]
pub(super) fn factor_square<const N: usize>(matrix: &Square<N>, least: f64) -> (Square<N>, Column<N>) {
    let (mut lower, mut reciprocals) = ([[0.0; N]; N], [0.0; N]);
    for column in 0..N {
        for row in column..N {
            let mut rest = matrix[row][column];
            for earlier in 0..column {
                rest -= lower[row][earlier] * lower[column][earlier];
            }
            if row == column {
                lower[row][row] = rest.max(least).sqrt();
                reciprocals[row] = if lower[row][row] > 0.0 { 1.0 / lower[row][row] } else { 0.0 };
            } else {
                lower[row][column] = rest * reciprocals[column];
            }
        }
    }
    (lower, reciprocals)
}

#[inline(always)]
fn forward<const N: usize>(lower: &Square<N>, value: &mut Column<N>) {
    for row in 0..N {
        for column in 0..row {
            value[row] -= lower[row][column] * value[column];
        }
        value[row] *= lower[row][row];
    }
}

#[inline(always)]
fn add_product<const N: usize>(block: &mut Square<N>, [left, right]: [&Column<N>; 2], weight: f64) {
    for row in 0..N {
        add_scaled(&mut block[row], right, weight * left[row]);
    }
}

/// target −= left · rightᵀ.
#[inline(always)]
fn subtract_product<const N: usize>(target: &mut Square<N>, left: &Square<N>, right: &Square<N>) {
    for row in 0..N {
        for column in 0..N {
            target[row][column] -= dot(&left[row], &right[column]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_solution_of_a_random_graph_gives_back_its_right_hand_side() {
        let (mut random, mut matrix) = (fastrand::Rng::with_seed(1), Cholesky::<6>::default());
        for count in 2..20 {
            let ends = Vec::from_iter((0..2 * count).map(|_| {
                let first = random.usize(..count);
                [first, (first + random.usize(1..count)) % count]
            }));
            let mut column = || -> Column<6> { std::array::from_fn(|_| random.f64() - 0.5) };
            let parts = Vec::from_iter(ends.iter().map(|_| [column(), column()]));
            let wanted = Vec::from_iter((0..count).map(|_| column()));
            matrix.analyse(count, ends.iter().copied());
            matrix
                .reset(|_| std::array::from_fn(|row| std::array::from_fn(|column| f64::from(row == column))));
            ends.iter()
                .zip(&parts)
                .for_each(|(ends, parts)| matrix.add(&matrix.seat(ends.map(Some)), parts, 1e4));
            matrix.factor();
            let mut solution = wanted.clone();
            matrix.solve(&mut solution);

            let mut product = solution.clone();
            for (ends, parts) in ends.iter().zip(&parts) {
                let along = 1e4 * (0..2).map(|side| dot(&parts[side], &solution[ends[side]])).sum::<f64>();
                (0..2).for_each(|side| {
                    (0..6).for_each(|row| product[ends[side]][row] += along * parts[side][row])
                });
            }
            let errors = product.as_flattened().iter().zip(wanted.as_flattened()).map(|(a, b)| (a - b).abs());
            assert!(errors.fold(0.0, f64::max) < 1e-9, "with {count} bodies");
        }
    }
}
