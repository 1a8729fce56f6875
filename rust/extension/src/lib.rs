//! The GDExtension: both physics servers and the Impetus nodes.
//!
//! Godot's calls come in through [`dispatch`], are served by the functions in [`servers`], and act on the
//! [`backend`] of their dimension.

pub mod backend;
pub mod bridge;
pub mod dimension;
pub mod dispatch;
pub mod report;
pub mod servers;

mod introspection;
mod nodes;
mod registration;
mod settings;
