//! Lets the parts of one jointed thing stay inside each other, if that is how they were made.
//!
//! A ragdoll's thighs overlap at the hips, and its joints forbid them to part. A contact there would fight the
//! joints for ever, and the ragdoll would twitch and crawl. So such shapes pass through each other until
//! they come apart by themselves.

use impetus_geometry::Linear;

use super::{ContactManifold, ContactPair};
use crate::{Body, Mechanics};

impl<D: Mechanics> ContactPair<D> {
    /// Whether an overlap is too deep to have come from the last step's motion.
    fn began_inside(contact: &ContactManifold<D>, [a, b]: [&Body<D>; 2], dt: f32) -> bool {
        let speed = (b.velocity().at(contact.anchors[0] - contact.offset)
            - a.velocity().at(contact.anchors[0]))
        .length();
        -contact.least_separation() > a.extent.margin.min(b.extent.margin) + speed * dt
    }

    /// After the pair's first collision, if joints tie its bodies closely.
    pub(super) fn nest(&mut self, bodies: [&Body<D>; 2], dt: f32) {
        for index in 0..self.contacts.len() {
            if Self::began_inside(&self.contacts[index], bodies, dt) {
                (self.contacts[index].passing, self.nested) = (true, true);
            }
        }
    }

    /// Shapes that passed through each other do so for as long as they overlap.
    pub(super) fn keep_nested(&mut self, fresh: &mut [ContactManifold<D>]) {
        self.nested = false;
        for contact in fresh.iter_mut().filter(|contact| contact.least_separation() < 0.0) {
            if self.contacts.iter().any(|old| old.passing && old.shapes == contact.shapes) {
                (contact.passing, self.nested) = (true, true);
            }
        }
    }
}
