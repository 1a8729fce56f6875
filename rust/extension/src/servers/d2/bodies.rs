//! What only 2D bodies have: one-way shapes and a canvas.

use glam::Vec2;
use impetus_dynamics::OneWay;
use impetus_geometry::D2;
use impetus_server::{Handle, Kind};

use crate::backend::GodotDimension;
use crate::dispatch::{Method, methods};
use crate::report::Result;
use crate::servers::bodies::{edit, try_edit};
use crate::servers::callbacks::remarks;
use crate::servers::objects::{ObjectRid, set_pickable};
use crate::servers::{Tables, choose, edit_data, index, ordinal_of};

/// The signature that Godot 4.7 gives the one-way call, which ends with a direction.
const ONE_WAY_WITH_DIRECTION: u32 = 2_042_146_392;

/// Godot's `CCDMode`, as whether the body is swept and whether a ray was asked for.
const CONTINUOUS_MODES: [(bool, bool); 3] = [(false, false), (true, true), (true, false)];

pub fn tables() -> Tables {
    let mut server = methods![
        "body_set_shape_as_one_way_collision" => |body: Handle, slot: i32, enable: bool, margin: f32| {
            set_one_way(body, slot, enable, margin, Vec2::Y)
        },
        "body_set_continuous_collision_detection_mode" => set_continuous_mode,
        "body_get_continuous_collision_detection_mode" => get_continuous_mode,
        "body_set_pickable" => set_pickable::<D2, false>,
        "area_set_pickable" => set_pickable::<D2, true>,
        "body_attach_canvas_instance_id" => set_canvas::<false>,
        "area_attach_canvas_instance_id" => set_canvas::<true>,
        "body_get_canvas_instance_id" => get_canvas::<false>,
        "area_get_canvas_instance_id" => get_canvas::<true>,
    ];
    server.push(
        Method::new("body_set_shape_as_one_way_collision", set_one_way).for_hash(ONE_WAY_WITH_DIRECTION),
    );
    Tables { server, ..Tables::default() }
}

fn set_one_way(body: Handle, slot: i32, enable: bool, margin: f32, direction: Vec2) -> Result {
    let slot = index(slot)?;
    try_edit::<D2>(body, |body| body.set_shape_one_way(slot, enable.then_some(OneWay { direction, margin })))
}

fn set_continuous_mode(body: Handle, mode: i32) -> Result {
    let (continuous, by_ray) = choose("collision detection mode", &CONTINUOUS_MODES, mode)?;
    edit::<D2, _>(body, |body| body.set_continuous(continuous))?;
    edit_data::<D2, _>(body.of_kind(Kind::Body)?, |host| host.remarks.sweeps_a_ray = by_ray)
}

fn get_continuous_mode(body: Handle) -> Result<i32> {
    let continuous = D2::server().body(body)?.params().continuous;
    Ok(ordinal_of(&CONTINUOUS_MODES, (continuous, remarks::<D2>(body)?.sweeps_a_ray)))
}

fn set_canvas<const AREA: bool>(object: ObjectRid<AREA>, canvas: u64) -> Result {
    D2::server_mut().get_mut(object.checked()?)?.set_canvas(canvas);
    Ok(())
}

fn get_canvas<const AREA: bool>(object: ObjectRid<AREA>) -> Result<u64> {
    Ok(D2::server().get(object.checked()?)?.params().canvas)
}
