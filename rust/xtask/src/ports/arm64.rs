//! Debian's Godot for 64-bit ARM, under qemu.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::files::{self, in_checkout};
use crate::godot::apt::Apt;
use crate::godot::debian;
use crate::process::run;

pub const QEMU: &str = "qemu-aarch64-static";

/// A script that behaves as `godot` does, so that the other tasks need not know of the emulator.
pub fn godot() -> Result<PathBuf> {
    let home = files::in_cache("debian-godot-arm64")?;
    let root = home.join("root");
    files::make_once(&root, || {
        Apt::new(&home.join("apt"), &debian::suite(), Some("arm64"))?.unpack(&["godot"], &root)
    })?;
    let usr = quoted(&root.join("usr"));
    let libraries = format!("{usr}/lib/aarch64-linux-gnu");
    let command =
        format!("{QEMU} -L {usr} -E LD_LIBRARY_PATH={libraries}:{libraries}/pulseaudio {usr}/bin/godot");
    let script = in_checkout("target/godot-arm64");
    files::write(&script, format!("#!/bin/sh\nexec {command} \"$@\"\n"))?;
    run(Command::new("chmod").arg("+x").arg(&script))?;
    Ok(script)
}

fn quoted(path: &Path) -> String {
    format!("'{}'", path.to_string_lossy().replace('\'', r"'\''"))
}
