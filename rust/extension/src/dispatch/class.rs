//! Bare Godot classes and their objects.

use std::collections::HashMap;
use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use godot::builtin::{StringName, Variant, VariantType};
use godot::global::godot_warn;
use godot::sys::{self, interface_fn};
use impetus_server::Handle;

use super::arguments::Arguments;
use super::{Held, Method, contained};
use crate::report::ApiError;

/// A class that overrides virtuals of a Godot class, and that only Impetus can instantiate.
pub struct Class {
    name: String,
    base: String,
    /// By the virtual's name. Plain strings, since a class outlives Godot's table of names.
    methods: HashMap<String, Vec<Method>>,
    /// Whether each object stands for a RID, which its methods get as their first argument.
    has_receiver: bool,
    report: fn(call: &str, subject: Handle, ApiError),
}

impl Class {
    pub fn new(name: &str, base: &str, methods: Vec<Method>, report: fn(&str, Handle, ApiError)) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for method in methods {
            by_name.entry(format!("_{}", method.name)).or_default().push(method);
        }
        Self { name: name.into(), base: base.into(), methods: by_name, has_receiver: false, report }
    }

    pub fn with_receiver(self) -> Self {
        Self { has_receiver: true, ..self }
    }

    pub fn base(&self) -> &str {
        &self.base
    }

    /// The class that scripts know it as.
    fn served(&self) -> &str {
        self.base.trim_end_matches("Extension")
    }

    pub fn register(&'static self) {
        let (name, base) = (StringName::from(&self.name), StringName::from(&self.base));
        // SAFETY: all zeros is a valid description, with no callbacks. Godot copies it and the names.
        unsafe {
            let mut info: sys::GDExtensionClassCreationInfo4 = std::mem::zeroed();
            info.is_exposed = 1;
            // A second server would take over the singleton, and a stray direct state has no RID.
            info.is_abstract = 1;
            info.class_userdata = ptr::from_ref(self).cast_mut().cast();
            info.free_instance_func = Some(free_instance);
            info.get_virtual_call_data_func = Some(find_virtual);
            info.call_virtual_with_data_func = Some(call_virtual);
            let (name, base) = (name.string_sys(), base.string_sys());
            interface_fn!(classdb_register_extension_class4)(sys::get_library(), name, base, &info);
        }
    }

    /// It has no members of its own, so its page only points to the class that scripts use.
    pub fn register_help(&self) {
        let (name, base, served) = (&self.name, &self.base, self.served());
        let dimension = if served.ends_with("2D") { "2D" } else { "3D" };
        load_help(&format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?><class name=\"{name}\" inherits=\"{base}\">\
             <brief_description>Impetus's implementation of [{served}].</brief_description>\
             <description>Godot uses it when Impetus is the physics engine. It adds no members, and scripts \
             cannot make one. What Impetus adds is in [Impetus2D] and [Impetus3D].\n\
             [codeblock]\nvar runs_on_impetus := Impetus{dimension}.is_active()\n[/codeblock]</description></class>"
        ));
    }

    pub fn unregister(&self) {
        unregister(&self.name);
    }

    /// A new object that Godot is to free.
    pub fn instantiate_for_godot(&'static self) -> (ObjectPointer, Variant) {
        let pointer = self.construct(Arc::new(self.instance(Handle::NONE)));
        (pointer, pointer.to_variant())
    }

    pub fn instantiate(&'static self, receiver: Handle) -> OwnedObject {
        let instance = Arc::new(self.instance(receiver));
        let pointer = self.construct(instance.clone());
        // SAFETY: the object was just made.
        let id = unsafe { interface_fn!(object_get_instance_id)(pointer.0) };
        OwnedObject { id, instance, variant: Held(pointer.to_variant()) }
    }

    /// The types of a served virtual's arguments and of its result.
    #[cfg_attr(not(feature = "test-hooks"), expect(dead_code, reason = "only the tests call it"))]
    pub fn signature(&self, name: &str) -> Option<(&[VariantType], Option<VariantType>)> {
        let method = self.methods.get(name)?.iter().find(|method| method.hash.is_none())?;
        Some((&method.parameters[usize::from(self.has_receiver)..], method.result))
    }

    fn find(&self, name: &str, hash: u32) -> Option<&Method> {
        let methods = self.methods.get(name).filter(|_| is_known(&self.base, name, hash))?;
        let with = |hash| methods.iter().find(|method| method.hash == hash);
        with(Some(hash)).or_else(|| with(None))
    }

    fn instance(&'static self, receiver: Handle) -> Instance {
        Instance { receiver: receiver.0.into(), class: self }
    }

    fn construct(&self, instance: Arc<Instance>) -> ObjectPointer {
        let instance = Arc::into_raw(instance).cast_mut();
        let (name, base) = (StringName::from(&self.name), StringName::from(&self.base));
        // SAFETY: the base is one of Godot's extension classes, and `free_instance` takes the share back.
        unsafe {
            let object = interface_fn!(classdb_construct_object2)(base.string_sys());
            interface_fn!(object_set_instance)(object, name.string_sys(), instance.cast());
            ObjectPointer(object)
        }
    }
}

/// Whether a supported Godot has this signature. Serving any other would misread its arguments.
fn is_known(class: &str, name: &str, hash: u32) -> bool {
    let line = format!("{class}.{name} {hash}");
    include_str!("virtuals.txt").lines().any(|known| known == line)
}

pub(super) fn unregister(class: &str) {
    let name = StringName::from(class);
    // SAFETY: Godot looks the name up, and reports a class that it does not know.
    unsafe { interface_fn!(classdb_unregister_extension_class)(sys::get_library(), name.string_sys()) }
}

/// What Godot holds for us in each object.
struct Instance {
    receiver: AtomicU64,
    class: &'static Class,
}

unsafe extern "C" fn free_instance(_: *mut c_void, instance: sys::GDExtensionClassInstancePtr) {
    // SAFETY: this is the share from `construct`, and Godot frees each instance once.
    drop(unsafe { Arc::from_raw(instance.cast::<Instance>()) });
}

/// For a virtual that is not served, Godot logs one error of its own and returns a default.
unsafe extern "C" fn find_virtual(
    class: *mut c_void,
    name: sys::GDExtensionConstStringNamePtr,
    hash: u32,
) -> *mut c_void {
    // SAFETY: the class is the one given to `register`, and the name lives for this call.
    let (class, name) = unsafe { (&*class.cast::<Class>(), &*name.cast::<StringName>()) };
    let Some(method) = class.find(&name.to_string(), hash) else {
        godot_warn!("Impetus does not support {}.{name} of this version of Godot yet.", class.base);
        return ptr::null_mut();
    };
    ptr::from_ref(method).cast_mut().cast()
}

unsafe extern "C" fn call_virtual(
    instance: sys::GDExtensionClassInstancePtr,
    _name: sys::GDExtensionConstStringNamePtr,
    method: *mut c_void,
    rest: *const sys::GDExtensionConstTypePtr,
    result: sys::GDExtensionTypePtr,
) {
    // SAFETY: the pointers are those from `construct` and `find_virtual`, and the method mirrors the
    // virtual. The call may free the instance, so what is needed of it is copied first.
    unsafe {
        let (instance, method) = (&*instance.cast::<Instance>(), &*method.cast::<Method>());
        let (class, receiver) = (instance.class, instance.receiver.load(Ordering::Relaxed));
        let receiver = if class.has_receiver { ptr::from_ref(&receiver).cast() } else { ptr::null() };
        if let Err(error) = method.call(Arguments { receiver, rest }, result) {
            report(class, method, method.subject(Arguments { receiver, rest }), error);
        }
    }
}

#[cold]
fn report(class: &Class, method: &Method, subject: Handle, error: ApiError) {
    contained(|| {
        let call = format!("{}.{}", class.served(), method.name);
        (class.report)(&call, subject, error);
    });
}

/// An object as raw calls pass it. It may be null, and is only good until scripts run again.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct ObjectPointer(pub(super) sys::GDExtensionObjectPtr);

impl ObjectPointer {
    pub const NULL: Self = Self(ptr::null_mut());

    /// Null if there is no such object any more.
    #[inline]
    pub fn from_instance_id(id: u64) -> Self {
        // SAFETY: Godot validates the id.
        if id == 0 { Self::NULL } else { Self(unsafe { interface_fn!(object_get_instance_from_id)(id) }) }
    }

    pub fn address(self) -> usize {
        self.0.addr()
    }

    pub(super) fn to_variant(mut self) -> Variant {
        // SAFETY: the object is null, has just been made, or is an argument of the running call.
        unsafe {
            let convert =
                interface_fn!(get_variant_from_type_constructor)(sys::GDEXTENSION_VARIANT_TYPE_OBJECT);
            let convert = convert.expect("Godot converts objects to variants");
            Variant::new_with_var_uninit(|variant| convert(variant, ptr::from_mut(&mut self.0).cast()))
        }
    }
}

/// An object that is freed when this is dropped. It survives a script freeing it first.
pub struct OwnedObject {
    id: u64,
    instance: Arc<Instance>,
    variant: Held<Variant>,
}

impl OwnedObject {
    /// Null if a script has freed the object.
    #[inline]
    pub fn pointer(&self) -> ObjectPointer {
        ObjectPointer::from_instance_id(self.id)
    }

    #[inline]
    pub fn variant(&self) -> &Variant {
        &self.variant
    }

    /// Makes the object stand for another RID.
    #[inline]
    pub fn set_receiver(&self, receiver: Handle) {
        self.instance.receiver.store(receiver.0, Ordering::Relaxed);
    }
}

impl Drop for OwnedObject {
    fn drop(&mut self) {
        let ObjectPointer(object) = self.pointer();
        if !object.is_null() {
            // SAFETY: the object is alive, and is not reference-counted.
            unsafe { interface_fn!(object_destroy)(object) }
        }
    }
}

/// Gives the editor a page of its class reference.
pub(super) fn load_help(page: &str) {
    // SAFETY: Godot copies that many bytes.
    unsafe {
        interface_fn!(editor_help_load_xml_from_utf8_chars_and_len)(page.as_ptr().cast(), page.len() as i64)
    }
}
