//! `PhysicalBoneBlend3D`.

use godot::classes::notify::Node3DNotification;
use godot::classes::skeleton_3d::ModifierCallbackModeProcess;
use godot::classes::{ISkeletonModifier3D, SkeletonModifier3D};
use godot::prelude::*;
use impetus_dynamics::InputError;
use impetus_gameplay::blend::{Blend, Event};
use impetus_gameplay::record::{put_flag, take_flag};
use impetus_geometry::D3;

use super::blend_node::{announce, blend_node};
use super::blend_rig::{BlendRig, BlendSettings};
use super::connection::Connection;
use super::hit::BlendHit;
use super::ragdoll::{Bone, Ragdoll};
use crate::bridge::Bridge;
use crate::nodes::step_hooks::{self, Memory, StepHooks};
use crate::nodes::support::{
    LIMIT, NOT_NEGATIVE, Shell, WEIGHT, assign, in_editor, reported, require, warnings, within,
};
use crate::report::{ApiError, Result};

blend_node! {
    /// Hands a skeleton back and forth between its animation and physics, for hit reactions and ragdolls.
    ///
    /// Place it just before the `PhysicalBoneSimulator3D`, as its sibling. It drives the physical bones toward
    /// the animated pose and does not blend the picture, so mesh and colliders always agree, and joint limits
    /// beat the pose. A bone uses the larger of its own weight and `physics_weight`. This node starts and
    /// stops the simulator; leave the `influence` of both at 1.
    ///
    /// ```gdscript
    /// $Skeleton3D/Blend.go_limp()
    /// await get_tree().create_timer(3.0).timeout
    /// $AnimationPlayer.play("get_up")
    /// $Skeleton3D/Blend.recover()
    /// ```
    ///
    /// A bone is held in place no more firmly than the loosest bone above it, so a firm bone under a limp one
    /// keeps its angle to its parent. Modifiers that are placed earlier, such as IK, are part of the target.
    PhysicalBoneBlend3D: SkeletonModifier3D, D3, 1.0, "m" {
        /// Holds the bones to their animated places in the world. If `false`, only muscles at the joints
        /// hold the pose and gravity is not compensated, so the character can fall over.
        #[export]
        #[init(val = true)]
        pin_root: bool,
        /// The greatest torque that drives a bone about its joint.
        #[export(range = (0.0, 10000.0, 0.001, or_greater, hide_slider, suffix = "N·m"))]
        #[var(set)]
        #[init(val = f32::INFINITY)]
        max_torque: f32,
        /// In the order of the rig's limbs.
        bones: Vec<Bone>,
        /// To the simulator's `modification_processed`, while physics has a say.
        showing: Option<Connection>,
    }

    /// Raises the weights of `bone` and all below it to at least `weight`, applies `impulse` at a global
    /// `position` at once, and then ramps those weights to 0. After `go_limp()` it only applies the impulse.
    /// For a bone without a body, the nearest ancestor with one is hit.
    #[func]
    fn hit(&mut self, bone: StringName, impulse: Vector3, position: Vector3, #[opt(default = 0.7)] weight: f32) {
        let hit = BlendHit::new(Bridge::import(impulse), Bridge::import(position), weight);
        let result = hit.and_then(|hit| self.strike(&bone, &hit));
        self.reported("hit", result);
    }

    /// Gives `bone` a weight of its own, from 0 to 1, until `recover()` or a hit ramps it down.
    #[func]
    fn set_bone_weight(&mut self, bone: StringName, weight: f32, #[opt(default = true)] include_children: bool) {
        let result = self.weigh(&bone, weight, include_children);
        self.reported("set_bone_weight", result);
    }

    /// The own weight of `bone`, without `physics_weight`.
    #[func]
    fn get_bone_weight(&self, bone: StringName) -> f32 {
        let bone = Ragdoll::around(&self.base()).and_then(|ragdoll| ragdoll.find_bone(&bone));
        let bone = self.reported("get_bone_weight", bone);
        bone.and_then(|bone| self.rig.blend.parts.get(bone)).map_or(0.0, |part| part.weight.value)
    }

    #[func]
    fn set_max_torque(&mut self, torque: f32) {
        assign!(self.max_torque = torque, LIMIT);
    }
}

#[godot_api]
impl ISkeletonModifier3D for PhysicalBoneBlend3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE if !in_editor() => {
                step_hooks::register::<D3, Self>(&self.base().clone().upcast())
            }
            Node3DNotification::EXIT_TREE => {
                step_hooks::unregister::<D3>(self.base().instance_id());
                self.rig.release();
                if self.showing.take().is_some()
                    && let Ok(mut ragdoll) = Ragdoll::around(&self.base())
                    && ragdoll.simulator.is_inside_tree()
                {
                    ragdoll.simulator.physical_bones_stop_simulation();
                }
            }
            _ => {}
        }
    }

    fn process_modification(&mut self) {
        if self.showing.is_some()
            && let Ok(ragdoll) = Ragdoll::around(&self.base())
        {
            ragdoll.capture(&self.rig, &mut self.bones);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        match Ragdoll::around(&self.base()) {
            Ok(ragdoll) => warnings([
                require(!ragdoll.physical_bones().is_empty(), "its simulator has no PhysicalBone3D"),
                require(
                    ragdoll.simulator.is_active(),
                    "its simulator is not active, so the bones have no collisions",
                ),
                require(
                    ragdoll.simulator.get_influence() == 1.0,
                    "its simulator's influence is below 1, so mesh and colliders will part",
                ),
            ]),
            Err(error) => warnings([Err(error)]),
        }
    }
}

impl StepHooks for PhysicalBoneBlend3D {
    fn before_step(mut this: Gd<Self>, dt: f32) {
        let result = this.bind_mut().steer(dt);
        reported::<Self, _>(Some(this.instance_id()), "_physics_process", result);
    }

    fn after_sync(mut this: Gd<Self>) {
        let event = this.bind_mut().settle();
        announce(this.upcast(), event);
    }

    fn save(this: Gd<Self>) -> Memory {
        let (this, mut memory) = (this.bind(), Memory::default());
        put_flag(&mut memory.numbers, this.showing.is_some());
        this.rig.write(&mut memory.numbers);
        this.bones.iter().for_each(|bone| bone.write(&mut memory.numbers));
        memory
    }

    fn restore(mut this: Gd<Self>, memory: &Memory) {
        this.bind_mut().recall(&mut &memory.numbers[..]);
    }
}

impl PhysicalBoneBlend3D {
    fn tuning(&self) -> BlendSettings {
        BlendSettings { pin_root: self.pin_root, max_torque: self.max_torque, ..self.shared_tuning() }
    }

    /// Takes up the skeleton as it is now, unless physics already has a say in it.
    fn engage(&mut self) -> Result<Ragdoll> {
        let ragdoll = Ragdoll::around(&self.base())?;
        let is_running = ragdoll.simulator.is_inside_tree() && self.base().is_inside_tree() && !in_editor();
        require(is_running, "the node is not in a running scene tree")?;
        if self.showing.is_none() || ragdoll.bone_count() != self.rig.blend.parts.len() {
            self.bones = ragdoll.survey(&mut self.rig);
            let (simulator, id) = (ragdoll.simulator.clone().upcast(), self.base().instance_id());
            self.showing = Some(Connection::new(simulator, "modification_processed", id, Self::show_bodies));
        }
        Ok(ragdoll)
    }

    /// Makes a change to the blend, and then the bones follow suit: now if they can, or else at the first step.
    fn edit(&mut self, change: impl FnOnce(&mut Blend<D3>)) {
        change(&mut self.rig.blend);
        if !self.is_idle()
            && let Ok(ragdoll) = self.engage()
        {
            ragdoll.hand_over(&mut self.rig);
        }
    }

    fn is_idle(&self) -> bool {
        self.rig.blend.is_idle() && self.rig.blend.weight.value == 0.0
    }

    fn strike(&mut self, bone: &StringName, hit: &BlendHit<D3>) -> Result {
        let ragdoll = self.engage()?;
        let limb_of = |bone| self.rig.limbs.iter().find(|limb| limb.part == bone);
        let limb = ragdoll.path_to_root(ragdoll.find_bone(bone)?).find_map(limb_of);
        let limb = limb.ok_or_else(|| {
            ApiError::new(format_args!("neither \"{bone}\" nor any bone above it has a PhysicalBone3D"))
        })?;
        let (body, subtree) = (limb.body, ragdoll.subtree(limb.part));
        self.edit(|blend| blend.hit(Some(&subtree), hit.weight));
        hit.strike(body);
        Ok(())
    }

    fn weigh(&mut self, bone: &StringName, weight: f32, include_children: bool) -> Result {
        let weight = InputError::check_range("the weight", weight, WEIGHT)?;
        let ragdoll = Ragdoll::around(&self.base())?;
        let bone = ragdoll.find_bone(bone)?;
        let bones = if include_children { ragdoll.subtree(bone) } else { vec![bone] };
        if self.engage().is_err() {
            ragdoll.survey(&mut self.rig);
        }
        self.edit(|blend| blend.set_part_weights(&bones, weight));
        Ok(())
    }

    fn steer(&mut self, dt: f32) -> Result {
        if self.is_idle() {
            self.showing = None;
            return Ragdoll::around(&self.base()).map(drop);
        }
        let (mut ragdoll, tuning) = (self.engage()?, self.tuning());
        ragdoll.hand_over(&mut self.rig);
        self.rig.steer(&tuning, |limb| Some(ragdoll.target(&self.bones[limb])?.0), dt)?;
        // Such a skeleton has been posed before the step. Godot defers this second pass until after it.
        if ragdoll.skeleton.get_modifier_callback_mode_process() == ModifierCallbackModeProcess::PHYSICS
            && ragdoll.skeleton.has_method("advance")
        {
            ragdoll.skeleton.call("advance", &[0.0.to_variant()]);
        }
        Ok(())
    }

    fn settle(&mut self) -> Option<Event> {
        self.showing.as_ref()?;
        let (ragdoll, tuning) = (self.engage().ok()?, self.tuning());
        let event = self.rig.settle(&tuning);
        ragdoll.hand_over(&mut self.rig);
        event
    }

    fn recall(&mut self, numbers: &mut &[f64]) -> Option<()> {
        let was_engaged = take_flag(numbers)?;
        if !was_engaged && self.showing.is_none() {
            self.rig.blend = self.rig.blend.read(numbers)?;
            return Some(());
        }
        let ragdoll = self.engage().ok()?;
        let result = self.rig.restore(numbers, |rig| ragdoll.hand_over(rig));
        if !was_engaged {
            self.rig.release();
            self.showing = None;
        }
        result?;
        self.bones.iter_mut().try_for_each(|bone| bone.read(numbers))
    }

    fn show_bodies(this: Gd<Self>) {
        let this = this.bind();
        if let Ok(mut ragdoll) = Ragdoll::around(&this.base()) {
            ragdoll.show_bodies(&this.rig, &this.bones);
        }
    }
}
