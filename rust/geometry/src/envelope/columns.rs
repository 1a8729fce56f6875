//! The envelope of shapes that cross too often to be cut against each other.
//!
//! Space is divided into columns, and each is solid where the line through its middle is inside any shape. That is exact
//! along the columns, so they run the way in which the group is thinnest.

use super::{Face, Outline};
use crate::{Aabb, Dimension, Linear, Placed, Shape};

/// By the number of axes: the columns along a side.
const SIDES: [usize; 4] = [0, 0, 512, 48];
/// Where its line lies in a column. Just off the middle, it runs along no edge of a regular shape.
const MIDDLE: [f32; 2] = [0.501_414, 0.498_268];

/// Stretches of a line, in order and apart.
type Spans = Vec<[f32; 2]>;

struct Grid<D: Dimension> {
    bounds: Aabb<D>,
    along: usize,
}

impl<D: Dimension> Grid<D> {
    const SIDE: usize = SIDES[D::AXES];
    const ACROSS: usize = D::AXES - 1;

    fn axis(&self, across: usize) -> usize {
        (self.along + 1 + across) % D::AXES
    }

    /// A point of a column, by the share of its width along each axis across.
    fn point(&self, column: usize, shares: [f32; 2], height: f32) -> D::Vector {
        let (mut point, Aabb { min, max, .. }) = (D::Vector::ZERO, self.bounds);
        point[self.along] = height;
        for (across, place) in
            [column % Self::SIDE, column / Self::SIDE].into_iter().enumerate().take(Self::ACROSS)
        {
            let (axis, share) = (self.axis(across), (place as f32 + shares[across]) / Self::SIDE as f32);
            point[axis] = min[axis] + (max[axis] - min[axis]) * share;
        }
        point
    }

    /// Those that a box reaches into.
    fn columns_of(&self, bounds: &Aabb<D>) -> impl Iterator<Item = usize> + use<D> {
        let [first, second] = [0, 1].map(|across| {
            let (axis, Aabb { min, max, .. }) = (self.axis(across), self.bounds);
            let place = |at: D::Vector| {
                ((at[axis] - min[axis]) / (max[axis] - min[axis]) * Self::SIDE as f32) as usize
            };
            if across < Self::ACROSS {
                place(bounds.min)..=place(bounds.max).min(Self::SIDE - 1)
            } else {
                0..=0
            }
        });
        second.flat_map(move |row| first.clone().map(move |place| row * Self::SIDE + place))
    }

    /// Adds the stretches of each column that lie inside a shape.
    fn add(&self, placed: &Placed<D>, columns: &mut [Spans]) {
        let (Outline { faces, lids }, mut crossings) = (placed.shape.outline(), Vec::new());
        for face in faces.iter().chain(&lids).map(|face| face.placed(&placed.pose)) {
            let rise = face.normal()[self.along];
            for column in self.columns_of(&face.bounds()) {
                let height = -face.height_of(self.point(column, MIDDLE, 0.0)) / rise;
                if height.is_finite() && face.contains(self.point(column, MIDDLE, height)) {
                    crossings.push((column, height, if rise > 0.0 { 1 } else { -1 }));
                }
            }
        }
        crossings.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for crossings in crossings.chunk_by(|a, b| a.0 == b.0) {
            let (spans, mut winding, mut start) = (&mut columns[crossings[0].0], 0, 0.0);
            for &(_, height, turn) in crossings {
                start = if winding == 0 { height } else { start };
                winding += turn;
                if winding == 0 {
                    let met = spans.partition_point(|span| span[1] < start)
                        ..spans.partition_point(|span| span[0] <= height);
                    let joined = spans[met.clone()]
                        .iter()
                        .fold([start, height], |all, span| [all[0].min(span[0]), all[1].max(span[1])]);
                    spans.splice(met, [joined]);
                }
            }
        }
    }

    /// The side of a box that is flat along `axis`, facing up that or down.
    fn face([low, high]: [D::Vector; 2], axis: usize, is_upper: bool) -> Option<Face<D>> {
        let corner = |step: usize| {
            let mut corner = low;
            corner[(axis + step) % D::AXES] = high[(axis + step) % D::AXES];
            corner
        };
        let face = if D::AXES == 2 {
            Face::<D>::new([low, high])
        } else {
            Face::new([low, corner(1), high, corner(2)])
        }?;
        Some(if (face.normal()[axis] > 0.0) == is_upper { face } else { face.flipped() })
    }
}

/// What is left of some spans where there are none of the others.
fn uncovered(spans: &Spans, covers: &[[f32; 2]]) -> Spans {
    let mut left = Spans::new();
    for &[mut start, end] in spans {
        for cover in covers.iter().filter(|cover| cover[0] < end) {
            left.extend((start < cover[0]).then_some([start, cover[0]]));
            start = start.max(cover[1]);
        }
        left.extend((start < end).then_some([start, end]));
    }
    left
}

/// `bounds` are those of the shapes. Sheets that are thinner than `tolerance` are left out.
pub(super) fn faces_of<D: Dimension>(shapes: &[Placed<D>], bounds: Aabb<D>, tolerance: f32) -> Vec<Face<D>> {
    let size = bounds.half_extents();
    let along =
        (1..D::AXES).fold(0, |thinnest, axis| if size[axis] < size[thinnest] { axis } else { thinnest });
    let (grid, side) = (Grid { bounds, along }, Grid::<D>::SIDE);
    let mut columns = vec![Spans::new(); side.pow(Grid::<D>::ACROSS as u32)];
    shapes.iter().for_each(|placed| grid.add(placed, &mut columns));
    columns.iter_mut().for_each(|spans| spans.retain(|[start, end]| end - start > tolerance));

    let mut faces = Vec::new();
    for (column, spans) in columns.iter().enumerate() {
        for (height, is_upper) in spans.iter().flat_map(|&[start, end]| [(start, false), (end, true)]) {
            let corners = [0.0, 1.0].map(|share| grid.point(column, [share; 2], height));
            faces.extend(Grid::face(corners, along, is_upper));
        }
        for (across, is_upper) in (0..Grid::<D>::ACROSS).flat_map(|across| [(across, false), (across, true)])
        {
            let stride = side.pow(across as u32);
            let is_outermost = column / stride % side == if is_upper { side - 1 } else { 0 };
            let neighbour = (!is_outermost).then(|| if is_upper { column + stride } else { column - stride });
            for span in uncovered(spans, neighbour.map_or(&[], |other| &columns[other])) {
                let corners = [0, 1].map(|end| {
                    let mut shares = [end as f32; 2];
                    shares[across] = f32::from(is_upper);
                    grid.point(column, shares, span[end])
                });
                faces.extend(Grid::face(corners, grid.axis(across), is_upper));
            }
        }
    }
    faces
}

#[test]
fn two_squares_that_overlap_have_one_outline() {
    use glam::Vec2;

    let shape = &crate::d2::Shape2::cuboid(Vec2::ONE).unwrap();
    let shapes = [Vec2::ZERO, Vec2::ONE].map(|at| Placed::<crate::D2> { shape, pose: crate::Pose::at(at) });
    let faces = faces_of(&shapes, Aabb::new(-Vec2::ONE, Vec2::splat(2.0)), 1e-5);
    let length: f32 = faces.iter().map(|face| face.area().length()).sum();
    assert!((Face::volume(&faces, Vec2::ZERO) - 7.0).abs() < 0.02 && (length - 12.0).abs() < 0.02);
}
