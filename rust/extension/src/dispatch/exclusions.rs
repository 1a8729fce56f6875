//! Asks Godot what the running query or motion test excludes.
//!
//! Godot keeps those lists per thread and only answers for one id at a time. Asking runs no script, so it
//! is safe under the server's lock.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use godot::builtin::StringName;
use godot::sys::interface_fn;
use impetus_dynamics::Tag;
use impetus_server::Handle;
use parking_lot::Mutex;

use super::{Class, ObjectPointer, OwnedObject};

/// Godot's hashes of `bool (RID) const` and `bool (int) const`.
const TAKES_RID: i64 = 4_155_700_596;
const TAKES_INSTANCE_ID: i64 = 1_116_898_809;

/// One of Godot's methods from an id to a bool, with the object to call it on. Both are null until bound.
#[derive(Default)]
struct Predicate {
    method: AtomicPtr<c_void>,
    object: AtomicPtr<c_void>,
}

impl Predicate {
    fn bind(&self, class: &Class, name: &str, hash: i64, object: ObjectPointer) {
        let (class, name) = (StringName::from(class.base()), StringName::from(name));
        // SAFETY: Godot looks the names up, and any will do.
        let method =
            unsafe { interface_fn!(classdb_get_method_bind)(class.string_sys(), name.string_sys(), hash) };
        let method = if method == super::trimmed_godot::ABSENT { ptr::null() } else { method };
        self.method.store(method.cast_mut().cast(), Ordering::Relaxed);
        self.object.store(object.0.cast(), Ordering::Release);
    }

    #[inline]
    fn ask(&self, id: u64) -> bool {
        let (object, method) = (self.object.load(Ordering::Acquire), self.method.load(Ordering::Relaxed));
        let mut answer = false;
        if !object.is_null() && !method.is_null() {
            let (arguments, result) = ([ptr::from_ref(&id).cast()], ptr::from_mut(&mut answer).cast());
            // SAFETY: the hash fixes the signature, and the object lives until `Exclusions::close`.
            unsafe {
                interface_fn!(object_method_bind_ptrcall)(
                    method.cast(),
                    object.cast(),
                    arguments.as_ptr(),
                    result,
                )
            };
        }
        answer
    }
}

#[derive(Default)]
pub struct Exclusions {
    query: Predicate,
    motion_body: Predicate,
    motion_object: Predicate,
    /// A direct space state to ask, which no script ever sees.
    informant: Mutex<Option<OwnedObject>>,
}

impl Exclusions {
    /// `server` must live until [`Self::close`].
    pub(crate) fn open(
        &self,
        server_class: &Class,
        server: ObjectPointer,
        space_state_class: &'static Class,
    ) {
        let informant = self.informant.lock().insert(space_state_class.instantiate(Handle::NONE)).pointer();
        self.query.bind(space_state_class, "is_body_excluded_from_query", TAKES_RID, informant);
        self.motion_body.bind(server_class, "body_test_motion_is_excluding_body", TAKES_RID, server);
        self.motion_object.bind(
            server_class,
            "body_test_motion_is_excluding_object",
            TAKES_INSTANCE_ID,
            server,
        );
    }

    pub(crate) fn close(&self) {
        for predicate in [&self.query, &self.motion_body, &self.motion_object] {
            predicate.object.store(ptr::null_mut(), Ordering::Release);
        }
        self.informant.lock().take();
    }

    /// Only meaningful inside a call on a direct space state.
    #[inline]
    pub fn query_excludes(&self, body: Tag) -> bool {
        self.query.ask(body.handle)
    }

    /// Only meaningful inside `body_test_motion`.
    #[inline]
    pub fn motion_excludes(&self, body: Tag) -> bool {
        self.motion_body.ask(body.handle) || self.motion_object.ask(body.instance)
    }
}
