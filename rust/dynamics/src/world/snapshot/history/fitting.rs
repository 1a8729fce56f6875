//! What a snapshot leaves out of a body: its settings, and its state while it is in no space.

use impetus_geometry::Shape;
use smallvec::SmallVec;

use crate::body::{AreaParams, Params, Sensor, State};
use crate::core::Digest;
use crate::{BodyId, Mechanics, World};

/// The settings of a body or an area.
#[derive(Clone, Debug, PartialEq)]
pub struct Fitting<D: Mechanics> {
    params: Params<D>,
    area_params: Option<Box<AreaParams<D>>>,
    /// Of each shape.
    disabled: SmallVec<[bool; 16]>,
    /// It tells that the shapes have changed, but cannot bring them back.
    shapes: u64,
}

/// Where one body is, and how it moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyState<D: Mechanics> {
    state: State<D>,
    /// The centre of mass in its own frame.
    centre: D::Vector,
}

impl<D: Mechanics> World<D> {
    pub fn fitting(&mut self, id: BodyId) -> Fitting<D> {
        if !self.bodies[id].collider.is_summarized() {
            self.commit_edits();
        }
        let body = &self.bodies[id];
        let mut shapes = Digest::new();
        shapes.add(&body.collider.digest);
        for slot in body.collider.slots().iter().filter(|slot| slot.disabled) {
            let bounds = slot.shape().bounds(slot.pose());
            shapes.add(&[bounds.min, bounds.max]);
        }
        Fitting {
            params: body.params.clone(),
            area_params: body.area_params.clone(),
            disabled: body.collider.slots().iter().map(|slot| slot.disabled).collect(),
            shapes: shapes.finish(),
        }
    }

    /// Gives a body settings that it once had.
    pub fn refit(&mut self, id: BodyId, fitting: &Fitting<D>) {
        const CHECKED: &str = "the body has had these settings";
        let (mut body, params) = (self.body_mut(id), &fitting.params);
        if body.collider.slots().len() == fitting.disabled.len() {
            for (index, &disabled) in fitting.disabled.iter().enumerate() {
                body.set_shape_disabled(index, disabled).expect(CHECKED);
            }
        }
        if let Some(old) = fitting.area_params.as_deref() {
            body.edit_area_params(|params| *params = *old).expect(CHECKED);
        }
        if body.params == *params {
            return;
        }
        if body.mode() != params.mode {
            body.set_mode(params.mode);
        }
        body.set_filter(params.filter);
        body.set_mass(params.mass).expect(CHECKED);
        body.set_inertia(params.inertia).expect(CHECKED);
        body.set_centre_of_mass(params.centre_of_mass).expect(CHECKED);
        body.set_max_contacts_reported(params.max_contacts_reported.into()).expect(CHECKED);
        self.bodies[id].params.clone_from(params);
        self.refilter(id);
    }

    pub fn body_state(&self, id: BodyId) -> BodyState<D> {
        BodyState { state: self.bodies[id].state, centre: self.bodies[id].mass.centre }
    }

    /// Puts a body back in a state that it once had, as if it had just entered with that.
    pub fn set_body_state(&mut self, id: BodyId, BodyState { state, centre }: &BodyState<D>) {
        self.detach(id);
        let body = &mut self.bodies[id];
        body.take_on(state, self.settings.length_unit);
        if body.mass.centre != *centre {
            body.place(&state.transform, state.rotation);
        }
        (body.state.first_step, body.state.entries) = (self.step_count + 1, Default::default());
        body.sensors.iter_mut().for_each(Sensor::clear_history);
        self.attach(id);
    }

    /// A body went from one state to another once before. Each of its velocities and forces that is again as in
    /// the first becomes as in the second.
    pub fn repeat_pushes(&mut self, id: BodyId, states: [&BodyState<D>; 2]) {
        self.outdate_scenery(id);
        let [first, second] = states.map(|one| &one.state);
        let State { velocity, surface_velocity, force, constant_force, .. } = &mut self.bodies[id].state;
        let pushes =
            |state: &State<D>| [state.velocity, state.surface_velocity, state.force, state.constant_force];
        let courses = pushes(first).into_iter().zip(pushes(second));
        for (now, (first, second)) in
            [velocity, surface_velocity, force, constant_force].into_iter().zip(courses)
        {
            now.linear = if now.linear == first.linear { second.linear } else { now.linear };
            now.angular = if now.angular == first.angular { second.angular } else { now.angular };
        }
        if self.bodies[id].state.asleep == first.asleep && first.asleep != second.asleep {
            self.body_mut(id).set_sleeping(second.asleep);
        }
    }
}
