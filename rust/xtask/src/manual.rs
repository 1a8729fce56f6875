//! Tests the README and the pages in `docs/`: their samples compile and have a check that runs them, and
//! their links lead somewhere.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::files::{self, in_checkout};
use crate::godot::{self, Project, log};
use crate::typecheck;

pub const README: &str = "README.md";

/// A block of GDScript. One that starts with a comment such as `# crate.gd` is a file that others may preload.
pub struct Sample {
    pub file: String,
    pub code: String,
}

pub fn pages() -> Vec<PathBuf> {
    [vec![in_checkout(README)], files::find_all(&in_checkout("docs"), "md")].concat()
}

/// An unnamed sample is named after the line of the page that it starts on.
pub fn samples(page: &str) -> Vec<Sample> {
    let mut found = Vec::new();
    let mut lines = page.lines().zip(1..);
    while let Some((fence, number)) = lines.find(|(line, _)| line.trim() == "```gdscript") {
        let indent = &fence[..fence.len() - fence.trim_start().len()];
        let block = lines.by_ref().map(|(line, _)| line).take_while(|line| line.trim() != "```");
        let code: String =
            block.map(|line| format!("{}\n", line.strip_prefix(indent).unwrap_or(line))).collect();
        let comment = code.lines().next().and_then(|line| line.strip_prefix("# "));
        let name = comment.filter(|name| name.ends_with(".gd") && !name.contains(' '));
        found.push(Sample { file: name.map_or(format!("sample_at_line_{number}.gd"), Into::into), code });
    }
    found
}

/// The pages for users.
fn guide() -> Vec<PathBuf> {
    let contributors = in_checkout("docs/contributing");
    pages().into_iter().filter(|page| !page.starts_with(&contributors)).collect()
}

/// Saves the guide's pages and their scripts, for the checks that run them.
pub fn write_samples(folder: &Path) -> Result<()> {
    for page in guide() {
        let text = files::read_text(&page)?;
        for sample in samples(&text) {
            let path = folder.join(&sample.file);
            ensure!(!path.exists(), "two scripts in the manual are named {}", sample.file);
            files::write(&path, &sample.code)?;
        }
        files::write(&folder.join(files::name(&page)), text)?;
    }
    Ok(())
}

pub fn check(page: &Path, addon: &Path) -> Result<()> {
    let text = files::read_text(page)?;
    for link in local_links(&text) {
        follow(page, link)?;
    }
    let link = files::relative(page, &in_checkout(""));
    let readme = files::read_text(&in_checkout(README))?;
    ensure!(link == README || local_links(&readme).contains(&link.as_str()), "the README does not list it");
    let samples = samples(&text);
    if guide().iter().any(|other| other == page) {
        ensure_all_run(&samples, &text)?;
    }
    compile(&samples, addon)
}

/// A check loads a script by its name, or builds a scene from the page's tables, which name it.
fn ensure_all_run(samples: &[Sample], page: &str) -> Result<()> {
    let checks = files::find_all(&in_checkout("tests/checks/api"), "gd");
    let checks = checks.iter().filter(|path| files::name(path).starts_with("manual_"));
    let checks = checks.map(|path| files::read_text(path)).collect::<Result<String>>()?;
    for Sample { file, .. } in samples {
        let is_run = checks.contains(&format!("sample(\"{}\")", file.trim_end_matches(".gd")))
            || page.contains(&format!("`script` {file}"))
            || page.contains(&format!("preload(\"{file}\")"));
        ensure!(is_run, "no check in api/manual_* runs {file}");
    }
    Ok(())
}

fn follow(page: &Path, link: &str) -> Result<()> {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    let exists = target.exists()
        && (anchor.is_empty() || anchors(&files::read_text(&target)?).any(|known| known == anchor));
    ensure!(exists, "it links to {link}, which does not exist");
    Ok(())
}

fn prose(page: &str) -> impl Iterator<Item = &str> {
    page.split("```").step_by(2)
}

/// Of the headings, as GitHub makes them.
fn anchors(page: &str) -> impl Iterator<Item = String> {
    let headings = prose(page).flat_map(str::lines).filter(|line| line.starts_with('#'));
    headings.map(|line| {
        let words = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|&letter| letter.is_alphanumeric() || "-_".contains(letter)).collect()
    })
}

/// The targets of links and pictures.
fn local_links(page: &str) -> Vec<&str> {
    let targets = prose(page).flat_map(|text| text.split("](").skip(1));
    targets.filter_map(|rest| rest.split(')').next()).filter(|target| !target.contains("://")).collect()
}

fn compile(samples: &[Sample], addon: &Path) -> Result<()> {
    if samples.is_empty() {
        return Ok(());
    }
    // The page on testing extends the scripts of both rigs.
    let project = Project::copy_of(&in_checkout("tests/checks"))?;
    files::mirror(&in_checkout("tests/bench/lib"), &project.root.join("lib"), files::copy)?;
    project.use_addon(addon)?;
    let mut paths = Vec::new();
    for sample in samples {
        files::write(&project.root.join("manual").join(&sample.file), &sample.code)?;
        paths.push(format!("res://manual/{}", sample.file));
    }
    let command = typecheck::loader(&project, &godot::editor()?, &paths)?;
    log::watch(command, typecheck::CAPS, false, log::is_complaint).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_are_found_and_named() {
        let page =
            "```sh\nls\n```\n```gdscript\n# a.gd\npass\n```\n- item\n  ```gdscript\n  if a:\n  \tb\n  ```\n";
        let found: Vec<_> = samples(page).into_iter().map(|sample| (sample.file, sample.code)).collect();
        let expected = [("a.gd", "# a.gd\npass\n"), ("sample_at_line_9.gd", "if a:\n\tb\n")];
        assert_eq!(found, expected.map(|(file, code)| (file.to_owned(), code.to_owned())));
    }

    #[test]
    fn only_local_links_are_followed() {
        let page = "[a](a.md#top) ![b](images/b.png) [c](#c) [d](https://example.org)\n```\ncalls[0](x)\n```";
        assert_eq!(local_links(page), ["a.md#top", "images/b.png", "#c"]);
    }

    #[test]
    fn headings_become_anchors() {
        let page = "# Godot's `max_force`\n```gdscript\n# a.gd\n```\n## One-way shapes (2D)\n";
        assert_eq!(Vec::from_iter(anchors(page)), ["godots-max_force", "one-way-shapes-2d"]);
    }

    #[test]
    fn a_script_that_no_check_runs_is_refused() {
        let sample = |file: &str| [Sample { file: file.into(), code: String::new() }];
        assert!(ensure_all_run(&sample("grenade.gd"), "").is_ok());
        assert!(ensure_all_run(&sample("sample_at_line_9.gd"), "").is_err());
    }
}
