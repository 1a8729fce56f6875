//! The classes that hold static functions. Each feature adds its own in a secondary block.

use godot::prelude::*;
use impetus_geometry::{D2, D3};

use crate::dimension::GodotDimension;
use crate::report::Outcome;

/// Refuses a call that only Impetus can serve.
pub fn require_impetus<D: GodotDimension>() -> Outcome {
    super::support::require(D::is_selected(), "it needs Impetus as the physics engine")
}

macro_rules! statics {
    ($Class:ident, $D:ident) => {
        /// Static functions that Impetus adds to the physics server.
        #[derive(GodotClass)]
        #[class(base = Object, no_init, tool)]
        pub struct $Class;

        #[godot_api]
        impl $Class {
            /// Whether Impetus is the physics engine that runs this dimension.
            #[func]
            fn is_active() -> bool {
                $D::is_selected()
            }
        }
    };
}

statics!(Impetus2D, D2);
statics!(Impetus3D, D3);
