//! `cargo xtask test`: the Rust tests, the checks in Godot, the gallery, the manual and the addon, with one tally.

use std::path::Path;

use anyhow::Result;

use crate::acceptance::{self, Newcomer};
use crate::addon::{self, BuildOptions};
use crate::checks::Suite;
use crate::gallery::{self, Gallery};
use crate::process::{Caps, Process};
use crate::selection::{any_selects, ensure_all_used};
use crate::trimmed::{self, Trimmed};
use crate::{files, godot, manual};

/// Between two lines of cargo's output. One crate can take minutes to compile.
const CARGO_CAPS: Caps = Caps::wall(20.0 * 60.0);

#[derive(clap::Args)]
pub struct Options {
    /// `rust`, `gallery`, `manual`, `addon`, `trimmed`, `api`, `2d`, `3d`, or groups, checks and scenes; * is a wildcard
    #[arg(long, value_name = "PATTERN,...", value_delimiter = ',', default_value = "*")]
    only: Vec<String>,
    /// Show Godot's own output and the measures of passing checks
    #[arg(long)]
    verbose: bool,
    #[command(flatten)]
    build: BuildOptions,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failures: Vec<String>,
}

impl Tally {
    fn record(&mut self, label: &str, passed: bool, detail: &str) {
        let line = if detail.is_empty() { label.to_owned() } else { format!("{label}: {detail}") };
        println!("{} {line}", if passed { "pass" } else { "FAIL" });
        if passed {
            self.passed += 1;
        } else {
            self.failures.push(line);
        }
    }

    fn close(&self) -> bool {
        println!();
        for line in &self.failures {
            println!("FAIL {line}");
        }
        println!("{} passed, {} failed", self.passed, self.failures.len());
        self.failures.is_empty()
    }
}

pub fn run(options: &Options) -> Result<bool> {
    let mut tally = Tally::default();
    if any_selects(&options.only, "rust") {
        run_rust_tests(&mut tally)?;
    }
    if options.only != ["rust"]
        && let Err(error) = run_godot_tests(options, &mut tally)
    {
        tally.failures.push(format!("the tests in Godot could not run: {error:#}"));
    }
    Ok(tally.close())
}

fn run_rust_tests(tally: &mut Tally) -> Result<()> {
    let mut command = addon::cargo();
    command.args(["test", "--workspace", "--no-fail-fast"]);
    let mut process = Process::spawn(command, CARGO_CAPS)?;
    let earlier_failures = tally.failures.len();
    loop {
        match process.next_line() {
            Ok(Some(line)) => {
                println!("{line}");
                process.renew_caps();
                tally.passed += passes_in(&line).unwrap_or(0);
                let failed = line.strip_prefix("test ").and_then(|rest| rest.strip_suffix(" ... FAILED"));
                tally.failures.extend(failed.map(|name| format!("rust/{name}")));
            }
            Ok(None) => return Ok(()),
            Err(error) => {
                if tally.failures.len() == earlier_failures {
                    tally.failures.push(format!("rust: cargo test {error}"));
                }
                return Ok(());
            }
        }
    }
}

/// Reads the summary with which each test binary ends.
fn passes_in(line: &str) -> Option<usize> {
    line.strip_prefix("test result: ")?.split_whitespace().nth(1)?.parse().ok()
}

/// A test that starts its own Godot, and its id.
type Case<'a> = (String, Box<dyn Fn() -> Result<()> + 'a>);

fn cases(addon: &Path, verbose: bool) -> Vec<Case<'_>> {
    let mut cases = Vec::<Case>::new();
    for scene in gallery::scenes().into_iter().chain([gallery::MENU.into()]) {
        let id = format!("gallery/{scene}");
        cases.push((id, Box::new(move || Gallery::copy(addon, addon::ENGINE)?.play(&scene, verbose))));
    }
    for page in manual::pages() {
        cases.push((format!("manual/{}", files::stem(&page)), Box::new(move || manual::check(&page, addon))));
    }
    for (name, test) in acceptance::TESTS {
        cases.push((format!("addon/{name}"), Box::new(move || test(&Newcomer::new(addon, verbose)?))));
    }
    for (name, test) in trimmed::TESTS {
        cases.push((format!("trimmed/{name}"), Box::new(move || test(&Trimmed::new(addon, verbose)?))));
    }
    cases
}

fn run_godot_tests(options: &Options, tally: &mut Tally) -> Result<()> {
    let addon = options.build.addon()?;
    let mut suite = Suite::new(godot::editor()?, std::slice::from_ref(&addon), None, options.verbose)?;
    let mut checks = [suite.list(None, 2)?, suite.list(None, 3)?].concat();
    let mut cases = cases(&addon, options.verbose);

    let ids = checks.iter().map(|check| check.path()).chain(cases.iter().map(|(id, _)| id.clone()));
    ensure_all_used(&options.only, &ids.chain(["rust".into()]).collect::<Vec<_>>())?;
    checks.retain(|check| any_selects(&options.only, &check.path()));
    cases.retain(|(id, _)| any_selects(&options.only, id));
    suite.provide_test_hooks(&mut checks, options.build)?;

    suite.run(&checks, None, |outcome| {
        let detail = if outcome.passed && !options.verbose { String::new() } else { outcome.detail() };
        tally.record(&outcome.label(), outcome.passed, &detail);
    })?;
    for (id, test) in cases {
        let problem = test().err().map(|error| format!("{error:#}"));
        tally.record(&id, problem.is_none(), &problem.unwrap_or_default());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cargo_summaries_are_counted() {
        assert_eq!(passes_in("test result: FAILED. 12 passed; 1 failed; 0 ignored"), Some(12));
        assert_eq!(passes_in("test results_are_sorted ... ok"), None);
    }
}
