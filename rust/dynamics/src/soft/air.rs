//! Wind and drag, which press on the surface along its normals.

use glam::Vec3;
use impetus_geometry::D3;

use super::SoftBody;
use super::tuning::AIR_DENSITY;
use crate::body::Wind;

#[derive(Default)]
pub(super) struct Air {
    pub winds: Vec<Wind<D3>>,
    area_normals: Vec<Vec3>,
}

impl Air {
    /// Adds to the forces on the points.
    pub fn blow(&mut self, soft: &mut SoftBody, dt: f32) {
        let (drag, mass) = (0.5 * AIR_DENSITY * soft.params.drag, soft.point_mass());
        if self.winds.is_empty() && drag == 0.0 {
            return;
        }
        let state = &mut soft.state;
        soft.mesh.area_normals(&state.positions, &mut self.area_normals);
        for (point, &area_normal) in self.area_normals.iter().enumerate() {
            let area = area_normal.length().max(1e-20);
            let (normal, position) = (area_normal * (1.0 / area), state.origin + state.positions[point]);
            let blown: f32 = self.winds.iter().map(|wind| wind.pressure_at(position).dot(normal)).sum();
            let speed = normal.dot(state.velocities[point]);
            // Implicit, so that drag can stop a light point but never turn it around.
            let resistance = drag * area * speed.abs();
            let braking = resistance * speed / (1.0 + resistance * dt / mass);
            state.forces[point] += normal * (blown * area - braking);
        }
    }
}
