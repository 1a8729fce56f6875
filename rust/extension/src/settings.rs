//! The project settings that Impetus adds, and those of Godot's that it follows.
//!
//! Godot gives an extension's settings no help, so their tooltips are in the addon's `setting_tooltips.gd`.

use godot::builtin::{VarDictionary, VariantType, vdict};
use godot::classes::ProjectSettings;
use godot::meta::ToGodot;
use godot::obj::{EngineEnum, Singleton};
use godot::register::info::PropertyHint;

use crate::bridge::Bridge;
use crate::report::{ApiError, report};

struct Setting {
    path: &'static str,
    default: i32,
    range: [i32; 2],
}

/// Zero picks a number that suits the machine.
const THREADS: Setting = Setting { path: "physics/impetus/threads", default: 0, range: [0, 256] };
const SUBSTEPS: Setting = Setting { path: "physics/impetus/substeps", default: 4, range: [1, 64] };
const PIXELS_PER_METRE: Setting =
    Setting { path: "physics/impetus/2d/pixels_per_metre", default: 100, range: [1, 10_000] };

impl Setting {
    fn define(&self) {
        let mut settings = ProjectSettings::singleton();
        if !settings.has_setting(self.path) {
            settings.set_setting(self.path, &self.default.to_variant());
        }
        settings.set_initial_value(self.path, &self.default.to_variant());
        settings.set_as_basic(self.path, true);
        let info: VarDictionary = vdict! {
            "name" => self.path,
            "type" => VariantType::INT.ord(),
            "hint" => PropertyHint::RANGE.ord(),
            "hint_string" => format!("{},{},1", self.range[0], self.range[1]),
        };
        settings.add_property_info(&info);
    }

    /// The default, with an error, if the project's value is out of range.
    fn read(&self) -> i32 {
        let [least, most] = self.range;
        read(self.path).filter(|value| (least..=most).contains(value)).unwrap_or_else(|| {
            let cause = format!("expected a number from {least} to {most}, so {} is used", self.default);
            report(self.path, 0, ApiError::new(cause));
            self.default
        })
    }
}

pub fn define() {
    [THREADS, SUBSTEPS, PIXELS_PER_METRE].iter().for_each(Setting::define);
}

pub fn threads() -> usize {
    THREADS.read() as usize
}

pub fn substeps() -> u32 {
    SUBSTEPS.read() as u32
}

pub fn pixels_per_metre() -> f32 {
    PIXELS_PER_METRE.read() as f32
}

/// `None` if the setting is missing or of another type.
pub fn read<T: Bridge>(path: &str) -> Option<T> {
    let settings = ProjectSettings::singleton();
    // Godot warns of one that it lacks, as it does Jolt's in a build without that module.
    settings.has_setting(path).then(|| T::import_variant(&settings.get_setting_with_override(path)).ok())?
}
