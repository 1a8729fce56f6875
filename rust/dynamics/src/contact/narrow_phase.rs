//! Updates the pairs of the awake bodies in parallel, and returns what has begun and ended.
//!
//! There is no list of awake pairs. Each awake body walks its own edges and takes the pairs in which
//! it comes first, or whose first body is not awake.
#![allow(unsafe_code)]

use impetus_base::{Disjoint, Workers, prefetch, prefetch_bytes};
use impetus_geometry::Linear;
use smallvec::SmallVec;

use super::ghosts::{Surface, mark_ghosts};
use super::seams::SeamScratch;
use super::wedges::Cone;
use super::{ContactManifold, ContactPair, Contacts, Edge, PairId, Ties, Touch};
use crate::body::{Bodies, Body, Mode};
use crate::core::tuning::SWEEP_DEPTH;
use crate::core::{BodyId, Mechanics, PerBody, Twist};
use crate::joint::Joints;

/// How many items ahead memory is requested, per step of indirection.
const AHEAD: usize = 4;

/// Margins by which a loose piece of a floor turns in a step at most.
const STEADY_SWING: f32 = 0.05;

/// Of the deep overlaps between bodies with this many neighbours each, only one in so many is solved until the crowd
/// thins. They part no slower, and all would take gigabytes.
const CROWD: usize = 1024;
const CROWD_SHARE: u32 = 8;

/// What the narrow phase reads.
pub(crate) struct Scene<'a, D: Mechanics, IsAwake> {
    pub bodies: &'a Bodies<D>,
    pub joints: &'a Joints<D>,
    pub is_awake: IsAwake,
    pub dt: f32,
}

/// A pair that asks something new of the solver.
#[derive(Clone, Copy)]
pub(crate) struct TieChange {
    pub pair: PairId,
    pub bodies: [BodyId; 2],
    pub ties: Ties,
    /// Zero, or the serial numbers of a pair that gains a constraint.
    order: [u64; 2],
}

#[derive(Default)]
pub(crate) struct ContactChanges {
    /// Those that gain a constraint come last, in an order that depends on serial numbers alone.
    pub ties: Vec<TieChange>,
    /// Sleeping bodies that something has reached, or left.
    pub disturbed: Vec<BodyId>,
    /// Bodies so deep in a static one that a move too short to be swept could take their centre in.
    pub sunken: Vec<BodyId>,
    /// Pairs whose fat bounds no longer overlap, by the serial numbers of their bodies.
    parted: Vec<([u64; 2], PairId)>,
}

#[derive(Default)]
pub(super) struct NarrowPhaseScratch<D: Mechanics> {
    blocks: Vec<Block<D>>,
    changes: ContactChanges,
    parted: Vec<PairId>,
    pub seams: SeamScratch<D>,
}

/// The work on one block of bodies.
#[derive(Default)]
struct Block<D: Mechanics> {
    changes: ContactChanges,
    /// The pairs to update, each with the body that took it.
    work: Vec<(Edge, BodyId)>,
    fresh: Vec<ContactManifold<D>>,
    /// One body's pairs with bodies that are not rigid, which wait until its ghost contacts are known.
    grounded: Vec<PairId>,
    suspects: Vec<PairId>,
    surfaces: Vec<Surface<D>>,
    cones: Vec<Cone<D>>,
}

struct NarrowPhase<'a, D: Mechanics, IsAwake> {
    scene: &'a Scene<'a, D, IsAwake>,
    edges: &'a PerBody<SmallVec<[Edge; 4]>>,
    pairs: Disjoint<'a, ContactPair<D>>,
}

impl<D: Mechanics> Contacts<D> {
    /// Updates the pairs of some awake bodies, none of which may be listed twice. Pairs that have parted are
    /// gone afterwards, and the changes end their constraints.
    pub fn collide(
        &mut self,
        ids: &[BodyId],
        scene: &Scene<D, impl Fn(BodyId) -> bool + Sync>,
        workers: &mut Workers,
    ) -> &ContactChanges {
        let NarrowPhaseScratch { blocks, changes, seams, .. } = &mut self.scratch;
        let phase = NarrowPhase { scene, edges: &self.edges, pairs: Disjoint::new(&mut self.slots) };
        changes.ties.clear();
        changes.disturbed.clear();
        changes.sunken.clear();
        for block in workers.collect(ids.len(), 16, blocks, |range, block| phase.update(&ids[range], block)) {
            changes.ties.append(&mut block.changes.ties);
            changes.disturbed.append(&mut block.changes.disturbed);
            changes.sunken.append(&mut block.changes.sunken);
            changes.parted.append(&mut block.changes.parted);
            seams.suspects.append(&mut block.suspects);
        }
        if !seams.suspects.is_empty() {
            self.close_seams(scene, workers);
            self.tie_suspects(scene);
        }
        let changes = &mut self.scratch.changes;
        changes.ties.sort_unstable_by_key(|change| change.order);
        // The order of removal decides that of the edges which are left.
        changes.parted.sort_unstable_by_key(|&(order, _)| order);
        let mut parted = std::mem::take(&mut self.scratch.parted);
        parted.clear();
        parted.extend(self.scratch.changes.parted.drain(..).map(|(_, pair)| pair));
        self.remove_pairs(&parted);
        self.scratch.parted = parted;
        &self.scratch.changes
    }

    fn tie_suspects(&mut self, scene: &Scene<D, impl Fn(BodyId) -> bool>) {
        let phase = NarrowPhase { scene, edges: &self.edges, pairs: Disjoint::new(&mut []) };
        for id in self.scratch.seams.suspects.drain(..) {
            let pair = &mut self.slots[id.0 as usize];
            pair.waits = false;
            phase.tie(id, pair, &mut self.scratch.changes);
        }
    }
}

impl<D: Mechanics, IsAwake: Fn(BodyId) -> bool> NarrowPhase<'_, D, IsAwake> {
    fn update(&self, ids: &[BodyId], block: &mut Block<D>) {
        let bodies = self.scene.bodies;
        self.take_pairs(ids, &mut block.work);
        for index in 0..block.work.len() {
            self.prefetch(&block.work[index..]);
            let (edge, id) = block.work[index];
            // SAFETY: by the rule in `take_pairs`, only one of the pair's two bodies gets here.
            let pair = unsafe { self.pairs.get_mut(edge.pair().0 as usize) };
            if self.update_pair(edge.pair(), pair, block) {
                pair.contacts.iter_mut().for_each(|contact| contact.ghost = false);
                if !pair.contacts.is_empty() && edge.side() == 0 && !bodies.mode(edge.other).is_rigid() {
                    block.grounded.push(edge.pair());
                } else if !pair.contacts.is_empty() || pair.ties.count > 0 {
                    if pair.contacts.len() > 1 {
                        self.mark_ghosts_within(edge.pair(), pair, &mut block.surfaces);
                    }
                    self.tie_unless_suspect(edge.pair(), pair, &mut block.suspects, &mut block.changes);
                }
            }
            if !block.grounded.is_empty() && block.work.get(index + 1).is_none_or(|next| next.1 != id) {
                self.tie_grounded(&bodies[id], block);
            }
        }
    }

    /// The first line of a pair tells how much more of it, and of its bodies, is needed.
    #[inline(always)]
    fn prefetch(&self, work: &[(Edge, BodyId)]) {
        let bodies = self.scene.bodies;
        if let Some(&(edge, id)) = work.get(3 * AHEAD) {
            prefetch_bytes(self.pairs.address(edge.pair().0 as usize), 1);
            bodies[id].prefetch_placement();
            bodies[edge.other].prefetch_placement();
        }
        if let Some(&(edge, id)) = work.get(AHEAD) {
            // SAFETY: this block took the pair, and no other reference to it lives.
            let pair = unsafe { self.pairs.get(edge.pair().0 as usize) };
            if !pair.is_idle {
                prefetch(pair);
                // It has no drift if it was collided in the last step, and then most likely will be again.
                if pair.drift == D::Vector::ZERO {
                    bodies[id].prefetch_surface();
                    bodies[edge.other].prefetch_surface();
                }
            }
        }
    }

    /// Either of two rigid bodies may be the floor.
    fn mark_ghosts_within(&self, id: PairId, pair: &mut ContactPair<D>, surfaces: &mut Vec<Surface<D>>) {
        let bodies = self.scene.bodies;
        for side in 0..2 {
            let sides = [side, 1 - side].map(|side| &bodies[pair.bodies[side]]);
            surfaces.clear();
            Surface::gather((id, pair), side, sides, |_| true, surfaces);
            mark_ghosts(surfaces, sides[0], self.scene.dt, |id| &bodies[id]);
            surfaces
                .iter()
                .filter(|surface| surface.ghost)
                .for_each(|ghost| pair.contacts[ghost.index as usize].ghost = true);
        }
    }

    #[inline]
    fn tie_unless_suspect(
        &self,
        id: PairId,
        pair: &mut ContactPair<D>,
        suspects: &mut Vec<PairId>,
        changes: &mut ContactChanges,
    ) {
        let Scene { bodies, joints, dt, .. } = *self.scene;
        let [a, b] = pair.bodies.map(|id| &bodies[id]);
        // A ball has no seam, and a loose body that tumbles is no piece of a floor.
        let may_be_floor = |side: usize| {
            let (id, body) = (pair.bodies[side], [a, b][side]);
            let is_steady = body.swing(dt) < STEADY_SWING * body.extent.margin;
            !body.extent.is_ball && (is_steady || !bodies.mode(id).is_rigid() || !joints.edges(id).is_empty())
        };
        // A body with one pair has no other cover.
        let may_snag = |side: usize| {
            pair.pushed[side] && may_be_floor(1 - side) && self.edges[pair.bodies[side]].len() > 1
        };
        let is_held = pair.contacts.iter().all(|contact| contact.touch == Touch::Held);
        if !is_held && (may_snag(0) || may_snag(1)) && pair.is_suspect(a.travel_against(b, dt)) {
            pair.waits = true;
            suspects.push(id);
        } else {
            self.tie(id, pair, changes);
        }
    }

    fn tie_grounded(&self, body: &Body<D>, block: &mut Block<D>) {
        let (Block { grounded, suspects, surfaces, cones, changes, .. }, bodies) = (block, self.scene.bodies);
        surfaces.clear();
        cones.clear();
        for &id in &*grounded {
            // SAFETY: this body took the pair, and no other reference to it lives.
            let pair = unsafe { self.pairs.get_mut(id.0 as usize) };
            if grounded.len() > 1 || pair.contacts.len() > 1 {
                Surface::gather((id, pair), 0, [body, &bodies[pair.bodies[1]]], |_| true, surfaces);
                cones.extend(pair.cones());
            }
        }
        cones.dedup();
        mark_ghosts(surfaces, body, self.scene.dt, |id| &bodies[id]);
        for ghost in surfaces.iter().filter(|surface| surface.ghost) {
            // SAFETY: as above.
            unsafe { self.pairs.get_mut(ghost.pair.0 as usize) }.contacts[ghost.index as usize].ghost = true;
        }
        for id in grounded.drain(..) {
            // SAFETY: as above.
            let pair = unsafe { self.pairs.get_mut(id.0 as usize) };
            if cones.len() > 1 {
                pair.relieve_wedges(cones);
            }
            self.tie_unless_suspect(id, pair, suspects, changes);
        }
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
                count += usize::from((edge.side() == 0) | !(self.scene.is_awake)(edge.other));
            }
            work.truncate(count);
        }
    }

    /// Returns false if it was idle, and still is.
    #[inline]
    fn update_pair(&self, id: PairId, pair: &mut ContactPair<D>, block: &mut Block<D>) -> bool {
        let Scene { bodies, joints, dt, .. } = *self.scene;
        let [a, b] = pair.bodies.map(|id| &bodies[id]);
        let travel = a.travel_against(b, dt);
        let stays_idle = pair.is_idle && !a.may_reach(b, travel);
        if !stays_idle {
            if pair.recycle([a, b], dt, travel) {
                return true;
            }
            let (supported, known) = (!pair.contacts.is_empty(), pair.known);
            pair.collide([a, b], travel, joints, dt, &mut block.fresh);
            if !pair.contacts.is_empty() {
                if !known && joints.tie_closely(pair.bodies, bodies) {
                    pair.nest();
                }
                return true;
            }
            if supported {
                block.changes.disturbed.extend(pair.bodies.iter().filter(|&&id| self.is_asleep(id)));
            }
        }
        if !a.state.fat_bounds.overlaps(&b.state.fat_bounds) {
            block.changes.parted.push((pair.bodies.map(|id| bodies.serial(id)), id));
        }
        !stays_idle
    }

    /// Notes what the pair now asks of the solver, and which sleepers that concerns.
    #[inline]
    fn tie(&self, id: PairId, pair: &mut ContactPair<D>, changes: &mut ContactChanges) {
        let (bodies, [a, b]) = (self.scene.bodies, pair.bodies);
        let is_rigid = bodies.mode(b).is_rigid();
        let intrudes = |contact: &ContactManifold<D>| contact.least_separation() < -bodies[a].extent.margin;
        let is_crowded = || is_rigid && pair.bodies.iter().all(|&id| self.edges[id].len() > CROWD);
        let waits = pair.contacts.iter().any(intrudes)
            && is_crowded()
            && !(pair.edge_places[0] + pair.edge_places[1]).is_multiple_of(CROWD_SHARE);
        let ties = if waits {
            Ties::default()
        } else {
            Ties::of(pair, !is_rigid && bodies[b].velocity() != Twist::ZERO)
        };
        if ties != pair.ties {
            let order =
                if ties.count > pair.ties.count { [a, b].map(|id| bodies.serial(id)) } else { [0; 2] };
            changes.ties.push(TieChange { pair: id, bodies: pair.bodies, ties, order });
            pair.ties = ties;
        }

        let room = (1.0 - SWEEP_DEPTH) * bodies[a].extent.inner_radius;
        if bodies.mode(b) == Mode::Static
            && pair.contacts.iter().any(|contact| contact.least_separation() < -room)
        {
            changes.sunken.push(a);
        }

        // A reporting kinematic body is always awake, so only a static one has surely just been moved.
        let is_solved = ties.count > 0
            && (is_rigid
                || ties.is_carried
                || !self.is_asleep(a)
                || (bodies.mode(b) == Mode::Static && pair.contacts.iter().any(intrudes)));
        if is_solved {
            changes.disturbed.extend(pair.bodies.iter().filter(|&&id| self.is_asleep(id)));
        }
        for contact in &mut pair.contacts {
            if !contact.is_enabled() {
                contact.unload();
                contact.touch = Touch::Apart;
            } else if !is_solved {
                contact.update_touch(false);
            }
        }
    }

    #[inline]
    fn is_asleep(&self, id: BodyId) -> bool {
        self.scene.bodies.mode(id).is_rigid() && !(self.scene.is_awake)(id)
    }
}
