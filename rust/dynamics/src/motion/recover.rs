//! Pushes the mover out of what it overlaps.

use impetus_geometry::Linear;

use super::Scratch;
use super::mover::Mover;
use super::survey::{Obstacle, Role, Touch};
use crate::tuning::{MAX_MOTION_ROUNDS, MOVING_RECOVERY, RECOVERY_ITERATIONS};
use crate::{Mechanics, Mode};

impl<D: Mechanics> Mover<'_, D> {
    /// Returns where the motion starts, and whether the mover was touching anything. It leaves the obstacles
    /// of the path from there, and a survey that is good for that place.
    pub fn recover(&self, scratch: &mut Scratch<D>) -> (D::Vector, bool) {
        let (mut offset, mut gathered_at) = (D::Vector::ZERO, D::Vector::ZERO);
        let spare_room = self.body.extent.margin;
        self.gather(offset, self.reach + spare_room, &mut scratch.obstacles);
        self.survey(offset, scratch);
        let was_touching = scratch.touches.iter().any(|touch| self.is_felt(touch));

        for round in 0..MAX_MOTION_ROUNDS {
            let push = self.push(&scratch.touches, &scratch.obstacles, round == 0);
            offset += push;
            // The planes of a survey hold for a push that stays within its reach.
            if push.length_squared() <= self.margin * self.margin {
                break;
            }
            if (offset - gathered_at).length() + self.margin > spare_room {
                gathered_at = offset;
                self.gather(offset, self.reach + spare_room, &mut scratch.obstacles);
            }
            self.survey(offset, scratch);
        }
        (offset, was_touching)
    }

    #[inline]
    pub fn is_felt(&self, touch: &Touch<D>) -> bool {
        touch.role != Role::Passing && self.is_contact(touch.normal, touch.separation)
    }

    /// The move that restores the skin at every touch. Where no move can, as in a squeeze, it shares out
    /// what is missing by the obstacles' priorities.
    fn push(&self, touches: &[Touch<D>], obstacles: &[Obstacle<D>], is_first: bool) -> D::Vector {
        let solid = || touches.iter().filter(|touch| touch.role != Role::Passing);
        let missing = |touch: &Touch<D>| self.skin(touch.normal) - touch.separation;
        let mut push = D::Vector::ZERO;
        if solid().all(|touch| missing(touch) <= self.slack(touch.normal)) {
            return push;
        }
        let wanted = |touch: &Touch<D>| {
            let obstacle = &obstacles[touch.obstacle as usize];
            let other = self.body_of(obstacle);
            let may_yield =
                other.mode() != Mode::Static && other.params.filter.scans(self.body.params.filter);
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
