//! Drives, which are joints to the server: they have a joint's handle, load and life.

use impetus_dynamics::{Drive, Simulate};
use impetus_geometry::WorldPose;

use super::JointForm;
use crate::{Handle, Host, Kind, Server, ServerError};

const NOT_A_DRIVE: ServerError = ServerError::JointType { wanted: "drive" };

impl<D: Simulate, H: Host> Server<D, H> {
    /// Makes `joint` drive `body` toward a target that it reaches at the end of the next step. The target
    /// is in the own coordinates of `base`, or in the world if that is [`Handle::NONE`].
    ///
    /// It may be called in every tick. While the bodies stay the same the drive keeps its impulses, its
    /// target's speed is the way from the last one, and only a change wakes them.
    pub fn set_drive(
        &mut self,
        joint: Handle,
        [base, body]: [Handle; 2],
        drive: Drive<D>,
        target: WorldPose<D>,
    ) -> Result<(), ServerError> {
        drive.check().and(Drive::check_target(&target))?;
        let record = self.joint_mut(joint)?;
        if record.bodies != [base, body] || !matches!(record.form, JointForm::Drive(..)) {
            return self.remake_joint(
                joint,
                [base, body.of_kind(Kind::Body)?],
                JointForm::Drive(drive, target),
            );
        }
        record.form = JointForm::Drive(drive, target);
        if let Some((world, id)) = self.placed_mut(joint)? {
            world.set_drive(id, drive)?;
            world.aim_drive(id, target, false)?;
        }
        Ok(())
    }

    /// Puts a drive's target somewhere at once, with no speed.
    pub fn teleport_drive_target(&mut self, joint: Handle, target: WorldPose<D>) -> Result<(), ServerError> {
        Drive::check_target(&target)?;
        let JointForm::Drive(_, kept) = &mut self.joint_mut(joint)?.form else { return Err(NOT_A_DRIVE) };
        *kept = target;
        Ok(self.placed_mut(joint)?.map_or(Ok(()), |(world, id)| world.aim_drive(id, target, true))?)
    }
}
