//! The joints' part in a step, before and after the solver.

use impetus_geometry::Linear;

use super::{Action, Breakage, JointHeader, JointId, JointState, Parts, Spec, WORLD};
use crate::solver::{Constraint, Group};
use crate::{BodyId, Mechanics, Mode, Twist, World};

impl<D: Mechanics> World<D> {
    /// Wakes what hangs on a body that moves, in time for it to be collided.
    pub(crate) fn wake_through_joints(&mut self) {
        if self.joints.ids.count() == 0 {
            return;
        }
        for place in 0..self.graph.active.len() {
            let id = self.graph.active[place];
            for index in 0..self.joints.edges(id).len() {
                let other = self.joints.edges(id)[index].other;
                if self.is_rigid_end(other) && !self.graph.is_awake(other) && self.moves(id) {
                    self.wake(other);
                }
            }
        }
    }

    /// Hands the joints of the awake bodies to the solver.
    pub(crate) fn list_joints(&mut self, dt: f32) {
        self.scratch.plan.joints.clear();
        if self.joints.ids.count() == 0 {
            return;
        }
        for place in 0..self.graph.active.len() {
            let id = self.graph.active[place];
            if !self.bodies.mode(id).is_rigid() {
                continue;
            }
            for index in 0..self.joints.edges(id).len() {
                let edge = self.joints.edges(id)[index];
                // Of two rigid bodies, the one with the lower id lists the joint.
                if edge.other < id && self.is_rigid_end(edge.other) {
                    continue;
                }
                let header = &self.joints.headers[edge.joint.index()];
                if header.stale || header.parts.has(Parts::DRIVE) {
                    self.update_spec(edge.joint, dt);
                }
                let other = if self.moves(edge.other) { edge.other.0 } else { Constraint::GROUND };
                let header = &self.joints.headers[edge.joint.index()];
                self.scratch.plan.joints.push(Constraint::joint(edge.joint, header, [id.0, other]));
            }
        }
    }

    /// Keeps the colours for the next step, and breaks the joints that bore too much in this one.
    pub(crate) fn review_joints(&mut self) {
        let plan = std::mem::take(&mut self.scratch.plan);
        for constraint in plan.groups().iter().flat_map(Group::joints) {
            let id = JointId(constraint.source);
            let header = &mut self.joints.headers[id.index()];
            header.colour = constraint.kept_colour();
            if header.breakable && self.is_overloaded(id) {
                let Twist { linear, angular } = self.joints.states[id.index()].load;
                self.note_breakage(id, [linear.length(), angular.length()]);
                self.set_joint_broken(id, true);
            }
        }
        self.scratch.plan = plan;
    }

    pub(super) fn note_breakage(&mut self, joint: JointId, [force, torque]: [f32; 2]) {
        let handle = self.joints.definitions[joint.index()].handle;
        self.joints.breakages.push(Breakage { joint, handle, force, torque });
    }

    /// Also starts a drive's step: its target moves on, and it lifts its body.
    fn update_spec(&mut self, id: JointId, dt: f32) {
        let ends = self.joints.headers[id.index()].bodies;
        let bodies = ends.map(|end| (end != WORLD).then(|| &self.bodies[end]));
        let spec = match &self.joints.definitions[id.index()].action {
            Action::Joint(joint) => Spec::new(joint, bodies),
            Action::Drive(drive) => {
                let target = &mut self.joints.targets[id.index()];
                let spec = drive.spec(bodies[0], &self.bodies[ends[1]], target, dt);
                target[0] = target[1];
                let lift = self.lift(id);
                self.bodies[ends[1]].state.force.linear += lift;
                spec
            }
        };
        let header = &mut self.joints.headers[id.index()];
        if header.parts != spec.parts {
            self.joints.states[id.index()] = JointState::default();
        }
        (header.parts, header.stale) = (spec.parts, false);
        self.joints.specs[id.index()] = spec;
    }

    /// The force by which a drive compensates for gravity.
    pub(super) fn lift(&self, id: JointId) -> D::Vector {
        let body = self.joints.headers[id.index()].bodies[1];
        match &self.joints.definitions[id.index()].action {
            Action::Drive(drive) if self.is_rigid_end(body) => {
                let body = &self.bodies[body];
                let gravity = body.environment(&self.settings.environment).gravity;
                gravity * (-drive.gravity_compensation * body.params.mass)
            }
            _ => D::Vector::ZERO,
        }
    }

    pub(super) fn is_overloaded(&self, id: JointId) -> bool {
        let (load, strength) =
            (self.joints.states[id.index()].load, self.joints.definitions[id.index()].strength);
        load.linear.length() > strength.force || load.angular.length() > strength.torque
    }

    #[inline]
    pub(super) fn is_rigid_end(&self, body: BodyId) -> bool {
        body != WORLD && self.bodies.mode(body).is_rigid()
    }

    pub(super) fn has_rigid_end(&self, header: &JointHeader) -> bool {
        header.bodies.iter().any(|&body| self.is_rigid_end(body))
    }

    /// Whether the body may change its pose in this step. A conveyor's surface drags no joint along.
    #[inline]
    fn moves(&self, body: BodyId) -> bool {
        self.is_rigid_end(body)
            || (body != WORLD
                && self.bodies.mode(body) == Mode::Kinematic
                && self.graph.is_awake(body)
                && self.bodies[body].state.velocity != Twist::ZERO)
    }
}
