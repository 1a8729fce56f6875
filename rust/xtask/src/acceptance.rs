//! Tests the packaged addon as a new user meets it: in an empty project, away from the checkout.

use std::env::{self, consts::OS};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::addon::FOLDER;
use crate::files::{self, Scratch, in_checkout};
use crate::godot::{self, DATA_VARIABLE, EXTENSION_LIST, Project, log};
use crate::manual;
use crate::package::{Package, zip};
use crate::platform::Platform;
use crate::process::Caps;

type Test = fn(&Newcomer) -> Result<()>;

pub const TESTS: [(&str, Test); 4] =
    [("first_import", first_import), ("readme", readme), ("export", export), ("editor", editor)];

const CAPS: Caps = Caps::wall(300.0);

/// The editor meets the archive's contents for the first time, on a machine where it has never run.
fn first_import(user: &Newcomer) -> Result<()> {
    user.unzip()?;
    user.watch(user.editor(&["--import"]))?;
    ensure!(
        files::read_text(&user.path(EXTENSION_LIST))?.contains(FOLDER),
        "Godot did not find the extension"
    );
    let read = |name| files::read_text(&user.path(FOLDER).join(name));
    ensure!(read("LICENSE")?.contains("MIT"), "the licence is missing");
    let notices = read("THIRD-PARTY-NOTICES.txt")?;
    for linked in ["godot-core v", "rayon v", "Permission is hereby granted"] {
        ensure!(notices.contains(linked), "the notices lack \"{linked}\"");
    }
    ensure!(!notices.contains("parry"), "the notices name a crate that only the tests use");
    Ok(())
}

/// Straight after `cargo xtask install`, with no import.
fn readme(user: &Newcomer) -> Result<()> {
    user.package.install(&user.project.root)?;
    user.write_readme_game()?;
    user.enable_plugin()?;
    expect_explosion(&user.watch(user.game(&user.godot))?)
}

/// As a build server would: the export is also the project's first import.
fn export(user: &Newcomer) -> Result<()> {
    user.unzip()?;
    user.write_readme_game()?;
    user.enable_plugin()?;
    let (platform, file, program) = match OS {
        "windows" => ("Windows Desktop", "game.exe", "game.exe"),
        "macos" => ("macOS", "game.app", "game.app/Contents/MacOS/game"),
        _ => ("Linux", "game.bin", "game.bin"),
    };
    let template = godot::release_template(&user.godot);
    let preset = files::read_text(&user.path("export_presets.template"))?
        .replace("PLATFORM", platform)
        .replace("ARCHITECTURE", Platform::host()?.architecture)
        .replace("TEMPLATE", &template.as_deref().map(files::with_forward_slashes).unwrap_or_default());
    files::write(&user.path("export_presets.cfg"), preset)?;

    let folder = Scratch::elsewhere()?;
    let mut editor = user.editor(&["--export-release", "game", &folder.path().join(file).to_string_lossy()]);
    if template.is_none() {
        // Godot then looks among the templates that the user has installed.
        match env::var_os(DATA_VARIABLE) {
            Some(folder) => editor.env(DATA_VARIABLE, folder),
            None => editor.env_remove(DATA_VARIABLE),
        };
    }
    user.watch(editor)?;
    files::remove_tree(&user.path(FOLDER))?;
    let mut game = user.game(&folder.path().join(program));
    game.current_dir(folder.path());
    expect_explosion(&user.watch(game)?)
}

/// `tests/addon/probe` enables the plugin, accepts its offer, reads the help, plays the game and quits.
/// It then plays and edits again, in an editor that itself runs on Impetus.
fn editor(user: &Newcomer) -> Result<()> {
    user.package.install(&user.project.root)?;
    user.write_readme_game()?;
    // Godot shows no extension's help in the run in which it first builds its own.
    user.watch(user.editor(&["--import"]))?;
    user.configure("[editor_plugins]\nenabled=PackedStringArray(\"res://probe/plugin.cfg\")\n")?;
    for ending in ["@@probed set-up", "@@probed restart"] {
        let lines = user.watch(user.editor(&["--editor"]))?;
        ensure!(lines.iter().any(|line| line == ending), "the editor quit without printing {ending}");
        expect_explosion(&lines)?;
    }
    Ok(())
}

/// `tests/addon/witness.gd` prints its verdict as the game ends.
fn expect_explosion(lines: &[String]) -> Result<()> {
    let verdict =
        lines.iter().find_map(|line| line.strip_prefix("@@witness ")).context("the game did not end")?;
    ensure!(
        verdict == "ImpetusPhysicsServer2D ImpetusPhysicsServer3D scattered",
        "the game reports: {verdict}"
    );
    ensure!(lines.iter().any(|line| line.contains("damage")), "the game printed no damage");
    Ok(())
}

/// Someone with Godot, a new project and a download of Impetus.
pub struct Newcomer {
    godot: PathBuf,
    package: Package,
    project: Project,
    home: Scratch,
    verbose: bool,
}

impl Newcomer {
    pub fn new(addon: &Path, verbose: bool) -> Result<Self> {
        let home = Scratch::elsewhere()?;
        let project = Project::in_place(home.path().join("game"));
        files::mirror(&in_checkout("tests/addon"), &project.root, files::copy)?;
        Ok(Self { godot: godot::editor()?, package: Package::of(addon)?, project, home, verbose })
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.project.root.join(relative)
    }

    fn unzip(&self) -> Result<()> {
        zip::unpack(&self.package.zip()?, &self.project.root)
    }

    fn configure(&self, sections: &str) -> Result<()> {
        let path = self.path("project.godot");
        files::write(&path, files::read_text(&path)? + sections)
    }

    /// Sets what a user would in the editor, for the tests that have none.
    fn enable_plugin(&self) -> Result<()> {
        self.configure(&files::read_text(&self.path("game_settings.template"))?)
    }

    /// Does what the README says: saves its scripts, and attaches `main.gd` to a `Node3D`.
    fn write_readme_game(&self) -> Result<()> {
        for sample in manual::samples(&files::read_text(&in_checkout(manual::README))?) {
            files::write(&self.path(&sample.file), sample.code)?;
        }
        files::copy(&self.path("main.template"), &self.path("main.tscn"))
    }

    /// Godot gets settings, data and caches of its own, as on a machine where it has never run.
    fn editor(&self, arguments: &[&str]) -> Command {
        let mut command = self.project.command(&self.godot, CAPS);
        command.args(["--headless", "--disable-crash-handler"]).args(arguments);
        for variable in [DATA_VARIABLE, "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "LOCALAPPDATA"] {
            command.env(variable, self.home.path());
        }
        command
    }

    fn game(&self, program: &Path) -> Command {
        let mut command = self.project.headless(program, CAPS);
        command.env(DATA_VARIABLE, self.home.path());
        command
    }

    fn watch(&self, command: Command) -> Result<Vec<String>> {
        log::watch(command, CAPS, self.verbose, log::is_complaint)
    }
}
