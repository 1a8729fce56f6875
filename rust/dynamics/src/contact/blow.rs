//! Contacts that last only for an instant within a step, and so are no part of any pair.

use super::ghosts::{Surface, mark_ghosts};
use super::{ContactManifold, ContactPair, Contacts, PairId, Touch};
use crate::body::{Bodies, Body};
use crate::broad_phase::NewPair;
use crate::core::{BodyId, Mechanics, Twist};
use crate::joint::Joints;
use impetus_geometry::WorldPoint;

/// Two bodies that struck each other on their way through a step, with the impulses of that.
pub(crate) struct Blow<D: Mechanics> {
    pub pair: ContactPair<D>,
    /// Of the pair's first body.
    pub centre: WorldPoint<D>,
    /// As they came.
    pub velocities: [Twist<D>; 2],
}

impl<D: Mechanics> ContactPair<D> {
    /// Keeps a share of its impulses, and adds those of another solve of the same contacts.
    pub fn blend(&mut self, share: f32, other: Option<&Self>) {
        for (place, contact) in self.contacts.iter_mut().enumerate() {
            let added = other.map_or_else(ContactManifold::empty, |other| other.contacts[place]);
            for point in contact.points() {
                contact.impulses[point] = contact.impulses[point] * share + added.impulses[point];
            }
            contact.friction_impulse = contact.friction_impulse * share + added.friction_impulse;
            contact.touch = if contact.touch == Touch::Apart { added.touch } else { contact.touch };
        }
    }
}

impl<D: Mechanics> Contacts<D> {
    /// The contacts that the body `id` would have with some others, if each were as `body_of` gives it.
    pub fn try_out<'a>(
        &self,
        (id, others): (BodyId, &[BodyId]),
        body_of: impl Fn(BodyId) -> &'a Body<D>,
        (bodies, joints): (&Bodies<D>, &Joints<D>),
        dt: f32,
    ) -> Vec<ContactPair<D>> {
        let (mut pairs, mut fresh, mut surfaces) = (Vec::new(), Vec::new(), Vec::new());
        for new in others.iter().filter_map(|&other| NewPair::between([id, other], bodies)) {
            // It knows which one-way shapes are being passed, and whether a body has given way.
            let known = self.pair_between(id, new.bodies[usize::from(new.bodies[0] == id)]);
            let mut pair = known.map_or_else(
                || ContactPair::new(new.bodies, new.pushed, [0; 2]),
                |known| self[known].clone(),
            );
            pair.untie();
            pair.collide(pair.bodies.map(&body_of), Default::default(), joints, dt, &mut fresh);
            pair.contacts.iter_mut().for_each(|contact| contact.unload());
            let side = usize::from(pair.bodies[1] == id);
            let sides = [id, pair.bodies[1 - side]].map(&body_of);
            Surface::gather((PairId(pairs.len() as u32), &pair), side, sides, |_| true, &mut surfaces);
            pairs.push(pair);
        }
        mark_ghosts(&mut surfaces, body_of(id), dt, &body_of);
        for ghost in surfaces.iter().filter(|surface| surface.ghost) {
            pairs[ghost.pair.0 as usize].contacts[ghost.index as usize].ghost = true;
        }
        pairs
    }

    /// After a blow in which one body gave way to the other: they ignore each other until they part.
    pub fn give_way(&mut self, &ContactPair { bodies: [a, b], pushed, .. }: &ContactPair<D>) {
        let id = self.pair_between(a, b).unwrap_or_else(|| self.add_pair(NewPair { bodies: [a, b], pushed }));
        (self[id].gave_way, self[id].recyclable, self[id].is_idle) = (true, false, false);
    }
}
