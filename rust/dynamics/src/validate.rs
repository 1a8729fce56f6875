//! Cross-checks of the world's bookkeeping, for tests and fuzzers.

use impetus_geometry::Linear;

use crate::contacts::interaction;
use crate::{BodyId, Mechanics, World};

impl<D: Mechanics> World<D> {
    /// # Panics
    /// If ids, the active set, pairs, colours or trees disagree with each other.
    pub fn validate(&mut self) {
        self.commit_edits();
        self.broad_phase.validate();
        self.validate_areas();
        self.scratch.plan.validate();
        self.validate_joints();
        assert_eq!(self.body_ids().count(), self.ids.count(), "live ids");
        self.body_ids().for_each(|id| self.validate_body(id));

        let edges: usize = self.body_ids().map(|id| self.links[id].edges.len()).sum();
        assert_eq!(edges, 2 * self.pairs.ids.count(), "every pair has two edges");
        let flagged = self.body_ids().filter(|&id| self.activity.roles[id].is_active()).count();
        assert_eq!(flagged, self.activity.active.len(), "the active list has each active body once");
        assert!(
            self.activity.active.iter().all(|&id| self.contains(id) && self.activity.roles[id].is_active())
        );
    }

    fn validate_body(&self, id: BodyId) {
        let (body, role) = (&self.bodies[id], self.activity.roles[id]);
        assert_eq!(role.mode, body.mode(), "{id:?}");
        assert!(body.state.centre.is_finite() && body.state.velocity.is_finite(), "{id:?} is finite");
        assert!(body.state.bounds.is_empty() || body.state.fat_bounds.contains(&body.state.bounds), "{id:?}");
        if body.mode().is_rigid() {
            assert_ne!(role.is_active(), body.state.asleep, "{id:?} is either active or asleep");
        }
        let mut others: Vec<BodyId> = self.links[id].edges.iter().map(|edge| edge.other).collect();
        others.sort_unstable();
        assert!(others.windows(2).all(|two| two[0] != two[1]), "{id:?} has one pair with each body");
        for edge in &self.links[id].edges {
            let pair = &self.pairs[edge.pair()];
            assert_eq!([pair.bodies[edge.side()], pair.bodies[1 - edge.side()]], [id, edge.other]);
            let [a, b] = pair.bodies.map(|id| &self.bodies[id]);
            assert_eq!(interaction(a, b), Some(pair.pushed), "{:?} passes the filter", pair.bodies);
        }
    }
}
