//! When each feature acts in a tick. The order is fixed here, so it is the same in every process,
//! whichever nodes came first.

use godot::prelude::*;
use impetus_server::Handle;

use super::fracture::FractureDimension;
use super::impacts::ImpactDimension;
use super::tree_watcher::{self, TreeHooks};
use super::{fracture, impacts, joints, step_hooks, surfaces, vehicles, velocity};
use crate::backend::SpaceHooks;
use crate::bridge::Bridge;

/// Emits the signals of a step: `gear_changed`, `fractured`, `impacted`, then `broken`, then those of the blend nodes.
///
/// On Impetus that is for one space. Another engine has stepped them all, and breaks no joints.
fn emit_signals<D: ImpactDimension + FractureDimension>(space: Option<Handle>) {
    space.into_iter().filter(|_| D::AXES == 3).for_each(vehicles::after_sync);
    impacts::after_sync::<D>(space, fracture::give_way::<D>);
    space.into_iter().for_each(joints::after_sync::<D>);
    step_hooks::after_sync::<D>(space.map(Bridge::export));
}

/// Ties the features to the scene tree, and returns what ties them to the server.
pub fn connect<D: ImpactDimension + FractureDimension>() -> SpaceHooks {
    tree_watcher::install::<D>(TreeHooks {
        body_entered: |body: &Gd<Node>, rid| {
            impacts::admit_character::<D>(body, rid);
            velocity::admit::<D>(rid);
        },
        after_sync: || emit_signals::<D>(None),
        wants_before_step: || velocity::is_sampling::<D>() || step_hooks::has_nodes::<D>(),
        before_step: |dt| {
            velocity::sample::<D>();
            step_hooks::before_step::<D>(None, dt);
        },
    });
    SpaceHooks {
        before_step: |space, dt| {
            fracture::before_step::<D>(space, dt);
            step_hooks::before_step::<D>(Some(space.export()), dt);
            surfaces::publish::<D>(space);
        },
        after_sync: |space| emit_signals::<D>(Some(space)),
    }
}
