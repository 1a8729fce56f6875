//! What the host hears of impacts.

use super::World;
use super::view::view;
use crate::body::ImpactEvent;
use crate::core::{BodyId, Mechanics};
use crate::impact::{LastingContact, loudest_contact};

impl<D: Mechanics> World<D> {
    /// Visits the impacts that sensors have taken since the last call: by the order in which their
    /// bodies entered, then strongest first.
    pub fn take_impact_events(&mut self, visit: impl FnMut(ImpactEvent<D>)) {
        self.impacts.take_events(&mut self.bodies, visit);
    }

    /// Among a body's lasting contacts with the bodies on the layers `mask`.
    pub fn loudest_contact(&self, id: BodyId, mask: u32) -> Option<LastingContact<D>> {
        loudest_contact(view!(self), id, mask)
    }
}
