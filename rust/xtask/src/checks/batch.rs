//! Runs checks together in one process, which is quick, and on their own wherever blame is unclear.

use std::time::Instant;
use std::{mem, slice};

use anyhow::{Context, Result, bail};

use super::outcome::{Check, Outcome};
use super::suite::{Event, Suite};
use crate::addon::ENGINE;
use crate::godot::log;
use crate::process::Process;

/// `checks` belong to one group, dimension and engine.
pub fn run(suite: &Suite, checks: &[Check]) -> Result<Vec<Outcome>> {
    let Some(first) = checks.first() else { return Ok(Vec::new()) };
    let ids: Vec<_> = checks.iter().map(|check| check.id.as_str()).collect();
    let mut outcomes = Vec::new();
    let ending = {
        let (_project, mut process) = suite.start(first, &ids)?;
        watch(&mut process, checks, suite.verbose, &mut outcomes)
    };
    let Err(problem) = ending else { return Ok(outcomes) };

    let done = outcomes.len();
    let alone = |check| run(suite, slice::from_ref(check));
    match (done, checks.len()) {
        (0, _) => outcomes.push(Outcome::new(first, Vec::new(), Some(problem.to_string()))),
        (1, 1) => outcomes[0].fail(format!("at exit: {problem}")),
        // It died while exiting, so any of them may be the cause.
        _ if done == checks.len() => {
            outcomes.clear();
            for check in checks {
                outcomes.extend(alone(check)?);
            }
            if outcomes.iter().all(|outcome| outcome.passed) {
                outcomes[done - 1].fail(format!("at exit, only after the whole group: {problem}"));
            }
        }
        _ => {
            outcomes.extend(alone(&checks[done])?);
            if outcomes[done].passed {
                outcomes[done].fail(format!("passes alone, but not after {done} other checks: {problem}"));
            }
        }
    }
    outcomes.extend(run(suite, &checks[outcomes.len()..])?);
    Ok(outcomes)
}

/// Collects outcomes until the process ends. An error says why it did not end cleanly.
fn watch(process: &mut Process, checks: &[Check], verbose: bool, outcomes: &mut Vec<Outcome>) -> Result<()> {
    let strict = checks[0].is_api();
    let leaks_fail = strict || checks[0].engine == ENGINE;
    let (mut began, mut errors, mut expecting) = (Instant::now(), 0, false);
    let mut complaint = None;
    while let Some(line) = process.next_line()? {
        match Event::parse(&line)? {
            Some(Event::Fatal { message }) => bail!(message),
            Some(Event::Begin) => {
                process.renew_caps();
                (began, errors, expecting) = (Instant::now(), 0, false);
            }
            Some(Event::Expecting { errors }) => expecting = errors,
            Some(Event::End { measures }) => {
                process.renew_caps();
                let check = checks.get(outcomes.len()).context("reported a check that was not asked for")?;
                let mut outcome = Outcome::new(check, measures, complaint.take());
                outcome.engine_errors = mem::take(&mut errors);
                outcome.seconds = began.elapsed().as_millis() as f64 / 1000.0;
                outcomes.push(outcome);
                expecting = false;
            }
            Some(Event::Check { .. }) => bail!("listed checks instead of running them"),
            None => {
                if verbose {
                    eprintln!("{line}");
                }
                if log::is_fatal(&line) {
                    bail!(log::describe(&line, process));
                }
                errors += u32::from(log::is_error(&line));
                let unwanted =
                    if strict { log::is_complaint(&line) } else { leaks_fail && log::is_leak(&line) };
                if unwanted && !expecting {
                    complaint.get_or_insert(format!("unexpected {line}"));
                }
            }
        }
    }
    match complaint {
        _ if outcomes.len() < checks.len() => bail!("quit before the check ended"),
        Some(complaint) => bail!(complaint),
        None => Ok(()),
    }
}
