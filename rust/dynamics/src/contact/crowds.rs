//! Lets bodies that were put inside each other ease apart.
//!
//! In a crowd, each overlap pushes on top of the last, and one pass cannot take back the speed that adds up. So a
//! body that is deep in several others may move out of them, but keeps no velocity that none of them brought.
//! That lasts until those overlaps are shallow.

use impetus_base::Workers;
use impetus_geometry::{Aabb, Linear, Vector};

use super::{ContactManifold, ContactPair, PairId};
use crate::core::tuning::{CROWD_DEPTH, JAM_DEPTH, MAX_PUSH_SPEED};
use crate::solver::{Inertial, Plan};
use crate::{Body, BodyId, Mechanics, Twist, World};

#[derive(Default)]
pub(crate) struct Crowds {
    /// The pairs that are crowded, or that this step has found deep in each other.
    pub pairs: Vec<PairId>,
    /// By slot: one for each deep pair that names it, and two for each crowded one.
    counts: Vec<u8>,
}

impl<D: Mechanics> ContactPair<D> {
    /// Whether it is deep enough to become crowded or, if it is already, to stay so.
    #[inline]
    pub(super) fn is_deep(&self, [a, b]: [&Body<D>; 2]) -> bool {
        let entry = CROWD_DEPTH * a.extent.inner_radius.min(b.extent.inner_radius);
        let is_deep = |contact: &ContactManifold<D>| {
            -contact.least_separation() > if self.crowded { JAM_DEPTH * contact.slop } else { entry }
        };
        self.pushed == [true; 2]
            && self.contacts.iter().any(|contact| is_deep(contact) && contact.is_enabled())
    }
}

/// The velocities with which a body and all that it touches entered the step.
struct Company<D: Mechanics> {
    linear: Aabb<D>,
    fastest_spin: f32,
}

impl<D: Mechanics> World<D> {
    /// After the solver, and before the bodies move.
    pub(crate) fn calm_crowds(&mut self, dt: f32, workers: &mut Workers) {
        let (plan, Crowds { pairs, counts }) = (&self.scratch.plan, &mut self.scratch.crowds);
        if pairs.is_empty() {
            return;
        }
        counts.clear();
        counts.resize(plan.rigid_slots.end as usize, 0);
        for pair in pairs.iter().map(|&id| &self.contacts[id]) {
            for slot in pair.bodies.map(|id| plan.slot_of(id)) {
                counts[slot] = counts[slot].saturating_add(1 + u8::from(pair.crowded));
            }
        }
        // One deep overlap is an ordinary hit.
        for id in pairs.drain(..) {
            self.contacts[id].crowded =
                self.contacts[id].bodies.iter().any(|&id| counts[plan.slot_of(id)] > 1);
        }

        let mut states = std::mem::take(&mut self.scratch.solver_bodies.states);
        let (solver, counts) = (&self.scratch.solver_bodies, &self.scratch.crowds.counts);
        let push = MAX_PUSH_SPEED * self.settings.length_unit * dt;
        workers.for_each_chunk(&mut states[1..counts.len()], 32, |first, states| {
            for (slot, state) in (first + 1..).zip(states).filter(|&(slot, _)| counts[slot] > 1) {
                let id = plan.bodies[slot];
                // A joint may pull it at any speed.
                if !self.joints.edges(id).is_empty() {
                    continue;
                }
                let substeps = self.settings.substeps_in(dt) << self.graph.roles[id].tier;
                let forced = D::unpack(&solver.drives[slot].rate) * substeps as f32;
                let Company { linear, fastest_spin } = self.company_of(id, plan, &solver.inertials);
                let (linear, spin) = (linear.swept(forced.linear), fastest_spin + forced.angular.length());
                let reach = Aabb::<D>::new(linear.min * dt, linear.max * dt).grown(push);
                let turn = spin * dt + push / self.bodies[id].extent.outer_radius;
                state.velocity = D::pack(confined(D::unpack(&state.velocity), &linear, spin));
                state.delta = D::pack(confined(D::unpack(&state.delta), &reach, turn));
            }
        });
        self.scratch.solver_bodies.states = states;
    }

    fn company_of(&self, id: BodyId, plan: &Plan, inertials: &[Inertial<D>]) -> Company<D> {
        let entry_of = |id| D::unpack(&inertials[plan.slot_of(id)].entry);
        let own = entry_of(id);
        let mut company =
            Company { linear: Aabb::new(own.linear, own.linear), fastest_spin: own.angular.length() };
        for edge in self.contacts.edges[id].iter().filter(|edge| self.contacts[edge.pair()].is_solved()) {
            let mut other = entry_of(edge.other);
            // Scenery that turns carries things along. A neighbour's spin must not, or the crowd would speed itself up.
            if !self.bodies.mode(edge.other).is_rigid() {
                other.linear = other.at(self.bodies[edge.other].state.offset_to(&self.bodies[id].state));
            }
            company.linear = company.linear.union(&Aabb::new(other.linear, other.linear));
            company.fastest_spin = company.fastest_spin.max(other.angular.length());
        }
        company
    }
}

fn confined<D: Mechanics>(twist: Twist<D>, linear: &Aabb<D>, angular: f32) -> Twist<D> {
    Twist::new(twist.linear.max(linear.min).min(linear.max), twist.angular.clamp_length_max(angular))
}
