//! Times each job in `tests/bench/growth` at two sizes, to show whether its cost follows its size.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Options;
use super::rig::{GRACE_SECONDS, Rig};
use crate::addon::ENGINE;
use crate::files;
use crate::godot::engine_settings;

/// The things in the smaller job, at scale 1. The larger has four times as many.
const COUNT: f64 = 1000.0;
/// It leaves room for a logarithm and for caches. A cost that goes by the square gives 16.
const MAX_RATIO: f64 = 6.0;

#[derive(Deserialize, Serialize)]
struct Row {
    count: u32,
    ms: [f64; 2],
    is_valid: bool,
}

/// Prints the table, and returns whether every row is right and within the limit.
pub fn run(rig: &Rig, options: &Options) -> Result<bool> {
    let mut rows = BTreeMap::new();
    for dim in [2, 3].into_iter().filter(|&dim| options.dim.is_none_or(|wanted| wanted == dim)) {
        let engine = rig.engines.iter().find(|engine| engine.name == ENGINE && engine.dim == dim);
        let engine = engine.with_context(|| format!("there is no {dim}D engine {ENGINE}"))?;
        for (subject, script) in rig.scripts_in("growth") {
            let wanted = if options.scenes.contains(&subject) { &[][..] } else { &options.scenes };
            let job = json!({"growth": script, "dim": dim, "count": (COUNT * options.scale).ceil(), "rows": wanted});
            let seconds = GRACE_SECONDS * options.scale.max(1.0);
            let exit = rig.launch(&job, &engine.extensions, &engine_settings(ENGINE, dim), seconds)?;
            if let Some(failure) = exit.failure {
                bail!("{dim}d/{subject}: {failure}");
            }
            let found: BTreeMap<String, Row> = serde_json::from_value(exit.result)?;
            rows.extend(found.into_iter().map(|(name, row)| (format!("{dim}d/{subject}/{name}"), row)));
        }
    }
    ensure!(!rows.is_empty(), "there is no such row");

    let (width, mut sound) = (rows.keys().map(String::len).max().unwrap_or(0), true);
    println!("{:width$}  {:>6}  {:>8}  {:>8}  {:>5}", "job", "n", "n ms", "4n ms", "ratio");
    for (name, &Row { count, ms: [small, large], is_valid }) in &rows {
        let ratio = large / small;
        let verdict = match (is_valid, ratio <= MAX_RATIO) {
            (false, _) => "INVALID",
            (true, false) => "STEEP",
            (true, true) => "ok",
        };
        sound &= verdict == "ok";
        println!("{name:width$}  {count:6}  {small:8.2}  {large:8.2}  {ratio:5.1}  {verdict}");
    }
    if let Some(path) = &options.json {
        files::write(path, format!("{:#}\n", json!({"godot": rig.version, "growth": rows})))?;
    }
    Ok(sound)
}
