//! What all the blend nodes do: hand bodies between animation and physics, and drive the dynamic ones.

use godot::prelude::*;
use impetus_dynamics::{Drive, DriveSpring, InputError, Twist};
use impetus_gameplay::blend::{Blend, Event};
use impetus_gameplay::record::{put, put_flag, take, take_flag};
use impetus_gameplay::trail::Trail;
use impetus_geometry::{Dimension, Linear, Matrix, Pose, Transform};
use smallvec::SmallVec;

use super::link::{Link, Pull};
use crate::nodes::scene::{BodyView, SceneDimension, step_length};
use crate::nodes::support::{WEIGHT, instance};
use crate::report::Outcome;

/// Metres a second. No limb is animated faster, so a target that moves faster has been teleported.
const TELEPORT_SPEED: f32 = 50.0;
/// The most of a target's acceleration, in m/s² and rad/s², that a returning body copies. A sprinter's foot
/// stays below this; a cut in the animation does not, and must not fling the body through a wall.
const MAX_ACCELERATION: f32 = 300.0;
const MAX_ANGULAR_ACCELERATION: f32 = 1000.0;
/// Metres that a node may be ahead of its body, beyond two steps' travel, and not count as teleported.
const NODE_LEAD: f32 = 0.1;
/// Metres. The least lever by which a limit on torque is turned into one on force.
const MIN_LEVER: f32 = 0.05;

#[derive(Clone, Copy)]
pub struct Tuning {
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
pub struct Puppet<D: Dimension> {
    pub blend: Blend<D>,
    /// Parents come before their children.
    pub limbs: Vec<Limb<D>>,
}

/// The arguments of `hit()`.
pub struct Hit<D: Dimension> {
    impulse: D::Vector,
    position: D::Vector,
    pub weight: f32,
}

impl<D: SceneDimension> Hit<D> {
    pub fn new(impulse: D::Vector, position: D::Vector, weight: f32) -> Outcome<Self> {
        Ok(Self {
            impulse: InputError::check("the impulse", impulse)?,
            position: InputError::check_position("the position", position)?,
            weight: InputError::check_range("the weight", weight, WEIGHT)?,
        })
    }

    pub fn strike(&self, body: Rid) {
        if let Some(view) = D::view(body) {
            D::push(&view, D::params(body).mass, Twist::acting_at(self.impulse, self.position - view.centre));
        }
    }
}

pub fn announce(mut node: Gd<Node>, event: Option<Event>) {
    match event {
        Some(Event::Recovered) => node.emit_signal("recovered", &[]),
        Some(Event::Blocked) => node.emit_signal("recovery_blocked", &[]),
        None => return,
    };
}

impl<D: SceneDimension> Puppet<D> {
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

    /// Before a step: moves the ramps on, and drives the dynamic limbs to their targets.
    pub fn steer(
        &mut self,
        tuning: &Tuning,
        target_of: impl Fn(usize) -> Option<Pose<D>>,
        dt: f32,
    ) -> Outcome {
        self.blend.advance(dt, tuning.recovery_time);
        if self.blend.weight.value == 1.0 {
            self.release();
            return Ok(());
        }
        let mut courses = SmallVec::<[Option<[Pose<D>; 2]>; 1]>::new();
        for index in 0..self.limbs.len() {
            let part = &mut self.blend.parts[self.limbs[index].part];
            let before = part.trail;
            let course =
                target_of(index).map(|to| part.trail.advance(to, dt, TELEPORT_SPEED * D::length_unit()));
            courses.push(course);
            if course.is_none() {
                part.trail = Trail::default();
            }
            let body = self.limbs[index].body;
            match course.filter(|_| part.is_dynamic).and_then(|course| Some((course, D::view(body)?))) {
                Some((course, view)) => {
                    self.pin(index, tuning, (&view, &before), course, dt)?;
                    self.flex(index, tuning, &courses, dt)?;
                }
                None => self.limbs[index].release(),
            }
        }
        Ok(())
    }

    /// After a step.
    pub fn settle(&mut self, tuning: &Tuning) -> Option<Event> {
        let limb_of = |part| self.limbs.iter().find(|limb| limb.part == part);
        self.blend.settle(tuning.snap_distance, |part| Some(D::view(limb_of(part)?.body)?.pose()))
    }

    pub fn write(&self, numbers: &mut Vec<f32>) {
        self.blend.write(numbers);
        for limb in &self.limbs {
            put_flag(numbers, limb.pin.is_pulling());
            put_flag(numbers, limb.muscle.is_pulling());
            put(numbers, limb.carried_inertia);
        }
    }

    /// Takes on a saved state, with the modes and drives that it had. `hand_over` sets the modes.
    pub fn restore(&mut self, numbers: &mut &[f32], hand_over: impl FnOnce(&mut Self)) -> Option<()> {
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

    /// Drives a limb's centre of mass and rotation to their places in the world.
    fn pin(
        &mut self,
        index: usize,
        tuning: &Tuning,
        (view, before): (&BodyView<D>, &Trail<D>),
        course: [Pose<D>; 2],
        dt: f32,
    ) -> Outcome {
        let limb = &mut self.limbs[index];
        let (part, firmness) = (&self.blend.parts[limb.part], 1.0 - self.blend.looseness(limb.part));
        if !tuning.pin_root || firmness == 0.0 {
            limb.pin.release();
            return Ok(());
        }

        // A spring trails an accelerating target, and so might never come within the snap distance of a runner.
        let arm = view.centre - view.transform.origin;
        let change = Twist::<D>::new(
            part.trail.velocity_at(arm) - before.velocity_at(arm),
            part.trail.spin - before.spin,
        );
        let most_torque = if part.parent.is_some() { tuning.max_torque } else { f32::INFINITY };
        if firmness == 1.0 && tuning.frequency > 0.0 && most_torque.is_infinite() && change != Twist::ZERO {
            let linear = change.linear.clamp_length_max(MAX_ACCELERATION * D::length_unit() * dt);
            let angular = change.angular.clamp_length_max(MAX_ANGULAR_ACCELERATION * dt);
            D::set_twist(limb.body, view.party.velocity + Twist::new(linear, angular));
        }

        let lever = (view.local_centre - limb.joint).length().max(MIN_LEVER * D::length_unit());
        let drive = Drive {
            offset: view.local_centre,
            linear: tuning.spring(firmness, most_torque / lever),
            angular: tuning.spring(firmness, most_torque),
            gravity_compensation: firmness,
            ..Drive::default()
        };
        let centre = Pose::at(view.stretch().apply(view.local_centre));
        limb.pin
            .pull(Pull { body: limb.body, base: None, drive, course: course.map(|pose| pose * centre) }, dt)
    }

    /// Drives the angle between a limb and its parent, if no pin is as firm as its own weight asks.
    fn flex(&mut self, index: usize, tuning: &Tuning, courses: &[Option<[Pose<D>; 2]>], dt: f32) -> Outcome {
        let part = self.limbs[index].part;
        let weight = self.blend.weight_of(part);
        let is_needed = weight < if tuning.pin_root { self.blend.looseness(part) } else { 1.0 };
        let parent = self.parent_of(index).filter(|_| is_needed);
        let parent = parent.and_then(|parent| Some((self.limbs[parent].body, courses[parent]?)));
        let limb = &mut self.limbs[index];
        let Some(((base, frames), own)) = parent.zip(courses[index]) else {
            limb.muscle.release();
            return Ok(());
        };
        let angular = tuning.spring(1.0 - weight, tuning.max_torque);
        let drive =
            Drive { offset: limb.joint, angular, carried_inertia: limb.carried_inertia, ..Drive::default() };
        let course = [0, 1].map(|end| (own[end] * Pose::at(limb.joint)).relative_to(&frames[end]));
        limb.muscle.pull(Pull { body: limb.body, base: Some(base), drive, course }, dt)
    }
}

impl Tuning {
    fn spring(&self, firmness: f32, most: f32) -> DriveSpring {
        DriveSpring { frequency: self.frequency * firmness, damping_ratio: self.damping_ratio, most }
    }
}

/// How a body goes on after a change of mode, which resets its place and velocity.
struct Start<D: Dimension> {
    body: Rid,
    node: u64,
    transform: Transform<D>,
    /// Of its origin.
    velocity: Twist<D>,
}

impl<D: SceneDimension> Start<D> {
    fn as_it_is(view: BodyView<D>) -> Self {
        let velocity = view.party.velocity;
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
