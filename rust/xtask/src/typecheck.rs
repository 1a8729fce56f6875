//! `cargo xtask typecheck`: has Godot compile every script, including those that no test runs.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::addon::{BuildOptions, ENGINE};
use crate::files::{self, in_checkout};
use crate::gallery::Gallery;
use crate::godot::{self, Project, Settings, log};
use crate::process::{Caps, Process};

pub const CAPS: Caps = Caps::wall(300.0);

pub fn run(build: BuildOptions) -> Result<bool> {
    let (addon, godot) = (build.addon()?, godot::editor()?);
    let gallery = Gallery::copy(&addon, ENGINE)?.project;
    // Godot spares addons its warnings, by the first setting until 4.5 and by the second since.
    let warn_in_addons = [("exclude_addons", "false"), ("directory_rules", "{}")];
    let settings =
        warn_in_addons.map(|(key, value)| (format!("debug/gdscript/warnings/{key}"), value.into()));
    gallery.set(&Settings::from(settings))?;
    let mut clean = compile("godot_project", &gallery, &godot)?;
    for folder in ["tests/checks", "tests/bench", "tests/addon", "tests/trimmed"] {
        let project = Project::copy_of(&in_checkout(folder))?;
        project.use_addon(&addon)?;
        clean &= compile(folder, &project, &godot)?;
    }
    Ok(clean)
}

/// A run of Godot that loads some of a project's files, and logs whatever does not compile.
pub fn loader(project: &Project, godot: &Path, paths: &[String]) -> Result<Command> {
    files::copy(&in_checkout("tests/load_all.gd"), &project.root.join("load_all.gd"))?;
    let mut command = project.headless(godot, CAPS);
    command.args(["--script", "load_all.gd", "--"]).args(paths);
    Ok(command)
}

fn compile(name: &str, project: &Project, godot: &Path) -> Result<bool> {
    let paths = ["gd", "tscn"].map(|extension| project.resources(&project.root, extension)).concat();
    let mut process = Process::spawn(loader(project, godot, &paths)?, CAPS)?;
    let mut clean = true;
    while let Some(line) = process.next_line()? {
        clean &= !log::is_complaint(&line);
        if !clean {
            println!("{line}");
        }
    }
    println!("{} {name}: {} scripts and scenes", if clean { "pass" } else { "FAIL" }, paths.len());
    Ok(clean)
}
