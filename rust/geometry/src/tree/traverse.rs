//! Box queries and sweeps over a tree of nodes.

use std::array::from_fn;
use std::ops::ControlFlow;

use arrayvec::ArrayVec;

use super::lanes::{Lanes, WIDTH, greater, lesser};
use super::node::{Child, Node, slots};
use crate::{Aabb, Dimension, Linear};

/// No tree of up to 2³¹ leaves is higher than this.
const MAX_HEIGHT: usize = 40;
const STACK: usize = (WIDTH - 1) * MAX_HEIGHT + 1;

/// Widens a sweep by the rounding of its slab test, so that it never misses a box that it grazes.
const ROUNDING: f32 = 1.0 + 4.0 * f32::EPSILON;

#[inline(always)]
fn bits(lanes: [bool; WIDTH]) -> u32 {
    (0..WIDTH).fold(0, |bits, slot| bits | u32::from(lanes[slot]) << slot)
}

#[inline(always)]
fn on_layers<D: Dimension>(node: &Node<D>, mask: Option<u32>) -> u32 {
    mask.map_or(u32::MAX, |mask| bits(node.layers.map(|layers| layers & mask != 0)))
}

/// Visits the index of every leaf that overlaps `bounds`.
#[inline]
pub(super) fn query<D: Dimension>(
    nodes: &[Node<D>],
    root: Child,
    bounds: &Aabb<D>,
    mask: Option<u32>,
    mut visit: impl FnMut(usize) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let mut stack = ArrayVec::<Child, STACK>::new();
    let mut next = root.is_node().then_some(root);
    while let Some(parent) = next {
        let node = &nodes[parent.index()];
        let mut overlap = [true; WIDTH];
        for axis in 0..D::AXES {
            let (low, high) = (node.side(false, axis), node.side(true, axis));
            overlap = from_fn(|i| overlap[i] & (low[i] <= bounds.max[axis]) & (bounds.min[axis] <= high[i]));
        }
        for slot in slots(bits(overlap) & on_layers(node, mask)) {
            let child = node.children[slot];
            if child.is_node() {
                stack.push(child);
            } else if child != Child::NONE {
                visit(child.index())?;
            }
        }
        next = stack.pop();
    }
    ControlFlow::Continue(())
}

/// Visits the index of every leaf that `bounds` meets on its way, nearer boxes first.
#[inline]
pub(super) fn cast<D: Dimension>(
    nodes: &[Node<D>],
    root: Child,
    bounds: &Aabb<D>,
    motion: D::Vector,
    mut max_fraction: f32,
    mask: Option<u32>,
    mut visit: impl FnMut(usize) -> f32,
) {
    let (mut inverse, mut front, mut back) = (D::Vector::ZERO, bounds.max, bounds.min);
    for axis in 0..D::AXES {
        inverse[axis] = 1.0 / motion[axis];
        if inverse[axis] < 0.0 {
            (front[axis], back[axis]) = (back[axis], front[axis]);
        }
    }
    let mut stack = ArrayVec::<(f32, Child), STACK>::new();
    let mut next = Some((0.0, root));
    while let Some((fraction, child)) = next.take().or_else(|| stack.pop()) {
        if fraction > max_fraction * ROUNDING || child == Child::NONE {
            continue;
        }
        if !child.is_node() {
            max_fraction = visit(child.index());
            continue;
        }
        let node = &nodes[child.index()];
        let (mut enter, mut leave): (Lanes, Lanes) = ([0.0; WIDTH], [max_fraction; WIDTH]);
        for axis in 0..D::AXES {
            let backward = inverse[axis] < 0.0;
            let (near, far) = (node.side(backward, axis), node.side(!backward, axis));
            // Sliding exactly along a side gives 0 × ∞, which these ignore.
            enter = from_fn(|i| greater(enter[i], (near[i] - front[axis]) * inverse[axis]));
            leave = from_fn(|i| lesser(leave[i], (far[i] - back[axis]) * inverse[axis]));
        }
        let met = bits(from_fn(|i| (enter[i] <= leave[i] * ROUNDING) & (enter[i] < f32::INFINITY)));
        for slot in slots(met & on_layers(node, mask)) {
            let mut found = (enter[slot], node.children[slot]);
            match &mut next {
                None => next = Some(found),
                Some(nearest) => {
                    if found.0 < nearest.0 {
                        std::mem::swap(nearest, &mut found);
                    }
                    stack.push(found);
                }
            }
        }
    }
}
