//! The geometry of a map of rectangular tiles.

use glam::Vec2;

use super::{Point, Rect, nearest_pixel};

/// A polygon counts as a box if it lacks no more than a strip of this width, in pixels, along two sides of
/// its bounds. Polygons drawn without snapping are that far off.
const BOX_TOLERANCE: f32 = 0.25;

/// The bounds of one collision polygon, from the middle of its tile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileBox {
    min: Vec2,
    max: Vec2,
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
        (area > 0.0).then_some(Self { min, max, one_way, is_slope })
    }

    /// Transposes first, as Godot does.
    pub fn turned(self, transpose: bool, flip_x: bool, flip_y: bool) -> Self {
        let mirror = Vec2::new(if flip_x { -1.0 } else { 1.0 }, if flip_y { -1.0 } else { 1.0 });
        let [a, b] =
            [self.min, self.max].map(|at| mirror * if transpose { Vec2::new(at.y, at.x) } else { at });
        Self { min: a.min(b), max: a.max(b), ..self }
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
    pub fn new(cell_size: Point, boxes: impl IntoIterator<Item = TileBox>) -> Self {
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

    pub fn place(&self, cell: Point, tile: TileBox) -> Rect {
        let middle = self.cell_size.as_vec2() / 2.0;
        let [min, max] = [tile.min, tile.max].map(|at| nearest_pixel(middle + at).unwrap_or_default());
        Rect { min, max }.shifted(self.origin + cell.zip(self.cell_size, |index, length| index * length))
    }
}
