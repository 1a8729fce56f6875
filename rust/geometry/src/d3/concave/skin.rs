//! A mesh whose points move: the surface of a soft body.
//!
//! It changes in every step and is seldom asked anything, so it has no tree to keep up: only a box around
//! each run of faces. Neighbours in a mesh's list are nearly always neighbours in space.

use std::ops::ControlFlow;
use std::sync::Arc;

use glam::Vec3;

use super::Sweep;
use crate::Aabb;
use crate::d3::D3;

const FACES_PER_RUN: usize = 32;

#[derive(Clone, Debug)]
pub struct Skin {
    points: Vec<Vec3>,
    /// Clockwise from the front.
    faces: Arc<[[u32; 3]]>,
    /// The points of each run, once each.
    members: Arc<[Box<[u32]>]>,
    boxes: Vec<Aabb<D3>>,
}

impl Skin {
    /// It has no points until it is deformed.
    pub fn new(faces: Arc<[[u32; 3]]>) -> Self {
        let members = faces.chunks(FACES_PER_RUN).map(|run| {
            let mut points = run.as_flattened().to_vec();
            points.sort_unstable();
            points.dedup();
            points.into()
        });
        Self { points: Vec::new(), members: members.collect(), faces, boxes: Vec::new() }
    }

    /// Returns the new bounds.
    pub fn deform(&mut self, points: impl Iterator<Item = Vec3>) -> Aabb<D3> {
        self.points.clear();
        self.points.extend(points);
        self.boxes.clear();
        let around = |run: &[u32]| Aabb::of_points(run.iter().map(|&point| self.points[point as usize]));
        self.boxes.extend(self.members.iter().map(|run| around(run)));
        self.boxes.iter().fold(Aabb::empty(), |all, bounds| all.union(bounds))
    }

    pub(super) fn corners(&self, face: u32) -> Option<[Vec3; 3]> {
        let &[a, c, b] = self.faces.get(face as usize)?;
        Some([a, b, c].map(|point| self.points[point as usize]))
    }

    pub(super) fn query(&self, bounds: &Aabb<D3>, mut visit: impl FnMut([Vec3; 3], u32) -> ControlFlow<()>) {
        _ = self
            .faces_where(|near| near.overlaps(bounds))
            .try_for_each(|(corners, face)| visit(corners, face));
    }

    pub(super) fn sweep(&self, sweep: &Sweep, mut visit: impl FnMut([Vec3; 3], u32) -> f32) {
        for (corners, face) in self.faces_where(|near| meets(sweep, near)) {
            visit(corners, face);
        }
    }

    fn faces_where(
        &self,
        accept: impl Fn(&Aabb<D3>) -> bool + Copy,
    ) -> impl Iterator<Item = ([Vec3; 3], u32)> {
        let runs = self.boxes.iter().enumerate().filter(move |(_, bounds)| accept(bounds));
        runs.flat_map(|(run, _)| run * FACES_PER_RUN..(run + 1) * FACES_PER_RUN)
            .filter_map(|face| Some((self.corners(face as u32)?, face as u32)))
            .filter(move |&(corners, _)| accept(&Aabb::of_points(corners)))
    }
}

/// Whether the moving box may pass through another.
fn meets(sweep: &Sweep, bounds: &Aabb<D3>) -> bool {
    /// Room for the rounding of the fractions.
    const LEEWAY: f32 = 1.0 + 8.0 * f32::EPSILON;
    let (low, high) = (bounds.min - sweep.bounds.max, bounds.max - sweep.bounds.min);
    let (mut enter, mut leave) = (0.0_f32, sweep.max_fraction);
    for axis in 0..3 {
        if sweep.motion[axis] != 0.0 {
            let (one, other) = (low[axis] / sweep.motion[axis], high[axis] / sweep.motion[axis]);
            (enter, leave) = (enter.max(one.min(other)), leave.min(one.max(other)));
        } else if low[axis] > 0.0 || high[axis] < 0.0 {
            return false;
        }
    }
    enter <= leave * LEEWAY
}
