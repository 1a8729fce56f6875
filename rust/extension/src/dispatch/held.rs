//! Godot values that the servers keep between calls.

use std::ops::Deref;
use std::sync::OnceLock;

use godot::builtin::{Callable, StringName, Variant};
use godot::meta::ToGodot;
use godot::sys::{self, interface_fn};

use crate::report::{ApiError, Result};

/// A value that any thread may keep. Dropping one can run scripts, so never do that under a lock.
#[derive(Clone, Default)]
pub struct Held<T>(pub T);

// SAFETY: Godot counts references atomically, and the servers never change what a held variant refers to.
unsafe impl Send for Held<Variant> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Held<Variant> {}

impl<T> Deref for Held<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

/// A callable, kept as a variant: calling it that way copies no argument and allocates nothing.
#[derive(Clone)]
pub struct Callback(Held<Variant>);

impl Callback {
    /// `None` for an empty callable.
    pub fn new(callable: &Callable) -> Option<Self> {
        (!callable.is_null()).then(|| Self(Held(callable.to_variant())))
    }

    pub fn callable(&self) -> Callable {
        self.0.to()
    }

    /// Does nothing if the callable's object has been freed.
    #[inline]
    pub fn call(&self, arguments: &[&Variant]) -> Result {
        static CALL: OnceLock<StringName> = OnceLock::new();
        // Godot does not count a static name as leaked.
        let method = CALL.get_or_init(|| StringName::__cstr_with_static(c"call", true)).string_sys();
        let mut error = sys::default_call_error();
        // SAFETY: a reference to a variant is a pointer to Godot's variant, and Godot writes the result.
        drop(unsafe {
            Variant::new_with_var_uninit(|result| {
                let (callable, count) = (sys::SysPtr::force_mut(self.0.var_sys()), arguments.len() as i64);
                interface_fn!(variant_call)(
                    callable,
                    method,
                    arguments.as_ptr().cast(),
                    count,
                    result,
                    &mut error,
                );
            })
        });
        match error.error {
            sys::GDEXTENSION_CALL_OK | sys::GDEXTENSION_CALL_ERROR_INSTANCE_IS_NULL => Ok(()),
            _ => Err(self.error(arguments.len())),
        }
    }

    #[cold]
    fn error(&self, count: usize) -> ApiError {
        ApiError::new(format!("{} cannot be called with the {count} argument(s) that it is given", *self.0))
    }
}
