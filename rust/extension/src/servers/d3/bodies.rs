//! What only 3D bodies have: axis locks and an inertia tensor.

use glam::Mat3;
use impetus_geometry::D3;
use impetus_server::{Handle, Kind};

use crate::backend::{GodotDimension, Synced};
use crate::dispatch::methods;
use crate::report::{ApiError, Result};
use crate::servers::bodies::edit;
use crate::servers::callbacks::remarks;
use crate::servers::objects::set_pickable;
use crate::servers::{Tables, edit_data};

pub fn tables() -> Tables {
    let server = methods![
        "body_set_axis_lock" => set_axis_lock,
        "body_is_axis_locked" => is_axis_locked,
        "body_set_enable_continuous_collision_detection" => set_continuous,
        "body_is_continuous_collision_detection_enabled" => is_continuous,
        "body_set_user_flags" => set_user_flags,
        "body_get_user_flags" => |body: Handle| Ok(remarks::<D3>(body)?.user_flags),
        "body_set_ray_pickable" => set_pickable::<D3, false>,
        "area_set_ray_pickable" => set_pickable::<D3, true>,
    ];
    let body_state = methods![
        "get_inverse_inertia_tensor" => |body: Handle| Synced::<D3>::read(body, |synced| synced.inverse_inertia),
        "get_principal_inertia_axes" => get_principal_inertia_axes,
    ];
    Tables { server, body_state, ..Tables::default() }
}

/// The axes in a mask of Godot's `BodyAxis` bits: the linear ones, then the angular ones.
fn axes(mask: i32) -> Result<impl Iterator<Item = usize>> {
    if !(0..1 << 6).contains(&mask) {
        return Err(ApiError::unknown("body axis", mask));
    }
    Ok((0..6).filter(move |axis| mask & 1 << axis != 0))
}

fn set_axis_lock(body: Handle, mask: i32, locked: bool) -> Result {
    let axes = axes(mask)?;
    edit::<D3, _>(body, |body| axes.for_each(|axis| body.set_axis_lock(axis, locked)))
}

fn is_axis_locked(body: Handle, mask: i32) -> Result<bool> {
    let locks = D3::server().body(body)?.params().locks;
    Ok(axes(mask)?.any(|axis| [locks.free_linear, locks.free_angular][axis / 3][axis % 3] == 0.0))
}

fn set_continuous(body: Handle, continuous: bool) -> Result {
    edit::<D3, _>(body, |body| body.set_continuous(continuous))
}

fn is_continuous(body: Handle) -> Result<bool> {
    Ok(D3::server().body(body)?.params().continuous)
}

fn set_user_flags(body: Handle, flags: u32) -> Result {
    edit_data::<D3, _>(body.of_kind(Kind::Body)?, |host| host.remarks.user_flags = flags)
}

/// In world axes.
fn get_principal_inertia_axes(body: Handle) -> Result<Mat3> {
    let server = D3::server();
    let body = server.body(body)?;
    Ok(Mat3::from_quat(body.pose().rotation * body.principal_inertia().1))
}
