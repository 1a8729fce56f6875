//! Ray casts and shape overlaps, and what all space queries share.

use std::cell::RefCell;

use impetus_dynamics::{Body, InputError, Queries, QueryFilter, QueryShape, ShapeRef, World};
use impetus_geometry::{Dimension, Ray, Transform};
use impetus_server::Handle;
use parking_lot::RwLockWriteGuard;

use super::Tables;
use crate::dimension::GodotDimension;
use crate::dispatch::{ObjectPointer, Out, OutSlice, methods};
use crate::report::Outcome;

pub fn tables<D: GodotDimension>() -> Tables {
    Tables { space_state: methods![D: intersect_shape], ..Tables::default() }
}

/// Runs `query` on a space that has caught up with every edit, under a lock that other threads can share.
#[inline]
pub fn with_queries<D: GodotDimension, R>(space: Handle, query: impl FnOnce(Queries<D>) -> R) -> Outcome<R> {
    let mut server = D::server();
    loop {
        if let Some(queries) = server.space(space)?.queries() {
            return Ok(query(queries));
        }
        drop(server);
        let mut writer = D::server_mut();
        writer.space_mut(space)?.settle();
        server = RwLockWriteGuard::downgrade(writer);
    }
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
) -> Outcome<R> {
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
    /// Only a 3D ray result has this. In the others it falls in the padding.
    face: i32,
}

impl ShapeResult {
    pub fn new<D: GodotDimension>(world: &World<D>, target: ShapeRef) -> Self {
        let tag = world.body(target.body).tag();
        let collider = ObjectPointer::from_instance_id(tag.instance);
        Self { rid: tag.handle, collider_id: tag.instance, collider, shape: target.shape, face: -1 }
    }
}

/// Godot's `RayResult`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RayResult<D: Dimension> {
    position: D::Vector,
    normal: D::Vector,
    target: ShapeResult,
}

#[derive(Clone, Copy, Default)]
pub struct RayOptions {
    pub hit_from_inside: bool,
    pub hit_back_faces: bool,
    pub picking: bool,
}

pub fn intersect_ray<D: GodotDimension>(
    space: Handle,
    [from, to]: [D::Vector; 2],
    scope: Scope,
    options: RayOptions,
    mut result: Out<RayResult<D>>,
) -> Outcome<bool> {
    let ray =
        Ray { origin: from, motion: to - from, max_fraction: 1.0, hit_back_faces: options.hit_back_faces };
    with_filter::<D, _>(space, scope, options.picking, |queries, filter| {
        let Some(hit) = queries.cast_ray(&ray, options.hit_from_inside, filter)? else { return Ok(false) };
        let face = hit.face.map_or(-1, |face| face as i32);
        let target = ShapeResult { face, ..ShapeResult::new(queries.world, hit.target) };
        result.set(RayResult { position: hit.position, normal: hit.normal, target });
        Ok(true)
    })?
}

pub fn query_shape<D: GodotDimension>(
    shape: Handle,
    transform: &Transform<D>,
    margin: f32,
) -> Outcome<QueryShape<D>> {
    Ok(QueryShape::new(D::backend().shapes.geometry(shape)?, transform, margin)?)
}

thread_local! {
    static FOUND: RefCell<Vec<ShapeRef>> = RefCell::default();
}

#[expect(clippy::too_many_arguments, reason = "it mirrors Godot's virtual")]
fn intersect_shape<D: GodotDimension>(
    space: Handle,
    shape: Handle,
    transform: Transform<D>,
    motion: D::Vector,
    margin: f32,
    mask: u32,
    bodies: bool,
    areas: bool,
    mut results: OutSlice<ShapeResult>,
) -> Outcome<i32> {
    InputError::check_position("the motion", motion)?;
    let shape = query_shape(shape, &transform, margin)?;
    with_filter(space, (mask, bodies, areas), false, |queries, filter| {
        FOUND.with_borrow_mut(|found| {
            queries.intersect_shape(&shape, filter, found);
            for &target in found.iter().take(results.capacity()) {
                results.push(ShapeResult::new(queries.world, target));
            }
        });
        results.count() as i32
    })
}
