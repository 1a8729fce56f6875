//! Sweeps the bodies that ask for continuous collision against other bodies that move or sleep.

use std::ops::ControlFlow;

use impetus_base::Workers;
use impetus_geometry::{Aabb, Linear, Rotation};

use super::path::{Sweep, TimeOfImpact};
use crate::broad_phase::Partition;
use crate::contact::interaction;
use crate::{BodyId, Mechanics, Mode, Twist, World};

#[derive(Default)]
pub(crate) struct Movers<D: Mechanics> {
    /// By body id: the move in this step. All zero between steps.
    deltas: Vec<Twist<D>>,
    /// Bodies that leave their place in the tree, with the bounds of their whole paths.
    fast: Vec<(Aabb<D>, BodyId)>,
    /// The solver's slots of the continuous bodies, each with the move that it is left with.
    continuous: Vec<(usize, Twist<D>)>,
}

impl<D: Mechanics> World<D> {
    /// A sleeping body is not swept, so a fast paddle wakes the continuous ones in its way.
    pub(crate) fn wake_in_way_of(&mut self, kinematic: BodyId, dt: f32) {
        let path = Sweep { body: &self.bodies[kinematic], delta: self.bodies[kinematic].state.velocity * dt };
        if !path.is_fast() {
            return;
        }
        let mut sleepers = smallvec::SmallVec::<[BodyId; 16]>::new();
        self.broad_phase.tree(Partition::Movable).query(&path.bounds(), None, |item| {
            let (id, role) = (BodyId(item), self.graph.roles[BodyId(item)]);
            sleepers.extend(
                (role.mode.is_rigid() && !role.is_active() && self.bodies[id].params.continuous)
                    .then_some(id),
            );
            ControlFlow::Continue(())
        });
        sleepers.sort_unstable();
        sleepers.into_iter().for_each(|id| self.wake(id));
    }

    pub(crate) fn sweep_continuous_bodies(&mut self, dt: f32, workers: &mut Workers) {
        let mut movers = std::mem::take(&mut self.scratch.movers);
        self.list_movers(dt, &mut movers);
        let Movers { deltas, fast, continuous } = &mut movers;
        workers.for_each_chunk(continuous, 8, |_, continuous| {
            for (slot, delta) in continuous {
                *delta = self.allowed_move(self.scratch.plan.bodies[*slot], deltas, fast);
            }
        });
        for &(slot, delta) in continuous.iter() {
            self.scratch.solver_bodies.states[slot].delta = D::pack(delta);
        }
        self.graph.active.iter().for_each(|id| deltas[id.index()] = Twist::ZERO);
        self.scratch.movers = movers;
    }

    fn list_movers(&self, dt: f32, Movers { deltas, fast, continuous }: &mut Movers<D>) {
        deltas.resize(self.bodies.id_count(), Twist::ZERO);
        fast.clear();
        continuous.clear();
        let mut note = |id: BodyId, delta| {
            let path = Sweep { body: &self.bodies[id], delta };
            deltas[id.index()] = delta;
            if !path.body.state.fat_bounds.contains(&path.bounds()) && path.is_fast() {
                fast.push((path.bounds(), id));
            }
        };
        for slot in self.scratch.plan.rigid_slots.clone().map(|slot| slot as usize) {
            let (id, (_, delta)) = (self.scratch.plan.bodies[slot], self.scratch.solver_bodies.outcome(slot));
            if delta.is_finite() {
                note(id, delta);
                continuous.extend(self.bodies[id].params.continuous.then_some((slot, delta)));
            }
        }
        for &id in self.graph.active.iter().filter(|&&id| self.bodies.mode(id) == Mode::Kinematic) {
            note(id, self.bodies[id].state.velocity * dt);
        }
    }

    fn allowed_move(&self, id: BodyId, deltas: &[Twist<D>], fast: &[(Aabb<D>, BodyId)]) -> Twist<D> {
        let path_of = |id: BodyId| Sweep { body: &self.bodies[id], delta: deltas[id.index()] };
        let (path, mut first) = (path_of(id), None);
        let mut meet = |other: BodyId| {
            let theirs = path_of(other);
            if other == id || !interaction(path.body, theirs.body).is_some_and(|[pushed, _]| pushed) {
                return;
            }
            // Two that both stop must agree on when.
            let stop = if theirs.stops_too() && other < id {
                theirs.meets(&path, other).map(|stop| TimeOfImpact {
                    normal: -stop.normal,
                    lift: 0.0,
                    ..stop
                })
            } else {
                path.meets(&theirs, other)
            };
            first = TimeOfImpact::earlier(first, stop);
        };
        let bounds = path.bounds();
        if path.is_fast() {
            self.broad_phase.tree(Partition::Movable).query(&bounds, None, |item| {
                meet(BodyId(item));
                ControlFlow::Continue(())
            });
        }
        fast.iter().filter(|(swept, _)| swept.overlaps(&bounds)).for_each(|&(_, other)| meet(other));
        first.map_or(path.delta, |stop| path.until_carried_by(&path_of(stop.obstacle), &stop))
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
