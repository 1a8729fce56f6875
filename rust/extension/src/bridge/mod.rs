//! Conversions between the engine's values and Godot's.

mod plain;

use glam::{Mat2, Mat3, Vec2, Vec3};
use godot::builtin::{
    Aabb, Basis, PackedArray, RealConv, Rid, Transform2D, Transform3D, Variant, Vector2, Vector3, real,
};
use godot::meta::{PackedElement, ToGodot};
use impetus_geometry::{
    D2, D3, Dimension, DoublePoint, HAS_DOUBLES, Position, Transform, Vector, WorldAabb, WorldPoint,
};
use impetus_server::Handle;

pub use self::plain::Plain;
use crate::report::{ApiError, Result};

/// An engine value that has a twin in Godot.
pub trait Bridge: Copy + 'static {
    type Godot: Plain;

    fn import(value: Self::Godot) -> Self;

    fn export(self) -> Self::Godot;

    /// Accepts what GDScript would convert by itself, such as an int for a float.
    #[inline]
    fn import_variant(variant: &Variant) -> Result<Self> {
        let value = variant.try_to_relaxed().map_err(|_| ApiError::wrong_type(Self::Godot::TYPE, variant))?;
        Ok(Self::import(value))
    }

    #[inline]
    fn export_variant(self) -> Variant {
        self.export().to_variant()
    }
}

macro_rules! bridge {
    ($($ours:ty => $godot:ty: |$imported:ident| $import:expr, |$exported:ident| $export:expr;)*) => {$(
        impl Bridge for $ours {
            type Godot = $godot;

            #[inline]
            fn import($imported: $godot) -> Self {
                $import
            }

            #[inline]
            fn export(self) -> $godot {
                let $exported = self;
                $export
            }
        }
    )*};
}

bridge! {
    bool => bool: |value| value, |value| value;
    i32 => i64: |value| value.clamp(i32::MIN.into(), i32::MAX.into()) as i32, |value| value.into();
    u32 => i64: |bits| bits as u32, |bits| bits.into();
    u64 => i64: |id| id as u64, |id| id as i64;
    f32 => f64: |value| value as f32, |value| value.into();
    Handle => Rid: |rid| Handle(rid.to_u64()), |handle| Rid::new(handle.0);
    Vec2 => Vector2:
        |vector| Self::from_coordinates(vector.into_coordinates()),
        |vector| Vector2::new(real::from_f32(vector.x), real::from_f32(vector.y));
    Vec3 => Vector3:
        |vector| Self::from_coordinates(vector.into_coordinates()),
        |vector| Vector3::from_array(vector.to_array().map(real::from_f32));
    Mat3 => Basis:
        |basis| Mat3::from_cols(Vec3::import(basis.col_a()), Vec3::import(basis.col_b()), Vec3::import(basis.col_c())),
        |matrix| Basis::from_cols(matrix.x_axis.export(), matrix.y_axis.export(), matrix.z_axis.export());
    WorldAabb<D3> => Aabb:
        |bounds| Self::new(Bridge::import(bounds.position), Bridge::import(bounds.end())),
        |bounds| Aabb::new(bounds.min.export(), (bounds.max - bounds.min).export());
}

/// One of Godot's vectors, whose numbers have 32 bits or 64.
pub trait Coordinates: Plain {
    fn of(coordinates: [f64; 3]) -> Self;

    fn into_coordinates(self) -> [f64; 3];
}

impl Coordinates for Vector2 {
    #[inline]
    fn of([x, y, _]: [f64; 3]) -> Self {
        Self::new(real::from_f64(x), real::from_f64(y))
    }

    #[inline]
    fn into_coordinates(self) -> [f64; 3] {
        [self.x.as_f64(), self.y.as_f64(), 0.0]
    }
}

impl Coordinates for Vector3 {
    #[inline]
    fn of(coordinates: [f64; 3]) -> Self {
        Self::from_array(coordinates.map(real::from_f64))
    }

    #[inline]
    fn into_coordinates(self) -> [f64; 3] {
        self.to_array().map(real::as_f64)
    }
}

impl<V: Vector + Bridge<Godot: Coordinates>> Bridge for DoublePoint<V> {
    type Godot = V::Godot;

    #[inline]
    fn import(point: V::Godot) -> Self {
        Self::from_coordinates(point.into_coordinates())
    }

    #[inline]
    fn export(self) -> V::Godot {
        Coordinates::of(self.coordinates())
    }
}

/// Without doubles it only copies, so no float mode can change it.
#[inline]
fn export_point<V: Vector + Bridge<Godot: Coordinates>>(point: impl Position<V>) -> V::Godot {
    if HAS_DOUBLES { Coordinates::of(point.coordinates()) } else { point.rounded().export() }
}

/// One of Godot's vectors with all its bits, where a node must get it back unchanged.
pub type Exact<D> = WorldPoint<D>;

/// Likewise a transform: its origin, and then its axes.
pub type Columns<D> = [Exact<D>; 4];

/// Makes `Transform<Self, _>` a [`Bridge`] in code that is generic over the dimension.
pub trait BridgeTransform: Dimension {
    type GodotTransform: Plain;

    fn import_transform(transform: Self::GodotTransform) -> (Self::Matrix, [f64; 3]);

    fn export_transform(basis: Self::Matrix, origin: impl Position<Self::Vector>) -> Self::GodotTransform;

    fn columns(transform: Self::GodotTransform) -> Columns<Self>;

    fn from_columns(columns: Columns<Self>) -> Self::GodotTransform;
}

impl BridgeTransform for D2 {
    type GodotTransform = Transform2D;

    #[inline]
    fn import_transform(Transform2D { a, b, origin }: Transform2D) -> (Mat2, [f64; 3]) {
        (Mat2::from_cols(Bridge::import(a), Bridge::import(b)), origin.into_coordinates())
    }

    #[inline]
    fn export_transform(basis: Mat2, origin: impl Position<Self::Vector>) -> Transform2D {
        Transform2D::from_cols(basis.x_axis.export(), basis.y_axis.export(), export_point(origin))
    }

    fn columns(Transform2D { a, b, origin }: Transform2D) -> Columns<Self> {
        [origin, a, b, Vector2::ZERO].map(Bridge::import)
    }

    fn from_columns([origin, a, b, _]: Columns<Self>) -> Transform2D {
        Transform2D::from_cols(a.export(), b.export(), origin.export())
    }
}

impl BridgeTransform for D3 {
    type GodotTransform = Transform3D;

    #[inline]
    fn import_transform(transform: Transform3D) -> (Mat3, [f64; 3]) {
        (Bridge::import(transform.basis), transform.origin.into_coordinates())
    }

    #[inline]
    fn export_transform(basis: Mat3, origin: impl Position<Self::Vector>) -> Transform3D {
        Transform3D::new(basis.export(), export_point(origin))
    }

    fn columns(Transform3D { basis, origin }: Transform3D) -> Columns<Self> {
        [origin, basis.col_a(), basis.col_b(), basis.col_c()].map(Bridge::import)
    }

    fn from_columns([origin, a, b, c]: Columns<Self>) -> Transform3D {
        Transform3D::from_cols(a.export(), b.export(), c.export(), origin.export())
    }
}

impl<D: BridgeTransform, P: Position<D::Vector>> Bridge for Transform<D, P> {
    type Godot = D::GodotTransform;

    #[inline]
    fn import(transform: D::GodotTransform) -> Self {
        let (basis, origin) = D::import_transform(transform);
        Self { basis, origin: P::from_coordinates(origin) }
    }

    #[inline]
    fn export(self) -> D::GodotTransform {
        D::export_transform(self.basis, self.origin)
    }
}

/// Also converts a plain array.
pub fn import_packed<T: PackedElement>(variant: &Variant) -> Result<PackedArray<T>> {
    variant.try_to_relaxed().map_err(|_| ApiError::wrong_type(T::VARIANT_TYPE, variant))
}

/// Godot's arrays of `real_t` have 32 bits or 64.
pub fn import_floats(variant: &Variant) -> Result<Vec<f32>> {
    match variant.try_to::<PackedArray<f64>>() {
        Ok(doubles) => Ok(doubles.as_slice().iter().map(|&double| double as f32).collect()),
        Err(_) => Ok(import_packed::<f32>(variant)?.to_vec()),
    }
}
