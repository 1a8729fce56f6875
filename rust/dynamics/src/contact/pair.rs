//! Pairs of bodies whose bounds are near, and the edges that link bodies to them.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use impetus_base::IdPool;
use impetus_geometry::{Linear, Rotation, Shape};
use smallvec::SmallVec;

use super::{ContactManifold, ReportedContact};
use crate::core::PerBody;
use crate::{Body, BodyId, Mechanics};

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

/// Which of two bodies their contacts push, or `None` if they have no contacts. Neither is pushed if
/// the contacts are only for a kinematic body to report.
#[inline]
pub(crate) fn interaction<D: Mechanics>(a: &Body<D>, b: &Body<D>) -> Option<[bool; 2]> {
    let scans = [a.params.filter.scans(b.params.filter), b.params.filter.scans(a.params.filter)];
    let pushed = [scans[0] && a.mode().is_rigid(), scans[1] && b.mode().is_rigid()];
    let reported =
        scans != [false; 2] && (a.params.is_kinematic_reporter() || b.params.is_kinematic_reporter());
    ((pushed != [false; 2] || reported) && !a.excepts(b)).then_some(pushed)
}

#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct ContactPair<D: Mechanics> {
    /// If only one is rigid, it comes first.
    pub bodies: [BodyId; 2],
    /// The low bits of the last step that gave it to the solver.
    pub listed: u32,
    pub pushed: [bool; 2],
    /// Whether the manifolds may be reused while the bodies stay near the poses below.
    pub recyclable: bool,
    /// Whether it has ever been collided.
    pub known: bool,
    /// Whether some of its shapes pass through each other because they were jointed so.
    pub nested: bool,
    /// Whether its bodies are easing out of a crowd.
    pub crowded: bool,
    /// From the first centre of mass to the second, when the manifolds were made.
    pub offset: D::Vector,
    pub rotations: [D::Rotation; 2],
    pub friction: f32,
    pub bounce: f32,
    pub contacts: SmallVec<[ContactManifold<D>; 1]>,
    pub cache: <D::Shape as Shape<D>>::Cache,
    /// Where each body keeps its edge to this pair.
    pub(super) edge_places: [u32; 2],
}

impl<D: Mechanics> ContactPair<D> {
    /// Between no bodies, for the empty lanes of a batch.
    pub fn empty() -> Self {
        Self::new([BodyId(0); 2], [false; 2], [0; 2])
    }

    pub(super) fn new(bodies: [BodyId; 2], pushed: [bool; 2], edge_places: [u32; 2]) -> Self {
        Self {
            bodies,
            listed: 0,
            pushed,
            recyclable: false,
            known: false,
            nested: false,
            crowded: false,
            offset: D::Vector::ZERO,
            rotations: [D::Rotation::IDENTITY; 2],
            friction: 0.0,
            bounce: 0.0,
            contacts: SmallVec::new(),
            cache: Default::default(),
            edge_places,
        }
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

#[derive(Clone, Debug, Default)]
pub(crate) struct Contacts<D: Mechanics> {
    pub slots: Vec<ContactPair<D>>,
    pub ids: IdPool,
    pub(super) edges: PerBody<SmallVec<[Edge; 4]>>,
    pub(super) reported: PerBody<Vec<ReportedContact<D>>>,
    /// A token that snapshots share, until a change to which bodies and shapes may have a pair drops it.
    pub rules: Option<Arc<()>>,
}

impl<D: Mechanics> Contacts<D> {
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

    #[inline(always)]
    pub fn prefetch_edges(&self, id: BodyId) {
        impetus_base::prefetch(&self.edges[id]);
    }

    pub fn limit_reported(&mut self, id: BodyId, count: usize) {
        self.reported[id].truncate(count);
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
