//! Contacts that last only for an instant within a step, and so are no part of any pair.

use super::ghosts::{Surface, mark_ghosts};
use super::{ContactPair, Contacts, PairId};
use crate::body::{Bodies, Body, interaction};
use crate::core::{BodyId, Mechanics, Twist};

/// What a body struck on its way through a step, with the impulses of that.
pub(crate) struct Blow<D: Mechanics> {
    pub pair: ContactPair<D>,
    /// Of the pair's first body, as it came.
    pub centre: D::Vector,
    pub velocity: Twist<D>,
}

impl<D: Mechanics> Contacts<D> {
    /// The contacts that the body `id` would have with some others, if it were as `body` is.
    pub fn try_out(
        &self,
        (id, body): (BodyId, &Body<D>),
        others: &[BodyId],
        bodies: &Bodies<D>,
        dt: f32,
    ) -> Vec<ContactPair<D>> {
        let (mut pairs, mut fresh, mut surfaces) = (Vec::new(), Vec::new(), Vec::new());
        for &other in others {
            let Some(pushed) = interaction(body, &bodies[other]) else { continue };
            // It knows which one-way shapes the body is passing through.
            let known = self.edges(id).iter().find(|edge| edge.other == other && edge.side() == 0);
            let mut pair = known.map_or_else(
                || ContactPair::new([id, other], pushed, [0; 2]),
                |edge| self[edge.pair()].clone(),
            );
            let both = [body, &bodies[other]];
            pair.collide(both, Default::default(), None, dt, &mut fresh);
            pair.contacts.iter_mut().for_each(|contact| contact.unload());
            Surface::gather((PairId(pairs.len() as u32), &pair), 0, both, |_| true, &mut surfaces);
            pairs.push(pair);
        }
        mark_ghosts(&mut surfaces, body, dt, |id| &bodies[id]);
        for ghost in surfaces.iter().filter(|surface| surface.ghost) {
            pairs[ghost.pair.0 as usize].contacts[ghost.index as usize].ghost = true;
        }
        pairs
    }
}
