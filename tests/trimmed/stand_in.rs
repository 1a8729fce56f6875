//! Makes a whole Godot look like a trimmed one to the library, which it is linked with and loaded in place of.
//!
//! It misspells each name that is to be hidden, so the answers and the errors are Godot's own.

use std::collections::HashSet;
use std::ffi::{CStr, CString, c_char, c_void};
use std::mem::transmute;
use std::sync::{LazyLock, OnceLock};

type Pointer = *const c_void;
type Lookup = unsafe extern "C" fn(*const c_char) -> Pointer;
/// A `StringName`. Godot keeps each once, so equal names are equal addresses.
type Name = usize;

static LOOKUP: OnceLock<Lookup> = OnceLock::new();
static ABSENT: LazyLock<Name> = LazyLock::new(|| name("Absent"));
static FUNCTIONS: LazyLock<String> = LazyLock::new(|| list("hidden_functions"));
static CLASSES: LazyLock<HashSet<Name>> =
    LazyLock::new(|| list("hidden_classes").lines().map(name).collect());
/// If there are any, a method is found only under one of these hashes.
static SIGNATURES: LazyLock<HashSet<(Name, i64)>> = LazyLock::new(|| {
    let signature = |(method, hash): (&str, &str)| (name(method), hash.parse().unwrap());
    list("signatures").lines().filter_map(|line| line.split_once(' ')).map(signature).collect()
});

fn list(file: &str) -> String {
    std::fs::read_to_string(file).unwrap_or_default()
}

/// Calls one of Godot's functions.
macro_rules! godot {
    ($function:literal($($argument:expr),*) -> $Result:ty) => {
        // SAFETY: each use has the types of that function in `gdextension_interface.h`.
        unsafe {
            let function = LOOKUP.wait()($function.as_ptr());
            transmute::<Pointer, unsafe extern "C" fn($(godot!(@infer $argument)),*) -> $Result>(function)($($argument),*)
        }
    };
    (@infer $argument:expr) => { _ };
}

fn name(text: &str) -> Name {
    let (mut name, text): (Name, _) = (0, CString::new(text).unwrap().into_raw());
    godot!(c"string_name_new_with_latin1_chars"(&raw mut name, text, true) -> ());
    name
}

fn shown(class: &Name) -> &Name {
    if CLASSES.contains(class) { &ABSENT } else { class }
}

fn shown_hash(method: &Name, hash: i64) -> i64 {
    if SIGNATURES.is_empty() || SIGNATURES.contains(&(*method, hash)) { hash } else { 1 }
}

extern "C" fn class_tag(class: &Name) -> Pointer {
    godot!(c"classdb_get_class_tag"(shown(class)) -> Pointer)
}

extern "C" fn construct(class: &Name) -> Pointer {
    godot!(c"classdb_construct_object2"(shown(class)) -> Pointer)
}

extern "C" fn singleton(class: &Name) -> Pointer {
    godot!(c"global_get_singleton"(shown(class)) -> Pointer)
}

extern "C" fn method(class: &Name, method: &Name, hash: i64) -> Pointer {
    godot!(c"classdb_get_method_bind"(shown(class), method, shown_hash(method, hash)) -> Pointer)
}

extern "C" fn builtin_method(kind: u32, method: &Name, hash: i64) -> Pointer {
    godot!(c"variant_get_ptr_builtin_method"(kind, method, shown_hash(method, hash)) -> Pointer)
}

extern "C" fn register(library: Pointer, class: &Name, parent: &Name, info: Pointer) {
    godot!(c"classdb_register_extension_class4"(library, class, shown(parent), info) -> ())
}

unsafe extern "C" fn look_up(function: *const c_char) -> Pointer {
    // SAFETY: the library passes a C string, and Godot takes any.
    let (text, godots) = unsafe { (CStr::from_ptr(function).to_str().unwrap(), |name| LOOKUP.wait()(name)) };
    match text {
        _ if FUNCTIONS.split_whitespace().any(|hidden| hidden == text) => godots(c"absent".as_ptr()),
        "classdb_get_class_tag" => class_tag as Pointer,
        "classdb_construct_object2" => construct as Pointer,
        "global_get_singleton" => singleton as Pointer,
        "classdb_get_method_bind" => method as Pointer,
        "variant_get_ptr_builtin_method" => builtin_method as Pointer,
        "classdb_register_extension_class4" => register as Pointer,
        _ => godots(function),
    }
}

unsafe extern "C" {
    fn gdext_rust_init(lookup: Lookup, library: Pointer, initialization: Pointer) -> u8;
}

#[unsafe(no_mangle)]
unsafe extern "C" fn stand_in_init(lookup: Lookup, library: Pointer, initialization: Pointer) -> u8 {
    LOOKUP.get_or_init(|| lookup);
    // SAFETY: these are Godot's arguments, with a lookup that keeps the contract of its own.
    unsafe { gdext_rust_init(look_up, library, initialization) }
}
