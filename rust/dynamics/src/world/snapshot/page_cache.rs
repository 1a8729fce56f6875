//! Who is in the world, and the state of its scenery, in pages that snapshots share.
//!
//! A page is made again only after one of its bodies has entered, left or changed its mode, or after an edit
//! of its scenery. So a level that stands still is not copied by a save, compared by a restore or visited
//! by a hash.

use std::sync::{Arc, OnceLock};

use crate::body::SavedBody;
use crate::{BodyId, Mechanics, Mode, Tag, World};

/// Ids in a page.
pub(super) const PAGE: usize = u64::BITS as usize;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Member {
    /// Zero for a free id.
    pub serial: u64,
    pub tag: Tag,
    pub is_dormant: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Page<D: Mechanics> {
    pub members: [Member; PAGE],
    /// A bit for each member that a step may change.
    movers: u64,
    pub scenery: Vec<SavedBody<D>>,
    /// The scenery's share of the world's hash.
    digest: u64,
}

impl<D: Mechanics> Default for Page<D> {
    fn default() -> Self {
        Self { members: [Member::default(); PAGE], movers: 0, scenery: Vec::new(), digest: 0 }
    }
}

pub(in crate::world) fn is_scenery(mode: Mode) -> bool {
    matches!(mode, Mode::Static | Mode::Area)
}

/// All pages at one moment. Snapshots share even this list for as long as no page changes.
#[derive(Clone, Debug, Default)]
pub(in crate::world) struct PageTable<D: Mechanics> {
    pub(super) pages: Vec<Arc<Page<D>>>,
    /// All that is not scenery, in the order of ids.
    pub movers: Vec<BodyId>,
    /// The scenery's share of the world's hash.
    pub digest: u64,
    /// The movers that the hash covers, in its order.
    ranked: OnceLock<Vec<BodyId>>,
}

impl<D: Mechanics> PageTable<D> {
    pub(super) fn of(pages: Vec<Arc<Page<D>>>) -> Self {
        let mut movers = Vec::new();
        for (first, page) in (0..).step_by(PAGE).zip(&pages) {
            let mut left = page.movers;
            while left != 0 {
                movers.push(BodyId(first + left.trailing_zeros()));
                left &= left - 1;
            }
        }
        let digest = pages.iter().fold(0, |sum: u64, page| sum.wrapping_add(page.digest));
        Self { pages, movers, digest, ranked: OnceLock::new() }
    }

    pub fn ranked(&self, rank: impl FnOnce(&[BodyId]) -> Vec<BodyId>) -> &[BodyId] {
        self.ranked.get_or_init(|| rank(&self.movers))
    }

    pub(super) fn member(&self, id: BodyId) -> Member {
        self.pages[id.index() / PAGE].members[id.index() % PAGE]
    }

    /// The numbers of the pages that the two do not share.
    pub fn differences(&self, other: &Self) -> impl Iterator<Item = usize> {
        let count = if std::ptr::eq(self, other) { 0 } else { self.pages.len().max(other.pages.len()) };
        (0..count).filter(|&index| {
            self.pages.get(index).map(Arc::as_ptr) != other.pages.get(index).map(Arc::as_ptr)
        })
    }
}

/// Empty until the first save or restore. `None` marks what is out of date.
#[derive(Default)]
pub(crate) struct StaticPageCache<D: Mechanics> {
    pages: Vec<Option<Arc<Page<D>>>>,
    page_table: Option<Arc<PageTable<D>>>,
}

impl<D: Mechanics> StaticPageCache<D> {
    /// `None` if any page is out of date.
    pub(in crate::world) fn current(&self) -> Option<&PageTable<D>> {
        self.page_table.as_deref()
    }

    #[inline]
    pub fn outdate(&mut self, id: BodyId) {
        self.page_table = None;
        if let Some(page) = self.pages.get_mut(id.index() / PAGE) {
            *page = None;
        }
    }
}

impl<D: Mechanics> World<D> {
    /// Before an edit of a body.
    #[inline]
    pub(crate) fn outdate_scenery(&mut self, id: BodyId) {
        if !self.page_cache.pages.is_empty() && is_scenery(self.bodies.mode(id)) {
            self.page_cache.outdate(id);
        }
    }

    /// Like a query, it first catches up with all edits.
    pub(super) fn page_table(&mut self) -> Arc<PageTable<D>> {
        self.commit_edits();
        if let Some(page_table) = &self.page_cache.page_table {
            return page_table.clone();
        }
        let mut pages = std::mem::take(&mut self.page_cache.pages);
        pages.resize(self.bodies.id_count().div_ceil(PAGE), None);
        let renewed = (0..)
            .zip(&mut pages)
            .map(|(index, page)| page.get_or_insert_with(|| Arc::new(self.make_page(index))).clone());
        let page_table = Arc::new(PageTable::of(renewed.collect()));
        self.page_cache = StaticPageCache { pages, page_table: Some(page_table.clone()) };
        page_table
    }

    fn make_page(&self, index: usize) -> Page<D> {
        let mut page = Page::default();
        for (place, member) in page.members.iter_mut().enumerate() {
            let id = BodyId((index * PAGE + place) as u32);
            if self.contains(id) {
                let body = &self.bodies[id];
                *member =
                    Member { serial: self.bodies.serial(id), tag: body.tag, is_dormant: body.is_dormant() };
                if is_scenery(body.mode()) {
                    page.scenery.push(self.save_body(id));
                } else {
                    page.movers |= 1 << place;
                }
            }
        }
        page.digest = self.digest_of_scenery(page.scenery.iter().map(|saved| saved.id));
        page
    }
}
