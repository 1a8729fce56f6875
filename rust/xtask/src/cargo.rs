//! Runs cargo, for this machine or for another platform.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::files::in_checkout;
use crate::platform::Platform;

/// Godot's web builds have no C++ exceptions, and load no module that uses them. A panic therefore ends the page.
const WEB_FLAGS: &str = "-Ctarget-feature=+simd128 -Crelocation-model=pic -Zlink-native-libraries=no \
                         -Zemscripten-wasm-eh=false -Cllvm-args=-enable-emscripten-cxx-exceptions=0 \
                         -Zdefault-visibility=hidden";
const WEB_THREAD_FLAGS: &str = "-Ctarget-feature=+atomics -Clink-arg=-pthread";

#[derive(clap::Args, Clone, Copy)]
pub struct Profile {
    /// Build with the dev profile, which compiles faster and runs slower
    #[arg(long)]
    dev: bool,
    /// Build with the trial profile, which is between dev and release
    #[arg(long, conflicts_with = "dev")]
    trial: bool,
}

impl Profile {
    pub const DEV: Self = Self { dev: true, trial: false };

    pub fn name(self) -> &'static str {
        match self {
            Self { dev: true, .. } => "dev",
            Self { trial: true, .. } => "trial",
            _ => "release",
        }
    }
}

pub fn command() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(in_checkout(""));
    command
}

/// A command such as `build`, for `target` or else for this machine.
pub fn task(name: &str, target: Option<Platform>) -> Result<Command> {
    let mut command = command();
    command.args([name, "--locked"]);
    let Some(target) = target else { return Ok(command) };
    command.args(["--target", target.triple, "--target-dir"]).arg(target_folder(Some(target)));
    // Rust's own library for the web uses exceptions, and lacks threads.
    if target.web_threads.is_some() || !has_standard_library(target)? {
        command.arg("-Zbuild-std").env("RUSTC_BOOTSTRAP", "1");
    }
    if let Some(threads) = target.web_threads {
        let flags = format!("{WEB_FLAGS} {}", if threads { WEB_THREAD_FLAGS } else { "" });
        command.env(variable(target, "RUSTFLAGS"), flags);
    }
    Ok(command)
}

/// The environment variable for one of a target's settings.
pub fn variable(target: Platform, setting: &str) -> String {
    format!("CARGO_TARGET_{}_{setting}", target.triple.to_uppercase().replace('-', "_"))
}

pub fn succeeds(mut command: Command) -> Result<bool> {
    Ok(command.status().context("cannot run cargo")?.success())
}

pub fn output_folder(profile: Profile, target: Option<Platform>) -> PathBuf {
    let triple = target.map_or("", |target| target.triple);
    target_folder(target).join(triple).join(if profile.dev { "debug" } else { profile.name() })
}

/// Other platforms build apart, because `RUSTC_BOOTSTRAP` makes cargo compile every macro crate again.
fn target_folder(target: Option<Platform>) -> PathBuf {
    let folder = in_checkout(&env::var("CARGO_TARGET_DIR").unwrap_or("target".into()));
    if target.is_some() { folder.join("cross") } else { folder }
}

fn has_standard_library(target: Platform) -> Result<bool> {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    let output = rustc.args(["--print", "target-libdir", "--target", target.triple]).output();
    Ok(Path::new(String::from_utf8(output.context("cannot run rustc")?.stdout)?.trim()).is_dir())
}
