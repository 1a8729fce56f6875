//! Unpacks Debian testing's Godot under a private prefix.
//!
//! That package may need a newer libc than the host has, so its libraries are unpacked beside it and the
//! binaries are pointed at their loader. Nothing is installed, and root is not needed.

use std::env;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::apt::Apt;
use crate::files;
use crate::process::run;

const PACKAGES: [&str; 4] = ["godot", "godot-template-debug", "godot-template-release", "patchelf"];

/// The release of Debian that has Godot 4.
pub fn suite() -> String {
    env::var("GODOT_DEBIAN_SUITE").unwrap_or("forky".into())
}

pub fn editor() -> Result<PathBuf> {
    let named = env::var_os("GODOT_HOME").filter(|value| !value.is_empty());
    let home = named.map_or_else(|| files::in_cache("debian-godot"), |home| Ok(path::absolute(home)?))?;
    let root = home.join("root");
    files::make_once(&root, || {
        Apt::new(&home.join("apt"), &suite(), None)?.unpack(&PACKAGES, &root)?;
        relink(&root)
    })?;
    Ok(root.join("usr/bin/godot"))
}

fn relink(root: &Path) -> Result<()> {
    let folders = files::entries(&root.join("usr/lib"));
    let mut candidates = folders.iter().flat_map(|folder| files::entries(folder));
    let loader = candidates.find(|path| files::name(path).starts_with("ld-linux"));
    let loader = loader.context("the packages hold no dynamic loader")?;
    let libraries = loader.parent().unwrap_or(root);
    let patchelf = || {
        let mut command = Command::new(&loader);
        command.arg("--library-path").arg(libraries).arg(root.join("usr/bin/patchelf"));
        command
    };
    let search_path = format!("{0}:{0}/pulseaudio", libraries.display());
    for binary in files::entries(&root.join("usr/bin")) {
        if files::name(&binary).starts_with("godot") {
            let options = ["--force-rpath", "--set-rpath", &search_path];
            run(patchelf().arg("--set-interpreter").arg(&loader).args(options).arg(binary))?;
        }
    }
    // libpulse names its helper library by an absolute RUNPATH, which would shadow the path above.
    run(patchelf().arg("--remove-rpath").arg(libraries.join("libpulse.so.0").canonicalize()?))?;
    run(Command::new(root.join("usr/bin/godot")).args(["--headless", "--version"]))
}
