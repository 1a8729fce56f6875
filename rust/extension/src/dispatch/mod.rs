//! Godot's virtual calls, served through raw function pointers.
//!
//! With threads enabled, gdext's own dispatch costs a system call per borrow, which is some thirty
//! times the rest of a call. So the servers and direct states are bare classes whose methods are plain
//! functions, listed by name with [`methods!`]. A function's parameters must mirror its virtual's, as
//! [`arguments::Argument`] describes; a test compares every one with Godot's own description.
//!
//! Every `unsafe` block of the extension is in this module.

#![allow(unsafe_code)]

mod arguments;
mod class;
pub mod class_registration;
mod exclusions;
mod float_mode;
mod held;
mod method;
mod rid_list;
mod stack;
mod trimmed_godot;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use arguments::{Out, OutSlice, Reply};
pub use class::{Class, ObjectPointer, OwnedObject};
pub use exclusions::Exclusions;
pub use float_mode::{FloatMode, Locked};
pub use held::{Callback, Held};
pub use method::Method;
pub use rid_list::RidList;
pub use stack::mark_main_loop;
pub use trimmed_godot::has_class;

/// Lists methods, by their names without Godot's leading underscore.
///
/// In `methods![D: first, second; "third" => handler]`, the functions before the semicolon are generic
/// over the dimension and are served under their own names. Either half may be left out.
macro_rules! methods {
    ($($name:literal => $handler:expr),* $(,)?) => {
        vec![$($crate::dispatch::Method::new($name, $handler)),*]
    };
    ($dimension:ident: $($function:ident),* $(,)? $(; $($name:literal => $handler:expr),* $(,)?)?) => {
        vec![
            $($crate::dispatch::Method::new(stringify!($function), $function::<$dimension>),)*
            $($($crate::dispatch::Method::new($name, $handler),)*)?
        ]
    };
}
pub(crate) use methods;

/// Keeps a panic from unwinding into Godot. It has been printed by the time it gets here.
fn contained<R: Default>(call: impl FnOnce() -> R) -> R {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_default()
}
