//! Finds the bodies that a blast reaches.

use godot::prelude::*;
use impetus_dynamics::{Body, Filter, Mode, Queries, QueryFilter, Tag};
use impetus_gameplay::blast::{Blast, BlastImpulse, CoverHit, Target};
use impetus_geometry::{Aabb, Dimension, Locale, Matrix, NearestPoint, Placed, Pose, Ray, Shape};
use impetus_server::Handle;

use crate::bridge::Bridge;
use crate::nodes::scene::{BodyView, SceneDimension};
use crate::report::Result;

/// Metres added to the query on another engine, which has margins of its own. It only has to find too
/// much, since distances are measured here, as on Impetus.
const QUERY_SLACK: f32 = 0.05;

/// A blast, with the bodies that it is meant for.
#[derive(Clone, Copy)]
pub struct Shot<D: Dimension> {
    pub blast: Blast<D>,
    /// The frame of the blast and its targets.
    pub locale: Locale<D>,
    pub filter: Filter,
    pub occlusion_mask: u32,
    /// A body that is neither pushed nor cover.
    pub excluded: Rid,
}

/// A body that a blast has reached.
pub struct Reached<D: Dimension> {
    pub tag: Tag,
    pub mode: Mode,
    pub target: Target<D>,
    pub push: BlastImpulse<D>,
}

impl<D: SceneDimension> Shot<D> {
    /// Measures the bodies in reach that are `wanted`, and changes nothing. Each body that is near, on any
    /// layer if `all_layers`, is offered once and with its velocity.
    pub fn survey(
        &self,
        space: Rid,
        all_layers: bool,
        mut wanted: impl FnMut(Tag, Mode, D::Vector) -> bool,
    ) -> Result<Vec<Reached<D>>> {
        let mask = (self.filter.layer == 0 && !all_layers).then_some(self.filter.mask);
        let is_meant = |tag: Tag, mode, filter: Filter, velocity| {
            tag.handle != self.excluded.to_u64()
                && mode != Mode::Soft
                && wanted(tag, mode, velocity)
                && (self.filter.scans(filter) || filter.scans(self.filter))
        };
        if D::is_selected() {
            self.survey_on_impetus(Bridge::import(space), mask, is_meant)
        } else {
            Ok(self.survey_fallback(space, mask, is_meant))
        }
    }

    fn survey_on_impetus(
        &self,
        space: Handle,
        mask: Option<u32>,
        mut is_meant: impl FnMut(Tag, Mode, Filter, D::Vector) -> bool,
    ) -> Result<Vec<Reached<D>>> {
        let (locale, radius) = (self.locale, self.blast.radius);
        let origin = locale.world(self.blast.origin);
        let mut server = D::server_mut();
        let queries = server.space_mut(space)?.world_mut().queries();
        let mut ids = Vec::new();
        queries.bodies_around(origin, radius, mask, &mut ids);

        let viewpoint = self.viewpoint(|from, to| self.cast(queries, [from, to], Tag::default()));
        let reach = |body: &Body<D>| {
            let (tag, mode, pose) = (body.tag(), body.mode(), locale.local_pose(&body.pose()));
            let is_meant = is_meant(tag, mode, body.params().filter, body.velocity().linear);
            let (position, distance) = is_meant.then(|| body.nearest_point(origin, radius))??;
            let nearest = NearestPoint { position: locale.local(position), distance, child: 0 };
            let centre = if mode.is_rigid() { body.centre_of_mass() } else { body.bounds().centre() };
            let shapes = body.collider().enabled().map(|slot| slot.placed(&pose));
            let target = self.blast.target(nearest, (locale.local(centre), body.params().mass), shapes);
            let cast = |from, to| self.cast(queries, [from, to], tag);
            let is_open = viewpoint.is_none_or(|viewpoint| !self.blast.is_covered(viewpoint, &target, cast));
            is_open.then(|| Reached { tag, mode, target, push: self.blast.push(&target) })
        };
        Ok(ids.into_iter().map(|id| queries.body(id)).filter_map(reach).collect())
    }

    /// `None` if nothing gives cover.
    fn viewpoint(&self, cast: impl FnMut(D::Vector, D::Vector) -> CoverHit<D>) -> Option<D::Vector> {
        (self.occlusion_mask != 0).then(|| self.blast.viewpoint(cast))
    }

    fn cast(&self, queries: Queries<D>, [from, to]: [D::Vector; 2], target: Tag) -> CoverHit<D> {
        let accept = &|body: &Body<D>| body.tag() != target && body.tag().handle != self.excluded.to_u64();
        let filter = QueryFilter { accept, ..QueryFilter::bodies_in(self.occlusion_mask) };
        let ray = Ray {
            origin: self.locale.world(from),
            motion: to - from,
            max_fraction: 1.0,
            hit_back_faces: true,
        };
        queries.cast_ray(&ray, false, &filter).ok()?.map(|hit| [self.locale.local(hit.position), hit.normal])
    }

    fn survey_fallback(
        &self,
        space: Rid,
        mask: Option<u32>,
        mut is_meant: impl FnMut(Tag, Mode, Filter, D::Vector) -> bool,
    ) -> Vec<Reached<D>> {
        let Blast { origin, radius, length_unit, .. } = self.blast;
        let reach = radius + QUERY_SLACK * length_unit;
        let mut shapes = D::shapes_in_ball(space, self.locale.world(origin), reach, mask.unwrap_or(u32::MAX));
        shapes.sort_by_key(|&(body, index)| (body.to_u64(), index));
        shapes.dedup();

        let cast = |from, to, target| {
            D::cast_ray(space, self.locale, [from, to], self.occlusion_mask, &[self.excluded, target])
        };
        let viewpoint = self.viewpoint(|from, to| cast(from, to, Rid::Invalid));
        let reach = |of_body: &[(Rid, i32)]| {
            let body = of_body[0].0;
            let (view, params) = (D::view(body)?, D::params(body));
            let is_meant = is_meant(view.tag, view.mode, params.filter, view.impact_body.velocity.linear);
            let target = is_meant.then(|| self.measure(&view, params.mass, of_body))??;
            let cast = |from, to| cast(from, to, body);
            let is_open = viewpoint.is_none_or(|viewpoint| !self.blast.is_covered(viewpoint, &target, cast));
            is_open.then(|| Reached {
                tag: view.tag,
                mode: view.mode,
                target,
                push: self.blast.push(&target),
            })
        };
        shapes.chunk_by(|a, b| a.0 == b.0).filter_map(reach).collect()
    }

    /// Another engine's body, by those of its shapes that are in reach.
    fn measure(&self, view: &BodyView<D>, mass: f32, shapes: &[(Rid, i32)]) -> Option<Target<D>> {
        let build = |&(body, index): &(Rid, i32)| {
            let (ordinal, data, transform) = D::shape_of(body, index);
            let shape = (D::SHAPE_TYPES.iter().find(|kind| kind.ordinal == ordinal)?.build)(&data).ok()?;
            let (pose, stretch) = (view.transform * transform).split()?;
            Some((
                if stretch == D::Matrix::IDENTITY { shape } else { shape.stretched(&stretch) },
                self.locale.local_pose(&pose),
            ))
        };
        let shapes: Vec<(D::Shape, Pose<D>)> = shapes.iter().filter_map(build).collect();
        let nearest_of = |(shape, pose): &(D::Shape, Pose<D>)| {
            let nearest =
                shape.nearest_point(pose.untransform_point(self.blast.origin), self.blast.radius)?;
            Some(NearestPoint { position: pose.transform_point(nearest.position), ..nearest })
        };
        let nearest =
            shapes.iter().filter_map(nearest_of).min_by(|a, b| a.distance.total_cmp(&b.distance))?;
        let bounds =
            shapes.iter().fold(Aabb::empty(), |bounds, (shape, pose)| bounds.union(&shape.bounds(pose)));
        let centre = if view.mode.is_rigid() { self.locale.local(view.centre) } else { bounds.centre() };
        let placed = shapes.iter().map(|(shape, pose)| Placed { shape, pose: *pose });
        Some(self.blast.target(nearest, (centre, mass), placed))
    }
}
