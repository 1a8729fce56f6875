//! The hash and the snapshot of a tick, which may be the present one.

use std::rc::Rc;
use std::sync::Arc;

use godot::prelude::*;
use impetus_dynamics::Snapshot;

use super::Timeline;
use crate::backend::executor;
use crate::nodes::time::placement;
use crate::nodes::time::stance::CharacterDimension;
use crate::report::Result;

impl<D: CharacterDimension> Timeline<D> {
    /// Of the space as it is, and of the pixel nodes.
    pub(super) fn digest(&self) -> Result<u64> {
        let polled = self.watch.get().map(|(watch, _)| watch.polled()).unwrap_or_default();
        let pixels =
            polled.iter().filter(|(node, class)| class.is_pixel && node.is_inside_tree()).map(|(node, _)| {
                let [position, remainder] =
                    ["position", "remainder"].map(|name| node.get(name).try_to().unwrap_or(Vector2::ZERO));
                [position.x, position.y, remainder.x, remainder.y].map(real::as_f32)
            });
        let pixels = Vec::from_iter(pixels);
        Ok(D::server().space(self.space)?.world().state_hash_with(&pixels, &executor()))
    }

    /// The present, unless it is saved already, is what a save would find.
    fn catch_up(self: &Rc<Self>) -> Result {
        self.watch()?.send_tiles();
        self.lives.send_moves();
        placement::send_moves::<D>(self.space);
        D::server_mut().space_mut(self.space)?.settle();
        Ok(())
    }

    pub fn hash(self: &Rc<Self>, tick: i64) -> Result<u64> {
        if tick == self.tick.get() && !self.is_saved.get() {
            return self.catch_up().and_then(|()| self.digest());
        }
        self.frames.borrow().get(tick).map(|frame| frame.hash).ok_or_else(|| self.not_kept(tick))
    }

    pub fn snapshot(self: &Rc<Self>, tick: i64) -> Result<Arc<Snapshot<D>>> {
        if tick == self.tick.get() && !self.is_saved.get() {
            self.catch_up()?;
            return crate::nodes::time::save(self.space).map(Arc::new);
        }
        let snapshot = self.frames.borrow_mut().snapshot(tick);
        snapshot.ok_or_else(|| self.not_kept(tick))
    }
}
