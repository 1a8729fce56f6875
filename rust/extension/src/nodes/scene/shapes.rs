//! The shapes of a body's or an area's node.

use godot::classes::{CollisionObject2D, CollisionObject3D, PhysicsServer2D, PhysicsServer3D};
use godot::prelude::*;
use impetus_geometry::{D2, D3, Dimension, Transform};

use crate::backend::GodotDimension;
use crate::bridge::Bridge;

pub struct OwnedShape<D: Dimension> {
    /// The node that gave it, such as a `CollisionShape3D`.
    pub holder: Option<InstanceId>,
    /// In the server.
    pub index: usize,
    pub rid: Rid,
    pub transform: Transform<D>,
    pub disabled: bool,
}

pub trait ShapeDimension: GodotDimension {
    /// None unless the node is a collision object.
    fn shapes_of(node: &Gd<Node>) -> Vec<OwnedShape<Self>>;

    /// Its type and data.
    fn shape_data(shape: Rid) -> (i32, Variant);
}

macro_rules! shape_dimension {
    ($D:ident, $Object:ident, $Server:ident) => {
        impl ShapeDimension for $D {
            fn shapes_of(node: &Gd<Node>) -> Vec<OwnedShape<Self>> {
                let Ok(object) = node.clone().try_cast::<$Object>() else { return Vec::new() };
                let mut shapes = Vec::new();
                for owner in object.get_shape_owners().as_slice().iter().map(|&owner| owner as u32) {
                    shapes.extend((0..object.shape_owner_get_shape_count(owner)).filter_map(|part| {
                        Some(OwnedShape {
                            holder: object.shape_owner_get_owner(owner).map(|holder| holder.instance_id()),
                            index: object.shape_owner_get_shape_index(owner, part) as usize,
                            rid: object.shape_owner_get_shape(owner, part)?.get_rid(),
                            transform: Bridge::import(object.shape_owner_get_transform(owner)),
                            disabled: object.is_shape_owner_disabled(owner),
                        })
                    }));
                }
                shapes
            }

            fn shape_data(shape: Rid) -> (i32, Variant) {
                let server = $Server::singleton();
                let (ordinal, data) = (server.shape_get_type(shape).ord(), server.shape_get_data(shape));
                let is_capsule =
                    Self::SHAPE_TYPES.iter().any(|kind| kind.ordinal == ordinal && kind.name == "capsule");
                match data.try_to::<Vector2>() {
                    // Godot Physics takes a 2D capsule as its radius and height, and gives it back the other way round.
                    Ok(size) if is_capsule => {
                        (ordinal, Vector2::new(size.x.min(size.y), size.x.max(size.y)).to_variant())
                    }
                    _ => (ordinal, data),
                }
            }
        }
    };
}

shape_dimension!(D2, CollisionObject2D, PhysicsServer2D);
shape_dimension!(D3, CollisionObject3D, PhysicsServer3D);
