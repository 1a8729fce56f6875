//! The signals of areas that are on their way when a tick is saved, such as the exit of a body that was disabled.
//!
//! No snapshot holds them, yet each replay of the tick must hear them. So they are taken from the world and kept.

use impetus_dynamics::OverlapEvent;
use impetus_server::Handle;

use crate::nodes::scene::SceneDimension;
use crate::servers::call_monitor;

/// Each with its area.
#[derive(Clone, Default)]
pub struct Exits(Vec<(Handle, OverlapEvent)>);

impl Exits {
    pub fn take_from<D: SceneDimension>(&mut self, space: Handle) {
        if let Ok(world) = D::server_mut().space_mut(space).map(|space| space.world_mut())
            && world.has_overlap_events()
        {
            let mut events = Vec::new();
            world.take_overlap_events(&mut events);
            self.0.extend(
                events.into_iter().filter_map(|event| Some((Handle(world.recipient(&event)?.handle), event))),
            );
        }
    }

    pub fn report<D: SceneDimension>(&self) {
        self.0.iter().for_each(|(area, event)| _ = tell::<D>(*area, event, event.entered()));
    }

    /// Makes areas that are in line with the saved world as they were before they had heard these.
    pub fn take_back<D: SceneDimension>(&self) {
        self.0.iter().rev().for_each(|(area, event)| _ = tell::<D>(*area, event, !event.entered()));
    }
}

fn tell<D: SceneDimension>(area: Handle, event: &OverlapEvent, entered: bool) -> Option<()> {
    let host = D::server().object(area).ok()?.host.clone()?;
    call_monitor::<D>((area, &host), event, entered)
}
