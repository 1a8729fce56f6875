//! The rest of the step of the bodies that sweeps have stopped.

use impetus_base::Workers;

use super::World;
use super::view::view;
use crate::area::Path;
use crate::contact::Blow;
use crate::continuous::{Ricochet, Stop};
use crate::core::{BodyId, Mechanics};

const GRAIN: usize = 4;

pub(super) struct Stopped<D: Mechanics> {
    pub id: BodyId,
    pub stop: Stop<D>,
    /// Not if a joint holds it, or if it was stopped on a chord that its true way is far from.
    pub may_go_on: bool,
    /// As it would have been, if an area may need it.
    pub path: Option<Path<D>>,
}

/// What one thread has found for some of them.
type Block<D> = (Vec<Ricochet<D>>, Vec<Blow<D>>);

/// Nothing here outlives a step.
#[derive(Default)]
pub(super) struct Ricochets<D: Mechanics> {
    pub stopped: Vec<Stopped<D>>,
    blocks: Vec<Block<D>>,
    /// In the order of their first bodies, and then of time.
    pub blows: Vec<Blow<D>>,
}

impl<D: Mechanics> World<D> {
    /// Once all bodies have moved.
    pub(super) fn ricochet(&mut self, dt: f32, workers: &mut Workers) {
        let Ricochets { stopped, blocks, blows } = &mut self.ricochets;
        blows.clear();
        if stopped.is_empty() {
            return;
        }
        self.broad_phase.commit();
        stopped.sort_unstable_by_key(|one| one.id);
        let view = view!(self);
        let blocks = workers.collect(stopped.len(), GRAIN, blocks, |range, (ends, blows)| {
            for &Stopped { id, stop, may_go_on, .. } in &stopped[range] {
                ends.push(Ricochet::of(view, (id, may_go_on), stop, dt, blows));
            }
        });
        blocks.iter_mut().for_each(|(_, own)| blows.append(own));
        let ends = blocks.iter_mut().flat_map(|(ends, _)| ends.drain(..));
        for (Ricochet { state, bends }, Stopped { id, path, .. }) in ends.zip(stopped.drain(..)) {
            let body = &mut self.bodies[id];
            body.state = state;
            if body.update_bounds(body.travel(&self.settings.environment, dt)) {
                self.broad_phase.update(id, body);
            }
            if let Some(mut path) = path {
                bends.into_iter().for_each(|(left, shift)| path.bend(1.0 - left / dt, shift));
                self.areas.note_flight(id, path);
            }
        }
    }
}
