//! The work on single islands that sweeps over batches cannot do: direct solves, and bounces.
//!
//! The batches describe their constraints as plain rows, and take the impulses back. So a constraint is defined
//! in one place only.

mod bounce;
mod breaking;
mod cholesky;
mod newton;
mod system;

use impetus_base::{Isa, LANES};
use impetus_geometry::Linear;

use self::bounce::Bounces;
use self::newton::{Newton, Scale};
use self::system::SystemBody;
pub(super) use self::system::{Bound, Gap, Limit, Row, Sway, System};
use super::batch::{Batch, StepContext};
use super::bodies::GroupBodies;
use super::contact::ContactBatch;
use super::group::Group;
use super::island::{Goal, IslandState};
use super::joint::JointBatch;
use super::passes::Batches;
use crate::core::Mechanics;
use crate::core::tuning::MAX_LEVERAGE;

/// Where a constraint is, in an order that no other island affects.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Seat {
    island: u32,
    colour: u32,
    /// Of its first body.
    serial: u64,
    is_joint: bool,
    batch: u32,
    lane: u8,
}

/// A group, as far as the work on its single islands needs it.
pub(super) struct Table<'a, 'b, D: Mechanics, I: Isa> {
    pub group: &'a Group,
    pub bodies: &'a mut GroupBodies<'b, D>,
    pub contacts: &'a mut Batches<D, I, ContactBatch<D, I>>,
    pub joints: &'a mut Batches<D, I, JointBatch<D, I>>,
    /// Of the body in a slot.
    pub serial: &'a dyn Fn(u32) -> u64,
    pub context: &'a StepContext,
}

#[derive(Default)]
pub(super) struct Exact<D: Mechanics> {
    seats: Vec<Seat>,
    system: System<D>,
    /// By slot within the island: its number in the system.
    numbers: Vec<Option<usize>>,
    members: Vec<usize>,
    /// The impulses of the rows before a direct solve.
    before: Vec<f32>,
    newton: Newton,
    bounces: Bounces<D>,
    /// The impulses of bounces, each with its site. They wait until the batches have done their solves.
    bounced: Vec<(Seat, u8, f32)>,
}

impl<D: Mechanics> Exact<D> {
    /// Solves the live islands that are sparse, which are then no longer live. A new pull of joints
    /// brakes the spin of bodies, which adds no energy. In the move it only resists the correction.
    pub fn solve<I: Isa>(&mut self, table: &mut Table<D, I>, islands: &mut [IslandState], goal: Goal) {
        self.for_each_island(
            table,
            islands,
            |island| island.is_sparse,
            |exact, table, island, seats| {
                let Self { system, before, members, newton, .. } = exact;
                for body in system.bodies.iter_mut().filter(|body| body.is_rigid && goal == Goal::Move) {
                    body.held_spin = table.bodies.body_mut(body.slot).1.spin;
                }
                before.clear();
                before.extend(system.rows.iter().map(|row| row.impulse));
                members.clear();
                members.extend(0..seats.len());
                newton.solve(system, members, scale_of(island, goal, table.context.dt));

                if goal == Goal::Move {
                    shorten_correction(system, table.bodies, island, table.context);
                }
                for body in system.bodies.iter().filter(|body| body.is_rigid) {
                    *table.bodies.body_mut(body.slot).0 = D::pack(body.velocity);
                }
                for (member, &seat) in seats.iter().enumerate() {
                    for row in system.rows_of(member) {
                        table.add_impulse(
                            seat,
                            system.rows[row].site,
                            system.rows[row].impulse - before[row],
                        );
                    }
                }
                island.is_live = false;
            },
        );
    }

    /// Gives the bodies of the live islands the move and the velocity that their bounces leave them with.
    pub fn bounce<I: Isa>(&mut self, table: &mut Table<D, I>, islands: &mut [IslandState]) {
        self.for_each_island(
            table,
            islands,
            |_| true,
            |exact, table, island, seats| {
                let Self { system, bounces, newton, .. } = exact;
                let end = bounces.run(
                    system,
                    newton,
                    scale_of(island, Goal::Impacts, table.context.dt),
                    island.is_shot,
                );
                for (body, flight) in bounces.of_rigid(system) {
                    let (velocity, (moving, progress)) =
                        (flight.velocity + body.velocity, table.bodies.body_mut(body.slot));
                    let travel = velocity * end - flight.lag;
                    progress.unspent = 1.0 - end;
                    (*moving, progress.parked) = (D::pack(travel), D::pack(velocity));
                    progress.note_move(travel);
                }
                exact.note_bounces(table, seats);
            },
        );
    }

    /// Gives the bodies the velocity, and the batches the impulses, of the impact of all that touches now.
    pub fn strike<I: Isa>(&mut self, table: &mut Table<D, I>, islands: &mut [IslandState]) {
        self.for_each_island(
            table,
            islands,
            |_| true,
            |exact, table, island, seats| {
                let Self { system, bounces, newton, .. } = exact;
                bounces.strike(system, newton, scale_of(island, Goal::Impacts, table.context.dt));
                for (body, flight) in bounces.of_rigid(system) {
                    *table.bodies.body_mut(body.slot).0 = D::pack(flight.velocity + body.velocity);
                }
                exact.note_bounces(table, seats);
            },
        );
        self.report_bounces(table);
    }

    fn note_bounces<I: Isa>(&mut self, table: &mut Table<D, I>, seats: &[Seat]) {
        let Self { system, bounced, bounces, .. } = self;
        for (member, &seat) in seats.iter().enumerate() {
            let rows = system.rows[system.rows_of(member)].iter().filter(|row| row.impulse != 0.0);
            bounced.extend(rows.map(|row| (seat, row.site, row.impulse)));
            if let Some(overload) =
                system.members[member].overload().or(bounces.is_dropped[member].then_some(0.0))
            {
                table.contacts.batches[seat.batch as usize].give_way(seat.lane.into(), overload);
            }
        }
    }

    /// Adds the impulses of the bounces to those that the batches report.
    pub fn report_bounces<I: Isa>(&mut self, table: &mut Table<D, I>) {
        self.bounced.drain(..).for_each(|(seat, site, impulse)| table.add_impulse(seat, site, impulse));
    }

    /// Calls `work` with the system of each live island that is `wanted`.
    fn for_each_island<I: Isa>(
        &mut self,
        table: &mut Table<D, I>,
        islands: &mut [IslandState],
        wanted: impl Fn(&IslandState) -> bool,
        mut work: impl FnMut(&mut Self, &mut Table<D, I>, &mut IslandState, &[Seat]),
    ) {
        let (group, mut seats) = (table.group, std::mem::take(&mut self.seats));
        let contacts = table.contacts.live_lanes(&group.contact_lanes).map(|place| (false, place));
        let joints = table.joints.live_lanes(&group.joint_lanes).map(|place| (true, place));
        seats.clear();
        for (is_joint, (batch, lane)) in contacts.chain(joints) {
            let own = if is_joint { &group.joint_lanes } else { &group.contact_lanes }[batch * LANES + lane];
            if wanted(&islands[own.island as usize]) {
                let batches = |colour: &super::group::Colour| {
                    if is_joint { colour.joints.end } else { colour.contacts.end }
                };
                let colour = group.colours.partition_point(|colour| batches(colour) <= batch) as u32;
                let (serial, batch, lane) = ((table.serial)(own.slots[0]), batch as u32, lane as u8);
                seats.push(Seat { island: own.island, colour, serial, is_joint, batch, lane });
            }
        }
        seats.sort_unstable();
        for of_island in seats.chunk_by(|a, b| a.island == b.island) {
            self.describe(table, of_island);
            work(self, table, &mut islands[of_island[0].island as usize], of_island);
        }
        self.seats = seats;
    }

    fn describe<I: Isa>(&mut self, table: &mut Table<D, I>, seats: &[Seat]) {
        let (own, system) = (table.group.islands[seats[0].island as usize].slots.clone(), &mut self.system);
        system.clear();
        self.numbers.clear();
        self.numbers.resize(own.len(), None);
        for &Seat { is_joint, batch, lane, .. } in seats {
            let (batch, lane) = (batch as usize, usize::from(lane));
            let slots = if is_joint {
                table.joints.batches[batch].slots()
            } else {
                table.contacts.batches[batch].slots()
            };
            let mut number = |slot: u32, system: &mut System<D>| {
                let known = self.numbers.get_mut((slot as usize).wrapping_sub(own.start));
                let is_rigid = known.is_some();
                *known.unwrap_or(&mut None).get_or_insert_with(|| {
                    let (velocity, data) =
                        (table.bodies.velocity(slot), table.bodies.mass_data()[slot as usize]);
                    system.bodies.push(SystemBody {
                        slot,
                        is_rigid,
                        velocity,
                        held_spin: D::Angular::ZERO,
                        data,
                    });
                    system.bodies.len() - 1
                })
            };
            let bodies = slots.map(|side| number(side[lane], system));
            system.add_member(bodies);
            if is_joint {
                for (slot, jacobian) in table.joints.batches[batch].carriers(lane) {
                    let body = number(slot, system);
                    system.add_carrier(body, jacobian);
                }
                table.joints.batches[batch].describe(lane, system);
            } else {
                table.contacts.batches[batch].describe(lane, system);
            }
        }
    }
}

/// Rows that all but contradict each other are met only by a move so large that they no longer describe it. So the
/// correction keeps its direction, but no body's goes beyond some times the error that it is to undo. And since closing
/// gaps only takes energy from a move, the island's mass gains no more speed than that error, or a push, can give it.
fn shorten_correction<D: Mechanics>(
    system: &mut System<D>,
    bodies: &mut GroupBodies<D>,
    island: &IslandState,
    context: &StepContext,
) {
    let mut plain = |body: &SystemBody<D>| D::unpack(&bodies.body_mut(body.slot).1.parked);
    let [mut largest, mut mass, mut before, mut after] = [0.0_f32; 4];
    for body in system.bodies.iter().filter(|body| body.is_rigid) {
        largest = largest.max((body.velocity.linear - plain(body).linear).length());
        mass += body.data.mass;
        before += body.data.twice_energy(plain(body));
        after += body.data.mass * body.velocity.linear.length_squared();
    }
    let gain = (after / mass).sqrt() - (before / mass).sqrt();
    let within = |amount: f32, most: f32| if amount > most { most / amount } else { 1.0 };
    let share = within(largest, MAX_LEVERAGE * island.first_error + 2.0 * island.speed)
        .min(within(gain, island.first_error.max(context.push_speed())));
    for body in system.bodies.iter_mut().filter(|body| body.is_rigid && share < 1.0) {
        let plain = plain(body);
        body.velocity = plain + (body.velocity - plain) * share;
    }
}

fn scale_of(island: &IslandState, goal: Goal, dt: f32) -> Scale {
    let IslandState { mass, speed, .. } = *island;
    Scale { mass, speed, tolerance: island.tolerance(goal), dt, goal }
}

impl<D: Mechanics, I: Isa> Table<'_, '_, D, I> {
    fn add_impulse(&mut self, Seat { is_joint, batch, lane, .. }: Seat, site: u8, impulse: f32) {
        if is_joint {
            self.joints.batches[batch as usize].add_impulse(lane.into(), site, impulse);
        } else {
            self.contacts.batches[batch as usize].add_impulse(lane.into(), site, impulse);
        }
    }
}
