//! The soft bodies' part in a step.

use impetus_base::{InstructionSet, Workers};
use impetus_geometry::D3;

use super::World;
use super::view::view;
use crate::body::Body;
use crate::broad_phase::Partition;
use crate::core::Settings;
use crate::soft::{Reaction, may_sleep};

impl World<D3> {
    pub(crate) fn step_soft_bodies(
        &mut self,
        dt: f32,
        instruction_set: InstructionSet,
        workers: &mut Workers,
    ) {
        if self.broad_phase.tree(Partition::Soft).is_empty() {
            return;
        }
        self.soft_bodies.find_arrivals(view!(self), dt, &mut self.wakes);
        // Their wait for sleep goes on, so that they leave what sleeps on them in peace until they move.
        self.drain_wakes(Self::activate);

        self.soft_bodies.begin(&mut self.bodies, self.graph.awake_soft_bodies());
        let effects = self.soft_bodies.solve(view!(self), &self.areas, dt, instruction_set, workers);
        for reaction in effects.clone().flat_map(|effects| &effects.reactions) {
            let body = &mut self.bodies[reaction.id];
            push_back(body, reaction, &self.settings, dt);
            self.wakes.extend(body.state.asleep.then_some(reaction.id));
        }
        self.wakes.extend(effects.flat_map(|effects| &effects.stirred));
        self.drain_wakes(Self::wake);

        while let Some(id) = self.soft_bodies.finish_next(&mut self.bodies, dt) {
            self.broad_phase.mark_edited(id);
        }
        self.commit_edits();
    }

    /// In the same step as what lies on them. A sleeping load stands firm, so in one more step the surface would
    /// shift under it, and might wake it again.
    pub(crate) fn sleep_soft_bodies(&mut self, dt: f32) {
        while let Some(id) = self.soft_bodies.calm.pop() {
            self.broad_phase.commit();
            if may_sleep(view!(self), id, dt) {
                self.body_mut(id).into_soft().expect("it has just stepped").set_sleeping(true);
            }
        }
    }
}

/// The reaction is a force like any other, unless the body takes none.
fn push_back(body: &mut Body<D3>, reaction: &Reaction, settings: &Settings<D3>, dt: f32) {
    let mut velocity = body.state.velocity - reaction.damped;
    if body.params.custom_integrator {
        velocity += body.response(reaction.impulse);
    } else {
        body.state.force += reaction.impulse * (1.0 / dt);
    }
    body.state.velocity = body.permitted(velocity, settings.length_unit);
}
