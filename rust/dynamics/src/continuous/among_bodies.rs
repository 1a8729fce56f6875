//! Sweeps the bodies that ask for continuous collision against other bodies that move or sleep.
//! Each that can stops where they meet.

use std::ops::ControlFlow;

use impetus_base::Workers;
use impetus_geometry::{DynamicTree, WorldAabb};

use super::Stop;
use super::path::{Sweep, TimeOfImpact};
use crate::body::{Mode, interaction};
use crate::broad_phase::Partition;
use crate::core::{BodyId, Mechanics, Twist};
use crate::solver::Solver;
use crate::view::View;

const GRAIN: usize = 8;

/// What is left of a body's move.
struct Cut<D: Mechanics> {
    id: BodyId,
    stop: TimeOfImpact<D>,
    delta: Twist<D>,
}

/// No step depends on what an earlier one left here.
#[derive(Default)]
pub(crate) struct Continuous<D: Mechanics> {
    /// By body id: the move in this step. All zero between steps.
    deltas: Vec<Twist<D>>,
    /// Of each body that leaves its place in the tree: the bounds of its whole path, its layers and its id.
    paths: Vec<(WorldAabb<D>, u32, u32)>,
    swept: Vec<BodyId>,
    blocks: Vec<Vec<Cut<D>>>,
    /// By body id, if its move was cut short.
    cuts: Vec<Option<(Twist<D>, Stop<D>)>>,
    cut_bodies: Vec<BodyId>,
}

/// A sleeping body is not swept, so a fast paddle wakes the continuous ones in its way.
pub(crate) fn list_sleepers_in_way<D: Mechanics>(
    view: View<D>,
    kinematic: BodyId,
    dt: f32,
    wakes: &mut Vec<BodyId>,
) {
    let body = &view.bodies[kinematic];
    let path = Sweep { body, delta: body.state.velocity * dt };
    if path.is_fast() {
        view.broad_phase.tree(Partition::Movable).query(&path.bounds(), None, |item| {
            let other = &view.bodies[BodyId(item)];
            wakes.extend((other.state.asleep && other.params.continuous).then_some(BodyId(item)));
            ControlFlow::Continue(())
        });
    }
}

impl<D: Mechanics> Continuous<D> {
    /// After the solver, and before the bodies move.
    pub fn sweep(&mut self, view: View<D>, solver: &Solver<D>, dt: f32, workers: &mut Workers) {
        self.cut_bodies.drain(..).for_each(|id| self.cuts[id.index()] = None);
        if !solver.has_continuous_body() {
            return;
        }
        self.list_movers(view, solver, dt);
        let paths = DynamicTree::of(self.paths.drain(..));
        self.cut_moves(view, paths.as_ref(), dt, workers);
        view.graph.awake_bodies().iter().for_each(|id| self.deltas[id.index()] = Twist::ZERO);
    }

    /// What is left of a body's move, if that was cut short.
    #[inline]
    pub fn cut(&self, id: BodyId) -> Option<(Twist<D>, Stop<D>)> {
        *self.cuts.get(id.index()).filter(|_| !self.cut_bodies.is_empty())?
    }

    fn list_movers(&mut self, view: View<D>, solver: &Solver<D>, dt: f32) {
        self.deltas.resize(view.bodies.id_count(), Twist::ZERO);
        self.cuts.resize(view.bodies.id_count(), None);
        self.swept.clear();
        let mut note = |id: BodyId, delta| {
            let path = Sweep { body: &view.bodies[id], delta };
            self.deltas[id.index()] = delta;
            if !path.body.state.fat_bounds.contains(&path.bounds()) && path.is_fast() {
                self.paths.push((path.bounds(), path.body.params.filter.layer, id.0));
            }
        };
        for slot in solver.plan().rigid_slots() {
            let (id, delta) = (solver.plan().bodies()[slot], solver.outcome(slot, dt).motion.total());
            if delta.is_finite() {
                note(id, delta);
                self.swept.extend(view.bodies[id].params.continuous.then_some(id));
            }
        }
        for &id in
            view.graph.awake_unsolved_bodies().iter().filter(|&&id| view.bodies.mode(id) == Mode::Kinematic)
        {
            note(id, view.bodies[id].state.velocity * dt);
        }
    }

    /// Each body stops at the first that it meets.
    fn cut_moves(&mut self, view: View<D>, paths: Option<&DynamicTree<D>>, dt: f32, workers: &mut Workers) {
        let movers = Movers { view, deltas: &self.deltas, paths };
        let blocks = workers.collect(self.swept.len(), GRAIN, &mut self.blocks, |range, cuts| {
            self.swept[range].iter().for_each(|&id| movers.find_cuts(id, cuts));
        });
        let mut cuts = Vec::from_iter(blocks.iter_mut().flat_map(|block| block.drain(..)));
        cuts.sort_unstable_by_key(|cut| (cut.id, cut.stop.order(), view.bodies.serial(cut.stop.obstacle)));
        cuts.dedup_by_key(|cut| cut.id);
        for Cut { id, stop, delta } in cuts {
            self.cuts[id.index()] = Some((delta, Stop::new(&stop, dt)));
            self.cut_bodies.push(id);
        }
    }
}

/// The moves of one step.
struct Movers<'a, D: Mechanics> {
    view: View<'a, D>,
    deltas: &'a [Twist<D>],
    paths: Option<&'a DynamicTree<D>>,
}

impl<D: Mechanics> Movers<'_, D> {
    fn path(&self, id: BodyId) -> Sweep<'_, D> {
        Sweep { body: &self.view.bodies[id], delta: self.deltas[id.index()] }
    }

    fn find_cuts(&self, id: BodyId, cuts: &mut Vec<Cut<D>>) {
        let (bounds, mask) = (self.path(id).bounds(), self.view.broad_phase.mask_for(&self.view.bodies[id]));
        let mut meet = |other: BodyId| {
            if other != id {
                self.meet([id, other], cuts);
            }
            ControlFlow::Continue(())
        };
        self.view.broad_phase.tree(Partition::Movable).query(&bounds, mask, |item| meet(BodyId(item)));
        if let Some(paths) = self.paths {
            paths.query(&bounds, mask, |item| meet(BodyId(item)));
        }
    }

    fn meet(&self, mut ids: [BodyId; 2], cuts: &mut Vec<Cut<D>>) {
        let View { bodies, contacts, graph, .. } = self.view;
        // Two that are both swept must agree on when they meet.
        if bodies[ids[1]].params.continuous && bodies.mode(ids[1]).is_rigid() {
            bodies.sort_by_serial(&mut ids);
        }
        let ([id, other], [own, theirs]) = (ids, ids.map(|id| self.path(id)));
        let Some([is_pushed, pushes]) = interaction(own.body, theirs.body) else { return };
        let counts = (is_pushed || pushes) && (own.is_fast() || theirs.is_fast());
        let stop = counts.then(|| own.meets(&theirs, other)).flatten();
        let Some(stop) = stop.filter(|_| !contacts.gave_way(id, other)) else { return };
        let reversed = TimeOfImpact { lift: if is_pushed { 0.0 } else { stop.lift }, ..stop.reversed(id) };
        for (id, stop, path, is_pushed) in [(id, stop, own, is_pushed), (other, reversed, theirs, pushes)] {
            cuts.extend((is_pushed && graph.is_awake(id) && bodies.mode(id).is_rigid()).then(|| Cut {
                id,
                stop,
                delta: stop.cut(path.delta),
            }));
        }
    }
}
