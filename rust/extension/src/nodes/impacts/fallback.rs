//! Impact sensors on another engine, from reported contacts and sampled velocities.

use std::collections::BTreeMap;

use godot::classes::{Engine, ProjectSettings};
use godot::prelude::*;
use impetus_dynamics::{Approach, Impact, ImpactBody, ImpactEvent, ImpactPoint, Mode, Sensor};
use impetus_geometry::{Dimension, Linear};

use super::{SAME_NORMAL, characters};
use crate::nodes::per_dimension::per_dimension;
use crate::nodes::scene::{BodyView, ReportedContact, SceneDimension};
use crate::nodes::velocity::samples;

/// Enough for a box that lies on a few tiles to still report a side hit.
const CONTACT_LIMIT: i32 = 32;
/// Metres. A body that begins deeper than this was spawned in overlap.
const OVERLAP: f32 = 0.005;
/// Room for rounding when a hit's speed is compared with one step of falling.
const FIRST_FALL_SLACK: f32 = 1.05;

struct SensedBody<D: Dimension> {
    sensors: Vec<Sensor<D>>,
    /// The collider and normal of each contact in the step before.
    touching: Vec<(Rid, D::Vector)>,
    /// The body's own contact limit, if it has been raised.
    own_limit: Option<i32>,
}

#[derive(Default)]
pub struct FallbackSensors<D: Dimension> {
    watches: BTreeMap<u64, SensedBody<D>>,
}

impl<D: SceneDimension> FallbackSensors<D> {
    pub fn of(&self, body: Rid) -> &[Sensor<D>] {
        self.watches.get(&body.to_u64()).map_or(&[], |watch| &watch.sensors)
    }

    pub fn put(&mut self, body: Rid, sensor: Sensor<D>) {
        let new = || SensedBody { sensors: Vec::new(), touching: Vec::new(), own_limit: None };
        let watch = self.watches.entry(body.to_u64()).or_insert_with(new);
        match watch.sensors.iter_mut().find(|old| old.owner == sensor.owner) {
            Some(old) => *old = sensor,
            None => watch.sensors.push(sensor),
        }
        watch.raise_limit(body);
    }

    pub fn take(&mut self, body: Rid, owner: u64) -> Option<Sensor<D>> {
        let watch = self.watches.get_mut(&body.to_u64())?;
        let sensor = watch.sensors.remove(watch.sensors.iter().position(|sensor| sensor.owner == owner)?);
        if watch.sensors.is_empty()
            && let Some(limit) = self.watches.remove(&body.to_u64()).and_then(|watch| watch.own_limit)
        {
            D::set_contact_limit(body, limit);
        }
        Some(sensor)
    }

    pub fn offer(&mut self, body: Rid, impact: &Impact<D>, collider_layer: u32) {
        let sensors = self.watches.get_mut(&body.to_u64()).into_iter().flat_map(|watch| &mut watch.sensors);
        sensors.for_each(|sensor| sensor.offer(impact, collider_layer));
    }
}

per_dimension!(pub fn sensors<D>() -> FallbackSensors<D>);

/// Finds the impacts of the last step.
pub fn take_events<D: SceneDimension>() -> Vec<ImpactEvent<D>> {
    let tick = Engine::singleton().get_physics_frames();
    for (&body, watch) in &mut sensors::<D>().watches {
        watch.poll(Rid::new(body), tick);
    }
    characters::poll::<D>(None);
    sensors::<D>()
        .watches
        .values_mut()
        .flat_map(|watch| &mut watch.sensors)
        .flat_map(Sensor::take_events)
        .collect()
}

impl<D: SceneDimension> SensedBody<D> {
    fn raise_limit(&mut self, body: Rid) {
        let limit = D::contact_limit(body);
        if limit < CONTACT_LIMIT {
            self.own_limit = Some(limit);
            D::set_contact_limit(body, CONTACT_LIMIT);
        }
    }

    fn poll(&mut self, body: Rid, tick: u64) {
        let Some(own) = D::view(body).filter(|own| !own.asleep) else { return };
        let mut contacts = D::contacts(body);
        contacts.sort_by_key(|contact| contact.collider.to_u64());
        let wants_touching = self.sensors.iter().any(|sensor| sensor.settings().include_touching);
        for with_one in contacts.chunk_by(|a, b| a.collider == b.collider) {
            let collider = with_one[0].collider;
            let is_new = |contact: &ReportedContact<D>| {
                self.touching
                    .iter()
                    .all(|old| old.0 != collider || old.1.dot(contact.point.normal) < SAME_NORMAL)
            };
            let (new, old): (Vec<_>, Vec<_>) = with_one.iter().partition(|contact| is_new(contact));
            for (touches, is_new) in [(old, false), (new, true)] {
                if !touches.is_empty()
                    && (is_new || wants_touching)
                    && let Some((impact, layer)) = measure(&own, collider, &touches)
                {
                    self.sensors.iter_mut().for_each(|sensor| sensor.observe(&impact, layer, is_new, tick));
                }
            }
        }
        self.touching = contacts.iter().map(|contact| (contact.collider, contact.point.normal)).collect();

        // No step clears the contacts of a static body.
        if own.mode == Mode::Static && !contacts.is_empty() {
            let limit = D::contact_limit(body);
            [0, limit].into_iter().for_each(|limit| D::set_contact_limit(body, limit));
        }
        self.raise_limit(body);
    }
}

/// The closing speed up to which the running engine bounces nothing.
fn bounce_threshold<D: Dimension>() -> f32 {
    let setting = |name: &str| ProjectSettings::singleton().get_setting_with_override(name);
    let is_jolt = setting(&format!("physics/{}d/physics_engine", D::AXES)).to_string() == "Jolt Physics";
    let threshold = is_jolt.then(|| setting("physics/jolt_physics_3d/simulation/bounce_velocity_threshold"));
    threshold.and_then(|threshold| threshold.try_to().ok()).unwrap_or(0.0)
}

/// The impact, and the layers of the other body.
fn measure<D: SceneDimension>(
    own: &BodyView<D>,
    collider: Rid,
    touches: &[&ReportedContact<D>],
) -> Option<(Impact<D>, u32)> {
    let other = D::view(collider)?;
    let views = [own, &other];
    let mut samples = samples::<D>();
    let overlaps = touches.iter().any(|contact| contact.depth > OVERLAP * D::length_unit());
    if views.iter().all(|view| !view.mode.is_rigid())
        || overlaps && views.iter().any(|view| samples.is_newcomer(view))
    {
        return None;
    }
    let before = views.map(|view| samples.previous(view));
    let params = views.map(|view| D::params(Rid::new(view.tag.handle)));
    let bodies = [0, 1].map(|side| {
        let velocity = before[side].velocity;
        let is_pushed = params[side].filter.scans(params[1 - side].filter);
        if is_pushed {
            ImpactBody { velocity, ..views[side].impact_body }
        } else {
            ImpactBody::immovable(velocity)
        }
    });
    let point = |contact: &&ReportedContact<D>| ImpactPoint {
        arms: before.map(|sample| contact.point.position - sample.centre),
        ..contact.point
    };
    let bounce = (params[0].bounce + params[1].bounce).clamp(0.0, 1.0);
    let approach = Approach { bodies, points: touches.iter().map(point).collect() };
    let impact = approach
        .impact(other.tag, f32::NAN, |speed| if speed > bounce_threshold::<D>() { bounce } else { 0.0 })?;
    // Godot Physics lets a body that was put exactly on a floor fall for one step.
    let first_fall = samples.first_fall(own).max(samples.first_fall(&other));
    (impact.speed > FIRST_FALL_SLACK * first_fall).then_some((impact, params[1].filter.layer))
}
