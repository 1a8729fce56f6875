//! What only the 2D server has.

mod bodies;
mod collide;
mod joints;
mod queries;
mod shapes;

use std::cell::Cell;
use std::sync::LazyLock;
use std::thread::LocalKey;

use glam::Mat2;
use godot::builtin::{Transform2D, Vector2};
use impetus_geometry::{D2, Transform};

use super::{ShapeType, Synced, Tables};
use crate::backend::Backend;
use crate::bridge::Bridge;
use crate::dimension::GodotDimension;

impl GodotDimension for D2 {
    type GodotVector = Vector2;
    type GodotTransform = Transform2D;

    const SUFFIX: &str = "2D";
    const SHAPE_TYPES: &[ShapeType<Self>] = shapes::TYPES;
    const SPACE_SETTINGS: &[&str] = &[
        "physics/2d/solver/contact_recycle_radius",
        "physics/2d/solver/contact_max_separation",
        "physics/2d/solver/contact_max_allowed_penetration",
        "physics/2d/solver/default_contact_bias",
        "physics/2d/sleep_threshold_linear",
        "physics/2d/sleep_threshold_angular",
        "physics/2d/time_before_sleep",
        "physics/2d/solver/default_constraint_bias",
        "physics/2d/solver/solver_iterations",
    ];
    const DEFAULT_ANGULAR_DAMP: f32 = 1.0;
    const AREA_PARAMETERS: i32 = 10;

    fn tables() -> Tables {
        Tables::merge([bodies::tables(), joints::tables(), collide::tables(), queries::tables()])
    }

    #[inline]
    fn import_transform(transform: Transform2D) -> Transform<Self> {
        let [x, y, origin] = [transform.a, transform.b, transform.origin].map(Bridge::import);
        Transform { basis: Mat2::from_cols(x, y), origin }
    }

    #[inline]
    fn export_transform(Transform { basis, origin }: Transform<Self>) -> Transform2D {
        Transform2D::from_cols(basis.x_axis.export(), basis.y_axis.export(), origin.export())
    }

    fn length_unit() -> f32 {
        crate::settings::pixels_per_metre()
    }

    #[inline]
    fn backend() -> &'static Backend<Self> {
        static BACKEND: LazyLock<Backend<D2>> = LazyLock::new(Backend::default);
        &BACKEND
    }

    #[inline]
    fn synced() -> &'static LocalKey<Cell<Option<Synced<Self>>>> {
        thread_local!(static SYNCED: Cell<Option<Synced<D2>>> = const { Cell::new(None) });
        &SYNCED
    }
}
