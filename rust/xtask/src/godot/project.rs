//! A Godot project that is ready to run without the editor having opened it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::files::{self, Scratch};
use crate::process::Caps;

/// The `res://` paths of the extensions that Godot loads as it starts, one a line.
pub const EXTENSION_LIST: &str = ".godot/extension_list.cfg";

/// The environment variable under whose folder Godot keeps user data and export templates.
pub const DATA_VARIABLE: &str = if cfg!(windows) {
    "APPDATA"
} else if cfg!(target_os = "macos") {
    "HOME"
} else {
    "XDG_DATA_HOME"
};

/// Full setting paths, and their values as Godot writes them.
pub type Settings = BTreeMap<String, String>;

pub struct Project {
    pub root: PathBuf,
    /// Holds a copy and its user data, and is absent for a project that runs in place.
    scratch: Option<Scratch>,
}

impl Project {
    pub fn in_place(root: PathBuf) -> Self {
        Self { root, scratch: None }
    }

    /// A temporary copy, without anything that running the source in place has left there.
    pub fn copy_of(source: &Path) -> Result<Self> {
        let project = Self::empty()?;
        for path in files::entries(source) {
            match files::name(&path).as_str() {
                ".godot" | "addons" | "override.cfg" => {}
                name if path.is_dir() => files::mirror(&path, &project.root.join(name), files::copy)?,
                name => files::copy(&path, &project.root.join(name))?,
            }
        }
        files::write(&project.root.join(".godot/global_script_class_cache.cfg"), "list=[]\n")?;
        Ok(project)
    }

    /// A cheap twin, so that processes with different settings can run at once.
    pub fn with_settings(&self, settings: &Settings) -> Result<Self> {
        let twin = Self::empty()?;
        files::mirror(&self.root, &twin.root, files::link)?;
        twin.set(settings)?;
        Ok(twin)
    }

    fn empty() -> Result<Self> {
        let scratch = Scratch::new()?;
        Ok(Self { root: scratch.path().join("project"), scratch: Some(scratch) })
    }

    /// Replaces the overrides of `project.godot`.
    pub fn set(&self, settings: &Settings) -> Result<()> {
        let lines: String = settings.iter().map(|(key, value)| format!("{key}={value}\n")).collect();
        files::write(&self.root.join("override.cfg"), lines)
    }

    /// Copies an addon in and returns the `res://` paths of its extensions.
    pub fn install(&self, addon: &Path) -> Result<Vec<String>> {
        let source = addon.canonicalize().with_context(|| format!("{} is not a folder", addon.display()))?;
        let target = self.root.join("addons").join(files::name(&source));
        ensure!(!target.exists(), "two addons are named {}", files::name(&source));
        ensure!(
            !files::find_all(&source, "gdextension").is_empty(),
            "{} holds no .gdextension file",
            addon.display()
        );
        files::mirror(&source, &target, files::copy)?;
        Ok(self.resources(&target, "gdextension"))
    }

    /// Chooses the extensions that Godot loads, as the editor would on its first import.
    pub fn load(&self, extensions: &[String]) -> Result<()> {
        let lines: String = extensions.iter().map(|path| format!("{path}\n")).collect();
        files::write(&self.root.join(EXTENSION_LIST), lines)
    }

    /// Installs an addon as the only one that Godot loads.
    pub fn use_addon(&self, addon: &Path) -> Result<()> {
        self.load(&self.install(addon)?)
    }

    /// The `res://` paths of the files with that extension below one of the project's folders.
    pub fn resources(&self, folder: &Path, extension: &str) -> Vec<String> {
        let paths = files::find_all(folder, extension);
        paths.iter().map(|path| format!("res://{}", files::relative(path, &self.root))).collect()
    }

    /// Starts Godot in the project's folder, which it then takes as the project.
    pub fn command(&self, godot: &Path, caps: Caps) -> Command {
        let mut command = caps.command(godot);
        command.current_dir(&self.root).env("GODOT_SILENCE_ROOT_WARNING", "1");
        if let Some(scratch) = &self.scratch {
            command.env(DATA_VARIABLE, scratch.path()).env("XDG_CONFIG_HOME", scratch.path());
        }
        command
    }

    /// Without a window, and ticking as fast as it can.
    pub fn headless(&self, godot: &Path, caps: Caps) -> Command {
        let mut command = self.command(godot, caps);
        command.args(["--headless", "--fixed-fps", "60", "--disable-crash-handler"]);
        command
    }
}
