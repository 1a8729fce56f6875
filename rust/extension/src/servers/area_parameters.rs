//! The values of Godot's `AreaParameter`. Given a space's RID, they are its gravity and damping.

use godot::builtin::Variant;
use impetus_dynamics::{AreaParams, InputError, OverrideMode};
use impetus_geometry::{Dimension, Linear};
use impetus_server::{Handle, Kind};

use super::{Tables, choose, ordinal_of};
use crate::backend::GodotDimension;
use crate::bridge::Bridge;
use crate::dispatch::methods;
use crate::report::{ApiError, Result};

const GRAVITY_MODE: i32 = 0;
const GRAVITY: i32 = 1;
const GRAVITY_VECTOR: i32 = 2;
const GRAVITY_IS_POINT: i32 = 3;
const GRAVITY_UNIT_DISTANCE: i32 = 4;
const LINEAR_DAMP_MODE: i32 = 5;
const LINEAR_DAMP: i32 = 6;
const ANGULAR_DAMP_MODE: i32 = 7;
const ANGULAR_DAMP: i32 = 8;
const PRIORITY: i32 = 9;
const WIND_MAGNITUDE: i32 = 10;
const WIND_SOURCE: i32 = 11;
const WIND_DIRECTION: i32 = 12;
const WIND_ATTENUATION: i32 = 13;

/// In the order of Godot's `AreaSpaceOverrideMode`.
const OVERRIDE_MODES: [OverrideMode; 5] = [
    OverrideMode::Disabled,
    OverrideMode::Combine,
    OverrideMode::CombineReplace,
    OverrideMode::Replace,
    OverrideMode::ReplaceCombine,
];

// A new area or space starts as in Godot Physics.
pub const DEFAULT_GRAVITY: f32 = 9.80665;
pub const DEFAULT_LINEAR_DAMP: f32 = 0.1;

/// Along negative y, even in 2D.
pub fn default_gravity_vector<D: Dimension>() -> D::Vector {
    let mut vector = D::Vector::ZERO;
    vector[1] = -1.0;
    vector
}

pub fn tables<D: GodotDimension>() -> Tables {
    Tables { server: methods![D: area_set_param, area_get_param], ..Tables::default() }
}

/// The setting behind a value of Godot's `AreaParameter`.
enum AreaSetting<'a, D: GodotDimension> {
    Mode(&'a mut OverrideMode),
    Number(&'a mut f32),
    Vector(&'a mut D::Vector),
    Switch(&'a mut bool),
    Priority(&'a mut i32),
}

impl<'a, D: GodotDimension> AreaSetting<'a, D> {
    fn of(params: &'a mut AreaParams<D>, parameter: i32) -> Result<Self> {
        Ok(match parameter {
            _ if parameter >= D::AREA_PARAMETERS => {
                return Err(ApiError::unknown("area parameter", parameter));
            }
            GRAVITY_MODE => Self::Mode(&mut params.gravity.mode),
            GRAVITY => Self::Number(&mut params.gravity.value.strength),
            GRAVITY_VECTOR => Self::Vector(&mut params.gravity.value.vector),
            GRAVITY_IS_POINT => Self::Switch(&mut params.gravity.value.is_point),
            GRAVITY_UNIT_DISTANCE => Self::Number(&mut params.gravity.value.unit_distance),
            LINEAR_DAMP_MODE => Self::Mode(&mut params.linear_damp.mode),
            LINEAR_DAMP => Self::Number(&mut params.linear_damp.value),
            ANGULAR_DAMP_MODE => Self::Mode(&mut params.angular_damp.mode),
            ANGULAR_DAMP => Self::Number(&mut params.angular_damp.value),
            PRIORITY => Self::Priority(&mut params.priority),
            WIND_MAGNITUDE => Self::Number(&mut params.wind.magnitude),
            WIND_SOURCE => Self::Vector(&mut params.wind.source),
            WIND_DIRECTION => Self::Vector(&mut params.wind.direction),
            WIND_ATTENUATION => Self::Number(&mut params.wind.attenuation),
            _ => return Err(ApiError::unknown("area parameter", parameter)),
        })
    }

    fn set(self, value: &Variant) -> Result {
        match self {
            Self::Mode(mode) => {
                *mode = choose("override mode", &OVERRIDE_MODES, Bridge::import_variant(value)?)?
            }
            Self::Number(number) => *number = Bridge::import_variant(value)?,
            Self::Vector(vector) => *vector = Bridge::import_variant(value)?,
            Self::Switch(switch) => *switch = Bridge::import_variant(value)?,
            Self::Priority(priority) => *priority = Bridge::import_variant(value)?,
        }
        Ok(())
    }

    fn get(self) -> Variant {
        match self {
            Self::Mode(mode) => ordinal_of(&OVERRIDE_MODES, *mode).export_variant(),
            Self::Number(number) => number.export_variant(),
            Self::Vector(vector) => vector.export_variant(),
            Self::Switch(switch) => switch.export_variant(),
            Self::Priority(priority) => priority.export_variant(),
        }
    }
}

fn area_set_param<D: GodotDimension>(area: Handle, parameter: i32, value: &Variant) -> Result {
    if area.kind() == Some(Kind::Space) {
        return set_space_parameter::<D>(area, parameter, value);
    }
    let mut server = D::server_mut();
    let mut result = Ok(());
    server.get_mut(area.of_kind(Kind::Area)?)?.edit_area_params(|params| {
        result = AreaSetting::of(params, parameter).and_then(|parameter| parameter.set(value));
    })?;
    result
}

fn area_get_param<D: GodotDimension>(area: Handle, parameter: i32) -> Result<Variant> {
    if area.kind() == Some(Kind::Space) {
        return get_space_parameter::<D>(area, parameter);
    }
    let mut params = D::server().get(area.of_kind(Kind::Area)?)?.area_params().copied().unwrap_or_default();
    Ok(AreaSetting::of(&mut params, parameter)?.get())
}

fn not_for_spaces() -> ApiError {
    ApiError::new("a space has only gravity, a gravity vector, and linear and angular damping")
}

fn set_space_parameter<D: GodotDimension>(space: Handle, parameter: i32, value: &Variant) -> Result {
    let mut server = D::server_mut();
    let space = server.space_mut(space)?;
    let mut settings = *space.world().settings();
    let (mut strength, mut vector) = (space.host.gravity_strength, space.host.gravity_vector);
    match parameter {
        GRAVITY => strength = InputError::check("the gravity", f32::import_variant(value)?)?,
        GRAVITY_VECTOR => vector = InputError::check("the gravity vector", Bridge::import_variant(value)?)?,
        LINEAR_DAMP => settings.environment.linear_damp = Bridge::import_variant(value)?,
        ANGULAR_DAMP => settings.environment.angular_damp = Bridge::import_variant(value)?,
        _ => return Err(not_for_spaces()),
    }
    settings.environment.gravity = vector * strength;
    space.world_mut().set_settings(settings)?;
    (space.host.gravity_strength, space.host.gravity_vector) = (strength, vector);
    Ok(())
}

fn get_space_parameter<D: GodotDimension>(space: Handle, parameter: i32) -> Result<Variant> {
    let server = D::server();
    let space = server.space(space)?;
    let environment = space.world().settings().environment;
    Ok(match parameter {
        GRAVITY => space.host.gravity_strength.export_variant(),
        GRAVITY_VECTOR => space.host.gravity_vector.export_variant(),
        LINEAR_DAMP => environment.linear_damp.export_variant(),
        ANGULAR_DAMP => environment.angular_damp.export_variant(),
        _ => return Err(not_for_spaces()),
    })
}
