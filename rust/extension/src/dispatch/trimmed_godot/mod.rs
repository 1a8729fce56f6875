//! Lets the library load in a Godot that was built without optional modules, without a dimension, or without
//! deprecated methods.
//!
//! As it starts, gdext looks up every function and method of Godot 4.4 and registers every class, and it panics
//! on the first that fails. So it is given an interface in which nothing is missing.

/// Godot's own function of that name and type, if it has one.
macro_rules! godots {
    ($name:literal as $Type:ty) => {{
        static FOUND: std::sync::OnceLock<super::Function> = std::sync::OnceLock::new();
        std::mem::transmute::<super::Function, Option<$Type>>(*FOUND.get_or_init(|| super::look_up($name)))
    }};
}

/// One of our functions as the interface hands it out, once the compiler has checked its type.
macro_rules! offer {
    ($function:ident as $Type:ty) => {
        // SAFETY: gdext casts it back to the type that goes with the name that it asked for.
        unsafe { std::mem::transmute::<$Type, super::Function>($function) }
    };
}

mod classes;
mod deprecated;
mod methods;
mod quiet;

use std::ffi::{CStr, c_char};
use std::sync::OnceLock;

use godot::sys;

pub use classes::has_class;
pub use methods::ABSENT;

type Function = sys::GDExtensionInterfaceFunctionPtr;
type Name = sys::GDExtensionConstStringNamePtr;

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
    let Some(lookup) = lookup else { return sys::conv::SYS_FALSE };
    GODOTS_LOOKUP.get_or_init(|| lookup);
    // SAFETY: these are Godot's arguments, with a lookup that keeps the contract of its own.
    unsafe { impetus_start_gdext(Some(find_function), library, initialization) }
}

fn look_up(name: &CStr) -> Function {
    // SAFETY: Godot's function takes any C string.
    unsafe { GODOTS_LOOKUP.get()?(name.as_ptr()) }
}

unsafe extern "C" fn find_function(name: *const c_char) -> Function {
    // SAFETY: gdext passes a C string.
    let name = unsafe { CStr::from_ptr(name) };
    let ours = classes::replacement(name).or_else(|| methods::replacement(name));
    ours.or_else(|| deprecated::replacement(name)).or_else(|| look_up(name))
}
