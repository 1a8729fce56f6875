//! Joints and drives in a snapshot.
//!
//! Their ids order nothing, but their serial numbers and the order of each body's edges do.

mod matching;

use impetus_geometry::Pose;

pub(crate) use self::matching::JointMatching;
use super::detail::Memory;
use super::{Action, Detail, Drive, DriveSpring, DriveTarget, JointId, JointState, Joints, Parts, WORLD};
use crate::core::{Archive, Matching, Origin};
use crate::{BodyId, Mechanics};

#[derive(Clone, Copy, Debug)]
struct SavedJoint<D: Mechanics> {
    /// Of a drive, this only orders it among those between the same bodies.
    serial: u64,
    /// Bytes leave it out.
    handle: u64,
    bodies: [BodyId; 2],
    /// A drive's settings change from tick to tick, so they count as state.
    drive: Option<(Drive<D>, DriveTarget<D>)>,
    broken: bool,
    excludes: bool,
    parts: Parts,
    colour: u8,
    state: JointState<D>,
    /// The ends that it had borrowed.
    ties: Option<[Option<BodyId>; 2]>,
    memory: Memory,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SavedJoints<D: Mechanics> {
    last_serial: u64,
    /// In the order of their ids.
    joints: Vec<SavedJoint<D>>,
    /// The edges of each body that has several, in order, as places in `joints`.
    edges: Vec<(BodyId, u32)>,
    /// The breakages that the host had yet to hear of: a place in `joints`, the force and the torque.
    unreported: Vec<(u32, [f32; 2])>,
}

impl<D: Mechanics> SavedJoint<D> {
    fn blank() -> Self {
        Self {
            serial: 0,
            handle: 0,
            bodies: [WORLD; 2],
            drive: None,
            broken: false,
            excludes: false,
            parts: Parts::default(),
            colour: u8::MAX,
            state: JointState::default(),
            ties: None,
            memory: Memory::None,
        }
    }

    fn describe(&mut self, archive: &mut Archive) {
        let JointState { point_force, point_curvature, tension, load, rows } = &mut self.state;
        archive.counter(&mut self.serial);
        for body in &mut self.bodies {
            let mut real = Some(*body);
            archive.optional_body(&mut real);
            *body = real.unwrap_or(WORLD);
        }
        archive.flag(&mut self.broken);
        archive.twist(load);
        archive.option(
            &mut self.drive,
            (Drive::default(), [Pose::IDENTITY; 2]),
            |archive, (drive, target)| {
                target.iter_mut().for_each(|target| archive.pose(target));
                archive.cache(|archive| drive.describe(archive));
            },
        );
        archive.since(2, |archive| self.memory.describe(archive));
        archive.cache(|archive| {
            archive.flag(&mut self.excludes);
            archive.bits(&mut self.parts);
            archive.at_most(&mut self.colour, u8::MAX);
            [point_force, point_curvature].into_iter().for_each(|vector| archive.floats(vector));
            for size in [&mut tension.last, &mut tension.earlier] {
                archive.floats(size);
                archive.check(*size >= 0.0, "a joint's tension is negative");
            }
            archive.floats(rows);
            archive.option(&mut self.ties, [None; 2], |archive, ties| {
                ties.iter_mut().for_each(|end| archive.optional_body(end))
            });
        });
    }
}

impl<D: Mechanics> Drive<D> {
    fn describe(&mut self, archive: &mut Archive) {
        let Self {
            offset,
            linear,
            angular,
            rest_length,
            gravity_compensation,
            carried_mass,
            carried_inertia,
        } = self;
        archive.bits(offset);
        for DriveSpring { frequency, damping_ratio, most } in [linear, angular] {
            [frequency, damping_ratio, most].into_iter().for_each(|number| archive.bits(number));
        }
        let numbers = [rest_length, gravity_compensation, carried_mass, carried_inertia];
        numbers.into_iter().for_each(|number| archive.bits(number));
        archive.check(self.check().is_ok(), "a drive's settings are out of range");
    }
}

impl<D: Mechanics> SavedJoints<D> {
    pub fn describe(&mut self, archive: &mut Archive) {
        archive.counter(&mut self.last_serial);
        archive.list(&mut self.joints, SavedJoint::blank(), |archive, joint| joint.describe(archive));
        archive.cache(|archive| {
            archive.list(&mut self.edges, (WORLD, 0), |archive, (body, joint)| {
                archive.body(body);
                archive.word(joint);
                archive
                    .check((*joint as usize) < self.joints.len(), "it names a joint that it does not list");
            });
            self.describe_unreported(archive);
        });
    }

    fn describe_unreported(&mut self, archive: &mut Archive) {
        archive.list(&mut self.unreported, (0, [0.0; 2]), |archive, (place, load)| {
            archive.word(place);
            archive.floats(load);
            archive.check(
                self.joints.get(*place as usize).is_some_and(|joint| joint.broken),
                "a breakage is of no broken joint",
            );
        });
    }
}

impl<D: Mechanics> Joints<D> {
    pub fn save(&self, colour_of: impl Fn(JointId) -> u8) -> SavedJoints<D> {
        let mut saved = SavedJoints { last_serial: self.last_serial, ..SavedJoints::default() };
        saved.joints.reserve(self.ids.count());
        let mut places = vec![0; self.headers.len()];
        for id in self.ids() {
            let (header, definition) = (&self.headers[id.index()], &self.definitions[id.index()]);
            places[id.index()] = saved.joints.len() as u32;
            saved.joints.push(SavedJoint {
                serial: definition.serial,
                handle: definition.handle,
                bodies: definition.bodies,
                drive: match definition.action {
                    Action::Drive(drive) => Some((drive, self.targets[id.index()])),
                    _ => None,
                },
                broken: header.broken,
                excludes: header.excluder.is_some(),
                parts: header.parts,
                colour: colour_of(id),
                state: self.states[id.index()],
                ties: (header.bodies != definition.bodies).then(|| self.ends(id)),
                memory: self.details.get(id.index()).map_or(Memory::None, Detail::memory),
            });
            for body in header.bodies {
                if matches!(self.edges(body), [first, _, ..] if first.joint == id) {
                    saved.edges.extend(self.edges(body).iter().map(|edge| (body, edge.joint.0)));
                }
            }
        }
        saved.edges.iter_mut().for_each(|(_, joint)| *joint = places[*joint as usize]);
        let breakages = self
            .breakages
            .iter()
            .filter(|breakage| self.contains(breakage.joint) && self.is_broken(breakage.joint));
        saved.unreported.extend(
            breakages.map(|breakage| (places[breakage.joint.index()], [breakage.force, breakage.torque])),
        );
        saved
    }

    /// The bodies of joints that have come, gone or changed are added to `disturbed`. The others must be broken or whole as saved.
    pub fn restore(
        &mut self,
        saved: &SavedJoints<D>,
        (matching, JointMatching { found, added }): (&Matching, &JointMatching),
        disturbed: &mut Vec<BodyId>,
    ) {
        self.breakages.clear();
        let ends = |bodies: [BodyId; 2]| bodies.into_iter().filter(|&body| body != WORLD);
        for (then, &now) in saved.joints.iter().zip(found) {
            if !now.is_some_and(|id| self.restore_joint(id, then, matching.origin)) {
                disturbed.extend(ends(then.bodies).filter_map(|body| matching.body(body)));
            }
        }
        for &(place, load) in &saved.unreported {
            found[place as usize].into_iter().for_each(|id| self.note_breakage(id, load));
        }
        added.iter().for_each(|id| disturbed.extend(ends(self.headers[id.index()].bodies)));
        self.adopt_serials(saved, found, added);

        for of_one_body in saved.edges.chunk_by(|a, b| a.0 == b.0) {
            let Some(body) = matching.body(of_one_body[0].0) else { continue };
            let mut next = 0;
            for id in of_one_body.iter().filter_map(|&(_, joint)| found[joint as usize]) {
                let side =
                    self.ends(id).iter().position(|&end| end == Some(body)).filter(|_| !self.is_broken(id));
                if let Some(place) =
                    side.map(|side| self.places[id.index()][side] as usize).filter(|&place| place >= next)
                {
                    self.edges[body.index()].swap(next, place);
                    [next, place].into_iter().for_each(|place| self.note_place(body, place));
                    next += 1;
                }
            }
        }
    }

    /// Gives the joints the order that they had, with the added ones last. Bytes may repeat a number.
    fn adopt_serials(&mut self, saved: &SavedJoints<D>, found: &[Option<JointId>], added: &[JointId]) {
        let mut known = Vec::from_iter(
            saved.joints.iter().zip(found).filter_map(|(then, &now)| Some((then.serial, now?))),
        );
        known.sort_by_key(|&(serial, _)| serial);
        let later = added.iter().map(|&id| (if self.is_drive(id) { 0 } else { saved.last_serial + 1 }, id));
        known.extend(later);
        (self.last_serial, self.last_drive_serial) = (0, 0);
        self.drives.clear();
        for (serial, id) in known {
            let is_drive = self.is_drive(id);
            let last = if is_drive { &mut self.last_drive_serial } else { &mut self.last_serial };
            *last = serial.max(*last + 1);
            self.definitions[id.index()].serial = *last;
            self.drives.extend(is_drive.then_some(id));
        }
        self.last_serial = self.last_serial.max(saved.last_serial);
    }

    /// The joints that borrow their ends, with those that they had.
    pub fn saved_ties(
        &self,
        saved: &SavedJoints<D>,
        (matching, joints): (&Matching, &JointMatching),
    ) -> Vec<(JointId, [Option<BodyId>; 2])> {
        let ties = |(then, &now): (&SavedJoint<D>, &Option<JointId>)| {
            let (id, own) = (now?, self.own_ends(now?));
            let [first, second] = then.ties.unwrap_or_default().map(|end| matching.body(end?));
            let ends = match self.details.get(id.index())? {
                Detail::Mesh(_) => [first, second],
                Detail::Tread(_) => [first, own[1]],
                _ => return None,
            };
            Some((id, if ends[0] == ends[1] { own } else { ends }))
        };
        saved.joints.iter().zip(&joints.found).filter_map(ties).collect()
    }

    /// Returns whether it lets its bodies collide as it did.
    fn restore_joint(&mut self, id: JointId, saved: &SavedJoint<D>, origin: Origin) -> bool {
        let has_cache = origin != Origin::StableBytes;
        if let Some((drive, target)) = saved.drive {
            self.targets[id.index()] = target;
            if has_cache {
                self.definitions[id.index()].action = Action::Drive(drive);
            }
        }
        self.states[id.index()] = saved.state;
        self.details.get_mut(id.index()).into_iter().for_each(|detail| detail.recall(saved.memory));
        if std::mem::replace(&mut self.headers[id.index()].parts, saved.parts) != saved.parts {
            self.outdate(id);
        }
        !has_cache || self.headers[id.index()].excluder.is_some() == saved.excludes
    }
}
