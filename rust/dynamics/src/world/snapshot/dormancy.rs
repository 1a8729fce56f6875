//! Dormant bodies, which keep their state and their order of entry but take no part in the world.

use impetus_geometry::Aabb;

use crate::{BodyId, Mechanics, Mode, Twist, World};

impl<D: Mechanics> World<D> {
    /// A dormant body meets nothing and does not move. Its joints go, as if it had left, and areas hear of
    /// that in the next step. It comes back awake.
    pub fn set_dormant(&mut self, id: BodyId, dormant: bool) {
        if self.bodies[id].is_dormant() == dormant {
            return;
        }
        self.remove_joints_of(id);
        self.detach(id);
        let body = &mut self.bodies[id];
        if let Some((target, (pose, _))) = body.state.target.take().and_then(|to| Some((to, to.split()?))) {
            body.place(&target, pose.rotation);
        }
        if body.mode() == Mode::Kinematic {
            body.state.velocity = Twist::ZERO;
        }
        (body.collider.dormant, body.state.bounds) = (dormant, Aabb::empty());
        (body.state.first_step, body.state.entries) = (self.step_count + 1, Default::default());
        self.areas.refilter(id, body);
        self.attach(id);
        self.wake(id);
    }
}
