//! What is near the path, and what is near the body at one place on it.

use impetus_geometry::{Aabb, Closest, Dimension, FEATURE_TILT, Linear, Placed, Pose, Shape};

use super::MotionScratch;
use super::mover::Mover;
use crate::body::Body;
use crate::contact::OneWayRule;
use crate::core::Mechanics;
use crate::query::{QueryFilter, ShapeRef};

/// A shape of another body.
#[derive(Clone, Copy)]
pub(super) struct Obstacle<D: Mechanics> {
    pub target: ShapeRef,
    pose: Pose<D>,
    pub one_way: Option<OneWayRule<D>>,
}

/// The gap between a piece of the mover and a piece of an obstacle.
#[derive(Clone, Copy, Debug)]
pub(super) struct MoverTouch<D: Dimension> {
    /// Into the mover's parts.
    pub part: u32,
    /// Into the obstacles.
    pub obstacle: u32,
    pub children: [u32; 2],
    /// On the obstacle.
    pub point: D::Vector,
    /// Out of the obstacle.
    pub normal: D::Vector,
    pub separation: f32,
    /// Where the mover was.
    pub offset: D::Vector,
    pub kind: TouchKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TouchKind {
    Solid,
    /// A ghost contact. It has taken the normal of the surface that hides it.
    Levelled,
    /// The mover is on its way through a one-way shape, or past the rim of a gap that it fits.
    Passing,
}

impl<D: Dimension> MoverTouch<D> {
    #[inline]
    pub fn new([part, obstacle]: [u32; 2], closest: &Closest<D>, offset: D::Vector) -> Self {
        let Closest { points: [_, point], normal, separation, children } = *closest;
        Self { part, obstacle, children, point, normal: -normal, separation, offset, kind: TouchKind::Solid }
    }

    /// From the plane of this touch, with the mover somewhere else.
    #[inline]
    pub fn separation_at(&self, offset: D::Vector) -> f32 {
        self.separation + self.normal.dot(offset - self.offset)
    }

    /// Whether the two normals are all but the same.
    #[inline]
    pub fn is_along(&self, other: &Self) -> bool {
        (self.normal - other.normal).length_squared() < FEATURE_TILT * FEATURE_TILT
    }

    /// Names the two pieces. It also settles ties, so that the shape of no tree shows.
    #[inline]
    pub fn pieces(&self) -> (u32, u32, [u32; 2]) {
        (self.obstacle, self.part, self.children)
    }
}

impl<'a, D: Mechanics> Mover<'a, D> {
    #[inline]
    pub fn body_of(&self, obstacle: &Obstacle<D>) -> &'a Body<D> {
        self.queries.body(obstacle.target.body)
    }

    #[inline]
    pub fn placed(&self, obstacle: &Obstacle<D>) -> Placed<'a, D> {
        let slot = &self.body_of(obstacle).collider.slots()[obstacle.target.shape as usize];
        Placed { shape: slot.shape(), pose: obstacle.pose }
    }

    /// Lists the shapes within `room` of the path that starts at `offset`.
    pub fn gather(&self, offset: D::Vector, room: f32, obstacles: &mut Vec<Obstacle<D>>) {
        obstacles.clear();
        let origin = self.query.from.origin;
        let bounds = self.parts.iter().fold(Aabb::empty(), |all, part| all.union(&part.bounds));
        let filter = QueryFilter::bodies_in(self.body.params.filter.mask);
        let mut verdict = (self.query.body, false);
        let bounds = bounds.at(origin + offset).grown(room);
        self.queries.shapes_along(
            &bounds,
            self.query.motion,
            &filter,
            |other| self.trail_of(other),
            |target, other| {
                // As in Godot, a character walks through a soft body, which gives way.
                if target.body == self.query.body || other.soft.is_some() {
                    return 1.0;
                }
                if verdict.0 != target.body {
                    verdict = (target.body, !self.body.excepts(other) && (self.query.accept)(other));
                }
                if verdict.1 {
                    let pose = self.queries.shape_from(target, origin).pose;
                    obstacles.push(Obstacle { target, pose, one_way: OneWayRule::of(other, target.shape) });
                }
                1.0
            },
        );
        obstacles.sort_unstable_by_key(|obstacle| self.queries.rank(obstacle.target));
    }

    /// Finds every piece within reach of the mover at `offset`.
    pub fn find_touches(&self, offset: D::Vector, scratch: &mut MotionScratch<D>) {
        let MotionScratch { obstacles, touches, .. } = scratch;
        touches.clear();
        let reach = self.queries.reach(self.reach);
        for (part_index, part) in (0..).zip(&self.parts) {
            let own = part.at(offset);
            for (index, obstacle) in (0..).zip(&*obstacles) {
                D::Shape::closest(&own, &self.placed(obstacle), reach, &mut |closest| {
                    let mut touch = MoverTouch::new([part_index, index], closest, offset);
                    if self.passes(&touch, obstacle) {
                        touch.kind = TouchKind::Passing;
                    }
                    touches.push(touch);
                });
            }
        }
        if touches.len() > 1 {
            touches.sort_unstable_by(|a, b| {
                a.separation.total_cmp(&b.separation).then(a.pieces().cmp(&b.pieces()))
            });
            self.open_ghost_corners(touches, obstacles);
            self.level_ghosts(touches, obstacles);
            self.open_mouths(touches, obstacles);
        }
        self.open_rims(touches, obstacles);
    }

    /// Keeps the touches if they were found at `offset`.
    #[inline]
    pub fn find_touches_unless_there(&self, offset: D::Vector, scratch: &mut MotionScratch<D>) {
        if scratch.touches.first().is_none_or(|touch| touch.offset != offset) {
            self.find_touches(offset, scratch);
        }
    }
}
