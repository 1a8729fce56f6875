//! Areas. Godot also sets a space's gravity and damping through their parameters, with the space's RID.

use std::cell::Cell;

use godot::builtin::{Callable, Variant};
use impetus_dynamics::{Gravity, InputError, Mode, OverlapEvent, OverrideMode, Visitor, Zone};
use impetus_geometry::Transform;
use impetus_server::{Handle, Kind};

use super::{Tables, choose, ordinal_of, report_about, rewire};
use crate::bridge::Bridge;
use crate::dimension::GodotDimension;
use crate::dispatch::{Callback, methods};
use crate::report::{Outcome, Refusal};

// From Godot's `AreaParameter`.
const GRAVITY: i32 = 1;
const GRAVITY_VECTOR: i32 = 2;
const LINEAR_DAMP: i32 = 6;
const ANGULAR_DAMP: i32 = 8;

/// In the order of Godot's `AreaSpaceOverrideMode`.
const OVERRIDE_MODES: [OverrideMode; 5] = [
    OverrideMode::Disabled,
    OverrideMode::Combine,
    OverrideMode::CombineReplace,
    OverrideMode::Replace,
    OverrideMode::ReplaceCombine,
];

pub fn tables<D: GodotDimension>() -> Tables {
    let server = methods![D:
        area_create, area_set_transform, area_get_transform, area_set_monitorable, area_set_param,
        area_get_param;
        "area_set_monitor_callback" => |area: Handle, callable: &Callable| {
            set_monitor::<D>(area, Visitor::Body, callable)
        },
        "area_set_area_monitor_callback" => |area: Handle, callable: &Callable| {
            set_monitor::<D>(area, Visitor::Area, callable)
        },
    ];
    Tables { server, ..Tables::default() }
}

/// Gravity and damping start as in Godot Physics.
fn area_create<D: GodotDimension>() -> Outcome<Handle> {
    let mut server = D::server_mut();
    let area = server.create_object(Mode::Area);
    server.get_mut(area)?.edit_zone(|zone| {
        zone.gravity.value = Gravity { strength: 9.80665, ..Gravity::default() };
        zone.gravity.value.vector[1] = -1.0;
        (zone.linear_damp.value, zone.angular_damp.value) = (0.1, D::DEFAULT_ANGULAR_DAMP);
    })?;
    Ok(area)
}

fn area_set_transform<D: GodotDimension>(area: Handle, transform: Transform<D>) -> Outcome {
    Ok(D::server_mut().get_mut(area.of_kind(Kind::Area)?)?.move_area(&transform)?)
}

fn area_get_transform<D: GodotDimension>(area: Handle) -> Outcome<Transform<D>> {
    Ok(*D::server().get(area.of_kind(Kind::Area)?)?.transform())
}

fn area_set_monitorable<D: GodotDimension>(area: Handle, monitorable: bool) -> Outcome {
    Ok(D::server_mut()
        .get_mut(area.of_kind(Kind::Area)?)?
        .edit_zone(|zone| zone.monitorable = monitorable)?)
}

fn set_monitor<D: GodotDimension>(area: Handle, visitor: Visitor, callable: &Callable) -> Outcome {
    let callback = Callback::new(callable);
    D::server_mut().get_mut(area.of_kind(Kind::Area)?)?.monitor(visitor, callback.is_some());
    rewire::<D, _>(area, |wiring| std::mem::replace(&mut wiring.monitors[visitor as usize], callback))
}

/// Tells the areas of a space what has entered and left them.
pub fn report_overlaps<D: GodotDimension>(space: Handle) {
    thread_local!(static EVENTS: Cell<Vec<OverlapEvent>> = const { Cell::new(Vec::new()) });
    if !D::server().space(space).is_ok_and(|space| space.world().has_overlap_events()) {
        return;
    }
    let mut events = EVENTS.take();
    if let Ok(space) = D::server_mut().space_mut(space) {
        space.world_mut().take_overlap_events(&mut events);
    }
    for event in events.drain(..) {
        report_overlap::<D>(space, &event);
    }
    EVENTS.set(events);
}

/// `None` if an earlier callback has freed the area, moved it away or changed its monitor.
fn report_overlap<D: GodotDimension>(space: Handle, event: &OverlapEvent) -> Option<()> {
    let (area, wiring) = {
        let server = D::server();
        let area = Handle(server.space(space).ok()?.world().recipient(event)?.handle);
        (area, server.object(area).ok()?.host.clone()?)
    };
    let arguments = [
        i32::from(!event.entered()).export_variant(),
        Handle(event.visitor.handle).export_variant(),
        event.visitor.instance.export_variant(),
        event.visitor_shape.export_variant(),
        event.area_shape.export_variant(),
    ];
    let outcome = wiring.monitors[event.kind as usize].as_ref()?.call(&arguments.each_ref());
    outcome.map_err(|refusal| report_about::<D>("Area monitor callback", area, refusal)).ok()
}

/// The setting behind a value of Godot's `AreaParameter`.
enum Parameter<'a, D: GodotDimension> {
    Mode(&'a mut OverrideMode),
    Number(&'a mut f32),
    Vector(&'a mut D::Vector),
    Switch(&'a mut bool),
    Priority(&'a mut i32),
}

impl<'a, D: GodotDimension> Parameter<'a, D> {
    fn of(zone: &'a mut Zone<D>, parameter: i32) -> Outcome<Self> {
        Ok(match parameter {
            _ if parameter >= D::AREA_PARAMETERS => {
                return Err(Refusal::unknown("area parameter", parameter));
            }
            0 => Self::Mode(&mut zone.gravity.mode),
            GRAVITY => Self::Number(&mut zone.gravity.value.strength),
            GRAVITY_VECTOR => Self::Vector(&mut zone.gravity.value.vector),
            3 => Self::Switch(&mut zone.gravity.value.is_point),
            4 => Self::Number(&mut zone.gravity.value.unit_distance),
            5 => Self::Mode(&mut zone.linear_damp.mode),
            LINEAR_DAMP => Self::Number(&mut zone.linear_damp.value),
            7 => Self::Mode(&mut zone.angular_damp.mode),
            ANGULAR_DAMP => Self::Number(&mut zone.angular_damp.value),
            9 => Self::Priority(&mut zone.priority),
            10 => Self::Number(&mut zone.wind.magnitude),
            11 => Self::Vector(&mut zone.wind.source),
            12 => Self::Vector(&mut zone.wind.direction),
            13 => Self::Number(&mut zone.wind.attenuation),
            _ => return Err(Refusal::unknown("area parameter", parameter)),
        })
    }

    fn set(self, value: &Variant) -> Outcome {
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

fn area_set_param<D: GodotDimension>(area: Handle, parameter: i32, value: &Variant) -> Outcome {
    if area.kind() == Some(Kind::Space) {
        return set_space_parameter::<D>(area, parameter, value);
    }
    let mut server = D::server_mut();
    let mut outcome = Ok(());
    server.get_mut(area.of_kind(Kind::Area)?)?.edit_zone(|zone| {
        outcome = Parameter::of(zone, parameter).and_then(|parameter| parameter.set(value));
    })?;
    outcome
}

fn area_get_param<D: GodotDimension>(area: Handle, parameter: i32) -> Outcome<Variant> {
    if area.kind() == Some(Kind::Space) {
        return get_space_parameter::<D>(area, parameter);
    }
    let mut zone = D::server().get(area.of_kind(Kind::Area)?)?.zone().copied().unwrap_or_default();
    Ok(Parameter::of(&mut zone, parameter)?.get())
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
