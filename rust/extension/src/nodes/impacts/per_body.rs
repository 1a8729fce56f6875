//! Sensors for bodies without nodes, as static functions of `Impetus2D` and `Impetus3D`.

use godot::classes::Engine;
use godot::prelude::*;
use impetus_dynamics::{Impact, InputError, Sensor, SensorSettings};
use impetus_geometry::{D2, D3};

use super::ImpactDimension;
use super::impact::{ImpetusImpact2D, ImpetusImpact3D, latest};
use crate::bridge::Bridge;
use crate::nodes::statics::{Impetus2D, Impetus3D, require_impetus};
use crate::nodes::support::reported;
use crate::report::Result;

/// No node has this instance id.
pub const OWNER: u64 = 0;

fn set_sensor<D: ImpactDimension>(body: Rid, enabled: bool, min_value: f32) -> Result {
    require_impetus::<D>()?;
    let min_value = InputError::check_not_negative("min_value", min_value)?;
    let settings = SensorSettings { min_value, ..SensorSettings::new(D::length_unit()) };
    {
        let mut server = D::server_mut();
        let mut body = server.body_mut(Bridge::import(body))?;
        let mut sensor = body.take_sensor(OWNER).unwrap_or_else(|| Sensor::new(OWNER, settings));
        if enabled {
            sensor.configure(settings);
            body.put_sensor(sensor);
        }
    }
    let main_loop = godot::init::is_main_thread().then(|| Engine::singleton().get_main_loop()).flatten();
    let root = main_loop.and_then(|main_loop| main_loop.try_cast::<SceneTree>().ok()?.get_root());
    super::start::<D>(root.as_deref().map(|root| &***root));
    Ok(())
}

fn get_impact<D: ImpactDimension>(body: Rid) -> Result<(Impact<D>, u64)> {
    require_impetus::<D>()?;
    Ok(D::server().body(Bridge::import(body))?.sensor(OWNER).map(latest).unwrap_or_default())
}

macro_rules! functions {
    ($Class:ident, $Impact:ident, $D:ident) => {
        #[godot_api(secondary)]
        impl $Class {
            /// Gives a body an impact sensor, or takes it away along with its impact. Impacts whose `value`
            /// is below `min_value` are ignored. Returns `false` for a bad body or value. Needs Impetus.
            #[func]
            fn body_set_impact_sensor(
                body: Rid,
                enabled: bool,
                #[opt(default = 0.0)] min_value: f32,
            ) -> bool {
                reported::<Self, _>(
                    None,
                    "body_set_impact_sensor",
                    set_sensor::<$D>(body, enabled, min_value),
                )
                .is_some()
            }

            /// The latest impact of the sensor that `body_set_impact_sensor` gave a body. It is never `null`;
            /// a rise of its `sequence` tells a new impact from an old one. Needs Impetus.
            #[func]
            fn body_get_impact(body: Rid) -> Gd<$Impact> {
                $Impact::create(
                    reported::<Self, _>(None, "body_get_impact", get_impact::<$D>(body)).unwrap_or_default(),
                )
            }
        }
    };
}

functions!(Impetus2D, ImpetusImpact2D, D2);
functions!(Impetus3D, ImpetusImpact3D, D3);
