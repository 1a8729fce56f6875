//! Leaves out each of our classes whose parent Godot lacks, such as those of 3D in a build without it.

use std::ffi::{CStr, c_void};
use std::ptr;

use godot::builtin::StringName;
use godot::sys::{
    self, GDExtensionBool as Bool, GDExtensionClassLibraryPtr as Library, GDExtensionConstStringPtr as Text,
    GDExtensionInt as Int, GDExtensionPropertyInfo as Property,
};

use super::{Function, Name};

/// Whether Godot has registered that class by now.
pub fn has_class(class: &str) -> bool {
    // SAFETY: the name lives for the call.
    unsafe { exists(StringName::from(class).string_sys()) }
}

pub(super) unsafe fn exists(class: Name) -> bool {
    // SAFETY: the caller vouches for the name.
    unsafe { godots_tag(class).is_none_or(|tag| !tag.is_null()) }
}

unsafe fn godots_tag(class: Name) -> Option<*mut c_void> {
    // SAFETY: that is the type of Godot's function, and the caller vouches for the name.
    unsafe { Some(godots!(c"classdb_get_class_tag" as sys::GDExtensionInterfaceClassdbGetClassTag)?(class)) }
}

/// gdext logs an error for a class of ours that has no tag. No object has the one that it gets instead.
unsafe extern "C" fn class_tag(class: Name) -> *mut c_void {
    // SAFETY: the name is gdext's, passed on.
    unsafe { godots_tag(class).filter(|tag| !tag.is_null()).unwrap_or(ptr::dangling_mut()) }
}

unsafe extern "C" fn register_class(
    library: Library,
    class: Name,
    parent: Name,
    info: *const sys::GDExtensionClassCreationInfo4,
) {
    type Register = sys::GDExtensionInterfaceClassdbRegisterExtensionClass4;
    // SAFETY: both of Godot's functions have this type, and the arguments are passed on.
    unsafe {
        let register = if super::deprecated::are_absent() {
            godots!(c"classdb_register_extension_class5" as Register)
        } else {
            godots!(c"classdb_register_extension_class4" as Register)
        };
        if let Some(register) = register.filter(|_| exists(parent)) {
            register(library, class, parent, info);
        }
    }
}

/// Lists the functions that act on one of our classes. They do nothing for one that was left out.
macro_rules! replacements {
    ($($name:literal as $Type:ident($($argument:ident: $Argument:ty),*);)*) => {
        pub(super) fn replacement(name: &CStr) -> Function {
            $(if name == $name {
                unsafe extern "C" fn guarded(library: Library, class: Name, $($argument: $Argument),*) {
                    // SAFETY: that is the type of Godot's function, and the arguments are passed on.
                    unsafe {
                        if let Some(act) = godots!($name as sys::$Type).filter(|_| exists(class)) {
                            act(library, class, $($argument),*);
                        }
                    }
                }
                return offer!(guarded as sys::$Type);
            })*
            match name.to_bytes() {
                b"classdb_get_class_tag" => offer!(class_tag as sys::GDExtensionInterfaceClassdbGetClassTag),
                b"classdb_register_extension_class4" => {
                    offer!(register_class as sys::GDExtensionInterfaceClassdbRegisterExtensionClass4)
                }
                _ => None,
            }
        }
    };
}

replacements! {
    c"classdb_register_extension_class_method" as GDExtensionInterfaceClassdbRegisterExtensionClassMethod(
        info: *const sys::GDExtensionClassMethodInfo);
    c"classdb_register_extension_class_virtual_method" as GDExtensionInterfaceClassdbRegisterExtensionClassVirtualMethod(
        info: *const sys::GDExtensionClassVirtualMethodInfo);
    c"classdb_register_extension_class_integer_constant" as GDExtensionInterfaceClassdbRegisterExtensionClassIntegerConstant(
        of_enum: Name, name: Name, value: Int, is_bitfield: Bool);
    c"classdb_register_extension_class_property" as GDExtensionInterfaceClassdbRegisterExtensionClassProperty(
        info: *const Property, setter: Name, getter: Name);
    c"classdb_register_extension_class_property_group" as GDExtensionInterfaceClassdbRegisterExtensionClassPropertyGroup(
        name: Text, prefix: Text);
    c"classdb_register_extension_class_property_subgroup" as GDExtensionInterfaceClassdbRegisterExtensionClassPropertySubgroup(
        name: Text, prefix: Text);
    c"classdb_register_extension_class_signal" as GDExtensionInterfaceClassdbRegisterExtensionClassSignal(
        name: Name, arguments: *const Property, count: Int);
    c"classdb_unregister_extension_class" as GDExtensionInterfaceClassdbUnregisterExtensionClass();
}
