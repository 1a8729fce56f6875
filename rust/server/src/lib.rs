//! Godot's physics object model, without Godot: handles, spaces, shared shapes, and objects that outlive
//! their space. Everything can be freed in any order.

mod dormancy;
mod error;
mod handle;
mod joints;
mod journal;
mod object_shapes;
mod server;
mod shapes;
mod space;

pub use error::ServerError;
pub use handle::{Handle, Kind, Table};
pub use joints::{
    Blueprint, GodotSolver, JointRecord, JointTuning, JointType, d2 as joint_types_2d, d3 as joint_types_3d,
};
pub use journal::Journal;
pub use server::{Host, Object, Server};
pub use shapes::Shapes;
pub use space::{LONGEST_STEP, Space};
