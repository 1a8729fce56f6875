//! Pairs of bodies whose bounds are near, and the edges that link bodies to them.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use impetus_base::IdPool;
use impetus_geometry::{Linear, Rotation, Shape};
use smallvec::SmallVec;

use super::narrow_phase::NarrowPhaseScratch;
use super::{ContactManifold, ReportedContact};
use crate::core::{PerBody, Twist};
use crate::{BodyId, Mechanics};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PairId(pub u32);

/// A pair as one of its bodies sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pair_and_side: u32,
    pub other: BodyId,
}

impl Edge {
    #[inline]
    pub(super) fn new(pair: PairId, side: usize, other: BodyId) -> Self {
        Self { pair_and_side: pair.0 << 1 | side as u32, other }
    }

    #[inline]
    pub fn pair(self) -> PairId {
        PairId(self.pair_and_side >> 1)
    }

    /// 0 if the body that holds this edge is the pair's first, and 1 if it is the second.
    #[inline]
    pub fn side(self) -> usize {
        (self.pair_and_side & 1) as usize
    }
}

/// What a pair asks of the solver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Ties {
    /// Its enabled manifolds, or zero if they push neither body.
    pub count: u32,
    /// One less than the point count of each of the first eight, in two bits.
    points: u16,
    /// Whether the second body is not rigid, and yet moves.
    pub is_carried: bool,
}

impl Ties {
    #[inline]
    pub(super) fn of<D: Mechanics>(pair: &ContactPair<D>, is_carried: bool) -> Self {
        let mut ties = Self::default();
        for contact in pair.enabled().filter(|_| pair.pushed != [false; 2]) {
            ties.points |= u16::from(contact.point_count - 1).checked_shl(2 * ties.count).unwrap_or(0);
            (ties.count, ties.is_carried) = (ties.count + 1, is_carried);
        }
        ties
    }

    pub fn point_count(self, index: u32) -> u8 {
        (self.points.checked_shr(2 * index).unwrap_or(0) & 3) as u8 + 1
    }
}

#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct ContactPair<D: Mechanics> {
    /// If only one is rigid, it comes first.
    pub bodies: [BodyId; 2],
    /// What the graph was last told.
    pub(super) ties: Ties,
    pub pushed: [bool; 2],
    /// Whether the manifolds may be reused while the bodies stay near the poses below.
    pub recyclable: bool,
    /// Whether its last update found the bounds apart. Until they meet, it needs no other.
    pub(super) is_idle: bool,
    /// Whether it has ever been collided.
    pub known: bool,
    /// Whether it is to be tied only once the seams are closed. False between steps.
    pub(super) waits: bool,
    /// Whether `friction` and `bounce` do not tell all of its manifolds' finish.
    pub has_surfaces: bool,
    /// Whether one is a character that the other may push, and so has no grip on. Each step finds it anew.
    pub jostles: bool,
    /// Whether either body can roll.
    pub can_roll: bool,
    /// Whether one body has given way to the other, and ignores it until they part.
    pub gave_way: bool,
    /// The overlap that counts as touching, because its bodies were jointed so.
    pub nested_depth: f32,
    /// From the first centre of mass to the second, when the manifolds were made.
    pub offset: D::Vector,
    /// How far that has changed since.
    pub drift: D::Vector,
    /// How the anchors have moved and turned since, about the first centre of mass: they stay on the smaller body.
    pub anchor_move: Twist<D>,
    pub rotations: [D::Rotation; 2],
    pub friction: f32,
    pub bounce: f32,
    /// The most impulse of a blow.
    pub strength: f32,
    /// In the step in which it gave way: the impulse that was asked of it.
    pub overload: f32,
    pub cache: <D::Shape as Shape<D>>::Cache,
    /// Where each body keeps its edge to this pair.
    pub(super) edge_places: [u32; 2],
    /// Last, so that a pair without any is read from fewer lines of memory.
    pub contacts: SmallVec<[ContactManifold<D>; 1]>,
}

impl<D: Mechanics> ContactPair<D> {
    /// Between no bodies, for the empty lanes of a batch.
    pub fn empty() -> Self {
        Self::new([BodyId(0); 2], [false; 2], [0; 2])
    }

    pub(super) fn new(bodies: [BodyId; 2], pushed: [bool; 2], edge_places: [u32; 2]) -> Self {
        Self {
            bodies,
            ties: Ties::default(),
            pushed,
            recyclable: false,
            is_idle: false,
            known: false,
            waits: false,
            has_surfaces: false,
            jostles: false,
            can_roll: false,
            gave_way: false,
            nested_depth: 0.0,
            offset: D::Vector::ZERO,
            drift: D::Vector::ZERO,
            anchor_move: Twist::ZERO,
            rotations: [D::Rotation::IDENTITY; 2],
            friction: 0.0,
            bounce: 0.0,
            strength: f32::INFINITY,
            overload: 0.0,
            contacts: SmallVec::new(),
            cache: Default::default(),
            edge_places,
        }
    }

    /// Whether the second body is not rigid, and yet moves.
    #[inline]
    pub fn is_carried(&self) -> bool {
        self.ties.is_carried
    }

    /// For a pair that the graph has unlinked. Its next update links it anew.
    pub fn untie(&mut self) {
        self.ties = Ties::default();
    }

    #[inline]
    pub fn enabled(&self) -> impl Iterator<Item = &ContactManifold<D>> {
        self.contacts.iter().filter(|contact| contact.is_enabled())
    }

    /// Where its enabled manifold with that number is among all. A body of many shapes may have thousands.
    #[inline]
    pub fn place_of(&self, number: u32) -> Option<usize> {
        if self.ties.count as usize == self.contacts.len() {
            return (number < self.ties.count).then_some(number as usize);
        }
        (0..self.contacts.len()).filter(|&place| self.contacts[place].is_enabled()).nth(number as usize)
    }

    /// Whether the solver has work here, which ties the two bodies into one island.
    #[inline]
    pub fn is_solved(&self) -> bool {
        self.pushed != [false; 2] && self.contacts.iter().any(|contact| contact.is_enabled())
    }

    /// Bodies that began asleep have never been collided, and may still rest on each other.
    #[inline]
    pub fn may_support(&self) -> bool {
        !self.known || self.is_solved()
    }
}

/// Owns the pairs with their manifolds, each body's edges to them, and what scripts are told of them.
#[derive(Default)]
pub(crate) struct Contacts<D: Mechanics> {
    pub(super) slots: Vec<ContactPair<D>>,
    pub(super) ids: IdPool,
    pub(super) scratch: NarrowPhaseScratch<D>,
    pub(super) edges: PerBody<SmallVec<[Edge; 4]>>,
    pub(super) reported: PerBody<Vec<ReportedContact<D>>>,
    /// A token that snapshots share, until a change to which bodies and shapes may have a pair drops it.
    pub(super) rules: Option<Arc<()>>,
}

impl<D: Mechanics> Contacts<D> {
    pub fn pair_count(&self) -> usize {
        self.ids.count()
    }

    /// By id, free ones included. The solver stores its impulses there.
    pub fn pairs_mut(&mut self) -> &mut [ContactPair<D>] {
        &mut self.slots
    }

    /// After a change to which bodies and shapes may have a pair.
    pub fn outdate_rules(&mut self) {
        self.rules = None;
    }

    pub fn admit(&mut self, id: BodyId) {
        self.edges.put(id, SmallVec::new());
        self.reported.put(id, Vec::new());
    }

    #[inline]
    pub fn edges(&self, id: BodyId) -> &[Edge] {
        &self.edges[id]
    }

    /// The body's contacts in the last step that it was awake for.
    #[inline]
    pub fn reported(&self, id: BodyId) -> &[ReportedContact<D>] {
        &self.reported[id]
    }

    pub fn limit_reported(&mut self, id: BodyId, count: usize) {
        self.reported[id].truncate(count);
    }

    /// Whether either of two bodies has given way to the other.
    pub fn gave_way(&self, id: BodyId, other: BodyId) -> bool {
        self.pair_between(id, other).is_some_and(|pair| self[pair].gave_way)
    }

    /// It looks through the edges of `id`.
    pub(super) fn pair_between(&self, id: BodyId, other: BodyId) -> Option<PairId> {
        self.edges[id].iter().find(|edge| edge.other == other).map(|edge| edge.pair())
    }

    pub fn stop_giving_way(&mut self, id: BodyId) {
        self.edges[id].iter().for_each(|edge| self.slots[edge.pair().0 as usize].gave_way = false);
    }

    /// Makes the body's pairs collide anew.
    pub fn invalidate(&mut self, id: BodyId) {
        self.edges[id].iter().for_each(|edge| self.slots[edge.pair().0 as usize].recyclable = false);
    }
}

impl<D: Mechanics> Index<PairId> for Contacts<D> {
    type Output = ContactPair<D>;

    #[inline]
    fn index(&self, id: PairId) -> &ContactPair<D> {
        &self.slots[id.0 as usize]
    }
}

impl<D: Mechanics> IndexMut<PairId> for Contacts<D> {
    #[inline]
    fn index_mut(&mut self, id: PairId) -> &mut ContactPair<D> {
        &mut self.slots[id.0 as usize]
    }
}
