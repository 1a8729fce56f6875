//! The impacts of character bodies, which stop short of what they run into and so make no contact.

use godot::prelude::*;
use impetus_dynamics::{Approach, ImpactBody, ImpactPoint, Twist};
use impetus_geometry::{Dimension, Linear};
use smallvec::SmallVec;

use super::{SAME_NORMAL, has_sensor, offer};
use crate::bridge::Bridge;
use crate::nodes::per_dimension::per_dimension;
use crate::nodes::scene::{Footing, ReportedContact, SceneDimension, Slide};
use crate::servers::FLOOR_LEEWAY;

/// A new character may be polled once before its first move.
const SETTLING_TICKS: u8 = 2;
/// Metres. A new character that meets a surface this near was put on it.
const STANDING_GAP: f32 = 0.005;

struct Character<D: Dimension> {
    node: InstanceId,
    body: Rid,
    /// In the tick before, whatever the bodies: a seam between two tiles is no impact.
    footing: Footing<D>,
    /// How often it has been polled.
    age: u8,
}

#[derive(Default)]
struct Characters<D: Dimension> {
    /// In the order in which they entered the tree.
    list: Vec<Character<D>>,
    /// Whether there has ever been a sensor.
    started: bool,
}

per_dimension!(fn characters<D>() -> Characters<D>);

pub fn start<D: SceneDimension>() {
    characters::<D>().started = true;
}

/// What the character touched when it was last polled.
pub fn footing_of<D: SceneDimension>(node: InstanceId) -> Option<Footing<D>> {
    let Characters { list, started } = &*characters::<D>();
    list.iter()
        .filter(|_| *started)
        .find(|character| character.node == node)
        .map(|known| known.footing.clone())
}

/// After a restore: what the character touched before the moment that it is back at.
pub fn set_footing<D: SceneDimension>(node: InstanceId, footing: Footing<D>) {
    if let Some(character) = characters::<D>().list.iter_mut().find(|character| character.node == node) {
        character.footing = footing;
    }
}

/// For a body of any kind that has entered the tree.
pub fn admit_character<D: SceneDimension>(node: &Gd<Node>, body: Rid) {
    if node.clone().try_cast::<D::Character>().is_ok() {
        let node = node.instance_id();
        let Characters { list, started } = &mut *characters::<D>();
        // Until there is a sensor, no poll clears out the freed ones.
        list.retain(|old| old.node != node && (*started || old.node.lookup_validity()));
        list.push(Character { node, body, footing: Footing::default(), age: 0 });
    }
}

/// Reports the new slide collisions of the characters in one space, or in all.
pub fn poll<D: SceneDimension>(space: Option<Rid>) {
    let mut characters = characters::<D>();
    if !characters.started {
        return;
    }
    characters.list.retain_mut(|character| {
        let Ok(node) = Gd::<Node>::try_from_instance_id(character.node) else { return false };
        let is_here = |space: Rid| {
            let body = Bridge::import(character.body);
            D::server().object(body).is_ok_and(|object| object.space() == Bridge::import(space))
        };
        if space.is_none_or(is_here) && node.is_inside_tree() {
            character.poll(node);
        }
        true
    });
}

impl<D: SceneDimension> Character<D> {
    fn poll(&mut self, node: Gd<Node>) {
        let mut character = node.clone().cast();
        let footing = D::footing(&mut character);
        if footing.normals.iter().any(|&normal| self.is_unfamiliar(normal)) {
            let mut slide = D::slide(&mut character);
            // From one floor to the next it walks, however they meet.
            if self.footing.floor_normal.is_some() {
                let up = D::Vector::import_variant(&node.get("up_direction")).unwrap_or_default();
                let angle = f32::import_variant(&node.get("floor_max_angle")).unwrap_or_default();
                let least = glam::Vec2::from_angle(angle + FLOOR_LEEWAY).x;
                slide.contacts.retain(|contact| contact.point.normal.dot(up) < least);
            }
            self.report_new(&slide, node.get_physics_process_delta_time() as f32);
        }
        self.footing = footing;
        self.age = self.age.saturating_add(1);
    }

    fn is_unfamiliar(&self, normal: D::Vector) -> bool {
        self.footing.normals.iter().chain(&self.footing.floor_normal).all(|old| old.dot(normal) < SAME_NORMAL)
    }

    fn report_new(&self, slide: &Slide<D>, delta: f32) {
        let is_new = |contact: &&ReportedContact<D>| {
            let normal = contact.point.normal;
            self.is_unfamiliar(normal)
                && (self.age >= SETTLING_TICKS || -slide.travel.dot(normal) > STANDING_GAP * D::length_unit())
        };
        let new: SmallVec<[&ReportedContact<D>; 4]> = slide.contacts.iter().filter(is_new).collect();
        for (index, contact) in new.iter().enumerate() {
            let same_body = |other: &&&ReportedContact<D>| other.collider == contact.collider;
            if delta > 0.0 && !new[..index].iter().any(|other| same_body(&other)) {
                let velocity = slide.motion / delta + self.footing.platform_velocity;
                self.report(velocity, contact, new.iter().filter(same_body).map(|contact| contact.point));
            }
        }
    }

    fn report(
        &self,
        velocity: D::Vector,
        contact: &ReportedContact<D>,
        points: impl Iterator<Item = ImpactPoint<D>>,
    ) -> Option<()> {
        if !has_sensor::<D>(self.body) && !has_sensor::<D>(contact.collider) {
            return None;
        }
        let (own, other) = (D::view(self.body)?, D::view(contact.collider)?);
        let one_kilogram = ImpactBody {
            inverse_mass: D::Vector::ONE,
            ..ImpactBody::immovable(Twist::new(velocity, D::Angular::ZERO))
        };
        let struck = ImpactBody {
            velocity: Twist::new(contact.collider_velocity, D::Angular::ZERO),
            ..other.impact_body
        };
        let points = points
            .map(|point| ImpactPoint { arms: [D::Vector::ZERO, point.position - other.centre], ..point });
        let approach = Approach { bodies: [one_kilogram, struck], points: points.collect() };
        let impact = approach.impact(other.tag, if D::is_selected() { 0.0 } else { f32::NAN }, |_| 0.0)?;
        offer(self.body, &impact, D::params(contact.collider).filter.layer);
        offer(contact.collider, &impact.mirrored(own.tag), D::params(self.body).filter.layer);
        Some(())
    }
}
