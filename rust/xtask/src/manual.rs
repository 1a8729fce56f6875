//! Tests the README and the pages in `docs/`: their samples compile, and their links lead somewhere.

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

/// Saves the recipes as scripts, for the checks that run them.
pub fn write_recipes(folder: &Path) -> Result<()> {
    let recipes = samples(&files::read_text(&in_checkout("docs/recipes.md"))?);
    recipes.iter().try_for_each(|recipe| files::write(&folder.join(&recipe.file), &recipe.code))
}

pub fn check(page: &Path, addon: &Path) -> Result<()> {
    let text = files::read_text(page)?;
    let links = local_links(&text);
    for link in &links {
        ensure!(page.with_file_name(link).exists(), "it links to {link}, which does not exist");
    }
    let link = files::relative(page, &in_checkout(""));
    let readme = files::read_text(&in_checkout(README))?;
    ensure!(link == README || local_links(&readme).contains(&link.as_str()), "the README does not list it");
    compile(&samples(&text), addon)
}

/// The targets of links and pictures, without their anchors.
fn local_links(page: &str) -> Vec<&str> {
    let prose = page.split("```").step_by(2).flat_map(|text| text.split("](").skip(1));
    let targets = prose.filter_map(|rest| rest.split([')', '#']).next());
    targets.filter(|target| !target.is_empty() && !target.contains("://")).collect()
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
    fn only_links_to_files_are_followed() {
        let page = "[a](a.md#top) ![b](images/b.png) [c](#c) [d](https://example.org)\n```\ncalls[0](x)\n```";
        assert_eq!(local_links(page), ["a.md", "images/b.png"]);
    }
}
