//! The attractors' part in a step: following their carriers, pulling, and pulling back.

use impetus_geometry::Linear;

use super::{Field, drag_force, is_pulled, reach};
use crate::core::tuning::{FAINT_PULL, SLOP};
use crate::{Body, BodyId, Mechanics, Twist, World};

/// How many bodies ahead memory is requested.
const AHEAD: usize = 8;

impl<D: Mechanics> World<D> {
    /// Before contacts are found: moves the fields, and wakes what that disturbs.
    pub(crate) fn place_fields(&mut self, dt: f32) {
        for slot in 0..self.fields.slots.len() {
            let Some(mut field) = self.fields.slots[slot].take() else { continue };
            let mut centre = self.centre_of(&field.attractor, field.carrier);
            if (centre - field.settled_at).length() > SLOP * self.settings.length_unit {
                self.wake_in_reach(&field, field.settled_at);
                self.wake_in_reach(&field, centre);
                field.settled_at = centre;
            }
            if let Some(carrier) = field.carrier {
                if field.owed != D::Vector::ZERO {
                    self.wake(carrier);
                }
                if field.attractor.offset.is_some() && self.bodies.mode(carrier).is_rigid() {
                    centre += self.lead(carrier, dt);
                }
            }
            if std::mem::replace(&mut field.centre, centre) != centre {
                self.fields.tree.set_bounds(field.proxy, &reach(centre, &field.attractor.attraction));
            }
            self.fields.slots[slot] = Some(field);
        }
    }

    /// Once all that will take part in the step is awake: adds the fields' forces.
    pub(crate) fn apply_fields(&mut self, dt: f32) {
        if self.fields.slots.is_empty() {
            return;
        }
        self.fields.tree.commit();
        for index in 0..self.graph.awake_bodies().len() {
            if let Some(&next) = self.graph.awake_bodies().get(index + AHEAD) {
                impetus_base::prefetch_bytes(&self.bodies[next], std::mem::offset_of!(Body<D>, surroundings));
            }
            self.attract(self.graph.awake_bodies()[index], dt);
        }
        for slot in 0..self.fields.slots.len() {
            let Some(mut field) = self.fields.slots[slot].take() else { continue };
            let owed = std::mem::take(&mut field.owed);
            if let Some(carrier) =
                field.carrier.filter(|&id| field.attractor.attraction.reacts && is_pulled(&self.bodies[id]))
            {
                self.react(&mut field, carrier, owed, dt);
            }
            (field.reaction, field.busy) = (D::Vector::ZERO, [false, field.busy[0]]);
            self.fields.slots[slot] = Some(field);
        }
    }

    #[inline]
    fn attract(&mut self, id: BodyId, dt: f32) {
        let body = &self.bodies[id];
        if !is_pulled(body) {
            return;
        }
        let (centre, mass) = (body.state.centre + self.lead(id, dt), body.params.mass);
        let (mut force, mut drag) = (D::Vector::ZERO, 0.0);
        for slot in self.fields.around(centre, body.params.filter.layer) {
            if let Some(field) =
                self.fields.slots[slot as usize].as_mut().filter(|field| field.carrier != Some(id))
                && let Some(pull) = field.attractor.attraction.pull(field.centre - centre, mass)
            {
                force += pull;
                drag += field.attractor.attraction.drag;
                field.reaction -= pull;
                field.busy[0] = true;
            }
        }
        if force != D::Vector::ZERO || drag > 0.0 {
            self.stay_awake_if_free(id, force, drag, dt);
            let state = &mut self.bodies[id].state;
            state.force.linear += force + drag_force(drag, state.velocity.linear, mass, dt);
        }
    }

    fn react(&mut self, field: &mut Field<D>, carrier: BodyId, owed: D::Vector, dt: f32) {
        let is_awake = self.graph.is_awake(carrier);
        if !is_awake && field.busy == [false; 2] {
            return;
        }
        // Sleepers pull too, or a carrier that leans on their pull would move each time they fell asleep.
        let mut sleepers = std::mem::take(&mut self.scratch.sleepers);
        self.sleepers_in_reach(field, field.centre, &mut sleepers);
        for body in sleepers.iter().map(|&id| &self.bodies[id]) {
            let pull = field.attractor.attraction.pull(field.centre - body.state.centre, body.params.mass);
            field.reaction -= pull.unwrap_or_default();
        }
        self.scratch.sleepers = sleepers;

        if is_awake {
            field.borne = field.reaction;
            self.stay_awake_if_free(carrier, field.reaction, 0.0, dt);
            let arm = field.centre - self.lead(carrier, dt) - self.bodies[carrier].state.centre;
            self.bodies[carrier].state.force += Twist::acting_at(field.reaction + owed, arm);
        } else if !self.is_faint(field.reaction - field.borne, carrier) {
            // It is too late to wake it for this step, since its contacts have not been listed.
            field.owed = field.reaction - field.borne;
        }
    }

    fn is_faint(&self, force: D::Vector, id: BodyId) -> bool {
        force.length() < FAINT_PULL * self.settings.length_unit * self.bodies[id].params.mass
    }

    /// A weak pull takes longer to speed a body up than that takes to fall asleep. So a body that nothing
    /// held back in the last step starts its wait anew.
    #[inline]
    fn stay_awake_if_free(&mut self, id: BodyId, force: D::Vector, drag: f32, dt: f32) {
        let body = &self.bodies[id];
        if body.state.still_time == 0.0 || self.is_faint(force, id) {
            return;
        }
        let entry = body.state.entry_velocity(self.step_count - 1).linear;
        let damp = drag + body.environment(&self.settings.environment).linear_damp;
        let gained = body.state.velocity.linear - entry * (1.0 - damp * dt).max(0.0);
        let expected = force * (dt / body.params.mass);
        if (gained - expected).length() < 0.5 * expected.length() {
            self.bodies[id].state.still_time = 0.0;
        }
    }
}
