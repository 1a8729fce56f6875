//! `cargo xtask bench`: times the scenes in `tests/bench` on each engine and checks their physics.

mod chart;
mod features;
mod growth;
mod report;
mod rig;
mod run;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::thread;

use anyhow::{Result, ensure};
use serde_json::json;

use self::rig::{Engine, Rig, Scene};
use self::run::{Row, Verdict};
use crate::addon::{BuildOptions, ENGINE};
use crate::files;
use crate::port::Port;

#[derive(clap::Args)]
pub struct Options {
    /// A folder with the .gdextension of another engine; may be repeated
    #[arg(long, value_name = "DIR")]
    addon: Vec<PathBuf>,
    /// [default: the built-in engines, Impetus and what the addons register]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = trimmed)]
    engines: Vec<String>,
    /// [default: all]
    #[arg(long, value_name = "a,b", value_delimiter = ',', value_parser = trimmed)]
    scenes: Vec<String>,
    /// [default: both]
    #[arg(long, value_parser = clap::value_parser!(u8).range(2..=3))]
    dim: Option<u8>,
    /// Multiplies the number of objects
    #[arg(long, value_name = "X", default_value = "1", value_parser = positive)]
    scale: f64,
    /// Runs of each pair; medians are reported
    #[arg(long, value_name = "N", default_value = "1")]
    repeats: NonZeroUsize,
    /// Seconds of ticking allowed per run
    #[arg(long, value_name = "S", default_value = "15", value_parser = positive)]
    time_cap: f64,
    /// Also write every run and every check's value
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Also draw the speed-ups, as SVG
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Adds DIR/2d/*.gd and DIR/3d/*.gd; may be repeated
    #[arg(long, value_name = "DIR")]
    extra_scenes: Vec<PathBuf>,
    /// Time the features in tests/bench/features against their baselines instead
    #[arg(long, conflicts_with_all = ["engines", "extra_scenes"])]
    features: bool,
    /// Time the jobs in tests/bench/growth at two sizes instead; --scenes names files or rows
    #[arg(long, conflicts_with_all = ["engines", "extra_scenes", "features", "chart", "repeats"])]
    growth: bool,
    /// Run in the Godot and with the library that `cargo xtask port` has built
    #[arg(long, requires = "no_build")]
    port: Option<Port>,
    #[command(flatten)]
    build: BuildOptions,
}

fn trimmed(text: &str) -> Result<String> {
    Ok(text.trim().into())
}

fn positive(text: &str) -> Result<f64> {
    let value: f64 = text.parse()?;
    ensure!(value > 0.0 && value.is_finite(), "it must be positive");
    Ok(value)
}

pub fn run(options: &Options) -> Result<bool> {
    for folder in options.json.iter().chain(&options.chart).filter_map(|path| path.parent()) {
        ensure!(
            folder.as_os_str().is_empty() || folder.is_dir(),
            "there is no folder {} to write to",
            folder.display()
        );
    }
    let addons = if options.engines.is_empty() || options.engines.iter().any(|name| name == ENGINE) {
        options.build.addon_beside(&options.addon)?
    } else {
        options.addon.clone()
    };
    let rig = Rig::new(options.port, &addons, &options.extra_scenes)?;
    if options.growth {
        return growth::run(&rig, options);
    }
    let mut groups = if options.features { features::plan(&rig, options)? } else { plan(&rig, options)? };

    let cpus = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    println!("Godot {}, {cpus} CPUs, scale {}, repeats {}", rig.version, options.scale, options.repeats);
    for repeat in 0..options.repeats.get() {
        for group in &mut groups {
            for turn in 0..group.len() {
                // Engines take turns at going first.
                let index = (repeat + turn) % group.len();
                group[index].measure(&rig, options.scale, options.time_cap)?;
            }
        }
    }

    report::print_table(&groups, options.features);
    let speed_ups: Vec<_> = groups.iter().filter_map(|group| report::speed_up(group)).collect();
    if let Some(path) = &options.chart {
        files::write(path, chart::svg(&speed_ups))?;
    }
    let mut json = json!({
        "godot": rig.version,
        "cpus": cpus,
        "scale": options.scale,
        "time_cap": options.time_cap,
        "results": groups.iter().flatten().map(report::row_json).collect::<Vec<_>>(),
        "speed_ups": speed_ups,
    });
    if !options.features {
        let scores = report::scores(&groups);
        scores.iter().for_each(|score| println!("{score}"));
        json["scores"] = json!(scores);
    }
    if let Some(path) = &options.json {
        files::write(path, format!("{json:#}\n"))?;
    }
    let must_be_valid = |row: &Row| row.is_subject() || options.features;
    let sound = |row: &Row| row.verdict() != Verdict::Error && (row.is_valid() || !must_be_valid(row));
    Ok(groups.iter().flatten().all(sound))
}

impl Options {
    fn choose_scenes(&self, mut scenes: Vec<Scene>) -> Result<Vec<Scene>> {
        scenes.retain(|scene| self.dim.is_none_or(|dim| dim == scene.dim));
        ensure_known("scene", &self.scenes, scenes.iter().map(|scene| scene.name.as_str()).collect())?;
        scenes.retain(|scene| self.scenes.is_empty() || self.scenes.contains(&scene.name));
        Ok(scenes)
    }
}

/// The rows to measure, grouped by scene.
fn plan(rig: &Rig, options: &Options) -> Result<Vec<Vec<Row>>> {
    let in_dimension = |engine: &&Engine| options.dim.is_none_or(|dim| dim == engine.dim);
    let mut engines: Vec<_> = rig.engines.iter().filter(in_dimension).collect();
    ensure_known("engine", &options.engines, engines.iter().map(|engine| engine.name.as_str()).collect())?;
    let wanted = &options.engines;
    engines.retain(
        |engine| if wanted.is_empty() { engine.name != "Dummy" } else { wanted.contains(&engine.name) },
    );

    let mut groups = Vec::new();
    for scene in options.choose_scenes(rig.scenes())? {
        let able = engines.iter().filter(|engine| engine.dim == scene.dim);
        groups.push(able.map(|&engine| Row::new(scene.clone(), engine.clone())).collect::<Vec<_>>());
    }
    groups.retain(|group| !group.is_empty());
    ensure!(!groups.is_empty(), "none of these scenes runs on these engines");
    Ok(groups)
}

fn ensure_known(kind: &str, wanted: &[String], mut known: Vec<&str>) -> Result<()> {
    known.sort_unstable();
    known.dedup();
    let unknown: Vec<_> = wanted.iter().map(String::as_str).filter(|name| !known.contains(name)).collect();
    ensure!(unknown.is_empty(), "no {kind} {}; there are: {}", unknown.join(", "), known.join(", "));
    Ok(())
}
