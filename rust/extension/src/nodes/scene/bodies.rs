//! Reads and pushes a body through its server.

use godot::classes::{PhysicsServer2D, PhysicsServer3D, physics_server_2d, physics_server_3d};
use godot::prelude::*;
use impetus_dynamics::{Filter, ImpactBody, Mode, Tag, Twist};
use impetus_geometry::{
    D2, D3, Dimension, Linear, Matrix, Pose, Transform, WorldPoint, WorldPose, WorldTransform,
};

use super::{ShapeDimension, step_length};
use crate::backend::GodotDimension;
use crate::bridge::Bridge;
use crate::servers::BODY_MODES;

/// A body as its server describes it.
pub struct BodyView<D: Dimension> {
    pub tag: Tag,
    pub mode: Mode,
    pub asleep: bool,
    pub transform: WorldTransform<D>,
    /// In the world.
    pub centre: WorldPoint<D>,
    /// In its own coordinates.
    pub local_centre: D::Vector,
    /// Its velocity includes that of its surface.
    pub impact_body: ImpactBody<D>,
}

impl<D: Dimension> BodyView<D> {
    pub fn pose(&self) -> WorldPose<D> {
        self.transform.split().map_or(Pose::at(self.transform.origin), |(pose, _)| pose)
    }

    /// What the transform does besides the pose.
    pub fn stretch(&self) -> D::Matrix {
        self.transform.split().map_or(D::Matrix::IDENTITY, |(_, stretch)| stretch)
    }
}

/// The parameters of a body that no step changes.
pub struct BodyParams {
    pub filter: Filter,
    pub mass: f32,
    pub bounce: f32,
}

pub trait BodyDimension: GodotDimension {
    /// `None`, silently, unless it is a live body in a space.
    fn view(body: Rid) -> Option<BodyView<Self>>;

    /// What its next step will add to its velocity each second.
    fn gravity(body: Rid) -> Self::Vector;

    fn set_transform(body: Rid, transform: WorldTransform<Self>);

    fn set_twist(body: Rid, velocity: Twist<Self>);

    fn wake(body: Rid);

    fn put_to_sleep(body: Rid);

    fn params(body: Rid) -> BodyParams;

    /// The shape's type, data and transform in its body.
    fn shape_of(body: Rid, index: i32) -> (i32, Variant, Transform<Self>);

    /// About the centre of mass.
    fn apply_impulse(body: Rid, impulse: Twist<Self>);

    /// Throughout the next step.
    fn apply_torque(body: Rid, torque: Self::Angular);

    /// Gives a rigid body an impulse about its centre of mass, even if it was made or unfrozen in this tick.
    fn push(view: &BodyView<Self>, mass: f32, impulse: Twist<Self>) {
        // Until its next step, Godot Physics moves such a body as if it had its old mass, and no inertia.
        let (body, mass_error) = (Rid::new(view.tag.handle), mass * view.impact_body.inverse_mass[0]);
        let linear = if mass_error > 0.0 { impulse.linear / mass_error } else { impulse.linear };
        Self::apply_impulse(body, Twist { linear, ..impulse });
        if Self::apply_inertia(view.impact_body.inverse_inertia, impulse.angular) == Self::Angular::ZERO {
            Self::apply_torque(body, impulse.angular / step_length());
        }
    }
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

macro_rules! body_dimension {
    ($D:ident, $Server:ident, $server:ident, $get_inverse_inertia:ident) => {
        impl BodyDimension for $D {
            fn view(body: Rid) -> Option<BodyView<Self>> {
                let mut server = $Server::singleton();
                let state = server.body_get_direct_state(body)?;
                // The dummy server has a state for any RID, but no space.
                Some(server.body_get_space(body)).filter(Rid::is_valid)?;
                let mode = *BODY_MODES.get(server.body_get_mode(body).ord() as usize)?;
                let transform: WorldTransform<Self> = Bridge::import(state.get_transform());
                let offset: Self::Vector = Bridge::import(state.get_center_of_mass());
                let impact_body = if mode.is_rigid() {
                    let linear = Bridge::import(state.get_linear_velocity());
                    ImpactBody {
                        velocity: Twist::new(linear, Bridge::import(state.get_angular_velocity().into())),
                        inverse_mass: Self::Vector::ONE * state.get_inverse_mass(),
                        inverse_inertia: Bridge::import(state.$get_inverse_inertia().into()),
                    }
                } else {
                    ImpactBody::immovable(twist_of::<Self>(|arm| {
                        Bridge::import(state.get_velocity_at_local_position((offset + arm).export()))
                    }))
                };
                let tag = Tag { handle: body.to_u64(), instance: server.body_get_object_instance_id(body) };
                let (asleep, centre) = (mode.is_rigid() && state.is_sleeping(), transform.origin + offset);
                let local_centre = Bridge::import(state.get_center_of_mass_local());
                Some(BodyView { tag, mode, asleep, transform, centre, local_centre, impact_body })
            }

            fn gravity(body: Rid) -> Self::Vector {
                let mut server = $Server::singleton();
                let state = server.body_get_direct_state(body);
                let state = state.filter(|_| !server.body_is_omitting_force_integration(body));
                state.map_or(Self::Vector::ZERO, |state| Bridge::import(state.get_total_gravity()))
            }

            fn set_transform(body: Rid, transform: WorldTransform<Self>) {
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

            fn put_to_sleep(body: Rid) {
                $Server::singleton().body_set_state(body, $server::BodyState::SLEEPING, &true.to_variant());
            }

            fn params(body: Rid) -> BodyParams {
                use $server::BodyParameter;
                let server = $Server::singleton();
                let [mass, bounce] = [BodyParameter::MASS, BodyParameter::BOUNCE]
                    .map(|param| server.body_get_param(body, param).try_to_relaxed().unwrap_or(0.0));
                let (layer, mask) =
                    (server.body_get_collision_layer(body), server.body_get_collision_mask(body));
                BodyParams { filter: Filter { layer, mask }, mass, bounce }
            }

            fn shape_of(body: Rid, index: i32) -> (i32, Variant, Transform<Self>) {
                let server = $Server::singleton();
                let shape = server.body_get_shape(body, index);
                let transform = Bridge::import(server.body_get_shape_transform(body, index));
                let (ordinal, data) = Self::shape_data(shape);
                (ordinal, data, transform)
            }

            fn apply_impulse(body: Rid, impulse: Twist<Self>) {
                let mut server = $Server::singleton();
                server.body_apply_central_impulse(body, impulse.linear.export());
                server.body_apply_torque_impulse(body, impulse.angular.export() as _);
            }

            fn apply_torque(body: Rid, torque: Self::Angular) {
                $Server::singleton().body_apply_torque(body, torque.export() as _);
            }
        }
    };
}

body_dimension!(D2, PhysicsServer2D, physics_server_2d, get_inverse_inertia);
body_dimension!(D3, PhysicsServer3D, physics_server_3d, get_inverse_inertia_tensor);
