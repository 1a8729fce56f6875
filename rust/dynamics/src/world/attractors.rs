//! The attractors' part in a step, and the host's edits of them.

use super::World;
use super::view::view;
use crate::attractor::{Attractor, Pull, SavedAttractor};
use crate::body::{Bodies, Body};
use crate::core::{BodyId, InputError, Mechanics, Origin};
use impetus_geometry::WorldPoint;

/// How many bodies ahead memory is requested.
const AHEAD: usize = 8;

impl<D: Mechanics> World<D> {
    /// Adds or changes the attractor that the host knows as `owner`, and wakes the bodies in range.
    /// `carrier` is the id of the attractor's carrier, if that is in this world.
    pub fn set_attractor(
        &mut self,
        owner: u64,
        attractor: Attractor<D>,
        carrier: Option<BodyId>,
    ) -> Result<(), InputError> {
        attractor.check()?;
        if !self.attractors.try_move(owner, attractor, carrier) {
            self.commit_edits();
            self.attractors.set(view!(self), owner, attractor, carrier, &mut self.wakes);
            self.drain_wakes(Self::wake);
        }
        Ok(())
    }

    /// Wakes the bodies that it held. An owner without an attractor is no error.
    pub fn remove_attractor(&mut self, owner: u64) {
        if self.attractors.contains(owner) {
            self.commit_edits();
            self.attractors.remove(view!(self), owner, &mut self.wakes);
            self.drain_wakes(Self::wake);
        }
    }

    /// The acceleration, and the rate of drag, that the attractors would give a body whose centre of mass
    /// was at `centre`.
    pub fn attraction_at(&self, id: BodyId, centre: WorldPoint<D>) -> (D::Vector, f32) {
        self.attractors.attraction_at(&self.bodies, id, centre)
    }

    /// Before contacts are found: moves the attractors, and wakes what that disturbs.
    pub(super) fn place_attractors(&mut self) {
        let view = view!(self);
        self.attractors.place(view, &mut self.wakes);
        self.drain_wakes(Self::wake);
    }

    /// Once all that will take part in the step is awake: adds the attractors' forces.
    pub(super) fn apply_attractors(&mut self, dt: f32) {
        if self.attractors.count() == 0 {
            return;
        }
        let awake = self.graph.awake_bodies();
        for (index, &id) in awake.iter().enumerate() {
            if let Some(&next) = awake.get(index + AHEAD) {
                impetus_base::prefetch_bytes(&self.bodies[next], std::mem::offset_of!(Body<D>, surroundings));
            }
            let view = view!(self);
            if let Some(pull) = self.attractors.pull(view, id, dt) {
                apply(&pull, &mut self.bodies);
            }
        }
        for index in 0..self.attractors.count() {
            let view = view!(self);
            if let Some(pull) = self.attractors.react(view, index, dt) {
                apply(&pull, &mut self.bodies);
            }
        }
    }

    /// The broad phase must be committed.
    pub(super) fn restore_attractors(&mut self, saved: &[SavedAttractor<D>], origin: Origin) {
        self.attractors.restore(view!(self), saved, origin, &mut self.wakes);
        self.drain_wakes(Self::wake);
    }
}

#[inline]
fn apply<D: Mechanics>(pull: &Pull<D>, bodies: &mut Bodies<D>) {
    let state = &mut bodies[pull.body].state;
    state.force += pull.force;
    if pull.keeps_awake {
        state.still_time = 0.0;
    }
}
