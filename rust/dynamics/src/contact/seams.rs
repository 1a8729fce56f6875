//! Finds the ghost contacts at seams between bodies of which some are rigid.
//!
//! The cover is then in a pair that another thread may have updated, so this waits for all of them. It looks
//! only at manifolds that are about to stop a body, and so costs a resting pile nothing.

use impetus_base::Workers;
use impetus_geometry::Linear;

use super::ghosts::{Surface, mark_ghosts};
use super::narrow_phase::Scene;
use super::{ContactManifold, ContactPair, Contacts, PairId, Touch};
use crate::core::{BodyId, Mechanics};

/// More manifolds than a body in a pile has.
const ROOM: usize = 32;

#[derive(Default)]
pub(super) struct SeamScratch<D: Mechanics> {
    /// The pairs with a suspect manifold, which wait to be tied.
    pub suspects: Vec<PairId>,
    sliders: Vec<BodyId>,
    blocks: Vec<Block<D>>,
}

#[derive(Default)]
struct Block<D: Mechanics> {
    surfaces: Vec<Surface<D>>,
    ghosts: Vec<(PairId, u32)>,
}

impl<D: Mechanics> ContactPair<D> {
    /// Whether a manifold has just stopped a body, or is about to. `travel` is the expected motion of the first
    /// body against the second.
    #[inline]
    pub(super) fn is_suspect(&self, travel: D::Vector) -> bool {
        let meets = |contact: &ContactManifold<D>| match contact.touch {
            Touch::Apart => {
                contact.least_separation() <= contact.normal.dot(travel).max(0.0) + contact.rest_gap()
            }
            Touch::Began => true,
            Touch::Held => false,
        };
        self.enabled().any(meets)
    }
}

impl<D: Mechanics> Contacts<D> {
    /// Tests the suspects against all the other manifolds of their bodies.
    pub(super) fn close_seams<IsAwake: Fn(BodyId) -> bool + Sync>(
        &mut self,
        scene: &Scene<D, IsAwake>,
        workers: &mut Workers,
    ) {
        let (SeamScratch { suspects, sliders, blocks }, bodies) = (&mut self.scratch.seams, scene.bodies);
        let (pairs, edges) = (&mut self.slots, &self.edges);
        sliders.clear();
        for id in &*suspects {
            let pair = &pairs[id.0 as usize];
            sliders.extend((0..2).filter(|&side| pair.pushed[side]).map(|side| pair.bodies[side]));
        }
        sliders.sort_unstable_by_key(|id| id.0);
        sliders.dedup();

        let blocks = workers.collect(sliders.len(), 16, blocks, |range, Block { surfaces, ghosts }| {
            ghosts.clear();
            // Ghosts are rare, so these lists would otherwise go on growing long after a pile has formed.
            ghosts.reserve(ROOM);
            surfaces.clear();
            surfaces.reserve(ROOM);
            for &id in &sliders[range] {
                surfaces.clear();
                for edge in &edges[id] {
                    let pair = &pairs[edge.pair().0 as usize];
                    // An edit may have outdated the manifolds between two sleepers.
                    let is_current = || pair.recyclable || pair.bodies.into_iter().any(&scene.is_awake);
                    if !pair.contacts.is_empty() && is_current() {
                        let sides = [&bodies[id], &bodies[edge.other]];
                        let is_suspect =
                            |contact: &ContactManifold<D>| pair.waits && contact.touch != Touch::Held;
                        Surface::gather((edge.pair(), pair), edge.side(), sides, is_suspect, surfaces);
                    }
                }
                mark_ghosts(surfaces, &bodies[id], scene.dt, |id| &bodies[id]);
                let hidden = surfaces.iter().filter(|surface| surface.is_suspect && surface.ghost);
                ghosts.extend(hidden.map(|surface| (surface.pair, surface.index)));
            }
        });
        for &(pair, index) in blocks.iter().flat_map(|block| &block.ghosts) {
            pairs[pair.0 as usize].contacts[index as usize].ghost = true;
        }
    }
}
