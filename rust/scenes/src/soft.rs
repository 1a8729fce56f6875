//! Cloth and inflated balls.

use glam::Vec3;
use impetus_dynamics::{BodyId, Mode, SoftBody, SoftBodyMut, SoftMesh, SoftParams};
use impetus_geometry::{D3, Transform};

use crate::Stage;

impl Stage<D3> {
    /// A level square that faces up, of `side` by `side` vertices. Rows run along x.
    pub fn add_cloth(&mut self, size: f32, side: usize, at: [f32; 3]) -> BodyId {
        self.add_soft(grid([side; 2], |u, v| Vec3::new(u - 0.5, 0.0, v - 0.5) * size), at)
    }

    /// A ball with poles, whose seam is doubled as in Godot's `SphereMesh`.
    pub fn add_soft_ball(&mut self, radius: f32, rings: usize, pressure: f32, at: [f32; 3]) -> BodyId {
        let on_ball = |u: f32, v: f32| {
            let around = glam::Quat::from_rotation_y(u * std::f32::consts::TAU);
            around * (glam::Quat::from_rotation_x(v * std::f32::consts::PI) * Vec3::Y * radius)
        };
        let id = self.add_soft(grid([2 * rings + 1, rings + 1], on_ball), at);
        self.tune(id, |params| params.pressure = pressure);
        id
    }

    pub fn add_soft(&mut self, mesh: SoftMesh, at: [f32; 3]) -> BodyId {
        let id = self.add_shapeless(Mode::Soft);
        self.soft_mut(id).set_mesh(mesh);
        self.soft_mut(id).transform_by(&Transform::at(at.into())).expect("a valid transform");
        id
    }

    pub fn soft(&self, id: BodyId) -> &SoftBody {
        self.world.body(id).soft().expect("a soft body")
    }

    pub fn soft_mut(&mut self, id: BodyId) -> SoftBodyMut<'_> {
        self.body(id).into_soft().expect("a soft body")
    }

    pub fn tune(&mut self, id: BodyId, change: impl FnOnce(&mut SoftParams)) {
        let mut params = *self.soft(id).params();
        change(&mut params);
        self.soft_mut(id).set_params(params).expect("valid settings");
    }

    pub fn pin_points(&mut self, id: BodyId, vertices: impl IntoIterator<Item = usize>) {
        for vertex in vertices {
            self.soft_mut(id).set_pinned(vertex, true).expect("a vertex of the mesh");
        }
    }

    /// Pins the whole border of a cloth.
    pub fn pin_border(&mut self, id: BodyId) {
        let side = self.soft(id).mesh().vertex_count().isqrt();
        let is_border =
            |vertex: &usize| [vertex % side, vertex / side].iter().any(|&at| at == 0 || at == side - 1);
        self.pin_points(id, (0..side * side).filter(is_border));
    }
}

/// `place` maps the unit square to space.
fn grid([columns, rows]: [usize; 2], place: impl Fn(f32, f32) -> Vec3) -> SoftMesh {
    let share = |index: usize, count: usize| index as f32 / (count - 1) as f32;
    let vertices: Vec<Vec3> = (0..columns * rows)
        .map(|at| place(share(at % columns, columns), share(at / columns, rows)))
        .collect();
    let quads = (0..columns * (rows - 1)).filter(|at| at % columns != columns - 1);
    let corners =
        quads.flat_map(|at| [0, 1, columns, 1, columns + 1, columns].map(|offset| (at + offset) as i32));
    SoftMesh::new(&vertices, Some(&corners.collect::<Vec<_>>())).expect("a valid grid")
}
