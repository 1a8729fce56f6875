//! Shows queries a kinematic body at the place that it has been sent to, before a step takes it there.
//!
//! The step must not see these places, or motion would depend on whether anything was asked. So they have a
//! tree of their own, which stays empty unless there is a query between the move and the step.

use impetus_geometry::{DynamicTree, Proxy, WorldPose};

use crate::body::Bodies;
use crate::core::{BodyId, Mechanics, PerBody};

/// Set in the items of this tree, which tells them from those of the broad phase.
pub(super) const AT_TARGET: u32 = 1 << 31;

#[derive(Clone, Copy, Default)]
struct Entry<D: Mechanics> {
    place: Option<(Proxy, WorldPose<D>)>,
    is_noted: bool,
    is_followed: bool,
}

#[derive(Default)]
pub(crate) struct Targets<D: Mechanics> {
    pub(super) tree: DynamicTree<D>,
    entries: PerBody<Entry<D>>,
    /// The bodies whose place may be out of date. Some may have left.
    noted: Vec<BodyId>,
    /// Those that were given a place since the last step.
    shown: Vec<BodyId>,
}

impl<D: Mechanics> Targets<D> {
    pub fn admit(&mut self, id: BodyId) {
        if id.index() == self.entries.0.len() {
            self.entries.0.push(Entry::default());
        }
    }

    pub fn set_followed(&mut self, id: BodyId, is_followed: bool) {
        self.entries[id].is_followed = is_followed;
        self.note_edit(id);
    }

    /// After a change to a body's target.
    #[inline]
    pub fn note(&mut self, id: BodyId) {
        if !std::mem::replace(&mut self.entries[id].is_noted, true) {
            self.noted.push(id);
        }
    }

    /// After any other edit of a body, or its removal.
    #[inline]
    pub fn note_edit(&mut self, id: BodyId) {
        if self.pose(id).is_some() {
            self.note(id);
        }
    }

    /// Catches up with all that was noted.
    pub fn commit(&mut self, bodies: &Bodies<D>) {
        for id in self.noted.drain(..) {
            let entry = &mut self.entries[id];
            let old = entry.place.take().inspect(|&(proxy, _)| self.tree.remove(proxy));
            entry.is_noted = false;
            if entry.is_followed || !bodies.contains(id) {
                continue;
            }
            let body = &bodies[id];
            let Some((pose, _)) = body.state.target.and_then(|target| target.split()) else { continue };
            let bounds = body.collider.bounds(&pose);
            if !bounds.is_empty() {
                let room = bounds.grown(body.extent.margin);
                entry.place =
                    Some((self.tree.insert(&room, body.params.filter.layer, id.0 | AT_TARGET), pose));
                self.shown.extend(old.is_none().then_some(id));
            }
        }
        self.tree.commit();
    }

    /// Once the bodies are at their targets.
    pub fn clear(&mut self) {
        self.noted.drain(..).for_each(|id| self.entries[id].is_noted = false);
        for id in self.shown.drain(..) {
            self.entries[id].place.take().inspect(|&(proxy, _)| self.tree.remove(proxy));
        }
    }

    #[inline]
    pub(super) fn pose(&self, id: BodyId) -> Option<WorldPose<D>> {
        if self.shown.is_empty() { None } else { self.entries[id].place.map(|(_, pose)| pose) }
    }
}
