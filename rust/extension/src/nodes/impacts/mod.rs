//! Impact sensors: where they are kept, and how their signals go out.
//!
//! While its node is in the tree, a sensor lives with its body: in the engine on Impetus, and in
//! [`fallback`] elsewhere.

mod characters;
mod contact;
mod fallback;
mod impact;
mod per_body;
mod sensor;

pub use characters::{admit_character, footing_of, set_footing};
use godot::prelude::*;
pub use impact::ImpactDimension;
use impetus_dynamics::{Impact, ImpactEvent, Sensor};
use impetus_server::Handle;

use super::scene::SceneDimension;
use super::support::instance;
use super::{tree_watcher, velocity};
use crate::bridge::Bridge;

/// The cosine above which a contact continues an old one.
const SAME_NORMAL: f32 = 0.95;

/// Sets going what any sensor needs.
fn start<D: ImpactDimension>(node: Option<&Node>) {
    if let Some(node) = node {
        tree_watcher::start::<D>(node);
        velocity::start_sampling::<D>(node);
    }
    characters::start::<D>();
}

/// Adds a sensor to a body, or replaces the one with the same owner.
fn put_sensor<D: SceneDimension>(body: Rid, sensor: Sensor<D>) {
    if !D::is_selected() {
        fallback::sensors::<D>().put(body, sensor);
    } else if let Ok(mut body) = D::server_mut().body_mut(Bridge::import(body)) {
        body.put_sensor(sensor);
    }
}

fn take_sensor<D: SceneDimension>(body: Rid, owner: u64) -> Option<Sensor<D>> {
    if D::is_selected() {
        D::server_mut().body_mut(Bridge::import(body)).ok()?.take_sensor(owner)
    } else {
        fallback::sensors::<D>().take(body, owner)
    }
}

fn read_sensor<D: SceneDimension, R>(body: Rid, owner: u64, read: impl FnOnce(&Sensor<D>) -> R) -> Option<R> {
    if D::is_selected() {
        D::server().body(Bridge::import(body)).ok()?.sensor(owner).map(read)
    } else {
        fallback::sensors::<D>().of(body).iter().find(|sensor| sensor.owner == owner).map(read)
    }
}

fn has_sensor<D: SceneDimension>(body: Rid) -> bool {
    if D::is_selected() {
        D::server().body(Bridge::import(body)).is_ok_and(|body| !body.sensors().is_empty())
    } else {
        !fallback::sensors::<D>().of(body).is_empty()
    }
}

/// Shows a body's sensors an impact that no solver has seen.
fn offer<D: SceneDimension>(body: Rid, impact: &Impact<D>, collider_layer: u32) {
    if !D::is_selected() {
        return fallback::sensors::<D>().offer(body, impact, collider_layer);
    }
    let (mut server, bodies) = (D::server_mut(), [Bridge::import(body), Handle(impact.collider.handle)]);
    let materials = [0, 1].map(|side| {
        server.body(bodies[side]).map_or(0, |body| body.material_at(impact.shapes[side], impact.position).id)
    });
    if let Ok(mut body) = server.body_mut(bodies[0]) {
        body.report_impact(&Impact { materials, ..*impact }, collider_layer);
    }
}

/// Emits `impacted` for one space of Impetus, or for all of another engine.
/// `claims` takes the events of sensors that belong to other nodes.
pub fn after_sync<D: ImpactDimension>(space: Option<Handle>, claims: impl Fn(&ImpactEvent<D>) -> bool) {
    let mut events = space.map_or_else(fallback::take_events::<D>, take_events::<D>);
    events.retain(|event| !claims(event));
    announce(&events);
}

fn take_events<D: SceneDimension>(space: Handle) -> Vec<ImpactEvent<D>> {
    characters::poll::<D>(Some(space.export()));
    let mut events = Vec::new();
    if let Ok(space) = D::server_mut().space_mut(space) {
        space
            .world_mut()
            .take_impact_events(|item| events.extend((item.owner != per_body::OWNER).then_some(item)));
    }
    events
}

/// A handler may free, remove or disable any sensor, whose remaining signals are then dropped.
fn announce<D: ImpactDimension>(events: &[ImpactEvent<D>]) {
    if events.is_empty() {
        return;
    }
    let [impacted, gave_way, enabled] = ["impacted", "gave_way", "enabled"].map(StringName::from);
    for item in events {
        for signal in [Some(&impacted), item.impact.gave_way.then_some(&gave_way)].into_iter().flatten() {
            if let Some(mut node) = instance::<Node>(item.owner)
                && node.has_signal(signal)
                && node.has_connections(signal)
                && node.is_inside_tree()
                && node.get(&enabled).booleanize()
            {
                node.emit_signal(signal, &[D::impact_variant(&item.impact, item.sequence)]);
            }
        }
    }
}
