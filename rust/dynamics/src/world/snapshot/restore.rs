//! A restore, from top to bottom.
#![allow(unsafe_code)]

use impetus_base::{Disjoint, Executor, Workers};

use super::{Clock, Matching, Mismatch, Origin, PageTable, Snapshot};
use crate::body::SavedBody;
use crate::core::tuning::BODIES_PER_THREAD;
use crate::graph::{ANY_COLOUR, ConstraintGraph};
use crate::soft::HasPoints;
use crate::{Body, BodyId, BodyMut, Mechanics, Mode, Simulate, Tag, Twist, World};

/// What restoring the bodies found.
#[derive(Default)]
struct RestoredBodies {
    /// Those that a host would show differently.
    changed: Vec<BodyId>,
    /// Those whose shapes or parameters are not what the snapshot's caches were made for.
    refitted: Vec<BodyId>,
    /// Those whose boxes in the broad phase are out of date.
    displaced: Vec<BodyId>,
}

impl<D: Simulate> World<D> {
    /// Returns the bodies and areas that a host must show anew. Overlap events follow for whatever differs.
    ///
    /// Unless it is `strict`, bodies and joints that have left are skipped, and new ones stay as they are.
    pub fn restore(&mut self, snapshot: &Snapshot<D>, strict: bool) -> Result<Vec<BodyId>, Mismatch> {
        (D::entry_points().restore)(self, snapshot, strict, &mut Workers::alone())
    }

    /// The same on the threads that step it.
    pub fn restore_on(
        &mut self,
        snapshot: &Snapshot<D>,
        strict: bool,
        executor: &Executor,
    ) -> Result<Vec<BodyId>, Mismatch> {
        (D::entry_points().restore)(self, snapshot, strict, &mut self.copyists(executor))
    }

    /// While `held`, edits of where the present bodies are and how they move do nothing. A host holds them
    /// while it shows a restored state to scripts, which would apply their forces a second time.
    pub fn hold_motion(&mut self, held: bool) {
        self.held_serials = if held { self.bodies.last_serial() } else { 0 };
    }

    pub(super) fn apply_snapshot(
        &mut self,
        snapshot: &Snapshot<D>,
        strict: bool,
        workers: &mut Workers,
    ) -> Result<Vec<BodyId>, Mismatch> {
        let matching = &self.match_snapshot(snapshot, strict)?;
        matching.dormancy.iter().for_each(|&(id, dormant)| self.set_dormant(id, dormant));
        self.restore_serials(snapshot, matching);
        let now = self.page_table();
        // Bodies that have lost or gained something that may hold them.
        let mut disturbed = Vec::new();
        // First, since mending and breaking joints wakes bodies and removes pairs.
        let joints = self.joints.match_saved(&snapshot.joints, matching);
        joints.found(&snapshot.joints).for_each(|(id, broken, _)| self.set_joint_broken(id, broken));
        self.restore_ties(&snapshot.joints, (matching, &joints));
        self.joints.restore(&snapshot.joints, (matching, &joints), &mut disturbed);

        let RestoredBodies { mut changed, refitted, displaced } =
            self.restore_bodies(snapshot, &now, matching, workers);
        // Their nodes must hear that they touch nothing.
        changed.extend(
            matching.dormant_newcomers.iter().filter(|&&id| self.bodies[id].params.max_contacts_reported > 0),
        );
        self.restore_clock(snapshot, matching);
        self.restore_awake_set(snapshot, matching, &now.movers);
        let saved = (&snapshot.contacts, matching);
        let links = self.contacts.refill(saved, &self.bodies, &mut disturbed, workers);
        let Self { graph, contacts, broad_phase, bodies, joints: all_joints, .. } = self;
        let link_joint = |graph: &mut ConstraintGraph, id, colour| {
            if !all_joints.is_broken(id) {
                graph.link_joint(id, all_joints.ends(id), colour, bodies);
            }
        };
        workers.join(
            || {
                // What was saved comes first, so that it finds its colours free.
                joints.found(&snapshot.joints).for_each(|(id, _, colour)| link_joint(graph, id, colour));
                links.tied().for_each(|(pair, ties, colours)| graph.link_pair(pair, ties, colours, bodies));
                joints.added().iter().for_each(|&id| link_joint(graph, id, ANY_COLOUR));
                graph.split_islands();
            },
            || {
                contacts.relink(saved, (bodies, &now.movers), &links);
                displaced.iter().for_each(|&id| broad_phase.update(id, &bodies[id]));
                broad_phase.commit();
            },
        );
        self.broad_phase.set_searching(matching.all(&snapshot.searching));
        self.commit_edits();
        self.restore_areas(&snapshot.areas, matching, &refitted);
        self.impacts.restore(&mut self.bodies, &snapshot.impacts, matching);
        self.restore_attractors(&snapshot.attractors, matching.origin);

        if matching.origin == Origin::StableBytes {
            refitted.iter().for_each(|&id| self.look_around(id));
        } else {
            disturbed.extend(refitted);
        }
        for &id in disturbed.iter().chain(&matching.newcomers) {
            self.look_around(id);
            self.wake_neighbours(id);
            self.wake(id);
        }
        if matching.is_plain() {
            self.restore_free_ids(snapshot);
        }
        Ok(changed)
    }

    fn restore_bodies(
        &mut self,
        snapshot: &Snapshot<D>,
        now: &PageTable<D>,
        matching: &Matching,
        workers: &mut Workers,
    ) -> RestoredBodies {
        let mut restored = RestoredBodies::default();
        for (saved, points) in &snapshot.soft {
            let Some(body) = matching.body(*saved).map(|id| &mut self.bodies[id]) else { continue };
            let own = body.soft.as_deref_mut().and_then(HasPoints::points_mut);
            own.into_iter().for_each(|own| own.restore(points));
        }

        let pages =
            snapshot.page_table.differences(now).filter_map(|index| snapshot.page_table.pages.get(index));
        let differs = |saved: &&SavedBody<D>| {
            matching.body(saved.id).is_some_and(|id| !saved.is_scenery_like(&self.save_body(id)))
        };
        let all =
            Vec::from_iter(pages.flat_map(|page| &page.scenery).filter(differs).chain(&snapshot.movers));
        let (records, length_unit) = (Disjoint::new(self.bodies.records_mut()), self.settings.length_unit);
        let reverted = workers.map(&all, BODIES_PER_THREAD, |saved| {
            let id = matching.body(saved.id)?;
            // SAFETY: a snapshot has each id once, and a matching gives no body to two of them.
            let body = unsafe { records.get_mut(id.index()) };
            Some((id, saved.in_point_gravity, body.revert(saved, matching.origin, length_unit)))
        });
        for (id, in_point_gravity, reverted) in reverted.into_iter().flatten() {
            self.outdate_scenery(id);
            restored.changed.extend(reverted.looks_different.then_some(id));
            restored.refitted.extend((!reverted.suits_caches).then_some(id));
            restored.displaced.extend(reverted.has_new_bounds.then_some(id));
            if reverted.was_edited {
                self.joints.outdate_those_of(id);
            }
            match self.bodies.mode(id) {
                Mode::Static => {}
                Mode::Area => self.areas.renew_proxy(id, &self.bodies[id]),
                _ => self.areas.set_in_point_gravity(id, in_point_gravity),
            }
        }
        restored
    }

    /// Puts the bodies in their saved order of entry, and the newcomers after them.
    fn restore_serials(&mut self, snapshot: &Snapshot<D>, matching: &Matching) {
        let mut newcomers = [&matching.newcomers[..], &matching.dormant_newcomers].concat();
        self.bodies.sort_by_serial(&mut newcomers);
        let mut last = snapshot.clock.last_serial;
        for id in newcomers {
            last = self.bodies.serial(id).max(last + 1);
            self.renumber(id, last);
        }
        matching.serials.iter().for_each(|&(id, serial)| self.renumber(id, serial));
        self.bodies.rewind_serials(last);
    }

    pub(super) fn renumber(&mut self, id: BodyId, serial: u64) {
        if self.bodies.serial(id) != serial {
            self.bodies.set_serial(id, serial);
            self.page_cache.outdate(id);
        }
    }

    fn restore_clock(&mut self, snapshot: &Snapshot<D>, matching: &Matching) {
        let Clock { step_count, synced_step, last_dt, .. } = snapshot.clock;
        for &id in matching.newcomers.iter().chain(&matching.dormant_newcomers) {
            let first_step = step_count + u64::from(!self.has_stepped(id));
            let state = &mut self.bodies[id].state;
            (state.first_step, state.entries) = (first_step, Default::default());
            self.outdate_scenery(id);
        }
        (self.step_count, self.synced_step, self.last_dt) = (step_count, synced_step, last_dt);
    }

    fn restore_awake_set(&mut self, snapshot: &Snapshot<D>, matching: &Matching, movers: &[BodyId]) {
        self.graph.reset(movers, &self.bodies);
        for id in matching.all(&snapshot.active) {
            if matches!(self.bodies.mode(id), Mode::Static | Mode::Kinematic) {
                self.activate(id);
            }
        }
        for &id in movers {
            let (is_kinematic, state) = (self.bodies.mode(id) == Mode::Kinematic, &self.bodies[id].state);
            if is_kinematic {
                self.targets.note(id);
            }
            let stands = is_kinematic && state.target.is_none() && state.velocity == Twist::ZERO;
            if !state.asleep && !stands {
                self.activate(id);
            }
        }
        self.graph.set_stepped(matching.all(&snapshot.unsynced));
    }

    /// Makes a body find its pairs, manifolds and overlaps anew.
    fn look_around(&mut self, id: BodyId) {
        let body = &self.bodies[id];
        self.broad_phase.refilter(id, body);
        if body.params.is_kinematic_reporter() {
            self.activate(id);
        }
        self.contacts.invalidate(id);
        self.areas.touch(id);
    }

    /// Bodies that enter later get the ids that they got before, so that the host hears of them in the same order.
    fn restore_free_ids(&mut self, snapshot: &Snapshot<D>) {
        let (last_serial, mut fillers) = (self.bodies.last_serial(), Vec::new());
        while self.bodies.id_count() < snapshot.id_count as usize {
            fillers.push(self.insert(Body::new(Mode::Static, Tag::default())));
        }
        fillers.into_iter().for_each(|id| drop(self.remove(id)));
        self.bodies.rewind_serials(last_serial);
        self.bodies.restore_id_pool(&snapshot.ids);
    }
}

impl<D: Mechanics> BodyMut<'_, D> {
    /// See [`World::hold_motion`].
    #[inline]
    pub(crate) fn is_held(&self) -> bool {
        self.world.held_serials != 0 && self.world.bodies.serial(self.id) <= self.world.held_serials
    }
}
