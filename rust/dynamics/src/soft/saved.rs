//! A soft body's points in a snapshot.

use glam::Vec3;
use impetus_geometry::D3;

use super::tuning::MAX_POINT_SPEED;
use super::{SoftBody, SoftState};
use crate::core::Archive;

/// Lets code for both dimensions reach the state of a soft body.
pub trait HasPoints {
    fn points(&self) -> Option<&SoftState> {
        None
    }

    fn points_mut(&mut self) -> Option<&mut SoftState> {
        None
    }
}

/// What stands for a soft body in 2D.
impl HasPoints for () {}

impl HasPoints for SoftBody {
    fn points(&self) -> Option<&SoftState> {
        Some(&self.state)
    }

    fn points_mut(&mut self) -> Option<&mut SoftState> {
        Some(&mut self.state)
    }
}

impl SoftState {
    pub(crate) fn count(&self) -> usize {
        self.positions.len()
    }

    pub(crate) fn moves_like(&self, other: &Self) -> bool {
        (self.origin, &self.positions, &self.velocities)
            == (other.origin, &other.positions, &other.velocities)
    }

    /// It stays as it is if the points are those of another mesh.
    pub(crate) fn restore(&mut self, saved: &Self) {
        if self.count() == saved.count() {
            self.clone_from(saved);
        }
    }

    pub(crate) fn describe(&mut self, archive: &mut Archive) {
        let Self { origin, positions, velocities, forces, drags, surprise, substeps } = self;
        archive.point::<D3>(origin);
        archive.list(positions, Vec3::ZERO, Archive::position);
        for list in [&mut *velocities, forces, drags] {
            list.resize(positions.len(), Vec3::ZERO);
        }
        // A pinned point has the speed at which it was dragged, which has no limit.
        velocities.iter_mut().chain(forces).for_each(|vector| archive.floats(vector));
        archive.cache(|archive| {
            drags.iter_mut().for_each(|drag| archive.position(drag));
            archive.floats_within(surprise, MAX_POINT_SPEED * crate::core::tuning::MAX_STEP);
            archive.check(*surprise >= 0.0, "a soft body's margin is negative");
            archive.word(substeps);
        });
    }
}
