//! Makes a surface of many pieces feel like one.
//!
//! A body that runs along one piece, the *cover*, also comes near the edge or the buried side of the next.
//! That touch is hidden if the face or edge that gave it stays behind the cover's plane, but for a small lip.
//! A real step, wall or ramp rises out of the plane. The test needs no neighbours, so it works alike within
//! a mesh, between the shapes of a body and between bodies.

use impetus_geometry::{Linear, Rotation, Shape};

use super::mover::Mover;
use super::survey::{Obstacle, Role, Touch};
use crate::Mechanics;
use crate::tuning::{PARALLEL_SINE, SEAM_TILT};

impl<D: Mechanics> Mover<'_, D> {
    /// How far the face or edge of `touch` rises above a plane through `base`, if that is only a lip.
    pub fn lip_above(
        &self,
        touch: &Touch<D>,
        obstacle: &Obstacle<D>,
        base: D::Vector,
        up: D::Vector,
    ) -> Option<f32> {
        let uphill = up - touch.normal * touch.normal.dot(up);
        let height = (touch.point - base).dot(up);
        if height > self.lip || uphill.length_squared() < PARALLEL_SINE * PARALLEL_SINE {
            return None;
        }
        let tilt = (SEAM_TILT / uphill.length()).min(0.5);
        let placed = self.placed(obstacle);
        let direction = placed.pose.rotation.unrotate((touch.normal + uphill * tilt).normalize_or_zero());
        let top = placed.pose.transform_point(placed.shape.support(touch.children[1], direction)?);
        Some(height.max((top - base).dot(up))).filter(|&height| height <= self.lip)
    }

    /// The touch as if its piece were flat like the first of `covers` that hides it.
    pub fn levelled(
        &self,
        touch: &Touch<D>,
        covers: &[Touch<D>],
        obstacles: &[Obstacle<D>],
    ) -> Option<Touch<D>> {
        if self.parts[touch.part as usize].is_ray {
            return None;
        }
        covers.iter().find_map(|cover| {
            let separation = cover.separation_at(touch.offset);
            let runs_along = (separation - cover.separation).abs() <= self.reach;
            let is_other_piece = (cover.obstacle, cover.children[1]) != (touch.obstacle, touch.children[1]);
            let is_same_part = (cover.part, cover.children[0]) == (touch.part, touch.children[0]);
            if cover.role != Role::Solid || !is_same_part || !is_other_piece || !runs_along {
                return None;
            }
            let lip =
                self.lip_above(touch, &obstacles[touch.obstacle as usize], cover.point, cover.normal)?;
            Some(Touch { normal: cover.normal, separation: separation - lip, role: Role::Levelled, ..*touch })
        })
    }

    /// Levels the hidden touches of a survey, and returns whether there were any. Of two that hide each
    /// other, the deeper stays.
    pub fn level_seams(&self, touches: &mut [Touch<D>], obstacles: &[Obstacle<D>]) -> bool {
        let mut any = false;
        for index in (0..touches.len()).rev() {
            if touches[index].role == Role::Solid
                && self.levelled(&touches[index], touches, obstacles).is_some()
            {
                (touches[index].role, any) = (Role::Levelled, true);
            }
        }
        // Only now is it known which covers are themselves in the open.
        for index in 0..touches.len() {
            let touch = touches[index];
            if touch.role == Role::Levelled {
                touches[index] =
                    self.levelled(&touch, touches, obstacles).unwrap_or(Touch { role: Role::Solid, ..touch });
            }
        }
        any
    }
}
