//! Lets the library load in a Godot that was built without some of its optional modules.
//!
//! gdext looks up every method of every class as it starts, and panics on one that is missing. A class that
//! does not exist has no objects to call a method on, so any pointer will do for its methods.

use std::ffi::{CStr, c_char};
use std::mem::transmute;
use std::ptr;
use std::sync::OnceLock;

use godot::sys;

type Function = sys::GDExtensionInterfaceFunctionPtr;
type Name = sys::GDExtensionConstStringNamePtr;
type FindMethod = unsafe extern "C" fn(Name, Name, sys::GDExtensionInt) -> sys::GDExtensionMethodBindPtr;
type FindClass = unsafe extern "C" fn(Name) -> *mut std::ffi::c_void;

const FIND_METHOD: &CStr = c"classdb_get_method_bind";

static GODOTS_LOOKUP: OnceLock<unsafe extern "C" fn(*const c_char) -> Function> = OnceLock::new();

unsafe extern "C" {
    /// gdext's own entry point, which `entry.rs` names.
    fn impetus_start_gdext(
        lookup: sys::GDExtensionInterfaceGetProcAddress,
        library: sys::GDExtensionClassLibraryPtr,
        initialization: *mut sys::GDExtensionInitialization,
    ) -> sys::GDExtensionBool;
}

/// The entry symbol of `impetus.gdextension`.
#[unsafe(no_mangle)]
unsafe extern "C" fn gdext_rust_init(
    lookup: sys::GDExtensionInterfaceGetProcAddress,
    library: sys::GDExtensionClassLibraryPtr,
    initialization: *mut sys::GDExtensionInitialization,
) -> sys::GDExtensionBool {
    // SAFETY: these are Godot's arguments, with a lookup that keeps the contract of its own.
    unsafe { impetus_start_gdext(forgive_absent_classes(lookup), library, initialization) }
}

/// What gdext should use in place of Godot's `get_proc_address`.
fn forgive_absent_classes(
    lookup: sys::GDExtensionInterfaceGetProcAddress,
) -> sys::GDExtensionInterfaceGetProcAddress {
    let lookup = lookup?;
    GODOTS_LOOKUP.get_or_init(|| lookup);
    Some(find_function)
}

fn godots(name: &CStr) -> Function {
    // SAFETY: Godot's function takes any C string.
    unsafe { GODOTS_LOOKUP.get()?(name.as_ptr()) }
}

unsafe extern "C" fn find_function(name: *const c_char) -> Function {
    // SAFETY: gdext passes a C string, and casts the result to the type that goes with that name.
    unsafe {
        let name = CStr::from_ptr(name);
        if name == FIND_METHOD { transmute::<FindMethod, Function>(find_method) } else { godots(name) }
    }
}

unsafe extern "C" fn find_method(
    class: Name,
    method: Name,
    hash: sys::GDExtensionInt,
) -> sys::GDExtensionMethodBindPtr {
    // SAFETY: these are the types of Godot's two functions, and the names are gdext's, passed on.
    unsafe {
        let find_class = transmute::<Function, Option<FindClass>>(godots(c"classdb_get_class_tag"));
        match transmute::<Function, Option<FindMethod>>(godots(FIND_METHOD)) {
            _ if find_class.is_some_and(|find| find(class).is_null()) => ptr::without_provenance(1),
            Some(find) => find(class, method, hash),
            None => ptr::null(),
        }
    }
}
