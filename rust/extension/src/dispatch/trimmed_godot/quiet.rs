//! Godot logs an error for each function or method that it lacks, and has no other way to ask for one.

use std::ffi::CStr;
use std::ptr;

use godot::sys;

/// Runs `look` with `Engine.print_error_messages` off. It works before gdext has started.
pub fn quietly<R>(look: impl FnOnce() -> R) -> R {
    thread_local!(static SWITCH: Option<Switch> = Switch::find());
    SWITCH.with(|switch| {
        let was_on = switch.as_ref().and_then(|switch| switch.replace(false));
        let found = look();
        switch.as_ref().zip(was_on).and_then(|(switch, on)| switch.replace(on));
        found
    })
}

struct Switch {
    engine: sys::GDExtensionObjectPtr,
    get: sys::GDExtensionMethodBindPtr,
    set: sys::GDExtensionMethodBindPtr,
}

impl Switch {
    fn find() -> Option<Self> {
        // SAFETY: the types are those of Godot's functions. A name is one pointer, and a static one is never freed.
        unsafe {
            let new_name = godots!(
                c"string_name_new_with_latin1_chars" as sys::GDExtensionInterfaceStringNameNewWithLatin1Chars
            )?;
            let singleton = godots!(c"global_get_singleton" as sys::GDExtensionInterfaceGlobalGetSingleton)?;
            let find = godots!(c"classdb_get_method_bind" as sys::GDExtensionInterfaceClassdbGetMethodBind)?;
            let name = |text: &'static CStr| {
                let mut name = 0usize;
                new_name((&raw mut name).cast(), text.as_ptr(), sys::conv::SYS_TRUE);
                name
            };
            let class = name(c"Engine");
            let class = (&raw const class).cast();
            let method = |text, hash| find(class, ptr::from_ref(&name(text)).cast(), hash);
            let engine = singleton(class);
            let get = method(c"is_printing_error_messages", 36873697);
            let set = method(c"set_print_error_messages", 2586408642);
            (!engine.is_null() && !get.is_null() && !set.is_null()).then_some(Self { engine, get, set })
        }
    }

    fn replace(&self, on: bool) -> Option<bool> {
        let mut was_on = false;
        // SAFETY: the hashes vouch for one method that returns a boolean and one that takes it.
        unsafe {
            let call =
                godots!(c"object_method_bind_ptrcall" as sys::GDExtensionInterfaceObjectMethodBindPtrcall)?;
            call(self.get, self.engine, ptr::null(), (&raw mut was_on).cast());
            call(self.set, self.engine, [(&raw const on).cast()].as_ptr(), ptr::null_mut());
        }
        Some(was_on)
    }
}
