//! The project in `godot_project`: opens it, lets its scenes play themselves and photographs them.

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use crate::addon::{self, ENGINE};
use crate::files::{self, in_checkout};
use crate::godot::{self, GODOT_PHYSICS, JOLT, Project, Settings, log, select_engines};
use crate::process::{Caps, Process};

/// Stands for the menu where a scene's name is expected.
pub const MENU: &str = "menu";
const FOLDER: &str = "godot_project";
/// The shell prints this when a scene has played to its end.
const FINISHED: &str = "@@finished";
const CAPS: Caps = Caps { busy_seconds: 120.0, wall_seconds: 300.0, memory_mib: 4096.0 };

pub fn scenes() -> Vec<String> {
    let folders = files::entries(&in_checkout(FOLDER).join("scenes"));
    folders.iter().filter(|path| path.is_dir()).map(|path| files::name(path)).collect()
}

/// Where the menu looks for a scene's picture.
pub fn thumbnail(scene: &str) -> PathBuf {
    in_checkout(FOLDER).join(format!("shell/thumbnails/{scene}.jpg"))
}

pub fn has_display() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

pub struct Gallery {
    godot: PathBuf,
    pub project: Project,
}

impl Gallery {
    pub fn copy(addon: &Path, engine: &str) -> Result<Self> {
        Self::prepare(Project::copy_of(&in_checkout(FOLDER))?, addon, engine)
    }

    /// In the checkout, with a fresh copy of the addon.
    pub fn in_place(addon: &Path, engine: &str) -> Result<Self> {
        files::remove_tree(&in_checkout(FOLDER).join(addon::FOLDER))?;
        Self::prepare(Project::in_place(in_checkout(FOLDER)), addon, engine)
    }

    fn prepare(project: Project, addon: &Path, engine: &str) -> Result<Self> {
        project.use_addon(addon)?;
        let (own_2d, own_3d) = (godot::default_engine(2), godot::default_engine(3));
        project.set(&match engine {
            ENGINE => select_engines(ENGINE, ENGINE),
            JOLT => select_engines(&own_2d, JOLT),
            _ if [GODOT_PHYSICS, &own_2d, &own_3d].contains(&engine) => select_engines(&own_2d, &own_3d),
            _ => bail!("no engine {engine}; there are: {ENGINE}, {GODOT_PHYSICS}, {JOLT}"),
        })?;
        let gallery = Self { godot: godot::editor()?, project };
        if gallery.needs_import() {
            let mut command = gallery.project.command(&gallery.godot, CAPS);
            command.args(["--headless", "--import"]);
            let mut process = Process::spawn(command, CAPS)?;
            while process.next_line().context("Godot could not import the gallery")?.is_some() {}
        }
        Ok(gallery)
    }

    /// An import takes seconds, and only global class names and media depend on it.
    fn needs_import(&self) -> bool {
        let root = &self.project.root;
        let names_a_class = |path: &PathBuf| {
            fs::read_to_string(path)
                .is_ok_and(|text| text.lines().any(|line| line.starts_with("class_name ")))
        };
        let has = |extension| !files::find_all(&root.join("scenes"), extension).is_empty();
        files::find_all(root, "gd").iter().any(names_a_class)
            || ["png", "svg", "jpg", "webp", "glb", "gltf", "wav", "ogg", "ttf"].into_iter().any(has)
    }

    pub fn open(&self, scene: &str) -> Result<()> {
        // Not under caps: the window stays as long as the user likes, and may relaunch itself.
        let mut command = Command::new(&self.godot);
        let status = command.arg("--path").arg(&self.project.root).args(["--", scene]).status();
        self.project.set(&Settings::new())?;
        let status = status?;
        ensure!(status.success(), "Godot ended with {status}");
        Ok(())
    }

    /// Lets a scene play itself headless. Any error or warning is a failure.
    pub fn play(&self, scene: &str, echo: bool) -> Result<()> {
        let mut command = self.project.headless(&self.godot, CAPS);
        command.args(["--", scene, "--self-play"]);
        watch(command, echo, log::is_complaint)
    }

    /// `kind` is the shell's option: `--screenshot` or `--thumbnail`.
    pub fn photograph(&self, scene: &str, kind: &str, file: &Path) -> Result<()> {
        // Graphics drivers reserve far more memory than they use.
        let caps = Caps::wall(CAPS.wall_seconds);
        let mut command = if has_display() {
            self.project.command(&self.godot, caps)
        } else {
            let xvfb = godot::which(Path::new("xvfb-run"));
            let xvfb =
                xvfb.context("a screenshot needs a display, or the packages xvfb and libgl1-mesa-dri")?;
            let mut command = self.project.command(&xvfb, caps);
            command.args(["--auto-servernum", "--server-args=-screen 0 1600x900x24"]).arg(&self.godot);
            command
        };
        command.args(["--fixed-fps", "60", "--audio-driver", "Dummy", "--", scene, kind]);
        command.arg(path::absolute(file)?);
        // A software renderer warns of what it lacks.
        watch(command, true, log::is_error)
    }
}

fn watch(command: Command, echo: bool, is_failure: fn(&str) -> bool) -> Result<()> {
    let lines = log::watch(command, CAPS, echo, is_failure)?;
    ensure!(lines.iter().any(|line| line == FINISHED), "quit before the scene had played");
    Ok(())
}
