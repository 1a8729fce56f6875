//! Pushes the mover out of what it overlaps.

use impetus_geometry::Linear;

use super::gather::{MoverTouch, Obstacle, TouchKind};
use super::mover::Mover;
use super::{MotionContact, MotionScratch};
use crate::body::{Body, Mode};
use crate::core::Mechanics;
use crate::core::tuning::{DEEP_MARGINS, MAX_MOTION_ROUNDS, MOVING_RECOVERY, RECOVERY_ITERATIONS};

pub(super) struct Recovery<D: Mechanics> {
    /// Where the motion starts.
    pub offset: D::Vector,
    pub was_touching: bool,
    /// What the mover was deep inside, if anything.
    pub deep_in: Option<MotionContact<D>>,
}

impl<D: Mechanics> Mover<'_, D> {
    /// Leaves the obstacles of the path from the new start, and touches that are good for that place.
    pub fn recover(&self, scratch: &mut MotionScratch<D>) -> Recovery<D> {
        let (mut offset, mut gathered_at) = (D::Vector::ZERO, D::Vector::ZERO);
        let spare_room = self.body.extent.margin;
        self.gather(offset, self.reach + spare_room, &mut scratch.obstacles);
        self.find_touches(offset, scratch);
        let shoved = self.shove(scratch);
        if let Some((place, _)) = shoved {
            (offset, gathered_at) = (place, place);
            self.gather(offset, self.reach + spare_room, &mut scratch.obstacles);
            self.find_touches(offset, scratch);
        }
        let was_touching = scratch.touches.iter().any(|touch| self.is_felt(touch));
        let deep = scratch.touches.iter().take_while(|touch| touch.separation < -DEEP_MARGINS * self.margin);
        let deep_in = deep
            .filter(|touch| self.parts[touch.part as usize].blocks && touch.kind != TouchKind::Passing)
            .map(|touch| self.contact(touch, scratch))
            .next()
            .or(shoved.map(|(_, contact)| contact));

        for round in 0..MAX_MOTION_ROUNDS {
            let push = self.push(&scratch.touches, &scratch.obstacles, round == 0);
            offset += push;
            // The planes of the touches hold for a push that stays within their reach.
            if push.length_squared() <= self.margin * self.margin {
                break;
            }
            if (offset - gathered_at).length() + self.margin > spare_room {
                gathered_at = offset;
                self.gather(offset, self.reach + spare_room, &mut scratch.obstacles);
            }
            self.find_touches(offset, scratch);
        }
        Recovery { offset, was_touching, deep_in }
    }

    #[inline]
    pub fn is_felt(&self, touch: &MoverTouch<D>) -> bool {
        touch.kind != TouchKind::Passing && self.is_contact(touch.normal, touch.separation)
    }

    /// Whether an overlap is all the doing of a kinematic body, which is then not going to back off.
    fn was_run_into(&self, touch: &MoverTouch<D>, other: &Body<D>) -> bool {
        let point = self.query.from.origin + touch.point;
        let advance = |body: &Body<D>| {
            body.state.velocity.at(point - body.state.centre).dot(touch.normal) * self.queries.last_dt()
        };
        other.mode() == Mode::Kinematic
            && advance(other) > self.tolerance
            && advance(self.body) >= -self.tolerance
    }

    /// The move that restores the skin at every touch. Where no move can, as in a squeeze, it shares out
    /// what is missing by the obstacles' priorities.
    fn push(&self, touches: &[MoverTouch<D>], obstacles: &[Obstacle<D>], is_first: bool) -> D::Vector {
        let solid = || touches.iter().filter(|touch| touch.kind != TouchKind::Passing);
        let missing = |touch: &MoverTouch<D>| self.skin(touch.normal) - touch.separation;
        let mut push = D::Vector::ZERO;
        if solid().all(|touch| missing(touch) <= self.slack(touch.normal)) {
            return push;
        }
        let wanted = |touch: &MoverTouch<D>| {
            let obstacle = &obstacles[touch.obstacle as usize];
            let other = self.body_of(obstacle);
            let may_yield = other.mode() != Mode::Static
                && other.params.filter.scans(self.body.params.filter)
                && !self.was_run_into(touch, other);
            if touch.separation >= 0.0 || !may_yield || obstacle.one_way.is_some() {
                missing(touch)
            } else if is_first {
                missing(touch) + touch.separation * (1.0 - MOVING_RECOVERY)
            } else {
                0.0
            }
        };
        for _ in 0..RECOVERY_ITERATIONS {
            let (mut sum, mut total_weight) = (D::Vector::ZERO, 0.0);
            for touch in solid() {
                let short = wanted(touch) - touch.normal.dot(push);
                if short > 0.1 * self.tolerance {
                    let weight = self.body_of(&obstacles[touch.obstacle as usize]).params.collision_priority;
                    sum += touch.normal * (short * weight);
                    total_weight += weight;
                }
            }
            if total_weight <= 0.0 {
                break;
            }
            push += sum / total_weight;
        }
        push
    }
}
