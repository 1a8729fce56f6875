//! The values of Godot's `AreaParameter`. A space has them too, as an area that holds everything.

use godot::builtin::Variant;
use impetus_dynamics::{AreaParams, Environment, OverrideMode, Settings};
use impetus_geometry::{Dimension, Linear, Position, WorldPoint};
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

/// A new area or space starts as in Godot Physics. Its gravity is along negative y, even in 2D.
pub fn default_parameters<D: GodotDimension>() -> AreaParams<D> {
    let mut params = AreaParams::<D>::default();
    (params.gravity.value.strength, params.gravity.value.vector) =
        (9.80665, Position::from_coordinates([0.0, -1.0, 0.0]));
    (params.linear_damp.value, params.angular_damp.value) = (0.1, D::DEFAULT_ANGULAR_DAMP);
    params
}

/// What a space's parameters give to all its bodies alike.
pub fn environment_of<D: Dimension>(params: &AreaParams<D>) -> Environment<D> {
    let gravity = params.gravity.value;
    Environment {
        gravity: if gravity.is_point { D::Vector::ZERO } else { gravity.vector.rounded() * gravity.strength },
        linear_damp: params.linear_damp.value,
        angular_damp: params.angular_damp.value,
    }
}

pub fn tables<D: GodotDimension>() -> Tables {
    Tables { server: methods![D: area_set_param, area_get_param], ..Tables::default() }
}

/// The setting behind a value of Godot's `AreaParameter`.
enum AreaSetting<'a, D: GodotDimension> {
    Mode(&'a mut OverrideMode),
    Number(&'a mut f32),
    Vector(&'a mut D::Vector),
    Point(&'a mut WorldPoint<D>),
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
            GRAVITY_VECTOR => Self::Point(&mut params.gravity.value.vector),
            GRAVITY_IS_POINT => Self::Switch(&mut params.gravity.value.is_point),
            GRAVITY_UNIT_DISTANCE => Self::Number(&mut params.gravity.value.unit_distance),
            LINEAR_DAMP_MODE => Self::Mode(&mut params.linear_damp.mode),
            LINEAR_DAMP => Self::Number(&mut params.linear_damp.value),
            ANGULAR_DAMP_MODE => Self::Mode(&mut params.angular_damp.mode),
            ANGULAR_DAMP => Self::Number(&mut params.angular_damp.value),
            PRIORITY => Self::Priority(&mut params.priority),
            WIND_MAGNITUDE => Self::Number(&mut params.wind.magnitude),
            WIND_SOURCE => Self::Point(&mut params.wind.source),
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
            Self::Point(point) => *point = Bridge::import_variant(value)?,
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
            Self::Point(point) => point.export_variant(),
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
    let server = D::server();
    let mut params = match area.kind() {
        Some(Kind::Space) => server.space(area)?.host.area,
        _ => server.get(area.of_kind(Kind::Area)?)?.area_params().copied().unwrap_or_default(),
    };
    Ok(AreaSetting::of(&mut params, parameter)?.get())
}

/// As in Godot Physics, a space's override modes, priority and wind are only kept to be read back.
fn set_space_parameter<D: GodotDimension>(space: Handle, parameter: i32, value: &Variant) -> Result {
    let mut server = D::server_mut();
    let space = server.space_mut(space)?;
    let mut params = space.host.area;
    AreaSetting::of(&mut params, parameter)?.set(value)?;
    params.check()?;
    let settings = Settings { environment: environment_of(&params), ..*space.world().settings() };
    space.world_mut().set_settings(settings)?;
    space.world_mut().set_point_gravity(Some(params.gravity.value).filter(|gravity| gravity.is_point))?;
    space.host.area = params;
    Ok(())
}
