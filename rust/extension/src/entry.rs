//! What Godot calls as it loads and unloads the library.

#![allow(unsafe_code)]

use godot::init::{ExtensionLibrary, InitLevel, InitStage, gdextension};

use crate::registration;

/// Godot reaches it through `dispatch/trimmed_godot`.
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
