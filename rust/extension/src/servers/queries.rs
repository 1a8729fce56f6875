//! The queries of a direct space state.

use std::cell::RefCell;
use std::thread::LocalKey;

use godot::builtin::{RealConv, real};
use impetus_dynamics::{Body, Fractions, Queries, QueryFilter, QueryShape, RestInfo, ShapeRef};
use impetus_geometry::{Ray, WorldPoint, WorldTransform};
use impetus_server::Handle;
use parking_lot::{RwLockReadGuard, RwLockWriteGuard};

use crate::backend::GodotDimension;
use crate::backend::GodotServer;
use crate::bridge::Bridge;
use crate::dispatch::{Locked, ObjectPointer, Out, OutSlice};
use crate::report::Result;

/// Runs `query` on a space that has caught up with every edit, under a lock that other threads can share.
#[inline]
pub fn with_queries<D: GodotDimension, R>(space: Handle, query: impl FnOnce(Queries<D>) -> R) -> Result<R> {
    let mut server = D::server();
    loop {
        if let Some(queries) = server.space(space)?.queries() {
            return Ok(query(queries));
        }
        server = settle(server, space)?;
    }
}

type Reader<D> = Locked<RwLockReadGuard<'static, GodotServer<D>>>;

/// Lets a space catch up with its edits. Other threads may change anything while the lock is let go.
pub fn settle<D: GodotDimension>(reader: Reader<D>, space: Handle) -> Result<Reader<D>> {
    drop(reader);
    let mut writer = D::server_mut();
    writer.space_mut(space)?.settle();
    Ok(writer.map(RwLockWriteGuard::downgrade))
}

/// The layer mask of a query, and whether it looks at bodies and at areas.
pub type Scope = (u32, bool, bool);

/// Like [`with_queries`], for a call on a direct space state: the filter leaves out what that call excludes.
#[inline]
pub fn with_filter<D: GodotDimension, R>(
    space: Handle,
    (mask, bodies, areas): Scope,
    picking: bool,
    query: impl FnOnce(Queries<D>, &QueryFilter<D>) -> R,
) -> Result<R> {
    let accept = |body: &Body<D>| {
        (!picking || body.params().pickable) && !D::backend().exclusions.query_excludes(body.tag())
    };
    with_queries(space, |queries| query(queries, &QueryFilter { mask, bodies, areas, accept: &accept }))
}

/// Godot's `ShapeResult`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ShapeResult {
    rid: u64,
    collider_id: u64,
    collider: ObjectPointer,
    shape: u32,
}

impl ShapeResult {
    pub fn new<D: GodotDimension>(queries: Queries<D>, target: ShapeRef) -> Self {
        let tag = queries.body(target.body).tag();
        let collider = ObjectPointer::from_instance_id(tag.instance);
        Self { rid: tag.handle, collider_id: tag.instance, collider, shape: target.shape }
    }
}

/// Godot's `RayResult`. Only that of 3D has a `Face`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RayResult<D: GodotDimension, Face> {
    position: D::GodotVector,
    normal: D::GodotVector,
    rid: u64,
    collider_id: u64,
    collider: ObjectPointer,
    shape: u32,
    face: Face,
}

#[derive(Clone, Copy, Default)]
pub struct RayOptions {
    pub hit_from_inside: bool,
    pub hit_back_faces: bool,
    pub picking: bool,
}

pub fn intersect_ray<D: GodotDimension, Face: Copy>(
    space: Handle,
    [from, to]: [WorldPoint<D>; 2],
    scope: Scope,
    options: RayOptions,
    export_face: impl Fn(Option<u32>) -> Face,
    mut result: Out<RayResult<D, Face>>,
) -> Result<bool> {
    let ray =
        Ray { origin: from, motion: to - from, max_fraction: 1.0, hit_back_faces: options.hit_back_faces };
    with_filter::<D, _>(space, scope, options.picking, |queries, filter| {
        let Some(hit) = queries.cast_ray(&ray, options.hit_from_inside, filter)? else { return Ok(false) };
        let ShapeResult { rid, collider_id, collider, shape } = ShapeResult::new(queries, hit.target);
        let (position, normal, face) = (hit.position.export(), hit.normal.export(), export_face(hit.face));
        result.set(RayResult { position, normal, rid, collider_id, collider, shape, face });
        Ok(true)
    })?
}

pub fn query_shape<D: GodotDimension>(
    shape: Handle,
    transform: &WorldTransform<D>,
    margin: f32,
) -> Result<QueryShape<D>> {
    Ok(QueryShape::new(D::backend().shapes.geometry(shape)?, transform, margin)?)
}

thread_local! {
    static FOUND: RefCell<Vec<ShapeRef>> = RefCell::default();
}

fn list_shapes<D: GodotDimension>(
    queries: Queries<D>,
    found: &[ShapeRef],
    mut results: OutSlice<ShapeResult>,
) -> i32 {
    for &target in found.iter().take(results.capacity()) {
        results.push(ShapeResult::new(queries, target));
    }
    results.count() as i32
}

/// Finds only objects on `canvas`, which is zero for everything in 3D.
pub fn intersect_point<D: GodotDimension>(
    space: Handle,
    point: WorldPoint<D>,
    canvas: u64,
    scope: Scope,
    picking: bool,
    results: OutSlice<ShapeResult>,
) -> Result<i32> {
    with_filter::<D, _>(space, scope, picking, |queries, filter| {
        let accept = |body: &Body<D>| body.params().canvas == canvas && (filter.accept)(body);
        FOUND.with_borrow_mut(|found| {
            queries.intersect_point(point, &QueryFilter { accept: &accept, ..*filter }, found)?;
            Ok(list_shapes(queries, found, results))
        })
    })?
}

/// What the shape queries need of a dimension.
pub trait ShapeQueries: GodotDimension {
    /// Whether every shape query follows the motion, or only `cast_motion` does.
    const ALWAYS_SWEEPS: bool;

    /// Scratch for `collide_shape`.
    fn contacts() -> &'static LocalKey<RefCell<Vec<RestInfo<Self>>>>;
}

fn still_or_swept<D: ShapeQueries>(
    shape: Handle,
    transform: &WorldTransform<D>,
    motion: D::Vector,
    margin: f32,
) -> Result<QueryShape<D>> {
    let shape = query_shape(shape, transform, margin)?;
    Ok(if D::ALWAYS_SWEEPS { shape.moving(motion)? } else { shape })
}

#[expect(clippy::too_many_arguments, reason = "it mirrors Godot's virtual")]
pub fn intersect_shape<D: ShapeQueries>(
    space: Handle,
    shape: Handle,
    transform: WorldTransform<D>,
    motion: D::Vector,
    margin: f32,
    mask: u32,
    bodies: bool,
    areas: bool,
    results: OutSlice<ShapeResult>,
) -> Result<i32> {
    let shape = still_or_swept(shape, &transform, motion, margin)?;
    with_filter(space, (mask, bodies, areas), false, |queries, filter| {
        FOUND.with_borrow_mut(|found| {
            queries.intersect_shape(&shape, filter, found);
            list_shapes(queries, found, results)
        })
    })
}

#[expect(clippy::too_many_arguments, reason = "it mirrors Godot's virtual")]
pub fn collide_shape<D: ShapeQueries>(
    space: Handle,
    shape: Handle,
    transform: WorldTransform<D>,
    motion: D::Vector,
    margin: f32,
    mask: u32,
    bodies: bool,
    areas: bool,
    mut pairs: OutSlice<[D::GodotVector; 2]>,
    mut count: Out<i32>,
) -> Result<bool> {
    count.set(0);
    let shape = still_or_swept(shape, &transform, motion, margin)?;
    with_filter(space, (mask, bodies, areas), false, |queries, filter| {
        D::contacts().with_borrow_mut(|found| {
            queries.collide_shape(&shape, filter, found);
            found
                .iter()
                .for_each(|contact| pairs.push([contact.own_point(), contact.point].map(Bridge::export)));
        });
    })?;
    count.set(pairs.count() as i32);
    Ok(pairs.count() > 0)
}

/// Godot's `ShapeRestInfo`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RestResult<D: GodotDimension> {
    point: D::GodotVector,
    normal: D::GodotVector,
    rid: u64,
    collider_id: u64,
    shape: u32,
    velocity: D::GodotVector,
}

impl<D: GodotDimension> RestResult<D> {
    fn new(queries: Queries<D>, &RestInfo { target, point, normal, .. }: &RestInfo<D>) -> Self {
        let body = queries.body(target.body);
        let (tag, velocity) = (body.tag(), body.velocity_at(point).export());
        let (point, normal) = (point.export(), normal.export());
        Self { point, normal, rid: tag.handle, collider_id: tag.instance, shape: target.shape, velocity }
    }
}

#[expect(clippy::too_many_arguments, reason = "it mirrors Godot's virtual")]
pub fn rest_info<D: ShapeQueries>(
    space: Handle,
    shape: Handle,
    transform: WorldTransform<D>,
    motion: D::Vector,
    margin: f32,
    mask: u32,
    bodies: bool,
    areas: bool,
    mut result: Out<RestResult<D>>,
) -> Result<bool> {
    let shape = still_or_swept(shape, &transform, motion, margin)?;
    with_filter(space, (mask, bodies, areas), false, |queries, filter| {
        let found = queries.rest_info(&shape, filter);
        found.inspect(|info| result.set(RestResult::new(queries, info))).is_some()
    })
}

/// Writes the safe and the unsafe fraction, and returns the contact of a hit.
pub fn cast_motion<D: GodotDimension>(
    space: Handle,
    shape: Result<QueryShape<D>>,
    motion: D::Vector,
    scope: Scope,
    (mut safe, mut touching): (Out<real>, Out<real>),
) -> Result<Option<RestResult<D>>> {
    // SpringArm3D reads the fractions even when the call fails.
    safe.set(real::from_f32(Fractions::MISS.safe));
    touching.set(real::from_f32(Fractions::MISS.touching));
    let shape = shape?.moving(motion)?;
    with_filter(space, scope, false, |queries, filter| {
        let (fractions, info) = queries.cast_shape(&shape, filter)?;
        safe.set(real::from_f32(fractions.safe));
        touching.set(real::from_f32(fractions.touching));
        Some(RestResult::new(queries, &info))
    })
}
