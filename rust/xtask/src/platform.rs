//! The platforms that `impetus.gdextension` lists, and what their libraries are called.

use std::env::consts::{ARCH, OS};

use anyhow::{Context, Result};

#[derive(Clone, Copy)]
pub struct Platform {
    pub triple: &'static str,
    /// Godot's two feature tags.
    system: &'static str,
    pub architecture: &'static str,
}

pub const PLATFORMS: [Platform; 8] = [
    Platform { triple: "x86_64-unknown-linux-gnu", system: "linux", architecture: "x86_64" },
    Platform { triple: "aarch64-unknown-linux-gnu", system: "linux", architecture: "arm64" },
    Platform { triple: "x86_64-pc-windows-msvc", system: "windows", architecture: "x86_64" },
    Platform { triple: "aarch64-pc-windows-msvc", system: "windows", architecture: "arm64" },
    Platform { triple: "x86_64-apple-darwin", system: "macos", architecture: "x86_64" },
    Platform { triple: "aarch64-apple-darwin", system: "macos", architecture: "arm64" },
    Platform { triple: "x86_64-linux-android", system: "android", architecture: "x86_64" },
    Platform { triple: "aarch64-linux-android", system: "android", architecture: "arm64" },
];

impl Platform {
    pub fn host() -> Result<Self> {
        let found = PLATFORMS.into_iter().find(|known| known.system == OS && known.triple.starts_with(ARCH));
        found.with_context(|| format!("Impetus does not support {OS} on {ARCH}"))
    }

    pub fn of_target(triple: &str) -> Result<Self> {
        let found = PLATFORMS.into_iter().find(|known| known.triple == triple);
        found.with_context(|| format!("the targets are {}", PLATFORMS.map(|known| known.triple).join(", ")))
    }

    /// From the addon's folder. Android loads a library only if its name starts with `lib`.
    pub fn library(self) -> String {
        format!("bin/libimpetus.{}.{}.{}", self.system, self.architecture, self.extension())
    }

    pub fn cargo_library(self) -> String {
        format!("{}impetus.{}", if self.system == "windows" { "" } else { "lib" }, self.extension())
    }

    fn extension(self) -> &'static str {
        match self.system {
            "windows" => "dll",
            "macos" => "dylib",
            _ => "so",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::addon;
    use crate::files::{in_checkout, read_text};

    #[test]
    fn the_manifest_and_the_release_workflow_cover_every_platform() {
        let manifest = read_text(&in_checkout(addon::FOLDER).join(addon::MANIFEST)).unwrap();
        let workflow = read_text(&in_checkout(".github/workflows/release.yml")).unwrap();
        assert_eq!(manifest.matches("\"bin/").count(), PLATFORMS.len());
        for platform in PLATFORMS {
            let entry =
                format!("{}.{}.single = {:?}", platform.system, platform.architecture, platform.library());
            assert!(manifest.contains(&entry), "{entry}");
            assert!(workflow.contains(platform.triple), "{}", platform.triple);
        }
    }
}
