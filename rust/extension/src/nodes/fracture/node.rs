//! The two classes.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::notify::NodeNotification;
use godot::classes::{Material, PackedScene, RigidBody2D, RigidBody3D};
use godot::prelude::*;
use impetus_dynamics::{MAX_MAGNITUDE, MIN_MASS};
use impetus_geometry::{D2, D3};

use super::{Fracture, Settings, State, body_of, schedule};
use crate::bridge::Bridge;
use crate::nodes::outlines::is_outlined;
use crate::nodes::statics::require_impetus;
use crate::nodes::support::{LIMIT, Shell, assign, in_editor, layer_bits, reported, require, warnings};
use crate::report::ApiError;

macro_rules! fracture {
    ($Class:ident, $D:ident {
        types: $Body:ident, $Vector:ident;
        units: $layers:ident, $metre:tt, $impulse_unit:tt;
        example: $example:tt;
        $(inner: $inner_material:ident;)?
    }) => {
        /// Breaks its parent, a rigid or static body with convex shapes, into pieces. Needs Impetus.
        ///
        /// It cuts the shapes beforehand, and the meshes, polygons and sprites below the body with them. Until a
        /// blow or a blast brings `strength`, the body stays one. A harder blow frees more pieces, nearest first,
        /// and what breaks does not stop what broke it. The pieces are rigid bodies beside the parent.
        ///
        /// ```gdscript
        #[doc = $example]
        /// fracture.piece_count = 30
        /// fracture.fractured.connect(func(pieces, _position): print(pieces.size()))
        /// $Wall.add_child(fracture)
        /// ```
        ///
        /// Pieces take over the parent's layers, physics material, surfaces, damping, gravity scale, axis
        /// locks and continuous collision, but not its script or groups. A ball, capsule or cylinder is cut
        /// from a hull with 32 sides and the same volume. A skinned mesh is cut in its rest pose. Cut faces
        /// have one repeat of a texture in each metre. Shapes may be scaled and may overlap; those that do
        /// not touch give at least one piece each.
        ///
        /// Cutting happens at the end of the frame in which the node enters the tree, and again at the first
        /// hit if the body has changed. Bodies with the same shapes, meshes and settings share one cut. Cut
        /// faces fit without a gap, so a piece that is thrown through a hole ignores the parent while it
        /// leaves, for a quarter of a second at most. A call from another thread, or while the parent's
        /// parent is not ready, acts at the end of the frame.
        #[derive(GodotClass)]
        #[class(base = Node, init, tool)]
        pub struct $Class {
            /// The impulse that a blow or a blast must bring to free a piece. Resting loads break nothing.
            ///
            /// Twice as much frees 2 pieces, 10 times 6, and 100 times 32, besides those in the striker's
            /// way. Each further layer of a thick body is a new blow. With `INF`, only `shatter()` breaks it.
            #[export(range = (0.0, 1000.0 * $metre, 0.001, or_greater, suffix = $impulse_unit))]
            #[var(set)]
            #[init(val = 20.0 * $metre)]
            strength: f32,
            /// How many pieces it is cut into. Above 1,024 it warns, and the body stays whole.
            #[export(range = (1.0, 1024.0))]
            #[var(set)]
            #[init(val = 16)]
            piece_count: i64,
            /// The same seed gives the same pieces on every machine.
            #[export]
            #[var(set)]
            seed: i64,
            /// Ready-made pieces, in place of cut ones: the rigid bodies of a scene or, if it has none, its meshes,
            /// polygons or sprites. The scene's origin is the parent's.
            ///
            /// Its bodies need convex shapes, and keep their scripts and children. The parent's own shapes
            /// and meshes may then be concave or open. The pieces of a rigid parent share its mass by volume,
            /// and bodies from a static parent keep their own. Pieces are joined across gaps of up to 3% of
            /// their size, and the editor draws those bonds.
            #[export]
            #[var(set)]
            pieces: Option<Gd<PackedScene>>,
            /// Pieces that touch bodies on these layers stay unless they are hit themselves, and hold those joined
            /// to them. With no layer, the largest part stays.
            ///
            /// Within 2 cm (2 px) counts as touching. Loose rigid bodies are no anchors. A rigid parent keeps
            /// only its largest anchored part.
            #[export($layers)]
            #[var(set)]
            anchor_mask: i64,
            $(
                /// Of the cut faces. Without one, they have the material of the mesh's first surface.
                #[export]
                #[var(set)]
                $inner_material: Option<Gd<Material>>,
            )?
            /// The time of physics after which a free piece is deleted.
            #[export(range = (0.0, 60.0, 0.001, or_greater, suffix = "s"))]
            #[var(set)]
            #[init(val = f32::INFINITY)]
            debris_lifetime: f32,
            /// The mass that the pieces of a static parent share. Those of a rigid one share its own.
            #[export(range = (0.001, 1000.0, 0.001, or_greater, exp, suffix = "kg"))]
            #[var(set)]
            #[init(val = 10.0)]
            static_mass: f32,
            state: Rc<RefCell<State<$D>>>,
            base: Base<Node>,
        }

        #[godot_api]
        impl INode for $Class {
            fn on_notification(&mut self, what: NodeNotification) {
                match what {
                    NodeNotification::ENTER_TREE => {
                        let is_outlined = is_outlined(&self.base());
                        self.base_mut().set_process_internal(is_outlined);
                        if !in_editor() {
                            let result = self.open().mount();
                            self.reported("_enter_tree", result);
                        }
                    }
                    NodeNotification::EXIT_TREE => self.open().unmount(),
                    NodeNotification::INTERNAL_PROCESS => {
                        let fracture = self.open();
                        let _reentry = self.base_mut();
                        fracture.preview();
                    }
                    _ => {}
                }
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                let fault = self.state.try_borrow().ok().and_then(|state| state.fault.clone());
                warnings([body_of::<$D>(&self.base()).map(drop), require_impetus::<$D>(), fault.map(ApiError::new).map_or(Ok(()), Err)])
            }
        }

        #[godot_api]
        impl $Class {
            /// Emitted each time that pieces are freed, once they are in the tree and on their way. `position`
            /// is where the blow fell.
            #[signal]
            fn fractured(pieces: Array<Gd<$Body>>, position: $Vector);

            /// Strikes the body at a global `position`. Up to `strength`, the impulse pushes it as a whole. Any
            /// more frees pieces, and throws them.
            #[func(gd_self)]
            fn damage(this: Gd<Self>, position: $Vector, impulse: $Vector) {
                let (id, fracture) = (this.instance_id(), this.bind().open());
                reported::<Self, _>(Some(id), "damage", fracture.damage(Bridge::import(position), Bridge::import(impulse)));
            }

            /// Frees all the pieces, which go on as the body moved. The parent is then hidden and collides no more.
            #[func(gd_self)]
            fn shatter(this: Gd<Self>) {
                let (id, fracture) = (this.instance_id(), this.bind().open());
                reported::<Self, _>(Some(id), "shatter", fracture.shatter());
            }

            /// Whether it has lost any piece.
            #[func]
            fn is_broken(&self) -> bool {
                self.open().is_broken()
            }

            #[func]
            fn set_strength(&mut self, strength: f32) {
                assign!(self.strength = strength, LIMIT => self.changed());
            }

            #[func]
            fn set_piece_count(&mut self, count: i64) {
                if self.reported("piece_count", require(count > 0, "the value is below 1")).is_some() {
                    self.piece_count = count;
                    self.changed();
                }
            }

            #[func]
            fn set_seed(&mut self, seed: i64) {
                self.seed = seed;
                self.changed();
            }

            #[func]
            fn set_pieces(&mut self, pieces: Option<Gd<PackedScene>>) {
                self.pieces = pieces;
                self.changed();
            }

            $(
                #[func]
                fn set_inner_material(&mut self, material: Option<Gd<Material>>) {
                    self.$inner_material = material;
                    self.changed();
                }
            )?

            #[func]
            fn set_anchor_mask(&mut self, mask: i64) {
                self.anchor_mask = layer_bits(mask);
            }

            #[func]
            fn set_debris_lifetime(&mut self, time: f32) {
                assign!(self.debris_lifetime = time, LIMIT);
            }

            #[func]
            fn set_static_mass(&mut self, mass: f32) {
                assign!(self.static_mass = mass, MIN_MASS..=MAX_MAGNITUDE);
            }
        }

        impl $Class {
            pub fn open(&self) -> Fracture<$D> {
                let Self { strength, seed, debris_lifetime, static_mass, .. } = *self;
                let settings = Settings {
                    strength,
                    piece_count: self.piece_count as usize,
                    seed,
                    pieces: self.pieces.clone(),
                    anchor_mask: self.anchor_mask as u32,
                    inner_material: None$(.or(self.$inner_material.clone()))?,
                    debris_lifetime,
                    static_mass,
                };
                Fracture { node: self.base().clone(), settings, state: self.state.clone() }
            }

            fn changed(&self) {
                if self.base().is_inside_tree() && !in_editor() {
                    schedule::<$D>(self.base().instance_id());
                }
            }
        }
    };
}

fracture!(ImpetusFracture2D, D2 {
    types: RigidBody2D, Vector2;
    units: flags_2d_physics, 100.0, "kg·px/s";
    example: " var fracture := ImpetusFracture2D.new()";
});

fracture!(ImpetusFracture3D, D3 {
    types: RigidBody3D, Vector3;
    units: flags_3d_physics, 1.0, "N·s";
    example: " var fracture := ImpetusFracture3D.new()";
    inner: inner_material;
});
