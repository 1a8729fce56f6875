//! The contacts that scripts see.
#![allow(unsafe_code)]

use impetus_base::{Disjoint, Workers};
use impetus_geometry::{Dimension, Linear, WorldPoint};

use super::{Blow, ContactManifold, ContactPair, Contacts, Touch};
use crate::body::Bodies;
use crate::core::{BodyId, Mechanics, Tag, Twist};

/// One contact point as one of its two bodies felt it. Arrays hold that body's value, then the other's.
#[derive(Clone, Copy, Debug)]
pub struct ReportedContact<D: Dimension> {
    pub collider: Tag,
    pub shapes: [u32; 2],
    /// In the world, on each surface.
    pub positions: [WorldPoint<D>; 2],
    /// From the collider into this body.
    pub normal: D::Vector,
    /// On this body over the whole step, friction included.
    pub impulse: D::Vector,
    /// At the point, as the bodies entered the step.
    pub velocities: [D::Vector; 2],
    /// Whether the surfaces met in this step.
    pub is_new: bool,
}

impl<D: Mechanics> Contacts<D> {
    /// Fills the lists of `reporters`, which took part in step number `step`. None may be listed twice.
    pub fn report(
        &mut self,
        reporters: &[BodyId],
        blows: &[Blow<D>],
        (bodies, step): (&Bodies<D>, u64),
        workers: &mut Workers,
    ) {
        let mut felt = Vec::new();
        for blow in blows.iter().filter(|_| !reporters.is_empty()) {
            felt.extend((0..2).map(|side| (blow.pair.bodies[side], side, blow)));
        }
        felt.retain(|&(id, ..)| bodies[id].params.max_contacts_reported > 0);
        felt.sort_by_key(|&(id, ..)| id);
        let (pairs, edges, lists) = (&self.slots, &self.edges, Disjoint::new(&mut self.reported.0));
        workers.for_each_range(reporters.len(), 32, |range| {
            for &id in &reporters[range] {
                // SAFETY: a body is listed once.
                let reported = unsafe { lists.get_mut(id.index()) };
                reported.clear();
                for &edge in &edges[id] {
                    let pair = &pairs[edge.pair().0 as usize];
                    if !pair.contacts.is_empty() {
                        let [a, b] = pair.bodies.map(|id| &bodies[id].state);
                        let approach = (a.centre, [a.entry_velocity(step), b.entry_velocity(step)]);
                        report_pair((pair, edge.side()), approach, bodies, reported);
                    }
                }
                let own = felt[felt.partition_point(|felt| felt.0 < id)..].iter();
                for &(_, side, blow) in own.take_while(|felt| felt.0 == id) {
                    report_pair((&blow.pair, side), (blow.centre, blow.velocities), bodies, reported);
                }
                keep_strongest(reported, bodies[id].params.max_contacts_reported as usize);
            }
        });
    }

    /// The points at which a body touches others, for the pairs in which it comes first.
    pub fn points_of(&self, id: BodyId, centre: WorldPoint<D>) -> impl Iterator<Item = WorldPoint<D>> {
        let pairs = self.edges[id].iter().filter(|edge| edge.side() == 0).map(|edge| &self[edge.pair()]);
        let touching = pairs.flat_map(|pair| &pair.contacts).filter(|contact| contact.touch != Touch::Apart);
        touching.flat_map(move |contact| contact.points().map(move |point| centre + contact.anchors[point]))
    }
}

/// As its body on the side `own` felt it. The first body has that `centre`, and they came at the velocities `entries`.
fn report_pair<D: Mechanics>(
    (pair, own): (&ContactPair<D>, usize),
    (centre, entries): (WorldPoint<D>, [Twist<D>; 2]),
    bodies: &Bodies<D>,
    reported: &mut Vec<ReportedContact<D>>,
) {
    let touches = |contact: &&ContactManifold<D>| contact.touch != Touch::Apart && contact.is_enabled();
    for contact in pair.contacts.iter().filter(touches) {
        let total = contact.total_impulse();
        let other = 1 - own;
        let sign = if own == 0 { -1.0 } else { 1.0 };
        for point in contact.points() {
            let (anchor, impulse) = (contact.anchors[point], contact.impulses[point]);
            if impulse <= 0.0 && contact.separations[point] > contact.slop {
                continue;
            }
            // Any gap that a pushing point began with has closed, and the first body has carried it along.
            let separation = contact.separations[point];
            let on_first = centre + anchor - contact.normal * (0.5 * contact.first_separations[point]);
            let positions = [on_first, on_first + contact.normal * separation.min(0.0)];
            let velocities = [entries[0].at(anchor), entries[1].at(anchor - contact.offset)];
            let friction_share = if total > 0.0 { impulse / total } else { 0.0 };
            reported.push(ReportedContact {
                collider: bodies[pair.bodies[other]].tag,
                shapes: [contact.shapes[own], contact.shapes[other]],
                positions: [positions[own], positions[other]],
                normal: contact.normal * sign,
                impulse: (contact.normal * impulse + contact.friction_impulse * friction_share) * sign,
                velocities: [velocities[own], velocities[other]],
                is_new: contact.touch == Touch::Began,
            });
        }
    }
}

/// New contacts win over resting ones, and then strong over weak. Each collider's best point comes
/// before any collider's second, so that one resting face does not hide a neighbour.
fn keep_strongest<D: Mechanics>(reported: &mut Vec<ReportedContact<D>>, limit: usize) {
    if reported.len() <= limit {
        return;
    }
    for place in 0..limit {
        let (kept, rest) = reported.split_at(place);
        let rank = |contact: &ReportedContact<D>| {
            let unseen = kept.iter().rev().take(16).all(|other| other.collider != contact.collider);
            (unseen, contact.is_new, contact.impulse.length_squared())
        };
        let mut best = (0, rank(&rest[0]));
        for (index, rank) in rest.iter().map(rank).enumerate().skip(1) {
            if rank > best.1 {
                best = (index, rank);
            }
        }
        reported.swap(place, place + best.0);
    }
    reported.truncate(limit);
}
