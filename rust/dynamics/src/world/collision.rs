//! From the bodies' bounds to the constraints of the graph.
#![allow(unsafe_code)]

use impetus_base::{Disjoint, Workers, prefetch_bytes};
use impetus_geometry::{Aabb, Linear, WorldPoint};

use super::World;
use crate::body::{Body, Mode, interaction};
use crate::contact::{ContactPair, PairId, Scene};
use crate::core::{BodyId, Mechanics};

const GRAIN: usize = 64;
const BODIES_AHEAD: usize = 4;

impl<D: Mechanics> World<D> {
    /// Brings bounds and trees up to date with every edit.
    #[inline]
    pub(super) fn commit_edits(&mut self) {
        while let Some(id) = self.broad_phase.take_edited() {
            if self.contains(id) {
                self.refresh_bounds(id);
            }
        }
        self.broad_phase.commit();
    }

    fn refresh_bounds(&mut self, id: BodyId) {
        self.areas.touch(id);
        self.targets.note_edit(id);
        let body = &mut self.bodies[id];
        if body.mode() == Mode::Soft {
            body.follow_points();
        }
        if body.summarize_shapes(self.settings.length_unit) {
            body.state.fat_bounds = Aabb::empty();
        }
        if body.update_bounds(D::Vector::ZERO) {
            self.broad_phase.update(id, body);
        }
        let mode = body.mode();
        // Nothing else would notice that a static body has moved into a sleeping one.
        if mode == Mode::Static && !self.contacts.edges(id).is_empty() {
            self.activate(id);
        }
        if matches!(mode, Mode::Static | Mode::Area) {
            self.wake_soft_neighbours(id);
            self.wake_floaters(id);
        }
    }

    /// Gives each awake body a pair with all that it can reach in this step.
    pub(super) fn find_new_pairs(&mut self, dt: f32, workers: &mut Workers) {
        self.make_room(dt, workers);
        let (contacts, joints) = (&self.contacts, &self.joints);
        // A jointed neighbour is always near, and ruling it out here saves a visit to its body.
        let known = |id| contacts.edges(id).iter().map(|edge| edge.other).chain(joints.excluded(id));
        let room = self.settings.max_pairs.saturating_sub(contacts.pair_count());
        let (pairs, overflows) = self.broad_phase.find_pairs(&self.bodies, known, room, workers);
        self.stats.crowded = overflows;
        self.contacts.add_pairs(pairs);
        for [a, b] in pairs.iter().map(|pair| pair.bodies) {
            // Nothing else would notice that a static body has appeared inside a sleeping one.
            let is_new_inside = self.bodies.mode(b) == Mode::Static && !self.graph.is_awake(a);
            if is_new_inside && self.bodies[a].state.first_step <= self.step_count {
                self.graph.activate(b, &mut self.bodies);
            }
        }
        self.part_crowd();
    }

    /// Scatters the newcomers. Two crowded bodies that are out of each other make way for other partners. One that
    /// the crowd has pressed into something larger is let go, since a few sweeps cannot stand up to so many pushes.
    fn part_crowd(&mut self) {
        for (rank, id) in Vec::from_iter(self.broad_phase.crowd()).into_iter().enumerate() {
            if !self.has_stepped(id) && self.graph.is_awake(id) {
                self.bodies[id].scatter(rank);
            }
            let margin = self.bodies[id].extent.margin;
            let is_deep =
                |pair: &ContactPair<D>| pair.enabled().any(|contact| contact.least_separation() <= -margin);
            let is_pressed = self.contacts.edges(id).iter().any(|edge| {
                is_deep(&self.contacts[edge.pair()])
                    && self.bodies[id].is_dwarfed_by(&self.bodies[edge.other])
            });
            for index in (0..self.contacts.edges(id).len()).rev() {
                let edge = self.contacts.edges(id)[index];
                let pair = &self.contacts[edge.pair()];
                if self.broad_phase.is_in_crowd(edge.other) && (is_pressed || (pair.known && !is_deep(pair)))
                {
                    self.remove_pair(edge.pair());
                }
            }
        }
    }

    /// Scripts may have changed any velocity since the fat bounds were made.
    fn make_room(&mut self, dt: f32, workers: &mut Workers) {
        let (awake, environment) = (self.graph.awake_bodies(), &self.settings.environment);
        let bodies = Disjoint::new(self.bodies.records_mut());
        let blocks = workers.collect(awake.len(), GRAIN, &mut self.outgrown, |range, outgrown| {
            outgrown.clear();
            for place in range {
                if let Some(next) = awake.get(place + BODIES_AHEAD) {
                    prefetch_bytes(bodies.address(next.index()), std::mem::offset_of!(Body<D>, tag));
                }
                // SAFETY: the awake set lists a body once.
                let body = unsafe { bodies.get_mut(awake[place].index()) };
                body.outlook = body.travel(environment, dt);
                if !body.state.bounds.is_empty() && body.make_room(body.outlook) {
                    outgrown.push((awake[place], body.state.fat_bounds));
                }
            }
        });
        blocks.iter().for_each(|outgrown| self.broad_phase.update_all(outgrown, &self.bodies));
        self.broad_phase.commit();
        // Soft bodies have yet to push them.
        self.foreseen = if self.graph.awake_soft_bodies().is_empty() { awake.len() } else { 0 };
    }

    /// Bodies woken on the way are collided too, so a hit reaches a whole sleeping pile in this step.
    pub(super) fn update_contacts(&mut self, dt: f32, workers: &mut Workers) {
        let mut done = 0;
        self.graph.wake_mixed_islands(&mut self.bodies);
        while done < self.graph.awake_bodies().len() {
            let (graph, waiting) = (&self.graph, &self.graph.awake_bodies()[done..]);
            done += waiting.len();
            for &id in &graph.awake_bodies()[std::mem::replace(&mut self.foreseen, done)..] {
                self.bodies[id].outlook = self.bodies[id].travel(&self.settings.environment, dt);
            }
            let scene =
                Scene { bodies: &self.bodies, joints: &self.joints, is_awake: |id| graph.is_awake(id), dt };
            let changes = self.contacts.collide(waiting, &scene, workers);
            for change in &changes.ties {
                self.graph.link_pair(change.pair, (change.bodies, change.ties), &[], &self.bodies);
            }
            self.moves.sunken.extend(&changes.sunken);
            changes.disturbed.iter().for_each(|&id| self.graph.wake(id, &mut self.bodies));
            self.graph.wake_mixed_islands(&mut self.bodies);
        }
    }

    pub(super) fn remove_pair(&mut self, id: PairId) {
        self.graph.unlink_pair(id);
        self.contacts.remove_pair(id);
    }

    /// After a change to what a body collides with. Pairs that stay keep their impulses.
    pub(super) fn refilter(&mut self, id: BodyId) {
        self.wake_neighbours(id);
        self.rouse(id);
        self.refilter_pairs(id);
    }

    /// The same, but it wakes nothing.
    pub(super) fn refilter_pairs(&mut self, id: BodyId) {
        self.contacts.outdate_rules();
        self.targets.note_edit(id);
        for index in (0..self.contacts.edges(id).len()).rev() {
            let pair = self.contacts.edges(id)[index].pair();
            let [a, b] = self.contacts[pair].bodies;
            match interaction(&self.bodies[a], &self.bodies[b]) {
                Some(pushed) => self.contacts[pair].pushed = pushed,
                None => self.remove_pair(pair),
            }
        }
        self.broad_phase.refilter(id, &self.bodies[id]);
    }

    /// The points at which awake bodies touch anything, for drawing.
    pub fn contact_points(&self) -> impl Iterator<Item = WorldPoint<D>> {
        self.graph
            .awake_bodies()
            .iter()
            .flat_map(|&id| self.contacts.points_of(id, self.bodies[id].state.centre))
    }
}
