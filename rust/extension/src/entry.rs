//! What Godot calls as it loads and unloads the library.

#![allow(unsafe_code)]

use godot::init::{ExtensionLibrary, InitLevel, InitStage, gdextension};
use godot::sys;

use crate::dispatch::forgive_absent_classes;
use crate::registration;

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

struct Library;

// SAFETY: the extension keeps to gdext's rules on threads and on the lifetime of objects.
#[gdextension(entry_symbol = impetus_start_gdext)]
unsafe impl ExtensionLibrary for Library {
    fn min_level() -> InitLevel {
        InitLevel::Servers
    }

    fn on_stage_init(stage: InitStage) {
        registration::start(stage);
    }

    fn on_stage_deinit(stage: InitStage) {
        registration::stop(stage);
    }
}
