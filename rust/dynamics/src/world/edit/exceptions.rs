//! Edits of the bodies that a body passes through.

use super::BodyMut;
use crate::{BodyId, Mechanics, Mode};

impl<D: Mechanics> BodyMut<'_, D> {
    pub fn add_exception(&mut self, handle: u64) {
        self.set_exception(handle, None, true);
    }

    /// Removing one that is not there is no error: Godot's joint nodes do so.
    pub fn remove_exception(&mut self, handle: u64) {
        self.set_exception(handle, None, false);
    }

    /// If the other body is in this world, giving its id spares a visit to every pair of this one.
    pub fn set_exception(&mut self, handle: u64, other: Option<BodyId>, is_excepted: bool) {
        let exceptions = &mut self.body().params.exceptions;
        match exceptions.binary_search(&handle) {
            Err(place) if is_excepted => exceptions.insert(place, handle),
            Ok(place) if !is_excepted => _ = exceptions.remove(place),
            _ => return,
        }
        let has_pairs = |id| self.world.bodies.mode(id) != Mode::Soft;
        match other.filter(|&other| has_pairs(other) && has_pairs(self.id)) {
            Some(other) => {
                let mut both = [self.id, other];
                both.sort_by_key(|&id| self.world.contacts.edges(id).len());
                self.world.refilter(both[0]);
                self.world.rouse(both[1]);
            }
            None => self.world.refilter(self.id),
        }
    }
}
