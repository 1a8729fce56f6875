//! How joints enter a world, change and leave.

use impetus_geometry::{Linear, Pose};

use super::{
    Action, Breakage, Definition, Drive, Joint, JointEdge, JointHeader, JointId, JointState, Parts, Spec,
    Strength, WORLD,
};
use crate::{BodyId, InputError, Mechanics, Twist, World};

fn put<T>(list: &mut Vec<T>, id: JointId, value: T) {
    match list.get_mut(id.index()) {
        Some(slot) => *slot = value,
        None => list.push(value),
    }
}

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
        Ok(self.add_action(
            bodies.map(|body| body.unwrap_or(WORLD)),
            Action::Joint(joint),
            Pose::IDENTITY,
            handle,
        ))
    }

    /// Drives `body` toward a target on `base`, or in the world. A drive is a joint in all other ways.
    ///
    /// # Panics
    /// If the two are one body.
    pub fn add_drive(
        &mut self,
        base: Option<BodyId>,
        body: BodyId,
        (drive, target): (Drive<D>, Pose<D>),
        handle: u64,
    ) -> Result<JointId, InputError> {
        drive.check().and(Drive::check_target(&target))?;
        Ok(self.add_action([base.unwrap_or(WORLD), body], Action::Drive(drive), target, handle))
    }

    fn add_action(
        &mut self,
        bodies: [BodyId; 2],
        action: Action<D>,
        target: Pose<D>,
        handle: u64,
    ) -> JointId {
        assert_ne!(bodies[0], bodies[1], "a joint needs two bodies");
        let joints = &mut self.joints;
        let id = JointId(joints.ids.allocate());
        let is_drive = matches!(action, Action::Drive(_));
        let serial = if is_drive { &mut joints.last_drive_serial } else { &mut joints.last_serial };
        *serial += 1;
        let (parts, colour) = (Parts::default(), u8::MAX);
        let header = JointHeader {
            bodies,
            parts,
            colour,
            stale: true,
            breakable: false,
            broken: false,
            excluder: None,
        };
        let (serial, strength) = (*serial, Strength::UNBREAKABLE);
        put(&mut joints.headers, id, header);
        put(&mut joints.definitions, id, Definition { serial, handle, action, strength });
        put(&mut joints.specs, id, Spec::idle());
        put(&mut joints.states, id, JointState::default());
        put(&mut joints.targets, id, [target; 2]);
        self.link_joint(id);
        id
    }

    /// A joint also goes when one of its bodies does.
    pub fn remove_joint(&mut self, id: JointId) {
        assert!(self.contains_joint(id));
        self.set_joint_broken(id, true);
        self.joints.definitions[id.index()].serial = 0;
        self.joints.ids.free(id.0);
    }

    /// Whether an id names a joint now. It may be another joint than the one it was given to.
    pub fn contains_joint(&self, id: JointId) -> bool {
        self.joints.definitions.get(id.index()).is_some_and(|definition| definition.serial != 0)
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

    fn set_action(&mut self, id: JointId, action: Action<D>) {
        let old = &mut self.joints.definitions[id.index()].action;
        if *old != action {
            *old = action;
            self.joints.headers[id.index()].stale = true;
            self.update_exclusion(id);
            self.wake_ends(id);
        }
    }

    /// The target moves there during the next step, and damping is relative to that motion. With `jump` it
    /// is there at once, and has no speed.
    pub fn aim_drive(&mut self, id: JointId, target: Pose<D>, jump: bool) -> Result<(), InputError> {
        Drive::check_target(&target)?;
        let header = &self.joints.headers[id.index()];
        // No step advances the target of a drive that is not solved.
        let jump = jump || header.broken || !self.has_rigid_end(header);
        let path = &mut self.joints.targets[id.index()];
        let moved = path[1] != target;
        *path = [if jump { target } else { path[0] }, target];
        if moved {
            self.wake_ends(id);
        }
        Ok(())
    }

    pub fn set_joint_strength(&mut self, id: JointId, strength: Strength) -> Result<(), InputError> {
        strength.check()?;
        self.joints.definitions[id.index()].strength = strength;
        self.joints.headers[id.index()].breakable = strength != Strength::UNBREAKABLE;
        // A sleeper's load is only weighed in a step.
        if self.is_overloaded(id) {
            self.wake_ends(id);
        }
        Ok(())
    }

    pub fn is_joint_broken(&self, id: JointId) -> bool {
        self.joints.headers[id.index()].broken
    }

    /// A broken joint does nothing, and its bodies collide again. Mended, it has its old frames.
    pub fn set_joint_broken(&mut self, id: JointId, broken: bool) {
        match (self.is_joint_broken(id), broken) {
            (false, true) => self.unlink_joint(id),
            (true, false) => self.link_joint(id),
            _ => {}
        }
    }

    /// The joints that have broken since the last call, in order.
    pub fn take_breakages(&mut self) -> impl Iterator<Item = Breakage> {
        self.joints.breakages.drain(..)
    }

    pub fn has_breakages(&self) -> bool {
        !self.joints.breakages.is_empty()
    }

    /// The force on the second body and the torque about its anchor: the mean over the last step that the
    /// joint was awake for. That of a drive includes the weight that it lifts.
    pub fn joint_load(&self, id: JointId) -> Twist<D> {
        let header = &self.joints.headers[id.index()];
        if header.broken || !self.has_rigid_end(header) {
            return Twist::ZERO;
        }
        self.joints.states[id.index()].load + Twist::new(self.lift(id), D::Angular::ZERO)
    }

    /// After an edit of a body, which may have moved its anchors or set them free.
    pub(crate) fn disturb_joints(&mut self, body: BodyId) {
        for index in 0..self.joints.edges(body).len() {
            let JointEdge { joint, other } = self.joints.edges(body)[index];
            self.joints.headers[joint.index()].stale = true;
            if other != WORLD && self.bodies[other].state.asleep && self.has_stepped(other) {
                self.wake(other);
            }
        }
    }

    /// Broken joints have no edges, so the host must remove those itself before their bodies.
    pub(crate) fn remove_joints_of(&mut self, body: BodyId) {
        while let Some(edge) = self.joints.edges(body).last() {
            self.remove_joint(edge.joint);
        }
    }

    fn link_joint(&mut self, id: JointId) {
        let header = &mut self.joints.headers[id.index()];
        (header.broken, header.stale) = (false, true);
        let [a, b] = header.bodies;
        for (own, other) in [(a, b), (b, a)].into_iter().filter(|&(own, _)| own != WORLD) {
            if self.joints.edges.len() <= own.index() {
                self.joints.edges.resize_with(own.index() + 1, Default::default);
            }
            self.joints.edges[own.index()].push(JointEdge { joint: id, other });
        }
        self.update_exclusion(id);
        self.wake_ends(id);
    }

    fn unlink_joint(&mut self, id: JointId) {
        self.wake_ends(id);
        self.joints.states[id.index()] = JointState::default();
        let header = &mut self.joints.headers[id.index()];
        header.broken = true;
        for body in header.bodies.into_iter().filter(|&body| body != WORLD) {
            let edges = &mut self.joints.edges[body.index()];
            let place = edges.iter().rposition(|edge| edge.joint == id).expect("a sound joint has edges");
            edges.swap_remove(place);
        }
        self.update_exclusion(id);
    }

    /// Makes the two bodies pass through each other, or stop doing so, as the joint now asks.
    fn update_exclusion(&mut self, id: JointId) {
        let JointHeader { bodies, broken, excluder, .. } = self.joints.headers[id.index()];
        let excludes =
            matches!(self.joints.definitions[id.index()].action, Action::Joint(joint) if !joint.collides);
        if (excludes && !broken && !bodies.contains(&WORLD)) == excluder.is_some() {
            return;
        }
        // The body with fewer joints keeps the list, so that a beam with a thousand ropes has a short one.
        let [first_count, second_count] = bodies.map(|body| self.joints.edges(body).len());
        let side = excluder.unwrap_or(u8::from(second_count <= first_count));
        let (own, other) = (bodies[usize::from(side)], bodies[usize::from(1 - side)]);
        let handle = self.bodies[other].tag.handle;
        let list = &mut self.bodies[own].jointed;
        match excluder.and_then(|_| list.iter().position(|&listed| listed == handle)) {
            Some(place) => drop(list.swap_remove(place)),
            None => list.push(handle),
        }
        self.joints.headers[id.index()].excluder = excluder.xor(Some(side));
        self.refilter(own);
    }

    /// Bodies that begin asleep stay so while their scene is put together.
    fn wake_ends(&mut self, id: JointId) {
        let JointHeader { bodies, broken, .. } = self.joints.headers[id.index()];
        for body in bodies {
            if !broken && self.is_rigid_end(body) && self.has_stepped(body) {
                self.wake(body);
            }
        }
    }

    /// # Panics
    /// If joints and their bodies disagree.
    pub(crate) fn validate_joints(&self) {
        let mut ends = 0;
        for id in (0..self.joints.headers.len() as u32).map(JointId).filter(|&id| self.contains_joint(id)) {
            let header = &self.joints.headers[id.index()];
            for body in header.bodies.into_iter().filter(|&body| body != WORLD && !header.broken) {
                assert!(self.contains(body), "{id:?} has its bodies");
                assert!(self.joints.edges(body).iter().any(|edge| edge.joint == id), "{id:?} has edges");
                ends += 1;
            }
            assert!(self.joints.states[id.index()].load.is_finite(), "{id:?} is finite");
        }
        assert_eq!(ends, self.joints.edges.iter().map(|edges| edges.len()).sum::<usize>(), "joint edges");
    }
}
