//! `cargo xtask port`: runs the core's tests on another platform, and the checks where it has a Godot.

mod arm64;
mod wine;

use std::env;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::addon::{BuildOptions, ENGINE};
use crate::cargo::{self, Profile};
use crate::platform::{self, Platform};
use wine::Wine;

/// Lets Node.js give a test the files, memory and threads that it has elsewhere.
const NODE_FLAGS: &str = "-sNODERAWFS -sINITIAL_MEMORY=512MB -sSTACK_SIZE=5MB -sEXIT_RUNTIME";
const NODE_THREAD_FLAGS: &str = "-sPTHREAD_POOL_SIZE=8 -sDEFAULT_PTHREAD_STACK_SIZE=2MB";

#[derive(clap::Args)]
pub struct Options {
    port: Port,
    #[command(flatten)]
    build: BuildOptions,
    #[arg(default_value = "golden")]
    job: Job,
    /// For `cargo test` or for `cargo xtask checks`
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Port {
    /// Linux, under qemu
    Arm64,
    /// Under Wine
    Windows,
    /// Without threads, in Node.js
    Web,
    /// With threads, in Node.js
    WebThreads,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Job {
    /// The golden hashes
    Golden,
    /// `cargo test`
    Test,
    /// `cargo xtask checks`, on arm64 only
    Checks,
}

impl Port {
    fn target(self) -> Platform {
        match self {
            Self::Arm64 => platform::LINUX_ARM64,
            Self::Windows => platform::MINGW,
            Self::Web => platform::WEB,
            Self::WebThreads => platform::WEB_THREADS,
        }
    }

    fn runner(self) -> String {
        match self {
            Self::Arm64 => format!("{} -L /usr/aarch64-linux-gnu", arm64::QEMU),
            Self::Windows => "wine".into(),
            Self::Web | Self::WebThreads => "node".into(),
        }
    }
}

pub fn run(options: &Options) -> Result<bool> {
    let Options { port, build, job, arguments } = options;
    let arguments = Vec::from_iter(arguments.iter().map(String::as_str));
    match job {
        Job::Golden => test(
            *port,
            build.profile,
            &[&["--package", "impetus-scenes", "--test", "golden"], &*arguments].concat(),
        ),
        Job::Test => test(*port, build.profile, &arguments),
        Job::Checks => checks(*port, *build, &arguments),
    }
}

fn test(port: Port, profile: Profile, arguments: &[&str]) -> Result<bool> {
    let mut command = cargo::task("test", Some(port.target()))?;
    command.args(["--profile", profile.name()]).args(arguments);
    command.env(cargo::variable(port.target(), "RUNNER"), port.runner());
    let wine = (port == Port::Windows).then(Wine::start).transpose()?;
    command.envs(wine.iter().flat_map(Wine::environment));
    let threads = if port == Port::WebThreads { NODE_THREAD_FLAGS } else { "" };
    command.env("EMCC_CFLAGS", format!("{NODE_FLAGS} {threads}"));
    cargo::succeeds(command)
}

fn checks(port: Port, build: BuildOptions, arguments: &[&str]) -> Result<bool> {
    ensure!(port == Port::Arm64, "Debian has a Godot only for arm64");
    build.addon_for(Some(port.target()))?;
    let mut xtask = Command::new(env::current_exe()?);
    // The emulator is some twenty times slower.
    xtask.args(["checks", "--no-build", "--engine", ENGINE, "--time-cap", "400"]).args(arguments);
    Ok(xtask.env("GODOT", arm64::godot()?).status()?.success())
}
