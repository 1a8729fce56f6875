//! The standard calls that a mover makes on its parent and its server.

use godot::classes::{
    CharacterBody2D, CharacterBody3D, PhysicsServer2D, PhysicsServer3D, PhysicsTestMotionParameters2D,
    PhysicsTestMotionParameters3D, PhysicsTestMotionResult2D, PhysicsTestMotionResult3D, character_body_2d,
    character_body_3d, physics_server_3d::BodyAxis,
};
use godot::prelude::*;
use impetus_dynamics::{MotionTests, Twist};
use impetus_gameplay::stairs::{Cast, Contact};
use impetus_geometry::{D2, D3, Dimension, Linear, Locale, Transform, WorldPoint, WorldTransform};

use crate::bridge::Bridge;
use crate::nodes::scene::{BodyDimension, SceneDimension};

/// As many as `move_and_slide` asks for.
const MAX_COLLISIONS: i32 = 6;
/// The sine below which a cast counts as running along a surface.
const GRAZING: f32 = 0.1;
/// In margins.
const SECOND_LOOK: f32 = 4.0;

/// A character's settings and state before its move.
pub struct Posture<D: Dimension> {
    pub body: Rid,
    /// The frame in which a mover works.
    pub locale: Locale<D>,
    pub transform: Transform<D>,
    pub velocity: D::Vector,
    /// Zero if it floats, and so has no floor.
    pub up: D::Vector,
    pub margin: f32,
    pub floor_max_angle: f32,
    /// Zero in 2D, where a grounded character has no way along a wall.
    pub wall_min_slide_angle: f32,
    pub is_on_floor: bool,
}

impl<D: Dimension> Posture<D> {
    /// The character's transform in the world, if it were moved.
    pub fn at(&self, origin: D::Vector) -> WorldTransform<D> {
        Transform { basis: self.transform.basis, origin: self.locale.world(origin) }
    }
}

pub trait MoverDimension: SceneDimension + MotionTests {
    /// `max_push_force` and `step_height`.
    const DEFAULTS: [f32; 2];

    fn posture(character: &Gd<Self::Character>) -> Posture<Self>;

    /// Its body, its up direction or zero if it floats, and its margin.
    fn bearings(character: &Gd<Self::Character>) -> (Rid, Self::Vector, f32);

    fn move_and_slide(character: &mut Gd<Self::Character>) -> bool;

    /// Snaps to a floor of up to that angle.
    fn snap(character: &mut Gd<Self::Character>, angle: f32, length: f32);

    /// Returns the old one.
    fn replace_snap_length(character: &mut Gd<Self::Character>, length: f32) -> f32;

    /// Whether it is on a floor, and on a wall.
    fn touches(character: &Gd<Self::Character>) -> [bool; 2];

    fn velocity(character: &Gd<Self::Character>) -> Self::Vector;

    fn set_velocity(character: &mut Gd<Self::Character>, velocity: Self::Vector);

    fn origin(character: &Gd<Self::Character>) -> WorldPoint<Self>;

    fn set_origin(character: &mut Gd<Self::Character>, origin: WorldPoint<Self>);

    fn platform_layers(character: &Gd<Self::Character>) -> u32;

    /// One for each axis that is not locked, and else zero.
    fn free_axes(character: &Gd<Self::Character>) -> Self::Vector;

    fn set_exception(body: Rid, other: Rid, passes: bool);

    /// Moves a kinematic body without giving it a velocity.
    fn teleport(body: Rid, to: WorldTransform<Self>);

    /// About the centre of mass, throughout the next step.
    fn apply_force(body: Rid, force: Twist<Self>);

    /// It lists contacts only if something stops the body.
    fn cast(posture: &Posture<Self>, from: Self::Vector, motion: Self::Vector) -> Cast<Self>;
}

fn contact<D: SceneDimension>(
    [point, normal]: [D::GodotVector; 2],
    collider: Rid,
    locale: Locale<D>,
) -> Contact<D> {
    let (point, normal) = (locale.local(Bridge::import(point)), Bridge::import(normal));
    Contact { point, normal, collider: collider.to_u64(), shapes: [0; 2] }
}

/// Godot's own engines stop a body in touch, and its next cast would begin with a push aside.
fn keep_margin<D: Dimension>(cast: &mut Cast<D>, motion: D::Vector, margin: f32) {
    if let Some(stop) = cast.stop() {
        let back = (margin / (-stop.normal.dot(motion)).max(GRAZING * motion.length())).min(cast.fraction);
        (cast.travel, cast.fraction) = (cast.travel - motion * back, cast.fraction - back);
    }
}

fn contacts_2d(result: &PhysicsTestMotionResult2D, locale: Locale<D2>) -> impl Iterator<Item = Contact<D2>> {
    let place = [result.get_collision_point(), result.get_collision_normal()];
    std::iter::once(contact(place, result.get_collider_rid(), locale))
}

fn contacts_3d(result: &PhysicsTestMotionResult3D, locale: Locale<D3>) -> impl Iterator<Item = Contact<D3>> {
    (0..result.get_collision_count()).map(move |index| {
        let point = result.get_collision_point_ex().collision_index(index).done();
        let normal = result.get_collision_normal_ex().collision_index(index).done();
        contact([point, normal], result.get_collider_rid_ex().collision_index(index).done(), locale)
    })
}

fn free_axes_3d(character: &Gd<CharacterBody3D>) -> glam::Vec3 {
    let axes = [BodyAxis::LINEAR_X, BodyAxis::LINEAR_Y, BodyAxis::LINEAR_Z];
    axes.map(|axis| f32::from(!character.get_axis_lock(axis))).into()
}

macro_rules! mover_dimension {
    ($D:ident {
        $Character:ident, $character:ident, $Server:ident, $server:ident, $Parameters:ident, $Result:ident, $contacts:ident;
        defaults: $defaults:expr;
        free_axes: $free_axes:expr;
        $(only_3d: $get_slide_angle:ident, $set_max_collisions:ident;)?
    }) => {
        impl MoverDimension for $D {
            const DEFAULTS: [f32; 2] = $defaults;

            fn posture(character: &Gd<$Character>) -> Posture<Self> {
                let (body, up, margin) = Self::bearings(character);
                let Transform { basis, origin } = WorldTransform::<Self>::import(character.get_global_transform());
                let locale = Locale::near(origin);
                Posture {
                    body,
                    locale,
                    transform: Transform { basis, origin: locale.local(origin) },
                    velocity: Self::velocity(character),
                    up,
                    margin,
                    floor_max_angle: character.get_floor_max_angle(),
                    wall_min_slide_angle: 0.0 $(+ character.$get_slide_angle())?,
                    is_on_floor: character.is_on_floor(),
                }
            }

            fn bearings(character: &Gd<$Character>) -> (Rid, Self::Vector, f32) {
                let is_grounded = character.get_motion_mode() == $character::MotionMode::GROUNDED;
                let up = if is_grounded { Bridge::import(character.get_up_direction()) } else { Linear::ZERO };
                (character.get_rid(), up, character.get_safe_margin())
            }

            fn move_and_slide(character: &mut Gd<$Character>) -> bool {
                character.move_and_slide()
            }

            fn snap(character: &mut Gd<$Character>, angle: f32, length: f32) {
                let own = (character.get_floor_max_angle(), Self::replace_snap_length(character, length));
                character.set_floor_max_angle(angle);
                character.apply_floor_snap();
                character.set_floor_max_angle(own.0);
                character.set_floor_snap_length(own.1);
            }

            fn replace_snap_length(character: &mut Gd<$Character>, length: f32) -> f32 {
                let old = character.get_floor_snap_length();
                character.set_floor_snap_length(length);
                old
            }

            fn touches(character: &Gd<$Character>) -> [bool; 2] {
                [character.is_on_floor(), character.is_on_wall()]
            }

            fn velocity(character: &Gd<$Character>) -> Self::Vector {
                Bridge::import(character.get_velocity())
            }

            fn set_velocity(character: &mut Gd<$Character>, velocity: Self::Vector) {
                // In a double-precision Godot, the node's has more bits.
                if Self::velocity(character) != velocity {
                    character.set_velocity(velocity.export());
                }
            }

            fn origin(character: &Gd<$Character>) -> WorldPoint<Self> {
                Bridge::import(character.get_global_position())
            }

            fn set_origin(character: &mut Gd<$Character>, origin: WorldPoint<Self>) {
                if Self::origin(character) != origin {
                    character.set_global_position(origin.export());
                }
            }

            fn platform_layers(character: &Gd<$Character>) -> u32 {
                character.get_platform_floor_layers()
            }

            fn free_axes(character: &Gd<$Character>) -> Self::Vector {
                $free_axes(character)
            }

            fn set_exception(body: Rid, other: Rid, passes: bool) {
                if passes {
                    $Server::singleton().body_add_collision_exception(body, other);
                } else {
                    $Server::singleton().body_remove_collision_exception(body, other);
                }
            }

            fn teleport(body: Rid, to: WorldTransform<Self>) {
                $Server::singleton().body_set_mode(body, godot::classes::$server::BodyMode::STATIC);
                <Self as BodyDimension>::set_transform(body, to);
                $Server::singleton().body_set_mode(body, godot::classes::$server::BodyMode::KINEMATIC);
            }

            fn apply_force(body: Rid, force: Twist<Self>) {
                $Server::singleton().body_apply_central_force(body, force.linear.export());
                <Self as BodyDimension>::apply_torque(body, force.angular);
            }

            fn cast(posture: &Posture<Self>, from: Self::Vector, motion: Self::Vector) -> Cast<Self> {
                let (&Posture { body, locale, margin, .. }, from) = (posture, posture.at(from));
                let (mut parameters, result) = ($Parameters::new_gd(), $Result::new_gd());
                parameters.set_from(from.export());
                parameters.set_motion(motion.export());
                parameters.set_margin(margin);
                parameters.set_collide_separation_ray_enabled(true);
                $(parameters.$set_max_collisions(MAX_COLLISIONS);)?
                let is_hit = $Server::singleton().body_test_motion_ex(body, &parameters).result(&result).done();
                let mut cast = Cast { travel: Bridge::import(result.get_travel()), fraction: 1.0, ..Cast::default() };
                if is_hit {
                    cast.fraction = result.get_collision_safe_fraction();
                    cast.contacts.extend($contacts(&result, locale));
                    // Godot Physics may miss what stopped the body, unless it looks further around.
                    if cast.contacts.iter().all(|it| it.normal.dot(motion) > -GRAZING * motion.length()) {
                        parameters.set_from(Transform { origin: from.origin + cast.travel, ..from }.export());
                        parameters.set_motion(Default::default());
                        parameters.set_margin(SECOND_LOOK * margin);
                        parameters.set_recovery_as_collision_enabled(true);
                        if $Server::singleton().body_test_motion_ex(body, &parameters).result(&result).done() {
                            cast.contacts.extend($contacts(&result, locale));
                        }
                    }
                    // They come deepest first, and that need not be the one in the way.
                    cast.contacts.sort_by(|a, b| Linear::dot(a.normal, motion).total_cmp(&b.normal.dot(motion)));
                    keep_margin(&mut cast, motion, margin);
                }
                cast
            }
        }
    };
}

mover_dimension!(D2 {
    CharacterBody2D, character_body_2d, PhysicsServer2D, physics_server_2d, PhysicsTestMotionParameters2D,
    PhysicsTestMotionResult2D, contacts_2d;
    defaults: [50_000.0, 8.0];
    free_axes: |_| glam::Vec2::ONE;
});

mover_dimension!(D3 {
    CharacterBody3D, character_body_3d, PhysicsServer3D, physics_server_3d, PhysicsTestMotionParameters3D,
    PhysicsTestMotionResult3D, contacts_3d;
    defaults: [500.0, 0.4];
    free_axes: free_axes_3d;
    only_3d: get_wall_min_slide_angle, set_max_collisions;
});
