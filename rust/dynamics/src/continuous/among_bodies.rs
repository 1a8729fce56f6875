//! Sweeps the bodies that ask for continuous collision against other bodies that move or sleep.
//!
//! Of two bodies that meet, the lighter gives way: it moves up to there, and then along with the other. That may take
//! it into a third. So it is swept once more against what cannot give way, as it is later against static bodies.

use std::ops::ControlFlow;

use impetus_base::Workers;
use impetus_geometry::{Aabb, DynamicTree, Linear, Rotation};

use super::Stop;
use super::path::{Sweep, TimeOfImpact};
use crate::body::{Mode, Motion, interaction};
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

/// A move, and the stop at its end if that was at a kinematic body.
type Shortened<D> = (Twist<D>, Option<Stop<D>>);

/// No step depends on what an earlier one left here.
#[derive(Default)]
pub(crate) struct Continuous<D: Mechanics> {
    /// By body id: the move in this step. All zero between steps.
    deltas: Vec<Twist<D>>,
    /// Of each body that leaves its place in the tree: the bounds of its whole path, its layers and its id.
    paths: Vec<(Aabb<D>, u32, u32)>,
    swept: Vec<BodyId>,
    blocks: Vec<Vec<Cut<D>>>,
    /// By body id, if its move was cut short.
    cuts: Vec<Option<Shortened<D>>>,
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
        self.cut_moves(view, paths.as_ref(), |_| true, dt, workers);
        self.swept.clone_from(&self.cut_bodies);
        self.cut_moves(view, paths.as_ref(), |mode| mode == Mode::Kinematic, dt, workers);
        view.graph.awake_bodies().iter().for_each(|id| self.deltas[id.index()] = Twist::ZERO);
    }

    /// Leaves a body's motion as the sweep has left it.
    #[inline]
    pub fn cut(&self, id: BodyId, motion: &mut Motion<D>) -> Option<Stop<D>> {
        let (delta, stop) = (*self.cuts.get(id.index()).filter(|_| !self.cut_bodies.is_empty())?)?;
        (motion.delta, motion.correction) = (delta, D::Angular::ZERO);
        stop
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

    /// Sweeps the listed bodies against those whose mode `counts`. Each body gives way at its earliest stop.
    fn cut_moves(
        &mut self,
        view: View<D>,
        paths: Option<&DynamicTree<D>>,
        counts: impl Fn(Mode) -> bool + Sync,
        dt: f32,
        workers: &mut Workers,
    ) {
        let movers = Movers { view, deltas: &self.deltas, paths };
        let blocks = workers.collect(self.swept.len(), GRAIN, &mut self.blocks, |range, cuts| {
            self.swept[range].iter().for_each(|&id| movers.find_cuts(id, &counts, cuts));
        });
        let mut cuts = Vec::from_iter(blocks.iter_mut().flat_map(|block| block.drain(..)));
        cuts.sort_unstable_by_key(|cut| (cut.id, cut.stop.order(), view.bodies.serial(cut.stop.obstacle)));
        cuts.dedup_by_key(|cut| cut.id);
        for Cut { id, stop, delta } in cuts {
            let rest = std::mem::replace(&mut self.deltas[id.index()], delta) - delta;
            let is_final = view.bodies.mode(stop.obstacle) == Mode::Kinematic;
            self.cuts[id.index()] = Some((delta, is_final.then(|| Stop::new(&stop, rest, dt))));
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

    fn find_cuts(&self, id: BodyId, counts: &impl Fn(Mode) -> bool, cuts: &mut Vec<Cut<D>>) {
        let (bounds, mask) = (self.path(id).bounds(), self.view.broad_phase.mask_for(&self.view.bodies[id]));
        let mut meet = |other: BodyId| {
            if other != id && counts(self.view.bodies.mode(other)) {
                cuts.extend(self.meet(id, other).filter(|_| !self.view.contacts.gave_way(id, other)));
            }
            ControlFlow::Continue(())
        };
        self.view.broad_phase.tree(Partition::Movable).query(&bounds, mask, |item| meet(BodyId(item)));
        if let Some(paths) = self.paths {
            paths.query(&bounds, mask, |item| meet(BodyId(item)));
        }
    }

    fn meet(&self, id: BodyId, other: BodyId) -> Option<Cut<D>> {
        let (bodies, own, theirs) = (self.view.bodies, self.path(id), self.path(other));
        let [is_pushed, pushes] =
            interaction(own.body, theirs.body).filter(|_| own.is_fast() || theirs.is_fast())?;
        let (mass, their_mass) = (own.body.params.mass, theirs.body.params.mass);
        let can_yield = pushes && self.view.graph.is_awake(other);
        let both_yield = can_yield && mass == their_mass && theirs.body.params.continuous;
        if is_pushed && both_yield {
            // Equals go on at their mean velocity. They must agree on when.
            let stop = match bodies.serial(id) < bodies.serial(other) {
                true => own.meets(&theirs, other),
                false => {
                    theirs.meets(&own, id).map(|stop| TimeOfImpact { lift: 0.0, ..stop.reversed(other) })
                }
            };
            let together = Twist::new((own.delta.linear + theirs.delta.linear) * 0.5, D::Angular::ZERO);
            stop.map(|stop| Cut { id, stop, delta: stop.cut(own.delta) + together * (1.0 - stop.fraction) })
        } else if can_yield && (their_mass < mass || !is_pushed) {
            let stop = own.meets(&theirs, other)?.reversed(id);
            Some(Cut { id: other, stop, delta: theirs.until_carried_by(&own, &stop) })
        } else {
            let stop = is_pushed.then(|| own.meets(&theirs, other))??;
            Some(Cut { id, stop, delta: own.until_carried_by(&theirs, &stop) })
        }
    }
}

impl<D: Mechanics> Sweep<'_, D> {
    /// The move up to the stop, and from there along with the obstacle, so that the two end in touch.
    fn until_carried_by(&self, obstacle: &Self, stop: &TimeOfImpact<D>) -> Twist<D> {
        let (own, fraction) = (stop.cut(self.delta), stop.fraction);
        let rest = obstacle.delta * (1.0 - fraction);
        let arm =
            obstacle.body.state.offset_to(&self.body.state) + own.linear - obstacle.delta.linear * fraction;
        // A ball's spin carries nothing round with it.
        let turn = if obstacle.body.extent.is_ball { D::Angular::ZERO } else { rest.angular };
        let carried = rest.linear + D::Rotation::from_turn(turn).rotate(arm) - arm;
        Twist::new(own.linear + carried * self.body.params.locks.free_linear, own.angular)
    }
}
