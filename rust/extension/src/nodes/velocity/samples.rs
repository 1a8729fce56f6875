//! Previous velocities on another engine, sampled from its server just before each step.

use std::collections::BTreeMap;

use godot::classes::Engine;
use godot::prelude::*;
use impetus_dynamics::{Mode, Twist};
use impetus_geometry::{Dimension, Linear, WorldPoint};

use crate::nodes::per_dimension::per_dimension;
use crate::nodes::scene::{BodyView, SceneDimension};
use crate::nodes::tree_watcher;

#[derive(Clone, Copy)]
pub struct Sample<D: Dimension> {
    tick: u64,
    /// How many came before it.
    age: u8,
    pub velocity: Twist<D>,
    pub centre: WorldPoint<D>,
}

impl<D: Dimension> Sample<D> {
    fn of(view: &BodyView<D>, tick: u64, age: u8) -> Self {
        // Godot Physics leaves a sleeper some velocity, and Jolt calls a body asleep until its first step.
        let velocity = if view.asleep && age > 0 { Twist::ZERO } else { view.impact_body.velocity };
        Self { tick, age, velocity, centre: view.centre }
    }
}

#[derive(Default)]
pub struct Samples<D: Dimension> {
    /// By RID, the two latest samples, newest first.
    bodies: BTreeMap<u64, [Option<Sample<D>>; 2]>,
    /// Whether a tracker or a sensor has ever been in the tree.
    wanted: bool,
}

impl<D: SceneDimension> Samples<D> {
    /// How a body entered the last step that nodes have been shown. From now on it is sampled.
    pub fn previous(&mut self, view: &BodyView<D>) -> Sample<D> {
        let tick = Engine::singleton().get_physics_frames();
        let [newest, older] = *self.bodies.entry(view.tag.handle).or_default();
        let stepped_since = newest.is_some_and(|sample| sample.tick == tick);
        // A kinematic body has the velocity of a step after that step, and a rigid one before it.
        let sample = match view.mode {
            Mode::Rigid | Mode::RigidLinear if stepped_since => older.or(newest),
            Mode::Rigid | Mode::RigidLinear => newest,
            _ => newest.filter(|_| stepped_since),
        };
        sample.unwrap_or_else(|| Sample::of(view, tick, 0))
    }

    /// Whether the last step was the body's first.
    pub fn is_newcomer(&self, view: &BodyView<D>) -> bool {
        self.bodies.get(&view.tag.handle).is_some_and(|samples| view.mode.is_rigid() && samples[1].is_none())
    }

    /// The speed that a body gained in its first step, if the last step was its second.
    pub fn first_fall(&self, view: &BodyView<D>) -> f32 {
        match self.bodies.get(&view.tag.handle) {
            Some([Some(second), Some(first)]) if view.mode.is_rigid() && second.age == 1 => {
                (second.velocity.linear - first.velocity.linear).length()
            }
            _ => 0.0,
        }
    }

    fn sample(&mut self) {
        let tick = Engine::singleton().get_physics_frames();
        self.bodies.retain(|&body, samples| {
            let Some(view) = D::view(Rid::new(body)) else { return false };
            let older =
                if samples[0].is_some_and(|sample| sample.tick == tick) { samples[1] } else { samples[0] };
            let age = older.map_or(0, |older| older.age.saturating_add(1));
            *samples = [Some(Sample::of(&view, tick, age)), older];
            true
        });
    }
}

per_dimension!(pub fn samples<D>() -> Samples<D>);

pub fn is_sampling<D: SceneDimension>() -> bool {
    samples::<D>().wanted
}

/// For a body that has entered the tree.
pub fn admit<D: SceneDimension>(body: Rid) {
    let mut samples = samples::<D>();
    if samples.wanted {
        samples.bodies.insert(body.to_u64(), [None; 2]);
    }
}

pub fn sample<D: SceneDimension>() {
    samples::<D>().sample();
}

/// Begins to sample every body, in this very tick.
pub fn start_sampling<D: SceneDimension>(node: &Node) {
    if !D::is_selected() && !std::mem::replace(&mut samples::<D>().wanted, true) {
        tree_watcher::start::<D>(node);
        tree_watcher::bodies_in_tree::<D>(node).iter().for_each(|body| admit::<D>(D::rid_of(body)));
        tree_watcher::await_end_of_tick::<D>(&mut node.get_tree());
    }
}
