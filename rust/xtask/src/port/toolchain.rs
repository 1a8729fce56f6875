//! The compilers of a port. Rust with its sources and Emscripten come from conda-forge, the others from Debian.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::{Port, cache};
use crate::files::in_checkout;
use crate::godot::{debian, which};
use crate::process::run;

const RUST: [&str; 3] = ["rust=1.94.0", "rust-src=1.94.0", "rust-std-aarch64-unknown-linux-gnu=1.94.0"];
const EMSCRIPTEN: [&str; 1] = ["emscripten=4.0.9"];
pub const MINGW: &str = "x86_64-w64-mingw32-gcc-posix";

pub struct Toolchain {
    path: OsString,
    port: Option<Port>,
}

impl Toolchain {
    pub fn rust_alone() -> Result<Self> {
        Ok(Self { path: path_with([install("rust", &RUST)?])?, port: None })
    }

    pub fn of(port: Port) -> Result<Self> {
        let programs: &[_] = match port {
            Port::Windows => {
                &[("scons", "scons"), (MINGW, "g++-mingw-w64-x86-64-posix"), ("wine", "wine wine64")]
            }
            Port::Arm64 => &[
                ("qemu-aarch64-static", "qemu-user-static"),
                ("aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu libc6-dev-arm64-cross"),
            ],
            Port::Web | Port::WebThreads => &[("scons", "scons"), ("chromium", "chromium")],
            Port::Double => &[("scons", "scons"), ("g++", "g++"), ("pkg-config", "pkg-config libenet-dev")],
        };
        for (program, packages) in programs {
            ensure!(which(Path::new(program)).is_some(), "{program} is missing: apt-get install {packages}");
        }
        let mut folders = vec![install("rust", &RUST)?];
        if port.platform()?.is_web() {
            folders.push(install("emscripten", &EMSCRIPTEN)?);
        }
        Ok(Self { path: path_with(folders)?, port: Some(port) })
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("PATH", &self.path);
        command
    }

    /// Cargo's target directory. The two webs share a triple, so each would undo the other's work.
    pub fn output(&self) -> PathBuf {
        in_checkout(if self.port == Some(Port::WebThreads) { "target/ports-threads" } else { "target/ports" })
    }

    pub fn cargo(&self, subcommand: &str) -> Command {
        let mut cargo = self.command("cargo");
        cargo
            .current_dir(in_checkout(""))
            .env("CARGO_TARGET_DIR", self.output())
            .env_remove("CARGO")
            .arg(subcommand);
        cargo.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc");
        cargo.env("CARGO_TARGET_X86_64_PC_WINDOWS_GNU_LINKER", MINGW);
        if self.port == Some(Port::Windows) {
            // conda-forge has no standard library for MinGW.
            cargo.env("RUSTC_BOOTSTRAP", "1").arg("-Zbuild-std");
        }
        cargo
    }
}

/// Returns the folder of its programs.
fn install(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let prefix = cache()?.join(name);
    debian::once(&prefix, || {
        let options = ["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"];
        run(Command::new("micromamba").args(options).arg(&prefix).args(packages))
    })?;
    Ok(prefix.join("bin"))
}

fn path_with(first: impl IntoIterator<Item = PathBuf>) -> Result<OsString> {
    let usual = env::var_os("PATH").unwrap_or_default();
    Ok(env::join_paths(first.into_iter().chain(env::split_paths(&usual)))?)
}
