//! Keeps a body that is squeezed out of a jam from shooting away.
//!
//! Between things that cannot yield, such as a paddle and a floor, contacts are compressed like springs, and
//! a wedge lets all of that go in one step. Real bodies would have crushed or stalled the paddle instead.

use impetus_geometry::Linear;

use super::{ContactManifold, Contacts, Touch};
use crate::core::tuning::{JAM_DEPTH, MAX_PUSH_SPEED};
use crate::joint::Joints;
use crate::solver::{Plan, SolverBodies};
use crate::{Body, BodyId, Mechanics, Twist};

/// A solved step, before the bodies have moved.
pub(crate) struct Jams<'a, D: Mechanics> {
    pub plan: &'a Plan,
    pub solver: &'a SolverBodies<D>,
    pub contacts: &'a Contacts<D>,
    pub joints: &'a Joints<D>,
    pub length_unit: f32,
}

impl<D: Mechanics> Jams<'_, D> {
    /// The share of its solved velocity that a body may keep, if it is less than all.
    #[inline]
    pub fn restraint(&self, slot: usize, body: &Body<D>, solved: Twist<D>, substeps: u32) -> Option<f32> {
        let leap = 2.0 * MAX_PUSH_SPEED * self.length_unit;
        if (solved.linear - body.state.velocity.linear).length_squared() <= leap * leap {
            return None;
        }
        let forced = D::unpack(&self.solver.drives[slot].rate).linear.length() * substeps as f32;
        // The most that a perfect bounce off its fastest neighbour could give it.
        let earned = body.state.velocity.linear.length()
            + forced
            + 2.0 * self.fastest_neighbour(self.plan.bodies[slot])?;
        let share = (earned + MAX_PUSH_SPEED * self.length_unit) / solved.linear.length();
        (share < 1.0).then_some(share)
    }

    /// The greatest speed at which a surface that it touches entered the step. `None` unless it is jammed.
    #[inline(never)]
    fn fastest_neighbour(&self, id: BodyId) -> Option<f32> {
        let is_crushed = |contact: &ContactManifold<D>| {
            contact.touch == Touch::Held && contact.least_separation() < -JAM_DEPTH * contact.slop
        };
        let (mut fastest, mut is_jammed) = (0.0_f32, false);
        for edge in &self.contacts.edges[id] {
            let pair = &self.contacts[edge.pair()];
            let entry = D::unpack(&self.solver.inertials[self.plan.slot_of(edge.other)].entry);
            for contact in pair.contacts.iter().filter(|contact| contact.is_enabled()) {
                let arm =
                    if edge.side() == 0 { contact.anchors[0] - pair.offset } else { contact.anchors[0] };
                fastest = fastest.max(entry.at(arm).length());
                is_jammed |= is_crushed(contact);
            }
        }
        // A joint may pull it at any speed.
        (is_jammed && self.joints.edges(id).is_empty()).then_some(fastest)
    }
}
