//! Thin things on floors without thickness. Once a centre is past such a floor, nothing tells that it was above.

use glam::{Quat, Vec2, Vec3};
use impetus_dynamics::{BodyId, Mode, Simulate};
use impetus_geometry::d2::Shape2;
use impetus_geometry::d3::Shape3;
use impetus_geometry::{D2, D3, Rotation, Shape};
use impetus_scenes::Stage;

use super::rest::{damped, sleeps_in_time};
use super::{Dice, assert_law_and_for, ensure};

in_both_dimensions!(
    a_sheet_comes_to_rest_on_a_mesh,
    a_pile_of_thin_things_stays_on_a_mesh,
    boards_that_rain_on_each_other_end_apart
);

/// Of the floor.
const HALF: f32 = 20.0;
/// The slop.
const NEAR: f32 = 0.005;

trait Thin: Simulate {
    /// Level, with so many cells along each side.
    fn floor(dice: &mut Dice, cells: i32, half: f32) -> Self::Shape;
    fn sheet(dice: &mut Dice, half: Self::Vector) -> Self::Shape;
    /// About the vertical, if there is room for that.
    fn swivel(_stage: &mut Stage<Self>, _id: BodyId, _angle: f32) {}
}

fn line(index: i32, cells: i32) -> f32 {
    2.0 * index as f32 / cells as f32 - 1.0
}

impl Thin for D2 {
    fn floor(dice: &mut Dice, cells: i32, half: f32) -> Shape2 {
        let ends = (0..cells).flat_map(|cell| [cell, cell + 1]);
        match &Vec::from_iter(ends.map(|index| Vec2::X * half * line(index, cells)))[..] {
            &[start, end] if dice.chance(0.5) => Shape2::segment(start, end).unwrap(),
            ends => Shape2::concave(ends).unwrap(),
        }
    }

    fn sheet(_: &mut Dice, half: Vec2) -> Shape2 {
        Shape2::segment(-half, half).unwrap()
    }
}

impl Thin for D3 {
    fn floor(dice: &mut Dice, cells: i32, half: f32) -> Shape3 {
        let corners = (0..cells * cells).flat_map(|cell| {
            [(0, 0), (1, 0), (0, 1), (1, 0), (1, 1), (0, 1)].map(|(x, z)| {
                Vec3::new(line(cell % cells + x, cells), 0.0, line(cell / cells + z, cells)) * half
            })
        });
        Shape3::triangle_mesh(&Vec::from_iter(corners), dice.chance(0.5)).unwrap()
    }

    fn sheet(dice: &mut Dice, half: Vec3) -> Shape3 {
        let outline = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)];
        match dice.count(0, 2) {
            0 => Shape3::convex_hull(&outline.map(|(x, z)| half * Vec3::new(x, 0.0, z))).unwrap(),
            1 => Shape3::cuboid(half).unwrap(),
            _ => Shape3::cylinder(half.x, 0.0).unwrap(),
        }
    }

    fn swivel(stage: &mut Stage<Self>, id: BodyId, angle: f32) {
        let mut transform = *stage.world.body(id).transform();
        transform.basis = Quat::from_turn(Vec3::Y * angle).to_matrix() * transform.basis;
        stage.body(id).set_transform(&transform).unwrap();
    }
}

fn with_floor<D: Thin>(dice: &mut Dice) -> Stage<D> {
    let (mut stage, cells) = (damped::<D>(dice.time_step()).stage, dice.pick(&[1, 40]));
    stage.add(Mode::Static, &D::floor(dice, cells, HALF * stage.scale), [0.0; 3]);
    stage
}

/// It has no thickness either, and is dropped or slid, level or at a tilt.
fn a_sheet_comes_to_rest_on_a_mesh<D: Thin>() {
    // At 30 ticks, the rare ones rock on a rim and land on a corner.
    assert_law_and_for(40, &[4133, 8462], |dice, _| {
        let mut stage = with_floor::<D>(dice);
        let half = stage.vector([dice.between(0.1, 1.0), 0.0, dice.between(0.1, 1.0)]);
        let (height, tilt) = dice.pick(&[(0.01, 0.0), (1.0, 0.0), (1.5, 0.1), (1.5, 1.2)]);
        let id = stage.add_turned(
            Mode::Rigid,
            &D::sheet(dice, half),
            [0.0, height, 0.0],
            tilt * dice.between(-1.0, 1.0),
        );
        stage.launch(id, dice.vector(3.0).with_y(0.0).into());
        let rests = sleeps_in_time(&mut stage);
        let end = stage.position(id).y;
        ensure(rests && end.abs() < NEAR, || {
            format!("it ends at {end} from {height}, tilt {tilt}, step {}", stage.dt)
        })
    });
}

/// Sticks or boards of a length, which will fall on each other by many times their thickness in a step.
fn rain<D: Thin>(
    stage: &mut Stage<D>,
    dice: &mut Dice,
    (shape, length): (&D::Shape, f32),
    count: usize,
) -> Vec<BodyId> {
    Vec::from_iter((0..count).map(|index| {
        let at = dice.vector(0.1 * length).with_y(0.3 + 0.15 * length * index as f32);
        let id = stage.add_turned(
            Mode::Rigid,
            shape,
            at.into(),
            std::f32::consts::FRAC_PI_2 + dice.between(-0.05, 0.05),
        );
        D::swivel(stage, id, dice.between(0.0, 3.0));
        id
    }))
}

fn a_pile_of_thin_things_stays_on_a_mesh<D: Thin>() {
    // In 3D, the rare one presses the centre of a stick onto the floor.
    assert_law_and_for(8, &[371], |dice, most| {
        let (mut stage, thickness, length) =
            (with_floor::<D>(dice), dice.spread(0.001, 0.03), dice.spread(0.1, 1.0));
        let shape = match dice.chance(0.5) {
            true => stage.capsule(0.5 * thickness, length),
            false => stage.cuboid([thickness, length, 0.6 * length]),
        };
        let ids = rain(&mut stage, dice, (&shape, length), 3 * most);
        (0..(1.5 / stage.dt) as usize).try_for_each(|step| {
            stage.run(1);
            let lowest = ids.iter().map(|&id| stage.position(id).y).fold(0.0, f32::min);
            ensure(lowest > -NEAR, || {
                format!("one is at {lowest} in step {step} of {} s: {thickness} × {length}", stage.dt)
            })
        })
    });
}

/// How deep two boxes of one size are in each other: the least overlap along any axis that could part them.
fn overlap<D: Simulate>(stage: &Stage<D>, ids: [BodyId; 2], half: Vec3) -> f32 {
    let [one, other] = ids.map(|id| {
        let rotation = stage.world.body(id).pose().rotation;
        Vec3::AXES.map(|axis| stage.describe(rotation.rotate(stage.vector(axis.into()))))
    });
    let offset = stage.position(ids[1]) - stage.position(ids[0]);
    let depth = |way: Vec3| {
        let reach = |axes: [Vec3; 3]| Vec3::from(axes.map(|axis| axis.dot(way))).abs().dot(half);
        reach(one) + reach(other) - offset.dot(way).abs()
    };
    let across = one.into_iter().flat_map(|edge| other.map(|axis| edge.cross(axis))).filter(|_| D::AXES == 3);
    let ways = one.into_iter().chain(other).chain(across).filter_map(Vec3::try_normalize);
    ways.map(depth).fold(f32::INFINITY, f32::min)
}

/// One that is stopped within a step may be run into by the next, but they must not stay so.
fn boards_that_rain_on_each_other_end_apart<D: Thin>() {
    // In the rare ones, a board is pressed into the floor under the others, or is met by one with no speed against it.
    assert_law_and_for(8, &[1140, 1771, 2201, 3737, 5227], |dice, most| {
        let (mut stage, thickness, length) =
            (with_floor::<D>(dice), dice.spread(0.001, 0.03), dice.spread(0.1, 1.0));
        let size = Vec3::new(thickness, length, 0.6 * length);
        let shape = stage.cuboid(size.into());
        let ids = rain(&mut stage, dice, (&shape, length), most);
        let rests = sleeps_in_time(&mut stage);
        let pairs = (0..most).flat_map(|one| (0..one).map(move |other| [one, other]));
        let depths = pairs.map(|pair| overlap(&stage, pair.map(|index| ids[index]), 0.5 * size));
        let deepest = depths.fold(0.0, f32::max);
        ensure(rests && deepest < 0.1 * thickness, || {
            format!("they overlap by {deepest} of {thickness} × {length}, step {}, asleep: {rests}", stage.dt)
        })
    });
}
