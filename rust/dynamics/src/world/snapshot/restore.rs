//! A restore, from top to bottom.

use super::{Clock, Matching, Mismatch, Origin, PageTable, Snapshot};
use crate::body::SavedBody;
use crate::soft::HasPoints;
use crate::{Body, BodyId, BodyMut, Mechanics, Mode, Simulate, Tag, Twist, World};

/// What restoring the bodies found.
#[derive(Default)]
struct RestoredBodies {
    /// Those that a host would show differently.
    changed: Vec<BodyId>,
    /// Those whose shapes or parameters are not what the snapshot's caches were made for.
    refitted: Vec<BodyId>,
}

impl<D: Simulate> World<D> {
    /// Returns the bodies and areas that a host must show anew. Overlap events follow for whatever differs.
    ///
    /// Unless it is `strict`, bodies and joints that have left are skipped, and new ones stay as they are.
    pub fn restore(&mut self, snapshot: &Snapshot<D>, strict: bool) -> Result<Vec<BodyId>, Mismatch> {
        (D::entry_points().restore)(self, snapshot, strict)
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
    ) -> Result<Vec<BodyId>, Mismatch> {
        let matching = &self.match_snapshot(snapshot, strict)?;
        let now = self.page_table();
        // Bodies that have lost or gained something that may hold them.
        let mut disturbed = Vec::new();
        // First, since mending and breaking joints wakes bodies and removes pairs.
        self.restore_joints(&snapshot.joints, matching, &mut disturbed);

        let RestoredBodies { changed, refitted } = self.restore_bodies(snapshot, &now, matching);
        self.restore_clock(snapshot, matching);
        self.restore_activity(snapshot, matching, &now.movers);
        self.restore_contacts(&snapshot.contacts, matching, &now.movers, &mut disturbed);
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
        let scenery: Vec<_> = pages.flat_map(|page| &page.scenery).filter(differs).collect();
        for saved in scenery.into_iter().chain(&snapshot.movers) {
            let Some(id) = matching.body(saved.id) else { continue };
            self.outdate_scenery(id);
            if saved.looks_unlike(&self.bodies[id]) {
                restored.changed.push(id);
            }
            if !self.restore_body(id, saved, matching.origin) {
                restored.refitted.push(id);
            }
            if self.bodies.mode(id) == Mode::Area {
                self.areas.renew_proxy(id, &self.bodies[id]);
            }
        }
        restored
    }

    fn restore_clock(&mut self, snapshot: &Snapshot<D>, matching: &Matching) {
        let Clock { last_serial, step_count, synced_step, last_dt } = snapshot.clock;
        for &id in &matching.newcomers {
            let first_step = step_count + u64::from(!self.has_stepped(id));
            let state = &mut self.bodies[id].state;
            (state.first_step, state.entries) = (first_step, Default::default());
            self.outdate_scenery(id);
        }
        let serials = matching.newcomers.iter().map(|&id| self.bodies.serial(id));
        self.bodies.rewind_serials(serials.fold(last_serial, u64::max));
        (self.step_count, self.synced_step, self.last_dt) = (step_count, synced_step, last_dt);
    }

    fn restore_activity(&mut self, snapshot: &Snapshot<D>, matching: &Matching, movers: &[BodyId]) {
        self.graph.clear();
        for id in matching.all(&snapshot.active) {
            if !matches!(self.bodies.mode(id), Mode::Area | Mode::Soft) && !self.bodies[id].state.asleep {
                self.graph.activate(id);
            }
        }
        // Any that are missing from the saved order come last.
        for &id in movers {
            let (role, body) = (self.graph.roles[id], &self.bodies[id]);
            match role.mode {
                _ if role.is_active() || body.state.asleep => {}
                Mode::Soft => self.graph.soft.push(id),
                Mode::Kinematic if body.state.target.is_none() && body.state.velocity == Twist::ZERO => {}
                _ => self.graph.activate(id),
            }
        }
        self.graph.stepped.clear();
        self.graph.stepped.extend(matching.all(&snapshot.unsynced));
    }

    /// Makes a body find its pairs, manifolds and overlaps anew.
    fn look_around(&mut self, id: BodyId) {
        let body = &self.bodies[id];
        self.broad_phase.refilter(id, body.params.filter.layer);
        if body.params.is_kinematic_reporter() {
            self.graph.activate(id);
        }
        self.contacts.invalidate(id);
        self.areas.touch(id);
    }

    /// Ids order the solver's work, so bodies that enter later must get those that they got before.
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
