//! Starting, stepping, flushing, freeing and stopping.

use impetus_server::{Handle, Kind};
use smallvec::SmallVec;

use super::{Tables, areas, choose, joints, sync};
use crate::backend::GodotDimension;
use crate::backend::executor;
use crate::dispatch::{mark_main_loop, methods};
use crate::report::{ApiError, Result};

pub fn tables<D: GodotDimension>() -> Tables {
    let server = methods![D:
        finish, set_active, step, flush_queries, is_flushing_queries, free_rid, get_process_info;
        // All is ready by the time the server object exists.
        "init" => || Ok(()),
        "sync" => || {
            mark_main_loop();
            Ok(())
        },
        // This hands over between threads in a server that steps on a thread of its own.
        "end_sync" => || Ok(()),
    ];
    Tables { server, ..Tables::default() }
}

fn finish<D: GodotDimension>() -> Result {
    D::backend().finish();
    Ok(())
}

fn set_active<D: GodotDimension>(active: bool) -> Result {
    D::backend().set_paused(!active);
    Ok(())
}

/// The spaces that Godot's own tick advances.
fn running_spaces<D: GodotDimension>() -> SmallVec<[Handle; 8]> {
    if D::backend().is_paused() { SmallVec::new() } else { D::server().active_spaces().into() }
}

fn step<D: GodotDimension>(delta: f32) -> Result {
    running_spaces::<D>().into_iter().map(|space| step_space::<D>(space, delta)).fold(Ok(()), Result::and)
}

/// Advances a space, active or not. Its nodes learn of that in [`flush_space`].
pub fn step_space<D: GodotDimension>(space: Handle, delta: f32) -> Result {
    let executor = executor();
    (D::backend().hooks().before_step)(space, delta);
    joints::warn_of_racing_motor::<D>(space)?;
    Ok(D::server_mut().space_mut(space)?.step(delta, &executor)?)
}

fn flush_queries<D: GodotDimension>() -> Result {
    running_spaces::<D>().into_iter().for_each(flush_space::<D>);
    Ok(())
}

/// Runs the callbacks that are due in a space. Any of them may free anything, the space included.
pub fn flush_space<D: GodotDimension>(space: Handle) {
    let _flushing = D::backend().begin_flush();
    sync::sync_bodies::<D>(space);
    areas::report_overlaps::<D>(space);
    (D::backend().hooks().after_sync)(space);
}

/// Like [`flush_space`] for a state that no step has made, so nothing is heard of impacts or breakages.
/// `place_nodes` runs once the rigid bodies are in place, and before areas report.
pub fn show_restored<D: GodotDimension>(space: Handle, changed: &[Handle], place_nodes: impl FnOnce()) {
    sync::run_callbacks::<D>(space, changed);
    place_nodes();
    areas::report_overlaps::<D>(space);
}

fn is_flushing_queries<D: GodotDimension>() -> Result<bool> {
    Ok(D::backend().is_flushing())
}

/// What Godot attached is bound to a name, so that it is dropped after the server is unlocked.
fn free_rid<D: GodotDimension>(handle: Handle) -> Result {
    match handle.kind() {
        Some(Kind::Shape) => {
            if D::backend().shapes.free_unused(handle)?.is_none() {
                let _source = D::server_mut().free_shape(handle)?;
            }
        }
        Some(Kind::Space) => {
            let _state = D::server_mut().free_space(handle)?;
        }
        Some(Kind::Body | Kind::Area | Kind::SoftBody) => {
            let _host = D::server_mut().free_object(handle)?;
        }
        Some(Kind::Joint) => D::server_mut().free_joint(handle)?,
        _ => return Err(ApiError::new("the RID is not one of this server's")),
    }
    Ok(())
}

fn get_process_info<D: GodotDimension>(info: i32) -> Result<i32> {
    let server = D::server();
    let mut total = 0;
    for &space in server.active_spaces() {
        let stats = server.space(space)?.world().stats();
        total += choose("process info", &[stats.awake_bodies, stats.pairs, stats.islands], info)?;
    }
    Ok(total as i32)
}
