//! Impulses and forces. A position is an offset from the body's origin, in world axes.

use impetus_dynamics::{BodyMut, InputError, Twist};
use impetus_geometry::Linear;
use impetus_server::Handle;

use super::Tables;
use super::bodies::try_edit;
use crate::backend::GodotDimension;
use crate::dispatch::Method;
use crate::report::Result;

/// The server and the direct state have the same methods here, but for a prefix.
pub fn tables<D: GodotDimension>() -> Tables {
    Tables { server: all::<D>("body_"), body_state: all::<D>(""), ..Tables::default() }
}

fn all<D: GodotDimension>(prefix: &str) -> Vec<Method> {
    let name = |name| format!("{prefix}{name}");
    let mut methods = vec![
        Method::new(name("set_constant_force"), set_constant_force::<D>),
        Method::new(name("set_constant_torque"), set_constant_torque::<D>),
        Method::new(name("get_constant_force"), |body: Handle| Ok(constant_force::<D>(body)?.linear)),
        Method::new(name("get_constant_torque"), |body: Handle| Ok(constant_force::<D>(body)?.angular)),
    ];
    methods.extend(three_ways::<D>(
        ["apply_central_impulse", "apply_impulse", "apply_torque_impulse"].map(name),
        |body, impulse| body.apply_impulse(impulse),
    ));
    methods.extend(three_ways::<D>(
        ["apply_central_force", "apply_force", "apply_torque"].map(name),
        |body, force| body.apply_force(force),
    ));
    methods.extend(three_ways::<D>(
        ["add_constant_central_force", "add_constant_force", "add_constant_torque"].map(name),
        |body, force| body.set_constant_force(body.constant_force() + force),
    ));
    methods
}

/// Serves a push at the centre of mass, at a position, and as a pure turn.
fn three_ways<D: GodotDimension>(
    [central, positioned, turning]: [String; 3],
    apply: fn(&mut BodyMut<D>, Twist<D>) -> Result<(), InputError>,
) -> [Method; 3] {
    [
        Method::new(central, move |body: Handle, push: D::Vector| {
            try_edit(body, |body| apply(body, Twist::new(push, D::Angular::ZERO)))
        }),
        Method::new(positioned, move |body: Handle, push: D::Vector, position: D::Vector| {
            try_edit::<D>(body, |body| body.at_offset(push, position).and_then(|push| apply(body, push)))
        }),
        Method::new(turning, move |body: Handle, turn: D::Angular| {
            try_edit(body, |body| apply(body, Twist::new(D::Vector::ZERO, turn)))
        }),
    ]
}

fn constant_force<D: GodotDimension>(body: Handle) -> Result<Twist<D>> {
    Ok(D::server().body(body)?.constant_force())
}

fn set_constant_force<D: GodotDimension>(body: Handle, linear: D::Vector) -> Result {
    try_edit::<D>(body, |body| body.set_constant_force(Twist { linear, ..body.constant_force() }))
}

fn set_constant_torque<D: GodotDimension>(body: Handle, angular: D::Angular) -> Result {
    try_edit::<D>(body, |body| body.set_constant_force(Twist { angular, ..body.constant_force() }))
}
