//! What a body touches: the contacts that its server reports, and the slide collisions of a character.

use godot::classes::{
    CharacterBody2D, CharacterBody3D, KinematicCollision2D, KinematicCollision3D, PhysicsServer2D,
    PhysicsServer3D,
};
use godot::prelude::*;
use impetus_dynamics::ImpactPoint;
use impetus_geometry::{D2, D3, Dimension, Linear, WorldPoint};
use smallvec::SmallVec;

use crate::backend::GodotDimension;
use crate::bridge::Bridge;

/// A contact or a slide collision. The point's arms are left at zero.
pub struct ReportedContact<D: Dimension> {
    pub collider: Rid,
    pub point: ImpactPoint<D>,
    pub collider_velocity: D::Vector,
    pub depth: f32,
}

/// What a character's last `move_and_slide` did.
pub struct Slide<D: Dimension> {
    /// The motion that it attempted; zero if it met nothing.
    pub motion: D::Vector,
    /// How far it came before its first collision.
    pub travel: D::Vector,
    pub contacts: Vec<ReportedContact<D>>,
}

/// What a character touched in its last `move_and_slide`. It is far cheaper to read than a [`Slide`].
#[derive(Clone, Default)]
pub struct Footing<D: Dimension> {
    /// Of its slide collisions.
    pub normals: SmallVec<[D::Vector; 4]>,
    /// It may have snapped to this without colliding.
    pub floor_normal: Option<D::Vector>,
    /// Of the floor that carries it into its next move.
    pub platform_velocity: D::Vector,
}

pub trait ContactDimension: GodotDimension {
    type Character: Inherits<Node> + Inherits<Object>;

    fn contact_limit(body: Rid) -> i32;

    fn set_contact_limit(body: Rid, limit: i32);

    fn contacts(body: Rid) -> Vec<ReportedContact<Self>>;

    fn footing(character: &mut Gd<Self::Character>) -> Footing<Self>;

    fn slide(character: &mut Gd<Self::Character>) -> Slide<Self>;
}

fn meeting_point<D: Dimension>(
    position: WorldPoint<D>,
    normal: D::Vector,
    shapes: [i32; 2],
) -> ImpactPoint<D> {
    let shapes = shapes.map(|index| index.max(0) as u32);
    ImpactPoint { position, arms: [D::Vector::ZERO; 2], normal, shapes, pushed: true }
}

/// The index of the first shape that a node such as a `CollisionShape3D` gives a body.
macro_rules! shape_index {
    ($body:expr, $holder:expr) => {{
        let (holder, owners) = ($holder, $body.get_shape_owners());
        let mut owners = owners.as_slice().iter().map(|&owner| owner as u32);
        let owner = owners.find(|&owner| {
            $body.shape_owner_get_owner(owner) == holder && $body.shape_owner_get_shape_count(owner) > 0
        });
        owner.map_or(0, |owner| $body.shape_owner_get_shape_index(owner, 0))
    }};
}

fn slide_normals_2d(hit: Gd<KinematicCollision2D>) -> [Vector2; 1] {
    [hit.get_normal()]
}

fn slide_normals_3d(hit: Gd<KinematicCollision3D>) -> impl Iterator<Item = Vector3> {
    (0..hit.get_collision_count()).map(move |index| hit.get_normal_ex().collision_index(index).done())
}

fn slide_meetings_2d(
    body: &mut CharacterBody2D,
    hit: &KinematicCollision2D,
    into: &mut Vec<ReportedContact<D2>>,
) {
    let shapes = [shape_index!(body, hit.get_local_shape()), hit.get_collider_shape_index()];
    into.push(ReportedContact {
        collider: hit.get_collider_rid(),
        point: meeting_point(Bridge::import(hit.get_position()), Bridge::import(hit.get_normal()), shapes),
        collider_velocity: Bridge::import(hit.get_collider_velocity()),
        depth: hit.get_depth(),
    });
}

fn slide_meetings_3d(
    body: &mut CharacterBody3D,
    hit: &KinematicCollision3D,
    into: &mut Vec<ReportedContact<D3>>,
) {
    for index in 0..hit.get_collision_count() {
        macro_rules! read {
            ($getter:ident) => {
                hit.$getter().collision_index(index).done()
            };
        }
        let shapes = [shape_index!(body, read!(get_local_shape_ex)), read!(get_collider_shape_index_ex)];
        let (position, normal) =
            (Bridge::import(read!(get_position_ex)), Bridge::import(read!(get_normal_ex)));
        into.push(ReportedContact {
            collider: read!(get_collider_rid_ex),
            point: meeting_point(position, normal, shapes),
            collider_velocity: Bridge::import(read!(get_collider_velocity_ex)),
            depth: hit.get_depth(),
        });
    }
}

macro_rules! contact_dimension {
    ($D:ident, $Server:ident, $Character:ident, $slide_normals:ident, $slide_meetings:ident) => {
        impl ContactDimension for $D {
            type Character = $Character;

            fn contact_limit(body: Rid) -> i32 {
                $Server::singleton().body_get_max_contacts_reported(body)
            }

            fn set_contact_limit(body: Rid, limit: i32) {
                $Server::singleton().body_set_max_contacts_reported(body, limit);
            }

            fn contacts(body: Rid) -> Vec<ReportedContact<Self>> {
                let Some(state) = $Server::singleton().body_get_direct_state(body) else { return Vec::new() };
                let contact = |index| {
                    let (own, normal) =
                        (state.get_contact_local_position(index), state.get_contact_local_normal(index));
                    let shapes =
                        [state.get_contact_local_shape(index), state.get_contact_collider_shape(index)];
                    ReportedContact {
                        collider: state.get_contact_collider(index),
                        point: meeting_point(Bridge::import(own), Bridge::import(normal), shapes),
                        collider_velocity: Bridge::import(
                            state.get_contact_collider_velocity_at_position(index),
                        ),
                        depth: (state.get_contact_collider_position(index) - own).dot(normal).as_f32(),
                    }
                };
                (0..state.get_contact_count()).map(contact).collect()
            }

            fn footing(character: &mut Gd<$Character>) -> Footing<Self> {
                let count = character.get_slide_collision_count();
                let hits = (0..count).filter_map(|index| character.get_slide_collision(index));
                Footing {
                    normals: hits.flat_map($slide_normals).map(Bridge::import).collect(),
                    floor_normal: character
                        .is_on_floor()
                        .then(|| Bridge::import(character.get_floor_normal())),
                    platform_velocity: Bridge::import(character.get_platform_velocity()),
                }
            }

            fn slide(character: &mut Gd<$Character>) -> Slide<Self> {
                let mut slide =
                    Slide { motion: Self::Vector::ZERO, travel: Self::Vector::ZERO, contacts: Vec::new() };
                for index in 0..character.get_slide_collision_count() {
                    let Some(hit) = character.get_slide_collision(index) else { continue };
                    if index == 0 {
                        slide.travel = Bridge::import(hit.get_travel());
                        slide.motion = Bridge::import(hit.get_travel() + hit.get_remainder());
                    }
                    $slide_meetings(character, &hit, &mut slide.contacts);
                }
                slide
            }
        }
    };
}

contact_dimension!(D2, PhysicsServer2D, CharacterBody2D, slide_normals_2d, slide_meetings_2d);
contact_dimension!(D3, PhysicsServer3D, CharacterBody3D, slide_normals_3d, slide_meetings_3d);
