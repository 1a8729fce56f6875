//! Watches bodies enter the scene tree, and calls the nodes at each end of a tick.
//!
//! It starts when a node first needs it, so a game without Impetus nodes pays nothing.

use godot::classes::Engine;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;

use super::per_dimension::per_dimension;
use super::scene::{SceneDimension, step_length};

/// Whom the watcher tells. All but the first stand in for the server's hooks on another engine.
#[derive(Clone, Copy)]
pub struct TreeHooks {
    pub body_entered: fn(&Gd<Node>, Rid),
    pub after_sync: fn(),
    /// That call costs a timer in each tick.
    pub wants_before_step: fn() -> bool,
    pub before_step: fn(dt: f32),
}

#[derive(Default)]
struct TreeWatcher {
    hooks: Option<TreeHooks>,
    started: bool,
    /// Bodies that entered the tree since this tick began.
    newcomers: Vec<InstanceId>,
    /// Whether a call to `end_tick` is on its way.
    awaits_end: bool,
}

per_dimension!(fn watcher<D>() -> TreeWatcher);

pub fn install<D: SceneDimension>(hooks: TreeHooks) {
    watcher::<D>().hooks = Some(hooks);
}

fn hooks<D: SceneDimension>() -> TreeHooks {
    watcher::<D>().hooks.expect("they are installed as the library loads")
}

pub fn start<D: SceneDimension>(node: &Node) {
    let Some(mut tree) = node.get_tree_or_null() else { return };
    if std::mem::replace(&mut watcher::<D>().started, true) {
        return;
    }
    let on_added =
        |arguments: &[&Variant]| arguments[0].to::<Gd<Node>>().try_cast().into_iter().for_each(admit::<D>);
    tree.connect("node_added", &Callable::from_fn("Impetus tree watcher", on_added));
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
    watcher::<D>().newcomers.push(id);
    (hooks::<D>().body_entered)(&body.upcast(), rid);
}

fn begin_tick<D: SceneDimension>(tree: &mut Gd<SceneTree>) {
    watcher::<D>().newcomers.clear();
    if !D::is_selected() && !tree.is_paused() {
        await_end_of_tick::<D>(tree);
        (hooks::<D>().after_sync)();
    }
}

/// Another engine has no hook before its step. But a call that a physics timer defers runs after every
/// script, timer and tween of the tick.
pub fn await_end_of_tick<D: SceneDimension>(tree: &mut Gd<SceneTree>) {
    if !(hooks::<D>().wants_before_step)() || std::mem::replace(&mut watcher::<D>().awaits_end, true) {
        return;
    }
    let timer = tree.create_timer_ex(0.0).process_in_physics(true).done();
    if let Some(mut timer) = timer {
        let end = Callable::from_fn("Impetus end of tick", |_| end_tick::<D>());
        timer.connect_flags("timeout", &end, ConnectFlags::DEFERRED);
    }
}

fn end_tick<D: SceneDimension>() {
    watcher::<D>().awaits_end = false;
    let tree = Engine::singleton().get_main_loop().and_then(|main| main.try_cast::<SceneTree>().ok());
    if tree.is_some_and(|tree| !tree.is_paused()) {
        (hooks::<D>().before_step)(step_length());
    }
}

/// Tells the server where new bodies are. One that was moved after `add_child` is still at its old place.
pub fn place_newcomers<D: SceneDimension>() {
    if godot::init::is_main_thread() {
        let newcomers = watcher::<D>().newcomers.clone();
        for mut node in newcomers.into_iter().filter_map(|id| Gd::try_from_instance_id(id).ok()) {
            D::flush_transform(&mut node);
        }
    }
}
