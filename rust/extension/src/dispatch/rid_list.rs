//! Arrays of RIDs as parameters of script functions.

use godot::builtin::{AnyArray, Array, Rid};
use godot::meta::conv::ByValue;
use godot::meta::error::ConvertError;
use godot::meta::shape::GodotShape;
use godot::meta::{FromGodot, GodotConvert, GodotImmutable, ToGodot};
use godot::sys::{self, GodotFfi, interface_fn};
use impetus_server::Handle;

/// An `Array[RID]` that, like those of Godot's own methods, may also be given untyped.
#[derive(Clone, Debug)]
pub struct RidList(AnyArray);

impl RidList {
    pub fn empty() -> Self {
        Self(Array::<Rid>::new().into_read_only().upcast_any_array())
    }

    /// What is not a RID becomes an invalid one. Converting an object can run scripts.
    ///
    /// gdext's own iterator copies each variant, which costs more than the rest of a batch.
    pub fn handles(&self) -> Vec<Handle> {
        let read = |index| {
            let mut handle = Handle::NONE;
            // SAFETY: Godot checks the index, and converts a variant of any type to the 64 bits of a RID.
            unsafe {
                let element = interface_fn!(array_operator_index_const)(self.0.sys(), index);
                if !element.is_null() {
                    sys::builtin_fn!(rid_from_variant)(std::ptr::from_mut(&mut handle.0).cast(), element);
                }
            }
            handle
        };
        (0..self.0.len() as i64).map(read).collect()
    }
}

impl GodotConvert for RidList {
    type Via = AnyArray;

    fn godot_shape() -> GodotShape {
        Array::<Rid>::godot_shape()
    }
}

impl FromGodot for RidList {
    fn try_from_godot(array: AnyArray) -> Result<Self, ConvertError> {
        Ok(Self(array))
    }
}

impl ToGodot for RidList {
    type Pass = ByValue;

    fn to_godot(&self) -> AnyArray {
        self.0.clone()
    }
}

// SAFETY: nothing changes the array through this type, and the only default value is read-only.
unsafe impl GodotImmutable for RidList {}
