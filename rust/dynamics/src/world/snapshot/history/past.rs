//! Queries between two pictures. Many intervals share one tree of the scenery that has stood still, and one of the
//! other bodies that have stayed about their places. Each has a small one for the rest.

use std::ops::ControlFlow;
use std::sync::Arc;

use impetus_geometry::{Aabb, Linear, Pose, Ray, Rotation, StaticTree, WorldAabb, WorldPoint, WorldPose};

use super::album::{Album, Figure, Pages, Picture, Place, Sighting};
use crate::world::snapshot::page_cache::PAGE;
use crate::{BodyId, InputError, Mechanics, Mode, Queries, QueryShape, RayResult, Tag};

/// Once more static bodies than this differ from the shared tree, it is built anew.
const MOST_OUTDATED: usize = 256;
/// Likewise once more than this share of the other bodies have left their haunts.
const MOST_STRAYS: f32 = 0.25;
/// The room around a body in its haunt, in its radii.
const HAUNT_MARGIN: f32 = 0.1;
/// A long move continues the one before it, and so is no teleport, if it differs by less than this share.
const STEADY_SHARE: f32 = 0.5;

pub(super) struct Backdrop<D: Mechanics> {
    pages: Pages<D>,
    /// The page of each item, and its place there.
    places: Vec<[u32; 2]>,
    tree: StaticTree<D>,
}

impl<D: Mechanics> Backdrop<D> {
    fn new(pages: &Pages<D>) -> Self {
        let places = (0..)
            .zip(pages.iter())
            .flat_map(|(index, page)| (0..page.len() as u32).map(move |at| [index, at]));
        let boxes =
            Vec::from_iter(pages.iter().flat_map(|page| page.iter().map(|seen| seen.bounds().rounded())));
        Self { pages: pages.clone(), places: places.collect(), tree: StaticTree::new(&boxes) }
    }

    fn shows(&self, index: usize, pages: &Pages<D>) -> bool {
        self.pages.get(index).zip(pages.get(index)).is_some_and(|(own, other)| Arc::ptr_eq(own, other))
    }

    fn suits(&self, pages: &Pages<D>) -> bool {
        let outdated = (0..pages.len()).filter(|&index| !self.shows(index, pages));
        outdated.flat_map(|index| pages[index].iter()).filter(|seen| seen.figure.mode == Mode::Static).count()
            <= MOST_OUTDATED
    }
}

/// By id: a box about where each body was in some interval.
pub(super) struct Haunts<D: Mechanics> {
    boxes: Vec<Aabb<D>>,
    tree: StaticTree<D>,
}

impl<D: Mechanics> Haunts<D> {
    fn new(tracks: &[Track<D>], bounds: &[Aabb<D>]) -> Self {
        let count = tracks.iter().map(|track| track.id() + 1).max().unwrap_or(0);
        let mut boxes = vec![Aabb::empty(); count];
        for (track, bounds) in tracks.iter().zip(bounds) {
            boxes[track.id()] = bounds.grown(HAUNT_MARGIN * track.start.figure.outer_radius);
        }
        Self { tree: StaticTree::new(&boxes), boxes }
    }

    fn holds(&self, track: &Track<D>, bounds: &Aabb<D>) -> bool {
        self.boxes.get(track.id()).is_some_and(|haunt| haunt.contains(bounds))
    }

    fn suits(&self, tracks: &[Track<D>], bounds: &[Aabb<D>]) -> bool {
        let strays = tracks.iter().zip(bounds).filter(|(track, bounds)| !self.holds(track, bounds));
        strays.count() as f32 <= MOST_STRAYS * tracks.len() as f32
    }
}

impl<D: Mechanics> Sighting<D> {
    fn bounds(&self) -> WorldAabb<D> {
        self.figure.collider.bounds(&self.place.pose)
    }

    fn centre(&self) -> WorldPoint<D> {
        self.place.pose.transform_point(self.figure.centre)
    }
}

impl<D: Mechanics> Picture<D> {
    /// Where it has a body of another picture, in which that is the mover with this number, if any.
    fn find(&self, own: &Arc<Figure<D>>, number: usize) -> Option<Place<D>> {
        if self.movers.get(number).is_some_and(|figure| Arc::ptr_eq(figure, own)) {
            return Some(self.places[number]);
        }
        let Figure { id, tag, .. } = **own;
        let (figure, place) = match self.movers.binary_search_by_key(&id, |figure| figure.id) {
            Ok(index) => (&self.movers[index], self.places[index]),
            Err(_) => {
                let page = self.scenery.get(id.index() / PAGE)?;
                let seen = &page[page.binary_search_by_key(&id, |seen| seen.figure.id).ok()?];
                (&seen.figure, seen.place)
            }
        };
        (figure.tag == tag).then_some(place)
    }
}

/// A body's way through an interval: a steady move of its centre, and a steady turn about that.
struct Track<D: Mechanics> {
    start: Sighting<D>,
    motion: D::Vector,
    turn: D::Angular,
}

impl<D: Mechanics> Track<D> {
    fn new(
        (number, start): (usize, Sighting<D>),
        before: Option<&Picture<D>>,
        after: Option<&Picture<D>>,
    ) -> Self {
        let (Sighting { figure, place }, centre) = (&start, start.centre());
        let still = |start| Self { start, motion: D::Vector::ZERO, turn: D::Angular::ZERO };
        let Some(end) =
            after.and_then(|after| after.find(figure, number)).filter(|end| end.pose != place.pose)
        else {
            return still(start);
        };
        let motion = end.pose.transform_point(figure.centre) - centre;
        let is_teleport = if figure.mode.is_rigid() {
            end.jumps != place.jumps
        } else {
            // A script puts these in place for every move, so only the length tells.
            let last = before.and_then(|before| before.find(figure, number));
            let last = last.map(|last| centre - last.pose.transform_point(figure.centre));
            motion.length() >= 2.0 * figure.outer_radius
                && last.is_none_or(|last| (motion - last).length() > STEADY_SHARE * motion.length())
        };
        let turn = (end.pose.rotation * place.pose.rotation.inverse()).to_turn();
        if is_teleport { still(start) } else { Self { start, motion, turn } }
    }

    fn id(&self) -> usize {
        self.start.figure.id.index()
    }

    fn bounds(&self) -> WorldAabb<D> {
        let swing = self.turn.length().min(2.0) * self.start.figure.outer_radius;
        self.start.bounds().swept(self.motion).grown(swing)
    }

    #[inline]
    fn pose(&self, share: f32) -> WorldPose<D> {
        let Sighting { place: Place { pose, .. }, figure } = &self.start;
        if share == 0.0 || self.turn == D::Angular::ZERO {
            return pose.translated(self.motion * share);
        }
        let rotation = D::Rotation::from_turn(self.turn * share) * pose.rotation;
        Pose::new(self.start.centre() + self.motion * share - rotation.rotate(figure.centre), rotation)
    }
}

pub(super) struct Interval<D: Mechanics> {
    backdrop: Arc<Backdrop<D>>,
    /// By page: whether the backdrop shows it as it is throughout.
    is_still: Vec<bool>,
    haunts: Arc<Haunts<D>>,
    /// By id: the track of each body that keeps to its haunt. Any other has a number beyond the tracks.
    at_home: Vec<u32>,
    tracks: Vec<Track<D>>,
    /// Of the other tracks.
    strays: StaticTree<D>,
}

impl<D: Mechanics> Album<D> {
    /// The world at `share` of the way from a picture to the one after it.
    pub fn between<'a>(
        &mut self,
        before: Option<&Picture<D>>,
        picture: &'a Picture<D>,
        after: Option<&Picture<D>>,
        share: f32,
    ) -> Past<'a, D> {
        let interval = picture.interval.get_or_init(|| {
            self.backdrop.take_if(|backdrop| !backdrop.suits(&picture.scenery));
            let backdrop =
                self.backdrop.get_or_insert_with(|| Arc::new(Backdrop::new(&picture.scenery))).clone();
            let stays =
                |index| after.into_iter().chain([picture]).all(|one| backdrop.shows(index, &one.scenery));
            let is_still = Vec::from_iter((0..picture.scenery.len()).map(stays));
            let changed = picture.scenery.iter().zip(&is_still).filter(|(_, is_still)| !**is_still);
            let movers = picture.movers.iter().cloned().zip(&picture.places);
            let movers = movers.map(|(figure, &place)| Sighting { figure, place });
            let all = movers.chain(changed.flat_map(|(page, _)| page.iter().cloned()));
            let tracks = Vec::from_iter(all.enumerate().map(|start| Track::new(start, before, after)));
            let mut bounds = Vec::from_iter(tracks.iter().map(|track| track.bounds().rounded()));
            self.haunts.take_if(|haunts| !haunts.suits(&tracks, &bounds));
            let haunts = self.haunts.get_or_insert_with(|| Arc::new(Haunts::new(&tracks, &bounds))).clone();
            let mut at_home = vec![u32::MAX; haunts.boxes.len()];
            for ((number, track), bounds) in (0..).zip(&tracks).zip(&mut bounds) {
                if haunts.holds(track, bounds) {
                    (at_home[track.id()], *bounds) = (number, Aabb::empty());
                }
            }
            Interval { backdrop, is_still, haunts, at_home, tracks, strays: StaticTree::new(&bounds) }
        });
        Past { interval, share }
    }
}

#[derive(Clone, Copy)]
pub struct PastFilter<'a> {
    pub mask: u32,
    pub bodies: bool,
    pub areas: bool,
    pub accept: &'a dyn Fn(Tag) -> bool,
}

/// A moment that was. Its ids mean nothing now, so results come with tags.
#[derive(Clone, Copy)]
pub struct Past<'a, D: Mechanics> {
    interval: &'a Interval<D>,
    share: f32,
}

impl<D: Mechanics> Past<'_, D> {
    /// As `Queries::cast_ray`.
    pub fn cast_ray(
        self,
        ray: &Ray<D, WorldPoint<D>>,
        hit_from_inside: bool,
        filter: &PastFilter,
    ) -> Result<Option<(Tag, RayResult<D>)>, InputError> {
        InputError::check_point("the ray's start", ray.origin)?;
        InputError::check_point("the ray's end", ray.origin + ray.motion)?;
        let (mut nearest, mut best) = (None, (ray.max_fraction, u64::MAX));
        self.along(
            &Aabb::new(ray.origin, ray.origin),
            ray.motion,
            filter,
            |Sighting { figure, .. }, pose| {
                let ray = Ray { max_fraction: best.0, ..*ray };
                if let Some(hit) = figure.collider.cast_ray((BodyId::default(), pose), &ray, hit_from_inside)
                    && (hit.fraction, figure.serial) < best
                    && (filter.accept)(figure.tag)
                {
                    (nearest, best) = (Some((figure.tag, hit)), (hit.fraction, figure.serial));
                }
                best.0
            },
        );
        Ok(nearest)
    }

    /// As `Queries::intersect_shape`, of which it takes the tolerances. Each body comes with a shape's index.
    pub fn intersect_shape(
        self,
        now: Queries<D>,
        query: &QueryShape<D>,
        filter: &PastFilter,
    ) -> Vec<(Tag, u32)> {
        let (bounds, mut found) = (now.bounds_of(query), Vec::new());
        self.along(&bounds, query.motion, filter, |Sighting { figure, .. }, pose| {
            figure.collider.query(&bounds.swept(query.motion).relative_to(pose), |shape, slot| {
                if now.meets(query, &slot.placed(&pose.seen_from(query.pose.position)))
                    && (filter.accept)(figure.tag)
                {
                    found.push((figure.serial, shape, figure.tag));
                }
                ControlFlow::Continue(())
            });
            1.0
        });
        found.sort_unstable_by_key(|&(serial, shape, _)| (serial, shape));
        found.into_iter().map(|(_, shape, tag)| (tag, shape)).collect()
    }

    /// Visits each body that `bounds` may meet along `motion`. `visit` returns the share of that which still matters.
    #[inline]
    fn along(
        self,
        bounds: &WorldAabb<D>,
        motion: D::Vector,
        filter: &PastFilter,
        mut visit: impl FnMut(&Sighting<D>, &WorldPose<D>) -> f32,
    ) {
        let Interval { backdrop, is_still, haunts, at_home, tracks, strays } = self.interval;
        let counts = |Sighting { figure, .. }: &Sighting<D>| {
            figure.layer & filter.mask != 0
                && if figure.mode == Mode::Area { filter.areas } else { filter.bodies }
        };
        let mut reach = 1.0;
        backdrop.tree.cast(&bounds.rounded(), motion, reach, |item| {
            let [page, place] = backdrop.places[item as usize].map(|index| index as usize);
            let seen = &backdrop.pages[page][place];
            if is_still.get(page) == Some(&true) && counts(seen) {
                reach = visit(seen, &seen.place.pose);
            }
            reach
        });
        for (tree, numbers) in [(&haunts.tree, Some(at_home)), (strays, None)] {
            tree.cast(&bounds.rounded(), motion, reach, |item| {
                let track = tracks.get(numbers.map_or(item, |numbers| numbers[item as usize]) as usize);
                if let Some(track) = track.filter(|track| counts(&track.start)) {
                    reach = visit(&track.start, &track.pose(self.share));
                }
                reach
            });
        }
    }
}
