//! The fluids' part in a step, and what the host asks of them.

use impetus_base::Workers;
use impetus_geometry::WorldPoint;

use super::World;
use super::view::view;
use crate::body::{Filling, Fluid};
use crate::core::tuning::FLOATING_BALANCE;
use crate::core::{BodyId, Environment, InputError, Mechanics, Settings};
use crate::fluid::{Cargo, FluidEffect, LastStep, Splash, Swimmer, fit_waves, sample_points, sleepers_in};

impl<D: Mechanics> World<D> {
    /// Fills an area with a fluid that the host knows as `owner`, or empties it.
    pub fn set_fluid(&mut self, area: BodyId, owner: u64, fluid: Option<Fluid<D>>) -> Result<(), InputError> {
        fluid.as_ref().map(Fluid::check).transpose()?;
        if self.fluid(area) != fluid.map(|fluid| (owner, fluid)) {
            self.commit_edits();
            self.wake_floaters(area);
            let filling = &mut self.bodies[area].filling;
            *filling = fluid.map(|fluid| Box::new(Filling { owner, fluid, waves: Vec::new() }));
            self.fluids.enrol(area, filling.as_deref());
            self.wake_floaters(area);
        }
        Ok(())
    }

    /// With its owner.
    pub fn fluid(&self, area: BodyId) -> Option<(u64, Fluid<D>)> {
        self.bodies[area].filling.as_ref().map(|filling| (filling.owner, filling.fluid))
    }

    /// The bodies over an area's fluid, and the points at which [`Self::set_waves`] needs its height.
    pub fn wave_samples(&mut self, area: BodyId) -> (Vec<BodyId>, Vec<WorldPoint<D>>) {
        self.commit_edits();
        sample_points(view!(self), area)
    }

    /// Wakes the sleepers that these heights, above the still surface, lift or drop.
    pub fn set_waves(&mut self, area: BodyId, ids: &[BodyId], heights: &[f32]) {
        self.commit_edits();
        let waves = fit_waves(view!(self), ids, heights);
        self.bodies[area].filling.iter_mut().zip([waves]).for_each(|(filling, waves)| filling.waves = waves);
        for &id in ids {
            if self.contains(id) && self.bodies[id].state.asleep && self.has_stepped(id) {
                let (now, then) = (
                    self.fluids.displacement(view!(self), &self.swimmer(id)),
                    self.bodies[id].state.displacement,
                );
                if (now - then).abs() > 2.0 * FLOATING_BALANCE * now.max(then) {
                    self.wake(id);
                }
            }
        }
    }

    /// The share of a body's volume that is in an area's fluid.
    pub fn submerged_share(&mut self, area: BodyId, id: BodyId) -> f32 {
        self.commit_edits();
        self.fluids.submerged_share(view!(self), area, &self.swimmer(id))
    }

    /// What the next step's fluids would do to a body under this gravity, for a host that steps it elsewhere.
    pub fn fluid_effect(
        &mut self,
        id: BodyId,
        gravity: D::Vector,
        last: Option<&LastStep<D>>,
        dt: f32,
    ) -> Option<FluidEffect<D>> {
        self.commit_edits();
        let settings =
            &Settings { environment: Environment { gravity, ..self.settings.environment }, ..self.settings };
        let swimmer = Swimmer { settings, ..self.swimmer(id) };
        let cargo = last.and_then(|last| Cargo::of(view!(self), &swimmer, last, dt));
        self.fluids.effect(view!(self), &Swimmer { cargo, ..swimmer }, dt)
    }

    /// Those of the last step, in the order in which their bodies entered the world.
    pub fn take_splashes(&mut self) -> impl Iterator<Item = Splash<D>> {
        self.fluids.take_splashes()
    }

    /// Once all that will take part in the step is awake, and all other forces are known.
    pub(super) fn apply_fluids(&mut self, dt: f32, workers: &mut Workers) {
        let (contacts, joints) = (&self.contacts, &self.joints);
        let is_held = |id| {
            !joints.edges(id).is_empty()
                || contacts.edges(id).iter().any(|edge| contacts[edge.pair()].is_solved())
        };
        self.fluids.step(view!(self), is_held, dt, workers);
        self.fluids.effects().for_each(|(id, effect)| effect.apply(&mut self.bodies[*id]));
    }

    /// Before and after an edit of what may be an area with a fluid.
    #[inline]
    pub(super) fn wake_floaters(&mut self, id: BodyId) {
        if self.bodies.mode(id) == crate::Mode::Area && self.bodies[id].filling.is_some() {
            self.broad_phase.commit();
            let mut sleepers = Vec::new();
            sleepers_in(view!(self), id, &mut sleepers);
            sleepers.into_iter().for_each(|id| self.wake(id));
        }
    }

    fn swimmer(&self, id: BodyId) -> Swimmer<'_, D> {
        Swimmer::free(&self.bodies[id], Some(id), &self.settings)
    }
}
