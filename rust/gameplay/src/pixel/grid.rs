//! A spatial index whose cost depends on neither the number of boxes nor their size.
//!
//! A box is stored once, in the cell of its first corner, in a tier whose cells are at least as large as
//! the box. Width and height choose their cell sizes apart, so long floors don't crowd one square cell.

use impetus_base::FastMap;
use smallvec::SmallVec;

use super::{Point, Rect};

/// The smallest cells are 64 pixels, a few times a typical actor, so most queries touch one to four.
const SMALLEST_SHIFT: i64 = 6;
/// Each tier's cells are eight times as long as the last's. Every tier in use costs each query a look.
const SHIFT_PER_TIER: i64 = 3;

type Cell = SmallVec<[(Rect, u32); 1]>;

struct Tier {
    /// The base 2 logarithm of the cell size.
    shift: Point,
    /// No box that it has held was larger.
    largest: Point,
    cells: FastMap<Point, Cell>,
}

#[derive(Default)]
pub struct Grid {
    tiers: Vec<Tier>,
}

fn cell_of(point: Point, shift: Point) -> Point {
    point.zip(shift, |at, shift| at >> shift)
}

fn shift_for(rect: Rect) -> Point {
    rect.size().map(|length| {
        let mut shift = SMALLEST_SHIFT;
        while length > 1 << shift {
            shift += SHIFT_PER_TIER;
        }
        shift
    })
}

impl Grid {
    /// Empty boxes overlap nothing, and are not stored.
    pub fn insert(&mut self, rect: Rect, item: u32) {
        if rect.is_empty() {
            return;
        }
        let shift = shift_for(rect);
        let index = self.tiers.iter().position(|tier| tier.shift == shift).unwrap_or_else(|| {
            self.tiers.push(Tier { shift, largest: Point::ZERO, cells: FastMap::default() });
            self.tiers.len() - 1
        });
        let tier = &mut self.tiers[index];
        tier.largest = tier.largest.zip(rect.size(), i64::max);
        tier.cells.entry(cell_of(rect.min, shift)).or_default().push((rect, item));
    }

    pub fn remove(&mut self, rect: Rect, item: u32) {
        let shift = shift_for(rect);
        let key = cell_of(rect.min, shift);
        if let Some(tier) = self.tiers.iter_mut().find(|tier| tier.shift == shift)
            && let Some(cell) = tier.cells.get_mut(&key)
            && let Some(index) = cell.iter().position(|entry| entry.1 == item)
        {
            cell.swap_remove(index);
            if cell.is_empty() {
                tier.cells.remove(&key);
            }
        }
    }

    /// Visits the items that overlap an area, in no particular order.
    pub fn query(&self, area: Rect, mut visit: impl FnMut(u32)) {
        if self.tiers.is_empty() || area.is_empty() {
            return;
        }
        let mut search = |cell: &Cell| {
            cell.iter().filter(|(rect, _)| rect.overlaps(area)).for_each(|&(_, item)| visit(item));
        };
        for tier in &self.tiers {
            let first = cell_of(area.min - tier.largest + Point::ONE, tier.shift);
            let last = cell_of(area.max - Point::ONE, tier.shift);
            if (Rect { min: first, max: last + Point::ONE }).area() > tier.cells.len() as i64 {
                tier.cells.values().for_each(&mut search);
                continue;
            }
            for y in first.y..=last.y {
                (first.x..=last.x).filter_map(|x| tier.cells.get(&Point::new(x, y))).for_each(&mut search);
            }
        }
    }
}
