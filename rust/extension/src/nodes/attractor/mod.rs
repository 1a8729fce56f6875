//! `BodyAttractor2D` and `BodyAttractor3D`.

mod field;

use godot::classes::notify::{CanvasItemNotification, Node3DNotification};
use godot::classes::{PhysicsServer2D, PhysicsServer3D};
use godot::prelude::*;
use impetus_dynamics::{Attraction, Attractor, FieldFalloff, InputError};
use impetus_geometry::{D2, D3, Dimension, Position, Transform, WorldPoint};
use impetus_server::Handle;

use self::field::FieldDimension;
use super::enums::{HasEnum, Ordinal, register_enum};
use super::outlines::{ATTRACTOR_COLOUR, draw_radius, is_outlined};
use super::scene::SceneDimension;
use super::support::{ANY, NOT_NEGATIVE, Shell, assign, in_editor, layer_bits, require, warnings};
use crate::backend::GodotDimension;
use crate::bridge::Bridge;
use crate::report::{ApiError, Result};

const FALLOFFS: [FieldFalloff; 3] =
    [FieldFalloff::Constant, FieldFalloff::Linear, FieldFalloff::InverseSquare];

pub fn register_enums() {
    let values = [
        ("CONSTANT", "Full strength from the core to the radius."),
        ("LINEAR", "The strength is 1 - distance / radius."),
        ("INVERSE_SQUARE", "The strength is (core radius / distance)², like gravity."),
    ];
    register_enum::<BodyAttractor2D>(&values);
    register_enum::<BodyAttractor3D>(&values);
}

fn problems(attraction: &Attraction) -> PackedStringArray {
    let has_core = attraction.core_radius > 0.0;
    warnings([
        require(attraction.mask != 0, "its collision mask is empty, so it reaches nothing"),
        require(attraction.core_radius < attraction.radius, "its core_radius is not smaller than its radius"),
        require(
            has_core || attraction.falloff != FieldFalloff::InverseSquare,
            "inverse-square falloff is measured from core_radius, so with no core it pulls nothing",
        ),
    ])
}

macro_rules! body_attractor {
    ($Class:ident, $D:ident {
        base: $Base:ident, $IBase:ident, $Vector:ident, $Server:ident, $redraw:ident;
        notifications: $Notification:ident, $NEW_WORLD:ident;
        units: $layers:ident, $metre:tt, $length_unit:tt;
        radii: $radius:tt, $core_radius:tt;
        strength: $strength:tt;
        $(draws_on: $DRAW:ident;)?
    }) => {
        impl FieldDimension for $D {
            fn local_transform(node: &Gd<$Base>) -> Option<Transform<Self>> {
                (!node.is_set_as_top_level()).then(|| Bridge::import(node.get_transform()))
            }

            fn omits_forces(body: Rid) -> bool {
                $Server::singleton().body_is_omitting_force_integration(body)
            }

            fn apply_force(body: Rid, force: Self::Vector, offset: Option<Self::Vector>) {
                let mut server = $Server::singleton();
                match offset {
                    Some(offset) => server.body_apply_force_ex(body, force.export()).position(offset.export()).done(),
                    None => server.body_apply_central_force(body, force.export()),
                }
            }
        }

        /// A gravity well or a magnet: it pulls the rigid bodies within a radius toward itself.
        ///
        /// It acts on centres of mass, ignores `gravity_scale`, and adds to gravity and to other attractors.
        /// It never pulls its parent, the nearest physics body above it, which feels the opposite force. On
        /// Impetus a pile in a steady field falls asleep. The node's scale has no effect.
        ///
        /// ```gdscript
        /// $Magnet.strength *= 3.0
        /// $Magnet.drag = 2.0  # So that what it catches settles.
        /// $Magnet.enabled = Input.is_action_pressed("ui_accept")
        /// ```
        ///
        /// It leaves out bodies with `custom_integrator`. It works while its parent sleeps, and an unbalanced
        /// reaction wakes the parent. `drag` has no reaction.
        #[derive(GodotClass)]
        #[class(base = $Base, init, tool)]
        pub struct $Class {
            /// Whether it pulls. Changing this or any other property wakes the bodies in range.
            #[export]
            #[var(set)]
            #[init(val = true)]
            enabled: bool,
            /// How far it reaches, measured to a body's centre of mass.
            #[export(range = (0.0, 20.0 * $metre, 0.001, or_greater, suffix = $length_unit))]
            #[var(set)]
            #[init(val = $radius)]
            radius: f32,
            /// The acceleration at full strength, or the force if `ignore_mass` is off. Negative repels.
            #[export(range = (-50.0 * $metre, 50.0 * $metre, 0.001, or_greater, or_less))]
            #[var(set)]
            #[init(val = $strength)]
            strength: f32,
            /// Makes `strength` an acceleration, the same for light and heavy bodies, as gravity is.
            #[export]
            #[var(set)]
            #[init(val = true)]
            ignore_mass: bool,
            /// How the strength falls with the distance.
            #[export(enum = (Constant, Linear, InverseSquare))]
            #[var(get, set)]
            #[init(val = Ordinal::new(1))]
            falloff: Ordinal<$Class>,
            /// Inside this radius the pull fades linearly to zero, so that bodies can settle at the centre.
            #[export(range = (0.0, 5.0 * $metre, 0.001, or_greater, suffix = $length_unit))]
            #[var(set)]
            #[init(val = $core_radius)]
            core_radius: f32,
            /// Extra linear damping within the radius.
            #[export(range = (0.0, 20.0, 0.001, or_greater, suffix = "1/s"))]
            #[var(set)]
            drag: f32,
            /// It pulls bodies that are on these layers.
            #[export($layers)]
            #[var(set)]
            #[init(val = 1)]
            collision_mask: i64,
            /// Whether a dynamic parent feels the opposite force, which conserves momentum.
            #[export]
            #[var(set)]
            #[init(val = true)]
            apply_reaction: bool,
            /// The space in which Impetus has it.
            home: Option<Handle>,
            base: Base<$Base>,
        }

        #[godot_api]
        impl $IBase for $Class {
            fn on_notification(&mut self, what: $Notification) {
                match what {
                    $Notification::ENTER_TREE => {
                        self.base_mut().set_notify_transform(true);
                        self.base_mut().set_physics_process_internal(!$D::is_selected() && !in_editor());
                        self.publish();
                    }
                    $Notification::TRANSFORM_CHANGED | $Notification::$NEW_WORLD => {
                        if self.base().is_inside_tree() && is_outlined(&self.base()) {
                            self.base_mut().$redraw();
                        }
                        self.publish();
                    }
                    $Notification::EXIT_TREE => self.withdraw(),
                    $Notification::INTERNAL_PHYSICS_PROCESS => {
                        if let Some((space, attractor)) = self.locate() {
                            let dt = self.base().get_physics_process_delta_time() as f32;
                            self.reported("position", field::pull_fallback(space, &attractor, dt));
                        }
                    }
                    $($Notification::$DRAW => {
                        for radius in [self.radius, self.core_radius] {
                            draw_radius(&mut self.base_mut(), radius, ATTRACTOR_COLOUR);
                        }
                    })?
                    _ => {}
                }
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                problems(&self.attraction())
            }
        }

        impl HasEnum for $Class {
            const ENUM: &str = "FieldFalloff";
        }

        #[godot_api]
        impl $Class {
            /// The pull at a global position, in the unit of `strength`: for characters, and for aiming. It is
            /// zero out of range and while disabled.
            #[func]
            fn get_field_at(&self, position: $Vector) -> $Vector {
                let field = || -> Result<_> {
                    require(self.base().is_inside_tree(), "the node is not in the scene tree")?;
                    let position = WorldPoint::<$D>::import(position);
                    InputError::check::<<$D as Dimension>::Vector>("the position", position.rounded())?;
                    let centre = $D::global_transform(&self.base()).origin;
                    Ok(self.attraction().strength_at(centre - position).filter(|_| self.enabled))
                };
                self.reported("get_field_at", field()).flatten().unwrap_or_default().export()
            }

            #[func]
            fn set_enabled(&mut self, enabled: bool) {
                self.enabled = enabled;
                self.changed();
            }

            #[func]
            fn set_radius(&mut self, radius: f32) {
                assign!(self.radius = radius, NOT_NEGATIVE => self.changed());
            }

            #[func]
            fn set_strength(&mut self, strength: f32) {
                assign!(self.strength = strength, ANY => self.changed());
            }

            #[func]
            fn set_ignore_mass(&mut self, ignore_mass: bool) {
                self.ignore_mass = ignore_mass;
                self.changed();
            }

            #[func]
            fn get_falloff(&self) -> Ordinal<$Class> {
                self.falloff.clone()
            }

            #[func]
            fn set_falloff(&mut self, falloff: Ordinal<$Class>) {
                let known = FALLOFFS.get(falloff.0 as usize).ok_or_else(|| ApiError::unknown("falloff", falloff.0));
                if self.reported("falloff", known).is_some() {
                    self.falloff = falloff;
                    self.changed();
                }
            }

            #[func]
            fn set_core_radius(&mut self, core_radius: f32) {
                assign!(self.core_radius = core_radius, NOT_NEGATIVE => self.changed());
            }

            #[func]
            fn set_drag(&mut self, drag: f32) {
                assign!(self.drag = drag, NOT_NEGATIVE => self.changed());
            }

            #[func]
            fn set_collision_mask(&mut self, mask: i64) {
                self.collision_mask = layer_bits(mask);
                self.changed();
            }

            #[func]
            fn set_apply_reaction(&mut self, apply_reaction: bool) {
                self.apply_reaction = apply_reaction;
                self.changed();
            }
        }

        impl $Class {
            fn attraction(&self) -> Attraction {
                let Self { radius, strength, ignore_mass, core_radius, drag, .. } = *self;
                let (falloff, mask) = (FALLOFFS[self.falloff.0 as usize], self.collision_mask as u32);
                Attraction { radius, strength, ignore_mass, falloff, core_radius, drag, mask, reacts: self.apply_reaction }
            }

            /// `None` while it is not to act.
            fn locate(&self) -> Option<(Rid, Attractor<$D>)> {
                let node = self.base();
                let space = $D::space_of(&node).filter(|_| self.enabled && !in_editor())?;
                Some((space, field::locate(&node, self.attraction())))
            }

            fn changed(&mut self) {
                self.base_mut().$redraw();
                self.base_mut().update_configuration_warnings();
                self.publish();
            }

            fn publish(&mut self) {
                let place = self.locate().filter(|_| $D::is_selected());
                let Some((space, attractor)) = place else { return self.withdraw() };
                let space = Handle::import(space);
                if self.home != Some(space) {
                    self.withdraw();
                }
                self.home = Some(space);
                self.reported("position", field::install(space, self.owner_id(), attractor));
            }

            fn withdraw(&mut self) {
                if let Some(space) = self.home.take() {
                    field::uninstall::<$D>(space, self.owner_id());
                }
            }
        }
    };
}

body_attractor!(BodyAttractor2D, D2 {
    base: Node2D, INode2D, Vector2, PhysicsServer2D, queue_redraw;
    notifications: CanvasItemNotification, WORLD_2D_CHANGED;
    units: flags_2d_physics, 100.0, "px";
    radii: 400.0, 16.0;
    strength: 980.0;
    draws_on: DRAW;
});

body_attractor!(BodyAttractor3D, D3 {
    base: Node3D, INode3D, Vector3, PhysicsServer3D, update_gizmos;
    notifications: Node3DNotification, ENTER_WORLD;
    units: flags_3d_physics, 1.0, "m";
    radii: 8.0, 0.5;
    strength: 9.8;
});
