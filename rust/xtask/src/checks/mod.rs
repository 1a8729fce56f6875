//! `cargo xtask checks`: the physics checks and API tests in `tests/checks`, on any engine.

mod batch;
mod outcome;
mod suite;

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

pub use suite::Suite;

use crate::addon::{BuildOptions, ENGINE, FOLDER};
use crate::files::in_checkout;
use crate::{files, godot, selection};

#[derive(clap::Args)]
pub struct Options {
    /// A folder with the .gdextension of another engine
    #[arg(long, value_name = "DIR")]
    addon: Vec<PathBuf>,
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    build: BuildOptions,
}

/// Which checks to run, and how.
#[derive(clap::Args, Clone)]
pub struct Choice {
    /// As in Project Settings [default: Impetus, and the engines that an API group asks for]
    #[arg(long, value_name = "NAME")]
    engine: Option<String>,
    /// [default: both]
    #[arg(long, value_parser = clap::value_parser!(u8).range(2..=3))]
    dim: Option<u8>,
    /// Groups or checks; * is a wildcard
    #[arg(long, value_name = "PATTERN,...", value_delimiter = ',', default_value = "*")]
    only: Vec<String>,
    /// Groups or checks to leave out
    #[arg(long, value_name = "PATTERN,...", value_delimiter = ',')]
    skip: Vec<String>,
    /// A folder of further groups
    #[arg(long, value_name = "DIR")]
    extra: Option<PathBuf>,
    /// Move each scene this far from the origin, which takes a Godot with double precision
    #[arg(long, value_name = "METRES")]
    pub distance: Option<f64>,
    /// Write every measure here
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Show Godot's own output
    #[arg(long)]
    verbose: bool,
    /// Godot processes at a time [default: one per core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Processor time after which a check counts as hung [default: 20]
    #[arg(long, value_name = "SECONDS")]
    pub time_cap: Option<NonZeroU32>,
}

pub fn run(Options { addon, choice, build }: &Options) -> Result<bool> {
    let names_api = choice.only.iter().any(|pattern| pattern.split('/').any(|part| part == "api"));
    let needs_impetus = choice.engine.as_ref().is_none_or(|name| name == ENGINE) || names_api;
    let addons = if needs_impetus { build.addon_beside(addon)? } else { addon.clone() };
    let suite = Suite::new(godot::editor()?, &addons, choice.extra.as_deref(), choice.verbose)?;
    run_suite(suite, choice, *build, |_| true)
}

/// Runs those that a port `takes`, in its Godot.
pub fn run_on_port(godot: PathBuf, mut choice: Choice, takes: impl Fn(&str) -> bool) -> Result<bool> {
    choice.engine.get_or_insert(ENGINE.into());
    let mut suite = Suite::new(godot, &[in_checkout(FOLDER)], choice.extra.as_deref(), choice.verbose)?;
    suite.lift_memory_cap();
    run_suite(suite, &choice, BuildOptions::NONE, takes)
}

fn run_suite(
    mut suite: Suite,
    options: &Choice,
    build: BuildOptions,
    takes: impl Fn(&str) -> bool,
) -> Result<bool> {
    let engine = options.engine.as_deref();
    if let Some(seconds) = options.time_cap {
        suite.set_time_cap(seconds.get().into());
    }

    let mut checks = Vec::new();
    for dim in [2, 3] {
        let exists = options.dim.is_some() || engine.is_none_or(|name| godot::serves(name, dim));
        if exists && options.dim.is_none_or(|wanted| wanted == dim) {
            checks.extend(suite.list(engine, dim)?);
        }
    }
    checks.retain(|check| takes(&check.path()));
    selection::ensure_all_used(&options.only, &checks.iter().map(|check| check.path()).collect::<Vec<_>>())?;
    checks.retain(|check| selection::any_selects(&options.only, &check.path()));
    checks.retain(|check| !selection::any_selects(&options.skip, &check.path()));
    if let Some(distance) = options.distance {
        for check in &mut checks {
            check.settings.insert("checks/distance".into(), format!("{distance:?}"));
        }
    }
    suite.provide_test_hooks(&mut checks, build)?;

    let outcomes = suite.run(&checks, options.jobs, |outcome| {
        println!(
            "{} {}: {}",
            if outcome.passed { "pass" } else { "FAIL" },
            outcome.label(),
            outcome.detail()
        );
    })?;
    let passed = outcomes.iter().filter(|outcome| outcome.passed).count();
    let failed = outcomes.len() - passed;
    if let Some(path) = &options.json {
        let report = json!({
            "engine": engine.unwrap_or(ENGINE),
            "dim": options.dim,
            "passed": passed,
            "failed": failed,
            "checks": outcomes,
        });
        files::write(path, format!("{report:#}\n"))?;
    }
    println!("{passed} passed, {failed} failed");
    Ok(failed == 0)
}
