//! `cargo xtask test`: the Rust tests, the checks in Godot and the gallery, with one tally.

use std::fs;

use anyhow::Result;

use crate::addon::{self, BuildOptions};
use crate::checks::Suite;
use crate::files::in_checkout;
use crate::gallery::{self, Gallery};
use crate::process::{Caps, Process};
use crate::selection::{any_selects, ensure_all_used};

const EXPECTED_FAILURES: &str = "tests/expected_failures.txt";
/// Between two lines of cargo's output. One crate can take minutes to compile.
const CARGO_CAPS: Caps = Caps::wall(20.0 * 60.0);

#[derive(clap::Args)]
pub struct Options {
    /// `rust`, `gallery`, `api`, `2d`, `3d`, or groups, checks and scenes; * is a wildcard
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
    expected_failures: Vec<String>,
    failed_as_expected: usize,
    passed_unexpectedly: Vec<String>,
}

impl Tally {
    fn record(&mut self, id: &str, label: &str, passed: bool, detail: &str) {
        let listed = any_selects(&self.expected_failures, id);
        let line = if detail.is_empty() { label.to_owned() } else { format!("{label}: {detail}") };
        if passed {
            println!("pass {line}");
            self.passed += 1;
            self.passed_unexpectedly.extend(listed.then(|| label.to_owned()));
        } else if listed {
            println!("known failure {line}");
            self.failed_as_expected += 1;
        } else {
            println!("FAIL {line}");
            self.failures.push(line);
        }
    }

    fn close(&self) -> bool {
        println!();
        for label in &self.passed_unexpectedly {
            println!("{label} passes, but is listed in {EXPECTED_FAILURES}");
        }
        if self.failed_as_expected > 0 {
            println!(
                "{} failed as listed in {EXPECTED_FAILURES}, and are not counted",
                self.failed_as_expected
            );
        }
        for line in &self.failures {
            println!("FAIL {line}");
        }
        println!("{} passed, {} failed", self.passed, self.failures.len());
        self.failures.is_empty()
    }
}

pub fn run(options: &Options) -> Result<bool> {
    let listing = fs::read_to_string(in_checkout(EXPECTED_FAILURES)).unwrap_or_default();
    let patterns = listing.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let mut tally = Tally { expected_failures: patterns.map(Into::into).collect(), ..Tally::default() };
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

fn run_godot_tests(options: &Options, tally: &mut Tally) -> Result<()> {
    let addon = options.build.addon()?;
    let suite = Suite::new(std::slice::from_ref(&addon), None, options.verbose)?;
    let mut checks = [suite.list(None, 2)?, suite.list(None, 3)?].concat();
    let scene_id = |scene: &String| format!("gallery/{scene}");
    let mut scenes = gallery::scenes();
    scenes.push(gallery::MENU.into());

    let ids = checks.iter().map(|check| check.path()).chain(scenes.iter().map(scene_id));
    ensure_all_used(&options.only, &ids.chain(["rust".into()]).collect::<Vec<_>>())?;
    checks.retain(|check| any_selects(&options.only, &check.path()));
    scenes.retain(|scene| any_selects(&options.only, &scene_id(scene)));

    suite.run(&checks, None, |outcome| {
        let detail = if outcome.passed && !options.verbose { String::new() } else { outcome.detail() };
        tally.record(&outcome.check.path(), &outcome.label(), outcome.passed, &detail);
    })?;
    if !scenes.is_empty() {
        let gallery = Gallery::copy(&addon, addon::ENGINE)?;
        for scene in &scenes {
            let problem = gallery.play(scene, options.verbose).err().map(|error| format!("{error:#}"));
            let id = scene_id(scene);
            tally.record(&id, &id, problem.is_none(), &problem.unwrap_or_default());
        }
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

    #[test]
    fn only_listed_failures_are_excused() {
        let mut tally = Tally { expected_failures: vec!["3d/joints".into()], ..Tally::default() };
        tally.record("3d/joints/hinge", "hinge", false, "");
        tally.record("3d/joints/pin", "pin", true, "");
        assert!(tally.close());
        assert_eq!(tally.passed_unexpectedly, ["pin"]);
        tally.record("2d/joints/pin", "pin", false, "");
        assert!(!tally.close());
    }
}
