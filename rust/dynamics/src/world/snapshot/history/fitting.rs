//! What a snapshot leaves out of a body: its settings, and its state while it is in no space.

use smallvec::SmallVec;

use crate::body::{AreaParams, Params, Sensor, State};
use crate::{BodyId, Mechanics, World};

/// The settings of a body or an area.
#[derive(Clone, Debug, PartialEq)]
pub struct Fitting<D: Mechanics> {
    params: Params<D>,
    area_params: Option<Box<AreaParams<D>>>,
    /// Of each shape.
    disabled: SmallVec<[bool; 16]>,
    /// It tells that the shapes have changed, but cannot bring them back.
    shapes: u32,
}

/// Where one body is, and how it moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyState<D: Mechanics>(State<D>);

impl<D: Mechanics> World<D> {
    pub fn fitting(&mut self, id: BodyId) -> Fitting<D> {
        if !self.bodies[id].collider.is_summarized() {
            self.commit_edits();
        }
        let body = &self.bodies[id];
        Fitting {
            params: body.params.clone(),
            area_params: body.area_params.clone(),
            disabled: body.collider.slots().iter().map(|slot| slot.disabled).collect(),
            shapes: body.collider.digest,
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
        BodyState(self.bodies[id].state)
    }

    /// Puts a body back in a state that it once had, as if it had just entered with that.
    pub fn set_body_state(&mut self, id: BodyId, BodyState(state): &BodyState<D>) {
        self.detach(id);
        let body = &mut self.bodies[id];
        body.take_on(state, self.settings.length_unit);
        (body.state.first_step, body.state.entries) = (self.step_count + 1, Default::default());
        body.sensors.iter_mut().for_each(Sensor::clear_history);
        self.attach(id);
    }

    /// Bodies that entered earlier have lower numbers.
    pub fn order_of(&self, id: BodyId) -> u64 {
        self.bodies.serial(id)
    }
}
