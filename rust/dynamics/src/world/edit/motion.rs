//! Edits of where a body is and how it moves.

use impetus_geometry::{Linear, Matrix, Transform, WorldPose, WorldTransform};

use super::BodyMut;
use crate::body::{Mode, limited};
use crate::{InputError, Mechanics, Twist};

impl<D: Mechanics> BodyMut<'_, D> {
    /// Teleports the body, except that a kinematic one takes it as the target of the next step.
    pub fn set_transform(&mut self, transform: &WorldTransform<D>) -> Result<(), InputError> {
        // Nodes send their transform again without having moved.
        if self.is_held() || (self.mode() != Mode::Kinematic && *transform == self.state.transform) {
            return Ok(());
        }
        if self.mode() != Mode::Kinematic || self.state.teleports || !self.world.has_stepped(self.id) {
            return self.teleport(transform);
        }
        let (target, stretch) = InputError::check_transform(transform)?;
        let is_mirrored = (stretch.determinant() < 0.0) != (self.collider.stretch().determinant() < 0.0);
        if self.body().collider.restretch(&stretch) {
            // A mirror image may split into half a turn and another mirror, but nothing has turned.
            if is_mirrored {
                self.body().state.rotation = target.rotation;
            }
            let pose = self.pose();
            self.body().state.transform.basis = Transform::from(pose).basis * stretch;
            self.shapes_changed();
        }
        let moves = *transform != self.state.transform;
        self.body().state.target = moves.then_some(*transform);
        self.world.targets.note(self.id);
        if moves {
            self.world.wake(self.id);
        }
        Ok(())
    }

    /// Puts the body somewhere at once, whatever its mode.
    pub fn teleport(&mut self, transform: &WorldTransform<D>) -> Result<(), InputError> {
        let (pose, stretch) = InputError::check_transform(transform)?;
        self.put(transform, pose, stretch);
        let state = &mut self.body().state;
        (state.teleports, state.jumps) = (false, state.jumps.wrapping_add(1));
        state.last_kick = D::Angular::ZERO;
        Ok(())
    }

    pub(super) fn put(&mut self, transform: &WorldTransform<D>, pose: WorldPose<D>, stretch: D::Matrix) {
        let keeps_scale =
            D::RIGID_BODIES_KEEP_SCALE || !self.mode().is_rigid() || stretch == D::Matrix::IDENTITY;
        let (transform, stretch) =
            if keeps_scale { (*transform, stretch) } else { (pose.into(), D::Matrix::IDENTITY) };
        let body = self.body();
        body.state.target = None;
        body.place(&transform, pose.rotation);
        if body.collider.restretch(&stretch) {
            self.shapes_changed();
        } else {
            self.world.disturb(self.id);
        }
    }

    /// On a static or kinematic body this is a surface velocity, as of a conveyor.
    pub fn set_linear_velocity(&mut self, linear: D::Vector) -> Result<(), InputError> {
        let linear = InputError::check("the velocity", linear)?;
        self.set_velocity(Twist { linear, ..self.settable_velocity() });
        Ok(())
    }

    pub fn set_angular_velocity(&mut self, angular: D::Angular) -> Result<(), InputError> {
        let angular = InputError::check("the angular velocity", angular)?;
        self.set_velocity(Twist { angular, ..self.settable_velocity() });
        Ok(())
    }

    /// Replaces the part of the velocity that lies along `velocity`.
    pub fn set_axis_velocity(&mut self, velocity: D::Vector) -> Result<(), InputError> {
        let axis = InputError::check("the velocity", velocity)?.normalize_or_zero();
        let old = self.settable_velocity().linear;
        self.set_linear_velocity(old - axis * axis.dot(old) + velocity)
    }

    /// An impulse at `offset` from the body's origin, in world axes, as a twist about its centre of mass.
    /// It serves for forces too.
    pub fn at_offset(&self, impulse: D::Vector, offset: D::Vector) -> Result<Twist<D>, InputError> {
        let offset = InputError::check_position("the position", offset)?;
        Ok(Twist::acting_at(impulse, offset - self.centre_offset()))
    }

    /// Changes the velocity of a rigid body at once.
    pub fn apply_impulse(&mut self, impulse: Twist<D>) -> Result<(), InputError> {
        let impulse = check_twist(["the impulse", "the angular impulse"], impulse)?;
        if self.mode().is_rigid() {
            self.set_velocity(self.state.velocity + self.response(impulse));
        }
        Ok(())
    }

    /// Acts on a rigid body throughout the next step.
    pub fn apply_force(&mut self, force: Twist<D>) -> Result<(), InputError> {
        let total = check_twist(["the force", "the torque"], self.state.force + force)?;
        if self.mode().is_rigid() && force != Twist::ZERO && !self.is_held() {
            self.body().state.force = total;
            self.world.wake(self.id);
        }
        Ok(())
    }

    pub fn set_constant_force(&mut self, force: Twist<D>) -> Result<(), InputError> {
        let force = check_twist(["the force", "the torque"], force)?;
        if force != self.state.constant_force && !self.is_held() {
            self.body().state.constant_force = force;
            self.world.wake(self.id);
        }
        Ok(())
    }

    /// One step of gravity and damping by hand, for custom integrators.
    pub fn integrate_forces(&mut self, dt: f32) {
        if self.mode().is_rigid() {
            let around = self.environment(&self.world.settings.environment);
            let Twist { linear, angular } = self.state.velocity;
            self.set_velocity(Twist::new(
                (linear + around.gravity * dt) * (1.0 - around.linear_damp * dt).max(0.0),
                angular * (1.0 - around.angular_damp * dt).max(0.0),
            ));
        }
    }

    /// A body put to sleep loses its velocity. An awake neighbour wakes it again.
    pub fn set_sleeping(&mut self, sleeping: bool) {
        match (self.mode().is_rigid() && !self.is_held(), sleeping) {
            (true, true) => self.world.put_to_sleep(self.id),
            (true, false) => self.world.wake(self.id),
            (false, _) => {}
        }
    }

    fn settable_velocity(&self) -> Twist<D> {
        if self.mode().is_rigid() { self.state.velocity } else { self.state.surface_velocity }
    }

    fn set_velocity(&mut self, velocity: Twist<D>) {
        if velocity == self.settable_velocity() || self.is_held() {
            return;
        }
        let unit = self.world.settings.length_unit;
        if self.mode().is_rigid() {
            self.body().state.velocity = self.permitted(velocity, unit);
            self.world.wake(self.id);
        } else {
            self.body().state.surface_velocity = limited(velocity, unit);
            self.world.wake_neighbours(self.id);
        }
    }
}

fn check_twist<D: Mechanics>(names: [&'static str; 2], twist: Twist<D>) -> Result<Twist<D>, InputError> {
    Ok(Twist::new(InputError::check(names[0], twist.linear)?, InputError::check(names[1], twist.angular)?))
}
