//! A sensor: its thresholds, and the impacts that passed them. It is plain data and needs no world.

use impetus_geometry::Dimension;

use super::Body;
use crate::core::{Archive, Matching, Mechanics, Tag};

/// A hit as one of its two bodies felt it. Arrays hold that body's value, then the other's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Impact<D: Dimension> {
    pub collider: Tag,
    pub shapes: [u32; 2],
    /// The normal impulse that the two bodies alone would exchange, without friction.
    pub value: f32,
    /// The normal impulse that was really applied in that step.
    pub solver_impulse: f32,
    /// Along the normal, at the fastest point.
    pub speed: f32,
    pub slide_speed: f32,
    pub position: D::Vector,
    /// Toward this body.
    pub normal: D::Vector,
    /// At `position`, before the hit.
    pub velocities: [D::Vector; 2],
}

impl<D: Dimension> Impact<D> {
    /// The same hit as the collider felt it, given the tag of this body.
    pub fn mirrored(&self, own: Tag) -> Self {
        Self {
            collider: own,
            shapes: [self.shapes[1], self.shapes[0]],
            normal: -self.normal,
            velocities: [self.velocities[1], self.velocities[0]],
            ..*self
        }
    }

    pub(crate) fn describe(&mut self, archive: &mut Archive) {
        let Self {
            collider,
            shapes,
            value,
            solver_impulse,
            speed,
            slide_speed,
            position,
            normal,
            velocities,
        } = self;
        archive.tag(collider);
        archive.bits(shapes);
        [value, solver_impulse, speed, slide_speed].into_iter().for_each(|number| archive.floats(number));
        velocities.iter_mut().chain([position, normal]).for_each(|vector| archive.floats(vector));
    }

    pub(crate) fn retagged(&self, matching: &Matching) -> Self {
        Self { collider: matching.tag(self.collider), ..*self }
    }
}

/// An impact that a sensor's owner has yet to hear of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImpactEvent<D: Dimension> {
    pub owner: u64,
    pub sequence: u64,
    pub impact: Impact<D>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SensorSettings {
    pub enabled: bool,
    pub min_value: f32,
    pub min_speed: f32,
    /// The layers of the other body.
    pub mask: u32,
    /// Whether a pair that already touches fires when its closing speed rises through `min_speed`.
    pub include_touching: bool,
}

impl SensorSettings {
    /// Metres a second: above the jitter of a settling pile, and far below any visible hit.
    const DEFAULT_MIN_SPEED: f32 = 0.05;

    pub fn new(length_unit: f32) -> Self {
        let min_speed = Self::DEFAULT_MIN_SPEED * length_unit;
        Self { enabled: true, min_value: 0.0, min_speed, mask: u32::MAX, include_touching: false }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sensor<D: Dimension> {
    /// Tells the sensors of one body apart: the host's id of a node, or zero.
    pub owner: u64,
    settings: SensorSettings,
    sequence: u64,
    /// Of the latest step that had any: one for each other body, strongest first.
    impacts: Vec<Impact<D>>,
    has_events: bool,
    /// The handles of the bodies that lately closed at `min_speed` or more, each with the step.
    closing: Vec<(u64, u64)>,
}

impl<D: Dimension> Sensor<D> {
    pub fn new(owner: u64, settings: SensorSettings) -> Self {
        Self { owner, settings, sequence: 0, impacts: Vec::new(), has_events: false, closing: Vec::new() }
    }

    pub fn settings(&self) -> SensorSettings {
        self.settings
    }

    /// Only a change of `enabled` clears the impact.
    pub fn configure(&mut self, settings: SensorSettings) {
        if std::mem::replace(&mut self.settings, settings).enabled != settings.enabled {
            self.reset();
        }
    }

    pub fn reset(&mut self) {
        self.impacts.clear();
        (self.sequence, self.has_events) = (0, false);
    }

    /// The strongest impact of the latest step that had one.
    pub fn latest(&self) -> Option<&Impact<D>> {
        self.impacts.first()
    }

    /// How many steps have had an impact.
    pub fn sequence(&self) -> u64 {
        self.sequence
    }

    pub fn has_events(&self) -> bool {
        self.has_events
    }

    /// The impacts since the last call, strongest first. Any later one belongs to another step.
    pub fn take_events(&mut self) -> impl Iterator<Item = ImpactEvent<D>> {
        let impacts = if std::mem::take(&mut self.has_events) { &self.impacts[..] } else { &[] };
        impacts.iter().map(|&impact| ImpactEvent { owner: self.owner, sequence: self.sequence, impact })
    }

    /// Considers a contact that pushed in `step`, be it new or not.
    pub fn observe(&mut self, impact: &Impact<D>, collider_layer: u32, is_new: bool, step: u64) {
        let rose = self.settings.include_touching && impact.speed >= self.settings.min_speed && {
            self.closing.retain(|&(_, when)| when + 1 == step || when == step);
            let was_closing = self.closing.iter().any(|&(handle, _)| handle == impact.collider.handle);
            self.closing.push((impact.collider.handle, step));
            !was_closing
        };
        if is_new || rose {
            self.offer(impact, collider_layer);
        }
    }

    /// Keeps an impact that passes the thresholds, in place of any of this step with the same body.
    pub fn offer(&mut self, impact: &Impact<D>, collider_layer: u32) {
        let SensorSettings { enabled, min_value, min_speed, mask, .. } = self.settings;
        let is_strong = impact.speed >= min_speed && impact.value >= min_value && impact.value > 0.0;
        if !(enabled && is_strong && mask & collider_layer != 0) {
            return;
        }
        if !std::mem::replace(&mut self.has_events, true) {
            self.sequence += 1;
            self.impacts.clear();
        }
        self.impacts.retain(|other| other.collider != impact.collider);
        let place = self.impacts.partition_point(|other| other.value >= impact.value);
        self.impacts.insert(place, *impact);
    }

    /// Whether a snapshot has anything to keep of it.
    pub(crate) fn has_history(&self) -> bool {
        self.sequence > 0 || !self.closing.is_empty()
    }

    pub(crate) fn clear_history(&mut self) {
        self.reset();
        self.closing.clear();
    }

    /// Its own history must have been cleared.
    pub(crate) fn restore_history(&mut self, saved: &Self, matching: &Matching) {
        let rename = |handle| matching.tag(Tag { handle, instance: 0 }).handle;
        self.sequence = saved.sequence;
        self.impacts.extend(saved.impacts.iter().map(|impact| impact.retagged(matching)));
        self.closing.extend(saved.closing.iter().map(|&(handle, step)| (rename(handle), step)));
    }

    pub(crate) fn describe(&mut self, archive: &mut Archive) {
        archive.counter(&mut self.sequence);
        archive.list(&mut self.impacts, Impact::default(), |archive, impact| impact.describe(archive));
        archive.list(&mut self.closing, (0, 0), |archive, (handle, step)| {
            let mut tag = Tag { handle: *handle, instance: 0 };
            archive.tag(&mut tag);
            *handle = tag.handle;
            archive.counter(step);
        });
    }
}

impl<D: Mechanics> Body<D> {
    #[inline]
    pub fn sensors(&self) -> &[Sensor<D>] {
        &self.sensors
    }

    pub fn sensor(&self, owner: u64) -> Option<&Sensor<D>> {
        self.sensors.iter().find(|sensor| sensor.owner == owner)
    }
}
