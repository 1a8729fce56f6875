//! One step of the simulation, from top to bottom.

use impetus_base::Executor;

use crate::broad_phase::NewPairs;
use crate::{BodyId, Mechanics, World};

/// Memory that steps reuse. Nothing in it outlasts a step.
#[derive(Default)]
pub(crate) struct Scratch<D: Mechanics> {
    pub new_pairs: Vec<NewPairs>,
    pub sort_keys: Vec<(f32, BodyId)>,
    pub reporters: Vec<BodyId>,
    marker: std::marker::PhantomData<D>,
}

impl<D: Mechanics> World<D> {
    /// Advances the world by `dt` seconds. A `dt` of zero moves nothing.
    #[inline]
    pub fn step(&mut self, dt: f32, executor: &Executor) {
        D::step(self, dt, executor);
    }

    pub(crate) fn run_step(&mut self, _dt: f32, executor: &Executor) {
        self.commit_edits();
        self.find_new_pairs(&mut executor.team(1));
    }
}
