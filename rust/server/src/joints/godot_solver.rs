//! What some joint parameters mean in Godot Physics, where that follows from how it iterates.

use impetus_dynamics::{Actuator, ForceLimit, MAX_MAGNITUDE, Simulate};

use super::{JointForm, JointTuning};
use crate::{Handle, Host, Server, ServerError};

/// The settings of Godot's own solver that games have tuned their joints under.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GodotSolver {
    iterations: f32,
    /// The share of a 2D joint's gap that a step closes, unless the joint has its own.
    pub(super) bias: f32,
}

impl GodotSolver {
    /// What is missing or makes no sense gets Godot's default.
    pub fn new(iterations: Option<f32>, bias: Option<f32>) -> Self {
        /// It keeps every product finite.
        const MAX_ITERATIONS: f32 = 1e6;
        Self {
            iterations: iterations
                .filter(|&count| count >= 1.0)
                .map_or(16.0, |count| count.min(MAX_ITERATIONS).floor()),
            bias: bias.filter(|&bias| bias > 0.0).unwrap_or(0.2),
        }
    }

    /// Godot limits the impulse of each iteration, and not their sum.
    pub(super) fn impulse_limit(self, limit: f32) -> ForceLimit {
        ForceLimit::ImpulsePerStep(limit * self.iterations)
    }

    /// Godot damps a 2D spring anew in every other iteration.
    pub(super) fn spring_damping(self, damping: f32) -> f32 {
        (damping * (0.5 * self.iterations).ceil()).min(MAX_MAGNITUDE)
    }

    /// For an axis that loses a share of its speed in each iteration.
    pub(super) fn damper(self, loss: f32) -> Option<Actuator> {
        let left = libm::powf(1.0 - loss.clamp(0.0, 1.0), self.iterations);
        (left < 1.0).then(|| Actuator::Damper { speed: 0.0, give: 0.0, share: left / (1.0 - left) })
    }
}

/// Godot's 2D motor divides its impulses by the inertia once too often. In pixels, little is left of them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct WeakMotor {
    /// The impulse of one iteration, for each radian a second that is missing. Zero if the joint has no such motor.
    pub share: f32,
    /// Whether it was ever asked for a speed that only such a motor would need.
    pub has_raced: bool,
}

impl WeakMotor {
    /// Takes the inverse inertias. Godot turns the two bodies with unequal torques. These are equal, and change the relative spin alike.
    pub fn between([a, b]: [f32; 2]) -> Self {
        let part = if a + b > 0.0 { a / (a + b) } else { 0.0 };
        Self { share: part * part + (1.0 - part) * (1.0 - part), has_raced: false }
    }

    /// A motor with a torque of its own was not tuned to Godot's.
    fn applies(self, tuning: &JointTuning) -> bool {
        self.has_raced && tuning.max_force >= JointTuning::NO_LIMIT
    }

    pub fn actuator(self, speed: f32, tuning: &JointTuning, solver: GodotSolver) -> Option<Actuator> {
        self.applies(tuning).then(|| Actuator::Damper {
            speed,
            give: 1.0 / (self.share * solver.iterations),
            share: 0.0,
        })
    }
}

impl<D: Simulate, H: Host> Server<D, H> {
    /// After a change to the solver that Godot Physics would have in a space.
    pub fn refit_joints(&mut self, space: Handle, solver: GodotSolver) -> Result<(), ServerError> {
        let world = self.space(space)?.world();
        let lists =
            world.body_ids().filter_map(|id| self.joints.of_body.get(&Handle(world.body(id).tag().handle)));
        for joint in Vec::from_iter(lists.flat_map(|list| list.joints())) {
            if let JointForm::Joint(blueprint) = &mut self.joint_mut(joint)?.form {
                blueprint.solver = solver;
                self.rebuild_joint(joint)?;
            }
        }
        Ok(())
    }

    /// The space of a joint and its second body, if it is in a space and its motor is as weak as Godot's.
    pub fn weak_motor(&self, joint: Handle) -> Option<[Handle; 2]> {
        let record = self.joint(joint).ok()?;
        record
            .place
            .filter(|_| record.blueprint().is_some_and(|own| own.weak_motor.applies(&record.tuning)))
            .map(|(space, _)| [space, record.bodies[1]])
    }
}
