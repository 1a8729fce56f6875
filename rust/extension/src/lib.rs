//! The GDExtension: both physics servers and the Impetus nodes.
//!
//! Godot's calls come in through [`dispatch`], are served by the functions in [`servers`], and act on the
//! [`backend`] of their dimension. `xtask/tests/layers` says which module may import which.

mod backend;
mod bridge;
mod dispatch;
mod entry;
mod nodes;
mod registration;
mod report;
mod servers;
mod settings;
#[cfg(feature = "test-hooks")]
mod test_hooks;
