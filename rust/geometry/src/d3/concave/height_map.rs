//! A grid of heights, one unit apart and centred on the origin. Cells are found by indexing; a tree over
//! blocks of them serves only long sweeps and wide boxes.

use std::ops::{ControlFlow, Range};

use glam::Vec3;

use super::{ROUNDING, Sweep};
use crate::d3::D3;
use crate::limits::{MAX_HEIGHT_MAP_SIDE, MAX_HEIGHTS, check_coordinate, check_count};
use crate::tree::lanes::{greater, lesser};
use crate::{Aabb, ShapeError, StaticTree};

/// Cells along the side of a block.
const BLOCK: u32 = 8;

#[derive(Debug)]
pub struct HeightMap {
    /// Row by row along z. A hole is NaN.
    heights: Box<[f32]>,
    /// Along x and z.
    cells: [u32; 2],
    /// The x and z of the first height.
    corner: [f32; 2],
    blocks: StaticTree<D3>,
    pub bounds: Aabb<D3>,
}

/// A rectangle of cells.
#[derive(Clone)]
struct Area {
    x: Range<u32>,
    z: Range<u32>,
}

impl Area {
    #[inline(always)]
    fn is_small(&self) -> bool {
        self.x.len().max(self.z.len()) <= BLOCK as usize
    }
}

#[inline(always)]
fn shared(a: &Range<u32>, b: &Range<u32>) -> Range<u32> {
    a.start.max(b.start)..a.end.min(b.end)
}

/// Visits a range backwards if `direction` is negative.
#[inline(always)]
fn heading(range: Range<u32>, direction: f32) -> impl Iterator<Item = u32> {
    let ends = range.start + range.end;
    range.map(move |index| if direction < 0.0 { ends - 1 - index } else { index })
}

impl HeightMap {
    /// NaN and `f32::MAX` are holes: the triangles that meet there are left out.
    pub fn new(width: usize, depth: usize, heights: &[f32]) -> Result<Self, ShapeError> {
        check_count("the width", width, MAX_HEIGHT_MAP_SIDE)?;
        check_count("the depth", depth, MAX_HEIGHT_MAP_SIDE)?;
        check_count("the number of heights", width.saturating_mul(depth), MAX_HEIGHTS)?;
        if heights.len() != width * depth {
            return Err(ShapeError::Malformed("the number of heights is not the width times the depth"));
        }
        let heights: Box<[f32]> = heights.iter().map(|&y| if y == f32::MAX { f32::NAN } else { y }).collect();
        check_coordinate("a height", heights.iter().fold(0.0, |most, y| greater(most, y.abs())))?;
        let cells = [width, depth].map(|side| side.saturating_sub(1) as u32);
        let corner = cells.map(|count| -0.5 * count as f32);
        let mut map = Self { heights, cells, corner, blocks: StaticTree::default(), bounds: Aabb::empty() };
        let count = cells[0].div_ceil(BLOCK) * cells[1].div_ceil(BLOCK);
        let boxes: Vec<Aabb<D3>> = (0..count).map(|block| map.bounds_of(&map.block(block))).collect();
        map.bounds =
            boxes.iter().filter(|own| !own.is_empty()).fold(Aabb::empty(), |all, own| all.union(own));
        map.blocks = StaticTree::new(&boxes);
        Ok(map)
    }

    #[inline(always)]
    fn block(&self, index: u32) -> Area {
        let per_row = self.cells[0].div_ceil(BLOCK);
        let side = |place: u32, axis: usize| place * BLOCK..((place + 1) * BLOCK).min(self.cells[axis]);
        Area { x: side(index % per_row, 0), z: side(index / per_row, 1) }
    }

    #[inline(always)]
    fn row(&self, z: u32) -> &[f32] {
        let width = self.cells[0] as usize + 1;
        &self.heights[z as usize * width..][..width]
    }

    #[inline(always)]
    fn point(&self, x: u32, y: f32, z: u32) -> Vec3 {
        Vec3::new(self.corner[0] + x as f32, y, self.corner[1] + z as f32)
    }

    fn bounds_of(&self, Area { x, z }: &Area) -> Aabb<D3> {
        let (mut low, mut high) = (f32::INFINITY, f32::NEG_INFINITY);
        for row in z.start..=z.end {
            for &height in &self.row(row)[x.start as usize..=x.end as usize] {
                (low, high) = (lesser(low, height), greater(high, height));
            }
        }
        Aabb::new(self.point(x.start, low, z.start), self.point(x.end, high, z.end))
    }

    /// The cells between two coordinates, along x (0) or z (1).
    #[inline(always)]
    fn between(&self, axis: usize, low: f32, high: f32) -> Range<u32> {
        // Doubles hold the sums exactly, so a box that only touches a cell still finds it.
        let cell = |coordinate: f32| f64::from(coordinate) - f64::from(self.corner[axis]);
        (cell(low) as u32).min(self.cells[axis])..((cell(high) + 1.0) as u32).min(self.cells[axis])
    }

    #[inline(always)]
    fn under(&self, bounds: &Aabb<D3>) -> Area {
        Area {
            x: self.between(0, bounds.min.x, bounds.max.x),
            z: self.between(1, bounds.min.z, bounds.max.z),
        }
    }

    /// Visits those of a cell's two triangles that reach between two heights.
    #[inline(always)]
    fn visit_cell(
        &self,
        [x, z]: [u32; 2],
        [low, high]: [f32; 2],
        visit: &mut impl FnMut([Vec3; 3], u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (near, far) = (&self.row(z)[x as usize..][..2], &self.row(z + 1)[x as usize..][..2]);
        let (diagonal_low, diagonal_high) = (lesser(near[1], far[0]), greater(near[1], far[0]));
        for (half, apex) in [(0, near[0]), (1, far[1])] {
            let reaches = (lesser(diagonal_low, apex) <= high) & (greater(diagonal_high, apex) >= low);
            if reaches && !(near[1] + far[0] + apex).is_nan() {
                let (apex, left, right) = (
                    self.point(x + half, apex, z + half),
                    self.point(x, far[0], z + 1),
                    self.point(x + 1, near[1], z),
                );
                let corners = if half == 0 { [apex, left, right] } else { [apex, right, left] };
                visit(corners, 2 * (z * self.cells[0] + x) + half)?;
            }
        }
        ControlFlow::Continue(())
    }

    pub(super) fn cell_count(&self) -> usize {
        self.cells[0] as usize * self.cells[1] as usize
    }

    pub(super) fn corners(&self, index: u32) -> Option<[Vec3; 3]> {
        let (cell, mut found) = ([index / 2 % self.cells[0], index / 2 / self.cells[0]], None);
        if cell[1] < self.cells[1] {
            _ = self.visit_cell(cell, [f32::NEG_INFINITY, f32::INFINITY], &mut |corners, own| {
                found = found.or((own == index).then_some(corners));
                ControlFlow::Continue(())
            });
        }
        found
    }

    #[inline(always)]
    pub(super) fn query(&self, bounds: &Aabb<D3>, mut visit: impl FnMut([Vec3; 3], u32) -> ControlFlow<()>) {
        let wanted = self.under(bounds);
        let mut visit_area = |area: &Area| {
            for z in shared(&area.z, &wanted.z) {
                for x in shared(&area.x, &wanted.x) {
                    self.visit_cell([x, z], [bounds.min.y, bounds.max.y], &mut visit)?;
                }
            }
            ControlFlow::Continue(())
        };
        if wanted.is_small() {
            _ = visit_area(&wanted);
        } else {
            self.blocks.query(bounds, |block| visit_area(&self.block(block)));
        }
    }

    #[inline(always)]
    pub(super) fn sweep(&self, sweep: &Sweep, mut visit: impl FnMut([Vec3; 3], u32) -> f32) {
        let whole = self.under(&sweep.bounds.swept(sweep.motion * sweep.max_fraction));
        let mut rest = *sweep;
        if whole.is_small() {
            return self.sweep_area(&whole, &mut rest, &mut visit);
        }
        self.blocks.cast(&sweep.bounds, sweep.motion, sweep.max_fraction, |block| {
            let Area { x, z } = self.block(block);
            self.sweep_area(&Area { x, z: shared(&z, &whole.z) }, &mut rest, &mut visit);
            rest.max_fraction
        });
    }

    /// Row by row: the part of the move that is over a row tells which of its cells to look at.
    #[inline]
    fn sweep_area(&self, area: &Area, sweep: &mut Sweep, visit: &mut impl FnMut([Vec3; 3], u32) -> f32) {
        let Sweep { bounds, motion, .. } = *sweep;
        let inverse = 1.0 / motion.z;
        for z in heading(area.z.clone(), motion.z) {
            let side = self.corner[1] + z as f32;
            let (first, second) = ((side - bounds.max.z) * inverse, (side + 1.0 - bounds.min.z) * inverse);
            let (enter, leave) = if inverse < 0.0 { (second, first) } else { (first, second) };
            let enter = greater(0.0, enter * (1.0 - ROUNDING));
            let leave = lesser(sweep.max_fraction, leave * (1.0 + ROUNDING));
            if enter > leave {
                continue;
            }
            let over = bounds.translated(motion * enter).union(&bounds.translated(motion * leave));
            for x in heading(shared(&area.x, &self.between(0, over.min.x, over.max.x)), motion.x) {
                _ = self.visit_cell([x, z], [over.min.y, over.max.y], &mut |corners, index| {
                    sweep.max_fraction = visit(corners, index);
                    ControlFlow::Continue(())
                });
            }
        }
    }
}
