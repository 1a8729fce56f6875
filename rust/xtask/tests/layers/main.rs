//! Which module may import which, and where some code may be written.

mod rules;

use rules::{Layers, misplaced};

fn source(name: &str) -> std::path::PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "..", name, "src"].iter().collect()
}

#[track_caller]
fn assert_none(faults: Vec<String>) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn the_dynamics_keep_to_their_layers() {
    let table: &[&[&str]] = &[
        &["core"],
        &["body"],
        &["broad_phase"],
        &["joint"],
        &["contact"],
        &["graph"],
        &["view", "solver", "continuous"],
        &["area", "attractor", "fluid", "impact", "soft", "query", "character", "vehicle"],
        &["world"],
        &["d2", "d3"],
    ];
    assert_none(Layers { within: &[], table }.faults(&source("dynamics")));
}

#[test]
fn only_the_world_module_implements_the_world() {
    assert_none(misplaced(&source("dynamics"), "impl.. World<", "world"));
}

#[test]
fn the_extension_keeps_to_its_layers() {
    let table: &[&[&str]] = &[
        &["report"],
        &["bridge"],
        &["dispatch", "settings"],
        &["backend"],
        &["servers"],
        &["nodes"],
        &["registration"],
        &["entry", "test_hooks"],
    ];
    assert_none(Layers { within: &[], table }.faults(&source("extension")));
}

#[test]
fn the_nodes_keep_to_their_layers() {
    let table: &[&[&str]] = &[
        &["enums", "per_dimension", "scene", "support"],
        &["outlines", "statics", "step_hooks", "tree_watcher", "vanishing"],
        &["surfaces"],
        &[
            "attractor",
            "ball_query",
            "batches",
            "blast",
            "drives",
            "fluid",
            "fracture",
            "gizmos",
            "impacts",
            "joints",
            "mover",
            "pixel",
            "radius_handle",
            "stats",
            "time",
            "vehicles",
            "velocity",
        ],
        &["schedule"],
    ];
    assert_none(Layers { within: &["nodes"], table }.faults(&source("extension")));
}

#[test]
fn only_dispatch_has_unsafe_blocks() {
    assert_none(misplaced(&source("extension"), "..unsafe {", "dispatch"));
}

/// The rules, tried on a crate with the modules `low`, `left`, `right` and `high`.
mod samples {
    use std::fs;
    use std::path::{Path, PathBuf};

    use super::*;

    const ROOT: &str = "mod high; mod left; mod low; mod right; pub use high::{World, inner::Thing as Alias};
        pub use other_crate::Vector; pub use self::low::Id; pub struct Stray;";

    fn write(name: &str, files: &[(&str, &str)]) -> PathBuf {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("layers").join(name);
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(folder.join("low")).unwrap();
        let blank =
            [("lib.rs", ROOT), ("low/mod.rs", ""), ("left.rs", ""), ("right.rs", ""), ("high.rs", "")];
        blank.iter().chain(files).for_each(|(file, text)| fs::write(folder.join(file), text).unwrap());
        folder
    }

    fn faults(name: &str, files: &[(&str, &str)]) -> Vec<String> {
        Layers { within: &[], table: &[&["low"], &["left", "right"], &["high"]] }.faults(&write(name, files))
    }

    #[test]
    fn an_import_from_above_is_found_however_it_is_spelt() {
        for (file, text) in [
            ("low/mod.rs", "use crate::high::World;"),
            ("low/mod.rs", "use crate::{Id, high::{self}};"),
            ("low/mod.rs", "use crate::World;"),
            ("low/mod.rs", "use crate::{low::Id, Alias as Other};"),
            ("low/mod.rs", "use super::high;"),
            ("low/deep.rs", "fn f() -> Vec<super::super::high::World> {}"),
            ("low/deep.rs", "macro_rules! m { () => { $crate::high::f() } }"),
            ("low/mod.rs", "mod inline { use super::super::high; }"),
            ("low/mod.rs", "use crate::Stray;"),
            ("low/mod.rs", "use crate::*;"),
            ("low/mod.rs", "use crate as root;"),
        ] {
            assert_eq!(faults("above", &[(file, text)]).len(), 1, "{text}");
        }
    }

    #[test]
    fn other_imports_pass() {
        let low = "// crate::high\npub(crate) const A: &str = \"crate::high\"; use crate::{Id, Vector};
            pub(super) fn f() {} mod tests { use super::*; }";
        let files =
            [("low/mod.rs", low), ("left.rs", "use crate::{low, right};"), ("high.rs", "use super::left;")];
        assert_none(faults("below", &files));
    }

    #[test]
    fn a_cycle_within_a_layer_is_found() {
        let found = faults("cycle", &[("left.rs", "use crate::right;"), ("right.rs", "use super::left::A;")]);
        assert!(found.len() == 2 && found.iter().all(|fault| fault.contains("cycle")), "{found:?}");
    }

    #[test]
    fn a_module_without_a_layer_is_found() {
        assert_eq!(faults("unlisted", &[("new.rs", "")]).len(), 1);
    }

    #[test]
    fn text_outside_its_folder_is_found() {
        let text = "impl<D: Mechanics> World<D> {}\n// impl<D> World<D>\nimpl<D> Other<D> {}";
        let folder = write("text", &[("low/mod.rs", text), ("left.rs", text)]);
        assert_eq!(misplaced(&folder, "impl.. World<", "low").len(), 1);
        assert_eq!(misplaced(&folder, "impl.. Renamed<", "low").len(), 1);
    }
}
