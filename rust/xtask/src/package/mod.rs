//! `cargo xtask package` and `cargo xtask install`: the addon as its users get it.

mod notices;
pub mod zip;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::addon::{BuildOptions, FOLDER, MANIFEST};
use crate::files::{self, in_checkout};
use crate::godot::{EXTENSION_LIST, Project};
use crate::platform::{PLATFORMS, Platform};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Godot completes these settings on import. Without them an icon is half its size on a dense screen.
const ICON_IMPORT: &str = "[remap]\n\nimporter=\"texture\"\ntype=\"CompressedTexture2D\"\n\n[params]\n\n\
                           editor/scale_with_editor_scale=true\neditor/convert_colors_with_editor_theme=true\n";

pub fn run_package(build: BuildOptions) -> Result<()> {
    let path = in_checkout("dist").join(format!("impetus-{VERSION}.zip"));
    let package = Package::of(&build.addon()?)?;
    files::write(&path, package.zip()?)?;
    println!("{}", path.display());
    for platform in package.missing() {
        println!("missing {}: cargo xtask build --target {}", platform.library(), platform.target);
    }
    Ok(())
}

pub fn run_install(project: &Path, build: BuildOptions) -> Result<()> {
    // Before a build that may take minutes.
    ensure_project(project)?;
    Package::of(&build.addon()?)?.install(project)?;
    println!("Installed Impetus {VERSION} in {}.", project.join(FOLDER).display());
    println!(
        "Open the project, or reload it if it is open, and enable Impetus in Project Settings > Plugins."
    );
    Ok(())
}

fn ensure_project(folder: &Path) -> Result<()> {
    let cause = if folder.is_dir() { "it has no project.godot" } else { "there is no such folder" };
    ensure!(folder.join("project.godot").is_file(), "{} is not a Godot project: {cause}", folder.display());
    Ok(())
}

/// The addon's files, by their paths from its folder.
pub struct Package(BTreeMap<String, Vec<u8>>);

impl Package {
    pub fn of(addon: &Path) -> Result<Self> {
        let mut contents = BTreeMap::new();
        for path in files::walk(addon) {
            contents.insert(files::relative(&path, addon), files::read(&path)?);
        }
        for icon in files::find_all(addon, "svg") {
            contents.insert(files::relative(&icon, addon) + ".import", ICON_IMPORT.into());
        }
        let manual =
            ["LICENSE", "README.md"].map(in_checkout).into_iter().chain(files::walk(&in_checkout("docs")));
        for path in manual {
            contents.insert(files::relative(&path, &in_checkout("")), files::read(&path)?);
        }
        // Keeps the manual's pictures out of the user's imports and exports.
        contents.insert("docs/.gdignore".into(), Vec::new());
        let mut platforms = PLATFORMS.to_vec();
        platforms.retain(|platform| contents.contains_key(&platform.library()));
        contents.insert("THIRD-PARTY-NOTICES.txt".into(), notices::text(&platforms)?.into());
        Ok(Self(contents))
    }

    /// The platforms for which it has no library.
    fn missing(&self) -> impl Iterator<Item = Platform> {
        PLATFORMS.into_iter().filter(|platform| !self.0.contains_key(&platform.library()))
    }

    /// An archive that unpacks straight into a project.
    pub fn zip(&self) -> Result<Vec<u8>> {
        zip::pack(self.0.iter().map(|(path, bytes)| (format!("{FOLDER}/{path}"), bytes.as_slice())))
    }

    /// Overwrites an older copy, but deletes nothing.
    pub fn install(&self, project: &Path) -> Result<()> {
        ensure_project(project)?;
        for (path, bytes) in &self.0 {
            let target = project.join(FOLDER).join(path);
            // Godot has since added the ids by which the project knows each icon.
            if !(path.ends_with(".import") && target.exists()) {
                files::write(&target, bytes)?;
            }
        }
        // Godot picks its physics engine before it scans the project, from the extensions in this list.
        let entry = format!("res://{FOLDER}/{MANIFEST}");
        let listed = files::read_text(&project.join(EXTENSION_LIST)).unwrap_or_default();
        let mut extensions: Vec<_> = listed.lines().filter(|&line| line != entry).map(String::from).collect();
        extensions.push(entry);
        Project::in_place(project.to_owned()).load(&extensions)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::Scratch;

    fn small_package() -> Package {
        Package([(MANIFEST.to_owned(), b"new".to_vec())].into())
    }

    #[test]
    fn a_folder_that_is_no_project_is_refused_and_left_alone() {
        let folder = Scratch::new().unwrap();
        let error = small_package().install(folder.path()).unwrap_err();
        assert!(error.to_string().contains("no project.godot"), "{error}");
        assert!(files::entries(folder.path()).is_empty());
    }

    #[test]
    fn installing_twice_keeps_other_extensions_and_lists_impetus_once() {
        let project = Scratch::new().unwrap();
        let at = |path: &str| project.path().join(path);
        files::write(&at("project.godot"), "").unwrap();
        files::write(&at(EXTENSION_LIST), "res://other.gdextension").unwrap();
        files::write(&at(FOLDER).join(MANIFEST), "old").unwrap();
        for _ in 0..2 {
            small_package().install(project.path()).unwrap();
        }
        let list = files::read_text(&at(EXTENSION_LIST)).unwrap();
        assert_eq!(list, "res://other.gdextension\nres://addons/impetus/impetus.gdextension\n");
        assert_eq!(files::read_text(&at(FOLDER).join(MANIFEST)).unwrap(), "new");
    }

    #[test]
    fn every_absent_library_is_named() {
        let [first, rest @ ..] = PLATFORMS.map(Platform::library);
        let package = Package([(first, Vec::new())].into());
        assert_eq!(Vec::from_iter(package.missing().map(Platform::library)), rest);
    }

    #[test]
    fn the_plugin_has_the_version_of_the_crates() {
        let plugin = files::read_text(&in_checkout(FOLDER).join("plugin.cfg")).unwrap();
        assert!(plugin.contains(&format!("version=\"{VERSION}\"")));
    }
}
