//! Godot's physics object model, without Godot.
