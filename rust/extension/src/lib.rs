//! The GDExtension: both physics servers and the Impetus nodes.
//!
//! Godot's calls come in through [`dispatch`], are served by the functions in [`servers`], and act on the
//! [`backend`] of their dimension.

mod backend;
mod bridge;
mod dimension;
mod dispatch;
mod introspection;
mod nodes;
mod registration;
mod report;
mod servers;
mod settings;

#[global_allocator]
static ALLOCATOR: impetus_base::Allocator = impetus_base::Allocator;
