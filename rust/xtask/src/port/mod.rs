//! `cargo xtask port`: builds for another platform, and runs the golden hashes and the checks there, on Debian.
//!
//! The toolchains and Godots are kept in the cache. So is `PORT/godot`, a script that starts that Godot as if it
//! were this machine's.

pub mod browser;
mod godot;
mod toolchain;

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use self::toolchain::Toolchain;
use crate::addon::{self, FOLDER};
use crate::files::{self, in_checkout};
use crate::godot::debian;
use crate::platform::{Platform, WEB_LINK};
use crate::selection::selects;
use crate::{checks, process};

const PROFILE: &str = "port";
/// Seconds for one check. These Godots are emulated or barely optimised.
const TIME_CAP: NonZeroU32 = NonZeroU32::new(300).unwrap();

/// API tests that do not hold in a double-precision Godot.
const SINGLE_ONLY: [&str; 4] = [
    // These want axes and parameters back with all their bits.
    "areas/parameters",
    "differential/the_getters_of_new_objects",
    // The dice fall otherwise, and one pendulum then swings 2.3% too slowly on Godot Physics.
    "differential/joints",
    // The node takes back a last stride of under 10 cm, and rounding decides whether there is one.
    "character_walks/a_wide_safe_margin",
];

#[derive(clap::Args)]
pub struct Options {
    port: Port,
    /// Stop after the golden hashes
    #[arg(long)]
    no_checks: bool,
    /// Use the Godot and the library of the last run, and run only the checks
    #[arg(long, conflicts_with = "no_checks")]
    no_build: bool,
    #[command(flatten)]
    choice: checks::Choice,
}

#[derive(ValueEnum, Clone, Copy, PartialEq)]
pub enum Port {
    /// x86-64, under Wine
    Windows,
    /// Linux, under qemu
    Arm64,
    /// Godot's default export, in Chromium
    Web,
    WebThreads,
    /// Linux x86-64, in a Godot built with precision=double
    Double,
}

impl Port {
    fn platform(self) -> Result<Platform> {
        Platform::of_target(match self {
            Self::Windows => "x86_64-pc-windows-gnu",
            Self::Arm64 => "aarch64-unknown-linux-gnu",
            Self::Web => "wasm32-unknown-emscripten",
            Self::WebThreads => "wasm32-unknown-emscripten-threads",
            Self::Double => "x86_64-unknown-linux-gnu-double",
        })
    }

    /// Its part of the cache.
    fn folder(self) -> Result<PathBuf> {
        Ok(cache()?.join(self.to_possible_value().context("a port has no name")?.get_name()))
    }

    /// Its Godot, once `cargo xtask port` has built that.
    pub fn godot(self) -> Result<PathBuf> {
        Ok(self.folder()?.join("godot"))
    }

    /// The script that runs a program of the port, other than Godot.
    fn runner(self) -> Result<PathBuf> {
        Ok(self.folder()?.join("run"))
    }

    /// Every check, and those API tests that bear on the port and that its Godot can run.
    fn takes(self, check: &str) -> bool {
        let is_in = |groups: &[&str]| groups.iter().any(|group| selects(&format!("api/{group}"), check));
        // A panic would end a page.
        let bad_input = ["fuzz", "server_input", "server_shapes"];
        let threads = ["server_threads", "time_history"];
        !selects("api", check)
            || match self {
                // Wine has no PowerShell, which tells the memory in use.
                Self::Windows => !is_in(&["soak"]),
                Self::Arm64 => is_in(&threads),
                Self::Web => is_in(&bad_input) || is_in(&["time_history"]),
                Self::WebThreads => is_in(&bad_input) || is_in(&threads),
                Self::Double => !is_in(&SINGLE_ONLY),
            }
    }
}

fn cache() -> Result<PathBuf> {
    Ok(debian::home()?.join("ports"))
}

pub fn run(options: &Options) -> Result<bool> {
    let port = options.port;
    if !options.no_build {
        let toolchain = Toolchain::of(port)?;
        godot::provide(port, &toolchain)?;
        let platform = port.platform()?;
        let library =
            addon::compile_with(toolchain.cargo("rustc"), PROFILE, Some(platform), toolchain.output())?;
        files::copy(&library, &in_checkout(FOLDER).join(platform.library()))?;
        // Doubles round otherwise, so they give other hashes.
        if port != Port::Double && !golden_hashes_hold(port, &toolchain)? {
            return Ok(false);
        }
    }
    let mut choice = options.choice.clone();
    choice.time_cap.get_or_insert(TIME_CAP);
    Ok(options.no_checks || checks::run_on_port(port.godot()?, choice, |check| port.takes(check))?)
}

fn golden_hashes_hold(port: Port, toolchain: &Toolchain) -> Result<bool> {
    let (platform, mut build) = (port.platform()?, toolchain.cargo("rustc"));
    build.args(["--locked", "--package", "impetus-scenes", "--example", "golden", "--profile", PROFILE]);
    platform.aim(&mut build)?;
    let (file, flags): (_, &[&str]) = match port {
        Port::Windows => ("golden.exe", &[]),
        Port::Arm64 | Port::Double => ("golden", &[]),
        Port::Web => ("golden.js", &["-sALLOW_MEMORY_GROWTH", "-sSTACK_SIZE=5MB"]),
        Port::WebThreads => (
            "golden.js",
            &["-sINITIAL_MEMORY=256MB", "-sSTACK_SIZE=5MB", "-sPTHREAD_POOL_SIZE=4", "-sEXIT_RUNTIME"],
        ),
    };
    build.arg("--").args(platform.is_web().then_some(WEB_LINK));
    process::run(build.args(flags.iter().map(|flag| format!("-Clink-arg={flag}"))))?;
    let program = toolchain.output().join(platform.triple()).join(PROFILE).join("examples").join(file);
    let output = Command::new(port.runner()?).arg(program).output()?;
    ensure!(
        output.status.success(),
        "the golden scenes did not run: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    let expected = files::read_text(&in_checkout("rust/scenes/tests/golden.txt"))?;
    let found = String::from_utf8_lossy(&output.stdout);
    let hold = found.lines().eq(expected.lines());
    println!("{} golden hashes:\n{found}", if hold { "pass" } else { "FAIL" });
    Ok(hold)
}

/// Only processors and precisions have code of their own, and systems do not. The web also stands for 32 bits.
pub fn typecheck() -> Result<()> {
    let toolchain = Toolchain::rust_alone()?;
    for port in [Port::Arm64, Port::Web, Port::Double] {
        let mut check = toolchain.cargo("check");
        port.platform()?.aim(check.args(["--locked", "--package", "impetus"]))?;
        process::run(&mut check)?;
    }
    Ok(())
}

/// Writes a shell script that passes its arguments on to `command`.
fn write_script(path: &Path, command: &str) -> Result<()> {
    files::write(path, format!("#!/bin/sh\nexec {command} \"$@\"\n"))?;
    process::run(Command::new("chmod").arg("+x").arg(path))
}
