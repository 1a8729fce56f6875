//! One tick's walk along the ground.

use impetus_geometry::{Dimension, Linear};
use smallvec::SmallVec;

use super::{Cast, Contact, Ground, LEAN, Legs, SAME_PLANE, Scenery};

/// A walk is cut into strides of this many step heights, so that none spans two risers.
const STRIDE: f32 = 1.0 / 3.0;
/// Strides grow rather than exceed this number.
const MAX_STRIDES: f32 = 32.0;
/// Times that a stride may be turned by what it meets.
const TURNS_PER_STRIDE: usize = 10;
/// Margins that it looks beyond a stride.
const LOOK_AHEAD: f32 = 4.0;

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

pub(super) struct Walk<'a, D: Dimension, S> {
    pub legs: &'a Legs<D>,
    pub scenery: &'a S,
    pub at: D::Vector,
    /// The motion still to be made.
    pub rest: D::Vector,
    /// Where it last stood, and on what.
    pub stood: D::Vector,
    pub ground: Ground<D>,
    /// Whether that was seen in this walk. The last may have ended a little elsewhere than it was planned to.
    pub is_sure: bool,
    /// The normal of the plane that it is going up.
    pub slope: D::Vector,
    /// While it is lifted: the height of the ledge.
    pub lifted_for: Option<f32>,
    pub lifted_at: D::Vector,
    pub route: Route<D>,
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
            lifted_at: start,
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
            if self.rest.length() <= 1e-3 * longest.max(1e-3 * legs.margin) {
                break;
            }
            let stride = self.rest.clamp_length_max(longest);
            if !legs.is_floor(self.slope) && stride.dot(self.slope) < 0.0 {
                self.lift(legs.height(self.stood) + self.ground.tread);
            } else if !legs.is_floor(self.slope) || stride.dot(self.slope) > 0.0 {
                self.slope = legs.up;
            }
            let (cast, share) = self.advance(stride + legs.up * legs.rise(self.slope, stride));
            self.rest -= stride * share;

            // What lies ahead is judged from the step that it has got to.
            let has_advanced = share == 1.0 || stride.length() * share > legs.margin;
            let stop = cast.stop().filter(|stop| {
                !has_advanced || (self.lifted_for.is_none() && legs.height(stop.normal) > -LEAN)
            });
            is_settled = stop.is_none();
            match stop {
                Some(stop) => self.meet(stop, share < 1.0),
                None if self.rests_on_plane(&cast) || self.settle() => {}
                None => return false,
            }
        }
        is_settled || self.settle()
    }

    /// Moves the body, and returns the share of the motion that it has made. The cast goes a little further, since
    /// the host would take a riser that it all but touches for a wall.
    fn advance(&mut self, motion: D::Vector) -> (Cast<D>, f32) {
        let stretch = 1.0 + LOOK_AHEAD * self.legs.margin / motion.length();
        let cast = self.scenery.cast(self.at, motion * stretch);
        let share = cast.fraction * stretch;
        self.at += cast.travel - motion * (share - 1.0).max(0.0);
        // What a push out of a riser has taken from the walk is still to be made.
        let push = self.legs.level(cast.travel - motion * share).clamp_length_max(self.legs.margin);
        if share < 1.0 {
            let way = self.rest.normalize_or_zero();
            self.rest -= way * push.dot(way).min(0.0);
        }
        (cast, share.min(1.0))
    }

    /// The usual case, which needs no strides.
    fn crosses_level_floor(&mut self) -> bool {
        if self.legs.height(self.slope) < SAME_PLANE {
            return false;
        }
        let (start, (cast, _)) = (self.at, self.advance(self.rest));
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

    fn meet(&mut self, contact: Contact<D>, is_reached: bool) {
        if self.legs.is_floor(contact.normal) && self.route.heading.dot(contact.normal) < 0.0 {
            let ledge = || self.legs.ledge(self.scenery, &contact, f32::MAX).and_then(|ledge| ledge.foot);
            self.route.has_ledge = self.route.has_ledge || ledge().is_some();
            self.slope = contact.normal;
            return;
        }
        if self.legs.height(contact.normal) < -LEAN && self.duck() {
            return;
        }
        // It may have come onto another edge since it last stood.
        if self.route.has_ledge && ![self.legs.up, self.ground.contact.normal].contains(&self.slope) {
            self.settle();
        }
        if (self.legs.height(contact.normal) < -LEAN || self.climb(&contact).is_none()) && is_reached {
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
}
