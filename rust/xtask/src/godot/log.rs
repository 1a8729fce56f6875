//! What a line of Godot's output means. Godot exits with status 0 after most of these.

use std::process::Command;

use anyhow::{Result, anyhow};

use crate::process::{Caps, Process};

/// Begins a line that one of our scripts prints for xtask to read.
pub const REPORT_MARK: &str = "@@";
const LONGEST_DESCRIPTION: usize = 300;

/// A script error or a Rust panic, after which no result can be trusted.
pub fn is_fatal(line: &str) -> bool {
    ["SCRIPT ERROR", "panicked", "[panic "].iter().any(|mark| line.contains(mark))
}

pub fn is_error(line: &str) -> bool {
    ["ERROR:", "USER ERROR:", "SCRIPT ERROR:", "SHADER ERROR:"].iter().any(|mark| line.starts_with(mark))
}

pub fn is_leak(line: &str) -> bool {
    is_complaint(line) && (line.contains("leaked") || line.contains("still in use at exit"))
}

/// Any error, warning or panic, but for the one that Jolt gives on a busy machine. That drops no work.
pub fn is_complaint(line: &str) -> bool {
    let is_warning = line.starts_with("WARNING:") || line.starts_with("USER WARNING:");
    is_fatal(line) || is_error(line) || (is_warning && !line.contains("exceeded the maximum number of jobs"))
}

/// A fatal line together with the next, which says where or why.
pub fn describe(line: &str, process: &mut Process) -> String {
    let detail = process.follow_up().filter(|next| !next.starts_with(REPORT_MARK)).unwrap_or_default();
    let words: Vec<_> = line.split_whitespace().chain(detail.split_whitespace()).collect();
    words.join(" ").chars().take(LONGEST_DESCRIPTION).collect()
}

/// Runs Godot to its end and returns what it printed, or else the first line that is fatal or a failure.
pub fn watch(command: Command, caps: Caps, echo: bool, is_failure: fn(&str) -> bool) -> Result<Vec<String>> {
    let mut process = Process::spawn(command, caps)?;
    let (mut lines, mut failure) = (Vec::new(), None);
    while let Some(line) = process.next_line().map_err(|error| failure.take().unwrap_or(error))? {
        if echo && !line.starts_with(REPORT_MARK) {
            println!("{line}");
        }
        if failure.is_none() && (is_fatal(&line) || is_failure(&line)) {
            // Godot is left to quit by itself, which lets a virtual display close with it.
            failure = Some(anyhow!(describe(&line, &mut process)));
        }
        lines.push(line);
    }
    failure.map_or(Ok(lines), Err)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_ranked() {
        assert!(is_fatal("SCRIPT ERROR: Invalid call."));
        assert!(is_fatal("ERROR: [panic src/lib.rs:3] index out of bounds"));
        assert!(is_error("ERROR: mass is NaN") && !is_fatal("ERROR: mass is NaN"));
        assert!(is_leak("WARNING: ObjectDB instances leaked at exit (run with --verbose for details)."));
        assert!(is_leak("ERROR: 2 resources still in use at exit"));
        assert!(!is_complaint("nothing leaked, and no ERROR: either"));
    }
}
