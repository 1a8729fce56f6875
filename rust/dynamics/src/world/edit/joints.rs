//! How joints enter a world, change and leave.

use impetus_geometry::{Pose, WorldPose};

use crate::core::{BodyId, InputError, JointId, Mechanics, Twist};
use crate::graph::ANY_COLOUR;
use crate::joint::{Action, Breakage, Drive, Joint, Strength};
use crate::world::World;

impl<D: Mechanics> World<D> {
    /// Joins two bodies, or one and the world, which is `None`. `handle` only names the joint in a [`Breakage`].
    ///
    /// # Panics
    /// If the two are one body.
    pub fn add_joint(
        &mut self,
        bodies: [Option<BodyId>; 2],
        joint: Joint<D>,
        handle: u64,
    ) -> Result<JointId, InputError> {
        joint.check()?;
        Ok(self.add_action(bodies, Action::Joint(joint), Pose::IDENTITY, handle))
    }

    /// Drives `body` toward a target on `base`, or in the world. A drive is a joint in all other ways.
    ///
    /// # Panics
    /// If the two are one body.
    pub fn add_drive(
        &mut self,
        base: Option<BodyId>,
        body: BodyId,
        (drive, target): (Drive<D>, WorldPose<D>),
        handle: u64,
    ) -> Result<JointId, InputError> {
        drive.check().and(Drive::check_target(&target))?;
        Ok(self.add_action([base, Some(body)], Action::Drive(drive), target, handle))
    }

    pub(super) fn add_action(
        &mut self,
        ends: [Option<BodyId>; 2],
        action: Action<D>,
        target: WorldPose<D>,
        handle: u64,
    ) -> JointId {
        let id = self.joints.insert(ends, action, target, handle);
        self.set_joint_broken(id, false);
        id
    }

    /// A joint also goes when one of its bodies does.
    pub fn remove_joint(&mut self, id: JointId) {
        assert!(self.contains_joint(id));
        self.set_joint_broken(id, true);
        self.joints.remove(id);
    }

    /// Whether an id names a joint now. It may be another joint than the one it was given to.
    pub fn contains_joint(&self, id: JointId) -> bool {
        self.joints.contains(id)
    }

    /// The joint keeps its impulses, so a motor's speed or a limit may change in every step.
    pub fn set_joint(&mut self, id: JointId, joint: Joint<D>) -> Result<(), InputError> {
        joint.check()?;
        self.set_action(id, Action::Joint(joint));
        Ok(())
    }

    pub fn set_drive(&mut self, id: JointId, drive: Drive<D>) -> Result<(), InputError> {
        drive.check()?;
        self.set_action(id, Action::Drive(drive));
        Ok(())
    }

    pub(super) fn set_action(&mut self, id: JointId, action: Action<D>) {
        if self.joints.set_action(id, action) {
            self.update_exclusion(id);
            self.wake_ends(id);
        }
    }

    /// The target moves there during the next step, and damping is relative to that motion. With `jump` it
    /// is there at once, and has no speed.
    pub fn aim_drive(&mut self, id: JointId, target: WorldPose<D>, jump: bool) -> Result<(), InputError> {
        Drive::check_target(&target)?;
        // No step advances the target of a drive that is not solved.
        if self.joints.aim(id, target, jump || !self.joints.is_solvable(id, &self.bodies)) {
            self.wake_ends(id);
        }
        Ok(())
    }

    pub fn set_joint_strength(&mut self, id: JointId, strength: Strength) -> Result<(), InputError> {
        strength.check()?;
        self.joints.set_strength(id, strength);
        self.graph.regroup();
        // A sleeper's load is only weighed in a step.
        if self.joints.is_overloaded(id) {
            self.wake_ends(id);
        }
        Ok(())
    }

    pub fn is_joint_broken(&self, id: JointId) -> bool {
        self.joints.is_broken(id)
    }

    /// A broken joint does nothing, and its bodies collide again. Mended, it has its old frames.
    pub fn set_joint_broken(&mut self, id: JointId, broken: bool) {
        match (self.is_joint_broken(id), broken) {
            (false, true) => {
                self.wake_ends(id);
                self.graph.unlink_joint(id);
                self.joints.sever(id);
            }
            (true, false) => {
                self.joints.mend(id);
                self.graph.link_joint(id, self.joints.ends(id), ANY_COLOUR, &self.bodies);
            }
            _ => return,
        }
        self.update_exclusion(id);
        self.wake_ends(id);
        if broken {
            self.joints.return_ends(id);
        }
    }

    /// The joints that have broken since the last call, in order.
    pub fn take_breakages(&mut self) -> impl Iterator<Item = Breakage> {
        self.joints.take_breakages()
    }

    pub fn has_breakages(&self) -> bool {
        self.joints.has_breakages()
    }

    /// The force on the second body and the torque about its anchor: the mean over the last step that the
    /// joint was awake for. That of a drive includes the weight that it lifts.
    pub fn joint_load(&self, id: JointId) -> Twist<D> {
        self.joints.load(id, &self.bodies, &self.settings.environment)
    }

    /// After an edit of a body, which may have moved its anchors or set them free.
    pub(in crate::world) fn disturb_joints(&mut self, body: BodyId) {
        self.joints.outdate_those_of(body);
        for index in 0..self.joints.edges(body).len() {
            let other = self.joints.edges(body)[index].other();
            if let Some(other) = other.filter(|&id| self.bodies[id].state.asleep && self.has_stepped(id)) {
                self.wake(other);
            }
        }
    }

    /// Broken joints have no edges, so the host must remove those itself before their bodies.
    pub(in crate::world) fn remove_joints_of(&mut self, body: BodyId) {
        while let Some(id) = self.joints.edges(body).last().map(|edge| edge.joint) {
            match self.joints.own_ends(id) {
                own if own.contains(&Some(body)) => self.remove_joint(id),
                own => self.retie(id, own),
            }
        }
    }

    /// Which end keeps the exception depends on the past, which no snapshot has. So nothing may wake by that.
    fn update_exclusion(&mut self, id: JointId) {
        if let Some(body) = self.joints.update_exclusion(id, &mut self.bodies) {
            self.refilter_pairs(body);
        }
    }

    /// Bodies that begin asleep stay so while their scene is put together.
    fn wake_ends(&mut self, id: JointId) {
        for body in self.joints.ends(id).into_iter().flatten() {
            if !self.joints.is_broken(id) && self.bodies.mode(body).is_rigid() && self.has_stepped(body) {
                self.wake(body);
            }
        }
    }
}
