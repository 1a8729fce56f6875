//! The pixel nodes: integer boxes that need no physics server.
//!
//! [`registry`] owns each box's properties, and [`stage`] mirrors the boxes of one `World2D` into the index.
//! A move is worked out under the registry's lock; nodes are placed and scripts called after its release.

mod carrying;
mod classes;
mod drawing;
mod following;
mod handles;
mod hitbox;
mod motion;
mod overlaps;
mod palette;
mod placement;
mod presence;
mod registry;
mod stage;
mod ticks;
mod tile_solid;
mod tiles;

use godot::init::InitStage;

use self::classes::CLASSES;
pub use self::ticks::{Moment, restore_moment, save_moment, set_stepped_by_hand, settle_tick};
use crate::dispatch::class_registration::Declaration;

pub fn start(stage: InitStage) {
    match stage {
        InitStage::Scene => CLASSES.iter().for_each(Declaration::register),
        InitStage::Editor => CLASSES.iter().for_each(Declaration::register_help),
        _ => {}
    }
}

pub fn stop(stage: InitStage) {
    if stage == InitStage::Scene {
        CLASSES.iter().rev().for_each(Declaration::unregister);
    }
}
