//! Godot's joints: a handle that is made into one type of joint after another, and that outlives its bodies.
//!
//! A joint is in a world only while all its bodies are. At other times its record alone stands for it.

mod blueprint;
pub mod d2;
pub mod d3;
mod drives;
mod godot_solver;
mod mechanisms;
mod roster;

pub use blueprint::{Blueprint, JointTuning, JointType};
pub use godot_solver::GodotSolver;
use impetus_base::FastMap;
use impetus_dynamics::{BodyId, Drive, JointId, Mechanism, Simulate, Strength, Twist, World};
use impetus_geometry::WorldPose;

use self::roster::Roster;
use crate::{Handle, Host, Kind, Server, ServerError, Table};

enum JointForm<D: Simulate> {
    Empty,
    Joint(Blueprint<D>),
    Drive(Drive<D>, WorldPose<D>),
    Mechanism(Mechanism<D>),
}

impl<D: Simulate> JointForm<D> {
    fn is_gear(&self) -> bool {
        matches!(self, Self::Mechanism(Mechanism::Gear { .. }))
    }
}

pub struct JointRecord<D: Simulate> {
    form: JointForm<D>,
    /// The first and the second end. [`Handle::NONE`] is the world. Those of a gear are joints.
    bodies: [Handle; 2],
    /// Counts the times that any joint was made.
    number: u64,
    /// Its space, and its id there.
    place: Option<(Handle, JointId)>,
    /// Only while it has no place; a world knows this of its own joints.
    broken: bool,
    /// It then has no place.
    dormant: bool,
    /// The strength that each owner has given it. The least counts.
    breakers: Vec<(u64, Strength)>,
    tuning: JointTuning,
}

impl<D: Simulate> JointRecord<D> {
    /// `None` for a cleared joint and for a drive.
    pub fn blueprint(&self) -> Option<&Blueprint<D>> {
        if let JointForm::Joint(blueprint) = &self.form { Some(blueprint) } else { None }
    }

    pub fn blueprint_of(&self, wanted: &JointType<D>) -> Result<&Blueprint<D>, ServerError> {
        self.blueprint()
            .filter(|blueprint| blueprint.is(wanted))
            .ok_or(ServerError::JointType { wanted: wanted.name })
    }

    pub fn tuning(&self) -> &JointTuning {
        &self.tuning
    }

    /// The owners that have given it a strength.
    pub fn breakers(&self) -> impl Iterator<Item = u64> {
        self.breakers.iter().map(|&(owner, _)| owner)
    }

    fn strength(&self) -> Strength {
        self.breakers.iter().fold(Strength::UNBREAKABLE, |least, (_, strength)| Strength {
            force: least.force.min(strength.force),
            torque: least.torque.min(strength.torque),
        })
    }
}

pub(crate) struct Joints<D: Simulate> {
    records: Table<JointRecord<D>>,
    /// Of each body its joints, and of each joint its gears, in the order in which they were made. The map is never iterated.
    of_body: FastMap<Handle, Roster>,
    last_number: u64,
}

impl<D: Simulate> Joints<D> {
    pub fn new() -> Self {
        Self { records: Table::new::<D>(), of_body: FastMap::default(), last_number: 0 }
    }
}

const CHECKED: &str = "a record holds only checked values";

impl<D: Simulate, H: Host> Server<D, H> {
    /// It does nothing until it is made into a joint or a drive.
    pub fn create_joint(&mut self) -> Handle {
        self.joints.records.insert(Kind::Joint, |_| JointRecord {
            form: JointForm::Empty,
            bodies: [Handle::NONE; 2],
            number: 0,
            place: None,
            broken: false,
            dormant: false,
            breakers: Vec::new(),
            tuning: JointTuning::default(),
        })
    }

    pub fn free_joint(&mut self, joint: Handle) -> Result<(), ServerError> {
        self.clear_joint(joint)?;
        self.joints.records.remove(joint);
        Ok(())
    }

    pub fn joint(&self, joint: Handle) -> Result<&JointRecord<D>, ServerError> {
        self.joints.records.get(joint).ok_or_else(|| joint.not_a(Kind::Joint))
    }

    fn joint_mut(&mut self, joint: Handle) -> Result<&mut JointRecord<D>, ServerError> {
        self.journal.note(joint);
        self.joints.records.get_mut(joint).ok_or_else(|| joint.not_a(Kind::Joint))
    }

    /// It keeps its tuning and its strength, and is no longer broken.
    pub fn clear_joint(&mut self, joint: Handle) -> Result<(), ServerError> {
        self.withdraw_joint(joint)?;
        let record = self.joint_mut(joint)?;
        (record.form, record.broken) = (JointForm::Empty, false);
        let number = record.number;
        for body in std::mem::take(&mut record.bodies) {
            if self.joints.of_body.get_mut(&body).is_some_and(|roster| roster.remove(number)) {
                self.joints.of_body.remove(&body);
            }
        }
        Ok(())
    }

    /// Either body may be [`Handle::NONE`], for the world.
    pub fn make_joint(
        &mut self,
        joint: Handle,
        bodies: [Handle; 2],
        blueprint: Blueprint<D>,
    ) -> Result<(), ServerError> {
        blueprint.build(&JointTuning::default()).check()?;
        self.remake_joint(joint, bodies, JointForm::Joint(blueprint))
    }

    fn remake_joint(
        &mut self,
        joint: Handle,
        bodies: [Handle; 2],
        form: JointForm<D>,
    ) -> Result<(), ServerError> {
        self.joint(joint)?;
        let exists = |end| if form.is_gear() { self.joint(end).map(drop) } else { self.body(end).map(drop) };
        if bodies[0] == bodies[1] {
            exists(bodies[0])?;
            return Err(ServerError::JointToItself);
        }
        let real = bodies.into_iter().filter(|body| !body.is_none());
        real.clone().try_for_each(exists)?;
        self.clear_joint(joint)?;
        self.joints.last_number += 1;
        let number = self.joints.last_number;
        real.for_each(|body| self.joints.of_body.entry(body).or_default().push(number, joint));
        let record = self.joint_mut(joint)?;
        (record.form, record.bodies, record.number) = (form, bodies, number);
        self.place_joint(joint)
    }

    /// `edit` must change nothing if it fails.
    pub fn edit_joint(
        &mut self,
        joint: Handle,
        wanted: &JointType<D>,
        edit: impl FnOnce(&mut Blueprint<D>) -> Result<(), ServerError>,
    ) -> Result<(), ServerError> {
        match &mut self.joint_mut(joint)?.form {
            JointForm::Joint(blueprint) if blueprint.is(wanted) => edit(blueprint)?,
            _ => return Err(ServerError::JointType { wanted: wanted.name }),
        }
        self.rebuild_joint(joint)
    }

    pub fn tune_joint(
        &mut self,
        joint: Handle,
        edit: impl FnOnce(&mut JointTuning),
    ) -> Result<(), ServerError> {
        let mut tuning = self.joint(joint)?.tuning;
        edit(&mut tuning);
        tuning.check()?;
        self.joint_mut(joint)?.tuning = tuning;
        self.rebuild_joint(joint)
    }

    fn rebuild_joint(&mut self, joint: Handle) -> Result<(), ServerError> {
        if let Some(mechanism) = self.mechanism(joint)? {
            return self.set_mechanism(joint, mechanism);
        }
        let record = self.joint(joint)?;
        if let Some(built) = record.blueprint().map(|blueprint| blueprint.build(&record.tuning))
            && let Some((world, id)) = self.placed_mut(joint)?
        {
            world.set_joint(id, built)?;
        }
        Ok(())
    }

    /// Sets the loads at which `owner` wants the joint to break, or with `None` forgets that owner.
    pub fn set_joint_strength(
        &mut self,
        joint: Handle,
        owner: u64,
        strength: Option<Strength>,
    ) -> Result<(), ServerError> {
        strength.as_ref().map(Strength::check).transpose()?;
        let record = self.joint_mut(joint)?;
        record.breakers.retain(|&(other, _)| other != owner);
        record.breakers.extend(strength.map(|strength| (owner, strength)));
        let least = record.strength();
        Ok(self.placed_mut(joint)?.map_or(Ok(()), |(world, id)| world.set_joint_strength(id, least))?)
    }

    pub fn is_joint_broken(&self, joint: Handle) -> Result<bool, ServerError> {
        let broken = self.joint(joint)?.broken;
        Ok(self.locate_joint(joint)?.map_or(broken, |(world, id)| world.is_joint_broken(id)))
    }

    pub fn set_joint_broken(&mut self, joint: Handle, broken: bool) -> Result<(), ServerError> {
        self.joint_mut(joint)?.broken = broken;
        if let Some((world, id)) = self.placed_mut(joint)? {
            world.set_joint_broken(id, broken);
        }
        Ok(())
    }

    /// A dormant joint is out of its world, as while one of its bodies is.
    pub fn set_joint_dormant(&mut self, joint: Handle, dormant: bool) -> Result<(), ServerError> {
        self.joint_mut(joint)?.dormant = dormant;
        if dormant { self.withdraw_joint(joint) } else { self.place_joint(joint) }
    }

    /// The mean force on the second body in the last step, and the torque about its anchor.
    pub fn joint_load(&self, joint: Handle) -> Result<Twist<D>, ServerError> {
        Ok(self.locate_joint(joint)?.map_or(Twist::ZERO, |(world, id)| world.joint_load(id)))
    }

    fn joints_of(&self, body: Handle) -> Vec<Handle> {
        self.joints.of_body.get(&body).into_iter().flat_map(Roster::joints).collect()
    }

    /// Before a body leaves its world.
    pub(crate) fn withdraw_joints_of(&mut self, body: Handle) {
        for joint in self.joints_of(body).into_iter().rev() {
            self.withdraw_joint(joint).expect("a listed joint exists");
        }
    }

    /// After a body has entered a world.
    pub(crate) fn place_joints_of(&mut self, body: Handle) {
        for joint in self.joints_of(body) {
            self.place_joint(joint).expect("a listed joint exists");
        }
    }

    /// Its world and its id there, while it is in one.
    pub fn locate_joint(&self, joint: Handle) -> Result<Option<(&World<D>, JointId)>, ServerError> {
        self.joint(joint)?.place.map(|(space, id)| Ok((self.space(space)?.world(), id))).transpose()
    }

    fn placed_mut(&mut self, joint: Handle) -> Result<Option<(&mut World<D>, JointId)>, ServerError> {
        let Some((space, id)) = self.joint(joint)?.place else { return Ok(None) };
        Ok(Some((self.space_mut(space)?.world_mut(), id)))
    }

    fn withdraw_joint(&mut self, joint: Handle) -> Result<(), ServerError> {
        if let Some((world, id)) = self.placed_mut(joint)? {
            let (broken, mechanism) = (world.is_joint_broken(id), world.mechanism(id));
            world.remove_joint(id);
            let record = self.joint_mut(joint)?;
            (record.place, record.broken) = (None, broken);
            mechanism.into_iter().for_each(|mechanism| record.form = JointForm::Mechanism(mechanism));
            self.withdraw_joints_of(joint);
        }
        Ok(())
    }

    /// The space that all of `bodies` are in, unless one is dormant, and their ids there.
    fn shared_space(&self, bodies: [Handle; 2]) -> Option<(Handle, [Option<BodyId>; 2])> {
        let (mut space, mut ids) = (None, [None; 2]);
        for (body, id) in bodies.into_iter().zip(&mut ids).filter(|(body, _)| !body.is_none()) {
            let object = self
                .object(body)
                .ok()
                .filter(|object| *space.get_or_insert(object.space()) == object.space())?;
            if self.world_of(object).body(object.id()).is_dormant() {
                return None;
            }
            *id = Some(object.id());
        }
        Some((space.filter(|space| !space.is_none())?, ids))
    }

    fn place_joint(&mut self, joint: Handle) -> Result<(), ServerError> {
        let record = self.joint(joint)?;
        let partners = self.placed_partners(record.bodies).filter(|_| record.form.is_gear());
        let home = partners.map(|(space, _)| (space, [None; 2])).or_else(|| self.shared_space(record.bodies));
        let Some((space, ids)) = home.filter(|_| !record.dormant && record.place.is_none()) else {
            return Ok(());
        };
        let (strength, broken) = (record.strength(), record.broken);
        let added = match (&record.form, ids) {
            (JointForm::Joint(blueprint), _) => {
                let built = blueprint.build(&record.tuning);
                self.space_mut(space)?.world_mut().add_joint(ids, built, joint.0)
            }
            (&JointForm::Drive(drive, target), [base, Some(body)]) => {
                self.space_mut(space)?.world_mut().add_drive(base, body, (drive, target), joint.0)
            }
            (&JointForm::Mechanism(mechanism), _) => {
                let design = (mechanism, record.tuning.collides);
                self.space_mut(space)?.world_mut().add_mechanism(ids, design, joint.0)
            }
            _ => return Ok(()),
        };
        let (world, id) = (self.space_mut(space)?.world_mut(), added.expect(CHECKED));
        world.set_joint_strength(id, strength).expect(CHECKED);
        world.set_joint_broken(id, broken);
        partners.into_iter().for_each(|(_, partners)| world.set_partners(id, partners));
        self.joint_mut(joint)?.place = Some((space, id));
        self.place_joints_of(joint);
        Ok(())
    }
}
