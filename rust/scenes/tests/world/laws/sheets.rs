//! Shapes without thickness. An overlap of two cannot tell which is on top.

use glam::{Vec2, Vec3};
use impetus_dynamics::{Mode, Simulate};
use impetus_geometry::d2::Shape2;
use impetus_geometry::d3::Shape3;
use impetus_geometry::{D2, D3, Shape};

use super::rest::damped;
use super::{Dice, assert_law, ensure};

/// Of the floor.
const HALF: f32 = 20.0;
/// The slop.
const NEAR: f32 = 0.005;

/// A sheet is dropped or slid, level or at a tilt.
fn stays_on_top<D: Simulate>(dice: &mut Dice, floor: &D::Shape, sheet: &D::Shape) -> Result<(), String> {
    let mut stage = damped::<D>(dice.time_step()).stage;
    stage.add(Mode::Static, floor, [0.0; 3]);
    let (height, tilt) = dice.pick(&[(0.01, 0.0), (1.0, 0.0), (1.5, 0.1), (1.5, 1.2)]);
    let id = stage.add_turned(Mode::Rigid, sheet, [0.0, height, 0.0], dice.between(-tilt, tilt + 1e-9));
    stage.launch(id, dice.vector(3.0).with_y(0.0).into());
    let steps = (1.0 / stage.dt) as usize;
    let rests = (0..10).any(|_| stage.run(steps).stats().awake_bodies == 0);
    let end = stage.position(id).y;
    ensure(rests && end.abs() < NEAR, || {
        format!("it ends at {end} from {height}, tilt {tilt}, step {}", stage.dt)
    })
}

#[test]
fn a_segment_comes_to_rest_on_segments() {
    assert_law(60, |dice, _| {
        let scale = damped::<D2>(1.0).stage.scale;
        let (half, cells, edge) =
            (dice.between(0.1, 1.0) * scale, dice.pick(&[0, 1, 40]), Vec2::X * HALF * scale);
        let at = |cell: i32| edge * (2.0 * cell as f32 / cells as f32 - 1.0);
        let floor = match cells {
            0 => Shape2::segment(-edge, edge),
            _ => Shape2::concave(&Vec::from_iter((0..cells).flat_map(|cell| [at(cell), at(cell + 1)]))),
        };
        let sheet = Shape2::segment(-Vec2::X * half, Vec2::X * half);
        stays_on_top::<D2>(dice, &floor.unwrap(), &sheet.unwrap())
            .map_err(|fault| format!("{fault}, {cells} cells"))
    });
}

#[test]
fn a_card_comes_to_rest_on_a_mesh() {
    assert_law(60, |dice, _| {
        let (half, cells) =
            (Vec3::new(dice.between(0.1, 1.0), 0.0, dice.between(0.1, 1.0)), dice.pick(&[1, 40]));
        let corners = (0..cells * cells).flat_map(|cell| {
            [(0, 0), (1, 0), (0, 1), (1, 0), (1, 1), (0, 1)].map(|(x, z)| {
                let [x, z] =
                    [cell % cells + x, cell / cells + z].map(|line| 2.0 * line as f32 / cells as f32 - 1.0);
                Vec3::new(x, 0.0, z) * HALF
            })
        });
        let is_two_sided = dice.chance(0.5);
        let floor = Shape3::triangle_mesh(&Vec::from_iter(corners), is_two_sided).unwrap();
        let outline = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)];
        let form = dice.count(0, 2);
        let card = match form {
            0 => Shape3::convex_hull(&outline.map(|(x, z)| half * Vec3::new(x, 0.0, z))),
            1 => Shape3::cuboid(half),
            _ => Shape3::cylinder(half.x, 0.0),
        };
        stays_on_top::<D3>(dice, &floor, &card.unwrap())
            .map_err(|fault| format!("{fault}, {cells} cells, form {form}, {is_two_sided}"))
    });
}
