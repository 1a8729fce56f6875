//! Joints and drives.
//!
//! Every joint is one general kind: two frames, and what each axis between them may do. `spec` boils that
//! down for the solver, `schedule` lists the joints of each step, and `wide` solves them.

mod definition;
mod drive;
mod edit;
mod saved;
mod schedule;
mod spec;

pub use definition::{Actuator, Angles, Axis, Effort, Joint, Strength, Tether};
pub use drive::{Drive, DriveSpring};
use impetus_base::IdPool;
use impetus_geometry::Pose;
pub(crate) use saved::SavedJoints;
use smallvec::SmallVec;
pub(crate) use spec::{Parts, Spec};

use crate::core::PerBody;
use crate::core::tuning::CLOSE_JOINTS;
use crate::graph::AwakeEntry;
use crate::{BodyId, JointId, Mechanics, Mode, Twist};

/// Three linear axes, then three angular ones. 2D uses the first two and the fourth.
pub(crate) const ROWS: usize = 6;
pub(crate) const FIRST_ANGULAR: usize = 3;
/// In place of a body, at the end of a joint that holds on to the world.
const WORLD: BodyId = BodyId(u32::MAX);

/// A joint that gave way, with the mean load of the step in which it did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Breakage {
    pub joint: JointId,
    /// What the host called the joint when it added it.
    pub handle: u64,
    pub force: f32,
    pub torque: f32,
}

/// A joint as one of its bodies sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct JointEdge {
    pub joint: JointId,
    pub other: BodyId,
}

/// What the step's serial loops need to know of a joint.
#[derive(Clone, Copy, Debug)]
pub(crate) struct JointHeader {
    pub bodies: [BodyId; 2],
    pub parts: Parts,
    pub colour: u8,
    /// Whether its [`Spec`] must be made again before it is solved.
    stale: bool,
    breakable: bool,
    /// A broken joint has no edges.
    broken: bool,
    /// The side whose body lists the other as one to pass through.
    excluder: Option<u8>,
}

#[derive(Clone, Debug, PartialEq)]
enum Action<D: Mechanics> {
    Joint(Joint<D>),
    Drive(Drive<D>),
}

/// A joint as the host gave it. No step changes it.
#[derive(Clone, Debug)]
pub(crate) struct Definition<D: Mechanics> {
    /// Counts additions to the world, from one. Zero marks a free id.
    pub serial: u64,
    handle: u64,
    action: Action<D>,
    strength: Strength,
}

/// What a step changes. Impulses are scaled to a whole step.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub(crate) struct JointState<D: Mechanics> {
    pub point_impulse: D::Vector,
    /// The mean force on the second body, and the torque about its anchor.
    pub load: Twist<D>,
    /// The size of the force, averaged over a few steps.
    pub sustained_force: f32,
    /// Whether a motor is under way, which keeps the bodies awake however slow it is.
    pub running: bool,
    /// Of each row's actuator and limit.
    pub row_impulses: [[f32; 2]; ROWS],
}

/// Where a drive pulls to: at the start of the next step, and at its end.
pub(crate) type DriveTarget<D> = [Pose<D>; 2];

/// All but `edges` are by joint id.
#[derive(Clone, Debug, Default)]
pub(crate) struct Joints<D: Mechanics> {
    pub ids: IdPool,
    pub headers: Vec<JointHeader>,
    pub definitions: Vec<Definition<D>>,
    pub specs: Vec<Spec<D>>,
    pub states: Vec<JointState<D>>,
    pub targets: Vec<DriveTarget<D>>,
    /// By body id, as far as the last body that has had a joint.
    edges: Vec<SmallVec<[JointEdge; 2]>>,
    last_serial: u64,
    /// Drives are counted apart, so that they do not shift the numbers by which snapshots know joints.
    last_drive_serial: u64,
    breakages: Vec<Breakage>,
}

impl<D: Mechanics> Joints<D> {
    #[inline]
    pub fn edges(&self, body: BodyId) -> &[JointEdge] {
        self.edges.get(body.index()).map_or(&[], |edges| edges)
    }

    /// The bodies that unbroken joints tie to this one.
    #[inline]
    pub fn neighbours(&self, body: BodyId) -> impl Iterator<Item = BodyId> {
        self.edges(body).iter().map(|edge| edge.other).filter(|&other| other != WORLD)
    }

    /// The bodies that joints let this one pass through.
    #[inline]
    pub fn excluded(&self, body: BodyId) -> impl Iterator<Item = BodyId> {
        let excludes = |edge: &&JointEdge| self.headers[edge.joint.index()].excluder.is_some();
        self.edges(body).iter().filter(excludes).map(|edge| edge.other)
    }

    /// Whether so few joints lie between a rigid body and another that they may be unable to part.
    #[inline]
    pub fn tie_closely(&self, [rigid, other]: [BodyId; 2], roles: &PerBody<AwakeEntry>) -> bool {
        !self.edges(other).is_empty() && self.reach(rigid, other, CLOSE_JOINTS, roles)
    }

    fn reach(&self, from: BodyId, to: BodyId, joints: u32, roles: &PerBody<AwakeEntry>) -> bool {
        self.neighbours(from).any(|next| {
            let leads_on = joints > 1 && roles[next].mode != Mode::Static;
            next == to || (leads_on && self.reach(next, to, joints - 1, roles))
        })
    }
}
