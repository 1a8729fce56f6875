//! Who is in the world, and the state of its scenery, in pages that snapshots share.
//!
//! A page is made again only after one of its bodies has entered, left or changed its mode, or after an edit
//! of its scenery. So a level that stands still is neither copied by a save nor compared by a restore.

use std::sync::Arc;

use crate::body::SavedBody;
use crate::{BodyId, Mechanics, Mode, World};

/// Ids in a page.
pub(super) const PAGE: usize = u64::BITS as usize;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Member {
    /// Zero for a free id.
    pub serial: u64,
    pub handle: u64,
    /// Areas and soft bodies never change their mode, so only like can stand for like.
    pub fixed_mode: Option<Mode>,
}

impl Member {
    pub fn new(serial: u64, handle: u64, mode: Mode) -> Self {
        Self { serial, handle, fixed_mode: matches!(mode, Mode::Area | Mode::Soft).then_some(mode) }
    }

    pub fn is(&self, other: &Self) -> bool {
        (self.serial, self.fixed_mode) == (other.serial, other.fixed_mode)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Page<D: Mechanics> {
    pub members: [Member; PAGE],
    /// A bit for each member that a step may change.
    movers: u64,
    pub scenery: Vec<SavedBody<D>>,
}

impl<D: Mechanics> Default for Page<D> {
    fn default() -> Self {
        Self { members: [Member::default(); PAGE], movers: 0, scenery: Vec::new() }
    }
}

pub(super) fn is_scenery(mode: Mode) -> bool {
    matches!(mode, Mode::Static | Mode::Area)
}

/// Empty until the first save or restore. `None` marks a page that is out of date.
#[derive(Default)]
pub(crate) struct Ledger<D: Mechanics>(Vec<Option<Arc<Page<D>>>>);

impl<D: Mechanics> Ledger<D> {
    #[inline]
    pub fn outdate(&mut self, id: BodyId) {
        if let Some(page) = self.0.get_mut(id.index() / PAGE) {
            *page = None;
        }
    }

    /// Right after [`World::update_ledger`], these are all.
    pub(super) fn pages(&self) -> impl Iterator<Item = &Arc<Page<D>>> {
        self.0.iter().flatten()
    }

    pub(super) fn page(&self, index: usize) -> Option<&Arc<Page<D>>> {
        self.0.get(index)?.as_ref()
    }

    /// In the order of their ids.
    pub(super) fn movers(&self) -> Vec<BodyId> {
        let mut ids = Vec::with_capacity(self.pages().map(|page| page.movers.count_ones() as usize).sum());
        for (first, page) in (0..).step_by(PAGE).zip(self.pages()) {
            let mut left = page.movers;
            while left != 0 {
                ids.push(BodyId(first + left.trailing_zeros()));
                left &= left - 1;
            }
        }
        ids
    }
}

impl<D: Mechanics> World<D> {
    /// Before an edit of a body.
    #[inline]
    pub(crate) fn outdate_scenery(&mut self, id: BodyId) {
        if !self.ledger.0.is_empty() && is_scenery(self.activity.roles[id].mode) {
            self.ledger.outdate(id);
        }
    }

    pub(super) fn update_ledger(&mut self) {
        self.commit_edits();
        self.ledger.0.resize(self.bodies.0.len().div_ceil(PAGE), None);
        for index in 0..self.ledger.0.len() {
            if self.ledger.0[index].is_none() {
                self.ledger.0[index] = Some(Arc::new(self.make_page(index)));
            }
        }
    }

    fn make_page(&self, index: usize) -> Page<D> {
        let mut page = Page::default();
        for (place, member) in page.members.iter_mut().enumerate() {
            let id = BodyId((index * PAGE + place) as u32);
            if self.contains(id) {
                let body = &self.bodies[id];
                *member = Member::new(self.links[id].serial, body.tag.handle, body.mode());
                if is_scenery(body.mode()) {
                    page.scenery.push(self.save_body(id));
                } else {
                    page.movers |= 1 << place;
                }
            }
        }
        page
    }
}
