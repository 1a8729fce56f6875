//! A mover's part in each tick. It is kept apart from the node, since borrowing that costs two system calls.

use std::sync::Arc;

use godot::prelude::*;
use impetus_base::FastMap;
use parking_lot::Mutex;

use super::character::MoverDimension;
use super::state::{Event, Settings, State};
use super::{stride, yielding};
use crate::bridge::Bridge;
use crate::dispatch::Held;
use crate::nodes::per_dimension::per_dimension;
use crate::nodes::step_hooks::Moment;
use crate::nodes::support::instance;

/// No guard of one may be held while a script can run.
pub struct Walker<D: MoverDimension> {
    /// While the mover is in the tree under one.
    character: Option<(Held<Gd<D::Character>>, Rid)>,
    pub settings: Settings,
    pub state: State<D>,
}

impl<D: MoverDimension> Default for Walker<D> {
    fn default() -> Self {
        Self { character: None, settings: Settings::default(), state: State::default() }
    }
}

pub type SharedWalker<D> = Arc<Mutex<Walker<D>>>;

// Those that have a character, by mover.
per_dimension!(fn walkers<D: MoverDimension>() -> FastMap<InstanceId, SharedWalker<D>>);

impl<D: MoverDimension> Walker<D> {
    pub fn absorb_step(&mut self) {
        self.character.iter().for_each(|&(_, body)| _ = self.state.absorb_step(body));
    }
}

pub fn enter<D: MoverDimension>(mover: InstanceId, walker: &SharedWalker<D>, character: Gd<D::Character>) {
    let (body, ..) = D::bearings(&character);
    walker.lock().character = Some((Held(character), body));
    walkers().insert(mover, walker.clone());
}

pub fn leave<D: MoverDimension>(mover: InstanceId, walker: &SharedWalker<D>) {
    walkers::<D>().remove(&mover);
    let walker = &mut *walker.lock();
    (walker.character, walker.state) = Default::default();
}

fn find<D: MoverDimension>(mover: InstanceId) -> Option<SharedWalker<D>> {
    walkers().get(&mover).cloned()
}

/// Returns whether it collided. `None` if the mover has no character.
pub fn walk<D: MoverDimension>(mover: InstanceId) -> Option<bool> {
    let shared = find::<D>(mover)?;
    let (character, settings, mut state) = {
        let walker = &mut *shared.lock();
        (walker.character.as_ref()?.0.0.clone(), walker.settings, std::mem::take(&mut walker.state))
    };
    let collided = stride::make(character, settings, &mut state);
    let events = std::mem::take(&mut state.events);
    shared.lock().state = state;
    announce(mover, events);
    Some(collided)
}

pub fn act<D: MoverDimension>(mover: InstanceId, space: Option<Rid>, moment: Moment) -> Option<()> {
    let shared = find::<D>(mover)?;
    let mut walker = shared.lock();
    let Walker { character, settings, state } = &mut *walker;
    let &(ref character, body) = character.as_ref()?;
    let own_space = || Some(D::server().object(Bridge::import(body)).ok()?.space().export());
    match moment {
        _ if space.is_some() && space != own_space() => {}
        Moment::BeforeStep(dt) => state.brace(character, *settings, dt),
        Moment::AfterSync => {
            state.absorb_step(body);
            let displaced = std::mem::take(&mut state.is_displaced).then(|| character.0.clone());
            let events = std::mem::take(&mut state.events);
            drop(walker);
            displaced.into_iter().for_each(|mut character| yielding::follow_body::<D>(&mut character, body));
            announce(mover, events);
        }
        Moment::Vanished => {}
    }
    Some(())
}

/// A handler may free the mover, whose remaining signals are then dropped.
fn announce<D: MoverDimension>(mover: InstanceId, events: impl IntoIterator<Item = Event<D>>) {
    let node_of = |body| D::view(body).and_then(|view| instance::<D::Spatial>(view.tag.instance));
    let collider = |body| node_of(body).map_or_else(Variant::nil, |node| node.upcast::<Node>().to_variant());
    for event in events {
        let Ok(mut mover) = Gd::<Object>::try_from_instance_id(mover) else { return };
        match event {
            Event::Stepped(height) => mover.emit_signal("stepped", &[height.to_variant()]),
            Event::Pushed(body, impulse) => {
                mover.emit_signal("pushed", &[collider(body), impulse.export_variant()])
            }
            Event::Crushed(body) => mover.emit_signal("crushed", &[collider(body)]),
        };
    }
}
