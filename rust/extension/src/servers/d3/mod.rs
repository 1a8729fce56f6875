//! What only the 3D server has.

mod bodies;
mod joints;
mod queries;
mod shapes;
mod soft_bodies;
mod soft_meshes;

use std::cell::Cell;
use std::sync::LazyLock;
use std::thread::LocalKey;

use godot::builtin::{Transform3D, Vector3};
use impetus_geometry::{D3, Transform};

pub(super) use self::soft_meshes::Drawn;
use super::{ShapeType, Synced, Tables};
use crate::backend::Backend;
use crate::bridge::Bridge;
use crate::dimension::GodotDimension;

impl GodotDimension for D3 {
    type GodotVector = Vector3;
    type GodotTransform = Transform3D;

    const SUFFIX: &str = "3D";
    const SHAPE_TYPES: &[ShapeType<Self>] = shapes::TYPES;
    const SPACE_SETTINGS: &[&str] = &[
        "physics/3d/solver/contact_recycle_radius",
        "physics/3d/solver/contact_max_separation",
        "physics/3d/solver/contact_max_allowed_penetration",
        "physics/3d/solver/default_contact_bias",
        "physics/3d/sleep_threshold_linear",
        "physics/3d/sleep_threshold_angular",
        "physics/3d/time_before_sleep",
        "physics/3d/solver/solver_iterations",
    ];
    const DEFAULT_ANGULAR_DAMP: f32 = 0.1;
    const AREA_PARAMETERS: i32 = 14;

    fn tables() -> Tables {
        Tables::merge([
            bodies::tables(),
            joints::tables(),
            queries::tables(),
            shapes::tables(),
            soft_bodies::tables(),
            soft_meshes::tables(),
        ])
    }

    #[inline]
    fn import_transform(transform: Transform3D) -> Transform<Self> {
        Transform { basis: Bridge::import(transform.basis), origin: Bridge::import(transform.origin) }
    }

    #[inline]
    fn export_transform(transform: Transform<Self>) -> Transform3D {
        Transform3D::new(transform.basis.export(), transform.origin.export())
    }

    fn length_unit() -> f32 {
        1.0
    }

    #[inline]
    fn backend() -> &'static Backend<Self> {
        static BACKEND: LazyLock<Backend<D3>> = LazyLock::new(Backend::default);
        &BACKEND
    }

    #[inline]
    fn synced() -> &'static LocalKey<Cell<Option<Synced<Self>>>> {
        thread_local!(static SYNCED: Cell<Option<Synced<D3>>> = const { Cell::new(None) });
        &SYNCED
    }
}
