//! `RadialImpulse2D` and `RadialImpulse3D`.

mod detonate;
mod survey;

use godot::classes::notify::{CanvasItemNotification, Node3DNotification};
use godot::prelude::*;
use impetus_dynamics::{Filter, MAX_COORDINATE};
use impetus_gameplay::blast::{Blast, Falloff};
use impetus_geometry::{D2, D3, Dimension, Linear};

use self::detonate::detonate;
use self::survey::Shot;
use super::enums::{HasEnum, Ordinal, register_enum};
use super::outlines::{BLAST_COLOUR, draw_radius, redraw_when_moved};
use super::support::{
    ANY, LIMIT, NOT_NEGATIVE, Shell, WEIGHT, assign, in_editor, layer_bits, reported, require, warnings,
};
use super::tree_watcher;
use crate::backend::GodotDimension;
use crate::report::ApiError;

const FALLOFFS: [Falloff; 3] = [Falloff::Constant, Falloff::Linear, Falloff::Quadratic];

pub fn register_enums() {
    let values = [
        ("CONSTANT", "Full strength within the radius."),
        ("LINEAR", "The strength is 1 - distance / radius."),
        ("QUADRATIC", "The strength is (1 - distance / radius)²."),
    ];
    register_enum::<RadialImpulse2D>(&values);
    register_enum::<RadialImpulse3D>(&values);
}

macro_rules! radial_impulse {
    ($Class:ident, $D:ident {
        base: $Base:ident, $IBase:ident, $Notification:ident, $Vector:ident, $redraw:ident;
        units: $layers:ident, $metre:tt, $length_unit:tt, $speed_unit:tt, $impulse_unit:tt;
        radius: $radius:tt;
        $(draws_on: $DRAW:ident;)?
    }) => {
        /// An explosion or an implosion: one impulse to every body within a radius.
        ///
        /// `apply_impulse()` acts at once, from any callback, also on bodies spawned in the same call.
        /// Distance and direction go to the nearest point of each body's surface, so a plank whose centre is
        /// outside the radius is still hit, and spins. The node's scale has no effect. It damages fractures,
        /// and throws the pieces that it frees.
        ///
        /// ```gdscript
        /// $Blast.force = 40.0
        /// $Blast.by_area = true
        /// $Blast.apply_impulse()
        /// ```
        ///
        /// From inside a shape the push is at full strength toward the centre of mass, or up if the two
        /// coincide. Each body is hit once, however many shapes it has. Rigid bodies without a node are
        /// pushed and counted, and get no `body_hit`.
        #[derive(GodotClass)]
        #[class(base = $Base, init, tool)]
        pub struct $Class {
            /// How far it reaches.
            #[export(range = (0.0, 20.0 * $metre, 0.001, or_greater, suffix = $length_unit))]
            #[var(set)]
            #[init(val = $radius)]
            radius: f32,
            /// The impulse at full strength, or the change of velocity with `ignore_mass`. Negative pulls.
            #[export(range = (-100.0 * $metre, 100.0 * $metre, 0.001, or_greater, or_less, suffix = $impulse_unit))]
            #[var(set)]
            #[init(val = 10.0 * $metre)]
            force: f32,
            /// How the strength falls with the distance.
            #[export(enum = (Constant, Linear, Quadratic))]
            #[var(get, set)]
            #[init(val = Ordinal::new(0))]
            falloff: Ordinal<$Class>,
            /// Where the impulse acts: at the centre of mass for 0, and at the nearest point for 1.
            #[export(range = (0.0, 1.0, 0.001))]
            #[var(set)]
            #[init(val = 1.0)]
            spin: f32,
            /// Makes `force` a change of velocity, the same for light and heavy bodies.
            #[export]
            ignore_mass: bool,
            /// Makes `force` count for each square metre, or in 2D each pixel, that a body turns toward the
            /// blast. A large body then takes more of it than a small one.
            ///
            /// The area is that of the body's shadow, so shapes behind each other count once. A concave shape
            /// counts as its bounding box.
            #[export]
            by_area: bool,
            /// The most that a body's velocity changes. It does not soften the damage to a fracture.
            #[export(range = (0.0, 100.0 * $metre, 0.001, or_greater, suffix = $speed_unit))]
            #[var(set)]
            #[init(val = f32::INFINITY)]
            max_speed: f32,
            /// The push seems to come from this far below the origin, so it lifts. Reach, falloff and cover
            /// still go by the origin.
            #[export(range = (0.0, 10.0 * $metre, 0.001, or_greater, or_less, suffix = $length_unit))]
            #[var(set)]
            upward_bias: f32,
            /// Leaves out the parent, if that is a physics body. It then gives no cover either.
            #[export]
            #[init(val = true)]
            exclude_parent: bool,
            /// It reaches bodies that are on these layers.
            #[export($layers)]
            #[var(set)]
            #[init(val = 1)]
            collision_mask: i64,
            /// It also reaches bodies whose own mask scans these layers.
            #[export($layers)]
            #[var(set)]
            collision_layer: i64,
            /// Bodies on these layers give cover. A body is covered only if the rays to its nearest point
            /// and to its centre are both blocked.
            ///
            /// An origin up to 10 cm (10 px) inside cover counts as just outside its nearest face, so a
            /// rocket that hits a wall is not smothered by it.
            #[export($layers)]
            #[var(set)]
            occlusion_mask: i64,
            /// Calls whose `impulse_applied` has yet to be emitted.
            unannounced: u32,
            base: Base<$Base>,
        }

        #[godot_api]
        impl $IBase for $Class {
            fn on_notification(&mut self, what: $Notification) {
                match what {
                    $Notification::ENTER_TREE => {
                        redraw_when_moved(&mut self.base_mut());
                        if !in_editor() {
                            tree_watcher::start::<$D>(&self.base());
                        }
                    }
                    $Notification::TRANSFORM_CHANGED => self.base_mut().$redraw(),
                    // After a timer or a tween, Godot frees nodes before it runs deferred calls.
                    $Notification::PREDELETE => {
                        for _ in 0..std::mem::take(&mut self.unannounced) {
                            self.base_mut().emit_signal("impulse_applied", &[]);
                        }
                    }
                    $($Notification::$DRAW => {
                        let radius = self.radius;
                        draw_radius(&mut self.base_mut(), radius, BLAST_COLOUR);
                    })?
                    _ => {}
                }
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                let has_layers = self.collision_mask | self.collision_layer != 0;
                warnings([require(has_layers, "its collision mask and layer are empty, so it reaches nothing")])
            }
        }

        impl HasEnum for $Class {
            const ENUM: &str = "ImpulseFalloff";
        }

        #[godot_api]
        impl $Class {
            /// Emitted during `apply_impulse()` for each body with a node, nearest first, after all impulses
            /// have landed. `position` is the body's nearest point, and `strength` the falloff there, from 0
            /// to 1. Character, animatable and frozen bodies get it too, though they do not move. One that
            /// a handler unfreezes or makes limp is thrown afterwards.
            ///
            /// So are the other bones of its ragdoll. What the handler has given it along the push is taken
            /// off, so passing `impulse` on doubles nothing.
            #[signal]
            fn body_hit(body: Gd<$Base>, impulse: $Vector, position: $Vector, strength: f32);

            /// Emitted at the end of the frame in which `apply_impulse()` was called, even if that reached
            /// nothing or the node was queued for deletion.
            #[signal]
            fn impulse_applied();

            /// Pushes the bodies in range now, and returns how many it reached. Static bodies don't count.
            #[func(gd_self)]
            fn apply_impulse(mut this: Gd<Self>) -> i64 {
                let (shot, exclude_parent) = this.bind_mut().arm();
                let id = this.instance_id();
                Callable::from_fn("impulse_applied", move |_| Self::announce(id)).call_deferred(&[]);
                let result = detonate::<$D>(this.upcast(), shot, exclude_parent);
                reported::<Self, _>(Some(id), "apply_impulse", result).unwrap_or(0)
            }

            #[func]
            fn set_radius(&mut self, radius: f32) {
                assign!(self.radius = radius, NOT_NEGATIVE => self.base_mut().$redraw());
            }

            #[func]
            fn set_force(&mut self, force: f32) {
                assign!(self.force = force, ANY);
            }

            #[func]
            fn set_max_speed(&mut self, speed: f32) {
                assign!(self.max_speed = speed, LIMIT);
            }

            #[func]
            fn set_upward_bias(&mut self, bias: f32) {
                assign!(self.upward_bias = bias, -MAX_COORDINATE..=MAX_COORDINATE);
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
                }
            }

            #[func]
            fn set_spin(&mut self, spin: f32) {
                assign!(self.spin = spin, WEIGHT);
            }

            #[func]
            fn set_collision_mask(&mut self, mask: i64) {
                self.collision_mask = layer_bits(mask);
                self.base_mut().update_configuration_warnings();
            }

            #[func]
            fn set_occlusion_mask(&mut self, mask: i64) {
                self.occlusion_mask = layer_bits(mask);
            }

            #[func]
            fn set_collision_layer(&mut self, layer: i64) {
                self.collision_layer = layer_bits(layer);
                self.base_mut().update_configuration_warnings();
            }
        }

        impl $Class {
            fn arm(&mut self) -> (Shot<$D>, bool) {
                self.unannounced += 1;
                let Self { radius, force, spin, ignore_mass, by_area, max_speed, upward_bias, .. } = *self;
                let occlusion_mask = self.occlusion_mask as u32;
                let (origin, falloff) = (<<$D as Dimension>::Vector as Linear>::ZERO, FALLOFFS[self.falloff.0 as usize]);
                let length_unit = $D::length_unit();
                let blast =
                    Blast { origin, radius, force, falloff, spin, ignore_mass, by_area, max_speed, upward_bias, length_unit };
                let filter = Filter { layer: self.collision_layer as u32, mask: self.collision_mask as u32 };
                (Shot { blast, locale: Default::default(), filter, occlusion_mask, excluded: Rid::Invalid }, self.exclude_parent)
            }

            fn announce(id: InstanceId) {
                let Ok(mut this) = Gd::<Self>::try_from_instance_id(id) else { return };
                // A node that has survived through `cancel_free()` has announced everything already.
                let Some(left) = this.bind().unannounced.checked_sub(1) else { return };
                this.bind_mut().unannounced = left;
                this.upcast::<Node>().emit_signal("impulse_applied", &[]);
            }
        }
    };
}

radial_impulse!(RadialImpulse2D, D2 {
    base: Node2D, INode2D, CanvasItemNotification, Vector2, queue_redraw;
    units: flags_2d_physics, 100.0, "px", "px/s", "kg·px/s";
    radius: 200.0;
    draws_on: DRAW;
});

radial_impulse!(RadialImpulse3D, D3 {
    base: Node3D, INode3D, Node3DNotification, Vector3, update_gizmos;
    units: flags_3d_physics, 1.0, "m", "m/s", "N·s";
    radius: 5.0;
});
