//! `ImpetusSurface2D` and `ImpetusSurface3D`.

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use impetus_dynamics::{InputError, Surface};
use impetus_geometry::{D2, D3, Dimension};
use impetus_server::Handle;

use super::{ImpetusMaterial, Source, face_counts, pending};
use crate::bridge::Bridge;
use crate::nodes::scene::SceneDimension;
use crate::nodes::statics::require_impetus;
use crate::nodes::support::{Shell, in_editor, require, warnings};
use crate::report::{ApiError, Result};

/// A node's body, and its parent if that is one of the body's shapes.
fn place_of<D: SceneDimension>(node: &Node) -> Result<(Gd<D::PhysicsBody>, Option<InstanceId>)> {
    let is_holder = |parent: &Gd<Node>| {
        ["CollisionShape", "CollisionPolygon"]
            .iter()
            .any(|stem| parent.is_class(&format!("{stem}{}", D::SUFFIX)))
    };
    let holder = node.get_parent().filter(is_holder);
    let body = holder.as_deref().unwrap_or(node).get_parent().and_then(|body| body.try_cast().ok());
    let fault = || {
        ApiError::new(format_args!("it only works on a PhysicsBody{}, or on one of its shapes", D::SUFFIX))
    };
    Ok((body.ok_or_else(fault)?, holder.map(|holder| holder.instance_id())))
}

/// Of the shapes that a node is for. There are none until it is in the tree, on Impetus.
fn faces_under<D: SceneDimension>(node: &Node) -> Vec<usize> {
    let place = place_of::<D>(node).ok().filter(|_| node.is_inside_tree() && D::is_selected());
    let Some((body, holder)) = place else { return Vec::new() };
    let shapes = D::shapes_of(&body.clone().upcast()).into_iter();
    let own = Vec::from_iter(
        shapes.filter(|shape| holder.is_none() || shape.holder == holder).map(|own| own.index),
    );
    face_counts::<D>(Bridge::import(D::rid_of(&body)), &own)
}

fn check_faces(indices: &[u8], material_count: usize, face_counts: &[usize]) -> Result {
    if let Some(index) = indices.iter().find(|&&index| usize::from(index) >= material_count) {
        return Err(ApiError::new(format_args!(
            "the index {index} is out of range: face_materials has {material_count}"
        )));
    }
    match face_counts.iter().max() {
        Some(faces) if !indices.is_empty() && !face_counts.contains(&indices.len()) => Err(ApiError::new(
            format_args!("face_indices has {} entries, but the shape has {faces} faces", indices.len()),
        )),
        _ => Ok(()),
    }
}

macro_rules! surface {
    ($Class:ident, $D:ident, $Vector:ident, $speed_unit:tt) => {
        /// Gives a material or a belt to its parent: a collision shape or polygon, or a body for all its shapes.
        ///
        /// A face's material wins over its shape's, that over its body's, and that over the body's
        /// `physics_material_override`. Needs Impetus.
        ///
        /// ```gdscript
        /// $Road/IcyPatch/Surface.material = preload("ice.tres")
        /// $Conveyor/Surface.velocity.x = 2.0
        /// ```
        #[derive(GodotClass)]
        #[class(base = Node, init, tool)]
        pub struct $Class {
            /// What the shape is made of. With `null`, what its body is made of.
            #[export]
            #[var(set)]
            material: Option<Gd<ImpetusMaterial>>,
            /// The materials that `face_indices` chooses from. A `null` stands for `material`.
            #[export]
            #[var(set)]
            face_materials: Array<Option<Gd<ImpetusMaterial>>>,
            /// An index into `face_materials` for each triangle of a mesh, cell of a height map or segment in 2D.
            /// In the tree, set `face_materials` first.
            #[export]
            #[var(set)]
            face_indices: PackedByteArray,
            /// The velocity of a belt on the surface, in the shape's axes. It also works on a body that moves.
            #[export]
            #[var(set, hint = NONE, hint_string = $speed_unit)]
            velocity: $Vector,
            body: Option<Handle>,
            /// Whether it has said that its faces do not fit.
            has_complained: bool,
            base: Base<Node>,
        }

        #[godot_api]
        impl INode for $Class {
            fn on_notification(&mut self, what: NodeNotification) {
                match what {
                    NodeNotification::ENTER_TREE if !in_editor() => {
                        let result = self.enter();
                        self.has_complained = self.reported("_enter_tree", result).is_none();
                    }
                    NodeNotification::EXIT_TREE => self.leave(),
                    _ => {}
                }
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                warnings([
                    place_of::<$D>(&self.base()).map(drop),
                    check_faces(
                        self.face_indices.as_slice(),
                        self.face_materials.len(),
                        &faces_under::<$D>(&self.base()),
                    ),
                    require(
                        self.face_materials.len() <= 256,
                        "only the first 256 face materials can be used",
                    ),
                ])
            }
        }

        #[godot_api]
        impl $Class {
            #[func]
            fn set_material(&mut self, material: Option<Gd<ImpetusMaterial>>) {
                self.material = material;
                self.changed();
            }

            #[func]
            fn set_face_materials(&mut self, materials: Array<Option<Gd<ImpetusMaterial>>>) {
                let indices = if self.body.is_some() && !self.has_complained {
                    self.face_indices.as_slice()
                } else {
                    &[]
                };
                if self.reported("face_materials", check_faces(indices, materials.len(), &[])).is_some() {
                    self.face_materials = materials;
                    self.changed();
                }
            }

            #[func]
            fn set_face_indices(&mut self, indices: PackedByteArray) {
                let result = self.body.map_or(Ok(()), |_| self.check(&indices));
                if self.reported("face_indices", result).is_some() {
                    (self.face_indices, self.has_complained) = (indices, false);
                    self.changed();
                }
            }

            #[func]
            fn set_velocity(&mut self, velocity: $Vector) {
                let result = InputError::check("the value", <$D as Dimension>::Vector::import(velocity));
                if self.reported("velocity", result.map_err(Into::into)).is_some() {
                    self.velocity = velocity;
                    self.changed();
                }
            }
        }

        impl $Class {
            fn enter(&mut self) -> Result {
                let (body, holder) = place_of::<$D>(&self.base())?;
                require_impetus::<$D>()?;
                let (body, node): (Handle, _) =
                    (Bridge::import($D::rid_of(&body)), self.base().instance_id());
                pending::<$D>().sources.entry(body.0).or_default().push(Source {
                    node,
                    holder,
                    read: Self::read,
                });
                self.body = Some(body);
                self.changed();
                self.check(&self.face_indices)
            }

            fn leave(&mut self) {
                let Some(Handle(body)) = self.body.take() else { return };
                let (mut waiting, node) = (pending::<$D>(), self.base().instance_id());
                waiting.bodies.insert(body);
                let sources = waiting.sources.entry(body).or_default();
                sources.iter().rposition(|source| source.node == node).map(|place| sources.remove(place));
                if sources.is_empty() {
                    waiting.sources.remove(&body);
                }
            }

            fn check(&self, indices: &PackedByteArray) -> Result {
                let counts = if indices.is_empty() { Vec::new() } else { faces_under::<$D>(&self.base()) };
                check_faces(indices.as_slice(), self.face_materials.len(), &counts)
            }

            fn changed(&mut self) {
                pending::<$D>().bodies.extend(self.body.map(|body| body.0));
                self.base_mut().update_configuration_warnings();
            }

            /// Faces that do not fit are left out.
            fn read(node: InstanceId, face_counts: &[usize]) -> Surface<$D> {
                let Ok(mut node) = Gd::<Self>::try_from_instance_id(node) else { return Surface::default() };
                let mut this = node.bind_mut();
                let result =
                    check_faces(this.face_indices.as_slice(), this.face_materials.len(), face_counts);
                let fits = result.is_ok();
                if !std::mem::replace(&mut this.has_complained, !fits) {
                    this.reported("face_indices", result);
                }
                let value_of =
                    |material: Option<Gd<ImpetusMaterial>>| material.as_ref().map(ImpetusMaterial::watched);
                Surface {
                    owner: this.owner_id(),
                    material: value_of(this.material.clone()),
                    face_materials: this.face_materials.iter_shared().map(value_of).collect(),
                    face_indices: if fits { this.face_indices.as_slice().into() } else { Default::default() },
                    velocity: Bridge::import(this.velocity),
                }
            }
        }
    };
}

surface!(ImpetusSurface2D, D2, Vector2, "suffix:px/s");
surface!(ImpetusSurface3D, D3, Vector3, "suffix:m/s");
