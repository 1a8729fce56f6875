//! Builds the library and puts it where `impetus.gdextension` looks for it.

use std::env;
use std::env::consts::{ARCH, DLL_EXTENSION, DLL_PREFIX, OS};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::files::{self, in_checkout};

/// The engine's name in Project Settings.
pub const ENGINE: &str = "Impetus";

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
    /// The addon's folder, with a library in it.
    pub fn addon(self) -> Result<PathBuf> {
        if !self.no_build {
            build(self.dev)?;
        }
        ensure!(library().is_file(), "{} is missing; run `cargo xtask build`", library().display());
        Ok(in_checkout("addons/impetus"))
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
    addon.join("impetus.gdextension").is_file()
}

pub fn cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(in_checkout(""));
    command
}

/// Returns the library's path in the addon.
pub fn build(dev: bool) -> Result<PathBuf> {
    let (profile, folder) = if dev { ("dev", "debug") } else { ("release", "release") };
    let status = cargo().args(["build", "--package", "impetus", "--profile", profile]).status();
    ensure!(status.context("cannot run cargo")?.success(), "the library did not build");
    let target = in_checkout(&env::var("CARGO_TARGET_DIR").unwrap_or("target".into()));
    files::copy(&target.join(folder).join(format!("{DLL_PREFIX}impetus.{DLL_EXTENSION}")), &library())?;
    Ok(library())
}

fn library() -> PathBuf {
    let architecture = if ARCH == "aarch64" { "arm64" } else { ARCH };
    in_checkout(&format!("addons/impetus/bin/libimpetus.{OS}.{architecture}.{DLL_EXTENSION}"))
}
