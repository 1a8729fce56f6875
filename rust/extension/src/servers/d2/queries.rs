//! The space queries whose signatures are particular to 2D.

use glam::Vec2;
use impetus_geometry::D2;
use impetus_server::Handle;

use crate::dispatch::{Out, methods};
use crate::report::Outcome;
use crate::servers::Tables;
use crate::servers::queries::{self, RayOptions, RayResult};

pub fn tables() -> Tables {
    Tables { space_state: methods!["intersect_ray" => intersect_ray], ..Tables::default() }
}

#[expect(clippy::too_many_arguments, reason = "it mirrors Godot's virtual")]
fn intersect_ray(
    space: Handle,
    from: Vec2,
    to: Vec2,
    mask: u32,
    bodies: bool,
    areas: bool,
    hit_from_inside: bool,
    result: Out<RayResult<D2>>,
) -> Outcome<bool> {
    let options = RayOptions { hit_from_inside, hit_back_faces: true, picking: false };
    queries::intersect_ray(space, [from, to], (mask, bodies, areas), options, result)
}
