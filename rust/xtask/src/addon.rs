//! Builds the library and puts it where `impetus.gdextension` looks for it.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::files::{self, in_checkout};
use crate::platform::Platform;

/// The engine's name in Project Settings.
pub const ENGINE: &str = "Impetus";
/// Where the addon lies, in the checkout as in a Godot project.
pub const FOLDER: &str = "addons/impetus";
pub const MANIFEST: &str = "impetus.gdextension";

#[derive(clap::Args, Clone, Copy)]
pub struct BuildOptions {
    /// Build with the dev profile, which compiles faster and runs slower
    #[arg(long)]
    dev: bool,
    /// Use the library that is already in addons/impetus/bin
    #[arg(long)]
    no_build: bool,
}

impl BuildOptions {
    pub const NONE: Self = Self { dev: false, no_build: true };

    /// The addon's folder, with a library in it.
    pub fn addon(self) -> Result<PathBuf> {
        if !self.no_build {
            build(self.dev, None)?;
        }
        let library = in_checkout(FOLDER).join(Platform::host()?.library());
        ensure!(library.is_file(), "{} is missing; run `cargo xtask build`", library.display());
        Ok(in_checkout(FOLDER))
    }

    /// A second library, which also holds the class `ImpetusDispatch`. `None` if nothing may be built.
    /// It always has the dev profile, which spares a second link-time optimisation.
    pub fn library_with_test_hooks(self) -> Result<Option<PathBuf>> {
        (!self.no_build).then(|| compile(true, None, &["--features", "test-hooks"])).transpose()
    }

    /// `others` and this checkout's addon, unless one of them is another build of it.
    pub fn addon_beside(self, others: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let mut addons = others.to_vec();
        if !others.iter().any(|addon| is_impetus(addon)) {
            addons.push(self.addon()?);
        }
        Ok(addons)
    }
}

pub fn is_impetus(addon: &Path) -> bool {
    addon.join(MANIFEST).is_file()
}

pub fn cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(in_checkout(""));
    command
}

/// Builds for `target`, or else for this machine, and returns the library's path in the addon.
pub fn build(dev: bool, target: Option<Platform>) -> Result<PathBuf> {
    let library = in_checkout(FOLDER).join(target.map_or_else(Platform::host, Ok)?.library());
    files::copy(&compile(dev, target, &[])?, &library)?;
    Ok(library)
}

/// Returns where cargo has put the library.
fn compile(dev: bool, target: Option<Platform>, arguments: &[&str]) -> Result<PathBuf> {
    let mut command = cargo();
    command.arg("rustc").args(arguments);
    let output = in_checkout(&env::var("CARGO_TARGET_DIR").unwrap_or("target".into()));
    compile_with(command, if dev { "dev" } else { "release" }, target, output)
}

/// Completes and runs a `cargo rustc` whose target directory is `output`.
pub fn compile_with(
    mut command: Command,
    profile: &str,
    target: Option<Platform>,
    mut output: PathBuf,
) -> Result<PathBuf> {
    command.args(["--locked", "--package", "impetus", "--profile", profile]);
    if let Some(target) = target {
        target.aim(&mut command)?;
        command.arg("--").args(target.library_flags());
        output.push(target.triple());
    }
    let folder = if profile == "dev" { "debug" } else { profile };
    ensure!(command.status().context("cannot run cargo")?.success(), "the library did not build");
    Ok(output.join(folder).join(target.map_or_else(Platform::host, Ok)?.cargo_library()))
}
