//! The platforms that `impetus.gdextension` lists, and what their libraries are called.

use std::env::consts::{ARCH, OS};
use std::process::Command;

use anyhow::{Context, Result};

use crate::double_api;

#[derive(Clone, Copy)]
pub struct Platform {
    /// Rust's triple. A second library for it has `THREADS` or `DOUBLE` after that.
    pub target: &'static str,
    /// Godot's two feature tags.
    system: &'static str,
    pub architecture: &'static str,
}

const THREADS: &str = "-threads";
const DOUBLE: &str = "-double";

pub const PLATFORMS: [Platform; 14] = [
    Platform { target: "x86_64-unknown-linux-gnu", system: "linux", architecture: "x86_64" },
    Platform { target: "aarch64-unknown-linux-gnu", system: "linux", architecture: "arm64" },
    Platform { target: "x86_64-pc-windows-msvc", system: "windows", architecture: "x86_64" },
    Platform { target: "aarch64-pc-windows-msvc", system: "windows", architecture: "arm64" },
    Platform { target: "x86_64-apple-darwin", system: "macos", architecture: "x86_64" },
    Platform { target: "aarch64-apple-darwin", system: "macos", architecture: "arm64" },
    Platform { target: "x86_64-linux-android", system: "android", architecture: "x86_64" },
    Platform { target: "aarch64-linux-android", system: "android", architecture: "arm64" },
    Platform { target: "aarch64-apple-ios", system: "ios", architecture: "arm64" },
    Platform { target: "wasm32-unknown-emscripten", system: "web", architecture: "wasm32" },
    Platform { target: "wasm32-unknown-emscripten-threads", system: "web", architecture: "wasm32" },
    Platform { target: "x86_64-unknown-linux-gnu-double", system: "linux", architecture: "x86_64" },
    Platform { target: "x86_64-pc-windows-msvc-double", system: "windows", architecture: "x86_64" },
    Platform { target: "aarch64-apple-darwin-double", system: "macos", architecture: "arm64" },
];

/// The library for Windows, as Linux can link it.
const MINGW: Platform =
    Platform { target: "x86_64-pc-windows-gnu", system: "windows", architecture: "x86_64" };

/// Godot's web builds have no exceptions, so a panic cannot unwind.
const WEB_FLAGS: &str =
    "-Cpanic=abort -Zemscripten-wasm-eh=false -Zdefault-visibility=hidden -Ctarget-feature=+simd128";

/// LLVM has optimised the code. A higher level runs Binaryen, which conda-forge has only in too old a version.
pub const WEB_LINK: &str = "-Clink-arg=-O1";

impl Platform {
    pub fn host() -> Result<Self> {
        let found = PLATFORMS.into_iter().find(|known| known.system == OS && known.target.starts_with(ARCH));
        found.with_context(|| format!("Impetus does not support {OS} on {ARCH}"))
    }

    pub fn of_target(target: &str) -> Result<Self> {
        let found = PLATFORMS.into_iter().chain([MINGW]).find(|known| known.target == target);
        found.with_context(|| format!("the targets are {}", PLATFORMS.map(|known| known.target).join(", ")))
    }

    pub fn triple(self) -> &'static str {
        self.target.trim_end_matches(THREADS).trim_end_matches(DOUBLE)
    }

    pub fn is_web(self) -> bool {
        self.system == "web"
    }

    fn has_web_threads(self) -> bool {
        self.target.ends_with(THREADS)
    }

    /// Whether it is for a Godot built with `precision=double`.
    fn is_double(self) -> bool {
        self.target.ends_with(DOUBLE)
    }

    /// Aims a cargo command at the platform.
    pub fn aim(self, cargo: &mut Command) -> Result<()> {
        cargo.args(["--target", self.triple()]);
        if self.is_double() {
            cargo.args(["--no-default-features", "--features", "double-precision"]);
            cargo.env("GDRUST_GODOT_API_JSON", double_api::provide()?);
        }
        if self.is_web() {
            let threads = if self.has_web_threads() { ",+atomics -Clink-arg=-pthread" } else { "" };
            cargo.env("CARGO_TARGET_WASM32_UNKNOWN_EMSCRIPTEN_RUSTFLAGS", format!("{WEB_FLAGS}{threads}"));
            // The standard library needs the same flags.
            cargo.env("RUSTC_BOOTSTRAP", "1").arg("-Zbuild-std=std,panic_abort");
        }
        Ok(())
    }

    /// What rustc needs for the library alone.
    pub fn library_flags(self) -> &'static [&'static str] {
        if self.is_web() {
            &["-Clink-arg=-sSIDE_MODULE=2", WEB_LINK, "-Zlink-native-libraries=no"]
        } else {
            &[]
        }
    }

    /// From the addon's folder. Android loads a library only if its name starts with `lib`.
    pub fn library(self) -> String {
        let threads = if self.has_web_threads() { ".threads" } else { "" };
        let double = if self.is_double() { ".double" } else { "" };
        format!("bin/libimpetus.{}{threads}{double}.{}.{}", self.system, self.architecture, self.extension())
    }

    pub fn cargo_library(self) -> String {
        let prefix = if matches!(self.system, "windows" | "web") { "" } else { "lib" };
        format!("{prefix}impetus.{}", self.extension())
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
            let threads = if platform.has_web_threads() { ".threads" } else { ".nothreads" };
            let threads = if platform.is_web() { threads } else { "" };
            let Platform { system, architecture, .. } = platform;
            let precision = if platform.is_double() { "double" } else { "single" };
            let entry = format!("{system}.{architecture}.{precision}{threads} = {:?}", platform.library());
            assert!(manifest.contains(&entry), "{entry}");
            assert!(workflow.contains(&format!("{},", platform.target)), "{}", platform.target);
        }
    }
}
