//! A skeleton with its simulator and physical bones, as a blend sees them.

use glam::Vec3;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{PhysicalBone3D, PhysicalBoneSimulator3D, PhysicsServer3D, Skeleton3D};
use godot::prelude::*;
use impetus_gameplay::blend::BlendPart;
use impetus_gameplay::record::{put_columns, take_columns};
use impetus_geometry::{D3, WorldPose, WorldTransform};

use super::blend_rig::{BlendRig, Limb};
use crate::bridge::{Bridge, BridgeTransform};
use crate::nodes::support::parent_as;
use crate::report::{ApiError, Result};

/// The physical bone of one limb.
pub struct Bone {
    node: InstanceId,
    /// From the bone to its body.
    offset: Transform3D,
    /// Where the animation last put the body, in the skeleton's coordinates.
    animated: Transform3D,
}

impl Bone {
    pub fn write(&self, numbers: &mut Vec<f64>) {
        put_columns::<D3>(numbers, D3::columns(self.animated));
    }

    pub fn read(&mut self, numbers: &mut &[f64]) -> Option<()> {
        self.animated = D3::from_columns(take_columns::<D3>(numbers)?);
        Some(())
    }
}

pub struct Ragdoll {
    pub skeleton: Gd<Skeleton3D>,
    pub simulator: Gd<PhysicalBoneSimulator3D>,
}

impl Ragdoll {
    /// That of a blend node.
    pub fn around(blend: &Node) -> Result<Self> {
        let skeleton = parent_as::<Skeleton3D>(blend)?;
        let mut later =
            (blend.get_index() + 1..skeleton.get_child_count()).filter_map(|index| skeleton.get_child(index));
        let simulator = later.find_map(|sibling| sibling.try_cast().ok());
        let missing =
            || ApiError::new("it must be placed just before a PhysicalBoneSimulator3D, as its sibling");
        Ok(Self { simulator: simulator.ok_or_else(missing)?, skeleton })
    }

    pub fn physical_bones(&self) -> Vec<Gd<PhysicalBone3D>> {
        self.simulator.get_children().iter_shared().filter_map(|child| child.try_cast().ok()).collect()
    }

    pub fn find_bone(&self, name: &StringName) -> Result<usize> {
        let unknown = |_| ApiError::new(format_args!("the skeleton has no bone \"{name}\""));
        self.skeleton.find_bone(&GString::from(name)).try_into().map_err(unknown)
    }

    /// A bone and its ancestors.
    pub fn path_to_root(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(bone), |&bone| self.skeleton.get_bone_parent(bone as i32).try_into().ok())
    }

    pub fn subtree(&self, root: usize) -> Vec<usize> {
        (0..self.bone_count()).filter(|&bone| self.path_to_root(bone).any(|above| above == root)).collect()
    }

    pub fn bone_count(&self) -> usize {
        self.skeleton.get_bone_count() as usize
    }

    /// Gives a rig a part for each bone and a limb for each physical one, and lists those in its order.
    pub fn survey(&self, rig: &mut BlendRig<D3>) -> Vec<Bone> {
        let with_index = |node: Gd<PhysicalBone3D>| Some((usize::try_from(node.get_bone_id()).ok()?, node));
        let mut nodes: Vec<_> = self.physical_bones().into_iter().filter_map(with_index).collect();
        nodes.retain(|(bone, node)| *bone < self.bone_count() && node.is_inside_tree());
        nodes.sort_by_cached_key(|&(bone, _)| (self.path_to_root(bone).count(), bone));

        rig.release();
        rig.blend.parts.resize(self.bone_count(), BlendPart::default());
        for (bone, part) in rig.blend.parts.iter_mut().enumerate() {
            part.parent =
                self.path_to_root(bone).skip(1).find(|above| nodes.iter().any(|(bone, _)| bone == above));
        }
        rig.blend.loosen();

        let limb = |(bone, node): &(usize, Gd<PhysicalBone3D>)| {
            let mut limb = Limb::new(*bone, node.get_rid(), Vec3::import(node.get_joint_offset().origin));
            let joint = node.to_global(node.get_joint_offset().origin);
            let carried = nodes
                .iter()
                .filter(|(other, _)| rig.blend.path_to_root(*other).skip(1).any(|above| above == *bone));
            limb.carried_inertia = carried
                .map(|(_, other)| {
                    other.get_mass() * other.get_global_position().distance_squared_to(joint).as_f32()
                })
                .sum();
            limb
        };
        rig.limbs = nodes.iter().map(limb).collect();

        let bone = |(bone, node): (usize, Gd<PhysicalBone3D>)| {
            let offset = node.get_body_offset();
            // Only a kinematic body shows what earlier modifiers have done to the pose.
            let animated = match self.to_skeleton().filter(|_| !node.clone().is_simulating_physics()) {
                Some(to_skeleton) => to_skeleton * node.get_global_transform(),
                None => self.skeleton.get_bone_global_pose(bone as i32) * offset,
            };
            Bone { node: node.instance_id(), offset, animated }
        };
        nodes.into_iter().map(bone).collect()
    }

    /// The simulator can start single bones, but only stop them all.
    pub fn hand_over(&self, rig: &mut BlendRig<D3>) {
        rig.hand_over(|rig, any_freezes| {
            let mut simulator = self.simulator.clone();
            if any_freezes {
                simulator.physical_bones_stop_simulation();
            }
            let dynamic = rig.limbs.iter().filter(|limb| rig.blend.parts[limb.part].is_dynamic);
            let names: Array<StringName> = dynamic
                .map(|limb| StringName::from(&self.skeleton.get_bone_name(limb.part as i32)))
                .collect();
            if !names.is_empty() {
                simulator.physical_bones_start_simulation_ex().bones(&names).done();
            }
        });
    }

    /// Notes the pose as it is before the simulator changes it.
    pub fn capture(&self, rig: &BlendRig<D3>, bones: &mut [Bone]) {
        for (limb, bone) in rig.limbs.iter().zip(bones).filter(|(limb, _)| limb.part < self.bone_count()) {
            bone.animated = self.skeleton.get_bone_global_pose(limb.part as i32) * bone.offset;
        }
    }

    /// Where a bone's body is to be, and the scale that the body leaves out.
    pub fn target(&self, bone: &Bone) -> Option<(WorldPose<D3>, glam::Mat3)> {
        WorldTransform::<D3>::import(self.skeleton.get_global_transform() * bone.animated).split()
    }

    /// Poses the dynamic bones where their bodies are now. The simulator's own picture is a step older than
    /// the rest of the skeleton, and is dragged along when the skeleton moves while the bodies sleep.
    pub fn show_bodies(&mut self, rig: &BlendRig<D3>, bones: &[Bone]) {
        let Some(to_skeleton) = self.to_skeleton() else { return };
        let server = PhysicsServer3D::singleton();
        for (limb, bone) in rig.limbs.iter().zip(bones) {
            if limb.part < self.bone_count()
                && rig.blend.parts[limb.part].is_dynamic
                && let Some((_, stretch)) = self.target(bone)
                && let Ok(mut node) = Gd::<Node3D>::try_from_instance_id(bone.node)
            {
                let body: Transform3D = server.body_get_state(limb.body, BodyState::TRANSFORM).to();
                if body != node.get_global_transform() {
                    node.set_ignore_transform_notification(true);
                    node.set_global_transform(body);
                    node.set_ignore_transform_notification(false);
                }
                let scaled = Transform3D::new(body.basis * stretch.export(), body.origin);
                let pose = to_skeleton * scaled * bone.offset.affine_inverse();
                self.skeleton.set_bone_global_pose(limb.part as i32, pose);
            }
        }
    }

    /// From the world; `None` for a skeleton that is scaled to nothing.
    fn to_skeleton(&self) -> Option<Transform3D> {
        let global = self.skeleton.get_global_transform();
        (global.basis.determinant() != 0.0).then(|| global.affine_inverse())
    }
}
