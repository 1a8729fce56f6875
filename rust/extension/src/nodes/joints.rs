//! `JointBreaker2D` and `JointBreaker3D`, and the functions that read a joint's load.

use godot::classes::notify::NodeNotification;
use godot::classes::{Joint2D, Joint3D};
use godot::prelude::*;
use impetus_dynamics::{Strength, Twist};
use impetus_geometry::{D2, D3};
use impetus_server::Handle;

use super::statics::{Impetus2D, Impetus3D, require_impetus};
use super::support::{LIMIT, Shell, assign, in_editor, instance, parent_as, reported, warnings};
use crate::backend::GodotDimension;
use crate::bridge::Bridge;
use crate::report::Result;

fn load<D: GodotDimension>(joint: Rid) -> Result<Twist<D>> {
    require_impetus::<D>()?;
    Ok(D::server().joint_load(Bridge::import(joint))?)
}

/// Emits `broken`. A handler may free any joint or breaker, whose remaining signals are then dropped.
pub fn after_sync<D: GodotDimension>(space: Handle) {
    if !D::server().space(space).is_ok_and(|space| space.world().has_breakages()) {
        return;
    }
    let taken =
        D::server_mut().space_mut(space).map(|space| space.world_mut().take_breakages().collect::<Vec<_>>());
    for breakage in taken.unwrap_or_default() {
        let owners =
            D::server().joint(Handle(breakage.handle)).map(|joint| joint.breakers().collect::<Vec<_>>());
        for mut node in owners.unwrap_or_default().into_iter().filter_map(instance::<Node>) {
            node.emit_signal("broken", vslice![breakage.force, breakage.torque]);
        }
    }
}

macro_rules! breaker {
    ($Class:ident, $Statics:ident, $Joint:ident, $D:ident, $Vector:ty, $Angular:ty, $metre:tt, $force_unit:tt, $torque_unit:tt) => {
        /// Breaks its parent, a joint, when the load on it is too great. Needs Impetus.
        ///
        /// The joint stops acting after the first step whose mean load passes a limit, and its two bodies
        /// then collide with each other. Making the joint anew, as changing its bodies does, mends it.
        #[derive(GodotClass)]
        #[class(base = Node, init, tool)]
        pub struct $Class {
            /// The greatest force that the joint bears.
            #[export(range = (0.0, 10_000.0 * $metre, 0.01, or_greater, suffix = $force_unit))]
            #[var(set)]
            #[init(val = f32::INFINITY)]
            max_force: f32,
            /// The greatest torque about its anchor that the joint bears.
            #[export(range = (0.0, 10_000.0 * $metre * $metre, 0.01, or_greater, suffix = $torque_unit))]
            #[var(set)]
            #[init(val = f32::INFINITY)]
            max_torque: f32,
            /// While it is the child of a joint, on Impetus.
            joint: Option<Handle>,
            base: Base<Node>,
        }

        #[godot_api]
        impl INode for $Class {
            fn on_notification(&mut self, what: NodeNotification) {
                match what {
                    NodeNotification::ENTER_TREE if !in_editor() => {
                        self.joint = self.reported("_enter_tree", self.parent_joint());
                        self.configure();
                    }
                    NodeNotification::EXIT_TREE => {
                        self.set_strength(None);
                        self.joint = None;
                    }
                    _ => {}
                }
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                warnings([parent_as::<$Joint>(&self.base()).map(drop), require_impetus::<$D>()])
            }
        }

        #[godot_api]
        impl $Class {
            /// Emitted when the joint breaks, with the sizes of the mean force and torque of that step. It
            /// comes after all bodies have synced, so nodes may be added and freed here.
            #[signal]
            fn broken(force: f32, torque: f32);

            /// Whether the joint has broken, and not been repaired since.
            #[func]
            fn is_broken(&self) -> bool {
                self.joint.is_some_and(|joint| $D::server().is_joint_broken(joint) == Ok(true))
            }

            /// Restores the joint with its original anchors. If the bodies have parted, pulling them
            /// together may break it again: move them back first.
            #[func]
            fn repair(&self) {
                if let Some(joint) = self.joint {
                    let result = $D::server_mut().repair_joint(joint);
                    self.reported("repair", result.map_err(Into::into));
                }
            }

            #[func]
            fn set_max_force(&mut self, force: f32) {
                assign!(self.max_force = force, LIMIT => self.configure());
            }

            #[func]
            fn set_max_torque(&mut self, torque: f32) {
                assign!(self.max_torque = torque, LIMIT => self.configure());
            }
        }

        impl $Class {
            fn parent_joint(&self) -> Result<Handle> {
                let joint = parent_as::<$Joint>(&self.base())?.get_rid();
                require_impetus::<$D>()?;
                Ok(Bridge::import(joint))
            }

            fn configure(&self) {
                self.set_strength(Some(Strength { force: self.max_force, torque: self.max_torque }));
            }

            fn set_strength(&self, strength: Option<Strength>) {
                if let Some(joint) = self.joint {
                    let result = $D::server_mut().set_joint_strength(joint, self.owner_id(), strength);
                    self.reported("max_force", result.map_err(Into::into));
                }
            }
        }

        #[godot_api(secondary)]
        impl $Statics {
            /// The force that a joint put on its body B, or on its only body, as the mean over the last
            /// step. A sleeping joint keeps its last value. Needs Impetus.
            #[func]
            fn joint_get_force(joint: Rid) -> $Vector {
                reported::<Self, _>(None, "joint_get_force", load::<$D>(joint)).unwrap_or_default().linear.export()
            }

            /// Like `joint_get_force`, for the torque about the joint's anchor on that body. Needs Impetus.
            #[func]
            fn joint_get_torque(joint: Rid) -> $Angular {
                reported::<Self, _>(None, "joint_get_torque", load::<$D>(joint)).unwrap_or_default().angular.export()
            }
        }
    };
}

breaker!(JointBreaker2D, Impetus2D, Joint2D, D2, Vector2, f64, 100.0, "kg·px/s²", "kg·px²/s²");
breaker!(JointBreaker3D, Impetus3D, Joint3D, D3, Vector3, Vector3, 1.0, "N", "N·m");
