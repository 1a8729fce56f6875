//! The shapes, joints and soft bodies that only one dimension has.

use glam::{Mat2, Mat3, Vec2, Vec3};
use impetus_dynamics::{Mode, MotionTests, OneWay, Simulate, SoftMesh, SoftParams};
use impetus_geometry::d2::Shape2;
use impetus_geometry::d3::Shape3;
use impetus_geometry::{D2, D3, ShapeError};
use impetus_server::{Blueprint, Handle, Kind, ServerError, joint_types_2d as flat, joint_types_3d as solid};

use super::dice::Dice;
use super::rig::{Call, Result, Rig};

pub trait Fuzzed: MotionTests + Simulate {
    const CALLS: &'static [Call<Self>];

    fn stretch(scale: Self::Vector, shear: f32) -> Self::Matrix;
    fn special_shape(dice: &mut Dice) -> Result<Self::Shape, ShapeError>;
    fn blueprint(
        rig: &Rig<Self>,
        dice: &mut Dice,
        bodies: [Handle; 2],
    ) -> Result<Blueprint<Self>, ServerError>;
}

impl Fuzzed for D2 {
    const CALLS: &'static [Call<Self>] = calls![3 one_way];

    fn stretch(scale: Vec2, shear: f32) -> Mat2 {
        Mat2::from_cols(Vec2::X * scale.x, Vec2::new(shear, scale.y))
    }

    fn special_shape(dice: &mut Dice) -> Result<Shape2, ShapeError> {
        match dice.pick(&["segment", "concave", "ray"]) {
            "segment" => Shape2::segment(dice.signed(2.0), dice.signed(2.0)),
            "concave" => Shape2::concave(&dice.list(2, 20)),
            _ => Shape2::separation_ray(dice.between(0.0, 2.0), dice.flag()),
        }
    }

    fn blueprint(rig: &Rig<D2>, dice: &mut Dice, bodies: [Handle; 2]) -> Result<Blueprint<D2>, ServerError> {
        let bodies = bodies.map(|body| rig.server.body(body).ok());
        match dice.pick(&["pin", "groove", "spring"]) {
            "pin" => flat::pin(bodies, dice.signed(2.0)),
            "groove" => flat::groove(bodies, [dice.signed(2.0), dice.signed(2.0)], dice.signed(2.0)),
            _ => flat::damped_spring(bodies, [dice.signed(2.0), dice.signed(2.0)]),
        }
    }
}

fn one_way(rig: &mut Rig<D2>, dice: &mut Dice) -> Result {
    let one_way = dice.flag().then(|| OneWay { direction: dice.signed(1.0), margin: dice.between(0.0, 1.0) });
    Ok(rig.body(dice)?.set_shape_one_way(dice.index(2), one_way)?)
}

impl Fuzzed for D3 {
    const CALLS: &'static [Call<Self>] = calls![2 create_soft_body, 1 set_soft_mesh, 8 edit_soft_body];

    fn stretch(scale: Vec3, shear: f32) -> Mat3 {
        Mat3::from_cols(Vec3::X * scale.x, Vec3::new(shear, scale.y, 0.0), Vec3::Z * scale.z)
    }

    fn special_shape(dice: &mut Dice) -> Result<Shape3, ShapeError> {
        match dice.pick(&["cylinder", "mesh", "height map", "ray"]) {
            "cylinder" => Shape3::cylinder(dice.between(0.0, 1.0), dice.between(0.0, 2.0)),
            "mesh" => Shape3::triangle_mesh(&dice.list(3, 30), dice.flag()),
            "height map" => {
                let (width, heights) = (dice.index(5), dice.list(12, 24));
                Shape3::height_map(width, heights.len() / width.max(1), &heights)
            }
            _ => Shape3::separation_ray(dice.between(0.0, 2.0), dice.flag()),
        }
    }

    fn blueprint(_: &Rig<D3>, dice: &mut Dice, _: [Handle; 2]) -> Result<Blueprint<D3>, ServerError> {
        let kinds = [&solid::PIN, &solid::HINGE, &solid::SLIDER, &solid::CONE_TWIST, &solid::SIX_DOF];
        let kind = kinds[dice.pick(&[0, 1, 2, 3, 4])];
        let frames = if dice.flag() {
            [dice.pose(), dice.pose()]
        } else {
            solid::hinge_frames([dice.signed(2.0), dice.signed(2.0)], [dice.signed(1.0), dice.signed(1.0)])?
        };
        Ok(Blueprint::new(kind, frames))
    }
}

/// A tangle of triangles, or an octahedron.
fn soft_mesh(dice: &mut Dice) -> Result<SoftMesh> {
    if dice.flag() {
        return Ok(SoftMesh::new(&dice.list(3, 18), None)?);
    }
    let radius: f32 = dice.between(0.2, 1.0);
    let corners =
        [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z].map(|axis| axis * radius);
    let mut faces = [0, 4, 2, 4, 1, 2, 1, 5, 2, 5, 0, 2, 4, 0, 3, 1, 4, 3, 5, 1, 3, 0, 5, 3];
    if dice.is_odd() {
        faces[dice.below(24)] = dice.pick(&[-1, 0, 6, i32::MAX]);
    }
    Ok(SoftMesh::new(&corners, Some(&faces))?)
}

fn create_soft_body(rig: &mut Rig<D3>, dice: &mut Dice) -> Result {
    let (body, space) = (rig.create_object(dice, Mode::Soft), rig.handle(dice, Kind::Space));
    rig.server.get_mut(body)?.into_soft().unwrap().set_mesh(soft_mesh(dice)?);
    Ok(rig.server.set_space(body, space)?)
}

fn set_soft_mesh(rig: &mut Rig<D3>, dice: &mut Dice) -> Result {
    let mut soft = rig.object_of(dice, Kind::SoftBody)?.into_soft().unwrap();
    soft.set_mesh(if dice.flag() { soft_mesh(dice)? } else { SoftMesh::default() });
    Ok(())
}

fn edit_soft_body(rig: &mut Rig<D3>, dice: &mut Dice) -> Result {
    let mut soft = rig.object_of(dice, Kind::SoftBody)?.into_soft().unwrap();
    let (vertex, old) = (dice.index(6), *soft.params());
    one_of!(dice:
        soft.transform_by(&dice.transform())?,
        soft.set_pinned(vertex, dice.flag())?,
        soft.unpin_all(),
        soft.move_point(vertex, dice.signed(2.0))?,
        soft.apply_impulse(dice.flag().then_some(vertex), dice.signed(5.0))?,
        soft.apply_force(dice.flag().then_some(vertex), dice.signed(50.0))?,
        soft.set_velocity(dice.signed(10.0))?,
        soft.set_sleeping(dice.flag()),
        soft.set_params(SoftParams { precision: dice.pick(&[0, 1, 5, 20, i32::MAX]), ..old })?,
        soft.set_params(SoftParams { mass: dice.between(0.1, 10.0), ..old })?,
        soft.set_params(SoftParams { stiffness: dice.between(0.0, 1.0), shrinking: dice.signed(1.0), ..old })?,
        soft.set_params(SoftParams { pressure: dice.between(0.0, 100.0), ..old })?,
        soft.set_params(SoftParams { damping: dice.between(0.0, 1.0), drag: dice.between(0.0, 1.0), ..old })?,
        assert!(soft.surface().all(|(at, normal)| (at + normal).is_finite()), "the surface is finite"),
    );
    Ok(())
}
