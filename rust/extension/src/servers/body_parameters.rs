//! The values of Godot's `BodyParameter`: material, mass and damping.

use godot::builtin::Variant;
use impetus_dynamics::{DampMode, Damping};
use impetus_geometry::Linear;
use impetus_server::Handle;

use super::bodies::try_edit;
use super::{Tables, choose, ordinal_of};
use crate::backend::GodotDimension;
use crate::bridge::Bridge;
use crate::dispatch::methods;
use crate::report::{ApiError, Result};

const BOUNCE: i32 = 0;
const FRICTION: i32 = 1;
const MASS: i32 = 2;
const INERTIA: i32 = 3;
const CENTRE_OF_MASS: i32 = 4;
const GRAVITY_SCALE: i32 = 5;
const LINEAR_DAMP_MODE: i32 = 6;
const ANGULAR_DAMP_MODE: i32 = 7;
const LINEAR_DAMP: i32 = 8;
const ANGULAR_DAMP: i32 = 9;

/// In the order of Godot's `BodyDampMode`.
const DAMP_MODES: [DampMode; 2] = [DampMode::Combine, DampMode::Replace];

pub fn tables<D: GodotDimension>() -> Tables {
    let server = methods![D: body_set_param, body_get_param, body_reset_mass_properties];
    Tables { server, ..Tables::default() }
}

fn body_set_param<D: GodotDimension>(body: Handle, parameter: i32, value: &Variant) -> Result {
    let number = || f32::import_variant(value);
    let mode = || choose("damp mode", &DAMP_MODES, i32::import_variant(value)?);
    let mut server = D::server_mut();
    let mut body = server.body_mut(body)?;
    let (linear, angular) = (body.params().linear_damping, body.params().angular_damping);
    Ok(match parameter {
        BOUNCE => body.set_bounce(number()?),
        FRICTION => body.set_friction(number()?),
        MASS => body.set_mass(number()?),
        INERTIA => body.set_inertia(Bridge::import_variant(value)?),
        CENTRE_OF_MASS => body.set_centre_of_mass(Some(Bridge::import_variant(value)?)),
        GRAVITY_SCALE => body.set_gravity_scale(number()?),
        LINEAR_DAMP_MODE => body.set_linear_damping(Damping { mode: mode()?, ..linear }),
        ANGULAR_DAMP_MODE => body.set_angular_damping(Damping { mode: mode()?, ..angular }),
        LINEAR_DAMP => body.set_linear_damping(Damping { rate: number()?, ..linear }),
        ANGULAR_DAMP => body.set_angular_damping(Damping { rate: number()?, ..angular }),
        _ => return Err(ApiError::unknown("body parameter", parameter)),
    }?)
}

/// An automatic inertia or centre of mass reads as what it came to.
fn body_get_param<D: GodotDimension>(body: Handle, parameter: i32) -> Result<Variant> {
    let server = D::server();
    let body = server.body(body)?;
    let params = body.params();
    Ok(match parameter {
        BOUNCE => params.bounce.export_variant(),
        FRICTION => params.friction.export_variant(),
        MASS => params.mass.export_variant(),
        INERTIA if params.inertia.components().iter().all(|&moment| moment > 0.0) => {
            params.inertia.export_variant()
        }
        INERTIA => body.principal_inertia().0.export_variant(),
        CENTRE_OF_MASS => body.local_centre_of_mass().export_variant(),
        GRAVITY_SCALE => params.gravity_scale.export_variant(),
        LINEAR_DAMP_MODE => ordinal_of(&DAMP_MODES, params.linear_damping.mode).export_variant(),
        ANGULAR_DAMP_MODE => ordinal_of(&DAMP_MODES, params.angular_damping.mode).export_variant(),
        LINEAR_DAMP => params.linear_damping.rate.export_variant(),
        ANGULAR_DAMP => params.angular_damping.rate.export_variant(),
        _ => return Err(ApiError::unknown("body parameter", parameter)),
    })
}

fn body_reset_mass_properties<D: GodotDimension>(body: Handle) -> Result {
    try_edit::<D>(body, |body| {
        body.set_inertia(D::Angular::ZERO).and_then(|()| body.set_centre_of_mass(None))
    })
}
