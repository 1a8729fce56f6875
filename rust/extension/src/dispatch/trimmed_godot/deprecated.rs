//! Stands in for the functions of 4.4's interface that a later Godot has only with `deprecated=yes`.

use std::ffi::{CStr, c_char};
use std::sync::LazyLock;

use godot::sys;

use super::quiet::quietly;
use super::{Function, look_up};

/// gdext looks these up, and never calls them.
const UNUSED: [&CStr; 11] = [
    c"array_ref",
    c"callable_custom_create",
    c"classdb_construct_object",
    c"classdb_register_extension_class",
    c"classdb_register_extension_class2",
    c"classdb_register_extension_class3",
    c"mem_alloc",
    c"mem_free",
    c"mem_realloc",
    c"script_instance_create",
    c"script_instance_create2",
];

pub(super) fn are_absent() -> bool {
    static ABSENT: LazyLock<bool> = LazyLock::new(|| quietly(|| look_up(c"get_godot_version")).is_none());
    *ABSENT
}

pub(super) fn replacement(name: &CStr) -> Function {
    unsafe extern "C" fn unused() {}
    match name.to_bytes() {
        _ if !are_absent() => None,
        b"get_godot_version" => offer!(version as sys::GDExtensionInterfaceGetGodotVersion),
        _ => UNUSED.contains(&name).then_some(unused),
    }
}

/// `GDExtensionGodotVersion2`. gdext's own lacks the last field, which Godot writes.
#[repr(C)]
struct LongVersion {
    numbers: [u32; 4],
    status_build_and_hash: [*const c_char; 3],
    timestamp: u64,
    string: *const c_char,
}

unsafe extern "C" fn version(result: *mut sys::GDExtensionGodotVersion) {
    let status_build_and_hash = [c"".as_ptr(); 3];
    let mut long = LongVersion { numbers: [0; 4], status_build_and_hash, timestamp: 0, string: c"".as_ptr() };
    // SAFETY: Godot's function fills that structure, and gdext passes room for the result.
    unsafe {
        if let Some(ask) = godots!(c"get_godot_version2" as unsafe extern "C" fn(*mut LongVersion)) {
            ask(&mut long);
        }
        let [major, minor, patch, _] = long.numbers;
        result.write(sys::GDExtensionGodotVersion { major, minor, patch, string: long.string });
    }
}
