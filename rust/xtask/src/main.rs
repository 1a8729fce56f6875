//! Builds, tests, benchmarks and runs Impetus.

mod acceptance;
mod addon;
mod bench;
mod checks;
mod demo;
mod double_api;
mod files;
mod gallery;
mod godot;
mod manual;
mod package;
mod platform;
mod port;
mod process;
mod selection;
mod test;
mod trimmed;
mod typecheck;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::platform::Platform;

/// Exit status: 0 on success, 1 if something that ran failed, 2 if it could not run.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Put the library in addons/impetus/bin
    Build {
        /// Build with the dev profile, which compiles faster and runs slower
        #[arg(long)]
        dev: bool,
        /// Build for another platform, such as aarch64-linux-android
        #[arg(long, value_name = "TARGET", value_parser = Platform::of_target)]
        target: Option<Platform>,
    },
    /// Copy the addon into a Godot project
    Install {
        /// The folder that holds project.godot
        project: PathBuf,
        #[command(flatten)]
        build: addon::BuildOptions,
    },
    /// Write dist/impetus-VERSION.zip, with every library that is in addons/impetus/bin
    Package(addon::BuildOptions),
    /// Open the gallery; with no display, play a scene headless
    Demo(demo::Options),
    /// Run the Rust tests and the checks in Godot, then test the gallery, the manual and the packaged addon
    Test(test::Options),
    /// Run the physics checks and API tests on any engine
    Checks(checks::Options),
    /// Build for another platform, and run the golden hashes and the checks there. Needs Debian and micromamba
    Port(port::Options),
    /// Type-check the code of other processors
    TypecheckPorts,
    /// Stand in for Godot's program, with a web build in Chromium
    #[command(hide = true)]
    Browser(port::browser::Options),
    /// Compare the speed of physics engines
    Bench(bench::Options),
    /// Compile all GDScript, with untyped declarations as errors in the addon and the gallery
    Typecheck(addon::BuildOptions),
}

impl Task {
    /// Whether everything that ran succeeded.
    fn run(self) -> Result<bool> {
        match self {
            Self::Build { dev, target } => {
                println!("{}", addon::build(dev, target)?.display());
                Ok(true)
            }
            Self::Install { project, build } => package::run_install(&project, build).map(|()| true),
            Self::Package(build) => package::run_package(build).map(|()| true),
            Self::Demo(options) => demo::run(&options),
            Self::Test(options) => test::run(&options),
            Self::Checks(options) => checks::run(&options),
            Self::Port(options) => port::run(&options),
            Self::TypecheckPorts => port::typecheck().map(|()| true),
            Self::Browser(options) => port::browser::run(&options),
            Self::Bench(options) => bench::run(&options),
            Self::Typecheck(build) => typecheck::run(build),
        }
    }
}

fn main() -> ExitCode {
    match Task::parse().run() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
