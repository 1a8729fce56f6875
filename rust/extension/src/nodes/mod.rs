//! The classes that Impetus adds to Godot.
