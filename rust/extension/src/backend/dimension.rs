//! What differs between Godot's two physics servers.

use std::cell::Cell;
use std::sync::LazyLock;
use std::thread::LocalKey;

use godot::builtin::{PackedArray, Variant, Vector2, Vector3};
use godot::meta::PackedElement;
use impetus_dynamics::Simulate;
use impetus_geometry::{D2, D3};
use parking_lot::{RwLockReadGuard, RwLockWriteGuard};

use super::{Backend, GodotServer, ShapeType, Synced, shapes};
use crate::bridge::{Bridge, BridgeTransform, Coordinates, import_packed};
use crate::dispatch::Locked;
use crate::report::Result;
use crate::settings;

/// A dimension as Godot knows it. Its vectors, angular values, inertias and transforms are all [`Bridge`]s.
pub trait GodotDimension:
    Simulate<Vector: Bridge<Godot = <Self as GodotDimension>::GodotVector>, Angular: Bridge, Inertia: Bridge>
    + BridgeTransform
{
    type GodotVector: Coordinates + PackedElement;

    /// As in class names: "2D" or "3D".
    const SUFFIX: &str;
    const SHAPE_TYPES: &[ShapeType<Self>];
    /// The project setting behind each value of Godot's `SpaceParameter`.
    const SPACE_SETTINGS: &[&str];
    /// Of a new area or space.
    const DEFAULT_ANGULAR_DAMP: f32;
    /// How many values Godot's `AreaParameter` has. Those for wind come last.
    const AREA_PARAMETERS: i32;

    /// How many of Godot's units make a metre.
    fn length_unit() -> f32;

    fn backend() -> &'static Backend<Self>;

    /// The body whose callbacks this thread is running.
    fn synced() -> &'static LocalKey<Cell<Option<Synced<Self>>>>;

    /// Whether Impetus is the engine that runs this dimension.
    #[inline]
    fn is_selected() -> bool {
        Self::backend().is_selected()
    }

    /// Locks the server for reading, which many threads can do at once.
    ///
    /// While a guard lives, nothing may lock the server again or run scripts. Calling a callable, emitting
    /// a signal, logging and dropping a variant can all run scripts.
    #[inline]
    fn server() -> Locked<RwLockReadGuard<'static, GodotServer<Self>>> {
        Self::backend().read()
    }

    /// Locks the server for writing, on the same terms as [`Self::server`].
    #[inline]
    fn server_mut() -> Locked<RwLockWriteGuard<'static, GodotServer<Self>>> {
        Self::backend().write()
    }

    /// Accepts a packed array, or a plain array of vectors.
    fn import_points(points: &Variant) -> Result<Vec<Self::Vector>> {
        let points: PackedArray<Self::GodotVector> = import_packed(points)?;
        Ok(points.as_slice().iter().map(|&point| Bridge::import(point)).collect())
    }
}

impl GodotDimension for D2 {
    type GodotVector = Vector2;

    const SUFFIX: &str = "2D";
    const SHAPE_TYPES: &[ShapeType<Self>] = shapes::d2::TYPES;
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

    fn length_unit() -> f32 {
        settings::pixels_per_metre()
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

impl GodotDimension for D3 {
    type GodotVector = Vector3;

    const SUFFIX: &str = "3D";
    const SHAPE_TYPES: &[ShapeType<Self>] = shapes::d3::TYPES;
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
