//! The Godot types that can be read and written as bytes.

#![allow(unsafe_code)]

use godot::builtin::{Aabb, Basis, Rid, Transform2D, Transform3D, VariantType, Vector2, Vector3};
use godot::meta::{FromGodot, ToGodot};

/// A Godot type that raw calls pass as it lies in memory, and that owns nothing.
///
/// # Safety
/// The type must have the layout that Godot's raw calls give to values of `TYPE`.
pub unsafe trait Plain: Copy + ToGodot + FromGodot + Send + Sync + 'static {
    const TYPE: VariantType;
    /// What a failed call returns.
    const DEFAULT: Self;
}

macro_rules! plain {
    ($($type:ty: $variant:ident = $default:expr;)*) => {$(
        // SAFETY: gdext declares the same layout for this type.
        unsafe impl Plain for $type {
            const TYPE: VariantType = VariantType::$variant;
            const DEFAULT: Self = $default;
        }
    )*};
}

plain! {
    bool: BOOL = false;
    i64: INT = 0;
    f64: FLOAT = 0.0;
    Rid: RID = Rid::Invalid;
    Vector2: VECTOR2 = Vector2::ZERO;
    Vector3: VECTOR3 = Vector3::ZERO;
    Basis: BASIS = Basis::IDENTITY;
    Aabb: AABB = Aabb::new(Vector3::ZERO, Vector3::ZERO);
    Transform2D: TRANSFORM2D = Transform2D::IDENTITY;
    Transform3D: TRANSFORM3D = Transform3D::IDENTITY;
}
