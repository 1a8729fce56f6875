//! A scratch copy of the benchmark project, the engines on offer in it, and one launch of Godot.

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::files::{self, in_checkout};
use crate::godot::{self, Project, Settings, engine_settings, log};
use crate::port::Port;
use crate::process::{Caps, Process};

const RESULT_MARK: &str = "BENCH_RESULT ";
const LOG_LINES_SHOWN: usize = 12;
/// Beyond the time cap, for start-up, set-up and checks.
pub const GRACE_SECONDS: f64 = 90.0;

#[derive(Clone, Default)]
pub struct Engine {
    pub name: String,
    pub dim: u8,
    pub built_in: bool,
    /// The only extensions loaded while it runs.
    pub extensions: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Scene {
    pub name: String,
    pub dim: u8,
    pub script: String,
}

/// What one Godot process left behind.
#[derive(Default)]
pub struct Exit {
    pub result: Value,
    pub failure: Option<String>,
    /// How it ended, if that went wrong only after the result.
    pub aftermath: Option<String>,
    pub rss_mb: Option<f64>,
}

#[derive(Deserialize)]
struct Probe {
    engines: BTreeMap<u8, Vec<String>>,
    version: String,
    debug: bool,
}

pub struct Rig {
    project: Project,
    godot: PathBuf,
    pub version: String,
    pub engines: Vec<Engine>,
}

impl Rig {
    pub fn new(port: Option<Port>, addons: &[PathBuf], extra_scenes: &[PathBuf]) -> Result<Self> {
        let project = Project::copy_of(&in_checkout("tests/bench"))?;
        let mut godot = port.map_or_else(godot::fastest, Port::godot)?;
        if port.is_none()
            && !String::from_utf8_lossy(&Command::new(&godot).arg("--help").output()?.stdout)
                .contains("--path")
        {
            // An export template runs only the project that lies beside it.
            let beside = project.root.join(format!("godot{EXE_SUFFIX}"));
            files::link(&godot.canonicalize()?, &beside)?;
            godot = beside;
        }
        let mut rig = Self { project, godot, version: String::new(), engines: Vec::new() };
        for folder in extra_scenes {
            rig.add_scenes(folder)?;
        }
        let plain: Probe = rig.ask(&json!({}), &[])?;
        rig.version = format!("{}, {} build", plain.version, if plain.debug { "debug" } else { "release" });
        for (&dim, names) in &plain.engines {
            let engine =
                |name: &String| Engine { name: name.clone(), dim, built_in: true, extensions: vec![] };
            rig.engines.extend(names.iter().filter(|name| *name != "DEFAULT").map(engine));
        }
        rig.engines.sort_by_key(|engine| engine.name.clone());
        for addon in addons {
            rig.add_engines(addon, &plain)?;
        }
        Ok(rig)
    }

    fn add_scenes(&self, folder: &Path) -> Result<()> {
        let scripts = ["2d", "3d"].map(|dim| files::find_all(&folder.join(dim), "gd")).concat();
        ensure!(!scripts.is_empty(), "{} holds no 2d/*.gd or 3d/*.gd", folder.display());
        for script in scripts {
            let relative = script.strip_prefix(folder)?;
            let target = self.project.root.join("scenes").join(relative);
            ensure!(!target.exists(), "there is already a scene {}", relative.display());
            files::copy(&script, &target)?;
        }
        Ok(())
    }

    /// Adds the engines that an addon registers when it is loaded alone.
    fn add_engines(&mut self, addon: &Path, plain: &Probe) -> Result<()> {
        let extensions = self.project.install(addon)?;
        let known = self.engines.len();
        for (dim, names) in self.ask::<Probe>(&json!({}), &extensions)?.engines {
            for name in names.into_iter().filter(|name| !plain.engines[&dim].contains(name)) {
                let taken = self.engines.iter().any(|other| other.name == name && other.dim == dim);
                ensure!(!taken, "two addons register {name}");
                self.engines.push(Engine { name, dim, built_in: false, extensions: extensions.clone() });
            }
        }
        ensure!(self.engines.len() > known, "{} registers no physics engine", addon.display());
        Ok(())
    }

    /// The name and `res://` path of each script directly in a folder.
    pub fn scripts_in(&self, folder: &str) -> Vec<(String, String)> {
        let paths = files::entries(&self.project.root.join(folder));
        let names =
            paths.iter().filter(|path| files::name(path).ends_with(".gd")).map(|path| files::stem(path));
        names.map(|name| (name.clone(), format!("res://{folder}/{name}.gd"))).collect()
    }

    pub fn scenes(&self) -> Vec<Scene> {
        let of = |dim| {
            let scripts = self.scripts_in(&format!("scenes/{dim}d"));
            scripts.into_iter().map(move |(name, script)| Scene { name, dim, script })
        };
        of(2).chain(of(3)).collect()
    }

    /// Puts a question to `main.gd` with no engine running.
    pub fn ask<T: DeserializeOwned>(&self, job: &Value, extensions: &[String]) -> Result<T> {
        let exit = self.launch(job, extensions, &engine_settings("Dummy", 3), GRACE_SECONDS)?;
        if let Some(failure) = exit.failure {
            let loaded = if extensions.is_empty() { "no addon".into() } else { extensions.join(", ") };
            bail!("Godot does not start with {loaded}: {failure}");
        }
        serde_json::from_value(exit.result).context("unreadable answer from main.gd")
    }

    pub fn launch(
        &self,
        job: &Value,
        extensions: &[String],
        settings: &Settings,
        seconds: f64,
    ) -> Result<Exit> {
        self.project.set(settings)?;
        self.project.load(extensions)?;
        let caps = Caps::wall(seconds);
        let mut command = self.project.headless(&self.godot, caps);
        command.args(["--", &job.to_string()]);
        let mut process = Process::spawn(command, caps)?;
        let (mut exit, mut log) = (Exit::default(), Vec::new());
        loop {
            match process.next_line() {
                Ok(Some(_)) if !exit.result.is_null() => {}
                Ok(Some(line)) => match line.strip_prefix(RESULT_MARK) {
                    Some(result) => exit.result = serde_json::from_str(result)?,
                    None => {
                        if exit.failure.is_none() && spoils_a_run(&line) {
                            exit.failure = Some(line.trim_start_matches("ERROR: ").into());
                        }
                        log.extend((log.len() < LOG_LINES_SHOWN).then_some(line));
                    }
                },
                Ok(None) => break,
                Err(error) => {
                    exit.aftermath = Some(error.to_string());
                    break;
                }
            }
        }
        exit.rss_mb = process.peak_mib();
        if exit.result.is_null() {
            exit.failure.get_or_insert(exit.aftermath.take().unwrap_or("quit without a result".into()));
        }
        exit.failure = exit.failure.take().or(exit.result["error"].as_str().map(Into::into));
        if exit.failure.is_some() {
            log.iter().for_each(|line| eprintln!("    | {line}"));
        }
        Ok(exit)
    }
}

/// Any error does, and so do the warnings with which Jolt says that it ran out of room. Its warning about
/// too many jobs does not: that comes and goes with machine load and drops nothing.
fn spoils_a_run(line: &str) -> bool {
    log::is_error(line)
        || log::is_fatal(line)
        || (line.starts_with("WARNING: Jolt") && line.contains(" exceeded capacity"))
}
