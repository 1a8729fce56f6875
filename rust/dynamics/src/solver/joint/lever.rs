//! How a row of two frames acts on their relative twist.

use bytemuck::Zeroable;
use impetus_base::{Isa, Lanes};

use super::point::Point;
use crate::core::{Anchors, Mechanics, Twists};
use crate::joint::Parts;

/// A row that the point leaves less than this share of its response cannot move at all.
const MIN_FREEDOM: f32 = 1e-6;

#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(super) struct Lever<D: Mechanics, I: Isa> {
    /// The row's speed is the power of this on the relative twist.
    pub direction: Twists<D, I>,
    /// What a unit of its impulse does to the relative twist, with the point's answer.
    pub effect: Twists<D, I>,
    pub answer: D::Vectors<I>,
}

impl<D: Mechanics, I: Isa> Lever<D, I> {
    /// Returns the row's response, once it is placed and the point is factored. One below `locked` is none.
    #[inline(always)]
    pub fn factor(
        &mut self,
        anchors: &Anchors<D, I>,
        point: &Point<D, I>,
        locked: Lanes<I>,
        parts: Parts,
    ) -> Lanes<I> {
        self.effect = anchors.response(&self.direction);
        let alone = self.direction.power(&self.effect);
        let alone = alone.above(locked).keep(alone);
        if !parts.has(Parts::POINT) {
            return alone;
        }
        let (answer, give) = point.answer(self.effect.linear, parts);
        let wrench = Twists { linear: self.direction.linear + point.world(answer, parts), ..self.direction };
        (self.answer, self.effect) = (answer, anchors.response(&wrench));
        let response = wrench.power(&self.effect) + give;
        (alone.above(Lanes::zero()) & response.above(alone * MIN_FREEDOM)).keep(response)
    }
}
