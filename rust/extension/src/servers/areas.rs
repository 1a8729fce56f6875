//! Area parameters. Godot also sets a space's gravity and damping through these, with the space's RID.

use godot::builtin::Variant;
use impetus_dynamics::InputError;
use impetus_server::Handle;

use super::Tables;
use crate::bridge::Bridge;
use crate::dimension::GodotDimension;
use crate::dispatch::methods;
use crate::report::{Outcome, Refusal};

// From Godot's `AreaParameter`.
const GRAVITY: i32 = 1;
const GRAVITY_VECTOR: i32 = 2;
const LINEAR_DAMP: i32 = 6;
const ANGULAR_DAMP: i32 = 8;

pub fn tables<D: GodotDimension>() -> Tables {
    let server = methods![
        "area_set_param" => set_space_parameter::<D>,
        "area_get_param" => get_space_parameter::<D>,
    ];
    Tables { server, ..Tables::default() }
}

fn not_for_spaces() -> Refusal {
    Refusal::new("a space has only gravity, a gravity vector, and linear and angular damping")
}

fn set_space_parameter<D: GodotDimension>(space: Handle, parameter: i32, value: &Variant) -> Outcome {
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

fn get_space_parameter<D: GodotDimension>(space: Handle, parameter: i32) -> Outcome<Variant> {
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
