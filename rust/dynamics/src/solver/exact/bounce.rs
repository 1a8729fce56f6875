//! Restitution: the impacts of a step, one after another, each at its own time.
//!
//! An impact takes in what cannot give way: joints, and touching contacts that do not bounce. A bouncy contact that
//! is not closing is left out, and has an impact of its own afterwards, as in Newton's cradle. By Poisson's rule the
//! impulse λ that stops the closing is followed by at least e λ, with friction in both. That never adds energy.
//!
//! Times are shares of the step. The solved velocity v of a body is that of the middle of the step, so its true
//! velocity at the time t is v + (t − ½) a dt. That is what a bounce reflects, so it keeps the energy under gravity.
//! An impulse at t moves a body by (1 − t) Δv dt. A step may end with a body a little inside another, and that
//! impact then has a time before zero.
//!
//! The contacts were found along the line on which a body set out. Once it has left that line, those that are still
//! far, or that it will pass well to the side, are only planes that it may never meet. They are dropped, and the sweeps
//! find what it does meet. For a *shot*, the whole rest of its step is left to them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use impetus_geometry::Linear;

use super::newton::{Newton, Scale};
use super::system::{Bound, Gap, Member, Row, System, SystemBody};
use crate::core::tuning::{IMPACT_FALL_STEPS, REST_GAP, SLOP_PER_MARGIN, SWEEP_DEPTH};
use crate::core::{Mechanics, Twist};

/// The most constraints in one impact. Bodies beyond them feel it afterwards, without a bounce.
const MAX_CLUSTER: usize = 32;
/// An impact with more is one in a heap, which takes most of its energy. It gets a few sweeps, and no direct solve.
const MAX_EXACT_CLUSTER: usize = 12;
const HEAP_SWEEPS: usize = 4;
/// What a direct solve costs, in sweeps.
const DIRECT_SWEEPS: usize = 32;
/// Visits to constraints that an island may spend on its impacts, and more for each of its constraints. What is
/// left over does not bounce.
const BUDGET: usize = 4096;
const BUDGET_PER_MEMBER: usize = 4;
/// Sweeps before an impact is solved directly.
const MAX_SWEEPS: usize = 16;
/// The error that may be left, as a share of the closing speed. Also the share of the step within which impacts
/// are simultaneous.
const PRECISION: f32 = 1e-4;
/// An overlap that would have begun before this time is not from the last move.
const EARLIEST: f32 = -0.5;

/// A body without its impacts. The system holds what those have added to its velocity.
pub(super) struct Flight<D: Mechanics> {
    pub velocity: Twist<D>,
    /// Σ t Δv: how far its move falls short of its final velocity.
    pub lag: Twist<D>,
    /// What impacts had added before the present one.
    added: Twist<D>,
}

/// A row without the impacts.
#[derive(Clone, Copy, Default)]
struct Course {
    speed: f32,
    /// The speed that it gains in the step.
    gain: f32,
    /// The impulse of all impacts.
    total: f32,
}

#[derive(Default)]
pub(super) struct Bounces<D: Mechanics> {
    flights: Vec<Flight<D>>,
    courses: Vec<Course>,
    /// By block: its bound while it takes part.
    bounds: Vec<Bound>,
    /// Each pushed body with each of its members, in order.
    edges: Vec<(usize, usize)>,
    /// By member: the time of its next impact. Entries of the queue that disagree are out of date.
    times: Vec<Option<Time>>,
    /// By member.
    pub is_dropped: Vec<bool>,
    queue: BinaryHeap<Reverse<(Time, usize)>>,
    cluster: Vec<usize>,
    /// The pushed bodies of the cluster.
    touched: Vec<usize>,
    budget: usize,
}

impl<D: Mechanics> Bounces<D> {
    /// Leaves the system with the velocity that impacts add to each body, and their impulse in each row. Returns the
    /// time that it has got to.
    pub fn run(&mut self, system: &mut System<D>, newton: &mut Newton, scale: Scale, is_shot: bool) -> f32 {
        let is_shot = is_shot && system.members.iter().all(|member| member.limit.is_none());
        let end = self.run_through([EARLIEST, 1.0], system, newton, scale, is_shot);
        self.finish(system);
        end
    }

    /// Likewise for a single instant. No solve follows, so it also stops what closes too slowly to bounce.
    pub fn strike(&mut self, system: &mut System<D>, newton: &mut Newton, scale: Scale) {
        system.blocks.iter_mut().filter_map(|block| block.gap.as_mut()).for_each(|gap| gap.is_held = false);
        self.run_through([0.0; 2], system, newton, scale, false);
        system.members.iter_mut().for_each(|member| member.restitution = 0.0);
        let closes = |point: Approach| point.touches(0.0) && point.speed < -PRECISION * scale.speed;
        let first =
            (0..system.members.len()).find(|&member| self.points(system, member, scale.dt).any(closes));
        if let Some(first) = first {
            self.gather_cluster(system, first, 0.0, scale.dt);
            self.collide(system, newton, 0.0, scale);
        }
        self.finish(system);
    }

    pub fn of_rigid<'a>(
        &'a self,
        system: &'a System<D>,
    ) -> impl Iterator<Item = (&'a SystemBody<D>, &'a Flight<D>)> {
        system.bodies.iter().zip(&self.flights).filter(|(body, _)| body.is_rigid)
    }

    fn finish(&self, system: &mut System<D>) {
        system.rows.iter_mut().zip(&self.courses).for_each(|(row, course)| row.impulse = course.total);
    }

    fn run_through(
        &mut self,
        [start, mut end]: [f32; 2],
        system: &mut System<D>,
        newton: &mut Newton,
        scale: Scale,
        is_shot: bool,
    ) -> f32 {
        self.begin(system);
        (0..system.members.len()).for_each(|member| self.schedule(system, member, start, scale.dt));
        self.budget = BUDGET + BUDGET_PER_MEMBER * system.members.len();
        while let Some(Reverse((due, member))) = self.queue.pop() {
            let time = due.get();
            if self.budget == 0
                || time > end + PRECISION
                || self.times[member].take_if(|known| *known == due).is_none()
            {
                continue;
            }
            self.gather_cluster(system, member, time, scale.dt);
            self.collide(system, newton, time, scale);
            let has_strayed = |body: &SystemBody<D>| {
                body.velocity.linear.length() * (1.0 - time) * scale.dt > body.data.slop / SLOP_PER_MARGIN
            };
            if is_shot && system.bodies.iter().any(has_strayed) {
                end = time.max(0.0);
            }
            for place in 0..self.touched.len() {
                let body = self.touched[place];
                let (flight, added) = (&mut self.flights[body], system.bodies[body].velocity);
                flight.lag += (added - std::mem::replace(&mut flight.added, added)) * time;
            }
            for place in 0..self.touched.len() {
                self.drop_far_contacts(system, self.touched[place], time, scale.dt);
                for edge in self.edges_of(self.touched[place]) {
                    self.schedule(system, self.edges[edge].1, time, scale.dt);
                    self.budget = self.budget.saturating_sub(1);
                }
            }
        }
        end
    }

    /// If impacts have taken a body without joints well off its line.
    fn drop_far_contacts(&mut self, system: &System<D>, body: usize, time: f32, dt: f32) {
        let (SystemBody { velocity, data, .. }, edges) = (&system.bodies[body], self.edges_of(body));
        let reach = SWEEP_DEPTH * data.radius / dt;
        if (*velocity - self.flights[body].lag).linear.length() > reach
            && self.edges[edges.clone()].iter().all(|&(_, member)| system.members[member].arms.is_none())
        {
            let change = velocity.linear.length();
            let is_far = |point: Approach| {
                // Nor does it meet a near one where that was found, if it goes far to the side meanwhile.
                let (gap, course) = (point.gap(time), &self.courses[system.blocks[point.block].rows.start]);
                let is_aside = gap > point.margin() && gap * change > reach * point.speed.abs();
                // One that was made ahead, for a later time, is of a place where the body now never is.
                let first_gap = system.blocks[point.block].gap.map_or(0.0, |gap| gap.separation / dt);
                let is_moot = first_gap > point.margin()
                    && course.speed < 0.0
                    && (first_gap + time * course.speed) * change > point.margin() * course.speed.abs();
                gap > reach || is_aside || (is_moot && !point.touches(time))
            };
            let members = edges.clone().map(|edge| self.edges[edge].1);
            let far = members.filter(|&member| self.points(system, member, dt).all(is_far));
            // What comes after one that is dropped may not come at all.
            let closing =
                far.flat_map(|member| self.points(system, member, dt)).filter(|point| point.speed < 0.0);
            let horizon = closing.fold(1.0, |first, point| (-point.start / point.speed).min(first));
            let is_later = |point: Approach| {
                horizon < 1.0 && point.gap(time) > point.margin() && point.gap(horizon) > 0.0
            };
            for edge in edges {
                let member = self.edges[edge].1;
                let is_far = self.points(system, member, dt).all(|point| is_far(point) || is_later(point));
                self.is_dropped[member] |= is_far && system.members[member].overload().is_none();
            }
        }
    }

    fn begin(&mut self, system: &mut System<D>) {
        self.courses.clear();
        self.bounds.clear();
        self.edges.clear();
        for (index, member) in system.members.iter().enumerate() {
            self.edges.extend(system.pushed_by(index).map(|body| (body, index)));
            for block in &system.blocks[member.blocks.clone()] {
                let first = &system.rows[block.rows.start];
                // A spring has no time to act, and a limit that bears no load has room.
                let is_slack =
                    matches!(block.bound, Bound::Interval([0.0, _] | [_, 0.0])) && first.impulse == 0.0;
                let is_idle = member.arms.is_some() && (first.compliance > 0.0 || is_slack);
                self.bounds.push(if is_idle { Bound::Ball(0.0) } else { block.bound });
                self.courses.extend(block.rows.clone().map(|row| {
                    let speed = system.speed(index, row);
                    let (speed, gain) = match block.gap {
                        _ if member.arms.is_some() => {
                            let Row { target, bias, .. } = system.rows[row];
                            (bias.map_or(0.0, |bias| speed - (target - bias)), 0.0)
                        }
                        None => (speed - system.rows[row].target, 0.0),
                        Some(Gap { is_held: true, .. }) => (speed.max(0.0), 0.0),
                        // It has no time of impact. In a wedge, the gains of both sides would contradict each other.
                        Some(Gap { separation, walk, .. }) if -separation > system.deepest_move(index) => {
                            (speed - walk, 0.0)
                        }
                        Some(Gap { walk, .. }) => {
                            let entering =
                                system.along(index, row, |body| D::unpack(&system.bodies[body].data.entry));
                            let fall = member.impact_threshold / IMPACT_FALL_STEPS;
                            (speed - walk, (speed - entering).max(-fall).min(fall))
                        }
                    };
                    Course { speed, gain, total: 0.0 }
                }));
            }
        }
        self.edges.sort_unstable();
        self.times.clear();
        self.times.resize(system.members.len(), None);
        self.is_dropped.clear();
        self.is_dropped.resize(system.members.len(), false);
        self.flights.clear();
        self.flights.extend(system.bodies.iter_mut().map(|body| Flight {
            velocity: std::mem::take(&mut body.velocity),
            lag: Twist::ZERO,
            added: Twist::ZERO,
        }));
    }

    fn edges_of(&self, body: usize) -> std::ops::Range<usize> {
        self.edges.partition_point(|edge| edge.0 < body)..self.edges.partition_point(|edge| edge.0 <= body)
    }

    /// The contact points of a member, as they move now. One that has given way or is dropped has none.
    fn points(&self, system: &System<D>, member: usize, dt: f32) -> impl Iterator<Item = Approach> {
        let blocks = system.members[member].blocks.clone();
        blocks
            .filter(move |_| system.members[member].overload().is_none() && !self.is_dropped[member])
            .filter_map(move |block| {
                let (gap, row) = (system.blocks[block].gap?, system.blocks[block].rows.start);
                let lag = system.along(member, row, |body| self.flights[body].lag);
                Some(Approach {
                    block,
                    start: if gap.is_held { 0.0 } else { gap.separation / dt + gap.walk } - lag,
                    speed: self.courses[row].speed + system.speed(member, row),
                    gain: self.courses[row].gain,
                    tolerance: gap.tolerance / dt,
                })
            })
    }

    fn schedule(&mut self, system: &System<D>, member: usize, now: f32, dt: f32) {
        let threshold = system.members[member].impact_threshold;
        let deepest = system.deepest_move(member) / dt;
        let times = self.points(system, member, dt).filter_map(|point| {
            let time = (-point.start / point.speed).max(now).max(deepest / point.speed);
            (point.speed < 0.0 && time <= 1.0 && point.true_speed(time) < -threshold).then(|| Time::new(time))
        });
        let time = times.min();
        if std::mem::replace(&mut self.times[member], time) != time {
            self.queue.extend(time.map(|time| Reverse((time, member))));
        }
    }

    /// Finds all that takes part in the impact of `first`.
    fn gather_cluster(&mut self, system: &System<D>, first: usize, time: f32, dt: f32) {
        self.cluster.clear();
        self.touched.clear();
        self.cluster.push(first);
        let mut next = 0;
        while let Some(&member) = self.cluster.get(next) {
            next += 1;
            for body in system.pushed_by(member) {
                if self.touched.contains(&body) {
                    continue;
                }
                self.touched.push(body);
                for edge in self.edges_of(body) {
                    let other = self.edges[edge].1;
                    let has_room = self.cluster.len() < MAX_CLUSTER && !self.cluster.contains(&other);
                    if has_room && self.takes_part(system, other, time, dt) {
                        self.cluster.push(other);
                    }
                }
            }
        }
    }

    fn takes_part(&self, system: &System<D>, index: usize, time: f32, dt: f32) -> bool {
        let member = &system.members[index];
        let resists =
            |point: &Approach| member.restitution == 0.0 || point.true_speed(time) < -member.impact_threshold;
        member.arms.is_some()
            || self.points(system, index, dt).any(|point| point.touches(time) && resists(&point))
    }

    /// Compression, and then expansion.
    fn collide(&mut self, system: &mut System<D>, newton: &mut Newton, time: f32, scale: Scale) {
        let mut speed = 0.0_f32;
        for &member in &self.cluster {
            for row in system.rows_of(member) {
                let (row, course) = (&mut system.rows[row], &self.courses[row]);
                (row.target, row.impulse) = (-course.speed - course.gain * (time - 0.5), 0.0);
            }
            system.members[member]
                .blocks
                .clone()
                .for_each(|block| system.blocks[block].bound = self.bounds[block]);
            let points: smallvec::SmallVec<[Approach; 4]> = self.points(system, member, scale.dt).collect();
            let Member { restitution, impact_threshold, .. } = system.members[member];
            for point in points {
                let parts = restitution > 0.0 && point.true_speed(time) > impact_threshold;
                if point.touches(time) && !parts {
                    speed = speed.max(-point.true_speed(time));
                } else {
                    system.blocks[point.block].bound = Bound::Interval([0.0; 2]);
                }
            }
        }
        self.touched
            .iter()
            .for_each(|&body| system.bodies[body].held_spin = -self.flights[body].velocity.angular);
        let scale = Scale { speed, tolerance: PRECISION * speed, ..scale };
        self.solve(system, newton, scale);
        while system.break_weakest(&self.cluster, |row| self.courses[row].total) {
            self.solve(system, newton, scale);
        }
        self.add_up(system);

        let mut bounces = false;
        for &member in &self.cluster {
            let gave_way = system.members[member].overload().is_some();
            let restitution = if gave_way { 0.0 } else { system.members[member].restitution };
            for block in system.members[member].blocks.clone() {
                if gave_way {
                    system.blocks[block].bound = Bound::Ball(0.0);
                }
                for row in system.blocks[block].rows.clone() {
                    let stopping = std::mem::take(&mut system.rows[row].impulse);
                    if system.blocks[block].gap.is_some() && restitution * stopping > 0.0 {
                        system.blocks[block].bound = Bound::Interval([restitution * stopping, f32::INFINITY]);
                        system.set_impulse(member, row, restitution * stopping);
                        bounces = true;
                    }
                }
            }
        }
        if bounces {
            self.solve(system, newton, scale);
            self.add_up(system);
        }
    }

    fn solve(&mut self, system: &mut System<D>, newton: &mut Newton, scale: Scale) {
        let is_exact = self.cluster.len() <= MAX_EXACT_CLUSTER;
        let most = if is_exact { MAX_SWEEPS } else { HEAP_SWEEPS };
        let mut sweeps = (1..=most).find(|_| system.sweep(&self.cluster) <= scale.tolerance);
        if sweeps.is_none() && is_exact {
            newton.solve(system, &self.cluster, scale);
            sweeps = Some(most + DIRECT_SWEEPS);
        }
        self.budget = self.budget.saturating_sub(sweeps.unwrap_or(most) * self.cluster.len());
    }

    /// A joint's bounds are for the whole step, so what it has passed is taken off them.
    fn add_up(&mut self, system: &mut System<D>) {
        let joints =
            self.cluster.iter().map(|&member| &system.members[member]).filter(|member| member.arms.is_some());
        for block in joints.flat_map(|member| member.blocks.clone()) {
            let rows = &system.rows[system.blocks[block].rows.clone()];
            self.bounds[block] = match self.bounds[block] {
                Bound::Interval([least, most]) => {
                    let used = rows[0].impulse;
                    Bound::Interval([(least - used.min(0.0)).min(0.0), (most - used.max(0.0)).max(0.0)])
                }
                Bound::Ball(most) => Bound::Ball(
                    (most - rows.iter().map(|row| row.impulse * row.impulse).sum::<f32>().sqrt()).max(0.0),
                ),
                other => other,
            };
            system.blocks[block].bound = self.bounds[block];
        }
        for row in self.cluster.iter().flat_map(|&member| system.rows_of(member)) {
            self.courses[row].total += system.rows[row].impulse;
        }
    }
}

/// A float's bits, made to order as it does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Time(i32);

impl Time {
    fn new(time: f32) -> Self {
        Self(time.abs().to_bits() as i32 * if time < 0.0 { -1 } else { 1 })
    }

    fn get(self) -> f32 {
        f32::from_bits(self.0.unsigned_abs()).copysign(self.0 as f32)
    }
}

/// A contact point, whose separation at the time t is (start + t · speed) dt.
#[derive(Clone, Copy)]
struct Approach {
    block: usize,
    start: f32,
    speed: f32,
    gain: f32,
    tolerance: f32,
}

impl Approach {
    /// The contact margin, as a speed.
    fn margin(&self) -> f32 {
        self.tolerance / (REST_GAP * SLOP_PER_MARGIN)
    }

    /// As a speed.
    fn gap(&self, time: f32) -> f32 {
        self.start + time * self.speed
    }

    fn touches(&self, time: f32) -> bool {
        self.gap(time) <= self.tolerance + PRECISION * self.speed.abs()
    }

    fn true_speed(&self, time: f32) -> f32 {
        self.speed + self.gain * (time - 0.5)
    }
}
