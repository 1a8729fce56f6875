//! The way that a body or an area took through a step, and whether two shapes touched on theirs.

use impetus_geometry::{
    Aabb, CastQuery, Linear, Placed, Pose, Reach, Rotation, Shape, ShapeKind, WorldAabb, WorldPoint,
};
use smallvec::{SmallVec, smallvec};

use crate::body::{Body, Motion};
use crate::core::{Mechanics, Settings, Twist};

/// How well one bend must explain a rigid body's move, as a share of its change of velocity.
const BEND_ERROR: f32 = 0.05;
/// The most looks at two turning shapes on one leg.
const MAX_ROUNDS: f32 = 128.0;

/// Straight legs, and one steady turn about the centre of mass.
#[derive(Clone)]
pub(crate) struct Path<D: Mechanics> {
    /// The share of the step, and where the centre was then, from where it is now.
    knots: SmallVec<[(f32, D::Vector); 3]>,
    turn: D::Angular,
    /// At its end.
    rotation: D::Rotation,
}

/// The most that a turn moves a point of the outline.
#[inline]
pub(super) fn arc<D: Mechanics>(body: &Body<D>, turn: D::Angular) -> f32 {
    if body.extent.is_ball || turn == D::Angular::ZERO {
        0.0
    } else {
        turn.length() * body.extent.outer_radius
    }
}

/// Whether so long a move could do more than graze something unseen.
#[inline]
pub(super) fn is_fast<D: Mechanics>(body: &Body<D>, distance: f32) -> bool {
    distance > if body.extent.inner_radius.is_finite() { body.extent.inner_radius } else { 0.0 }
}

impl<D: Mechanics> Path<D> {
    /// The move that has brought a body to where it is.
    pub(super) fn straight(body: &Body<D>, delta: Twist<D>) -> Self {
        let knots = smallvec![(0.0, -delta.linear), (1.0, D::Vector::ZERO)];
        Self { knots, turn: delta.angular, rotation: body.state.rotation }
    }

    /// At a steady speed through `places`, the last of which is where the body is.
    pub(super) fn through(body: &Body<D>, places: &[WorldPoint<D>], turn: D::Angular) -> Self {
        let leg = |index: usize| (places[index] - places[index.saturating_sub(1)]).length();
        let (length, end): (f32, _) = ((0..places.len()).map(leg).sum(), places[places.len() - 1]);
        let knots = (0..places.len()).scan(0.0, |gone, index| {
            *gone += leg(index);
            Some((*gone / length, places[index] - end))
        });
        Self { knots: knots.collect(), turn, rotation: body.state.rotation }
    }

    /// The step before, given the move in that.
    pub(super) fn preceded_by(&self, delta: Twist<D>) -> Self {
        let (end, rotation) = (self.knots[0].1, self.rotation_at(0.0));
        Self { knots: smallvec![(0.0, end - delta.linear), (1.0, end)], turn: delta.angular, rotation }
    }

    /// Of a rigid body that is about to make `motion`. `None` if it is too slow to need one.
    ///
    /// A body that is struck at the share t of the step moves by (t v₀ + (1 − t) v₁) dt, which gives t and the bend.
    #[inline]
    pub fn of_flight(body: &Body<D>, motion: &Motion<D>, settings: &Settings<D>, dt: f32) -> Option<Self> {
        let delta = motion.total();
        let distance = delta.linear.length().max(body.state.velocity.linear.length() * dt);
        if !is_fast(body, distance + arc(body, delta.angular)) || !delta.is_finite() {
            return None;
        }
        let [velocity, added] = body.integrate_velocity(settings, body.inverse_inertia(), dt);
        let (before, after) = ((velocity + added).linear * dt, motion.velocity.linear * dt);
        let (jump, lead) = (before - after, delta.linear - after);
        let time = lead.dot(jump) / jump.length_squared();
        let mut path = Self::straight(body, delta);
        path.rotation = (D::Rotation::from_turn(delta.angular) * path.rotation).normalize();
        if time > 0.0 && time < 1.0 && (lead - jump * time).length() <= BEND_ERROR * jump.length() {
            path.knots.insert(1, (time, before * time - delta.linear));
        }
        Some(path)
    }

    /// From each share of the step on, the body goes straight to an end that lies elsewhere by that shift. The last
    /// end is where it is now.
    pub(super) fn bend(&mut self, body: &Body<D>, bends: &[(f32, Twist<D>)]) {
        for &(time, shift) in bends {
            let corner = (time, self.offset_at(time));
            self.knots.retain(|knot| knot.0 < time);
            self.knots.push(corner);
            self.knots.iter_mut().for_each(|knot| knot.1 -= shift.linear);
            self.knots.push((1.0, D::Vector::ZERO));
            self.turn += shift.angular;
        }
        self.rotation = body.state.rotation;
    }

    pub(super) fn bounds(&self, body: &Body<D>) -> WorldAabb<D> {
        let turn = self.turn.length() + (body.state.rotation * self.rotation.inverse()).to_turn().length();
        let swing =
            if body.extent.is_ball || turn == 0.0 { 0.0 } else { turn.min(1.0) * body.extent.outer_radius };
        let own = body.bounds().grown(swing.min(Aabb::<D>::HUGE));
        self.knots.iter().fold(Aabb::empty(), |all, &(_, offset)| all.union(&own.translated(offset)))
    }

    fn offset_at(&self, time: f32) -> D::Vector {
        let next = self.knots.partition_point(|knot| knot.0 <= time).clamp(1, self.knots.len() - 1);
        let ((began, from), (ends, to)) = (self.knots[next - 1], self.knots[next]);
        if ends > began { from + (to - from) * ((time - began) / (ends - began)) } else { to }
    }

    fn rotation_at(&self, time: f32) -> D::Rotation {
        if self.turn == D::Angular::ZERO {
            return self.rotation;
        }
        D::Rotation::from_turn(self.turn * (time - 1.0)) * self.rotation
    }
}

/// An area and a visitor on their paths.
pub(super) struct Encounter<'a, D: Mechanics> {
    pub bodies: [&'a Body<D>; 2],
    pub paths: [&'a Path<D>; 2],
    pub reach: Reach,
}

impl<D: Mechanics> Encounter<'_, D> {
    /// Visits each two shapes that touch on the way, some more than once.
    pub fn for_each_touch(&self, mut visit: impl FnMut([u32; 2])) {
        let mut times: SmallVec<[f32; 8]> =
            self.paths.iter().flat_map(|path| &path.knots).map(|knot| knot.0).collect();
        times.sort_unstable_by(f32::total_cmp);
        times.dedup();
        let whole_arc = arc(self.bodies[0], self.paths[0].turn) + arc(self.bodies[1], self.paths[1].turn);
        for leg in times.windows(2) {
            let [own, theirs] = self.paths.map(|path| path.offset_at(leg[1]) - path.offset_at(leg[0]));
            let (motion, arc) = (own - theirs, (whole_arc * (leg[1] - leg[0])).min(Aabb::<D>::HUGE));
            let [area, visitor] = self.bodies.map(|body| &body.collider);
            area.for_each_pair(visitor, self.poses(leg[0]).each_ref(), motion, arc, |shapes, placed| {
                let touches = if arc <= self.tolerance() {
                    // A cast misses the back of a one-sided mesh, though what passes through overlaps it.
                    let from_end = || self.cast(self.placed(shapes, leg[1]).each_ref(), -motion);
                    let has_mesh = placed.iter().any(|one| one.shape.kind() == ShapeKind::Concave);
                    self.cast(placed, motion) || (has_mesh && from_end())
                } else {
                    self.advance(shapes, [leg[0], leg[1]], motion, arc)
                };
                if touches {
                    visit(shapes);
                }
            });
        }
    }

    pub fn overlap_at(&self, shapes: [u32; 2], time: f32) -> bool {
        let [a, b] = self.placed(shapes, time);
        D::Shape::overlaps(&a, &b, self.reach)
    }

    fn tolerance(&self) -> f32 {
        0.02 * self.reach.slop
    }

    /// About the area's centre, where floats are finest.
    fn poses(&self, time: f32) -> [Pose<D>; 2] {
        [0, 1].map(|side| {
            let (body, path) = (self.bodies[side], self.paths[side]);
            let (centre, rotation) = (self.bodies[0].state.offset_to(&body.state), path.rotation_at(time));
            Pose::new(centre + path.offset_at(time) - rotation.rotate(body.mass.centre), rotation)
        })
    }

    fn placed(&self, shapes: [u32; 2], time: f32) -> [Placed<'_, D>; 2] {
        let poses = self.poses(time);
        [0, 1].map(|side| self.bodies[side].collider.slots()[shapes[side] as usize].placed(&poses[side]))
    }

    fn cast(&self, [a, b]: [&Placed<D>; 2], motion: D::Vector) -> bool {
        let (mut touches, tolerance) = (false, self.tolerance());
        D::Shape::cast(
            a,
            b,
            &CastQuery { motion, max_fraction: 1.0, clearance: 0.0, tolerance },
            &mut |hit| {
                // A hit is found a little early, and the leg may end before the two touch.
                let closing = ((1.0 - hit.fraction) * motion.dot(hit.closest.normal)).max(0.0);
                touches |= closing > hit.closest.separation + tolerance;
                if touches { 0.0 } else { 1.0 }
            },
        );
        touches
    }

    /// Conservative advancement. It aims a little inside, since it would never reach the surface itself.
    fn advance(&self, shapes: [u32; 2], [began, ends]: [f32; 2], motion: D::Vector, arc: f32) -> bool {
        let (travel, mut share) = (motion.length() + arc, 0.0);
        // Looking far round a shape would visit much of a mesh.
        let sight =
            self.bodies[0].extent.outer_radius.min(self.bodies[1].extent.outer_radius).max(travel / 16.0);
        while share < 1.0 {
            let [a, b] = self.placed(shapes, began + (ends - began) * share);
            let margin = (travel * (1.0 - share)).min(sight);
            let (mut touches, mut free) = (false, (margin + self.reach.slop) / travel);
            D::Shape::closest(&a, &b, Reach { margin, ..self.reach }, &mut |gap| {
                touches |= gap.separation < 0.0;
                let (room, closing) = (gap.separation + 0.2 * self.reach.slop, motion.dot(gap.normal) + arc);
                if room < free * closing {
                    free = room / closing;
                }
            });
            if touches {
                return true;
            }
            share += free.max(1.0 / MAX_ROUNDS);
        }
        false
    }
}
