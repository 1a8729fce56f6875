//! The twin 2D and 3D classes that pieces are made of.

use godot::classes::{
    CollisionObject2D, CollisionObject3D, CollisionShape2D, CollisionShape3D, ConvexPolygonShape2D,
    ConvexPolygonShape3D, RigidBody2D, RigidBody3D, Shape2D, Shape3D,
};
use godot::prelude::*;
use impetus_dynamics::Twist;
use impetus_geometry::{D2, D3, Position, Transform};

use super::Fracture;
use super::looks::Looks;
use super::node::{ImpetusFracture2D, ImpetusFracture3D};
use crate::bridge::Bridge;

/// A shape resource and where it is.
pub type Fitting<D> = (Gd<Resource>, Transform<D>);

/// Nodes that are called `body` must be physics bodies, and the others spatial.
pub trait FractureDimension: Looks {
    /// The properties that a piece takes over from the body.
    const INHERITED: &[&str];

    fn fracture(node: Gd<Node>) -> Option<Fracture<Self>>;

    fn is_collider(node: &Gd<Node>) -> bool;

    fn local_transform(node: &Gd<Node>) -> Transform<Self>;

    fn set_local_transform(node: &Gd<Node>, transform: Transform<Self, impl Position<Self::Vector>>);

    fn is_shown(node: &Gd<Node>) -> bool;

    fn show_node(node: &Gd<Node>, is_shown: bool);

    fn new_holder() -> Gd<Node>;

    fn new_hull(points: &[Self::Vector]) -> Gd<Resource>;

    /// It has a child for each shape.
    fn new_body(shapes: impl Iterator<Item = Fitting<Self>>) -> Gd<Node>;

    fn set_mass(rigid_body: &Gd<Node>, mass: f32);

    fn set_velocity(rigid_body: &Gd<Node>, velocity: Twist<Self>);

    /// The shapes that are not disabled, each with its shape owner.
    fn shapes(body: &Gd<Node>) -> Vec<(u32, Fitting<Self>)>;

    /// Returns a new shape owner.
    fn add_shape(body: &Gd<Node>, owner: &Gd<Node>, shape: Fitting<Self>) -> u32;

    fn shape_owners(body: &Gd<Node>) -> PackedInt32Array;

    fn disable_shape(body: &Gd<Node>, owner: u32, is_disabled: bool);

    fn remove_shape(body: &Gd<Node>, owner: u32);
}

macro_rules! fracture_dimension {
    ($D:ident, $Class:ident {
        nodes: $Spatial:ident, $Collider:ident, $Holder:ident, $Body:ident;
        shapes: $Shape:ident, $Hull:ident, $set_points:ident;
        inherited: $($property:literal),*;
    }) => {
        impl FractureDimension for $D {
            const INHERITED: &[&str] = &[
                "collision_layer", "collision_mask", "collision_priority", "physics_material_override",
                "gravity_scale", "linear_damp_mode", "linear_damp", "angular_damp_mode", "angular_damp",
                "continuous_cd", "can_sleep", "process_mode", $($property),*
            ];

            fn fracture(node: Gd<Node>) -> Option<Fracture<Self>> {
                Some(node.try_cast::<$Class>().ok()?.bind().open())
            }

            fn is_collider(node: &Gd<Node>) -> bool {
                node.clone().try_cast::<$Collider>().is_ok()
            }

            fn local_transform(node: &Gd<Node>) -> Transform<Self> {
                node.clone().try_cast::<$Spatial>().map_or(Transform::IDENTITY, |node| Bridge::import(node.get_transform()))
            }

            fn set_local_transform(node: &Gd<Node>, transform: Transform<Self, impl Position<Self::Vector>>) {
                node.clone().cast::<$Spatial>().set_transform(transform.export());
            }

            fn is_shown(node: &Gd<Node>) -> bool {
                node.clone().try_cast::<$Spatial>().is_ok_and(|node| node.is_visible())
            }

            fn show_node(node: &Gd<Node>, is_shown: bool) {
                node.clone().cast::<$Spatial>().set_visible(is_shown);
            }

            fn new_holder() -> Gd<Node> {
                $Spatial::new_alloc().upcast()
            }

            fn new_hull(points: &[Self::Vector]) -> Gd<Resource> {
                let mut hull = $Hull::new_gd();
                hull.$set_points(&points.iter().map(|&point| point.export()).collect());
                hull.upcast()
            }

            fn new_body(shapes: impl Iterator<Item = Fitting<Self>>) -> Gd<Node> {
                let mut body = $Body::new_alloc();
                for (shape, transform) in shapes {
                    let mut holder = $Holder::new_alloc();
                    holder.set_transform(transform.export());
                    holder.set_shape(&shape.cast::<$Shape>());
                    body.add_child(&holder);
                }
                body.upcast()
            }

            fn set_mass(rigid_body: &Gd<Node>, mass: f32) {
                rigid_body.clone().cast::<$Body>().set_mass(mass);
            }

            fn set_velocity(rigid_body: &Gd<Node>, velocity: Twist<Self>) {
                let mut body = rigid_body.clone().cast::<$Body>();
                body.set_linear_velocity(velocity.linear.export());
                body.set_angular_velocity(velocity.angular.export() as _);
            }

            fn shapes(body: &Gd<Node>) -> Vec<(u32, Fitting<Self>)> {
                let (owners, body) = (Self::shape_owners(body), &body.clone().cast::<$Collider>());
                let of_owner = |owner| {
                    let transform = Bridge::import(body.shape_owner_get_transform(owner));
                    let shapes = (0..body.shape_owner_get_shape_count(owner)).filter_map(move |index| body.shape_owner_get_shape(owner, index));
                    shapes.map(move |shape| (owner, (shape.upcast(), transform)))
                };
                let owners = owners.as_slice().iter().map(|&owner| owner as u32);
                let owners = owners.filter(|&owner| !body.shape_owner_get_owner(owner).is_some_and(|it| is_tire(&it)));
                owners.filter(|&owner| !body.is_shape_owner_disabled(owner)).flat_map(of_owner).collect()
            }

            fn add_shape(body: &Gd<Node>, owner: &Gd<Node>, (shape, transform): Fitting<Self>) -> u32 {
                let mut body = body.clone().cast::<$Collider>();
                let owner = body.create_shape_owner(owner);
                body.shape_owner_set_transform(owner, transform.export());
                body.shape_owner_add_shape(owner, &shape.cast::<$Shape>());
                owner
            }

            fn shape_owners(body: &Gd<Node>) -> PackedInt32Array {
                body.clone().cast::<$Collider>().get_shape_owners()
            }

            fn disable_shape(body: &Gd<Node>, owner: u32, is_disabled: bool) {
                body.clone().cast::<$Collider>().shape_owner_set_disabled(owner, is_disabled);
            }

            fn remove_shape(body: &Gd<Node>, owner: u32) {
                body.clone().cast::<$Collider>().remove_shape_owner(owner);
            }
        }
    };
}

fracture_dimension!(D2, ImpetusFracture2D {
    nodes: Node2D, CollisionObject2D, CollisionShape2D, RigidBody2D;
    shapes: Shape2D, ConvexPolygonShape2D, set_point_cloud;
    inherited: "modulate", "z_index", "z_as_relative", "material", "use_parent_material", "texture_filter",
        "texture_repeat", "visibility_layer";
});

fracture_dimension!(D3, ImpetusFracture3D {
    nodes: Node3D, CollisionObject3D, CollisionShape3D, RigidBody3D;
    shapes: Shape3D, ConvexPolygonShape3D, set_points;
    inherited: "axis_lock_linear_x", "axis_lock_linear_y", "axis_lock_linear_z", "axis_lock_angular_x",
        "axis_lock_angular_y", "axis_lock_angular_z";
});

/// The nodes below `root` that are `wanted`, each with its transform in that one's frame. The search goes on only
/// below those that it may `enter`.
pub fn find<D: FractureDimension>(
    root: &Gd<Node>,
    wanted: &impl Fn(&Gd<Node>) -> bool,
    enter: &impl Fn(&Gd<Node>) -> bool,
) -> Vec<(Gd<Node>, Transform<D>)> {
    let mut found = Vec::new();
    for child in root.get_children().iter_shared() {
        let transform = D::local_transform(&child);
        found.extend(wanted(&child).then(|| (child.clone(), transform)));
        if enter(&child) {
            found.extend(
                find::<D>(&child, wanted, enter).into_iter().map(|(node, inner)| (node, transform * inner)),
            );
        }
    }
    found
}

/// The meshes, polygons and sprites that show a body, and no other body.
pub fn find_looks<D: FractureDimension>(body: &Gd<Node>) -> Vec<(Gd<Node>, Transform<D>)> {
    find(body, &|node| D::is_look(node) && D::is_shown(node), &|node| {
        D::is_shown(node) && !D::is_collider(node)
    })
}

/// The shape that a tyre gives its chassis is no part of what breaks.
pub fn is_tire(holder: &Gd<Object>) -> bool {
    holder.is_class("ImpetusTire3D")
}
