//! Updates the pairs of the active bodies in parallel, and lists the contacts to solve.
//!
//! There is no list of awake pairs. Each active body walks its own edges and takes the pairs in which
//! it comes first, or whose first body is not active.
#![allow(unsafe_code)]

use impetus_base::{Disjoint, Workers, prefetch, prefetch_bytes};

use super::seams::{Surface, bury_hidden};
use super::{Contact, Edge, Pair, PairId, Touch};
use crate::activity::Role;
use crate::joints::Joints;
use crate::solver::Constraint;
use crate::world::{Links, PerBody};
use crate::{Body, BodyId, Mechanics, Mode, Twist, World};

/// How many items ahead memory is requested, per step of indirection.
const AHEAD: usize = 4;

/// What one block of bodies found.
#[derive(Default)]
pub(crate) struct Findings<D: Mechanics> {
    constraints: Vec<Constraint>,
    /// Pairs whose fat bounds no longer overlap.
    parted: Vec<PairId>,
    /// Sleeping bodies that something has reached.
    disturbed: Vec<BodyId>,
    deep: Vec<PairId>,
    /// The pairs to update, each with the body that took it.
    work: Vec<(Edge, BodyId)>,
    fresh: Vec<Contact<D>>,
    /// One body's pairs with scenery, which wait until its seams are known.
    on_scenery: Vec<PairId>,
    surfaces: Vec<Surface<D>>,
}

struct NarrowPhase<'a, D: Mechanics> {
    bodies: &'a PerBody<Body<D>>,
    links: &'a PerBody<Links<D>>,
    roles: &'a PerBody<Role>,
    joints: &'a Joints<D>,
    pairs: Disjoint<'a, Pair<D>>,
    step: u32,
    dt: f32,
}

impl<D: Mechanics> World<D> {
    /// Bodies woken on the way are collided too, so a hit reaches a whole sleeping pile in this step.
    pub(crate) fn update_contacts(&mut self, dt: f32, workers: &mut Workers) {
        let mut outputs = std::mem::take(&mut self.scratch.findings);
        self.scratch.plan.contacts.clear();
        let mut done = 0;
        while done < self.activity.active.len() {
            let waiting = &self.activity.active[done..];
            done += waiting.len();
            let phase = NarrowPhase {
                bodies: &self.bodies,
                links: &self.links,
                roles: &self.activity.roles,
                joints: &self.joints,
                pairs: Disjoint::new(&mut self.pairs.slots),
                step: self.step_count as u32,
                dt,
            };
            let blocks = workers.collect(waiting.len(), 16, &mut outputs, |range, findings| {
                phase.update_bodies(&waiting[range], findings);
            });
            for findings in blocks.iter_mut() {
                self.scratch.plan.contacts.extend_from_slice(&findings.constraints);
                self.scratch.crowds.pairs.append(&mut findings.deep);
                self.remove_pairs(&findings.parted);
                findings.parted.clear();
            }
            blocks.iter_mut().flat_map(|findings| findings.disturbed.drain(..)).for_each(|id| self.wake(id));
        }
        self.scratch.findings = outputs;
    }
}

impl<D: Mechanics> NarrowPhase<'_, D> {
    fn update_bodies(&self, ids: &[BodyId], findings: &mut Findings<D>) {
        let mut work = std::mem::take(&mut findings.work);
        self.take_pairs(ids, &mut work);
        findings.constraints.clear();
        for (index, &(edge, id)) in work.iter().enumerate() {
            if let Some(&(edge, id)) = work.get(index + 2 * AHEAD) {
                prefetch(self.pairs.address(edge.pair().0 as usize));
                self.bodies[id].prefetch_placement();
                self.bodies[edge.other].prefetch_placement();
            }
            // SAFETY: by the rule in `take_pairs`, only one of the pair's two bodies gets here.
            let pair = unsafe { self.pairs.get_mut(edge.pair().0 as usize) };
            if pair.listed != self.step && self.update_pair(edge.pair(), pair, findings) {
                if edge.side() == 0 && !self.roles[edge.other].mode.is_rigid() {
                    findings.on_scenery.push(edge.pair());
                } else {
                    self.list(edge.pair(), pair, findings);
                }
            }
            if !findings.on_scenery.is_empty() && work.get(index + 1).is_none_or(|next| next.1 != id) {
                self.list_scenery(&self.bodies[id], findings);
            }
        }
        findings.work = work;
    }

    fn list_scenery(&self, body: &Body<D>, findings: &mut Findings<D>) {
        let mut ids = std::mem::take(&mut findings.on_scenery);
        // SAFETY: this body took these pairs, and each reference ends before the next is made.
        let pair_of = |id: PairId| unsafe { self.pairs.get_mut(id.0 as usize) };
        if ids.len() == 1 && pair_of(ids[0]).contacts.len() == 1 {
            pair_of(ids[0]).set_buried(0, false);
        } else {
            findings.surfaces.clear();
            for (number, &id) in (0..).zip(&ids) {
                let pair = pair_of(id);
                Surface::gather(pair, number, [body, &self.bodies[pair.bodies[1]]], &mut findings.surfaces);
            }
            bury_hidden(&mut findings.surfaces, body, self.dt, |id| &self.bodies[id]);
            for &Surface { source: [number, index], buried, .. } in &findings.surfaces {
                pair_of(ids[number as usize]).set_buried(index as usize, buried);
            }
        }
        ids.drain(..).for_each(|id| self.list(id, pair_of(id), findings));
        findings.on_scenery = ids;
    }

    fn take_pairs(&self, ids: &[BodyId], work: &mut Vec<(Edge, BodyId)>) {
        work.clear();
        for (index, &id) in ids.iter().enumerate() {
            if let Some(&later) = ids.get(index + 4 * AHEAD) {
                prefetch(&self.links[later]);
            }
            if let Some(&next) = ids.get(index + 2 * AHEAD) {
                prefetch_bytes(self.links[next].edges.as_ptr(), 8 * size_of::<Edge>());
            }
            // Writing each and counting only ours avoids a branch that would be a coin toss.
            let mut count = work.len();
            work.extend(self.links[id].edges.iter().map(|&edge| (edge, id)));
            for &edge in &self.links[id].edges {
                work[count].0 = edge;
                count += usize::from((edge.side() == 0) | !self.roles[edge.other].is_active());
            }
            work.truncate(count);
        }
    }

    /// Returns whether the pair has any manifold.
    #[inline]
    fn update_pair(&self, id: PairId, pair: &mut Pair<D>, findings: &mut Findings<D>) -> bool {
        let [a, b] = pair.bodies.map(|id| &self.bodies[id]);
        let is_recycled = pair.recycle([a, b]);
        if !is_recycled {
            let (supported, known) = (!pair.contacts.is_empty(), pair.known);
            pair.collide([a, b], &mut findings.fresh);
            if !known && !pair.contacts.is_empty() && self.joints.tie_closely(pair.bodies, self.roles) {
                pair.nest([a, b], self.dt);
            }
            if pair.contacts.is_empty() {
                if supported {
                    findings.disturbed.extend(pair.bodies.iter().filter(|&&id| self.is_asleep(id)));
                }
                if !a.state.fat_bounds.overlaps(&b.state.fat_bounds) {
                    findings.parted.push(id);
                }
            }
        }
        if !is_recycled || pair.crowded {
            if pair.is_deep([a, b]) {
                findings.deep.push(id);
            } else {
                pair.crowded = false;
            }
        }
        !pair.contacts.is_empty()
    }

    /// Hands the pair's contacts to the solver, unless its rigid body may sleep on.
    #[inline]
    fn list(&self, id: PairId, pair: &mut Pair<D>, findings: &mut Findings<D>) {
        let [a, b] = pair.bodies;
        let (first, second) = (&self.bodies[a], &self.bodies[b]);
        let second_moves = self.roles[b].mode.is_rigid() || second.velocity() != Twist::ZERO;
        let intrudes = |contact: &Contact<D>| contact.least_separation() < -first.extent.margin;
        // A reporting kinematic body is always active, so only a static one has surely just been moved.
        let solved = pair.pushed != [false; 2]
            && (second_moves
                || !self.is_asleep(a)
                || (self.roles[b].mode == Mode::Static && pair.contacts.iter().any(intrudes)));
        let listed_before = findings.constraints.len();
        for (index, contact) in pair.contacts.iter_mut().enumerate() {
            if solved && contact.is_enabled() {
                let bodies = [a.0, if second_moves { b.0 } else { Constraint::GROUND }];
                findings.constraints.push(Constraint::contact(id, index, contact, bodies));
            } else if !contact.is_enabled() {
                contact.unload();
                contact.touch = Touch::Apart;
            } else {
                contact.update_touch(false);
            }
        }
        if findings.constraints.len() > listed_before {
            pair.listed = self.step;
            findings.disturbed.extend(pair.bodies.iter().filter(|&&id| self.is_asleep(id)));
        }
    }

    #[inline]
    fn is_asleep(&self, id: BodyId) -> bool {
        self.roles[id].mode.is_rigid() && !self.roles[id].is_active()
    }
}
