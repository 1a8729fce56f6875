//! Whether what is in the way is a step, and the lift over it.

use impetus_geometry::{Dimension, Linear};

use super::walk::Walk;
use super::{Contact, Ground, LEAN, Scenery};

/// In step heights. A shallower tread is a flaw in a wall.
const MIN_TREAD: f32 = 1.0 / 8.0;
/// In step heights. A light body with less room on top is pushed, and not trodden on.
const MIN_LOOSE_TREAD: f32 = 1.25;
/// Metres by which Jolt rounds edges. The sharp foot of a ramp then meets a box as a steep lip.
const ROUNDING: f32 = 0.04;

impl<D: Dimension, S: Scenery<D>> Walk<'_, D, S> {
    /// Lifts the body above the ledge that a steep contact is on, if that is a step.
    pub(super) fn climb(&mut self, contact: &Contact<D>) -> Option<()> {
        let legs = self.legs;
        let ledge = legs.ledge(self.scenery, contact, self.highest_step(contact))?;
        self.make_sure();
        if ledge.top > self.highest_step(contact) {
            return None;
        }
        let height = ledge.top - legs.height(self.stood) - self.ground.tread;
        if self.ground.is_ledge && height.abs() < legs.tolerance() {
            return self.lifted_for.is_none().then(|| self.lift(ledge.top)).map(drop);
        }
        // At the head of a ramp, the ledge may be higher than a step above the feet.
        if height < 2.0 * legs.margin || (height > legs.limit() && ledge.foot.is_none()) {
            return None;
        }
        let is_rounded = !legs.is_exact && legs.height(contact.normal) > LEAN;
        let tops = [Some(ledge.top), is_rounded.then_some(ledge.top + ROUNDING * legs.metre)];
        tops.into_iter().flatten().find(|&top| self.try_lift(contact, top))?;
        self.route.has_ledge = true;
        Some(())
    }

    /// It is taken back unless there is room.
    fn try_lift(&mut self, contact: &Contact<D>, top: f32) -> bool {
        let before = (self.at, self.slope, self.lifted_for);
        let ceiling = self.lift(top);
        self.has_room(contact, top, ceiling) || {
            (self.at, self.slope, self.lifted_for) = before;
            false
        }
    }

    /// Takes back half of a lift that has slipped past the rounded edge of a ceiling. Returns whether there was one.
    pub(super) fn duck(&mut self) -> bool {
        let (legs, lift) = (self.legs, self.legs.height(self.at - self.lifted_at));
        let may_duck = !legs.is_exact && self.lifted_for.is_some() && lift > legs.tolerance();
        if may_duck {
            self.at += self.scenery.cast(self.at, legs.up * (-0.5 * lift)).travel;
        }
        may_duck
    }

    /// A step above the ground, which may rise on the way to a contact.
    pub(super) fn highest_step(&self, contact: &Contact<D>) -> f32 {
        let (legs, Ground { contact: under, tread, is_ledge }) = (self.legs, self.ground);
        let way = legs.level(contact.point - self.stood - under.point);
        let is_ramp = !is_ledge && legs.is_floor(under.normal);
        let rise = if is_ramp { legs.rise(under.normal, way).max(0.0) } else { 0.0 };
        legs.height(self.stood) + tread + rise + legs.limit()
    }

    /// Raises the soles to just above `top`. Returns the ceiling that stopped it, if one did.
    pub(super) fn lift(&mut self, top: f32) -> Option<Contact<D>> {
        let legs = self.legs;
        let height = self.shortfall(top) + legs.margin + 0.25 * legs.tolerance();
        if self.lifted_for.replace(top).is_none() {
            self.lifted_at = self.at;
        }
        self.slope = legs.up;
        let cast = (height > 0.0).then(|| self.scenery.cast(self.at, legs.up * height))?;
        self.at += cast.travel;
        cast.stop()
    }

    fn shortfall(&self, top: f32) -> f32 {
        top - self.legs.height(self.at) - self.ground.sole(self.legs)
    }

    /// Whether the lifted body could stand on the ledge: there is headroom, and a tread.
    fn has_room(&self, contact: &Contact<D>, top: f32, ceiling: Option<Contact<D>>) -> bool {
        let legs = self.legs;
        let out = legs.level(contact.normal).normalize_or_zero();
        let tread = MIN_TREAD * legs.step_height;
        let onto = out * -(self.at - contact.point).dot(out).max(tread);
        let gain = |ceiling: Contact<D>| {
            if legs.height(ceiling.normal) < -LEAN { legs.rise(ceiling.normal, onto) } else { 0.0 }
        };
        if ceiling.is_some_and(|ceiling| gain(ceiling) < self.shortfall(top)) {
            return false;
        }
        let is_blocked = self.scenery.cast(self.at, onto).contacts.iter().any(|next| {
            let faces = next.normal.dot(out) > 0.5 * legs.level(next.normal).length();
            let is_new = legs.height(next.point) > top + legs.tolerance() || legs.height(next.normal) < LEAN;
            let is_close = (contact.point - next.point).dot(out) < tread;
            faces && is_new && (is_close || legs.height(next.normal) < -LEAN)
        });
        let is_broad = || {
            let heights = [top - 0.5 * legs.step_height, top + legs.step_height];
            let far = legs.next_floor(
                self.scenery,
                contact.point,
                out * (-MIN_LOOSE_TREAD * legs.step_height),
                heights,
            );
            let floor = legs.height(self.stood) + self.ground.tread;
            far.is_some_and(|[point, _]| 2.0 * legs.height(point) > floor + top)
        };
        !is_blocked && (!self.scenery.is_light(contact.collider) || is_broad())
    }
}
