//! Finds the bodies that a blast reaches, and pushes them.

use godot::prelude::*;
use impetus_dynamics::{Body, Filter, Mode, Queries, QueryFilter, Tag, Twist};
use impetus_gameplay::blast::{Blast, BlastImpulse, CoverHit, Target};
use impetus_geometry::{Aabb, Dimension, Matrix, NearestPoint, Ray, Shape};
use impetus_server::Handle;

use crate::bridge::Bridge;
use crate::nodes::scene::{BodyView, SceneDimension};
use crate::nodes::support::instance;
use crate::report::Result;

/// Metres added to the query on another engine, which has margins of its own. It only has to find too
/// much, since distances are measured here, as on Impetus.
const QUERY_SLACK: f32 = 0.05;

/// A blast, with the bodies that it is meant for.
pub struct Shot<D: Dimension> {
    pub blast: Blast<D>,
    pub filter: Filter,
    pub occlusion_mask: u32,
    /// A body that is neither pushed nor cover.
    pub excluded: Rid,
}

/// A body that a blast has reached.
pub struct Reached<D: Dimension> {
    pub instance: u64,
    pub nearest: NearestPoint<D>,
    pub push: BlastImpulse<D>,
}

impl<D: SceneDimension> Shot<D> {
    pub fn fire(&self, space: Rid) -> Result<Vec<Reached<D>>> {
        if D::is_selected() {
            self.fire_on_impetus(Bridge::import(space))
        } else {
            Ok(self.fire_fallback(space))
        }
    }

    /// To the server, a rigid body that is frozen may be a static one.
    fn is_meant_for(&self, tag: Tag, mode: Mode, filter: Filter) -> bool {
        (self.filter.scans(filter) || filter.scans(self.filter))
            && tag.handle != self.excluded.to_u64()
            && mode != Mode::Soft
            && (mode != Mode::Static || instance::<D::RigidBody>(tag.instance).is_some())
    }

    fn fire_on_impetus(&self, space: Handle) -> Result<Vec<Reached<D>>> {
        let Blast { origin, radius, .. } = self.blast;
        let mut server = D::server_mut();
        let world = server.space_mut(space)?.world_mut();
        let queries = world.queries();
        let mut ids = Vec::new();
        queries.bodies_around(origin, radius, (self.filter.layer == 0).then_some(self.filter.mask), &mut ids);

        let viewpoint = self.viewpoint(|from, to| self.cast(queries, [from, to], Tag::default()));
        let mut reached = Vec::with_capacity(ids.len());
        ids.retain(|&id| {
            let body = queries.body(id);
            let is_meant = self.is_meant_for(body.tag(), body.mode(), body.params().filter);
            let Some(nearest) = is_meant.then(|| body.nearest_point(origin, radius)).flatten() else {
                return false;
            };
            let centre = if body.mode().is_rigid() { body.centre_of_mass() } else { body.bounds().centre() };
            let target = Target { nearest, centre, mass: body.params().mass };
            let cast = |from, to| self.cast(queries, [from, to], body.tag());
            let is_open = viewpoint.is_none_or(|viewpoint| !self.blast.is_covered(viewpoint, &target, cast));
            if is_open {
                reached.push(Reached {
                    instance: body.tag().instance,
                    nearest,
                    push: self.blast.push(&target),
                });
            }
            is_open
        });
        let impulses = reached.iter().map(|reached| Twist::acting_at(reached.push.impulse, reached.push.arm));
        for (id, impulse) in ids.into_iter().zip(impulses) {
            world.body_mut(id).apply_impulse(impulse)?;
        }
        Ok(reached)
    }

    /// `None` if nothing gives cover.
    fn viewpoint(&self, cast: impl FnMut(D::Vector, D::Vector) -> CoverHit<D>) -> Option<D::Vector> {
        (self.occlusion_mask != 0).then(|| self.blast.viewpoint(cast))
    }

    fn cast(&self, queries: Queries<D>, [from, to]: [D::Vector; 2], target: Tag) -> CoverHit<D> {
        let accept = &|body: &Body<D>| body.tag() != target && body.tag().handle != self.excluded.to_u64();
        let filter = QueryFilter { accept, ..QueryFilter::bodies_in(self.occlusion_mask) };
        let ray = Ray { origin: from, motion: to - from, max_fraction: 1.0, hit_back_faces: true };
        queries.cast_ray(&ray, false, &filter).ok()?.map(|hit| [hit.position, hit.normal])
    }

    fn fire_fallback(&self, space: Rid) -> Vec<Reached<D>> {
        let Blast { origin, radius, length_unit, .. } = self.blast;
        let mask = if self.filter.layer == 0 { self.filter.mask } else { u32::MAX };
        let mut shapes = D::shapes_in_ball(space, origin, radius + QUERY_SLACK * length_unit, mask);
        shapes.sort_by_key(|&(body, index)| (body.to_u64(), index));

        let cast =
            |from, to, target| D::cast_ray(space, [from, to], self.occlusion_mask, &[self.excluded, target]);
        let viewpoint = self.viewpoint(|from, to| cast(from, to, Rid::Invalid));
        let reach = |of_body: &[(Rid, i32)]| {
            let body = of_body[0].0;
            let (view, params) = (D::view(body)?, D::params(body));
            if !self.is_meant_for(view.tag, view.mode, params.filter) {
                return None;
            }
            let (nearest, bounds) = self.measure(&view, of_body)?;
            let centre = if view.mode.is_rigid() { view.centre } else { bounds.centre() };
            let target = Target { nearest, centre, mass: params.mass };
            if viewpoint
                .is_some_and(|from| self.blast.is_covered(from, &target, |from, to| cast(from, to, body)))
            {
                return None;
            }
            let push = self.blast.push(&target);
            if view.mode.is_rigid() {
                D::push(&view, params.mass, Twist::acting_at(push.impulse, push.arm));
            }
            Some(Reached { instance: view.tag.instance, nearest, push })
        };
        shapes.chunk_by(|a, b| a.0 == b.0).filter_map(reach).collect()
    }

    /// The nearest point of some shapes of another engine's body, and the bounds of them all.
    fn measure(&self, view: &BodyView<D>, shapes: &[(Rid, i32)]) -> Option<(NearestPoint<D>, Aabb<D>)> {
        let mut bounds = Aabb::empty();
        let nearest_of = |&(body, index): &(Rid, i32)| {
            let (ordinal, data, transform) = D::shape_of(body, index);
            let shape = (D::SHAPE_TYPES.iter().find(|kind| kind.ordinal == ordinal)?.build)(&data).ok()?;
            let (pose, stretch) = (view.transform * transform).split()?;
            let shape = if stretch == D::Matrix::IDENTITY { shape } else { shape.stretched(&stretch) };
            bounds = bounds.union(&shape.bounds(&pose));
            let nearest =
                shape.nearest_point(pose.untransform_point(self.blast.origin), self.blast.radius)?;
            Some(NearestPoint { position: pose.transform_point(nearest.position), ..nearest })
        };
        let nearest =
            shapes.iter().filter_map(nearest_of).min_by(|a, b| a.distance.total_cmp(&b.distance))?;
        Some((nearest, bounds))
    }
}
