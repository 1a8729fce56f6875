//! Tells Godot about a declared class, and serves the life cycle of its objects.

use std::ffi::c_void;
use std::ptr;

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyUsageFlags};
use godot::sys::{self, SysPtr, interface_fn};

use super::call::{call_with_pointers, call_with_variants, write_result};
use super::{Declaration, Function, Key, Signature, ValueType};
use crate::dispatch::{Held, contained};

// SAFETY: a node is not reference-counted, so a `Gd` of one is a pointer and an id, which gdext checks
// before each call. Godot itself guards each node against calls from the wrong thread.
unsafe impl<T: Inherits<Node>> Send for Held<Gd<T>> {}

/// What Godot holds for us in each object.
pub(super) struct NodeInstance {
    pub key: Key,
    pub id: u64,
    class: &'static Declaration,
}

/// Owns the strings that a description of a property points to.
struct Description {
    kind: VariantType,
    name: StringName,
    class: StringName,
    hint: PropertyHint,
    hint_text: GString,
    usage: PropertyUsageFlags,
}

impl Description {
    fn new(name: &str, kind: Option<ValueType>) -> Self {
        let (class, hint, hint_text) = match kind {
            Some(ValueType::Object(class) | ValueType::Enum(class)) => (class, PropertyHint::NONE, ""),
            Some(ValueType::ArrayOf(class)) => ("", PropertyHint::ARRAY_TYPE, class),
            Some(ValueType::Cells) => ("", PropertyHint::ARRAY_TYPE, "Vector2i"),
            _ => ("", PropertyHint::NONE, ""),
        };
        let usage = match kind {
            Some(ValueType::Enum(_)) => PropertyUsageFlags::DEFAULT | PropertyUsageFlags::CLASS_IS_ENUM,
            _ => PropertyUsageFlags::DEFAULT,
        };
        let kind = kind.map_or(VariantType::NIL, ValueType::variant_type);
        Self { kind, name: name.into(), class: class.into(), hint, hint_text: hint_text.into(), usage }
    }

    fn raw(&self) -> sys::GDExtensionPropertyInfo {
        sys::GDExtensionPropertyInfo {
            type_: self.kind.sys(),
            name: SysPtr::force_mut(self.name.string_sys()),
            class_name: SysPtr::force_mut(self.class.string_sys()),
            hint: self.hint.ord() as u32,
            hint_string: SysPtr::force_mut(self.hint_text.string_sys()),
            usage: self.usage.ord() as u32,
        }
    }
}

/// Lends `register` a signature in Godot's form, which has no functions yet.
fn describe(signature: &Signature, register: impl FnOnce(sys::GDExtensionClassMethodInfo)) {
    let (name, result) = (StringName::from(&signature.name), Description::new("", signature.result));
    let parameters = signature.parameters.iter();
    let defaults: Vec<_> = parameters.clone().filter_map(|parameter| Some(parameter.default?())).collect();
    let parameters: Vec<_> = parameters.map(|each| Description::new(each.name, Some(each.kind))).collect();
    let mut raw_defaults: Vec<_> = defaults.iter().map(|value| SysPtr::force_mut(value.var_sys())).collect();
    let mut raw_parameters: Vec<_> = parameters.iter().map(Description::raw).collect();
    let mut metadata = vec![sys::GDEXTENSION_METHOD_ARGUMENT_METADATA_NONE; parameters.len()];
    register(sys::GDExtensionClassMethodInfo {
        name: SysPtr::force_mut(name.string_sys()),
        method_userdata: ptr::null_mut(),
        call_func: None,
        ptrcall_func: None,
        method_flags: sys::GDEXTENSION_METHOD_FLAG_NORMAL as _,
        has_return_value: signature.result.is_some().into(),
        return_value_info: &mut result.raw(),
        return_value_metadata: sys::GDEXTENSION_METHOD_ARGUMENT_METADATA_NONE,
        argument_count: parameters.len() as u32,
        arguments_info: raw_parameters.as_mut_ptr(),
        arguments_metadata: metadata.as_mut_ptr(),
        default_argument_count: defaults.len() as u32,
        default_arguments: raw_defaults.as_mut_ptr(),
    });
}

impl Declaration {
    /// Its parent must have been registered.
    pub fn register(&'static self) {
        let (name, parent) = (StringName::from(self.name), StringName::from(self.parent));
        // SAFETY: all zeros is a valid description of a class, with no callbacks. Godot copies whatever it
        // is given here, except for the pointers into `self`, which is static.
        unsafe {
            let (library, class) = (sys::get_library(), name.string_sys());
            let mut info: sys::GDExtensionClassCreationInfo4 = std::mem::zeroed();
            info.is_exposed = 1;
            info.class_userdata = ptr::from_ref(self).cast_mut().cast();
            info.is_abstract = self.is_abstract.into();
            info.create_instance_func = if self.is_abstract { None } else { Some(create) };
            info.free_instance_func = Some(free);
            info.notification_func = Some(notify);
            info.validate_property_func = Some(hide);
            info.get_virtual_func = Some(find_virtual);
            interface_fn!(classdb_register_extension_class4)(library, class, parent.string_sys(), &info);

            for function in &self.functions {
                describe(&function.signature, |mut info| {
                    info.method_userdata = ptr::from_ref::<Function>(function).cast_mut().cast();
                    info.call_func = Some(call_with_variants);
                    info.ptrcall_func = Some(call_with_pointers);
                    interface_fn!(classdb_register_extension_class_method)(library, class, &info);
                });
            }
            for signature in &self.virtuals {
                describe(signature, |info| {
                    let info = sys::GDExtensionClassVirtualMethodInfo {
                        name: info.name,
                        method_flags: sys::GDEXTENSION_METHOD_FLAG_VIRTUAL as _,
                        return_value: *info.return_value_info,
                        return_value_metadata: info.return_value_metadata,
                        argument_count: info.argument_count,
                        arguments: info.arguments_info,
                        arguments_metadata: info.arguments_metadata,
                    };
                    interface_fn!(classdb_register_extension_class_virtual_method)(library, class, &info);
                });
            }
            for signature in &self.signals {
                describe(signature, |info| {
                    let register = interface_fn!(classdb_register_extension_class_signal);
                    register(library, class, info.name, info.arguments_info, info.argument_count.into());
                });
            }
            for (name, values) in &self.enums {
                for (index, (value, _)) in (0..).zip(values) {
                    let [name, value] = [*name, *value].map(StringName::from);
                    let register = interface_fn!(classdb_register_extension_class_integer_constant);
                    register(library, class, name.string_sys(), value.string_sys(), index, 0);
                }
            }
            for (property, has_setter) in &self.properties {
                let plain = Description::new(property.name, Some(ValueType::Value(property.kind)));
                let (hint, hint_text, usage) = (property.hint, property.hint_text.into(), property.usage);
                let description = Description { hint, hint_text, usage, ..plain };
                let accessor = |verb: &str| StringName::from(&format!("{verb}_{}", property.name));
                let (get, set) = (accessor("get"), if *has_setter { accessor("set") } else { "".into() });
                let register = interface_fn!(classdb_register_extension_class_property);
                register(library, class, &description.raw(), set.string_sys(), get.string_sys());
            }
        }
    }

    /// Only at the editor's stage of start-up, since other builds of Godot have no help.
    pub fn register_help(&self) {
        crate::dispatch::class::load_help(&self.help_page());
    }

    /// Its children must have been unregistered.
    pub fn unregister(&self) {
        crate::dispatch::class::unregister(self.name);
    }
}

unsafe extern "C" fn create(class: *mut c_void, announce: sys::GDExtensionBool) -> sys::GDExtensionObjectPtr {
    // SAFETY: the class is the one given to `register`. The object is new, and `free` takes the box back.
    let (class, object, id) = unsafe {
        let class: &'static Declaration = &*class.cast();
        let object = interface_fn!(classdb_construct_object2)(class.native.string_sys());
        let id = interface_fn!(object_get_instance_id)(object);
        let instance = Box::into_raw(Box::new(NodeInstance { key: Key(object.addr()), id, class }));
        interface_fn!(object_set_instance)(
            object,
            StringName::from(class.name).string_sys(),
            instance.cast(),
        );
        (class, object, id)
    };
    contained(|| {
        let mut node = Gd::<Node>::from_instance_id(InstanceId::from_i64(id as i64));
        (class.created)(node.clone());
        if announce != 0 {
            node.notify(NodeNotification::POSTINITIALIZE);
        }
    });
    object
}

unsafe extern "C" fn free(_: *mut c_void, instance: sys::GDExtensionClassInstancePtr) {
    // SAFETY: this is the box from `create`, and Godot frees each instance once.
    let instance = unsafe { Box::from_raw(instance.cast::<NodeInstance>()) };
    contained(|| (instance.class.freed)(instance.key));
}

unsafe extern "C" fn notify(instance: sys::GDExtensionClassInstancePtr, what: i32, _: sys::GDExtensionBool) {
    // SAFETY: the instance is from `create`. The hook may free it, so what is needed is copied first.
    let NodeInstance { key, class, .. } = *unsafe { &*instance.cast::<NodeInstance>() };
    contained(|| (class.notified)(key, what));
}

unsafe extern "C" fn hide(
    instance: sys::GDExtensionClassInstancePtr,
    property: *mut sys::GDExtensionPropertyInfo,
) -> sys::GDExtensionBool {
    // SAFETY: the instance is from `create`, and Godot lends the description and its name for this call.
    let (class, name, property) = unsafe {
        ((*instance.cast::<NodeInstance>()).class, &*(*property).name.cast::<StringName>(), &mut *property)
    };
    let is_hidden = class.hidden.iter().any(|&hidden| *name == hidden);
    if is_hidden {
        property.usage = PropertyUsageFlags::NONE.ord() as u32;
    }
    is_hidden.into()
}

unsafe extern "C" fn find_virtual(
    _: *mut c_void,
    name: sys::GDExtensionConstStringNamePtr,
    _hash: u32,
) -> sys::GDExtensionClassCallVirtual {
    // SAFETY: the name lives for this call.
    let name = unsafe { &*name.cast::<StringName>() };
    if *name == "_get_configuration_warnings" { Some(warn) } else { None }
}

unsafe extern "C" fn warn(
    instance: sys::GDExtensionClassInstancePtr,
    _: *const sys::GDExtensionConstTypePtr,
    result: sys::GDExtensionTypePtr,
) {
    // SAFETY: the instance is from `create`, and this virtual returns a packed array of strings.
    unsafe {
        let NodeInstance { key, class, .. } = *instance.cast::<NodeInstance>();
        let warnings = contained(|| (class.warnings)(key));
        write_result(&warnings.to_variant(), VariantType::PACKED_STRING_ARRAY, result);
    }
}
