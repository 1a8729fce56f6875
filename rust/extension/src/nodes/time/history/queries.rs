//! Rays and shapes against the world as it was, with the parameters and results of Godot's own queries.

use godot::classes::{
    PhysicsRayQueryParameters2D, PhysicsRayQueryParameters3D, PhysicsServer2D, PhysicsServer3D,
    PhysicsShapeQueryParameters2D, PhysicsShapeQueryParameters3D,
};
use godot::prelude::*;
use impetus_dynamics::history::{Past, PastFilter};
use impetus_dynamics::{QueryShape, Tag};
use impetus_geometry::{D2, D3, Linear, Ray, WorldPoint};
use impetus_server::Handle;

use super::timeline::Timeline;
use crate::backend::GodotDimension;
use crate::bridge::Bridge;
use crate::nodes::support::{instance, require};
use crate::nodes::time::stance::CharacterDimension;
use crate::report::{ApiError, Result};
use crate::servers::with_queries;

/// What a query may find.
pub struct Scope {
    mask: u32,
    bodies: bool,
    areas: bool,
    exclude: Array<Rid>,
}

impl Scope {
    fn with_filter<R>(&self, query: impl FnOnce(&PastFilter) -> R) -> R {
        let accept = &|tag: Tag| self.exclude.is_empty() || !self.exclude.contains(Rid::new(tag.handle));
        query(&PastFilter { mask: self.mask, bodies: self.bodies, areas: self.areas, accept })
    }
}

pub trait PastDimension: CharacterDimension {
    type RayQuery: GodotClass;
    type ShapeQuery: GodotClass;

    /// With whether it hits from inside.
    fn ray(query: &Gd<Self::RayQuery>) -> (Ray<Self, WorldPoint<Self>>, bool, Scope);

    fn shape(query: &Gd<Self::ShapeQuery>) -> Result<(QueryShape<Self>, Scope)>;

    fn ray_now(space: Rid, query: &Gd<Self::RayQuery>) -> Option<VarDictionary>;

    fn shape_now(space: Rid, query: &Gd<Self::ShapeQuery>, most: i32) -> Option<Array<VarDictionary>>;
}

/// Strings are slow to make, and no static may hold Godot's.
pub struct Keys([Variant; 7]);

impl Default for Keys {
    fn default() -> Self {
        Self(
            ["rid", "collider_id", "collider", "shape", "position", "normal", "face_index"]
                .map(|key| key.to_variant()),
        )
    }
}

impl Keys {
    fn result(&self, tag: Tag, shape: u32, more: impl IntoIterator<Item = Variant>) -> VarDictionary {
        let collider =
            instance::<Object>(tag.instance).map(|collider| collider.to_variant()).unwrap_or_default();
        let values = [
            Handle(tag.handle).export_variant(),
            tag.instance.export_variant(),
            collider,
            shape.export_variant(),
        ];
        let mut result = VarDictionary::new();
        self.0.iter().zip(values.into_iter().chain(more)).for_each(|(key, value)| result.set(key, &value));
        result
    }
}

impl<D: PastDimension> Timeline<D> {
    /// `None` for the present.
    fn at<R>(&self, tick: f64, query: impl FnOnce(Past<D>) -> Result<R>) -> Result<Option<R>> {
        let mut frames = self.frames.borrow_mut();
        if tick == self.tick.get() as f64 && !self.is_saved() {
            return Ok(None);
        }
        let is_over = (0.0..=self.tick.get() as f64).contains(&tick);
        if let Some(past) =
            is_over.then(|| frames.past(self.space, tick as i64, tick.fract() as f32)).flatten()
        {
            return query(past).map(Some);
        }
        drop(frames);
        Err(self.not_kept(tick))
    }

    pub fn intersect_ray(&self, tick: f64, query: Option<Gd<D::RayQuery>>) -> Result<VarDictionary> {
        let query = query.ok_or_else(|| ApiError::new("the query is null"))?;
        let (ray, hit_from_inside, scope) = D::ray(&query);
        Ok(
            match self.at(tick, |past| {
                Ok(scope.with_filter(|filter| past.cast_ray(&ray, hit_from_inside, filter))?)
            })? {
                None => D::ray_now(self.space.export(), &query).unwrap_or_default(),
                Some(None) => VarDictionary::new(),
                Some(Some((tag, hit))) => {
                    let face = (D::AXES == 3).then(|| hit.face.map_or(-1, i64::from).to_variant());
                    let more =
                        [hit.position.export_variant(), hit.normal.export_variant()].into_iter().chain(face);
                    self.keys.result(tag, hit.target.shape, more)
                }
            },
        )
    }

    pub fn intersect_shape(
        &self,
        tick: f64,
        query: Option<Gd<D::ShapeQuery>>,
        most: i64,
    ) -> Result<Array<VarDictionary>> {
        let query = query.ok_or_else(|| ApiError::new("the query is null"))?;
        require(most >= 0, "the number of results is negative")?;
        let (shape, scope) = D::shape(&query)?;
        let find = |past: Past<D>| {
            with_queries(self.space, |now| {
                scope.with_filter(|filter| past.intersect_shape(now, &shape, filter))
            })
        };
        Ok(match self.at(tick, find)? {
            None => {
                D::shape_now(self.space.export(), &query, most.min(MOST_RESULTS) as i32).unwrap_or_default()
            }
            Some(found) => found
                .into_iter()
                .take(most as usize)
                .map(|(tag, shape)| self.keys.result(tag, shape, []))
                .collect(),
        })
    }
}

/// Godot makes room for as many as are asked for.
const MOST_RESULTS: i64 = 1 << 20;

macro_rules! scope {
    ($query:expr) => {
        Scope {
            mask: $query.get_collision_mask(),
            bodies: $query.is_collide_with_bodies_enabled(),
            areas: $query.is_collide_with_areas_enabled(),
            exclude: $query.get_exclude(),
        }
    };
}

macro_rules! past_dimension {
    ($D:ident, $Server:ident, $RayQuery:ident, $ShapeQuery:ident, $hits_back_faces:expr, sweeps: $sweeps:literal) => {
        impl PastDimension for $D {
            type RayQuery = $RayQuery;
            type ShapeQuery = $ShapeQuery;

            fn ray(query: &Gd<$RayQuery>) -> (Ray<Self, WorldPoint<Self>>, bool, Scope) {
                let [origin, end]: [WorldPoint<Self>; 2] =
                    [query.get_from(), query.get_to()].map(Bridge::import);
                let ray = Ray {
                    origin,
                    motion: end - origin,
                    max_fraction: 1.0,
                    hit_back_faces: $hits_back_faces(query),
                };
                (ray, query.is_hit_from_inside_enabled(), scope!(query))
            }

            fn shape(query: &Gd<$ShapeQuery>) -> Result<(QueryShape<Self>, Scope)> {
                let geometry = Self::backend().shapes.geometry(Bridge::import(query.get_shape_rid()))?;
                let motion = if $sweeps { Bridge::import(query.get_motion()) } else { Linear::ZERO };
                let shape =
                    QueryShape::new(geometry, &Bridge::import(query.get_transform()), query.get_margin());
                Ok((shape?.moving(motion)?, scope!(query)))
            }

            fn ray_now(space: Rid, query: &Gd<$RayQuery>) -> Option<VarDictionary> {
                Some($Server::singleton().space_get_direct_state(space)?.intersect_ray(query))
            }

            fn shape_now(space: Rid, query: &Gd<$ShapeQuery>, most: i32) -> Option<Array<VarDictionary>> {
                Some(
                    $Server::singleton()
                        .space_get_direct_state(space)?
                        .intersect_shape_ex(query)
                        .max_results(most)
                        .done(),
                )
            }
        }
    };
}

past_dimension!(D2, PhysicsServer2D, PhysicsRayQueryParameters2D, PhysicsShapeQueryParameters2D, |_| true, sweeps: true);
past_dimension!(
    D3,
    PhysicsServer3D,
    PhysicsRayQueryParameters3D,
    PhysicsShapeQueryParameters3D,
    |query: &Gd<PhysicsRayQueryParameters3D>| query.is_hit_back_faces_enabled(),
    sweeps: false
);
