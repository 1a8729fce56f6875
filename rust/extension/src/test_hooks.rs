//! Lets the tests see what Godot shows no script. No shipped library holds this.

use godot::prelude::*;
use impetus_geometry::{D2, D3};
use impetus_server::Handle;

use crate::backend::GodotDimension;
use crate::bridge::Bridge;
use crate::dispatch::FloatMode;
use crate::registration::classes;
use crate::report::Result;
use crate::servers::{space_get_contact_count, space_get_contacts};

#[derive(GodotClass)]
#[class(base = Object, no_init, internal)]
struct ImpetusDispatch;

#[godot_api]
impl ImpetusDispatch {
    /// As occlusion culling does on the main thread.
    #[func]
    fn set_flush_to_zero(on: bool) {
        FloatMode::set_flush_to_zero(on);
    }

    /// The points that a viewport would draw.
    #[func]
    fn get_debug_contacts(space: Rid, flat: bool) -> VarArray {
        fn drawn<D: GodotDimension>(space: Handle) -> Result<VarArray> {
            let (points, count) = (space_get_contacts::<D>(space)?, space_get_contact_count::<D>(space)?);
            Ok(points.as_slice()[..count as usize].iter().map(ToGodot::to_variant).collect())
        }
        let drawn = if flat { drawn::<D2> } else { drawn::<D3> };
        drawn(Bridge::import(space)).unwrap_or_default()
    }

    /// The result's type, -1 for none, then each argument's. Empty if the virtual is not served.
    #[func]
    fn get_signature(base: GString, method: GString) -> PackedInt32Array {
        let class = classes().find(|class| base == class.base());
        let Some((arguments, result)) = class.and_then(|class| class.signature(&method.to_string())) else {
            return PackedInt32Array::new();
        };
        let result = result.map_or(-1, |kind| kind.ord());
        std::iter::once(result).chain(arguments.iter().map(|kind| kind.ord())).collect()
    }
}
