//! The contacts that go on from step to step, for the sounds of scraping and rolling.

use impetus_geometry::{Dimension, Linear, WorldPoint};

use super::capture::surface_arms;
use crate::contact::{ContactManifold, Edge, Touch};
use crate::core::{BodyId, Mechanics, Tag};
use crate::view::View;

/// All that presses between two bodies. Arrays hold one body's value, then the other's.
#[derive(Clone, Copy, Debug, Default)]
pub struct LastingContact<D: Dimension> {
    pub collider: Tag,
    /// The host's ids, or zero.
    pub materials: [u64; 2],
    /// The force along the normal.
    pub load: f32,
    pub slide_speed: f32,
    /// At which the surface of the rolling body unwinds.
    pub roll_speed: f32,
    pub position: WorldPoint<D>,
    /// Toward the first body.
    pub normal: D::Vector,
}

/// Of a body's contacts with those on the layers `mask`: the one with the most load times speed, or else load.
pub(crate) fn loudest_contact<D: Mechanics>(
    view: View<D>,
    id: BodyId,
    mask: u32,
) -> Option<LastingContact<D>> {
    let edges = view.contacts.edges(id).iter();
    let heard = edges.filter(|edge| view.bodies[edge.other].params.filter.layer & mask != 0);
    let loudness = |own: &LastingContact<D>| (own.load * (own.slide_speed + own.roll_speed), own.load);
    heard
        .filter_map(|&edge| measure(view, edge))
        .reduce(|a, b| if loudness(&b) > loudness(&a) { b } else { a })
}

fn measure<D: Mechanics>(view: View<D>, edge: Edge) -> Option<LastingContact<D>> {
    let pair = &view.contacts[edge.pair()];
    let (bodies, own) = (pair.bodies.map(|id| &view.bodies[id]), edge.side());
    let load_of = |contact: &ContactManifold<D>| contact.loads.as_ref().iter().sum::<f32>();
    let held = || pair.enabled().filter(|contact| contact.touch == Touch::Held);
    let strongest = held().max_by(|one, other| load_of(one).total_cmp(&load_of(other)))?;
    let (normal, finish) = (strongest.normal, pair.finish(strongest, bodies));
    let (mut arm, mut slide_speed) = (D::Vector::ZERO, 0.0);
    for point in strongest.points() {
        let share = match load_of(strongest) {
            0.0 => 1.0 / strongest.points().len() as f32,
            load => strongest.loads[point] / load,
        };
        let arms = surface_arms(strongest, point);
        let slip = bodies[1].velocity().at(arms[1]) - bodies[0].velocity().at(arms[0]) - finish.belt;
        arm += arms[0] * share;
        slide_speed += (slip - normal * slip.dot(normal)).length() * share;
    }
    let spin = bodies[1].velocity().angular - bodies[0].velocity().angular;
    let materials = strongest.materials(bodies);
    Some(LastingContact {
        collider: bodies[1 - own].tag,
        materials: [materials[own].id, materials[1 - own].id],
        load: held().map(load_of).sum(),
        slide_speed,
        roll_speed: D::cross_angular(spin, normal).length() * finish.radius,
        position: bodies[0].state.centre + arm,
        normal: if own == 0 { -normal } else { normal },
    })
}
