//! Areas: what overlaps them, and what they do to it.
//!
//! Only real overlaps are kept, and only what has moved is looked at. An area that moved lately is
//! *restless*, and searches the broad phase itself. One that has come to rest gets a *proxy* in a tree
//! that is keyed by collision masks, and whatever moves searches that tree. So an idle area costs nothing,
//! and a moving one never has a proxy to keep up.

mod events;
mod neighbours;
mod overlaps;
mod overrides;
mod passes;
mod path;
mod saved;
mod search;
mod strides;

use impetus_base::Workers;
use impetus_geometry::{DynamicTree, Proxy, WorldPoint, WorldPose};

pub use events::OverlapEvent;
pub(crate) use path::Path;
pub(crate) use saved::SavedAreas;

use self::events::Events;
use self::neighbours::Neighbours;
use self::overlaps::Overlaps;
use self::passes::Passes;
use self::search::{Changes, Round};
use self::strides::Strides;
use crate::body::{AreaParams, Bodies, Body, Filter, Gravity, OverlapKind};
use crate::core::{BodyId, Environment, Mechanics, PerBody};
use crate::view::View;

/// Steps after its last move for which an area stays restless. It spares the tree of proxies an area that
/// is moved on most steps, but not on all.
const RESTLESS_STEPS: u8 = 4;

/// What the loops over areas need to know of a body or an area, packed so that they need not touch it.
#[derive(Clone, Copy, Debug, Default)]
struct Presence {
    proxy: Option<Proxy>,
    filter: Filter,
    /// By [`OverlapKind`]: whether it is an area that has a reason to find those.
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
    fn kind(&self) -> OverlapKind {
        if self.is_area { OverlapKind::Area } else { OverlapKind::Body }
    }

    #[inline]
    fn finds(&self, other: &Self) -> bool {
        self.seeks[other.kind() as usize] && !other.hidden && self.filter.scans(other.filter)
    }
}

#[derive(Default)]
pub(crate) struct Areas<D: Mechanics> {
    presences: PerBody<Presence>,
    overlaps: Overlaps,
    events: Events,
    neighbours: Neighbours<D>,
    strides: Strides<D>,
    passes: Passes<D>,
    proxies: DynamicTree<D>,
    proxy_count: usize,
    /// Areas that look for anything, and those that override gravity or damping.
    seekers: usize,
    overriders: usize,
    /// Whatever was edited since the last search.
    touched: Vec<BodyId>,
    restless: Vec<BodyId>,
    /// Bodies whose surroundings are out of date.
    unresolved: Vec<BodyId>,
    /// The world's environment that all surroundings were made from.
    base: Environment<D>,
    /// The world's own point gravity.
    pull: Option<Gravity<D>>,
    /// Whatever may have entered or left an area in this step.
    visitors: Vec<BodyId>,
    /// What each block of a search found.
    changes: Vec<Changes<D>>,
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

    /// Whether anything needs the paths that bodies take.
    #[inline]
    pub fn any_seekers(&self) -> bool {
        self.seekers > 0
    }

    /// Before the host's transform puts an area or a kinematic body at `to`.
    #[inline]
    pub fn note_move(&mut self, id: BodyId, body: &Body<D>, to: &WorldPose<D>) {
        if self.any_seekers() {
            self.strides.note_move(id, body, to);
        }
    }

    pub fn note_motion_test(&self, id: BodyId, ends: [WorldPoint<D>; 2]) {
        if self.any_seekers() {
            self.strides.note_test(id, ends);
        }
    }

    /// After a change of layer or mask.
    pub fn refilter(&mut self, id: BodyId, body: &Body<D>) {
        self.describe(id, Some(body));
        self.touch(id);
    }

    /// Brings a presence in line with its body, or with the lack of one.
    fn describe(&mut self, id: BodyId, body: Option<&Body<D>>) {
        let params = body.and_then(Body::area_params);
        self.neighbours.forget(id);
        let presence = &mut self.presences[id];
        presence.filter =
            body.filter(|body| !body.is_dormant()).map(|body| body.params.filter).unwrap_or_default();
        let scans = presence.filter.mask != 0;
        self.overriders -= usize::from(presence.overrides);
        self.seekers -= usize::from(presence.is_seeker());
        presence.is_area = params.is_some();
        presence.hidden = params.is_some_and(|params| !params.monitorable);
        presence.overrides = params.is_some_and(AreaParams::overrides);
        let [bodies, areas] = params.map_or([false; 2], |params| params.monitors);
        presence.seeks = [scans && (bodies || presence.overrides), scans && areas];
        self.seekers += usize::from(presence.is_seeker());
        self.overriders += usize::from(presence.overrides);
    }

    fn remove_proxy(&mut self, id: BodyId) {
        if let Some(proxy) = self.presences[id].proxy.take() {
            self.proxies.remove(proxy);
            self.proxy_count -= 1;
        }
    }

    /// Gives an area the proxy that suits its bounds, if it is to have one.
    pub fn renew_proxy(&mut self, id: BodyId, area: &Body<D>) {
        self.remove_proxy(id);
        let presence = &mut self.presences[id];
        if presence.unrest == 0 && presence.is_seeker() && !area.bounds().is_empty() {
            presence.proxy = Some(self.proxies.insert(area.bounds(), area.params.filter.mask, id.0));
            self.proxy_count += 1;
        }
    }

    /// Makes each touched area restless, and lists whatever may have entered or left an area.
    pub fn absorb_touches(&mut self) {
        for index in 0..self.touched.len() {
            let id = self.touched[index];
            self.remove_proxy(id);
            let presence = &mut self.presences[id];
            presence.touched = false;
            let searches =
                presence.is_seeker() || (presence.is_area && !self.overlaps.of_area(id).is_empty());
            if searches && std::mem::replace(&mut presence.unrest, RESTLESS_STEPS) == 0 {
                self.restless.push(id);
                self.neighbours.forget(id);
            }
            if presence.overrides {
                self.unsettle_visitors(id);
            } else if self.may_be_pulled(id) {
                self.unsettle(id);
            }
        }
        self.visitors.append(&mut self.touched);
    }

    /// Before a body or an area leaves. The areas that it was in report that; an area itself reports nothing.
    pub fn remove(&mut self, bodies: &Bodies<D>, id: BodyId) {
        while let Some(&overlap) = self.overlaps.of_visitor(id).last() {
            self.end_overlap(bodies, overlap);
        }
        if self.presences[id].is_area {
            OverlapKind::ALL.into_iter().for_each(|kind| self.forget_overlaps(id, kind));
            self.remove_proxy(id);
        }
        self.strides.forget(id);
        self.describe(id, None);
        self.presences[id].in_point_gravity = false;
    }

    /// Finds the overlaps that decide the gravity and damping of bodies.
    pub fn find_overriding_overlaps(&mut self, view: View<D>, workers: &mut Workers) {
        if self.overriders > 0 {
            self.absorb_touches();
            self.search(view, Round::Overrides, workers);
        }
    }

    /// Whether any area looks for overlaps, of those whose touches have been absorbed.
    pub fn any_searches(&self) -> bool {
        self.proxy_count > 0 || !self.restless.is_empty()
    }

    /// Finds all overlaps, after the bodies have moved. The broad phase must be committed.
    pub fn find_overlaps(&mut self, view: View<D>, dt: f32, workers: &mut Workers) {
        if dt > 0.0 {
            self.find_passes(view, dt, workers);
        }
        self.visitors.extend_from_slice(view.graph.stepped());
        let keeps_neighbours = self.update_neighbours(view);
        self.search(view, Round::All { keeps_neighbours }, workers);
        self.begin_passes(view);
        self.calm(view.bodies);
    }

    pub fn end_step(&mut self, stepped: &[BodyId]) {
        self.visitors.clear();
        self.follow_point_gravity(stepped);
        self.events.end_step();
        self.strides.end_step();
        self.passes.end_step();
    }

    /// The work of the next step in awake bodies, for choosing a number of threads. A search costs about a
    /// quarter of what a body does.
    pub fn workload(&self) -> usize {
        self.restless.len() / 4
    }

    /// Gives a proxy to each area that has been left alone for long enough.
    fn calm(&mut self, bodies: &Bodies<D>) {
        for index in 0..self.restless.len() {
            let id = self.restless[index];
            self.presences[id].unrest -= 1;
            if self.presences[id].unrest == 0 {
                self.renew_proxy(id, &bodies[id]);
            }
        }
        self.restless.retain(|&id| self.presences[id].unrest > 0);
    }

    /// # Panics
    /// If the lists of areas disagree with each other.
    pub fn validate(&mut self, bodies: &Bodies<D>) {
        self.proxies.commit();
        self.proxies.validate();
        self.overlaps.validate(|id| bodies.contains(id));
        let count =
            |counts: fn(&Presence) -> bool| self.presences.0.iter().filter(|&one| counts(one)).count();
        assert_eq!(count(|presence| presence.proxy.is_some()), self.proxy_count, "proxies");
        assert_eq!(count(Presence::is_seeker), self.seekers, "seeking areas");
        assert_eq!(count(|presence| presence.overrides), self.overriders, "overriding areas");
        assert_eq!(count(|presence| presence.unrest > 0), self.restless.len(), "restless areas");
        assert_eq!(count(|presence| presence.unrest > 0 && presence.proxy.is_some()), 0, "restless proxies");
    }
}
