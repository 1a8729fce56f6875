//! Attractors: gravity wells and magnets.
//!
//! Each awake body looks up the attractors that reach it, so a pile that sleeps near one costs nothing.

mod attraction;
mod saved;
mod step;

use std::ops::ControlFlow;

pub use attraction::{Attraction, FieldFalloff, drag_force};
use impetus_geometry::{Aabb, Dimension, DynamicTree, Linear, Proxy, Vector, WorldAabb, WorldPoint};
pub(crate) use saved::SavedAttractor;
use smallvec::SmallVec;
pub(crate) use step::Pull;

use crate::body::{Bodies, Body};
use crate::broad_phase::Partition;
use crate::core::{BodyId, InputError, Mechanics};
use crate::view::View;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attractor<D: Dimension> {
    pub attraction: Attraction,
    /// In the world. It counts only while no carrier moves the attractor.
    pub position: WorldPoint<D>,
    /// The handle of the body that it belongs to and never pulls, or zero.
    pub carrier: u64,
    /// In the carrier's coordinates, if it follows that.
    pub offset: Option<D::Vector>,
}

/// An attractor in a world.
#[derive(Clone, Debug)]
struct Source<D: Dimension> {
    /// How the host knows it.
    owner: u64,
    attractor: Attractor<D>,
    carrier: Option<BodyId>,
    proxy: Proxy,
    /// Where it last woke the sleepers around it.
    settled_at: WorldPoint<D>,
    /// Where it pulls to in this step.
    centre: WorldPoint<D>,
    /// The reaction under which its carrier was last awake.
    borne: D::Vector,
    /// The reaction that its carrier slept through in the last step, and must wake for.
    owed: D::Vector,
    /// Whether it has reached an awake body in this step, and in the last.
    busy: [bool; 2],
    /// The pulls of this step that its carrier will feel, each with the serial number of the pulled body.
    pulls: Vec<(u64, D::Vector)>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Attractors<D: Mechanics> {
    /// In the order of their entry, in which their forces are summed.
    sources: Vec<Source<D>>,
    /// Items are places in `sources`, and layers are masks.
    tree: DynamicTree<D>,
    sleepers: Vec<BodyId>,
}

impl<D: Mechanics> Attractors<D> {
    /// After the body with this handle has entered the world, or left it.
    pub fn link(&mut self, handle: u64, id: Option<BodyId>) {
        let carried =
            self.sources.iter_mut().filter(|source| source.attractor.carrier == handle && handle != 0);
        carried.for_each(|source| source.carrier = id);
    }

    /// Takes a change that is only a move, which the next step notices. Returns whether it was one.
    pub fn try_move(&mut self, owner: u64, attractor: Attractor<D>, carrier: Option<BodyId>) -> bool {
        let source = self.sources.iter_mut().find(|source| source.owner == owner);
        source
            .filter(|source| (source.attractor.attraction, source.carrier) == (attractor.attraction, carrier))
            .map(|source| source.attractor = attractor)
            .is_some()
    }

    /// Adds an attractor, or replaces one in its place. The broad phase must be committed.
    pub fn set(
        &mut self,
        view: View<D>,
        owner: u64,
        attractor: Attractor<D>,
        carrier: Option<BodyId>,
        wakes: &mut Vec<BodyId>,
    ) {
        let old = self.place_of(owner).inspect(|&place| self.retire(view, place, wakes));
        let place = old.unwrap_or(self.sources.len());
        let (centre, attraction) = (locate(&attractor, carrier, view.bodies), &attractor.attraction);
        let source = Source {
            owner,
            attractor,
            carrier,
            proxy: self.tree.insert(&reach(centre, attraction), attraction.mask, place as u32),
            settled_at: centre,
            centre,
            borne: D::Vector::ZERO,
            owed: D::Vector::ZERO,
            busy: [true; 2],
            pulls: Vec::new(),
        };
        source.list_sleepers(view, centre, wakes);
        match self.sources.get_mut(place) {
            Some(old) => *old = source,
            None => self.sources.push(source),
        }
    }

    pub fn contains(&self, owner: u64) -> bool {
        self.place_of(owner).is_some()
    }

    /// The broad phase must be committed.
    pub fn remove(&mut self, view: View<D>, owner: u64, wakes: &mut Vec<BodyId>) {
        if let Some(place) = self.place_of(owner) {
            self.retire(view, place, wakes);
            self.sources.remove(place);
            self.renumber();
        }
    }

    /// Tells the tree each attractor's place.
    fn renumber(&mut self) {
        (0..).zip(&self.sources).for_each(|(place, source)| self.tree.set_item(source.proxy, place));
    }

    /// Takes an attractor out of the tree, and lists the bodies that it held.
    fn retire(&mut self, view: View<D>, place: usize, wakes: &mut Vec<BodyId>) {
        let source = &self.sources[place];
        self.tree.remove(source.proxy);
        source.list_sleepers(view, source.centre, wakes);
        wakes.extend(source.carrier.filter(|_| source.borne != D::Vector::ZERO));
    }

    /// The acceleration and the rate of drag of a body whose centre of mass was at `centre`.
    pub fn attraction_at(&self, bodies: &Bodies<D>, id: BodyId, centre: WorldPoint<D>) -> (D::Vector, f32) {
        let (body, mut force, mut drag) = (&bodies[id], D::Vector::ZERO, 0.0);
        for source in self.sources.iter().filter(|source| source.carrier != Some(id)) {
            let attraction = &source.attractor.attraction;
            if attraction.mask & body.params.filter.layer != 0
                && let Some(pull) = attraction.pull(source.position(bodies) - centre, body.params.mass)
            {
                force += pull;
                drag += attraction.drag;
            }
        }
        (force / body.params.mass, drag)
    }

    fn place_of(&self, owner: u64) -> Option<usize> {
        self.sources.iter().position(|source| source.owner == owner)
    }

    /// The places of the attractors that may reach a point, in order.
    #[inline]
    fn around(&self, point: WorldPoint<D>, layer: u32) -> SmallVec<[u32; 8]> {
        let mut places = SmallVec::new();
        self.tree.query(&Aabb::new(point, point), Some(layer), |place| {
            places.push(place);
            ControlFlow::Continue(())
        });
        places.sort_unstable();
        places
    }
}

fn reach<D: Dimension>(centre: WorldPoint<D>, attraction: &Attraction) -> WorldAabb<D> {
    Aabb::around(centre, D::Vector::splat(attraction.radius.min(Aabb::<D>::HUGE)))
}

/// A body with its own integrator takes no forces, so it must cause no reaction either.
#[inline]
fn is_pulled<D: Mechanics>(body: &Body<D>) -> bool {
    body.mode().is_rigid() && !body.params.custom_integrator
}

impl<D: Dimension> Attractor<D> {
    pub(crate) fn check(&self) -> Result<(), InputError> {
        self.attraction.check()?;
        InputError::check_point("the position", self.position)?;
        InputError::check_position("the offset", self.offset.unwrap_or_default()).map(drop)
    }
}

impl<D: Mechanics> Source<D> {
    /// Where it is now.
    fn position(&self, bodies: &Bodies<D>) -> WorldPoint<D> {
        locate(&self.attractor, self.carrier, bodies)
    }

    /// Visits the sleeping bodies that it pulls if it is at `centre`.
    fn visit_sleepers(&self, view: View<D>, centre: WorldPoint<D>, mut visit: impl FnMut(BodyId)) {
        let attraction = &self.attractor.attraction;
        let tree = view.broad_phase.tree(Partition::Movable);
        tree.query(&reach(centre, attraction), Some(attraction.mask), |item| {
            let (id, body) = (BodyId(item), &view.bodies[BodyId(item)]);
            if !view.graph.is_awake(id)
                && self.carrier != Some(id)
                && is_pulled(body)
                && (body.state.centre - centre).length() <= attraction.radius
            {
                visit(id);
            }
            ControlFlow::Continue(())
        });
    }

    /// Adds those sleepers to a list.
    fn list_sleepers(&self, view: View<D>, centre: WorldPoint<D>, list: &mut Vec<BodyId>) {
        let first = list.len();
        self.visit_sleepers(view, centre, |id| list.push(id));
        view.bodies.sort_by_serial(&mut list[first..]);
    }
}

fn locate<D: Mechanics>(
    attractor: &Attractor<D>,
    carrier: Option<BodyId>,
    bodies: &Bodies<D>,
) -> WorldPoint<D> {
    let carried = |(id, offset)| bodies[id].transform().transform_point(offset);
    carrier.zip(attractor.offset).map_or(attractor.position, carried)
}
