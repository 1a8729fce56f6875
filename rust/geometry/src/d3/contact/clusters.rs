//! Gathers the patches of many triangles into a few manifolds.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::{FACE_BIAS, Patch};

/// More than it takes to hold a body from every side. Beyond it, the shallowest are dropped.
const MAX_CLUSTERS: usize = 16;

pub struct Cluster {
    pub patch: Patch,
    /// The triangle that gave the normal.
    pub child: u32,
    separation: f32,
}

pub struct Clusters {
    pub all: ArrayVec<Cluster, MAX_CLUSTERS>,
    slop: f32,
}

impl Clusters {
    #[inline(always)]
    pub fn new(slop: f32) -> Self {
        Self { all: ArrayVec::new(), slop }
    }

    /// Infinite if there are none.
    pub fn least_separation(&self) -> f32 {
        self.all.iter().fold(f32::INFINITY, |least, cluster| least.min(cluster.separation))
    }

    /// The separation of the cluster that a patch with this normal would join.
    #[inline]
    pub fn separation_like(&self, normal: Vec3, likeness: f32) -> Option<f32> {
        self.alike(normal, likeness).map(|index| self.all[index].separation)
    }

    #[inline(always)]
    fn alike(&self, normal: Vec3, likeness: f32) -> Option<usize> {
        self.all.iter().position(|cluster| cluster.patch.normal.dot(normal) > likeness)
    }

    /// Joins `patch` to a cluster whose normal is within the cosine `likeness` of its own, or starts one.
    pub fn add(&mut self, patch: &Patch, child: u32, likeness: f32) {
        if patch.points.is_empty() {
            return;
        }
        let separation = patch.least_separation();
        let Some(index) = self.alike(patch.normal, likeness).or_else(|| self.start(separation)) else {
            return;
        };
        let cluster = &mut self.all[index];
        if separation < cluster.separation - FACE_BIAS * self.slop {
            (cluster.patch.normal, cluster.child, cluster.separation) = (patch.normal, child, separation);
        }
        for &point in &patch.points {
            if cluster.patch.points.is_full() {
                cluster.patch.thin_out();
            }
            cluster.patch.points.push(point);
        }
    }

    /// The place of a new, empty cluster, unless all places hold deeper ones.
    #[inline(always)]
    fn start(&mut self, separation: f32) -> Option<usize> {
        if self.all.is_full() {
            let by_separation =
                |a: &usize, b: &usize| self.all[*a].separation.total_cmp(&self.all[*b].separation);
            let shallowest = (0..MAX_CLUSTERS).max_by(by_separation)?;
            if self.all[shallowest].separation <= separation {
                return None;
            }
            self.all.remove(shallowest);
        }
        self.all.push(Cluster { patch: Patch::new(), child: 0, separation: f32::INFINITY });
        Some(self.all.len() - 1)
    }
}
