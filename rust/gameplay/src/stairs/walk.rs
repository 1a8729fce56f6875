//! One tick's walk along the ground.

use impetus_geometry::{Dimension, Linear};
use smallvec::SmallVec;

use super::{Cast, Contact, Ground, Legs, SAME_PLANE, Scenery};

/// A walk is cut into strides of this many step heights, so that none spans two risers.
const STRIDE: f32 = 1.0 / 3.0;
/// Strides grow rather than exceed this number.
const MAX_STRIDES: f32 = 32.0;
/// Times that a stride may be turned by what it meets.
const TURNS_PER_STRIDE: usize = 6;
/// In step heights. A shallower tread is a flaw in a wall.
const MIN_TREAD: f32 = 1.0 / 8.0;
/// In step heights. A light body with less room on top is pushed, and not trodden on.
const MIN_LOOSE_TREAD: f32 = 1.25;
/// The sine by which a surface must lean to count as overhead, or as falling away.
const LEAN: f32 = 0.05;

/// Where a walk leads.
#[derive(Clone, Debug, Default)]
pub struct Route<D: Dimension> {
    pub end: D::Vector,
    /// `None` if it has walked off the floor.
    pub ground: Option<Ground<D>>,
    /// Whether it has been on a ledge. If not, the host is to make the move in its own way.
    pub has_ledge: bool,
    /// Of the origin, wherever it stood on the way.
    pub highest: f32,
    /// The height of each step that it took.
    pub steps: SmallVec<[f32; 2]>,
    /// What it slid along.
    pub walls: SmallVec<[Contact<D>; 2]>,
    /// What those have left of the motion.
    pub heading: D::Vector,
}

struct Walk<'a, D: Dimension, S> {
    legs: &'a Legs<D>,
    scenery: &'a S,
    at: D::Vector,
    /// The motion still to be made.
    rest: D::Vector,
    /// Where it last stood, and on what.
    stood: D::Vector,
    ground: Ground<D>,
    /// Whether that was seen in this walk. The last may have ended a little elsewhere than it was planned to.
    is_sure: bool,
    /// The normal of the plane that it is going up.
    slope: D::Vector,
    /// While it is lifted: the height of the ledge.
    lifted_for: Option<f32>,
    route: Route<D>,
}

impl<D: Dimension> Legs<D> {
    /// Plans a level `motion` for a character that stands on `ground`.
    pub fn walk(
        &self,
        scenery: &impl Scenery<D>,
        start: D::Vector,
        ground: Ground<D>,
        motion: D::Vector,
    ) -> Route<D> {
        let route = Route {
            has_ledge: ground.is_ledge,
            highest: self.height(start),
            heading: motion,
            ..Route::default()
        };
        let mut walk = Walk {
            legs: self,
            scenery,
            at: start,
            rest: motion,
            stood: start,
            ground,
            is_sure: false,
            slope: ground.contact.normal,
            lifted_for: None,
            route,
        };
        let is_grounded = walk.run();
        if !is_grounded && walk.route.has_ledge {
            walk.at += scenery.cast(walk.at, walk.rest).travel;
        }
        Route { end: walk.at, ground: is_grounded.then_some(walk.ground), ..walk.route }
    }
}

impl<D: Dimension, S: Scenery<D>> Walk<'_, D, S> {
    /// Returns whether it ends on the ground.
    fn run(&mut self) -> bool {
        let (legs, length) = (self.legs, self.rest.length());
        let strides = (length / (STRIDE * legs.step_height)).ceil().clamp(1.0, MAX_STRIDES);
        if strides > 1.0 && self.crosses_level_floor() {
            return true;
        }
        let (longest, mut is_settled) = (1.001 * length / strides, false);
        for _ in 0..TURNS_PER_STRIDE * strides as usize {
            if self.rest.length() <= 1e-3 * longest {
                break;
            }
            let stride = self.rest.clamp_length_max(longest);
            if !legs.is_floor(self.slope) && stride.dot(self.slope) < 0.0 {
                self.lift(legs.height(self.stood) + self.ground.tread);
            } else if !legs.is_floor(self.slope) || stride.dot(self.slope) > 0.0 {
                self.slope = legs.up;
            }
            let cast = self.scenery.cast(self.at, stride + legs.up * legs.rise(self.slope, stride));
            self.at += cast.travel;
            self.rest -= stride * cast.fraction;

            // What lies ahead is judged from the step that it has got to.
            let has_advanced = stride.length() * cast.fraction > legs.margin;
            let stop = cast.stop().filter(|stop| {
                !has_advanced || (self.lifted_for.is_none() && legs.height(stop.normal) > -LEAN)
            });
            is_settled = stop.is_none();
            match stop {
                Some(stop) => self.meet(stop),
                None if self.rests_on_plane(&cast) || self.settle() => {}
                None => return false,
            }
        }
        is_settled || self.settle()
    }

    /// The usual case, which needs no strides.
    fn crosses_level_floor(&mut self) -> bool {
        if self.legs.height(self.slope) < SAME_PLANE {
            return false;
        }
        let (start, cast) = (self.at, self.scenery.cast(self.at, self.rest));
        self.at += cast.travel;
        self.rests_on_plane(&cast) || {
            self.at = start;
            false
        }
    }

    /// Whether a cast has ended in touch with the plane that it began on, which spares a cast down.
    fn rests_on_plane(&mut self, cast: &Cast<D>) -> bool {
        let is_clear = cast.fraction == 1.0 && self.lifted_for.is_none() && !self.ground.is_ledge;
        let support = cast.support(self.legs.up).filter(|support| {
            is_clear
                && support.normal.dot(self.ground.contact.normal) > SAME_PLANE
                && self.legs.is_floor(support.normal)
        });
        support.map(|support| self.stand(Ground::plain(self.legs, self.at, support))).is_some()
    }

    fn meet(&mut self, contact: Contact<D>) {
        if self.legs.is_floor(contact.normal) && self.rest.dot(contact.normal) < 0.0 {
            let ledge = || self.legs.ledge(self.scenery, &contact, f32::MAX).and_then(|ledge| ledge.foot);
            self.route.has_ledge = self.route.has_ledge || ledge().is_some();
            self.slope = contact.normal;
        } else if self.legs.height(contact.normal) < -LEAN || self.climb(&contact).is_none() {
            self.slide(contact);
        }
    }

    fn slide(&mut self, wall: Contact<D>) {
        let (legs, route) = (self.legs, &mut self.route);
        let out = legs.level(wall.normal).normalize_or_zero();
        let is_head_on = -route.heading.normalize_or_zero().dot(out) > legs.head_on_cosine;
        let along = |motion: D::Vector| motion - out * motion.dot(out).min(0.0);
        let slid = along(route.heading);
        let is_cornered = route.walls.iter().any(|other| slid.dot(other.normal) < -LEAN * slid.length());
        let is_free = !is_head_on && !is_cornered && out != D::Vector::ZERO;
        (self.rest, route.heading) = if is_free { (along(self.rest), slid) } else { Default::default() };
        route.walls.push(wall);
    }

    /// Lifts the body above the ledge that a steep contact is on, if that is a step.
    fn climb(&mut self, contact: &Contact<D>) -> Option<()> {
        let legs = self.legs;
        let mut ledge = legs.ledge(self.scenery, contact, self.highest_step(contact))?;
        if !std::mem::replace(&mut self.is_sure, true) && !self.ground.is_ledge {
            let support = self.scenery.cast(self.stood, legs.up * -legs.step_height).support(legs.up);
            self.ground = Ground::plain(legs, self.stood, support.filter(|it| legs.is_floor(it.normal))?);
            ledge = Some(ledge).filter(|ledge| ledge.top <= self.highest_step(contact))?;
        }
        let height = ledge.top - legs.height(self.stood) - self.ground.tread;
        if self.ground.is_ledge && height.abs() < legs.tolerance() {
            return self.lifted_for.is_none().then(|| self.lift(ledge.top)).map(drop);
        }
        // At the head of a ramp, the ledge may be higher than a step above the feet.
        if height < 2.0 * legs.margin || (height > legs.limit() && ledge.foot.is_none()) {
            return None;
        }
        let before = (self.at, self.slope, self.lifted_for);
        let ceiling = self.lift(ledge.top);
        if !self.has_room(contact, ledge.top, ceiling) {
            (self.at, self.slope, self.lifted_for) = before;
            return None;
        }
        self.route.has_ledge = true;
        Some(())
    }

    /// A step above the ground, which may rise on the way to a contact.
    fn highest_step(&self, contact: &Contact<D>) -> f32 {
        let (legs, Ground { contact: under, tread, is_ledge }) = (self.legs, self.ground);
        let way = legs.level(contact.point - self.stood - under.point);
        let is_ramp = !is_ledge && legs.is_floor(under.normal);
        let rise = if is_ramp { legs.rise(under.normal, way).max(0.0) } else { 0.0 };
        legs.height(self.stood) + tread + rise + legs.limit()
    }

    /// Raises the soles to just above `top`. Returns the ceiling that stopped it, if one did.
    fn lift(&mut self, top: f32) -> Option<Contact<D>> {
        let legs = self.legs;
        let height = self.shortfall(top) + legs.margin + 0.25 * legs.tolerance();
        (self.slope, self.lifted_for) = (legs.up, Some(top));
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

    /// Sets the body down. Returns false, and leaves it in the air, if there is no ground within a step.
    fn settle(&mut self) -> bool {
        let (legs, start) = (self.legs, self.at);
        let lift = legs.height(self.at - self.stood).max(0.0);
        let mut fall = legs.up * -(lift + legs.limit());
        // A steep bank beside the stairs may be in the way, and is slid down.
        for _ in 0..2 {
            let cast = self.scenery.cast(self.at, fall);
            let Some((stop, support)) = cast.stop().zip(cast.support(legs.up)) else { break };
            // The push out of a touch leans with its normal, and would add up to a slide.
            let is_overlap = (cast.travel - fall * cast.fraction).length() > 2.0 * legs.margin;
            self.at +=
                if is_overlap || self.at != start { cast.travel } else { legs.up * legs.height(cast.travel) };
            if let Some(ground) = self.ground_at(if legs.is_floor(support.normal) { support } else { stop }) {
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
        let is_refused = self.lifted_for.take().is_some();
        (self.at, self.rest) = if is_refused { (self.stood, D::Vector::ZERO) } else { (start, self.rest) };
        is_refused
    }

    /// `None` if the body cannot stand on that contact.
    fn ground_at(&self, contact: Contact<D>) -> Option<Ground<D>> {
        let (legs, plain) = (self.legs, Ground::plain(self.legs, self.at, contact));
        let approved = self.lifted_for.map_or(f32::MIN, |top| top + legs.tolerance());
        let ledge = legs.ledge(self.scenery, &contact, self.highest_step(&contact).max(approved));
        // A step up needs no floor right in front of it.
        match ledge.filter(|ledge| ledge.foot.is_some() || self.lifted_for.is_some()) {
            Some(ledge) => Some(Ground { tread: ledge.top - legs.height(self.at), is_ledge: true, ..plain }),
            None => legs.is_floor(contact.normal).then_some(plain),
        }
    }

    fn note_step(&mut self, new: &Ground<D>) {
        let (legs, old, moved) = (self.legs, &self.ground, self.at - self.stood);
        let height = legs.height(moved) + new.tread - old.tread;
        // A flat sole drops from one tread to the next without touching the edge.
        let has_dropped = || {
            let [before, after] = [old.contact.normal, new.contact.normal];
            let way = legs.level(moved);
            let steepest = way.length() * (1.0 / (legs.floor_cosine * legs.floor_cosine) - 1.0).sqrt();
            let slope = if before.dot(after) > SAME_PLANE { -legs.rise(after, way) } else { steepest };
            -legs.height(moved) > slope + legs.tolerance()
        };
        if old.is_ledge || new.is_ledge || self.lifted_for.is_some() || has_dropped() {
            self.route.has_ledge = true;
            self.route.steps.extend((height.abs() > 0.5 * legs.tolerance()).then_some(height));
        }
    }

    fn stand(&mut self, ground: Ground<D>) {
        (self.stood, self.ground, self.is_sure) = (self.at, ground, true);
        (self.slope, self.lifted_for) = (ground.contact.normal, None);
        self.route.highest = self.route.highest.max(self.legs.height(self.at));
    }
}
