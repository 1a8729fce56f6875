//! Conversions between the engine's values and Godot's.

use glam::{Mat3, Vec2, Vec3};
use godot::builtin::{Aabb, Basis, PackedArray, Rid, Variant, Vector2, Vector3};
use godot::meta::{PackedElement, ToGodot};
use impetus_geometry::{D3, Transform};
use impetus_server::Handle;

use crate::dimension::GodotDimension;
use crate::dispatch::Plain;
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

impl<D: GodotDimension> Bridge for Transform<D> {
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
