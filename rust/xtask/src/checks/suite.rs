//! The project that holds the checks: lists them, and spreads them over processes.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::batch;
use super::outcome::{Check, Measure, Outcome};
use crate::addon::{self, BuildOptions, ENGINE};
use crate::files::{self, in_checkout};
use crate::godot::{self, GODOT_PHYSICS, Project, Settings, engine_settings, log, serves};
use crate::manual;
use crate::platform::Platform;
use crate::process::{Caps, Process};

/// For one check.
const CAPS: Caps = Caps { busy_seconds: 20.0, wall_seconds: 90.0, memory_mib: 2048.0 };
const ERRORS_SHOWN: usize = 5;

/// What `main.gd` and `lib/check.gd` print after `@@`.
#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Fatal {
        message: String,
    },
    Check {
        id: String,
        alone: bool,
        engines: Vec<String>,
        settings: Settings,
    },
    Begin,
    /// Brackets messages that a check collects and judges itself.
    Expecting {
        errors: bool,
    },
    End {
        measures: Vec<Measure>,
    },
}

impl Event {
    pub fn parse(line: &str) -> Result<Option<Self>> {
        let event = line.strip_prefix(log::REPORT_MARK).map(serde_json::from_str).transpose();
        event.with_context(|| format!("unreadable report {line}"))
    }
}

pub struct Suite {
    godot: PathBuf,
    project: Project,
    /// The same, on the library with test hooks.
    hooked_project: Option<Project>,
    caps: Caps,
    pub verbose: bool,
}

impl Suite {
    pub fn new(godot: PathBuf, addons: &[PathBuf], extra: Option<&Path>, verbose: bool) -> Result<Self> {
        let project = Project::copy_of(&in_checkout("tests/checks"))?;
        if let Some(extra) = extra {
            files::mirror(extra, &project.root.join("extra"), files::copy)?;
            for script in files::entries(extra) {
                let taken = project.root.join("groups").join(files::name(&script)).exists();
                ensure!(!taken, "there is already a group named {}", files::stem(&script));
            }
        }
        if addons.iter().any(|folder| addon::is_impetus(folder)) {
            manual::write_samples(&project.root.join("manual"))?;
        } else {
            files::remove_tree(&project.root.join("api"))?;
        }
        let extensions: Result<Vec<_>> = addons.iter().map(|folder| project.install(folder)).collect();
        project.load(&extensions?.concat())?;
        Ok(Self { godot, project, hooked_project: None, caps: CAPS, verbose })
    }

    /// Sets the processor time that a check may take. The cap on wall time keeps its proportion.
    pub fn set_time_cap(&mut self, seconds: f64) {
        self.caps.busy_seconds = seconds;
        self.caps.wall_seconds = seconds * CAPS.wall_seconds / CAPS.busy_seconds;
    }

    /// An emulator or a browser takes memory of its own.
    pub fn lift_memory_cap(&mut self) {
        self.caps.memory_mib = f64::INFINITY;
    }

    /// Builds the library with test hooks if any of `checks` needs it. If nothing may be built, drops those.
    pub fn provide_test_hooks(&mut self, checks: &mut Vec<Check>, build: BuildOptions) -> Result<()> {
        if !checks.iter().any(Check::needs_test_hooks) {
            return Ok(());
        }
        let Some(library) = build.library_with_test_hooks()? else {
            println!("skip api/dispatch: it needs a build of its own");
            checks.retain(|check| !check.needs_test_hooks());
            return Ok(());
        };
        let project = Project::copy_of(&in_checkout("tests/checks"))?;
        project.use_addon(&in_checkout(addon::FOLDER))?;
        files::copy(&library, &project.root.join(addon::FOLDER).join(Platform::host()?.library()))?;
        self.hooked_project = Some(project);
        Ok(())
    }

    /// Runs `main.gd` as `check` needs it. The project must outlive the process.
    pub fn start(&self, check: &Check, arguments: &[&str]) -> Result<(Project, Process)> {
        let mut settings = engine_settings(&check.engine, check.dim);
        settings.extend(check.settings.clone());
        let hooked = self.hooked_project.as_ref().filter(|_| check.needs_test_hooks());
        let project = hooked.unwrap_or(&self.project).with_settings(&settings)?;
        let mut command = project.headless(&self.godot, self.caps);
        command.args(["--script", "main.gd", "--", &check.dim.to_string()]).args(arguments);
        Ok((project, Process::spawn(command, self.caps)?))
    }

    /// The checks for `engine`; without one, those for Impetus and for each engine that an API group names.
    pub fn list(&self, engine: Option<&str>, dim: u8) -> Result<Vec<Check>> {
        let main_engine = engine.unwrap_or(ENGINE);
        let plain = Check { dim, engine: main_engine.into(), ..Check::default() };
        let (_project, mut process) = self.start(&plain, &["list"])?;
        let (mut checks, mut errors) = (Vec::new(), Vec::new());
        let context = |errors: &[String]| format!("Godot failed with no check running{}", errors.concat());
        while let Some(line) = process.next_line().with_context(|| context(&errors))? {
            match Event::parse(&line)? {
                Some(Event::Fatal { message }) => bail!("{message}{}", errors.concat()),
                Some(Event::Check { id, alone, engines, settings }) => {
                    let check = Check { id, alone, settings, ..plain.clone() };
                    if !check.is_api() {
                        checks.push(check);
                        continue;
                    }
                    for name in engines {
                        let name = if name == GODOT_PHYSICS { godot::default_engine(dim) } else { name };
                        if serves(&name, dim) && engine.is_none_or(|wanted| wanted == name) {
                            checks.push(Check { engine: name, ..check.clone() });
                        }
                    }
                }
                _ if log::is_error(&line) && errors.len() < ERRORS_SHOWN => errors.push(format!("\n{line}")),
                _ => {}
            }
        }
        ensure!(!checks.is_empty(), context(&errors));
        Ok(checks)
    }

    /// Passes each outcome to `report` as it arrives, in an order that does not depend on `jobs`.
    pub fn run(
        &self,
        checks: &[Check],
        jobs: Option<NonZeroUsize>,
        mut report: impl FnMut(&Outcome),
    ) -> Result<Vec<Outcome>> {
        let mut batches: Vec<Vec<Check>> = Vec::new();
        for check in checks {
            match batches.iter_mut().find(|batch| batch[0].shares_process_with(check)) {
                Some(batch) => batch.push(check.clone()),
                None => batches.push(vec![check.clone()]),
            }
        }
        let (senders, receivers): (Vec<_>, Vec<_>) = batches.iter().map(|_| mpsc::channel()).unzip();
        let next = AtomicUsize::new(0);
        thread::scope(|scope| {
            for _ in 0..jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get) {
                scope.spawn(|| {
                    loop {
                        let index = next.fetch_add(1, Ordering::Relaxed);
                        let Some(checks) = batches.get(index) else { break };
                        // Nobody listens any more after an error.
                        if senders[index].send(batch::run(self, checks)).is_err() {
                            break;
                        }
                    }
                });
            }
            let mut outcomes = Vec::new();
            for receiver in receivers {
                for outcome in receiver.recv()?? {
                    report(&outcome);
                    outcomes.push(outcome);
                }
            }
            Ok(outcomes)
        })
    }
}
