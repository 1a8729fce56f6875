//! The names of Godot's physics engines, and the settings that select them.

use super::Settings;

/// Stands for Godot's own engine in either dimension.
pub const GODOT_PHYSICS: &str = "GodotPhysics";
pub const JOLT: &str = "Jolt Physics";

/// The name in Project Settings of Godot's own engine.
pub fn default_engine(dim: u8) -> String {
    format!("{GODOT_PHYSICS}{dim}D")
}

/// Whether an engine may exist in a dimension, as far as its name tells.
pub fn serves(engine: &str, dim: u8) -> bool {
    match dim {
        2 => engine != JOLT && !engine.ends_with("3D"),
        _ => !engine.ends_with("2D"),
    }
}

pub fn select_engines(in_2d: &str, in_3d: &str) -> Settings {
    let setting = |(dim, name)| (format!("physics/{dim}d/physics_engine"), format!("{name:?}"));
    [(2, in_2d), (3, in_3d)].map(setting).into()
}

/// Selects `engine` for one dimension and switches the other off.
pub fn engine_settings(engine: &str, dim: u8) -> Settings {
    if dim == 2 { select_engines(engine, "Dummy") } else { select_engines("Dummy", engine) }
}
