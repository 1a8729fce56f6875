//! Tests the library in what looks to it like a trimmed Godot. Building a real one takes too long for a test.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::addon::{ENGINE, FOLDER, MANIFEST};
use crate::files::{self, Scratch, in_checkout};
use crate::godot::{self, Project, log, select_engines};
use crate::platform::Platform;
use crate::process::{self, Caps};

type Test = fn(&Trimmed) -> Result<()>;

/// The stand-in is linked in a way that only Linux allows.
pub const TESTS: &[(&str, Test)] = if cfg!(target_os = "linux") {
    &[("modules", without_modules), ("no_3d", without_3d), ("no_deprecated", without_deprecated)]
} else {
    &[]
};

const CAPS: Caps = Caps::wall(120.0);
/// How the classes of optional modules begin.
const MODULES: &str = "AudioStreamMP3 AudioStreamOgg CSG ENet FastNoise FBX GLTF GridMap MultiplayerSpawner Noise \
                       Ogg OpenXR RegEx SceneMultiplayer TextServerAdvanced UPNP WebRTC WebSocket WebXR ZIP";
/// What Godot 4.6 leaves out of the interface with `deprecated=no`.
const DEPRECATED_FUNCTIONS: &str = "array_ref callable_custom_create classdb_construct_object get_godot_version \
                                    classdb_register_extension_class classdb_register_extension_class2 \
                                    classdb_register_extension_class3 classdb_register_extension_class4 mem_alloc \
                                    mem_free mem_realloc script_instance_create script_instance_create2";

fn without_modules(godot: &Trimmed) -> Result<()> {
    godot.hide_classes(|class| MODULES.split_whitespace().any(|start| class.starts_with(start)))?;
    godot.play(&["2D", "3D"])
}

fn without_3d(godot: &Trimmed) -> Result<()> {
    godot.hide_classes(|class| class.contains("3D") || class == "GridMap")?;
    godot.play(&["2D"])
}

fn without_deprecated(godot: &Trimmed) -> Result<()> {
    let classes = godot.api.classes.iter().chain(&godot.api.builtin_classes);
    let methods = classes.flat_map(|class| &class.methods);
    let signatures = methods.map(|method| format!("{} {}\n", method.name, method.hash));
    files::write(&godot.path("signatures"), String::from_iter(signatures))?;
    files::write(&godot.path("hidden_functions"), DEPRECATED_FUNCTIONS)?;
    godot.play(&["2D", "3D"])
}

#[derive(Deserialize)]
struct Api {
    classes: Vec<Class>,
    builtin_classes: Vec<Class>,
}

#[derive(Deserialize)]
struct Class {
    name: String,
    #[serde(default)]
    methods: Vec<Method>,
}

#[derive(Deserialize)]
struct Method {
    name: String,
    hash: u32,
}

/// `tests/trimmed`, with its stand-in between Godot and the library.
pub struct Trimmed {
    godot: PathBuf,
    api: Api,
    project: Project,
    verbose: bool,
}

impl Trimmed {
    pub fn new(addon: &Path, verbose: bool) -> Result<Self> {
        let (godot, project) = (godot::editor()?, Project::copy_of(&in_checkout("tests/trimmed"))?);
        project.use_addon(addon)?;
        project.set(&select_engines(ENGINE, ENGINE))?;
        let (folder, library) = (project.root.join(FOLDER), Platform::host()?.library());
        let mut rustc = Command::new("rustc");
        rustc.args(["--edition=2024", "--crate-type=cdylib", "--out-dir"]).arg(&folder);
        rustc.arg(format!("-Clink-arg={}", folder.join(&library).display()));
        process::run(rustc.arg(project.root.join("stand_in.rs")))?;
        let manifest = files::read_text(&folder.join(MANIFEST))?;
        let manifest =
            manifest.replace(&library, "libstand_in.so").replace("gdext_rust_init", "stand_in_init");
        files::write(&folder.join(MANIFEST), manifest)?;
        Ok(Self { api: api_of(&godot)?, godot, project, verbose })
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.project.root.join(relative)
    }

    fn hide_classes(&self, is_hidden: impl Fn(&str) -> bool) -> Result<()> {
        let names = self.api.classes.iter().map(|class| class.name.as_str());
        files::write(
            &self.path("hidden_classes"),
            Vec::from_iter(names.filter(|name| is_hidden(name))).join("\n"),
        )
    }

    fn play(&self, dimensions: &[&str]) -> Result<()> {
        let mut command = self.project.headless(&self.godot, CAPS);
        command.args(["--script", "main.gd", "--"]).args(dimensions);
        let lines = log::watch(command, CAPS, self.verbose, log::is_complaint)?;
        ensure!(lines.iter().any(|line| line == "@@done"), "the game did not end");
        Ok(())
    }
}

/// It lists each method under its present signature alone.
fn api_of(godot: &Path) -> Result<Api> {
    let folder = Scratch::new()?;
    let mut command = Project::in_place(folder.path().into()).headless(godot, CAPS);
    command.arg("--dump-extension-api");
    log::watch(command, CAPS, false, log::is_fatal)?;
    Ok(serde_json::from_slice(&files::read(&folder.path().join("extension_api.json"))?)?)
}
