//! A check, and what came of running it.

use serde::{Deserialize, Serialize};

use crate::addon::ENGINE;
use crate::godot::Settings;

const MEASURES_SHOWN: usize = 3;

/// One `check_*` method, in one dimension, on one engine.
#[derive(Clone, Default, Serialize)]
pub struct Check {
    /// `group/name`, where the group of an API test begins with `api/`.
    pub id: String,
    pub dim: u8,
    pub engine: String,
    /// Whether it needs a process of its own.
    #[serde(skip)]
    pub alone: bool,
    #[serde(skip)]
    pub settings: Settings,
}

impl Check {
    /// What patterns are matched against.
    pub fn path(&self) -> String {
        format!("{}d/{}", self.dim, self.id)
    }

    pub fn is_api(&self) -> bool {
        self.id.starts_with("api/")
    }

    /// Whether it looks into the library through `ImpetusDispatch`, which a shipped one lacks.
    pub fn needs_test_hooks(&self) -> bool {
        self.group() == "api/dispatch"
    }

    pub fn shares_process_with(&self, other: &Self) -> bool {
        !self.alone && (self.group(), self.dim, &self.engine) == (other.group(), other.dim, &other.engine)
    }

    fn group(&self) -> &str {
        self.id.rsplit_once('/').map_or("", |(group, _)| group)
    }
}

#[derive(Deserialize, Serialize)]
pub struct Measure {
    what: String,
    holds: bool,
    measured: String,
    expected: String,
}

#[derive(Serialize)]
pub struct Outcome {
    #[serde(flatten)]
    pub check: Check,
    pub passed: bool,
    measures: Vec<Measure>,
    problem: String,
    pub engine_errors: u32,
    pub seconds: f64,
}

impl Outcome {
    pub fn new(check: &Check, measures: Vec<Measure>, problem: Option<String>) -> Self {
        let problem = problem.or_else(|| measures.is_empty().then(|| "measured nothing".into()));
        Self {
            check: check.clone(),
            passed: problem.is_none() && measures.iter().all(|measure| measure.holds),
            measures,
            problem: problem.unwrap_or_default(),
            engine_errors: 0,
            seconds: 0.0,
        }
    }

    pub fn fail(&mut self, problem: String) {
        self.passed = false;
        self.problem = problem;
    }

    pub fn label(&self) -> String {
        if self.check.is_api() && self.check.engine != ENGINE {
            return format!("{} on {}", self.check.path(), self.check.engine);
        }
        self.check.path()
    }

    /// Every reason for a failure, or the first few measures of a pass.
    pub fn detail(&self) -> String {
        let telling: Vec<_> = self.measures.iter().filter(|measure| measure.holds == self.passed).collect();
        let shown = if self.passed { telling.len().min(MEASURES_SHOWN) } else { telling.len() };
        let mut parts = Vec::from_iter((!self.problem.is_empty()).then(|| self.problem.clone()));
        for Measure { what, measured, expected, .. } in &telling[..shown] {
            parts.push(format!("{what} {measured} (expected {expected})"));
        }
        if telling.len() > shown {
            parts.push(format!("{} more", telling.len() - shown));
        }
        parts.join("; ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(holds: &[bool], problem: Option<&str>) -> Outcome {
        let measure =
            |&holds| Measure { what: "x".into(), holds, measured: "1".into(), expected: "2".into() };
        Outcome::new(&Check::default(), holds.iter().map(measure).collect(), problem.map(Into::into))
    }

    #[test]
    fn a_pass_needs_measures_that_all_hold_and_no_problem() {
        assert!(outcome(&[true, true], None).passed);
        assert!(!outcome(&[], None).passed);
        assert!(!outcome(&[true], Some("crashed")).passed);
        let mixed = outcome(&[true, false], None);
        assert!(!mixed.passed);
        assert_eq!(mixed.detail(), "x 1 (expected 2)");
    }
}
