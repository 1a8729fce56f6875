//! What all the blend nodes do: hand bodies between animation and physics, and drive the dynamic ones.

mod hand_over;
mod steer;

use godot::prelude::*;
use impetus_gameplay::blend::{Blend, Event};
use impetus_gameplay::record::{put, put_flag, take, take_flag};
use impetus_gameplay::trail::Trail;
use impetus_geometry::Dimension;

use super::link::Link;
use crate::nodes::scene::SceneDimension;

/// Metres a second. No limb is animated faster, so a target that moves faster has been teleported.
const TELEPORT_SPEED: f32 = 50.0;

#[derive(Clone, Copy)]
pub struct BlendSettings {
    pub frequency: f32,
    pub damping_ratio: f32,
    pub recovery_time: f32,
    pub snap_distance: f32,
    pub pin_root: bool,
    pub max_torque: f32,
}

/// The body of one part.
pub struct Limb<D: Dimension> {
    pub part: usize,
    pub body: Rid,
    /// Where it hangs from its parent, in its own coordinates.
    pub joint: D::Vector,
    /// Of all that hangs from it, about the joint.
    pub carried_inertia: f32,
    /// Toward its place in the world.
    pin: Link<D>,
    /// Toward its angle to its parent.
    muscle: Link<D>,
    /// Whether it was last made dynamic or kinematic.
    handed_over: Option<bool>,
}

impl<D: SceneDimension> Limb<D> {
    pub fn new(part: usize, body: Rid, joint: D::Vector) -> Self {
        let (pin, muscle) = Default::default();
        Self { part, body, joint, carried_inertia: 0.0, pin, muscle, handed_over: None }
    }

    fn release(&mut self) {
        self.pin.release();
        self.muscle.release();
    }
}

#[derive(Default)]
pub struct BlendRig<D: Dimension> {
    pub blend: Blend<D>,
    /// Parents come before their children.
    pub limbs: Vec<Limb<D>>,
}

impl<D: SceneDimension> BlendRig<D> {
    /// After a step.
    pub fn settle(&mut self, tuning: &BlendSettings) -> Option<Event> {
        let limb_of = |part| self.limbs.iter().find(|limb| limb.part == part);
        self.blend.settle(tuning.snap_distance, |part| Some(D::view(limb_of(part)?.body)?.pose()))
    }

    pub fn write(&self, numbers: &mut Vec<f64>) {
        self.blend.write(numbers);
        for limb in &self.limbs {
            put_flag(numbers, limb.pin.is_pulling());
            put_flag(numbers, limb.muscle.is_pulling());
            put(numbers, limb.carried_inertia);
        }
    }

    /// Takes on a saved state, with the modes and drives that it had. `hand_over` sets the modes.
    pub fn restore(&mut self, numbers: &mut &[f64], hand_over: impl FnOnce(&mut Self)) -> Option<()> {
        let saved = self.blend.read(numbers)?;
        self.blend.clone_from(&saved);
        hand_over(self);
        self.blend = saved;
        for index in 0..self.limbs.len() {
            let (is_pinned, is_flexed, inertia) =
                (take_flag(numbers)?, take_flag(numbers)?, take::<f32>(numbers)?);
            let base = self.parent_of(index).map(|parent| self.limbs[parent].body).filter(|_| is_flexed);
            let limb = &mut self.limbs[index];
            limb.pin.restore(is_pinned.then_some((limb.body, None)));
            limb.muscle.restore(base.map(|base| (limb.body, Some(base))));
            limb.carried_inertia = inertia.max(0.0);
        }
        Some(())
    }

    fn parent_of(&self, index: usize) -> Option<usize> {
        let parent = self.blend.parts[self.limbs[index].part].parent?;
        self.limbs[..index].iter().position(|limb| limb.part == parent)
    }

    pub fn release(&mut self) {
        self.limbs.iter_mut().for_each(Limb::release);
        self.forget_trails();
    }

    pub fn forget_trails(&mut self) {
        self.blend.parts.iter_mut().for_each(|part| part.trail = Trail::default());
    }
}
