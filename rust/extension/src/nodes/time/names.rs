//! Names the nodes that a snapshot does not fit, also those that have been freed.

use std::collections::VecDeque;

use godot::classes::Engine;
use godot::prelude::*;
use impetus_server::Handle;

use crate::nodes::per_dimension::per_dimension;
use crate::nodes::scene::SceneDimension;
use crate::nodes::support::instance;
use crate::nodes::vanishing::{handle_of, subtree};

const REMEMBERED: usize = 1024;
/// In one message.
const MOST_NAMED: usize = 3;

#[derive(Default)]
struct Departures {
    is_watching: bool,
    /// The paths of the bodies, areas and joints that have last left the tree.
    paths: VecDeque<(Handle, String)>,
}

per_dimension!(fn departures<D>() -> Departures);

fn tree() -> Option<Gd<SceneTree>> {
    godot::init::is_main_thread().then(|| Engine::singleton().get_main_loop())??.try_cast().ok()
}

/// From the first save on, so that a game without snapshots pays nothing.
pub fn remember_departures<D: SceneDimension>() {
    if departures::<D>().is_watching {
        return;
    }
    let Some(mut tree) = tree() else { return };
    departures::<D>().is_watching = true;
    let on_removed = |arguments: &[&Variant]| {
        let node = arguments[0].to::<Gd<Node>>();
        if let Some(handle) = handle_of::<D>(&node).filter(|_| node.is_inside_tree()) {
            let path = node.get_path().to_string();
            let paths = &mut departures::<D>().paths;
            paths.truncate(REMEMBERED);
            paths.push_front((handle, path));
        }
    };
    tree.connect("node_removed", &Callable::from_fn("Impetus departures", on_removed));
}

fn name_of<D: SceneDimension>(handle: Handle) -> Option<String> {
    handle.kind()?;
    let owner = D::server().get(handle).map(|body| body.tag().instance).ok().and_then(instance::<Node>);
    let search = || {
        subtree(&tree()?.get_root()?.upcast()).into_iter().find(|node| handle_of::<D>(node) == Some(handle))
    };
    let path = match owner.or_else(search).filter(|node| tree().is_some() && node.is_inside_tree()) {
        Some(node) => Some(node.get_path().to_string()),
        None => {
            departures::<D>().paths.iter().find(|(known, _)| *known == handle).map(|(_, path)| path.clone())
        }
    };
    Some(path.map_or_else(|| format!("RID({})", handle.0), |path| format!("\"{path}\"")))
}

/// A clause such as `new: "/root/A", "/root/B" and 2 more`. `None` if none of them has a name here.
pub fn listed<D: SceneDimension>(label: &str, handles: &[Handle]) -> Option<String> {
    let names = Vec::from_iter(handles.iter().filter_map(|&handle| name_of::<D>(handle)).take(MOST_NAMED));
    let rest = if handles.len() > names.len() {
        format!(" and {} more", handles.len() - names.len())
    } else {
        String::new()
    };
    (!names.is_empty()).then(|| format!("{label}: {}{rest}", names.join(", ")))
}
