//! Ghost contacts: makes a surface of many pieces feel like one.
//!
//! A body that runs along one piece, the *cover*, also comes near the edge or the inner side of the next.
//! That touch is a ghost contact if the face or edge that gave it stays behind the cover's plane, but for a small lip.
//! A real step, wall or ramp rises out of the plane. The test needs no neighbours, so it works alike within
//! a mesh, between the shapes of a body and between bodies.

use impetus_geometry::{Linear, Placed, Rotation, Shape};

use super::gather::{MoverTouch, Obstacle, TouchKind};
use super::mover::Mover;
use crate::core::Mechanics;
use crate::core::tuning::{PARALLEL_SINE, SEAM_TILT};

/// The upper end of a face or an edge that hardly rises above a plane.
#[derive(Clone, Copy)]
pub(super) struct Lip {
    /// Above the plane.
    pub height: f32,
    /// From the touch, uphill. Only a face has any.
    run: f32,
}

impl<D: Mechanics> Mover<'_, D> {
    /// The end of the face or edge of `touch` that lies along `tilt`, which is short and square to its normal.
    /// `None` if it has no end.
    pub fn end_towards(
        &self,
        touch: &MoverTouch<D>,
        obstacle: &Obstacle<D>,
        tilt: D::Vector,
    ) -> Option<D::Vector> {
        let Placed { shape, pose } = self.placed(obstacle);
        let direction = pose.rotation.unrotate((touch.normal + tilt).normalize_or_zero());
        shape.support(touch.children[1], direction).map(|end| pose.transform_point(end))
    }

    /// `None` if the face or edge of `touch` rises out of the plane through `base` that faces `up`.
    pub fn lip_above(
        &self,
        touch: &MoverTouch<D>,
        obstacle: &Obstacle<D>,
        base: D::Vector,
        up: D::Vector,
    ) -> Option<Lip> {
        let uphill = up - touch.normal * touch.normal.dot(up);
        let height = (touch.point - base).dot(up);
        if height > self.lip || uphill.length_squared() < PARALLEL_SINE * PARALLEL_SINE {
            return None;
        }
        let sine = uphill.length();
        let top = self.end_towards(touch, obstacle, uphill * (SEAM_TILT / sine).min(0.5))?;
        let height = height.max((top - base).dot(up));
        (height <= self.lip).then(|| Lip { height, run: (top - touch.point).dot(uphill) / sine })
    }

    /// The touch with the normal of the first of `covers` that hides it, and its gap to the top of its lip.
    pub fn levelled(
        &self,
        touch: &MoverTouch<D>,
        covers: &[MoverTouch<D>],
        obstacles: &[Obstacle<D>],
    ) -> Option<(MoverTouch<D>, f32)> {
        if self.parts[touch.part as usize].is_ray {
            return None;
        }
        let lip_of = |touch: &MoverTouch<D>, cover: &MoverTouch<D>| {
            self.lip_above(touch, &obstacles[touch.obstacle as usize], cover.point, cover.normal)
        };
        covers.iter().find_map(|cover| {
            let separation = cover.separation_at(touch.offset);
            let runs_along = (separation - cover.separation).abs() <= self.reach;
            // A piece hides its own far edge from a mover that is resting on it.
            let may_hide = (cover.obstacle, cover.children[1]) != (touch.obstacle, touch.children[1])
                || (cover.offset != touch.offset && self.is_felt(cover));
            let is_same_part = (cover.part, cover.children[0]) == (touch.part, touch.children[0]);
            if cover.kind != TouchKind::Solid || !is_same_part || !may_hide || !runs_along {
                return None;
            }
            let lip = lip_of(touch, cover)?;
            // Of two that hide each other, a face stays and an edge goes.
            if lip.run > self.lip && lip_of(cover, touch).is_some_and(|other| other.run < lip.run) {
                return None;
            }
            Some((
                MoverTouch { normal: cover.normal, kind: TouchKind::Levelled, ..*touch },
                separation - lip.height,
            ))
        })
    }

    /// Levels the ghost contacts among the touches of one place.
    pub fn level_ghosts(&self, touches: &mut [MoverTouch<D>], obstacles: &[Obstacle<D>]) {
        for index in (0..touches.len()).rev() {
            if touches[index].kind == TouchKind::Solid
                && self.levelled(&touches[index], touches, obstacles).is_some()
            {
                touches[index].kind = TouchKind::Levelled;
            }
        }
        // Only now is it known which covers are themselves in the open.
        for index in 0..touches.len() {
            let touch = touches[index];
            if touch.kind == TouchKind::Levelled {
                let levelled = self.levelled(&touch, touches, obstacles);
                touches[index] =
                    levelled.map_or(MoverTouch { kind: TouchKind::Solid, ..touch }, |(touch, _)| touch);
            }
        }
    }
}
