//! Builds a tree from the top down, by the binned surface-area heuristic.

use std::ops::Range;

use arrayvec::ArrayVec;

use super::lanes::WIDTH;
use super::node::{Child, Entry, Node, surface};
use crate::{Aabb, Dimension};

const BINS: usize = 12;

/// Up to this many entries, full nodes are worth more than the best split, and cost less to find.
const PACKED: usize = WIDTH * WIDTH;

/// Builds at least one node over `entries` and returns the top one. `store` gets children before parents.
///
/// No child gets much more than half of its parent's entries, which bounds the height whatever the boxes.
pub(super) fn build<D: Dimension>(
    entries: &mut [Entry<D>],
    store: &mut impl FnMut(&Node<D>) -> Child,
) -> Entry<D> {
    let groups = divide(entries);
    let mut spare = WIDTH - groups.len();
    let mut node = Node::empty();
    let mut slot = 0;
    for group in groups {
        let group = &mut entries[group];
        if group.len() <= spare + 1 {
            spare = spare + 1 - group.len();
            for entry in group {
                node.set(slot, entry);
                slot += 1;
            }
        } else {
            node.set(slot, &build(group, store));
            slot += 1;
        }
    }
    node.summary(store(&node))
}

/// Reorders the entries into at most one run for each child.
fn divide<D: Dimension>(entries: &mut [Entry<D>]) -> ArrayVec<Range<usize>, WIDTH> {
    let mut groups = ArrayVec::<_, WIDTH>::new();
    groups.push(0..entries.len());
    while !groups.is_full() {
        let largest = (0..groups.len()).max_by_key(|&group| groups[group].len()).unwrap_or(0);
        let Range { start, end } = groups[largest].clone();
        if end - start <= WIDTH {
            break;
        }
        let is_last_split = groups.len() == WIDTH - 1;
        let limit = if is_last_split { entries.len() / 2 } else { end - start - 1 };
        let middle = start + split(&mut entries[start..end], limit);
        groups[largest] = start..middle;
        groups.push(middle..end);
    }
    groups
}

/// Parts the entries in two, if it can with at most `limit` on a side, and returns the size of the first.
fn split<D: Dimension>(entries: &mut [Entry<D>], limit: usize) -> usize {
    let centres = Aabb::<D>::of_points(entries.iter().map(|entry| entry.bounds.min + entry.bounds.max));
    let spread = centres.max - centres.min;
    let axis = (1..D::AXES).fold(0, |best, axis| if spread[axis] > spread[best] { axis } else { best });
    let centre = |entry: &Entry<D>| entry.bounds.min[axis] + entry.bounds.max[axis];
    if entries.len() > PACKED {
        let scale = BINS as f32 / spread[axis];
        let bin =
            |entry: &Entry<D>| usize::from(((centre(entry) - centres.min[axis]) * scale) as u8).min(BINS - 1);
        if let Some(last_bin) = cheapest_split(entries, limit, bin) {
            return partition(entries, |entry| bin(entry) <= last_bin);
        }
    }
    // No two entries compare equal, so the order does not depend on the sorting algorithm.
    entries.sort_unstable_by(|a, b| centre(a).total_cmp(&centre(b)).then(a.child.cmp(&b.child)));
    (entries.len() / 2).next_multiple_of(WIDTH)
}

/// The last bin of the first part.
fn cheapest_split<D: Dimension>(
    entries: &[Entry<D>],
    limit: usize,
    bin: impl Fn(&Entry<D>) -> usize,
) -> Option<usize> {
    let mut bins = [(Aabb::<D>::empty(), 0); BINS];
    for entry in entries {
        let (bounds, count) = &mut bins[bin(entry)];
        *bounds = bounds.union(&entry.bounds);
        *count += 1;
    }
    let mut surface_after = [0.0; BINS];
    let mut after = Aabb::empty();
    for last in (0..BINS - 1).rev() {
        after = after.union(&bins[last + 1].0);
        surface_after[last] = surface(&after);
    }
    let (mut before, mut count, mut best, mut best_cost) = (Aabb::empty(), 0, None, f32::INFINITY);
    for last in 0..BINS - 1 {
        before = before.union(&bins[last].0);
        count += bins[last].1;
        let rest = entries.len() - count;
        let cost = surface(&before) * count as f32 + surface_after[last] * rest as f32;
        if cost < best_cost && count.min(rest) > 0 && count.max(rest) <= limit {
            (best, best_cost) = (Some(last), cost);
        }
    }
    best
}

/// Swaps every entry, since a branch on its side would be mispredicted half the time.
fn partition<T>(entries: &mut [T], goes_first: impl Fn(&T) -> bool) -> usize {
    let mut count = 0;
    for index in 0..entries.len() {
        let first = goes_first(&entries[index]);
        entries.swap(count, index);
        count += usize::from(first);
    }
    count
}
