//! The faces of a mesh, each with a material of its own.

use glam::Vec3;
use impetus_dynamics::{Material, Mode, Surface};
use impetus_geometry::D3;
use impetus_geometry::d3::Shape3;
use impetus_scenes::Stage;

use super::{assert_law, ensure};

/// Ice on the left and rock on the right, seen from above only. Each end bears half of the weight, but for what the
/// friction shifts forward: F h / 2 L, for a plank of the height h and the length L.
#[test]
fn a_plank_from_ice_to_rock_has_the_friction_of_its_front() {
    assert_law(20, |dice, _| {
        let mut stage = Stage::<D3>::new();
        stage.dt = dice.time_step();
        let quad = [(0.0, -9.0), (9.0, -9.0), (9.0, 9.0), (0.0, -9.0), (9.0, 9.0), (0.0, 9.0)];
        let faces = [-9.0, 0.0].map(|left| quad.map(|(x, z)| Vec3::new(left + x, 0.0, z)));
        let floor =
            stage.add(Mode::Static, &Shape3::triangle_mesh(faces.as_flattened(), false).unwrap(), [0.0; 3]);
        let (friction, length) = (dice.between(0.2, 0.8), dice.between(2.0, 6.0));
        let face_materials = [(1, 0.0), (2, friction)]
            .map(|(id, friction)| Some(Material { id, friction, ..Material::default() }));
        let surface = Surface {
            face_materials: face_materials.into(),
            face_indices: [0, 0, 1, 1].into(),
            ..Surface::default()
        };
        stage.body(floor).set_surface(Some(0), surface).unwrap();
        let (height, sunk) = (0.1, dice.spread(1e-6, 1e-3));
        let plank =
            stage.add(Mode::Rigid, &stage.cuboid([length, height, 1.0]), [0.0, 0.5 * height - sunk, 0.0]);
        stage.launch(plank, [1.5, 0.0, 0.0]);
        let steps = (0.2 / stage.dt) as usize;
        stage.run(steps);
        let share = (1.5 - stage.velocity(plank).x) / (steps as f32 * stage.dt * friction * 9.8);
        let expected = 0.5 / (1.0 - 0.5 * friction * height / length);
        ensure((share - expected).abs() < 0.02, || format!("the rock bears {share}, not {expected}"))
    });
}
