//! What the extension relies on is the same in the API file of every Godot that it supports.

use std::collections::BTreeSet;
use std::{env, fs};

use gdextension_api::{version_4_4, version_4_5, version_4_6, version_4_7};
use serde::Deserialize;

const VIRTUALS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../extension/src/dispatch/virtuals.txt");

#[derive(Deserialize)]
struct Api {
    classes: Vec<Class>,
    native_structures: Vec<Structure>,
}

#[derive(Deserialize)]
struct Class {
    name: String,
    #[serde(default)]
    methods: Vec<Method>,
}

#[derive(Deserialize)]
struct Method {
    name: String,
    hash: u32,
    is_virtual: bool,
}

#[derive(Debug, Deserialize, PartialEq)]
struct Structure {
    name: String,
    format: String,
}

fn versions() -> [Api; 4] {
    let files = [
        version_4_4::load_extension_api_json(),
        version_4_5::load_extension_api_json(),
        version_4_6::load_extension_api_json(),
        version_4_7::load_extension_api_json(),
    ];
    files.map(|file| serde_json::from_str(&file).unwrap())
}

fn is_served(name: &str) -> bool {
    name.starts_with("Physics") && name.contains("Extension") && !name.contains("Rendering")
}

/// With `IMPETUS_RENEW_VIRTUALS` set it writes the list. Serve each new line before you commit that.
#[test]
fn the_known_virtuals_are_those_of_the_supported_versions() {
    let mut known = BTreeSet::new();
    for class in versions().iter().flat_map(|api| &api.classes).filter(|class| is_served(&class.name)) {
        let virtuals = class.methods.iter().filter(|method| method.is_virtual);
        known.extend(virtuals.map(|method| (class.name.clone(), method.name.clone(), method.hash)));
    }
    let list: String =
        known.iter().map(|(class, method, hash)| format!("{class}.{method} {hash}\n")).collect();
    if env::var_os("IMPETUS_RENEW_VIRTUALS").is_some() {
        fs::write(VIRTUALS, &list).unwrap();
    }
    assert!(fs::read_to_string(VIRTUALS).unwrap().lines().eq(list.lines()));

    let known = Vec::from_iter(known);
    let changed = known.windows(2).filter(|pair| (&pair[0].0, &pair[0].1) == (&pair[1].0, &pair[1].1));
    let changed: Vec<_> = changed.map(|pair| pair[0].1.as_str()).collect();
    assert_eq!(changed, ["_body_set_shape_as_one_way_collision"], "each signature needs its own handler");
}

#[test]
fn results_have_one_layout() {
    let layouts = versions().map(|api| {
        Vec::from_iter(api.native_structures.into_iter().filter(|structure| is_served(&structure.name)))
    });
    assert_eq!(layouts[0].len(), 9);
    layouts.iter().for_each(|layout| assert_eq!(layout, &layouts[0]));
}
