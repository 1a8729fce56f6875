//! Reads a character's stance off its node.

use godot::classes::{CharacterBody2D, CharacterBody3D};
use godot::prelude::*;
use impetus_geometry::{D2, D3};

use super::{Outcome, Slide, Stance, Touch, last_with_velocity};
use crate::bridge::{Bridge, Exact};
use crate::nodes::fracture::FractureDimension;
use crate::nodes::impacts;
use crate::nodes::scene::ContactDimension;
use crate::servers::puppet;

pub trait CharacterDimension: FractureDimension {
    fn outcome(character: &mut Gd<Self::Character>) -> Outcome<Self>;

    /// The local transform and the velocity.
    fn motion(character: &Gd<Self::Character>) -> (Self::GodotTransform, Exact<Self>);
}

impl<D: CharacterDimension> Stance<D> {
    pub fn of(character: &mut Gd<D::Character>) -> Self {
        let (local, velocity) = D::motion(character);
        Self {
            local: D::columns(local),
            velocity,
            outcome: D::outcome(character),
            polled: impacts::footing_of(character.instance_id()),
        }
    }
}

macro_rules! character_dimension {
    ($D:ident, $Character:ident, $touch_count:expr, $platform_spin:expr) => {
        impl CharacterDimension for $D {
            fn outcome(character: &mut Gd<$Character>) -> Outcome<Self> {
                let mut touches = Self::slide(character).contacts.into_iter().map(|contact| Touch {
                    collider: contact.collider,
                    point: contact.point.position,
                    normal: contact.point.normal,
                    velocity: contact.collider_velocity,
                    shapes: contact.point.shapes,
                });
                let hits = (0..character.get_slide_collision_count())
                    .filter_map(|index| character.get_slide_collision(index));
                let slides = Vec::from_iter(hits.map(|hit| Slide {
                    travel: Bridge::import(hit.get_travel()),
                    remainder: Bridge::import(hit.get_remainder()),
                    depth: hit.get_depth(),
                    touches: touches.by_ref().take($touch_count(&hit)).collect(),
                }));
                let (is_on_floor, floor_normal) =
                    (character.is_on_floor(), Bridge::import(character.get_floor_normal()));
                let wall_normal = Bridge::import(character.get_wall_normal());
                let mut normals = slides.iter().flat_map(|slide| &slide.touches).map(|touch| touch.normal);
                let has_snapped = is_on_floor
                    && (floor_normal == wall_normal || normals.all(|normal| normal != floor_normal));
                let points =
                    Vec::from_iter(slides.iter().filter_map(|slide| Some(slide.touches.first()?.point)));
                let (body, platform_velocity) =
                    (Bridge::import(character.get_rid()), Bridge::import(character.get_platform_velocity()));
                // A mover may also have snapped to a slope that it had met as a wall. Only the platform shows that.
                let has_unmet_platform =
                    is_on_floor && last_with_velocity(&slides, platform_velocity).is_none();
                let snap = (has_snapped || has_unmet_platform)
                    .then(|| puppet::floor_of(body, [floor_normal, platform_velocity], &points))
                    .flatten()
                    .filter(|&(.., is_platform)| has_snapped || is_platform);
                // A floor that is not its platform came before the collision that is.
                let floor_turn = snap.map_or(slides.len(), |(_, turn, is_platform)| {
                    last_with_velocity(&slides, platform_velocity)
                        .filter(|_| !is_platform)
                        .map_or(turn, |last| turn.min(last))
                });
                Outcome {
                    is_on_floor,
                    floor_normal,
                    floor: snap.map(|(floor, ..)| floor.export()),
                    floor_turn,
                    wall_normal,
                    platform_velocity,
                    platform_spin: $platform_spin(&*character),
                    last_motion: Bridge::import(character.get_last_motion()),
                    position_delta: Bridge::import(character.get_position_delta()),
                    real_velocity: Bridge::import(character.get_real_velocity()),
                    slides,
                }
            }

            fn motion(character: &Gd<$Character>) -> (Self::GodotTransform, Exact<Self>) {
                (character.get_transform(), Bridge::import(character.get_velocity()))
            }
        }
    };
}

character_dimension!(D2, CharacterBody2D, |_| 1, |_| 0.0);
character_dimension!(
    D3,
    CharacterBody3D,
    |hit: &Gd<godot::classes::KinematicCollision3D>| hit.get_collision_count() as usize,
    |character: &Gd<CharacterBody3D>| Bridge::import(character.get_platform_angular_velocity())
);
