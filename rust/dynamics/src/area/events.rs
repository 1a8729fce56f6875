//! Entries and exits, from when they are found until the host takes them.

use super::Areas;
use super::overlaps::Overlap;
use crate::body::OverlapKind;
use crate::core::{BodyId, Mechanics, PerBody, Tag};

/// The order of delivery. Whatever leaves an area altogether does so before anything enters one. What only
/// crosses between two shapes enters first, so that a host that counts overlaps sees no exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Exit,
    Entry,
    Crossing,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    Entry,
    Exit,
    PassEntry,
    PassExit,
}

/// A shape has entered or left a shape of an area.
#[derive(Clone, Copy, Debug)]
pub struct OverlapEvent {
    area: BodyId,
    subscription: u32,
    turn: Turn,
    /// Of the area and the visitor. They order the events of one turn.
    serials: [u64; 2],
    /// Counts events in the order in which they were found.
    number: u32,
    pub kind: OverlapKind,
    /// Whether the visitor went in and out again within one step.
    pub is_pass: bool,
    /// It may have been freed since.
    pub visitor: Tag,
    pub area_shape: u32,
    pub visitor_shape: u32,
}

impl OverlapEvent {
    pub fn entered(&self) -> bool {
        self.turn == Turn::Entry
    }

    fn objects(&self) -> (BodyId, u64, u64) {
        (self.area, self.visitor.handle, self.visitor.instance)
    }

    fn is_current(&self, subscriptions: &PerBody<[u32; 2]>) -> bool {
        subscriptions[self.area][self.kind as usize] == self.subscription
    }

    fn shapes(&self) -> [u32; 2] {
        [self.area_shape, self.visitor_shape]
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Events {
    queue: Vec<OverlapEvent>,
    /// By [`OverlapKind`]. It changes with an area's listener, which voids the events for the old one.
    subscriptions: PerBody<[u32; 2]>,
    /// The handles of what has entered the world since the last step, while events were waiting.
    newcomers: Vec<u64>,
}

impl Events {
    pub fn admit(&mut self, id: BodyId, tag: Tag) {
        if id.index() == self.subscriptions.0.len() {
            self.subscriptions.0.push([0; 2]);
        }
        if !self.queue.is_empty() {
            self.newcomers.push(tag.handle);
        }
    }

    pub fn unsubscribe(&mut self, area: BodyId, kind: OverlapKind) {
        let subscription = &mut self.subscriptions[area][kind as usize];
        *subscription = subscription.wrapping_add(1);
    }

    pub fn push(&mut self, overlap: &Overlap, serials: [u64; 2], kind: OverlapKind, change: Change) {
        let (area, [area_shape, visitor_shape]) = (overlap.meeting.ids[0], overlap.meeting.shapes);
        self.queue.push(OverlapEvent {
            area,
            subscription: self.subscriptions[area][kind as usize],
            turn: if matches!(change, Change::Entry | Change::PassEntry) { Turn::Entry } else { Turn::Exit },
            serials,
            number: self.queue.len() as u32,
            kind,
            is_pass: matches!(change, Change::PassEntry | Change::PassExit),
            visitor: overlap.tag,
            area_shape,
            visitor_shape,
        });
    }

    pub fn end_step(&mut self) {
        self.newcomers.clear();
    }

    fn take(&mut self, due: &mut Vec<OverlapEvent>) {
        let Self { queue, subscriptions, newcomers } = self;
        queue.retain(|event| event.is_current(subscriptions));
        // Handles only group the events here. The order of delivery does not depend on them.
        queue.sort_unstable_by_key(|event| (event.objects(), event.shapes(), event.number));
        due.clear();
        for of_objects in queue.chunk_by(|a, b| a.objects() == b.objects()) {
            let first = due.len();
            // The entries and exits of two shapes alternate, so they cancel in twos.
            for events in of_objects.chunk_by(|a, b| a.shapes() == b.shapes()) {
                if events.len() % 2 == 1 {
                    due.push(events[0]);
                } else if events[0].is_pass && !events[0].entered() {
                    // It was already outside, so it has truly come back.
                    due.extend([events[0], events[events.len() - 1]]);
                }
            }
            if due[first..].iter().any(OverlapEvent::entered) {
                due[first..]
                    .iter_mut()
                    .filter(|event| !event.entered() && !event.is_pass)
                    .for_each(|exit| exit.turn = Turn::Crossing);
            }
        }
        due.sort_unstable_by_key(|event| (event.turn, event.serials, event.shapes(), event.number));

        // What has left the world and come back, as a re-parented node does, may still be inside. Its exit
        // waits for the next step, which cancels it if so.
        queue.clear();
        newcomers.sort_unstable();
        due.retain(|event| {
            let waits =
                !event.entered() && !event.is_pass && newcomers.binary_search(&event.visitor.handle).is_ok();
            if waits {
                queue.push(OverlapEvent { turn: Turn::Exit, number: queue.len() as u32, ..*event });
            }
            !waits
        });
    }
}

impl<D: Mechanics> Areas<D> {
    #[inline]
    pub fn has_events(&self) -> bool {
        !self.events.queue.is_empty()
    }

    pub fn take_events(&mut self, due: &mut Vec<OverlapEvent>) {
        self.events.take(due);
    }

    pub fn recipient(&self, event: &OverlapEvent) -> Option<BodyId> {
        event.is_current(&self.events.subscriptions).then_some(event.area)
    }
}
