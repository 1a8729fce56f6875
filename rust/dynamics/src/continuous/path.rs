//! When two moving bodies first meet.
//!
//! This is conservative advancement toward a depth rather than toward touching. A body that slides along a
//! floor, skims a seam or pivots on a corner never gets that deep, and so is never held back.

use impetus_geometry::{CastQuery, Linear, Placed, Pose, Reach, Rotation, Shape, ShapeKind, WorldAabb};

use crate::contact::OneWayRule;
use crate::core::tuning::{MAX_SWEEP_ROUNDS, SLOP_PER_MARGIN, SWEEP_BITE, SWEEP_DEPTH, SWEEP_TRIGGER};
use crate::{Body, BodyId, Mechanics, Mode, Twist};

/// A body at the start of a step, and its move in that step.
#[derive(Clone, Copy)]
pub(super) struct Sweep<'a, D: Mechanics> {
    pub body: &'a Body<D>,
    pub delta: Twist<D>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct TimeOfImpact<D: Mechanics> {
    pub fraction: f32,
    /// Toward the obstacle.
    pub normal: D::Vector,
    /// How far to move back along the normal from there.
    pub lift: f32,
    pub obstacle: BodyId,
    pub(super) shapes: [u32; 2],
}

impl<D: Mechanics> TimeOfImpact<D> {
    /// What is left of a move.
    #[inline]
    pub(super) fn cut(&self, delta: Twist<D>) -> Twist<D> {
        Twist::new(delta.linear * self.fraction - self.normal * self.lift, delta.angular * self.fraction)
    }

    /// As the other body sees it.
    pub(super) fn reversed(self, obstacle: BodyId) -> Self {
        Self { normal: -self.normal, obstacle, ..self }
    }

    /// Ties go by the normal, so neither ids nor the order of a tree show.
    pub(super) fn order(&self) -> impl Ord + use<D> {
        let mut normal = [0; 3];
        normal.iter_mut().zip(self.normal.components()).for_each(|(bits, part)| *bits = part.to_bits());
        (self.fraction.to_bits(), normal, self.lift.to_bits(), self.shapes)
    }

    pub(super) fn earlier(one: Option<Self>, other: Option<Self>) -> Option<Self> {
        one.into_iter().chain(other).min_by_key(Self::order)
    }
}

impl<D: Mechanics> Sweep<'_, D> {
    /// The most that turning moves a point of the surface.
    #[inline]
    pub fn arc(&self) -> f32 {
        let turn = if self.body.extent.is_ball { 0.0 } else { self.delta.angular.length() };
        if turn > 0.0 { turn * self.body.extent.outer_radius } else { 0.0 }
    }

    /// How deep a shape of this body with that inner radius may go into another within a step.
    #[inline]
    fn allowance(&self, inner_radius: f32, arc: f32) -> f32 {
        let safe = SWEEP_DEPTH * inner_radius;
        // A fast spin widens it, which bounds the number of rounds.
        if self.body.params.continuous { self.body.extent.margin.max(arc / 16.0).min(safe) } else { safe }
    }

    #[inline]
    pub fn is_fast(&self) -> bool {
        let arc = self.arc();
        self.delta.linear.length() + arc > self.allowance(self.body.extent.inner_radius, arc)
    }

    /// Whether it is fast against the other.
    pub fn outruns(&self, other: &Self) -> bool {
        let arc = self.arc() + other.arc();
        (self.delta.linear - other.delta.linear).length() + arc
            > self.allowance(self.body.extent.inner_radius, arc)
    }

    pub fn bounds(&self) -> WorldAabb<D> {
        self.body.state.bounds.grown(self.arc().min(self.body.extent.outer_radius)).swept(self.delta.linear)
    }

    /// `start` is where the centre of mass begins, and how far the body is turned there.
    pub fn pose(&self, start: Twist<D>, fraction: f32) -> Pose<D> {
        let (mut rotation, now) = (self.body.state.rotation, start + self.delta * fraction);
        if now.angular != D::Angular::ZERO {
            rotation = D::Rotation::from_turn(now.angular) * rotation;
        }
        Pose::new(now.linear - rotation.rotate(self.body.mass.centre), rotation)
    }

    pub fn meets(&self, other: &Self, obstacle: BodyId) -> Option<TimeOfImpact<D>> {
        self.meets_from(Twist::ZERO, other, obstacle)
    }

    /// Likewise, if the other body is first moved by `shift`.
    pub fn meets_from(&self, shift: Twist<D>, other: &Self, obstacle: BodyId) -> Option<TimeOfImpact<D>> {
        let encounter = Encounter {
            paths: [self, other],
            start: Twist::new(self.body.state.offset_to(&other.body.state) + shift.linear, shift.angular),
            motion: self.delta.linear - other.delta.linear,
            arc: self.arc() + other.arc(),
        };
        let poses = encounter.poses(0.0);
        let mut first = None;
        let (own, theirs) = (&self.body.collider, &other.body.collider);
        own.for_each_pair(theirs, poses.each_ref(), encounter.motion, encounter.arc, |shapes, placed| {
            let met = encounter.first_depth(shapes, placed);
            first = TimeOfImpact::earlier(
                first,
                met.map(|(fraction, normal, lift)| TimeOfImpact { fraction, normal, lift, obstacle, shapes }),
            );
        });
        first
    }
}

/// Two paths, about the point where the first centre of mass begins.
struct Encounter<'a, D: Mechanics> {
    paths: [&'a Sweep<'a, D>; 2],
    /// Of the second.
    start: Twist<D>,
    /// Of the first against the second.
    motion: D::Vector,
    arc: f32,
}

impl<D: Mechanics> Encounter<'_, D> {
    fn poses(&self, fraction: f32) -> [Pose<D>; 2] {
        [self.paths[0].pose(Twist::ZERO, fraction), self.paths[1].pose(self.start, fraction)]
    }

    /// The most that a gap with this normal shrinks in the step. A turn about the normal takes nothing from it.
    fn closing(&self, normal: D::Vector) -> f32 {
        let tipping = |path: &Sweep<D>| {
            let tilt = D::cross_angular(path.delta.angular, normal).length();
            if path.arc() > 0.0 { tilt * path.body.extent.outer_radius } else { 0.0 }
        };
        self.motion.dot(normal) + tipping(self.paths[0]) + tipping(self.paths[1])
    }

    /// The fraction, normal and lift with which two shapes meet, if they go on to overlap deeply.
    fn first_depth(&self, shapes: [u32; 2], start: [&Placed<D>; 2]) -> Option<(f32, D::Vector, f32)> {
        let bodies = self.paths.map(|path| path.body);
        let (travel, extent) = (self.motion.length() + self.arc, &bodies[0].extent);
        let mut allowance = self.paths[0].allowance(start[0].shape.inner_radius(), self.arc);
        if bodies[1].params.continuous && !bodies[0].params.continuous {
            allowance = allowance.min(self.paths[1].allowance(f32::INFINITY, self.arc));
        }
        let is_ray = matches!(start[1].shape.kind(), ShapeKind::SeparationRay { .. });
        if start[0].shape.kind() != ShapeKind::Convex || is_ray || allowance <= 0.0 || travel <= allowance {
            return None;
        }
        let slop = extent.margin * SLOP_PER_MARGIN;
        let concave = start[1].shape.kind() == ShapeKind::Concave;
        // Looking far round a shape would visit much of a mesh.
        let sight = if concave { extent.outer_radius } else { f32::INFINITY };
        let mut fraction = 0.0;
        if OneWayRule::between(bodies, shapes).next().is_some() {
            let stops = |normal| OneWayRule::between(bodies, shapes).all(|gate| gate.faces(normal));
            fraction = self.cast(start, 0.0, slop, |fraction, normal| fraction > 0.0 && stops(normal))?;
        } else if concave && travel > sight {
            let clearance = self.arc.min(extent.outer_radius + self.paths[1].arc());
            fraction = self.cast(start, clearance, slop, |_, _| true)?;
        }

        // Depth counts from the surface, or it would add up from step to step. A body that began too deep for that
        // may go a slop further, and so always gets somewhere.
        let level = |began: f32| (began + (SWEEP_TRIGGER * allowance - slop).max(0.0)).min(0.0);
        let (mut began, mut last_closing) = (0.0, travel);
        for round in 0..MAX_SWEEP_ROUNDS {
            let poses = self.poses(fraction);
            let [a, b] =
                [0, 1].map(|side| bodies[side].collider.slots()[shapes[side] as usize].placed(&poses[side]));
            let reach = Reach { margin: (travel * (1.0 - fraction)).min(sight), slop };
            let (mut deepest, mut advance) = ((0.0, D::Vector::ZERO), (reach.margin + allowance) / travel);
            let mut binding = travel;
            D::Shape::closest(&a, &b, reach, &mut |gap| {
                let closing = self.closing(gap.normal);
                let room =
                    gap.separation - level(if round == 0 { gap.separation } else { began }) + allowance;
                if room < advance * closing {
                    (advance, binding) = (room / closing, closing);
                }
                if gap.separation < deepest.0 && (closing > 0.0 || round == 0) {
                    deepest = (gap.separation, gap.normal);
                }
            });
            if round == 0 {
                began = deepest.0;
                // For a piece of a mesh that is past the middle, the way out is the way through. The contacts know better,
                // and the centre is kept from a breach.
                if concave && bodies[1].mode() == Mode::Static && began < -start[0].shape.inner_radius() {
                    return None;
                }
            }
            let (depth, normal) = (level(began) - deepest.0, deepest.1);
            if depth > SWEEP_TRIGGER * allowance {
                // Backing out at the fastest rate that it can have come in leaves it just inside.
                let excess = depth - SWEEP_BITE * slop;
                let back = (excess / last_closing.max(self.closing(normal))).max(0.0);
                // Going back to the start would hold a body where it is for ever, if its contact there is a ghost.
                let is_held = began < 0.0 || (fraction - back) * travel < allowance;
                return Some(if is_held {
                    (fraction, normal, excess)
                } else {
                    (fraction - back, normal, 0.0)
                });
            }
            (fraction, last_closing) = (fraction + advance, binding);
            if fraction >= 1.0 {
                return None;
            }
        }
        Some((fraction, D::Vector::ZERO, 0.0))
    }

    /// The first hit of the straight motion that `counts`.
    fn cast(
        &self,
        [a, b]: [&Placed<D>; 2],
        clearance: f32,
        tolerance: f32,
        counts: impl Fn(f32, D::Vector) -> bool,
    ) -> Option<f32> {
        let mut first = None::<f32>;
        let query = CastQuery { motion: self.motion, max_fraction: 1.0, clearance, tolerance };
        D::Shape::cast(a, b, &query, &mut |hit| {
            if counts(hit.fraction, hit.closest.normal) {
                first = Some(first.map_or(hit.fraction, |first| first.min(hit.fraction)));
            }
            first.unwrap_or(1.0)
        });
        first
    }
}
