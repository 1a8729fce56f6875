//! What the host hears of impacts.

use super::World;
use crate::body::ImpactEvent;
use crate::core::Mechanics;

impl<D: Mechanics> World<D> {
    /// Visits the impacts that sensors have taken since the last call: by the order in which their
    /// bodies entered, then strongest first.
    pub fn take_impact_events(&mut self, visit: impl FnMut(ImpactEvent<D>)) {
        self.impacts.take_events(&mut self.bodies, visit);
    }
}
