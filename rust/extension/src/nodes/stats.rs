//! Counts and timers: for scripts, and as monitors in Godot's debugger.

use godot::classes::Performance;
use godot::prelude::*;
use impetus_dynamics::{Phase, Stats};
use impetus_geometry::{D2, D3};

use super::statics::{Impetus2D, Impetus3D, require_impetus};
use super::support::{in_editor, reported};
use crate::backend::GodotDimension;
use crate::bridge::Bridge;
use crate::report::Result;

/// The whole step, then each phase.
fn timers() -> impl Iterator<Item = Option<Phase>> {
    std::iter::once(None).chain(Phase::ALL.map(Some))
}

fn name_of(timer: Option<Phase>) -> GString {
    timer.map_or("Step".into(), |phase| GString::from(&format!("{phase:?}")))
}

fn seconds(stats: &Stats, timer: Option<Phase>) -> f64 {
    timer.map_or(stats.step_time(), |phase| stats.time(phase)).as_secs_f64()
}

fn describe<D: GodotDimension>(space: Rid) -> Result<VarDictionary> {
    require_impetus::<D>()?;
    let stats = D::server().space(Bridge::import(space))?.world().stats().clone();
    let mut described = vdict! {
        "bodies" => stats.bodies as i64,
        "awake_bodies" => stats.awake_bodies as i64,
        "pairs" => stats.pairs as i64,
        "manifolds" => stats.manifolds as i64,
        "islands" => stats.islands as i64,
    };
    for timer in timers() {
        described.set(format!("{}_usec", name_of(timer).to_snake_case()), seconds(&stats, timer) * 1e6);
    }
    Ok(described)
}

fn monitor_id<D: GodotDimension>(timer: Option<Phase>) -> StringName {
    StringName::from(&format!("Impetus {}/{} (ms)", D::SUFFIX, name_of(timer).capitalize()))
}

/// Each monitor sums the last step of every active space.
pub fn add_monitors<D: GodotDimension>() {
    for timer in timers().filter(|_| !in_editor()) {
        let milliseconds = move |_: &[&Variant]| {
            let server = D::server();
            let spaces = server.active_spaces().iter().filter_map(|&space| server.space(space).ok());
            spaces.map(|space| seconds(space.world().stats(), timer) * 1e3).sum::<f64>()
        };
        let monitor = Callable::from_sync_fn("Impetus monitor", milliseconds);
        Performance::singleton().call("add_custom_monitor", vslice![monitor_id::<D>(timer), monitor]);
    }
}

/// Godot must not keep a callable into a library that is gone.
pub fn remove_monitors() {
    let mut performance = Performance::singleton();
    for id in timers().flat_map(|timer| [monitor_id::<D2>(timer), monitor_id::<D3>(timer)]) {
        if performance.has_custom_monitor(&id) {
            performance.remove_custom_monitor(&id);
        }
    }
}

macro_rules! functions {
    ($Class:ident, $D:ident) => {
        #[godot_api(secondary)]
        impl $Class {
            /// Figures of a space's last step. The counts are `bodies` (areas too), `awake_bodies`, `pairs`,
            /// `manifolds` and `islands`. `step_usec` is its time in microseconds, and the other keys that end
            /// in `_usec` are its phases. Needs Impetus.
            ///
            /// Those are `broad_phase` and `narrow_phase` (finding pairs, and their contacts), `plan` and
            /// `solve` (ordering contacts and joints, and solving them), `move` (with continuous collision),
            /// `soft_bodies`, `events` (contact reports and impacts), `areas` (with attractors) and
            /// `islands`. None includes syncing nodes or running scripts.
            #[func]
            fn space_get_stats(space: Rid) -> VarDictionary {
                reported::<Self, _>(None, "space_get_stats", describe::<$D>(space)).unwrap_or_default()
            }
        }
    };
}

functions!(Impetus2D, D2);
functions!(Impetus3D, D3);
