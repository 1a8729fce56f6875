//! Godot's physics object model, without Godot: handles, spaces, shared shapes, and objects that outlive
//! their space. Everything can be freed in any order.

mod error;
mod handle;
mod object_shapes;
mod server;
mod shapes;
mod space;

pub use error::ServerError;
pub use handle::{Handle, Kind, Table};
pub use server::{Host, Object, Server};
pub use shapes::Shapes;
pub use space::Space;
