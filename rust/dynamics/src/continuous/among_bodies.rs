//! Sweeps the bodies that ask for continuous collision against other bodies that move or sleep.

use std::ops::ControlFlow;

use impetus_base::Workers;
use impetus_geometry::{Aabb, Linear, Rotation, StaticTree};

use super::path::{Sweep, TimeOfImpact};
use crate::body::{Mode, Motion, interaction};
use crate::broad_phase::Partition;
use crate::core::{BodyId, Mechanics, Twist};
use crate::solver::Solver;
use crate::view::View;

/// No step depends on what an earlier one left here.
#[derive(Default)]
pub(crate) struct Continuous<D: Mechanics> {
    /// By body id: the move in this step. All zero between steps.
    deltas: Vec<Twist<D>>,
    /// The bodies that leave their place in the tree, and the bounds of their whole paths.
    fast: Vec<BodyId>,
    paths: Vec<Aabb<D>>,
    /// The solver's slots of the continuous bodies, in order, each with its move if that was cut short.
    cuts: Vec<(usize, Option<Twist<D>>)>,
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
        self.cuts.clear();
        if !solver.has_continuous_body() {
            return;
        }
        self.list_movers(view, solver, dt);
        let paths = (!self.paths.is_empty()).then(|| StaticTree::new(&self.paths));
        let movers = Movers { view, deltas: &self.deltas, fast: &self.fast, paths };
        workers.for_each_chunk(&mut self.cuts, 8, |_, cuts| {
            cuts.iter_mut().for_each(|(slot, cut)| *cut = movers.allowed_move(solver.plan().bodies()[*slot]));
        });
        view.graph.awake_bodies().iter().for_each(|id| self.deltas[id.index()] = Twist::ZERO);
    }

    /// What is left of the motion of the continuous body in a slot.
    pub fn cut(&self, slot: usize, motion: Motion<D>) -> Motion<D> {
        let found = self.cuts.binary_search_by_key(&slot, |&(slot, _)| slot).ok();
        let cut = found.and_then(|place| self.cuts[place].1);
        cut.map_or(motion, |delta| Motion { delta, correction: D::Angular::ZERO, ..motion })
    }

    fn list_movers(&mut self, view: View<D>, solver: &Solver<D>, dt: f32) {
        self.deltas.resize(view.bodies.id_count(), Twist::ZERO);
        self.fast.clear();
        self.paths.clear();
        let mut note = |id: BodyId, delta| {
            let path = Sweep { body: &view.bodies[id], delta };
            self.deltas[id.index()] = delta;
            if !path.body.state.fat_bounds.contains(&path.bounds()) && path.is_fast() {
                self.fast.push(id);
                self.paths.push(path.bounds());
            }
        };
        for slot in solver.plan().rigid_slots() {
            let (id, delta) = (solver.plan().bodies()[slot], solver.outcome(slot, dt).motion.total());
            if delta.is_finite() {
                note(id, delta);
                self.cuts.extend(view.bodies[id].params.continuous.then_some((slot, None)));
            }
        }
        for &id in
            view.graph.awake_unsolved_bodies().iter().filter(|&&id| view.bodies.mode(id) == Mode::Kinematic)
        {
            note(id, view.bodies[id].state.velocity * dt);
        }
    }
}

/// The moves of one step.
struct Movers<'a, D: Mechanics> {
    view: View<'a, D>,
    deltas: &'a [Twist<D>],
    fast: &'a [BodyId],
    paths: Option<StaticTree<D>>,
}

impl<D: Mechanics> Movers<'_, D> {
    fn allowed_move(&self, id: BodyId) -> Option<Twist<D>> {
        let bodies = self.view.bodies;
        let path_of = |id: BodyId| Sweep { body: &bodies[id], delta: self.deltas[id.index()] };
        let (path, mut first) = (path_of(id), None);
        let mut meet = |other: BodyId| {
            let theirs = path_of(other);
            if other != id && interaction(path.body, theirs.body).is_some_and(|[pushed, _]| pushed) {
                // Two that both stop must agree on when.
                let stop = if theirs.stops_too() && bodies.serial(other) < bodies.serial(id) {
                    theirs.meets(&path, other).map(|stop| TimeOfImpact {
                        normal: -stop.normal,
                        lift: 0.0,
                        ..stop
                    })
                } else {
                    path.meets(&theirs, other)
                };
                first = TimeOfImpact::earlier(first, stop);
            }
            ControlFlow::Continue(())
        };
        let bounds = path.bounds();
        if path.is_fast() {
            self.view.broad_phase.tree(Partition::Movable).query(&bounds, None, |item| meet(BodyId(item)));
        }
        if let Some(paths) = &self.paths {
            paths.query(&bounds, |index| meet(self.fast[index as usize]));
        }
        first.map(|stop| path.until_carried_by(&path_of(stop.obstacle), &stop))
    }
}

impl<D: Mechanics> Sweep<'_, D> {
    fn stops_too(&self) -> bool {
        self.body.params.continuous && self.body.mode().is_rigid() && self.is_fast()
    }

    /// The move up to the stop, and from there along with the obstacle, so that the two end in touch.
    fn until_carried_by(&self, obstacle: &Self, stop: &TimeOfImpact<D>) -> Twist<D> {
        let (own, fraction) = (stop.cut(self.delta), stop.fraction);
        if obstacle.stops_too() && self.is_fast() {
            return own;
        }
        let rest = obstacle.delta * (1.0 - fraction);
        let arm =
            obstacle.body.state.offset_to(&self.body.state) + own.linear - obstacle.delta.linear * fraction;
        // A ball's spin carries nothing round with it.
        let turn = if obstacle.body.extent.is_ball { D::Angular::ZERO } else { rest.angular };
        let carried = rest.linear + D::Rotation::from_turn(turn).rotate(arm) - arm;
        Twist::new(own.linear + carried * self.body.params.locks.free_linear, own.angular)
    }
}
