//! Builds the library and puts it where `impetus.gdextension` looks for it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::cargo::{self, Profile};
use crate::files::{self, in_checkout};
use crate::platform::{PLATFORMS, Platform};

/// The engine's name in Project Settings.
pub const ENGINE: &str = "Impetus";
/// Where the addon lies, in the checkout as in a Godot project.
pub const FOLDER: &str = "addons/impetus";
pub const MANIFEST: &str = "impetus.gdextension";

#[derive(clap::Args, Clone, Copy)]
pub struct BuildOptions {
    #[command(flatten)]
    pub profile: Profile,
    /// Use the library that is already in addons/impetus/bin
    #[arg(long)]
    no_build: bool,
}

impl BuildOptions {
    /// The addon's folder, with a library in it.
    pub fn addon(self) -> Result<PathBuf> {
        self.addon_for(None)
    }

    /// The same, built for `target` if there is one.
    pub fn addon_for(self, target: Option<Platform>) -> Result<PathBuf> {
        if !self.no_build {
            build(self.profile, target)?;
        }
        let addon = in_checkout(FOLDER);
        let has_library = PLATFORMS.iter().any(|platform| addon.join(platform.library()).is_file());
        ensure!(has_library, "{} has no library; run `cargo xtask build`", addon.display());
        Ok(addon)
    }

    /// A second library, which also holds the class `ImpetusDispatch`. `None` if nothing may be built.
    /// It always has the dev profile, which spares a second link-time optimisation.
    pub fn library_with_test_hooks(self) -> Result<Option<PathBuf>> {
        (!self.no_build).then(|| compile(Profile::DEV, None, &["--features", "test-hooks"])).transpose()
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

/// Builds for `target`, or else for this machine, and returns the library's path in the addon.
pub fn build(profile: Profile, target: Option<Platform>) -> Result<PathBuf> {
    let library = in_checkout(FOLDER).join(target.map_or_else(Platform::host, Ok)?.library());
    files::copy(&compile(profile, target, &[])?, &library)?;
    Ok(library)
}

/// Returns where cargo has put the library.
fn compile(profile: Profile, target: Option<Platform>, arguments: &[&str]) -> Result<PathBuf> {
    let mut command = cargo::task("build", target)?;
    command.args(["--package", "impetus", "--profile", profile.name()]).args(arguments);
    ensure!(cargo::succeeds(command)?, "the library did not build");
    Ok(cargo::output_folder(profile, target).join(target.map_or_else(Platform::host, Ok)?.cargo_library()))
}

/// Needs no linker for the targets.
pub fn clippy(targets: &[Platform]) -> Result<bool> {
    let mut clean = true;
    for &target in targets {
        let mut command = cargo::task("clippy", Some(target))?;
        command.args(["--package", "impetus", "--", "--deny", "warnings"]);
        clean &= cargo::succeeds(command)?;
    }
    Ok(clean)
}
