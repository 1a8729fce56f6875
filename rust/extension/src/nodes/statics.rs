//! The classes that hold static functions. Each larger feature adds its own in a secondary block.

use godot::prelude::*;
use impetus_dynamics::SleepThresholds;
use impetus_geometry::{D2, D3};

use super::support::{reported, require};
use crate::backend::GodotDimension;
use crate::bridge::Bridge;
use crate::report::Result;

/// Refuses a call that only Impetus can serve.
pub fn require_impetus<D: GodotDimension>() -> Result {
    require(D::is_selected(), "it needs Impetus as the physics engine")
}

fn set_sleep_thresholds<D: GodotDimension>(body: Rid, thresholds: SleepThresholds) -> Result {
    require_impetus::<D>()?;
    Ok(D::server_mut().body_mut(Bridge::import(body))?.set_sleep_thresholds(Some(thresholds))?)
}

macro_rules! statics {
    ($Class:ident, $D:ident, $example:tt) => {
        /// Static functions that Impetus adds to the physics server.
        ///
        /// They step, save and restore a space, predict a throw, read joint loads and materials, and handle
        /// many bodies or rays in one call. `Impetus2D` and `Impetus3D` have the same functions.
        ///
        /// ```gdscript
        #[doc = $example]
        /// print(path[-1])  # Where a throw ends after two seconds.
        /// ```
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

            /// Gives a body its own speeds below which it may sleep, in place of the space's. `angular` is in
            /// radians a second. Needs Impetus.
            #[func]
            fn body_set_sleep_thresholds(body: Rid, linear: f32, angular: f32) {
                let result = set_sleep_thresholds::<$D>(body, SleepThresholds { linear, angular });
                reported::<Self, _>(None, "body_set_sleep_thresholds", result);
            }
        }
    };
}

statics!(
    Impetus2D,
    D2,
    " var path := Impetus2D.body_predict_path(get_rid(), global_transform, Vector2(400, -500), 120)"
);
statics!(
    Impetus3D,
    D3,
    " var path := Impetus3D.body_predict_path(get_rid(), global_transform, Vector3(4, 5, 0), 120)"
);
