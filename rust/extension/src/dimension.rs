//! What differs between Godot's two physics servers.

use std::cell::Cell;
use std::thread::LocalKey;

use godot::builtin::{PackedArray, Variant};
use godot::meta::PackedElement;
use impetus_dynamics::Simulate;
use impetus_geometry::Transform;
use parking_lot::{RwLockReadGuard, RwLockWriteGuard};

use crate::backend::{Backend, GodotServer};
use crate::bridge::Bridge;
use crate::dispatch::Plain;
use crate::report::Result;
use crate::servers::{ShapeType, Synced, Tables};

/// A dimension as Godot knows it. Its vectors, angular values, inertias and transforms are all [`Bridge`]s.
pub trait GodotDimension:
    Simulate<Vector: Bridge<Godot = <Self as GodotDimension>::GodotVector>, Angular: Bridge, Inertia: Bridge>
{
    type GodotVector: Plain + PackedElement;
    type GodotTransform: Plain;

    /// As in class names: "2D" or "3D".
    const SUFFIX: &str;
    const SHAPE_TYPES: &[ShapeType<Self>];
    /// The project setting behind each value of Godot's `SpaceParameter`.
    const SPACE_SETTINGS: &[&str];
    /// Of a new area or space.
    const DEFAULT_ANGULAR_DAMP: f32;
    /// How many values Godot's `AreaParameter` has. Those for wind come last.
    const AREA_PARAMETERS: i32;

    fn import_transform(transform: Self::GodotTransform) -> Transform<Self>;

    fn export_transform(transform: Transform<Self>) -> Self::GodotTransform;

    /// How many of Godot's units make a metre.
    fn length_unit() -> f32;

    /// The virtuals that are particular to this dimension.
    fn tables() -> Tables;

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
    fn server() -> RwLockReadGuard<'static, GodotServer<Self>> {
        Self::backend().read()
    }

    /// Locks the server for writing, on the same terms as [`Self::server`].
    #[inline]
    fn server_mut() -> RwLockWriteGuard<'static, GodotServer<Self>> {
        Self::backend().write()
    }

    /// Accepts a packed array, or a plain array of vectors.
    fn import_points(points: &Variant) -> Result<Vec<Self::Vector>> {
        let points: PackedArray<Self::GodotVector> = crate::bridge::import_packed(points)?;
        Ok(points.as_slice().iter().map(|&point| Bridge::import(point)).collect())
    }
}
