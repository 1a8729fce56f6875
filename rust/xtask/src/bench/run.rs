//! Times one scene on one engine and gives the verdict.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::rig::{Engine, Exit, GRACE_SECONDS, Rig, Scene};
use crate::addon::ENGINE;
use crate::godot::engine_settings;

const JOLT_LIMITS: [(&str, f64); 4] = [
    ("max_bodies", 65536.0),
    ("max_body_pairs", 131072.0),
    ("max_contact_constraints", 65536.0),
    ("temporary_memory_buffer_size", 128.0),
];

/// From best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
pub enum Verdict {
    Ok,
    /// Out of time, and valid so far.
    Capped,
    Invalid,
    #[default]
    Error,
}

impl From<Verdict> for &str {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Ok => "ok",
            Verdict::Capped => "capped",
            Verdict::Invalid => "INVALID",
            Verdict::Error => "ERROR",
        }
    }
}

#[derive(Deserialize, Serialize)]
pub struct Limit {
    value: f64,
    limit: f64,
    ok: bool,
}

/// What `main.gd` reports of a scene.
#[derive(Deserialize)]
struct Report {
    registered: Vec<String>,
    setting: String,
    is_extension: bool,
    state_class: String,
    ticks_per_second: f64,
    complete: bool,
    warmed_up: bool,
    setup_ms: f64,
    tick_ms: Vec<f64>,
    cpu_ms: f64,
    checks: BTreeMap<String, Limit>,
}

impl Report {
    /// Godot starts its default engine without a word if the chosen one is unknown or fails to start.
    fn fell_back_from(&self, engine: &Engine) -> bool {
        // Built-in servers all report the same class, but their space states tell them apart.
        let running = match engine.name.as_str() {
            _ if !engine.built_in => self.is_extension,
            "GodotPhysics2D" => self.state_class == "GodotPhysicsDirectSpaceState2D",
            "GodotPhysics3D" => self.state_class == "GodotPhysicsDirectSpaceState3D",
            "Jolt Physics" => self.state_class == "JoltPhysicsDirectSpaceState3D",
            _ => true,
        };
        !running || self.setting != engine.name || !self.registered.contains(&engine.name)
    }
}

#[derive(Default, Serialize)]
pub struct Run {
    pub verdict: Verdict,
    pub detail: String,
    pub mean_ms: Option<f64>,
    pub p99_ms: Option<f64>,
    pub cpu_ms: Option<f64>,
    pub setup_ms: Option<f64>,
    pub rss_mb: Option<f64>,
    pub ticks: usize,
    pub checks: BTreeMap<String, Limit>,
}

impl Run {
    fn error(detail: impl Into<String>) -> Self {
        Self { verdict: Verdict::Error, detail: detail.into(), ..Self::default() }
    }

    fn judge(exit: Exit, engine: &Engine) -> Self {
        let mut report = match (serde_json::from_value::<Report>(exit.result), exit.failure) {
            (Ok(report), _) if report.fell_back_from(engine) => {
                return Self::error(format!("Godot fell back to another engine ({})", report.state_class));
            }
            (_, Some(failure)) => return Self::error(failure),
            (Err(error), _) => return Self::error(format!("unreadable result: {error}")),
            (Ok(report), _) if report.ticks_per_second != 60.0 => {
                return Self::error("the tick rate was changed");
            }
            (Ok(report), _) if report.tick_ms.is_empty() => return Self::error("no tick was timed"),
            (Ok(report), _) => report,
        };
        report.tick_ms.sort_by(f64::total_cmp);
        let ticks = report.tick_ms.len();
        let broken = report.checks.iter().filter(|(_, check)| !check.ok);
        let mut notes: Vec<_> = broken
            .map(|(label, check)| format!("{label} {:.4} (limit {})", check.value, check.limit))
            .collect();
        let verdict = if !notes.is_empty() || report.checks.is_empty() {
            Verdict::Invalid
        } else if report.complete {
            Verdict::Ok
        } else {
            Verdict::Capped
        };
        if !report.complete {
            notes.push(format!(
                "stopped after {ticks} {} ticks",
                if report.warmed_up { "timed" } else { "warm-up" }
            ));
        }
        notes.extend(exit.aftermath.map(|ending| format!("{ending} after the result")));
        Self {
            verdict,
            detail: notes.join("; "),
            mean_ms: Some(report.tick_ms.iter().sum::<f64>() / ticks as f64),
            p99_ms: Some(report.tick_ms[(ticks * 99).div_ceil(100) - 1]),
            cpu_ms: (report.cpu_ms > 0.0).then(|| report.cpu_ms / ticks as f64),
            setup_ms: Some(report.setup_ms),
            rss_mb: exit.rss_mb,
            ticks,
            checks: report.checks,
        }
    }
}

/// All repeats of one scene on one engine.
pub struct Row {
    pub scene: Scene,
    pub engine: Engine,
    /// The name of a feature's baseline, if this row times it.
    pub baseline: Option<String>,
    pub runs: Vec<Run>,
}

impl Row {
    pub fn new(scene: Scene, engine: Engine) -> Self {
        Self { scene, engine, baseline: None, runs: Vec::new() }
    }

    pub fn measure(&mut self, rig: &Rig, scale: f64, time_cap: f64) -> Result<()> {
        let Self { scene, engine, .. } = &*self;
        let mut settings = engine_settings(&engine.name, engine.dim);
        if engine.name == "Jolt Physics" {
            for (key, limit) in JOLT_LIMITS {
                let raised = (limit * scale.max(1.0)) as u64;
                settings.insert(format!("physics/jolt_physics_3d/limits/{key}"), raised.to_string());
            }
        }
        let job = json!({
            "script": scene.script,
            "dim": scene.dim,
            "scale": scale,
            "time_cap": time_cap,
            "is_baseline": self.baseline.is_some(),
        });
        let exit =
            rig.launch(&job, &engine.extensions, &settings, time_cap + GRACE_SECONDS * scale.max(1.0))?;
        let run = Run::judge(exit, engine);
        eprintln!("  {}d/{} on {}: {}", scene.dim, scene.name, self.contender(), <&str>::from(run.verdict));
        self.runs.push(run);
        Ok(())
    }

    pub fn contender(&self) -> String {
        match &self.baseline {
            Some(baseline) => format!("{} ({baseline})", self.engine.name),
            None => self.engine.name.clone(),
        }
    }

    pub fn is_subject(&self) -> bool {
        self.engine.name == ENGINE && self.baseline.is_none()
    }

    pub fn worst(&self) -> Option<&Run> {
        self.runs.iter().max_by_key(|run| run.verdict)
    }

    pub fn verdict(&self) -> Verdict {
        self.worst().map_or(Verdict::Error, |run| run.verdict)
    }

    pub fn is_valid(&self) -> bool {
        self.verdict() <= Verdict::Capped
    }

    pub fn median(&self, figure: impl Fn(&Run) -> Option<f64>) -> Option<f64> {
        let mut values: Vec<_> = self.runs.iter().filter_map(figure).collect();
        values.sort_by(f64::total_cmp);
        let upper = values.get(values.len() / 2)?;
        Some(upper.midpoint(values[(values.len() - 1) / 2]))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn verdict_with(key: &str, value: Value) -> Verdict {
        let mut result = json!({
            "registered": [ENGINE], "setting": ENGINE, "is_extension": true, "state_class": "",
            "ticks_per_second": 60, "complete": true, "warmed_up": true, "setup_ms": 1, "cpu_ms": 1,
            "tick_ms": [1, 2], "checks": {"drift": {"value": 0, "limit": 1, "ok": true}},
        });
        result[key] = value;
        Run::judge(Exit { result, ..Exit::default() }, &Engine { name: ENGINE.into(), ..Engine::default() })
            .verdict
    }

    #[test]
    fn only_a_checked_run_on_the_right_engine_is_valid() {
        assert_eq!(verdict_with("complete", json!(true)), Verdict::Ok);
        assert_eq!(verdict_with("complete", json!(false)), Verdict::Capped);
        assert_eq!(verdict_with("checks", json!({})), Verdict::Invalid);
        assert_eq!(
            verdict_with("checks", json!({"sag": {"value": 2, "limit": 1, "ok": false}})),
            Verdict::Invalid
        );
        assert_eq!(verdict_with("is_extension", json!(false)), Verdict::Error);
        assert_eq!(verdict_with("ticks_per_second", json!(30)), Verdict::Error);
    }
}
