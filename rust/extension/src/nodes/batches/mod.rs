//! Many bodies or rays in one call, as static functions of `Impetus2D` and `Impetus3D`.

mod bodies;
mod rays;

use godot::classes::*;
use godot::prelude::*;
use impetus_geometry::{D2, D3, WorldPoint, WorldTransform};

use self::rays::{RayHit, RayQuery};
use super::scene::SceneDimension;
use super::statics::{Impetus2D, Impetus3D};
use super::support::reported;
use crate::bridge::Bridge;
use crate::dispatch::RidList;
use crate::report::Result;

/// The calls that batches make on another engine, and the layout of their results.
pub trait BatchDimension: SceneDimension {
    /// `PhysicsDirectBodyState2D` or `PhysicsDirectBodyState3D`.
    type State: GodotClass;
    type RayParameters: GodotClass;

    /// Whether `intersect_ray` reports a `face_index`.
    const HAS_FACES: bool;

    /// `None`, silently, unless it is a live body in a space.
    fn state_of(body: Rid) -> Option<Gd<Self::State>>;

    fn transform_of(state: &Gd<Self::State>) -> WorldTransform<Self>;

    fn velocity_of(state: &Gd<Self::State>) -> Self::Vector;

    fn set_velocity(body: Rid, velocity: Self::Vector);

    fn apply_central_impulse(body: Rid, impulse: Self::Vector);

    fn read_query(parameters: &Gd<Self::RayParameters>) -> RayQuery<Self>;

    /// Casts rays that have all else in common with `query`. `None` for a bad space.
    fn caster(
        space: Rid,
        query: &RayQuery<Self>,
    ) -> Option<impl FnMut([WorldPoint<Self>; 2]) -> Option<RayHit<Self>>>;
}

macro_rules! batches {
    ($Class:ident, $D:ident {
        server: $Server:ident, $server:ident, $State:ident, $RayParameters:ident;
        vectors: $Vectors:ident;
        has_faces: $has_faces:literal;
        $(back_faces: $is_hit_back_faces:ident, $set_hit_back_faces:ident;)?
    }) => {
        impl BatchDimension for $D {
            type State = $State;
            type RayParameters = $RayParameters;

            const HAS_FACES: bool = $has_faces;

            fn state_of(body: Rid) -> Option<Gd<$State>> {
                $Server::singleton().body_get_direct_state(body)
            }

            fn transform_of(state: &Gd<$State>) -> WorldTransform<Self> {
                Bridge::import(state.get_transform())
            }

            fn velocity_of(state: &Gd<$State>) -> Self::Vector {
                Bridge::import(state.get_linear_velocity())
            }

            fn set_velocity(body: Rid, velocity: Self::Vector) {
                let state = $server::BodyState::LINEAR_VELOCITY;
                $Server::singleton().body_set_state(body, state, &velocity.export_variant());
            }

            fn apply_central_impulse(body: Rid, impulse: Self::Vector) {
                $Server::singleton().body_apply_central_impulse(body, impulse.export());
            }

            fn read_query(parameters: &Gd<$RayParameters>) -> RayQuery<Self> {
                RayQuery {
                    ends: [parameters.get_from(), parameters.get_to()].map(Bridge::import),
                    mask: parameters.get_collision_mask(),
                    bodies: parameters.is_collide_with_bodies_enabled(),
                    areas: parameters.is_collide_with_areas_enabled(),
                    hit_from_inside: parameters.is_hit_from_inside_enabled(),
                    hit_back_faces: [true $(, parameters.$is_hit_back_faces())?].iter().all(|&hits| hits),
                    exclude: parameters.get_exclude().iter_shared().map(Bridge::import).collect(),
                }
            }

            fn caster(
                space: Rid,
                query: &RayQuery<Self>,
            ) -> Option<impl FnMut([WorldPoint<Self>; 2]) -> Option<RayHit<Self>>> {
                let mut state = $Server::singleton().space_get_direct_state(space)?;
                let mut parameters = $RayParameters::new_gd();
                parameters.set_collision_mask(query.mask);
                parameters.set_collide_with_bodies(query.bodies);
                parameters.set_collide_with_areas(query.areas);
                parameters.set_hit_from_inside(query.hit_from_inside);
                $(parameters.$set_hit_back_faces(query.hit_back_faces);)?
                parameters.set_exclude(&query.exclude.iter().map(|body| body.export()).collect::<Array<Rid>>());
                Some(move |[from, to]: [WorldPoint<Self>; 2]| {
                    parameters.set_from(from.export());
                    parameters.set_to(to.export());
                    RayHit::from_godot(&state.intersect_ray(&parameters), [from, to])
                })
            }
        }

        #[godot_api(secondary)]
        impl $Class {
            /// The transforms of many bodies, in the layout of `MultiMesh.buffer` without colours or custom
            /// data: 8 floats a body in 2D, and 12 in 3D. A dead RID gives the identity, and one error for the call.
            #[func]
            fn bodies_get_transforms(bodies: RidList) -> PackedFloat32Array {
                Self::partly("bodies_get_transforms", bodies::transforms::<$D>(&bodies.handles()))
            }

            /// The linear velocities of many bodies. A dead RID gives zero, and one error for the call.
            #[func]
            fn bodies_get_velocities(bodies: RidList) -> $Vectors {
                Self::partly("bodies_get_velocities", bodies::velocities::<$D>(&bodies.handles()))
            }

            /// Sets the linear velocity of each body. A dead RID is skipped, with one error for the call.
            /// Arrays of different lengths, or a value that is not finite, are an error and change nothing.
            #[func]
            fn bodies_set_velocities(bodies: RidList, velocities: $Vectors) {
                let result = bodies::set_velocities::<$D>(&bodies.handles(), velocities.as_slice());
                reported::<Self, _>(None, "bodies_set_velocities", result);
            }

            /// Applies an impulse at the centre of mass of each body. Errors are as for `bodies_set_velocities`.
            #[func]
            fn bodies_apply_impulses(bodies: RidList, impulses: $Vectors) {
                let result = bodies::apply_impulses::<$D>(&bodies.handles(), impulses.as_slice());
                reported::<Self, _>(None, "bodies_apply_impulses", result);
            }

            /// Casts many rays at bodies, on all threads. The result has packed arrays with an entry for each
            /// ray: `fraction`, `position`, `normal`, `collider_id`, `rid` (for `rid_from_int64`) and `shape`.
            /// A miss has the fraction -1, the ray's end as its position, and zero otherwise. The rays have
            /// the defaults of `intersect_ray`, and a body without a node has a `collider_id` of 0.
            #[func]
            fn space_intersect_rays(
                space: Rid,
                from: $Vectors,
                to: $Vectors,
                #[opt(default = i64::from(u32::MAX))] collision_mask: i64,
                #[opt(default = RidList::empty())] exclude: RidList,
            ) -> VarDictionary {
                let query = RayQuery::at_bodies(collision_mask as u32, exclude.handles());
                let result = rays::cast_many::<$D>(space, from.as_slice(), to.as_slice(), query);
                let result = reported::<Self, _>(None, "space_intersect_rays", result);
                result.map(|result| Self::partly("space_intersect_rays", result)).unwrap_or_default()
            }

            /// The first hit on every body or area along a ray, nearest first, each as `intersect_ray` gives it.
            #[func]
            fn space_intersect_ray_all(space: Rid, query: Option<Gd<$RayParameters>>) -> Array<VarDictionary> {
                let result = rays::cast_through::<$D>(space, query);
                reported::<Self, _>(None, "space_intersect_ray_all", result).unwrap_or_default()
            }
        }

        impl $Class {
            /// The result of a batch, after logging why some of its entries are blank.
            fn partly<T>(member: &str, (result, status): (T, Result)) -> T {
                reported::<Self, _>(None, member, status);
                result
            }
        }
    };
}

batches!(Impetus2D, D2 {
    server: PhysicsServer2D, physics_server_2d, PhysicsDirectBodyState2D, PhysicsRayQueryParameters2D;
    vectors: PackedVector2Array;
    has_faces: false;
});

batches!(Impetus3D, D3 {
    server: PhysicsServer3D, physics_server_3d, PhysicsDirectBodyState3D, PhysicsRayQueryParameters3D;
    vectors: PackedVector3Array;
    has_faces: true;
    back_faces: is_hit_back_faces_enabled, set_hit_back_faces;
});
