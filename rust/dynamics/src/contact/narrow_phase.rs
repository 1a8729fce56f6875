//! Updates the pairs of the active bodies in parallel, and lists the contacts to solve.
//!
//! There is no list of awake pairs. Each active body walks its own edges and takes the pairs in which
//! it comes first, or whose first body is not active.
#![allow(unsafe_code)]

use impetus_base::{Disjoint, Workers, prefetch, prefetch_bytes};

use super::ghosts::{Surface, mark_ghosts};
use super::{ContactManifold, ContactPair, Edge, PairId, Touch};
use crate::core::PerBody;
use crate::graph::AwakeEntry;
use crate::joint::Joints;
use crate::solver::Constraint;
use crate::{Body, BodyId, Mechanics, Mode, Twist, World};

/// How many items ahead memory is requested, per step of indirection.
const AHEAD: usize = 4;

/// What one block of bodies found.
#[derive(Default)]
pub(crate) struct NarrowPhaseOutput<D: Mechanics> {
    constraints: Vec<Constraint>,
    /// Pairs whose fat bounds no longer overlap.
    parted: Vec<PairId>,
    /// Sleeping bodies that something has reached.
    disturbed: Vec<BodyId>,
    deep: Vec<PairId>,
    /// The pairs to update, each with the body that took it.
    work: Vec<(Edge, BodyId)>,
    fresh: Vec<ContactManifold<D>>,
    /// One body's pairs with scenery, which wait until its seams are known.
    on_scenery: Vec<PairId>,
    surfaces: Vec<Surface<D>>,
}

struct NarrowPhase<'a, D: Mechanics> {
    bodies: &'a crate::body::Bodies<D>,
    edges: &'a PerBody<smallvec::SmallVec<[Edge; 4]>>,
    roles: &'a PerBody<AwakeEntry>,
    joints: &'a Joints<D>,
    pairs: Disjoint<'a, ContactPair<D>>,
    step: u32,
    dt: f32,
}

impl<D: Mechanics> World<D> {
    /// Bodies woken on the way are collided too, so a hit reaches a whole sleeping pile in this step.
    pub(crate) fn update_contacts(&mut self, dt: f32, workers: &mut Workers) {
        let mut outputs = std::mem::take(&mut self.scratch.output);
        self.scratch.plan.contacts.clear();
        let mut done = 0;
        while done < self.graph.active.len() {
            let waiting = &self.graph.active[done..];
            done += waiting.len();
            let phase = NarrowPhase {
                bodies: &self.bodies,
                edges: &self.contacts.edges,
                roles: &self.graph.roles,
                joints: &self.joints,
                pairs: Disjoint::new(&mut self.contacts.slots),
                step: self.step_count as u32,
                dt,
            };
            let blocks = workers.collect(waiting.len(), 16, &mut outputs, |range, output| {
                phase.update_bodies(&waiting[range], output);
            });
            for output in blocks.iter_mut() {
                self.scratch.plan.contacts.extend_from_slice(&output.constraints);
                self.scratch.crowds.pairs.append(&mut output.deep);
                self.remove_pairs(&output.parted);
                output.parted.clear();
            }
            blocks.iter_mut().flat_map(|output| output.disturbed.drain(..)).for_each(|id| self.wake(id));
        }
        self.scratch.output = outputs;
    }
}

impl<D: Mechanics> NarrowPhase<'_, D> {
    fn update_bodies(&self, ids: &[BodyId], output: &mut NarrowPhaseOutput<D>) {
        let mut work = std::mem::take(&mut output.work);
        self.take_pairs(ids, &mut work);
        output.constraints.clear();
        for (index, &(edge, id)) in work.iter().enumerate() {
            if let Some(&(edge, id)) = work.get(index + 2 * AHEAD) {
                prefetch(self.pairs.address(edge.pair().0 as usize));
                self.bodies[id].prefetch_placement();
                self.bodies[edge.other].prefetch_placement();
            }
            // SAFETY: by the rule in `take_pairs`, only one of the pair's two bodies gets here.
            let pair = unsafe { self.pairs.get_mut(edge.pair().0 as usize) };
            if pair.listed != self.step && self.update_pair(edge.pair(), pair, output) {
                if edge.side() == 0 && !self.roles[edge.other].mode.is_rigid() {
                    output.on_scenery.push(edge.pair());
                } else {
                    self.list(edge.pair(), pair, output);
                }
            }
            if !output.on_scenery.is_empty() && work.get(index + 1).is_none_or(|next| next.1 != id) {
                self.list_scenery(&self.bodies[id], output);
            }
        }
        output.work = work;
    }

    fn list_scenery(&self, body: &Body<D>, output: &mut NarrowPhaseOutput<D>) {
        let mut ids = std::mem::take(&mut output.on_scenery);
        // SAFETY: this body took these pairs, and each reference ends before the next is made.
        let pair_of = |id: PairId| unsafe { self.pairs.get_mut(id.0 as usize) };
        if ids.len() == 1 && pair_of(ids[0]).contacts.len() == 1 {
            pair_of(ids[0]).set_ghost(0, false);
        } else {
            output.surfaces.clear();
            for (number, &id) in (0..).zip(&ids) {
                let pair = pair_of(id);
                Surface::gather(pair, number, [body, &self.bodies[pair.bodies[1]]], &mut output.surfaces);
            }
            mark_ghosts(&mut output.surfaces, body, self.dt, |id| &self.bodies[id]);
            for &Surface { source: [number, index], ghost, .. } in &output.surfaces {
                pair_of(ids[number as usize]).set_ghost(index as usize, ghost);
            }
        }
        ids.drain(..).for_each(|id| self.list(id, pair_of(id), output));
        output.on_scenery = ids;
    }

    fn take_pairs(&self, ids: &[BodyId], work: &mut Vec<(Edge, BodyId)>) {
        work.clear();
        for (index, &id) in ids.iter().enumerate() {
            if let Some(&later) = ids.get(index + 4 * AHEAD) {
                prefetch(&self.edges[later]);
            }
            if let Some(&next) = ids.get(index + 2 * AHEAD) {
                prefetch_bytes(self.edges[next].as_ptr(), 8 * size_of::<Edge>());
            }
            // Writing each and counting only ours avoids a branch that would be a coin toss.
            let mut count = work.len();
            work.extend(self.edges[id].iter().map(|&edge| (edge, id)));
            for &edge in &self.edges[id] {
                work[count].0 = edge;
                count += usize::from((edge.side() == 0) | !self.roles[edge.other].is_active());
            }
            work.truncate(count);
        }
    }

    /// Returns whether the pair has any manifold.
    #[inline]
    fn update_pair(&self, id: PairId, pair: &mut ContactPair<D>, output: &mut NarrowPhaseOutput<D>) -> bool {
        let [a, b] = pair.bodies.map(|id| &self.bodies[id]);
        let is_recycled = pair.recycle([a, b]);
        if !is_recycled {
            let (supported, known) = (!pair.contacts.is_empty(), pair.known);
            pair.collide([a, b], &mut output.fresh);
            if !known && !pair.contacts.is_empty() && self.joints.tie_closely(pair.bodies, self.roles) {
                pair.nest([a, b], self.dt);
            }
            if pair.contacts.is_empty() {
                if supported {
                    output.disturbed.extend(pair.bodies.iter().filter(|&&id| self.is_asleep(id)));
                }
                if !a.state.fat_bounds.overlaps(&b.state.fat_bounds) {
                    output.parted.push(id);
                }
            }
        }
        if !is_recycled || pair.crowded {
            if pair.is_deep([a, b]) {
                output.deep.push(id);
            } else {
                pair.crowded = false;
            }
        }
        !pair.contacts.is_empty()
    }

    /// Hands the pair's contacts to the solver, unless its rigid body may sleep on.
    #[inline]
    fn list(&self, id: PairId, pair: &mut ContactPair<D>, output: &mut NarrowPhaseOutput<D>) {
        let [a, b] = pair.bodies;
        let (first, second) = (&self.bodies[a], &self.bodies[b]);
        let second_moves = self.roles[b].mode.is_rigid() || second.velocity() != Twist::ZERO;
        let intrudes = |contact: &ContactManifold<D>| contact.least_separation() < -first.extent.margin;
        // A reporting kinematic body is always active, so only a static one has surely just been moved.
        let solved = pair.pushed != [false; 2]
            && (second_moves
                || !self.is_asleep(a)
                || (self.roles[b].mode == Mode::Static && pair.contacts.iter().any(intrudes)));
        let listed_before = output.constraints.len();
        for (index, contact) in pair.contacts.iter_mut().enumerate() {
            if solved && contact.is_enabled() {
                let bodies = [a.0, if second_moves { b.0 } else { Constraint::GROUND }];
                output.constraints.push(Constraint::contact(id, index, contact, bodies));
            } else if !contact.is_enabled() {
                contact.unload();
                contact.touch = Touch::Apart;
            } else {
                contact.update_touch(false);
            }
        }
        if output.constraints.len() > listed_before {
            pair.listed = self.step;
            output.disturbed.extend(pair.bodies.iter().filter(|&&id| self.is_asleep(id)));
        }
    }

    #[inline]
    fn is_asleep(&self, id: BodyId) -> bool {
        self.roles[id].mode.is_rigid() && !self.roles[id].is_active()
    }
}
