//! The space queries and the motion test, whose signatures are particular to 2D.

use std::cell::RefCell;
use std::thread::LocalKey;

use glam::Vec2;
use godot::builtin::{RealConv, Vector2, real};
use godot::classes::native;
use impetus_dynamics::RestInfo;
use impetus_geometry::{D2, WorldPoint, WorldTransform};
use impetus_server::Handle;

use crate::bridge::Bridge;
use crate::dispatch::{Out, OutSlice, methods};
use crate::report::Result;
use crate::servers::Tables;
use crate::servers::motion::MotionCall;
use crate::servers::queries::{
    self, RayOptions, RayResult, ShapeQueries, ShapeResult, collide_shape, intersect_shape, rest_info,
};

pub fn tables() -> Tables {
    let space_state = methods![
        D2: collide_shape, intersect_shape, rest_info;
        "cast_motion" => cast_motion,
        "intersect_point" => intersect_point,
        "intersect_ray" => intersect_ray,
    ];
    Tables { server: methods!["body_test_motion" => body_test_motion], space_state, ..Tables::default() }
}

impl ShapeQueries for D2 {
    const ALWAYS_SWEEPS: bool = true;

    fn contacts() -> &'static LocalKey<RefCell<Vec<RestInfo<Self>>>> {
        thread_local!(static CONTACTS: RefCell<Vec<RestInfo<D2>>> = RefCell::default());
        &CONTACTS
    }
}

#[expect(clippy::too_many_arguments, reason = "it mirrors Godot's virtual")]
fn intersect_ray(
    space: Handle,
    from: WorldPoint<D2>,
    to: WorldPoint<D2>,
    mask: u32,
    bodies: bool,
    areas: bool,
    hit_from_inside: bool,
    result: Out<RayResult<D2, ()>>,
) -> Result<bool> {
    let options = RayOptions { hit_from_inside, hit_back_faces: true, picking: false };
    queries::intersect_ray(space, [from, to], (mask, bodies, areas), options, drop, result)
}

#[expect(clippy::too_many_arguments, reason = "it mirrors Godot's virtual")]
fn cast_motion(
    space: Handle,
    shape: Handle,
    transform: WorldTransform<D2>,
    motion: Vec2,
    margin: f32,
    mask: u32,
    bodies: bool,
    areas: bool,
    safe: Out<real>,
    touching: Out<real>,
) -> Result<bool> {
    let shape = queries::query_shape(shape, &transform, margin);
    queries::cast_motion(space, shape, motion, (mask, bodies, areas), (safe, touching)).map(|_| true)
}

fn intersect_point(
    space: Handle,
    point: WorldPoint<D2>,
    canvas: u64,
    mask: u32,
    bodies: bool,
    areas: bool,
    results: OutSlice<ShapeResult>,
) -> Result<i32> {
    // Godot does not pass its flag for picking on. Only the viewport and audio players have their results on
    // the stack, and the players ask for no bodies.
    let picking = bodies && results.is_on_stack();
    queries::intersect_point::<D2>(space, point, canvas, (mask, bodies, areas), picking, results)
}

/// Godot's `MotionResult`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct MotionResult {
    travel: Vector2,
    remainder: Vector2,
    point: Vector2,
    normal: Vector2,
    velocity: Vector2,
    depth: real,
    fractions: [real; 2],
    own_shape: u32,
    collider_id: u64,
    collider: u64,
    shape: u32,
}

fn body_test_motion(
    body: Handle,
    from: WorldTransform<D2>,
    motion: Vec2,
    margin: f32,
    rays_block: bool,
    reports_touching: bool,
    mut result: Out<MotionResult>,
) -> Result<bool> {
    result.set(MotionResult::default());
    let mut first = None;
    let call = MotionCall { body, from, motion, margin, rays_block, reports_touching };
    let (found, _) = call.run(1, |_, collision| first = Some(collision))?;
    super::platforms::note_test(body, first.as_ref().filter(|_| reports_touching && !rays_block));
    let hit = first.unwrap_or_default();
    result.set(MotionResult {
        travel: found.travel.export(),
        remainder: found.remainder.export(),
        point: hit.point.export(),
        normal: hit.normal.export(),
        velocity: hit.velocity.export(),
        depth: real::from_f32(hit.depth),
        fractions: [found.fractions.safe, found.fractions.touching].map(real::from_f32),
        own_shape: hit.own_shape,
        collider_id: hit.collider_id,
        collider: hit.collider,
        shape: hit.shape,
    });
    Ok(found.collided)
}

// Godot lends room for its own structures, so ours must be no other size on any target.
const _: () = {
    assert!(size_of::<ShapeResult>() == size_of::<native::PhysicsServer2DExtensionShapeResult>());
    assert!(size_of::<RayResult<D2, ()>>() == size_of::<native::PhysicsServer2DExtensionRayResult>());
    assert!(
        size_of::<queries::RestResult<D2>>() == size_of::<native::PhysicsServer2DExtensionShapeRestInfo>()
    );
    assert!(size_of::<MotionResult>() == size_of::<native::PhysicsServer2DExtensionMotionResult>());
};
