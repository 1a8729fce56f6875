//! Sets the body down after a stride, and tells what it then stands on.

use impetus_geometry::{Dimension, Linear};

use super::walk::Walk;
use super::{Contact, Ground, LEAN, SAME_PLANE, Scenery};

impl<D: Dimension, S: Scenery<D>> Walk<'_, D, S> {
    /// Sets the body down. Returns false, and leaves it in the air, if there is no ground within a step.
    pub(super) fn settle(&mut self) -> bool {
        let (legs, start) = (self.legs, self.at);
        let lift = legs.height(self.at - self.stood).max(0.0);
        let mut fall = legs.up * -(lift + legs.limit());
        // A steep bank beside the stairs may be in the way, and is slid down.
        for has_slid in [false, true] {
            let mut cast = self.scenery.cast(self.at, fall);
            if cast.stop().is_none() && !legs.is_exact {
                // Jolt misses the floor beside a riser that the body exactly touches.
                self.at += self.route.heading.normalize_or_zero() * (2.0 * legs.margin);
                cast = self.scenery.cast(self.at, fall);
            }
            let Some((stop, support)) = cast.stop().zip(cast.support(legs.up)) else { break };
            // The push out of a touch leans with its normal, and would add up to a slide.
            let is_overlap = (cast.travel - fall * cast.fraction).length() > 2.0 * legs.margin;
            let is_at_rest = !legs.is_exact && start == self.stood && cast.travel.length() < legs.tolerance();
            if !is_at_rest {
                let is_aside = is_overlap || self.at != start;
                self.at += if is_aside { cast.travel } else { legs.up * legs.height(cast.travel) };
            }
            if let Some(ground) = self.ground_at(if legs.is_floor(support.normal) { support } else { stop }) {
                if has_slid && self.ground.is_ledge {
                    // It has overshot one edge and slid back down the next, so that stretch is still to be walked.
                    let way = self.route.heading.normalize_or_zero();
                    self.rest += way * (start - self.at).dot(way).max(0.0);
                }
                self.note_step(&ground);
                self.stand(ground);
                return true;
            }
            if stop.normal.dot(self.route.heading.normalize_or_zero()) > LEAN {
                break;
            }
            fall *= 1.0 - cast.fraction;
            fall -= stop.normal * fall.dot(stop.normal);
        }
        self.at = start;
        // A lift that has led to no footing is taken back.
        self.lifted_for.take().is_some_and(|_| {
            (self.at, self.rest) = (self.lifted_at, D::Vector::ZERO);
            if !self.settle() {
                self.at = self.stood;
            }
            true
        })
    }

    /// `None` if the body cannot stand on that contact.
    fn ground_at(&self, contact: Contact<D>) -> Option<Ground<D>> {
        let (legs, plain) = (self.legs, Ground::plain(self.legs, self.at, contact));
        let approved = self.lifted_for.map_or(f32::MIN, |top| top + legs.tolerance());
        let ledge = legs.ledge(self.scenery, &contact, self.highest_step(&contact).max(approved));
        let (is_lifted, is_floor) = (self.lifted_for.is_some(), legs.is_floor(contact.normal));
        let is_higher = |top: f32| top > legs.height(self.stood) + self.ground.tread + legs.tolerance();
        // A step that it has been lifted for needs no floor right in front of it. Any other is one that it only leans on.
        match ledge.filter(|it| is_lifted || (it.foot.is_some() && (is_floor || !is_higher(it.top)))) {
            Some(ledge) => Some(Ground { tread: ledge.top - legs.height(self.at), is_ledge: true, ..plain }),
            None => is_floor.then_some(plain),
        }
    }

    fn note_step(&mut self, new: &Ground<D>) {
        let is_ledge = self.ground.is_ledge || new.is_ledge || self.lifted_for.is_some();
        if !is_ledge && self.has_dropped(new) {
            self.make_sure();
        }
        if is_ledge || self.has_dropped(new) {
            let height = self.legs.height(self.at - self.stood) + new.tread - self.ground.tread;
            self.route.has_ledge = true;
            self.route.steps.extend((height.abs() > 0.5 * self.legs.tolerance()).then_some(height));
        }
    }

    /// A flat sole drops from one tread to the next without touching the edge.
    fn has_dropped(&self, new: &Ground<D>) -> bool {
        let (legs, moved) = (self.legs, self.at - self.stood);
        let ([before, after], way) = ([self.ground.contact.normal, new.contact.normal], legs.level(moved));
        let slope =
            if before.dot(after) > SAME_PLANE { -legs.rise(after, way) } else { legs.steepest_rise(way) };
        -legs.height(moved) > slope + legs.tolerance()
    }

    /// Looks at the ground where the walk began. The host's own slide may have left the body a little above it.
    pub(super) fn make_sure(&mut self) {
        if std::mem::replace(&mut self.is_sure, true) || self.ground.is_ledge {
            return;
        }
        // It is highest after a crest. A floor further down is the next step, off whose edge the slide has pushed it.
        let legs = self.legs;
        let reach = 2.0 * legs.steepest_rise(self.route.heading) + legs.tolerance() + 2.0 * legs.margin;
        let cast = self.scenery.cast(self.stood, legs.up * -reach.min(legs.limit()));
        if let Some(support) = cast.support(legs.up).filter(|it| legs.is_floor(it.normal)) {
            self.stood += legs.up * legs.height(cast.travel);
            self.ground = Ground::plain(legs, self.stood, support);
        }
    }

    pub(super) fn stand(&mut self, ground: Ground<D>) {
        (self.stood, self.ground, self.is_sure) = (self.at, ground, true);
        (self.slope, self.lifted_for) = (ground.contact.normal, None);
        self.route.highest = self.route.highest.max(self.legs.height(self.at));
    }
}
