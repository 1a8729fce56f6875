//! Finds the hits of a step in its solved contacts.

use impetus_base::Workers;
use impetus_geometry::{Linear, Pose, Reach, Rotation, Shape};

use super::{Approach, ImpactBody, ImpactPoint, Impacts, Interest, Interests};
use crate::body::{Body, Impact, Mode};
use crate::contact::{Blow, ContactManifold, ContactPair, Touch};
use crate::core::tuning::SAME_NORMAL;
use crate::core::{BodyId, Mechanics, Tag, Twist};
use crate::solver::{Solver, impact_threshold};
use crate::view::View;

/// How many times faster than they close two surfaces slide in a scrape.
const SCRAPE_RATIO: f32 = 3.0;
/// Seconds for which a scrape may skip.
const SCRAPE_GAP: f32 = 0.25;

/// What two bodies did to each other in one step. It outlives either of them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hit<D: Mechanics> {
    /// With their serial numbers, since an id may be reused before the sync.
    pub bodies: [(BodyId, u64); 2],
    pub layers: [u32; 2],
    pub is_new: bool,
    /// For each body, the `break_impulse` up to which its sensors give way. Negative if none does.
    pub breaks: [f32; 2],
    /// For a glancing hit on a static body: the steps within which the next one is the same scrape. Otherwise zero.
    pub scrape_steps: u32,
    pub first: Tag,
    /// As the first body felt it.
    pub impact: Impact<D>,
}

impl<D: Mechanics> Hit<D> {
    pub fn felt_by(&self, side: usize) -> Impact<D> {
        if side == 0 { self.impact } else { self.impact.mirrored(self.first) }
    }
}

impl<D: Mechanics> ContactPair<D> {
    /// The contacts that pushed in this step and are new, or those that are not. A contact that spreads to
    /// another shape of the same body with a like normal is not new.
    fn pushing(&self, new: bool) -> impl Iterator<Item = &ContactManifold<D>> + Clone {
        let is_new = |contact: &ContactManifold<D>| {
            let continues = |held: &ContactManifold<D>| {
                held.touch == Touch::Held && held.normal.dot(contact.normal) > SAME_NORMAL
            };
            contact.touch == Touch::Began && !self.contacts.iter().any(continues)
        };
        self.contacts.iter().filter(move |contact| is_new(contact) == new && contact.pushed())
    }
}

impl<D: Mechanics> Impacts<D> {
    /// Looks through the contacts that this step has solved, and its later blows.
    pub fn capture(
        &mut self,
        view: View<D>,
        (solver, blows): (&Solver<D>, &[Blow<D>]),
        dt: f32,
        workers: &mut Workers,
    ) {
        if self.interests.is_empty() {
            return;
        }
        self.pairs.clear();
        if self.interests.any_wants_old_contacts() {
            self.pairs.extend(solver.plan().pairs());
        } else {
            self.pairs.extend(solver.began());
            self.pairs.sort_unstable_by_key(|pair| pair.0);
            self.pairs.dedup();
        }
        let (interests, solved) = (&self.interests, &self.pairs);
        let capture = Capture { view, interests, blow: None };
        let blocks = workers.collect(solved.len(), 256, &mut self.blocks, |range, hits| {
            solved[range].iter().for_each(|&id| capture.add_hits(&view.contacts[id], dt, hits));
        });
        self.hits.clear();
        blocks.iter_mut().for_each(|block| self.hits.append(block));
        for blow in blows {
            Capture { blow: Some(blow), ..capture }.add_hits(&blow.pair, dt, &mut self.hits);
        }
        // Of two equal hits a sensor lists the earlier first. A pair's new contacts come last, so that they
        // win where a sensor takes both.
        self.hits.sort_by_key(|hit| {
            let [(_, a), (_, b)] = hit.bodies;
            (a.min(b), a.max(b), hit.is_new, hit.scrape_steps)
        });
    }
}

/// What the threads of a capture read.
struct Capture<'a, D: Mechanics> {
    view: View<'a, D>,
    interests: &'a Interests,
    /// If the pair at hand is that of one.
    blow: Option<&'a Blow<D>>,
}

impl<D: Mechanics> Capture<'_, D> {
    #[inline]
    fn add_hits(&self, pair: &ContactPair<D>, dt: f32, hits: &mut Vec<Hit<D>>) {
        let interest = self.interests.of(pair.bodies[0]).max(self.interests.of(pair.bodies[1]));
        if pair.overload > 0.0 {
            return hits.extend(self.breakthrough(pair, dt));
        }
        if interest == Interest::AllContacts {
            hits.extend(self.hit(pair, false, dt));
        }
        if interest != Interest::Nothing && pair.contacts.iter().any(|contact| contact.touch == Touch::Began)
        {
            hits.extend(self.hit(pair, true, dt).map(|hit| self.as_scrape(hit, dt)));
        }
    }

    /// The hit made by a pair's new contacts, or by its old ones.
    fn hit(&self, pair: &ContactPair<D>, is_new: bool, dt: f32) -> Option<Hit<D>> {
        let [a, b] = pair.bodies.map(|id| &self.view.bodies[id]);
        let contacts = pair.pushing(is_new);
        if !self.is_fast_enough(pair, contacts.clone()) {
            return None;
        }
        let nearest = contacts.clone().map(ContactManifold::least_separation).reduce(f32::min)?;
        let just_entered = a.state.first_step.max(b.state.first_step) == self.view.step;
        if just_entered && contacts.clone().any(|contact| nearest < -contact.slop) {
            return None;
        }

        // The bodies have moved on since, and the slower one is nearer to where they met.
        let slower =
            usize::from(b.state.velocity.linear.length_squared() <= a.state.velocity.linear.length_squared());
        let (slower, centre) =
            self.blow.map_or((slower, [a, b][slower].state.centre), |blow| (0, blow.centre));
        let margin = a.extent.margin.min(b.extent.margin);
        let all_but_touching = nearest + margin;
        let mut approach =
            Approach { bodies: [0, 1].map(|side| self.impact_body(pair, side)), points: Default::default() };
        let mut add = |contact: &ContactManifold<D>, point: usize| {
            let (arms, pushed) = (surface_arms(contact, point), contact.impulses[point] > 0.0);
            let (position, normal, shapes) = (centre + arms[slower], -contact.normal, contact.shapes);
            if pushed || contact.separations[point] <= all_but_touching {
                approach.points.push(ImpactPoint { position, arms, normal, shapes, pushed });
            }
        };
        contacts.clone().for_each(|contact| contact.points().for_each(|point| add(contact, point)));

        // A hit that began from a gap may have its other corners just beyond the manifold's reach.
        let may_lack_points = |contact: &ContactManifold<D>| {
            nearest > contact.slop
                && contact.points().len() < D::MAX_POINTS
                && !a.extent.is_ball
                && !b.extent.is_ball
        };
        for contact in contacts.clone().filter(|contact| may_lack_points(contact)) {
            if let Some(wider) = widened(pair, [a, b], contact, all_but_touching) {
                wider
                    .points()
                    .filter(|&point| wider.separations[point] > margin)
                    .for_each(|point| add(&wider, point));
            }
        }
        let threshold = contacts
            .clone()
            .map(|contact| self.bounce_threshold(pair, contact, dt))
            .fold(f32::INFINITY, f32::min);
        let strongest =
            contacts.clone().max_by(|one, other| one.total_impulse().total_cmp(&other.total_impulse()))?;
        let materials = strongest.materials([a, b]);
        let bounce = |speed| if speed > threshold { materials[0].bounce_with(&materials[1]) } else { 0.0 };
        let impact = approach.impact(b.tag, contacts.map(ContactManifold::total_impulse).sum(), bounce)?;
        // What no contact can push gains nothing if a body gives way to it, and the body would end up inside.
        let breaks = [1, 0].map(|other| if is_new && !pair.pushed[other] { impact.value } else { -1.0 });
        let impact = Impact { materials: materials.map(|material| material.id), ..impact };
        Some(Hit { is_new, breaks, ..self.between(pair, impact) })
    }

    fn between(&self, pair: &ContactPair<D>, impact: Impact<D>) -> Hit<D> {
        let [a, b] = pair.bodies.map(|id| &self.view.bodies[id]);
        let bodies = pair.bodies.map(|id| (id, self.view.bodies.serial(id)));
        let layers = [a, b].map(|body| body.params.filter.layer);
        Hit { bodies, layers, is_new: true, breaks: [-1.0; 2], scrape_steps: 0, first: a.tag, impact }
    }

    /// The hit of a pair that gave way in this step. The blow may have come through a body that lay still.
    fn breakthrough(&self, pair: &ContactPair<D>, dt: f32) -> Option<Hit<D>> {
        let measured = self.hit(pair, true, dt).or_else(|| self.hit(pair, false, dt));
        let hit = measured.or_else(|| {
            let b = &self.view.bodies[pair.bodies[1]];
            let nearest =
                pair.enabled().min_by(|a, b| a.least_separation().total_cmp(&b.least_separation()))?;
            let arms = surface_arms(nearest, 0);
            let velocities = [0, 1].map(|side| self.velocity_before(pair, side).at(arms[side]));
            let impact = Impact {
                collider: b.tag,
                shapes: nearest.shapes,
                solver_impulse: pair.enabled().map(ContactManifold::total_impulse).sum(),
                speed: (velocities[0] - velocities[1]).dot(nearest.normal).max(0.0),
                position: b.state.centre + arms[1],
                normal: -nearest.normal,
                velocities,
                materials: nearest
                    .materials(pair.bodies.map(|id| &self.view.bodies[id]))
                    .map(|material| material.id),
                ..Impact::default()
            };
            Some(self.between(pair, impact))
        })?;
        let breaks =
            [1, 0].map(|other| if pair.pushed[other] { pair.strength } else { hit.breaks[1 - other] });
        let impact = Impact { value: hit.impact.value.max(pair.overload), ..hit.impact };
        Some(Hit { is_new: true, breaks, impact, ..hit })
    }

    /// A hit is not new if a body has only slid on from one static body to the next, as along a rail.
    fn as_scrape(&self, hit: Hit<D>, dt: f32) -> Hit<D> {
        let (View { bodies, contacts, .. }, [(own, _), (other, _)]) = (self.view, hit.bodies);
        let is_glancing = bodies.mode(other) == Mode::Static
            && self.interests.of(other) == Interest::Nothing
            && hit.impact.slide_speed > SCRAPE_RATIO * hit.impact.speed;
        if !is_glancing {
            return hit;
        }
        let is_alike = |held: &ContactManifold<D>| {
            held.touch == Touch::Held && held.normal.dot(hit.impact.normal) < -SAME_NORMAL
        };
        let mut others = contacts.edges(own).iter().filter(|edge| edge.other != other);
        let is_held = others.any(|edge| {
            bodies.mode(edge.other) == Mode::Static && contacts[edge.pair()].enabled().any(is_alike)
        });
        Hit { is_new: !is_held, scrape_steps: 1 + (SCRAPE_GAP / dt) as u32, ..hit }
    }

    /// Whether any point closed at a speed that a sensor takes. In a settling pile, few do.
    fn is_fast_enough<'a>(
        &self,
        pair: &ContactPair<D>,
        mut contacts: impl Iterator<Item = &'a ContactManifold<D>>,
    ) -> bool {
        let [a, b] = pair.bodies;
        let least = self.interests.min_speed(a).min(self.interests.min_speed(b));
        contacts.any(|contact| {
            let [own, other] = [0, 1].map(|side| self.velocity_before(pair, side));
            contact.points().any(|point| {
                let arms = surface_arms(contact, point);
                (own.at(arms[0]) - other.at(arms[1])).dot(contact.normal) >= least
            })
        })
    }

    fn velocity_before(&self, pair: &ContactPair<D>, side: usize) -> Twist<D> {
        let entry = || self.view.bodies[pair.bodies[side]].state.entry_velocity(self.view.step);
        self.blow.map_or_else(entry, |blow| blow.velocities[side])
    }

    fn impact_body(&self, pair: &ContactPair<D>, side: usize) -> ImpactBody<D> {
        let body = &self.view.bodies[pair.bodies[side]];
        let velocity = self.velocity_before(pair, side);
        if !pair.pushed[side] {
            return ImpactBody::immovable(velocity);
        }
        let turn_back = pair.rotations[side] * body.state.rotation.inverse();
        let inverse_inertia = D::rotate_inertia(body.inverse_inertia(), turn_back);
        ImpactBody { velocity, inverse_mass: body.inverse_mass_by_axis(), inverse_inertia }
    }

    fn bounce_threshold(&self, pair: &ContactPair<D>, contact: &ContactManifold<D>, dt: f32) -> f32 {
        let rigid = pair.bodies.iter().map(|&id| &self.view.bodies[id]).filter(|body| body.mode().is_rigid());
        let gravities = rigid.map(|body| body.environment(&self.view.settings.environment).gravity);
        gravities
            .map(|gravity| impact_threshold(contact.slop, gravity.dot(contact.normal) * dt))
            .fold(0.0, f32::max)
    }
}

/// From each centre of mass to that body's surface at a contact point.
pub(super) fn surface_arms<D: Mechanics>(contact: &ContactManifold<D>, point: usize) -> [D::Vector; 2] {
    let half_gap = contact.normal * (0.5 * contact.first_separations[point]);
    [contact.anchors[point] - half_gap, contact.anchors[point] + half_gap - contact.offset]
}

/// A contact as it would have been made with a larger margin.
fn widened<D: Mechanics>(
    pair: &ContactPair<D>,
    bodies: [&Body<D>; 2],
    contact: &ContactManifold<D>,
    margin: f32,
) -> Option<ContactManifold<D>> {
    let centres = [D::Vector::ZERO, contact.offset];
    let [one, other] = [0, 1].map(|side| {
        let (body, rotation) = (bodies[side], pair.rotations[side]);
        let pose = Pose::new(centres[side] - rotation.rotate(body.mass.centre), rotation);
        body.collider.slots()[contact.shapes[side] as usize].placed(&pose)
    });
    let (reach, mut wider) = (Reach { margin, slop: contact.slop }, None);
    D::Shape::contacts(&one, &other, reach, &mut pair.cache.clone(), &mut |manifold| {
        if wider.is_none() && manifold.normal.dot(contact.normal) > SAME_NORMAL {
            wider = Some(ContactManifold::new(manifold, contact.shapes, contact.slop, contact.offset));
        }
    });
    wider
}
