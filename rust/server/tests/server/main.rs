//! The server's behaviour, without Godot. One binary, since linking takes longer than the tests.

mod fuzz;
mod limits;
mod objects;

/// A host that attaches nothing.
struct Bare;

impl impetus_server::Host for Bare {
    type Shape = ();
    type Object = ();
    type Space = ();
}
