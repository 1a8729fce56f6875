//! `JointBreaker2D` and `JointBreaker3D`, and the functions that read a joint's load.

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use impetus_dynamics::{Strength, Twist};
use impetus_geometry::{D2, D3};
use impetus_server::Handle;

use super::outline::JointDimension;
use super::setup::handle_of_joint;
use crate::backend::GodotDimension;
use crate::bridge::Bridge;
use crate::nodes::statics::{Impetus2D, Impetus3D, require_impetus};
use crate::nodes::support::{LIMIT, Shell, assign, in_editor, instance, reported, warnings};
use crate::report::{ApiError, Result};

fn load<D: GodotDimension>(joint: Rid) -> Result<Twist<D>> {
    require_impetus::<D>()?;
    Ok(D::server().joint_load(Bridge::import(joint))?)
}

fn parent_joint<D: JointDimension>(node: &Node) -> Result<Handle> {
    let wrong = || {
        ApiError::new(format_args!("it only works as a child of a Joint{0} or an ImpetusJoint{0}", D::SUFFIX))
    };
    node.get_parent().and_then(|parent| handle_of_joint::<D>(&parent)).ok_or_else(wrong)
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
    ($Class:ident, $Statics:ident, $D:ident, $Vector:ty, $Angular:ty, $metre:tt, $force_unit:tt, $torque_unit:tt) => {
        /// Breaks its parent, a joint, when the load on it is too great. Needs Impetus.
        ///
        /// The joint breaks in the first step that asks more of it than a limit, and passes no more than that
        /// limit meanwhile. Its two bodies then collide with each other. Making the joint anew, as changing its
        /// bodies does, mends it.
        ///
        /// ```gdscript
        /// breaker.max_force = 2000.0
        /// breaker.broken.connect(func(force: float, torque: float) -> void: print(force))
        /// hinge.add_child(breaker)
        /// ```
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
                warnings([parent_joint::<$D>(&self.base()).map(drop), require_impetus::<$D>()])
            }
        }

        #[godot_api]
        impl $Class {
            /// Emitted when the joint breaks, with the sizes of the mean force and torque that the step asked of it.
            /// It comes after all bodies have synced, so nodes may be added and freed here.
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
                    let result = $D::server_mut().set_joint_broken(joint, false);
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
                let joint = parent_joint::<$D>(&self.base())?;
                require_impetus::<$D>().map(|()| joint)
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

breaker!(JointBreaker2D, Impetus2D, D2, Vector2, f64, 100.0, "kg·px/s²", "kg·px²/s²");
breaker!(JointBreaker3D, Impetus3D, D3, Vector3, Vector3, 1.0, "N", "N·m");
