//! `VelocityTracker`: the velocity that a body had before it hit something.

mod samples;

use std::sync::atomic::{AtomicBool, Ordering};

use godot::classes::notify::NodeNotification;
use godot::classes::{CanvasItem, Engine};
use godot::prelude::*;
use impetus_dynamics::Twist;
use impetus_geometry::{D2, D3, Dimension, Linear, WorldPoint};
pub use samples::{admit, is_sampling, sample, samples, start_sampling};

use super::scene::SceneDimension;
use super::support::{in_editor, reported};
use crate::bridge::Bridge;
use crate::report::ApiError;

/// Whether a tracker has entered the tree, or the lack of one has been reported.
static HAS_AUTOLOAD: AtomicBool = AtomicBool::new(false);
static HAS_COMPLAINED: AtomicBool = AtomicBool::new(false);

/// A body's motion before the last step.
#[derive(Default)]
struct Previous<D: Dimension> {
    velocity: Twist<D>,
    /// The centre of mass, in the world and in the body's own coordinates.
    centre: WorldPoint<D>,
    local_centre: D::Vector,
}

impl<D: SceneDimension> Previous<D> {
    /// `None` unless it is a body of this dimension.
    fn of(body: &Variant) -> Option<Self> {
        let rid = match body.get_type() {
            VariantType::RID => body.to(),
            VariantType::OBJECT => D::rid_of(&body.try_to().ok()?),
            _ => return None,
        };
        if D::is_selected() { Self::on_impetus(rid) } else { Self::fallback(rid) }
    }

    fn on_impetus(rid: Rid) -> Option<Self> {
        let (server, handle) = (D::server(), Bridge::import(rid));
        let body = server.body(handle).ok()?;
        let (world, id) = server.locate(handle).ok()?;
        let (centre, local_centre) = (body.centre_of_mass(), body.local_centre_of_mass());
        Some(Self { velocity: world.previous_velocity(id), centre, local_centre })
    }

    fn fallback(rid: Rid) -> Option<Self> {
        let view = D::view(rid)?;
        let velocity = if HAS_AUTOLOAD.load(Ordering::Relaxed) {
            samples::<D>().previous(&view).velocity
        } else {
            if !HAS_COMPLAINED.swap(true, Ordering::Relaxed) {
                refuse(
                    "get_previous_velocity",
                    "on this physics engine it needs addons/impetus/velocity_tracker.tscn as an autoload, and \
                     returns the current velocity without it",
                );
            }
            view.impact_body.velocity
        };
        Some(Self { velocity, centre: view.centre, local_centre: view.local_centre })
    }

    fn at(&self, body: &Variant, position: &Variant) -> Variant {
        let position = WorldPoint::<D>::import_variant(position);
        let velocity =
            reported::<VelocityTracker, _>(None, "get_previous_velocity_at", position).map(|position| {
                // Between ticks the server is a step ahead of the nodes that the position was taken from.
                let node = body.try_to::<Gd<Node>>().ok().filter(|node| node.is_inside_tree());
                let node = node.filter(|_| !Engine::singleton().is_in_physics_frame());
                let shown = node.and_then(|node| node.try_cast().ok()).map(|node| D::global_transform(&node));
                self.velocity
                    .at(position
                        - shown.map_or(self.centre, |shown| shown.transform_point(self.local_centre)))
            });
        velocity.unwrap_or(D::Vector::ZERO).export_variant()
    }
}

enum Either {
    Flat(Previous<D2>),
    Solid(Previous<D3>),
}

impl Either {
    /// What is not a body stands still, in 2D if it is a 2D node or `flat` says so.
    fn of(body: &Variant, flat: bool) -> Self {
        let found = Previous::of(body).map(Self::Solid).or_else(|| Previous::of(body).map(Self::Flat));
        found.unwrap_or_else(|| {
            if flat || body.try_to::<Gd<CanvasItem>>().is_ok() {
                Self::Flat(Previous::default())
            } else {
                Self::Solid(Previous::default())
            }
        })
    }
}

/// The linear velocity for a caller that has named the dimension.
fn typed<D: SceneDimension, Other: SceneDimension>(member: &str, body: &Variant) -> D::GodotVector {
    let previous = Previous::<D>::of(body);
    if previous.is_none() && Previous::<Other>::of(body).is_some() {
        refuse(member, &format!("the body is a {} one", Other::SUFFIX));
    }
    previous.unwrap_or_default().velocity.linear.export()
}

fn refuse(member: &str, cause: &str) {
    reported::<VelocityTracker, ()>(None, member, Err(ApiError::new(cause)));
}

/// Tells how fast a body was moving before it hit something.
///
/// After a collision, `linear_velocity` has already changed. These static functions give the velocity that a
/// body carried into the last physics step: after script writes and impulses, before gravity, forces and
/// contacts. They read the same in `_integrate_forces`, `body_entered`, `_physics_process` and `_process`.
///
/// On Impetus they need no set-up. On other engines this node must be an autoload, which enabling the Impetus
/// plugin adds as `ImpetusVelocities`.
///
/// ```gdscript
/// func _on_body_entered(other):
///     var closing = VelocityTracker.get_previous_velocity(self) - VelocityTracker.get_previous_velocity(other)
///     print("Hit at ", closing.length())
/// ```
///
/// `addons/impetus/velocity_tracker.tscn`, or a script that extends this class, also works as that autoload,
/// under any name that is not a class name. Without it you get one error and the current velocity. A body
/// without a node is sampled from the first time that it is asked about.
#[derive(GodotClass)]
#[class(base = Node, init, tool)]
pub struct VelocityTracker {
    base: Base<Node>,
}

#[godot_api]
impl INode for VelocityTracker {
    // A script that extends the class replaces its virtuals, but not its notifications.
    fn on_notification(&mut self, what: NodeNotification) {
        if what == NodeNotification::ENTER_TREE && !in_editor() {
            HAS_AUTOLOAD.store(true, Ordering::Relaxed);
            start_sampling::<D2>(&self.base());
            start_sampling::<D3>(&self.base());
        }
    }
}

#[godot_api]
impl VelocityTracker {
    /// The linear velocity of `body`, a physics body node or a body's RID, as a `Vector3` or a `Vector2`.
    ///
    /// For a kinematic body it is that step's motion over the step's length, for a static one its constant
    /// velocity, and for one that has not been stepped yet its current velocity. It is zero for a sleeping
    /// body and for anything that is null, freed or not a body.
    #[func]
    fn get_previous_velocity(body: Variant) -> Variant {
        match Either::of(&body, false) {
            Either::Flat(previous) => previous.velocity.linear.export_variant(),
            Either::Solid(previous) => previous.velocity.linear.export_variant(),
        }
    }

    /// Like `get_previous_velocity`, but always a `Vector2`.
    #[func]
    fn get_previous_velocity_2d(body: Variant) -> Vector2 {
        typed::<D2, D3>("get_previous_velocity_2d", &body)
    }

    /// Like `get_previous_velocity`, but always a `Vector3`.
    #[func]
    fn get_previous_velocity_3d(body: Variant) -> Vector3 {
        typed::<D3, D2>("get_previous_velocity_3d", &body)
    }

    /// The angular velocity of `body` in radians a second: a `Vector3` in 3D, and a `float` in 2D.
    #[func]
    fn get_previous_angular_velocity(body: Variant) -> Variant {
        match Either::of(&body, false) {
            Either::Flat(previous) => previous.velocity.angular.export_variant(),
            Either::Solid(previous) => previous.velocity.angular.export_variant(),
        }
    }

    /// The velocity of the point of `body` that is at a global `position`, spin included.
    #[func]
    fn get_previous_velocity_at(body: Variant, position: Variant) -> Variant {
        match Either::of(&body, position.get_type() == VariantType::VECTOR2) {
            Either::Flat(previous) => previous.at(&body, &position),
            Either::Solid(previous) => previous.at(&body, &position),
        }
    }
}
