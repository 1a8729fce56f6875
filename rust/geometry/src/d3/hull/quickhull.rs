//! Quickhull on an integer grid. Every test of sides is exact, so the surface is always closed and convex.

use std::collections::VecDeque;

use glam::Vec3;

use crate::Aabb;
use crate::d3::D3;
use crate::d3::precise::Precise;

/// Grid steps from the middle of the cloud to its edge: finer than `f32`, yet a cross product fits `i64`.
const GRID_STEPS: f64 = (1 << 28) as f64;

type Cell = [i64; 3];

pub struct Facet {
    /// Indices of points, anticlockwise from outside.
    pub corners: [usize; 3],
    /// The facet across the edge that starts at each corner.
    pub neighbours: [usize; 3],
    pub alive: bool,
    /// Twice the area long.
    normal: Cell,
    outside: Vec<usize>,
}

impl Facet {
    /// Its length is in proportion to the area.
    pub fn normal(&self) -> Precise {
        let [x, y, z] = self.normal.map(|component| component as f64);
        Precise::new(x, y, z)
    }
}

struct Builder {
    cells: Vec<Cell>,
    facets: Vec<Facet>,
    /// In grid steps.
    tolerance: f64,
}

/// Wraps `points`, starting from the tetrahedron `seed`, whose last corner is behind the first three.
/// Points within `tolerance` of the surface are left out. Returns the facets, dead ones included, and the
/// points in the order in which they joined.
pub fn wrap(points: &[Vec3], seed: [usize; 4], tolerance: f64) -> (Vec<Facet>, Vec<usize>) {
    let bounds = Aabb::<D3>::of_points(points.iter().copied());
    let scale = GRID_STEPS / f64::from(bounds.half_extents().max_element());
    let to_cell = |&point: &Vec3| {
        let scaled = (Precise::from(point) - bounds.centre().into()) * scale;
        [scaled.x as i64, scaled.y as i64, scaled.z as i64]
    };
    let cells = points.iter().map(to_cell).collect();
    let mut builder = Builder { cells, facets: Vec::new(), tolerance: tolerance * scale };
    let [a, b, c, d] = seed;
    builder.add_facet([a, b, c], [1, 2, 3]);
    builder.add_facet([b, a, d], [0, 3, 2]);
    builder.add_facet([c, b, d], [0, 1, 3]);
    builder.add_facet([a, c, d], [0, 2, 1]);
    builder.share_out(0..points.len(), 0);

    // Oldest first, so that the early vertices are spread evenly.
    let mut pending: VecDeque<usize> = (0..4).collect();
    let mut order = seed.to_vec();
    while let Some(index) = pending.pop_front() {
        let facet = &builder.facets[index];
        if let Some(&eye) = facet.outside.iter().max_by_key(|&&point| builder.height(facet, point)) {
            let first_new = builder.facets.len();
            builder.add_vertex(eye, index);
            pending.extend(first_new..builder.facets.len());
            order.push(eye);
        }
    }
    (builder.facets, order)
}

impl Builder {
    fn offset(&self, from: usize, to: usize) -> Cell {
        std::array::from_fn(|axis| self.cells[to][axis] - self.cells[from][axis])
    }

    /// Scaled by the length of the facet's normal.
    fn height(&self, facet: &Facet, point: usize) -> i128 {
        let offset = self.offset(facet.corners[0], point);
        (0..3).map(|axis| i128::from(facet.normal[axis]) * i128::from(offset[axis])).sum()
    }

    fn add_facet(&mut self, corners: [usize; 3], neighbours: [usize; 3]) {
        let (u, v) = (self.offset(corners[0], corners[1]), self.offset(corners[0], corners[2]));
        let normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
        self.facets.push(Facet { corners, neighbours, alive: true, normal, outside: Vec::new() });
    }

    /// Gives each point to a facet from `first` on that it is clearly outside.
    fn share_out(&mut self, points: impl IntoIterator<Item = usize>, first: usize) {
        let least = |facet: &Facet| (facet.normal().length() * self.tolerance) as i128;
        let least: Vec<i128> = self.facets[first..].iter().map(least).collect();
        for point in points {
            let sees = |&index: &usize| self.height(&self.facets[index], point) > least[index - first];
            if let Some(index) = (first..self.facets.len()).find(sees) {
                self.facets[index].outside.push(point);
            }
        }
    }

    /// Replaces the facets that `eye` sees, of which `seen` is one, with a cone.
    fn add_vertex(&mut self, eye: usize, seen: usize) {
        let mut orphans = std::mem::take(&mut self.facets[seen].outside);
        self.facets[seen].alive = false;
        // Crossing edges depth first, in winding order, meets the horizon's edges in order.
        let mut crossings = vec![(seen, 2), (seen, 1), (seen, 0)];
        let mut horizon = Vec::new();
        while let Some((from, edge)) = crossings.pop() {
            let to = self.facets[from].neighbours[edge];
            if !self.facets[to].alive {
                continue;
            }
            let end = self.facets[from].corners[(edge + 1) % 3];
            let back = self.facets[to].corners.iter().position(|&corner| corner == end).unwrap_or(0);
            if self.height(&self.facets[to], eye) > 0 {
                self.facets[to].alive = false;
                orphans.extend(std::mem::take(&mut self.facets[to].outside));
                crossings.extend([(to, (back + 2) % 3), (to, (back + 1) % 3)]);
            } else {
                horizon.push((to, back));
            }
        }
        let (first, count) = (self.facets.len(), horizon.len());
        for (index, (kept, edge)) in horizon.into_iter().enumerate() {
            let corners = self.facets[kept].corners;
            self.facets[kept].neighbours[edge] = first + index;
            let neighbours = [kept, first + (index + 1) % count, first + (index + count - 1) % count];
            self.add_facet([corners[(edge + 1) % 3], corners[edge], eye], neighbours);
        }
        self.share_out(orphans, first);
    }
}
