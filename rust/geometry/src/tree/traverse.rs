//! Box queries and sweeps over a tree of nodes.

use std::hint::select_unpredictable;
use std::ops::ControlFlow;

use arrayvec::ArrayVec;
use impetus_base::prefetch;

use super::lanes::WIDTH;
use super::node::{Child, Node};
use super::simd::{Four, lacking};
use crate::{Aabb, Dimension, Linear};

/// No tree of up to 2³¹ leaves is higher than this.
const MAX_HEIGHT: usize = 35;
/// A box query goes breadth first while fewer nodes than this wait, so that their loads overlap.
const BREADTH: usize = 12;
const STACK: usize = ((WIDTH - 1) * MAX_HEIGHT + WIDTH + BREADTH).next_power_of_two();

/// Widens a sweep by the rounding of its slab test, so that it never misses a box that it grazes.
const ROUNDING: f32 = 1.0 + 4.0 * f32::EPSILON;

/// For each four bits, a digit that counts those set. Baseline x86-64 has no instruction for it.
const BITS_SET: u64 = 0x4332_3221_3221_2110;

/// Leaves that a box query gathers before it visits them.
const BATCH: usize = 16;

#[inline(always)]
fn on_layers<D: Dimension>(node: &Node<D>, mask: Option<u32>) -> u32 {
    !mask.map_or(0, |mask| lacking(node.layers, mask))
}

/// Appends the children whose bits are set to the first `count` of `list`. It writes all four, because
/// a branch for each would be mispredicted.
#[inline(always)]
fn append<const ROOM: usize>(
    list: &mut [Child; ROOM],
    count: &mut usize,
    children: [Child; WIDTH],
    bits: u32,
) {
    for (slot, child) in children.into_iter().enumerate() {
        list[*count % ROOM] = child;
        *count += (bits >> slot & 1) as usize;
    }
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
    let (mut ring, mut first, mut end) = ([root; STACK], 0, usize::from(root.is_node()));
    let (mut leaves, mut found) = ([Child::NONE; BATCH], 0);
    while first < end {
        let next = if end - first < BREADTH {
            first += 1;
            first - 1
        } else {
            end -= 1;
            end
        };
        let node = &nodes[ring[next % STACK].index()];
        let mut met = on_layers(node, mask);
        for axis in 0..D::AXES {
            met &= Four(node.side(false, axis)).at_most(Four::splat(bounds.max[axis]));
            met &= Four::splat(bounds.min[axis]).at_most(Four(node.side(true, axis)));
        }
        let inner = node.inner_slots();
        append(&mut ring, &mut end, node.children, met & inner);
        append(&mut leaves, &mut found, node.children, met & !inner);
        if first == end || found > BATCH - WIDTH {
            // Only an infinite box meets an empty slot.
            for leaf in leaves[..std::mem::take(&mut found)].iter().filter(|&&leaf| leaf != Child::NONE) {
                visit(leaf.index())?;
            }
        }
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
    let mut stack = ArrayVec::<u64, STACK>::new();
    stack.push(root.with_fraction(0.0));
    while let Some(entry) = stack.pop() {
        let (child, fraction) = Child::from_entry(entry);
        if fraction > max_fraction * ROUNDING || child == Child::NONE {
            continue;
        }
        if !child.is_node() {
            max_fraction = visit(child.index());
            continue;
        }
        let node = &nodes[child.index()];
        let (mut enter, mut leave) = (Four::splat(0.0), Four::splat(max_fraction));
        for axis in 0..D::AXES {
            let backward = inverse[axis] < 0.0;
            let (near, far) = (node.side(backward, axis), node.side(!backward, axis));
            // Sliding exactly along a side gives 0 × ∞, which these ignore.
            enter = enter.greater((Four(near) - Four::splat(front[axis])) * Four::splat(inverse[axis]));
            leave = leave.lesser((Four(far) - Four::splat(back[axis])) * Four::splat(inverse[axis]));
        }
        let met = enter.at_most(leave * Four::splat(ROUNDING)) & enter.at_most(Four::splat(f32::MAX));
        let met = met & on_layers(node, mask);
        // Sorted without a branch, furthest first. Those that were missed become zero, and fall off the end.
        let entry = |slot: usize| {
            select_unpredictable(met >> slot & 1 == 1, node.children[slot].with_fraction(enter.0[slot]), 0)
        };
        let mut entries = [entry(0), entry(1), entry(2), entry(3)];
        for [first, second] in [[0, 1], [2, 3], [0, 2], [1, 3], [1, 2]] {
            let (a, b) = (entries[first], entries[second]);
            (entries[first], entries[second]) = select_unpredictable(a > b, (a, b), (b, a));
        }
        // Their turn comes after a whole subtree, which hides the wait for them.
        for &entry in &entries[..2] {
            let (child, _) = Child::from_entry(entry);
            prefetch(nodes.as_ptr().wrapping_add(select_unpredictable(child.is_node(), child.index(), 0)));
        }
        let end = stack.len() + (BITS_SET >> (4 * met) & 7) as usize;
        stack.try_extend_from_slice(&entries).expect("the tree's height is bounded");
        stack.truncate(end);
    }
}
