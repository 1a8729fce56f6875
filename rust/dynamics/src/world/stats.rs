//! Counts and timings of the last step. They never feed back into the simulation.

use std::time::{Duration, Instant};

use impetus_base::Sharing;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    BroadPhase,
    SoftBodies,
    NarrowPhase,
    Plan,
    Solve,
    Move,
    Events,
    /// Overlaps, overrides and attractors.
    Areas,
    Islands,
}

impl Phase {
    pub const ALL: [Self; 9] = [
        Self::BroadPhase,
        Self::SoftBodies,
        Self::NarrowPhase,
        Self::Plan,
        Self::Solve,
        Self::Move,
        Self::Events,
        Self::Areas,
        Self::Islands,
    ];
}

#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub bodies: usize,
    pub awake_bodies: usize,
    /// Pairs of bodies whose bounds are near.
    pub pairs: usize,
    /// Whether more were near than a world may have.
    pub crowded: bool,
    /// Manifolds that were solved.
    pub manifolds: usize,
    /// Awake islands, when they were last counted.
    pub islands: usize,
    pub colours: usize,
    pub sharing: Sharing,
    times: [Duration; Phase::ALL.len()],
}

impl Stats {
    pub fn time(&self, phase: Phase) -> Duration {
        self.times[phase as usize]
    }

    pub fn step_time(&self) -> Duration {
        self.times.iter().sum()
    }

    pub(crate) fn start_clock(&mut self) -> Instant {
        self.times = Default::default();
        Instant::now()
    }

    /// Books the time since `clock` to `phase`, and restarts the clock.
    pub(crate) fn lap(&mut self, phase: Phase, clock: &mut Instant) {
        let started = std::mem::replace(clock, Instant::now());
        self.times[phase as usize] += *clock - started;
    }
}
