//! Finds Godot, prepares projects for it and reads what it logs.

pub mod debian;
mod engine;
pub mod log;
mod project;

use std::env;
use std::env::consts::EXE_SUFFIX;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub use engine::{GODOT_PHYSICS, JOLT, default_engine, engine_settings, select_engines, serves};
pub use project::{DATA_VARIABLE, EXTENSION_LIST, Project, Settings};

const OLDEST_VERSION: (u32, u32) = (4, 4);
const ADVICE: &str = "get Godot 4.4 or later from the Godot Engine website, then put it on PATH as `godot` \
                      or set GODOT to its path";

/// The editor binary: from `$GODOT`, else PATH, else unpacked from Debian.
pub fn editor() -> Result<PathBuf> {
    if let Some(named) = env::var_os("GODOT").filter(|name| !name.is_empty()) {
        let named = Path::new(&named);
        let binary =
            which(named).with_context(|| format!("GODOT={} is not an executable", named.display()))?;
        return recent_enough(binary);
    }
    for binary in ["godot", "godot4"].into_iter().filter_map(|name| which(Path::new(name))) {
        match recent_enough(binary) {
            Ok(binary) => return Ok(binary),
            Err(error) => eprintln!("note: {error:#}"),
        }
    }
    recent_enough(debian::editor().with_context(|| format!("Godot was not found; {ADVICE}"))?)
}

/// For timing: `$GODOT`, else the release export template if one lies beside the editor.
pub fn fastest() -> Result<PathBuf> {
    let editor = editor()?;
    let named = env::var_os("GODOT").is_some_and(|name| !name.is_empty());
    Ok(release_template(&editor).filter(|_| !named).unwrap_or(editor))
}

/// Debian puts its export templates beside the editor.
pub fn release_template(editor: &Path) -> Option<PathBuf> {
    Some(editor.with_file_name(format!("godot-template-release{EXE_SUFFIX}"))).filter(|path| path.is_file())
}

pub fn which(program: &Path) -> Option<PathBuf> {
    if program.components().count() > 1 {
        return path::absolute(program).ok().filter(|path| path.is_file());
    }
    let names = [program.to_owned(), format!("{}{EXE_SUFFIX}", program.display()).into()];
    env::split_paths(&env::var_os("PATH")?)
        .flat_map(|folder| names.clone().map(|name| folder.join(name)))
        .find(|path| path.is_file())
}

fn recent_enough(binary: PathBuf) -> Result<PathBuf> {
    let output = Command::new(&binary).args(["--headless", "--version"]).output();
    let output = output.with_context(|| format!("cannot run {}", binary.display()))?;
    let version = parse_version(&String::from_utf8_lossy(&output.stdout));
    let (major, minor) = version.with_context(|| format!("{} reports no Godot version", binary.display()))?;
    ensure!((major, minor) >= OLDEST_VERSION, "{} is Godot {major}.{minor}; {ADVICE}", binary.display());
    Ok(binary)
}

fn parse_version(output: &str) -> Option<(u32, u32)> {
    output.lines().find_map(|line| {
        let mut numbers = line.trim().split('.').map(str::parse);
        Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_is_found_among_other_lines() {
        assert_eq!(parse_version("WARNING: no fonts.\n4.10.1.stable.official\n"), Some((4, 10)));
        assert_eq!(parse_version("4.4.stable\n"), Some((4, 4)));
        assert_eq!(parse_version("usage: other-program"), None);
    }
}
