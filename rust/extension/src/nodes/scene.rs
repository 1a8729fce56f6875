//! Godot's twin 2D and 3D classes behind one trait. These calls use only the standard API, so they work on
//! any engine. None may be made while the server is locked.

use std::sync::LazyLock;

use godot::classes::*;
use godot::prelude::*;
use impetus_dynamics::{ImpactPoint, Mode, Party, Tag, Twist};
use impetus_gameplay::blast::Entry;
use impetus_geometry::{D2, D3, Dimension, Linear, Matrix, Pose, Transform};
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::impacts::{Characters, ForeignSensors};
use super::roster::Roster;
use super::turns::Members;
use super::velocity::Samples;
use crate::bridge::Bridge;
use crate::dimension::GodotDimension;

/// What the nodes of one dimension share. No lock may be held while a script can run.
#[derive(Default)]
pub struct Shared<D: Dimension> {
    pub roster: Mutex<Roster>,
    pub members: Mutex<Members>,
    pub samples: Mutex<Samples<D>>,
    pub characters: Mutex<Characters<D>>,
    pub foreign_sensors: Mutex<ForeignSensors<D>>,
}

/// A body as its server describes it.
pub struct BodyView<D: Dimension> {
    pub tag: Tag,
    pub mode: Mode,
    pub asleep: bool,
    pub transform: Transform<D>,
    /// In the world.
    pub centre: D::Vector,
    /// In its own coordinates.
    pub local_centre: D::Vector,
    /// Its velocity includes that of its surface.
    pub party: Party<D>,
}

impl<D: Dimension> BodyView<D> {
    pub fn pose(&self) -> Pose<D> {
        self.transform.split().map_or(Pose::at(self.transform.origin), |(pose, _)| pose)
    }

    /// What the transform does besides the pose.
    pub fn stretch(&self) -> D::Matrix {
        self.transform.split().map_or(D::Matrix::IDENTITY, |(_, stretch)| stretch)
    }
}

/// The parameters of a body that no step changes.
pub struct BodyParams {
    pub layer: u32,
    pub mask: u32,
    pub mass: f32,
    pub bounce: f32,
}

/// A contact or a slide collision. The point's arms are left at zero.
pub struct Meeting<D: Dimension> {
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
    pub meetings: Vec<Meeting<D>>,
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

pub trait SceneDimension: GodotDimension {
    /// `Node2D` or `Node3D`.
    type Spatial: Inherits<Node> + Inherits<Object>;
    type PhysicsBody: Inherits<Node> + Inherits<Object>;
    type RigidBody: Inherits<Node> + Inherits<Object>;
    type Character: Inherits<Node> + Inherits<Object>;

    fn shared() -> &'static Shared<Self>;

    fn rid_of(body: &Gd<Self::PhysicsBody>) -> Rid;

    fn global_transform(node: &Gd<Self::Spatial>) -> Transform<Self>;

    fn set_global_transform(node: &mut Gd<Self::Spatial>, transform: Transform<Self>);

    /// Of a node in the tree.
    fn space_of(node: &Gd<Self::Spatial>) -> Option<Rid>;

    /// Sends a node's latest move to the server now, rather than later in the frame.
    fn flush_transform(node: &mut Gd<Self::Spatial>);

    /// `None`, silently, unless it is a live body in a space.
    fn view(body: Rid) -> Option<BodyView<Self>>;

    /// What its next step will add to its velocity each second.
    fn gravity(body: Rid) -> Self::Vector;

    fn set_transform(body: Rid, transform: Transform<Self>);

    fn set_twist(body: Rid, velocity: Twist<Self>);

    fn wake(body: Rid);

    fn params(body: Rid) -> BodyParams;

    fn contact_limit(body: Rid) -> i32;

    fn set_contact_limit(body: Rid, limit: i32);

    fn contacts(body: Rid) -> Vec<Meeting<Self>>;

    fn footing(character: &mut Gd<Self::Character>) -> Footing<Self>;

    fn slide(character: &mut Gd<Self::Character>) -> Slide<Self>;

    /// About the centre of mass.
    fn apply_impulse(body: Rid, impulse: Twist<Self>);

    /// Throughout the next step.
    fn apply_torque(body: Rid, torque: Self::Angular);

    /// Gives a rigid body an impulse about its centre of mass, even if it was made or unfrozen in this tick.
    fn push(view: &BodyView<Self>, mass: f32, impulse: Twist<Self>) {
        // Until its next step, Godot Physics moves such a body as if it had its old mass, and no inertia.
        let (body, mass_error) = (Rid::new(view.tag.handle), mass * view.party.inverse_mass[0]);
        let linear = if mass_error > 0.0 { impulse.linear / mass_error } else { impulse.linear };
        Self::apply_impulse(body, Twist { linear, ..impulse });
        if Self::apply_inertia(view.party.inverse_inertia, impulse.angular) == Self::Angular::ZERO {
            Self::apply_torque(body, impulse.angular / step_length());
        }
    }

    /// Every body and shape index within a ball.
    fn shapes_in_ball(space: Rid, centre: Self::Vector, radius: f32, mask: u32) -> Vec<(Rid, i32)>;

    /// The shape's type, data and transform in its body.
    fn shape_of(body: Rid, index: i32) -> (i32, Variant, Transform<Self>);

    /// Against bodies. It passes through a shape that holds its start.
    fn cast_ray(space: Rid, ends: [Self::Vector; 2], mask: u32, exclude: &[Rid]) -> Entry<Self>;
}

/// Seconds that the next step will take.
pub fn step_length() -> f32 {
    let engine = Engine::singleton();
    (engine.get_time_scale() as f32 / engine.get_physics_ticks_per_second() as f32).max(f32::EPSILON)
}

/// From its velocity at each point, which is all that some engines tell of a conveyor.
fn twist_of<D: Dimension>(velocity_at: impl Fn(D::Vector) -> D::Vector) -> Twist<D> {
    let linear = velocity_at(D::Vector::ZERO);
    let curl = (0..D::AXES).fold(D::Angular::ZERO, |curl, axis| {
        let mut arm = D::Vector::ZERO;
        arm[axis] = 1.0;
        curl + D::cross(arm, velocity_at(arm) - linear)
    });
    Twist::new(linear, curl * 0.5)
}

fn meeting_point<D: Dimension>(position: D::Vector, normal: D::Vector, shapes: [i32; 2]) -> ImpactPoint<D> {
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

fn slide_meetings_2d(body: &mut CharacterBody2D, hit: &KinematicCollision2D, into: &mut Vec<Meeting<D2>>) {
    let shapes = [shape_index!(body, hit.get_local_shape()), hit.get_collider_shape_index()];
    into.push(Meeting {
        collider: hit.get_collider_rid(),
        point: meeting_point(Bridge::import(hit.get_position()), Bridge::import(hit.get_normal()), shapes),
        collider_velocity: Bridge::import(hit.get_collider_velocity()),
        depth: hit.get_depth(),
    });
}

fn slide_meetings_3d(body: &mut CharacterBody3D, hit: &KinematicCollision3D, into: &mut Vec<Meeting<D3>>) {
    for index in 0..hit.get_collision_count() {
        macro_rules! read {
            ($getter:ident) => {
                hit.$getter().collision_index(index).done()
            };
        }
        let shapes = [shape_index!(body, read!(get_local_shape_ex)), read!(get_collider_shape_index_ex)];
        let [position, normal] = [read!(get_position_ex), read!(get_normal_ex)].map(Bridge::import);
        into.push(Meeting {
            collider: read!(get_collider_rid_ex),
            point: meeting_point(position, normal, shapes),
            collider_velocity: Bridge::import(read!(get_collider_velocity_ex)),
            depth: hit.get_depth(),
        });
    }
}

macro_rules! scene_dimension {
    ($D:ident {
        classes: $Spatial:ident, $PhysicsBody:ident, $RigidBody:ident, $Character:ident;
        server: $Server:ident, $server:ident, $ShapeQuery:ident, $RayQuery:ident, $Ball:ident;
        world: $get_world:ident;
        inverse_inertia: $get_inverse_inertia:ident;
        slides: $slide_normals:ident, $slide_meetings:ident;
    }) => {
        impl SceneDimension for $D {
            type Spatial = $Spatial;
            type PhysicsBody = $PhysicsBody;
            type RigidBody = $RigidBody;
            type Character = $Character;

            fn shared() -> &'static Shared<Self> {
                static SHARED: LazyLock<Shared<$D>> = LazyLock::new(Shared::default);
                &SHARED
            }

            fn rid_of(body: &Gd<$PhysicsBody>) -> Rid {
                body.get_rid()
            }

            fn global_transform(node: &Gd<$Spatial>) -> Transform<Self> {
                Bridge::import(node.get_global_transform())
            }

            fn set_global_transform(node: &mut Gd<$Spatial>, transform: Transform<Self>) {
                // A Node2D whose cached transform is stale tells the server of no move.
                node.get_global_transform();
                node.set_global_transform(transform.export());
            }

            fn space_of(node: &Gd<$Spatial>) -> Option<Rid> {
                Some(node.is_inside_tree().then(|| node.$get_world())??.get_space())
            }

            fn flush_transform(node: &mut Gd<$Spatial>) {
                if node.is_inside_tree() {
                    node.force_update_transform();
                }
            }

            fn view(body: Rid) -> Option<BodyView<Self>> {
                let mut server = $Server::singleton();
                let state = server.body_get_direct_state(body)?;
                // The dummy server has a state for any RID, but no space.
                Some(server.body_get_space(body)).filter(Rid::is_valid)?;
                let modes = [Mode::Static, Mode::Kinematic, Mode::Rigid, Mode::RigidLinear];
                let mode = *modes.get(server.body_get_mode(body).ord() as usize)?;
                let transform: Transform<Self> = Bridge::import(state.get_transform());
                let offset: Self::Vector = Bridge::import(state.get_center_of_mass());
                let party = if mode.is_rigid() {
                    let linear = Bridge::import(state.get_linear_velocity());
                    Party {
                        velocity: Twist::new(linear, Bridge::import(state.get_angular_velocity().into())),
                        inverse_mass: Self::Vector::ONE * state.get_inverse_mass(),
                        inverse_inertia: Bridge::import(state.$get_inverse_inertia().into()),
                    }
                } else {
                    Party::immovable(twist_of::<Self>(|arm| {
                        Bridge::import(state.get_velocity_at_local_position((offset + arm).export()))
                    }))
                };
                let tag = Tag { handle: body.to_u64(), instance: server.body_get_object_instance_id(body) };
                let (asleep, centre) = (mode.is_rigid() && state.is_sleeping(), transform.origin + offset);
                let local_centre = Bridge::import(state.get_center_of_mass_local());
                Some(BodyView { tag, mode, asleep, transform, centre, local_centre, party })
            }

            fn gravity(body: Rid) -> Self::Vector {
                let mut server = $Server::singleton();
                let state = server.body_get_direct_state(body);
                let state = state.filter(|_| !server.body_is_omitting_force_integration(body));
                state.map_or(Self::Vector::ZERO, |state| Bridge::import(state.get_total_gravity()))
            }

            fn set_transform(body: Rid, transform: Transform<Self>) {
                $Server::singleton().body_set_state(
                    body,
                    $server::BodyState::TRANSFORM,
                    &transform.export_variant(),
                );
            }

            fn set_twist(body: Rid, velocity: Twist<Self>) {
                let mut server = $Server::singleton();
                server.body_set_state(
                    body,
                    $server::BodyState::LINEAR_VELOCITY,
                    &velocity.linear.export_variant(),
                );
                server.body_set_state(
                    body,
                    $server::BodyState::ANGULAR_VELOCITY,
                    &velocity.angular.export_variant(),
                );
            }

            fn wake(body: Rid) {
                $Server::singleton().body_set_state(body, $server::BodyState::SLEEPING, &false.to_variant());
            }

            fn params(body: Rid) -> BodyParams {
                use $server::BodyParameter;
                let server = $Server::singleton();
                let [mass, bounce] = [BodyParameter::MASS, BodyParameter::BOUNCE]
                    .map(|param| server.body_get_param(body, param).try_to_relaxed().unwrap_or(0.0));
                let (layer, mask) =
                    (server.body_get_collision_layer(body), server.body_get_collision_mask(body));
                BodyParams { layer, mask, mass, bounce }
            }

            fn contact_limit(body: Rid) -> i32 {
                $Server::singleton().body_get_max_contacts_reported(body)
            }

            fn set_contact_limit(body: Rid, limit: i32) {
                $Server::singleton().body_set_max_contacts_reported(body, limit);
            }

            fn contacts(body: Rid) -> Vec<Meeting<Self>> {
                let Some(state) = $Server::singleton().body_get_direct_state(body) else { return Vec::new() };
                let contact = |index| {
                    let (own, normal) =
                        (state.get_contact_local_position(index), state.get_contact_local_normal(index));
                    let shapes =
                        [state.get_contact_local_shape(index), state.get_contact_collider_shape(index)];
                    Meeting {
                        collider: state.get_contact_collider(index),
                        point: meeting_point(Bridge::import(own), Bridge::import(normal), shapes),
                        collider_velocity: Bridge::import(
                            state.get_contact_collider_velocity_at_position(index),
                        ),
                        depth: (state.get_contact_collider_position(index) - own).dot(normal),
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
                    Slide { motion: Self::Vector::ZERO, travel: Self::Vector::ZERO, meetings: Vec::new() };
                for index in 0..character.get_slide_collision_count() {
                    let Some(hit) = character.get_slide_collision(index) else { continue };
                    if index == 0 {
                        slide.travel = Bridge::import(hit.get_travel());
                        slide.motion = Bridge::import(hit.get_travel() + hit.get_remainder());
                    }
                    $slide_meetings(character, &hit, &mut slide.meetings);
                }
                slide
            }

            fn apply_impulse(body: Rid, impulse: Twist<Self>) {
                let mut server = $Server::singleton();
                server.body_apply_central_impulse(body, impulse.linear.export());
                server.body_apply_torque_impulse(body, impulse.angular.export() as _);
            }

            fn apply_torque(body: Rid, torque: Self::Angular) {
                $Server::singleton().body_apply_torque(body, torque.export() as _);
            }

            fn shapes_in_ball(space: Rid, centre: Self::Vector, radius: f32, mask: u32) -> Vec<(Rid, i32)> {
                let Some(mut state) = $Server::singleton().space_get_direct_state(space) else {
                    return Vec::new();
                };
                let (mut ball, mut query) = ($Ball::new_gd(), $ShapeQuery::new_gd());
                ball.set_radius(radius);
                query.set_shape(&ball);
                query.set_transform(Transform::<Self>::at(centre).export());
                query.set_collision_mask(mask);
                // Godot Physics has a fixed buffer, so a crowd takes several queries.
                const BATCH: usize = 1024;
                let mut found = Vec::new();
                loop {
                    let hits = state.intersect_shape_ex(&query).max_results(BATCH as i32).done();
                    found.extend(
                        hits.iter_shared()
                            .map(|hit| (hit.at("rid").to::<Rid>(), hit.at("shape").to::<i32>())),
                    );
                    if hits.len() < BATCH {
                        return found;
                    }
                    // The buffer may have cut a body's shapes short, so those with more are asked for again.
                    let server = $Server::singleton();
                    let bodies = found.iter().map(|&(body, _)| body);
                    let mut done: Array<Rid> =
                        bodies.clone().filter(|&body| server.body_get_shape_count(body) == 1).collect();
                    if done.len() <= query.get_exclude().len() {
                        done = bodies.collect();
                    }
                    query.set_exclude(&done);
                }
            }

            fn shape_of(body: Rid, index: i32) -> (i32, Variant, Transform<Self>) {
                let server = $Server::singleton();
                let shape = server.body_get_shape(body, index);
                let transform = Bridge::import(server.body_get_shape_transform(body, index));
                (server.shape_get_type(shape).ord(), server.shape_get_data(shape), transform)
            }

            fn cast_ray(
                space: Rid,
                [from, to]: [Self::Vector; 2],
                mask: u32,
                exclude: &[Rid],
            ) -> Entry<Self> {
                let mut query = $RayQuery::create(from.export(), to.export())?;
                query.set_collision_mask(mask);
                query.set_exclude(&exclude.iter().copied().collect::<Array<Rid>>());
                let hit = $Server::singleton().space_get_direct_state(space)?.intersect_ray(&query);
                Some([Bridge::import(hit.get("position")?.to()), Bridge::import(hit.get("normal")?.to())])
            }
        }
    };
}

scene_dimension!(D2 {
    classes: Node2D, PhysicsBody2D, RigidBody2D, CharacterBody2D;
    server: PhysicsServer2D, physics_server_2d, PhysicsShapeQueryParameters2D, PhysicsRayQueryParameters2D, CircleShape2D;
    world: get_world_2d;
    inverse_inertia: get_inverse_inertia;
    slides: slide_normals_2d, slide_meetings_2d;
});

scene_dimension!(D3 {
    classes: Node3D, PhysicsBody3D, RigidBody3D, CharacterBody3D;
    server: PhysicsServer3D, physics_server_3d, PhysicsShapeQueryParameters3D, PhysicsRayQueryParameters3D, SphereShape3D;
    world: get_world_3d;
    inverse_inertia: get_inverse_inertia_tensor;
    slides: slide_normals_3d, slide_meetings_3d;
});
