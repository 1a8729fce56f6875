//! Making spaces, their parameters, and debug drawing.

use godot::builtin::PackedArray;
use impetus_dynamics::{InputError, Settings};
use impetus_geometry::Dimension;
use impetus_server::{GodotSolver, Handle};

use super::area_parameters::{default_parameters, environment_of};
use super::{Tables, choose};
use crate::backend::{GodotDimension, SpaceData};
use crate::bridge::Bridge;
use crate::dispatch::{ObjectPointer, methods};
use crate::report::{ApiError, Result};
use crate::settings;

// From Godot's `SpaceParameter`.
const LINEAR_SLEEP_THRESHOLD: i32 = 4;
const ANGULAR_SLEEP_THRESHOLD: i32 = 5;
const TIME_TO_SLEEP: i32 = 6;

pub fn tables<D: GodotDimension>() -> Tables {
    let server = methods![D:
        space_create, space_set_active, space_is_active, space_set_param, space_get_param,
        space_get_direct_state, space_set_debug_contacts, space_get_contacts, space_get_contact_count,
    ];
    Tables { server, ..Tables::default() }
}

/// The setting behind a value of Godot's `SpaceParameter`, if Impetus follows it.
fn followed<D: Dimension>(settings: &mut Settings<D>, parameter: i32) -> Option<&mut f32> {
    match parameter {
        LINEAR_SLEEP_THRESHOLD => Some(&mut settings.sleep_thresholds.linear),
        ANGULAR_SLEEP_THRESHOLD => Some(&mut settings.sleep_thresholds.angular),
        TIME_TO_SLEEP => Some(&mut settings.time_before_sleep),
        _ => None,
    }
}

/// A `World2D` or `World3D` replaces the default gravity and damping with the project's straight away.
fn space_create<D: GodotDimension>() -> Result<Handle> {
    let mut host = SpaceData::<D> { area: default_parameters::<D>(), ..SpaceData::default() };
    host.area.priority = -1;
    let mut settings = Settings {
        substeps: settings::substeps(),
        environment: environment_of(&host.area),
        ..Settings::new(D::length_unit())
    };
    for (parameter, path) in (0..).zip(D::SPACE_SETTINGS) {
        let value = settings::read(path).filter(|&value: &f32| InputError::check("", value).is_ok());
        if let Some((setting, value)) = followed(&mut settings, parameter).zip(value) {
            *setting = value;
        }
        host.tuning.push(value.unwrap_or(0.0));
    }
    Ok(D::server_mut().create_space(settings, host)?)
}

fn space_set_active<D: GodotDimension>(space: Handle, active: bool) -> Result {
    Ok(D::server_mut().set_space_active(space, active)?)
}

fn space_is_active<D: GodotDimension>(space: Handle) -> Result<bool> {
    let server = D::server();
    server.space(space)?;
    Ok(server.active_spaces().contains(&space))
}

fn space_set_param<D: GodotDimension>(space: Handle, parameter: i32, value: f32) -> Result {
    let value = InputError::check("the value", value)?;
    let mut server = D::server_mut();
    let (handle, space) = (space, server.space_mut(space)?);
    let (mut settings, before) = (*space.world().settings(), godot_solver(Some(&space.host)));
    let setting = followed(&mut settings, parameter).or(space.host.tuning.get_mut(parameter as usize));
    *setting.ok_or_else(|| ApiError::unknown("space parameter", parameter))? = value;
    space.world_mut().set_settings(settings)?;
    let solver = godot_solver(Some(&space.host));
    if solver != before {
        server.refit_joints(handle, solver)?;
    }
    Ok(())
}

/// The solver that Godot Physics would have in a space, or else in a new one.
pub fn godot_solver<D: GodotDimension>(space: Option<&SpaceData<D>>) -> GodotSolver {
    let read = |name: &str| {
        let parameter = D::SPACE_SETTINGS.iter().position(|path| path.ends_with(name))?;
        space.map_or_else(
            || settings::read(D::SPACE_SETTINGS[parameter]),
            |space| Some(space.tuning[parameter]),
        )
    };
    GodotSolver::new(read("solver_iterations"), read("default_constraint_bias"))
}

fn space_get_param<D: GodotDimension>(space: Handle, parameter: i32) -> Result<f32> {
    let server = D::server();
    let space = server.space(space)?;
    match followed(&mut { *space.world().settings() }, parameter) {
        Some(&mut value) => Ok(value),
        None => choose("space parameter", &space.host.tuning, parameter),
    }
}

pub fn space_get_direct_state<D: GodotDimension>(space: Handle) -> Result<ObjectPointer> {
    let state = D::server().space(space)?.host.state.clone();
    Ok(state.get_or_init(|| D::backend().classes().space_state.instantiate(space)).pointer())
}

fn space_set_debug_contacts<D: GodotDimension>(space: Handle, most: i32) -> Result {
    let most = usize::try_from(most).map_err(|_| ApiError::new("the number of contacts is negative"))?;
    D::server_mut().space_mut(space)?.host.most_debug_contacts = most;
    Ok(())
}

pub fn space_get_contacts<D: GodotDimension>(space: Handle) -> Result<PackedArray<D::GodotVector>> {
    let server = D::server();
    let space = server.space(space)?;
    Ok(space.world().contact_points().take(space.host.most_debug_contacts).map(Bridge::export).collect())
}

pub fn space_get_contact_count<D: GodotDimension>(space: Handle) -> Result<i32> {
    let server = D::server();
    let space = server.space(space)?;
    Ok(space.world().contact_points().take(space.host.most_debug_contacts).count() as i32)
}
