//! Tests of one shape against another, outside any space: what `Shape2D.collide` and its kin call.

use glam::Vec2;
use godot::builtin::Vector2;
use impetus_dynamics::InputError;
use impetus_geometry::d2::Shape2;
use impetus_geometry::{CastHit, CastQuery, D2, Placed, Reach, Shape, WorldPoint, WorldPose, WorldTransform};
use impetus_server::Handle;

use crate::backend::GodotDimension;
use crate::bridge::Bridge;
use crate::dispatch::{Out, OutSlice, methods};
use crate::report::Result;
use crate::servers::{Tables, index};

/// In pixels: far too little to see.
const TOLERANCE: f32 = 0.01;

pub fn tables() -> Tables {
    let server = methods!["shape_collide" => shape_collide, "body_collide_shape" => body_collide_shape];
    Tables { server, ..Tables::default() }
}

struct MovingShape {
    shape: Shape2,
    pose: WorldPose<D2>,
    motion: Vec2,
}

impl MovingShape {
    fn new(shape: Handle, transform: WorldTransform<D2>, motion: Vec2) -> Result<Self> {
        let (pose, stretch) = InputError::check_transform(&transform)?;
        let mut shape = D2::backend().shapes.geometry(shape)?;
        if stretch != glam::Mat2::IDENTITY {
            shape = shape.stretched(&stretch);
        }
        Ok(Self { shape, pose, motion: InputError::check_position("the motion", motion)? })
    }

    fn seen_from(&self, origin: WorldPoint<D2>) -> Placed<'_, D2> {
        Placed { shape: &self.shape, pose: self.pose.seen_from(origin) }
    }
}

#[expect(clippy::too_many_arguments, reason = "it mirrors Godot's virtual")]
fn shape_collide(
    shape_a: Handle,
    transform_a: WorldTransform<D2>,
    motion_a: Vec2,
    shape_b: Handle,
    transform_b: WorldTransform<D2>,
    motion_b: Vec2,
    pairs: OutSlice<[Vector2; 2]>,
    count: Out<i32>,
) -> Result<bool> {
    let movers = [(shape_a, transform_a, motion_a), (shape_b, transform_b, motion_b)];
    collide(movers, pairs, count)
}

fn body_collide_shape(
    body: Handle,
    slot: i32,
    shape: Handle,
    transform: WorldTransform<D2>,
    motion: Vec2,
    pairs: OutSlice<[Vector2; 2]>,
    count: Out<i32>,
) -> Result<bool> {
    let own = {
        let server = D2::server();
        let body = server.body(body)?;
        let slot = body.slot(index(slot)?)?;
        (Handle(slot.handle), *body.transform() * slot.transform, Vec2::ZERO)
    };
    collide([own, (shape, transform, motion)], pairs, count)
}

/// Lists the points, on each shape, of their overlap or else of their first touch along the way.
fn collide(
    movers: [(Handle, WorldTransform<D2>, Vec2); 2],
    mut pairs: OutSlice<[Vector2; 2]>,
    mut count: Out<i32>,
) -> Result<bool> {
    count.set(0);
    let [first, second] = movers.map(|(shape, transform, motion)| MovingShape::new(shape, transform, motion));
    let (first, second) = (first?, second?);
    let origin = first.pose.position;
    let (a, b) = (first.seen_from(origin), second.seen_from(origin));

    let mut touched = false;
    Shape2::contacts(
        &a,
        &b,
        Reach { margin: 0.0, slop: TOLERANCE },
        &mut Default::default(),
        &mut |manifold| {
            touched = true;
            for point in &manifold.points {
                let half_gap = manifold.normal * (0.5 * point.separation);
                pairs.push(
                    [origin + point.position - half_gap, origin + point.position + half_gap]
                        .map(Bridge::export),
                );
            }
        },
    );

    let motion = first.motion - second.motion;
    if !touched && motion != Vec2::ZERO {
        let mut earliest: Option<CastHit<D2>> = None;
        let query = CastQuery { motion, max_fraction: 1.0, clearance: 0.0, tolerance: TOLERANCE };
        Shape2::cast(&a, &b, &query, &mut |hit| {
            earliest.insert(earliest.filter(|old| old.fraction <= hit.fraction).unwrap_or(*hit)).fraction
        });
        if let Some(hit) = earliest {
            touched = true;
            pairs.push(
                hit.closest.points.map(|point| (origin + point + second.motion * hit.fraction).export()),
            );
        }
    }
    count.set(pairs.count() as i32);
    Ok(touched)
}
