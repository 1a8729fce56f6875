//! Chooses the contacts that a test reports.

use impetus_geometry::{FEATURE_TILT, Linear, PARALLEL_SINE};

use super::gather::MoverTouch;
use super::mover::Mover;
use super::{MotionContact, MotionScratch};
use crate::core::Mechanics;

impl<D: Mechanics> Mover<'_, D> {
    /// Reports what stopped the mover, and what else the rest of the motion would press on or run along.
    pub fn report_stop(
        &self,
        stop: &MoverTouch<D>,
        remainder: D::Vector,
        scratch: &MotionScratch<D>,
        emit: &mut dyn FnMut(&MotionContact<D>),
    ) {
        let stop = &MoverTouch { separation: stop.separation.min(0.0), ..*stop };
        if let Some(crease) = self.crease(stop, scratch) {
            emit(&self.contact(&crease, scratch));
        }
        emit(&self.contact(stop, scratch));
        for touch in self.distinct(scratch).filter(|touch| !is_repeat(touch, stop)) {
            let closing = self.closing(touch.normal);
            if closing.abs() <= self.parallel {
                // CharacterBody3D stops dead at a second wall, and rounding can make the first seem one.
                let slide = self.query.motion + stop.normal * self.closing(stop.normal);
                let normal = [self.query.motion, slide].into_iter().fold(touch.normal, lean_with);
                emit(&self.contact(&MoverTouch { normal, ..*touch }, scratch));
            } else if touch.separation + remainder.dot(touch.normal) <= 0.0 {
                emit(&self.contact(touch, scratch));
            }
        }
    }

    /// The stop as a touch with an acute corner, if the motion is wedged into one and also runs along it.
    ///
    /// Sliding along either side leads into the other, so a host that takes one normal at a time gets nowhere.
    /// This normal lies between the two, and leaves the part of the motion that runs along the corner.
    fn crease(&self, stop: &MoverTouch<D>, scratch: &MotionScratch<D>) -> Option<MoverTouch<D>> {
        if D::AXES < 3 {
            return None;
        }
        self.distinct(scratch).find_map(|other| {
            // The push a n₁ + b n₂ that cancels the closing on both: a + b cos = c₁ and a cos + b = c₂.
            let cosine = stop.normal.dot(other.normal);
            let [first, second] = [stop.normal, other.normal].map(|normal| self.closing(normal));
            let (a, b) = (first - cosine * second, second - cosine * first);
            if cosine > -FEATURE_TILT || a.min(b) <= self.parallel {
                return None;
            }
            // Taken from the corner's own direction, which rounding spoils less than it does the push.
            let along = D::cross(stop.normal, other.normal).normalize_or_zero();
            let push = D::cross_angular(along, D::cross_angular(along, self.query.motion));
            let runs_along = (self.query.motion + push).length() > self.parallel;
            // The host takes the deepest wall.
            let separation = stop.separation.min(other.separation) - self.tolerance;
            let normal = push.normalize_or_zero();
            (runs_along && normal != D::Vector::ZERO).then_some(MoverTouch { normal, separation, ..*stop })
        })
    }

    /// Reports what a mover that nothing stopped is touching, and returns whether there is anything.
    pub fn report_touching(
        &self,
        scratch: &MotionScratch<D>,
        emit: &mut dyn FnMut(&MotionContact<D>),
    ) -> bool {
        self.distinct(scratch).map(|touch| emit(&self.contact(touch, scratch))).count() > 0
    }

    /// A mover that is inside a one-way shape without having been stopped by it is passing through.
    fn is_reported(&self, touch: &MoverTouch<D>, scratch: &MotionScratch<D>) -> bool {
        let is_one_way = || self.one_way_of(touch, &scratch.obstacles[touch.obstacle as usize]).is_some();
        self.is_felt(touch) && !(touch.separation < -self.slack(touch.normal) && is_one_way())
    }

    /// One touch for each flat stretch of each shape, however many pieces it has.
    fn distinct<'a>(&'a self, scratch: &'a MotionScratch<D>) -> impl Iterator<Item = &'a MoverTouch<D>> {
        let touches = &scratch.touches;
        touches.iter().enumerate().filter_map(move |(index, touch)| {
            let repeats =
                || touches[..index].iter().any(|old| is_repeat(touch, old) && self.is_reported(old, scratch));
            (self.is_reported(touch, scratch) && !repeats()).then_some(touch)
        })
    }

    pub fn contact(&self, touch: &MoverTouch<D>, scratch: &MotionScratch<D>) -> MotionContact<D> {
        MotionContact {
            target: scratch.obstacles[touch.obstacle as usize].target,
            own_shape: self.parts[touch.part as usize].index,
            point: self.query.from.origin + touch.point,
            normal: touch.normal,
            depth: (self.margin - touch.separation).max(self.tolerance),
        }
    }
}

/// Tips a normal that is all but square to `motion`, so that rounding cannot make it face against it.
fn lean_with<V: Linear>(normal: V, motion: V) -> V {
    let way = motion.normalize_or_zero();
    let against = -normal.dot(way);
    if against.abs() <= 2.0 * PARALLEL_SINE { normal + way * (1e-6 + against.max(0.0)) } else { normal }
}

fn is_repeat<D: Mechanics>(touch: &MoverTouch<D>, old: &MoverTouch<D>) -> bool {
    touch.pieces() == old.pieces()
        || ((touch.part, touch.obstacle) == (old.part, old.obstacle) && touch.is_along(old))
}
