//! Objects that keep their place in a space, but take no part in it.

use impetus_dynamics::Simulate;

use crate::{Handle, Host, Server, ServerError};

impl<D: Simulate, H: Host> Server<D, H> {
    /// To its joints, a dormant body has left the space.
    pub fn set_dormant(&mut self, object: Handle, dormant: bool) -> Result<(), ServerError> {
        if self.get(object)?.is_dormant() != dormant {
            self.withdraw_joints_of(object);
            self.locate_mut(object).map(|(world, id)| world.set_dormant(id, dormant))?;
            if !dormant {
                self.place_joints_of(object);
            }
        }
        Ok(())
    }
}
