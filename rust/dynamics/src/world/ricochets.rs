//! The rest of the step of the bodies that sweeps have stopped, and of those that they strike.
//!
//! Each first flies as far as it can by itself, in parallel. Impacts that several bodies share follow, earliest first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use impetus_base::{InstructionSet, Workers};

use super::World;
use super::view::view;
use crate::body::State;
use crate::contact::Blow;
use crate::continuous::{Flight, Flights, Sky, Strike};
use crate::core::{BodyId, JointId, Mechanics, Twist};
use crate::solver::{Setting, StrikeSolver};

const GRAIN: usize = 4;

/// The work of one thread on some flights.
#[derive(Default)]
struct Block<D: Mechanics> {
    solver: StrikeSolver<D>,
    ends: Vec<(Flight<D>, State<D>)>,
    blows: Vec<Blow<D>>,
}

/// Nothing here outlives a step.
#[derive(Default)]
pub(super) struct Ricochets<D: Mechanics> {
    flights: Flights<D>,
    blocks: Vec<Block<D>>,
    solver: StrikeSolver<D>,
    /// The bits of the seconds that are left, the body's serial number, and the place of its flight.
    queue: BinaryHeap<(u32, Reverse<u64>, usize)>,
    pub blows: Vec<Blow<D>>,
    /// Those that blows have loaded.
    pub joints: Vec<JointId>,
}

/// What the step is run with.
#[derive(Clone, Copy)]
struct Pace(f32, InstructionSet);

/// Borrows field by field, like [`view`].
macro_rules! setting {
    ($world:expr, $pace:expr) => {
        Setting {
            bodies: &$world.bodies,
            joints: &$world.joints,
            settings: &$world.settings,
            dt: $pace.0,
            instruction_set: $pace.1,
        }
    };
}

macro_rules! sky {
    ($world:expr, $pace:expr) => {
        Sky {
            view: view!($world),
            setting: setting!($world, $pace),
            flights: &$world.ricochets.flights,
            characters: &$world.characters.ids,
        }
    };
}

impl<D: Mechanics> World<D> {
    /// Once all bodies have moved.
    pub(super) fn ricochet(&mut self, dt: f32, instruction_set: InstructionSet, workers: &mut Workers) {
        let Ricochets { flights, blows, joints, .. } = &mut self.ricochets;
        blows.clear();
        joints.clear();
        if !flights.begin(&mut self.moves.departures, &self.bodies, dt) {
            return;
        }
        let (pace, awake) = (Pace(dt, instruction_set), self.graph.awake_bodies().len());

        self.fly_apart(pace, workers);
        while let Some((bits, _, place)) = self.ricochets.queue.pop() {
            let flight = &self.ricochets.flights.list[place];
            if flight.seconds_left().map(f32::to_bits) == Some(bits) {
                self.broad_phase.commit();
                if flight.is_blocked() { self.strike(place, pace) } else { self.fly_on(place, pace) }
            }
        }

        for flight in self.ricochets.flights.list.iter().filter(|flight| flight.was_held) {
            self.bodies[flight.id].finish_step(&self.settings, dt);
        }
        self.count_as_stepped(awake);
        if self.areas.any_seekers() {
            let flights = self.ricochets.flights.list.iter();
            self.areas.bend_flights(flights.map(|flight| (flight.id, &flight.bends[..])), &self.bodies);
        }
    }

    fn fly_apart(&mut self, pace: Pace, workers: &mut Workers) {
        self.broad_phase.commit();
        let (mut blocks, sky) = (std::mem::take(&mut self.ricochets.blocks), sky!(self, pace));
        let done = workers.collect(sky.flights.list.len(), GRAIN, &mut blocks, |range, block| {
            for mut flight in sky.flights.list[range].iter().cloned() {
                let state = flight.fly(sky, &mut block.solver, &mut block.blows);
                block.ends.push((flight, state));
            }
        });
        done.iter_mut().for_each(|block| self.ricochets.blows.append(&mut block.blows));
        for (place, (flight, state)) in done.iter_mut().flat_map(|block| block.ends.drain(..)).enumerate() {
            self.land(place, flight, state, pace.0);
        }
        self.ricochets.blocks = blocks;
    }

    fn fly_on(&mut self, place: usize, pace: Pace) {
        let mut flight = self.ricochets.flights.list[place].clone();
        let state = flight.fly(sky!(self, pace), &mut self.ricochets.solver, &mut self.ricochets.blows);
        self.land(place, flight, state, pace.0);
        self.cover_way(place, pace.0);
    }

    /// Those that fly later must find it wherever it is on its last leg.
    fn cover_way(&mut self, place: usize, dt: f32) {
        let id = self.ricochets.flights.list[place].id;
        let body = &mut self.bodies[id];
        let way = self.ricochets.flights.way_of(id, body, dt);
        if !body.state.fat_bounds.contains(&way) {
            body.state.fat_bounds = body.state.fat_bounds.union(&way);
            self.broad_phase.update(id, body);
        }
    }

    /// Puts a body where its flight has got to.
    fn land(&mut self, place: usize, flight: Flight<D>, state: State<D>, dt: f32) {
        let body = &mut self.bodies[flight.id];
        body.state = state;
        if body.update_bounds(body.travel(&self.settings.environment, dt)) {
            self.broad_phase.update(flight.id, body);
        }
        let turn =
            flight.seconds_left().map(|left| (left.to_bits(), Reverse(self.bodies.serial(flight.id)), place));
        self.ricochets.queue.extend(turn);
        self.ricochets.flights.list[place] = flight;
    }

    fn strike(&mut self, place: usize, pace: Pace) {
        let (sky, first_blow) = (sky!(self, pace), self.ricochets.blows.len());
        let strike = Strike::shared(sky, &sky.flights.list[place]);
        let Some(outcome) = strike.solve(sky, &mut self.ricochets.solver, &mut self.ricochets.blows) else {
            return self.steer(place, pace, |flight, _, _| flight.miss());
        };
        for (party, change) in outcome.changes.iter().enumerate() {
            if party == 0 || change.velocity != Twist::ZERO {
                self.wake(change.id);
                let velocity = self.bodies[change.id].state.velocity;
                let place = self.ricochets.flights.place_of(change.id, velocity, pace.0);
                self.steer(place, pace, |flight, setting, state| {
                    flight.turn(setting, state, &outcome, party)
                });
            }
        }
        for (id, load) in outcome.loads {
            self.joints.add_load(id, load);
            self.ricochets.joints.push(id);
        }
        for blow in self.ricochets.blows[first_blow..].iter().filter(|blow| blow.pair.overload > 0.0) {
            self.contacts.give_way(&blow.pair);
        }
    }

    fn steer(
        &mut self,
        place: usize,
        pace: Pace,
        change: impl FnOnce(&mut Flight<D>, Setting<D>, &mut State<D>),
    ) {
        let mut flight = self.ricochets.flights.list[place].clone();
        let mut state = self.bodies[flight.id].state;
        change(&mut flight, setting!(self, pace), &mut state);
        self.land(place, flight, state, pace.0);
        self.cover_way(place, pace.0);
    }

    /// The host must hear of the bodies that blows have woken, which come after so many in the awake set.
    fn count_as_stepped(&mut self, awake: usize) {
        let woken = &self.graph.awake_bodies()[awake..];
        if !woken.is_empty() {
            let reports = |&&id: &&BodyId| self.bodies[id].params.max_contacts_reported > 0;
            self.moves.reporters.extend(woken.iter().filter(reports));
            let mut stepped = [self.graph.stepped(), woken].concat();
            self.bodies.sort_by_serial(&mut stepped);
            self.graph.set_stepped(stepped.into_iter());
        }
    }
}
