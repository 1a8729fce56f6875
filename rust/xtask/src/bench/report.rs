//! Turns rows into speed-ups, scores, a table and JSON.

use std::fmt;

use serde::Serialize;
use serde_json::{Value, json};

use super::run::{Row, Run, Verdict};
use crate::addon::ENGINE;

struct Figure {
    key: &'static str,
    heading: &'static str,
    decimals: usize,
    read: fn(&Run) -> Option<f64>,
}

const FIGURES: [Figure; 5] = [
    Figure { key: "mean_ms", heading: "mean ms", decimals: 2, read: |run| run.mean_ms },
    Figure { key: "p99_ms", heading: "p99 ms", decimals: 2, read: |run| run.p99_ms },
    Figure { key: "cpu_ms", heading: "cpu ms", decimals: 2, read: |run| run.cpu_ms },
    Figure { key: "setup_ms", heading: "set-up ms", decimals: 0, read: |run| run.setup_ms },
    Figure { key: "rss_mb", heading: "RSS MB", decimals: 0, read: |run| run.rss_mb },
];

#[derive(Serialize)]
pub struct SpeedUp {
    pub scene: String,
    pub dim: u8,
    pub factor: f64,
    over: String,
    approximate: bool,
}

/// Impetus against the fastest valid peer among the rows of one scene.
pub fn speed_up(group: &[Row]) -> Option<SpeedUp> {
    let mean = |row: &Row| row.median(|run| run.mean_ms).unwrap_or(f64::INFINITY);
    let own = group.iter().find(|row| row.is_subject() && row.is_valid())?;
    let peers = group.iter().filter(|row| !row.is_subject() && row.is_valid());
    let best = peers.min_by(|a, b| mean(a).total_cmp(&mean(b)))?;
    Some(SpeedUp {
        scene: own.scene.name.clone(),
        dim: own.scene.dim,
        factor: mean(best) / mean(own),
        over: best.contender(),
        approximate: [own, best].iter().any(|row| row.verdict() == Verdict::Capped),
    })
}

#[derive(Default, Serialize)]
pub struct Score {
    dim: u8,
    geometric_mean: Option<f64>,
    scenes: usize,
    approximate: bool,
    failed: Vec<String>,
    peer_errors: Vec<String>,
    no_valid_peer: Vec<String>,
}

/// Per dimension. One failed scene forfeits the mean: leaving it out would reward the failure.
pub fn scores(groups: &[Vec<Row>]) -> Vec<Score> {
    let score = |dim| {
        let mut score = Score { dim, ..Score::default() };
        let (mut log_sum, mut took_part) = (0.0, false);
        for group in groups {
            let Some(own) = group.iter().find(|row| row.is_subject() && row.scene.dim == dim) else {
                continue;
            };
            took_part = true;
            if group.iter().any(|row| !row.is_subject() && row.verdict() == Verdict::Error) {
                score.peer_errors.push(own.scene.name.clone());
            }
            match speed_up(group) {
                Some(gain) => {
                    log_sum += gain.factor.ln();
                    score.scenes += 1;
                    score.approximate |= gain.approximate;
                }
                None if own.is_valid() => score.no_valid_peer.push(own.scene.name.clone()),
                None => score.failed.push(own.scene.name.clone()),
            }
        }
        let counts = score.scenes > 0 && score.failed.is_empty();
        score.geometric_mean = counts.then(|| (log_sum / score.scenes as f64).exp());
        took_part.then_some(score)
    };
    [2, 3].into_iter().filter_map(score).collect()
}

impl fmt::Display for Score {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}D geometric mean speed-up of {ENGINE}: ", self.dim)?;
        match self.geometric_mean {
            Some(mean) => write!(out, "{} in {} scenes", times(mean, self.approximate), self.scenes)?,
            None if self.failed.is_empty() => write!(out, "none")?,
            None => write!(out, "none, failed {}", self.failed.join(", "))?,
        }
        for (note, scenes) in
            [("no valid peer", &self.no_valid_peer), ("a peer did not run", &self.peer_errors)]
        {
            if !scenes.is_empty() {
                write!(out, " ({note} in {})", scenes.join(", "))?;
            }
        }
        Ok(())
    }
}

fn times(factor: f64, approximate: bool) -> String {
    format!("{}{factor:.2}x", if approximate { "~" } else { "" })
}

/// `fine` adds a decimal, for work that takes microseconds.
pub fn print_table(groups: &[Vec<Row>], fine: bool) {
    let headings = ["scene", "engine"].into_iter().chain(FIGURES.map(|figure| figure.heading));
    let mut table = vec![(headings.map(String::from).collect::<Vec<_>>(), "verdict".to_owned())];
    for group in groups {
        for row in group {
            let mut cells = vec![format!("{}d/{}", row.scene.dim, row.scene.name), row.contender()];
            for figure in &FIGURES {
                let decimals = figure.decimals + usize::from(fine && figure.decimals > 0);
                cells.push(row.median(figure.read).map_or("-".into(), |value| format!("{value:.decimals$}")));
            }
            let mut verdict = <&str>::from(row.verdict()).to_owned();
            if let Some(run) = row.worst().filter(|run| !run.detail.is_empty()) {
                verdict += &format!(": {}", run.detail);
            }
            if let Some(gain) = speed_up(group).filter(|_| row.is_subject()) {
                verdict += &format!("  {} over {}", times(gain.factor, gain.approximate), gain.over);
            }
            table.push((cells, verdict));
        }
    }
    for (cells, verdict) in &table {
        for (column, cell) in cells.iter().enumerate() {
            let width = table.iter().map(|(cells, _)| cells[column].len()).max().unwrap_or(0);
            if column < 2 {
                print!("{cell:<width$}  ");
            } else {
                print!("{cell:>width$}  ");
            }
        }
        println!("{verdict}");
    }
}

pub fn row_json(row: &Row) -> Value {
    let mut json = json!({
        "scene": row.scene.name,
        "dim": row.scene.dim,
        "engine": row.contender(),
        "verdict": row.verdict(),
        "runs": row.runs,
    });
    for figure in &FIGURES {
        json[figure.key] = json!(row.median(figure.read));
    }
    json
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bench::rig::{Engine, Scene};

    fn row(engine: &str, verdict: Verdict, means: &[f64]) -> Row {
        let engine = Engine { name: engine.into(), ..Engine::default() };
        let mut row = Row::new(Scene { dim: 3, ..Scene::default() }, engine);
        row.runs.extend(means.iter().map(|&mean| Run { verdict, mean_ms: Some(mean), ..Run::default() }));
        row
    }

    #[test]
    fn the_score_is_against_the_fastest_valid_peer_and_a_failure_forfeits_it() {
        let mut groups = vec![
            vec![
                row(ENGINE, Verdict::Ok, &[9.0, 1.0, 0.5]),
                row("slow", Verdict::Ok, &[5.0]),
                row("fast", Verdict::Ok, &[1.0, 3.0]),
                row("wrong", Verdict::Invalid, &[0.1]),
            ],
            vec![row(ENGINE, Verdict::Ok, &[1.0]), row("slow", Verdict::Capped, &[8.0])],
        ];
        assert_eq!(
            scores(&groups)[0].to_string(),
            "3D geometric mean speed-up of Impetus: ~4.00x in 2 scenes"
        );
        groups.push(vec![row(ENGINE, Verdict::Invalid, &[1.0])]);
        assert_eq!(scores(&groups)[0].geometric_mean, None);
    }
}
