//! Watches bodies enter the scene tree, and gives the nodes a turn at the start of each tick.
//!
//! It starts when a node first needs it, so a game without Impetus nodes pays nothing.

use godot::prelude::*;

use super::impacts::{self, ImpactDimension};
use super::scene::SceneDimension;
use super::velocity;

#[derive(Default)]
pub struct Roster {
    started: bool,
    /// Bodies that entered the tree since this tick began.
    newcomers: Vec<InstanceId>,
}

pub fn start<D: ImpactDimension>(node: &Node) {
    let Some(mut tree) = node.get_tree_or_null() else { return };
    if std::mem::replace(&mut D::shared().roster.lock().started, true) {
        return;
    }
    let on_added =
        |arguments: &[&Variant]| arguments[0].to::<Gd<Node>>().try_cast().into_iter().for_each(admit::<D>);
    tree.connect("node_added", &Callable::from_fn("Impetus roster", on_added));
    let tree_id = tree.instance_id();
    let on_tick = move |_: &[&Variant]| begin_tick::<D>(&mut Gd::from_instance_id(tree_id));
    tree.connect("physics_frame", &Callable::from_fn("Impetus tick", on_tick));
    bodies_in_tree::<D>(node).into_iter().for_each(admit::<D>);
}

/// In the order of the tree that holds `node`.
pub fn bodies_in_tree<D: SceneDimension>(node: &Node) -> Vec<Gd<D::PhysicsBody>> {
    fn visit<D: SceneDimension>(node: &Node, bodies: &mut Vec<Gd<D::PhysicsBody>>) {
        for child in node.get_children_ex().include_internal(true).done().iter_shared() {
            bodies.extend(child.clone().try_cast().ok());
            visit::<D>(&child, bodies);
        }
    }
    let mut bodies = Vec::new();
    visit::<D>(&node.get_tree().get_root().expect("a tree has a root"), &mut bodies);
    bodies
}

fn admit<D: SceneDimension>(body: Gd<D::PhysicsBody>) {
    let (id, rid) = (body.instance_id(), D::rid_of(&body));
    D::shared().roster.lock().newcomers.push(id);
    if body.upcast::<Node>().try_cast::<D::Character>().is_ok() {
        D::shared().characters.lock().admit(id, rid);
    }
    if !D::is_selected() {
        D::shared().samples.lock().admit(rid);
    }
}

fn begin_tick<D: ImpactDimension>(tree: &mut Gd<SceneTree>) {
    D::shared().roster.lock().newcomers.clear();
    if !D::is_selected() && !tree.is_paused() {
        velocity::sample_at_end_of_tick::<D>(tree);
        impacts::poll_foreign::<D>();
    }
}

/// Tells the server where new bodies are. One that was moved after `add_child` is still at its old place.
pub fn place_newcomers<D: SceneDimension>() {
    if godot::init::is_main_thread() {
        let newcomers = D::shared().roster.lock().newcomers.clone();
        for mut node in newcomers.into_iter().filter_map(|id| Gd::try_from_instance_id(id).ok()) {
            D::flush_transform(&mut node);
        }
    }
}
