//! The space queries whose signatures are particular to 3D.

use glam::Vec3;
use impetus_geometry::D3;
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
    from: Vec3,
    to: Vec3,
    mask: u32,
    bodies: bool,
    areas: bool,
    hit_from_inside: bool,
    hit_back_faces: bool,
    picking: bool,
    result: Out<RayResult<D3>>,
) -> Outcome<bool> {
    let options = RayOptions { hit_from_inside, hit_back_faces, picking };
    queries::intersect_ray(space, [from, to], (mask, bodies, areas), options, result)
}
