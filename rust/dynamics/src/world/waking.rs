//! What wakes a sleeper.

use std::ops::ControlFlow;

use super::World;
use crate::body::Mode;
use crate::broad_phase::Partition;
use crate::core::{BodyId, Mechanics};

impl<D: Mechanics> World<D> {
    /// Wakes a body with its island, and restarts its wait for sleep.
    #[inline]
    pub(super) fn wake(&mut self, id: BodyId) {
        self.graph.wake(id, &mut self.bodies);
    }

    /// Puts a body into the awake set, but does not restart its wait for sleep.
    pub(super) fn activate(&mut self, id: BodyId) {
        self.graph.activate(id, &mut self.bodies);
    }

    pub(super) fn put_to_sleep(&mut self, id: BodyId) {
        self.graph.sleep(id, &mut self.bodies);
    }

    /// Works off the wake list that a feature has filled.
    pub(super) fn drain_wakes(&mut self, wake: impl Fn(&mut Self, BodyId)) {
        for index in 0..self.wakes.len() {
            wake(self, self.wakes[index]);
        }
        self.wakes.clear();
    }

    /// Wakes the bodies that may rest or hang on this one.
    pub(super) fn wake_neighbours(&mut self, id: BodyId) {
        self.wake_soft_neighbours(id);
        self.wake_floaters(id);
        self.disturb_joints(id);
        for index in 0..self.contacts.edges(id).len() {
            let edge = self.contacts.edges(id)[index];
            if self.bodies[edge.other].state.asleep && self.contacts[edge.pair()].may_support() {
                self.wake(edge.other);
            }
        }
    }

    /// Soft bodies have no pairs, so bounds tell which of them a change to a body or a wind may affect, and
    /// which bodies may rest on one.
    pub(super) fn wake_soft_neighbours(&mut self, id: BodyId) {
        let body = &self.bodies[id];
        if self.broad_phase.tree(Partition::Soft).is_empty()
            || body.area_params().is_some_and(|params| params.wind.magnitude <= 0.0)
        {
            return;
        }
        let partition = if body.mode() == Mode::Soft { Partition::Movable } else { Partition::Soft };
        let mut sleepers = Vec::new();
        self.broad_phase.tree(partition).query(&body.state.fat_bounds, None, |item| {
            sleepers.extend(Some(BodyId(item)).filter(|&near| self.bodies[near].state.asleep));
            ControlFlow::Continue(())
        });
        sleepers.into_iter().for_each(|near| self.wake(near));
    }

    /// After a change to the world's own gravity. The areas wake the bodies that they hold.
    pub(super) fn wake_those_that_fall(&mut self) {
        let falls = |&id: &BodyId| {
            let body = &self.bodies[id];
            body.state.asleep && body.surroundings.is_none() && body.params.gravity_scale != 0.0
        };
        let sleepers = Vec::from_iter(self.bodies.ids().filter(falls).filter(|&id| self.has_stepped(id)));
        sleepers.into_iter().for_each(|id| self.wake(id));
    }

    /// After an edit of a body's pose, shapes or material: its contacts must be made anew.
    pub(super) fn disturb(&mut self, id: BodyId) {
        /// A level under this many bodies may have thousands of its tiles edited in one tick.
        const MANY_PAIRS: usize = 32;
        self.broad_phase.mark_edited(id);
        let is_reshaped = !self.bodies[id].collider.is_summarized();
        self.resurfaced.extend((is_reshaped && self.bodies[id].has_surfaces()).then_some(id));
        let now = [self.step_count, self.graph.stop_count(), is_reshaped.into()];
        if self.contacts.edges(id).len() > MANY_PAIRS && self.disturbed.insert(id, now) == Some(now) {
            self.wake_soft_neighbours(id);
            self.disturb_joints(id);
        } else {
            self.contacts.invalidate(id);
            if is_reshaped {
                self.contacts.stop_giving_way(id);
            }
            self.wake_neighbours(id);
        }
        self.rouse(id);
    }

    /// Wakes a body that was edited. A node that starts asleep sends its settings after saying so.
    pub(super) fn rouse(&mut self, id: BodyId) {
        if self.has_stepped(id) {
            self.wake(id);
        }
    }
}
