//! Drives the dynamic limbs toward their animation.

use impetus_dynamics::{Drive, DriveSpring, Twist};
use impetus_gameplay::trail::Trail;
use impetus_geometry::{Linear, Matrix, Pose, Position, WorldPose};
use smallvec::SmallVec;

use super::{BlendRig, BlendSettings, TELEPORT_SPEED};
use crate::nodes::drives::link::Pull;
use crate::nodes::scene::{BodyView, SceneDimension};
use crate::report::Result;

/// The most of a target's acceleration, in m/s² and rad/s², that a returning body copies. A sprinter's foot
/// stays below this; a cut in the animation does not, and must not fling the body through a wall.
const MAX_ACCELERATION: f32 = 300.0;
const MAX_ANGULAR_ACCELERATION: f32 = 1000.0;
/// Metres. The least lever by which a limit on torque is turned into one on force.
const MIN_LEVER: f32 = 0.05;

impl<D: SceneDimension> BlendRig<D> {
    /// Before a step: moves the ramps on, and drives the dynamic limbs to their targets.
    pub fn steer(
        &mut self,
        tuning: &BlendSettings,
        target_of: impl Fn(usize) -> Option<WorldPose<D>>,
        dt: f32,
    ) -> Result {
        self.blend.advance(dt, tuning.recovery_time);
        if self.blend.weight.value == 1.0 {
            self.release();
            return Ok(());
        }
        let mut courses = SmallVec::<[Option<[WorldPose<D>; 2]>; 1]>::new();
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

    /// Drives a limb's centre of mass and rotation to their places in the world.
    fn pin(
        &mut self,
        index: usize,
        tuning: &BlendSettings,
        (view, before): (&BodyView<D>, &Trail<D>),
        course: [WorldPose<D>; 2],
        dt: f32,
    ) -> Result {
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
            D::set_twist(limb.body, view.impact_body.velocity + Twist::new(linear, angular));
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
    fn flex(
        &mut self,
        index: usize,
        tuning: &BlendSettings,
        courses: &[Option<[WorldPose<D>; 2]>],
        dt: f32,
    ) -> Result {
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
        let course = course.map(|pose| Pose::new(Position::from_origin(pose.position), pose.rotation));
        limb.muscle.pull(Pull { body: limb.body, base: Some(base), drive, course }, dt)
    }
}

impl BlendSettings {
    fn spring(&self, firmness: f32, most: f32) -> DriveSpring {
        DriveSpring { frequency: self.frequency * firmness, damping_ratio: self.damping_ratio, most }
    }
}
