//! Pairs each script in `tests/bench/features` with the baseline that it names.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::json;

use super::Options;
use super::rig::{Engine, Rig, Scene};
use super::run::Row;
use crate::addon::ENGINE;
use crate::godot;

/// The constants of a feature's script.
#[derive(Deserialize)]
struct Declaration {
    baseline: String,
    baseline_engine: String,
}

/// For each feature, a row for Impetus's way and one for the baseline.
pub fn plan(rig: &Rig, options: &Options) -> Result<Vec<Vec<Row>>> {
    let features = rig.scripts_in("features").into_iter().map(|(name, script)| {
        let dim = if name.ends_with("_2d") { 2 } else { 3 };
        Scene { name, dim, script }
    });
    let features = options.choose_scenes(features.collect())?;
    ensure!(!features.is_empty(), "there are no features to time");
    features.into_iter().map(|scene| pair(rig, scene)).collect()
}

fn pair(rig: &Rig, scene: Scene) -> Result<Vec<Row>> {
    let find = |name: &str| {
        let engine = rig.engines.iter().find(|engine| engine.name == name && engine.dim == scene.dim);
        engine.cloned().with_context(|| format!("{} needs the {}D engine {name}", scene.name, scene.dim))
    };
    let subject = find(ENGINE)?;
    let declared: Declaration = rig.ask(&json!({"describe": scene.script}), &subject.extensions)?;
    ensure!(!declared.baseline.is_empty(), "{} has no constant BASELINE", scene.script);
    let mut peer: Engine = match declared.baseline_engine.as_str() {
        "" => subject.clone(),
        "GodotPhysics" => find(&godot::default_engine(scene.dim))?,
        name => find(name)?,
    };
    // The script names Impetus's classes, so it compiles only with the addon loaded.
    if peer.name != ENGINE {
        peer.extensions.extend_from_slice(&subject.extensions);
    }
    let mut baseline = Row::new(scene.clone(), peer);
    baseline.baseline = Some(declared.baseline);
    Ok(vec![Row::new(scene, subject), baseline])
}
