//! Islands that are solved together, with their constraints in colours and batches of eight.

use std::ops::Range;

use impetus_base::LANES;

use crate::body::Bodies;
use crate::core::{BodyId, JointId, Mechanics};
use crate::graph::{Constraint, ConstraintGraph, IslandId, OVERFLOW_COLOUR, Partner};
use crate::joint::{Joints, Parts};

const COLOURS: usize = OVERFLOW_COLOUR as usize;
/// Within a colour, manifolds are sorted by their number of points, so that balls do not pay for four.
const POINT_COUNTS: usize = 3;
/// A colour is cut into regions of about this many, so that a thread's share stays among its own bodies.
const CONSTRAINTS_PER_REGION: usize = 512;

/// A constraint in a batch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lane {
    /// The first is rigid.
    pub slots: [u32; 2],
    /// See [`Constraint`].
    pub source: u32,
    pub index: u32,
    /// Within the group.
    pub island: u32,
}

impl Lane {
    /// Fills the last batch of its kind.
    const EMPTY: Self = Self { slots: [0; 2], source: u32::MAX, index: 0, island: 0 };

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.source == Self::EMPTY.source
    }

    /// A batch with no other.
    fn alone(self) -> [Self; LANES] {
        std::array::from_fn(|index| if index == 0 { self } else { Self::EMPTY })
    }
}

/// The batches of one colour, no two of whose lanes share a rigid body.
#[derive(Clone, Debug)]
pub(super) struct Colour {
    pub contacts: Range<usize>,
    pub joints: Range<usize>,
    /// In the overflow colour, only the lanes of one batch share none. They run in order, on one thread.
    pub is_overflow: bool,
}

pub(super) struct PlannedIsland {
    pub id: IslandId,
    pub slots: Range<usize>,
    /// The number of its independent loops of rigid bodies. A chain or a ragdoll has none.
    pub loops: usize,
    /// By how many its links between rigid bodies outnumber those to the ground: about the height of a column, or
    /// the length of a chain. Likewise without the joints.
    pub depth: usize,
    pub stacked: usize,
    /// Its links to the ground.
    pub supports: usize,
    pub joints: usize,
    /// Whether a kinematic body acts on it.
    pub is_driven: bool,
    /// Whether it has more welds and joints that can break than bodies, or as many if any can break: a wall, a bridge.
    pub is_structure: bool,
}

#[derive(Default)]
#[repr(align(128))]
pub(super) struct Group {
    pub islands: Vec<PlannedIsland>,
    /// In proportion to the work of one sweep.
    pub weight: usize,
    /// In the order of solving: a batch is eight of them.
    pub contact_lanes: Vec<Lane>,
    pub joint_lanes: Vec<Lane>,
    pub colours: Vec<Colour>,
    pub breakable_joints: Vec<JointId>,
    pub manifold_count: usize,
    contacts: Buckets,
    joints: Buckets,
    /// The parts that its joints have.
    kinds: Vec<Parts>,
    overflow: Vec<(Constraint, Lane)>,
}

impl Group {
    pub fn reset(&mut self) {
        self.islands.clear();
        self.weight = 0;
    }

    pub fn add_island(&mut self, id: IslandId, slots: Range<usize>, weight: usize) {
        self.islands.push(PlannedIsland {
            id,
            slots,
            loops: 0,
            depth: 0,
            stacked: 0,
            supports: 0,
            joints: 0,
            is_driven: false,
            is_structure: false,
        });
        self.weight += weight;
    }

    /// Makes it one island, whose constraints run one after another. The lanes of a batch may share bodies, so
    /// the batches can describe their constraints but not sweep them.
    pub fn seat_in_a_row(
        &mut self,
        slots: Range<usize>,
        contacts: impl Iterator<Item = Lane>,
        joints: impl Iterator<Item = Lane>,
    ) {
        self.reset();
        self.add_island(IslandId::default(), slots, 0);
        self.contact_lanes.clear();
        self.contact_lanes.extend(contacts);
        self.contact_lanes.resize(self.contact_lanes.len().next_multiple_of(LANES), Lane::EMPTY);
        self.joint_lanes.clear();
        self.joint_lanes.extend(joints.flat_map(Lane::alone));
        let [contacts, joints] = [&self.contact_lanes, &self.joint_lanes].map(|lanes| 0..lanes.len() / LANES);
        self.colours.clear();
        self.colours.push(Colour { contacts, joints, is_overflow: true });
    }

    /// Of its rigid bodies.
    #[inline]
    pub fn slots(&self) -> Range<usize> {
        self.islands[0].slots.start..self.islands[self.islands.len() - 1].slots.end
    }

    pub fn list_bodies(&self, graph: &ConstraintGraph, own: &mut [BodyId]) {
        let members = self.islands.iter().flat_map(|island| graph.island(island.id).bodies());
        own.iter_mut().zip(members).for_each(|(slot, &id)| *slot = id);
    }

    pub fn fill_batches<D: Mechanics>(
        &mut self,
        graph: &ConstraintGraph,
        (bodies, joints): (&Bodies<D>, &Joints<D>),
        kinematic_slot: impl Fn(BodyId) -> u32,
        most_regions: usize,
    ) {
        let slots = self.slots();
        let regions = (self.weight / (4 * CONSTRAINTS_PER_REGION)).next_power_of_two().min(most_regions);
        let regions_per_slot = ((regions as u64) << 32) / slots.len() as u64;
        self.kinds.clear();
        self.breakable_joints.clear();
        for (number, island) in (0..).zip(&mut self.islands) {
            let (slot_of, mut ties) = (|id| island.slots.start as u32 + graph.place_in_island(id), 0);
            let (mut contacts, mut supports, mut is_driven) = (0, 0, false);
            island.joints = 0;
            let (mut bonds, breakables) = (0, self.breakable_joints.len());
            for constraint in graph.constraints_of(island.id) {
                let [first, second] = constraint.bodies;
                let second = match constraint.partner {
                    Partner::Rigid => slot_of(second),
                    Partner::Kinematic => kinematic_slot(second),
                    Partner::Fixed => 0,
                };
                let (source, index) = (constraint.source, constraint.index);
                let lane = Lane { slots: [slot_of(first), second], source, index, island: number };
                is_driven |= constraint.partner == Partner::Kinematic;
                match (constraint.is_joint || index == 0, constraint.partner) {
                    (false, _) => {}
                    (true, Partner::Rigid) => {
                        (ties, contacts) = (ties + 1, contacts + usize::from(!constraint.is_joint))
                    }
                    (true, _) => supports += 1,
                }
                let header = constraint.is_joint.then(|| joints.header(JointId(source)));
                self.breakable_joints
                    .extend(header.filter(|header| header.breakable).map(|_| JointId(source)));
                island.joints += usize::from(constraint.is_joint);
                bonds += usize::from(
                    header.is_some_and(|header| header.breakable || header.parts.limits_all(D::TURNS)),
                );
                if constraint.colour == OVERFLOW_COLOUR {
                    self.overflow.push((*constraint, lane));
                } else if let Some(header) = header {
                    let known = self.kinds.iter().position(|&parts| parts == header.parts);
                    self.kinds.extend(known.is_none().then_some(header.parts));
                    self.joints.add(constraint.colour, known.unwrap_or(self.kinds.len() - 1), lane);
                } else {
                    let region = ((u64::from(lane.slots[0]) - slots.start as u64) * regions_per_slot) >> 32;
                    let points = usize::from(constraint.point_count).min(POINT_COUNTS) - 1;
                    self.contacts.add(constraint.colour, region as usize * POINT_COUNTS + points, lane);
                }
            }
            island.is_structure =
                bonds + usize::from(self.breakable_joints.len() > breakables) > island.slots.len();
            (island.loops, island.is_driven) = (ties + 1 - island.slots.len(), is_driven);
            (island.depth, island.stacked) =
                (ties.saturating_sub(supports), usize::saturating_sub(contacts, supports));
            island.supports = supports;
        }

        self.manifold_count = self.contacts.waiting.len();
        let contacts = self.contacts.sort(regions * POINT_COUNTS, false, &mut self.contact_lanes);
        let of_joints = self.joints.sort(self.kinds.len(), true, &mut self.joint_lanes);
        self.colours.clear();
        for (contacts, joints) in contacts.into_iter().zip(of_joints) {
            if contacts.len() + joints.len() > 0 {
                self.colours.push(Colour { contacts, joints, is_overflow: false });
            }
        }
        self.add_overflow(bodies, joints);
    }

    fn add_overflow<D: Mechanics>(&mut self, bodies: &Bodies<D>, joints: &Joints<D>) {
        if self.overflow.is_empty() {
            return;
        }
        self.overflow.sort_unstable_by_key(|(constraint, _)| {
            let joint = constraint.is_joint.then(|| joints.order(JointId(constraint.source)));
            // As among the colours, the heaviest support has the last word.
            let [a, b] = constraint.bodies.map(|id| bodies[id].params.mass);
            let mass = if constraint.partner == Partner::Rigid { a.max(b) } else { f32::INFINITY };
            (mass.to_bits(), constraint.bodies.map(|id| bodies.serial(id)), constraint.index, joint)
        });
        let starts = [self.contact_lanes.len(), self.joint_lanes.len()];
        // A contact waits only for the earlier ones of its own bodies. So those of one level can share a batch.
        let (slots, mut levelled) = (self.slots(), Vec::with_capacity(self.overflow.len()));
        let mut levels = vec![0_u32; slots.len()];
        for (constraint, lane) in self.overflow.drain(..) {
            if constraint.is_joint {
                self.joint_lanes.extend(lane.alone());
                continue;
            }
            let own = lane.slots.into_iter().map(|slot| slot as usize).filter(|slot| slots.contains(slot));
            let level = own.clone().map(|slot| levels[slot - slots.start]).fold(0, u32::max) + 1;
            own.for_each(|slot| levels[slot - slots.start] = level);
            levelled.push((level, lane));
        }
        levelled.sort_by_key(|&(level, _)| level);
        for level in levelled.chunk_by(|a, b| a.0 == b.0) {
            self.contact_lanes.extend(level.iter().map(|&(_, lane)| lane));
            self.contact_lanes.resize(self.contact_lanes.len().next_multiple_of(LANES), Lane::EMPTY);
        }
        self.manifold_count += levelled.len();
        let contacts = starts[0] / LANES..self.contact_lanes.len() / LANES;
        let joints = starts[1] / LANES..self.joint_lanes.len() / LANES;
        self.colours.push(Colour { contacts, joints, is_overflow: true });
    }

    /// # Panics
    /// If a colour names a rigid body twice, or one of another group.
    pub fn validate(&self, rigid: Range<usize>) {
        thread_local!(static LAST_COLOURS: std::cell::RefCell<Vec<usize>> = const { std::cell::RefCell::new(Vec::new()) });
        LAST_COLOURS.with_borrow_mut(|last_colours| {
            last_colours.clear();
            last_colours.resize(self.slots().len(), usize::MAX);
            for (number, Colour { contacts, joints, is_overflow }) in self.colours.iter().enumerate() {
                let contacts = &self.contact_lanes[contacts.start * LANES..contacts.end * LANES];
                let joints = &self.joint_lanes[joints.start * LANES..joints.end * LANES];
                for lane in contacts.iter().chain(joints).filter(|lane| !lane.is_empty()) {
                    for slot in
                        lane.slots.map(|slot| slot as usize).into_iter().filter(|slot| rigid.contains(slot))
                    {
                        assert!(
                            self.islands[lane.island as usize].slots.contains(&slot),
                            "{lane:?} leaves its island"
                        );
                        let last = std::mem::replace(&mut last_colours[slot - self.slots().start], number);
                        assert!(*is_overflow || last != number, "a colour names a body twice");
                    }
                }
            }
        });
    }
}

/// A counting sort by colour, and within that by kind.
#[derive(Default)]
struct Buckets {
    waiting: Vec<(u8, u16, Lane)>,
    starts: Vec<usize>,
}

impl Buckets {
    #[inline]
    fn add(&mut self, colour: u8, kind: usize, lane: Lane) {
        self.waiting.push((colour, kind as u16, lane));
    }

    /// Returns the batches of each colour. Kinds share no batch if they are kept `apart`.
    fn sort(&mut self, kinds: usize, apart: bool, lanes: &mut Vec<Lane>) -> [Range<usize>; COLOURS] {
        let bucket = |colour: u8, kind: u16| usize::from(colour) * kinds + usize::from(kind);
        self.starts.clear();
        self.starts.resize(COLOURS * kinds, 0);
        self.waiting.iter().for_each(|&(colour, kind, _)| self.starts[bucket(colour, kind)] += 1);
        let mut end = 0;
        let batches = std::array::from_fn(|colour| {
            let first = end;
            for start in &mut self.starts[colour * kinds..][..kinds] {
                end += std::mem::replace(start, end);
                end = if apart { end.next_multiple_of(LANES) } else { end };
            }
            end = end.next_multiple_of(LANES);
            first / LANES..end / LANES
        });
        lanes.clear();
        lanes.resize(end, Lane::EMPTY);
        for (colour, kind, lane) in self.waiting.drain(..) {
            let place = &mut self.starts[bucket(colour, kind)];
            lanes[*place] = lane;
            *place += 1;
        }
        batches
    }
}
