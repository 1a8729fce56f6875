//! The licences of the crates that are linked into the library.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::platform::Platform;
use crate::{addon, files};

const PREFACE: &str = "\
Third-party notices for Impetus

The libraries in bin/ hold the Rust standard library (MIT OR Apache-2.0, https://github.com/rust-lang/rust) and the
crates below, all unmodified. Ship this file and LICENSE with a game that uses Impetus.

The godot-rust crates are under the Mozilla Public License 2.0, whose text is at https://mozilla.org/MPL/2.0/. Their
source is at the address given for them. That licence covers those crates' own files, not Impetus or your game.
";

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Crate>,
}

#[derive(Deserialize)]
struct Crate {
    name: String,
    version: String,
    /// Absent for the crates of this workspace.
    source: Option<String>,
    license: Option<String>,
    repository: Option<String>,
    manifest_path: PathBuf,
}

impl Crate {
    fn label(&self) -> String {
        format!("{} v{}", self.name, self.version)
    }

    fn licence_files(&self) -> Vec<PathBuf> {
        let mut paths = self.manifest_path.parent().map(files::entries).unwrap_or_default();
        paths.retain(|path| {
            let name = files::name(path).to_uppercase();
            path.is_file()
                && ["LICEN", "COPYING", "COPYRIGHT", "NOTICE"].iter().any(|start| name.starts_with(start))
        });
        paths
    }
}

/// A list of the crates, then each distinct licence text once.
pub fn text(platforms: &[Platform]) -> Result<String> {
    let mut notices = format!("{PREFACE}\n");
    let mut users = BTreeMap::<String, Vec<String>>::new();
    for linked in linked_crates(platforms)? {
        let label = linked.label();
        let licence = linked.license.as_deref().with_context(|| format!("{label} names no licence"))?;
        writeln!(notices, "{label}, {licence}, {}", linked.repository.as_deref().unwrap_or_default())?;
        for path in linked.licence_files() {
            let terms = files::read_text(&path)?.replace('\r', "").trim_end().to_owned();
            users.entry(terms).or_default().push(linked.name.clone());
        }
    }
    for (terms, names) in users {
        writeln!(notices, "\n{}\nFor {}:\n\n{terms}", "=".repeat(80), names.join(", "))?;
    }
    Ok(notices)
}

/// Macros and build scripts run only in the compiler, so their crates are left out.
fn linked_crates(platforms: &[Platform]) -> Result<Vec<Crate>> {
    let (mut tree, mut metadata) = (addon::cargo(), addon::cargo());
    tree.args(["tree", "--package", "impetus", "--edges", "normal,no-proc-macro", "--prefix", "none"]);
    tree.args(["--color", "never"]);
    metadata.args(["metadata", "--format-version", "1"]);
    for platform in platforms {
        tree.args(["--target", platform.triple()]);
        metadata.args(["--filter-platform", platform.triple()]);
    }
    let tree = output(tree)?;
    let labels: BTreeSet<_> = tree.lines().map(|line| line.trim_end_matches(" (*)")).collect();
    let mut crates = serde_json::from_str::<Metadata>(&output(metadata)?)?.packages;
    crates.retain(|known| known.source.is_some() && labels.contains(known.label().as_str()));
    ensure!(!crates.is_empty(), "cargo lists no dependency of the library");
    Ok(crates)
}

fn output(mut command: Command) -> Result<String> {
    let output = command.output().context("cannot run cargo")?;
    ensure!(output.status.success(), "cargo failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
