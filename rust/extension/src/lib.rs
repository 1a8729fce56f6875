//! The GDExtension: both physics servers and the Impetus nodes.
