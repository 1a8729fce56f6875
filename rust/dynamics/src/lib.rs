//! The physics world: bodies, contacts, the solver and queries.
