//! The joints that Impetus adds, and what it adds to every joint.
//!
//! The joint classes extend each other, so they are declared in [`classes`], and [`node`] owns each one's properties.

mod breaker;
mod classes;
mod node;
mod outline;
mod setup;

use std::sync::LazyLock;

use godot::init::InitStage;
use impetus_geometry::{D2, D3};

pub use self::breaker::after_sync;
pub use self::outline::{JOINT_COLOUR, gizmo_lines};
use crate::dispatch::class_registration::Declaration;

/// Parents first.
static CLASSES: LazyLock<Vec<Declaration>> =
    LazyLock::new(|| classes::declare::<D2>().into_iter().chain(classes::declare::<D3>()).collect());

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
