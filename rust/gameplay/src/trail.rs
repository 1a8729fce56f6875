//! The motion of a target that is only ever told where it is.

use impetus_geometry::{Dimension, Linear, Rotation, WorldPose};

/// Where a target was at the end of the last step, and how fast it got there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Trail<D: Dimension> {
    /// `None` before the first step and after a teleport.
    pub pose: Option<WorldPose<D>>,
    /// Of the pose's origin.
    pub velocity: D::Vector,
    pub spin: D::Angular,
}

impl<D: Dimension> Trail<D> {
    /// Moves on to `to` in a step of `dt`, and returns the poses at the start and the end of that step.
    /// A move faster than `top_speed` is a teleport, which is over before the step begins.
    pub fn advance(&mut self, to: WorldPose<D>, dt: f32, top_speed: f32) -> [WorldPose<D>; 2] {
        let from = self.pose.filter(|from| (to.position - from.position).length() <= top_speed * dt);
        let from = from.unwrap_or(to);
        let turn = if from.rotation == to.rotation {
            D::Angular::ZERO
        } else {
            (to.rotation * from.rotation.inverse()).to_turn()
        };
        *self = Self { pose: Some(to), velocity: (to.position - from.position) / dt, spin: turn / dt };
        [from, to]
    }

    /// Of the point at `arm` from the origin.
    pub fn velocity_at(&self, arm: D::Vector) -> D::Vector {
        self.velocity + D::cross_angular(self.spin, arm)
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;
    use impetus_geometry::D2;

    use super::*;

    #[test]
    fn only_a_plausible_move_from_a_known_pose_has_a_velocity() {
        let mut trail = Trail::<D2>::default();
        let speeds = [5.0, 6.0, 60.0, 62.0].map(|x| {
            trail.advance(WorldPose::at(Vec2::X * x), 0.5, 10.0);
            trail.velocity.x
        });
        assert_eq!(speeds, [0.0, 2.0, 0.0, 4.0]);
    }
}
