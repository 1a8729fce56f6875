//! What stops a wheel at a wall: a shape of the chassis. It is the lower half of the wheel at the top of its travel, so
//! it meets only what the wheel could not rise over.

use std::f32::consts::PI;

use godot::classes::{ConvexPolygonShape3D, RigidBody3D};
use godot::prelude::*;
use impetus_dynamics::Tyre;
use impetus_geometry::D3;
use impetus_server::Handle;
use parking_lot::Mutex;

use crate::backend::GodotDimension;
use crate::bridge::Bridge;
use crate::nodes::support::parent_as;
use crate::report::Result;

/// In radii, how much higher it is. The tyre's own stop, which grips and rolls, must come first.
const CLEARANCE: f32 = 0.1;
const SIDES: usize = 8;
/// The sizes whose shapes are remembered.
const MAX_SIZES: usize = 32;

/// Dropping it takes the shape away.
pub struct Fender {
    chassis: InstanceId,
    owner: u32,
    /// The radius, the width and the centre.
    size: (f32, f32, Vector3),
}

impl Fender {
    pub fn new(tire: &Gd<Node>, tyre: &Tyre) -> Result<Self> {
        let (mut chassis, size @ (radius, width, centre)) =
            (parent_as::<RigidBody3D>(tire)?, measures_of(tyre));
        let owner = chassis.create_shape_owner(tire);
        let fender = Self { chassis: chassis.instance_id(), owner, size };
        chassis.shape_owner_set_transform(owner, Transform3D::IDENTITY.translated(centre));
        chassis.shape_owner_add_shape(owner, &shape_of(radius, width));
        let (body, index) =
            (Handle::import(chassis.get_rid()), chassis.shape_owner_get_shape_index(owner, 0));
        D3::server_mut().body_mut(body)?.make_fender(index as usize)?;
        Ok(fender)
    }

    pub fn fits(&self, tyre: &Tyre) -> bool {
        self.size == measures_of(tyre)
    }
}

/// Tyres of one size share it, so that it stays in the cache.
fn shape_of(radius: f32, width: f32) -> Gd<ConvexPolygonShape3D> {
    static SHAPES: Mutex<Vec<([f32; 2], InstanceId)>> = Mutex::new(Vec::new());
    let mut shapes = SHAPES.lock();
    let known = shapes.iter().filter(|(size, _)| *size == [radius, width]);
    if let Some(shape) = known.filter_map(|&(_, id)| Gd::try_from_instance_id(id).ok()).next() {
        return shape;
    }
    let rim = (0..=SIDES).map(|step| glam::Vec2::from_angle(PI * step as f32 / SIDES as f32) * radius);
    let points =
        rim.flat_map(|at| [-0.5, 0.5].map(|side| glam::Vec3::new(side * width, -at.y, at.x).export()));
    let mut shape = ConvexPolygonShape3D::new_gd();
    shape.set_points(&points.collect());
    shapes.insert(0, ([radius, width], shape.instance_id()));
    shapes.truncate(MAX_SIZES);
    shape
}

fn measures_of(tyre: &Tyre) -> (f32, f32, Vector3) {
    let centre = tyre.position + glam::Vec3::Y * (tyre.travel + CLEARANCE * tyre.radius);
    (tyre.radius, tyre.width, centre.export())
}

impl Drop for Fender {
    fn drop(&mut self) {
        if let Ok(mut chassis) = Gd::<RigidBody3D>::try_from_instance_id(self.chassis) {
            chassis.remove_shape_owner(self.owner);
        }
    }
}
