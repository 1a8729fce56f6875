//! Lets characters through one-way shapes from every side but one.

use impetus_geometry::{Linear, Shape};

use super::gather::{MoverTouch, Obstacle, TouchKind};
use super::mover::Mover;
use crate::contact::OneWayRule;
use crate::core::Mechanics;

impl<D: Mechanics> Mover<'_, D> {
    /// Whether a touch is on an open side of a one-way shape, or too deep in it to be pushed back out.
    #[inline]
    pub fn passes(&self, touch: &MoverTouch<D>, obstacle: &Obstacle<D>) -> bool {
        let Some(rule) = self.one_way_of(touch, obstacle) else { return false };
        let body = self.body_of(obstacle);
        let velocity = body.state.velocity.at(self.query.from.origin + touch.point - body.state.centre);
        let risen = (-velocity.dot(rule.direction)).max(0.0) * self.queries.last_dt();
        // As in Godot, the depth counts the test's margin: moving down by the one-way margin drops through.
        let allowed = (rule.margin - self.margin).max(self.slack(touch.normal)) + risen;
        !rule.holds(-touch.normal, -touch.separation, allowed)
    }

    /// Separation rays stand on one-way shapes from any side.
    #[inline]
    pub fn one_way_of(&self, touch: &MoverTouch<D>, obstacle: &Obstacle<D>) -> Option<OneWayRule<D>> {
        obstacle.one_way.filter(|_| !self.parts[touch.part as usize].is_ray)
    }

    /// Whether a touch is on the corner that a one-way tile shares with one that the mover is passing through.
    pub fn is_ghost_corner(
        &self,
        touch: &MoverTouch<D>,
        others: &[MoverTouch<D>],
        obstacles: &[Obstacle<D>],
    ) -> bool {
        let obstacle = &obstacles[touch.obstacle as usize];
        let Some(OneWayRule { direction, .. }) = self.one_way_of(touch, obstacle) else { return false };
        let holds_corner = |other: &MoverTouch<D>| {
            let placed = self.placed(&obstacles[other.obstacle as usize]);
            placed.shape.nearest_point(placed.pose.untransform_point(touch.point), self.lip).is_some()
        };
        let mut entered =
            others.iter().filter(|other| other.kind == TouchKind::Passing && other.separation < 0.0);
        entered.any(holds_corner) && self.is_corner(touch, obstacle, direction)
    }

    /// On a face, tipping the normal either way finds two different ends.
    fn is_corner(&self, touch: &MoverTouch<D>, obstacle: &Obstacle<D>, direction: D::Vector) -> bool {
        let uphill = (-direction + touch.normal * touch.normal.dot(direction)).normalize_or_zero();
        [uphill, -uphill]
            .into_iter()
            .all(|along| self.feature(touch, obstacle).lip_above(touch.point, along, self.lip).is_some())
    }

    pub fn open_ghost_corners(&self, touches: &mut [MoverTouch<D>], obstacles: &[Obstacle<D>]) {
        for index in 0..touches.len() {
            if touches[index].kind == TouchKind::Solid
                && self.is_ghost_corner(&touches[index], touches, obstacles)
            {
                touches[index].kind = TouchKind::Passing;
            }
        }
    }
}
