//! The space queries and the motion test, whose signatures are particular to 3D.

use std::cell::RefCell;
use std::thread::LocalKey;

use glam::Vec3;
use godot::builtin::{RealConv, Vector3, real};
use godot::classes::native;
use impetus_dynamics::{InputError, RestInfo};
use impetus_geometry::{Aabb, D3, WorldPoint, WorldTransform};
use impetus_server::Handle;

use super::platforms::put_floors_first;
use crate::backend::GodotDimension;
use crate::bridge::Bridge;
use crate::dispatch::{Out, OutSlice, methods};
use crate::report::{ApiError, Result};
use crate::servers::Tables;
use crate::servers::motion::{Collision, MotionCall};
use crate::servers::queries::{
    self, RayOptions, RayResult, RestResult, ShapeQueries, ShapeResult, collide_shape, intersect_shape,
    rest_info,
};

pub fn tables() -> Tables {
    let space_state = methods![
        D3: collide_shape, intersect_shape, rest_info;
        "cast_motion" => cast_motion,
        "get_closest_point_to_object_volume" => closest_point_to_object,
        "intersect_point" => intersect_point,
        "intersect_ray" => intersect_ray,
    ];
    Tables { server: methods!["body_test_motion" => body_test_motion], space_state, ..Tables::default() }
}

impl ShapeQueries for D3 {
    const ALWAYS_SWEEPS: bool = false;

    fn contacts() -> &'static LocalKey<RefCell<Vec<RestInfo<Self>>>> {
        thread_local!(static CONTACTS: RefCell<Vec<RestInfo<D3>>> = RefCell::default());
        &CONTACTS
    }
}

#[expect(clippy::too_many_arguments, reason = "it mirrors Godot's virtual")]
fn intersect_ray(
    space: Handle,
    from: WorldPoint<D3>,
    to: WorldPoint<D3>,
    mask: u32,
    bodies: bool,
    areas: bool,
    hit_from_inside: bool,
    hit_back_faces: bool,
    picking: bool,
    result: Out<RayResult<D3, i32>>,
) -> Result<bool> {
    let options = RayOptions { hit_from_inside, hit_back_faces, picking };
    queries::intersect_ray(
        space,
        [from, to],
        (mask, bodies, areas),
        options,
        |face| face.map_or(-1, |face| face as i32),
        result,
    )
}

#[expect(clippy::too_many_arguments, reason = "it mirrors Godot's virtual")]
fn cast_motion(
    space: Handle,
    shape: Handle,
    transform: WorldTransform<D3>,
    motion: Vec3,
    margin: f32,
    mask: u32,
    bodies: bool,
    areas: bool,
    safe: Out<real>,
    touching: Out<real>,
    mut info: Out<RestResult<D3>>,
) -> Result<bool> {
    let shape = queries::query_shape(shape, &transform, margin);
    if let Some(hit) = queries::cast_motion(space, shape, motion, (mask, bodies, areas), (safe, touching))? {
        info.set(hit);
    }
    Ok(true)
}

fn intersect_point(
    space: Handle,
    point: WorldPoint<D3>,
    mask: u32,
    bodies: bool,
    areas: bool,
    results: OutSlice<ShapeResult>,
) -> Result<i32> {
    queries::intersect_point::<D3>(space, point, 0, (mask, bodies, areas), false, results)
}

/// An object without shapes counts as the point at its origin.
fn closest_point_to_object(space: Handle, object: Handle, point: WorldPoint<D3>) -> Result<WorldPoint<D3>> {
    InputError::check_point("the point", point)?;
    let (home, id) = D3::server().object(object).map(|object| (object.space(), object.id()))?;
    if home != space {
        return Err(ApiError::new("the object is not in this space"));
    }
    queries::with_queries::<D3, _>(space, |queries| {
        let body = queries.body(id);
        body.nearest_point(point, Aabb::<D3>::HUGE).map_or(body.transform().origin, |(nearest, _)| nearest)
    })
}

const MAX_COLLISIONS: usize = 32;

/// Godot's `MotionResult`.
#[derive(Clone, Copy)]
#[repr(C)]
struct MotionResult {
    summary: Summary,
    collisions: [MotionCollision; MAX_COLLISIONS],
    count: i32,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Summary {
    travel: Vector3,
    remainder: Vector3,
    depth: real,
    fractions: [real; 2],
}

/// Godot's.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct MotionCollision {
    point: Vector3,
    pub normal: Vector3,
    velocity: Vector3,
    spin: Vector3,
    depth: real,
    own_shape: u32,
    collider_id: u64,
    collider: u64,
    shape: u32,
}

impl From<Collision<D3>> for MotionCollision {
    #[inline]
    fn from(collision: Collision<D3>) -> Self {
        let Collision { point, normal, velocity, spin, depth, own_shape, collider_id, collider, shape } =
            collision;
        let [normal, velocity, spin] = [normal, velocity, spin].map(Bridge::export);
        let (point, depth) = (point.export(), real::from_f32(depth));
        Self { point, normal, velocity, spin, depth, own_shape, collider_id, collider, shape }
    }
}

#[expect(clippy::too_many_arguments, reason = "it mirrors Godot's virtual")]
fn body_test_motion(
    body: Handle,
    from: WorldTransform<D3>,
    motion: Vec3,
    margin: f32,
    max_collisions: i32,
    rays_block: bool,
    reports_touching: bool,
    mut result: Out<MotionResult>,
) -> Result<bool> {
    let mut result = result.constructed();
    if let Some(result) = &mut result {
        (result.summary, result.count) = (Summary::default(), 0);
    }
    InputError::check_range("the number of collisions", max_collisions as f32, 0.0..=MAX_COLLISIONS as f32)?;
    let call = MotionCall { body, from, motion, margin, rays_block, reports_touching };
    let (found, rider) = call.run(max_collisions as usize, |index, collision| {
        if let Some(result) = &mut result {
            (result.collisions[index], result.count) = (collision.into(), index as i32 + 1);
        }
    })?;
    if let Some(result) = result {
        // `move_and_slide` always asks for what it touches.
        if let Some(rider) = rider.filter(|_| reports_touching) {
            let room = &mut result.collisions[..max_collisions as usize];
            result.count = put_floors_first(rider, room, result.count as usize) as i32;
        }
        result.summary = Summary {
            travel: found.travel.export(),
            remainder: found.remainder.export(),
            depth: if result.count > 0 { result.collisions[0].depth } else { 0.0 },
            fractions: [found.fractions.safe, found.fractions.touching].map(real::from_f32),
        };
    }
    Ok(found.collided)
}

// Godot lends room for its own structures, so ours must be no other size on any target.
const _: () = {
    assert!(size_of::<ShapeResult>() == size_of::<native::PhysicsServer3DExtensionShapeResult>());
    assert!(size_of::<RayResult<D3, i32>>() == size_of::<native::PhysicsServer3DExtensionRayResult>());
    assert!(size_of::<RestResult<D3>>() == size_of::<native::PhysicsServer3DExtensionShapeRestInfo>());
    assert!(size_of::<MotionResult>() == size_of::<native::PhysicsServer3DExtensionMotionResult>());
    assert!(size_of::<MotionCollision>() == size_of::<native::PhysicsServer3DExtensionMotionCollision>());
};
