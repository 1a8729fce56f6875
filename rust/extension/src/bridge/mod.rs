//! Conversions between the engine's values and Godot's.

mod plain;

use glam::{Mat2, Mat3, Vec2, Vec3};
use godot::builtin::{Aabb, Basis, PackedArray, Rid, Transform2D, Transform3D, Variant, Vector2, Vector3};
use godot::meta::{PackedElement, ToGodot};
use impetus_geometry::{D2, D3, Dimension, Transform};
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
    Vec2 => Vector2: |vector| Vec2::new(vector.x, vector.y), |vector| Vector2::new(vector.x, vector.y);
    Vec3 => Vector3:
        |vector| Vec3::new(vector.x, vector.y, vector.z),
        |vector| Vector3::new(vector.x, vector.y, vector.z);
    Mat3 => Basis:
        |basis| Mat3::from_cols(Vec3::import(basis.col_a()), Vec3::import(basis.col_b()), Vec3::import(basis.col_c())),
        |matrix| Basis::from_cols(matrix.x_axis.export(), matrix.y_axis.export(), matrix.z_axis.export());
    impetus_geometry::Aabb<D3> => Aabb:
        |bounds| Self { min: Vec3::import(bounds.position), max: Vec3::import(bounds.end()) },
        |bounds| Aabb::new(bounds.min.export(), (bounds.max - bounds.min).export());
}

/// Makes `Transform<Self>` a [`Bridge`] in code that is generic over the dimension.
pub trait BridgeTransform: Dimension {
    type GodotTransform: Plain;

    fn import_transform(transform: Self::GodotTransform) -> Transform<Self>;

    fn export_transform(transform: Transform<Self>) -> Self::GodotTransform;
}

impl BridgeTransform for D2 {
    type GodotTransform = Transform2D;

    #[inline]
    fn import_transform(transform: Transform2D) -> Transform<Self> {
        let [x, y, origin] = [transform.a, transform.b, transform.origin].map(Bridge::import);
        Transform { basis: Mat2::from_cols(x, y), origin }
    }

    #[inline]
    fn export_transform(Transform { basis, origin }: Transform<Self>) -> Transform2D {
        Transform2D::from_cols(basis.x_axis.export(), basis.y_axis.export(), origin.export())
    }
}

impl BridgeTransform for D3 {
    type GodotTransform = Transform3D;

    #[inline]
    fn import_transform(transform: Transform3D) -> Transform<Self> {
        Transform { basis: Bridge::import(transform.basis), origin: Bridge::import(transform.origin) }
    }

    #[inline]
    fn export_transform(transform: Transform<Self>) -> Transform3D {
        Transform3D::new(transform.basis.export(), transform.origin.export())
    }
}

impl<D: BridgeTransform> Bridge for Transform<D> {
    type Godot = D::GodotTransform;

    #[inline]
    fn import(transform: D::GodotTransform) -> Self {
        D::import_transform(transform)
    }

    #[inline]
    fn export(self) -> D::GodotTransform {
        D::export_transform(self)
    }
}

/// Also converts a plain array.
pub fn import_packed<T: PackedElement>(variant: &Variant) -> Result<PackedArray<T>> {
    variant.try_to_relaxed().map_err(|_| ApiError::wrong_type(T::VARIANT_TYPE, variant))
}
