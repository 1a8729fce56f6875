//! A sensor: its thresholds, and the impacts that passed them. It is plain data and needs no world.

use impetus_geometry::{Dimension, Linear, WorldPoint};

use super::Body;
use crate::core::tuning::SAME_NORMAL;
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
    pub position: WorldPoint<D>,
    /// Toward this body.
    pub normal: D::Vector,
    /// At `position`, before the hit.
    pub velocities: [D::Vector; 2],
    /// The host's ids of what they are made of there, or zero.
    pub materials: [u64; 2],
    /// Whether it was more than the sensor's `break_impulse`.
    pub gave_way: bool,
}

impl<D: Dimension> Impact<D> {
    /// The same hit as the collider felt it, given the tag of this body.
    pub fn mirrored(&self, own: Tag) -> Self {
        Self {
            collider: own,
            shapes: [self.shapes[1], self.shapes[0]],
            normal: -self.normal,
            velocities: [self.velocities[1], self.velocities[0]],
            materials: [self.materials[1], self.materials[0]],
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
            // They mean nothing to another process.
            materials: _,
            gave_way,
        } = self;
        archive.flag(gave_way);
        archive.tag(collider);
        archive.bits(shapes);
        [value, solver_impulse, speed, slide_speed].into_iter().for_each(|number| archive.floats(number));
        velocities.iter_mut().for_each(|velocity| archive.floats(velocity));
        archive.point::<D>(position);
        archive.floats(normal);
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
    /// The most impulse that a blow exchanges with the body before that gives way.
    pub break_impulse: f32,
}

impl SensorSettings {
    /// Metres a second: above the jitter of a settling pile, and far below any visible hit.
    const DEFAULT_MIN_SPEED: f32 = 0.05;

    pub fn new(length_unit: f32) -> Self {
        let min_speed = Self::DEFAULT_MIN_SPEED * length_unit;
        Self {
            enabled: true,
            min_value: 0.0,
            min_speed,
            mask: u32::MAX,
            include_touching: false,
            break_impulse: f32::INFINITY,
        }
    }

    /// Against a body on these layers.
    pub(crate) fn strength(&self, layer: u32) -> f32 {
        if self.enabled && self.mask & layer != 0 { self.break_impulse } else { f32::INFINITY }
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
    /// The step, the collider and the normal of the last glancing hit on a static body.
    scrape: Option<(u64, Tag, D::Vector)>,
}

impl<D: Dimension> Sensor<D> {
    pub fn new(owner: u64, settings: SensorSettings) -> Self {
        Self {
            owner,
            settings,
            sequence: 0,
            impacts: Vec::new(),
            has_events: false,
            closing: Vec::new(),
            scrape: None,
        }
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
        if is_new || rose || impact.gave_way {
            self.offer(impact, collider_layer);
        }
    }

    /// Notes a glancing hit. Returns whether it goes on from one on another body, at most `gap` steps before.
    pub(crate) fn scrapes(&mut self, impact: &Impact<D>, step: u64, gap: u32) -> bool {
        self.scrape.replace((step, impact.collider, impact.normal)).is_some_and(|(when, collider, normal)| {
            step <= when + u64::from(gap)
                && collider != impact.collider
                && normal.dot(impact.normal) > SAME_NORMAL
        })
    }

    /// Keeps an impact that passes the thresholds, in place of any of this step with the same body.
    pub fn offer(&mut self, impact: &Impact<D>, collider_layer: u32) {
        let SensorSettings { enabled, min_value, min_speed, mask, .. } = self.settings;
        let is_strong = impact.speed >= min_speed && impact.value >= min_value && impact.value > 0.0;
        if !(enabled && (is_strong || impact.gave_way) && mask & collider_layer != 0) {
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
        self.sequence > 0 || !self.closing.is_empty() || self.scrape.is_some()
    }

    pub(crate) fn clear_history(&mut self) {
        self.reset();
        self.closing.clear();
        self.scrape = None;
    }

    /// Its own history must have been cleared.
    pub(crate) fn restore_history(&mut self, saved: &Self, matching: &Matching) {
        let rename = |handle| matching.tag(Tag { handle, instance: 0 }).handle;
        self.sequence = saved.sequence;
        self.scrape = saved.scrape.map(|(step, collider, normal)| (step, matching.tag(collider), normal));
        self.impacts.extend(saved.impacts.iter().map(|impact| impact.retagged(matching)));
        self.closing.extend(saved.closing.iter().map(|&(handle, step)| (rename(handle), step)));
    }

    pub(crate) fn describe(&mut self, archive: &mut Archive) {
        archive.counter(&mut self.sequence);
        archive.option(&mut self.scrape, Default::default(), |archive, (step, collider, normal)| {
            archive.counter(step);
            archive.tag(collider);
            archive.floats(normal);
        });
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

    /// The most impulse that it takes from a blow of `other`.
    #[inline]
    pub(crate) fn strength_against(&self, other: &Self) -> f32 {
        let strengths = self.sensors.iter().map(|sensor| sensor.settings.strength(other.params.filter.layer));
        strengths.fold(f32::INFINITY, f32::min)
    }

    pub fn sensor(&self, owner: u64) -> Option<&Sensor<D>> {
        self.sensors.iter().find(|sensor| sensor.owner == owner)
    }
}
