//! Joints and drives.
//!
//! Most joints are one general kind: two frames, and what each axis between them may do. `spec` boils that
//! down for the solver. Ropes, pulleys and gears are rows of their own, and have a `detail`.

mod definition;
mod detail;
mod drive;
mod edit;
mod gear;
mod mechanism;
mod saved;
mod spec;
mod step;
mod tension;
mod tyre;

pub use definition::{Actuator, Axis, ForceLimit, Joint, LinearMode, Strength};
pub(crate) use detail::{Cord, Detail, WINCH};
pub use drive::{Drive, DriveSpring};
pub(crate) use gear::Mesh;
use impetus_base::IdPool;
use impetus_geometry::WorldPose;
pub use mechanism::{Mechanism, Pulley, Rope, Weld, Wheel};
pub(crate) use saved::{JointMatching, SavedJoints};
use smallvec::SmallVec;
pub(crate) use spec::{NO_LIMIT, Parts, Spec};
pub(crate) use step::JointArrays;
pub(crate) use tension::Tension;
pub use tyre::{Controls, MAX_GEARS, Profile, Tyre, Vehicle};
pub(crate) use tyre::{Engine, Patch, Rolling, Tread};

use crate::body::Bodies;
use crate::core::Angles;
use crate::core::tuning::CLOSE_JOINTS;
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
    other: BodyId,
}

impl JointEdge {
    /// `None` for the world.
    #[inline]
    pub fn other(self) -> Option<BodyId> {
        Some(self.other).filter(|&other| other != WORLD)
    }
}

/// What the step's serial loops need to know of a joint.
#[derive(Clone, Copy, Debug)]
pub(crate) struct JointHeader {
    pub bodies: [BodyId; 2],
    pub parts: Parts,
    /// Whether its [`Spec`] must be made again before it is solved. It is then listed.
    stale: bool,
    pub breakable: bool,
    /// A broken joint has no edges.
    broken: bool,
    /// Whether it has ever been a gear's partner.
    geared: bool,
    /// The side whose body lists the other as one to pass through.
    excluder: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action<D: Mechanics> {
    Joint(Joint<D>),
    Drive(Drive<D>),
    /// With whether its ends collide with each other.
    Mechanism(Mechanism<D>, bool),
}

/// A joint as the host gave it. No step changes it.
#[derive(Clone, Debug)]
pub(crate) struct Definition<D: Mechanics> {
    /// Counts additions to the world, from one. Zero marks a free id.
    serial: u64,
    handle: u64,
    /// Its own ends. Its header may have others, which a gear or a tyre has borrowed.
    bodies: [BodyId; 2],
    action: Action<D>,
    pub strength: Strength,
}

impl<D: Mechanics> Definition<D> {
    /// Whether it is a drive, and its serial number among its kind.
    pub fn order(&self) -> (bool, u64) {
        (matches!(self.action, Action::Drive(_)), self.serial)
    }
}

/// What a step changes. Forces are without those of impacts, and are the next step's warm start.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub(crate) struct JointState<D: Mechanics> {
    /// In world axes, or along the first frame's if the joint is [`Parts::FRAMED`]. A rope has no point, and
    /// keeps in this and the next the velocities with which its legs entered the step.
    pub point_force: D::Vector,
    /// How fast the anchors were left parting because their paths curve, in the same axes.
    pub point_curvature: D::Vector,
    pub tension: Tension,
    /// The mean force on the second body, and the torque about its anchor, impacts included.
    pub load: Twist<D>,
    /// Of each row: the force of its actuator, that of its limit, and its curvature.
    pub rows: [[f32; 3]; ROWS],
}

/// Where a drive pulls to: at the start of the next step, and at its end.
pub(crate) type DriveTarget<D> = [WorldPose<D>; 2];

/// Owns the joints. The arrays up to `places` are by joint id.
#[derive(Default)]
pub(crate) struct Joints<D: Mechanics> {
    ids: IdPool,
    headers: Vec<JointHeader>,
    definitions: Vec<Definition<D>>,
    specs: Vec<Spec<D>>,
    states: Vec<JointState<D>>,
    targets: Vec<DriveTarget<D>>,
    /// Where each whole joint is among the edges of its ends.
    places: Vec<[u32; 2]>,
    /// By joint id, as far as the last mechanism.
    details: Vec<Detail<D>>,
    gears: Vec<JointId>,
    tyres: Vec<JointId>,
    /// By body id, as far as the last body that has had a joint.
    edges: Vec<SmallVec<[JointEdge; 2]>>,
    stale: Vec<JointId>,
    /// Oldest first.
    drives: Vec<JointId>,
    last_serial: u64,
    /// Drives are counted apart, so that they do not shift the numbers by which snapshots know joints.
    last_drive_serial: u64,
    breakages: Vec<Breakage>,
}

impl<D: Mechanics> Joints<D> {
    pub fn contains(&self, id: JointId) -> bool {
        self.definitions.get(id.index()).is_some_and(|definition| definition.serial != 0)
    }

    /// In the order of their ids.
    pub fn ids(&self) -> impl Iterator<Item = JointId> {
        (0..self.headers.len() as u32).map(JointId).filter(|&id| self.contains(id))
    }

    /// `None` is the world.
    #[inline]
    pub fn ends(&self, id: JointId) -> [Option<BodyId>; 2] {
        self.headers[id.index()].bodies.map(|end| (end != WORLD).then_some(end))
    }

    /// Without those that it borrows.
    pub fn own_ends(&self, id: JointId) -> [Option<BodyId>; 2] {
        self.definitions[id.index()].bodies.map(|end| (end != WORLD).then_some(end))
    }

    /// With the length that a rope has been reeled to, and the gear that a vehicle is in.
    pub fn action(&self, id: JointId) -> Action<D> {
        let mut action = self.definitions[id.index()].action;
        if let Action::Mechanism(mechanism, _) = &mut action {
            mechanism.catch_up(&self.details[id.index()]);
        }
        action
    }

    #[inline]
    pub fn header(&self, id: JointId) -> &JointHeader {
        &self.headers[id.index()]
    }

    /// Whether it is a drive, and its serial number among its kind.
    pub fn order(&self, id: JointId) -> (bool, u64) {
        self.definitions[id.index()].order()
    }

    pub fn is_broken(&self, id: JointId) -> bool {
        self.headers[id.index()].broken
    }

    /// Whether it is whole, and has a rigid body to act on.
    pub fn is_solvable(&self, id: JointId, bodies: &Bodies<D>) -> bool {
        !self.is_broken(id) && self.ends(id).into_iter().flatten().any(|end| bodies.mode(end).is_rigid())
    }

    fn is_drive(&self, id: JointId) -> bool {
        matches!(self.definitions[id.index()].action, Action::Drive(_))
    }

    #[inline]
    pub fn edges(&self, body: BodyId) -> &[JointEdge] {
        self.edges.get(body.index()).map_or(&[], |edges| edges)
    }

    /// The bodies that unbroken joints tie to this one.
    #[inline]
    pub fn neighbours(&self, body: BodyId) -> impl Iterator<Item = BodyId> {
        self.edges(body).iter().filter_map(|edge| edge.other())
    }

    /// The bodies that joints let this one pass through.
    #[inline]
    pub fn excluded(&self, body: BodyId) -> impl Iterator<Item = BodyId> {
        let excludes = |edge: &&JointEdge| self.headers[edge.joint.index()].excluder.is_some();
        self.edges(body).iter().filter(excludes).map(|edge| edge.other)
    }

    /// Whether so few joints lie between a rigid body and another that they may be unable to part.
    #[inline]
    pub fn tie_closely(&self, [rigid, other]: [BodyId; 2], bodies: &Bodies<D>) -> bool {
        !self.edges(other).is_empty() && self.reach(rigid, other, CLOSE_JOINTS, bodies)
    }

    /// Where a rigid joint pins two bodies together, from the first one's centre of mass in its own axes.
    #[inline]
    pub fn pivot(&self, [first, second]: [BodyId; 2]) -> Option<D::Vector> {
        self.edges(first).iter().filter(|edge| edge.other() == Some(second)).find_map(|edge| {
            let (header, spec) = (&self.headers[edge.joint.index()], &self.specs[edge.joint.index()]);
            let is_pinned = header.parts.has(Parts::POINT) && !header.parts.has(Parts::SOFT | Parts::DRIVE);
            let is_held = (0..D::AXES).all(|axis| header.parts.has(Parts::held(axis)));
            (is_pinned && is_held).then(|| spec.arms[usize::from(header.bodies[1] == first)])
        })
    }

    fn reach(&self, from: BodyId, to: BodyId, joints: u32, bodies: &Bodies<D>) -> bool {
        let holds = |edge: &&JointEdge| !self.headers[edge.joint.index()].parts.has(Parts::TYRE);
        self.edges(from).iter().filter(holds).filter_map(|edge| edge.other()).any(|next| {
            let leads_on = joints > 1 && bodies.mode(next) != Mode::Static;
            next == to || (leads_on && self.reach(next, to, joints - 1, bodies))
        })
    }
}
