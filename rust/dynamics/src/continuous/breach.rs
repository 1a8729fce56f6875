//! Keeps the centres of a body's shapes on their own side of all static surfaces.
//!
//! Contacts tell the two sides of a thin wall apart by such a centre, so one that gets through is pushed on through.
//! A sweep cannot rule that out. It allows each move some depth, and the many short moves of a body that others press on
//! add up. So a centre is followed by a ray, and kept some way off: those moves would otherwise bring it ever nearer,
//! until rounding put it on the other side.

use impetus_geometry::{DynamicTree, Linear, Placed, Ray, Rotation, Shape, ShapeKind};

use super::for_each_wall;
use super::path::Sweep;
use crate::contact::OneWayRule;
use crate::{Body, BodyId, Mechanics, Twist};

/// How near a wall a centre may come, in inner radii of its shape. It is less than a sweep leaves.
const CLEARANCE: f32 = 0.1;

/// What is left of a move that would take a centre through a wall: the slide along that, or else nothing.
#[inline(never)]
pub(super) fn kept_from_breach<'a, D: Mechanics>(
    path: &Sweep<D>,
    statics: &DynamicTree<D>,
    body_of: impl Fn(BodyId) -> Option<&'a Body<D>>,
) -> Option<Twist<D>> {
    let breached = |path: &Sweep<D>| {
        let mut normals = Vec::new();
        for_each_wall(path, statics, &body_of, |_, wall| list_breaches(path, wall, &mut normals));
        normals
    };
    let (normals, linear) = (breached(path), path.delta.linear);
    let normal = *normals.first()?;
    let along = (linear - normal * linear.dot(normal)) * path.body.params.locks.free_linear;
    // A board that is pressed in at a tilt gets out only by its turn.
    let mut slides = [path.delta.angular, D::Angular::ZERO].into_iter().map(|turn| Twist::new(along, turn));
    let is_flat = normals.iter().all(|&other| other == normal);
    let slide = slides.find(|&delta| is_flat && breached(&Sweep { delta, ..*path }).is_empty());
    Some(slide.unwrap_or(Twist::ZERO))
}

/// Adds the normal of the wall wherever a centre enters it, or heads for it and ends too near.
fn list_breaches<D: Mechanics>(path: &Sweep<D>, wall: &Body<D>, normals: &mut Vec<D::Vector>) {
    let (body, still) = (path.body, Sweep { body: wall, delta: Twist::ZERO });
    let ends = [0.0, 1.0].map(|fraction| path.pose(Twist::ZERO, fraction));
    let wall_pose = still.pose(Twist::new(body.state.offset_to(&wall.state), D::Angular::ZERO), 0.0);
    let try_pair = |shapes: [u32; 2], [own, other]: [&Placed<D>; 2]| {
        if own.shape.kind() == ShapeKind::Convex && OneWayRule::between([body, wall], shapes).next().is_none()
        {
            let slot = &body.collider.slots()[shapes[0] as usize];
            let centre = slot.pose().transform_point(own.shape.mass_properties().centre);
            let [origin, end] = ends.map(|pose| other.pose.untransform_point(pose.transform_point(centre)));
            let (way, size) = (end - origin, own.shape.bounds(&own.pose).half_extents().length());
            let motion = way + way.normalize_or_zero() * size;
            let ray = Ray { origin, motion, max_fraction: 1.0, hit_back_faces: true };
            // One that is inside already may leave by any way.
            let entry = other.shape.cast_ray(&ray).filter(|hit| {
                let height = (way - motion * hit.fraction).dot(hit.normal);
                hit.normal != D::Vector::ZERO && height < CLEARANCE * own.shape.inner_radius()
            });
            normals.extend(entry.map(|hit| other.pose.rotation.rotate(hit.normal)));
        }
    };
    body.collider.for_each_pair(
        &wall.collider,
        [&ends[0], &wall_pose],
        path.delta.linear,
        path.arc(),
        try_pair,
    );
}
