//! Sets and finds materials, as static functions of `Impetus2D` and `Impetus3D`.

use std::collections::BTreeSet;

use godot::classes::{CharacterBody2D, CharacterBody3D, KinematicCollision2D, KinematicCollision3D};
use godot::prelude::*;
use impetus_dynamics::{Body, InputError, Material, Surface};
use impetus_geometry::{D2, D3, Shape, WorldPoint};
use impetus_server::{Handle, Kind};

use super::{ImpetusMaterial, publish};
use crate::bridge::Bridge;
use crate::dispatch::Held;
use crate::nodes::scene::SceneDimension;
use crate::nodes::statics::{Impetus2D, Impetus3D, require_impetus};
use crate::nodes::support::{reported, require};
use crate::report::{ApiError, Result};
use crate::servers::edit_data;

/// Safe margins below its feet within which a character's floor is looked for, beyond its snap length.
const FLOOR_MARGINS: f32 = 4.0;

/// Checks a body and a shape index, and brings the body's materials up to date.
fn prepare<D: SceneDimension>(body: Rid, shape: i64) -> Result<(Handle, usize)> {
    require_impetus::<D>()?;
    let body = Handle::import(body).of_kind(Kind::Body)?;
    let shape = usize::try_from(shape).map_err(|_| ApiError::new("the shape index is negative"))?;
    D::server().body(body)?.slot(shape)?;
    let space = D::server().object(body)?.space();
    publish::<D>(space);
    Ok((body, shape))
}

fn set_shape_material<D: SceneDimension>(
    body: Rid,
    shape: i64,
    material: Option<Gd<ImpetusMaterial>>,
) -> Result {
    let ((body, shape), value) =
        (prepare::<D>(body, shape)?, material.as_ref().map(ImpetusMaterial::watched));
    let mut server = D::server_mut();
    let held = server.object(body)?.host.as_ref().map_or(0, |host| host.materials.len());
    let mut own = server.body_mut(body)?;
    let surface = own.surface(Some(shape)).cloned().unwrap_or_default();
    own.set_surface(Some(shape), Surface { material: value, ..surface })?;
    // Materials that no shape uses any more are let go once they must be the greater part.
    let count = own.collider().slots().len();
    let id_of = |shape| Some(own.surface(Some(shape))?.material?.id);
    let used = (held > 2 * count).then(|| BTreeSet::from_iter((0..count).filter_map(id_of)));
    drop(server);

    let new = value.map(|value| (value.id, Held(material.to_variant())));
    edit_data::<D, _>(body, |host| {
        let unused = |id: &u64, _: &mut _| used.as_ref().is_some_and(|used| !used.contains(id));
        let old = used.is_some().then(|| Vec::from_iter(host.materials.extract_if(.., unused)));
        host.materials.extend(new);
        old
    })
}

fn find<D: SceneDimension>(
    body: Rid,
    shape: i64,
    choose: impl FnOnce(&Body<D>, u32) -> Result<Material>,
) -> Result<Option<Gd<ImpetusMaterial>>> {
    let (body, shape) = prepare::<D>(body, shape)?;
    let material = choose(D::server().body(body)?, shape as u32)?;
    Ok(ImpetusMaterial::with_id(material.id))
}

fn of_face<D: SceneDimension>(body: Rid, shape: i64, face: i64) -> Result<Option<Gd<ImpetusMaterial>>> {
    find::<D>(body, shape, |body, shape| {
        let count = body.slot(shape as usize)?.shape().face_count();
        if count > 0 && face >= count as i64 {
            return Err(ApiError::new(format_args!("there is no face {face}: the shape has {count}")));
        }
        Ok(body.material(shape, face.try_into().ok()))
    })
}

fn at_position<D: SceneDimension>(
    body: Rid,
    shape: i64,
    position: WorldPoint<D>,
) -> Result<Option<Gd<ImpetusMaterial>>> {
    InputError::check_point("the position", position)?;
    find::<D>(body, shape, |body, shape| Ok(body.material_at(shape, position)))
}

macro_rules! functions {
    ($Class:ident, $D:ident, $Vector:ident, $Character:ident, $Collision:ident) => {
        #[godot_api(secondary)]
        impl $Class {
            /// Gives one shape of a body a material, or with `null` takes it away. It stays with that shape when
            /// others are removed. Needs Impetus.
            #[func]
            fn body_set_shape_material(body: Rid, shape: i64, material: Option<Gd<ImpetusMaterial>>) {
                reported::<Self, _>(
                    None,
                    "body_set_shape_material",
                    set_shape_material::<$D>(body, shape, material),
                );
            }

            /// What a shape is made of, or one of its faces; `null` if that is no `ImpetusMaterial`. The arguments
            /// are those of a ray's result. Needs Impetus.
            #[func]
            fn body_get_material(
                body: Rid,
                shape: i64,
                #[opt(default = -1)] face_index: i64,
            ) -> Option<Gd<ImpetusMaterial>> {
                reported::<Self, _>(None, "body_get_material", of_face::<$D>(body, shape, face_index))?
            }

            /// Like `body_get_material`, for the face that is nearest to a global position. It serves where Godot
            /// gives no `face_index`: for height maps, in 2D, and for contacts. Needs Impetus.
            #[func]
            fn body_get_material_at(body: Rid, shape: i64, position: $Vector) -> Option<Gd<ImpetusMaterial>> {
                let result = at_position::<$D>(body, shape, Bridge::import(position));
                reported::<Self, _>(None, "body_get_material_at", result)?
            }

            /// What a character stands on, for footsteps; `null` in the air, or if that is no `ImpetusMaterial`.
            /// Needs Impetus.
            #[func]
            fn body_get_floor_material(character: Option<Gd<$Character>>) -> Option<Gd<ImpetusMaterial>> {
                let find = || {
                    require_impetus::<$D>()?;
                    let mut character = character.ok_or_else(|| ApiError::new("the character is null"))?;
                    require(character.is_inside_tree(), "the character is not in the scene tree")?;
                    let (hit, margin) = ($Collision::new_gd(), character.get_safe_margin());
                    let down = character.get_floor_normal()
                        * -real::from_f32(character.get_floor_snap_length() + FLOOR_MARGINS * margin);
                    let from = character.get_global_transform();
                    if !(character.is_on_floor()
                        && character.test_move_ex(from, down).collision(&hit).safe_margin(margin).done())
                    {
                        return Ok(None);
                    }
                    let shape = hit.get_collider_shape_index().into();
                    at_position::<$D>(hit.get_collider_rid(), shape, Bridge::import(hit.get_position()))
                };
                reported::<Self, _>(None, "body_get_floor_material", find())?
            }
        }
    };
}

functions!(Impetus2D, D2, Vector2, CharacterBody2D, KinematicCollision2D);
functions!(Impetus3D, D3, Vector3, CharacterBody3D, KinematicCollision3D);
