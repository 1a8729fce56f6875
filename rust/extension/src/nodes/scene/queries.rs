//! Asks a space's direct state what is in a ball, or along a ray.

use godot::classes::{
    CircleShape2D, PhysicsRayQueryParameters2D, PhysicsRayQueryParameters3D, PhysicsServer2D,
    PhysicsServer3D, PhysicsShapeQueryParameters2D, PhysicsShapeQueryParameters3D, SphereShape3D,
};
use godot::prelude::*;
use impetus_gameplay::blast::CoverHit;
use impetus_geometry::{D2, D3, Locale, WorldPoint, WorldTransform};

use crate::backend::GodotDimension;
use crate::bridge::Bridge;

pub trait QueryDimension: GodotDimension {
    /// Every body and shape index within a ball. In a crowd, some are listed twice.
    fn shapes_in_ball(space: Rid, centre: WorldPoint<Self>, radius: f32, mask: u32) -> Vec<(Rid, i32)>;

    /// Against bodies. It passes through a shape that holds its start.
    fn cast_ray(
        space: Rid,
        locale: Locale<Self>,
        ends: [Self::Vector; 2],
        mask: u32,
        exclude: &[Rid],
    ) -> CoverHit<Self>;
}

macro_rules! query_dimension {
    ($D:ident, $Server:ident, $ShapeQuery:ident, $RayQuery:ident, $Ball:ident) => {
        impl QueryDimension for $D {
            fn shapes_in_ball(
                space: Rid,
                centre: WorldPoint<Self>,
                radius: f32,
                mask: u32,
            ) -> Vec<(Rid, i32)> {
                let Some(mut state) = $Server::singleton().space_get_direct_state(space) else {
                    return Vec::new();
                };
                let (mut ball, mut query) = ($Ball::new_gd(), $ShapeQuery::new_gd());
                ball.set_radius(radius);
                query.set_shape(&ball);
                query.set_transform(WorldTransform::<Self>::at(centre).export());
                query.set_collision_mask(mask);
                // Godot Physics has a fixed buffer, so a crowd takes several queries.
                const BATCH: usize = 1024;
                let mut found = Vec::new();
                loop {
                    let hits = state.intersect_shape_ex(&query).max_results(BATCH as i32).done();
                    found.extend(
                        hits.iter_shared()
                            .map(|hit| (hit.at("rid").to::<Rid>(), hit.at("shape").to::<i32>())),
                    );
                    if hits.len() < BATCH {
                        return found;
                    }
                    // The buffer may have cut a body's shapes short, so those with more are asked for again.
                    let server = $Server::singleton();
                    let bodies = found.iter().map(|&(body, _)| body);
                    let mut done: Array<Rid> =
                        bodies.clone().filter(|&body| server.body_get_shape_count(body) == 1).collect();
                    if done.len() <= query.get_exclude().len() {
                        done = bodies.collect();
                    }
                    query.set_exclude(&done);
                }
            }

            fn cast_ray(
                space: Rid,
                locale: Locale<Self>,
                [from, to]: [Self::Vector; 2],
                mask: u32,
                exclude: &[Rid],
            ) -> CoverHit<Self> {
                let mut query = $RayQuery::create(locale.world(from).export(), locale.world(to).export())?;
                query.set_collision_mask(mask);
                query.set_exclude(&exclude.iter().copied().collect::<Array<Rid>>());
                let hit = $Server::singleton().space_get_direct_state(space)?.intersect_ray(&query);
                let position = locale.local(Bridge::import(hit.get("position")?.to()));
                Some([position, Bridge::import(hit.get("normal")?.to())])
            }
        }
    };
}

query_dimension!(
    D2,
    PhysicsServer2D,
    PhysicsShapeQueryParameters2D,
    PhysicsRayQueryParameters2D,
    CircleShape2D
);
query_dimension!(
    D3,
    PhysicsServer3D,
    PhysicsShapeQueryParameters3D,
    PhysicsRayQueryParameters3D,
    SphereShape3D
);
