//! Areas: what overlaps them, and what they do to it.
//!
//! Only real overlaps are kept, and only what has moved is looked at. An area that moved lately is
//! *restless*, and searches the broad phase itself. One that has come to rest gets a *post* in a tree
//! that is keyed by collision masks, and whatever moves searches that tree. So an idle area costs nothing,
//! and a moving one never has a post to keep up.

mod events;
mod neighbours;
mod overlaps;
mod overrides;
mod saved;
mod survey;

use impetus_base::Workers;
use impetus_geometry::{DynamicTree, Proxy};

pub use events::OverlapEvent;
pub(crate) use saved::SavedAreas;
pub(crate) use survey::SurveyScratch;

use self::events::Events;
use self::neighbours::Neighbours;
use self::overlaps::Overlaps;
use self::survey::Round;
use crate::body::{Visitor, Zone};
use crate::core::PerBody;
use crate::{Body, BodyId, Environment, Filter, Mechanics, World};

/// Steps after its last move for which an area stays restless. It spares the tree of posts an area that
/// is moved on most steps, but not on all.
const RESTLESS_STEPS: u8 = 4;

/// What the loops over areas need to know of a body or an area, packed so that they need not touch it.
#[derive(Clone, Copy, Debug, Default)]
struct Presence {
    post: Option<Proxy>,
    filter: Filter,
    /// By [`Visitor`]: whether it is an area that has a reason to find those.
    seeks: [bool; 2],
    overrides: bool,
    is_area: bool,
    /// An area that is not monitorable.
    hidden: bool,
    /// Whether its gravity depends on where it is.
    in_point_gravity: bool,
    /// Steps for which it stays in `restless`.
    unrest: u8,
    /// Whether the id is in `touched`, and in `unresolved`.
    touched: bool,
    unresolved: bool,
}

impl Presence {
    #[inline]
    fn is_seeker(&self) -> bool {
        self.seeks != [false; 2]
    }

    #[inline]
    fn visitor(&self) -> Visitor {
        if self.is_area { Visitor::Area } else { Visitor::Body }
    }

    #[inline]
    fn finds(&self, other: &Self) -> bool {
        self.seeks[other.visitor() as usize] && !other.hidden && self.filter.scans(other.filter)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Areas<D: Mechanics> {
    presences: PerBody<Presence>,
    overlaps: Overlaps,
    events: Events,
    neighbours: Neighbours<D>,
    posts: DynamicTree<D>,
    post_count: usize,
    /// Areas that override gravity or damping.
    overriders: usize,
    /// Whatever was edited since the last survey.
    touched: Vec<BodyId>,
    restless: Vec<BodyId>,
    /// Bodies whose surroundings are out of date.
    unresolved: Vec<BodyId>,
    /// The world's environment that all surroundings were made from.
    base: Environment<D>,
}

impl<D: Mechanics> Areas<D> {
    /// A reused id keeps its place in the lists.
    pub fn admit(&mut self, id: BodyId, body: &Body<D>) {
        if id.index() == self.presences.0.len() {
            self.presences.0.push(Presence::default());
        }
        self.overlaps.admit(id);
        self.events.admit(id, body.tag());
        self.describe(id, Some(body));
    }

    /// After an edit of where something is, of its shapes or of its layers.
    #[inline]
    pub fn touch(&mut self, id: BodyId) {
        if !std::mem::replace(&mut self.presences[id].touched, true) {
            self.touched.push(id);
        }
    }

    /// After a change of layer or mask.
    pub fn refilter(&mut self, id: BodyId, body: &Body<D>) {
        self.describe(id, Some(body));
        self.touch(id);
    }

    /// Brings a presence in line with its body, or with the lack of one.
    fn describe(&mut self, id: BodyId, body: Option<&Body<D>>) {
        let zone = body.and_then(Body::zone);
        self.neighbours.forget(id);
        let presence = &mut self.presences[id];
        presence.filter = body.map(|body| body.params.filter).unwrap_or_default();
        let scans = presence.filter.mask != 0;
        self.overriders -= usize::from(presence.overrides);
        presence.is_area = zone.is_some();
        presence.hidden = zone.is_some_and(|zone| !zone.monitorable);
        presence.overrides = zone.is_some_and(Zone::overrides);
        let [bodies, areas] = zone.map_or([false; 2], |zone| zone.monitors);
        presence.seeks = [scans && (bodies || presence.overrides), scans && areas];
        self.overriders += usize::from(presence.overrides);
    }

    fn remove_post(&mut self, id: BodyId) {
        if let Some(post) = self.presences[id].post.take() {
            self.posts.remove(post);
            self.post_count -= 1;
        }
    }

    /// Makes each touched area restless, and lists whatever may have entered or left an area.
    fn absorb_touches(&mut self, visitors: &mut Vec<BodyId>) {
        let mut touched = std::mem::take(&mut self.touched);
        for id in touched.drain(..) {
            self.remove_post(id);
            let presence = &mut self.presences[id];
            presence.touched = false;
            let searches =
                presence.is_seeker() || (presence.is_area && !self.overlaps.of_area(id).is_empty());
            if searches && std::mem::replace(&mut presence.unrest, RESTLESS_STEPS) == 0 {
                self.restless.push(id);
                self.neighbours.forget(id);
            }
            let Presence { overrides, in_point_gravity, .. } = *presence;
            if overrides {
                self.unsettle_visitors(id);
            } else if in_point_gravity {
                self.unsettle(id);
            }
            visitors.push(id);
        }
        self.touched = touched;
    }
}

impl<D: Mechanics> World<D> {
    /// Before a body or an area proxies. The areas that it was in report that; an area itself reports nothing.
    pub(crate) fn leave_areas(&mut self, id: BodyId) {
        while let Some(&overlap) = self.areas.overlaps.of_visitor(id).last() {
            self.end_overlap(overlap);
        }
        if self.areas.presences[id].is_area {
            Visitor::ALL.into_iter().for_each(|visitor| self.forget_overlaps(id, visitor));
            self.areas.remove_post(id);
        }
        self.areas.describe(id, None);
        self.areas.presences[id].in_point_gravity = false;
    }

    /// At the start of a step: gives each body the gravity and damping of the areas that it is in now.
    pub(crate) fn apply_areas(&mut self, dt: f32, workers: &mut Workers) {
        if self.areas.overriders > 0 {
            self.areas.absorb_touches(&mut self.scratch.survey.visitors);
            self.survey(Round::Overrides, workers);
        }
        self.resolve_surroundings();
        self.lead_point_gravity(dt);
    }

    /// At the end of a step: finds the overlaps at the poses that the host is about to show.
    pub(crate) fn update_areas(&mut self, workers: &mut Workers) {
        self.areas.absorb_touches(&mut self.scratch.survey.visitors);
        if self.areas.post_count > 0 || !self.areas.restless.is_empty() {
            self.commit_edits();
            self.scratch.survey.visitors.extend_from_slice(self.graph.stepped());
            let keeps_neighbours = self.update_neighbours();
            self.survey(Round::All { keeps_neighbours }, workers);
            self.calm_areas();
        }
        self.scratch.survey.visitors.clear();
        self.follow_point_gravity();
        self.resolve_surroundings();
        self.areas.events.end_step();
    }

    /// How many areas the next step has to look at, for choosing a number of threads. A search
    /// costs about a quarter of what an awake body does.
    pub(crate) fn busy_areas(&self) -> usize {
        self.areas.restless.len() / 4
    }

    /// Gives a post to each area that has been left alone for long enough.
    fn calm_areas(&mut self) {
        let Areas { restless, presences, posts, post_count, .. } = &mut self.areas;
        restless.retain(|&id| {
            let presence = &mut presences[id];
            presence.unrest -= 1;
            if presence.unrest == 0 && presence.is_seeker() && !self.bodies[id].bounds().is_empty() {
                let area = &self.bodies[id];
                presence.post = Some(posts.insert(area.bounds(), area.params.filter.mask, id.0));
                *post_count += 1;
            }
            presence.unrest > 0
        });
    }

    /// # Panics
    /// If the lists of areas disagree with each other.
    pub(crate) fn validate_areas(&mut self) {
        self.areas.posts.commit();
        let areas = &self.areas;
        areas.posts.validate();
        areas.overlaps.validate(|id| self.contains(id));
        let count =
            |counts: fn(&Presence) -> bool| areas.presences.0.iter().filter(|&one| counts(one)).count();
        assert_eq!(count(|presence| presence.post.is_some()), areas.post_count, "posts");
        assert_eq!(count(|presence| presence.overrides), areas.overriders, "overriding areas");
        assert_eq!(count(|presence| presence.unrest > 0), areas.restless.len(), "restless areas");
        assert_eq!(count(|presence| presence.unrest > 0 && presence.post.is_some()), 0, "restless posts");
    }
}
