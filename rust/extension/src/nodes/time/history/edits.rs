//! Shares the server's journal among the histories of a dimension.

use impetus_base::FastMap;
use impetus_server::Handle;

use crate::nodes::per_dimension::per_dimension;
use crate::nodes::scene::SceneDimension;

// By space: what its history has yet to hear of.
per_dimension!(fn inboxes<D>() -> FastMap<Handle, FastMap<Handle, ()>>);

pub fn subscribe<D: SceneDimension>(space: Handle, subscribes: bool) {
    let mut inboxes = inboxes::<D>();
    if subscribes {
        inboxes.insert(space, FastMap::default())
    } else {
        inboxes.remove(&space)
    };
    D::server_mut().journal.set_open(!inboxes.is_empty());
}

/// What may have been edited since the last call, in any space.
pub fn take<D: SceneDimension>(space: Handle) -> Vec<Handle> {
    let mut edited = D::server_mut().journal.take();
    for (_, inbox) in inboxes::<D>().iter_mut().filter(|(reader, _)| **reader != space) {
        inbox.extend(edited.iter().map(|&handle| (handle, ())));
    }
    edited.extend(
        inboxes::<D>().get_mut(&space).into_iter().flat_map(|inbox| inbox.drain().map(|(handle, ())| handle)),
    );
    edited
}
