//! Many rays at once, and rays that go through everything.

use godot::prelude::*;
use impetus_dynamics::{Body, InputError, Queries, QueryFilter, RayResult, Tag};
use impetus_geometry::{Dimension, Linear, Position, Ray, WorldPoint};
use impetus_server::Handle;

use super::BatchDimension;
use crate::backend::executor;
use crate::bridge::Bridge;
use crate::nodes::support::instance;
use crate::report::{ApiError, Result};
use crate::servers::with_queries;

/// Rays that it takes to repay waking one more thread.
const RAYS_PER_THREAD: usize = 256;
/// Rays that a thread claims at once.
const GRAIN: usize = 64;
/// In one call. Their results take about half a gigabyte.
const MAX_RAYS: usize = 1 << 22;

pub struct RayQuery<D: Dimension> {
    pub ends: [WorldPoint<D>; 2],
    pub mask: u32,
    pub bodies: bool,
    pub areas: bool,
    pub hit_from_inside: bool,
    pub hit_back_faces: bool,
    pub exclude: Vec<Handle>,
}

#[derive(Clone, Copy)]
pub struct RayHit<D: Dimension> {
    fraction: f32,
    position: WorldPoint<D>,
    normal: D::Vector,
    tag: Tag,
    shape: i32,
    face: i32,
}

impl<D: BatchDimension> RayQuery<D> {
    /// With the defaults of Godot's ray parameters.
    pub fn at_bodies(mask: u32, exclude: Vec<Handle>) -> Self {
        let ends = [Position::ORIGIN; 2];
        Self { ends, mask, bodies: true, areas: false, hit_from_inside: false, hit_back_faces: true, exclude }
    }

    fn ray(&self, [from, to]: [WorldPoint<D>; 2]) -> Ray<D, WorldPoint<D>> {
        Ray { origin: from, motion: to - from, max_fraction: 1.0, hit_back_faces: self.hit_back_faces }
    }

    /// `exclude` must be sorted.
    #[inline]
    fn with_filter<R>(&self, cast: impl FnOnce(&QueryFilter<D>) -> R) -> R {
        let accept = &|body: &Body<D>| {
            self.exclude.is_empty()
                || self.exclude.binary_search_by_key(&body.tag().handle, |body| body.0).is_err()
        };
        cast(&QueryFilter { mask: self.mask, bodies: self.bodies, areas: self.areas, accept })
    }
}

impl<D: BatchDimension> RayHit<D> {
    fn miss(end: WorldPoint<D>) -> Self {
        Self {
            fraction: -1.0,
            position: end,
            normal: D::Vector::ZERO,
            tag: Tag::default(),
            shape: 0,
            face: -1,
        }
    }

    #[inline]
    fn new(queries: Queries<D>, hit: &RayResult<D>) -> Self {
        let RayResult { fraction, position, normal, target, face } = *hit;
        let (tag, face) = (queries.body(target.body).tag(), face.map_or(-1, |face| face as i32));
        Self { fraction, position, normal, tag, shape: target.shape as i32, face }
    }

    /// From what `intersect_ray` returned for a ray with these ends.
    pub fn from_godot(hit: &VarDictionary, [from, to]: [WorldPoint<D>; 2]) -> Option<Self> {
        fn field<T: Bridge>(hit: &VarDictionary, key: &str) -> Option<T> {
            T::import_variant(&hit.get(key)?).ok()
        }
        let position: WorldPoint<D> = field(hit, "position")?;
        Some(Self {
            fraction: ((position - from).length() / (to - from).length().max(f32::MIN_POSITIVE)).min(1.0),
            position,
            normal: field(hit, "normal")?,
            tag: Tag { handle: field::<Handle>(hit, "rid")?.0, instance: field(hit, "collider_id")? },
            shape: field(hit, "shape")?,
            face: field(hit, "face_index").unwrap_or(-1),
        })
    }

    fn to_godot(self) -> VarDictionary {
        let mut hit = vdict! {
            "position" => &self.position.export_variant(),
            "normal" => &self.normal.export_variant(),
            "collider_id" => self.tag.instance.export(),
            "collider" => &instance::<Object>(self.tag.instance).to_variant(),
            "shape" => self.shape,
            "rid" => Handle(self.tag.handle).export(),
        };
        if D::HAS_FACES {
            hit.set("face_index", self.face);
        }
        hit
    }
}

fn check<V: Linear>([from, to]: [impl Position<V>; 2]) -> Result<(), InputError> {
    InputError::check_point("the ray's start", from)?;
    InputError::check_point("the ray's end", to).map(drop)
}

fn no_space() -> ApiError {
    ApiError::new("the RID is not a space that can be queried now")
}

/// A ray that is not finite misses, and the inner result says so.
pub fn cast_many<D: BatchDimension>(
    space: Rid,
    from: &[D::GodotVector],
    to: &[D::GodotVector],
    mut query: RayQuery<D>,
) -> Result<(VarDictionary, Result)> {
    if from.len() != to.len() {
        let (from, to) = (from.len(), to.len());
        return Err(ApiError::new(format_args!("the arrays differ in length: {from} starts and {to} ends")));
    }
    if from.len() > MAX_RAYS {
        return Err(ApiError::new(format_args!(
            "there are {} rays, above the limit of {MAX_RAYS}",
            from.len()
        )));
    }
    let ends = |index: usize| [from[index], to[index]].map(WorldPoint::<D>::import);
    let mut hits: Vec<RayHit<D>> = to.iter().map(|&end| RayHit::miss(Bridge::import(end))).collect();
    if D::is_selected() {
        query.exclude.sort_unstable_by_key(|body| body.0);
        let executor = executor();
        with_queries::<D, _>(Bridge::import(space), |queries| {
            executor.workers(hits.len() / RAYS_PER_THREAD).for_each_chunk(&mut hits, GRAIN, |first, hits| {
                query.with_filter(|filter| {
                    for (index, slot) in (first..).zip(hits) {
                        if let Ok(Some(hit)) = queries.cast_ray(&query.ray(ends(index)), false, filter) {
                            *slot = RayHit::new(queries, &hit);
                        }
                    }
                });
            });
        })?;
    } else {
        let mut cast = D::caster(space, &query).ok_or_else(no_space)?;
        for (index, slot) in hits.iter_mut().enumerate().filter(|&(index, _)| check(ends(index)).is_ok()) {
            *slot = cast(ends(index)).unwrap_or(*slot);
        }
    }

    fn column<H, T: godot::meta::PackedElement>(hits: &[H], value: impl Fn(&H) -> T) -> Variant {
        PackedArray::from(hits.iter().map(value).collect::<Vec<T>>().as_slice()).to_variant()
    }
    let columns = vdict! {
        "fraction" => &column(&hits, |hit| hit.fraction),
        "position" => &column(&hits, |hit| hit.position.export()),
        "normal" => &column(&hits, |hit| hit.normal.export()),
        "collider_id" => &column(&hits, |hit| hit.tag.instance.export()),
        "rid" => &column(&hits, |hit| hit.tag.handle.export()),
        "shape" => &column(&hits, |hit| hit.shape),
    };
    let checked =
        |index| check(ends(index)).map_err(|error| ApiError::new(format_args!("at index {index}, {error}")));
    Ok((columns, (0..hits.len()).try_for_each(checked)))
}

pub fn cast_through<D: BatchDimension>(
    space: Rid,
    parameters: Option<Gd<D::RayParameters>>,
) -> Result<Array<VarDictionary>> {
    let mut query = D::read_query(&parameters.ok_or_else(|| ApiError::new("the query is null"))?);
    check(query.ends)?;
    let mut hits = Vec::new();
    if D::is_selected() {
        query.exclude.sort_unstable_by_key(|body| body.0);
        with_queries::<D, _>(Bridge::import(space), |queries| {
            let ray = query.ray(query.ends);
            let found =
                query.with_filter(|filter| queries.cast_ray_through(&ray, query.hit_from_inside, filter));
            found.map(|found| hits.extend(found.iter().map(|hit| RayHit::new(queries, hit))))
        })??;
    } else {
        loop {
            let Some(hit) = D::caster(space, &query).ok_or_else(no_space)?(query.ends) else { break };
            query.exclude.push(Handle(hit.tag.handle));
            hits.push(hit);
        }
    }
    Ok(hits.into_iter().map(RayHit::to_godot).collect())
}
