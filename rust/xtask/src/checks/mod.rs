//! `cargo xtask checks`: the physics checks and API tests in `tests/checks`, on any engine.

mod batch;
mod outcome;
mod suite;

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

pub use suite::Suite;

use crate::addon::{BuildOptions, ENGINE};
use crate::{files, godot, selection};

#[derive(clap::Args)]
pub struct Options {
    /// As in Project Settings [default: Impetus, and the engines that an API group asks for]
    #[arg(long, value_name = "NAME")]
    engine: Option<String>,
    /// [default: both]
    #[arg(long, value_parser = clap::value_parser!(u8).range(2..=3))]
    dim: Option<u8>,
    /// A folder with the .gdextension of another engine
    #[arg(long, value_name = "DIR")]
    addon: Vec<PathBuf>,
    /// Groups or checks; * is a wildcard
    #[arg(long, value_name = "PATTERN,...", value_delimiter = ',', default_value = "*")]
    only: Vec<String>,
    /// Groups or checks to leave out
    #[arg(long, value_name = "PATTERN,...", value_delimiter = ',')]
    skip: Vec<String>,
    /// A folder of further groups
    #[arg(long, value_name = "DIR")]
    extra: Option<PathBuf>,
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
    time_cap: Option<NonZeroU32>,
    #[command(flatten)]
    build: BuildOptions,
}

pub fn run(options: &Options) -> Result<bool> {
    let engine = options.engine.as_deref();
    let names_api = options.only.iter().any(|pattern| pattern.split('/').any(|part| part == "api"));
    let addons = if engine.is_none_or(|name| name == ENGINE) || names_api {
        options.build.addon_beside(&options.addon)?
    } else {
        options.addon.clone()
    };
    let mut suite = Suite::new(&addons, options.extra.as_deref(), options.verbose)?;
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
    selection::ensure_all_used(&options.only, &checks.iter().map(|check| check.path()).collect::<Vec<_>>())?;
    checks.retain(|check| selection::any_selects(&options.only, &check.path()));
    checks.retain(|check| !selection::any_selects(&options.skip, &check.path()));
    suite.provide_test_hooks(&mut checks, options.build)?;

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
