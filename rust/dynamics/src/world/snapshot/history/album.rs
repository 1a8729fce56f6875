//! Pictures of a world: what queries could see at one moment. They share all that has not changed.

use std::sync::{Arc, OnceLock};

use impetus_base::Executor;
use impetus_geometry::WorldPose;

use super::past::{Backdrop, Haunts, Interval};
use crate::body::Collider;
use crate::core::tuning::BODIES_PER_THREAD;
use crate::world::snapshot::page_cache::{Page, PageTable};
use crate::{BodyId, Mechanics, Mode, Tag, World};

/// What a query needs of a body, but for its pose.
#[derive(Debug)]
pub(super) struct Figure<D: Mechanics> {
    pub id: BodyId,
    pub tag: Tag,
    pub serial: u64,
    pub mode: Mode,
    pub layer: u32,
    pub outer_radius: f32,
    /// In its own frame. It turns about this.
    pub centre: D::Vector,
    pub collider: Collider<D>,
    signature: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Place<D: Mechanics> {
    pub pose: WorldPose<D>,
    /// See `State::jumps`.
    pub jumps: u8,
}

#[derive(Clone, Debug)]
pub(super) struct Sighting<D: Mechanics> {
    pub figure: Arc<Figure<D>>,
    pub place: Place<D>,
}

/// The scenery of each page of ids, in their order.
pub(super) type Pages<D> = Arc<[Arc<[Sighting<D>]>]>;

/// It leaves out soft and dormant bodies.
pub struct Picture<D: Mechanics> {
    /// In the order of ids.
    pub(super) movers: Arc<[Arc<Figure<D>>]>,
    /// Of each of those.
    pub(super) places: Vec<Place<D>>,
    pub(super) scenery: Pages<D>,
    /// From here to the next picture. The first query makes it.
    pub(super) interval: OnceLock<Interval<D>>,
}

impl<D: Mechanics> Picture<D> {
    /// For when the picture that followed is replaced.
    pub fn forget_sequel(&mut self) {
        self.interval.take();
    }
}

/// Takes the pictures of one world.
#[derive(Default)]
pub struct Album<D: Mechanics> {
    /// By id.
    figures: Vec<Option<Arc<Figure<D>>>>,
    /// The pages that `movers` and `scenery` show.
    table: Arc<PageTable<D>>,
    movers: Arc<[Arc<Figure<D>>]>,
    /// Of each of the table's movers, when `movers` was made.
    signatures: Vec<Option<u32>>,
    scenery: Pages<D>,
    pub(super) backdrop: Option<Arc<Backdrop<D>>>,
    pub(super) haunts: Option<Arc<Haunts<D>>>,
}

impl<D: Mechanics> Album<D> {
    pub fn take(&mut self, world: &mut World<D>, executor: &Executor) -> Picture<D> {
        world.queries();
        let (table, world) = (world.page_table(), &*world);
        self.figures.resize(world.bodies.id_count(), None);
        let seen = world.copyists(executor).map(&table.movers, BODIES_PER_THREAD, |&id| glance(world, id));
        let signatures = seen.iter().map(|seen| seen.map(|(signature, _)| signature));
        let is_new = !Arc::ptr_eq(&table, &self.table);
        if is_new || !signatures.clone().eq(self.signatures.iter().copied()) {
            self.signatures = signatures.clone().collect();
            let figure = |(&id, signature): (&BodyId, Option<u32>)| Some(self.figure(world, id, signature?));
            self.movers = table.movers.iter().zip(signatures).filter_map(figure).collect();
        }
        if is_new {
            let pages = table.pages.iter().enumerate().map(|(index, page)| self.page(world, index, page));
            (self.scenery, self.table) = (Vec::from_iter(pages).into(), table.clone());
        }
        let mut places = Vec::with_capacity(self.movers.len());
        places.extend(seen.iter().flatten().map(|&(_, place)| place));
        Picture {
            movers: self.movers.clone(),
            places,
            scenery: self.scenery.clone(),
            interval: OnceLock::new(),
        }
    }

    fn page(&mut self, world: &World<D>, index: usize, page: &Arc<Page<D>>) -> Arc<[Sighting<D>]> {
        if self.table.pages.get(index).is_some_and(|old| Arc::ptr_eq(old, page)) {
            return self.scenery[index].clone();
        }
        let now = Vec::from_iter(page.scenery.iter().filter_map(|saved| self.sight(world, saved.id)));
        let is_same = |(a, b): (&Sighting<D>, &Sighting<D>)| {
            Arc::ptr_eq(&a.figure, &b.figure) && a.place.pose == b.place.pose
        };
        let old =
            self.scenery.get(index).filter(|old| old.len() == now.len() && old.iter().zip(&now).all(is_same));
        old.cloned().unwrap_or_else(|| now.into())
    }

    fn sight(&mut self, world: &World<D>, id: BodyId) -> Option<Sighting<D>> {
        glance(world, id)
            .map(|(signature, place)| Sighting { figure: self.figure(world, id, signature), place })
    }

    fn figure(&mut self, world: &World<D>, id: BodyId, signature: u32) -> Arc<Figure<D>> {
        let (body, serial, known) =
            (&world.bodies[id], world.bodies.serial(id), &mut self.figures[id.index()]);
        known.take_if(|old| (old.tag, old.serial, old.signature) != (body.tag, serial, signature));
        let figure = known.get_or_insert_with(|| {
            let (tag, mode, layer) = (body.tag, body.mode(), body.params.filter.layer);
            let (outer_radius, centre, collider) =
                (body.extent.outer_radius, body.mass.centre, body.collider.clone());
            Arc::new(Figure { id, tag, serial, mode, layer, outer_radius, centre, collider, signature })
        });
        figure.clone()
    }
}

/// A body's signature and place, if queries can see it.
#[inline]
fn glance<D: Mechanics>(world: &World<D>, id: BodyId) -> Option<(u32, Place<D>)> {
    let body = &world.bodies[id];
    let place = || Place { pose: world.committed_queries().pose_of(id), jumps: body.state.jumps };
    (!body.bounds().is_empty() && body.mode() != Mode::Soft).then(|| (body.signature(), place()))
}
