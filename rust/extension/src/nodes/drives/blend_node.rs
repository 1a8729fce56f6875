//! The members that the three blend classes share.

use godot::prelude::*;
use impetus_gameplay::blend::Event;

/// Emits the signal for an event. The node must not be bound, since a handler may call it.
pub fn announce(mut node: Gd<Node>, event: Option<Event>) {
    match event {
        Some(Event::Recovered) => node.emit_signal("recovered", &[]),
        Some(Event::Blocked) => node.emit_signal("recovery_blocked", &[]),
        None => return,
    };
}

/// Declares a blend node: the members that all three share, around its own. The class must have an
/// `edit` that makes a change to the blend take effect.
macro_rules! blend_node {
    (
        $(#[doc = $doc:tt])*
        $Class:ident: $Base:ident, $D:ident, $metre:tt, $length_unit:tt { $($fields:tt)* }
        $($methods:tt)*
    ) => {
        $(#[doc = $doc])*
        #[derive(GodotClass)]
        #[class(base = $Base, init, tool)]
        pub struct $Class {
            /// From 0, where the animation is in control, to 1, limp. It can be keyframed. Setting it ends
            /// its ramp. Gravity is compensated by 1 - `physics_weight`.
            #[export(range = (0.0, 1.0, 0.001))]
            #[var(get, set)]
            physics_weight: PhantomVar<f32>,
            /// Of the spring toward the animation. The drive uses `frequency` × (1 - `physics_weight`).
            #[export(range = (0.0, 30.0, 0.001, or_greater, suffix = "Hz"))]
            #[var(set)]
            #[init(val = 6.0)]
            frequency: f32,
            /// At 1 it returns fastest without overshooting. Lower values wobble, and higher ones creep.
            #[export(range = (0.0, 2.0, 0.001, or_greater))]
            #[var(set)]
            #[init(val = 1.0)]
            damping_ratio: f32,
            /// How long the weight takes to fall to 0 after `hit()` or `recover()`. A second hit restarts it.
            #[export(range = (0.0, 5.0, 0.001, or_greater, suffix = "s"))]
            #[var(set)]
            #[init(val = 0.5)]
            recovery_time: f32,
            /// At weight 0, a body turns kinematic once it is this near its target, and within 2 degrees.
            #[export(range = (0.0, 0.5 * $metre, 0.001, or_greater, suffix = $length_unit))]
            #[var(set)]
            #[init(val = 0.02 * $metre)]
            snap_distance: f32,
            $($fields)*
            rig: BlendRig<$D>,
            base: Base<$Base>,
        }

        #[godot_api]
        impl $Class {
            /// Emitted when the weight has fallen to 0 and the animation has taken over again.
            #[signal]
            fn recovered();

            /// Emitted once if something still keeps it from its target a second after the ramp has ended.
            /// It stays dynamic, and `recovered` follows if the way clears.
            #[signal]
            fn recovery_blocked();

            /// Sets `physics_weight` to 1 and keeps it there through any hit, until `recover()`.
            #[func]
            fn go_limp(&mut self) {
                self.edit(|blend| blend.go_limp());
            }

            /// Ramps every weight to 0 over `recovery_time`.
            #[func]
            fn recover(&mut self) {
                self.edit(|blend| blend.recover());
            }

            $($methods)*

            #[func]
            fn get_physics_weight(&self) -> f32 {
                self.rig.blend.weight.value
            }

            #[func]
            fn set_physics_weight(&mut self, weight: f32) {
                if let Some(weight) = self.reported("physics_weight", within(weight, WEIGHT)) {
                    self.edit(|blend| blend.set_weight(weight));
                }
            }

            #[func]
            fn set_frequency(&mut self, frequency: f32) {
                assign!(self.frequency = frequency, NOT_NEGATIVE);
            }

            #[func]
            fn set_damping_ratio(&mut self, ratio: f32) {
                assign!(self.damping_ratio = ratio, NOT_NEGATIVE);
            }

            #[func]
            fn set_recovery_time(&mut self, time: f32) {
                assign!(self.recovery_time = time, NOT_NEGATIVE);
            }

            #[func]
            fn set_snap_distance(&mut self, distance: f32) {
                assign!(self.snap_distance = distance, NOT_NEGATIVE);
            }
        }

        impl $Class {
            fn shared_tuning(&self) -> BlendSettings {
                let Self { frequency, damping_ratio, recovery_time, snap_distance, .. } = *self;
                BlendSettings { frequency, damping_ratio, recovery_time, snap_distance, pin_root: true, max_torque: f32::INFINITY }
            }
        }
    };
}
pub(super) use blend_node;
