//! Polygons that a plane can clip, and the lids that close the wound.

use glam::{DVec3, Vec3};
use impetus_geometry::d3::hull_faces;
use impetus_geometry::{Linear, Vector};
use smallvec::SmallVec;

pub fn lift<V: Vector>(point: V) -> DVec3 {
    DVec3::from_array(std::array::from_fn(|axis| point.components().get(axis).map_or(0.0, |&x| x.into())))
}

pub fn lower<V: Vector>(point: DVec3) -> V {
    let mut lowered = <V as Linear>::ZERO;
    lowered.components_mut().iter_mut().zip(point.to_array()).for_each(|(to, from)| *to = from as f32);
    lowered
}

/// The least and the greatest corner.
pub type Bounds = [DVec3; 2];

pub fn bounds_of(points: impl IntoIterator<Item = DVec3>) -> Bounds {
    let none = [DVec3::INFINITY, DVec3::NEG_INFINITY];
    points.into_iter().fold(none, |[min, max], point| [min.min(point), max.max(point)])
}

/// A clip keeps what is behind it.
#[derive(Clone, Copy, Debug)]
pub struct Plane {
    pub normal: DVec3,
    pub distance: f64,
    /// Names the lids that it makes.
    pub id: u32,
}

impl Plane {
    #[inline]
    pub fn height_of(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.distance
    }
}

/// Where a polygon comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The index of a polygon that the solid began with.
    Face(u32),
    /// The id of a plane.
    Lid(u32),
}

/// A closed surface or, if it is flat, polygons in the plane z = 0.
///
/// A lid need not be convex. Clipping one may leave edges that run back over each other, and a hole is a
/// polygon that winds the other way. The winding number of every point is right all the same.
#[derive(Clone, Debug, Default)]
pub struct Solid {
    corners: Vec<DVec3>,
    /// Where each polygon's corners end.
    ends: Vec<(usize, Source)>,
    is_flat: bool,
}

/// A triangle of a flat solid, or a tetrahedron.
pub struct Simplex {
    pub corners: SmallVec<[DVec3; 4]>,
    pub volume: f64,
}

impl Solid {
    pub fn new(faces: impl Iterator<Item = impl IntoIterator<Item = DVec3>>, is_flat: bool) -> Self {
        let mut solid = Self { is_flat, ..Self::default() };
        for (index, face) in (0..).zip(faces) {
            solid.corners.extend(face);
            solid.end_polygon(Source::Face(index));
        }
        solid
    }

    /// The convex hull of finite points.
    pub fn convex<V: Vector>(points: &[V]) -> Self {
        let is_flat = V::UP.components().len() == 2;
        let faces = hull_faces(&points.iter().map(|&point| lift(point).as_vec3()).collect::<Vec<_>>());
        let faces = faces.into_iter().take(if is_flat { 1 } else { usize::MAX });
        Self::new(faces.map(|face| face.into_iter().map(Vec3::as_dvec3)), is_flat)
    }

    pub fn cuboid([min, max]: Bounds) -> Self {
        const FACES: [[u8; 4]; 6] =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let corner = |bits: u8| {
            DVec3::from_array([0, 1, 2].map(|axis| if bits >> axis & 1 == 0 { min[axis] } else { max[axis] }))
        };
        Self::new(FACES.into_iter().map(|face| face.map(corner)), false)
    }

    /// Those of each polygon, so most come several times.
    pub fn corners(&self) -> &[DVec3] {
        &self.corners
    }

    pub fn bounds(&self) -> Bounds {
        bounds_of(self.corners.iter().copied())
    }

    pub fn polygons(&self) -> impl Iterator<Item = (&[DVec3], Source)> + Clone {
        self.ends.iter().scan(0, |start, &(end, source)| {
            Some((&self.corners[std::mem::replace(start, end)..end], source))
        })
    }

    /// They fill a convex solid.
    pub fn simplices(&self) -> impl Iterator<Item = Simplex> {
        let simplex = move |[a, b, c]: [DVec3; 3]| {
            let (area, apex) = ((b - a).cross(c - a) / 2.0, self.corners[0]);
            if self.is_flat {
                Simplex { corners: SmallVec::from_slice(&[a, b, c]), volume: area.z.abs() }
            } else {
                Simplex { corners: [a, b, c, apex].into(), volume: area.dot(apex - a).abs() / 3.0 }
            }
        };
        self.polygons().flat_map(|(corners, _)| fan(corners)).map(simplex)
    }

    /// Of a convex solid.
    pub fn volume_and_centre(&self) -> (f64, DVec3) {
        let (volume, moment) = self.simplices().fold((0.0, DVec3::ZERO), |(volume, moment), simplex| {
            let centre = simplex.corners.iter().sum::<DVec3>() / simplex.corners.len() as f64;
            (volume + simplex.volume, moment + centre * simplex.volume)
        });
        (volume, moment / volume)
    }

    /// What is behind all the planes.
    pub fn within(&self, planes: impl IntoIterator<Item = Plane>) -> Self {
        let clip = |kept: Option<Self>, plane| kept.as_ref().unwrap_or(self).clipped(&plane).or(kept);
        planes.into_iter().fold(None, clip).unwrap_or_else(|| self.clone())
    }

    /// `None` if the plane takes nothing away.
    pub fn clipped(&self, plane: &Plane) -> Option<Self> {
        let is_out = |&corner: &DVec3| plane.height_of(corner) > 0.0;
        if !self.corners.iter().any(is_out) {
            return None;
        }
        let (corners, ends) =
            (Vec::with_capacity(self.corners.len() + 16), Vec::with_capacity(self.ends.len() + 1));
        let mut kept = Self { corners, ends, is_flat: self.is_flat };
        let (mut rim, mut crossings) = (Vec::new(), Vec::new());
        for (corners, source) in self.polygons() {
            match corners.iter().filter(|corner| is_out(corner)).count() {
                0 => kept.corners.extend_from_slice(corners),
                outside if outside == corners.len() => continue,
                _ => {
                    kept.clip_polygon(corners, plane, &mut crossings);
                    // Each way out is followed by a way back in, and the lid has that edge the other way round.
                    crossings.rotate_left(usize::from(is_out(&corners[corners.len() - 1])));
                    let edges = crossings.as_chunks().0.iter().map(|&[exit, entry]| [entry, exit]);
                    rim.extend(edges.filter(|[from, to]| from != to));
                }
            }
            kept.end_polygon(source);
        }
        if !self.is_flat {
            kept.add_lids(rim, Source::Lid(plane.id));
        }
        Some(kept)
    }

    /// Sutherland and Hodgman's method.
    fn clip_polygon(&mut self, corners: &[DVec3], plane: &Plane, crossings: &mut Vec<DVec3>) {
        crossings.clear();
        let measure = |corner: DVec3| (corner, plane.height_of(corner));
        let mut from = measure(corners[corners.len() - 1]);
        for to in corners.iter().copied().map(measure) {
            if (from.1 > 0.0) != (to.1 > 0.0) {
                // Always from the inside, so that both polygons of an edge get the same bits.
                let ((inner, depth), (outer, height)) = if to.1 > 0.0 { (from, to) } else { (to, from) };
                let crossing = inner + (outer - inner) * (depth / (depth - height));
                crossings.push(crossing);
                self.corners.push(crossing);
            }
            if to.1 <= 0.0 {
                self.corners.push(to.0);
            }
            from = to;
        }
    }

    /// Chains edges into polygons.
    fn add_lids(&mut self, mut rim: Vec<[DVec3; 2]>, source: Source) {
        rim.sort_by(|a, b| a[0].x.total_cmp(&b[0].x));
        let mut is_used = vec![false; rim.len()];
        for first in 0..rim.len() {
            let mut edge = Some(first).filter(|&first| !is_used[first]);
            while let Some(index) = edge {
                let [from, to] = rim[index];
                is_used[index] = true;
                self.corners.push(from);
                let start = rim.partition_point(|edge| edge[0].x < to.x);
                let level = (start..rim.len()).take_while(|&next| rim[next][0].x == to.x);
                let is_open = |&next: &usize| next == first || !is_used[next];
                // Faces of a hull may meet with corners that they do not share.
                let gap = |&next: &usize| rim[next][0].distance_squared(to);
                let nearest = || (0..rim.len()).filter(is_open).min_by(|a, b| gap(a).total_cmp(&gap(b)));
                edge = level.filter(is_open).find(|next| gap(next) == 0.0).or_else(nearest);
                edge = edge.filter(|&next| next != first);
            }
            self.end_polygon(source);
        }
    }

    fn end_polygon(&mut self, source: Source) {
        if self.corners.len() > self.ends.last().map_or(0, |&(end, _)| end) {
            self.ends.push((self.corners.len(), source));
        }
    }
}

/// The triangles from a polygon's first corner.
pub fn fan<T: Copy>(corners: &[T]) -> impl Iterator<Item = [T; 3]> + Clone {
    corners.windows(2).skip(1).map(|edge| [corners[0], edge[0], edge[1]])
}

/// Each corner with the next.
pub fn edges<T: Copy>(corners: &[T]) -> impl Iterator<Item = [T; 2]> + Clone {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}
