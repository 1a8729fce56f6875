//! The ticks that are kept.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use impetus_dynamics::Snapshot;
use impetus_dynamics::history::{Album, Past, Picture, Shelf};
use impetus_server::Handle;

use super::exits::Exits;
use crate::backend::executor;
use crate::nodes::pixel::Moment;
use crate::nodes::scene::SceneDimension;
use crate::report::Result;

/// What goes with the snapshot of a tick.
pub struct Extras {
    pub hash: u64,
    pub exits: Exits,
    pub pixels: Option<Moment>,
}

struct Frame<D: SceneDimension> {
    extras: Rc<Extras>,
    picture: Picture<D>,
}

#[derive(Default)]
pub struct Frames<D: SceneDimension> {
    /// The tick of the oldest.
    first: i64,
    frames: VecDeque<Frame<D>>,
    shelf: Shelf<D>,
    album: Album<D>,
    /// What follows the newest, with the server's count of edits for which it holds.
    present: Option<(u64, Picture<D>)>,
}

impl<D: SceneDimension> Frames<D> {
    pub fn first(&self) -> i64 {
        self.first
    }

    pub fn get(&self, tick: i64) -> Option<Rc<Extras>> {
        Some(self.frames[self.index(tick)?].extras.clone())
    }

    pub fn snapshot(&mut self, tick: i64) -> Option<Arc<Snapshot<D>>> {
        self.index(tick).and_then(|index| self.shelf.get(index))
    }

    fn index(&self, tick: i64) -> Option<usize> {
        usize::try_from(tick.checked_sub(self.first)?).ok().filter(|&index| index < self.frames.len())
    }

    /// It replaces that tick, and all later ones.
    pub fn push(&mut self, tick: i64, space: Handle, snapshot: Snapshot<D>, extras: Extras) -> Result {
        self.forget_from(tick);
        let picture = self.album.take(D::server_mut().space_mut(space)?.world_mut(), &executor());
        self.frames.push_back(Frame { extras: Rc::new(extras), picture });
        self.shelf.push(snapshot);
        Ok(())
    }

    pub fn pack_surplus(&mut self) {
        self.shelf.pack_surplus(&executor());
    }

    pub fn forget_from(&mut self, tick: i64) {
        let count = (tick - self.first) as usize;
        self.frames.truncate(count);
        self.shelf.truncate(count);
        self.frames.back_mut().into_iter().for_each(|last| last.picture.forget_sequel());
        self.present = None;
    }

    pub fn forget_before(&mut self, tick: i64) {
        while self.first < tick && self.frames.pop_front().is_some() {
            self.shelf.pop_front();
            self.first += 1;
        }
    }

    /// The world at `share` of the way from a tick to the next. `None` if the tick is not kept.
    pub fn past(&mut self, space: Handle, tick: i64, share: f32) -> Option<Past<'_, D>> {
        let index = self.index(tick)?;
        let is_stale = self.present.as_ref().is_none_or(|&(edits, _)| edits != D::backend().edits());
        if index + 1 == self.frames.len() && share > 0.0 && is_stale {
            let mut server = D::server_mut();
            let space = server.space_mut(space).ok()?;
            self.present = Some((D::backend().edits(), self.album.take(space.world_mut(), &executor())));
            space.settle();
            self.frames[index].picture.forget_sequel();
        }
        let picture = |index: usize| self.frames.get(index).map(|frame| &frame.picture);
        let after = picture(index + 1).or(self.present.as_ref().map(|(_, present)| present));
        Some(self.album.between(index.checked_sub(1).and_then(picture), picture(index)?, after, share))
    }
}
