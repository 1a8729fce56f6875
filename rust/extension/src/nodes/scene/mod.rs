//! Godot's twin 2D and 3D classes behind one trait. These calls use only the standard API, so they work on
//! any engine. None may be made while the server is locked.

mod bodies;
mod contacts;
mod queries;
mod shapes;

use godot::classes::{Engine, PhysicsBody2D, PhysicsBody3D, RigidBody2D, RigidBody3D};
use godot::prelude::*;
use impetus_geometry::{D2, D3, WorldTransform};

pub use self::bodies::{BodyDimension, BodyView};
pub use self::contacts::{ContactDimension, Footing, ReportedContact, Slide};
pub use self::queries::QueryDimension;
pub use self::shapes::{OwnedShape, ShapeDimension};
use crate::bridge::Bridge;

/// All that a node's logic needs of a dimension. Its own members are those about nodes.
pub trait SceneDimension: BodyDimension + ContactDimension + QueryDimension + ShapeDimension {
    /// `Node2D` or `Node3D`.
    type Spatial: Inherits<Node> + Inherits<Object>;
    type PhysicsBody: Inherits<Node> + Inherits<Object>;
    type RigidBody: Inherits<Node> + Inherits<Object>;

    fn rid_of(body: &Gd<Self::PhysicsBody>) -> Rid;

    fn global_transform(node: &Gd<Self::Spatial>) -> WorldTransform<Self>;

    fn set_global_transform(node: &mut Gd<Self::Spatial>, transform: WorldTransform<Self>);

    /// Of a node in the tree.
    fn space_of(node: &Gd<Self::Spatial>) -> Option<Rid>;

    /// Sends a node's latest move to the server now, rather than later in the frame.
    fn flush_transform(node: &mut Gd<Self::Spatial>);
}

/// Seconds that the next step will take.
pub fn step_length() -> f32 {
    let engine = Engine::singleton();
    (engine.get_time_scale() as f32 / engine.get_physics_ticks_per_second() as f32).max(f32::EPSILON)
}

macro_rules! scene_dimension {
    ($D:ident, $Spatial:ident, $PhysicsBody:ident, $RigidBody:ident, $get_world:ident) => {
        impl SceneDimension for $D {
            type Spatial = $Spatial;
            type PhysicsBody = $PhysicsBody;
            type RigidBody = $RigidBody;

            fn rid_of(body: &Gd<$PhysicsBody>) -> Rid {
                body.get_rid()
            }

            fn global_transform(node: &Gd<$Spatial>) -> WorldTransform<Self> {
                Bridge::import(node.get_global_transform())
            }

            fn set_global_transform(node: &mut Gd<$Spatial>, transform: WorldTransform<Self>) {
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
        }
    };
}

scene_dimension!(D2, Node2D, PhysicsBody2D, RigidBody2D, get_world_2d);
scene_dimension!(D3, Node3D, PhysicsBody3D, RigidBody3D, get_world_3d);
