//! The geometry of a map of rectangular tiles.

use glam::Vec2;

use smallvec::SmallVec;

use super::{Figure, Point, Rect, nearest_pixel};

/// A polygon counts as a box if it lacks no more than a strip of this width, in pixels, along two sides of
/// its bounds. Polygons drawn without snapping are that far off.
const BOX_TOLERANCE: f32 = 0.25;

/// One collision polygon, from the middle of its tile.
#[derive(Clone, Debug, PartialEq)]
pub struct TileBox {
    min: Vec2,
    max: Vec2,
    /// Of a convex one that acts as itself. Any other acts as its bounds.
    corners: SmallVec<[Vec2; 4]>,
    pub one_way: bool,
    /// The polygon does not fill its bounds.
    pub is_slope: bool,
}

impl TileBox {
    /// None for a polygon without an area.
    pub fn around(polygon: &[Vec2], one_way: bool) -> Option<Self> {
        let min = polygon.iter().copied().reduce(Vec2::min)?;
        let max = polygon.iter().copied().reduce(Vec2::max)?;
        let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
        let area = edges.map(|(from, to)| from.perp_dot(*to)).sum::<f32>().abs() / 2.0;
        let size = max - min;
        let is_slope = size.element_product() - area > BOX_TOLERANCE * size.element_sum();
        (area > 0.0).then_some(Self { min, max, corners: SmallVec::new(), one_way, is_slope })
    }

    /// For a convex polygon, which keeps its shape.
    pub fn exactly(polygon: &[Vec2], one_way: bool) -> Option<Self> {
        let bounds = Self::around(polygon, one_way)?;
        let corners = if bounds.is_slope { polygon.into() } else { SmallVec::new() };
        Some(Self { corners, is_slope: false, ..bounds })
    }

    /// Transposes first, as Godot does.
    pub fn turned(&self, transpose: bool, flip_x: bool, flip_y: bool) -> Self {
        let mirror = Vec2::new(if flip_x { -1.0 } else { 1.0 }, if flip_y { -1.0 } else { 1.0 });
        let turn = |at: Vec2| mirror * if transpose { Vec2::new(at.y, at.x) } else { at };
        let ([a, b], corners) =
            ([self.min, self.max].map(turn), self.corners.iter().copied().map(turn).collect());
        Self { min: a.min(b), max: a.max(b), corners, ..*self }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TileGrid {
    /// The first corner of cell (0, 0).
    pub origin: Point,
    cell_size: Point,
    /// How far any box sticks out of its cell.
    overhang: Point,
}

impl TileGrid {
    /// A grid for cells that hold any of `boxes`, turned in any way.
    pub fn new<'a>(cell_size: Point, boxes: impl IntoIterator<Item = &'a TileBox>) -> Self {
        let cell_size = cell_size.map(|length| length.max(1));
        let extent = boxes.into_iter().map(|tile| tile.min.abs().max(tile.max.abs()).max_element());
        let overhang = (extent.fold(0.0, f32::max) - cell_size.as_vec2() / 2.0).max(Vec2::ZERO);
        let overhang = nearest_pixel(overhang.ceil()).unwrap_or_default();
        Self { origin: Point::ZERO, cell_size, overhang }
    }

    /// The cells whose boxes may overlap an area.
    pub fn cells_near(&self, area: Rect) -> Rect {
        let area = area.shifted(Point::ZERO - self.origin).grown(self.overhang);
        let addressable = Rect { min: Point::splat(i32::MIN.into()), max: Point::splat(i32::MAX.into()) };
        let [min, last] = [area.min, area.max - Point::ONE].map(|at| at.zip(self.cell_size, i64::div_euclid));
        Rect { min, max: last + Point::ONE }.intersection(addressable)
    }

    /// Around the boxes of some cells.
    pub fn bounds(&self, cells: Rect) -> Rect {
        Rect { min: self.corner(cells.min), max: self.corner(cells.max) }.grown(self.overhang)
    }

    pub fn place(&self, cell: Point, tile: &TileBox) -> Figure {
        let (middle, corner) = (self.cell_size.as_vec2() / 2.0, self.corner(cell));
        let place = |at: Vec2| corner + nearest_pixel(middle + at).unwrap_or_default();
        if tile.corners.is_empty() {
            Figure { rect: Rect { min: place(tile.min), max: place(tile.max) }, corners: SmallVec::new() }
        } else {
            Figure::polygon(tile.corners.iter().copied().map(place).collect())
        }
    }

    fn corner(&self, cell: Point) -> Point {
        self.origin + cell.zip(self.cell_size, |index, length| index * length)
    }
}
