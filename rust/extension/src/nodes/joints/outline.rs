//! What a joint node draws: its anchors, its axis and its limits.

use std::f32::consts::TAU;

use glam::Vec2;
use godot::prelude::*;
use impetus_dynamics::Mechanism;
use impetus_geometry::{D2, D3, Linear, Locale, Rotation, WorldPoint};

use super::node::{self, JointNode};
use super::setup::{Placement, find_ends, frame_of};
use crate::bridge::Bridge;
use crate::dispatch::class_registration::Key;
use crate::nodes::outlines::{coil, draw_globally, is_outlined};
use crate::nodes::scene::SceneDimension;

pub const JOINT_COLOUR: Color = Color::from_rgb(0.5, 0.8, 1.0);
/// Metres. The size of a mark.
const MARK: f32 = 0.1;

/// What the joint nodes need of a dimension.
pub trait JointDimension: SceneDimension {
    /// The classes of the joints that a gear can tie.
    const PARTNERS: [&str; 3];

    /// The node must be one.
    fn spatial(node: Gd<Node>) -> Gd<Self::Spatial>;

    fn redraw(node: Gd<Node>);

    /// When it is told to, as only a 2D node is.
    fn draw(_key: Key) {}
}

impl JointDimension for D2 {
    const PARTNERS: [&str; 3] = ["PinJoint2D", "GrooveJoint2D", "ImpetusWheelJoint2D"];

    fn spatial(node: Gd<Node>) -> Gd<Node2D> {
        node.cast()
    }

    fn redraw(node: Gd<Node>) {
        Self::spatial(node).queue_redraw();
    }

    fn draw(key: Key) {
        let Some((node, _)) = shown::<Self>(key) else { return };
        let lines: PackedVector2Array = lines::<Self>(key).into_iter().map(Bridge::export).collect();
        if !lines.is_empty() {
            draw_globally(&mut Self::spatial(node), |node| node.draw_multiline(&lines, JOINT_COLOUR));
        }
    }
}

impl JointDimension for D3 {
    const PARTNERS: [&str; 3] = ["HingeJoint3D", "SliderJoint3D", "ImpetusWheelJoint3D"];

    fn spatial(node: Gd<Node>) -> Gd<Node3D> {
        node.cast()
    }

    fn redraw(node: Gd<Node>) {
        Self::spatial(node).update_gizmos();
    }
}

fn shown<D: JointDimension>(key: Key) -> Option<(Gd<Node>, JointNode<D>)> {
    let node = node::read::<D, _>(key, |joint| joint.node())
        .ok()?
        .filter(|node| node.is_inside_tree() && is_outlined(node))?;
    Some((node, node::read(key, |joint| joint.clone()).ok()?))
}

/// Nothing tells a joint when its bodies move, so one that is shown looks in every frame.
pub fn begin<D: JointDimension>(key: Key) {
    shown::<D>(key).into_iter().for_each(|(mut node, _)| node.set_process_internal(true));
}

pub fn follow<D: JointDimension>(key: Key) {
    let lines = lines::<D>(key);
    let is_new = node::read::<D, _>(key, |joint| std::mem::replace(&mut joint.drawn, lines) != joint.drawn);
    if let (Ok(true), Some((node, _))) = (is_new, shown::<D>(key)) {
        D::redraw(node);
    }
}

/// After a change of a property.
pub fn redraw<D: JointDimension>(key: Key) {
    shown::<D>(key).into_iter().for_each(|(mut node, _)| node.update_configuration_warnings());
}

pub fn gizmo_lines(node: &Gd<Node3D>) -> Vec<Vector3> {
    lines::<D3>(Key::of(node)).into_iter().map(Bridge::export).collect()
}

/// The ends of lines.
struct Pen<V> {
    ends: Vec<V>,
    /// The joint's own axes, as long as a mark. One that the dimension lacks is zero.
    axes: [V; 3],
}

impl<V: Linear> Pen<V> {
    fn cross(&mut self, at: V) {
        self.ends.extend(self.axes.into_iter().flat_map(|axis| [at - axis, at + axis]));
    }

    fn ring(&mut self, at: V, [u, v]: [V; 2], corners: usize) {
        let corner = |end: usize| Vec2::from_angle(TAU * end.div_ceil(2) as f32 / corners as f32);
        self.ends.extend((0..2 * corners).map(corner).map(|corner| at + u * corner.x + v * corner.y));
    }

    /// A vector as long as a mark, at right angles to a unit one.
    fn across(&self, along: V) -> V {
        let sides = self.axes.map(|axis| axis - along * axis.dot(along));
        let longest = sides.into_iter().max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or(V::ZERO);
        longest.normalize_or_zero() * self.axes[0].length()
    }
}

fn lines<D: JointDimension>(key: Key) -> Vec<WorldPoint<D>> {
    let Some((node, joint)) = shown::<D>(key) else { return Vec::new() };
    let ends = find_ends(&joint).ok().flatten().unwrap_or_default();
    let placement = joint.placement.map(Placement::refreshed).or_else(|| Placement::of(&node, &ends).ok());
    let Some((placement, Ok(frame))) = placement.map(|it| (it, frame_of(it.transform))) else {
        return Vec::new();
    };
    let axes = [0, 1, 2].map(|axis| {
        let mut along = D::Vector::ZERO;
        along.components_mut().get_mut(axis).into_iter().for_each(|part| *part = MARK * D::length_unit());
        frame.rotation.rotate(along)
    });
    let locale = Locale::<D>::near(frame.position);
    let (mut pen, origin, [x, y, z]) =
        (Pen { ends: Vec::new(), axes }, locale.local(placement.origin_on(0)), axes);
    let in_world = |pen: Pen<D::Vector>| pen.ends.into_iter().map(|end| locale.world(end)).collect();
    pen.cross(origin);
    match joint.design {
        Mechanism::Tyre(_) | Mechanism::Vehicle(_) => {}
        Mechanism::Weld(_) => pen.ring(origin, [x + y, y - x], 4),
        Mechanism::Rope(rope) => {
            let end = locale.local(placement.locate(1, rope.anchors[1]));
            let along = (end - origin).normalize_or_zero();
            let side = pen.across(along);
            pen.cross(end);
            pen.ends.extend([origin, end]);
            for length in [rope.min_length, rope.max_length].into_iter().filter(|&length| length > 0.0) {
                let at = origin + along * length;
                pen.ends.extend([origin, at, at - side * 2.0, at + side * 2.0]);
            }
            let spring = coil([origin, origin + along * rope.rest_length], side.normalize_or_zero());
            pen.ends.extend(spring.filter(|_| rope.frequency > 0.0));
        }
        Mechanism::Wheel(wheel) => {
            let [low, high] = [-1.0, 1.0].map(|sign| origin + y.normalize_or_zero() * (sign * wheel.travel));
            let steering = Vec2::from_angle(if z == D::Vector::ZERO { 0.0 } else { wheel.steering });
            let (axle, ahead) = (z * steering.x + x * steering.y, x * steering.x - z * steering.y);
            pen.ends.extend([
                low,
                high,
                low - x,
                low + x,
                high - x,
                high + x,
                origin - axle * 3.0,
                origin + axle * 3.0,
            ]);
            pen.ring(origin, [ahead * 2.0, y * 2.0], 24);
        }
        Mechanism::Pulley(pulley) => {
            let [[pivot_a, a], [pivot_b, b]] =
                [0, 1].map(|side| placement.leg_of(&pulley, side).map(|end| locale.local(end)));
            pen.ends.extend([a, pivot_a, pivot_a, pivot_b, pivot_b, b]);
            [a, b].into_iter().for_each(|anchor| pen.cross(anchor));
            [pivot_a, pivot_b].into_iter().for_each(|pivot| pen.ring(pivot, [x, y], 24));
        }
        Mechanism::Gear { ratio } => {
            // Rings in the ratio of the wheels that would mesh between the two joints.
            let [Some(a), Some(b)] = ends.map(|end| frame_of(D::global_transform(&D::spatial(end?))).ok())
            else {
                return in_world(pen);
            };
            let [a, b] = [a, b].map(|partner| locale.local_pose(&partner));
            let (span, ratio) = ((b.position - a.position).length(), ratio.abs() as f32);
            pen.ends.extend([a.position, origin, origin, b.position]);
            for (partner, share) in [(a, ratio), (b, 1.0)] {
                let turn = partner.rotation * frame.rotation.inverse();
                let radii =
                    [x, y].map(|axis| turn.rotate(axis.normalize_or_zero()) * (span * share / (1.0 + ratio)));
                pen.ring(partner.position, radii, 32);
            }
        }
    }
    in_world(pen)
}
