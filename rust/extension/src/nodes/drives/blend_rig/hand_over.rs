//! Turns bodies dynamic or kinematic, without a jump in their place or velocity.

use godot::prelude::*;
use impetus_dynamics::Twist;
use impetus_gameplay::trail::Trail;
use impetus_geometry::{Dimension, Linear, Matrix, WorldTransform};
use smallvec::SmallVec;

use super::{BlendRig, Limb, TELEPORT_SPEED};
use crate::nodes::scene::{BodyView, SceneDimension, step_length};
use crate::nodes::support::instance;

/// Metres that a node may be ahead of its body, beyond two steps' travel, and not count as teleported.
const NODE_LEAD: f32 = 0.1;

impl<D: SceneDimension> BlendRig<D> {
    /// Brings the bodies' modes in line with the blend. `set_modes` is told whether any body is to become
    /// kinematic, and may disturb all of them if so.
    pub fn hand_over(&mut self, set_modes: impl FnOnce(&Self, bool)) {
        if self.limbs.iter().all(|limb| limb.handed_over == Some(self.blend.parts[limb.part].is_dynamic)) {
            return;
        }
        let views: SmallVec<[_; 1]> = self.limbs.iter().map(|limb| D::view(limb.body)).collect();
        for (limb, view) in self.limbs.iter_mut().zip(&views) {
            limb.handed_over = view.as_ref().map(|_| self.blend.parts[limb.part].is_dynamic);
        }
        let turns = |to_dynamic: bool| {
            let is_due = |(limb, view): (&Limb<D>, &Option<BodyView<D>>)| {
                self.blend.parts[limb.part].is_dynamic == to_dynamic
                    && view.as_ref().is_some_and(|view| view.mode.is_rigid() != to_dynamic)
            };
            self.limbs.iter().zip(&views).any(is_due)
        };
        let any_freezes = turns(false);
        if !any_freezes && !turns(true) {
            return;
        }

        let mut starts = Vec::new();
        for (limb, view) in self.limbs.iter_mut().zip(views) {
            let (Some(view), part) = (view, &mut self.blend.parts[limb.part]) else { continue };
            match (view.mode.is_rigid(), part.is_dynamic) {
                (false, true) => starts.push(Start::inherited(view, &mut part.trail)),
                (true, true) if any_freezes => starts.push(Start::as_it_is(view)),
                (true, false) => {
                    limb.release();
                    starts.push(Start::as_it_is(view));
                }
                _ => {}
            }
        }
        set_modes(self, any_freezes);
        starts.iter().for_each(Start::apply);
    }
}

/// How a body goes on after a change of mode, which resets its place and velocity.
struct Start<D: Dimension> {
    body: Rid,
    node: u64,
    transform: WorldTransform<D>,
    /// Of its origin.
    velocity: Twist<D>,
}

impl<D: SceneDimension> Start<D> {
    fn as_it_is(view: BodyView<D>) -> Self {
        let velocity = view.impact_body.velocity;
        let velocity = Twist::new(velocity.at(view.transform.origin - view.centre), velocity.angular);
        Self { body: Rid::new(view.tag.handle), node: view.tag.instance, transform: view.transform, velocity }
    }

    /// For a kinematic body: with the animation's motion, from which the trail then goes on.
    fn inherited(view: BodyView<D>, trail: &mut Trail<D>) -> Self {
        let (mut start, unit) = (Self::as_it_is(view), D::length_unit());
        if trail.pose.is_some() {
            start.velocity = Twist::new(trail.velocity, trail.spin);
        } else if start.velocity.linear.length() > TELEPORT_SPEED * unit {
            start.velocity = Twist::ZERO;
        }
        // The node of a bone is already where the next step would take it, or anywhere after a teleport.
        let lead = 2.0 * start.velocity.linear.length() * step_length() + NODE_LEAD * unit;
        let shown = instance(start.node).map(|node| D::global_transform(&node));
        if let Some(shown) = shown.filter(|shown| (shown.origin - start.transform.origin).length() > lead) {
            start.transform = shown;
        }
        let pose = start.transform.split().map(|(pose, _)| pose);
        *trail = Trail { pose, velocity: start.velocity.linear, spin: start.velocity.angular };
        start
    }

    /// A body that has just turned kinematic is told its place too, since its first move is a teleport.
    fn apply(&self) {
        if let Some(mut node) = instance(self.node) {
            D::set_global_transform(&mut node, self.transform);
            D::flush_transform(&mut node);
        }
        D::set_transform(self.body, self.transform);
        if let Some(view) = D::view(self.body).filter(|view| view.mode.is_rigid()) {
            let arm = self.transform.basis.apply(view.local_centre);
            D::set_twist(self.body, Twist::new(self.velocity.at(arm), self.velocity.angular));
        }
    }
}
