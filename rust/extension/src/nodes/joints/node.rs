//! A joint node's properties, and its life: when it makes, changes and clears its joint.

use godot::classes::Engine;
use godot::classes::notify::{CanvasItemNotification, NodeNotification};
use godot::prelude::*;
use impetus_base::FastMap;
use impetus_dynamics::Mechanism;
use impetus_geometry::{Dimension, WorldPoint};
use impetus_server::Handle;

use super::outline::{self, JointDimension};
use super::setup::{self, Placement};
use crate::dispatch::class_registration::Key;
use crate::nodes::per_dimension::per_dimension;
use crate::nodes::statics::require_impetus;
use crate::nodes::support::{self, in_editor};
use crate::report::{ApiError, Result, report, warn};

#[derive(Clone)]
pub struct JointNode<D: Dimension> {
    id: InstanceId,
    /// [`Handle::NONE`] on another engine.
    pub handle: Handle,
    /// Of its bodies, and of a gear's partners.
    pub paths: [[String; 2]; 2],
    pub excludes: bool,
    pub enabled: bool,
    /// As its properties give it: with no frames, with local pivots, and perhaps with a length yet to be measured.
    pub design: Mechanism<D>,
    /// While it has made its joint.
    pub placement: Option<Placement<D>>,
    /// The tick in which a rope's length was measured. A script may set its ends one by one, so until the next
    /// tick it is measured again for each.
    pub measured_in: Option<u64>,
    /// Its outline, while that is shown.
    pub drawn: Vec<WorldPoint<D>>,
    /// Whether it is to look at its set-up again when the frame ends.
    is_waiting: bool,
}

per_dimension!(fn registry<D>() -> FastMap<Key, JointNode<D>>);

impl<D: JointDimension> JointNode<D> {
    pub fn node(&self) -> Option<Gd<Node>> {
        Gd::try_from_instance_id(self.id).ok()
    }

    /// Takes over the length that its rope has been reeled to.
    fn catch_up(&mut self) {
        if let (Mechanism::Rope(own), Some(_)) = (&mut self.design, self.placement)
            && let Ok(Some(Mechanism::Rope(rope))) = D::server().mechanism(self.handle)
        {
            own.max_length = rope.max_length;
        }
    }

    /// The joint that it describes. A rope takes its length from it, unless it has one.
    fn build(&mut self, placement: &Placement<D>, has_moved: bool) -> Mechanism<D> {
        let tick = || Some(Engine::singleton().get_physics_frames());
        match &mut self.design {
            Mechanism::Rope(rope) if rope.max_length < 0.0 || (has_moved && self.measured_in == tick()) => {
                (rope.max_length, self.measured_in) = (placement.distance_to(rope.anchors[1]), tick());
            }
            Mechanism::Pulley(pulley) if has_moved => pulley.length = placement.length_of(pulley),
            _ => {}
        }
        placement.apply_to(self.design)
    }
}

fn with<D: JointDimension, T>(key: Key, work: impl FnOnce(&mut JointNode<D>) -> T) -> Result<T> {
    registry::<D>().get_mut(&key).map(work).ok_or_else(|| ApiError::new("the joint has been freed"))
}

/// `get` may not run scripts.
pub fn read<D: JointDimension, T>(key: Key, get: impl FnOnce(&mut JointNode<D>) -> T) -> Result<T> {
    with(key, |joint| {
        joint.catch_up();
        get(joint)
    })
}

pub fn create<D: JointDimension>(node: &Gd<Node>, design: Mechanism<D>) {
    let handle = if D::is_selected() { D::server_mut().create_joint() } else { Handle::NONE };
    let joint = JointNode {
        id: node.instance_id(),
        handle,
        paths: Default::default(),
        excludes: true,
        enabled: true,
        design,
        placement: None,
        measured_in: None,
        drawn: Vec::new(),
        is_waiting: false,
    };
    registry::<D>().insert(Key::of(node), joint);
}

pub fn free<D: JointDimension>(key: Key) {
    let joint = registry::<D>().remove(&key);
    if let Some(joint) = joint.filter(|joint| !joint.handle.is_none()) {
        // A script may have freed the RID itself.
        _ = D::server_mut().free_joint(joint.handle);
    }
}

pub fn notify<D: JointDimension>(key: Key, what: i32) {
    let is = |wanted: NodeNotification| what == i32::from(wanted);
    let result = if is(NodeNotification::POST_ENTER_TREE) {
        outline::begin::<D>(key);
        if in_editor() { Ok(()) } else { require_impetus::<D>().and_then(|()| remake::<D>(key)) }
    } else if is(NodeNotification::EXIT_TREE) {
        clear::<D>(key)
    } else if is(NodeNotification::INTERNAL_PROCESS) {
        return outline::follow::<D>(key);
    } else if what == i32::from(CanvasItemNotification::DRAW) {
        return D::draw(key);
    } else {
        return;
    };
    if let (Err(error), Ok(Some(node))) = (result, with::<D, _>(key, |joint| joint.node())) {
        report(&node.get_class().to_string(), node.instance_id().to_i64() as u64, error);
    }
}

pub fn warnings<D: JointDimension>(key: Key) -> PackedStringArray {
    let ends = with::<D, _>(key, |joint| joint.clone()).and_then(|joint| setup::find_ends(&joint));
    let has_any = ends.and_then(|ends| support::require(ends.is_some(), "it has nothing to join yet"));
    support::warnings([has_any, require_impetus::<D>()])
}

/// Changes what it joins, or whether it does. If that is news, the joint is made anew.
pub fn rejoin<D: JointDimension>(key: Key, change: impl FnOnce(&mut JointNode<D>)) -> Result {
    let is_new = with(key, |joint| {
        let before = (joint.paths.clone(), joint.enabled);
        change(joint);
        before != (joint.paths.clone(), joint.enabled)
    })?;
    outline::redraw::<D>(key);
    if is_new { remake::<D>(key) } else { Ok(()) }
}

/// Changes its design, which `change` must have checked. The joint keeps its frames. `moves` says whether a change
/// bears on a length that is measured.
pub fn redesign<D: JointDimension>(key: Key, moves: bool, change: impl FnOnce(&mut JointNode<D>)) -> Result {
    let joint = read(key, |joint| {
        let before = joint.design;
        change(joint);
        joint.placement.filter(|_| joint.design != before).map(|placement| (joint.handle, placement))
    })?;
    outline::redraw::<D>(key);
    let Some((handle, placement)) = joint else { return Ok(()) };
    let placement = if moves { placement.refreshed() } else { placement };
    let built = with(key, |joint| joint.build(&placement, moves))?;
    Ok(D::server_mut().set_mechanism(handle, built)?)
}

pub fn set_excludes<D: JointDimension>(key: Key, excludes: bool) -> Result {
    let handle = with::<D, _>(key, |joint| {
        joint.excludes = excludes;
        joint.placement.map(|_| joint.handle)
    })?;
    Ok(handle
        .map_or(Ok(()), |handle| D::server_mut().tune_joint(handle, |tuning| tuning.collides = !excludes))?)
}

fn clear<D: JointDimension>(key: Key) -> Result {
    let handle = read::<D, _>(key, |joint| joint.placement.take().map(|_| joint.handle))?;
    Ok(handle.map_or(Ok(()), |handle| D::server_mut().clear_joint(handle))?)
}

/// A set-up that cannot work may be one that a script is still making, so that is judged when the frame ends.
fn remake<D: JointDimension>(key: Key) -> Result {
    if make::<D>(key)?.is_ok() || with::<D, _>(key, |joint| std::mem::replace(&mut joint.is_waiting, true))? {
        return Ok(());
    }
    let id = with::<D, _>(key, |joint| joint.id)?;
    let judge = move |_: &[&Variant]| {
        let Ok(node) = Gd::<Node>::try_from_instance_id(id) else { return };
        let is_unmade =
            |joint: &mut JointNode<D>| std::mem::take(&mut joint.is_waiting) && joint.placement.is_none();
        if with(key, is_unmade).unwrap_or(false)
            && let Err(fault) = make::<D>(key).flatten()
        {
            warn(&node.get_class().to_string(), id.to_i64() as u64, &format!("{fault}, so it does nothing"));
        }
    };
    Callable::from_fn("judge_joint", judge).call_deferred(&[]);
    Ok(())
}

/// The inner error is what is wrong with its set-up.
fn make<D: JointDimension>(key: Key) -> Result<Result> {
    clear::<D>(key)?;
    let joint = with::<D, _>(key, |joint| joint.clone())?;
    let is_due = joint.enabled && !joint.handle.is_none() && !in_editor();
    let Some(node) = joint.node().filter(|node| is_due && node.is_inside_tree()) else { return Ok(Ok(())) };
    let placement = match setup::find_ends(&joint)
        .and_then(|ends| ends.map(|ends| Placement::<D>::of(&node, &ends)).transpose())
    {
        Ok(Some(placement)) => placement,
        other => return Ok(other.map(drop)),
    };
    let built = with(key, |joint| joint.build(&placement, true))?;
    let mut server = D::server_mut();
    server.tune_joint(joint.handle, |tuning| tuning.collides = !joint.excludes)?;
    server.make_mechanism(joint.handle, placement.handles, built)?;
    drop(server);
    with(key, |joint| joint.placement = Some(placement)).map(Ok)
}
