//! What a joint node joins, and where its frame lies on that.

use godot::prelude::*;
use impetus_dynamics::{InputError, Mechanism, Pulley, Rope, Weld, Wheel};
use impetus_geometry::{
    Dimension, Linear, Matrix, Pose, Position, Transform, WorldPoint, WorldPose, WorldTransform,
};
use impetus_server::Handle;

use super::node::{self, JointNode};
use super::outline::JointDimension;
use crate::bridge::Bridge;
use crate::dispatch::class_registration::Key;
use crate::nodes::support::require;
use crate::report::{ApiError, Result};

/// Its bodies, or a gear's partners. `None` is the world.
pub type Ends = [Option<Gd<Node>>; 2];

/// Of one of Godot's joints, or of one of ours.
pub fn handle_of_joint<D: JointDimension>(node: &Gd<Node>) -> Option<Handle> {
    if node.is_class(&format!("Joint{}", D::SUFFIX)) {
        return node.clone().call("get_rid", &[]).try_to().ok().map(Bridge::import);
    }
    node::read::<D, _>(Key::of(node), |joint| joint.handle).ok()
}

/// `None` if it names none at all, which is no fault: it may be waiting for them.
pub fn find_ends<D: JointDimension>(joint: &JointNode<D>) -> Result<Option<Ends>> {
    let is_gear = matches!(joint.design, Mechanism::Gear { .. });
    let (paths, stem) = (&joint.paths[usize::from(is_gear)], if is_gear { "joint" } else { "node" });
    let Some(node) = joint.node().filter(|_| paths.iter().any(|path| !path.is_empty())) else {
        return Ok(None);
    };
    let body = [format!("PhysicsBody{}", D::SUFFIX)];
    let classes = if is_gear { &D::PARTNERS.map(String::from)[..] } else { &body };
    let find = |side: usize| -> Result<_> {
        if paths[side].is_empty() && !is_gear {
            return Ok(None);
        }
        let found =
            node.get_node_or_null(&paths[side]).filter(|end| classes.iter().any(|class| end.is_class(class)));
        let name = ["a", "b"][side];
        found
            .map(Some)
            .ok_or_else(|| ApiError::new(format_args!("its {stem}_{name} is not a {}", classes.join(" or "))))
    };
    let ends = [find(0)?, find(1)?];
    require(ends[0] != ends[1], &format!("its {stem}_a and {stem}_b are the same"))?;
    Ok(Some(ends))
}

/// Where a joint was made.
#[derive(Clone, Copy)]
pub struct Placement<D: Dimension> {
    pub handles: [Handle; 2],
    nodes: [Option<InstanceId>; 2],
    /// The node's own transform then.
    pub transform: WorldTransform<D>,
    /// That as a frame on each body.
    frames: [WorldPose<D>; 2],
    /// Of each body, when it was last looked at.
    pub bodies: [WorldTransform<D>; 2],
}

impl<D: JointDimension> Placement<D> {
    /// All must be in the tree. It may run scripts.
    pub fn of(node: &Gd<Node>, ends: &Ends) -> Result<Self> {
        let body_of = |end: &Option<Gd<Node>>| end.clone()?.try_cast::<D::PhysicsBody>().ok();
        let handles = ends.each_ref().map(|end| match body_of(end) {
            Some(body) => Bridge::import(D::rid_of(&body)),
            None => end.as_ref().and_then(handle_of_joint::<D>).unwrap_or(Handle::NONE),
        });
        let nodes = ends.each_ref().map(|end| body_of(end).map(|body| body.instance_id()));
        let transform = D::global_transform(&D::spatial(node.clone()));
        let (frames, bodies) = ([Pose::IDENTITY; 2], [Transform::IDENTITY; 2]);
        let mut placement = Self { handles, nodes, transform, frames, bodies }.refreshed();
        let frame = frame_of(transform)?;
        placement.frames = [frame; 2];
        for side in (0..2).filter(|&side| nodes[side].is_some()) {
            let (pose, stretch) = InputError::check_transform(&placement.bodies[side])?;
            let local = frame.relative_to(&pose);
            placement.frames[side] =
                Pose::new(Position::from_origin(stretch.inverse().apply(local.position)), local.rotation);
        }
        Ok(placement)
    }

    /// With its bodies where their nodes now are, and scaled as the server has them. It may run scripts.
    pub fn refreshed(mut self) -> Self {
        for side in 0..2 {
            let node = self.nodes[side].and_then(|id| Gd::<Node>::try_from_instance_id(id).ok());
            let Some(mut node) = node.filter(|node| node.is_inside_tree()).map(D::spatial) else { continue };
            self.bodies[side] = D::global_transform(&node);
            if !D::is_selected() {
                continue;
            }
            D::flush_transform(&mut node);
            let served = D::server().body(self.handles[side]).ok().and_then(|body| body.transform().split());
            if let Some(((pose, _), (_, basis))) = self.bodies[side].split().zip(served) {
                self.bodies[side] = Transform::from(pose) * Transform { basis, origin: D::Vector::ZERO };
            }
        }
        self
    }

    /// Where an anchor on one side is in the world.
    pub fn locate(&self, side: usize, anchor: WorldPoint<D>) -> WorldPoint<D> {
        self.nodes[side].map_or(anchor, |_| self.bodies[side].transform_point(anchor.rounded()))
    }

    /// The origin of the joint's frame on a body, in the world.
    pub fn origin_on(&self, side: usize) -> WorldPoint<D> {
        self.locate(side, self.frames[side].position)
    }

    pub fn distance_to(&self, anchor_b: WorldPoint<D>) -> f32 {
        (self.locate(1, anchor_b) - self.origin_on(0)).length()
    }

    /// The pivot and the anchor of one side of a pulley, in the world.
    pub fn leg_of(&self, pulley: &Pulley<D>, side: usize) -> [WorldPoint<D>; 2] {
        [
            self.transform.transform_point(pulley.pivots[side].rounded()),
            self.locate(side, pulley.anchors[side]),
        ]
    }

    pub fn length_of(&self, pulley: &Pulley<D>) -> f32 {
        let [a, b] =
            [0, 1].map(|side| self.leg_of(pulley, side)).map(|[pivot, anchor]| (anchor - pivot).length());
        a + pulley.ratio * b
    }

    /// Completes a node's design.
    pub fn apply_to(&self, design: Mechanism<D>) -> Mechanism<D> {
        let frames = self.frames;
        match design {
            Mechanism::Weld(weld) => Mechanism::Weld(Weld { frames, ..weld }),
            Mechanism::Wheel(wheel) => Mechanism::Wheel(Wheel { frames, ..wheel }),
            Mechanism::Rope(rope) => {
                Mechanism::Rope(Rope { anchors: [frames[0].position, rope.anchors[1]], ..rope })
            }
            Mechanism::Pulley(pulley) => Mechanism::Pulley(Pulley {
                pivots: [0, 1].map(|side| self.leg_of(&pulley, side)[0]),
                ..pulley
            }),
            _ => design,
        }
    }
}

/// A mirrored transform keeps its y, along which a wheel travels.
pub fn frame_of<D: Dimension>(mut transform: WorldTransform<D>) -> Result<WorldPose<D>> {
    if transform.basis.determinant() < 0.0 {
        let entries: &mut [f32] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut transform.basis));
        entries[..D::AXES].iter_mut().for_each(|entry| *entry = -*entry);
    }
    Ok(InputError::check_transform(&transform)?.0)
}
