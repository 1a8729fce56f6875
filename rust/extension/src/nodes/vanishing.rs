//! Nodes that are gone for now, but may have to come back. They stay in the tree, since leaving it would remake
//! their joints and run their scripts' `_exit_tree`.

use godot::classes::node::ProcessMode;
use godot::prelude::*;
use impetus_base::FastMap;
use impetus_server::{Handle, Kind};

use super::per_dimension::per_dimension;
use super::scene::SceneDimension;
use crate::bridge::Bridge;

/// A variant may not rest in a static.
#[derive(Clone, Copy)]
enum Setting {
    Flag(bool),
    Choice(i64),
}

impl Setting {
    fn to_variant(self) -> Variant {
        match self {
            Self::Flag(flag) => flag.to_variant(),
            Self::Choice(choice) => choice.to_variant(),
        }
    }
}

/// What was changed to make one node of a subtree vanish.
#[derive(Default)]
struct Mask {
    /// With their old values, in the order of change.
    properties: Vec<(&'static str, Setting)>,
    groups: Vec<String>,
    /// Its body, area or joint, unless that was dormant already.
    handle: Option<Handle>,
}

#[derive(Default)]
struct Limbo {
    /// Each vanished node, with the root that it went with.
    roots: FastMap<InstanceId, InstanceId>,
    masks: FastMap<InstanceId, Vec<(InstanceId, Mask)>>,
    /// The spaces that have a history, each with what was despawned since that last looked.
    despawned: FastMap<Handle, Vec<InstanceId>>,
}

per_dimension!(fn limbo<D>() -> Limbo);

pub fn is_vanished<D: SceneDimension>(node: InstanceId) -> bool {
    limbo::<D>().roots.contains_key(&node)
}

/// The node that a vanished one went with, which may be itself.
pub fn root_of<D: SceneDimension>(node: InstanceId) -> Option<InstanceId> {
    limbo::<D>().roots.get(&node).copied()
}

/// A node and all below it, parents first.
pub fn subtree(root: &Gd<Node>) -> Vec<Gd<Node>> {
    let (mut nodes, mut waiting) = (Vec::new(), vec![root.clone()]);
    while let Some(node) = waiting.pop() {
        let children = node.get_children_ex().include_internal(true).done();
        waiting.extend((0..children.len()).rev().map(|index| children.at(index)));
        nodes.push(node);
    }
    nodes
}

/// Of a body, an area or a joint of this dimension.
pub fn handle_of<D: SceneDimension>(node: &Gd<Node>) -> Option<Handle> {
    let is = |stem: &str| node.is_class(&format!("{stem}{}", D::SUFFIX));
    let getter = match node.has_method("get_rid") {
        true => (is("CollisionObject") || is("Joint") || is("ImpetusJoint")).then_some("get_rid"),
        false => is("SoftBody").then_some("get_physics_rid"),
    };
    Handle::import_variant(&node.clone().call(getter?, &[])).ok()
}

/// The space of the world that a node is in.
pub fn space_of<D: SceneDimension>(node: &Gd<Node>) -> Option<Handle> {
    let viewport = node.is_inside_tree().then(|| node.get_viewport())??;
    let space = if D::AXES == 2 {
        viewport.find_world_2d()?.get_space()
    } else {
        viewport.find_world_3d()?.get_space()
    };
    Some(Bridge::import(space))
}

/// Returns whether that is a change.
fn set_dormant<D: SceneDimension>(handle: Handle, dormant: bool) -> bool {
    let mut server = D::server_mut();
    if handle.kind() == Some(Kind::Joint) {
        return server.set_joint_dormant(handle, dormant).is_ok();
    }
    server.get(handle).is_ok_and(|body| body.is_dormant() != dormant)
        && server.set_dormant(handle, dormant).is_ok()
}

/// Hides a subtree, stops its processing, takes it out of its groups and makes its physics dormant. It is safe
/// in a physics callback.
pub fn vanish<D: SceneDimension>(root: &Gd<Node>) {
    let mut nodes = subtree(root);
    {
        let roots = &mut limbo::<D>().roots;
        nodes.retain(|node| !roots.contains_key(&node.instance_id()));
        roots.extend(nodes.iter().map(|node| (node.instance_id(), root.instance_id())));
    }
    let mut masks = Vec::from_iter(nodes.iter().map(|node| (node.instance_id(), Mask::default())));
    // Godot would take a disabled body out of its space, which it forbids during a callback.
    for (node, (_, mask)) in nodes.iter_mut().zip(&mut masks) {
        let Some(handle) = handle_of::<D>(node) else { continue };
        mask.handle = set_dormant::<D>(handle, true).then_some(handle);
        match handle.kind() {
            Some(Kind::Body | Kind::Area) => mask.set(node, "disable_mode", 2),
            Some(Kind::SoftBody) => mask.set(node, "disable_mode", 1),
            _ => {}
        }
    }
    for (node, (_, mask)) in nodes.iter_mut().zip(&mut masks) {
        if node.is_instance_valid() {
            mask.cover(node, node == root);
        }
    }
    limbo::<D>().masks.entry(root.instance_id()).or_insert(masks);
}

impl Mask {
    fn set(&mut self, node: &mut Gd<Node>, property: &'static str, value: impl ToGodot) {
        let (old, new) = (node.get(property), value.to_variant());
        if old != new
            && let Ok(old) = old.try_to().map(Setting::Flag).or_else(|_| old.try_to().map(Setting::Choice))
        {
            self.properties.push((property, old));
            node.set(property, &new);
        }
    }

    fn cover(&mut self, node: &mut Gd<Node>, is_root: bool) {
        for group in node.get_groups().iter_shared().filter(|group| !group.to_string().starts_with('_')) {
            node.remove_from_group(&group);
            self.groups.push(group.to_string());
        }
        let class = node.get_class().to_string();
        if ["BodyAttractor", "ImpetusFluid", "Pixel"].iter().any(|stem| class.starts_with(stem)) {
            self.set(node, "enabled", false);
        } else if is_root && (class.starts_with("CollisionShape") || class.starts_with("CollisionPolygon")) {
            self.set(node, "disabled", true);
        } else if class == "TileMapLayer" {
            self.set(node, "collision_enabled", false);
        }
        // Visibility is inherited only along an unbroken line of one kind of node.
        let inherits =
            |kind| !is_root && node.is_class(kind) && node.get_parent().is_some_and(|up| up.is_class(kind));
        if ["CanvasItem", "Node3D", "CanvasLayer"]
            .into_iter()
            .any(|kind| node.is_class(kind) && !inherits(kind))
        {
            self.set(node, "visible", false);
        }
        if node.is_instance_valid() && (is_root || node.get_process_mode() != ProcessMode::INHERIT) {
            self.set(node, "process_mode", ProcessMode::DISABLED);
        }
    }
}

/// Undoes [`vanish`].
pub fn reappear<D: SceneDimension>(root: InstanceId) {
    unmask::<D>(root, true);
}

/// Its joints stay dormant, for the caller to bring back.
pub fn reappear_without_joints<D: SceneDimension>(root: InstanceId) {
    unmask::<D>(root, false);
}

fn unmask<D: SceneDimension>(root: InstanceId, with_joints: bool) {
    let Some(masks) = forget::<D>(root) else { return };
    let living =
        || masks.iter().filter_map(|(id, mask)| Some((Gd::<Node>::try_from_instance_id(*id).ok()?, mask)));
    for is_last in [false, true] {
        for (mut node, mask) in living() {
            let due = mask.properties.iter().rev().filter(|(name, _)| (*name == "disable_mode") == is_last);
            due.for_each(|(name, old)| node.set(*name, &old.to_variant()));
        }
    }
    living().for_each(|(mut node, mask)| mask.groups.iter().for_each(|group| node.add_to_group(group)));
    let handles = masks.iter().filter_map(|(_, mask)| mask.handle);
    let due = handles.filter(|handle| with_joints || handle.kind() != Some(Kind::Joint));
    due.for_each(|handle| _ = set_dormant::<D>(handle, false));
}

fn forget<D: SceneDimension>(root: InstanceId) -> Option<Vec<(InstanceId, Mask)>> {
    let mut limbo = limbo::<D>();
    let masks = limbo.masks.remove(&root)?;
    masks.iter().for_each(|(node, _)| _ = limbo.roots.remove(node));
    Some(masks)
}

/// Makes a node vanish for good. It is freed at the end of the frame.
pub fn discard<D: SceneDimension>(root: InstanceId) {
    let Ok(mut node) = Gd::<Node>::try_from_instance_id(root) else { return drop(forget::<D>(root)) };
    vanish::<D>(&node);
    if node.is_inside_tree() {
        node.connect("tree_exited", &Callable::from_fn("Impetus forget", move |_| drop(forget::<D>(root))));
    } else {
        forget::<D>(root);
    }
    node.queue_free();
}

/// Makes a node vanish. The history of its space may bring it back; without one it is freed.
pub fn despawn<D: SceneDimension>(node: &Gd<Node>) {
    if is_vanished::<D>(node.instance_id()) {
        return;
    }
    let space = space_of::<D>(node).unwrap_or_default();
    let is_listed =
        limbo::<D>().despawned.get_mut(&space).map(|list| list.push(node.instance_id())).is_some();
    if is_listed { vanish::<D>(node) } else { discard::<D>(node.instance_id()) }
}

/// Begins or ends the list of a space's despawns. Returns false if it was so already.
pub fn set_listing<D: SceneDimension>(space: Handle, lists: bool) -> bool {
    let despawned = &mut limbo::<D>().despawned;
    if lists == despawned.contains_key(&space) {
        return false;
    }
    if lists {
        despawned.insert(space, Vec::new())
    } else {
        despawned.remove(&space)
    };
    true
}

pub fn take_despawned<D: SceneDimension>(space: Handle) -> Vec<InstanceId> {
    limbo::<D>().despawned.get_mut(&space).map(std::mem::take).unwrap_or_default()
}
