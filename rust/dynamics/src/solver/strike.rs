//! One impact outside the step's own solve, by the same constraints and the same rule.
#![allow(unsafe_code)]

use std::borrow::Cow;

use impetus_base::{Disjoint, InstructionSet};
use smallvec::SmallVec;

use super::batch::{Records, StepContext};
use super::bodies::{GroupBodies, MassData, SharedBodies, SolverBodies};
use super::group::{Group, Lane};
use super::schedule::AnySchedule;
use crate::body::{Bodies, Body};
use crate::contact::ContactPair;
use crate::core::{BodyId, JointId, Mechanics, Settings, Twist};
use crate::joint::Joints;

/// A body in an impact.
pub(crate) struct Party<'a, D: Mechanics> {
    pub id: BodyId,
    /// As it is at that time.
    pub body: Cow<'a, Body<D>>,
    /// Whether it can give way.
    pub is_free: bool,
    pub velocity: Twist<D>,
    /// Its move from there to the end of the step.
    pub rest: Twist<D>,
}

/// What an impact reads of the world.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a, D: Mechanics> {
    pub bodies: &'a Bodies<D>,
    pub joints: &'a Joints<D>,
    pub settings: &'a Settings<D>,
    pub dt: f32,
    pub instruction_set: InstructionSet,
}

/// No result depends on what an earlier impact left here.
#[derive(Default)]
pub(crate) struct StrikeSolver<D: Mechanics> {
    group: Group,
    /// By slot.
    ids: Vec<BodyId>,
    bodies: SolverBodies<D>,
    schedule: AnySchedule<D>,
}

impl<D: Mechanics> StrikeSolver<D> {
    /// The free `parties` come first. Returns the change of velocity of each of those, and what the impact adds to
    /// the mean load of each joint. The pairs get their impulses.
    pub fn solve(
        &mut self,
        Setting { bodies, joints: all_joints, settings, dt, instruction_set }: Setting<D>,
        parties: &[Party<D>],
        (pairs, joints): (&mut [ContactPair<D>], &[JointId]),
    ) -> [SmallVec<[Twist<D>; 2]>; 2] {
        let free = parties.partition_point(|party| party.is_free);
        self.ids.clear();
        self.ids.extend([BodyId::default()].into_iter().chain(parties.iter().map(|party| party.id)));
        self.bodies.load_parties(parties.iter().map(|party| match party.is_free {
            true => MassData::at_instant(&party.body, party.velocity, settings, dt),
            false => MassData::immovable(party.velocity),
        }));

        let slot = |id| parties.iter().position(|party| Some(party.id) == id).map_or(0, |at| at as u32 + 1);
        let manifolds = (0..).zip(&*pairs).flat_map(|(source, pair)| {
            let slots = pair.bodies.map(|id| slot(Some(id)));
            (0..pair.enabled().count() as u32).map(move |index| Lane { slots, source, index, island: 0 })
        });
        let joint_lanes = (0..).zip(joints).map(|(source, &id)| {
            let ends = all_joints.ends(id).map(slot);
            let first = usize::from(!(1..=free as u32).contains(&ends[0]));
            Lane { slots: [ends[first], ends[1 - first]], source, index: first as u32, island: 0 }
        });
        self.group.seat_in_a_row(1..free + 1, manifolds, joint_lanes);

        let mut excerpt = all_joints.excerpt(joints);
        let records =
            &Records::new(bodies, Disjoint::new(pairs), excerpt.arrays(), StepContext::new(settings, dt));
        let shared = SharedBodies::new(&mut self.bodies);
        // SAFETY: the slots are this solver's own, and one thread runs its batches in turn.
        let own = unsafe { GroupBodies::new(&shared, self.group.slots()) };
        let loads = self.schedule.on(instruction_set).strike((&self.group, &self.ids), records, own);
        let changes =
            (1..).zip(&parties[..free]).map(|(slot, party)| self.bodies.velocity(slot) - party.velocity);
        [changes.collect(), loads]
    }
}
