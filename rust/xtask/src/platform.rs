//! The platforms that `impetus.gdextension` lists, and what their libraries are called.

use std::env::consts::{ARCH, OS};

use anyhow::{Context, Result};

#[derive(Clone, Copy)]
pub struct Platform {
    pub triple: &'static str,
    /// Godot's two feature tags.
    system: &'static str,
    pub architecture: &'static str,
    /// On the web, where an export with threads needs another library than one without.
    pub web_threads: Option<bool>,
}

pub const LINUX_ARM64: Platform = Platform::new("aarch64-unknown-linux-gnu", "linux", "arm64");
pub const WEB: Platform =
    Platform { web_threads: Some(false), ..Platform::new("wasm32-unknown-emscripten", "web", "wasm32") };
pub const WEB_THREADS: Platform = Platform { web_threads: Some(true), ..WEB };
/// Gives the same file as Microsoft's tools, which a release uses, and can be linked on Linux.
pub const MINGW: Platform = Platform::new("x86_64-pc-windows-gnu", "windows", "x86_64");

pub const PLATFORMS: [Platform; 11] = [
    Platform::new("x86_64-unknown-linux-gnu", "linux", "x86_64"),
    LINUX_ARM64,
    Platform::new("x86_64-pc-windows-msvc", "windows", "x86_64"),
    Platform::new("aarch64-pc-windows-msvc", "windows", "arm64"),
    Platform::new("x86_64-apple-darwin", "macos", "x86_64"),
    Platform::new("aarch64-apple-darwin", "macos", "arm64"),
    Platform::new("x86_64-linux-android", "android", "x86_64"),
    Platform::new("aarch64-linux-android", "android", "arm64"),
    Platform::new("aarch64-apple-ios", "ios", "arm64"),
    WEB,
    WEB_THREADS,
];

impl Platform {
    const fn new(triple: &'static str, system: &'static str, architecture: &'static str) -> Self {
        Self { triple, system, architecture, web_threads: None }
    }

    pub fn host() -> Result<Self> {
        let found = PLATFORMS.into_iter().find(|known| known.system == OS && known.triple.starts_with(ARCH));
        found.with_context(|| format!("Impetus does not support {OS} on {ARCH}"))
    }

    pub fn of_target(name: &str) -> Result<Self> {
        let known = || PLATFORMS.into_iter().chain([MINGW]);
        let found = known().find(|known| known.name() == name);
        found.with_context(|| {
            format!("the targets are {}", Vec::from_iter(known().map(Self::name)).join(", "))
        })
    }

    /// What `--target` calls it.
    pub fn name(self) -> &'static str {
        self.web_threads.map_or(self.triple, |threads| if threads { "web-threads" } else { "web" })
    }

    /// From the addon's folder. Android loads a library only if its name starts with `lib`.
    pub fn library(self) -> String {
        format!("bin/libimpetus.{}.{}", self.tags(), self.extension())
    }

    pub fn cargo_library(self) -> String {
        let prefix = if matches!(self.system, "windows" | "web") { "" } else { "lib" };
        format!("{prefix}impetus.{}", self.extension())
    }

    fn tags(self) -> String {
        let threads = self.web_threads.map_or("", |threads| if threads { ".threads" } else { ".nothreads" });
        format!("{}.{}{threads}", self.system, self.architecture)
    }

    fn extension(self) -> &'static str {
        match self.system {
            "windows" => "dll",
            "macos" | "ios" => "dylib",
            "web" => "wasm",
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
            let entry = format!("{}.single = {:?}", platform.tags(), platform.library());
            assert!(manifest.contains(&entry), "{entry}");
            assert!(workflow.contains(&format!("target: {},", platform.name())), "{}", platform.name());
        }
    }
}
