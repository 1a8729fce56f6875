//! Opens the world to queries.

use super::World;
use super::view::view;
use crate::core::{BodyId, Mechanics};
use crate::query::Queries;

impl<D: Mechanics> World<D> {
    /// First catches up with all edits.
    #[inline]
    pub fn queries(&mut self) -> Queries<'_, D> {
        self.commit_edits();
        self.targets.commit(&self.bodies);
        self.committed_queries()
    }

    /// For a host that knows of no edit since the last call to [`Self::queries`]. They would not see one.
    #[inline]
    pub fn committed_queries(&self) -> Queries<'_, D> {
        Queries::new(view!(self), &self.targets, self.last_dt)
    }

    /// Whether the host shows a body only where steps put it. Queries then do not find it at its target either.
    pub fn set_followed(&mut self, id: BodyId, is_followed: bool) {
        self.targets.set_followed(id, is_followed);
    }
}
