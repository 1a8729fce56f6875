//! A soup of triangles, in packs of up to four neighbours under a tree.

use std::array::from_fn;
use std::ops::ControlFlow;

use arrayvec::ArrayVec;
use glam::Vec3;
use impetus_base::prefetch;

use super::Sweep;
use super::pierce::Piercer;
use crate::d3::D3;
use crate::limits::{MAX_TRIANGLES, check_count, check_points};
use crate::tree::lanes::{Lanes, WIDTH, greater, lesser};
use crate::{Aabb, ShapeError, StaticTree};

/// Four triangles, laid out for SIMD. Unused lanes hold NaN, which fails every test.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub struct Pack {
    /// By axis, then corner. Corners run anticlockwise.
    pub coordinates: [[Lanes; 3]; 3],
    pub faces: [u32; WIDTH],
}

#[derive(Debug)]
pub struct Mesh {
    packs: Box<[Pack]>,
    /// Of each face, counted in lanes from the first pack.
    places: Box<[u32]>,
    tree: StaticTree<D3>,
    pub bounds: Aabb<D3>,
}

impl Pack {
    fn new(faces: &[[Vec3; 3]], members: &[u64]) -> Self {
        let mut pack = Self { coordinates: [[[f32::NAN; WIDTH]; 3]; 3], faces: [0; WIDTH] };
        for (lane, &key) in members.iter().enumerate() {
            pack.faces[lane] = face_of(key) as u32;
            let [a, c, b] = faces[face_of(key)];
            for (axis, corners) in pack.coordinates.iter_mut().enumerate() {
                (corners[0][lane], corners[1][lane], corners[2][lane]) = (a[axis], b[axis], c[axis]);
            }
        }
        pack
    }

    #[inline(always)]
    pub fn corners(&self, lane: usize) -> [Vec3; 3] {
        let [x, y, z] = &self.coordinates;
        [
            Vec3::new(x[0][lane], y[0][lane], z[0][lane]),
            Vec3::new(x[1][lane], y[1][lane], z[1][lane]),
            Vec3::new(x[2][lane], y[2][lane], z[2][lane]),
        ]
    }

    /// The least and greatest coordinate of each triangle.
    #[inline(always)]
    fn ranges(&self, axis: usize) -> (Lanes, Lanes) {
        let [a, b, c] = &self.coordinates[axis];
        (from_fn(|i| lesser(lesser(a[i], b[i]), c[i])), from_fn(|i| greater(greater(a[i], b[i]), c[i])))
    }

    fn bounds(&self) -> Aabb<D3> {
        let mut bounds = Aabb::<D3>::empty();
        for axis in 0..3 {
            let (low, high) = self.ranges(axis);
            bounds.min[axis] = low.into_iter().fold(f32::INFINITY, lesser);
            bounds.max[axis] = high.into_iter().fold(f32::NEG_INFINITY, greater);
        }
        bounds
    }

    /// The lanes whose triangles' bounds overlap `bounds`.
    #[inline(always)]
    fn overlapping(&self, bounds: &Aabb<D3>) -> impl Iterator<Item = usize> + use<> {
        let mut overlap = [true; WIDTH];
        for axis in 0..3 {
            let (low, high) = self.ranges(axis);
            overlap = from_fn(|i| overlap[i] & (low[i] <= bounds.max[axis]) & (bounds.min[axis] <= high[i]));
        }
        let mut bits = (0..WIDTH).fold(0_u32, |bits, lane| bits | u32::from(overlap[lane]) << lane);
        std::iter::from_fn(move || {
            let lane = bits.trailing_zeros() as usize;
            bits &= bits.wrapping_sub(1);
            (lane < WIDTH).then_some(lane)
        })
    }
}

/// A face's sort key is its place on a Z-order curve, followed by this many bits of its index.
const INDEX_BITS: u32 = MAX_TRIANGLES.ilog2();
const BITS_PER_AXIS: u32 = (u64::BITS - INDEX_BITS) / 3;

fn face_of(key: u64) -> usize {
    (key & ((1 << INDEX_BITS) - 1)) as usize
}

/// Puts two zeros after each of the low 16 bits.
fn spread(mut bits: u64) -> u64 {
    for (shift, mask) in [(16, 0xff00_00ff), (8, 0xf0_0f00_f00f), (4, 0xc30_c30c_30c3), (2, 0x2492_4924_9249)]
    {
        bits = (bits | bits << shift) & mask;
    }
    bits
}

/// Replaces the place in each key, with a curve that just covers these faces, and sorts the keys.
fn sort_along_curve(faces: &[[Vec3; 3]], keys: &mut [u64]) {
    let middle = |key: u64| {
        let [a, b, c] = faces[face_of(key)];
        a.min(b).min(c) + a.max(b).max(c)
    };
    let extent = Aabb::<D3>::of_points(keys.iter().map(|&key| middle(key)));
    let last_cell = (1 << BITS_PER_AXIS) - 1;
    let scale = last_cell as f32 / (extent.max - extent.min).max_element();
    for key in keys.iter_mut() {
        let cell = ((middle(*key) - extent.min) * scale).to_array();
        let [x, y, z] = cell.map(|cell| spread((cell as u32).min(last_cell).into()));
        *key = (x << 2 | z << 1 | y) << INDEX_BITS | face_of(*key) as u64;
    }
    keys.sort_unstable();
}

/// Cuts sorted keys where the curve jumps furthest, until the runs fit in packs.
fn pack_runs(faces: &[[Vec3; 3]], keys: &mut [u64], may_refine: bool, packs: &mut Vec<Pack>) {
    if keys.len() <= WIDTH {
        return packs.push(Pack::new(faces, keys));
    }
    let bit = (keys[0] ^ keys[keys.len() - 1]).ilog2();
    if bit < INDEX_BITS && may_refine {
        // Fine detail in a wide level: all in one cell of the curve.
        sort_along_curve(faces, keys);
        return pack_runs(faces, keys, false, packs);
    }
    let (before, after) = keys.split_at_mut(keys.partition_point(|key| key >> bit & 1 == 0));
    pack_runs(faces, before, may_refine, packs);
    pack_runs(faces, after, may_refine, packs);
}

impl Mesh {
    /// Three corners a face, clockwise from the front. Faces without area are left out.
    pub fn new(corners: &[Vec3]) -> Result<Self, ShapeError> {
        check_count("the number of triangles", corners.len() / 3, MAX_TRIANGLES)?;
        let (faces, []) = corners.as_chunks::<3>() else {
            return Err(ShapeError::Malformed("the number of vertices is not a multiple of 3"));
        };
        check_points("a vertex", corners)?;
        let has_area = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).length_squared().is_normal();
        let mut keys: Vec<u64> =
            (0..faces.len() as u64).filter(|&key| has_area(faces[face_of(key)])).collect();
        let mut packs = Vec::with_capacity(keys.len() / 3);
        if !keys.is_empty() {
            sort_along_curve(faces, &mut keys);
            pack_runs(faces, &mut keys, true, &mut packs);
        }
        drop(keys);
        let boxes: Vec<Aabb<D3>> = packs.iter().map(Pack::bounds).collect();
        let bounds = boxes.iter().fold(Aabb::empty(), |all, bounds| all.union(bounds));
        let mut places = vec![u32::MAX; faces.len()];
        for (index, pack) in packs.iter().enumerate() {
            for lane in (0..WIDTH).filter(|&lane| !pack.coordinates[0][0][lane].is_nan()) {
                places[pack.faces[lane] as usize] = (index * WIDTH + lane) as u32;
            }
        }
        Ok(Self { packs: packs.into(), places: places.into(), tree: StaticTree::new(&boxes), bounds })
    }

    pub(super) fn face_count(&self) -> usize {
        self.places.len()
    }

    pub(super) fn corners(&self, face: u32) -> Option<[Vec3; 3]> {
        let place = *self.places.get(face as usize)? as usize;
        Some(self.packs.get(place / WIDTH)?.corners(place % WIDTH))
    }

    #[inline(always)]
    pub(super) fn query(&self, bounds: &Aabb<D3>, mut visit: impl FnMut([Vec3; 3], u32) -> ControlFlow<()>) {
        // Several packs are requested before any is read, so that their loads overlap.
        let mut found = ArrayVec::<&Pack, 8>::new();
        let mut visit_all = |found: &mut ArrayVec<&Pack, 8>| {
            found.drain(..).try_for_each(|pack| {
                pack.overlapping(bounds).try_for_each(|lane| visit(pack.corners(lane), pack.faces[lane]))
            })
        };
        self.tree.query(bounds, |index| {
            prefetch(&self.packs[index as usize]);
            found.push(&self.packs[index as usize]);
            if found.is_full() { visit_all(&mut found) } else { ControlFlow::Continue(()) }
        });
        _ = visit_all(&mut found);
    }

    #[inline(always)]
    pub(super) fn sweep(&self, sweep: &Sweep, mut visit: impl FnMut([Vec3; 3], u32) -> f32) {
        let mut max_fraction = sweep.max_fraction;
        self.tree.cast(&sweep.bounds, sweep.motion, max_fraction, |index| {
            let pack = &self.packs[index as usize];
            for lane in pack.overlapping(&sweep.bounds.swept(sweep.motion * max_fraction)) {
                max_fraction = visit(pack.corners(lane), pack.faces[lane]);
            }
            max_fraction
        });
    }

    #[inline(always)]
    pub(super) fn pierce(&self, sweep: &Sweep, piercer: &mut Piercer) {
        let visit = |index: u32| piercer.try_pack(&self.packs[index as usize]);
        self.tree.cast(&sweep.bounds, sweep.motion, sweep.max_fraction, visit);
    }
}
