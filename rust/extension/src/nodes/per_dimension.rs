//! Statics that exist once for each dimension, which Rust's generics cannot declare.

/// Declares a function that locks its dimension's own value, which starts as the default.
///
/// No guard may be held while a script can run.
macro_rules! per_dimension {
    ($visibility:vis fn $name:ident<$D:ident $(: $Bound:ident)?>() -> $State:ty) => {
        $visibility fn $name<$D: impetus_geometry::Dimension $(+ $Bound)?>() -> parking_lot::MutexGuard<'static, $State> {
            use std::any::{Any, TypeId};
            use std::sync::LazyLock;

            use impetus_geometry::{D2, D3};
            use parking_lot::Mutex;

            #[allow(dead_code, reason = "a state need not name its dimension")]
            let state: &dyn Any = if TypeId::of::<$D>() == TypeId::of::<D2>() {
                type $D = D2;
                static STATE: LazyLock<Mutex<$State>> = LazyLock::new(Mutex::default);
                &*STATE
            } else {
                type $D = D3;
                static STATE: LazyLock<Mutex<$State>> = LazyLock::new(Mutex::default);
                &*STATE
            };
            state.downcast_ref::<Mutex<$State>>().expect("there are two dimensions").lock()
        }
    };
}
pub(super) use per_dimension;
