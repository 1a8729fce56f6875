//! How welds, ropes, wheels, pulleys and gears enter a world and change. They are joints in all other ways.

use impetus_geometry::Pose;

use crate::core::{BodyId, InputError, JointId, Matching, Mechanics};
use crate::graph::OVERFLOW_COLOUR;
use crate::joint::{Action, JointMatching, Mechanism, SavedJoints};
use crate::world::World;

impl<D: Mechanics> World<D> {
    /// Like [`Self::add_joint`]. A gear has no bodies of its own, and waits for [`Self::set_partners`].
    pub fn add_mechanism(
        &mut self,
        bodies: [Option<BodyId>; 2],
        (mechanism, collides): (Mechanism<D>, bool),
        handle: u64,
    ) -> Result<JointId, InputError> {
        mechanism.check()?;
        assert!(!mechanism.is_of_chassis() || bodies[0].is_none(), "a tyre's first end is the world");
        let bodies = if matches!(mechanism, Mechanism::Gear { .. }) { [None; 2] } else { bodies };
        Ok(self.add_action(bodies, Action::Mechanism(mechanism, collides), Pose::IDENTITY, handle))
    }

    /// It must stay of the same kind.
    pub fn set_mechanism(
        &mut self,
        id: JointId,
        mechanism: Mechanism<D>,
        collides: bool,
    ) -> Result<(), InputError> {
        mechanism.check()?;
        let kind = |mechanism: Mechanism<D>| std::mem::discriminant(&mechanism);
        assert_eq!(self.mechanism(id).map(kind), Some(kind(mechanism)), "a joint keeps its kind");
        self.set_action(id, Action::Mechanism(mechanism, collides));
        Ok(())
    }

    /// With the length that a rope has been reeled to.
    pub fn mechanism(&self, id: JointId) -> Option<Mechanism<D>> {
        if let Action::Mechanism(mechanism, _) = self.joints.action(id) { Some(mechanism) } else { None }
    }

    /// A gear acts while both are whole, from the poses that they have in its first step. Each is a wheel, or a joint
    /// that slides along its frames' x or else turns about that.
    pub fn set_partners(&mut self, gear: JointId, partners: [JointId; 2]) {
        self.joints.set_partners(gear, partners);
        self.tie_gear(gear);
    }

    /// Any edit may have changed which bodies a gear acts on.
    pub(in crate::world) fn tie_gears(&mut self) {
        let is_due = |&gear: &JointId| {
            let (ends, has_carriers) = self.joints.ties_of_gear(gear, &self.bodies);
            let is_misplaced = has_carriers && self.graph.colour_of_joint(gear) != OVERFLOW_COLOUR;
            !self.is_joint_broken(gear) && (ends != self.joints.ends(gear) || is_misplaced)
        };
        let mut due = Vec::from_iter(self.joints.gears().iter().copied().filter(is_due));
        due.sort_unstable_by_key(|&gear| self.joints.order(gear));
        due.into_iter().for_each(|gear| self.tie_gear(gear));
    }

    fn tie_gear(&mut self, gear: JointId) {
        let (ends, has_carriers) = self.joints.ties_of_gear(gear, &self.bodies);
        self.retie(gear, ends);
        if has_carriers && !self.is_joint_broken(gear) {
            self.graph.link_joint(gear, ends, OVERFLOW_COLOUR, &self.bodies);
        }
    }

    /// Gives other ends to a whole joint that borrows them.
    pub(in crate::world) fn retie(&mut self, id: JointId, ends: [Option<BodyId>; 2]) {
        if self.joints.ends(id) != ends && !self.is_joint_broken(id) {
            self.set_joint_broken(id, true);
            self.joints.set_ends(id, ends);
            self.set_joint_broken(id, false);
        }
    }

    pub(in crate::world) fn restore_ties(
        &mut self,
        saved: &SavedJoints<D>,
        matchings: (&Matching, &JointMatching),
    ) {
        self.joints.saved_ties(saved, matchings).into_iter().for_each(|(id, ends)| self.retie(id, ends));
    }
}
