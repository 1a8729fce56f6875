//! `RigidBodyBlend2D` and `RigidBodyBlend3D`.

use godot::classes::notify::NodeNotification;
use godot::classes::{RigidBody2D, RigidBody3D, rigid_body_2d, rigid_body_3d};
use godot::prelude::*;
use impetus_dynamics::InputError;
use impetus_gameplay::blend::{Blend, BlendPart};
use impetus_gameplay::record::{put_flag, take_flag};
use impetus_geometry::{D2, D3, Dimension, Transform, WorldPose, WorldTransform};

use super::blend_node::{announce, blend_node};
use super::blend_rig::{BlendRig, BlendSettings, Limb};
use super::hit::BlendHit;
use crate::bridge::Bridge;
use crate::nodes::scene::{BodyDimension, SceneDimension};
use crate::nodes::step_hooks::{self, Memory, StepHooks};
use crate::nodes::support::{
    NOT_NEGATIVE, Shell, WEIGHT, assign, in_editor, parent_as, reported, require, warnings, within,
};
use crate::report::{ApiError, Result};

const NO_TARGET: &str = "it has no target to follow";

fn pose_of<D: SceneDimension>(target: Option<InstanceId>) -> Result<WorldPose<D>> {
    let target = target.and_then(|id| Gd::<Node>::try_from_instance_id(id).ok());
    let target = target.filter(|target| target.is_inside_tree()).ok_or_else(|| ApiError::new(NO_TARGET))?;
    Ok(InputError::check_transform(&D::global_transform(&target.cast()))?.0)
}

/// Where a body is when it is on its target. It keeps its own scale.
fn placed_at<D: SceneDimension>(body: &Gd<D::Spatial>, target: WorldPose<D>) -> WorldTransform<D> {
    let placed = Transform::from(target);
    let stretch = D::global_transform(body).split().map(|(_, stretch)| stretch);
    Transform { basis: stretch.map_or(placed.basis, |stretch| placed.basis * stretch), ..placed }
}

macro_rules! body_blend {
    ($Class:ident, $D:ident {
        classes: $Spatial:ident, $Body:ident, $body_module:ident, $Vector:ident;
        units: $metre:tt, $length_unit:tt;
        syncs_when_frozen: $syncs_when_frozen:literal;
    }) => {
        blend_node! {
            /// Hands its parent, a rigid body, back and forth between an animation and physics.
            ///
            /// Animate `target`, never the body. At weight 0 the body is kinematic and follows it exactly.
            /// Above 0 it is dynamic and a spring pulls it there, so mesh and collider always agree and it
            /// never pops through a wall. This node owns the body's `freeze` and `freeze_mode`.
            ///
            /// ```gdscript
            /// func take_shot(impulse, at):
            ///     $Blend.hit(impulse, at)
            ///     await $Blend.recovered
            /// ```
            ///
            /// A body that enters the tree at weight 0 is put on its target. One that turns dynamic inherits
            /// the animation's velocity. A target that moves faster than 50 m/s (5,000 px/s) counts as
            /// teleported, and passes on none.
            $Class: Node, $D, $metre, $length_unit {
                /// The animated node that the body follows. Its scale is ignored. When it is replaced, the
                /// body travels to the new one as a dynamic body.
                #[export]
                #[var(get, set)]
                target: PhantomVar<Option<Gd<$Spatial>>>,
                target_id: Option<InstanceId>,
                /// The body's own `freeze` and `freeze_mode`, while this node owns them.
                borrowed: Option<(bool, $body_module::FreezeMode)>,
                /// Whether the body has been put on its target since it entered the tree.
                is_placed: bool,
            }

            /// Raises `physics_weight` to at least `weight`, applies `impulse` at a global `position` at
            /// once, and then recovers. After `go_limp()` it only applies the impulse.
            #[func]
            fn hit(&mut self, impulse: $Vector, position: $Vector, #[opt(default = 0.7)] weight: f32) {
                let result = BlendHit::<$D>::new(Bridge::import(impulse), Bridge::import(position), weight).and_then(|hit| {
                    let body = parent_as::<$Body>(&self.base())?;
                    require(self.borrowed.is_some(), "the node is not in a running scene tree")?;
                    self.edit(|blend| blend.hit(None, hit.weight));
                    hit.strike(body.get_rid());
                    Ok(())
                });
                self.reported("hit", result);
            }

            #[func]
            fn get_target(&self) -> Option<Gd<$Spatial>> {
                Gd::try_from_instance_id(self.target_id?).ok()
            }

            #[func]
            fn set_target(&mut self, target: Option<Gd<$Spatial>>) {
                let id = target.map(|target| target.instance_id());
                if std::mem::replace(&mut self.target_id, id) != id && id.is_some() && self.is_placed {
                    self.edit(|blend| blend.parts[0].is_dynamic = true);
                    self.rig.forget_trails();
                }
                self.base_mut().update_configuration_warnings();
            }
        }

        #[godot_api]
        impl INode for $Class {
            fn on_notification(&mut self, what: NodeNotification) {
                match what {
                    NodeNotification::ENTER_TREE if !in_editor() => {
                        let result = self.take_body();
                        self.reported("_enter_tree", result);
                    }
                    NodeNotification::EXIT_TREE => self.return_body(),
                    _ => {}
                }
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                let (body, target) = (parent_as::<$Body>(&self.base()), self.get_target());
                let rides = body.as_ref().ok().zip(target.as_ref()).is_some_and(|(body, target)| {
                    body.is_ancestor_of(target) || body.instance_id() == target.instance_id()
                });
                warnings([
                    body.map(drop),
                    require(target.is_some(), NO_TARGET),
                    require(!rides, "its target moves with the body, so the body would chase itself"),
                ])
            }
        }

        impl StepHooks for $Class {
            fn before_step(mut this: Gd<Self>, dt: f32) {
                let result = this.bind_mut().follow(dt);
                reported::<Self, _>(Some(this.instance_id()), "target", result);
            }

            fn after_sync(mut this: Gd<Self>) {
                let mut bound = this.bind_mut();
                if !bound.rig.blend.is_idle() {
                    let tuning = bound.shared_tuning();
                    let event = bound.rig.settle(&tuning);
                    bound.edit(|_| {});
                    drop(bound);
                    announce(this.upcast(), event);
                } else {
                    bound.show_body();
                }
            }

            fn save(this: Gd<Self>) -> Memory {
                let (this, mut memory) = (this.bind(), Memory::default());
                put_flag(&mut memory.numbers, this.is_placed);
                this.rig.write(&mut memory.numbers);
                memory
            }

            fn restore(mut this: Gd<Self>, memory: &Memory) {
                let (mut this, numbers) = (this.bind_mut(), &mut &memory.numbers[..]);
                if let Some((mut body, is_placed)) = this.body().zip(take_flag(numbers)) {
                    this.is_placed = is_placed;
                    this.rig.restore(numbers, |rig| Self::hand_over(rig, &mut body));
                }
            }
        }

        impl $Class {
            fn body(&self) -> Option<Gd<$Body>> {
                self.borrowed.and_then(|_| parent_as(&self.base()).ok())
            }

            fn take_body(&mut self) -> Result {
                let mut body = parent_as::<$Body>(&self.base())?;
                self.borrowed = Some((body.is_freeze_enabled(), body.get_freeze_mode()));
                self.rig.limbs = vec![Limb::new(0, body.get_rid(), <$D as Dimension>::Vector::ZERO)];
                self.rig.blend.parts.resize(1, BlendPart::default());
                self.rig.blend.loosen();
                body.set_freeze_mode($body_module::FreezeMode::KINEMATIC);
                body.set_freeze_enabled(!self.rig.blend.parts[0].is_dynamic);
                step_hooks::register::<$D, Self>(&self.base());
                Ok(())
            }

            fn return_body(&mut self) {
                step_hooks::unregister::<$D>(self.base().instance_id());
                self.rig.release();
                if let Some((mut body, (freeze, mode))) = self.body().zip(self.borrowed.take()) {
                    body.set_freeze_enabled(freeze);
                    body.set_freeze_mode(mode);
                }
                self.is_placed = false;
            }

            /// Makes a change to the blend, and then the body follows suit.
            fn edit(&mut self, change: impl FnOnce(&mut Blend<$D>)) {
                change(&mut self.rig.blend);
                if let Some(mut body) = self.body() {
                    self.place(&mut body);
                    Self::hand_over(&mut self.rig, &mut body);
                }
            }

            fn hand_over(rig: &mut BlendRig<$D>, body: &mut Gd<$Body>) {
                rig.hand_over(|rig, _| body.set_freeze_enabled(!rig.blend.parts[0].is_dynamic));
            }

            /// Moves the node of a kinematic body to where the step has taken it, if Godot does not.
            fn show_body(&self) {
                let pose = self.rig.blend.parts.first().and_then(|part| part.trail.pose);
                if !$syncs_when_frozen && let Some((body, pose)) = self.body().zip(pose) {
                    let mut node = body.upcast();
                    let transform = placed_at::<$D>(&node, pose);
                    if transform != $D::global_transform(&node) {
                        $D::set_global_transform(&mut node, transform);
                    }
                }
            }

            /// A body that begins kinematic begins on its target, and does not sweep there.
            fn place(&mut self, body: &mut Gd<$Body>) {
                if !self.is_placed && let Ok(target) = pose_of::<$D>(self.target_id) {
                    self.is_placed = true;
                    if body.is_freeze_enabled() {
                        let mut node = body.clone().upcast();
                        let transform = placed_at(&node, target);
                        $D::set_global_transform(&mut node, transform);
                        body.set_freeze_mode($body_module::FreezeMode::STATIC);
                        $D::flush_transform(&mut node);
                        body.set_freeze_mode($body_module::FreezeMode::KINEMATIC);
                        $D::set_transform(body.get_rid(), transform);
                    }
                }
            }

            fn follow(&mut self, dt: f32) -> Result {
                let Some(mut body) = self.body() else { return Ok(()) };
                self.place(&mut body);
                Self::hand_over(&mut self.rig, &mut body);
                let (target, tuning) = (pose_of::<$D>(self.target_id), self.shared_tuning());
                self.rig.steer(&tuning, |_| target.as_ref().ok().copied(), dt)?;
                let target = target?;
                if !self.rig.blend.parts[0].is_dynamic {
                    $D::set_transform(body.get_rid(), placed_at(&body.clone().upcast(), target));
                }
                Ok(())
            }
        }
    };
}

body_blend!(RigidBodyBlend2D, D2 {
    classes: Node2D, RigidBody2D, rigid_body_2d, Vector2;
    units: 100.0, "px";
    syncs_when_frozen: false;
});

body_blend!(RigidBodyBlend3D, D3 {
    classes: Node3D, RigidBody3D, rigid_body_3d, Vector3;
    units: 1.0, "m";
    syncs_when_frozen: true;
});
