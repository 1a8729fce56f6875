//! Welds, ropes, wheels, pulleys and gears, which Godot's servers do not have.

use impetus_dynamics::{JointId, Mechanism, Simulate};
use impetus_geometry::{Linear, Pose, Position, Rotation, Vector, WorldPose};

use super::JointForm;
use crate::{Handle, Host, Server, ServerError};

const NOT_ALIKE: ServerError = ServerError::JointType { wanted: "mechanism of that kind" };

impl<D: Simulate, H: Host> Server<D, H> {
    /// Either body may be [`Handle::NONE`], for the world. The ends of a gear are joints, and it acts while both do.
    pub fn make_mechanism(
        &mut self,
        joint: Handle,
        ends: [Handle; 2],
        mechanism: Mechanism<D>,
    ) -> Result<(), ServerError> {
        mechanism.check()?;
        if mechanism.is_of_chassis() && !ends[0].is_none() {
            return Err(ServerError::JointType { wanted: "joint of two bodies" });
        }
        self.remake_joint(joint, ends, JointForm::Mechanism(mechanism))
    }

    /// The joint keeps its impulses, and a gear its phase.
    pub fn set_mechanism(&mut self, joint: Handle, mechanism: Mechanism<D>) -> Result<(), ServerError> {
        mechanism.check()?;
        let record = self.joint_mut(joint)?;
        match &mut record.form {
            JointForm::Mechanism(old)
                if std::mem::discriminant(old) == std::mem::discriminant(&mechanism) =>
            {
                *old = mechanism
            }
            _ => return Err(NOT_ALIKE),
        }
        let collides = record.tuning.collides;
        Ok(self
            .placed_mut(joint)?
            .map_or(Ok(()), |(world, id)| world.set_mechanism(id, mechanism, collides))?)
    }

    /// With the length that a rope has been reeled to. `None` for any other joint.
    pub fn mechanism(&self, joint: Handle) -> Result<Option<Mechanism<D>>, ServerError> {
        let JointForm::Mechanism(recorded) = self.joint(joint)?.form else { return Ok(None) };
        Ok(self.locate_joint(joint)?.and_then(|(world, id)| world.mechanism(id)).or(Some(recorded)))
    }

    /// The distance between a rope's anchors, or how far a wheel has risen. Zero once a body has been freed.
    pub fn mechanism_position(&self, joint: Handle) -> Result<f32, ServerError> {
        let record = self.joint(joint)?;
        let place = |side: usize, frame: WorldPose<D>| {
            if record.bodies[side].is_none() {
                return Some(frame);
            }
            let body = self.body(record.bodies[side]).ok()?;
            Some(Pose::new(
                body.transform().transform_point(frame.position.rounded()),
                body.pose().rotation * frame.rotation,
            ))
        };
        let ends = |[a, b]: [WorldPose<D>; 2]| place(0, a).zip(place(1, b));
        let position = match record.form {
            JointForm::Mechanism(Mechanism::Rope(rope)) => {
                ends(rope.anchors.map(Pose::at)).map(|(a, b)| (b.position - a.position).length())
            }
            JointForm::Mechanism(Mechanism::Wheel(wheel)) => {
                ends(wheel.frames).map(|(a, b)| a.rotation.rotate(D::Vector::UP).dot(b.position - a.position))
            }
            _ => None,
        };
        Ok(position.unwrap_or(0.0))
    }

    /// The space that both of a gear's partners are in, and their ids there.
    pub(super) fn placed_partners(&self, partners: [Handle; 2]) -> Option<(Handle, [JointId; 2])> {
        let [a, b] =
            partners.map(|partner| self.joint(partner).ok().filter(|record| !record.form.is_gear())?.place);
        a.zip(b).filter(|(a, b)| a.0 == b.0).map(|(a, b)| (a.0, [a.1, b.1]))
    }
}
