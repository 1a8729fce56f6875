//! Godot's two ways to call a method, each turned into a call with variants of the declared types.

use std::ffi::c_void;

use godot::global::type_convert;
use godot::prelude::*;
use godot::sys::{self, GodotFfi, SysPtr, interface_fn};
use smallvec::SmallVec;

use super::bind::NodeInstance;
use super::{Function, Key, ValueType};
use crate::dispatch::contained;
use crate::report::report;

type Variants = SmallVec<[Variant; 2]>;

impl Function {
    /// Returns a value of the declared type, or null for an object, whatever happens.
    fn call(&self, key: Key, id: u64, arguments: &[Variant]) -> Variant {
        let attempt = || (self.body)(key, arguments).map_err(|error| report(&self.label, id, error)).ok();
        let value = contained(attempt);
        match self.signature.result {
            Some(ValueType::Value(kind)) => {
                value.unwrap_or_else(|| type_convert(&Variant::nil(), kind.ord().into()))
            }
            Some(ValueType::Enum(_)) => value.unwrap_or_else(|| 0.to_variant()),
            Some(ValueType::ArrayOf(class)) => typed_array(class, value),
            Some(ValueType::Cells) => value.unwrap_or_else(|| Array::<Vector2i>::new().to_variant()),
            Some(ValueType::Object(_)) | None => value.unwrap_or_default(),
        }
    }
}

fn typed_array(class: &str, items: Option<Variant>) -> Variant {
    let (mut array, class, script) = (VarArray::new(), StringName::from(class), Variant::nil());
    // SAFETY: the array is empty and unshared, and from here on is used only as a variant.
    unsafe {
        let kind = sys::GDEXTENSION_VARIANT_TYPE_OBJECT;
        interface_fn!(array_set_typed)(array.sys_mut(), kind, class.string_sys(), script.var_sys());
    }
    let array = array.to_variant();
    if let Some(items) = items {
        array.call("assign", &[items]);
    }
    array
}

/// The argument as the declared type, if Godot would convert it for one of its own methods.
fn conform(argument: &Variant, kind: ValueType) -> Option<Variant> {
    let (found, wanted) = (argument.get_type(), kind.variant_type());
    // SAFETY: both are variant types.
    let fits = found == wanted
        || unsafe { interface_fn!(variant_can_convert_strict)(found.sys(), wanted.sys()) } != 0;
    fits.then(|| match kind {
        ValueType::Object(_) => {
            argument.try_to::<Gd<Object>>().map_or(0, |object| Key::of(&object).0 as i64).to_variant()
        }
        _ if found == wanted => argument.clone(),
        _ => type_convert(argument, wanted.ord().into()),
    })
}

pub(super) unsafe extern "C" fn call_with_variants(
    function: *mut c_void,
    instance: sys::GDExtensionClassInstancePtr,
    given: *const sys::GDExtensionConstVariantPtr,
    count: sys::GDExtensionInt,
    result: sys::GDExtensionVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: the function and the instance are those that Godot was given. It passes `count` variants, and
    // a variant and an error to assign to. The call may free the instance, so that is copied from first.
    unsafe {
        let (function, NodeInstance { key, id, .. }) =
            (&*function.cast::<Function>(), &*instance.cast::<NodeInstance>());
        let (key, id, parameters) = (*key, *id, &function.signature.parameters);
        let fail = |code, argument: usize, expected| {
            *error = sys::GDExtensionCallError { error: code, argument: argument as i32, expected };
        };
        if count as usize > parameters.len() {
            return fail(sys::GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS, 0, parameters.len() as i32);
        }
        let mut arguments = Variants::new();
        for (index, parameter) in parameters.iter().enumerate() {
            arguments.push(if index < count as usize {
                let Some(argument) = conform(&*(*given.add(index)).cast::<Variant>(), parameter.kind) else {
                    let expected = parameter.kind.variant_type().ord();
                    return fail(sys::GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, index, expected);
                };
                argument
            } else if let Some(default) = parameter.default {
                default()
            } else {
                return fail(sys::GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS, 0, index as i32 + 1);
            });
        }
        *result.cast::<Variant>() = function.call(key, id, &arguments);
    }
}

pub(super) unsafe extern "C" fn call_with_pointers(
    function: *mut c_void,
    instance: sys::GDExtensionClassInstancePtr,
    given: *const sys::GDExtensionConstTypePtr,
    result: sys::GDExtensionTypePtr,
) {
    // SAFETY: as above, but Godot passes a value of the declared type for each parameter and for the result.
    // An object's address is read but not followed, since a script may pass one that has been freed.
    unsafe {
        let (function, NodeInstance { key, id, .. }) =
            (&*function.cast::<Function>(), &*instance.cast::<NodeInstance>());
        let (key, id, parameters) = (*key, *id, function.signature.parameters.iter());
        let read = |kind: ValueType, value: sys::GDExtensionConstTypePtr| match kind {
            ValueType::Object(_) => {
                value.cast::<usize>().as_ref().map_or(0, |&address| address as i64).to_variant()
            }
            _ => interface_fn!(get_variant_from_type_constructor)(kind.variant_type().sys())
                .map(|wrap| Variant::new_with_var_uninit(|variant| wrap(variant, value.cast_mut())))
                .unwrap_or_default(),
        };
        let arguments: Variants =
            parameters.enumerate().map(|(at, each)| read(each.kind, *given.add(at))).collect();
        let value = function.call(key, id, &arguments);
        if let Some(kind) = function.signature.result {
            write_result(&value, kind.variant_type(), result);
        }
    }
}

/// # Safety
/// `slot` must hold a value of type `kind`, and `value` must convert to it.
pub(super) unsafe fn write_result(value: &Variant, kind: VariantType, slot: sys::GDExtensionTypePtr) {
    // SAFETY: the old value is destroyed once, and a new one is built in its place.
    unsafe {
        if let Some(unwrap) = interface_fn!(get_variant_to_type_constructor)(kind.sys()) {
            if let Some(destroy) = interface_fn!(variant_get_ptr_destructor)(kind.sys()) {
                destroy(slot);
            }
            unwrap(slot.cast(), SysPtr::force_mut(value.var_sys()));
        }
    }
}
