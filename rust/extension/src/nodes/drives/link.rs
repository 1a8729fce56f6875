//! One drive on one body, on any engine.

use godot::prelude::*;
use impetus_dynamics::Drive;
use impetus_geometry::{Dimension, Linear, Pose, WorldPose};
use impetus_server::Handle;

use super::fallback;
use crate::bridge::Bridge;
use crate::nodes::scene::SceneDimension;
use crate::report::Result;

/// What a drive is to do in the next step.
#[derive(Clone, Copy, PartialEq)]
pub struct Pull<D: Dimension> {
    pub body: Rid,
    /// The body in whose coordinates the target lies. Only the angular spring may then be on.
    pub base: Option<Rid>,
    pub drive: Drive<D>,
    /// The target at the start of the step, and at its end.
    pub course: [WorldPose<D>; 2],
}

#[derive(Default)]
pub struct Link<D: Dimension> {
    last: Option<Pull<D>>,
    /// On Impetus, while it pulls.
    joint: Option<Handle>,
    fallback_force: D::Vector,
}

impl<D: SceneDimension> Link<D> {
    /// To be called before every step.
    pub fn pull(&mut self, pull: Pull<D>, dt: f32) -> Result {
        if self.last.is_some_and(|last| (last.body, last.base) != (pull.body, pull.base)) {
            self.release();
        }
        let is_steady = self.last.replace(pull) == Some(pull);
        if D::is_selected() {
            return if is_steady && pull.course[0] == pull.course[1] { Ok(()) } else { self.install(&pull) };
        }
        pull.drive.check().and(Drive::check_target(&pull.course[1]))?;
        match D::view(pull.body).filter(|view| view.mode.is_rigid()) {
            Some(view) if view.asleep && is_steady => {}
            Some(view) => self.fallback_force = fallback::drive(&pull, &view, dt),
            None => self.fallback_force = D::Vector::ZERO,
        }
        Ok(())
    }

    /// The body keeps its velocity, and wakes.
    pub fn release(&mut self) {
        let Self { last, joint, .. } = std::mem::take(self);
        if let Some(joint) = joint {
            // It is gone already if the server has been shut down.
            D::server_mut().free_joint(joint).ok();
        } else if let Some(last) = last.filter(|last| D::view(last.body).is_some_and(|view| view.asleep)) {
            D::wake(last.body);
        }
    }

    pub fn is_pulling(&self) -> bool {
        self.last.is_some()
    }

    /// Makes it exist between a body and its base, or not. A snapshot then tells the drive what to do.
    pub fn restore(&mut self, bodies: Option<(Rid, Option<Rid>)>) {
        let idle = |(body, base)| Pull { body, base, drive: Drive::default(), course: [Pose::IDENTITY; 2] };
        if bodies.is_none_or(|bodies| self.pull(idle(bodies), 1.0).is_err()) {
            self.release();
        }
    }

    /// On the body, over the last step.
    pub fn force(&self) -> D::Vector {
        let load = self.joint.and_then(|joint| D::server().joint_load(joint).ok());
        load.map_or(self.fallback_force, |load| load.linear)
    }

    fn install(&mut self, pull: &Pull<D>) -> Result {
        let mut server = D::server_mut();
        let bodies = [pull.base.map_or(Handle::NONE, Bridge::import), Bridge::import(pull.body)];
        let (joint, [from, to]) = (*self.joint.get_or_insert_with(|| server.create_joint()), pull.course);
        server.set_drive(joint, bodies, pull.drive, from)?;
        server.teleport_drive_target(joint, from)?;
        Ok(server.set_drive(joint, bodies, pull.drive, to)?)
    }
}
