//! Bounds the pairs of bodies that lie inside each other by the thousand, as after a spawner's mistake.
//!
//! A body is *crowded* if its neighbours could not all fit around it, however they were packed. So no heap of bodies
//! that merely touch is ever crowded. Two crowded bodies get a pair only by lot, and lose it once they are apart. They
//! get all their pairs when the crowd has thinned, and always have those with any other body.

use std::ops::ControlFlow;

use impetus_geometry::{Aabb, Linear, Position, WorldAabb};

use super::search::NewPair;
use super::{BroadPhase, Partition};
use crate::body::{Bodies, Body, interaction};
use crate::core::{BodyId, Digest, Mechanics};

/// The most pairs that the lot gives a body with other crowded ones.
const MOST_PARTNERS: usize = 6;
/// How many others a body tries in a step.
const TRIES: usize = 24;

/// A body with no more neighbours than this is not crowded.
pub(super) const fn most_neighbours<D: Mechanics>() -> u32 {
    8 << D::AXES
}

/// A crowded body in the lot of one step.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket {
    /// The size of a grid that suits the body, and its place in that.
    cell: [i32; 4],
    number: u64,
    serial: u64,
    pub id: BodyId,
    partners: usize,
}

impl Ticket {
    /// The chance comes from the last bits of where the body is, so neither its age nor the world's shows.
    pub fn draw<D: Mechanics>(id: BodyId, bodies: &Bodies<D>) -> Self {
        let (bounds, mut digest) = (bodies[id].bounds(), Digest::new());
        digest.add_point::<D>(bodies[id].state.centre);
        let number = digest.finish().wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mean_side = (bounds.max - bounds.min).dot(D::Vector::ONE) / D::AXES as f32;
        let (_, exponent) = libm::frexpf(mean_side * std::f32::consts::FRAC_1_SQRT_2);
        let mut cell = [exponent; 4];
        for axis in 0..D::AXES {
            // Bodies would gather at the walls of a grid that was not blurred.
            let shift = f32::from(number.to_be_bytes()[axis]) / 256.0;
            cell[axis + 1] =
                libm::floorf(libm::scalbnf(bounds.centre().rounded()[axis], -exponent) + shift) as i32;
        }
        Self { cell, number: number.rotate_left(24), serial: bodies.serial(id), id, partners: 0 }
    }
}

impl<D: Mechanics> Body<D> {
    pub(crate) fn is_dwarfed_by(&self, other: &Self) -> bool {
        other.extent.outer_radius > 2.0 * self.extent.outer_radius
    }

    /// Moves it by a hair, which its fat bounds have room for. Bodies at exactly one point would all part along the
    /// same line, and end as one long pole.
    pub(crate) fn scatter(&mut self, rank: usize) {
        const MARGINS: f32 = 0.15;
        /// Their multiples fill a square and a cube evenly.
        const STRIDES: [f32; 3] = [0.819_172_5, 0.671_043_6, 0.549_700_5];
        let (mut transform, mut hair) = (*self.transform(), D::Vector::ZERO);
        for (along, stride) in hair.components_mut().iter_mut().zip(STRIDES) {
            *along = ((rank as f32 * stride) % 1.0 - 0.5) * (MARGINS * self.extent.margin);
        }
        transform.origin += hair;
        self.place(&transform, self.state.rotation);
        self.state.bounds = self.collider.bounds(&self.pose());
    }
}

/// Whether a body and those like it push each other away.
fn jostles<D: Mechanics>(body: &Body<D>) -> bool {
    body.mode().is_rigid() && body.params.filter.scans(body.params.filter)
}

impl<D: Mechanics> BroadPhase<D> {
    /// The crowded bodies that the last search found.
    pub fn crowd(&self) -> impl ExactSizeIterator<Item = BodyId> {
        self.crowd.iter().map(|ticket| ticket.id)
    }

    pub fn is_in_crowd(&self, id: BodyId) -> bool {
        self.proxies[id].crowded
    }

    /// Each neighbour lies within the body's bounds, grown by its own, and fills a share of that room. The shares are
    /// whole numbers, so that their order does not show.
    pub(super) fn is_crowded(&self, id: BodyId, bodies: &Bodies<D>) -> bool {
        const FULL: u32 = 1 << 24;
        let (body, size_of) = (&bodies[id], |bounds: &WorldAabb<D>| bounds.max - bounds.min);
        let mut filled = 0;
        if jostles(body) {
            self.tree(Partition::Movable).query(body.bounds(), Some(body.params.filter.mask), |item| {
                let other = &bodies[BodyId(item)];
                // A raft under a crowd of pebbles must still carry them.
                let is_peer = item != id.0 && !other.is_dwarfed_by(body);
                if is_peer
                    && other.bounds().overlaps(body.bounds())
                    && jostles(other)
                    && interaction(body, other) == Some([true; 2])
                {
                    let room = size_of(body.bounds()) + size_of(other.bounds()) * 2.0;
                    let share = other.mass.volume / room.components().iter().product::<f32>();
                    filled += ((share * FULL as f32) as u32).min(FULL / most_neighbours::<D>());
                }
                if filled > FULL { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
        }
        filled > FULL
    }

    /// Has the bodies around the crowd search, since the crowded ones do not look for them.
    pub(super) fn alert_bystanders(&mut self, bodies: &Bodies<D>) {
        self.crowd.sort_unstable();
        let mut bystanders = Vec::new();
        for cell in self.crowd.chunk_by(|a, b| a.cell == b.cell) {
            let rooms = cell.iter().map(|ticket| &bodies[ticket.id].state.fat_bounds);
            let room = rooms.fold(Aabb::empty(), |all, room| all.union(room));
            self.tree(Partition::Movable).query(&room, None, |item| {
                bystanders.extend(Some(BodyId(item)).filter(|&id| !self.proxies[id].moved));
                ControlFlow::Continue(())
            });
        }
        bystanders.into_iter().for_each(|id| self.mark_moved(id));
    }

    /// Pairs crowded bodies that are short of partners with the next in the lot.
    pub(super) fn draw_pairs<Known: Iterator<Item = BodyId>>(
        &mut self,
        bodies: &Bodies<D>,
        known: impl Fn(BodyId) -> Known,
    ) {
        let Self { crowd, proxies, new_pairs, .. } = self;
        for ticket in crowd.iter_mut() {
            ticket.partners = known(ticket.id).filter(|&other| proxies[other].crowded).count();
        }
        let mut rest = &mut crowd[..];
        while let [own, later @ ..] = rest {
            // Half are left for those who come before it, or the lot would fall into closed groups.
            let wanted = MOST_PARTNERS.min(own.partners + MOST_PARTNERS / 2);
            for other in later.iter_mut().take(TRIES).take_while(|other| other.cell == own.cell) {
                if own.partners < wanted
                    && other.partners < MOST_PARTNERS
                    && bodies[own.id].bounds().overlaps(bodies[other.id].bounds())
                    && known(own.id).all(|id| id != other.id)
                    && let Some(pair) = NewPair::between([own.id, other.id], bodies)
                {
                    new_pairs.push(pair);
                    own.partners += 1;
                    other.partners += 1;
                }
            }
            rest = later;
        }
    }
}
