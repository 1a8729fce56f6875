//! Making areas, and telling them what enters and leaves.

use std::cell::Cell;

use godot::builtin::Callable;
use impetus_dynamics::{Mode, OverlapEvent, OverlapKind};
use impetus_geometry::WorldTransform;
use impetus_server::{Handle, Kind};

use super::area_parameters::default_parameters;
use super::{Tables, edit_data, report_about};
use crate::backend::{GodotDimension, ObjectData};
use crate::bridge::Bridge;
use crate::dispatch::{Callback, methods};
use crate::report::Result;

pub fn tables<D: GodotDimension>() -> Tables {
    let server = methods![D:
        area_create, area_set_transform, area_get_transform, area_set_monitorable;
        "area_set_monitor_callback" => |area: Handle, callable: &Callable| {
            set_monitor::<D>(area, OverlapKind::Body, callable)
        },
        "area_set_area_monitor_callback" => |area: Handle, callable: &Callable| {
            set_monitor::<D>(area, OverlapKind::Area, callable)
        },
    ];
    Tables { server, ..Tables::default() }
}

fn area_create<D: GodotDimension>() -> Result<Handle> {
    let mut server = D::server_mut();
    let area = server.create_object(Mode::Area);
    server.get_mut(area)?.edit_area_params(|params| *params = default_parameters::<D>())?;
    Ok(area)
}

fn area_set_transform<D: GodotDimension>(area: Handle, transform: WorldTransform<D>) -> Result {
    Ok(D::server_mut().get_mut(area.of_kind(Kind::Area)?)?.move_area(&transform)?)
}

fn area_get_transform<D: GodotDimension>(area: Handle) -> Result<WorldTransform<D>> {
    Ok(*D::server().get(area.of_kind(Kind::Area)?)?.transform())
}

fn area_set_monitorable<D: GodotDimension>(area: Handle, monitorable: bool) -> Result {
    Ok(D::server_mut()
        .get_mut(area.of_kind(Kind::Area)?)?
        .edit_area_params(|params| params.monitorable = monitorable)?)
}

fn set_monitor<D: GodotDimension>(area: Handle, kind: OverlapKind, callable: &Callable) -> Result {
    let callback = Callback::new(callable);
    D::server_mut().get_mut(area.of_kind(Kind::Area)?)?.monitor(kind, callback.is_some());
    edit_data::<D, _>(area, |host| std::mem::replace(&mut host.monitors[kind as usize], callback))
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
    let (area, host) = {
        let server = D::server();
        let area = Handle(server.space(space).ok()?.world().recipient(event)?.handle);
        (area, server.object(area).ok()?.host.clone()?)
    };
    call_monitor::<D>((area, &host), event, event.entered())
}

#[inline]
pub fn call_monitor<D: GodotDimension>(
    (area, host): (Handle, &ObjectData),
    event: &OverlapEvent,
    entered: bool,
) -> Option<()> {
    let arguments = [
        i32::from(!entered).export_variant(),
        Handle(event.visitor.handle).export_variant(),
        event.visitor.instance.export_variant(),
        event.visitor_shape.export_variant(),
        event.area_shape.export_variant(),
    ];
    let result = host.monitors[event.kind as usize].as_ref()?.call(&arguments.each_ref());
    result.map_err(|error| report_about::<D>("Area monitor callback", area, error)).ok()
}
