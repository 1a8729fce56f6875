//! Calls the nodes that steer bodies on each side of a step, on any engine.

use godot::meta::ClassId;
use godot::prelude::*;

use super::per_dimension::per_dimension;
use super::scene::SceneDimension;
use super::{tree_watcher, vanishing};

/// A node's state in a snapshot. Its layout is part of the byte format, so it may only grow at the end.
///
/// Bytes may come from anywhere: the numbers are finite, but may be too few or out of range.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Memory {
    pub numbers: Vec<f64>,
    /// Invalid where a body has left the space since.
    pub bodies: Vec<Rid>,
}

/// The node, or else its parent, must be a `Node2D` or `Node3D`: its world decides which steps it sees.
pub trait StepHooks: Inherits<Node> {
    /// After every script, tween and animation of the tick. `dt` is above zero.
    fn before_step(_this: Gd<Self>, _dt: f32) {}

    /// Once the nodes show the step, and before any `_physics_process`: the time for signals.
    fn after_sync(_this: Gd<Self>) {}

    /// In place of both of those, while the node is despawned. It must let go of bodies that are not.
    fn while_vanished(_this: Gd<Self>) {}

    /// Calls one of those three, if the node is in `space` or that is `None`. A class that has many nodes may do
    /// their work here instead, and spare the cost of looking each up.
    fn act<D: SceneDimension>(node: InstanceId, space: Option<Rid>, moment: Moment) {
        if let Ok(node) = Gd::<Node>::try_from_instance_id(node)
            && node.is_inside_tree()
            && (space.is_none() || space_around::<D>(&node) == space)
        {
            match moment {
                Moment::BeforeStep(dt) => Self::before_step(node.cast(), dt),
                Moment::AfterSync => Self::after_sync(node.cast()),
                Moment::Vanished => Self::while_vanished(node.cast()),
            }
        }
    }

    /// What a snapshot must hold of the node: all that changes at run time, but no setting.
    fn save(this: Gd<Self>) -> Memory;

    /// Runs before the world is restored, and must emit no signal. It gives bodies the modes, and the world
    /// the drives, that they had; the world then restores those drives' settings, targets and impulses.
    fn restore(this: Gd<Self>, memory: &Memory);
}

#[derive(Clone, Copy)]
pub enum Moment {
    BeforeStep(f32),
    AfterSync,
    Vanished,
}

#[derive(Clone, Copy)]
pub struct HookedNode {
    pub node: InstanceId,
    pub class: ClassId,
    act: fn(InstanceId, Option<Rid>, Moment),
    save: fn(Gd<Node>) -> Memory,
    restore: fn(Gd<Node>, &Memory),
}

impl HookedNode {
    /// `None` if the node has been freed.
    pub fn save(&self) -> Option<Memory> {
        Gd::try_from_instance_id(self.node).ok().map(self.save)
    }

    pub fn restore(&self, memory: &Memory) {
        if let Ok(node) = Gd::try_from_instance_id(self.node) {
            (self.restore)(node, memory);
        }
    }
}

// In the order in which they were registered.
per_dimension!(fn nodes<D>() -> Vec<HookedNode>);

pub fn has_nodes<D: SceneDimension>() -> bool {
    !nodes::<D>().is_empty()
}

/// The node must be in the tree, and be unregistered before it leaves.
pub fn register<D: SceneDimension, C: StepHooks>(node: &Gd<Node>) {
    let id = node.instance_id();
    let mut all = nodes::<D>();
    if all.iter().all(|hooked| hooked.node != id) {
        all.push(HookedNode {
            node: id,
            class: C::class_id(),
            act: C::act::<D>,
            save: |node| C::save(node.cast()),
            restore: |node, memory| C::restore(node.cast(), memory),
        });
    }
    drop(all);
    if !D::is_selected() {
        tree_watcher::start::<D>(node);
        tree_watcher::await_end_of_tick::<D>(&mut node.get_tree());
    }
}

pub fn unregister<D: SceneDimension>(node: InstanceId) {
    nodes::<D>().retain(|hooked| hooked.node != node);
}

/// Gives a node the last turn, as if it had just entered. `None` if it has no hooks.
pub fn move_to_end<D: SceneDimension>(node: InstanceId) -> Option<HookedNode> {
    let mut all = nodes::<D>();
    let place = all.iter().position(|hooked| hooked.node == node)?;
    all[place..].rotate_left(1);
    all.last().copied()
}

pub fn find<D: SceneDimension>(node: InstanceId) -> Option<HookedNode> {
    nodes::<D>().iter().rfind(|hooked| hooked.node == node).copied()
}

/// For the nodes in one space, or in all.
pub fn before_step<D: SceneDimension>(space: Option<Rid>, dt: f32) {
    if dt > 0.0 && dt.is_finite() {
        run_hooks::<D>(space, Moment::BeforeStep(dt));
    }
}

pub fn after_sync<D: SceneDimension>(space: Option<Rid>) {
    run_hooks::<D>(space, Moment::AfterSync);
}

/// The nodes in one space, in the order in which they were registered, but for those that have vanished.
pub fn nodes_in<D: SceneDimension>(space: Rid) -> Vec<HookedNode> {
    let mut all = nodes::<D>().clone();
    all.retain(|hooked| !vanishing::is_vanished::<D>(hooked.node));
    let node_of = |hooked: &HookedNode| Gd::<Node>::try_from_instance_id(hooked.node).ok();
    all.retain(|hooked| node_of(hooked).and_then(|node| space_around::<D>(&node)) == Some(space));
    all
}

fn run_hooks<D: SceneDimension>(space: Option<Rid>, moment: Moment) {
    // A hook may run scripts, which may add and free any node.
    let all = nodes::<D>().clone();
    for HookedNode { node, act, .. } in all {
        act(node, space, if vanishing::is_vanished::<D>(node) { Moment::Vanished } else { moment });
    }
}

fn space_around<D: SceneDimension>(node: &Gd<Node>) -> Option<Rid> {
    D::space_of(&node.clone().try_cast().ok().or_else(|| node.get_parent()?.try_cast().ok())?)
}
