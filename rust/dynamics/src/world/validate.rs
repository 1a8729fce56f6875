//! Cross-checks of the world's bookkeeping, for tests and fuzzers.

use std::ops::ControlFlow;

use impetus_base::Workers;
use impetus_geometry::{Linear, Position};

use crate::body::interaction;
use crate::broad_phase::Partition;
use crate::{BodyId, Mechanics, Mode, World};

impl<D: Mechanics> World<D> {
    /// # Panics
    /// If ids, the active set, pairs, islands, colours or trees disagree with each other.
    pub fn validate(&mut self) {
        self.commit_edits();
        self.broad_phase.validate();
        self.areas.validate(&self.bodies);
        self.graph.validate();
        self.joints.validate(&self.bodies);
        assert_eq!(self.body_ids().count(), self.bodies.count(), "live ids");
        self.body_ids().for_each(|id| self.validate_body(id));

        let edges: usize = self.body_ids().map(|id| self.contacts.edges(id).len()).sum();
        assert_eq!(edges, 2 * self.contacts.pair_count(), "every pair has two edges");
        let flagged = self.body_ids().filter(|&id| self.graph.is_awake(id)).count();
        assert_eq!(flagged, self.graph.awake_bodies().len(), "the active list has each active body once");
        assert!(self.graph.awake_bodies().iter().all(|&id| self.contains(id) && self.graph.is_awake(id)));
    }

    /// Also checks what a forged snapshot may break without harm, such as that no pair is missing.
    pub fn validate_fully(&mut self) {
        self.validate();
        if self.page_cache.current().is_some() {
            assert_eq!(
                self.state_hash(),
                self.hash_on(None, &mut Workers::alone()),
                "the page_cache knows of every edit"
            );
        }
        for id in self.body_ids() {
            self.validate_numbers(id);
            self.validate_neighbours(id);
        }
    }

    /// Nothing that the host can read is NaN or infinite.
    fn validate_numbers(&self, id: BodyId) {
        let body = &self.bodies[id];
        let basis: &[f32] = bytemuck::cast_slice(std::slice::from_ref(&body.transform().basis));
        assert!(basis.iter().all(|entry| entry.is_finite()), "{id:?} has a finite basis");
        assert!(body.transform().origin.rounded().is_finite(), "{id:?} is somewhere");
        assert_eq!(body.outlook, D::Vector::ZERO, "{id:?} has no outlook between steps");
        assert!(body.velocity().is_finite(), "{id:?} has a finite velocity");
        for contact in self.contacts(id) {
            let vectors = [
                contact.positions.map(Position::<D::Vector>::rounded),
                contact.velocities,
                [contact.normal, contact.impulse],
            ];
            assert!(vectors.as_flattened().iter().all(|vector| vector.is_finite()), "{id:?} has {contact:?}");
        }
    }

    /// The body is in its tree, and has a pair with everything that it could be touching.
    fn validate_neighbours(&self, id: BodyId) {
        let body = &self.bodies[id];
        if body.bounds().is_empty() {
            return;
        }
        let near = |partition| {
            let mut found = Vec::new();
            self.broad_phase.tree(partition).query(body.bounds(), None, |item| {
                found.push(BodyId(item));
                ControlFlow::Continue(())
            });
            found
        };
        assert!(near(Partition::of(body)).contains(&id), "{id:?} is in its tree");
        if matches!(body.mode(), Mode::Area | Mode::Soft) || self.broad_phase.is_searching(id) {
            return;
        }
        for other in near(Partition::Movable).into_iter().filter(|&other| other != id) {
            assert!(self.contains(other), "{other:?} left its tree with its world");
            let needs_pair = !self.broad_phase.is_searching(other)
                && self.bodies[other].bounds().overlaps(body.bounds())
                && interaction(body, &self.bodies[other]).is_some();
            let has_pair = || self.contacts.edges(id).iter().any(|edge| edge.other == other);
            assert!(!needs_pair || has_pair(), "{id:?} has a pair with {other:?}");
        }
    }

    fn validate_body(&self, id: BodyId) {
        let body = &self.bodies[id];
        assert_eq!(self.bodies.mode(id), body.mode(), "{id:?}");
        assert!(
            body.state.centre.rounded().is_finite() && body.state.velocity.is_finite(),
            "{id:?} is finite"
        );
        assert!(body.state.bounds.is_empty() || body.state.fat_bounds.contains(&body.state.bounds), "{id:?}");
        if body.is_dormant() {
            assert!(!self.graph.is_awake(id) && self.contacts.edges(id).is_empty(), "{id:?} is dormant");
        } else if body.mode().is_rigid() {
            assert_ne!(self.graph.is_awake(id), body.state.asleep, "{id:?} is either active or asleep");
        }
        let mut others: Vec<BodyId> = self.contacts.edges(id).iter().map(|edge| edge.other).collect();
        others.sort_unstable();
        assert!(others.windows(2).all(|two| two[0] != two[1]), "{id:?} has one pair with each body");
        for edge in self.contacts.edges(id) {
            let pair = &self.contacts[edge.pair()];
            assert_eq!([pair.bodies[edge.side()], pair.bodies[1 - edge.side()]], [id, edge.other]);
            let [a, b] = pair.bodies.map(|id| &self.bodies[id]);
            assert_eq!(interaction(a, b), Some(pair.pushed), "{:?} passes the filter", pair.bodies);
        }
    }
}
