//! What bodies and areas have in common: a space, shapes, layers and an owner.

use impetus_dynamics::Filter;
use impetus_geometry::Transform;
use impetus_server::{Handle, Kind};

use super::{Tables, index};
use crate::backend::GodotDimension;
use crate::dispatch::{Method, methods};
use crate::report::Result;

/// A RID that is to be a body's, or with `AREA` an area's.
#[derive(Clone, Copy)]
pub struct ObjectRid<const AREA: bool>(Handle);

impl<const AREA: bool> ObjectRid<AREA> {
    #[inline]
    pub fn checked(self) -> Result<Handle> {
        Ok(self.0.of_kind(if AREA { Kind::Area } else { Kind::Body })?)
    }
}

impl<const AREA: bool> crate::bridge::Bridge for ObjectRid<AREA> {
    type Godot = godot::builtin::Rid;

    #[inline]
    fn import(rid: Self::Godot) -> Self {
        Self(Handle::import(rid))
    }

    #[inline]
    fn export(self) -> Self::Godot {
        self.0.export()
    }
}

pub fn tables<D: GodotDimension>() -> Tables {
    let mut server = shared::<D, false>("body");
    server.extend(shared::<D, true>("area"));
    let body_state = methods![
        "set_collision_layer" => set_collision_layer::<D, false>,
        "get_collision_layer" => get_collision_layer::<D, false>,
        "set_collision_mask" => set_collision_mask::<D, false>,
        "get_collision_mask" => get_collision_mask::<D, false>,
    ];
    Tables { server, body_state, ..Tables::default() }
}

fn shared<D: GodotDimension, const AREA: bool>(prefix: &str) -> Vec<Method> {
    macro_rules! prefixed {
        ($($function:ident),* $(,)?) => {
            vec![$(Method::new(format!("{prefix}_{}", stringify!($function)), $function::<D, AREA>)),*]
        };
    }
    prefixed![
        set_space,
        get_space,
        add_shape,
        set_shape,
        set_shape_transform,
        set_shape_disabled,
        get_shape_count,
        get_shape,
        get_shape_transform,
        remove_shape,
        clear_shapes,
        attach_object_instance_id,
        get_object_instance_id,
        set_collision_layer,
        get_collision_layer,
        set_collision_mask,
        get_collision_mask,
    ]
}

fn set_space<D: GodotDimension, const AREA: bool>(object: ObjectRid<AREA>, space: Handle) -> Result {
    Ok(D::server_mut().set_space(object.checked()?, space)?)
}

fn get_space<D: GodotDimension, const AREA: bool>(object: ObjectRid<AREA>) -> Result<Handle> {
    Ok(D::server().object(object.checked()?)?.space())
}

fn add_shape<D: GodotDimension, const AREA: bool>(
    object: ObjectRid<AREA>,
    shape: Handle,
    transform: Transform<D>,
    disabled: bool,
) -> Result {
    Ok(D::server_mut().add_shape(object.checked()?, shape, transform, disabled)?)
}

fn set_shape<D: GodotDimension, const AREA: bool>(
    object: ObjectRid<AREA>,
    slot: i32,
    shape: Handle,
) -> Result {
    Ok(D::server_mut().set_shape(object.checked()?, index(slot)?, shape)?)
}

fn set_shape_transform<D: GodotDimension, const AREA: bool>(
    object: ObjectRid<AREA>,
    slot: i32,
    transform: Transform<D>,
) -> Result {
    Ok(D::server_mut().get_mut(object.checked()?)?.set_shape_transform(index(slot)?, transform)?)
}

fn set_shape_disabled<D: GodotDimension, const AREA: bool>(
    object: ObjectRid<AREA>,
    slot: i32,
    disabled: bool,
) -> Result {
    Ok(D::server_mut().get_mut(object.checked()?)?.set_shape_disabled(index(slot)?, disabled)?)
}

fn get_shape_count<D: GodotDimension, const AREA: bool>(object: ObjectRid<AREA>) -> Result<i32> {
    Ok(D::server().get(object.checked()?)?.collider().slots().len() as i32)
}

fn get_shape<D: GodotDimension, const AREA: bool>(object: ObjectRid<AREA>, slot: i32) -> Result<Handle> {
    Ok(Handle(D::server().get(object.checked()?)?.slot(index(slot)?)?.handle))
}

fn get_shape_transform<D: GodotDimension, const AREA: bool>(
    object: ObjectRid<AREA>,
    slot: i32,
) -> Result<Transform<D>> {
    Ok(D::server().get(object.checked()?)?.slot(index(slot)?)?.transform)
}

fn remove_shape<D: GodotDimension, const AREA: bool>(object: ObjectRid<AREA>, slot: i32) -> Result {
    Ok(D::server_mut().remove_shape(object.checked()?, index(slot)?)?)
}

fn clear_shapes<D: GodotDimension, const AREA: bool>(object: ObjectRid<AREA>) -> Result {
    Ok(D::server_mut().clear_shapes(object.checked()?)?)
}

/// A space counts as an area here, and a soft body as a body.
fn attach_object_instance_id<D: GodotDimension, const AREA: bool>(
    object: ObjectRid<AREA>,
    id: u64,
) -> Result {
    let mut server = D::server_mut();
    match object.0.kind() {
        Some(Kind::Space) if AREA => server.space_mut(object.0)?.host.instance = id,
        Some(Kind::SoftBody) if !AREA => server.get_mut(object.0)?.set_instance(id),
        _ => server.get_mut(object.checked()?)?.set_instance(id),
    }
    Ok(())
}

fn get_object_instance_id<D: GodotDimension, const AREA: bool>(object: ObjectRid<AREA>) -> Result<u64> {
    let server = D::server();
    Ok(match object.0.kind() {
        Some(Kind::Space) if AREA => server.space(object.0)?.host.instance,
        Some(Kind::SoftBody) if !AREA => server.get(object.0)?.tag().instance,
        _ => server.get(object.checked()?)?.tag().instance,
    })
}

fn set_collision_layer<D: GodotDimension, const AREA: bool>(object: ObjectRid<AREA>, layer: u32) -> Result {
    refilter::<D>(object.checked()?, |filter| Filter { layer, ..filter })
}

fn get_collision_layer<D: GodotDimension, const AREA: bool>(object: ObjectRid<AREA>) -> Result<u32> {
    Ok(super::puppet::layers_when_met(D::server().get(object.checked()?)?.params().filter.layer))
}

fn set_collision_mask<D: GodotDimension, const AREA: bool>(object: ObjectRid<AREA>, mask: u32) -> Result {
    refilter::<D>(object.checked()?, |filter| Filter { mask, ..filter })
}

fn get_collision_mask<D: GodotDimension, const AREA: bool>(object: ObjectRid<AREA>) -> Result<u32> {
    Ok(D::server().get(object.checked()?)?.params().filter.mask)
}

fn refilter<D: GodotDimension>(object: Handle, change: impl FnOnce(Filter) -> Filter) -> Result {
    let mut server = D::server_mut();
    let mut object = server.get_mut(object)?;
    object.set_filter(change(object.params().filter));
    Ok(())
}

/// The two servers have different names for this.
pub fn set_pickable<D: GodotDimension, const AREA: bool>(object: ObjectRid<AREA>, pickable: bool) -> Result {
    D::server_mut().get_mut(object.checked()?)?.set_pickable(pickable);
    Ok(())
}
