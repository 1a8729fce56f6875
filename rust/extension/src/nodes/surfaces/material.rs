//! `ImpetusMaterial`.

use std::sync::atomic::{AtomicBool, Ordering};

use godot::classes::{IPhysicsMaterial, PhysicsMaterial};
use godot::prelude::*;
use impetus_dynamics::Material;
use impetus_geometry::{D2, D3};

use crate::nodes::support::{NOT_NEGATIVE, Shell, assign, instance};

/// Until there is one, no body needs to be searched for it.
static ANY_WAS_MADE: AtomicBool = AtomicBool::new(false);

pub(super) fn any_was_made() -> bool {
    ANY_WAS_MADE.load(Ordering::Relaxed)
}

/// A physics material with a name and a rolling resistance.
///
/// It works wherever a `PhysicsMaterial` does: on a body, a `TileSet` or a `GridMap`. An `ImpetusSurface3D` puts it
/// on single shapes and triangles. Edits act in the next step. On other engines only friction and bounce act.
///
/// ```gdscript
/// var grass := ImpetusMaterial.new()
/// grass.surface = &"grass"
/// grass.rolling_resistance = 0.1
/// $Lawn.physics_material_override = grass
/// ```
#[derive(GodotClass)]
#[class(base = PhysicsMaterial, tool)]
pub struct ImpetusMaterial {
    /// The game's own name for it, such as `wood` or `ice`. It has no effect on motion.
    #[export]
    surface: StringName,
    /// Rolling is resisted by a torque of up to this, times the radius of the rolling body, times the load. So a
    /// ball stays on slopes up to this gradient. The larger value of two materials acts.
    #[export(range = (0.0, 1.0, 0.001, or_greater))]
    #[var(set)]
    rolling_resistance: f32,
    is_watched: bool,
    base: Base<PhysicsMaterial>,
}

#[godot_api]
impl IPhysicsMaterial for ImpetusMaterial {
    fn init(base: Base<PhysicsMaterial>) -> Self {
        ANY_WAS_MADE.store(true, Ordering::Relaxed);
        Self { surface: StringName::default(), rolling_resistance: 0.0, is_watched: false, base }
    }
}

#[godot_api]
impl ImpetusMaterial {
    #[func]
    fn set_rolling_resistance(&mut self, resistance: f32) {
        assign!(self.rolling_resistance = resistance, NOT_NEGATIVE => self.base_mut().emit_changed());
    }
}

impl ImpetusMaterial {
    pub fn with_id(id: u64) -> Option<Gd<Self>> {
        instance(id)
    }

    /// Its values for the engine, which hears of their edits from now on.
    pub(super) fn watched(this: &Gd<Self>) -> Material {
        let (mut this, id) = (this.clone(), this.bind().owner_id());
        if !std::mem::replace(&mut this.bind_mut().is_watched, true) {
            let on_changed = move |_: &[&Variant]| {
                super::pending::<D2>().materials.insert(id);
                super::pending::<D3>().materials.insert(id);
            };
            this.connect("changed", &Callable::from_sync_fn("Impetus material", on_changed));
        }
        let signed = |value: f32, is_negative| if is_negative { -value } else { value };
        let (friction, bounce) =
            (signed(this.get_friction(), this.is_rough()), signed(this.get_bounce(), this.is_absorbent()));
        Material { friction, bounce, rolling_resistance: this.bind().rolling_resistance, id }
    }
}
