//! Stands in for the methods that Godot lacks, or has only with another signature than in 4.4.

use std::ffi::CStr;
use std::ptr;

use godot::global::godot_error;
use godot::sys::{
    self, GDExtensionConstTypePtr as Argument, GDExtensionInt as Hash, GDExtensionMethodBindPtr as Method,
    GDExtensionTypePtr as Slot,
};

use super::quiet::quietly;
use super::{Function, Name, classes, deprecated};

type Find = sys::GDExtensionInterfaceClassdbGetMethodBind;
type FindBuiltin = sys::GDExtensionInterfaceVariantGetPtrBuiltinMethod;
type Call = sys::GDExtensionInterfaceObjectMethodBindPtrcall;

/// What looking up such a method gives. It must not reach Godot.
pub const ABSENT: Method = ptr::without_provenance(1);

pub(super) fn replacement(name: &CStr) -> Function {
    match name.to_bytes() {
        b"classdb_get_method_bind" => offer!(find as Find),
        b"variant_get_ptr_builtin_method" => offer!(find_builtin as FindBuiltin),
        // In any other build, a method is missing only together with the objects that it is for.
        b"object_method_bind_ptrcall" if deprecated::are_absent() => offer!(call as Call),
        _ => None,
    }
}

unsafe extern "C" fn find(class: Name, method: Name, hash: Hash) -> Method {
    // SAFETY: that is the type of Godot's function, and the names are passed on.
    let found = unsafe {
        let find = godots!(c"classdb_get_method_bind" as Find).filter(|_| classes::exists(class));
        find.map(|find| quietly(|| find(class, method, hash)))
    };
    found.filter(|method| !method.is_null()).unwrap_or(ABSENT)
}

unsafe extern "C" fn call(
    method: Method,
    object: sys::GDExtensionObjectPtr,
    given: *const Argument,
    result: Slot,
) {
    // SAFETY: that is the type of Godot's function, and the arguments are passed on.
    unsafe {
        match godots!(c"object_method_bind_ptrcall" as Call) {
            Some(call) if method != ABSENT => call(method, object, given, result),
            _ => refuse(),
        }
    }
}

unsafe extern "C" fn find_builtin(
    kind: sys::GDExtensionVariantType,
    method: Name,
    hash: Hash,
) -> sys::GDExtensionPtrBuiltInMethod {
    unsafe extern "C" fn absent(_: Slot, _: *const Argument, _: Slot, _: i32) {
        refuse();
    }
    // SAFETY: that is the type of Godot's function, and the name is passed on.
    unsafe {
        let find = godots!(c"variant_get_ptr_builtin_method" as FindBuiltin)?;
        quietly(|| find(kind, method, hash)).or(Some(absent))
    }
}

#[cold]
fn refuse() {
    godot_error!(
        "Impetus needs a method that this Godot was built without (deprecated=no); please report this."
    );
}
