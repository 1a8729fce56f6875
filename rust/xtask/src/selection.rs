//! The patterns of `--only`.

use anyhow::{Result, bail};

/// Whether `pattern` matches consecutive whole parts of an id such as `3d/joints/hinge`.
pub fn selects(pattern: &str, id: &str) -> bool {
    let parts: Vec<_> = id.split('/').collect();
    let pattern = pattern.trim().as_bytes();
    (1..=parts.len()).any(|count| parts.windows(count).any(|run| matches(pattern, run.join("/").as_bytes())))
}

pub fn any_selects(patterns: &[String], id: &str) -> bool {
    patterns.iter().any(|pattern| selects(pattern, id))
}

/// A mistyped pattern must not pass for a run in which nothing failed.
pub fn ensure_all_used(patterns: &[String], ids: &[String]) -> Result<()> {
    let Some(unused) = patterns.iter().find(|pattern| !ids.iter().any(|id| selects(pattern, id))) else {
        return Ok(());
    };
    let broken: Vec<_> = ids.iter().filter_map(|id| id.strip_suffix("/compiles")).collect();
    if broken.is_empty() {
        bail!("no group or check matches \"{unused}\"");
    }
    bail!("no group or check matches \"{unused}\"; these groups do not compile: {}", broken.join(", "))
}

fn matches(pattern: &[u8], text: &[u8]) -> bool {
    match pattern {
        [] => text.is_empty(),
        [b'*', rest @ ..] => (0..=text.len()).any(|skipped| matches(rest, &text[skipped..])),
        [first, rest @ ..] => {
            text.first().is_some_and(|byte| byte == first || *first == b'?') && matches(rest, &text[1..])
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_whole_parts_of_an_id() {
        let id = "3d/queries/ray_inside";
        for pattern in ["*", "3d", "queries", "ray_*", "queries/ray_inside", "?d/queries", id] {
            assert!(selects(pattern, id), "{pattern}");
        }
        for pattern in ["", "ray", "2d/queries", "3d/ray_inside", "query"] {
            assert!(!selects(pattern, id), "{pattern}");
        }
    }

    #[test]
    fn a_pattern_that_matches_nothing_is_an_error() {
        let ids = ["2d/joints/pin".to_owned()];
        assert!(ensure_all_used(&["pin".into()], &ids).is_ok());
        assert!(ensure_all_used(&["pin".into(), "hinge".into()], &ids).is_err());
    }
}
